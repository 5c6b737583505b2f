"""A canvas with its run, under a header that names it in a comparison."""

from PySide6.QtCore import QMetaObject, QObject, QRectF, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QVBoxLayout, QWidget

from mllab.app.appearance import Appearance
from mllab.app.canvas.canvas import Canvas
from mllab.app.canvas.gestures import ToolState
from mllab.app.runner import Runner
from mllab.documents.experiment import Experiment
from mllab.plots.scores import paint_pane_header, pane_header_height
from mllab.scene.geometry import Bounds
from mllab.text import Words, tr


class Header(QWidget):
    pressed = Signal()
    widened = Signal()

    def __init__(self, appearance: Appearance, colour: int) -> None:
        super().__init__()
        self._appearance, self._colour = appearance, colour
        self.title: Words = ""
        self.status: Words = ""
        self.active = False
        self.close_button = appearance.word(
            appearance.button("×", "small"), toolTip=tr("Close this pane"), accessibleName=tr("Close this pane")
        )
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 4, 6, 4)
        layout.addStretch()
        layout.addWidget(self.close_button)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.pressed.emit()

    def needed_height(self) -> int:
        title = pane_header_height(
            self._appearance.style, self.width(), self.title, self.close_button.sizeHint().width()
        )
        return max(self.minimumSizeHint().height(), title)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self.widened.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        style, kept = self._appearance.style, self.close_button.sizeHint().width()
        with QPainter(self) as painter:
            paint_pane_header(
                painter, style, QRectF(self.rect()), self._colour, self.title, self.status, self.active, kept
            )


class Pane(QWidget):
    """It passes on its runner's signals, since a runner that was made ready beforehand may take that one's place."""

    shown = Signal(object, bool)
    fetched = Signal(object)

    def __init__(
        self,
        runner: Runner,
        tool_state: ToolState,
        experiment: Experiment,
        appearance: Appearance,
        canvas_appearance: Appearance,
        index: int,
    ) -> None:
        super().__init__()
        self.index, self.runner = index, runner
        self.header, self.canvas = Header(appearance, index), Canvas(tool_state, experiment, canvas_appearance)
        self.cameras: dict[str, Bounds] = {}  # as the other panes last heard of them
        self.canvas.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(3)
        layout.addWidget(self.header)
        layout.addWidget(self.canvas)
        self._connections = self._connect()

    def _connect(self) -> list[QMetaObject.Connection]:
        runner, canvas = self.runner, self.canvas
        return [
            canvas.looked.connect(runner.look_through),
            canvas.pointed.connect(runner.probe),
            runner.answered.connect(canvas.show_answer),
            runner.shown.connect(self.shown),
            runner.fetched.connect(self.fetched),
        ]

    def take(self, runner: Runner) -> None:
        for connection in self._connections:
            QObject.disconnect(connection)
        self.runner = runner
        self._connections = self._connect()
