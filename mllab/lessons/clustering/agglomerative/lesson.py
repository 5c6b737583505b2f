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
from mllab.lessonkit.pacing import Keep, Pace
from mllab.lessonkit.telling import Telling
from mllab.lessons.clustering.agglomerative import questions
from mllab.lessons.clustering.agglomerative.about import Settings
from mllab.lessons.clustering.agglomerative.algorithm import Phase, State, agnes, merge_closest
from mllab.lessons.clustering.agglomerative.spanning import delaunay_edges, kruskal
from mllab.lessons.clustering.agglomerative.story import PHASES, Story
from mllab.lessons.clustering.agglomerative.turns import turns
from mllab.lessons.clustering.base import Clustering
from mllab.lessons.clustering.common import require_distinct
from mllab.lessons.clustering.dendrogram import Dendrogram
from mllab.lessons.clustering.hierarchy import Hierarchy
from mllab.lessons.clustering.matrix import name_tags
from mllab.scene.frame import PLANE, Plot, Pointer, Probe, Question
from mllab.scene.marks import Mark, Points, Role, Segments
from mllab.text import Words, tr, trn

_merges: Memo[State] = Memo()


class Agglomerative(Clustering[State]):
    settings: Settings
    phases = PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        s, self.n = self.settings, len(job.X)
        require_distinct(job.X, s.k)
        average = Remedy(tr("Use average linkage"), {"linkage": "average"})
        if s.linkage == "ward" and job.distances is not None:
            message = tr("Ward's linkage needs the clusters' means, and a matrix of distances has no coordinates.")
            raise Unsuitable(message, average)
        if s.linkage == "ward" and s.metric not in ("euclidean", "mahalanobis"):
            message = tr("Ward's linkage is defined by squared errors, so it needs Euclidean or Mahalanobis distance.")
            raise Unsuitable(message, USE_EUCLIDEAN, average)
        self.metric = chosen_metric(job)
        self.story = Story(job, s, self.metric)
        self._milestones = set(np.geomspace(max(self.n - 12, 1), 20, 30).round())  # by clusters left

    def run(self, rng: Rng) -> Iterator[State | None]:
        return agnes(self.n, self.settings.k, self._laid_out())

    def _laid_out(self) -> Iterator[State | None]:
        """The leaves can be put in order only when the whole tree is known."""
        merges = yield from _merges.items(self.job, ("linkage", "metric", "r"), self._merge_all())
        self.story.tree = Hierarchy(self.n, [merge.pairs[0] for merge in merges])
        yield from merges

    def _merge_all(self) -> Iterator[State]:
        X, s = self.job.X, self.settings
        edges = delaunay_edges(X) if (s.linkage, s.metric) == ("single", "euclidean") and self.job.planar else None
        yield from merge_closest(X, self.metric, s.linkage) if edges is None else kruskal(X, edges)

    def pace(self) -> Pace:
        return {Phase.MERGE: Keep(first=12, of=self.n - 1, last=20)} if self.n > 60 else {}

    def notable(self, state: State) -> bool:
        return self.n - state.merges in self._milestones

    def labels(self, state: State) -> Ints:
        return np.arange(self.n) if state.phase is Phase.START else self.story.tree.labels(state.merges)

    def tell(self, step: Step[State]) -> Telling:
        return self.story.tell(step)

    def ask(self, step: Step[State]) -> Question | None:
        if not step.state.pairs:
            return None
        earlier = replace(step.state, merges=step.state.merges - 1, pairs=())
        plane = self.draw(replace(step, state=earlier))[PLANE]
        return questions.ask(self.story, self.story.tree, step.state.pairs, plane)

    def _dendrogram(self, state: State) -> tuple[Dendrogram, Ints]:
        shown = np.arange(self.n - 1 if state.phase is Phase.CUT else state.merges)
        return Dendrogram(self.job, None if state.phase is Phase.START else self.story.tree), shown

    def turns(self, step: Step[State]) -> list[Question]:
        return turns(self.story, step.state)

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state, labels, cut = step.state, self.labels(step.state), step.state.phase is Phase.CUT
        colours = np.where((np.bincount(labels)[labels] == 1) & (not cut), Role.NONE, labels)
        dendrogram, shown = self._dendrogram(state)
        # Single linkage's clusters wind, and a hull would claim the space between.
        marks = [
            dendrogram.hulls(state.merges, 12 if self.settings.linkage == "single" else np.inf),
            self.job.cloud(colours),
        ]
        if state.pairs:
            marks += self._link(*map(self.story.tree.members, state.pairs[0][:2]))
        tree = dendrogram.plot(shown, state.merges, colours, state.merges - 1 if state.pairs else None, cut)
        return {PLANE: self.job.plane(marks + name_tags(self.job)), "tree": tree, "matrix": self.story.matrix(state)}

    def _link(self, a: Ints, b: Ints) -> list[Mark]:
        start, end = map(self.job.place, self.story.measured_between(a, b))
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
        return {**super().result(state), "merges": self.story.tree.linkage()[:made] if made else []}


LESSON = Agglomerative
