"""What the Wasserstein lesson says at each step."""

from fractions import Fraction
from typing import assert_never

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Step
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessons.measures.wasserstein.about import Code
from mllab.lessons.measures.wasserstein.algorithm import Cycle, Phase, Plan, State
from mllab.scene.formula import Expression, Work, minimum, others, sqrt, term, total
from mllab.scene.frame import LOWEST, PLANE, Row, Table
from mllab.scene.ties import Tie
from mllab.text import apart, join, number, percent, superscript, tr, trn

LISTED = 6
WORK = r"\text{work}=\Sigma_{ij}\,\gamma_{ij}\,d_{ij}^{\,p}"
PHASES: Phases = {
    Phase.MASSES: (tr("Two piles of mass"), Code.MASSES),
    Phase.PICK: (tr("Greedy"), Code.GREEDY),
    Phase.GREEDY: (tr("The greedy plan"), Code.GREEDY),
    Phase.CYCLE: (tr("The cycle"), Code.WHILE),
    Phase.SHIFT: (tr("Shift the mass"), Code.SHIFT),
    Phase.OPTIMAL: (tr("The optimal plan"), Code.WHILE),
    Phase.MOVE: (tr("The mass moves"), Code.MOVE),
    Phase.DONE: (tr("The result"), Code.ROOT),
}


