"""What the ant colony's lesson says at each step."""

from typing import assert_never

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Step
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessons.optimisation.aco.about import Code
from mllab.lessons.optimisation.aco.algorithm import (
    P_BEST,
    Phase,
    Rules,
    State,
    appeal,
    best_swap,
    chances,
    closeness,
    greedy_length,
    limits,
)
from mllab.lessons.optimisation.working import held, improvement
from mllab.scene.formula import Expression, Work, others, term, total
from mllab.scene.frame import Row, Table
from mllab.scene.ties import Tie
from mllab.text import join, number, percent, tr, trn

PHASES: Phases = {
    Phase.START: (tr("Equal pheromone"), Code.START),
    Phase.CHOOSE: (tr("One ant's choice"), Code.CHOOSE),
    Phase.BUILD: (tr("All the tours"), Code.MEASURE),
    Phase.POLISH: ("2-opt", Code.POLISH),
    Phase.EVAPORATE: (tr("Evaporate"), Code.EVAPORATE),
    Phase.DEPOSIT: (tr("Lay pheromone"), Code.DEPOSIT),
    Phase.RESTART: (tr("Start afresh"), Code.RESTART),
    Phase.DONE: (tr("The result"), Code.RETURN),
}
LISTED = 5  # rows in a table
CHANCE = r"p_j=\frac{\tau_j^{\alpha}\,\eta_j^{\beta}}{\Sigma_l\,\tau_l^{\alpha}\,\eta_l^{\beta}},\quad\eta=1/d"
TOUR = r"L=d_{c_1c_2}+d_{c_2c_3}+\cdots+d_{c_nc_1}"
CEILING = r"\tau_{\max}=Q/(\rho\,L_{\text{best}})"
FLOOR = rf"\tau_{{\min}}=\tau_{{\max}}(1/q-1)/(n/2-1),\ q={P_BEST}^{{1/n}}"


def walked(state: State) -> Ints:
    """The cities that the first ant has visited, as it chooses the next."""
    assert state.path is not None
    return state.path[:-1]


def drawn(state: State) -> int:
    assert state.path is not None
    return int(state.path[-1])


