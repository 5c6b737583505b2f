"""The viewer that turns mouse and keys into gestures.

Drawing is ours. Any other press goes on to the scene, where pyqtgraph pans a view or drags a handle.
"""

from typing import Any

import numpy as np
from PySide6.QtCore import QEvent, QPointF, Qt, QTimer, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent, QWheelEvent

from mllab.app.appearance import Appearance
from mllab.app.canvas import overlays
from mllab.app.canvas.editing import edit_at
from mllab.app.canvas.gestures import Gesture, ToolState, row_at
from mllab.app.canvas.handles import Handle, bar_at
from mllab.app.canvas.overlaid import Overlaid
from mllab.app.canvas.stage import Stage
from mllab.app.canvas.tools import TOOLS
from mllab.arrays import Floats, Ints
from mllab.documents.experiment import Experiment
from mllab.scene.frame import PLANE, Frame, Pointer
from mllab.text import tr

LEFT, NONE = Qt.MouseButton.LeftButton, Qt.MouseButton.NoButton
CLICK = 4  # pixels that the mouse may slip
ARROWS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}


class Canvas(Overlaid):
    pointed = Signal(object)  # a Pointer that wants an answer
    rewound = Signal()
    selected = Signal()
    ties_pointed = Signal(object)  # the numbers of those under the cursor
    pressed = Signal()  # before the press does anything

    def __init__(self, tool_state: ToolState, experiment: Experiment, appearance: Appearance) -> None:
        self._ready = False  # pyqtgraph resizes a view while it builds it
        super().__init__(tool_state, experiment, appearance)
        self._passed_at = QPointF()
        self._pressed_at: QPointF | None = None  # until the press becomes a drag
        self._pointed: frozenset[int] = frozenset()
        self._held = QTimer(self, interval=45)
        self._held.timeout.connect(self._linger)
        self.dragged.connect(self._drag_handle)
        self.setAcceptDrops(False)  # the window takes them
        self.viewport().setAcceptDrops(False)
        appearance.word(self, accessibleName=tr("Canvas"))
        self._ready = True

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
            self.stage.forget_view()
        if experiment.subject != before.subject:
            self._motion.stop()
            self._release()
            self.stage, self.probe = Stage(experiment), None
            self.set_tool(self.tool_state.tool)
        elif not refit:
            self.stage.data = experiment.data
        self._arrange()

    def show_frame(self, frame: Frame | None, of: Experiment, motion_ms: int = 0) -> None:
        if of.subject == self.experiment.subject:
            self.probe = None
            super().show_frame(frame, of, motion_ms)
            self._point()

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

    def zoom(self, factor: float, about: QPointF | None = None) -> None:
        about = about or self._cursor or self._centre()
        if not self._gesture and (key := self.stage.panel_at(about)):
            self._sync()
            view = self.panels[key].vb
            view.scaleBy((factor, factor), view.mapSceneToView(about))

    def _arrange(self, quietly: bool = False) -> None:
        self.tool_state.scale = self._appearance.style.px(1)
        super()._arrange(quietly)

    def resizeEvent(self, ev: Any) -> None:
        super().resizeEvent(ev)
        if self._ready:
            self._release()
            self._arrange()

    # Input

    def mousePressEvent(self, ev: QMouseEvent) -> None:
        self._cursor, self._by_keys = ev.position(), False
        if not (self._gesture or self._passed):
            self._press(ev.position(), ev.button())

    def mouseDoubleClickEvent(self, ev: QMouseEvent) -> None:
        self.mousePressEvent(ev)

    def mouseMoveEvent(self, ev: QMouseEvent) -> None:
        if ev.buttons() == NONE and not self._by_keys:
            self._release()  # if anything is still held, the release went to a dialog or another window
        self._by_keys = False
        self._hover(ev.position())

    def mouseReleaseEvent(self, ev: QMouseEvent) -> None:
        self._release()

    def wheelEvent(self, ev: QWheelEvent) -> None:
        if not self._gesture:
            self._sync()
            super().wheelEvent(ev)

    def _pass_on(self, kind: QEvent.Type, at: QPointF, button: Qt.MouseButton) -> None:
        """The scene gets the keyboard's cursor just as it gets the mouse."""
        changed = NONE if kind == QEvent.Type.MouseMove else button
        held = NONE if kind == QEvent.Type.MouseButtonRelease else button
        event = QMouseEvent(kind, at, self.viewport().mapToGlobal(at), changed, held, Qt.KeyboardModifier.NoModifier)
        self._sync()
        {
            QEvent.Type.MouseButtonPress: super().mousePressEvent,
            QEvent.Type.MouseMove: super().mouseMoveEvent,
            QEvent.Type.MouseButtonRelease: super().mouseReleaseEvent,
        }[kind](event)

    def leaveEvent(self, event: QEvent) -> None:
        self._cursor = self.probe = None
        self._point()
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
            self._sync()
            panel = self.stage.panel_at(self._cursor or self._centre()) or next(iter(self.panels))
            self.panels[panel].vb.pan(step * -3)
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._cursor, self._by_keys = self._cursor or self._centre(), True
            self._toggle_press(self._cursor)
        elif key == Qt.Key.Key_Escape and (self._gesture or self._passed or len(self.tool_state.selection)):
            self._drop_gesture()
            self.select(np.empty(0, int))
        else:
            event.ignore()

    def _toggle_press(self, at: QPointF) -> None:
        """Enter is the mouse button: a click for tools that dab, down and then up for those that drag."""
        if self._gesture or self._passed:
            self._release()
            return
        self._press(at, LEFT)
        if self.tool_state.tool == "point" or TOOLS[self.tool_state.tool].brush:
            self._release()

    def _press(self, position: QPointF, button: Qt.MouseButton) -> None:
        self.pressed.emit()
        key, at = self.stage.panel_at(position), _pixels(position)
        if button == LEFT and self._click_button(position):
            self._arrange()
        elif key is not None:
            if button == LEFT and (fold := self.stage.fold_at(key, at)):
                self.stage.fold(*fold)
                self._arrange()
            self._pressed_at = position if button == LEFT and not self._draws_on(key) else None
            self._gesture, self.probe = self._gesture_at(key, position) if button == LEFT else None, None
            if self._gesture:
                self._held.start()
                self._gesture.press()
            else:
                self._passed, self._passed_at = button, position
                self._pass_on(QEvent.Type.MouseButtonPress, position, button)
            self.update()

    def _click_button(self, position: QPointF) -> bool:
        stage, (key, button) = self.stage, self._button_at(position) or ("", None)
        if button == overlays.ENLARGE:
            stage.enlarged = None if stage.enlarged else key
        elif key:
            stage.open_side(key, key in stage.layout.tabs)
        return bool(key)

    def _button_at(self, position: QPointF) -> tuple[str, int] | None:
        boxes = {(key, overlays.FOLD): tab.box for key, tab in self.stage.layout.tabs.items()}
        boxes |= {(key, i): slot.button(i) for key, slot in self.stage.slots.items() for i in range(1 + slot.side)}
        return next((button for button, box in boxes.items() if box.contains(position)), None)

    def _gesture_at(self, key: str, position: QPointF) -> Gesture | None:
        """None leaves the press to the scene."""
        lens, data_lens, tool = self.stage.lens(key), self.stage.data_lens(), TOOLS[self.tool_state.tool].gesture
        if lens is None or self._on_handle(key, position):
            return None
        if edit := self._edit_at(key, position):
            return edit
        if key == PLANE and tool and data_lens and not self._bar_at(key, position):
            return tool(self.tool_state, data_lens, _pixels(position))
        return self._bar_at(key, position)

    def _edit_at(self, key: str, position: QPointF) -> Gesture | None:
        lens, plot = self.stage.lens(key), self.stage.plot(key)
        editing = plot.editing if plot and not self.stage.asked else None
        return edit_at(self.tool_state, lens, _pixels(position), editing) if lens else None

    def _draws_on(self, key: str) -> bool:
        return key == PLANE and self.tool_state.tool not in ("move", "probe")

    def _on_handle(self, key: str, position: QPointF) -> bool:
        if self._draws_on(key) or not any(getattr(mark, "drag", None) for mark in self.stage.marks(key)):
            return False
        self._sync()
        return self.panels[key].stack.has_handle_at(position)

    def _bar_at(self, key: str, position: QPointF) -> Handle | None:
        lens, marks = self.stage.lens(key), self.stage.marks(key)
        return bar_at(self.tool_state, lens, _pixels(position), marks) if lens and not self._draws_on(key) else None

    def _drag_handle(self, key: str, item: Any) -> None:
        at, lens = _pixels(item.scenePos()), self.stage.lens(key)
        if self._gesture is None and self._passed and lens:
            origin = _pixels(self._passed_at)
            self._gesture = Handle(self.tool_state, lens, origin, item.mark, item.mark.drag, item.part or 0)
            if item.mark.drag.rewind and not self.tool_state.document.place:
                self.rewound.emit()
        if self._gesture and self._passed:
            self._gesture.drag(at)

    def _hover(self, position: QPointF) -> None:
        self._cursor, gesture = position, self._gesture
        if self._pressed_at and (position - self._pressed_at).manhattanLength() > CLICK:
            self._pressed_at = None
        if self._passed:
            self._pass_on(QEvent.Type.MouseMove, position, self._passed)
        elif gesture:
            if (
                isinstance(gesture, Handle)
                and gesture.binding.rewind
                and gesture.last is gesture.origin
                and not self.tool_state.document.place
            ):
                self.rewound.emit()
            gesture.drag(_pixels(position))
            self.looked.emit(self.stage.view())
        else:
            self._point()
            self._shape_cursor(position)
        tool = self.tool_state.tool
        if gesture or self.probe or self._by_keys or TOOLS[tool].brush or tool == "probe":
            self.update()

    def _shape_cursor(self, position: QPointF) -> None:
        key, at, lens = self.stage.panel_at(position), _pixels(position), self.stage.data_lens()
        shape = Qt.CursorShape.ArrowCursor
        if self._button_at(position):
            shape = Qt.CursorShape.PointingHandCursor
        elif key and (self._on_handle(key, position) or self._bar_at(key, position)):
            shape = Qt.CursorShape.OpenHandCursor
        elif key and (
            self.stage.fold_at(key, at) or ((pointer := self._pointer(position)) and self.stage.link_at(pointer))
        ):
            shape = Qt.CursorShape.PointingHandCursor
        elif (key and self._edit_at(key, position)) or (key == PLANE and self.tool_state.tool != "move"):
            shape = Qt.CursorShape.CrossCursor
        elif key == PLANE and lens and row_at(self.tool_state, lens, at) is not None:
            shape = Qt.CursorShape.OpenHandCursor
        self.viewport().setCursor(shape)

    def _pointer(self, at: QPointF) -> Pointer | None:
        """None where a drawing tool has the cursor."""
        key = self.stage.panel_at(at)
        if key is None or self._draws_on(key) or (lens := self.stage.lens(key)) is None:
            return None
        (x, y), scale = lens.to_units(_pixels(at)).tolist(), self.tool_state.scale
        return Pointer(key, x, y, (lens.pixel[0] * scale, lens.pixel[1] * scale))

    def _point(self) -> None:
        pointer = self._pointer(self._cursor) if self._cursor and not self._gesture else None
        if (ties := self.stage.ties_at(pointer) if pointer else frozenset()) != self._pointed:
            self._pointed = ties
            self.ties_pointed.emit(ties)
        if pointer:
            self.pointed.emit(pointer)
        elif self.probe:
            self.probe = None
            self.update()

    def _linger(self) -> None:
        if self._gesture:
            self._gesture.linger()

    def _release(self) -> None:
        clicked, self._pressed_at = self._pressed_at and self._pointer(self._pressed_at), None
        if clicked and (link := self.stage.link_at(clicked)):
            self._drop_gesture()
            document = self.tool_state.document
            if link.seed is None:
                document.set_values(link.values)
            else:
                opened = document.experiment.with_sweep(None).with_values(link.values).with_seed(link.seed)
                document.apply(opened, refit=True)
        elif clicked:
            self.stage.pick_at(clicked)
            self.looked.emit(self.stage.view())
        if gesture := self._gesture:
            try:
                gesture.release()
            finally:  # a link may be refused
                self._drop_gesture()
            self.selected.emit()
        elif self._passed:
            self._drop_gesture()

    def _drop_gesture(self) -> None:
        held, passed = self._gesture, self._passed
        self._gesture = self._passed = None
        self._held.stop()
        if passed:
            self._pass_on(QEvent.Type.MouseButtonRelease, self._cursor or self._passed_at, passed)
        if held or passed:
            self._arrange(quietly=True)


def _pixels(position: QPointF) -> Floats:
    return np.array([position.x(), position.y()])
