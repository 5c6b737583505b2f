"""Every lesson as a picture, by family. It is made when it is first opened, and reads only the pictures in view."""

from collections.abc import Callable
from functools import lru_cache

from PySide6.QtCore import QEvent, QModelIndex, QObject, QPersistentModelIndex, QRectF, QSize, Qt
from PySide6.QtGui import QBrush, QColor, QKeyEvent, QPainter, QPen, QPixmap, QTransform
from PySide6.QtWidgets import (
    QDialog,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QVBoxLayout,
    QWidget,
)

from mllab import catalogue
from mllab.app.appearance import Appearance
from mllab.app.panels.book_menu import FROM_TEXTBOOKS
from mllab.app.panels.widgets import stack
from mllab.app.session import Session
from mllab.lessonkit.about import load_about
from mllab.lessonkit.book_search import begins_a_lesson, book_examples
from mllab.paths import THUMBNAILS
from mllab.plots.text import Align, write
from mllab.scene.marks import Role
from mllab.text import tr

ID = Qt.ItemDataRole.UserRole  # a family's heading has none
PRESET = ID + 1  # of an example from a textbook
TILE, CAPTION, HEADING, PAD = 225, 28, 40, 7  # pixels at 16-pixel text; a tile is at least so wide
SHAPE = 440 / 600  # of a picture
Index = QModelIndex | QPersistentModelIndex


def tile_list() -> QListWidget:
    tiles = QListWidget()
    tiles.setObjectName("gallery")
    tiles.setFlow(QListWidget.Flow.LeftToRight)
    tiles.setWrapping(True)
    tiles.setResizeMode(QListWidget.ResizeMode.Adjust)
    tiles.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
    tiles.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
    tiles.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    tiles.setMouseTracking(True)
    return tiles


