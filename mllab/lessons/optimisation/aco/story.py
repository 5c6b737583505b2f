"""The ant colony's captions."""

from dataclasses import dataclass

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.lessonkit.job import Job
from mllab.lessons.optimisation.aco.algorithm import Settings, State, appeal, closeness, greedy_length, limits
from mllab.scene.frame import Explanation, Row, Table
from mllab.text import apart, join, number, percent, tex, tr, trn

LISTED = 5  # rows in a table
UPDATE = r"\tau_{ij}\leftarrow(1-\rho)\,\tau_{ij}+\Sigma_k\,Q/L_k"
TOUR = r"L=d_{c_1c_2}+d_{c_2c_3}+\cdots+d_{c_nc_1}"


@dataclass(frozen=True)
class Move(State):
    """A moment in the first ant's walk."""

    visited: int = 1

    @property
    def path(self) -> Ints:
        return self.tours[0, : self.visited]

    @property
    def chosen(self) -> int:
        return int(self.tours[0, self.visited])


class Story:
    def __init__(self, job: Job, D: Floats, settings: Settings) -> None:
        self.D, self.settings, self.eta, self.greedy = D, settings, closeness(D), greedy_length(D)
        self.numbers = job.train.rows + 1  # a city is known by its row

    def chances(self, tau: Floats, path: Ints) -> Floats:
        """Of each city being next, for an ant that has walked this path."""
        weights = appeal(tau, self.eta, self.settings)[path[-1]].copy()
        weights[path] = 0
        return weights / weights.sum()

    def explain(self, state: State, before: State) -> Explanation:
        if isinstance(state, Move):
            return self._choose(state)
        if state.phase == "deposit":
            return (
                self._deposit(state, before)
                if before.t == state.t and before.phase == "evaporate"
                else self._iteration(state, before)
            )
        tell = {
            "start": self._start,
            "build": self._build,
            "polish": self._polish,
            "evaporate": self._evaporate,
            "restart": self._restart,
            "done": self._done,
        }
        return tell[state.phase](state, before)

    def _start(self, state: State, before: State) -> Explanation:
        n, s, tau = len(self.D), self.settings, state.tau[0, 1]
        twins = int(np.triu(self.D == 0, 1).any(axis=0).sum())
        caption = join(
            tr(
                "Find the shortest round trip through {n} cities. All {edges} edges start with pheromone {tau}, so at "
                "first only distance guides the ants.",
                n=n,
                edges=n * (n - 1) // 2,
                tau=tau,
            ),
            trn(
                "{n} city shares another's place; going there costs nothing.",
                "{n} cities share another's place; going there costs nothing.",
                twins,
            )
            if twins
            else None,
        )
        symbols, filled = r"\tau_0=1", []
        if s.max_min:
            symbols = r"\tau_0=\tau_{\max}=Q/(\rho\,L_{\text{greedy}})"
            filled = [rf"{tex(s.Q)}/({tex(s.rho)}\times{tex(self.greedy)})={tex(tau)}"]
        return Explanation(tr("Equal pheromone"), caption, 1, [symbols], filled)

    def _choose(self, move: Move) -> Explanation:
        here, chosen, s = move.path[-1], move.chosen, self.settings
        p = self.chances(move.tau, move.path)
        likely = np.argsort(-p, kind="stable")[: min(LISTED, len(p) - move.visited)].tolist()
        rows = [
            Row([self.numbers[j], move.tau[here, j], self.D[here, j], percent(p[j])], chosen=j == chosen)
            for j in (likely if chosen in likely else [*likely[:-1], chosen])
        ]
        caption = join(
            tr(
                "At city {here}, the ant weighs each unvisited city by pheromone and closeness, and draws city "
                "{there}, whose chance was {p}.",
                here=self.numbers[here],
                there=self.numbers[chosen],
                p=percent(p[chosen]),
            ),
            tr("That was not the likeliest: chance keeps the colony exploring.") if p[chosen] < p.max() else None,
        )
        tau, eta = move.tau[here, chosen], self.eta[here, chosen]
        total = tau**s.alpha * eta**s.beta / p[chosen]
        symbols = r"p_j=\frac{\tau_j^{\alpha}\,\eta_j^{\beta}}{\Sigma_l\,\tau_l^{\alpha}\,\eta_l^{\beta}},\quad\eta=1/d"
        above = rf"({tex(tau)})^{{{tex(s.alpha)}}}\times({tex(eta)})^{{{tex(s.beta)}}}"
        worked = rf"\frac{{{above}}}{{{tex(total)}}}=" if 0 < total < np.inf else "p="
        table = Table(tr("The likeliest cities"), [tr("City"), "τ", "d", "p"], rows)
        return Explanation(
            tr("Iteration {t} · one ant's choice {k}", t=move.t, k=move.visited),
            caption,
            3,
            [symbols],
            [worked + tex(p[chosen])],
            table,
        )

    def _ants(self, state: State) -> Table:
        order = np.argsort(state.lengths, kind="stable")[:LISTED].tolist()
        s = self.settings
        rows = [
            Row(
                [k + 1, number(state.lengths[k], 4), 0 if s.max_min and k != order[0] else s.Q / state.lengths[k]],
                chosen=k == order[0],
            )
            for k in order
        ]
        return Table(tr("The shortest tours"), [tr("Ant"), "L", tr("Lays")], rows)

    def _build(self, state: State, before: State) -> Explanation:
        lengths = state.lengths
        caption = tr(
            "Every ant goes on like that until it is home. Chance gives them different tours, from {low} to {high} "
            "long. The shortest is drawn on top.",
            low=number(lengths.min(), 4),
            high=number(lengths.max(), 4),
        )
        tour = state.tours[lengths.argmin()]
        filled = rf"{tex(self.D[tour[0], tour[1]])}+{tex(self.D[tour[1], tour[2]])}+\cdots={tex(lengths.min(), 4)}"
        return Explanation(
            tr("Iteration {t} · all the tours", t=state.t), caption, 4, [TOUR], [filled], self._ants(state)
        )

    def _polish(self, state: State, before: State) -> Explanation:
        old, new = number(before.lengths.min(), 4), number(state.lengths.min(), 4)
        caption = tr(
            "Two edges are swapped for two shorter ones, again and again, which undoes crossings. The best ant's tour "
            "goes from {old} to {new}.",
            old=old,
            new=new,
        )
        filled = rf"L={tex(state.lengths.min(), 4)}"
        return Explanation(
            tr("Iteration {t} · 2-opt", t=state.t),
            caption,
            5,
            [r"d_{ac}+d_{bd}<d_{ab}+d_{cd}"],
            [filled],
            self._ants(state),
        )

    def _evaporate(self, state: State, before: State) -> Explanation:
        i, j = state.tours[state.lengths.argmin(), :2]
        old, new, rho = before.tau[i, j], state.tau[i, j], self.settings.rho
        caption = tr(
            "Every edge loses {share} of its pheromone, so the colony forgets what it does not use. Edge {i}–{j} falls "
            "from {old} to {new}.",
            share=percent(rho),
            i=self.numbers[i],
            j=self.numbers[j],
            old=old,
            new=new,
        )
        return Explanation(
            tr("Iteration {t} · evaporate", t=state.t),
            caption,
            6,
            [r"\tau_{ij}\leftarrow(1-\rho)\,\tau_{ij}"],
            [rf"(1-{tex(rho)})\times{tex(old)}={tex(new)}"],
        )

    def _deposit(self, state: State, before: State) -> Explanation:
        s, length = self.settings, state.lengths.min()
        i, j = state.tours[state.lengths.argmin(), :2]
        old, new = before.tau[i, j], state.tau[i, j]
        if s.max_min:
            low, high = limits(state.best_length, len(self.D), s)
            caption = tr(
                "Only this iteration's best ant lays pheromone: {amount} on each edge of its tour. Every edge is then "
                "held between {low} and {high}, so none dies out.",
                amount=s.Q / length,
                low=low,
                high=high,
            )
            symbols, added = (
                r"\tau_{ij}\leftarrow[\tau_{ij}+Q/L]_{\tau_{\min}}^{\tau_{\max}}",
                rf"[{tex(old)}+{tex(s.Q)}/{tex(length)}]",
            )
        else:
            users = int(
                (
                    ((state.tours == i) & (np.roll(state.tours, 1, axis=1) == j))
                    | ((state.tours == j) & (np.roll(state.tours, 1, axis=1) == i))
                ).sum()
            )
            caption = tr(
                "Each ant lays Q/L on the edges of its tour, so shorter tours lay more. Edge {i}–{j} is in {count} of "
                "the tours, and rises to {new}.",
                i=self.numbers[i],
                j=self.numbers[j],
                count=users,
                new=new,
            )
            symbols, added = r"\tau_{ij}\leftarrow\tau_{ij}+\Sigma_k\,Q/L_k", f"{tex(old)}+{tex(new - old)}"
        return Explanation(
            tr("Iteration {t} · deposit", t=state.t), caption, 7, [symbols], [f"{added}={tex(new)}"], self._ants(state)
        )

    def _iteration(self, state: State, before: State) -> Explanation:
        if state.best_length < before.best_length:
            old, new = apart(before.best_length, state.best_length)
            news = tr("The best so far falls from {old} to {new}.", old=old, new=new)
        else:
            news = tr("The best so far is {value}.", value=number(state.best_length, 4))
        best = state.best
        held = state.tau[best, np.roll(best, -1)].sum() / np.triu(state.tau, 1).sum()
        caption = join(
            tr(
                "Pheromone gathers on short tours: the best one holds {share} of it, and the mean length is {mean}.",
                share=percent(held),
                mean=number(state.lengths.mean(), 4),
            ),
            news,
        )
        s, length = self.settings, state.lengths.min()
        symbols = r"\tau_{ij}\leftarrow[(1-\rho)\,\tau_{ij}+Q/L]_{\tau_{\min}}^{\tau_{\max}}" if s.max_min else UPDATE
        return Explanation(
            tr("Iteration {t}", t=state.t),
            caption,
            7,
            [symbols],
            [rf"Q/L={tex(s.Q)}/{tex(length)}={tex(s.Q / length)}"],
            self._ants(state),
        )

    def _restart(self, state: State, before: State) -> Explanation:
        tau = state.tau[0, 1]
        caption = tr(
            "{count} iterations have brought no gain. Every edge goes back to {tau}, so that the colony can settle on "
            "another tour. The best is remembered.",
            count=self.settings.patience,
            tau=tau,
        )
        return Explanation(
            tr("Iteration {t} · start afresh", t=state.t),
            caption,
            8,
            [r"\tau_{ij}\leftarrow\tau_{\max}"],
            [rf"\tau_{{\max}}={tex(tau)}"],
        )

    def _done(self, state: State, before: State) -> Explanation:
        along = state.tau[state.best, np.roll(state.best, -1)]
        strayed = np.median(along) > 10 * along.min()
        caption = join(
            tr(
                "The best of {count} tours is {length} long, and was found in iteration {t}. Always going to the "
                "nearest city gives {greedy}.",
                count=state.t * self.settings.ants,
                length=number(state.best_length, 4),
                t=state.found_at,
                greedy=number(self.greedy, 4),
            ),
            tr("The pheromone now favours another tour, but the best is remembered.")
            if strayed
            else tr("Nothing proves that no tour is shorter."),
        )
        return Explanation(tr("The result"), caption, 9, [TOUR], [f"L={tex(state.best_length, 4)}"])
