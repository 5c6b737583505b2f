"""The searchable list of lessons, by family."""

from PySide6.QtCore import QEvent, QObject, QSize, Qt
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QLineEdit, QToolButton, QTreeWidget, QTreeWidgetItem

from mllab import catalogue
from mllab.app.appearance import Appearance
from mllab.app.icons import icon
from mllab.app.keys import key_name
from mllab.app.panels.book_menu import FROM_TEXTBOOKS
from mllab.app.panels.gallery import PRESET, Gallery
from mllab.app.panels.widgets import Card, stack
from mllab.app.session import Session
from mllab.documents.experiment import Experiment
from mllab.lessonkit.book_search import begins_a_lesson, book_examples
from mllab.text import tr

ID = Qt.ItemDataRole.UserRole
SEARCH_KEY, GALLERY_KEY = "Ctrl+K", "Ctrl+Shift+K"


class LessonList(Card):
    MARGINS = (6, 6, 3, 4)

    def __init__(self, session: Session, appearance: Appearance) -> None:
        super().__init__(appearance)
        self._session = session
        self.search = appearance.word(
            QLineEdit(),
            placeholderText=tr("Search  {key}", key=key_name(SEARCH_KEY)),
            accessibleName=tr("Search lessons"),
        )
        self.search.setObjectName("search")
        self.search.setClearButtonEnabled(True)
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(self._pick_first)
        self.search.installEventFilter(self)
        self.tree = appearance.word(QTreeWidget(), accessibleName=tr("Lessons"))
        self.tree.setHeaderHidden(True)
        self.tree.setExpandsOnDoubleClick(False)
        self.tree.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.tree.itemClicked.connect(self._pick)
        self.tree.installEventFilter(self)
        self._families = {name: QTreeWidgetItem(self.tree) for name in catalogue.FAMILIES}
        self.items = {entry.id: QTreeWidgetItem(self._families[entry.family]) for entry in catalogue.ENTRIES}
        for name, item in self.items.items():
            item.setData(0, ID, name)
        self.examples = QTreeWidgetItem()  # from the textbooks that a search names
        self.tree.insertTopLevelItem(0, self.examples)
        self.examples.setHidden(True)
        for family in (*self._families.values(), self.examples):
            family.setFlags(Qt.ItemFlag.ItemIsEnabled)
        self.tree.expandAll()
        self.nothing = appearance.label(tr("No lesson matches."), "muted")
        self.gallery: Gallery | None = None
        self.gallery_button = appearance.word(
            QToolButton(),
            text=tr("Gallery"),
            toolTip=tr("{help} Key: {key}", help=tr("See every lesson as a picture."), key=key_name(GALLERY_KEY)),
        )
        self.gallery_button.setObjectName("tool")
        self.gallery_button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.gallery_button.clicked.connect(self.open_gallery)
        for widget in (stack(self.search, self.gallery_button, across=True, spacing=1), self.nothing, self.tree):
            self.box.addWidget(widget)
        self.nothing.hide()
        appearance.changed.connect(self._restyle)
        self._restyle()
        session.document.changed.connect(self._follow)
        self.tree.setCurrentItem(self.items[session.experiment.lesson])

    def _follow(self, before: Experiment, refit: bool) -> None:
        if refit or before.lesson != self._session.experiment.lesson:
            item = self.items[self._session.experiment.lesson]
            self.tree.setCurrentItem(item)
            self.tree.scrollToItem(item)

    def start_search(self) -> None:
        self.search.setFocus()
        self.search.selectAll()

    def open_gallery(self) -> None:
        self.gallery = self.gallery or Gallery(self._session, self.appearance, self.window())
        self._session.player.pause()
        self.gallery.browse()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            if watched is self.search and event.key() == Qt.Key.Key_Down and (found := self._visible()):
                self.tree.setFocus()
                self.tree.setCurrentItem(found[0])
                return True
            if watched is self.tree and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
                self._pick(self.tree.currentItem())
                return True
        return False

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.tree.scrollTo(self.tree.currentIndex(), QTreeWidget.ScrollHint.PositionAtCenter)

    def _restyle(self) -> None:
        self.gallery_button.setIcon(icon("gallery", self.appearance.style.theme))
        self.gallery_button.setIconSize(QSize(1, 1) * self.appearance.style.em)
        self.tree.setIndentation(round(self.appearance.style.px(11)))
        for name, item in self._families.items():
            item.setText(0, self.appearance.say(catalogue.FAMILIES[name]))
            item.setFont(0, self.appearance.style.font(15, bold=True))
        for entry in catalogue.ENTRIES:
            self.items[entry.id].setText(0, self.appearance.say(entry.title))

    def _filter(self, query: str) -> None:
        found = catalogue.search(query)
        for entry in catalogue.ENTRIES:
            self.items[entry.id].setHidden(entry not in found)
        for name, family in self._families.items():
            family.setHidden(all(self.items[e.id].isHidden() for e in catalogue.ENTRIES if e.family == name))
            family.setExpanded(True)
        self._list_examples(query)
        self.nothing.setVisible(not self._visible())

    def _list_examples(self, query: str) -> None:
        say = self.appearance.say
        self.examples.takeChildren()
        for entry, preset in book_examples(query):
            item = QTreeWidgetItem(self.examples, [say(preset.title)])
            item.setData(0, ID, entry.id)
            item.setData(0, PRESET, preset.id)
            item.setToolTip(0, say(tr("{name}: {value}", name=entry.title, value=preset.title)))
        self.examples.setText(0, say(FROM_TEXTBOOKS))
        self.examples.setFont(0, self.appearance.style.font(15, bold=True))
        self.examples.setHidden(not self.examples.childCount())
        self.examples.setExpanded(True)

    def _visible(self) -> list[QTreeWidgetItem]:
        examples = map(self.examples.child, range(self.examples.childCount()))
        return [item for item in (*examples, *self.items.values()) if item and not item.isHidden()]

    def _pick_first(self) -> None:
        query = self.search.text()
        if self.examples.childCount() and not begins_a_lesson(query):
            self._pick(self.examples.child(0))
        elif found := catalogue.search(query):
            self._pick(self.items[found[0].id])

    def _pick(self, item: QTreeWidgetItem | None) -> None:
        if item is None:
            return
        if lesson := item.data(0, ID):
            preset = item.data(0, PRESET)
            self.search.clear()
            self._session.open_lesson(lesson, preset)
        else:
            item.setExpanded(not item.isExpanded())
