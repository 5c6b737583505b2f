"""The student's window: every problem of an assignment, in any order."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QHBoxLayout, QListWidget, QVBoxLayout, QWidget

from mllab.app.appearance import Appearance
from mllab.app.assignments.answers import Answers
from mllab.app.assignments.parts import SideWindow, row, tell
from mllab.app.assignments.picture_view import PictureView
from mllab.app.assignments.problem_form import ProblemForm, is_readable
from mllab.app.files import dialogs
from mllab.app.formulas import Formulas
from mllab.app.panels.widgets import scrolling, tab_after
from mllab.documents.assignments.paper import Answer, is_given
from mllab.documents.assignments.pictures import unpack
from mllab.documents.assignments.stored import worded
from mllab.documents.saved import SUFFIX
from mllab.scene.frame import Pointer
from mllab.text import InputError, Words, dotted, join, tr, trn


class AnswerSheet(SideWindow):
    def __init__(self, answers: Answers, formulas: Formulas, appearance: Appearance, parent: QWidget) -> None:
        super().__init__(appearance, parent, 1.0)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        answers.setParent(self)
        self.answers, self._formulas = answers, formulas
        self.form: ProblemForm | None = None
        self.list = appearance.word(QListWidget(), accessibleName=tr("Problems"))
        self.list.addItems([""] * len(answers.paper.problems))
        self.heading, self.count = appearance.label("", "verdict", wrap=True), appearance.label("", "muted")
        self.status, self.trouble = appearance.label("", "muted", wrap=True), appearance.label("", "problem", wrap=True)
        self.picture, self._page = PictureView(appearance), scrolling()
        self._page.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        self.back, self.onward = (
            appearance.button(tr("Previous problem")),
            appearance.button(tr("Next problem"), "primary"),
        )
        self.clear, self.recover = appearance.button(tr("Clear this answer")), appearance.button("", "primary")
        self.save, self.save_as = appearance.button(tr("Save")), appearance.button(tr("Save as…"))
        self._lay_out()
        self._connect()
        self.list.setCurrentRow(next((i for i, answer in enumerate(answers.paper.answers) if not is_given(answer)), 0))

    def _lay_out(self) -> None:
        paper, px = self.answers.paper, self.appearance.style.px
        self.setWindowTitle(f"{paper.title} – {paper.name} – ML Lab")
        card, middle = QFrame(), QHBoxLayout()
        card.setObjectName("question")
        inside = QVBoxLayout(card)
        inside.setContentsMargins(*[round(px(14))] * 4)
        inside.addWidget(self.heading)
        inside.addWidget(self._page, 1)
        inside.addLayout(row(self.back, self.onward, None, self.clear))
        self.list.setFixedWidth(round(px(84)))
        middle.addWidget(self.list)
        middle.addWidget(card, 9)
        middle.addWidget(self.picture, 11)
        title = self.appearance.label(dotted(paper.title, paper.name), "title", wrap=True)
        self.column.addLayout(row(title, self.recover, self.count, wide=0))
        self.column.addLayout(middle, 1)
        self.column.addWidget(self.trouble)
        self.column.addLayout(row(self.status, self.save, self.save_as, wide=0))

    def _connect(self) -> None:
        for button, act, keys in (
            (self.back, partial(self.turn, -1), ("PgUp",)),
            (self.onward, partial(self.turn, 1), ("PgDown",)),
            (self.save, self.answers.save, ("Ctrl+S",)),
            (self.save_as, self.ask_where, ("Ctrl+Shift+S",)),
            (self.clear, self._clear, ()),
            (self.recover, self._recover, ()),
        ):
            button.clicked.connect(lambda _=False, act=act: act())
            self.appearance.action(self, "", *keys).triggered.connect(button.click)
        self.list.currentRowChanged.connect(self._show)
        self.list.clicked.connect(self._take_focus)
        self.picture.clicked.connect(self._pick_at)
        self.answers.changed.connect(self._follow)

    def turn(self, by: int) -> None:
        self.list.setCurrentRow(min(max(self.list.currentRow() + by, 0), self.list.count() - 1))
        self._take_focus()
        self.answers.save()

    def _take_focus(self) -> None:
        """Never an option, which a stray Space would pick."""
        (self.form.fields[0] if self.form and self.form.fields else self.list).setFocus()

    def _show(self, index: int) -> None:
        paper, appearance = self.answers.paper, self.appearance
        number: Words = tr("Problem {n}", n=index + 1)
        browsing = self.list.hasFocus()
        if old := self._page.takeWidget():
            old.deleteLater()  # its own signal may have led here
        try:
            problem = paper.problem(index)
        except InputError as error:
            self.form = None
            self._page.setWidget(appearance.label(error.message, "prompt", wrap=True))
        else:
            number = dotted(number, worded(problem.title))
            self.form = form = ProblemForm(problem, paper.answers[index], self._formulas, appearance)
            form.answered.connect(partial(self.answers.give, index))
            form.finished.connect(self.onward.click)
            self._page.setWidget(form)
            self.picture.display(unpack(problem.picture))
            tab_after(self.list, form, self.back, self.onward, self.clear)
            if not browsing:
                self._take_focus()
        self.picture.setVisible(bool(self.form and self.form.problem.picture))
        appearance.word(self.heading, text=number)
        self._follow()

    def _pick_at(self, pointer: Pointer) -> None:
        if self.form:
            self.form.pick_at(pointer)

    def _clear(self) -> None:
        self.answers.give(self.list.currentRow(), None)
        self._show(self.list.currentRow())

    def _recover(self) -> None:
        self.answers.recover()
        self._show(self.list.currentRow())

    def _follow(self) -> None:
        answers, appearance, index = self.answers, self.appearance, self.list.currentRow()
        for i, answer in enumerate(answers.paper.answers):
            self.list.item(i).setText(f"{_sign(answer)}  {i + 1}")
        given, options = answers.paper.answers[index], self.form.problem.options if self.form else ()
        self.picture.ring(options[given].places if isinstance(given, int) and 0 <= given < len(options) else ())
        self.back.setEnabled(index > 0)
        self.onward.setEnabled(index + 1 < self.list.count())
        self.clear.setEnabled(is_given(given))
        spare = trn(
            "Restore {n} answer given here earlier", "Restore {n} answers given here earlier", len(answers.recoverable)
        )
        appearance.word(self.recover, text=spare).setVisible(bool(answers.recoverable))
        appearance.word(self.count, text=answers.paper.progress)
        saved = tr("Answers are saved as you go, in “{path}”. Hand that file in.", path=str(answers.path))
        appearance.word(self.status, text="" if answers.trouble and answers.unsaved else saved)
        unsaved = tr("Your answers are not saved. Use “Save as…”.") if answers.unsaved else None
        tell(appearance, self.trouble, answers.trouble and join(answers.trouble, unsaved))

    def ask_where(self) -> None:
        proposal = self.answers.path.with_suffix(SUFFIX)
        dialogs.ask_to_write(self, self.appearance, tr("Save as…"), proposal, self.answers.save_as)

    def reject(self) -> None:
        """Closing, in any way."""
        if self.answers.save():
            super().reject()
        else:
            dialogs.ask_before_losing(self, self.appearance, self.ask_where, self._discard)

    def _discard(self) -> None:
        self.answers.unsaved = {}
        self.close()


def _sign(answer: Answer) -> str:
    """Never a tick, which would read as "right"."""
    if not is_given(answer):
        return "○"
    return "◐" if isinstance(answer, tuple) and not all(t.strip() and is_readable(t) for t in answer) else "●"
