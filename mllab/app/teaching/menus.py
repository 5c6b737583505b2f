"""The commands for presenting, comparing, practice and lectures."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QGuiApplication, QScreen
from PySide6.QtWidgets import QMenu

from mllab import catalogue
from mllab.engine.experiment import MOST_PANES
from mllab.text import tr

if TYPE_CHECKING:
    from mllab.app.window import Window


def list_examples(menu: QMenu, window: "Window") -> None:
    for family, title in catalogue.FAMILIES.items():
        window.appearance.word(menu.addAction(""), text=title).triggered.connect(
            partial(window.lectures.open_example, family)
        )


class TeachMenu(QObject):
    def __init__(self, menu: QMenu, add: Callable[..., QAction], window: "Window") -> None:
        super().__init__(menu)
        self._window, presenter, lectures, document = window, window.presenter, window.lectures, window.document
        self._present = add("present", tr("Present"), presenter.toggle, "F5", "Shift+F5", checked=False)
        self.screens = window.appearance.word(menu.addMenu(""), title=tr("Present on"))
        self.screens.aboutToShow.connect(self._list_screens)
        for name, text in (("formula", tr("With the formula")), ("pseudocode", tr("With the pseudocode"))):
            add(f"with-{name}", text, lambda: None, checked=name in presenter.extras).toggled.connect(
                partial(presenter.set_extra, name)
            )
        modes = (("blank", tr("Blank the screen"), "B"), ("spotlight", tr("Spotlight"), "O"), ("pen", tr("Pen"), "I"))
        self._modes = {
            mode: add(mode, text, partial(presenter.switch, mode), key, checked=False) for mode, text, key in modes
        }
        self._wipe = add("wipe", tr("Wipe the ink"), presenter.overlay.wipe, "X")
        menu.addSeparator()
        self._add_pane = add(
            "add-pane",
            tr("Compare: add a pane"),
            lambda: document.apply(document.experiment.with_another_pane()),
            "Ctrl+N",
        )
        self._compared = [
            add("next-pane", tr("Go to the next pane"), self._next_pane, "F6"),
            add(
                "close-pane", tr("Close this pane"), lambda: window.panes.close_pane(document.experiment.pane), "Ctrl+W"
            ),
        ]
        menu.addSeparator()
        add(
            "practice", tr("Practice"), lambda: window.practice.switch(not window.panes.practising), "F7", checked=False
        )
        add("worksheet", tr("Export a worksheet…"), window.exports.ask_worksheet)
        menu.addSeparator()
        add("add-item", tr("Add this view to the lecture"), lectures.add, "Ctrl+M")
        self._lectured = [
            add("next-item", tr("Next item"), partial(lectures.turn, 1), "Ctrl+Right", "Ctrl+PgDown"),
            add("previous-item", tr("Previous item"), partial(lectures.turn, -1), "Ctrl+Left", "Ctrl+PgUp"),
            add("close-lecture", tr("Close the lecture"), lectures.close),
        ]
        for signal in (presenter.changed, lectures.changed, document.changed):
            signal.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        window, panes = self._window, len(self._window.document.experiment.panes)
        presenting = window.presenter.place is not None
        self._present.setChecked(presenting)
        for mode, action in self._modes.items():
            action.setChecked(window.presenter.overlay.mode == mode)
        for actions, enabled in (
            ([*self._modes.values(), self._wipe], presenting),
            ([self._add_pane], panes < MOST_PANES),
            (self._compared, panes > 1),
            (self._lectured, window.lectures.lecture is not None),
        ):
            for action in actions:
                action.setEnabled(enabled)

    def _next_pane(self) -> None:
        document = self._window.document
        document.activate((document.experiment.pane + 1) % len(document.experiment.panes))
        self._window.canvas.setFocus()

    def _list_screens(self) -> None:
        self.screens.clear()
        for i, screen in enumerate(QGuiApplication.screens(), 1):
            text = f"{i}  {screen.name()}  {screen.size().width()}×{screen.size().height()}"
            self._window.appearance.word(self.screens.addAction(""), text=text).triggered.connect(
                partial(self._pick, screen)
            )

    def _pick(self, screen: QScreen) -> None:
        if self._window.settings:
            self._window.settings.setValue("screen", screen.name())
        self._window.presenter.begin(screen)
