"""Text that breaks into lines in a narrow column, on widgets that Qt would clip."""

import re

from PySide6.QtCore import QEvent, QObject, QRect, QSize, Qt, Signal
from PySide6.QtGui import QFocusEvent, QFontMetrics, QHideEvent, QKeyEvent, QPaintEvent, QPalette, QResizeEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QComboBox,
    QLabel,
    QSizePolicy,
    QStyle,
    QStyleOptionComboBox,
    QStylePainter,
    QTextEdit,
)

from mllab.app.appearance import Appearance
from mllab.app.panels.widgets import Combo
from mllab.text import Words

MOST_LINES = 3
_REFITTING = (QEvent.Type.Resize, QEvent.Type.FontChange)
# A line may end after a space, a hyphen, an underscore or any Chinese character.
_PIECE = re.compile(r"[\u3400-\u9fff][，。、：；）]?\s*|[^\s_\-\u3400-\u9fff]+[_-]*\s*|[_-]+\s*")


def wrapped(text: str, metrics: QFontMetrics, width: int) -> str:
    """Broken between words where it can be. Only a user's very long name is cut short."""
    text = " ".join(text[:400].split())
    if metrics.horizontalAdvance(text) <= width:
        return text
    lines = [""]
    for word in _PIECE.findall(text):
        for piece in [word] if metrics.horizontalAdvance(word.rstrip()) <= width else word:
            full = metrics.horizontalAdvance((lines[-1] + piece).rstrip()) > width
            if full and lines[-1] and len(lines) < MOST_LINES:
                lines.append("")
            lines[-1] += piece
    return "\n".join(metrics.elidedText(line.strip(), Qt.TextElideMode.ElideRight, width + 1) for line in lines)


class Caption(QObject):
    """Keeps the words of a label or a button in the current language, and within its width."""

    def __init__(self, widget: QLabel | QAbstractButton, appearance: Appearance, margin: float = 0) -> None:
        """`margin` is what the widget needs beside its text."""
        super().__init__(widget)
        self.widget, self._appearance, self._margin = widget, appearance, margin
        self._words: Words = ""
        widget.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        widget.installEventFilter(self)
        appearance.changed.connect(self._fit)

    def say(self, words: Words) -> None:
        self._words = words
        self._fit()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in _REFITTING:
            self._fit()
        return False

    def _fit(self) -> None:
        room = self.widget.width() - round(self._appearance.style.px(self._margin))
        text = wrapped(self._appearance.say(self._words), self.widget.fontMetrics(), max(room, 20))
        self.widget.setText(text if isinstance(self.widget, QLabel) else text.replace("&", "&&"))


class WrappingCombo(Combo):
    """It grows taller for a choice that is too long for one line."""

    def __init__(self) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.currentTextChanged.connect(self.updateGeometry)

    def _field(self) -> QRect:
        self.initStyleOption(option := QStyleOptionComboBox())
        parts = QStyle.ComplexControl.CC_ComboBox, option, QStyle.SubControl.SC_ComboBoxEditField
        return self.style().subControlRect(*parts, self)

    @property
    def shown(self) -> str:
        return wrapped(self.currentText(), self.fontMetrics(), max(self._field().width(), 20))

    def natural_width(self) -> int:
        """At which its choices take one line each. Of a long list, the first stand for the rest."""
        texts = [self.currentText(), *(self.itemText(i) for i in range(min(self.count(), 40)))]
        return max(map(self.fontMetrics().horizontalAdvance, texts)) + self.width() - self._field().width() + 1

    def sizeHint(self) -> QSize:
        return super().sizeHint() + QSize(0, self.shown.count("\n") * self.fontMetrics().lineSpacing())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.updateGeometry()

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self.setAttribute(Qt.WidgetAttribute.WA_UnderMouse, False)  # or it is lit when the next lesson takes it over

    def paintEvent(self, event: QPaintEvent) -> None:
        self.initStyleOption(option := QStyleOptionComboBox())
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, option)
            painter.setPen(self.palette().color(QPalette.ColorRole.Text))
            painter.drawText(self._field(), Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip, self.shown)

    def showPopup(self) -> None:
        widest = min(self.view().sizeHintForColumn(0), 30 * self.fontMetrics().height())
        self.view().setMinimumWidth(widest + 24)
        QComboBox.showPopup(self)


class WrappingEntry(QTextEdit):
    """One line of text, on as many rows as it needs. It answers to the names of a QLineEdit."""

    editingFinished = Signal()

    def __init__(self) -> None:
        super().__init__(acceptRichText=False, tabChangesFocus=True)
        self.setObjectName("line")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.document().setDocumentMargin(2)
        self.document().documentLayout().documentSizeChanged.connect(self.updateGeometry)

    def text(self) -> str:
        return " ".join(self.toPlainText().splitlines())

    def setText(self, text: str) -> None:
        if text != self.toPlainText():
            self.setPlainText(text)
        self.setModified(False)

    def isModified(self) -> bool:
        return self.document().isModified()

    def setModified(self, modified: bool) -> None:
        self.document().setModified(modified)

    def sizeHint(self) -> QSize:
        metrics, margins = self.fontMetrics(), self.contentsMargins()
        hint = wrapped(self.placeholderText(), metrics, max(self.viewport().width() - 4, 20)) * (not self.text())
        height = max(self.document().size().height(), (hint.count("\n") + 1) * metrics.lineSpacing() + 4)
        return QSize(40, round(min(height, 10 * metrics.lineSpacing())) + margins.top() + margins.bottom())

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.editingFinished.emit()
        else:
            super().keyPressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.editingFinished.emit()
