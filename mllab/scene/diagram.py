"""Boxes, arrows, words and grids of numbers, made of ordinary marks.

Places are in pixels at 16-pixel text, from the top left. The whole canvas is about 850 by 690, and a panel with
`aspect="equal"` scales its diagram to fit.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from mllab.arrays import Bools, Floats
from mllab.scene.frame import Key, Link, Painting, Plot, Pointer, Probe, Spot, Wiring
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Colour, Labels, Mark, Matrix, Paths, Points, Raster, Regions, Role, Segments, Size
from mllab.text import Words, fixed, number, tr

Place = tuple[float, float]
POSITIVE, NEGATIVE = 0, 1  # the colours that signed rasters use


def sign_colours(values: Floats) -> Colour:
    return np.where(values < 0, NEGATIVE, POSITIVE)


@dataclass(frozen=True)
class Box:
    left: float
    top: float
    width: float
    height: float
    rows: int = 1
    columns: int = 1

    def at(self, across: float = 0.5, down: float = 0.5, dx: float = 0, dy: float = 0) -> Place:
        """The place at these shares of the width and height."""
        return self.left + across * self.width + dx, self.top + down * self.height + dy

    def cells(self, row: int, column: int, rows: int = 1, columns: int = 1) -> "Box":
        w, h = self.width / self.columns, self.height / self.rows
        return Box(self.left + column * w, self.top + row * h, columns * w, rows * h, rows, columns)

    def row(self, row: int) -> "Box":
        return self.cells(row, 0, 1, self.columns)

    def grown(self, by: float) -> "Box":
        return Box(self.left - by, self.top - by, self.width + 2 * by, self.height + 2 * by)

    @property
    def bounds(self) -> Bounds:
        return Bounds(self.left, self.left + self.width, -self.top - self.height, -self.top)


def _xy(places: Any) -> Floats:
    return np.array(places, float).reshape(-1, 2) * (1, -1)


@dataclass
class Diagram:
    """What is given a `key` glides from step to step. The rest just appears."""

    width: float
    height: float
    title: Words = ""
    legend: Sequence[Key] = ()
    editing: Painting | Wiring | None = None
    _links: list[Link] = field(default_factory=list)
    _readings: list[tuple[Box, Sequence[Words]]] = field(default_factory=list)
    _marks: list[Mark] = field(default_factory=list)
    _grids: list[tuple[Box, Words, Floats]] = field(default_factory=list)
    _spots: dict[str, Spot] = field(default_factory=dict)

    def spot(self, key: str, box: Box, colour: Colour = Role.ACCENT) -> Box:
        """Names a box or a grid, so that a term can be tied to it or to its cells."""
        self._spots[key] = Spot(box.bounds, box.rows, box.columns, colour)
        return box

    def link(self, box: Box, values: Mapping[str, Any]) -> None:
        """A click in the box sets these parameters."""
        self._links.append(Link(box.bounds, values))

    def explain(self, box: Box, *lines: Words) -> None:
        """What pointing at the box says."""
        self._readings.append((box, lines))

    def add(self, mark: Mark) -> None:
        self._marks.append(mark if mark.key else replace(mark, key=f"part {len(self._marks)}", motion="cut"))

    def text(self, at: Place, words: Words, size: float = 15, colour: int = Role.INK, **look: Any) -> None:
        self.texts([at], [words], size, colour, **look)

    def texts(
        self,
        places: Any,
        words: Sequence[Words],
        size: float = 15,
        colour: Colour = Role.INK,
        key: str = "",
        **look: Any,
    ) -> None:
        self.add(Labels(key=key, xy=_xy(places), text=words, size=size, colour=colour, **look))

    def name(self, box: Box, words: Words, colour: int = Role.MUTED) -> None:
        self.text(box.at(0.5, 0, dy=-14), words, 15, colour, bold=True)

    def nodes(self, places: Any, size: float, colour: Colour, key: str = "", **look: Any) -> None:
        self.add(Points(key=key, xy=_xy(places), size=size, colour=colour, **look))

    def lines(
        self, starts: Any, ends: Any, colour: Colour = Role.MUTED, width: Size = 1.6, key: str = "", **look: Any
    ) -> None:
        start, end = np.broadcast_arrays(_xy(starts), _xy(ends))
        self.add(Segments(key=key, start=start.copy(), end=end.copy(), colour=colour, width=width, **look))

    def arrows(self, starts: Any, ends: Any, colour: Colour = Role.MUTED, width: Size = 1.8, **look: Any) -> None:
        self.lines(starts, ends, colour, width, arrow=True, **look)

    def flow(self, starts: Any, ends: Any, colour: Colour = Role.ACCENT, width: Size = 3.2, key: str = "flow") -> None:
        """Arrows that draw themselves: where values travel in this step."""
        self.arrows(starts, ends, colour, width, key=key, motion="grow")

    def route(self, places: Sequence[Place], colour: int = Role.MUTED, width: float = 1.8) -> None:
        """An arrow with corners."""
        self.add(Paths(key="", lines=[_xy(places[:-1])], colour=colour, width=width))
        self.arrows(places[-2], places[-1], colour, width)

    def tint(self, box: Box, colour: int, fill: float = 1.0, outline: float = 1.5) -> None:
        self.add(Regions(key="", polygons=[box.bounds.corners()], colour=colour, fill=fill, outline=outline))

    def outline(self, box: Box, colour: int = Role.ACCENT, key: str = "", width: float = 3.2) -> None:
        corners = box.bounds.corners()
        self.add(Segments(key=key, start=corners, end=np.roll(corners, 1, axis=0), colour=colour, width=width))

    def cells(self, box: Box, words: Sequence[Sequence[Words]], colour: Colour = Role.PAPER, **look: Any) -> Box:
        """Words in a grid that fills the box."""
        box = replace(box, rows=len(words), columns=len(words[0]))
        edges = np.linspace(box.left, box.left + box.width, box.columns + 1).tolist()
        self.add(
            Matrix(key="", cells=words, edges=edges, top=-box.top, height=box.height / box.rows, colour=colour, **look)
        )
        return box

    def numbers(
        self, box: Box, values: Floats, name: Words, places: int = 2, top: float = 0, known: Bools | None = None
    ) -> Box:
        """A matrix, tinted by sign and by size against `top`. Cells that are not yet `known` stay blank."""
        values = np.atleast_2d(values)
        top = top or np.max(np.abs(values), where=np.isfinite(values), initial=0) or 1
        values = values if known is None else np.where(known, values, np.nan)
        words = [["" if np.isnan(v) else fixed(v, places) for v in row] for row in values.tolist()]
        longest = max(len(word) for row in words for word in row)
        aspect = box.width * len(words) / (box.height * len(words[0]))
        strength = 2.1 * np.clip(np.nan_to_num(np.abs(values) / top), 0, 1)
        share = min(0.66, aspect / (0.54 * longest + 0.25))
        box = self.cells(box, words, sign_colours(values), strength=strength, text_share=share, size=21)
        self._grids.append((box, name, values))
        return box

    def image(self, box: Box, values: Floats, name: Words, top: float = 0) -> Box:
        """A matrix as coloured cells alone."""
        values = np.atleast_2d(values)
        top = top or np.max(np.abs(values), where=np.isfinite(values), initial=0) or 1
        self.add(
            Raster(key="", values=values[::-1] / top, bounds=box.bounds, shading="signed", smooth=False, framed=True)
        )
        self._grids.append((box := replace(box, rows=len(values), columns=values.shape[1]), name, values))
        return box

    def photo(self, box: Box, values: Floats, name: Words, black: float, white: float) -> Box:
        """A matrix in greys, whatever the theme."""
        greys = (values[::-1] - black) / (white - black or 1)
        self.add(Raster(key="", values=greys, bounds=box.bounds, shading="grey", smooth=False, framed=True))
        self._grids.append((box := replace(box, rows=len(values), columns=values.shape[1]), name, values))
        return box

    def ranking(self, box: Box, names: Sequence[Words], lengths: Floats, values: Sequence[str], colour: Colour) -> None:
        """Bars across the box, with names to its left. A length of 1 fills it."""
        pitch = box.height / max(len(names), 1)
        feet = np.column_stack([np.full(len(names), box.left), box.top + pitch * (np.arange(len(names)) + 0.5)])
        tips = feet + np.outer(np.clip(np.nan_to_num(lengths), 0, 1), (box.width, 0))
        bars = [Box(x, y - 0.33 * pitch, end - x, 0.66 * pitch) for (x, y), end in zip(feet, tips[:, 0], strict=True)]
        self.add(Regions(key="", polygons=[bar.bounds.corners() for bar in bars], colour=colour, fill=7))
        self.texts(feet, names, 16, anchor="left", bold=True)
        self.texts(tips, values, 14, anchor="right")

    def plot(self) -> Plot:
        return Plot(
            self._marks,
            Bounds(0, self.width, -self.height, 0),
            legend=self.legend,
            title=self.title,
            spots=self._spots,
            links=self._links,
            editing=self.editing,
        )

    def probe(self, pointer: Pointer) -> Probe | None:
        for box, lines in reversed(self._readings):
            if 0 <= pointer.x - box.left <= box.width and 0 <= -pointer.y - box.top <= box.height:
                around = Regions(key="cell", polygons=[box.bounds.corners()], fill=0, outline=2.5)
                return Probe(lines, {pointer.panel: [around]})
        for box, name, values in reversed(self._grids):
            across, down = (pointer.x - box.left) / box.width, (-pointer.y - box.top) / box.height
            if 0 <= across < 1 and 0 <= down < 1:
                row, column = int(down * box.rows), int(across * box.columns)
                if np.isnan(values[row, column]):
                    return None
                where = tr("{name}, row {row}, column {column}", name=name, row=row + 1, column=column + 1)
                cell = Regions(key="cell", polygons=[box.cells(row, column).bounds.corners()], fill=0, outline=2.5)
                return Probe([where, number(values[row, column], 6)], {pointer.panel: [cell]})
        return None
