"""Shows how a file was read, and lets the user read it another way."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QFormLayout, QHBoxLayout, QPlainTextEdit, QVBoxLayout, QWidget

from mllab.app.appearance import Appearance
from mllab.app.files.background import BackgroundTask, Problem
from mllab.app.files.progress_strip import ProgressStrip
from mllab.app.panels.widgets import Combo, stack
from mllab.app.table.grid import Grid
from mllab.app.table.roles import Roles
from mllab.data.dataset import Dataset
from mllab.data.reading.options import ENCODINGS, LISTS, SEPARATORS, Options, Reading, Report
from mllab.data.roles import with_roles
from mllab.text import Words, tr

CHOICES: dict[str, tuple[Words, Mapping[Any, Words]]] = {
    "separator": (tr("Separator"), SEPARATORS),
    "encoding": (tr("Encoding"), ENCODINGS),
    "sheet": (tr("Sheet"), {}),
    "header": (tr("Header"), {True: tr("Has column names"), False: tr("No column names")}),
    "decimal": (tr("Decimal mark"), {".": "1.5", ",": "1,5"}),
    "kind": (
        tr("Read as"),
        {
            "table": tr("A table"),
            "distances": tr("A matrix of distances"),
            "baskets": tr("Baskets"),
            "edges": tr("Links"),
        },
    ),
}
KINDS = {"numeric": tr("numeric"), "nominal": tr("nominal")}


@dataclass(frozen=True)
class Source:
    """A file or pasted text, which can be read again with other options."""

    name: Words
    read: Callable[[Options], Reading]
    small: bool
    options: Options


class Preview(QDialog):
    opened = Signal(object, object)  # the data set, and the source with the options that gave it

    def __init__(self, source: Source, reading: Reading | None, appearance: Appearance, parent: QWidget) -> None:
        super().__init__(parent)
        self._source, self._appearance = source, appearance
        self._data: Dataset | None = None
        self._task = BackgroundTask(self)
        appearance.word(self, windowTitle=tr("Open {name}", name=source.name))
        self.combos = {name: Combo() for name in CHOICES}
        self.column, self.kind = Combo(), Combo()
        self.roles, self.grid = Roles(appearance), Grid(appearance, editable=False)
        self.summary = appearance.label("", "section")
        self.notes = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.open_button, cancel = appearance.button(tr("Open"), "primary"), appearance.button(tr("Cancel"))
        self._busy = ProgressStrip(self._task, appearance, self.grid)
        self._lay_out(stack(self.open_button, cancel, across=True))
        self.open_button.setDefault(True)
        self.open_button.clicked.connect(self._open)
        cancel.clicked.connect(self.reject)
        self.roles.chosen.connect(self._show_data)
        self.column.currentIndexChanged.connect(self._show_kind)
        self.grid.selectionModel().currentChanged.connect(self._follow_cell)
        self.kind.activated.connect(self._set_kind)
        self.finished.connect(self._task.cancel)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(parent.size() * 0.75)
        self._show_choices(Report())
        if reading:
            self._show(reading)
        else:
            self._read()

    def _lay_out(self, buttons: QWidget) -> None:
        self._form = QFormLayout()
        for name, combo in self.combos.items():
            self._form.addRow(self._appearance.label(CHOICES[name][0]), combo)
            combo.activated.connect(partial(self._set, name))
        self._form.addRow(self._appearance.label(tr("Column")), self.column)
        self._form.addRow(self._appearance.label(tr("Its kind")), self.kind)
        self._fill(self.kind, KINDS, None)
        left, right, both = QVBoxLayout(), QVBoxLayout(), QHBoxLayout(self)
        left.addLayout(self._form)
        left.addSpacing(self._appearance.style.em)
        left.addWidget(self.roles)
        left.addStretch()
        left.addWidget(buttons)
        right.addWidget(self.summary)
        right.addWidget(self.grid, 4)
        right.addWidget(self.notes, 1)
        both.addLayout(left, 1)
        both.addLayout(right, 2)

    def _fill(self, combo: Combo, choices: Mapping[Any, Words], current: object) -> None:
        combo.clear()
        for value, title in choices.items():
            combo.addItem(self._appearance.say(title), value)
        combo.setCurrentIndex(list(choices).index(current) if current in choices else -1)

    def _show_choices(self, report: Report) -> None:
        for name, combo in self.combos.items():
            choices = {sheet: sheet for sheet in report.sheets} if name == "sheet" else CHOICES[name][1]
            chosen, found = getattr(self._source.options, name), getattr(report, name)
            self._fill(combo, choices, found if chosen is None else chosen)
            # Until a reading succeeds, there is no telling which choices apply.
            self._form.setRowVisible(combo, bool(choices) and (found is not None or report == Report()))

    def _set(self, name: str, index: int) -> None:
        self._read(**{name: self.combos[name].itemData(index)})

    def _set_kind(self) -> None:
        if self._data is not None:
            name = self._data.columns[self.column.currentIndex()].name
            self._read(kinds={**self._source.options.kinds, name: self.kind.currentData()})

    def _read(self, **changes: Any) -> None:
        source = self._source = replace(self._source, options=replace(self._source.options, **changes))
        self.open_button.setEnabled(False)
        self._task.start(partial(source.read, source.options), source.small, self._show, self._refuse)
        self._busy.announce(tr("Reading…"), cancellable=False)

    def _show(self, reading: Reading) -> None:
        data, before, at = reading.data, self._data, max(0, self.column.currentIndex())
        tables = before is not None and before.kind == data.kind == "table"
        if before is not None and tables and [c.name for c in before.columns] == [c.name for c in data.columns]:
            drawn = [i for i in before.drawn if data.columns[i].levels is None]
            data = with_roles(data, drawn, before.label, bool(before.drawn) and len(before.features) > 2)
        if self._source.options.kind is None and reading.report.kind in LISTS:
            self._read(kind=reading.report.kind)
            return
        self._show_choices(reading.report)
        self._show_data(data)
        self._fill(self.column, {i: c.name[:60] for i, c in enumerate(data.columns)}, min(at, len(data.columns) - 1))
        self._note(reading.report.warnings, usable=True)

    def _show_data(self, data: Dataset) -> None:
        self._data = data
        self.grid.cells.show(data)
        self.roles.show_data(data)
        table = data.kind == "table" and self._source.options.kind not in LISTS
        self.roles.setVisible(table)
        for combo in (self.column, self.kind):
            self._form.setRowVisible(combo, table)
        missing = sum(column.missing for column in data.columns)
        counts = {"rows": len(data), "columns": len(data.columns), "missing": missing}
        self._appearance.word(self.summary, text=tr("Rows: {rows}   Columns: {columns}   Missing: {missing}", **counts))

    def _refuse(self, problem: Problem) -> None:
        self._note([problem.message], usable=False)

    def _note(self, notes: list[Words], usable: bool) -> None:
        self.notes.setPlainText("\n".join(map(self._appearance.say, notes)))
        self.notes.setVisible(bool(notes))
        for widget in (self.open_button, self.grid, self.roles):
            widget.setEnabled(usable)

    def _follow_cell(self) -> None:
        self.column.setCurrentIndex(max(0, self.grid.currentIndex().column()))

    def _show_kind(self, index: int) -> None:
        if self._data is not None and index >= 0:
            self.kind.setCurrentIndex(self.kind.findData(self._data.columns[index].kind))

    def _open(self) -> None:
        self.opened.emit(self._data, self._source)
        self.accept()
