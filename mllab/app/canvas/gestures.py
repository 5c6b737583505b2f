"""What a press, a drag and a release do. One object lives for one gesture, and is one step of undo."""

from dataclasses import dataclass, field

import numpy as np

from mllab.app.document import Document
from mllab.arrays import Floats, Ints, Rng
from mllab.data import edits
from mllab.data.dataset import Dataset
from mllab.plots.cloud import on_screen
from mllab.plots.surface import Lens
from mllab.scene.marks import Mark, Paths, Regions, Role


@dataclass
class ToolState:
    """What the user holds between gestures."""

    document: Document
    tool: str = "move"
    label: int = 0
    brush: float = 30.0  # its radius, in pixels at 16-pixel text
    scale: float = 1.0  # pixels to one of those
    selection: Ints = field(default_factory=lambda: np.empty(0, int))  # row ids
    rng: Rng = field(default_factory=np.random.default_rng)

    @property
    def data(self) -> Dataset:
        return self.document.experiment.data

    @property
    def radius(self) -> float:
        return self.brush * self.scale

    def selected_rows(self) -> Ints:
        return np.flatnonzero(np.isin(self.data.ids, self.selection)) if len(self.selection) else self.selection

    def delete_selection(self) -> None:
        if len(rows := self.selected_rows()):
            self.selection = np.empty(0, int)
            self.document.edit(edits.remove(self.data, rows))

    def relabel_selection(self) -> None:
        self.document.edit(edits.relabel(self.data, self.selected_rows(), self.label))


class Gesture:
    """Positions are pixels. `lens` is fixed at the press, in the units that the gesture edits."""

    def __init__(self, tool_state: ToolState, lens: Lens, at: Floats) -> None:
        self.tool_state, self.lens, self.origin, self.last = tool_state, lens, at, at

    def press(self) -> None:
        self.drag(self.origin)

    def drag(self, at: Floats) -> None:
        self.last = at

    def linger(self) -> None:
        """The button is still down."""

    def release(self) -> None:
        """The button is up."""

    def marks(self) -> list[Mark]:
        """A preview, in the units of `lens`."""
        return []

    def _add(self, pixels: Floats) -> None:
        pixels = pixels[self.lens.sees(pixels, 0)]
        if len(pixels):
            xy = rounded(self.lens.to_units(pixels), self.lens)
            self.tool_state.document.edit(edits.add_points(self.tool_state.data, xy, self.tool_state.label), self)

    def _swept(self, at: Floats) -> Ints:
        """The rows that the brush passed over on its way here, however fast it moved."""
        if not self.tool_state.document.experiment.uses_data:
            return np.empty(0, int)
        rows, pixels = on_screen(self.tool_state.data, self.lens)
        middle, reach = (at + self.last) / 2, np.abs(at - self.last) / 2 + self.tool_state.radius
        near = np.flatnonzero((np.abs(pixels - middle) <= reach).all(axis=1))
        rows, path, offsets = rows[near], at - self.last, pixels[near] - self.last
        along = np.clip(offsets @ path / max(float(path @ path), 1e-9), 0, 1)
        self.last = at
        return rows[np.hypot(*(offsets - along[:, None] * path).T) <= self.tool_state.radius]


def rounded(xy: Floats, lens: Lens) -> Floats:
    """Rounded to under a pixel, so that drawn points have short coordinates to calculate with."""
    places = -np.floor(np.log10(lens.pixel)).astype(int)
    return np.column_stack([np.round(xy[:, axis], places[axis]) for axis in (0, 1)])


class Dot(Gesture):
    def press(self) -> None:
        if self.lens.sees(pixels := self.origin[None], 0).all():
            (xy,), state = rounded(self.lens.to_units(pixels), self.lens), self.tool_state
            state.document.edit(edits.place_point(state.data, xy, state.label), self)


class Spray(Gesture):
    def press(self) -> None:
        self.linger()

    def linger(self) -> None:
        self._add(self.last + self.tool_state.rng.normal(0, self.tool_state.radius / 2, (3, 2)))


