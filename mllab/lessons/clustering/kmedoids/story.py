"""What the k-medoids lesson says at each step."""

from typing import assert_never

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.lessonkit.lesson import Step
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessons.clustering.base import point_distance, sizes_table
from mllab.lessons.clustering.kmedoids.about import Code
from mllab.lessons.clustering.kmedoids.algorithm import Phase, State
from mllab.lessons.clustering.matrix import PointDistances, names
from mllab.scene.formula import Expression, Work, term, total
from mllab.scene.frame import LOWEST, Row, Table
from mllab.text import Words, apart, number, tr

PHASES: Phases = {
    Phase.START: (tr("Pick the medoids"), Code.BUILD),
    Phase.BUILD: (tr("Build"), Code.BUILD),
    Phase.SWAP: (tr("Swap a medoid"), Code.SWAP),
    Phase.CONVERGED: (tr("No swap helps"), Code.UNTIL),
    Phase.LIMIT: (tr("Stopped at the limit"), Code.UNTIL),
}
COST = r"J=\sum_x \min_{m\in M}\ d(x,m)"


def ranked(state: State) -> tuple[Ints, Floats]:
    """The points that were tried, cheapest first, and their costs."""
    trials = np.empty(0) if state.trials is None else state.trials
    order = np.argsort(trials, kind="stable")[: np.isfinite(trials).sum()]
    return order, trials[order]


class Story:
    def __init__(self, distances: PointDistances, step: Step[State]) -> None:
        self.distances, self.job, self.step, self.state = distances, distances.job, step, step.state
        self.order, self.costs = ranked(step.state)

    def tell(self) -> Telling:
        state, before, k = self.state, self.step.before, len(self.state.medoids)
        old, new = apart(before.cost, state.cost)
        best, swaps = "".join(names(self.job, self.order[:1])), k * len(self.order)
        heading = PHASES[state.phase][0]
        match state.phase:
            case Phase.START:
                caption = tr(
                    "{k} random points are the first medoids. The distances to the nearest of them add up to {cost}.",
                    k=k,
                    cost=state.cost,
                )
            case Phase.BUILD if k == 1:
                heading = tr("Build · medoid {j}", j=k)
                caption = tr(
                    "Every point is tried as the only medoid. Point {row} is the most central: its distances to all "
                    "the others add up to {new}.",
                    row=best,
                    new=new,
                )
            case Phase.BUILD:
                heading = tr("Build · medoid {j}", j=k)
                caption = tr(
                    "Every other point is tried as one more medoid. Point {row} helps most: the cost falls from {old} "
                    "to {new}.",
                    row=best,
                    old=old,
                    new=new,
                )
            case Phase.SWAP:
                j = int((state.medoids != before.medoids).argmax())
                heading = tr("Swap medoid {j}", j=j + 1)
                caption = tr(
                    "Of {count} possible swaps, the best puts point {row} in place of point {out}. The cost falls from "
                    "{old} to {new}.",
                    count=swaps,
                    row=best,
                    out=names(self.job, before.medoids)[j],
                    old=old,
                    new=new,
                )
            case Phase.CONVERGED:
                caption = tr(
                    "None of the {count} possible swaps costs less than {cost}, so the medoids stay. This is a local "
                    "minimum.",
                    count=swaps,
                    cost=state.cost,
                )
            case Phase.LIMIT:
                caption = tr(
                    "No more swaps are allowed, though point {row} would still lower the cost from {cost}.",
                    row=best,
                    cost=state.cost,
                )
            case _:
                assert_never(state.phase)
        return (
            self._settled(heading, caption)
            if state.trials is None or not swaps
            else self._tried(heading, caption, state.trials)
        )

    def _settled(self, heading: Words, caption: Words) -> Telling:
        state, job = self.state, self.job
        point = self.step.picked_row(job, int(np.isin(np.arange(len(job.X)), state.medoids).argmin()))
        medoid = state.medoids[state.labels[point]]
        own = point_distance(job, self.distances.metric, "d(x,m)", point, medoid, tie=job.tie(point, pick=True))
        work = [own, Work("J", self._cost(state.medoids), state.cost, digits=4)]
        return Telling(heading, caption, [COST], work, sizes_table(state.labels))

    def _tried(self, heading: Words, caption: Words, trials: Floats) -> Telling:
        """Works the best trial, or that of the point that was clicked."""
        state, before = self.state, self.step.before
        point = self.step.picked_row(self.job, int(self.order[0]), np.isfinite(trials))
        medoids = (state if state.replaces is None else before).medoids.copy()
        medoids[self._place(point)] = point
        work = [Work("J'", self._cost(medoids), trials[point], tie=self.job.tie(point, pick=True), digits=4)]
        symbols = [COST]
        if self.step.index:
            work.append(Work(r"\Delta J", term(trials[point]) - before.cost, trials[point] - before.cost))
            symbols.append(r"\Delta J=J'-J")
        made = state.phase in (Phase.BUILD, Phase.SWAP)
        rows = [
            Row([*names(self.job, [p]), self._place(p) + 1, number(trials[p], 4)], self._place(p), made and i == 0)
            for i, p in enumerate(self.order[:6].tolist())
        ]
        table = Table(tr("The best trials"), [tr("Point"), tr("As medoid"), tr("Cost")], rows, LOWEST)
        return Telling(heading, caption, symbols, work, table)

    def _place(self, point: int) -> int:
        """Which medoid the point was tried as."""
        return len(self.state.medoids) - 1 if self.state.replaces is None else int(self.state.replaces[point])

    def _cost(self, medoids: Ints) -> Expression:
        """A term for each point if there is a matrix to read them from, or else for each cluster."""
        X, distances = self.job.X, self.distances
        if len(medoids) == 1:
            return distances.sum_from(medoids[0], np.delete(np.arange(len(X)), medoids))
        labels, d = distances.metric.nearest(X, X[medoids])
        if distances.tabled:
            return total(
                (term(d[i], tie=distances.tie(i, medoids[labels[i]])) for i in np.flatnonzero(d).tolist()), len(X)
            )
        return total(term(d[labels == j].sum(), tie=self.job.tie(labels == j)) for j in range(len(medoids)))
