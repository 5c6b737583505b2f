"""The window's three columns: lessons over parameters, the picture over the timeline, and the explanation."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy, QSplitter, QTabWidget, QVBoxLayout, QWidget

from mllab.app.panels.widgets import stack
from mllab.app.preferences import Preferences
from mllab.text import tr

LEFT, RIGHT, TABLE, GAP = 230, 343, 370, 6  # pixels at 16-pixel text
LESSONS, LECTURE = 0.44, 0.52  # shares of the left column: the parameters have the rest


class Columns(QWidget):
    def __init__(
        self,
        preferences: Preferences,
        *,
        lessons: QWidget,
        outline: QWidget,
        controls: QWidget,
        panes: QWidget,
        table: QWidget,
        timeline: QWidget,
        explanation: QWidget,
    ) -> None:
        super().__init__()
        self._appearance, self._compact = preferences.appearance, preferences.compact
        self._lessons, self._outline, self._table, self.right = lessons, outline, table, explanation
        self.tabs = QTabWidget(tabBarAutoHide=True, documentMode=True)
        self.tabs.tabBar().setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.tabs.addTab(lessons, "")
        self.left = _splitter(Qt.Orientation.Vertical, self.tabs, controls)
        self.centre = _splitter(Qt.Orientation.Horizontal, panes, table)
        self.centre.setStretchFactor(0, 1)
        self.centre.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        table.hide()
        self._middle = stack(self.centre, timeline)
        self._across = _splitter(Qt.Orientation.Horizontal, self.left, self._middle, explanation)
        self._across.setStretchFactor(1, 1)
        self._layout = QVBoxLayout(self)
        self._layout.addWidget(self._across)
        self._compact.changed.connect(self._name_tabs)

    def show_lessons(self) -> None:
        self.tabs.setCurrentWidget(self._lessons)

    def show_outline(self, shown: bool) -> None:
        """An open lecture has a tab beside the lessons."""
        if shown == (self.tabs.count() == 2):
            return
        if shown:
            self.tabs.setCurrentIndex(self.tabs.addTab(self._outline, ""))
        else:
            self.tabs.removeTab(1)
        self._name_tabs()
        self._share_left()

    def show_table(self, shown: bool) -> None:
        self._table.setVisible(shown)
        width = round(self._appearance.style.px(TABLE))
        self.centre.setSizes([max(self.centre.width() - width, 1), width])

    def share_out(self, width: int) -> None:
        gap = round(self._compact.style.px(GAP))
        for splitter in (self.left, self.centre, self._across):
            splitter.setHandleWidth(gap)
        self._layout.setContentsMargins(gap, gap, gap, gap)
        if layout := self._middle.layout():
            layout.setSpacing(gap)
        left, right = round(self._compact.style.px(LEFT)), round(self._appearance.style.px(RIGHT))
        self._across.setSizes([left, max(width - left - right - 4 * gap, 1), right])
        self._share_left()

    def _share_left(self) -> None:
        share = LECTURE if self.tabs.count() == 2 else LESSONS
        self.left.setSizes([round(10_000 * share), round(10_000 * (1 - share))])

    def _name_tabs(self) -> None:
        for i, name in enumerate((tr("Lessons"), tr("Lecture"))):
            self.tabs.setTabText(i, self._compact.say(name))


def _splitter(direction: Qt.Orientation, *widgets: QWidget) -> QSplitter:
    splitter = QSplitter(direction, childrenCollapsible=False)
    for widget in widgets:
        splitter.addWidget(widget)
    return splitter
