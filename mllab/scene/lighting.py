"""Finds what a tie refers to, the marks that light it up, and which item lies under the cursor."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.data.dataset import Dataset
from mllab.scene import marks as m
from mllab.scene.frame import Lit, Plot, Pointer, Spot
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Mark, Role, each
from mllab.scene.ties import Tie

FEW, MOST = 12, 400  # items that are lit
REACH = 14  # pixels
UNREADABLE = (Role.PAPER, Role.FAINT, Role.NONE, Role.INK, Role.MUTED, Role.NOISE)  # as a term's own colour
HALO: dict[str, Any] = {"key": "lit", "colour": Role.ACCENT, "opacity": 0.4, "width": 11}


def lit(tie: Tie, plots: Mapping[str, Plot], data: Dataset) -> Lit | None:
    for panel, plot in plots.items():
        if tie.panel in ("", panel) and (thing := _find(plot, tie.key)):
            items = _items(thing, tie.at, data)
            colours = np.unique(_colours(thing, data)[items]).tolist()
            readable = len(colours) == 1 and colours[0] not in UNREADABLE and colours[0] >= -len(Role)
            colour = (colours[0] if readable else Role.ACCENT) if tie.colour is None else tie.colour
            marks = _light(thing, items[:: 1 + len(items) // MOST], plot, data)
            return Lit(panel, tie.key, items, colour, marks, tie.pick) if len(items) else None
    return None


def places_of(tie: Tie, plot: Plot, data: Dataset) -> Floats:
    """Of the tie's items, if they are points."""
    thing = _find(plot, tie.key)
    xy = _places(thing, data, _items(thing, tie.at, data)) if thing else None
    return np.empty((0, 2)) if xy is None else xy


def item_at(plot: Plot, key: str, pointer: Pointer, data: Dataset) -> int | None:
    """A grid's cells are counted row by row from the top."""
    if (thing := _find(plot, key)) is None:
        return None
    if (xy := _places(thing, data)) is not None:
        return pointer.nearest(xy, REACH)
    if lines := _lines(thing, plot):
        start, end = (np.concatenate([line[part] for line in lines]) for part in (slice(-1), slice(1, None)))
        owners = np.repeat(np.arange(len(lines)), [len(line) - 1 for line in lines])
        way, offset = (end - start) / pointer.pixel, (pointer.xy - start) / pointer.pixel
        along = np.clip((way * offset).sum(axis=1) / np.maximum((way * way).sum(axis=1), 1e-9), 0, 1)
        piece = pointer.nearest(start + along[:, None] * (end - start), REACH / 2)
        return None if piece is None else int(owners[piece])
    x0, x1, y0, y1 = _boxes(thing).T
    slack = REACH / 2 * pointer.pixel[1] * isinstance(thing, m.Bars)  # a bar may have no height
    inside = (x0 <= pointer.x) & (pointer.x <= x1) & (y0 - slack <= pointer.y) & (pointer.y <= y1 + slack)
    return int(inside.argmax()) if inside.any() else None


def _find(plot: Plot, key: str) -> Mark | Spot | None:
    return plot.spots.get(key) or next((mark for mark in plot.marks if mark.key == key), None)


def _shape(thing: Mark | Spot, data: Dataset) -> tuple[int, ...]:
    if isinstance(thing, Spot):
        return thing.rows, thing.columns
    if isinstance(thing, m.Matrix):
        return len(thing.cells), len(thing.edges) - 1
    if isinstance(thing, m.Raster):
        return thing.values.shape
    parts = (getattr(thing, name, None) for name in ("xy", "sites", "start", "lines", "polygons", "centres", "x"))
    return (len(data),) if isinstance(thing, m.Cloud) else (next((len(p) for p in parts if p is not None), 1),)


