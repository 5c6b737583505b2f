"""Export from the window. A process of its own replays the run and writes the file, so teaching and saving go on."""

import secrets
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QPoint
from PySide6.QtGui import QColor, QImage, QPainter, QRegion
from PySide6.QtWidgets import QApplication, QWidget

from mllab.app.appearance import Appearance
from mllab.app.files import dialogs
from mllab.app.files.background import SMALL
from mllab.app.files.export_dialog import ExportDialog, LectureDialog
from mllab.app.files.export_queue import COPIED, ExportQueue, Job
from mllab.app.files.filing import Files
from mllab.app.keys import key_name
from mllab.app.panes.panes import Panes
from mllab.app.practice.worksheet_dialog import WorksheetDialog
from mllab.app.session import Message, Session
from mllab.app.teaching.lectures import Lectures
from mllab.export.jobs import export, lecture_file, picture_file, worksheet_file
from mllab.export.request import LectureRequest, Request, in_brief
from mllab.runs.tables import export_table
from mllab.runs.worksheet import Worksheet
from mllab.text import InputError, Words, tr


class Exports(QObject):
    def __init__(self, session: Session, files: Files, panes: Panes, appearance: Appearance) -> None:
        super().__init__(session)
        self._session, self._files, self._panes = session, files, panes
        self._appearance, self._top = appearance, panes.window()
        self.queue = ExportQueue(session, appearance, panes)
        self.task, self.strip = self.queue.task, self.queue.strip
        self.dialog: ExportDialog | None = None
        self._last: Request | None = None  # the choices that the dialog starts from
        self._suffix = ".png"
        self._sheet = Worksheet((), secrets.randbelow(10**9))  # whoever knows the seed can make the key
        self._folder: Path | None = None

    def ask(self) -> None:
        session, runs = self._session, self._session.runs
        if not runs.steps:
            session.report(InputError(tr("There is no step to export yet.")))
            return
        session.player.pause()
        style, work = self._appearance.style, replace(session.snapshot(), step=runs.step)
        request = replace(
            self._last or Request("picture", work, theme=style.theme.name), work=work, language=style.language
        )
        self.dialog = ExportDialog(request, self._suffix, runs, self._appearance, self._top)
        self.dialog.chosen.connect(self._chosen)
        self.dialog.copied.connect(self.copy_as)
        self.dialog.open()

    def _chosen(self, request: Request, suffix: str) -> None:
        self._last, self._suffix = request, suffix
        ending = {"picture": f"-{request.work.step + 1}", "film": "", "handout": "-handout"}[request.kind] + suffix
        self._ask_where(tr("Export"), ending, partial(self.export, request))

    def export(self, request: Request, path: Path) -> None:
        self._start(partial(export, path, request), path)

    def ask_lecture(self, lectures: Lectures) -> None:
        lecture, style = lectures.snapshot(), self._appearance.style
        if not lecture.items:
            message = tr("There is no lecture to export. {key} adds this view to one.", key=key_name("Ctrl+M"))
            self._session.report(InputError(message))
            return
        self._session.player.pause()
        self.lecture_dialog = LectureDialog(
            LectureRequest(lecture, language=style.language), self._appearance, self._top
        )
        self.lecture_dialog.chosen.connect(partial(self._lecture_chosen, lectures.path))
        self.lecture_dialog.open()

    def _lecture_chosen(self, source: Path | None, request: LectureRequest, suffix: str) -> None:
        stem, ending = source.stem if source else "lecture", "-notes" * request.notes + suffix
        self._ask_where(tr("Export"), ending, partial(self.export_lecture, request), stem)

    def export_lecture(self, request: LectureRequest, path: Path) -> None:
        self._folder = path.parent
        self.queue.add(Job(partial(lecture_file, path, request), path, take=in_brief))

    def ask_worksheet(self) -> None:
        """For the lessons on screen."""
        session = self._session
        shown = tuple(pane.lesson for pane in session.experiment.panes)
        sheet = replace(self._sheet, lessons=self._sheet.lessons or shown)
        session.player.pause()
        self.sheet_dialog = WorksheetDialog(sheet, self._appearance, self._top)
        self.sheet_dialog.chosen.connect(self._sheet_chosen)
        self.sheet_dialog.open()

    def _sheet_chosen(self, sheet: Worksheet, suffix: str) -> None:
        self._sheet = sheet
        ending = f"-worksheet{f'-key-{sheet.seed}' * (sheet.part == 'key')}{suffix}"  # the seed makes the key
        self._ask_where(tr("Worksheet"), ending, partial(self.export_worksheet, sheet))

    def export_worksheet(self, sheet: Worksheet, path: Path) -> None:
        self._start(partial(worksheet_file, path, sheet), path)

    def ask_table(self, table: str) -> None:
        self._ask_where(tr("Export as CSV"), f"-{table}.csv", partial(self.export_table, table))

    def export_table(self, table: str, path: Path) -> None:
        experiment, step = self._session.experiment, self._session.runs.runner.wanted
        small = table == "data" and experiment.data.cells < SMALL
        self._start(partial(export_table, path, table, experiment, step), path, small)

    def copy(self) -> None:
        """The panes as they are on screen, at once and at twice the size."""
        panes = self._panes
        image = QImage(panes.size() * 2, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(2)
        image.fill(QColor(panes.appearance.style.theme.desk))
        with QPainter(image) as painter:
            for canvas in panes.canvases:
                painter.drawImage(canvas.mapTo(panes, QPoint()), canvas.picture())
            trim: list[QWidget] = [*(pane.header for pane in panes.panes), panes.scoreboard.viewport()]
            for widget in trim if len(panes.panes) > 1 else ():
                widget.render(painter, widget.mapTo(panes, QPoint()), QRegion(), QWidget.RenderFlag(0))
        QApplication.clipboard().setImage(image)
        self._session.tell(Message(COPIED, calm=True, brief=True))

    def copy_as(self, request: Request) -> None:
        self._last, self._suffix = request, ".png"
        self.queue.add(Job(partial(picture_file, request), None, take=self._take_picture))

    def _take_picture(self, png: bytes) -> None:
        QApplication.clipboard().setImage(QImage.fromData(png))

    def _ask_where(self, title: Words, ending: str, chosen: Callable[[Path], None], stem: str = "") -> None:
        files = self._files
        stem = stem or (files.path.stem if files.path else self._session.experiment.lesson)
        folder = self._folder or files.folder()
        dialogs.ask_to_write(self._top, self._appearance, title, folder / (stem + ending), chosen)

    def _start(self, work: Callable[[], Any], path: Path, small: bool = False) -> None:
        self._folder = path.parent
        self.queue.add(Job(work, path, small))

    def close(self) -> None:
        self.queue.close()
