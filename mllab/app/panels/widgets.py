"""Small pieces that the panels share."""

from itertools import pairwise

from PySide6.QtCore import QEvent, QObject, QPointF, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter, QPaintEvent, QPen, QWheelEvent
from PySide6.QtWidgets import (
    QAbstractScrollArea,
    QApplication,
    QBoxLayout,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLineEdit,
    QPlainTextEdit,
    QScrollArea,
    QSlider,
    QTextEdit,
    QVBoxLayout,
    QWidget,
)

from mllab.app.appearance import Appearance
from mllab.text import Words
from mllab.text.messages import Joined


class Card(QFrame):
    """A rounded panel whose margins follow the size of the text."""

    MARGINS = (8, 6, 8, 6)  # left, top, right, bottom

    def __init__(self, appearance: Appearance, across: bool = False) -> None:
        super().__init__()
        self.setObjectName("card")
        self.appearance = appearance
        self.box: QBoxLayout = QHBoxLayout(self) if across else QVBoxLayout(self)
        appearance.changed.connect(self._space)
        self._space()

    def _space(self) -> None:
        self.box.setContentsMargins(*(round(self.appearance.style.px(margin)) for margin in self.MARGINS))
        self.box.setSpacing(round(self.appearance.style.px(4)))


def stack(*widgets: QWidget, across: bool = False, spacing: int = 4) -> QWidget:
    holder = QWidget()
    holder.setObjectName("plain")
    layout = QHBoxLayout(holder) if across else QVBoxLayout(holder)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(spacing)
    for widget in widgets:
        layout.addWidget(widget)
    return holder


class MoreBelow(QWidget):
    """Fades the foot of a scrolling area under an arrow, for as long as there is more to scroll to."""

    def __init__(self, area: QAbstractScrollArea) -> None:
        super().__init__(area)
        self._area = area
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        area.verticalScrollBar().rangeChanged.connect(self._place)
        area.verticalScrollBar().valueChanged.connect(self._place)
        area.viewport().installEventFilter(self)
        self.hide()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place()
        return False

    def _place(self) -> None:
        bar, view = self._area.verticalScrollBar(), self._area.viewport().geometry()
        height = self.fontMetrics().height()
        self.setGeometry(view.left(), view.bottom() + 1 - height, view.width(), height)
        self.setVisible(bar.value() < bar.maximum())
        self.raise_()

    def paintEvent(self, event: QPaintEvent) -> None:
        palette, height = self.palette(), self.height()
        paper = palette.alternateBase().color()
        fade = QLinearGradient(0, 0, 0, 0.7 * height)
        fade.setColorAt(0, QColor(paper.red(), paper.green(), paper.blue(), 0))
        fade.setColorAt(1, paper)
        tip, arm = QPointF(self.width() / 2, height - 2), 0.25 * height
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), fade)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(palette.windowText(), height / 10, c=Qt.PenCapStyle.RoundCap))
            painter.drawPolyline([tip + QPointF(-arm, -arm), tip, tip + QPointF(arm, -arm)])


def scrolling(content: QWidget | None = None) -> QScrollArea:
    area = QScrollArea()
    MoreBelow(area)
    area.setWidgetResizable(True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.viewport().setObjectName("plain")
    if content:
        area.setWidget(content)
    return area


def finish_typing() -> None:
    """Every editor takes its text up as it loses the focus."""
    if isinstance(entry := QApplication.focusWidget(), QLineEdit | QPlainTextEdit | QTextEdit):
        entry.clearFocus()
        if entry.isVisible():
            entry.setFocus()


def tab_after(anchor: QWidget, *groups: QWidget) -> None:
    """Tab visits widgets in the order of their making, which for those made late is not the order on screen."""
    policy = anchor.focusPolicy()
    anchor.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # Qt orders only widgets that can have the focus
    widgets = [widget for group in groups for widget in (group, *group.findChildren(QWidget))]
    stops = [w for w in widgets if w.focusPolicy() & Qt.FocusPolicy.TabFocus and w.window() is anchor.window()]
    for before, after in pairwise([anchor, *(w for w in stops if not w.focusProxy())]):
        QWidget.setTabOrder(before, after)
    anchor.setFocusPolicy(policy)


class Slider(QSlider):
    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling a panel must not change what it passes over


class Combo(QComboBox):
    def __init__(self) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(4)
        self.setMaxVisibleItems(16)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def showPopup(self) -> None:
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 24)
        super().showPopup()


class Fold(QWidget):
    """A heading that opens and closes what is under it."""

    def __init__(self, appearance: Appearance, title: Words, body: QWidget, is_open: bool = False) -> None:
        super().__init__()
        self._appearance, self._title, self._body = appearance, title, body
        self.button = appearance.button("", "fold")
        self.button.setCheckable(True)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        layout.addWidget(self.button)
        layout.addWidget(body)
        self.button.toggled.connect(self._show)
        self.button.setChecked(is_open)
        self._show(is_open)

    def _show(self, is_open: bool) -> None:
        self._appearance.word(self.button, text=with_arrow(self._title, is_open))
        self._body.setVisible(is_open)


def with_arrow(title: Words, is_open: bool = False) -> Words:
    return Joined(("▾" if is_open else "▸", title), (" ", " "))
