"""A tree as a picture."""

import unicodedata
from collections.abc import Sequence

import numpy as np

from mllab.lessons.classification.trees.layout import MARGINS, fold_name, lay_out
from mllab.lessons.classification.trees.wording import Wording, count, is_yes_no
from mllab.maths.trees.nodes import Node, Path
from mllab.scene.frame import Plot, Pointer, View
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Labels, Mark, Points, Role, Segments
from mllab.scene.ties import Tie
from mllab.text import Words, dotted, tr

TALLEST = 150  # pixels between levels
TEXT, SMALL = 14.5, 13
TREE = tr("Tree")
ALONG = 0.62  # how far down its branch a label stands


def _width(text: str, size: float) -> float:
    return min(260, size * sum(1 if unicodedata.east_asian_width(c) in "WFA" else 0.57 for c in text))


class Diagram:
    def __init__(self, tree: Node, words: Wording, view: View, focus: Path | None = None, panel: str = "tree") -> None:
        self.tree, self.words, self.focus = tree, words, focus
        port = view.port(panel)
        self._room = (port.width / port.scale - 12, port.height / port.scale)
        self.layout = lay_out(tree, focus, view.folds, self._node_width, self._room)
        self.paths, self.xy = self.layout.paths, self.layout.xy
        self.nodes = [tree.at(path) for path in self.paths]
        self._index = {path: i for i, path in enumerate(self.paths)}

    def _box(self, node: Node, opened: bool) -> str:
        return "" if not node.test else self.words.question(node.test) if opened else f"▸ {node.leaves}"

    def _under(self, node: Node) -> tuple[str, str]:
        """A leaf's answer, and its rows with its errors after a stroke."""
        if node.children:
            return "", ""
        wrong = len(node.output) > 1 and node.loss > 0.005
        answer = self.words.answer(node)
        if len(answer) > 9 and len(node.output) > 1:  # a long name costs room, and beside the plane the legend has it
            answer = answer[:8] + "…" if self.words.job.tabular else ""
        return answer, count(node.weight) + (f"/{count(node.loss)}" if wrong else "")

    def _edge(self, path: Path) -> Words:
        test = self.tree.at(path[:-1]).test
        if test and not is_yes_no(test):
            return self.words.outcome(test, path[-1])
        return "" if len(path) > 1 else (tr("yes"), tr("no"))[path[0]]

    def _node_width(self, path: Path, opened: bool) -> float:
        node, edge = self.tree.at(path), self._edge(path) if path else ""
        on_the_way = _width(edge, SMALL) / ALONG + 4 if isinstance(edge, str) else 0  # where branches are still closer
        under = [1.08 * _width(text, SMALL) for text in self._under(node)]
        return max(22, _width(self._box(node, opened), TEXT) + 10, on_the_way, *under)

    def plot(self, title: Words = TREE, flagged: Sequence[Path] = ()) -> Plot:
        """The nodes in `flagged` are drawn in the warning colour."""
        xy, nodes, paths = self.xy, self.nodes, self.paths
        span, middle = self.layout.right - self.layout.left, (self.layout.left + self.layout.right) / 2
        depth = max(1, *map(len, paths))
        zoom = float(
            np.clip(min(self._room[0] / span, self._room[1] / (MARGINS + 52 * depth)), 1, 1.4)
        )  # for the back row
        width, height = self._room[0] / zoom, self._room[1] / zoom
        large, small = TEXT * zoom, SMALL * zoom
        level = min(TALLEST, (height - MARGINS) / depth)  # pixels
        parents = xy[[self._index[path[:-1]] for path in paths[1:]]]
        doomed = np.array([any(path[: len(top)] == top for top in flagged) for path in paths])
        lit = np.array([self.focus is not None and self.focus[: len(path)] == path for path in paths])
        ink = np.where(doomed, Role.WARNING, np.where(lit, Role.ACCENT, Role.MUTED))
        leaf = np.array([not node.children for node in nodes])
        opened = [path in self.layout.opened for path in paths]
        classes = np.array([node.label if len(node.output) > 1 and node.weight else Role.NONE for node in nodes])
        answers, sizes = zip(*map(self._under, nodes), strict=True)
        thickness = 1.2 + 4.5 * np.sqrt([node.weight / self.tree.weight for node in nodes[1:]])
        under = xy - np.outer([25 if path == self.focus else 20 for path in paths], (0, 1 / level))  # clear of the ring
        marks: list[Mark] = [
            Segments(key="edges", start=parents, end=xy[1:], colour=ink[1:], width=thickness, opacity=0.7),
            Points(
                key="nodes",
                xy=xy,
                colour=np.where(leaf, classes, ink),
                shape="class",
                size=zoom * np.where(leaf, 19, 8),
            ),
            Labels(
                key="tests",
                xy=xy,
                text=[self._box(node, is_open) for node, is_open in zip(nodes, opened, strict=True)],
                colour=ink,
                size=large,
                boxed=True,
                folds=[
                    (fold_name(p), not o) if n.children else None for p, n, o in zip(paths, nodes, opened, strict=True)
                ],
            ),
            Labels(
                key="outcomes",
                xy=parents + ALONG * (xy[1:] - parents),
                text=list(map(self._edge, paths[1:])),
                size=small,
            ),
            Labels(key="answers", xy=under, text=answers, size=small, bold=True),
            Labels(
                key="sizes",
                xy=under - np.outer([17 if answer else 0 for answer in answers], (0, 1 / level)),
                text=sizes,
                size=small,
                colour=Role.MUTED,
            ),
        ]
        if self.focus in self._index and not self.tree.at(self.focus).children:
            marks.append(
                Points(key="here", xy=xy[[self._index[self.focus]]], shape="ring", size=31 * zoom, colour=Role.ACCENT)
            )
        half = max(span + 12, min(width, 2.2 * span), width / 1.8) / 2  # a small tree is spread out, but not too far
        counted = tr("leaf: rows/wrong") if len(self.tree.output) > 1 else tr("leaf: mean, rows")
        title = dotted(title, counted)
        return Plot(marks, Bounds(middle - half, middle + half, (22 - height) / level, 22 / level), title=title)

    def tie(self, path: Path, pick: bool = False) -> Tie | None:
        return Tie("nodes", self._index[path], pick) if path in self._index else None

    def path_at(self, pointer: Pointer) -> Path | None:
        i = pointer.nearest(self.xy, 36)
        return None if i is None else self.paths[i]

    def lit(self, paths: Sequence[Path]) -> list[Mark]:
        """The way from the root to each of these nodes, as far as it is unfolded."""
        ways = [[self._index[p[:i]] for i in range(len(p) + 1) if p[:i] in self._index] for p in paths]
        start, end = ([i for way in ways for i in way[part]] for part in (slice(-1), slice(1, None)))
        return [
            Segments(key="way", start=self.xy[start], end=self.xy[end], colour=Role.ACCENT, width=9, opacity=0.35),
            Points(key="ends", xy=self.xy[[way[-1] for way in ways]], shape="ring", size=34, colour=Role.ACCENT),
        ]
