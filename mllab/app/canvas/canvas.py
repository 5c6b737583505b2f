"""The widget that paints the stage and turns mouse and keys into gestures."""

from functools import reduce

import numpy as np
from PySide6.QtCore import QEasingCurve, QEvent, QPointF, QRectF, Qt, QTimer, QVariantAnimation, Signal
from PySide6.QtGui import (
    QColor,
    QFocusEvent,
    QImage,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QRegion,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QWidget

from mllab.app.appearance import Appearance
from mllab.app.canvas import overlays
from mllab.app.canvas.gestures import Gesture, Pan, ToolState, row_at
from mllab.app.canvas.handles import Handle, handle_at
from mllab.app.canvas.stage import Stage
from mllab.app.canvas.tools import TOOLS
from mllab.arrays import Floats, Ints
from mllab.engine.experiment import Experiment
from mllab.engine.protocol import Answer
from mllab.plots.board import paint_panel
from mllab.scene.frame import PLANE, Frame, Pointer, Probe, Viewpoint
from mllab.text import tr

ARROWS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}


class Canvas(QWidget):
    looked = Signal(object)  # the View changed
    pointed = Signal(object)  # a Pointer that wants an answer
    rewound = Signal()
    selected = Signal()
    pressed = Signal()  # before the press does anything

    def __init__(self, tool_state: ToolState, experiment: Experiment, appearance: Appearance) -> None:
        super().__init__()
        self._appearance = appearance
        self.tool_state, self.experiment = tool_state, experiment
        self.stage = Stage(experiment)
        self.probe: Probe | None = None
        self._gesture: Gesture | None = None
        self._cursor: QPointF | None = None
        self._by_keys = False
        self._motion = QVariantAnimation(self, startValue=0.0, endValue=1.0)
        self._motion.setEasingCurve(QEasingCurve.Type.InOutCubic)
        self._motion.valueChanged.connect(self._moved)
        self._held = QTimer(self, interval=45)
        self._held.timeout.connect(self._linger)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMinimumSize(200, 150)
        appearance.word(self, accessibleName=tr("Canvas"))
        appearance.changed.connect(self._arrange)

    # What to show

    def follow(self, experiment: Experiment, refit: bool) -> None:
        """The experiment changed. An edit shows at once; other data waits for its frame."""
        before, self.experiment = self.experiment, experiment
        if self._gesture and self.tool_state.document.gesture is not self._gesture:
            self._drop_gesture()  # undo or a shortcut changed things under the hand
        by_hand = self.tool_state.document.gesture
        if (
            isinstance(by_hand, Gesture)
            and by_hand is self._gesture
            and self.stage.panel_at(QPointF(*by_hand.origin)) == PLANE
        ):
            self.stage.hold(PLANE)
        if refit:
            self.tool_state.selection = np.empty(0, int)
            self.stage.cameras, self.stage.folds = {}, {}
        if experiment.lesson != before.lesson:
            self._motion.stop()
            self.stage, self.probe = Stage(experiment), None
            self.set_tool(self.tool_state.tool)
        elif not refit:
            self.stage.data = experiment.data
        self._arrange()

    def show_frame(self, frame: Frame | None, of: Experiment, motion_ms: int = 0) -> None:
        current, asked = self.experiment, self.stage.asked
        if of.lesson != current.lesson:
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
        self.probe = None
        if self.stage.asked != asked:
            self._arrange()
        self._point()
        self.update()

    def show_answer(self, answer: Answer) -> None:
        asking = self.stage.asked  # a probe would give the answer away
        if self._cursor is not None and not self._gesture and not asking and answer.probe is not self.probe:
            self.probe = answer.probe
            self.update()

    def set_tool(self, name: str) -> None:
        self._drop_gesture()
        self.tool_state.tool, self.stage.by_class = name, name == "relabel"
        self._point()
        self.update()

    def set_brush(self, radius: int) -> None:
        self.tool_state.brush = radius
        self.update()

    def select(self, ids: Ints) -> None:
        self.tool_state.selection = ids
        self.selected.emit()
        self.update()

    def select_all(self) -> None:
        self.select(self.tool_state.data.ids)

    def fit(self) -> None:
        self.look_at(Viewpoint(enlarged=self.stage.enlarged))

    def look_at(self, viewpoint: Viewpoint) -> None:
        stage = self.stage
        stage.cameras, stage.enlarged, stage.folds = dict(viewpoint.cameras), viewpoint.enlarged, dict(viewpoint.folds)
        self._arrange()

    def picture(self) -> QImage:
        """The panels alone, at twice the size on screen."""
        image = QImage(self.size() * 2, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(2)
        with QPainter(image) as painter:
            self._paint_panels(painter)
        return image

    def zoom(self, factor: float, about: QPointF | None = None) -> None:
        about = about or self._cursor or self._centre()
        if not self._gesture and (key := self.stage.panel_at(about)):
            self.stage.zoom(key, factor, about)
            self._arrange()

    def enlarge_next(self) -> None:
        keys = [None, *(panel.key for panel in self.stage.panels), None]
        self.stage.enlarged = keys[keys.index(self.stage.enlarged) + 1]
        self._arrange()

    def _centre(self) -> QPointF:
        return next(iter(self.stage.slots.values())).picture.center()

    def _arrange(self) -> None:
        self.tool_state.scale = self._appearance.style.px(1)
        self.stage.arrange(QRectF(self.rect()), self._appearance.style)
        self.looked.emit(self.stage.view())
        self.update()

    def _moved(self, share: float) -> None:
        if self._motion.state() == QVariantAnimation.State.Running or share == 1:
            self.stage.motion = share
            self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._paint_panels(painter)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._paint_overlays(painter)

    def _paint_panels(self, painter: QPainter) -> None:
        stage, style = self.stage, self._appearance.style
        gaps = reduce(
            QRegion.subtracted, (QRegion(slot.card.toRect()) for slot in stage.slots.values()), QRegion(self.rect())
        )
        painter.setClipRegion(gaps)
        painter.fillRect(self.rect(), QColor(style.theme.desk))
        painter.setClipping(False)
        for key, slot in stage.slots.items():
            notes = stage.frame.notes if stage.frame and key == stage.panels[0].key else ()
            layers = stage.layers(key)
            plot = layers[0].plot if layers else stage.plot(key)
            paint_panel(painter, style, slot, plot, stage.data, stage.cameras.get(key), notes, layers)

    def _paint_overlays(self, painter: QPainter) -> None:
        stage, style, tool_state = self.stage, self._appearance.style, self.tool_state
        for slot in stage.slots.values():
            overlays.paint_enlarge_button(painter, style, slot, stage.enlarged is not None)
        overlays.paint_over(painter, style, stage, stage.data_lens(), overlays.selection_marks(tool_state))
        if self._gesture:
            overlays.paint_over(painter, style, stage, self._gesture.lens, self._gesture.marks())
        if self._cursor is None:
            return
        on_plane = stage.panel_at(self._cursor) == PLANE
        radius = tool_state.radius if on_plane and TOOLS[tool_state.tool].brush else 0
        overlays.paint_cursor(painter, style, self._cursor, radius, self._by_keys)
        if self.probe:
            # With the Move tool, pointing at the plane only lights up the linked panels.
            quiet = on_plane and tool_state.tool != "probe"
            for key, marks in self.probe.marks.items():
                if not (quiet and key == PLANE):
                    overlays.paint_over(painter, style, stage, stage.lens(key), list(marks))
            if self.probe.text and not quiet:
                overlays.paint_answer(painter, style, self.probe, self._cursor, QRectF(self.rect()))

    # Input

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._cursor, self._by_keys = event.position(), False
        if not self._gesture:
            self._press(event.position(), event.button() == Qt.MouseButton.LeftButton)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._gesture and event.buttons() == Qt.MouseButton.NoButton and not self._by_keys:
            self._release()  # the release went to a dialog or another window
        self._by_keys = False
        self._hover(event.position())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._release()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(0.9985 ** event.angleDelta().y(), event.position())

    def leaveEvent(self, event: QEvent) -> None:
        self._cursor = self.probe = None
        self.update()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._release()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, modifiers = Qt.Key(event.key()), event.modifiers()
        step = QPointF(*ARROWS.get(key, (0, 0))) * self._appearance.style.px(14)
        if key in ARROWS and modifiers & Qt.KeyboardModifier.ShiftModifier:
            at = (self._cursor or self._centre()) + step
            self._by_keys = True
            self._hover(at if self.rect().contains(at.toPoint()) else at - step)
        elif key in ARROWS and modifiers & Qt.KeyboardModifier.AltModifier:
            self.stage.pan(self.stage.panel_at(self._cursor or self._centre()) or PLANE, step * -3)
            self._arrange()
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._cursor, self._by_keys = self._cursor or self._centre(), True
            self._toggle_press(self._cursor)
        elif key == Qt.Key.Key_Escape and (self._gesture or len(self.tool_state.selection)):
            self._drop_gesture()
            self.select(np.empty(0, int))
        else:
            event.ignore()

    def _toggle_press(self, at: QPointF) -> None:
        """Enter is the mouse button: a click for tools that dab, down and then up for those that drag."""
        if self._gesture:
            self._release()
            return
        self._press(at, left=True)
        if self.tool_state.tool == "point" or TOOLS[self.tool_state.tool].brush:
            self._release()

    def _press(self, position: QPointF, left: bool) -> None:
        self.pressed.emit()
        key = self.stage.panel_at(position)
        if key is None:
            return
        if left and overlays.enlarge_button(self.stage.slots[key], self._appearance.style).contains(position):
            self.stage.enlarged = None if self.stage.enlarged else key
            self._arrange()
            return
        if left and (fold := self.stage.fold_at(key, _pixels(position))):
            self.stage.fold(*fold)
        self._gesture, self.probe = self._gesture_at(key, _pixels(position), left), None
        if self._gesture:
            self._held.start()
            self._gesture.press()
        self._arrange()

    def _gesture_at(self, key: str, at: Floats, left: bool) -> Gesture | None:
        tool_state, lens, data_lens = self.tool_state, self.stage.lens(key), self.stage.data_lens()
        tool = TOOLS[tool_state.tool].gesture
        if lens is None:
            return None
        if left and (handle := self._handle_at(key, at)):
            return handle
        if left and key == PLANE and tool and data_lens:
            return tool(tool_state, data_lens, at)
        return Pan(tool_state, lens, at, self.stage, key)

    def _handle_at(self, key: str, at: Floats) -> Handle | None:
        lens, drawing = self.stage.lens(key), key == PLANE and self.tool_state.tool not in ("move", "probe")
        return handle_at(self.tool_state, lens, at, self.stage.marks(key)) if lens and not drawing else None

    def _hover(self, position: QPointF) -> None:
        self._cursor, gesture = position, self._gesture
        if gesture is None:
            self._point()
            self._shape_cursor(position)
        else:
            if isinstance(gesture, Handle) and gesture.binding.rewind and gesture.last is gesture.origin:
                self.rewound.emit()
            gesture.drag(_pixels(position))
            self.looked.emit(self.stage.view())
        if gesture or self.probe or self._by_keys or TOOLS[self.tool_state.tool].brush:
            self.update()

    def _shape_cursor(self, position: QPointF) -> None:
        key, at, lens = self.stage.panel_at(position), _pixels(position), self.stage.data_lens()
        shape = Qt.CursorShape.ArrowCursor
        if key and self._handle_at(key, at):
            shape = Qt.CursorShape.OpenHandCursor
        elif key and self.stage.fold_at(key, at):
            shape = Qt.CursorShape.PointingHandCursor
        elif key == PLANE and self.tool_state.tool != "move":
            shape = Qt.CursorShape.CrossCursor
        elif key == PLANE and lens and row_at(self.tool_state, lens, at) is not None:
            shape = Qt.CursorShape.OpenHandCursor
        self.setCursor(shape)

    def _point(self) -> None:
        key = self.stage.panel_at(self._cursor) if self._cursor and not self._gesture else None
        lens = self.stage.lens(key) if key else None
        if self._cursor and key and lens and (key != PLANE or self.tool_state.tool in ("move", "probe")):
            x, y = lens.to_units(_pixels(self._cursor)).tolist()
            scale = self.tool_state.scale
            self.pointed.emit(Pointer(key, x, y, (lens.pixel[0] * scale, lens.pixel[1] * scale)))
        elif self.probe:
            self.probe = None
            self.update()

    def _linger(self) -> None:
        if self._gesture:
            self._gesture.linger()

    def _release(self) -> None:
        if gesture := self._gesture:
            gesture.release()
            self._drop_gesture()
            self.selected.emit()
            self.update()

    def _drop_gesture(self) -> None:
        self._gesture = None
        self._held.stop()


def _pixels(position: QPointF) -> Floats:
    return np.array([position.x(), position.y()])
