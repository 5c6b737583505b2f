"""The board that shows a stage: its layout, its motion from step to step, and where the user has chosen to look."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QEasingCurve, QPointF, QRectF, Qt, QVariantAnimation, Signal
from PySide6.QtGui import QImage, QPainter, QPaintEvent

from mllab.app.appearance import Appearance
from mllab.app.canvas.overlays import paint_buttons
from mllab.app.canvas.stage import Stage
from mllab.documents.experiment import Experiment
from mllab.plots.board import Board
from mllab.plots.panel import Showing
from mllab.plots.surface import Lens
from mllab.scene.frame import Frame, Viewpoint
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Mark

MAIN_SHARE = 0.452  # of the window, which the main picture keeps


class Viewer(Board):
    buttons = True
    looked = Signal(object)  # the View changed

    def __init__(self, experiment: Experiment, appearance: Appearance) -> None:
        super().__init__()
        self._appearance, self.experiment = appearance, experiment
        self.stage = Stage(experiment)
        self._enlarged = False  # as the buttons were last painted
        self._motion = QVariantAnimation(self, startValue=0.0, endValue=1.0)
        self._motion.setEasingCurve(QEasingCurve.Type.InOutCubic)
        self._motion.valueChanged.connect(self._advance)
        self.moved.connect(self._take_camera)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMinimumSize(200, 150)
        appearance.changed.connect(self._arrange)

    def show_frame(self, frame: Frame | None, of: Experiment, motion_ms: int = 0) -> None:
        current = self.experiment
        if of.subject != current.subject:
            return
        if frame is None:
            self.stage.show_bare(of)
        else:
            self.stage.show(frame, of.data, motion_ms > 0)
        self.stage.data = current.data if current.data.name is of.data.name else of.data
        if self.stage.motion in (0, 1):
            self._motion.stop()
        if self.stage.motion == 0:
            self._motion.setDuration(motion_ms)
            self._motion.start()
        self._arrange(quietly=True)

    def fit(self) -> None:
        self.stage.forget_view()
        self._arrange()

    def look_at(self, viewpoint: Viewpoint) -> None:
        stage = self.stage
        stage.cameras, stage.enlarged, stage.folds = dict(viewpoint.cameras), viewpoint.enlarged, dict(viewpoint.folds)
        stage.picked = viewpoint.picked
        self._arrange()

    def picture(self) -> QImage:
        """The panels alone, at twice the size on screen."""
        image = QImage(self.size() * 2, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(2)
        with QPainter(image) as painter:
            self._sync(bare=True)
            self.render_into(painter)
        return image

    def enlarge_next(self) -> None:
        keys = [None, *(panel.key for panel in self.stage.panels), None]
        self.stage.enlarged = keys[keys.index(self.stage.enlarged) + 1]
        self._arrange()

    def toggle_side_charts(self) -> None:
        """Opens all that are folded; if none is, folds them."""
        stage = self.stage
        folded, stage.enlarged = list(stage.layout.tabs), None
        for key in folded or [key for key, slot in stage.slots.items() if slot.side]:
            stage.open_side(key, bool(folded))
        self._arrange()

    def update(self, *region: Any) -> None:
        self.viewport().update()

    def _centre(self) -> QPointF:
        return next(iter(self.stage.slots.values())).picture.center()

    @property
    def _handled(self) -> bool:
        """Whether a hand is drawing or dragging. Nothing moves under it."""
        return False

    def _arrange(self, quietly: bool = False) -> None:
        stage, style, before = self.stage, self._appearance.style, self.stage.layout
        if not (stage.slots and self._handled):
            stage.arrange(QRectF(self.rect()), style, MAIN_SHARE * self.window().width() * self.window().height())
        if not quietly or stage.layout != before:
            self.looked.emit(stage.view())
        self.update()

    def _take_camera(self, key: str, bounds: Bounds) -> None:
        self.stage.cameras[key] = bounds
        self._arrange()

    def _advance(self, share: float) -> None:
        if self._motion.state() == QVariantAnimation.State.Running or share == 1:
            self.stage.motion = share
            self.update()

    def paintEvent(self, ev: QPaintEvent) -> None:
        self._sync()
        if self._enlarged != (self.stage.enlarged is not None):
            self._enlarged = not self._enlarged
            self.resetCachedContent()
        super().paintEvent(ev)

    def _sync(self, bare: bool = False) -> None:
        """Brings the scene's items up to date, once for a picture however much has changed."""
        stage, showing = self.stage, {}
        for i, key in enumerate(stage.slots):
            notes, layers = stage.frame.notes if stage.frame and not i else (), None if bare else stage.layers(key)
            plot, over = layers[0].plot if layers else stage.plot(key), () if bare else self._overlays(key)
            showing[key] = Showing(plot, stage.data, stage.cameras.get(key), notes, layers, over)
        self.display(stage.layout, QRectF(self.rect()), self._appearance.style, showing)

    def _overlays(self, key: str) -> list[tuple[Lens, Sequence[Mark]]]:
        return []

    def drawBackground(self, painter: QPainter, rect: Any) -> None:
        super().drawBackground(painter, rect)
        for slot in self.stage.slots.values():
            paint_buttons(painter, self._appearance.style, slot, self._enlarged)
