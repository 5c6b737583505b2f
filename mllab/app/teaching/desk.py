"""What the lecturer's own screen shows during a presentation: the time, the notes and what comes next."""

from PySide6.QtCore import QElapsedTimer, QLocale, QSize, Qt, QTime, QTimer
from PySide6.QtGui import QHideEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QLabel, QSizePolicy

from mllab.app.appearance import Appearance
from mllab.app.panels.widgets import Card, scrolling, stack
from mllab.app.teaching.lectures import Lectures
from mllab.app.teaching.overview import picture_of_item
from mllab.text import tr


class Desk(Card):
    MARGINS = (18, 12, 18, 12)

    def __init__(self, lectures: Lectures, appearance: Appearance) -> None:
        super().__init__(appearance)
        self._lectures = lectures
        self.setProperty("large", True)
        self.clock, self.elapsed = appearance.label("", "clock"), appearance.label("", "muted")
        self.title, self.next = appearance.label("", "title", wrap=True), appearance.label("", "section", wrap=True)
        self.notes = appearance.label("", "spoken", wrap=True)
        self.notes.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.preview = QLabel()
        self.preview.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.elapsed.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        hint = appearance.label(tr("Presenting. Press Esc or F5 to bring the picture back."), "muted", wrap=True)
        notes = scrolling(stack(self.notes))
        for widget in (stack(self.clock, self.elapsed, across=True), self.title, notes, self.next, self.preview, hint):
            self.box.addWidget(widget, int(widget is notes))
        self._since, self._ticking = QElapsedTimer(), QTimer(self, interval=1000)
        self._ticking.timeout.connect(self._tick)
        self._pictured: object = None
        lectures.changed.connect(self._follow)
        appearance.changed.connect(self._follow)

    def showEvent(self, event: QShowEvent) -> None:
        if not self._since.isValid():  # leaving the presentation for a moment does not set it back
            self._since.start()
        self._ticking.start()
        self._tick()
        self._follow()

    def hideEvent(self, event: QHideEvent) -> None:
        self._ticking.stop()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._follow()

    def _tick(self) -> None:
        self.clock.setText(QLocale.system().toString(QTime.currentTime(), "HH:mm"))
        self.appearance.word(self.elapsed, text=tr("{minutes} min so far", minutes=self._since.elapsed() // 60_000))

    def _follow(self) -> None:
        if not self.isVisible():
            return
        lectures, word, item = self._lectures, self.appearance.word, self._lectures.item
        index = lectures.neighbour(1)
        coming = None if index is None else lectures.items[index]
        place = tr(
            "{number} of {count}: {title}",
            number=lectures.index + 1,
            count=len(lectures.items),
            title=item and item.title,
        )
        word(self.title, text=place if item else "")
        word(self.notes, text=item.notes if item and not lectures.notes_hidden else "")
        word(
            self.next,
            text=tr("Next: {title}", title=coming.title) if coming else tr("This is the last item.") if item else "",
        )
        size, style = QSize(self.height() * 45 // 100, self.height() * 33 // 100), self.appearance.style
        if (pictured := (coming, size, style)) != self._pictured:
            self._pictured = pictured
            self.preview.setVisible(coming is not None)
            if coming:
                self.preview.setPixmap(picture_of_item(coming, size, style))
