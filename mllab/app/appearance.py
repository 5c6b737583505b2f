"""The window's style, and the means to change language, theme and size while it is open."""

import html
from dataclasses import replace
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QLabel, QPushButton, QWidget

from mllab.app.keys import shortcut
from mllab.plots.style import Style
from mllab.text import Words

T = TypeVar("T", bound=QObject)
WORDS = "words"  # the Qt property that holds an object's untranslated text


class Appearance(QObject):
    changed = Signal()

    def __init__(self, style: Style, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.style = style

    def change(self, **changes: Any) -> None:
        style = replace(self.style, **changes)
        if style != self.style:
            self.style = style
            self.changed.emit()

    def say(self, words: object) -> str:
        return self.style.say(words)

    def word(self, target: T, **words: Words) -> T:
        """Set text properties (text, title, toolTip, …) now, and again whenever the language changes."""
        target.setProperty(WORDS, _Held({**_held(target), **words}))
        self._apply(target)
        return target

    def retranslate(self, root: QObject) -> None:
        for target in (root, *root.findChildren(QObject)):
            self._apply(target)

    def _apply(self, target: QObject) -> None:
        for name, words in _held(target).items():
            text = self.say(words)
            if name == "toolTip":
                text = plain_tip(text)
            elif name in ("text", "title") and not isinstance(target, QLabel):
                text = text.replace("&", "&&")
            target.setProperty(name, text)

    def label(self, text: Words, role: str = "", wrap: bool = False) -> QLabel:
        label = QLabel()
        label.setTextFormat(Qt.TextFormat.PlainText)
        label.setObjectName(role)
        label.setWordWrap(wrap)
        return self.word(label, text=text)

    def button(self, text: Words, role: str = "") -> QPushButton:
        button = QPushButton()
        button.setObjectName(role)
        button.setAutoDefault(False)
        button.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # after a click, Space still plays and pauses
        return self.word(button, text=text)

    def action(self, parent: QWidget, text: Words, *keys: str) -> QAction:
        action = self.word(QAction(parent), text=text)
        action.setShortcuts([shortcut(key) for key in keys])
        parent.addAction(action)
        return action


def plain_tip(text: str) -> str:
    """Qt reads a tooltip as HTML if it looks like it, so make it so."""
    return f"<p>{html.escape(text)}</p>" if text else ""


class _Held:
    """Keeps a dict of messages from being converted on its way through a Qt property."""

    def __init__(self, words: dict[str, Words]) -> None:
        self.words = words


def _held(target: QObject) -> dict[str, Words]:
    held = target.property(WORDS)
    return held.words if isinstance(held, _Held) else {}
