"""What the canvas shows at this instant: the frame, its motion, the camera, and edits not yet rerun."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from mllab.arrays import Floats
from mllab.data.dataset import Dataset
from mllab.documents.experiment import Experiment
from mllab.plots.layers import Layers
from mllab.plots.layout import Content, Layout, Slot, arrange, lay_out
from mllab.plots.style import Style
from mllab.plots.surface import Lens
from mllab.scene.frame import PLANE, SIDE, Axis, Frame, Link, Lit, Panel, Plot, Pointer, Port, View, Viewpoint
from mllab.scene.geometry import Bounds
from mllab.scene.legends import class_keys
from mllab.scene.lighting import item_at
from mllab.scene.marks import Cloud, Labels, Mark, Role, each
from mllab.scene.tween import Tween

FOLDED = Port(200, 150)
MOST_POINTED = 50_000  # points among which the nearest is found at every move of the mouse


class Stage:
    def __init__(self, experiment: Experiment) -> None:
        self.panels: tuple[Panel, ...] = experiment.about.panels
        self.layout = Layout()
        self.enlarged: str | None = None
        self.cameras: dict[str, Bounds] = {}  # panels that are not simply fitted
        self.folds: dict[str, bool] = {}
        self.picked: tuple[str, int] | None = None
        self.frame: Frame | None = None
        self.data = experiment.data  # as drawn; an edit shows here before its run comes back
        self.by_class = False  # colour the points by class, whatever the lesson says
        self.motion = 1.0  # from 0 to 1
        self._plots: dict[str, Plot] = {}
        self.plotted = experiment.data  # the data that the plots were made from
        self._tweens: dict[str, Tween] = {}
        self._layers: dict[str, Layers] = {}
        self.show_bare(experiment, coloured=experiment.about.takes in ("classes", "table"))
        self._awaited = True  # the first frame has yet to come

    @property
    def slots(self) -> Mapping[str, Slot]:
        return self.layout.slots

    @property
    def viewpoint(self) -> Viewpoint:
        return Viewpoint(dict(self.cameras), self.enlarged, tuple(self.folds.items()), self.picked)

    def arrange(self, area: QRectF, style: Style, least: float = 0) -> None:
        """The main picture keeps `least` square pixels."""
        phase, notes = (self.frame.phase, self.frame.notes) if self.frame else ("", ())
        content = Content(None if self._awaited else self._plots, self.cameras, phase, notes)
        chosen = [p for p in self.panels if p.key == self.enlarged]
        if asked := self.asked:  # a question's pictures get all the room
            chosen = [p for p in chosen if p.key in asked] or [p for p in self.panels if p.key in asked]
            if len(chosen) == 2:  # the question has taken some of the height
                chosen = [replace(p, row=0) for p in chosen]
        if chosen:
            self.layout = Layout(lay_out(chosen, area, style, content))
        else:
            self.layout = arrange(self.panels, area, style, content, least, self.viewpoint.opened)

    @property
    def asked(self) -> set[str]:
        """The panels of the question that is open, if one is."""
        return set(self.frame.question.plots) if self.frame and self.frame.question else set()

    def view(self) -> View:
        ports = {key: slot.port(self.cameras.get(key)) for key, slot in self.slots.items()}
        # What is folded away is not worth sampling finely, unless a step may bring it out.
        ports |= {p.key: FOLDED for p in self.panels if p.key in self.layout.tabs and not (p.leads or p.tailored)}
        return View(ports, folds=self.viewpoint.nodes, picked=self.picked)

    def link_at(self, pointer: Pointer) -> Link | None:
        """A question's picture changes nothing."""
        return self._plots[pointer.panel].link_at(pointer) if not self.asked else None

    def fold_at(self, key: str, at: Floats) -> tuple[str, bool] | None:
        lens = self.lens(key)
        for mark in self.marks(key):
            if lens and isinstance(mark, Labels) and mark.folds:
                offsets = np.abs(lens.to_pixels(mark.xy) - at) / (36, 14) / self.slots[key].scale
                if (nearness := offsets.max(axis=1)).min() <= 1:
                    return mark.folds[int(nearness.argmin())]
        return None

    @property
    def ties(self) -> Sequence[Lit]:
        """There are none while a question is open, or an edit waits for its run."""
        return self.frame.explanation.ties if self.frame and self.data is self.plotted and not self.asked else ()

    def under(self, pointer: Pointer, ties: Iterable[Lit]) -> dict[str, int]:
        """For each of these ties' marks, the item at the cursor."""
        keys = dict.fromkeys(tie.key for tie in ties if tie.panel == pointer.panel)
        found = {key: item_at(self._plots[pointer.panel], key, pointer, self.data) for key in keys}
        return {key: item for key, item in found.items() if item is not None}

    def ties_at(self, pointer: Pointer) -> frozenset[int]:
        quick = [tie for tie in self.ties if tie.key != "data" or len(self.data) <= MOST_POINTED]
        items = self.under(pointer, quick)
        here = (i for i, tie in enumerate(self.ties) if tie.panel == pointer.panel and tie.key in items)
        return frozenset(i for i in here if items[self.ties[i].key] in self.ties[i].items)

    def pick_at(self, pointer: Pointer) -> None:
        """A click on nothing goes back to the lesson's own choice. The data's points give way to what is over them."""
        if offered := [tie for tie in self.ties if tie.pick and tie.panel == pointer.panel]:
            found = self.under(pointer, offered).items()
            self.picked = min(found, key=lambda item: item[0] == "data", default=None)

    def fold(self, name: str, opened: bool) -> None:
        self.folds = {**{other: state for other, state in self.folds.items() if other != name}, name: opened}

    def open_side(self, key: str, opened: bool) -> None:
        self.fold(SIDE + key, opened)

    def forget_view(self) -> None:
        """For other data. Which side charts are open has nothing to do with the data."""
        self.picked = None
        self.cameras, self.folds = {}, {name: state for name, state in self.folds.items() if name.startswith(SIDE)}

    def show(self, frame: Frame, data: Dataset, moving: bool) -> None:
        old, self._plots = self._plots, dict(frame.plots)
        if moving and data is self.plotted:
            self._tweens = {key: Tween(old[key], plot) for key, plot in self._plots.items() if key in old}
            self._layers = {key: Layers(tween) for key, tween in self._tweens.items() if tween.steady}
            self.motion = 0.0
        elif self.frame is None or self.frame.step != frame.step or data is not self.plotted:
            self.motion = 1.0
        self.frame, self.plotted, self._awaited = frame, data, False

    def show_bare(self, experiment: Experiment, coloured: bool = True) -> None:
        """Only the points, when the lesson has nothing to show."""
        data = self.data = self.plotted = experiment.data
        x, y = [data.columns[i].name for i in data.drawn] or ("", "")
        marks = [Cloud(colour=data.labels if coloured else Role.NONE)] if experiment.uses_data else []
        legend = class_keys(data) if coloured and marks else []
        self._plots = {PLANE: Plot(marks, Bounds.around(data.xy), Axis(x), Axis(y), legend)}
        self.frame, self.motion, self._awaited = None, 1.0, False

    def layers(self, key: str) -> tuple[Layers, float] | None:
        """A quicker way to paint the marks of `plot`, and the motion to paint them at."""
        current = self.motion < 1
        unedited = self.data is self.plotted and not self.by_class
        return (self._layers[key], self.motion) if current and unedited and key in self._layers else None

    def plot(self, key: str) -> Plot | None:
        moving = self.motion < 1 and key in self._tweens
        plot = self._tweens[key].at(self.motion) if moving else self._plots.get(key)
        if plot is None or (self.data is self.plotted and not self.by_class):
            return plot
        marks: list[Mark] = [self._updated(m) if isinstance(m, Cloud) else m for m in plot.marks]
        return replace(
            plot, marks=marks, legend=class_keys(self.data) if self.by_class and key == PLANE else plot.legend
        )

    def _updated(self, cloud: Cloud) -> Cloud:
        """Points that the frame knows keep their colours; new ones wear their class's."""
        old, new = self.plotted, self.data
        if cloud.places:  # only the run can place them
            return cloud
        if self.by_class or not len(old):
            return replace(cloud, colour=new.labels, hollow=None, dimmed=None, blend=None)
        if new.ids is old.ids:
            return cloud
        at = np.minimum(np.searchsorted(old.ids, new.ids), len(old) - 1)
        known = old.ids[at] == new.ids
        hollow, dimmed = (None if mask is None else mask[at] & known for mask in (cloud.hollow, cloud.dimmed))
        colour = np.where(known, each(cloud.colour, len(old))[at], new.labels)
        blend = None if cloud.blend is None else cloud.blend[at] * known[:, None]
        return replace(cloud, colour=colour, hollow=hollow, dimmed=dimmed, blend=blend)

    def marks(self, key: str) -> list[Mark]:
        return list(self._plots[key].marks) if key in self._plots else []

    def panel_at(self, position: QPointF) -> str | None:
        return next((key for key, slot in self.slots.items() if slot.card.contains(position)), None)

    def lens(self, key: str) -> Lens | None:
        if key not in self._plots or key not in self.slots:
            return None
        return self.slots[key].lens(self.cameras.get(key) or self._plots[key].bounds)

    def data_lens(self) -> Lens | None:
        """The plane in the data's own units, for the tools."""
        lens = self.lens(PLANE) if PLANE in self._plots and self._plots[PLANE].drawable else None
        cloud = next((m for m in self.marks(PLANE) if isinstance(m, Cloud)), None)
        return lens.unscaled(cloud.offset, cloud.scale) if lens and cloud else lens

    def hold(self, key: str) -> None:
        """Stop fitting, so that the picture does not slide under the user's hand."""
        if lens := self.lens(key):
            self.cameras[key] = lens.bounds
