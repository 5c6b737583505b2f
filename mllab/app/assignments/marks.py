"""The lecturer's window: which steps the class got wrong, each student's marks, and what was odd about the files."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from mllab.app.appearance import Appearance
from mllab.app.assignments.parts import SideWindow, row
from mllab.app.assignments.tables import Listing
from mllab.app.files import dialogs
from mllab.app.panels.widgets import scrolling
from mllab.documents.assignments.key import ENDING
from mllab.documents.assignments.stored import worded
from mllab.runs.assignments.grading import OUTCOMES, Grades, Marked, Result, StepResult
from mllab.runs.assignments.reporting import write_marks
from mllab.text import InputError, Words, dotted, tr
from mllab.text.messages import Joined

COUNTS = (tr("Right"), tr("Partly right"), tr("Wrong"), tr("No answer"))
STEPS, STUDENTS, FILES = range(3)


class MarksWindow(SideWindow):
    again = Signal(Path, Path)  # the folder and the key

    def __init__(self, appearance: Appearance, parent: QWidget) -> None:
        super().__init__(appearance, parent, 0.95)
        appearance.word(self, windowTitle=tr("Marks"))
        self.grades: Grades | None = None
        self._folder = self._key = Path()
        self.heading, self.summary = appearance.label("", "title", wrap=True), appearance.label("", wrap=True)
        self.steps = Listing(
            tr("Steps"), (tr("Step"), tr("Marks lost"), *COUNTS, tr("Commonest slip")), _step, appearance, 6
        )
        self.students = Listing(tr("Students"), (tr("Student"), tr("Mark"), tr("Remark")), _student, appearance, 2)
        self.files = Listing(tr("Files"), (tr("Student or file"), tr("Remark")), tuple, appearance, 1)
        header = (tr("Student"), tr("Problem"), tr("Mark"), tr("Their answer"), tr("Right answer"))
        self.answers = Listing(tr("Answers"), header, _answer, appearance, 4)
        self.working = appearance.label("", "why", wrap=True)
        self.working.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.tabs, self._pages, self.news = QTabBar(), QStackedWidget(), appearance.label("", "muted", wrap=True)
        self.save = appearance.button(tr("Save the marks as CSV…"), "primary")
        self.redo, self.leave = appearance.button(tr("Mark again")), appearance.button(tr("Close"))
        self._lay_out()
        self._connect()

    def _lay_out(self) -> None:
        for listing in (self.steps, self.students, self.files):
            self._pages.addWidget(listing)
            self.tabs.addTab("")
        self.tabs.setExpanding(False)
        below, foot = row(), row(self.news, self.save, self.redo, self.leave, wide=0)
        below.addWidget(self.answers, 3)
        below.addWidget(scrolling(self.working), 2)
        for widget in (self.heading, self.summary, self.tabs):
            self.column.addWidget(widget)
        self.column.addWidget(self._pages, 1)
        self.column.addLayout(below, 1)
        self.column.addLayout(foot)

    def _connect(self) -> None:
        self.tabs.currentChanged.connect(self._pages.setCurrentIndex)
        self.tabs.currentChanged.connect(self._list_answers)
        for listing in (self.steps, self.students, self.files):
            listing.selectionModel().currentRowChanged.connect(self._list_answers)
        self.answers.selectionModel().currentRowChanged.connect(self._explain)
        self.appearance.changed.connect(self._name_tabs)
        self.save.clicked.connect(self._ask_where)
        self.appearance.action(self, "", "Ctrl+S").triggered.connect(self.save.click)
        self.redo.clicked.connect(lambda: self.again.emit(self._folder, self._key))
        self.leave.clicked.connect(self.reject)

    def show_grades(self, grades: Grades, folder: Path, key: Path) -> None:
        self.grades, self._folder, self._key = grades, folder, key
        self.appearance.word(self.heading, text=dotted(tr("Marks"), grades.title))
        self.appearance.word(self.summary, text=grades.summary)
        self.appearance.word(self.news, text="")
        self.steps.display(grades.steps)
        self.students.display(grades.students)
        self.files.display(grades.remarks)
        self._name_tabs()
        self.tabs.setCurrentIndex(STEPS if grades.steps else FILES)
        self._list_answers()

    def _name_tabs(self) -> None:
        remarks = tr("Files to look at: {count}", count=len(self.files.rows.items))
        for i, title in enumerate((tr("What the class got wrong"), tr("Students"), remarks)):
            self.tabs.setTabText(i, self.appearance.say(title))

    def _list_answers(self) -> None:
        """Of the chosen step, the worst first; or of the chosen student."""
        tab, found = self.tabs.currentIndex(), []
        if tab == STEPS and (step := self.steps.chosen):
            found = sorted(step.marks, key=lambda each: (each[2].outcome == "blank", each[2].credit))
        elif tab == STUDENTS and (result := self.students.chosen):
            found = [(result.known_as, n, marked) for n, marked in enumerate(result.marks, 1)]
        self.answers.display(found)
        self._explain()

    def _explain(self) -> None:
        tab, parts = self.tabs.currentIndex(), []
        if tab == FILES and self.files.chosen:
            parts = [self.files.chosen[1]]
        elif tab == STUDENTS and (result := self.students.chosen):
            parts = [result.problem or result.note]
        if self.answers.chosen:
            marked = self.answers.chosen[2]
            parts += [worded(marked.solved.prompt), worded(marked.solved.working), marked.slip]
        self.answers.setVisible(bool(self.answers.rows.items))
        self.appearance.word(self.working, text=Joined(tuple(filter(None, parts)), ("\n\n", "\n\n")))

    def _ask_where(self) -> None:
        proposal = self._key.with_name(self._key.name.removesuffix(ENDING) + "-marks.csv")
        dialogs.ask_to_write(self, self.appearance, tr("Export as CSV"), proposal, self.write)

    def write(self, path: Path) -> None:
        try:
            if self.grades:
                write_marks(path, self.grades, self.appearance.style.language)
            self.appearance.word(self.news, text=tr("The marks are in “{path}”.", path=str(path)))
        except InputError as error:
            self.appearance.word(self.news, text=error.message)


def _step(result: StepResult) -> Sequence[Words | float]:
    return result.title, 1.0 - result.share, *(str(result.counts[outcome]) for outcome in OUTCOMES), result.slip


def _student(result: Result) -> Sequence[Words]:
    score = "–" if result.score is None else f"{result.score:g} / {result.out_of}"
    return result.known_as, score, result.problem or result.note


def _answer(each: tuple[str, int, Marked]) -> Sequence[Words]:
    name, n, marked = each
    return name, str(n), f"{marked.credit:.2g}", marked.given, worded(marked.solved.answer)
