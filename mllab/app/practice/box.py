"""The strip above the panes that puts a question, and then says how it went."""

from functools import partial
from itertools import pairwise
from typing import TypeVar

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QHBoxLayout, QLayout, QLineEdit, QPushButton, QVBoxLayout, QWidget

from mllab.app.appearance import Appearance
from mllab.runs.marking import readings
from mllab.scene.frame import Facts, Question
from mllab.text import Words, dotted, tr

ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)
KEYPAD = Qt.KeyboardModifier.KeypadModifier  # macOS sets it on the arrows
MOVES = {Qt.Key.Key_Down: 1, Qt.Key.Key_Right: 1, Qt.Key.Key_Up: -1, Qt.Key.Key_Left: -1}
W = TypeVar("W", bound=QWidget)
LONGEST = 34  # characters on a button


class QuestionBox(QFrame):
    picked = Signal(int)
    typed = Signal(list)
    checked = Signal()  # the options chosen so far are the answer
    skipped = Signal()
    continued = Signal()

    def __init__(self, panes: QWidget, appearance: Appearance) -> None:
        super().__init__(panes)
        self.setObjectName("question")
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.ArrowCursor)
        self._panes, self._appearance, self._tallest = panes, appearance, 0
        self.heading, self.score = appearance.label("", "verdict"), appearance.label("", "muted")
        self.text, self.hint = appearance.label("", "prompt", wrap=True), appearance.label("", "hint", wrap=True)
        self.options: list[QPushButton] = []
        self.fields: list[QLineEdit] = []
        self._controls: list[QWidget] = []
        self.check, self.skip = appearance.button(tr("Check"), "primary"), appearance.button(tr("Skip"))
        self.onward = appearance.button("", "primary")
        self._facts, self._answers = QGridLayout(), QHBoxLayout()
        self._facts.setSpacing(0)
        self._lay_out()
        self.check.clicked.connect(self._submit)
        self.skip.clicked.connect(self.skipped)
        self.onward.clicked.connect(self.continued)
        panes.installEventFilter(self)
        appearance.changed.connect(self.refit, Qt.ConnectionType.QueuedConnection)
        self.hide()

    def _lay_out(self) -> None:
        top, facts, foot = QHBoxLayout(), QHBoxLayout(), QHBoxLayout()
        top.addWidget(self.heading, 1)
        top.addWidget(self.score)
        facts.addLayout(self._facts)
        facts.addStretch()
        foot.addLayout(self._answers)
        foot.addWidget(self.check)
        foot.addWidget(self.onward)
        foot.addWidget(self.hint, 1)
        foot.addWidget(self.skip)
        self._column = QVBoxLayout(self)
        self._column.setSizeConstraint(QLayout.SizeConstraint.SetNoConstraint)
        self._column.addLayout(top)
        self._column.addWidget(self.text)
        self._column.addLayout(facts)
        self._column.addStretch()
        self._column.addLayout(foot)

    def ask(self, question: Question, after_right: bool = False) -> None:
        heading = dotted(tr("✓ Right"), tr("Your turn")) if after_right else tr("Your turn")
        self._begin(heading, question.prompt, "open", question.facts)
        appearance = self._appearance
        for i, option in enumerate(question.options):
            text = option.text
            button = appearance.button(
                text[: LONGEST - 1] + "…" if isinstance(text, str) and len(text) > LONGEST else text
            )
            button.setCheckable(question.picks != 1)
            button.setProperty("narrow", len(question.options) > 5)
            button.clicked.connect(partial(self.picked.emit, i))
            self.options.append(self._add(button))
        for blank in question.blanks:
            self._add(appearance.label(blank.name, "prompt"))
            self.fields.append(self._add(appearance.word(QLineEdit(maxLength=40), accessibleName=blank.name)))
        if question.place:
            hint: Words = tr("Drag or click in the picture, or type it.")
        elif question.blanks:
            hint = question.precision
        elif question.picks == 0:
            hint = tr("Then press Check.")
        elif len(question.options) > 5:
            hint = ""
        elif any(option.places is not None for option in question.options):
            hint = tr("Click it in the picture, or use the arrows and Enter.")
        else:
            hint = tr("Click, or use the arrows and Enter.")
        self._finish(hint, [self.check, self.skip] if self.fields or not question.picks else [self.skip])

    def show_chosen(self, chosen: frozenset[int]) -> None:
        for i, button in enumerate(self.options):
            button.setChecked(i in chosen)

    def tell(self, heading: Words, text: Words, mood: str = "idle", button: Words = "", facts: Facts = ()) -> None:
        self._begin(heading, text, mood, facts)
        self._appearance.word(self.onward, text=button)
        self._finish("", [self.onward] if button else [])

    def _begin(self, heading: Words, text: Words, mood: str, facts: Facts) -> None:
        if self.window().focusWidget() in self._controls:
            self.setFocus()  # or it would pass to some other panel, as the controls go
        for layout in (self._facts, self._answers):
            while (item := layout.takeAt(0)) and (widget := item.widget()):
                widget.hide()
                widget.deleteLater()
        self.options, self.fields = [], []
        self._appearance.word(self.heading, text=heading)
        self._appearance.word(self.text, text=text)
        wordy = max(map(len, facts), default=0) <= 3
        for r, row in enumerate(facts):
            for c, cell in enumerate(row):
                label = self._appearance.label(cell, "fact" if r and c else "fact-name")
                label.setAlignment(Qt.AlignmentFlag.AlignLeft if wordy or not c else Qt.AlignmentFlag.AlignHCenter)
                label.setMinimumWidth(1)
                self._facts.addWidget(label, r, c)
                label.show()
        self.setProperty("mood", mood)
        for part in (self, self.heading):
            self.style().polish(part)

    def _add(self, widget: W) -> W:
        self._answers.addWidget(widget)
        widget.show()
        return widget

    def _finish(self, hint: Words, buttons: list[QPushButton]) -> None:
        self._appearance.word(self.hint, text=hint)
        for button in (self.check, self.skip, self.onward):
            button.setVisible(button in buttons)
        self._controls = [*self.options, *self.fields, *buttons]
        self.show()
        self._place()

    def follow_in_tab_order(self, canvas: QWidget) -> None:
        if canvas.window() is not self.window():  # a new pane, not yet in its place
            return
        for first, second in pairwise([canvas, self, *self._controls]):
            self.setTabOrder(first, second)

    def take_focus(self) -> None:
        """Never an option, which a Space meant for the player would pick."""
        (self.fields[0] if self.fields else self).setFocus()

    def _submit(self) -> None:
        if not self.fields:
            self.checked.emit()
            return
        for field in self.fields:
            if not readings(field.text()):
                if field.text().strip() or field.hasFocus():
                    self._appearance.word(self.hint, text=tr("Type a number, such as −0.25, 1/4 or 25%."))
                field.setFocus()
                field.selectAll()
                return
        self.typed.emit([field.text() for field in self.fields])

    def event(self, event: QEvent) -> bool:
        """← and → move among the options, and not along the timeline."""
        arrow = isinstance(event, QKeyEvent) and event.key() in MOVES and not event.modifiers() & ~KEYPAD
        if event.type() == QEvent.Type.ShortcutOverride and arrow and self.options:
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, focus, controls = Qt.Key(event.key()), self.window().focusWidget(), self._controls
        if key in MOVES and controls:
            at = controls.index(focus) if focus in controls else -(MOVES[key] > 0)
            controls[(at + MOVES[key]) % len(controls)].setFocus()
        elif key not in ENTER or event.isAutoRepeat():
            event.ignore()
        elif isinstance(focus, QPushButton):
            focus.click()
        elif self.check in controls:
            self._submit()
        elif self.onward in controls:
            self.onward.click()

    def focusNextPrevChild(self, forward: bool) -> bool:
        """A button turns the arrows into this. They go round the box, and Esc leaves it."""
        focus, controls = self.window().focusWidget(), self._controls
        if focus not in controls:
            return super().focusNextPrevChild(forward)
        controls[(controls.index(focus) + (1 if forward else -1)) % len(controls)].setFocus()
        return True

    def put_away(self) -> None:
        self.hide()
        self.refit()

    def refit(self) -> None:
        self._tallest = 0
        self._appearance.retranslate(self)
        self._place()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self.refit()
        return False

    def _place(self) -> None:
        """The panes make room, so that it covers nothing. It never shrinks within a lesson, so they stay still."""
        px, width = self._appearance.style.px, self._panes.width()
        self._column.setContentsMargins(*(round(px(n)) for n in (14, 8, 14, 9)))
        self._column.setSpacing(round(px(5)))
        for field in self.fields:
            field.setFixedWidth(round(px(92 if len(self.fields) < 4 else 62)))
        self._column.invalidate()
        self._tallest = 0 if self.isHidden() else max(self._tallest, self._column.totalHeightForWidth(width))
        self.setGeometry(0, 0, width, self._tallest)
        self._panes.setContentsMargins(0, self._tallest and self._tallest + round(px(8)), 0, 0)
