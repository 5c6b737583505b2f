"""The toolbar: the data, the drawing tools and the commonest commands, each with an icon beside its word."""

from collections.abc import Mapping

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QToolBar, QToolButton, QWidget

from mllab.app.appearance import Appearance
from mllab.app.canvas.tools import TOOLS
from mllab.app.icons import icon

WORDLESS = ("undo", "redo", "theme")  # everyone knows their icons
# Where the window is too narrow for its size of text, these give up their words, a group at a time.
TERSE = ((), ("language",), ("clear", "fit", "table"), tuple(TOOLS))


class Toolbar(QToolBar):
    def __init__(
        self, actions: Mapping[str, QAction], data: QWidget, swatches: QWidget, brush: QWidget, appearance: Appearance
    ) -> None:
        super().__init__(movable=False)
        self._appearance, self._brush = appearance, brush
        self.buttons: dict[str, QToolButton] = {}
        self.toggleViewAction().setVisible(False)
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        row: tuple[QWidget | str | None, ...] = (
            *(data, None, *TOOLS, None, swatches, brush, None),
            *("undo", "redo", "clear", "fit", "table", gap, "language", "theme"),
        )
        for part in row:
            if part is None:
                self.addSeparator()
            elif isinstance(part, QWidget):
                self.addWidget(part)
            else:
                self._add(part, actions[part])
        self._soon = QTimer(self, interval=0, singleShot=True)  # once the words have been changed
        self._soon.timeout.connect(self._fit)
        appearance.changed.connect(self._restyle)
        self._restyle()

    def _add(self, name: str, action: QAction) -> None:
        action.setIconVisibleInMenu(False)
        button = self.buttons[name] = QToolButton()
        button.setDefaultAction(action)
        button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        button.setObjectName("tool")
        self.iconSizeChanged.connect(button.setIconSize)
        self._show_word(name, name not in WORDLESS)
        self.addWidget(button)

    def _show_word(self, name: str, shown: bool) -> None:
        styles = Qt.ToolButtonStyle
        self.buttons[name].setToolButtonStyle(styles.ToolButtonTextBesideIcon if shown else styles.ToolButtonIconOnly)

    def _restyle(self) -> None:
        style = self._appearance.style
        for name, button in self.buttons.items():
            button.defaultAction().setIcon(icon(name, style.theme))
        self.setIconSize(QSize(1, 1) * round(style.px(18)))
        self._brush.setFixedWidth(round(style.px(60)))
        self._soon.start()

    def _fit(self) -> None:
        for name in self.buttons:
            self._show_word(name, name not in WORDLESS)
        for group in TERSE:
            for name in group:
                self._show_word(name, False)
            if layout := self.layout():
                layout.invalidate()
            if self.sizeHint().width() <= self.width():
                return

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._soon.start()
