"""Keeps the open work on disk, so that neither closing nor a crash loses it."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from uuid import uuid4

from PySide6.QtCore import QLockFile, QObject, QTimer, Signal

from mllab.app.files.background import SMALL, BackgroundTask, Problem
from mllab.disk import file_errors
from mllab.documents.lecture import Lecture, store
from mllab.documents.saved import SUFFIX, Saved
from mllab.text import InputError, Words, say

Work = Saved | Lecture
BROWSED, KEPT = "browsed", 10  # the folder for work in which nothing was made, and how many of those stay
SOON, SELDOM = 700, 5000  # milliseconds from a change to its save, for small data and for large


class Autosave(QObject):
    """Each piece of work has a file of its own, locked while a window has it open. What was made is never deleted."""

    failed = Signal(object)

    def __init__(self, folder: Path, snapshot: Callable[[], Work], made: Callable[[], bool], parent: QObject) -> None:
        super().__init__(parent)
        self.folder, self._snapshot, self._made = folder, snapshot, made
        self._path: Path | None = None
        self._lock: QLockFile | None = None
        self._written: Work | None = None
        self._outdated: list[Path] = []
        self._failing = False
        self._task = BackgroundTask(self)
        self._shelving: list[BackgroundTask] = []
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._write)

    def earlier(self) -> list[Path]:
        """The files of other work, newest first."""
        with suppress(OSError):
            folders = (self.folder, self.folder / BROWSED)
            found = [path for folder in folders for path in folder.glob(f"*{SUFFIX}") if path != self._path]
            return sorted(found, key=lambda path: path.stat().st_mtime_ns, reverse=True)
        return []

    def resume(self, path: Path) -> None:
        """Go on in this file, unless another window has it."""
        self._release()
        if lock := _locked(path):
            self._path, self._lock = path, lock

    def unclaimed(self) -> Path | None:
        """The newest work that no window has open."""
        return next((path for path in self.earlier() if _locked(path)), None)

    def touch(self) -> None:
        if not self._timer.isActive():
            self._timer.start(SOON if self._snapshot().cells < SMALL else SELDOM)

    def shelve(self, work: Work, made: bool) -> None:
        """This work is being replaced: it keeps its file, and what follows gets a new one."""
        self._timer.stop()
        self._task.cancel()
        if not (idle := [task for task in self._shelving if not task.busy]):
            self._shelving += (idle := [BackgroundTask(self)])
        self._save(work, made, idle[0])
        self._release()

    def close(self) -> bool:
        """Whether the work is safely on disk."""
        self._timer.stop()
        self._task.cancel()
        self._save(self._snapshot(), self._made(), self._task)
        self._task.wait()
        self._release()
        return self.wait()

    def wait(self) -> bool:
        """For what was shelved. Whether all is well."""
        for task in self._shelving:
            task.wait()
        return not self._failing

    def _write(self) -> None:
        work = self._snapshot()
        was = self._written
        stepped = isinstance(work, Saved) and isinstance(was, Saved) and was.experiment == work.experiment
        if self._task.busy:
            self.touch()
        elif not (stepped and work.cells >= SMALL):  # large data is not written again for a mere step
            self._save(work, self._made(), self._task)

    def _save(self, work: Work, made: bool, task: BackgroundTask) -> None:
        folder = self.folder if made else self.folder / BROWSED
        try:
            path = self._path if self._path and self._path.parent == folder else self._new_file(folder, work.name)
        except InputError as error:
            self._fail(error)
        else:
            if work != self._written:
                saved = partial(self._saved, path, work, self._outdated)
                task.start(partial(store, path, work), work.cells < SMALL, saved, self._fail)

    def _saved(self, path: Path, work: Work, outdated: list[Path], result: None) -> None:
        self._failing = False
        while outdated:
            with suppress(OSError):
                outdated.pop().unlink()
        if path == self._path:
            self._written = work

    def _fail(self, problem: Problem) -> None:
        if not self._failing:
            self._failing = True
            self.failed.emit(problem)

    def _new_file(self, folder: Path, title: Words) -> Path:
        """The work's file in the other folder, if it has one, goes once this is written."""
        with file_errors(folder):
            folder.mkdir(parents=True, exist_ok=True)
            for old in [path for path in self.earlier() if path.parent.name == BROWSED][KEPT:]:
                if _locked(old):
                    old.unlink()
        name = "".join(c if c.isalnum() else " " for c in say(title))[:40].strip()
        outdated = [*self._outdated, self._path] if self._path else []
        self._release()
        self._path = path = folder / f"{uuid4().hex[:12]} {name}{SUFFIX}"
        self._lock, self._outdated = _locked(path), outdated
        return path

    def _release(self) -> None:
        if self._lock:
            self._lock.unlock()
        self._path = self._lock = self._written = None
        self._outdated = []


def _locked(path: Path) -> QLockFile | None:
    """The lock lasts as long as the object, or the process."""
    lock = QLockFile(f"{path}.lock")
    lock.setStaleLockTime(0)  # stale only when its owner has died, however old it is
    return lock if lock.tryLock(0) else None
