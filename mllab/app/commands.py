"""The window's commands by name, each with its keys and its place in a menu."""

from collections.abc import Callable

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QMenuBar

from mllab.app.appearance import Appearance
from mllab.text import Words


class Commands:
    def __init__(self, bar: QMenuBar, appearance: Appearance) -> None:
        self.bar, self.appearance = bar, appearance
        self.actions: dict[str, QAction] = {}

    def menu(self, title: Words) -> QMenu:
        """What is added next goes into it."""
        self._menu = self.appearance.word(self.bar.addMenu(""), title=title)
        return self._menu

    def submenu(self, title: Words) -> QMenu:
        return self.appearance.word(self._menu.addMenu(""), title=title)

    def add(
        self, name: str, text: Words, slot: Callable[[], object], *keys: str, checked: bool | None = None
    ) -> QAction:
        action = self.actions[name] = self.appearance.action(self.bar.window(), text, *keys)
        action.setCheckable(checked is not None)
        action.setChecked(bool(checked))
        action.triggered.connect(lambda: slot())
        self._menu.addAction(action)
        return action

    def add_switch(self, name: str, text: Words, slot: Callable[[bool], object], *keys: str, on: bool) -> QAction:
        return self.add(name, text, lambda: slot(self.actions[name].isChecked()), *keys, checked=on)
