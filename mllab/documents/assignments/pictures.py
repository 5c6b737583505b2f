"""A problem's picture as JSON. It holds the marks alone, and nothing from which the run could be replayed."""

import math
import zlib
from base64 import b64decode, b64encode
from collections.abc import Mapping
from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Any

import numpy as np

from mllab.arrays import Floats
from mllab.documents.assignments.stored import said, worded
from mllab.scene import marks
from mllab.scene.frame import Axis, Key, Panel, Plot, Port
from mllab.scene.geometry import Bounds
from mllab.scene.places import Places
from mllab.text.messages import Joined, Text

MOST_ITEMS, EXACT, TINTS = 2_000_000, 200, 128  # in an array; in one that keeps every digit; in a raster
TYPES = ("<f8", "<f4", "<i4", "|b1")


@dataclass(frozen=True, eq=False)
class Picture:
    panel: Panel
    plot: Plot
    size: tuple[float, float]  # that it was made for, in pixels at 16-pixel text


# These names, and their fields' names and defaults, are part of the format: tests/samples holds each of them.
KINDS: Mapping[str, type] = {
    "picture": Picture,
    "panel": Panel,
    "plot": Plot,
    "axis": Axis,
    "key": Key,
    "cloud": marks.Cloud,
    "points": marks.Points,
    "segments": marks.Segments,
    "paths": marks.Paths,
    "regions": marks.Regions,
    "cells": marks.Cells,
    "ellipses": marks.Ellipses,
    "bars": marks.Bars,
    "labels": marks.Labels,
    "rule": marks.Rule,
    "matrix": marks.Matrix,
    "raster": marks.Raster,
}
NAMES = {kind: name for name, kind in KINDS.items()}
UNSTORED = (
    "drag",
    "folds",
    "motion",
    "links",
    "editing",
    "spots",
    "drawable",
    "row",
    "leads",
    "needs",
)  # a still needs none


def pack(panel: Panel, plot: Plot, points: Floats, port: Port) -> Any:
    """`points` are the data set's, which a cloud may rely on."""

    def alone(mark: marks.Mark) -> marks.Mark:
        if isinstance(mark, marks.Cloud) and mark.places is None:
            return replace(mark, places=Places.of(points))
        if isinstance(mark, marks.Raster):
            return replace(mark, values=np.round(mark.values * TINTS) / TINTS)
        return mark

    return _packed(Picture(panel, replace(plot, marks=list(map(alone, plot.marks))), (port.width, port.height)))


def _packed(value: Any) -> Any:
    if isinstance(value, Text | Joined):
        return {"words": said(value)}
    if isinstance(value, Bounds):
        return {"bounds": list(map(float, value))}
    if isinstance(value, Places):
        return {"places": _packed(value.xy)}
    if isinstance(value, np.ndarray):
        return _packed_array(value)
    if is_dataclass(value):
        held = ((f, getattr(value, f.name)) for f in fields(value) if f.name not in UNSTORED)
        given = {f.name: _packed(v) for f, v in held if isinstance(v, np.ndarray | np.generic) or v != f.default}
        return {"is": NAMES[type(value)], **given}
    if isinstance(value, list | tuple | range):
        return list(map(_packed, value))
    value = value.item() if isinstance(value, np.generic) else value
    return {"number": str(value)} if isinstance(value, float) and not math.isfinite(value) else value


def _packed_array(array: np.ndarray) -> Any:
    if array.dtype.kind in "UO":
        return _packed(array.tolist())
    kind = {"b": "|b1", "f": "<f8" if array.size <= EXACT else "<f4"}.get(array.dtype.kind, "<i4")
    with np.errstate(over="ignore"):
        content = zlib.compress(array.astype(kind).tobytes())
    return {"array": kind, "shape": list(array.shape), "bytes": b64encode(content).decode()}


def unpack(stored: Any) -> Picture | None:
    """None if it is damaged, or has a mark that only a later release knows."""
    try:
        picture = _unpacked(stored)
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError, zlib.error):
        return None
    return picture if isinstance(picture, Picture) else None


def _unpacked(stored: Any) -> Any:
    match stored:
        case list():
            return tuple(map(_unpacked, stored))
        case {"words": words}:
            return worded(words)
        case {"number": str(text)}:
            return float(text)
        case {"bounds": list(sides)}:
            return Bounds(*map(float, sides))
        case {"array": kind, "shape": list(shape), "bytes": str(text)} if kind in TYPES:
            content = zlib.decompressobj().decompress(b64decode(text), 4 * MOST_ITEMS)
            array = np.frombuffer(content, kind).reshape(shape)
            return array.astype({"f": float, "i": int, "b": bool}[array.dtype.kind])
        case {"is": name, **given}:
            return KINDS[name](**{str(field): _unpacked(value) for field, value in given.items()})
        case dict():
            return Places.of(_unpacked(stored["places"]))
    return stored