class Gallery(QDialog):
    def __init__(self, session: Session, appearance: Appearance, parent: QWidget) -> None:
        super().__init__(parent)
        self._session, self._appearance = session, appearance
        appearance.word(self, windowTitle=tr("Gallery of lessons"))
        self.search = appearance.word(
            QLineEdit(clearButtonEnabled=True),
            placeholderText=tr("Search lessons"),
            accessibleName=tr("Search lessons"),
        )
        self.tiles = appearance.word(tile_list(), accessibleName=tr("Lessons"))
        self.tiles.setItemDelegate(Tile(self.tiles, appearance, thumbnail))
        self.headings: dict[str, QListWidgetItem] = {}
        self.items: dict[str, QListWidgetItem] = {}
        self.examples: list[QListWidgetItem] = []  # from the textbooks that a search names, after their heading
        for family in catalogue.FAMILIES:
            self.headings[family] = QListWidgetItem(self.tiles)
            self.headings[family].setFlags(Qt.ItemFlag.NoItemFlags)
            for entry in (entry for entry in catalogue.ENTRIES if entry.family == family):
                self.items[entry.id] = QListWidgetItem(self.tiles)
                self.items[entry.id].setData(ID, entry.id)
        self.idea = appearance.label("", "muted", wrap=True)
        self.idea.setAlignment(Qt.AlignmentFlag.AlignTop)
        close = appearance.button(tr("Close"))
        layout = QVBoxLayout(self)
        layout.addWidget(stack(self.search, close, across=True))
        layout.addWidget(self.tiles, 1)
        layout.addWidget(self.idea)
        self.setTabOrder(self.search, self.tiles)
        close.clicked.connect(self.reject)
        self.search.textChanged.connect(self._filter)
        self.tiles.itemClicked.connect(self._pick)
        self.tiles.itemEntered.connect(self._describe)
        self.tiles.currentItemChanged.connect(self._describe)
        for widget in (self.search, self.tiles):
            widget.installEventFilter(self)

    def browse(self) -> None:
        """Opens over the window, at the lesson on screen."""
        appearance, over = self._appearance, self.parentWidget() or self
        for family, title in catalogue.FAMILIES.items():
            self.headings[family].setText(appearance.say(title))
        for entry in catalogue.ENTRIES:
            self.items[entry.id].setText(appearance.say(entry.title))
        self.idea.setFixedHeight(round(2 * appearance.style.metrics().lineSpacing()))
        self.tiles.verticalScrollBar().setSingleStep(2 * appearance.style.em)
        self.search.clear()
        self.resize(over.size() * 0.92)
        self.open()
        self.search.setFocus()
        self.tiles.doItemsLayout()
        self.tiles.setCurrentItem(self.items[self._session.experiment.lesson])
        self.tiles.scrollToItem(self.tiles.currentItem(), QListWidget.ScrollHint.PositionAtCenter)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Wherever the focus is, letters search, up and down move, and Enter opens."""
        if not (isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress):
            return False
        key, keys = event.key(), Qt.Key
        sideways = key in (keys.Key_Left, keys.Key_Right) and not self.search.text()
        if key in (keys.Key_Return, keys.Key_Enter) or (watched is self.tiles and key == keys.Key_Space):
            self._pick(self.tiles.currentItem())
        elif watched is self.search and (
            sideways or key in (keys.Key_Up, keys.Key_Down, keys.Key_PageUp, keys.Key_PageDown)
        ):
            self.tiles.setFocus()
            self.tiles.keyPressEvent(event)
        elif watched is self.tiles and (key == keys.Key_Backspace or (event.text() and event.text().isprintable())):
            self.search.setFocus()
            self.search.keyPressEvent(event)
        else:
            return False
        return True

    def _filter(self, query: str) -> None:
        found = catalogue.search(query)
        for entry in catalogue.ENTRIES:
            self.items[entry.id].setHidden(entry not in found)
        for family, heading in self.headings.items():
            heading.setHidden(all(entry.family != family for entry in found))
        self._list_examples(query)
        if self.examples and not begins_a_lesson(query):
            self.tiles.setCurrentItem(self.examples[1])
        else:
            self.tiles.setCurrentRow(self.tiles.row(self.items[found[0].id]) if found else -1)
        if not found and not self.examples:
            self._appearance.word(self.idea, text=tr("No lesson matches."))

    def _list_examples(self, query: str) -> None:
        for item in self.examples:
            self.tiles.takeItem(self.tiles.row(item))
        self.examples = []
        for entry, preset in book_examples(query):
            self.examples.append(item := QListWidgetItem(self._appearance.say(preset.title)))
            item.setData(ID, entry.id)
            item.setData(PRESET, preset.id)
        if self.examples:
            self.examples.insert(0, heading := QListWidgetItem(self._appearance.say(FROM_TEXTBOOKS)))
            heading.setFlags(Qt.ItemFlag.NoItemFlags)
        for row, item in enumerate(self.examples):
            self.tiles.insertItem(row, item)

    def _describe(self, item: QListWidgetItem | None) -> None:
        if item and (lesson := item.data(ID)):
            entry = catalogue.entry(lesson)
            about, preset = load_about(entry), item.data(PRESET)
            said = tr(
                "{name}: {value}", name=entry.title, value=about.preset(preset).note if preset else about.card.idea
            )
            self._appearance.word(self.idea, text=said)

    def _pick(self, item: QListWidgetItem | None) -> None:
        if item and (lesson := item.data(ID)):
            self.accept()
            self._session.open_lesson(lesson, item.data(PRESET))


class Tile(QStyledItemDelegate):
    """A lesson's picture over its name. A heading is as wide as the view, so each family starts a row."""

    def __init__(self, view: QListWidget, appearance: Appearance, picture: Callable[[str, QSize], QPixmap]) -> None:
        super().__init__(view)
        self._view, self._appearance, self._picture = view, appearance, picture

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        px, room = self._appearance.style.px, self._view.viewport().width() - 2
        if not index.data(ID):
            return QSize(room, round(px(HEADING)))
        width = room // max(1, int(room / px(TILE)))
        return QSize(width, round((width - 2 * px(PAD)) * SHAPE + px(PAD + CAPTION + 2)))

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        style, cell = self._appearance.style, QRectF(option.rect)
        theme, pad, radius = style.theme, style.px(PAD), style.px(6)
        if not (lesson := index.data(ID)):
            write(painter, style, cell.adjusted(pad, pad, 0, 0), index.data(), 19, bold=True)
            return
        chosen = bool(option.state & QStyle.StateFlag.State_Selected)
        lit = chosen or bool(option.state & QStyle.StateFlag.State_MouseOver)
        width = round(cell.width() - 2 * pad)
        box = QRectF(round(cell.left() + pad), round(cell.top() + pad), width, round(width * SHAPE))
        ratio = self._view.devicePixelRatioF()
        picture = QBrush(self._picture(lesson, (box.size() * ratio).toSize()))
        picture.setTransform(QTransform(1 / ratio, 0, 0, 1 / ratio, box.left(), box.top()))
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor(theme.accent if lit else theme.line), style.px(3) if chosen else 1))
        painter.setBrush(picture)
        painter.drawRoundedRect(box, radius, radius)
        caption = QRectF(box.left(), box.bottom() + 2, width, style.px(CAPTION))
        write(painter, style, caption, index.data(), 16, Role.ACCENT if lit else Role.INK, chosen, Align.AlignHCenter)
        painter.restore()


@lru_cache(maxsize=40)
def thumbnail(lesson: str, size: QSize) -> QPixmap:
    picture = QPixmap(str(THUMBNAILS / f"{lesson}.webp"))
    return picture.scaled(size, Qt.AspectRatioMode.IgnoreAspectRatio, Qt.TransformationMode.SmoothTransformation)
