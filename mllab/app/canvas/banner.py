"""A message over the canvas, with its remedies as buttons."""

from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from mllab.app.appearance import Appearance
from mllab.app.session import Message
from mllab.lessonkit.endings import Remedy
from mllab.text import tr

BRIEF_MS = 3000


class Banner(QFrame):
    remedied = Signal(object)

    def __init__(self, canvas: QWidget, appearance: Appearance) -> None:
        super().__init__(canvas)
        self.setObjectName("banner")
        self.setCursor(Qt.CursorShape.ArrowCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self._canvas, self._appearance = canvas, appearance
        self._told: Message | None = None
        self._leaving = QTimer(self, interval=BRIEF_MS, singleShot=True)
        self._leaving.timeout.connect(self.hide)
        self.text = appearance.label("", wrap=True)
        self.buttons: list[QPushButton] = []
        self._row = QHBoxLayout()
        self._row.addStretch()
        dismiss = appearance.button(tr("Dismiss"))
        dismiss.clicked.connect(self.hide)
        self._row.addWidget(dismiss)
        self._column = QVBoxLayout(self)
        self._column.addWidget(self.text)
        self._column.addLayout(self._row)
        canvas.installEventFilter(self)
        appearance.changed.connect(self._place, Qt.ConnectionType.QueuedConnection)
        self.hide()

    def show_message(self, message: Message | None) -> None:
        if message is None:
            self.hide()
            return
        self._leaving.stop()
        if message.brief:
            self._leaving.start()
        if message == self._told and self.isVisible():
            return
        self._told, remedies = message, message.remedies
        self._appearance.word(self.text, text=message.words)
        for button in self.buttons:
            button.hide()
            button.deleteLater()
        self.buttons = [self._appearance.button(remedy.label, "primary") for remedy in remedies]
        for i, (button, remedy) in enumerate(zip(self.buttons, remedies, strict=True)):
            button.clicked.connect(partial(self._choose, remedy))
            self._row.insertWidget(i, button)
            button.show()
        self.setProperty("calm", message.calm)
        self.style().polish(self)
        self.show()
        self.raise_()
        self._place()

    def _choose(self, remedy: Remedy) -> None:
        self.hide()
        self.remedied.emit(remedy)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place()
        return False

    def _place(self) -> None:
        """At the foot, where it is least in the way of drawing."""
        margin = round(self._appearance.style.px(14))
        self._column.setContentsMargins(margin, margin * 2 // 3, margin, margin * 2 // 3)
        width = min(self._canvas.width() - 2 * margin, round(self._appearance.style.px(760)))
        height = self._column.totalHeightForWidth(width)
        self.setGeometry((self._canvas.width() - width) // 2, self._canvas.height() - height - margin, width, height)
