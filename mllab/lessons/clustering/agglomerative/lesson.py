from collections.abc import Iterator
from typing import Any

import numpy as np

from mllab.arrays import Floats, Ints, Rng
from mllab.engine.endings import Remedy, Unsuitable
from mllab.engine.job import Job
from mllab.engine.lesson import Lesson, Measures, Step
from mllab.lessons.clustering.agglomerative.about import MOST_CLUSTERS
from mllab.lessons.clustering.agglomerative.algorithm import Merge, agglomerate
from mllab.lessons.clustering.agglomerative.story import State, Story
from mllab.lessons.clustering.common import agreement, require_distinct
from mllab.lessons.clustering.hierarchy import Hierarchy
from mllab.lessons.metric_use import USE_EUCLIDEAN, chosen_metric
from mllab.maths.scores import sse
from mllab.scene.frame import PLANE, Axis, Explanation, Plot, Pointer, Probe
from mllab.scene.geometry import Bounds, convex_hull
from mllab.scene.marks import Drag, Labels, Mark, Points, Regions, Role, Rule, Segments
from mllab.text import tr, trn

FIRST, BETWEEN, FINAL = 12, 28, 20  # merges that get a step of their own in a long run
NUMBERED = 30  # points that are few enough to wear their row numbers
HULLS = 80

_last_tree: dict[object, list[Merge]] = {}  # dragging the cut needs no new merges


