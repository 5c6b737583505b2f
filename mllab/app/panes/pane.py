"""A canvas with its run, under a header that names it in a comparison."""

from PySide6.QtCore import QMetaObject, QObject, QPointF, QRectF, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QVBoxLayout, QWidget

from mllab.app.appearance import Appearance
from mllab.app.canvas.canvas import Canvas
from mllab.app.canvas.gestures import ToolState
from mllab.app.runner import Runner
from mllab.documents.experiment import Experiment
from mllab.plots.glyphs import put_glyph
from mllab.plots.text import Align, laid, paragraph, paragraph_height, write
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Role
from mllab.text import Words, tr

TITLE = 15  # its size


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

    def _room(self) -> QRectF:
        px = self._appearance.style.px
        return QRectF(self.rect()).adjusted(px(30), 0, -self.close_button.sizeHint().width() - px(12), 0)

    def needed_height(self) -> int:
        """A title that names many settings takes more lines."""
        style = self._appearance.style
        title = paragraph_height(style, self._room().width(), style.say(self.title), TITLE, bold=True)
        return max(self.minimumSizeHint().height(), round(min(title + style.px(6), style.px(72))))

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self.widened.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        style, box, room = self._appearance.style, QRectF(self.rect()).adjusted(1, 1, -1, -1), self._room()
        title, status = style.say(self.title), style.say(self.status)
        top = (room.height() - paragraph_height(style, room.width(), title, TITLE, bold=True)) / 2
        rest = room.adjusted(laid(style, title, TITLE, True).width + style.px(12), 0, 0, 0)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(style.theme.accent if self.active else style.theme.line))
            painter.setBrush(QColor(style.theme.accent_wash if self.active else style.theme.paper))
            painter.drawRoundedRect(box, style.px(6), style.px(6))
            put_glyph(painter, style.theme, QPointF(style.px(16), box.center().y()), style.px(14), self._colour)
            paragraph(painter, style, room.translated(0, max(0, round(top))), title, TITLE, bold=True)
            if rest.width() > 0.85 * laid(style, status, 14).width:  # the explanation has it too
                write(painter, style, rest, status, 14, Role.MUTED, align=Align.AlignRight)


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
