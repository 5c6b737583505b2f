"""The user's own code in the window: saving a starter, asking before a file runs, and rerunning it on each save."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtWidgets import QMessageBox

from mllab.app.appearance import Appearance
from mllab.app.files import dialogs
from mllab.app.files.background import BackgroundTask
from mllab.app.panes.code_bar import CodeBar
from mllab.app.panes.panes import Panes
from mllab.app.session import Session
from mllab.documents.experiment import Experiment
from mllab.documents.program import SUFFIX, Program, read_program
from mllab.lessonkit.endings import Ending
from mllab.text import InputError, Words, tr

LOOK_EVERY = 150  # milliseconds. Editors save in too many ways for a watcher to follow; looking never misses one


class OwnCode(QObject):
    def __init__(self, session: Session, panes: Panes, appearance: Appearance) -> None:
        super().__init__(session)
        self._session, self._document, self._panes, self._appearance = session, session.document, panes, appearance
        self.task = BackgroundTask(self)
        self.question: QMessageBox | None = None
        self.bar: CodeBar | None = None
        self._seen: dict[Path, Program | Words] = {}  # at the last look
        self._unreadable: Words = ""
        self._visited: Ending | None = None
        self._timer = QTimer(self, interval=LOOK_EVERY)
        self._timer.timeout.connect(self._look)
        self._document.changed.connect(self._follow)
        session.runs.progressed.connect(self._report)
        self._follow()

    def ask_starter(self, folder: Path) -> None:
        proposal = folder / f"my_{self._session.experiment.lesson.replace('-', '_')}{SUFFIX}"
        dialogs.ask_to_write(self._panes.window(), self._appearance, tr("Write it yourself…"), proposal, self.start)

    def start(self, path: Path) -> None:
        job = partial(_write_starter, path, self._session.experiment.lesson, self._appearance.style.language)
        self.task.start(job, False, lambda _: self.open(path), self._session.report)

    def open(self, path: Path, then: Callable[[], None] = lambda: None) -> None:
        try:
            read_program(path)
        except InputError as error:
            self._session.report(error)
            return
        say, role = self._appearance.say, QMessageBox.ButtonRole
        self.question = box = QMessageBox(self._panes.window())
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setWindowTitle(say(tr("Run this file?")))
        warning = tr(
            "“{name}” is a program, and runs with your rights: it can read, change and delete your files. Run it only "
            "if you wrote it or trust it.\n\nIt will run again each time that it is saved.",
            name=path.name,
        )
        box.setText(say(warning))
        box.addButton(say(tr("Run it")), role.AcceptRole).clicked.connect(partial(self._run, path, then))
        box.setDefaultButton(box.addButton(say(tr("Cancel")), role.RejectRole))
        box.open()

    def _run(self, path: Path, then: Callable[[], None], checked: bool = False) -> None:
        self._session.finish_typing()
        try:
            self._document.apply(self._session.experiment.with_program(read_program(path)), refit=True)
        except InputError as error:
            self._session.report(error)
            return
        self._session.player.go(0)
        then()

    def stop(self) -> None:
        self._document.apply(self._session.experiment.without_programs())

    def _follow(self, *change: object) -> None:
        if any(pane.program for pane in self._session.experiment.panes):
            self._timer.start()
            if self.bar is None:
                self.bar = CodeBar(self._panes.appearance)
                self.bar.stop.clicked.connect(self.stop)
                self._panes.add_footer(self.bar)
            self.bar.show()
            self._report()
        elif self.bar:
            self._timer.stop()
            self.bar.hide()

    def _look(self) -> None:
        """A file must be the same twice running, or it may be half written."""
        now, before = self._session.experiment, self._seen
        self._seen = {pane.program.path: _read(pane.program.path) for pane in now.panes if pane.program}
        steady = {path: found for path, found in self._seen.items() if before.get(path) == found}
        self._unreadable = next((found for found in steady.values() if not isinstance(found, Program)), "")
        for pane in now.panes:
            found = steady.get(pane.program.path) if pane.program else None
            if pane.program and isinstance(found, Program) and found != pane.program:
                self._rerun(now, pane.program, found)
                break
        self._report()

    def _rerun(self, now: Experiment, old: Program, new: Program) -> None:
        """The file is the user's to undo, in their editor."""
        if (old.lesson, old.task) == (new.lesson, new.task):
            panes = [replace(pane, program=new) if pane.program == old else pane for pane in now.panes]
            self._document.become(Experiment.comparing(panes, now.pane), False)
        else:
            self._document.apply(now.without_programs().with_program(new), refit=True)

    def _report(self) -> None:
        runs = self._session.runs
        own = [runner for runner in (runs.runner, *runs.runners) if runner.latest and runner.latest.program]
        if not (own and self.bar and (latest := own[0].latest) and latest.program):
            return
        runner = own[0]
        ending = runner.ending if runner.experiment is latest else None
        self.bar.tell(latest.program.path, runner.progress, ending, self._unreadable)
        if ending and ending is not self._visited and ending.name in ("differs", "error"):
            self._visited = ending
            self._session.player.go(max(runner.steps - 1, 0))


def _read(path: Path) -> Program | Words:
    try:
        return read_program(path)
    except InputError as error:
        return error.message


def _write_starter(path: Path, lesson: str, language: str) -> None:
    from mllab.runs.own.starters import write_starter  # in the background, since it loads the algorithm

    write_starter(path, lesson, language=language)