class Agglomerative(Lesson[State]):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.n, self.k, self.linkage = len(job.X), self.values["k"], self.values["linkage"]
        require_distinct(job.X, self.k)
        if self.linkage == "ward" and self.values["metric"] not in ("euclidean", "mahalanobis"):
            message = tr("Ward's linkage is defined by squared errors, so it needs Euclidean or Mahalanobis distance.")
            raise Unsuitable(message, USE_EUCLIDEAN, Remedy(tr("Use average linkage"), {"linkage": "average"}))
        self.metric = chosen_metric(job)
        self.story = Story(job, self.metric)

    def run(self, rng: Rng) -> Iterator[State | None]:
        yield State("start", 0)
        # The leaves can be put in order only when the whole tree is known.
        key = (self.job.X.tobytes(), self.job.X.shape, self.linkage, self.metric.name, self.metric.r)
        merges = _last_tree.get(key, [])
        if not merges:
            for merge in agglomerate(self.job.X, self.metric, self.linkage):
                merges.append(merge)
                yield None
            _last_tree.clear()
            _last_tree[key] = merges
        self.tree = Hierarchy(self.n, [merge.pair for merge in merges])
        between = np.geomspace(max(self.n - FIRST, 1), FINAL, BETWEEN + 2).round()  # by clusters left
        for m, merge in enumerate(merges, 1):
            if m <= FIRST or self.n - m <= FINAL or self.n - m in between or self.n <= FIRST + BETWEEN + FINAL:
                yield State("merge", m, merge)
        yield State("cut", self.n - self.k)

    def _labels(self, state: State) -> Ints:
        return np.arange(self.n) if state.phase == "start" else self.tree.labels(state.merges)

    def measure(self, state: State) -> Measures:
        labels = self._labels(state)
        return {"clusters": self.n - state.merges, "sse": sse(self.job.X, labels), **agreement(self.job, labels)}

    def explain(self, step: Step[State]) -> Explanation:
        if step.state.phase == "start":
            return self.story.start()
        if step.state.merge:
            return self.story.merge(self.tree, step.state.merge, step.state.merges, step.before.merges)
        return self.story.cut(self.tree, self.k)

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state, labels = step.state, self._labels(step.state)
        alone = (np.bincount(labels)[labels] == 1) & (state.phase != "cut")
        colours = np.where(alone, Role.NONE, labels)
        marks = [*self._hulls(state, labels), self.job.cloud(colours)]
        if state.merge:
            marks += self._link(*map(self.tree.members, state.merge.pair[:2]))
        if self.n <= NUMBERED:
            names = self.story.numbers(np.arange(self.n))
            marks.append(Labels(key="names", xy=self.job.X[:, :2], text=names, anchor="above", colour=Role.MUTED))
        return {PLANE: self.job.plane(marks), "tree": self._dendrogram(state, colours)}

    def _hulls(self, state: State, labels: Ints) -> list[Mark]:
        groups = [c for c in self.tree.clusters(state.merges) if len(c) > 1] if state.merges else []
        if self.linkage == "single":  # its clusters wind, and a hull would claim the space between
            groups = [c for c in groups if len(c) <= 12]
        groups = sorted(groups, key=len)[-HULLS:]
        hulls = [convex_hull(self.job.X[c, :2]) for c in groups]
        return [Regions(key="hulls", polygons=hulls, colour=labels[[c[0] for c in groups]], outline=1.6)]

    def _link(self, a: Ints, b: Ints) -> list[Mark]:
        start, end = (ends[:, :2] for ends in self.story.measured_between(a, b))
        width, opacity = (3.5, 1.0) if len(start) == 1 else (1.4, 0.5)
        marks: list[Mark] = [Segments(key="link", start=start, end=end, width=width, opacity=opacity, motion="grow")]
        if len(start) == 1:
            marks.append(Points(key="ends", xy=np.vstack([start, end]), shape="ring", size=24, motion="fade"))
        return marks

    def _dendrogram(self, state: State, colours: Ints) -> Plot:
        leaves = np.column_stack([np.arange(self.n), np.zeros(self.n)])
        made = self.n - 1 if state.phase == "cut" else state.merges
        marks = self._branches(state, made, colours) if made else []
        in_order = colours[self.tree.order] if made else colours
        if self.n <= 150:
            size = 11 if self.n <= 60 else 6
            marks.append(Points(key="leaves", xy=leaves, colour=in_order, shape="class", size=size, motion="cut"))
        if made and self.n <= NUMBERED:
            names = self.story.numbers(self.tree.order)
            marks.append(Labels(key="names", xy=leaves, text=names, anchor="below", size=13, colour=Role.MUTED))
        top = (float(self.tree.height[self.n + made - 1]) if made else 0) or 1.0
        if state.phase == "cut":
            marks.append(self._cut(top))
        bounds = Bounds(-0.5 - 0.01 * self.n, 1.09 * self.n - 0.5, -0.17 * top, 1.15 * top)
        return Plot(marks, bounds, None, Axis(positive=True))

    def _branches(self, state: State, made: int, colours: Ints) -> list[Mark]:
        tree, merges = self.tree, np.arange(made - (state.merge is not None))
        tint = np.where(merges < state.merges, colours[tree.order[tree.first[self.n + merges]]], Role.MUTED)
        start, end = tree.brackets(merges)
        marks: list[Mark] = [Segments(key="old", start=start, end=end, colour=np.tile(tint, 3), width=2, motion="cut")]
        if state.merge:
            start, end = tree.brackets(np.array([made - 1]))
            marks.append(Segments(key="new", start=start, end=end, width=3.5, motion="grow"))
        return marks

    def _cut(self, top: float) -> Mark:
        heights = self.tree.height[self.n :]
        levels: Floats = np.concatenate([[0], heights, [1.14 * top]])
        edges = tuple(heights[-(MOST_CLUSTERS - 1) :].tolist())
        drag = Drag("k", edges=edges, values=tuple(range(len(edges) + 1, 0, -1)))
        at = float(levels[self.n - self.k : self.n - self.k + 2].mean())
        return Rule(key="cut", at=at, text=f"↕ k = {self.k}", colour=Role.ACCENT, drag=drag)

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        state = step.state
        if state.phase == "start" or self.n == 1:
            return None
        tree, made = self.tree, self.n - 1 if state.phase == "cut" else state.merges
        node = pointer.nearest(self.job.X[:, :2] if pointer.panel == PLANE else tree.xy[: self.n + made])
        if node is None:
            return None
        if pointer.panel == PLANE:  # the whole of the point's cluster
            place, nodes = tree.first[node], slice(self.n + state.merges)
            node = int(np.flatnonzero((tree.first[nodes] <= place) & (place < (tree.first + tree.size)[nodes]))[-1])
        members = tree.members(node)
        text = trn("{n} point on its own", "{n} points, joined at distance {d}", len(members), d=tree.height[node])
        ring = Points(key="ring", xy=self.job.X[members[:3000], :2], shape="ring", size=20, colour=Role.ACCENT)
        return Probe(
            [text], {PLANE: [ring], "tree": [Points(key="node", xy=tree.xy[[node]], colour=Role.ACCENT, size=15)]}
        )

    def result(self, state: State) -> dict[str, Any]:
        merges = [] if state.phase == "start" else range(self.n - 1 if state.phase == "cut" else state.merges)
        rows = [
            [*self.tree.children[m].tolist(), self.tree.height[self.n + m], self.tree.size[self.n + m]] for m in merges
        ]
        return {"labels": self.job.per_row(self._labels(state).tolist()), "merges": rows}


LESSON = Agglomerative
