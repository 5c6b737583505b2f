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
KEPT = 40  # pieces of earlier work
SOON, SELDOM = 700, 5000  # milliseconds from a change to its save, for small data and for large


class Autosave(QObject):
    """Each piece of work has a file of its own, locked while a window has it open."""

    failed = Signal(object)

    def __init__(self, folder: Path, snapshot: Callable[[], Work], parent: QObject) -> None:
        super().__init__(parent)
        self._folder, self._snapshot = folder, snapshot
        self._path: Path | None = None
        self._lock: QLockFile | None = None
        self._written: Work | None = None
        self._failing = False
        self._task, self._shelving = BackgroundTask(self), BackgroundTask(self)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._write)

    def earlier(self) -> list[Path]:
        """The files of other work, newest first."""
        with suppress(OSError):
            found = [path for path in self._folder.glob(f"*{SUFFIX}") if path != self._path]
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

    def shelve(self, work: Work) -> None:
        """This work is being replaced: it keeps its file, and what follows gets a new one."""
        self._timer.stop()
        self._task.cancel()
        self._shelving.wait()
        self._save(work, self._shelving)
        self._release()

    def close(self) -> bool:
        """Whether the work is safely on disk."""
        self._timer.stop()
        self._task.cancel()
        self._shelving.wait()
        self._save(self._snapshot(), self._task)
        self._task.wait()
        self._release()
        return not self._failing

    def _write(self) -> None:
        work = self._snapshot()
        was = self._written
        stepped = isinstance(work, Saved) and isinstance(was, Saved) and was.experiment == work.experiment
        if self._task.busy:
            self.touch()
        elif not (stepped and work.cells >= SMALL):  # large data is not written again for a mere step
            self._save(work, self._task)

    def _save(self, work: Work, task: BackgroundTask) -> None:
        if work == self._written:
            return
        try:
            path = self._path or self._new_file(work.name)
        except InputError as error:
            self._fail(error)
        else:
            small = work.cells < SMALL
            task.start(partial(store, path, work), small, partial(self._saved, path, work), self._fail)

    def _saved(self, path: Path, work: Work, result: None) -> None:
        self._failing = False
        if path == self._path:
            self._written = work

    def _fail(self, problem: Problem) -> None:
        if not self._failing:
            self._failing = True
            self.failed.emit(problem)

    def _new_file(self, title: Words) -> Path:
        with file_errors(self._folder):
            self._folder.mkdir(parents=True, exist_ok=True)
            for old in self.earlier()[KEPT:]:
                if _locked(old):
                    old.unlink()
        name = "".join(c if c.isalnum() else " " for c in say(title))[:40].strip()
        self._path = path = self._folder / f"{uuid4().hex[:12]} {name}{SUFFIX}"
        self._lock = _locked(path)
        return path

    def _release(self) -> None:
        if self._lock:
            self._lock.unlock()
        self._path = self._lock = self._written = None


def _locked(path: Path) -> QLockFile | None:
    """The lock lasts as long as the object, or the process."""
    lock = QLockFile(f"{path}.lock")
    lock.setStaleLockTime(0)  # stale only when its owner has died, however old it is
    return lock if lock.tryLock(0) else None
