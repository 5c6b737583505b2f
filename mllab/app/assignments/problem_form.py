"""One problem's words, and the controls that take its answer. It has no key, so it never says what is right."""

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QButtonGroup, QGridLayout, QLineEdit, QPushButton, QVBoxLayout, QWidget

from mllab.app.appearance import Appearance
from mllab.app.assignments.parts import row, tell
from mllab.app.assignments.picture_view import FormulaView
from mllab.app.formulas import Formulas
from mllab.documents.assignments.paper import LONGEST_ANSWER, Answer, Posed
from mllab.documents.assignments.stored import worded
from mllab.runs.assignments.answering import NO_NUMBER
from mllab.runs.marking import readings
from mllab.scene.frame import PLANE, Pointer
from mllab.text import Words, tr

ACROSS, SHORT = 4, 12  # options in a row, if none has more characters


class ProblemForm(QWidget):
    answered = Signal(object)
    finished = Signal()  # Enter, in the last blank

    def __init__(self, problem: Posed, answer: Answer, formulas: Formulas, appearance: Appearance) -> None:
        super().__init__()
        self.setObjectName("plain")
        self.problem, self._appearance = problem, appearance
        self.options: list[QPushButton] = []
        self.fields: list[QLineEdit] = []
        self._group = QButtonGroup(self)
        self.complaint = appearance.label("", "problem", wrap=True)
        prompt = appearance.label(worded(problem.prompt), "prompt", wrap=True)
        prompt.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(round(appearance.style.px(10)))
        column.addWidget(prompt)
        column.addWidget(FormulaView(problem.formula, formulas, appearance))
        column.addLayout(self._facts())
        column.addLayout(self._options() if problem.options else self._blanks())
        column.addWidget(appearance.label(self._hint(), "hint", wrap=True))
        column.addWidget(self.complaint)
        column.addStretch()
        self.display(answer if problem.takes(answer) else None)

    def _hint(self) -> Words:
        if any(option.places for option in self.problem.options):
            return tr("Pick one, here or in the picture.")
        return tr("Pick one.") if self.problem.options else worded(self.problem.hint)

    def _facts(self) -> QGridLayout:
        grid, facts = QGridLayout(), self.problem.facts
        grid.setSpacing(0)
        for r, cells in enumerate(facts):
            for c, cell in enumerate(cells):
                grid.addWidget(self._appearance.label(worded(cell), "fact" if r and c else "fact-name"), r, c)
        grid.setColumnStretch(max(map(len, facts), default=0), 1)
        return grid

    def _options(self) -> QGridLayout:
        grid, texts = QGridLayout(), [worded(option.text) for option in self.problem.options]
        across = ACROSS if all(len(self._appearance.say(text)) <= SHORT for text in texts) else 1
        for i, text in enumerate(texts):
            self.options.append(button := self._appearance.button(text))
            button.setCheckable(True)
            self._group.addButton(button, i)
            grid.addWidget(button, *divmod(i, across))
        self._group.idClicked.connect(lambda index: self.answered.emit(index))
        return grid

    def _blanks(self) -> QGridLayout:
        grid = QGridLayout()
        for i, name in enumerate(map(worded, self.problem.blanks)):
            self.fields.append(field := self._appearance.word(QLineEdit(maxLength=LONGEST_ANSWER), accessibleName=name))
            field.setFixedWidth(round(self._appearance.style.px(170)))
            field.textEdited.connect(self._typed)
            field.editingFinished.connect(self._complain)
            field.returnPressed.connect(self._entered)
            grid.addWidget(self._appearance.label(name, "prompt"), i, 0)
            grid.addLayout(row(field, None), i, 1)
        grid.setColumnStretch(1, 1)
        return grid

    def display(self, answer: Answer) -> None:
        self._group.setExclusive(False)
        for i, button in enumerate(self.options):
            button.setChecked(i == answer)
        self._group.setExclusive(True)
        for i, field in enumerate(self.fields):
            field.setText(answer[i] if isinstance(answer, tuple) else "")
        self._complain()

    def pick_at(self, pointer: Pointer) -> None:
        placed = [(i, xy) for i, option in enumerate(self.problem.options) for xy in option.places]
        nearest = pointer.nearest(np.array([xy for _, xy in placed])) if placed and pointer.panel == PLANE else None
        if nearest is not None:
            self.options[placed[nearest][0]].click()

    def _typed(self) -> None:
        self.answered.emit(tuple(field.text() for field in self.fields))
        if not self.complaint.isHidden():
            self._complain()

    def _complain(self) -> bool:
        unread = not all(map(is_readable, (field.text() for field in self.fields)))
        tell(self._appearance, self.complaint, NO_NUMBER if unread else "")
        return unread

    def _entered(self) -> None:
        if self._complain():
            return
        if self.fields[-1].hasFocus():
            self.finished.emit()
        else:
            self.focusNextChild()


def is_readable(typed: str) -> bool:
    return not typed.strip() or bool(readings(typed))
