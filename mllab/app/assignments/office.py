"""Opens whatever belongs to an assignment. Its windows, and what they import, wait until they are wanted."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QDialog, QWidget

from mllab.app.appearance import Appearance
from mllab.app.files import dialogs
from mllab.app.files.background import BackgroundTask
from mllab.app.files.filing import Files
from mllab.app.files.progress_strip import ProgressStrip
from mllab.app.formulas import Formulas
from mllab.app.session import Session
from mllab.documents.saved import KEY, PAPER, SUFFIX, claimed
from mllab.text import Words, tr

if TYPE_CHECKING:
    from mllab.app.assignments.answer_sheet import AnswerSheet
    from mllab.app.assignments.marks import MarksWindow
    from mllab.app.assignments.set_dialog import SetDialog
    from mllab.documents.assignments.paper import Paper
    from mllab.runs.assignments.grading import Grades

QUICK = 4 * 2**20  # bytes of a student's file, whose problems are read only as they are shown
KEYS = (tr("An assignment's key"), f"*.key{SUFFIX}")


class Office(QObject):
    def __init__(
        self, session: Session, files: Files, formulas: Formulas, appearance: Appearance, over: QWidget
    ) -> None:
        super().__init__(session)
        self._session, self._files, self._formulas, self._appearance = session, files, formulas, appearance
        self._over, self._top = over, over.window()
        self.task = BackgroundTask(self)
        self._strip: ProgressStrip | None = None
        self.dialog: SetDialog | None = None
        self.marks: MarksWindow | None = None
        self.sheets: dict[Path, AnswerSheet] = {}
        files.open_elsewhere = self.open

    def open(self, path: Path) -> bool:
        """Whether it is a student's file, a key or a folder to mark."""
        if path.is_dir():
            self.mark(path)
        elif (kind := claimed(path, "format")) == PAPER:
            self._open_paper(path.resolve())
        elif kind == KEY:
            self._ask_folder(path.parent, partial(self.mark, key=path))
        return path.is_dir() or kind in (PAPER, KEY)

    def ask_to_set(self) -> None:
        from mllab.app.assignments.set_dialog import SetDialog

        self._session.player.pause()
        if self.dialog is None:
            shown = [pane.lesson for pane in self._session.experiment.panes]
            self.dialog = SetDialog(shown, self._files.folder(), self._appearance, self._top)
        _bring_up(self.dialog)

    def ask_to_mark(self) -> None:
        self._ask_folder(self._files.folder(), self.mark)

    def _ask_folder(self, start: Path, chosen: Callable[[Path], object]) -> None:
        dialogs.ask_for_folder(self._top, self._appearance, tr("Choose the folder of students' files"), start, chosen)

    def mark(self, folder: Path, key: Path | None = None) -> None:
        from mllab.documents.assignments.key import beside
        from mllab.runs.assignments.grading import grade

        chosen, key = key, key or beside(folder)
        if not (chosen or key.is_file()):
            title = tr("Choose the key for marking “{name}”", name=folder.name)
            dialogs.ask_to_open(self._top, self._appearance, key.parent, partial(self.mark, folder), KEYS, title)
        else:
            self._start(partial(grade, folder, key), False, partial(self._show_marks, folder, key), tr("Marking…"))

    def _show_marks(self, folder: Path, key: Path, grades: "Grades") -> None:
        from mllab.app.assignments.marks import MarksWindow

        if self.marks is None:
            self.marks = MarksWindow(self._appearance, self._top)
            self.marks.again.connect(self.mark)
        self.marks.show_grades(grades, folder, key)
        _bring_up(self.marks)

    def _open_paper(self, path: Path) -> None:
        from mllab.documents.assignments.paper import load

        if path in self.sheets:
            _bring_up(self.sheets[path])
        else:
            self._start(
                partial(load, path), path.stat().st_size < QUICK, partial(self._show_paper, path), tr("Reading…")
            )

    def _show_paper(self, path: Path, paper: "Paper") -> None:
        from mllab.app.assignments.answer_sheet import AnswerSheet
        from mllab.app.assignments.answers import Answers

        self._session.player.pause()
        answers = Answers(path, paper, self._files.home and self._files.home / "answers")
        sheet = self.sheets[path] = AnswerSheet(answers, self._formulas, self._appearance, self._top)
        sheet.finished.connect(lambda: self.sheets.pop(path, None))
        answers.moved.connect(self._files.remember)
        self._files.remember(path)
        _bring_up(sheet)

    def _start(self, job: Callable[[], Any], small: bool, done: Callable[[Any], object], doing: Words) -> None:
        self._session.dismiss()
        self._strip = self._strip or ProgressStrip(self.task, self._appearance, self._over)
        if self.marks and not small:
            self.marks.hide()  # it would cover the progress, and any message
        self.task.start(job, small, done, self._session.report)
        self._strip.announce(doing)

    def close(self) -> bool:
        """Whether the window may close."""
        if not all(sheet.close() for sheet in list(self.sheets.values())):
            return False
        self.task.cancel()
        if self.dialog:
            self.dialog.reject()
        return True


def _bring_up(window: QDialog) -> None:
    window.show()
    window.raise_()
    window.activateWindow()
