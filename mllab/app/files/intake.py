"""Takes a file or a pasted text in: as the data, or as the input of the lesson that it is for."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QMimeData, QObject
from PySide6.QtWidgets import QApplication

from mllab import catalogue
from mllab.app.appearance import Appearance
from mllab.app.files import dialogs
from mllab.app.files.background import SMALL, BackgroundTask, Problem
from mllab.app.files.preview import Preview, Source
from mllab.app.files.progress_strip import ProgressStrip
from mllab.app.panes.panes import Panes
from mllab.app.session import Message, Session
from mllab.data.builtin import PASTED
from mllab.data.dataset import Dataset
from mllab.data.lists import text_of
from mllab.data.opening import read_whole
from mllab.data.reading.files import COMPRESSED, PROSE, read_file, read_prose, read_text
from mllab.data.reading.options import LISTS, Options, Reading
from mllab.lessonkit.endings import Remedy
from mllab.lessonkit.opened import Opened, read_input
from mllab.lessonkit.parameters import Lists, Series
from mllab.runs.advice import UNUSED_DATA
from mllab.text import InputError, join, tr

REREAD = Remedy(tr("Change how it is read…"), action="reread")

PICTURES = "pictures"  # what the lesson for a folder of them opens


class Intake(QObject):
    def __init__(self, session: Session, appearance: Appearance, over: Panes) -> None:
        """Progress is shown over a widget, and dialogs on that widget's window."""
        super().__init__(session)
        self._session, self._document = session, session.document
        self._appearance, self._top = appearance, over.window()
        self.reading = BackgroundTask(self)
        self.reading_strip = ProgressStrip(self.reading, appearance, over)
        self.source: Source | None = None
        self.preview: Preview | None = None

    @abstractmethod
    def open(self, path: Path) -> None:
        """A file of any kind."""

    @abstractmethod
    def folder(self) -> Path:
        """Where a dialog starts."""

    @abstractmethod
    def remember(self, path: Path | None) -> None: ...

    @abstractmethod
    def _put_aside(self) -> None: ...

    def _open_data(self, path: Path) -> None:
        if isinstance(wanted := self._document.experiment.input, Series):
            self._read(partial(read_input, wanted, path, Options()), True, self._use_opened, self._session.report)
        elif self._takes_text and path.suffix.lower() in self._text_endings:
            self._read(partial(read_prose, path), True, self._use_text, self._session.report)
        else:
            self._take_source(
                Source(path.name, partial(read_whole, partial(read_file, path)), is_small(path), Options()), path
            )

    def ask_open_pictures(self) -> None:
        title = tr("Choose a folder with a subfolder for each person")
        dialogs.ask_for_folder(self._top, self._appearance, title, self.folder(), self.open_pictures)

    def open_pictures(self, folder: Path) -> None:
        if self._document.experiment.lesson != (lesson := next(e.id for e in catalogue.ENTRIES if e.opens == PICTURES)):
            self._session.open_lesson(lesson)
        self._take_source(Source(folder.name, partial(read_file, folder), False, Options()), folder)

    def take(self, mime: QMimeData) -> None:
        if files := [url.toLocalFile() for url in mime.urls() if url.isLocalFile()]:
            self.open(Path(files[0]))
        elif (text := mime.text()) and self._takes_text:
            self._use_text(text)
        elif text:
            read = partial(read_whole, partial(read_text, PASTED, text))
            self._take_source(Source(PASTED, read, len(text) < SMALL, Options()), None)

    @property
    def _takes_text(self) -> bool:
        """As it stands, and not as a table."""
        parameter = self._document.experiment.input
        return parameter is not None and not isinstance(parameter, Lists)

    @property
    def _text_endings(self) -> tuple[str, ...]:
        return PROSE if self._document.experiment.about.corpus else (*PROSE, ".csv", ".tsv")

    def paste(self) -> None:
        self.take(QApplication.clipboard().mimeData() or QMimeData())

    def reread(self, reading: Reading | None = None) -> None:
        if self.source:
            self.preview = Preview(self.source, reading, self._appearance, self._top)
            self.preview.opened.connect(self._use)
            self.preview.open()

    def _read(
        self, job: Callable[[], Any], small: bool, done: Callable[[Any], None], failed: Callable[..., None]
    ) -> None:
        self._session.dismiss()
        self.reading.start(job, small, done, failed)
        self.reading_strip.announce(tr("Reading…"))

    def _take_source(self, source: Source, path: Path | None) -> None:
        def done(reading: Reading) -> None:
            self.remember(path)
            kind, wanted = reading.report.kind, self._document.experiment.input
            if source.options.kind is None and kind == "table" and isinstance(wanted, Lists):
                kind = wanted.reads
            if source.options.kind is None and kind in LISTS:
                self._take_source(replace(source, options=Options(kind=kind)), path)
            elif reading.report.warnings:
                self.reread(reading)
            else:
                self._use(reading.data, source)

        def failed(problem: Problem) -> None:
            if source.options.kind is None and isinstance(wanted := self._document.experiment.input, Lists):
                self._take_source(replace(source, options=Options(kind=wanted.reads)), path)
            else:
                self._session.report(problem, remedy=REREAD)

        self.source = source
        self._read(partial(source.read, source.options), source.small, done, failed)

    def _use(self, data: Dataset, source: Source) -> None:
        self.source = source
        self._put_aside()
        if source.options.kind in LISTS:
            self._session.open_lesson(next(e.id for e in catalogue.ENTRIES if e.opens == source.options.kind))
            self._use_text(text_of(data))
            return
        if source.name is PASTED:  # it is in no file
            self._document.made.data.add(data)
        self._document.load(data)
        if self._document.experiment.about.takes == "nothing":
            self._session.tell(Message(UNUSED_DATA, calm=True))

    def _use_opened(self, opened: Opened) -> None:
        value, warnings = opened
        if warnings:
            self._session.tell(Message(join(*warnings[:3]), calm=True))
        self._use_text(str(value))

    def _use_text(self, text: str) -> None:
        try:
            if isinstance(parameter := self._document.experiment.input, Lists) and len(text) > parameter.longest:
                message = tr("The file comes to {n} characters, and this lesson takes {most}. Keep fewer rows.")
                raise InputError(message.with_values(n=len(text), most=parameter.longest))
            if parameter:
                self._document.set_values({parameter.name: text})
        except InputError as error:
            self._session.report(error)


def is_small(path: Path) -> bool:
    return not path.is_file() or (path.suffix.lower() not in COMPRESSED and path.stat().st_size < SMALL)
