"""All of a lecture's items as pictures, to jump to any. It shows no notes, so the class may see it."""

from PySide6.QtCore import QEvent, QObject, QRectF, QSize, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QPainter, QPixmap
from PySide6.QtWidgets import QDialog, QListWidgetItem, QVBoxLayout, QWidget

from mllab.app.appearance import Appearance
from mllab.app.panels.gallery import ID, Tile, thumbnail, tile_list
from mllab.app.teaching.lectures import Lectures
from mllab.documents.lecture import Item
from mllab.plots.slide import paint_slide
from mllab.plots.style import Style
from mllab.scene.marks import Role
from mllab.text import tr

PAUSE = 700  # milliseconds after a digit, in which another may follow


def picture_of_item(item: Item, size: QSize, style: Style) -> QPixmap:
    """A slide itself, or the gallery's picture of the lesson."""
    if item.work:
        return thumbnail(item.work.experiment.lesson, size)
    picture = QPixmap(size)
    picture.fill(style.colour(Role.PAPER))
    if item.slide is not None and not picture.isNull():
        with QPainter(picture) as painter:
            paint_slide(painter, style, QRectF(picture.rect()), item.title, item.slide, lambda latex: None)
    return picture


class Dial(QObject):
    """Digits typed in a row name an item."""

    def __init__(self, lectures: Lectures) -> None:
        super().__init__(lectures)
        self._lectures, self._number = lectures, 0
        self._pause = QTimer(self, interval=PAUSE, singleShot=True)
        self._pause.timeout.connect(self._go)

    def press(self, digit: int) -> None:
        self._number = 10 * self._number + digit
        if 10 * self._number > len(self._lectures.items):  # no further digit could make an item's number
            self._go()
        else:
            self._pause.start()

    def _go(self) -> None:
        number, self._number = self._number, 0
        self._pause.stop()
        self._lectures.go(number - 1)


class Overview(QDialog):
    def __init__(self, lectures: Lectures, dial: Dial, appearance: Appearance, over: QWidget) -> None:
        super().__init__(over)
        self._lectures, self._dial = lectures, dial
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        appearance.word(self, windowTitle=tr("Overview of the lecture"))
        self.tiles = appearance.word(tile_list(), accessibleName=tr("Lecture"))

        def picture(row: str, size: QSize) -> QPixmap:
            return picture_of_item(lectures.items[int(row)], size, appearance.style)

        self.tiles.setItemDelegate(Tile(self.tiles, appearance, picture))
        for i, item in enumerate(lectures.items):
            QListWidgetItem(f"{i + 1}  {appearance.say(item.title)}", self.tiles).setData(ID, str(i))
        self.tiles.setCurrentRow(max(lectures.index, 0))
        self.tiles.itemClicked.connect(self._pick)
        self.tiles.installEventFilter(self)
        lectures.changed.connect(self.accept)
        QVBoxLayout(self).addWidget(self.tiles)
        self.resize(over.size() * 0.92)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not (isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress):
            return False
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._pick()
        elif event.text().isdecimal():
            self._dial.press(int(event.text()))
        else:
            return False
        return True

    def _pick(self) -> None:
        self._lectures.go(self.tiles.currentRow())
