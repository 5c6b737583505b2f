"""A tree beside the data that it divides, linked on hover."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from mllab.arrays import Bools, Floats, Ints
from mllab.lessonkit.job import Job
from mllab.lessonkit.rows import Rows
from mllab.lessonkit.supervised import class_shares, labelled
from mllab.lessons.classification.trees.diagram import Diagram
from mllab.lessons.classification.trees.regions import borders, region, regions
from mllab.lessons.classification.trees.wording import Wording, count
from mllab.maths.trees.nodes import Cases, Node, Path, outputs, reaching, route
from mllab.maths.trees.tests import AtLeast, Intervals, Levels, Test, primary
from mllab.scene.frame import PLANE, Key, Plot, Pointer, Probe, View
from mllab.scene.legends import class_keys
from mllab.scene.marks import Cloud, Field, Mark, Points, Regions, Role, Segments
from mllab.scene.ties import Tie
from mllab.text import Words, tr


class Picture:
    """`focus` is the node that the step is about, and `tests` are those tried there, the best first."""

    def __init__(self, job: Job, tree: Node, view: View, focus: Path | None = None, tests: Sequence[Test] = ()) -> None:
        self.job, self.tree, self.view, self.focus, self.tests = job, tree, view, focus, tests
        self.words, self.flat = Wording(job), job.faithful or job.curve
        self.divided = job.sliceable or job.curve
        self.box = (view.port(PLANE).bounds or job.bounds).scaled(1.3, 1.3)

    @cached_property
    def diagram(self) -> Diagram:
        return Diagram(self.tree, self.words, self.view, self.focus)

    @cached_property
    def active(self) -> Bools | None:
        if not self.focus:
            return None
        here = np.zeros(len(self.job.X), bool)
        here[reaching(self.tree, self.job.X, self.focus).rows] = True
        return here

    @cached_property
    def rows(self) -> Rows:
        tests = [*self.tests, *(node.test for node in self.diagram.nodes if node.test)]
        used = [test.attribute for test in map(primary, tests) if isinstance(test, Intervals | Levels)]
        return Rows(self.job, self.view.port(PLANE), self.active, used, marked=bool(self.tests))

    @cached_property
    def convex(self) -> bool:
        """Whether its regions can be drawn as polygons. Those of an m-of-n test turn corners."""
        return not any(isinstance(node.test, AtLeast) for _, node in self.tree.walk())

    def tie(self, rows: Ints) -> Tie:
        return self.rows.tie(rows) if self.job.tabular else self.job.tie(rows)

    def plane(self) -> Plot:
        if self.job.tabular:
            return self.rows.plot()
        marks = [*self.partition(), *self._focus_marks()] if self.divided and self.convex else []
        if self.divided and not self.convex:
            marks = [Field(key="classes", at=lambda xy: outputs(self.tree, self.job.lift(xy)))]
        cloud, legend = self.cloud(None if self.active is None else ~self.active)
        return self.job.plane([*marks, cloud], legend, sliced=self.divided and not self.flat)

    def cloud(self, dimmed: Bools | None) -> tuple[Cloud, list[Key]]:
        return labelled(self.job, dimmed), class_keys(self.job.data)

    def partition(self) -> list[Mark]:
        parts = list(regions(self.tree, self.box.corners().tolist(), self.job.projection))
        cuts = [
            borders(polygon, node.test, self.job.projection)
            for path, node, polygon in parts
            if node.test and path != self.focus
        ]
        start, end = np.concatenate([np.empty((0, 2, 2)), *cuts]).swapaxes(0, 1)
        leaves = [(node, np.array(polygon)) for _, node, polygon in parts if not node.children]
        return [self.tiles(leaves), Segments(key="cuts", start=start, end=end, colour=Role.MUTED, motion="cut")]

    def tiles(self, leaves: list[tuple[Node, Floats]]) -> Mark:
        colours = np.array([node.label for node, _ in leaves])
        return Regions(key="regions", polygons=[polygon for _, polygon in leaves], colour=colours)

    def _focus_marks(self) -> list[Mark]:
        if self.focus is None or not (polygon := region(self.tree, self.focus, self.box, self.job.projection)):
            return []
        marks: list[Mark] = [
            Regions(key="focus", polygons=[np.array(polygon)], colour=Role.ACCENT, fill=0, outline=2.5)
        ]
        made = self.tree.at(self.focus).test
        for i, test in enumerate([made] if made else self.tests[:2]):
            start, end = borders(polygon, test, self.job.projection).swapaxes(0, 1)
            colour, width = (Role.INK, 3.5) if made else (Role.MUTED, 1.5) if i else (Role.ACCENT, 2.5)
            marks.append(
                Segments(
                    key=f"cut{i}", start=start, end=end, colour=colour, width=width, dashed=not made, motion="grow"
                )
            )
        return marks

    def probe(self, pointer: Pointer) -> Probe | None:
        if pointer.panel == "tree":
            path = self.diagram.path_at(pointer)
            return None if path is None else self._describe(path)
        x = self.point_at(pointer) if pointer.panel == PLANE else None
        if x is None:
            return None
        ends = [path for path, node, _ in route(self.tree, x, Cases.all(1)) if not node.children]
        way = (
            self._way(ends[0])
            if len(ends) == 1
            else [tr("A value is missing, so it reaches {count} leaves.", count=len(ends))]
        )
        marks = {"tree": self.diagram.lit(ends), PLANE: self._lit(ends[0]) if self.flat else []}
        return Probe([*way, *self.answer(outputs(self.tree, x)[0])], marks)

    def point_at(self, pointer: Pointer) -> Floats | None:
        if self.flat:
            return self.job.lift(pointer.xy)
        row = self.rows.at(pointer) if self.job.tabular else pointer.nearest(self.job.xy)
        return None if row is None else self.job.X[[row]]

    def answer(self, output: Floats) -> list[Words]:
        return class_shares(self.job, output)

    def contents(self, node: Node) -> Words:
        return self.words.counts(node.counts) if node.weight else tr("Predicted: {name}", name=self.words.said(node))

    def _way(self, path: Path) -> list[Words]:
        conditions = self.words.conditions(self.tree, path)
        return [*conditions[:3], "…", *conditions[-4:]] if len(conditions) > 8 else [*conditions]

    def _describe(self, path: Path) -> Probe:
        node = self.tree.at(path)
        text = [*self._way(path), tr("Rows: {count}", count=count(node.weight)), self.contents(node)]
        if node.children:
            text.append(tr("Click to fold or unfold. Leaves below: {count}", count=node.leaves))
        return Probe(text, {"tree": self.diagram.lit([path]), PLANE: self._lit(path)})

    def _lit(self, path: Path) -> list[Mark]:
        if self.flat and self.convex:
            polygon = np.reshape(region(self.tree, path, self.box, self.job.projection), (-1, 2))
            return [Regions(key="lit", polygons=[polygon], colour=Role.ACCENT, outline=3)]
        rows = reaching(self.tree, self.job.X, path).rows
        if self.job.tabular:
            return self.rows.lit(rows)
        return [Points(key="lit", xy=self.job.xy[rows[:3000]], shape="ring", size=19, colour=Role.ACCENT)]
