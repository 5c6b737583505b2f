"""The table view of the open data. It shares its selection and its undo with the canvas."""

import csv
import io
from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QInputDialog, QMenu

from mllab.app.appearance import Appearance
from mllab.app.canvas.canvas import Canvas
from mllab.app.panels.widgets import Card, stack
from mllab.app.table.grid import MOST_COPIED, Grid
from mllab.app.table.roles import Roles
from mllab.data import edits, table_edits
from mllab.data.dataset import MY_POINTS, Dataset
from mllab.text import InputError, tr


class TablePanel(Card):
    def __init__(self, canvas: Canvas, appearance: Appearance) -> None:
        super().__init__(appearance)
        self._canvas, self._document = canvas, canvas.tool_state.document
        self._echo = False  # a selection is being copied from one view to the other
        self.roles = Roles(appearance)
        self.grid = Grid(appearance, editable=True)
        self.problem = appearance.label("", "problem", wrap=True)
        self.problem.hide()
        self.new_table = appearance.button(tr("New table"))
        self.column = appearance.button(tr("Column"), "menu")
        self.column.setMenu(self._column_menu())
        for widget in (self.roles, self.grid, self.problem, stack(self.new_table, self.column, across=True)):
            self.box.addWidget(widget)
        self.new_table.clicked.connect(self.start_afresh)
        self.roles.chosen.connect(self._document.recast)
        self.grid.cells.typed.connect(self._type)
        self.grid.pasted.connect(self._paste)
        self.grid.erased.connect(self._erase)
        self.grid.horizontalHeader().sectionDoubleClicked.connect(self._ask_name)
        self.grid.selectionModel().selectionChanged.connect(self._tell_canvas)
        canvas.selected.connect(self._follow_selection)
        self._document.changed.connect(self._follow)
        appearance.changed.connect(self._follow)

    @property
    def _data(self) -> Dataset:
        return self._document.experiment.data

    def start_afresh(self) -> None:
        self._document.load(Dataset.of_points(MY_POINTS, np.empty((0, 2)), np.empty(0, int)))
        self.grid.setFocus()
        self.grid.setCurrentIndex(self.grid.cells.index(0, 0))

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()
        self._follow_selection()

    def _column_menu(self) -> QMenu:
        menu = QMenu(self)
        commands = (
            (tr("Add a column"), partial(self._edit, table_edits.add_column)),
            (tr("Rename…"), self._ask_name),
            (tr("Switch numeric and nominal"), partial(self._edit_column, table_edits.switch_kind)),
            (tr("Delete the column"), partial(self._edit_column, table_edits.remove_column)),
        )
        for title, command in commands:
            self.appearance.word(menu.addAction(""), text=title).triggered.connect(lambda _=False, run=command: run())
        return menu

    def _follow(self, *change: object) -> None:
        if self.isVisible():
            self._echo = True
            self.grid.cells.show(self._data)
            self._echo = False
            self.grid.viewport().update()
            self.roles.show_data(self._data)
            self.problem.hide()

    def _follow_selection(self) -> None:
        if self.isVisible() and not self._echo:
            self._echo = True
            self.grid.select_rows(self._canvas.tool_state.selected_rows())
            self._echo = False

    def _tell_canvas(self) -> None:
        if not self._echo:
            self._echo = True
            self._canvas.select(self._data.ids[self.grid.selected_rows()])
            self._echo = False

    def _edit(self, change: Callable[[Dataset], Dataset]) -> None:
        try:
            data = change(self._data)
        except InputError as error:
            self.appearance.word(self.problem, text=error.message).show()
        else:
            self._document.edit(data)
            self._canvas.fit()  # a typed point may lie anywhere

    def _edit_column(self, change: Callable[[Dataset, int], Dataset]) -> None:
        self._edit(lambda data: change(data, max(0, self.grid.currentIndex().column())))

    def _type(self, row: int, column: int, text: str) -> None:
        self._edit(lambda data: table_edits.type_in(data, row, column, [[text]]))

    def _paste(self, text: str) -> None:
        at = self.grid.currentIndex()
        if text.strip():
            self._edit(lambda data: table_edits.type_in(data, max(0, at.row()), max(0, at.column()), _block(text)))

    def _erase(self) -> None:
        self._edit(self._without_selection)

    def _without_selection(self, data: Dataset) -> Dataset:
        """Whole rows go; lesser selections are only emptied."""
        parts = self.grid.selected_parts()
        if all(part.width() == len(data.columns) for part in parts):
            rows = self.grid.selected_rows()
            self.grid.clearSelection()
            return edits.remove(data, rows) if len(rows) else data
        for part in parts:
            rows = np.arange(part.top(), min(part.bottom() + 1, len(data)))
            for column in range(part.left(), part.right() + 1):
                data = edits.with_values(data, column, rows, np.nan)
        return data

    def _ask_name(self, column: int | None = None) -> None:
        index = max(0, self.grid.currentIndex().column()) if column is None else column
        say, old = self.appearance.say, self._data.columns[index].name
        dialog = self.appearance.word(QInputDialog(self), windowTitle=tr("Rename…"))
        dialog.setLabelText(say(tr("The column's name")))
        dialog.setOkButtonText(say(tr("OK")))
        dialog.setCancelButtonText(say(tr("Cancel")))
        dialog.setTextValue(old)
        dialog.textValueSelected.connect(lambda name: self._edit(lambda data: table_edits.rename(data, index, name)))
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()


def _block(text: str) -> list[list[str]]:
    if text.count("\t") + text.count("\n") > MOST_COPIED or len(text) > 20 * MOST_COPIED:
        raise InputError(tr("That is too much to paste into cells. Paste it on the canvas to open it as data."))
    try:
        return [row or [""] for row in csv.reader(io.StringIO(text.rstrip("\r\n"), newline=""), delimiter="\t")]
    except csv.Error:
        raise InputError(tr("The pasted text has a cell that is far too long.")) from None
