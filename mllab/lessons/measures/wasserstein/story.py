"""The steps of the Wasserstein lesson, and their captions."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from mllab.arrays import Floats
from mllab.lessons.measures.wasserstein.algorithm import Cycle, Plan
from mllab.scene.frame import Explanation, Row, Table
from mllab.text import apart, join, percent, superscript, tex, tr, trn

LISTED = 6
WORK = r"\text{work}=\Sigma_{ij}\,\gamma_{ij}\,d_{ij}^{\,p}"


@dataclass(frozen=True)
class State:
    phase: str  # masses, pick, greedy, cycle, shift, optimal, move or done
    plan: Plan
    cycle: Cycle | None = None
    count: int = 0  # of the cycles so far
    moved: float = 0.0  # how far along its route the mass is


@dataclass
class Story:
    names: tuple[list[str], list[str]]  # of the sources and the targets
    D: Floats
    p: int
    greedy: Plan
    optimal: dict[int, Plan]  # for each order

    @cached_property
    def cost(self) -> Floats:
        return self.D**self.p

    @cached_property
    def distances(self) -> dict[str, float]:
        plans = {
            "w1": (self.optimal[1], 1),
            "greedy_w1": (self.greedy, 1),
            "w2": (self.optimal[2], 2),
            "greedy_w2": (self.greedy, 2),
        }
        return {name: plan.work(self.D**p) ** (1 / p) for name, (plan, p) in plans.items()}

    def route(self, i: int, j: int) -> str:
        return f"{self.names[0][i]} → {self.names[1][j]}"

    def share(self, mass: float) -> str:
        """Masses are whole multiples of 1/(nm)."""
        return str(Fraction(round(mass * self.D.size), self.D.size))

    def explain(self, state: State, before: State) -> Explanation:
        if state.cycle:
            return (
                self._cycle(state, state.cycle) if state.phase == "cycle" else self._shift(state, before, state.cycle)
            )
        tell = {
            "masses": self._masses,
            "pick": self._pick,
            "greedy": self._greedy,
            "optimal": self._optimal,
            "move": self._move,
            "done": self._done,
        }
        return tell[state.phase](state)

    def _masses(self, state: State) -> Explanation:
        n, m = self.D.shape
        caption = join(
            tr(
                "Each set weighs 1 in all: a source holds {a}, and a target needs {b}. A plan γ says how much goes "
                "from each source to each target.",
                a=self.share(1 / n),
                b=self.share(1 / m),
            ),
            tr("The sizes differ, so mass must be split.") if n != m else None,
        )
        return Explanation(
            tr("Two piles of mass"),
            caption,
            1,
            [r"\Sigma_j\,\gamma_{ij}=\frac{1}{n},\quad\Sigma_i\,\gamma_{ij}=\frac{1}{m}"],
            [f"n={n},\\ m={m}"],
        )

    def _pick(self, state: State) -> Explanation:
        plan, (n, m) = state.plan, self.D.shape
        i, j, mass = plan.source[-1], plan.target[-1], plan.mass[-1]
        left = 1 / n - np.bincount(plan.source[:-1], plan.mass[:-1], n)
        needed = 1 / m - np.bincount(plan.target[:-1], plan.mass[:-1], m)
        lengths = np.where((left[:, None] > 1e-12) & (needed > 1e-12), self.D, np.inf)
        rivals = [divmod(k, m) for k in np.argsort(lengths, axis=None, kind="stable")[:5].tolist()]
        rows = [Row([self.route(*r), self.D[r]], chosen=r == (i, j)) for r in rivals if lengths[r] < np.inf]
        caption = tr(
            "The shortest open route is {route}, of length {d}. It takes all that the source has left or the target "
            "still needs: {mass}.",
            route=self.route(i, j),
            d=self.D[i, j],
            mass=self.share(mass),
        )
        table = Table(tr("The shortest open routes"), [tr("Route"), "d"], rows)
        filled = rf"\min({self.share(left[i])},\ {self.share(needed[j])})={self.share(mass)}"
        return Explanation(
            tr("Greedy route {k}", k=len(plan.mass)), caption, 2, [r"\gamma_{ij}=\min(a_i,\ b_j)"], [filled], table
        )

    def _sum(self, plan: Plan) -> tuple[list[str], Table]:
        """The work term by term, the dearest first."""
        lengths = self.D[plan.source, plan.target]
        works = plan.mass * lengths**self.p
        dearest = np.argsort(-works, kind="stable")[:5].tolist()
        rows = [
            Row([self.route(plan.source[k], plan.target[k]), self.share(plan.mass[k]), lengths[k], works[k]])
            for k in dearest
        ]
        terms = "+".join(tex(works[k]) for k in dearest[:2]) + (r"+\cdots" if len(works) > 2 else "")
        return [f"{terms}={tex(works.sum())}"], Table(
            tr("The dearest routes"), [tr("Route"), "γ", "d", tr("Work")], rows
        )

    def _greedy(self, state: State) -> Explanation:
        plan = state.plan
        caption = tr(
            "Going on like that delivers all the mass, for work {work}. But the last routes had no choice, and the "
            "longest is {d}.",
            work=plan.work(self.cost),
            d=self.D[plan.source, plan.target].max(),
        )
        return Explanation(tr("The greedy plan"), caption, 2, [WORK], *self._sum(plan))

    def _cycle(self, state: State, cycle: Cycle) -> Explanation:
        costs = self.cost[cycle.source, cycle.target]
        more, less = costs[::2].sum(), costs[1::2].sum()
        caption = tr(
            "Send more by {route}, and more and less by turns round this cycle: every point keeps its total. Each unit "
            "shifted saves {saving}.",
            route=self.route(cycle.source[0], cycle.target[0]),
            saving=less - more,
        )
        rows = [
            Row([self.route(cycle.source[k], cycle.target[k]), "+−"[k % 2], costs[k]], chosen=k == 0)
            for k in range(min(len(costs), LISTED))
        ]
        rows += [Row(["…", "", ""])] * (len(costs) > LISTED)
        table = Table(tr("The cycle"), [tr("Route"), "γ", "d" + superscript(self.p)], rows)
        return Explanation(
            tr("Cycle {k} · a saving", k=state.count + 1),
            caption,
            3,
            [r"\Delta=\Sigma_{+}\,d^{\,p}-\Sigma_{-}\,d^{\,p}"],
            [f"{tex(more)}-{tex(less)}={tex(more - less)}"],
            table,
        )

    def _shift(self, state: State, before: State, cycle: Cycle) -> Explanation:
        old, new = before.plan.work(self.cost), state.plan.work(self.cost)
        was, now = apart(old, new)
        caption = tr(
            "A mass of {mass} goes round, which is all that the thinnest losing route carried. That route closes, and "
            "the work falls from {old} to {new}.",
            mass=self.share(cycle.mass),
            old=was,
            new=now,
        )
        filled = rf"{tex(old)}+{self.share(cycle.mass)}\times({tex((new - old) / cycle.mass)})={tex(new)}"
        return Explanation(
            tr("Cycle {k} · shift", k=state.count),
            caption,
            4,
            [r"\text{work}\leftarrow\text{work}+\theta\,\Delta"],
            [filled],
        )

    def _optimal(self, state: State) -> Explanation:
        how = trn(
            "After {n} cycle, no other saves work, which proves the plan optimal.",
            "After {n} cycles, no other saves work, which proves the plan optimal.",
            state.count,
        )
        how = how if state.count else tr("No cycle saves work, so here the greedy plan is already optimal.")
        caption = join(
            how,
            tr(
                "It uses {used} of the {all} routes, for work {work}.",
                used=len(state.plan.mass),
                all=self.D.size,
                work=state.plan.work(self.cost),
            ),
        )
        return Explanation(tr("The optimal plan"), caption, 3, [WORK], *self._sum(state.plan))

    def _move(self, state: State) -> Explanation:
        plan = state.plan
        caption = tr(
            "Each parcel has gone {share} of its way. They travel {optimal} on average, and in the greedy plan below, "
            "{greedy}.",
            share=percent(state.moved),
            optimal=plan.work(self.D),
            greedy=self.greedy.work(self.D),
        )
        return Explanation(tr("The mass moves"), caption, 5, [r"z=(1-t)\,x_i+t\,y_j"], [f"t={tex(state.moved)}"])

    def _done(self, state: State) -> Explanation:
        d, p = self.distances, self.p
        best, rough = d[f"w{p}"], d[f"greedy_w{p}"]
        caption = join(
            tr(
                "The mass has arrived. W₁ = {w1} is the least mean distance that it can travel. W₂ = {w2} weighs long "
                "moves more, so it is never smaller.",
                w1=d["w1"],
                w2=d["w2"],
            ),
            tr("Greedy is {share} too high.", share=percent(rough / best - 1)) if rough > 1.0005 * best > 0 else None,
        )
        rows = [Row([name, d[f"w{q}"], d[f"greedy_w{q}"]], chosen=q == p) for q, name in ((1, "W₁"), (2, "W₂"))]
        table = Table(tr("Optimal and greedy"), ["", tr("Optimal"), tr("Greedy")], rows)
        filled = rf"W_2=\sqrt{{{tex(best**2)}}}={tex(best)}" if p == 2 else f"W_1={tex(best)}"
        return Explanation(
            tr("The result"),
            caption,
            6,
            [r"W_p=\left(\min_\gamma\,\Sigma_{ij}\,\gamma_{ij}\,d_{ij}^{\,p}\right)^{1/p}"],
            [filled],
            table,
        )
