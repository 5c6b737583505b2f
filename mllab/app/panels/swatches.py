"""Picks the class that the tools draw with."""

from functools import partial

import numpy as np
from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QHBoxLayout, QMenu, QToolButton, QWidget

from mllab.app.appearance import Appearance
from mllab.app.canvas.gestures import ToolState
from mllab.app.icons import class_icon
from mllab.data.edits import class_names
from mllab.text import Words, tr

SHOWN, LISTED = 5, 40


class Swatches(QWidget):
    picked = Signal()

    def __init__(self, tool_state: ToolState, appearance: Appearance) -> None:
        super().__init__()
        self._tool_state, self._appearance = tool_state, appearance
        self._labels: list[int] = []
        self._state: tuple[object, ...] | None = None
        self.buttons = [QToolButton() for _ in range(SHOWN)]
        self.more = appearance.word(
            QToolButton(), text="+", toolTip=tr("More classes"), accessibleName=tr("More classes")
        )
        self._menu = QMenu(self)
        self._menu.aboutToShow.connect(self._fill_menu)
        self.more.setMenu(self._menu)
        self.more.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        for i, button in enumerate(self.buttons):
            button.setCheckable(True)
            button.clicked.connect(partial(self._clicked, i))
        for button in (*self.buttons, self.more):
            button.setObjectName("swatch")
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            layout.addWidget(button)
        tool_state.document.changed.connect(self._follow)
        appearance.changed.connect(self._show)
        self._show()

    def pick(self, label: int) -> None:
        self._tool_state.label, self._state = label, None
        self._show()
        self.picked.emit()

    def pick_unused(self) -> None:
        """The first class that has no points."""
        sizes = np.bincount(self._tool_state.data.labels + 1, minlength=len(self._tool_state.data.classes) + 2)[1:]
        self.pick(int(np.argmin(sizes > 0)))

    def _follow(self, before: object, refit: bool) -> None:
        if refit and self._tool_state.label > max(SHOWN, len(self._tool_state.data.classes)):
            self._tool_state.label = 0
        self._show()

    def _name(self, label: int) -> Words:
        return (
            tr("No class")
            if label < 0
            else tr("Class {name}", name=class_names(self._tool_state.data, label + 1)[label])
        )

    def _show(self) -> None:
        current, style = self._tool_state.label, self._appearance.style
        state = (current, style, self._tool_state.data.classes[:LISTED])
        if state == self._state:
            return
        restyled, self._state = self._state is None or self._state[:2] != state[:2], state
        self._labels = [*range(SHOWN - 1), SHOWN - 1 if 0 <= current < SHOWN else current]
        for button, label in zip(self.buttons, self._labels, strict=True):
            if restyled:
                button.setIcon(class_icon(label, style.theme))
                button.setIconSize(QSize(1, 1) * round(style.px(20)))
            button.setChecked(label == current)
            self._appearance.word(button, toolTip=self._name(label), accessibleName=self._name(label))

    def _clicked(self, index: int) -> None:
        self.pick(self._labels[index])

    def _fill_menu(self) -> None:
        self._menu.clear()
        self._appearance.word(self._menu.addAction(""), text=tr("New class")).triggered.connect(self.pick_unused)
        for label in range(-1, min(len(self._tool_state.data.classes), LISTED)):
            action = self._menu.addAction(class_icon(label, self._appearance.style.theme), "")
            self._appearance.word(action, text=self._name(label)).triggered.connect(partial(self.pick, label))