def _items(thing: Mark | Spot, at: Any, data: Dataset) -> Ints:
    shape = _shape(thing, data)
    numbers = np.arange(int(np.prod(shape))).reshape(shape)
    try:
        if isinstance(at, tuple):
            return np.ravel(numbers[tuple(slice(None) if part is None else part for part in at)])
        return np.ravel(numbers if at is None else numbers.ravel()[at])
    except IndexError:  # a picture may show only the first few
        return np.empty(0, int)


def _colours(thing: Mark | Spot, data: Dataset) -> Ints:
    colour = thing.colour.ravel() if isinstance(thing.colour, np.ndarray) else thing.colour
    return each(colour, int(np.prod(_shape(thing, data))))


def _places(thing: Mark | Spot, data: Dataset, items: Ints | slice = slice(None)) -> Floats | None:
    if isinstance(thing, m.Cloud):
        return ((thing.places or data).xy[items] - thing.offset) / thing.scale
    if isinstance(thing, m.Cells):
        return thing.sites[items]
    return thing.xy[items] if isinstance(thing, m.Points | m.Labels) else None


def _lines(thing: Mark | Spot, plot: Plot) -> Sequence[Floats]:
    if isinstance(thing, m.Segments):
        return list(np.stack([thing.start, thing.end], axis=1))
    if isinstance(thing, m.Rule):
        b = plot.bounds.scaled(3, 3)
        return [
            np.array([[thing.at, b.y0], [thing.at, b.y1]] if thing.vertical else [[b.x0, thing.at], [b.x1, thing.at]])
        ]
    if isinstance(thing, m.Ellipses):
        circle = np.exp(2j * np.pi * np.linspace(0, 1, 49)).view(float).reshape(-1, 2)
        return [centre + circle @ axes.T for centre, axes in zip(thing.centres, thing.axes, strict=True)]
    if isinstance(thing, m.Regions):
        return [np.vstack([polygon, polygon[:1]]) for polygon in thing.polygons]
    return thing.lines if isinstance(thing, m.Paths) else []


def _boxes(thing: Mark | Spot) -> Floats:
    """Rows of x0, x1, y0, y1."""
    if isinstance(thing, m.Bars):
        ends = np.sort([np.full(len(thing.x), thing.base), thing.base + thing.height], axis=0)
        return np.column_stack([thing.x - thing.width / 2, thing.x + thing.width / 2, *ends])
    if isinstance(thing, m.Matrix):
        xs, ys = np.array(thing.edges, float), thing.top - thing.height * np.arange(len(thing.cells) + 1)
    elif isinstance(thing, Spot | m.Raster):
        rows, columns = (thing.rows, thing.columns) if isinstance(thing, Spot) else thing.values.shape
        b = thing.bounds
        xs, ys = np.linspace(b.x0, b.x1, columns + 1), np.linspace(b.y1, b.y0, rows + 1)
    else:
        return np.empty((0, 4))
    row, column = np.indices((len(ys) - 1, len(xs) - 1)).reshape(2, -1)
    row = row[::-1] if isinstance(thing, m.Raster) else row  # its first row is the lowest
    return np.column_stack([xs[column], xs[column + 1], ys[row + 1], ys[row]])


def _light(thing: Mark | Spot, items: Ints, plot: Plot, data: Dataset) -> list[Mark]:
    if (xy := _places(thing, data, items)) is not None:
        size = (
            float(np.max(thing.size)) if isinstance(thing, m.Points) else 26.0 if isinstance(thing, m.Labels) else 9.0
        )
        margin, opacity = (13, 1.0) if len(items) <= FEW else (8, 0.55)  # many heavy rings would hide their points
        return [m.Points(key="lit", xy=xy, shape="ring", size=size + margin, colour=Role.ACCENT, opacity=opacity)]
    if lines := _lines(thing, plot):
        return [m.Paths(lines=[lines[i] for i in items], **HALO)]
    boxes = _boxes(thing)
    corners = [Bounds(*box).corners() for box in boxes[items[items < len(boxes)]]]
    return [m.Regions(key="lit", polygons=corners, colour=Role.ACCENT, fill=0, outline=3.5)]
