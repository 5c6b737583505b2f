"""Keeps a student's answers safe: in the file soon after each change, and in a spare copy on this computer."""

import hashlib
from contextlib import suppress
from pathlib import Path

import msgspec
from PySide6.QtCore import QObject, QTimer, Signal

from mllab.disk import writing
from mllab.documents.assignments import paper as papers
from mllab.documents.assignments.paper import Answer, Paper, is_given
from mllab.documents.saved import claimed
from mllab.text import InputError, Words, tr

PAUSE = 600  # milliseconds


class Answers(QObject):
    changed = Signal()
    moved = Signal(Path)

    def __init__(self, path: Path, paper: Paper, spares: Path | None) -> None:
        super().__init__()
        self.path, self.paper = path, paper
        self.unsaved: dict[int, Answer] = {}
        self.trouble: Words = ""
        # A file opened from a mail or an archive lies in a folder that the system clears.
        name = hashlib.sha256(msgspec.json.encode([paper.student, paper.checks])).hexdigest()[:24]
        self._spare = spares and spares / f"{name}.json"
        self.recoverable = self._only_in_spare()
        self._pause = QTimer(self, interval=PAUSE, singleShot=True)
        self._pause.timeout.connect(self.save)

    def give(self, index: int, answer: Answer) -> None:
        answer = answer if is_given(answer) else None
        if answer != self.paper.answers[index]:
            self.unsaved[index], self.paper = answer, self.paper.answered({index: answer})
            self.recoverable.pop(index, None)
            if not self._pause.isActive():
                self._pause.start()
            self.changed.emit()

    def recover(self) -> None:
        for index, answer in list(self.recoverable.items()):
            self.give(index, answer)

    def save(self) -> bool:
        """Whether the file now holds every answer."""
        self._pause.stop()
        if self.unsaved:
            self._keep_spare()
            try:
                self.paper = papers.store_answers(self.path, self.paper, self.unsaved)
                self.unsaved, self.trouble = {}, ""
            except InputError as error:
                self.trouble = error.message
            self.changed.emit()
        return not self.unsaved

    def save_as(self, path: Path) -> None:
        """It replaces nothing but a copy of the same file."""
        try:
            if path.exists() and claimed(path, "student") != self.paper.student:
                raise InputError(tr("“{name}” holds other work, and was left as it is.", name=path.name))
            papers.store(path, self.paper)
            self._keep_spare()
            self.path, self.unsaved, self.trouble = path, {}, ""
            self.moved.emit(path)
        except InputError as error:
            self.trouble = error.message
        self.changed.emit()

    def _keep_spare(self) -> None:
        with suppress(InputError, OSError):  # the file itself is what counts
            if self._spare:
                self._spare.parent.mkdir(parents=True, exist_ok=True)
                with writing(self._spare) as file:
                    file.write(msgspec.json.encode(self.paper.answered(self.recoverable).answers))

    def _only_in_spare(self) -> dict[int, Answer]:
        try:
            spare = msgspec.json.decode(self._spare.read_bytes(), type=list[Answer]) if self._spare else []
        except (OSError, msgspec.DecodeError):
            return {}
        pairs = enumerate(zip(spare, self.paper.answers, strict=False))
        return {i: kept for i, (kept, own) in pairs if is_given(kept) and not is_given(own)}
