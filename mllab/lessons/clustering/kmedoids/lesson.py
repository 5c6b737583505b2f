from collections.abc import Iterator
from typing import Any

import numpy as np

from mllab.arrays import Floats, Ints, Rng
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessonkit.metric_use import chosen_metric
from mllab.lessons.clustering.base import Clustering, sizes_table
from mllab.lessons.clustering.centres import nearest_probe, nearest_regions, numbered_centres
from mllab.lessons.clustering.common import require_distinct
from mllab.lessons.clustering.kmedoids.algorithm import State, pam
from mllab.scene.charts import Curve, chart
from mllab.scene.frame import PLANE, Axis, Explanation, Key, Plot, Pointer, Probe, Row, Table
from mllab.scene.marks import Role, Rule, Segments
from mllab.scene.profiles import profile, profile_bounds, profile_dot, profile_index
from mllab.text import apart, number, tex, tr

COST = r"J=\sum_x \min_{m\in M}\ d(x,m)"


class KMedoids(Clustering[State]):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.k = self.values["k"]
        require_distinct(job.X, self.k)
        self.metric = chosen_metric(job)

    def run(self, rng: Rng) -> Iterator[State | None]:
        X, start = self.job.X, None
        if self.values["start"] == "random":
            start = rng.choice(np.sort(np.unique(X, axis=0, return_index=True)[1]), self.k, replace=False)
        return pam(X, self.k, start, self.metric, self.values["max_swaps"])

    def labels(self, state: State) -> Ints:
        return state.labels

    def measure(self, state: State) -> Measures:
        return {"cost": state.cost, **super().measure(state)}

    def _ranked(self, state: State) -> tuple[Ints, Floats]:
        """The points that were tried, cheapest first, and their costs."""
        trials = np.empty(0) if state.trials is None else state.trials
        order = np.argsort(trials, kind="stable")[: np.isfinite(trials).sum()]
        return order, trials[order]

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state, xy = step.state, self.job.xy
        marks = nearest_regions(self.job, self.job.X[state.medoids], self.metric)
        if len(xy) <= 400:
            ends = xy[state.medoids[state.labels]]
            marks.append(Segments(key="ties", start=xy, end=ends, colour=state.labels, width=1.2, opacity=0.5))
        marks.append(self.job.cloud(state.labels))
        legend = [Key(tr("medoid"), Role.INK, "ring")]
        if state.phase == "swap":
            moved = state.medoids != step.before.medoids
            old, new = xy[step.before.medoids[moved]], xy[state.medoids[moved]]
            marks.append(Segments(key="swap", start=old, end=new, width=2.5, dashed=True, motion="grow"))
            marks.append(self.rings("old", step.before.medoids[moved], Role.WARNING, 26))
            legend.append(Key(tr("swapped out"), Role.WARNING, "ring"))
        marks.append(numbered_centres(xy[state.medoids]))
        costs = np.array([[i + 1, measures["cost"]] for i, measures in enumerate(step.history)])
        return {
            PLANE: self.job.plane(marks, legend),
            "trials": self._trials(step),
            "cost": chart([Curve("", costs)], tr("step"), 5),
        }

    def _trials(self, step: Step[State]) -> Plot:
        _, costs = self._ranked(step.state)
        old = step.before.cost if step.index else None
        marks = profile("trials", costs, np.where(costs < (np.inf if old is None else old), Role.ACCENT, Role.NONE))
        if old is not None:
            marks.append(Rule(key="now", at=old, text=tr("before: {cost}", cost=old)))
        return Plot(marks, profile_bounds(len(costs), max(costs.max(initial=0), old or 0)), None, Axis(positive=True))

    def explain(self, step: Step[State]) -> Explanation:
        state, k = step.state, len(step.state.medoids)
        order, costs = self._ranked(state)
        old, new = apart(step.before.cost, state.cost)
        best = self.row(order[0]) if len(order) else 0
        filled = f"J={tex(state.cost, 4)}"
        if state.phase == "start":
            caption = tr(
                "{k} random points are the first medoids. The distances to the nearest of them add up to {cost}.",
                k=k,
                cost=state.cost,
            )
            return Explanation(tr("Pick the medoids"), caption, 1, [COST], [filled], sizes_table(state.labels))
        if state.phase == "build":
            heading, line = tr("Build · medoid {j}", j=k), 1
            caption = tr(
                "Every other point is tried as one more medoid. Point {row} helps most: the cost falls from {old} to "
                "{new}.",
                row=best,
                old=old,
                new=new,
            )
            if k == 1:
                caption = tr(
                    "Every point is tried as the only medoid. Point {row} is the most central: its distances to all "
                    "the others add up to {new}.",
                    row=best,
                    new=new,
                )
        elif state.phase == "swap":
            j = int((state.medoids != step.before.medoids).argmax())
            heading, line = tr("Swap medoid {j}", j=j + 1), 3
            caption = tr(
                "Of {count} possible swaps, the best puts point {row} in place of point {out}. The cost falls from "
                "{old} to {new}.",
                count=k * len(order),
                row=best,
                out=self.row(step.before.medoids[j]),
                old=old,
                new=new,
            )
            filled = rf"\Delta J={tex(state.cost, 4)}-{tex(step.before.cost, 4)}={tex(state.cost - step.before.cost)}"
        elif state.phase == "converged":
            heading, line = tr("No swap helps"), 4
            caption = tr(
                "None of the {count} possible swaps costs less than {cost}, so the medoids stay. This is a local "
                "minimum.",
                count=k * len(order),
                cost=state.cost,
            )
        else:
            heading, line = tr("Stopped at the limit"), 4
            caption = tr(
                "No more swaps are allowed, though point {row} would still lower the cost from {cost}.",
                row=best,
                cost=state.cost,
            )
        return Explanation(heading, caption, line, [COST], [filled], self._table(state, order[:6], costs))

    def _table(self, state: State, points: Ints, costs: Floats) -> Table:
        rows, made = [], state.phase in ("build", "swap")
        for rank, point in enumerate(points.tolist()):
            j = len(state.medoids) - 1 if state.replaces is None else int(state.replaces[point])
            rows.append(Row([self.row(point), j + 1, number(costs[rank], 4)], j, made and rank == 0))
        return Table(tr("The best trials"), [tr("Point"), tr("As medoid"), tr("Cost")], rows)

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        order, costs = self._ranked(step.state)
        if pointer.panel == "trials":
            rank = profile_index(pointer, len(order))
        else:
            rank = pointer.nearest(self.job.xy[order], 14) if pointer.panel == PLANE else None
        if rank is None:
            return nearest_probe(self.job, self.job.X[step.state.medoids], self.metric, pointer)
        text = tr("Trying point {row} gave a cost of {cost}.", row=self.row(order[rank]), cost=costs[rank])
        return Probe([text], {PLANE: [self.rings("tried", order[[rank]])], "trials": [profile_dot(rank, costs[rank])]})

    def result(self, state: State) -> dict[str, Any]:
        return {**super().result(state), "medoids": self.job.train.rows[state.medoids].tolist()}


LESSON = KMedoids
