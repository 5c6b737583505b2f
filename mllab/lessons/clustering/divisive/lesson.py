from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mllab.arrays import Ints, Rng
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Step
from mllab.lessonkit.memo import Memo
from mllab.lessonkit.metric_use import chosen_metric
from mllab.lessons.clustering.base import Clustering
from mllab.lessons.clustering.common import require_distinct
from mllab.lessons.clustering.dendrogram import Dendrogram, explain_cut
from mllab.lessons.clustering.divisive.algorithm import Defection, Split, candidates, diana
from mllab.lessons.clustering.hierarchy import Hierarchy
from mllab.maths.history import checkpoints
from mllab.scene.frame import PLANE, Explanation, Plot, Pointer, Probe, Row, Table
from mllab.scene.marks import Mark, Regions, Role, Segments
from mllab.text import Words, tex, tr, trn

NARRATED, SHOWN, MOVES = 3, 12, 9  # splits told point by point, splits with a step, and steps within one

_splits: Memo[Split] = Memo()


@dataclass(frozen=True)
class State:
    phase: str  # start, outsider, defect, split or cut
    splits: int  # that are complete
    gone: int = 0  # points in the splinter group of the next
    candidates: tuple[Defection, ...] = ()


class Divisive(Clustering[State]):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.n, self.k = len(job.X), self.values["k"]
        require_distinct(job.X, self.k)
        self.metric = chosen_metric(job)

    def run(self, rng: Rng) -> Iterator[State | None]:
        yield State("start", 0)
        self.splits = yield from _splits.items(self.job, ("metric", "r"), diana(self.job.X, self.metric))
        self.tree = Hierarchy(self.n, self._as_merges(), first_keeps_colour=True)
        small = self.n <= 1000  # a table of candidates costs as much as a split
        for s, split in enumerate(self.splits[:SHOWN]):
            if s < (NARRATED if small else 1) and split.diameter:
                for gone in sorted({1, *checkpoints(len(split.splinter), MOVES if small else 3)}):
                    yield State("defect" if gone > 1 else "outsider", s, gone, self._candidates(split, gone - 1))
            yield State("split", s + 1, 0, self._candidates(split, len(split.splinter)))
        yield State("cut", self.k - 1)

    def _candidates(self, split: Split, gone: int) -> tuple[Defection, ...]:
        rest = np.concatenate([split.splinter[gone:], split.rest])  # of equals, the one that did leave comes first
        return tuple(candidates(self.job.X, rest, split.splinter[:gone], self.metric, 5))

    def _as_merges(self) -> list[tuple[int, int, float]]:
        node, merges = np.arange(self.n), []  # the latest node that holds each point
        for m, split in enumerate(reversed(self.splits)):
            merges.append((int(node[split.rest[0]]), int(node[split.splinter[0]]), split.diameter))
            node[split.rest] = node[split.splinter] = self.n + m
        return merges

    def labels(self, state: State) -> Ints:
        if state.phase == "start":
            return np.zeros(self.n, int)
        labels = self.tree.labels(self.n - 1 - state.splits)
        if state.gone:
            labels[self.splits[state.splits].splinter[: state.gone]] = state.splits + 1
        return labels

    def _dendrogram(self, state: State) -> tuple[Dendrogram, Ints]:
        first = 0 if state.phase == "cut" else self.n - 1 - state.splits - bool(state.gone)
        return Dendrogram(self.job, None if state.phase == "start" else self.tree), np.arange(first, self.n - 1)

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state, labels, joined = step.state, self.labels(step.state), self.n - 1 - step.state.splits
        dendrogram, shown = self._dendrogram(state)
        marks = [dendrogram.hulls(joined), self.job.cloud(labels)]
        if state.gone:
            split, point = self.splits[state.splits], state.candidates[0].point
            others = np.concatenate([split.rest, split.splinter])
            others = others[:: len(others) // 60 + 1]
            start, end = self.job.xy[np.full(len(others), point)], self.job.xy[others]
            marks.insert(
                1, Segments(key="ties", start=start, end=end, colour=labels[others], opacity=0.6, motion="grow")
            )
            marks.append(self.rings("leaver", [point], Role.INK, 28))
        newest = int(shown[0]) if state.phase not in ("start", "cut") else None
        tree = dendrogram.plot(shown, joined, labels, newest, state.phase == "cut")
        if dendrogram.tree and state.phase != "cut":
            tree = replace(tree, marks=[self._unsplit(joined - bool(state.gone), labels), *tree.marks])
        return {PLANE: self.job.plane(marks + dendrogram.point_names()), "tree": tree}

    def _unsplit(self, joined: int, labels: Ints) -> Mark:
        """A triangle over each cluster whose inside is still to be split."""
        tree, clusters = self.tree, self.tree.children[joined:].ravel()
        nodes = clusters[clusters < self.n + joined]
        left, right = tree.first[nodes], tree.first[nodes] + tree.size[nodes] - 1
        triangles = [np.array([[a, 0], [b, 0], top]) for a, b, top in zip(left, right, tree.xy[nodes], strict=True)]
        return Regions(key="unsplit", polygons=triangles, colour=labels[tree.order[left]], fill=1.6, outline=1.2)

    def explain(self, step: Step[State]) -> Explanation:
        state = step.state
        if state.phase == "start":
            caption = tr(
                "All {count} points begin in one cluster. There are too many ways to split it to try them all, so a "
                "splinter group will be grown.",
                count=self.n,
            )
            ways = rf"2^{{{self.n - 1}}}-1" + (f"={tex(2 ** (self.n - 1) - 1)}" if self.n <= 40 else "")
            return Explanation(tr("One cluster"), caption, 1, ["2^{n-1}-1"], [ways])
        if state.phase == "cut":
            return explain_cut(self.tree, self.k, 6)
        number = state.splits + bool(state.gone)
        split, best = self.splits[number - 1], state.candidates[0]
        said = {"row": self.row(best.point), "a": best.to_rest, "b": best.to_splinter, "d": split.diameter}
        if state.phase == "outsider":
            heading, line = tr("Split {s} · the outsider leaves", s=number), 3
            caption = tr(
                "The widest cluster has diameter {d}. In it, point {row} is farthest from the others, {a} on average, "
                "so it starts a splinter group.",
                **said,
            )
        elif state.phase == "defect":
            heading, line = tr("Split {s} · the splinter has {m} points", s=number, m=state.gone), 4
            caption = tr(
                "Point {row} is on average {a} from those that stay, but only {b} from the splinter group. No point "
                "gains more by leaving, so it goes.",
                **said,
            )
        else:
            heading, line = tr("Split {s} · done", s=number), 5
            caption = tr(
                "No other point wants to leave. The cluster splits into parts of {p} and {q}, drawn at the height of "
                "its diameter, {d}.",
                p=len(split.rest),
                q=len(split.splinter),
                **said,
            )
        rows = [
            Row(
                [self.row(c.point), c.to_rest, c.to_splinter, c.to_rest - c.to_splinter],
                chosen=c is best and state.gone > 0,
            )
            for c in state.candidates
        ]
        header: list[Words] = [tr("Point"), tr("To the rest"), tr("To splinter"), "D"]
        symbols = r"D(x)=\bar d(x,A\setminus x)-\bar d(x,B)"
        filled = f"D={tex(best.to_rest)}-{tex(best.to_splinter)}={tex(best.to_rest - best.to_splinter)}"
        return Explanation(heading, caption, line, [symbols], [filled], Table(tr("Mean distances"), header, rows))

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        def says(size: int, height: float) -> Words:
            return trn("{n} point, of diameter {d}", "{n} points, of diameter {d}", size, d=height)

        dendrogram, shown = self._dendrogram(step.state)
        return dendrogram.probe(pointer, shown, self.n - 1 - step.state.splits, says)

    def result(self, state: State) -> dict[str, Any]:
        return {**super().result(state), "merges": [] if state.phase == "start" else self.tree.linkage()}


LESSON = Divisive
