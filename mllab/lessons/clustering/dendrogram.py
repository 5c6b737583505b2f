"""A hierarchy drawn as a tree, with its draggable cut, and linked to the points."""

from collections.abc import Callable

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.lessonkit.job import Job
from mllab.lessonkit.telling import Telling
from mllab.lessons.clustering.base import MOST_RINGS, hulls, sizes_table
from mllab.lessons.clustering.common import MOST_CLUSTERS
from mllab.lessons.clustering.hierarchy import Hierarchy
from mllab.lessons.clustering.matrix import NAMED, names
from mllab.scene.formula import Work, term
from mllab.scene.frame import PLANE, Axis, Plot, Pointer, Probe
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Drag, Labels, Mark, Points, Role, Rule, Segments
from mllab.scene.ties import Tie
from mllab.text import Words, apart, tr

HULLS = 80


class Dendrogram:
    def __init__(self, job: Job, tree: Hierarchy | None = None) -> None:
        """Without a tree, there are only leaves."""
        self.job, self.n, self.tree = job, len(job.X), tree

    def hulls(self, joined: int, largest: float = np.inf) -> Mark:
        """Round the clusters that the first `joined` merges make."""
        if not self.tree:
            return hulls("hulls", self.job.xy, [], 0)
        groups = sorted((c for c in self.tree.clusters(joined) if 1 < len(c) <= largest), key=len)[-HULLS:]
        return hulls("hulls", self.job.xy, groups, self.tree.labels(joined)[[c[0] for c in groups]])

    def plot(self, shown: Ints, joined: int, colours: Ints, newest: int | None = None, cut: bool = False) -> Plot:
        """The merges in `shown`, of which those before `joined` are inside a cluster and take its colour."""
        n, tree = self.n, self.tree
        leaves, order = np.column_stack([np.arange(n), np.zeros(n)]), tree.order if tree else np.arange(n)
        marks = self._branches(tree, shown, joined, colours, newest) if tree else []
        if n <= 150:
            size = 11 if n <= 60 else 6
            marks.append(Points(key="leaves", xy=leaves, colour=colours[order], shape="class", size=size, motion="cut"))
        if tree and n <= NAMED:
            text = names(self.job, order)
            marks.append(Labels(key="names", xy=leaves, text=text, anchor="below", size=13, colour=Role.MUTED))
        top = (float(tree.height[n + shown].max(initial=0) if len(shown) else tree.height[-1]) if tree else 0) or 1.0
        if tree and cut:
            marks.append(self._cut(tree, top, n - joined))
        return Plot(marks, Bounds(-0.5 - 0.01 * n, 1.09 * n - 0.5, -0.17 * top, 1.15 * top), None, Axis(positive=True))

    def _branches(self, tree: Hierarchy, shown: Ints, joined: int, colours: Ints, newest: int | None) -> list[Mark]:
        old = shown[shown != newest]
        tint = np.where(old < joined, colours[tree.order[tree.first[self.n + old]]], Role.MUTED)
        start, end = tree.brackets(old)
        marks: list[Mark] = [Segments(key="old", start=start, end=end, colour=np.tile(tint, 3), width=2, motion="cut")]
        if newest is not None:
            start, end = tree.brackets(np.array([newest]))
            marks.append(Segments(key="new", start=start, end=end, width=3.5, motion="grow"))
        return marks

    def _cut(self, tree: Hierarchy, top: float, k: int) -> Mark:
        heights = tree.height[self.n :]
        levels: Floats = np.concatenate([[0], heights, [1.14 * top]])
        edges = tuple(heights[-(MOST_CLUSTERS - 1) :].tolist())
        drag = Drag("k", edges=edges, values=tuple(range(len(edges) + 1, 0, -1)))
        at = float(levels[self.n - k : self.n - k + 2].mean())
        return Rule(key="cut", at=at, text=f"↕ k = {k}", colour=Role.ACCENT, drag=drag)

    def probe(self, pointer: Pointer, shown: Ints, joined: int, says: Callable[[int, float], Words]) -> Probe | None:
        """`says` words a node's size and height."""
        if not (tree := self.tree):
            return None
        nodes = np.concatenate([np.arange(self.n), self.n + shown])
        near = pointer.nearest(self.job.xy if pointer.panel == PLANE else tree.xy[nodes])
        if near is None:
            return None
        node = int(nodes[near])
        if pointer.panel == PLANE:  # the whole of the point's cluster
            place, made = tree.first[node], slice(self.n + joined)
            node = int(np.flatnonzero((tree.first[made] <= place) & (place < (tree.first + tree.size)[made]))[-1])
        members = tree.members(node)
        ring = Points(key="ring", xy=self.job.xy[members[:MOST_RINGS]], shape="ring", size=20, colour=Role.ACCENT)
        dot = Points(key="node", xy=tree.xy[[node]], colour=Role.ACCENT, size=15)
        return Probe([says(len(members), tree.height[node])], {PLANE: [ring], "tree": [dot]})


def tell_cut(tree: Hierarchy, k: int) -> Telling:
    n = tree.n
    low = tree.height[2 * n - k - 1]
    high = tree.height[2 * n - k] if k > 1 else np.inf
    below, above = apart(low, high)
    if k == 1:
        caption = tr("A cut above {low} leaves every point in one cluster. Drag the cut down.", low=below)
    elif low == high:
        caption = tr("Several merges tie at height {low}, so which {k} clusters remain is arbitrary.", low=below, k=k)
    else:
        caption = tr(
            "A cut between heights {low} and {high} leaves {k} clusters. The wider that gap, the more distinct they "
            "are. Drag the cut to try another k.",
            low=below,
            high=above,
            k=k,
        )
    labels = tree.labels(n - k)
    work = Work("k", term(n, tie=Tie("data")) - term(n - k, tie=Tie("cut")), len(np.unique(labels)))
    return Telling(tr("Cut the tree"), caption, [r"k=n-|\{m:D_m\le h\}|"], [work], sizes_table(labels))