class Story:
    def __init__(self, job: Job, D: Floats, rules: Rules) -> None:
        self.job, self.D, self.rules, self.eta, self.greedy = job, D, rules, closeness(D), greedy_length(D)
        self.numbers = job.train.rows + 1  # in a formula, a city is known by its row
        self.names = [name[:24] for name in job.point_names(range(len(D)))]

    def chances(self, tau: Floats, path: Ints) -> Floats:
        return chances(appeal(tau, self.eta, self.rules), path)

    def tell(self, step: Step[State]) -> Telling:
        state = step.state
        match state.phase:
            case Phase.START:
                return self._start(state)
            case Phase.CHOOSE:
                return self._choose(step)
            case Phase.BUILD:
                return self._build(state)
            case Phase.POLISH:
                return self._polish(state)
            case Phase.EVAPORATE:
                return self._evaporate(step)
            case Phase.DEPOSIT:
                just_evaporated = step.before.phase is Phase.EVAPORATE and step.before.round == state.round
                return self._deposit(step) if just_evaporated else self._iteration(step)
            case Phase.RESTART:
                return self._restart(state)
            case Phase.DONE:
                return self._done(state)
            case _:
                assert_never(state.phase)

    def _between(self, values: Floats, i: int, j: int) -> Expression:
        return term(values[i, j], tie=self.job.tie(np.array([i, j])))

    def _length(self, tour: Ints, length: float, mark: str) -> Work:
        edges = (term(d, tie=Tie(mark, k)) for k, d in enumerate(self.D[tour, np.roll(tour, -1)]))
        return Work("L", total(edges), length, tie=Tie(mark), digits=4)

    def _ceiling(self, length: float, tau: float) -> Work:
        return Work(r"\tau_{\max}", self.rules.Q / (term(self.rules.rho) * length), tau)

    def _edge(self, step: Step[State]) -> tuple[int, int, Expression]:
        """An edge of this iteration's best tour, and the pheromone that it had at first."""
        state, i = step.state, step.picked_row(self.job, 0)
        assert state.earlier is not None
        tour = state.tours[state.lengths.argmin()]
        j = int(np.roll(tour, -1)[tour == i][0])
        return i, j, self._between(state.earlier, i, j)

    def _pheromone(self, state: State, i: int, j: int, tau: Expression) -> Work:
        name = rf"\tau_{{{self.numbers[i]},{self.numbers[j]}}}"
        return Work(name, tau, state.tau[i, j], tie=self.job.tie(i, pick=True))

    def _laid(self, state: State, i: int, j: int, left: Expression) -> tuple[Work, int]:
        """What is left on an edge plus what is laid there, and how many ants lay it."""
        s = self.rules
        if s.max_min:
            tau = held(left + s.Q / term(state.lengths.min()), *limits(state.best_length, len(self.D), s))
            return self._pheromone(state, i, j, tau), 1
        beside = (np.roll(state.tours, 1, axis=1) == j) | (np.roll(state.tours, -1, axis=1) == j)
        lengths = np.sort(state.lengths[((state.tours == i) & beside).any(axis=1)])
        rest = [others(s.Q / lengths[1:])] if len(lengths) > 1 else []
        return self._pheromone(state, i, j, total([left, s.Q / term(lengths[0]), *rest])), len(lengths)

    def _update(self, left: str) -> str:
        laid = (
            rf"[{left}+Q/L]_{{\tau_{{\min}}}}^{{\tau_{{\max}}}}" if self.rules.max_min else rf"{left}+\Sigma_k\,Q/L_k"
        )
        return r"\tau_{ij}\leftarrow" + laid

    def _ants(self, state: State) -> Table:
        order, s = np.argsort(state.lengths, kind="stable")[:LISTED].tolist(), self.rules
        lays = [0 if s.max_min and k != order[0] else s.Q / state.lengths[k] for k in order]
        rows = [
            Row([k + 1, number(state.lengths[k], 4), q], chosen=k == order[0]) for k, q in zip(order, lays, strict=True)
        ]
        return Table(tr("The shortest tours"), [tr("Ant"), "L", tr("Lays")], rows)

    def _start(self, state: State) -> Telling:
        n, tau = len(self.D), state.tau[0, 1]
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
        if not self.rules.max_min:
            return Telling(tr("Equal pheromone"), caption, [r"\tau_0=1"])
        symbols = [r"\tau_0=\tau_{\max}=Q/(\rho\,L_{\text{greedy}})"]
        return Telling(tr("Equal pheromone"), caption, symbols, [self._ceiling(self.greedy, tau)])

    def _choose(self, step: Step[State]) -> Telling:
        state, s, path, chosen = step.state, self.rules, walked(step.state), drawn(step.state)
        here, p, free = path[-1], self.chances(state.tau, path), ~np.isin(np.arange(len(self.D)), path)
        j = step.picked_row(self.job, chosen, free)
        order = np.argsort(-p, kind="stable")[: free.sum()]
        shown = order[np.isin(order, [*order[: LISTED - 1], chosen, j])]
        rows = [Row([self.names[k], state.tau[here, k], self.D[here, k], percent(p[k])], chosen=k == j) for k in shown]
        caption = join(
            tr(
                "At city {here}, the ant weighs each unvisited city by pheromone and closeness, and draws city "
                "{there}, whose chance was {p}.",
                here=self.names[here],
                there=self.names[chosen],
                p=percent(p[chosen]),
            ),
            tr("That was not the likeliest: chance keeps the colony exploring.") if p[chosen] < p.max() else None,
        )
        city, d = self.job.tie(j, pick=True), self.D[here, j]
        tau = np.maximum(state.tau[here], 1e-20 * state.tau.max())
        chance = term(tau[j], tie=city) ** s.alpha * term(self.eta[here, j], tie=city) ** s.beta
        chance /= others((tau**s.alpha * self.eta[here] ** s.beta)[free])
        work = [Work(r"\eta", 1 / self._between(self.D, here, j), self.eta[here, j])] if d else []
        work.append(Work(f"p_{{{self.numbers[j]}}}", chance, p[j], rf"\ ({percent(p[j])[:-1]}\%)", city))
        table = Table(tr("The likeliest cities"), [tr("City"), "τ", "d", "p"], rows)
        heading = tr("Iteration {t} · one ant's choice {k}", t=state.round[0], k=len(path))
        return Telling(heading, caption, [CHANCE], work, table)

    def _build(self, state: State) -> Telling:
        lengths = state.lengths
        caption = tr(
            "Every ant goes on like that until it is home. Chance gives them different tours, from {low} to {high} "
            "long. The shortest is drawn on top.",
            low=number(lengths.min(), 4),
            high=number(lengths.max(), 4),
        )
        if np.ptp(lengths) <= 1e-12 * lengths.max():
            caption = tr(
                "Every ant goes on like that until it is home. Every tour is {length} long.",
                length=number(lengths.min(), 4),
            )
        work = [self._length(state.tours[lengths.argmin()], lengths.min(), state.phase.value)]
        return Telling(tr("Iteration {t} · all the tours", t=state.round[0]), caption, [TOUR], work, self._ants(state))

    def _polish(self, state: State) -> Telling:
        assert state.path is not None
        rough, after, D = state.path, np.roll(state.path, -1), self.D
        i, j, gain = best_swap(rough, D)
        caption = tr("No swap of two edges shortens the best ant's tour.")
        work = [self._length(state.tours[state.lengths.argmin()], state.lengths.min(), state.phase.value)]
        if gain:
            caption = tr(
                "Two edges are swapped for two shorter ones, again and again, which undoes crossings. The best ant's "
                "tour goes from {old} to {new}.",
                old=number(D[rough, after].sum(), 4),
                new=number(state.lengths.min(), 4),
            )
            cut = total(term(D[rough[k], after[k]], tie=Tie("others", k)) for k in (i, j))
            saved = cut - self._between(D, rough[i], rough[j]) - self._between(D, after[i], after[j])
            work.insert(0, Work(r"\Delta_1", saved, gain))
        symbols = [r"\Delta=d_{ab}+d_{cd}-d_{ac}-d_{bd}>0", TOUR]
        return Telling(tr("Iteration {t} · 2-opt", t=state.round[0]), caption, symbols, work, self._ants(state))

    def _evaporate(self, step: Step[State]) -> Telling:
        state, rho, (i, j, old) = step.state, self.rules.rho, self._edge(step)
        caption = tr(
            "Every edge loses {share} of its pheromone, so the colony forgets what it does not use. Edge {i}–{j} falls "
            "from {old} to {new}.",
            share=percent(rho),
            i=self.names[i],
            j=self.names[j],
            old=old.value,
            new=state.tau[i, j],
        )
        symbols, work = (
            [r"\tau_{ij}\leftarrow(1-\rho)\,\tau_{ij}"],
            [self._pheromone(state, i, j, (1 - term(rho)) * old)],
        )
        return Telling(tr("Iteration {t} · evaporate", t=state.round[0]), caption, symbols, work)

    def _deposit(self, step: Step[State]) -> Telling:
        state, s, n, (i, j, _) = step.state, self.rules, len(self.D), self._edge(step)
        laid, users = self._laid(state, i, j, self._between(step.before.tau, i, j))
        symbols, work = [self._update(r"\tau_{ij}")], [laid]
        if s.max_min:
            low, high = limits(state.best_length, n, s)
            caption = tr(
                "Only this iteration's best ant lays pheromone: {amount} on each edge of its tour. Every edge is then "
                "held between {low} and {high}, so none dies out.",
                amount=s.Q / state.lengths.min(),
                low=low,
                high=high,
            )
            q = term(P_BEST ** (1 / n))
            floor = Work(r"\tau_{\min}", high * held((1 / q - 1) / (n / 2 - 1), 0, 1), low)
            symbols, work = [CEILING, FLOOR, *symbols], [self._ceiling(state.best_length, high), floor, laid]
        else:
            caption = tr(
                "Each ant lays Q/L on the edges of its tour, so shorter tours lay more. Edge {i}–{j} is in {count} of "
                "the tours, and rises to {new}.",
                i=self.names[i],
                j=self.names[j],
                count=users,
                new=state.tau[i, j],
            )
        return Telling(tr("Iteration {t} · deposit", t=state.round[0]), caption, symbols, work, self._ants(state))

    def _iteration(self, step: Step[State]) -> Telling:
        state, best, (i, j, old) = step.state, step.state.best, self._edge(step)
        share = state.tau[best, np.roll(best, -1)].sum() / np.triu(state.tau, 1).sum()
        caption = join(
            tr(
                "Pheromone gathers on short tours: the best one holds {share} of it, and the mean length is {mean}.",
                share=percent(share),
                mean=number(state.lengths.mean(), 4),
            ),
            improvement(step.before.best_length, state.best_length, 4),
        )
        laid, _ = self._laid(state, i, j, (1 - term(self.rules.rho)) * old)
        symbols = [self._update(r"(1-\rho)\,\tau_{ij}")]
        return Telling(tr("Iteration {t}", t=state.round[0]), caption, symbols, [laid], self._ants(state))

    def _restart(self, state: State) -> Telling:
        caption = tr(
            "{count} iterations have brought no gain. Every edge goes back to {tau}, so that the colony can settle on "
            "another tour. The best is remembered.",
            count=self.rules.patience,
            tau=state.tau[0, 1],
        )
        symbols, work = [r"\tau_{ij}\leftarrow" + CEILING], [self._ceiling(state.best_length, state.tau[0, 1])]
        return Telling(tr("Iteration {t} · start afresh", t=state.round[0]), caption, symbols, work)

    def _done(self, state: State) -> Telling:
        along = state.tau[state.best, np.roll(state.best, -1)]
        strayed = np.median(along) > 10 * along.min()
        caption = join(
            tr(
                "The best of {count} tours is {length} long, and was found in iteration {t}. Always going to the "
                "nearest city gives {greedy}.",
                count=state.round[0] * self.rules.ants,
                length=number(state.best_length, 4),
                t=state.found_at,
                greedy=number(self.greedy, 4),
            ),
            tr("The pheromone now favours another tour, but the best is remembered.")
            if strayed
            else tr("Nothing proves that no tour is shorter."),
        )
        return Telling(tr("The result"), caption, [TOUR], [self._length(state.best, state.best_length, "best")])
