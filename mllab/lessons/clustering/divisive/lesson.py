from collections.abc import Iterator
from dataclasses import replace
from typing import Any, assert_never

import numpy as np

from mllab.arrays import Ints, Rng
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Step
from mllab.lessonkit.memo import Memo
from mllab.lessonkit.metric_use import chosen_metric
from mllab.lessonkit.pacing import Keep, Pace
from mllab.lessonkit.telling import Telling
from mllab.lessons.clustering.base import Clustering
from mllab.lessons.clustering.common import require_distinct
from mllab.lessons.clustering.dendrogram import Dendrogram, tell_cut
from mllab.lessons.clustering.divisive import story
from mllab.lessons.clustering.divisive.about import Settings
from mllab.lessons.clustering.divisive.algorithm import Phase, State, diana, split_widest
from mllab.lessons.clustering.divisive.turns import turns
from mllab.lessons.clustering.hierarchy import Hierarchy
from mllab.lessons.clustering.matrix import PointDistances, name_tags
from mllab.maths.history import checkpoints
from mllab.progress import counted
from mllab.scene.frame import PLANE, Plot, Pointer, Probe, Question
from mllab.scene.marks import Mark, Regions, Role, Segments
from mllab.text import Words, trn

_splits: Memo[State] = Memo()


class Divisive(Clustering[State]):
    settings: Settings
    phases = story.PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        require_distinct(job.X, self.settings.k)
        self.n, self.distances = len(job.X), PointDistances(job, chosen_metric(job))
        self._narrated, self._moves = (3, 9) if self.n <= 1000 else (1, 3)  # splits, and steps within each

    def run(self, rng: Rng) -> Iterator[State | None]:
        return diana(self.settings.k, self._laid_out())

    def _laid_out(self) -> Iterator[State | None]:
        """The leaves can be put in order only when the whole tree is known."""
        due = int(self.n * (3 + np.log2(self.n) / 2))  # yields, if the splits are even
        splits = counted(split_widest(self.job.X, self.distances.metric), due)
        states = yield from _splits.items(self.job, ("metric", "r"), splits)
        self.splits = [state.split for state in states if state.split]
        self.tree = Hierarchy(self.n, self._as_merges(), first_keeps_colour=True)
        yield from states

    def pace(self) -> Pace:
        return {Phase.OUTSIDER: Keep(first=self._narrated), Phase.DEFECT: Keep(), Phase.SPLIT: Keep(first=12)}

    def notable(self, state: State) -> bool:
        narrated = state.phase is Phase.DEFECT and state.splits < self._narrated
        return narrated and state.gone in checkpoints(len(self.splits[state.splits].splinter), self._moves)

    def _as_merges(self) -> list[tuple[int, int, float]]:
        node, merges = np.arange(self.n), []  # the latest node that holds each point
        for m, split in enumerate(reversed(self.splits)):
            merges.append((int(node[split.rest[0]]), int(node[split.splinter[0]]), split.cluster.diameter))
            node[split.rest] = node[split.splinter] = self.n + m
        return merges

    def labels(self, state: State) -> Ints:
        if state.phase is Phase.START:
            return np.zeros(self.n, int)
        labels = self.tree.labels(self.n - 1 - state.splits)
        if state.gone:
            labels[self.splits[state.splits].splinter[: state.gone]] = state.splits + 1
        return labels

    def _dendrogram(self, state: State) -> tuple[Dendrogram, Ints]:
        first = 0 if state.phase is Phase.CUT else self.n - 1 - state.splits
        return Dendrogram(self.job, None if state.phase is Phase.START else self.tree), np.arange(first, self.n - 1)

    def turns(self, step: Step[State]) -> list[Question]:
        state, D = step.state, self.distances.metric.between(self.job.X, self.job.X)
        if not state.round:
            return []
        gone = len(state.split.splinter) if state.split else state.gone - 1
        earlier = State(Phase.DEFECT, state.round, state.round[0] - 1, gone)
        return turns(self.job, D, self.splits[earlier.splits], state, self.labels(earlier))

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state, labels, joined = step.state, self.labels(step.state), self.n - 1 - step.state.splits
        dendrogram, shown = self._dendrogram(state)
        marks = [dendrogram.hulls(joined), self.job.cloud(labels)]
        matrix = self.distances.plot()
        if state.gone:
            split = self.splits[state.splits]
            point, others = story.worked_point(self.job, step, split), split.cluster.rows
            matrix = self.distances.plot(point, others[others != point], labels[others[others != point]])
            others = others[:: len(others) // 60 + 1]
            start, end = self.job.xy[np.full(len(others), point)], self.job.xy[others]
            marks.insert(
                1, Segments(key="ties", start=start, end=end, colour=labels[others], opacity=0.6, motion="grow")
            )
            marks.append(self.rings("leaver", [state.candidates[0].point], Role.INK, 28))
        newest = int(shown[0]) if state.split else None
        tree = dendrogram.plot(shown, joined, labels, newest, state.phase is Phase.CUT)
        if dendrogram.tree and state.phase is not Phase.CUT:
            tree = replace(tree, marks=[self._unsplit(joined, labels), *tree.marks])
        return {PLANE: self.job.plane(marks + name_tags(self.job)), "tree": tree, "matrix": matrix}

    def _unsplit(self, joined: int, labels: Ints) -> Mark:
        """A triangle over each cluster whose inside is still to be split."""
        tree, clusters = self.tree, np.append(self.tree.children[joined:], 2 * self.n - 2)
        nodes = clusters[clusters < self.n + joined]
        left, right = tree.first[nodes], tree.first[nodes] + tree.size[nodes] - 1
        triangles = [np.array([[a, 0], [b, 0], top]) for a, b, top in zip(left, right, tree.xy[nodes], strict=True)]
        return Regions(key="unsplit", polygons=triangles, colour=labels[tree.order[left]], fill=1.6, outline=1.2)

    def tell(self, step: Step[State]) -> Telling:
        state = step.state
        match state.phase:
            case Phase.START:
                return story.start(self.distances, step)
            case Phase.OUTSIDER | Phase.DEFECT:
                return story.leave(self.distances, step, self.splits[state.splits])
            case Phase.SPLIT:
                return story.done(self.distances, step, self.splits[state.splits - 1])
            case Phase.CUT:
                return tell_cut(self.tree, self.settings.k)
            case _:
                assert_never(state.phase)

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        def says(size: int, height: float) -> Words:
            return trn("{n} point, of diameter {d}", "{n} points, of diameter {d}", size, d=height)

        dendrogram, shown = self._dendrogram(step.state)
        return dendrogram.probe(pointer, shown, self.n - 1 - step.state.splits, says)

    def result(self, state: State) -> dict[str, Any]:
        return {**super().result(state), "merges": [] if state.phase is Phase.START else self.tree.linkage()}


LESSON = Divisive
