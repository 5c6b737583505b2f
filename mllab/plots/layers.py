"""Paints a tween a layer at a time, keeping pictures of the layers that stay in place."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage

from mllab.plots.cache import picture_of
from mllab.plots.surface import Surface
from mllab.scene.marks import Mark, Role
from mllab.scene.tween import Layer, Tween, same

Draw = Callable[[Surface, Sequence[Mark]], None]
SLOW = 0.001  # seconds; a layer that paints faster gains nothing from a picture


class Picture(NamedTuple):
    image: QImage
    taken: list[QRectF]  # by its labels and those below it


class Layers:
    def __init__(self, tween: Tween) -> None:
        self.plot = tween.at(1)
        self._ground, *self._above = tween.layers
        self._marks = [self._ground.at(0), self._ground.at(1)]
        self._fades = not same(*self._marks)
        self._painted_for: object = None
        self._ends: dict[int, Picture] = {}
        self._slow: set[Layer] = set()
        self._stills: dict[Layer, Picture] = {}

    def paint(self, surface: Surface, share: float, draw_ground: Draw, draw: Draw) -> None:
        if (key := (surface.lens, surface.style, surface.ratio)) != self._painted_for:
            self._painted_for, self._ends, self._stills = key, {}, {}
        if any(self._marks):
            self._paint_ground(surface, share, draw_ground)
        else:
            draw_ground(surface, ())
        for layer in self._above:
            if layer in self._slow and share < 1:  # at rest, its labels must give way to those that have arrived
                if layer not in self._stills:
                    self._stills[layer] = _picture(surface, layer.at(1), draw, opaque=False)
                _put(surface, self._stills[layer])
                continue
            started = time.perf_counter()
            draw(surface, layer.at(share))
            if layer.still and time.perf_counter() - started > SLOW:
                self._slow.add(layer)

    def _paint_ground(self, surface: Surface, share: float, draw: Draw) -> None:
        """A blend of its two ends. The first picture has only the nearer, or it would take twice as long."""
        nearer = round(share) if self._fades else 1
        ends = (0, 1) if self._fades and self._ends and share < 1 else (nearer,)
        for end, opacity in zip(ends, (1, share), strict=False):
            if end not in self._ends:
                self._ends[end] = _picture(surface, self._marks[end], draw, opaque=True)
            _put(surface, self._ends[end], opacity)


def _picture(surface: Surface, marks: Sequence[Mark], draw: Draw, opaque: bool) -> Picture:
    taken = [] if opaque else list(surface.taken)
    image = picture_of(
        surface.lens.rect,
        surface.ratio,
        lambda painter: draw(replace(surface, painter=painter, taken=taken), marks),
        surface.style.colour(Role.PAPER) if opaque else None,
    )
    return Picture(image, taken)


def _put(surface: Surface, picture: Picture, opacity: float = 1.0) -> None:
    surface.painter.setOpacity(opacity)
    surface.painter.drawImage(surface.lens.rect.topLeft().toPoint(), picture.image)
    surface.painter.setOpacity(1)
    surface.taken[:] = picture.taken
