"""The lecture's items in a list, with the title and notes of the current one."""

from collections.abc import Callable
from typing import cast

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractItemView, QBoxLayout, QLineEdit, QListWidget, QPlainTextEdit, QSizePolicy

from mllab.app.appearance import Appearance
from mllab.app.panels.widgets import Card, stack
from mllab.app.teaching.lectures import Lectures
from mllab.documents.lecture import step_spans
from mllab.text import InputError, Words, tr

CHANGES = ("update", "revert")


class Outline(Card):
    def __init__(self, lectures: Lectures, appearance: Appearance) -> None:
        super().__init__(appearance)
        self._lectures, self._typing = lectures, object()
        self.name, self.title = (
            appearance.word(QLineEdit(), placeholderText=hint, accessibleName=hint)
            for hint in (tr("The lecture's name"), tr("Title"))
        )
        self.notes = appearance.word(
            QPlainTextEdit(tabChangesFocus=True), placeholderText=tr("Notes"), accessibleName=tr("Notes")
        )
        self.notes.setObjectName("notes")
        self.list = appearance.word(QListWidget(), accessibleName=tr("Lecture"))
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setWordWrap(True)
        self.list.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.list.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.list.setVerticalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.list.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # after a click, the clicker still steps
        self.list.setDragDropMode(QAbstractItemView.DragDropMode.InternalMove)
        commands: dict[str, tuple[Words, Words, Callable[[], object]]] = {
            "add": (tr("Add"), tr("Add this view to the lecture"), lectures.add),
            "slide": (tr("Slide"), tr("Add a slide: a title, text with formulas, or a picture"), lectures.add_slide),
            "update": (tr("Update"), tr("Replace the item with this view"), lectures.update),
            "revert": (tr("Revert"), tr("Drop the changes to this item"), lectures.revert),
            "up": ("↑", tr("Move up"), lambda: lectures.move(lectures.index, lectures.index - 1)),
            "down": ("↓", tr("Move down"), lambda: lectures.move(lectures.index, lectures.index + 1)),
            "remove": ("×", tr("Remove the item"), lectures.remove),
        }
        self.buttons = {}
        for name, (text, meaning, slot) in commands.items():
            button = self.buttons[name] = appearance.word(
                appearance.button(text, "small"), toolTip=meaning, accessibleName=meaning
            )
            button.clicked.connect(slot)
        self._changes = stack(*(self.buttons[name] for name in CHANGES), across=True, spacing=2)
        self.reveal = appearance.button(tr("Show the notes"), "small")
        self.reveal.clicked.connect(lambda: lectures.hide_notes(False))
        hint = tr("Steps to export: 1, 4-6, last")
        self.steps = appearance.word(
            QLineEdit(maxLength=200), placeholderText=tr("Steps"), accessibleName=hint, toolTip=hint
        )
        self.steps.textEdited.connect(self._choose_steps)
        self.steps.editingFinished.connect(self._follow)
        for widget, share in (
            (self.name, 0),
            (self.list, 4),
            (stack(*(b for name, b in self.buttons.items() if name not in CHANGES), across=True, spacing=2), 0),
            (self._changes, 0),
            (named := stack(self.title, self.steps, across=True, spacing=2), 0),
            (self.notes, 2),
            (self.reveal, 0),
        ):
            self.box.addWidget(widget, share)
        cast(QBoxLayout, named.layout()).setStretch(0, 2)
        cast(QBoxLayout, named.layout()).setStretch(1, 1)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self.list.itemClicked.connect(lambda: lectures.go(self.list.currentRow()))
        self.list.itemActivated.connect(lambda: lectures.go(self.list.currentRow()))
        self.list.model().rowsMoved.connect(self._dragged, Qt.ConnectionType.QueuedConnection)
        self.name.textEdited.connect(lambda text: lectures.rename(text, self._typing))
        self.title.textEdited.connect(lambda text: lectures.reword(self._typing, title=text))
        self.notes.textChanged.connect(self._noted)
        self._index = -1
        lectures.changed.connect(self._follow)
        appearance.changed.connect(self._follow)

    def _dragged(self, parent: object, start: int, end: int, destination: object, row: int) -> None:
        self._lectures.move(start, row - (row > start))

    def _noted(self) -> None:
        self._lectures.reword(self._typing, notes=self.notes.toPlainText())

    def _choose_steps(self, text: str) -> None:
        try:
            step_spans(text)
        except InputError:
            self._mark_steps(wrong=True)
        else:
            self._lectures.reword(self._typing, steps=text)
            self._mark_steps(wrong=False)

    def _mark_steps(self, wrong: bool) -> None:
        if wrong != bool(self.steps.property("wrong")):
            self.steps.setProperty("wrong", wrong)
            self.steps.style().polish(self.steps)

    def _follow(self) -> None:
        lectures, say, item = self._lectures, self.appearance.say, self._lectures.item
        if lectures.index != self._index:
            self._index, self._typing = lectures.index, object()
        rows = [
            f"{i}  {'' if it.whole else '⚠ '}{say(it.title)}{' *' if lectures.changes(it) else ''}"
            for i, it in enumerate(lectures.items, 1)
        ]
        if rows != [self.list.item(i).text() for i in range(self.list.count())]:
            self.list.clear()
            self.list.addItems(rows)
        self.list.setCurrentRow(lectures.index)
        for entry, words in (
            (self.name, lectures.lecture.name if lectures.lecture else ""),
            (self.title, item.title if item else ""),
            (self.steps, item.steps if item else ""),
        ):
            if entry.text() != say(words):
                entry.setText(say(words))
                entry.setCursorPosition(0)
        notes = say((item.notes if item.whole else item.problem) if item else "")
        if notes != self.notes.toPlainText():
            self.notes.blockSignals(True)
            self.notes.setPlainText(notes)
            self.notes.blockSignals(False)
        for widget in (self.title, self.notes):
            widget.setEnabled(bool(item and item.whole))
        self._mark_steps(wrong=False)
        self.steps.setVisible(bool(item and item.work))
        self.notes.setVisible(not lectures.notes_hidden)
        self.reveal.setVisible(lectures.notes_hidden)
        for name, button in self.buttons.items():
            button.setEnabled(name in ("add", "slide") or item is not None)
        self._changes.setVisible(item is not None and item.slide is None)
        self.buttons["revert"].setEnabled(bool(item and lectures.changes(item)))