class Curve(Gesture):
    """Points at even steps along the stroke, scattered a little to its sides."""

    def press(self) -> None:
        self._add(self.origin[None])

    def drag(self, at: Floats) -> None:
        spacing, length = 11 * self.tool_state.scale, float(np.hypot(*(at - self.last)))
        if length >= spacing:
            steps = np.arange(1, int(length / spacing) + 1)[:, None] * spacing / length
            along = self.last + steps * (at - self.last)
            self.last = along[-1]
            self._add(along + self.tool_state.rng.normal(0, self.tool_state.radius / 6, along.shape))


class Line(Curve):
    def press(self) -> None:
        self._end = self.origin

    def drag(self, at: Floats) -> None:
        self._end = at

    def release(self) -> None:
        super().press()
        super().drag(self._end)

    def marks(self) -> list[Mark]:
        line = self.lens.to_units(np.array([self.origin, self._end]))
        return [Paths(key="line", lines=[line], colour=self.tool_state.label, width=2.5, dashed=True)]


class Erase(Gesture):
    def drag(self, at: Floats) -> None:
        if len(rows := self._swept(at)):
            self.tool_state.document.edit(edits.remove(self.tool_state.data, rows), self)


class Relabel(Gesture):
    def drag(self, at: Floats) -> None:
        rows, tool_state = self._swept(at), self.tool_state
        if (tool_state.data.labels[rows] != tool_state.label).any():
            tool_state.document.edit(edits.relabel(tool_state.data, rows, tool_state.label), self)


class Move(Gesture):
    """Drags the point under the cursor, with the selection if it is part of it; elsewhere, selects."""

    def press(self) -> None:
        tool_state = self.tool_state
        grabbed = row_at(tool_state, self.lens, self.origin)
        if grabbed is None:
            tool_state.selection = np.empty(0, int)
        elif tool_state.data.ids[grabbed] not in tool_state.selection:
            tool_state.selection = tool_state.data.ids[[grabbed]]
        self._rows = tool_state.selected_rows()
        self._from = tool_state.data.xy[self._rows]

    def drag(self, at: Floats) -> None:
        tool_state, unmoved = self.tool_state, self.last is self.origin and np.hypot(*(at - self.origin)) < 3
        if unmoved:  # a click only selects
            return
        self.last = at
        if len(self._rows):
            shift = rounded(self.lens.to_units(at[None]) - self.lens.to_units(self.origin[None]), self.lens)
            tool_state.document.edit(edits.move(tool_state.data, self._rows, _sum(self._from, shift)), self)
        elif tool_state.document.experiment.uses_data:
            rows, pixels = on_screen(tool_state.data, self.lens)
            inside = (pixels >= np.minimum(self.origin, at)) & (pixels <= np.maximum(self.origin, at))
            tool_state.selection = tool_state.data.ids[rows[inside.all(axis=1)]]

    def marks(self) -> list[Mark]:
        (x0, y0), (x1, y1) = self.origin, self.last
        box = self.lens.to_units(np.array([[x0, y0], [x1, y0], [x1, y1], [x0, y1]]))
        return [] if len(self._rows) else [Regions(key="box", polygons=[box], colour=Role.ACCENT, outline=1.2)]


def _sum(xy: Floats, shift: Floats) -> Floats:
    """xy + shift, without the stray last digit that makes 0.1 + 0.2 read 0.30000000000000004."""
    total = xy + shift
    return total if len(total) > 100 else np.array([[float(f"{v:.15g}") for v in row] for row in total])


def row_at(tool_state: ToolState, lens: Lens, at: Floats) -> int | None:
    if not tool_state.document.experiment.uses_data:
        return None
    rows, pixels = on_screen(tool_state.data, lens)
    near = nearest(pixels, at, 11 * tool_state.scale)
    return None if near is None else int(rows[near])


def nearest(pixels: Floats, at: Floats, within: float) -> int | None:
    close = np.flatnonzero(np.abs(pixels[:, 0] - at[0]) <= within)
    distance = np.hypot(*(pixels[close] - at).T)
    return int(close[distance.argmin()]) if len(close) and distance.min() <= within else None
