from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from mllab.arrays import Ints, Rng
from mllab.lessonkit.endings import Remedy, Unsuitable
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Step
from mllab.lessonkit.memo import Memo
from mllab.lessonkit.metric_use import USE_EUCLIDEAN, chosen_metric
from mllab.lessons.clustering.agglomerative import questions
from mllab.lessons.clustering.agglomerative.algorithm import Merge, agglomerate
from mllab.lessons.clustering.agglomerative.spanning import delaunay_edges, kruskal
from mllab.lessons.clustering.agglomerative.story import State, Story
from mllab.lessons.clustering.base import Clustering
from mllab.lessons.clustering.common import require_distinct
from mllab.lessons.clustering.dendrogram import Dendrogram, explain_cut
from mllab.lessons.clustering.hierarchy import Hierarchy
from mllab.scene.frame import PLANE, Explanation, Plot, Pointer, Probe, Question
from mllab.scene.marks import Mark, Points, Role, Segments
from mllab.text import Words, tr, trn

FIRST, BETWEEN, FINAL = 12, 28, 20  # merges that get a step of their own in a long run

_merges: Memo[Merge] = Memo()


class Agglomerative(Clustering[State]):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.n, self.k, self.linkage = len(job.X), self.values["k"], self.values["linkage"]
        require_distinct(job.X, self.k)
        if self.linkage == "ward" and self.values["metric"] not in ("euclidean", "mahalanobis"):
            message = tr("Ward's linkage is defined by squared errors, so it needs Euclidean or Mahalanobis distance.")
            raise Unsuitable(message, USE_EUCLIDEAN, Remedy(tr("Use average linkage"), {"linkage": "average"}))
        self.metric = chosen_metric(job)
        self.story = Story(job, self.metric)

    def _merge_all(self) -> Iterator[Merge]:
        X, spanning = self.job.X, self.linkage == "single" and self.metric.name == "euclidean" and self.job.planar
        edges = delaunay_edges(X) if spanning else None
        yield from agglomerate(X, self.metric, self.linkage) if edges is None else kruskal(X, edges)

    def run(self, rng: Rng) -> Iterator[State | None]:
        yield State("start", 0)
        # The leaves can be put in order only when the whole tree is known.
        merges = yield from _merges.items(self.job, ("linkage", "metric", "r"), self._merge_all())
        self.tree = Hierarchy(self.n, [merge.pair for merge in merges])
        between = set(np.geomspace(max(self.n - FIRST, 1), FINAL, BETWEEN + 2).round())  # by clusters left
        for m, merge in enumerate(merges, 1):
            if m <= FIRST or self.n - m <= FINAL or self.n - m in between or self.n <= FIRST + BETWEEN + FINAL:
                yield State("merge", m, merge)
        yield State("cut", self.n - self.k)

    def labels(self, state: State) -> Ints:
        return np.arange(self.n) if state.phase == "start" else self.tree.labels(state.merges)

    def explain(self, step: Step[State]) -> Explanation:
        if step.state.phase == "start":
            return self.story.start()
        if step.state.merge:
            return self.story.merge(self.tree, step.state.merge, step.state.merges, step.before.merges)
        return explain_cut(self.tree, self.k, 4)

    def ask(self, step: Step[State]) -> Question | None:
        if step.state.merge is None:
            return None
        earlier = State("merge", step.state.merges - 1)
        return questions.ask(self.story, self.tree, step.state.merge, self.draw(replace(step, state=earlier))[PLANE])

    def _dendrogram(self, state: State) -> tuple[Dendrogram, Ints]:
        shown = np.arange(self.n - 1 if state.phase == "cut" else state.merges)
        return Dendrogram(self.job, None if state.phase == "start" else self.tree), shown

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state, labels, cut = step.state, self.labels(step.state), step.state.phase == "cut"
        colours = np.where((np.bincount(labels)[labels] == 1) & (not cut), Role.NONE, labels)
        dendrogram, shown = self._dendrogram(state)
        # Single linkage's clusters wind, and a hull would claim the space between.
        marks = [dendrogram.hulls(state.merges, 12 if self.linkage == "single" else np.inf), self.job.cloud(colours)]
        if state.merge:
            marks += self._link(*map(self.tree.members, state.merge.pair[:2]))
        tree = dendrogram.plot(shown, state.merges, colours, state.merges - 1 if state.merge else None, cut)
        return {PLANE: self.job.plane(marks + dendrogram.point_names()), "tree": tree}

    def _link(self, a: Ints, b: Ints) -> list[Mark]:
        start, end = (ends[:, :2] for ends in self.story.measured_between(a, b))
        width, opacity = (3.5, 1.0) if len(start) == 1 else (1.4, 0.5)
        marks: list[Mark] = [Segments(key="link", start=start, end=end, width=width, opacity=opacity, motion="grow")]
        if len(start) == 1:
            marks.append(Points(key="ends", xy=np.vstack([start, end]), shape="ring", size=24, motion="fade"))
        return marks

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        def says(size: int, height: float) -> Words:
            return trn("{n} point on its own", "{n} points, joined at distance {d}", size, d=height)

        dendrogram, shown = self._dendrogram(step.state)
        return dendrogram.probe(pointer, shown, step.state.merges, says)

    def result(self, state: State) -> dict[str, Any]:
        made = len(self._dendrogram(state)[1])
        return {**super().result(state), "merges": self.tree.linkage()[:made] if made else []}


LESSON = Agglomerative
