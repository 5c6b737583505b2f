"""The pictures between two steps."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields, is_dataclass, replace
from itertools import groupby, takewhile
from typing import Any

import numpy as np

from mllab.scene.frame import Plot
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Cloud, Mark, Segments

STEP_MS, MOTION_MS = 1200, 650  # a step and its motion, at speed 1
Mover = Callable[[float], list[Mark]]


def same(a: Any, b: Any) -> bool:
    """Deep equality for marks and frames, which hold arrays."""
    if a is b:
        return True
    if isinstance(a, np.ndarray) or isinstance(b, np.ndarray):
        return np.shape(a) == np.shape(b) and bool(((a == b) | ((a != a) & (b != b))).all())
    if is_dataclass(a):
        return type(a) is type(b) and all(same(getattr(a, f.name), getattr(b, f.name)) for f in fields(a))
    if isinstance(a, Mapping):
        return a.keys() == b.keys() and all(same(a[key], b[key]) for key in a)
    if isinstance(a, list | tuple):
        return isinstance(b, list | tuple) and len(a) == len(b) and all(map(same, a, b))
    return bool(a == b or (a != a and b != b))


@dataclass(frozen=True, eq=False)
class Layer:
    movers: Sequence[Mover]
    still: bool = False  # it looks the same all the way

    def at(self, t: float) -> list[Mark]:
        return [mark for mover in self.movers for mark in mover(t) if mark.opacity]


class Tween:
    """One panel on its way from one plot to the next."""

    def __init__(self, old: Plot, new: Plot) -> None:
        self._old, self._new = old, new
        before = {mark.key: mark for mark in old.marks}
        self._pairs = [(before.get(mark.key), mark) for mark in new.marks]
        self._movers = [_mover(*pair) for pair in self._pairs]

    @property
    def steady(self) -> bool:
        """Whether the view stays where it is."""
        return self._old.bounds == self._new.bounds

    @property
    def layers(self) -> list[Layer]:
        """From the bottom up. The marks of the first, if it has any, at most fade."""
        ground = len(list(takewhile(lambda pair: not _travels(*pair), self._pairs)))
        runs = groupby(range(ground, len(self._pairs)), key=lambda i: _stays(*self._pairs[i]))
        return [Layer(self._movers[:ground]), *(Layer([self._movers[i] for i in run], still) for still, run in runs)]

    def at(self, t: float) -> Plot:
        bounds = self._new.bounds if self.steady else Bounds(*_between(self._old.bounds, self._new.bounds, t).tolist())
        return replace(self._new, marks=Layer(self._movers).at(t), bounds=bounds)


def _stays(old: Mark | None, new: Mark) -> bool:
    return not _handle(new) and (new.motion == "cut" or same(old, new))


def _handle(mark: Mark) -> bool:
    """It can be grabbed at any moment, so it is never part of a layer's picture."""
    return getattr(mark, "drag", None) is not None


def _travels(old: Mark | None, new: Mark) -> bool:
    if _handle(new):
        return True
    if new.motion == "glide" and type(old) is type(new):
        return not all(same(getattr(old, name), getattr(new, name)) for name in new.gliding)
    return new.motion == "grow" and not same(old, new)


def _mover(old: Mark | None, new: Mark) -> Mover:
    if new.motion == "cut" or same(old, new):
        return lambda t: [new]
    if new.motion == "grow" and isinstance(new, Segments):
        return lambda t: [replace(new, end=_between(new.start, new.end, t))]
    if old is None or type(old) is not type(new):
        return lambda t: [_faded(new, t)]
    if new.motion == "glide" and new.gliding:
        return lambda t: [_glided(old, new, t)]
    if isinstance(new, Cloud):  # the new colours cover the old, so the points never thin out
        return lambda t: [_faded(old, 1 - t**4), _faded(new, t)]
    return lambda t: [_faded(old, 1 - t), _faded(new, t)]


def _faded(mark: Mark, opacity: float) -> Mark:
    return replace(mark, opacity=mark.opacity * opacity)


def _glided(old: Mark, new: Mark, t: float) -> Mark:
    moved: dict[str, Any] = {name: _between(getattr(old, name), getattr(new, name), t) for name in new.gliding}
    return replace(new, **moved)


def _between(old: Sequence[float] | np.ndarray, new: Sequence[float] | np.ndarray, t: float) -> np.ndarray:
    """Items are matched by position; those without a partner are already in place."""
    start, result = np.asarray(old, float), np.array(new, float)
    if t == 1:  # exactly, even from far away or from nowhere
        return result
    shared = slice(min(len(start), len(result))) if result.ndim else ()
    result[shared] = start[shared] + t * (result[shared] - start[shared])
    return result
