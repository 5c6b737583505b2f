from collections.abc import Iterator
from typing import Any

import numpy as np

from mllab.arrays import Floats, Ints, Rng
from mllab.lessonkit.endings import Unsuitable
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Lesson, Measures, Step
from mllab.lessonkit.metric_use import chosen_metric
from mllab.lessonkit.pacing import Keep, Pace
from mllab.lessonkit.telling import Telling
from mllab.lessons.clustering.centres import dragged_centres, nearest_probe, nearest_regions, placed_centres
from mllab.lessons.clustering.common import agreement, cluster_count, require_distinct
from mllab.lessons.clustering.kmeans import questions
from mllab.lessons.clustering.kmeans.about import Settings
from mllab.lessons.clustering.kmeans.algorithm import Phase, State, choose_centres, kmeans
from mllab.lessons.clustering.kmeans.story import PHASES, Story
from mllab.lessons.clustering.kmeans.turns import turns
from mllab.maths.scores import sse
from mllab.scene.charts import Curve, chart
from mllab.scene.frame import PLANE, Key, Plot, Pointer, Probe, Question
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Mark, Paths, Points, Role, Segments
from mllab.text import tr


class KMeans(Lesson[State]):
    settings: Settings
    phases = PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        require_distinct(job.X, self.settings.k)
        self.metric = chosen_metric(job)
        self.story = Story(job, self.settings, self.metric)
        self._scored: tuple[Ints | None, Measures] = None, {}  # a move keeps the labels, and so their scores

    def run(self, rng: Rng) -> Iterator[State]:
        X, s = self.job.X, self.settings
        centres = choose_centres(
            X, s.k, placed_centres(self.job, s.k), s.start != "random", self.metric, rng, share=0.02
        )
        states = kmeans(X, centres, self.metric, s.max_rounds, s.refill)
        while state := next(states, None):
            yield state
            if "centres" in self.job.changed:
                states = kmeans(X, self._dragged(state.centres), self.metric, s.max_rounds, s.refill, state)

    def _dragged(self, centres: Floats) -> Floats:
        if len(self.settings.centres) != len(centres):
            raise Unsuitable(tr("A change of the centres needs a place for each of the {k}.", k=len(centres)))
        places = np.array([(*place, 0.0)[:2] for place in self.settings.centres])
        return self.job.projection.moved(centres, places)

    def pace(self) -> Pace:
        return {Phase.ASSIGN: Keep(first=15)}

    def progress(self, state: State) -> float:
        return max(state.round, default=0) / (self.settings.max_rounds + 1)

    def measure(self, state: State) -> Measures:
        if state.labels is None:
            return {}
        if self._scored[0] is not state.labels:
            self._scored = state.labels, self._scores(state.labels)
        rounds = state.round[0] - (0 if state.phase is Phase.MOVE else 0.5)
        return {"rounds": rounds, "sse" if self.metric.name == "euclidean" else "cost": state.cost, **self._scored[1]}

    def _scores(self, labels: Ints) -> Measures:
        errors = {} if self.metric.name == "euclidean" else {"sse": sse(self.job.X, labels)}
        return {**errors, **agreement(self.job, labels), **cluster_count(labels)}

    def tell(self, step: Step[State]) -> Telling:
        return self.story.tell(step)

    def ask(self, step: Step[State]) -> Question | None:
        return questions.ask(self.job, self.metric, step.state, step.before)

    def turns(self, step: Step[State]) -> list[Question]:
        return turns(self.job, self.metric, self.story.middle, step.state, step.before)

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state = step.state
        marks = [
            *nearest_regions(self.job, state.centres, self.metric),
            self.job.cloud(Role.NONE if state.labels is None else state.labels),
        ]
        marks += [
            *self._changes(state, step.before),
            *self._trails(state),
            dragged_centres(self.job, state.centres),
        ]
        legend = [Key(tr("centre"), Role.INK, "ring"), Key(tr("its path"), Role.MUTED, "line")]
        bounds = self.job.bounds
        if self.settings.start == "manual":
            bounds = Bounds.around(
                np.vstack([bounds.scaled(0.92, 0.92).corners(), self.job.place(state.trail[0])]), 0.05
            )
        plain = self.metric.name == "euclidean"
        curve = Curve("", step.curve("rounds", "sse" if plain else "cost"))
        title = "" if plain else tr("Cost")
        return {PLANE: self.job.plane(marks, legend, bounds), "cost": chart([curve], tr("round"), 6, title)}

    def _changes(self, state: State, before: State) -> list[Mark]:
        """Ties from the points that just changed cluster to their new centres."""
        if state.labels is None or state.phase is Phase.MOVE:
            return []
        changed = np.flatnonzero(state.labels != (-1 if before.labels is None else before.labels))
        if len(changed) > 400:
            return []
        xy, labels = self.job.xy[changed], state.labels[changed]
        opacity = 0.8 if len(changed) < 40 else 0.35
        end = self.job.place(state.centres)[labels]
        ties = Segments(key="ties", start=xy, end=end, colour=labels, width=1.2, opacity=opacity, motion="grow")
        rings = Points(key="changed", xy=xy, shape="ring", size=20, motion="fade")
        return [ties, rings] if len(changed) < 60 and before.labels is not None else [ties]

    def _trails(self, state: State) -> list[Mark]:
        if len(state.trail) < 2:
            return []
        trail = self.job.place(np.array(list(state.trail)))
        return [
            Paths(
                key="trails",
                lines=list(trail[:-1].swapaxes(0, 1)),
                colour=Role.MUTED,
                width=1.5 if len(trail) <= 10 else 0,
            ),
            Segments(key="moves", start=trail[-2], end=trail[-1], width=2.2, motion="grow"),
            Points(key="stops", xy=trail[-5:-1].reshape(-1, 2), hollow=True, size=10, motion="cut"),
        ]

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        return nearest_probe(self.job, step.state.centres, self.metric, pointer)

    def result(self, state: State) -> dict[str, Any]:
        labels = self.job.per_row([None] * len(self.job.X) if state.labels is None else state.labels)
        return {"labels": labels, "centres": state.centres.tolist(), "start": state.trail[0].tolist()}


LESSON = KMeans
