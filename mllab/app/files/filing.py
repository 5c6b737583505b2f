"""The File menu's work. Whatever goes wrong here, the open experiment stays as it was."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import cast

from PySide6.QtCore import QMimeData, QSettings, QTimer

from mllab import catalogue
from mllab.app.appearance import Appearance
from mllab.app.files import dialogs
from mllab.app.files.autosave import BROWSED, Autosave
from mllab.app.files.background import SMALL, BackgroundTask, Problem
from mllab.app.files.intake import PICTURES, Intake, is_small
from mllab.app.files.progress_strip import ProgressStrip
from mllab.app.files.safekeeping import Safekeeping
from mllab.app.own_code import OwnCode
from mllab.app.panes.panes import Panes
from mllab.app.session import Message, Session
from mllab.app.teaching.lectures import Lectures, Place
from mllab.documents.experiment import Experiment
from mllab.documents.lecture import Lecture, open_file, store
from mllab.documents.program import WITHOUT_CODE, is_program
from mllab.documents.saved import SUFFIX, Saved
from mllab.text import InputError, Words, tr

RECENT, LECTURES = 10, "lectures"


class Files(Intake):
    def __init__(
        self, session: Session, lectures: Lectures, appearance: Appearance, settings: QSettings | None, over: Panes
    ) -> None:
        super().__init__(session, appearance, over)
        self._lectures, self._settings = lectures, settings
        self.writing = BackgroundTask(self)
        self.writing_strip = ProgressStrip(self.writing, appearance, over)
        self.own_code = OwnCode(session, over, appearance)
        self.autosave: Autosave | None = None
        self.path: Path | None = None  # of the experiment, once it has been opened or saved
        self.home: Path | None = None
        self.open_elsewhere: Callable[[Path], bool] = lambda path: False  # takes what has a window of its own
        self._on_disk = self._document.experiment  # closing on this loses nothing
        self._keeping = Safekeeping(session, lectures)
        self._document.changed.connect(self._follow)
        self._lectures.changed.connect(self._show_title)

    def begin(self, home: Path, file: Path | None, lesson: str | None) -> None:
        """Open what was asked for, or else come back to the work as it was left."""
        self.home = home
        self.autosave = self._keeping.autosave = Autosave(
            home / "autosave",
            self._session.snapshot,
            lambda: bool(self._keeping.at_risk(self._session.experiment)),
            self,
        )
        self._lectures.autosave = lectures = Autosave(
            home / "autosave" / LECTURES, self._lectures.snapshot, lambda: self._lectures.unsaved, self
        )
        for autosave in (self.autosave, lectures):
            autosave.failed.connect(self._cannot_autosave)
        self._session.viewed.connect(self._touch)
        if file:
            self.open(file, lesson)
        elif not lesson and (place := self._lectures.stored_place()) and (last := lectures.unclaimed()):
            self.recover(last, partial(self._come_back, place))
        elif not lesson:
            self._come_back(None)

    def _come_back(self, place: Place | None) -> None:
        """To the lecture's item, if that was on screen, and otherwise to the last work."""
        if not (place and self._lectures.resume(place)) and self.autosave and (last := self.autosave.unclaimed()):
            self.recover(last)

    # Opening

    def ask_open(self) -> None:
        dialogs.ask_to_open(self._top, self._appearance, self.folder(), self.open)

    def ask_open_code(self) -> None:
        dialogs.ask_to_open(self._top, self._appearance, self.folder(), self.open, dialogs.PYTHON)

    def open(self, path: Path, lesson: str | None = None) -> None:
        wants_pictures = catalogue.entry(self._document.experiment.lesson).opens == PICTURES
        if path.is_dir() and (wants_pictures or path in self.recent()):
            self.open_pictures(path)
        elif self.open_elsewhere(path):
            return
        elif is_program(path):
            self.own_code.open(path, partial(self.remember, path))
        elif path.suffix.lower() == SUFFIX:
            self._read(
                partial(open_file, path), is_small(path), partial(self._opened, path, lesson), self._session.report
            )
        else:
            self._open_data(path)

    def recover(self, path: Path, then: Callable[[], None] | None = None) -> None:
        def done(work: Saved | Lecture) -> None:
            self._recovered(path, work)
            if then:
                then()

        self._read(partial(open_file, path), is_small(path), done, self._session.report)

    def ask_earlier(self) -> None:
        if self.autosave:
            dialogs.ask_to_open(self._top, self._appearance, self.autosave.folder, self.open)

    def accepts(self, mime: QMimeData) -> bool:
        return any(url.isLocalFile() for url in mime.urls()) or (mime.hasText() and not mime.hasUrls())

    def _opened(self, path: Path, lesson: str | None, saved: Saved | Lecture) -> None:
        self._put_aside()
        if isinstance(saved, Lecture):
            self.remember(path)
            self._lectures.open(saved, path)
            return
        if lesson and lesson != saved.experiment.lesson:
            saved = Saved(replace(saved.experiment, own_data=True).with_lesson(lesson))
        self._session.restore(saved)
        self._saved_as(path, saved.experiment)

    def _recovered(self, path: Path, saved: Saved | Lecture) -> None:
        made = path.parent.name != BROWSED
        if isinstance(saved, Lecture):
            self._lectures.open(saved, show=False)
            self._lectures.saved_as(None, None if made else saved)
        else:
            self._put_aside()
            self._session.restore(saved)
            if made:
                self._keeping.recovered(saved.experiment)
        if autosave := self._lectures.autosave if isinstance(saved, Lecture) else self.autosave:
            autosave.resume(path)

    def _put_aside(self) -> None:
        """Other work is about to take this one's place. Save will no longer write over this one's file."""
        self._session.finish_typing()
        if self._document.experiment != self._on_disk and not self._lectures.on_item:
            self._keeping.shelve(self._session.snapshot())
        self.path = None

    # Writing

    def save(self) -> None:
        """The lecture if one is open, and otherwise the experiment."""
        lecturing = self._lectures.lecture is not None
        if path := self._lectures.path if lecturing else self.path:
            (self.save_lecture if lecturing else self.save_as)(path)
        else:
            self.ask_save()

    def ask_save(self) -> None:
        if self._lectures.lecture is None:
            self.ask_save_view()
        else:
            proposal = self._lectures.path or self.folder() / f"lecture{SUFFIX}"
            dialogs.ask_to_write(self._top, self._appearance, tr("Save as…"), proposal, self.save_lecture)

    def ask_save_view(self) -> None:
        self._ask_where(tr("Save as…"), SUFFIX, self.save_as)

    def save_lecture(self, path: Path) -> None:
        self._session.finish_typing()
        lecture, work = self._lectures.whole, self._lectures.snapshot()

        def done(result: None) -> None:
            self.remember(path)
            self._lectures.saved_as(path, lecture)

        self._write(partial(store, path, work), work.cells < SMALL, done, cancellable=False)

    def save_as(self, path: Path) -> None:
        self._session.finish_typing()
        work = self._session.snapshot()
        small = work.experiment.data.cells < SMALL
        if any(pane.program for pane in work.experiment.panes):
            self._session.tell(Message(WITHOUT_CODE, calm=True, brief=True))
        self._write(
            partial(store, path, work), small, lambda _: self._saved_as(path, work.experiment), cancellable=False
        )

    def _ask_where(self, title: Words, ending: str, chosen: Callable[[Path], None]) -> None:
        stem = self.path.stem if self.path else self._document.experiment.lesson
        dialogs.ask_to_write(self._top, self._appearance, title, self.folder() / (stem + ending), chosen)

    def _write(
        self, job: Callable[[], None], small: bool, done: Callable[[None], None], cancellable: bool = True
    ) -> None:
        if self.writing.busy:
            self._session.report(InputError(tr("Another file is still being written. Try again when it is done.")))
            return
        self.writing.start(job, small, done, self._session.report)
        self.writing_strip.announce(tr("Writing…"), cancellable)

    def _saved_as(self, path: Path, experiment: Experiment) -> None:
        self.path, self._on_disk = path, experiment
        self._keeping.stored(experiment, path.resolve())
        self.remember(path)
        self._show_title()

    # Keeping track

    def recent(self) -> list[Path]:
        settings = self._settings
        return [Path(name) for name in cast(list[str], settings.value("recent", [], list))] if settings else []

    def earlier(self) -> list[Path]:
        """What was made comes first."""
        both = (autosave for autosave in (self.autosave, self._lectures.autosave) if autosave)
        found = [path for autosave in both for path in autosave.earlier()]
        return sorted(found, key=lambda path: (path.parent.name == BROWSED, -path.stat().st_mtime_ns))

    def remember(self, path: Path | None) -> None:
        if path and self._settings:
            paths = dict.fromkeys([path.resolve(), *self.recent()])
            self._settings.setValue("recent", [str(p) for p in paths][:RECENT])

    def folder(self) -> Path:
        return next((path.parent for path in self.recent()), Path.home())

    def _follow(self, before: Experiment, refit: bool) -> None:
        self._show_title()
        self._touch()

    def _touch(self) -> None:
        if self.autosave and self._document.history.count():
            self.autosave.touch()

    def _show_title(self) -> None:
        path, changed = self.path, self._document.experiment != self._on_disk
        if self._lectures.lecture:
            path, changed = self._lectures.path, self._lectures.unsaved
        self._top.setWindowTitle(f"{path.name}{'*' * changed} – ML Lab" if path else "ML Lab")

    def _cannot_autosave(self, problem: Problem) -> None:
        self._session.report(InputError(tr("Your work is not being saved automatically. {why}", why=problem.message)))

    def close(self) -> bool:
        """Whether the window may close."""
        self._session.finish_typing()
        self.reading.cancel()
        self.own_code.task.cancel()
        self.writing.wait()
        untouched = not self._document.history.count()
        kept = not self.autosave or untouched or self.autosave.close() or self._document.experiment == self._on_disk
        if self._lectures.stop() and kept:
            return True
        dialogs.ask_before_losing(self._top, self._appearance, self.ask_save, self._discard)
        return False

    def _discard(self) -> None:
        self.autosave = self._keeping.autosave = self._lectures.autosave = None
        QTimer.singleShot(0, self._top.close)
