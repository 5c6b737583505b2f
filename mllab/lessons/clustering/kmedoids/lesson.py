from collections.abc import Iterator
from typing import Any

import numpy as np

from mllab.arrays import Ints, Rng
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessonkit.metric_use import chosen_metric
from mllab.lessonkit.telling import Telling
from mllab.lessons.clustering.base import Clustering
from mllab.lessons.clustering.centres import nearest_probe, nearest_regions, numbered_centres
from mllab.lessons.clustering.common import require_distinct
from mllab.lessons.clustering.kmedoids.about import Settings
from mllab.lessons.clustering.kmedoids.algorithm import Phase, State, pam
from mllab.lessons.clustering.kmedoids.story import PHASES, Story, ranked
from mllab.lessons.clustering.kmedoids.turns import turns
from mllab.lessons.clustering.matrix import PointDistances, name_tags, names
from mllab.maths.distances import blocks
from mllab.progress import counted
from mllab.scene.charts import Curve, chart
from mllab.scene.frame import PLANE, Axis, Key, Plot, Pointer, Probe, Question
from mllab.scene.marks import Role, Rule, Segments
from mllab.scene.profiles import profile, profile_bounds, profile_dot, profile_index
from mllab.text import tr


class KMedoids(Clustering[State]):
    settings: Settings
    phases = PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        require_distinct(job.X, self.settings.k)
        self.metric = chosen_metric(job)
        self.distances = PointDistances(job, self.metric)

    def run(self, rng: Rng) -> Iterator[State | None]:
        X, s, start = self.job.X, self.settings, None
        if s.start == "random":
            start = rng.choice(np.sort(np.unique(X, axis=0, return_index=True)[1]), s.k, replace=False)
        passes = s.k * (start is None) + s.max_swaps + 1  # at most
        return counted(pam(X, s.k, start, self.metric, s.max_swaps), passes * (len([*blocks(len(X), len(X))]) + 1))

    def labels(self, state: State) -> Ints:
        return state.labels

    def measure(self, state: State) -> Measures:
        return {"cost": state.cost, **super().measure(state)}

    def turns(self, step: Step[State]) -> list[Question]:
        return turns(self.job, self.metric, step.state, step.before)

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state, xy = step.state, self.job.xy
        marks = nearest_regions(self.job, self.job.X[state.medoids], self.metric)
        if len(xy) <= 400:
            ends = xy[state.medoids[state.labels]]
            marks.append(Segments(key="ties", start=xy, end=ends, colour=state.labels, width=1.2, opacity=0.5))
        marks.append(self.job.cloud(state.labels))
        legend = [Key(tr("medoid"), Role.INK, "ring")]
        if state.phase is Phase.SWAP:
            moved = state.medoids != step.before.medoids
            old, new = xy[step.before.medoids[moved]], xy[state.medoids[moved]]
            marks.append(Segments(key="swap", start=old, end=new, width=2.5, dashed=True, motion="grow"))
            marks.append(self.rings("old", step.before.medoids[moved], Role.WARNING, 26))
            legend.append(Key(tr("swapped out"), Role.WARNING, "ring"))
        marks.append(numbered_centres(xy[state.medoids]))
        costs = np.array([[i + 1, measures["cost"]] for i, measures in enumerate(step.history)])
        return {
            PLANE: self.job.plane(marks + name_tags(self.job), legend),
            "matrix": self.distances.plot(np.arange(len(xy)), state.medoids[state.labels], state.labels),
            "trials": self._trials(step),
            "cost": chart([Curve("", costs)], tr("step"), 5),
        }

    def _trials(self, step: Step[State]) -> Plot:
        _, costs = ranked(step.state)
        old = step.before.cost if step.index else None
        marks = profile("trials", costs, np.where(costs < (np.inf if old is None else old), Role.ACCENT, Role.NONE))
        if old is not None:
            marks.append(Rule(key="now", at=old, text=tr("before: {cost}", cost=old)))
        return Plot(marks, profile_bounds(len(costs), max(costs.max(initial=0), old or 0)), None, Axis(positive=True))

    def tell(self, step: Step[State]) -> Telling:
        return Story(self.distances, step).tell()

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        order, costs = ranked(step.state)
        if pointer.panel == "trials":
            rank = profile_index(pointer, len(order))
        else:
            rank = pointer.nearest(self.job.xy[order], 14) if pointer.panel == PLANE else None
        if rank is None:
            return nearest_probe(self.job, self.job.X[step.state.medoids], self.metric, pointer)
        text = tr("Trying point {row} gave a cost of {cost}.", row=names(self.job, order[[rank]])[0], cost=costs[rank])
        return Probe([text], {PLANE: [self.rings("tried", order[[rank]])], "trials": [profile_dot(rank, costs[rank])]})

    def result(self, state: State) -> dict[str, Any]:
        return {**super().result(state), "medoids": self.job.train.rows[state.medoids].tolist()}


LESSON = KMedoids
