"""Editors for what the user's data names: a column, a class, a word, an order of values, a case."""

from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtWidgets import QAbstractItemView, QCompleter, QListWidget, QSizePolicy, QVBoxLayout

from mllab.app.appearance import Appearance
from mllab.app.panels.editors import Editor, Labelled, ListEditor, TextEditor, with_choice
from mllab.app.panels.fields import Advice
from mllab.app.panels.widgets import Combo, stack, tab_after
from mllab.app.panels.wrapping import WrappingCombo
from mllab.data.dataset import exact
from mllab.lessonkit.parameters import AUTO, NONE, Case, Name, Number, Numbered, Order, Parameter
from mllab.text import InputError, Words, tr

MOST_LISTED = 2000  # values of one column
MOST_ROWS = 6  # of an order, and of a case, in view at once
UNKNOWN = "?"


def absent(value: object) -> Words:
    return tr("{value} (not in the data)", value=str(value)[:60])


def misfit(value: str) -> Words:
    return tr("This does not fit the data: {value}", value=value[:80] + "…" * (len(value) > 80))


class NameEditor(ListEditor):
    parameter: Name

    def refresh(self) -> None:
        value, advice = self.value, self.advice
        empty = with_choice(AUTO, None if value else advice.chosen) if self.parameter.auto else NONE
        options: dict[Any, Words] = {"": empty}
        options |= {name: name for name in advice.offered or ()}
        if value not in options and advice.chosen in options:
            value = advice.chosen  # it was stored by its number, or in other letters
        elif value not in options:
            options[value] = absent(value) if advice.current and advice.offered is not None else value
        self.list_options(options, value)

    def needed_width(self) -> int:
        return self.width()  # under its name whatever the data, so that it does not move about


class NumberedEditor(ListEditor):
    parameter: Numbered

    def refresh(self) -> None:
        options: dict[Any, Words] = {0: AUTO} if self.parameter.auto else {}
        options |= dict(enumerate((self.advice.offered or ())[: round(self.parameter.high)], 1))
        options.setdefault(self.value, str(self.value) if self.advice.offered is None else absent(self.value))
        self.list_options(options, self.value)


class WordEditor(Labelled):
    """Typing narrows the list."""

    def __init__(self, parameter: Parameter, appearance: Appearance) -> None:
        super().__init__(parameter, appearance, combo := Combo())
        self.combo, self._listed = combo, tuple[str, ...]()
        combo.setEditable(True)
        combo.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        combo.setInsertPolicy(Combo.InsertPolicy.NoInsert)
        entry, completer = combo.lineEdit(), combo.completer()
        assert entry and completer
        self.entry = entry
        completer.setCompletionMode(QCompleter.CompletionMode.PopupCompletion)
        combo.textActivated.connect(self.offer)
        entry.editingFinished.connect(self._typed)

    @property
    def unfinished(self) -> bool:
        return self.entry.isModified()

    def refresh(self) -> None:
        if (words := self.advice.offered or ()) != self._listed:
            self._listed = words
            self.combo.clear()
            self.combo.addItems(words)
        self.combo.setCurrentIndex(words.index(self.value) if self.value in words else -1)
        self.entry.setText(self.value)
        self.entry.setPlaceholderText(
            self.appearance.say(with_choice(AUTO, None if self.value else self.advice.chosen))
        )
        if self.value and self.advice.current and self.advice.offered and self.advice.chosen is None:
            self.complain(misfit(self.value))
        else:
            self.complain("")

    def _typed(self) -> None:
        if self.entry.isModified():
            self.entry.setModified(False)
            self.offer(self.entry.text())


class Resettable(Editor):
    """A heading, with a button that leaves the value to the lesson again."""

    def __init__(self, parameter: Parameter, appearance: Appearance, role: str = "") -> None:
        super().__init__(parameter, appearance)
        self.heading(role)
        self.reset = self.small_button(tr("Reset"))
        self.reset.clicked.connect(self._reset)
        self.grid.addWidget(self.reset, 0, 1)
        self.grid.setVerticalSpacing(2)

    def refresh(self) -> None:
        if self.reset.hasFocus() and not self.value:
            self.focusNextChild()
        self.reset.setEnabled(bool(self.value))

    def _reset(self) -> None:
        self.offer("")


class SettingsEditor(Resettable):
    """The other lesson's parameters follow it, in editors of their own."""

    def __init__(self, parameter: Parameter, appearance: Appearance) -> None:
        super().__init__(parameter, appearance, "section")