class Story:
    def __init__(self, job: Job, sources: Ints, targets: Ints, D: Floats, p: int) -> None:
        self.job, self.sources, self.targets, self.D, self.p = job, sources, targets, D, p
        self.names = [[str(row + 1) for row in job.train.rows[side].tolist()] for side in (sources, targets)]

    def distances(self, state: State) -> dict[str, float]:
        """Those that are known by this step."""
        found = {}
        for p in () if state.phase in (Phase.MASSES, Phase.PICK) else (1, 2):
            if state.distances:
                found[f"w{p}"] = state.distances[p - 1]
            found[f"greedy_w{p}"] = state.greedy.distance(self.D, p)
        return found

    def route(self, i: int, j: int) -> str:
        return f"{self.names[0][i]} → {self.names[1][j]}"

    def _fraction(self, mass: float) -> Fraction:
        """Masses are whole multiples of 1/(nm)."""
        return Fraction(round(mass * self.D.size), self.D.size)

    def share(self, mass: float) -> str:
        return str(self._fraction(mass))

    def _mass(self, mass: float, tie: Tie | None = None) -> Expression:
        above, below = self._fraction(mass).as_integer_ratio()
        return term(above, tie=tie) / term(below, tie=tie) if below > 1 else term(above, tie=tie)

    def tell(self, step: Step[State]) -> Telling:
        state = step.state
        match state.phase:
            case Phase.MASSES:
                return self._masses()
            case Phase.PICK:
                return self._pick(state)
            case Phase.GREEDY:
                return self._greedy(step)
            case Phase.CYCLE | Phase.SHIFT:
                assert state.cycle
                return (
                    self._shift(state, state.earlier, state.cycle) if state.earlier else self._cycle(state, state.cycle)
                )
            case Phase.OPTIMAL:
                return self._optimal(step)
            case Phase.MOVE:
                return self._move(step)
            case Phase.DONE:
                return self._done(step)
            case _:
                assert_never(state.phase)

    def _masses(self) -> Telling:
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
        sides = (("a_i", self.sources), ("b_j", self.targets))
        work = [
            Work(name, 1 / term(len(rows), tie=self.job.tie(rows)), 1 / size)
            for (name, rows), size in zip(sides, (n, m), strict=True)
        ]
        symbols = r"\Sigma_j\,\gamma_{ij}=a_i,\quad\Sigma_i\,\gamma_{ij}=b_j"
        return Telling(tr("Two piles of mass"), caption, [symbols], work)

    def _pick(self, state: State) -> Telling:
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
        table = Table(tr("The shortest open routes"), [tr("Route"), "d"], rows, LOWEST)
        if (lengths == self.D[i, j]).sum() > 1:
            caption = join(caption, tr("Another route is just as short; the one with the earlier rows is taken."))
        ends = self._mass(left[i], self.job.tie(self.sources[i])), self._mass(needed[j], self.job.tie(self.targets[j]))
        work = Work(r"\gamma", minimum(*ends), mass, f"={self.share(mass)}" * bool(mass < 1), Tie("picked"))
        heading = tr("Greedy route {k}", k=len(plan.mass))
        return Telling(heading, caption, [r"\gamma_{ij}=\min(a_i,\ b_j)"], [work], table)

    def _sum(self, step: Step[State]) -> tuple[list[Work], Table]:
        """The work, with one route written out: the dearest, unless another is clicked."""
        plan = step.state.plan
        lengths = self.D[plan.source, plan.target]
        works = plan.mass * lengths**self.p
        dearest = np.argsort(-works, kind="stable")[:5].tolist()
        own = step.picked("routes", dearest[0], len(works))
        rows = [
            Row(
                [self.route(plan.source[k], plan.target[k]), self.share(plan.mass[k]), lengths[k], works[k]],
                chosen=k == own,
            )
            for k in dearest
        ]
        route = Tie("routes", own, pick=True, panel=PLANE)
        length = term(lengths[own], tie=route)
        parts = self._mass(plan.mass[own], route) * (length**2 if self.p == 2 else length)
        work = Work(
            r"\text{work}", parts + others(np.delete(works, own)) if len(works) > 1 else parts, step.measures["work"]
        )
        return [work], Table(tr("The dearest routes"), [tr("Route"), "γ", "d", tr("Work")], rows)

    def _greedy(self, step: Step[State]) -> Telling:
        plan = step.state.plan
        caption = tr(
            "Going on like that delivers all the mass, for work {work}. But the last routes had no choice, and the "
            "longest is {d}.",
            work=step.measures["work"],
            d=self.D[plan.source, plan.target].max(),
        )
        return Telling(tr("The greedy plan"), caption, [WORK], *self._sum(step))

    def _cycle(self, state: State, cycle: Cycle) -> Telling:
        costs = self.D[cycle.source, cycle.target] ** self.p
        caption = tr(
            "Send more by {route}, and more and less by turns round this cycle: every point keeps its total. Each unit "
            "shifted saves {saving}.",
            route=self.route(cycle.source[0], cycle.target[0]),
            saving=-cycle.change,
        )
        rows = [
            Row([self.route(cycle.source[k], cycle.target[k]), "+−"[k % 2], costs[k]], chosen=k == 0)
            for k in range(min(len(costs), LISTED))
        ]
        rows += [Row(["…", "", ""])] * (len(costs) > LISTED)
        table = Table(tr("The cycle"), [tr("Route"), "γ", "d" + superscript(self.p)], rows)
        more, less = (
            total((term(cost, tie=Tie(key, k)) for k, cost in enumerate(costs[start::2])), 3)
            for start, key in enumerate(("more", "less"))
        )
        symbols, work = r"\Delta=\Sigma_{+}\,d^{\,p}-\Sigma_{-}\,d^{\,p}", Work(r"\Delta", more - less, cycle.change)
        return Telling(tr("Cycle {k} · a saving", k=state.round[0]), caption, [symbols], [work], table)

    def _shift(self, state: State, earlier: Plan, cycle: Cycle) -> Telling:
        old, new = earlier.work(self.D, self.p), state.plan.work(self.D, self.p)
        was, now = apart(old, new)
        caption = tr(
            "A mass of {mass} goes round, which is all that the thinnest losing route carried. That route closes, and "
            "the work falls from {old} to {new}.",
            mass=self.share(cycle.mass),
            old=was,
            new=now,
        )
        digits = next((d for d in range(3, 10) if number(old, d) != number(new, d)), 3)
        work = Work(r"\text{work}", old + self._mass(cycle.mass, Tie("more")) * cycle.change, new, digits=digits)
        symbols = r"\text{work}\leftarrow\text{work}+\theta\,\Delta"
        return Telling(tr("Cycle {k} · shift", k=state.round[0]), caption, [symbols], [work])

    def _optimal(self, step: Step[State]) -> Telling:
        state = step.state
        how = trn(
            "After {n} cycle, no other saves work, which proves the plan optimal.",
            "After {n} cycles, no other saves work, which proves the plan optimal.",
            state.cycles,
        )
        how = how if state.cycles else tr("No cycle saves work, so here the greedy plan is already optimal.")
        caption = join(
            how,
            tr(
                "It uses {used} of the {all} routes, for work {work}.",
                used=len(state.plan.mass),
                all=self.D.size,
                work=step.measures["work"],
            ),
        )
        return Telling(tr("The optimal plan"), caption, [WORK], *self._sum(step))

    def _move(self, step: Step[State]) -> Telling:
        state, plan = step.state, step.state.plan
        caption = tr(
            "Each parcel has gone {share} of its way. They travel {optimal} on average, and in the greedy plan below, "
            "{greedy}.",
            share=percent(state.moved),
            optimal=plan.work(self.D, 1),
            greedy=state.greedy.work(self.D, 1),
        )
        k = step.picked("parcels", int(self.D[plan.source, plan.target].argmax()), len(plan.mass))
        xy, t, parcel = self.job.xy, term(state.moved), Tie("parcels", k, pick=True, panel=PLANE)
        place = plan.parcels(xy[self.sources], xy[self.targets], state.moved)[k]
        x, y = (
            [term(v, tie=self.job.tie(i)) for v in xy[i]]
            for i in (self.sources[plan.source[k]], self.targets[plan.target[k]])
        )
        work = [Work(f"z_{j + 1}", (1 - t) * x[j] + t * y[j], place[j], "", parcel, self.job.digits) for j in (0, 1)]
        return Telling(tr("The mass moves"), caption, [r"z=(1-t)\,x_i+t\,y_j"], work)

    def _done(self, step: Step[State]) -> Telling:
        d, p = step.measures, self.p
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
        (work,), _ = self._sum(step)
        root = Work(f"W_{p}", sqrt(work.expression) if p == 2 else work.expression, best)
        symbols = r"W_p=\left(\min_\gamma\,\Sigma_{ij}\,\gamma_{ij}\,d_{ij}^{\,p}\right)^{1/p}"
        return Telling(tr("The result"), caption, [symbols], [root], table)
