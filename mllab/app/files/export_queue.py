"""Exports run one at a time. Those that wait are listed under the progress, and each can be cancelled."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtWidgets import QFrame, QHBoxLayout, QVBoxLayout, QWidget

from mllab.app.appearance import Appearance
from mllab.app.files.background import BackgroundTask, Problem
from mllab.app.files.progress_strip import ProgressStrip
from mllab.app.session import Message, Session
from mllab.disk import discard_drafts
from mllab.text import Words, join, tr

DIED = tr("The export stopped unexpectedly, perhaps for lack of memory. No file was changed.")
COPIED = tr("The picture is on the clipboard.")
LISTED, NAME = 5, 240  # jobs that wait, and the width of a name


@dataclass(frozen=True, eq=False)
class Job:
    work: Callable[[], Any]
    path: Path | None  # None for a picture for the clipboard
    small: bool = False
    take: Callable[[Any], Words | None] = lambda result: None  # it may have a warning for the user


class ExportQueue(QObject):
    def __init__(self, session: Session, appearance: Appearance, over: QWidget) -> None:
        super().__init__(session)
        self._session, self._appearance, self._over = session, appearance, over
        self.task = BackgroundTask(self, DIED)
        self.strip = ProgressStrip(self.task, appearance, over)
        self.waiting: list[Job] = []
        self.list: QFrame | None = None
        self._running: Job | None = None
        self._warnings: list[Words] = []  # since the queue was last empty: no later news may hide them
        self._soon = QTimer(self, interval=0, singleShot=True)  # the task ends before it hands over its result
        self._soon.timeout.connect(self._advance)
        self.task.ended.connect(self._ended)

    @property
    def busy(self) -> bool:
        return self.task.busy or bool(self.waiting)

    def add(self, job: Job) -> None:
        if not self.busy:
            self._warnings = []
            self._session.dismiss()
        self.waiting.append(job)
        self._advance()

    def close(self) -> None:
        """A table is worth the short wait. A film is not."""
        self.waiting = list(filter(_is_table, self.waiting))
        if self._running and not _is_table(self._running):
            self.task.cancel()
        while self.busy:
            self.task.wait()
            self._advance()

    def _advance(self) -> None:
        while self.waiting and not self.task.busy:
            job = self._running = self.waiting.pop(0)
            self.task.start(job.work, job.small, partial(self._done, job), self._failed)
            self.strip.announce(tr("Exporting “{name}”…", name=self._name(job)))
        self._show_waiting()

    def _ended(self) -> None:
        if self._running and self._running.path:
            discard_drafts(self._running.path)
        self._soon.start()

    def _done(self, job: Job, result: Any) -> None:
        """Good news leaves by itself."""
        news, warning = tr("Exported “{name}”.", name=job.path.name) if job.path else COPIED, job.take(result)
        calm = not (warning or self._warnings)
        self._session.tell(Message(join(*self._warnings, news, warning), calm=calm, brief=calm))
        self._warnings += [news, warning] if warning else []

    def _failed(self, problem: Problem) -> None:
        self._session.report(problem)  # for the log
        self._warnings.append(problem.message)
        self._session.tell(Message(join(*self._warnings)))

    def _name(self, job: Job) -> Words:
        if job.path is None:
            return tr("Copy the picture")
        width = self._appearance.style.px(NAME)
        return self._appearance.style.metrics().elidedText(job.path.name, Qt.TextElideMode.ElideMiddle, width)

    def _drop(self, job: Job) -> None:
        self.waiting = [other for other in self.waiting if other is not job]
        self._show_waiting()

    def _show_waiting(self) -> None:
        if self.list:
            self.list.hide()
            self.list.deleteLater()
        self.list = self._listing() if self.waiting else None

    def _listing(self) -> QFrame:
        appearance, frame = self._appearance, QFrame(self._over)
        frame.setObjectName("banner")
        frame.setProperty("calm", True)
        rows = QVBoxLayout(frame)
        for job in self.waiting[:LISTED]:
            rows.addLayout(row := QHBoxLayout())
            row.addWidget(appearance.label(tr("Waiting: “{name}”", name=self._name(job))), 1)
            row.addWidget(cancel := appearance.button(tr("Cancel")))
            cancel.clicked.connect(partial(self._drop, job))
        if len(self.waiting) > LISTED:
            rows.addWidget(appearance.label(tr("{count} more", count=len(self.waiting) - LISTED), "muted"))
        above = self.strip.geometry()
        frame.setGeometry(above.left(), above.bottom() + 4, above.width(), frame.sizeHint().height())
        frame.show()
        return frame


def _is_table(job: Job) -> bool:
    return job.path is not None and job.path.suffix.lower() == ".csv"
