"""The commands for presenting, comparing, practice and lectures."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtGui import QGuiApplication

from mllab.app.assignments.office import Office
from mllab.app.commands import Commands
from mllab.app.panes.panes import Panes
from mllab.app.practice.practice import Practice
from mllab.app.session import Session
from mllab.app.teaching.lectures import Lectures
from mllab.app.teaching.presenter import Presenter
from mllab.app.teaching.strip import list_pins
from mllab.documents.experiment import MOST_PANES
from mllab.text import tr


class TeachMenu(QObject):
    def __init__(
        self,
        commands: Commands,
        session: Session,
        panes: Panes,
        presenter: Presenter,
        lectures: Lectures,
        practice: Practice,
        ask_worksheet: Callable[[], None],
        office: Office,
    ) -> None:
        super().__init__(commands.bar)
        menu, add, document = commands.menu(tr("Teach")), commands.add, panes.tool_state.document
        self._document, self._panes, self._presenter, self._lectures = document, panes, presenter, lectures
        self._appearance, self._runs = commands.appearance, session.runs
        self._present = add("present", tr("Present"), presenter.toggle, "F5", "Shift+F5", checked=False)
        self.screens = commands.submenu(tr("Present on"))
        self.screens.aboutToShow.connect(self._list_screens)
        for name, text in (("formula", tr("With the formula")), ("pseudocode", tr("With the pseudocode"))):
            commands.add_switch(f"with-{name}", text, partial(presenter.set_extra, name), on=name in presenter.extras)
        self._strip = add("strip", tr("Pinned parameters"), presenter.toggle_strip, "K", checked=False)
        self.pins = commands.submenu(tr("Pin"))
        self.pins.aboutToShow.connect(partial(list_pins, self.pins, session, commands.appearance))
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
        self._line_up = commands.add_switch("line-up", tr("Line up by round"), self._runs.line_up, "F8", on=False)
        self._compared = [
            self._line_up,
            add("next-pane", tr("Go to the next pane"), self._next_pane, "F6"),
            add("close-pane", tr("Close this pane"), lambda: panes.close_pane(document.experiment.pane), "Ctrl+W"),
        ]
        menu.addSeparator()
        asking = commands.add_switch("practice", tr("Practice"), practice.switch, "F7", on=False)
        performing = commands.add_switch("perform", tr("You be the algorithm"), practice.perform, "Shift+F7", on=False)
        practice.switched.connect(lambda: asking.setChecked(session.runs.practising and not practice.performing))
        practice.switched.connect(lambda: performing.setChecked(practice.performing))
        add("worksheet", tr("Export a worksheet…"), ask_worksheet)
        add("assign", tr("Set an assignment…"), office.ask_to_set)
        add("grade", tr("Mark an assignment…"), office.ask_to_mark)
        menu.addSeparator()
        add("add-item", tr("Add this view to the lecture"), lectures.add, "Ctrl+M")
        add("add-slide", tr("Add a slide to the lecture"), lectures.add_slide, "Ctrl+Shift+M")
        self._lectured = [
            add("overview", tr("Overview of the lecture"), presenter.open_overview, "J"),
            add("next-item", tr("Next item"), partial(lectures.turn, 1), "Ctrl+Right", "Ctrl+PgDown"),
            add("previous-item", tr("Previous item"), partial(lectures.turn, -1), "Ctrl+Left", "Ctrl+PgUp"),
            add("close-lecture", tr("Close the lecture"), lectures.close),
        ]
        for signal in (presenter.changed, lectures.changed, document.changed, session.restored):
            signal.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        panes = len(self._document.experiment.panes)
        presenting = self._presenter.place is not None
        self._present.setChecked(presenting)
        self._strip.setChecked(self._presenter.strip.isVisible())
        self._line_up.setChecked(self._runs.by_round)
        for mode, action in self._modes.items():
            action.setChecked(self._presenter.overlay.mode == mode)
        for actions, enabled in (
            ([*self._modes.values(), self._wipe, self._strip], presenting),
            ([self._add_pane], panes < MOST_PANES),
            (self._compared, panes > 1),
            (self._lectured, self._lectures.lecture is not None),
        ):
            for action in actions:
                action.setEnabled(enabled)

    def _next_pane(self) -> None:
        document = self._document
        document.activate((document.experiment.pane + 1) % len(document.experiment.panes))
        self._panes.canvas.setFocus()

    def _list_screens(self) -> None:
        self.screens.clear()
        for i, screen in enumerate(QGuiApplication.screens(), 1):
            text = f"{i}  {screen.name()}  {screen.size().width()}×{screen.size().height()}"
            self._appearance.word(self.screens.addAction(""), text=text).triggered.connect(
                partial(self._presenter.pick, screen)
            )
