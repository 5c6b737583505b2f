"""Makes a motion quick to paint. The marks that do not travel are painted once, and come back as pictures."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage

from mllab.plots.surface import Surface
from mllab.scene.marks import Cloud, Labels, Mark, Matrix, Raster
from mllab.scene.tween import Layer, Tween, same

MANY = 12  # a layer of fewer marks, none of them slow, gains nothing from a picture


@dataclass(frozen=True, eq=False, kw_only=True)
class Snapshot(Mark):
    """Some marks as pixels."""

    image: QImage
    taken: Sequence[QRectF]  # by its labels


def paint_snapshot(surface: Surface, mark: Snapshot) -> None:
    surface.painter.drawImage(surface.lens.rect.topLeft().toPoint(), mark.image)
    surface.taken.extend(mark.taken)


Snap = Callable[[Sequence[Mark], bool], Snapshot]  # of these marks, and whether on paper


class Layers:
    def __init__(self, tween: Tween) -> None:
        self.plot = tween.at(1)
        self._ground, *self._above = tween.layers
        self._ends = [self._ground.at(0), self._ground.at(1)]
        self._fades = not same(*self._ends)
        self._made_for: object = None
        self._snapshots: dict[int | Layer, Snapshot] = {}

    def marks(self, share: float, view: object, snap: Snap) -> list[Mark]:
        """What to show at this share of the way. The pictures are good for one `view`."""
        if view != self._made_for:
            self._made_for, self._snapshots = view, {}
        started = bool(self._snapshots)  # the first picture has less to make, or it would take twice as long
        marks = self._blend(share, started, snap) if any(self._ends) else []
        for layer in self._above:
            own = layer.at(share)
            if layer.still and layer not in self._snapshots and (started or not any(self._ends)) and _slow(own):
                self._snapshots[layer] = snap(own, False)
            marks += [self._snapshots[layer]] if layer in self._snapshots else own
        return marks

    def _blend(self, share: float, both: bool, snap: Snap) -> list[Mark]:
        """The ground, from its two ends."""
        ends = (1,) if not self._fades else (0, 1) if both else (round(share),)
        for end in set(ends) - set(self._snapshots):
            self._snapshots[end] = snap(self._ends[end], True)
        return [replace(self._snapshots[end], opacity=opacity) for end, opacity in zip(ends, (1, share), strict=False)]


def _slow(marks: Sequence[Mark]) -> bool:
    def cost(mark: Mark) -> int:
        if isinstance(mark, Cloud | Matrix | Raster):
            return MANY
        items = getattr(mark, "xy", getattr(mark, "start", getattr(mark, "lines", ())))
        return 1 + len(items) // (3 if isinstance(mark, Labels) else 10)

    return sum(map(cost, marks)) >= MANY