class OrderEditor(Resettable):
    """The values, least first. They are dragged, or moved by the buttons."""

    def __init__(self, parameter: Order, appearance: Appearance) -> None:
        super().__init__(parameter, appearance)
        self.list = appearance.word(QListWidget(), accessibleName=parameter.label)
        self.list.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setDragDropMode(QAbstractItemView.DragDropMode.InternalMove)
        self._dropped = QTimer(self, interval=0, singleShot=True)  # the list must not be refilled during the drop
        self._dropped.timeout.connect(self._reordered)
        self.list.model().rowsMoved.connect(lambda: self._dropped.start())
        self.up, self.down = self.small_button("↑", tr("Move up")), self.small_button("↓", tr("Move down"))
        self.up.clicked.connect(partial(self._move, -1))
        self.down.clicked.connect(partial(self._move, 1))
        self.grid.addWidget(self.list, 1, 0)
        self.grid.addWidget(stack(self.up, self.down, spacing=2), 1, 1, Qt.AlignmentFlag.AlignTop)

    @property
    def wanted(self) -> bool:
        return self.advice.offered is not None

    @property
    def order(self) -> list[str]:
        return [self.list.item(row).text() for row in range(self.list.count())]

    def refresh(self) -> None:
        super().refresh()
        if not self.advice.current:
            return  # the list is ahead of the run
        values = list(self.advice.offered or ())
        if len(values) > MOST_LISTED:
            values = []
            self.complain(tr("There are more than {most} values, too many to order by hand.", most=MOST_LISTED))
        else:
            self.complain(misfit(self.value) if self.value and self.advice.chosen is None else "")
        if values != self.order:
            held = self.list.currentItem().text() if self.list.currentItem() else ""
            self.list.clear()
            self.list.addItems(values)
            self.list.setCurrentRow(values.index(held) if held in values else 0)

    def fit(self) -> None:
        rows = min(max(self.list.count(), 2), MOST_ROWS + 0.5)  # half a row shows that there are more
        self.list.setFixedHeight(round(rows * max(self.list.sizeHintForRow(0), self.fontMetrics().height())) + 4)

    def _move(self, step: int) -> None:
        row = self.list.currentRow()
        if row >= 0 and 0 <= row + step < self.list.count():
            self.list.insertItem(row + step, self.list.takeItem(row))
            self.list.setCurrentRow(row + step)
            self._reordered()

    def _reordered(self) -> None:
        self.offer(Order.written(self.order))


class _LevelEditor(ListEditor):
    def refresh(self) -> None:
        options: dict[Any, Words] = {**{level: level for level in self.advice.offered or ()}, UNKNOWN: tr("unknown")}
        alike = (level for level in options if level.casefold() == self.value.casefold())
        value = self.value if self.value in options else next(alike, self.value)
        options.setdefault(value, absent(value))
        self.list_options(options, value)


class _AmountEditor(TextEditor):
    """A number is read as the other boxes read it. An empty box is an unknown value."""

    def refresh(self) -> None:
        self.entry.setPlaceholderText(self.appearance.say(tr("unknown")))
        self.show_text("" if self.value == UNKNOWN else self.value)

    def needed_width(self) -> int:
        return self.width_for(self.entry.text(), self.entry.placeholderText())

    def offer(self, value: object, gesture: object = None) -> None:
        text = str(value).strip() or UNKNOWN
        number = Number("", "", self.parameter.help, 0, -1e100, 1e100)
        try:
            super().offer(text if text == UNKNOWN or self.advice.offered else exact(number.check(text)))
        except InputError:
            self.complain(tr("Enter {expected}.", expected=tr("a number")))


class CaseEditor(Resettable):
    """A field for each column: a list of its values, or a box for a number. A wide table is shown a page at a time."""

    def __init__(self, parameter: Case, appearance: Appearance) -> None:
        super().__init__(parameter, appearance, "section")
        self.pages = appearance.word(WrappingCombo(), accessibleName=tr("Columns shown"))
        self.pages.activated.connect(self._turned)
        self.fields: dict[int, Editor] = {}  # by column
        self._cells: list[str] = []
        self._columns: tuple[Any, ...] = ()
        self._rows = QVBoxLayout()
        self._rows.setSpacing(2)
        self.grid.addWidget(self.pages, 1, 0, 1, 2)
        self.grid.addLayout(self._rows, 2, 0, 1, 2)

    @property
    def wanted(self) -> bool:
        return self.advice.offered is not None

    def refresh(self) -> None:
        super().refresh()
        columns = self.advice.offered or ()
        if text := self.value or self.advice.chosen:
            self._cells = [cell or UNKNOWN for cell in Case.cells(text, columns)]
        fits = len(self._cells) == len(columns)
        self._cells = self._cells if fits else [UNKNOWN] * len(columns)
        self.complain(misfit(self.value) if self.value and not fits else "")
        page = self.pages.currentIndex() if len(columns) == len(self._columns) else 0
        titles = [
            self.appearance.say(tr("Columns {first}–{last}", first=i + 1, last=min(i + MOST_ROWS, len(columns))))
            for i in range(0, len(columns), MOST_ROWS)
        ]
        if titles != [self.pages.itemText(i) for i in range(self.pages.count())]:
            self.pages.clear()
            self.pages.addItems(titles)
            self.pages.setCurrentIndex(page)
        self.pages.setVisible(len(titles) > 1)
        if columns != self._columns:
            self._columns = columns
            self._turned(page)
        for column, editor in self.fields.items():
            if editor.value != self._cells[column]:
                editor.show_value(self._cells[column])

    def _turned(self, page: int) -> None:
        for editor in self.fields.values():
            with QSignalBlocker(editor):
                editor.hide()
            editor.deleteLater()
        shown = range(len(self._columns))[page * MOST_ROWS :][:MOST_ROWS]
        self.fields = {column: self._field(column) for column in shown}
        tab_after(self.pages, *self.fields.values())

    def _field(self, column: int) -> Editor:
        name, levels = self._columns[column]
        kind = _AmountEditor if levels is None or len(levels) > MOST_LISTED else _LevelEditor
        editor = kind(Name(name, name, self.parameter.help, ""), self.appearance)
        editor.edited.connect(partial(self._set, column))
        self._rows.addWidget(editor)
        editor.show_value(self._cells[column], Advice(levels))
        editor.show()
        return editor

    def _set(self, column: int, cell: str, gesture: object) -> None:
        self.offer(Case.written([*self._cells[:column], cell, *self._cells[column + 1 :]]))
