"""The grid of cells, with a spreadsheet's keys."""

import numpy as np
from PySide6.QtCore import QEvent, QItemSelection, QItemSelectionModel, QItemSelectionRange, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QAbstractItemDelegate, QApplication, QHeaderView, QTableView, QWidget

from mllab.app.appearance import Appearance
from mllab.app.table.model import TableModel
from mllab.arrays import Ints
from mllab.data.writing import tab_separated, text_rows
from mllab.text import InputError, tr

MOST_RUNS = 500  # separate stretches of rows shown as selected
MOST_COPIED = 200_000  # cells
Keys = QKeySequence.StandardKey


class Grid(QTableView):
    pasted = Signal(str)
    erased = Signal()

    def __init__(self, appearance: Appearance, editable: bool) -> None:
        super().__init__()
        self._appearance = appearance
        self.cells = TableModel(appearance, editable, self)
        self.setModel(self.cells)
        self.setWordWrap(False)
        self.setCornerButtonEnabled(False)
        self.setTabKeyNavigation(editable)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        for header in (self.verticalHeader(), self.horizontalHeader()):
            # A header that knew the selection would visit every selected cell to paint itself.
            header.setSelectionModel(QItemSelectionModel(self.cells, header))
            header.setResizeContentsPrecision(30)
        appearance.word(self, accessibleName=tr("Table"))
        appearance.changed.connect(self._restyle)
        self._restyle()

    def _restyle(self) -> None:
        self.verticalHeader().setDefaultSectionSize(round(self._appearance.style.px(27)))
        self.horizontalHeader().setDefaultSectionSize(round(self._appearance.style.px(96)))

    def selected_parts(self) -> list[QItemSelectionRange]:
        return self.selectionModel().selection().toList()

    def selected_rows(self) -> Ints:
        selected = np.zeros(len(self.cells.table), bool)
        for part in self.selected_parts():
            selected[part.top() : part.bottom() + 1] = True
        return np.flatnonzero(selected)

    def select_rows(self, rows: Ints) -> None:
        selection, last = QItemSelection(), self.cells.columnCount() - 1
        breaks = np.flatnonzero(np.diff(rows) > 1)[:MOST_RUNS] + 1
        for run in np.split(rows, breaks)[:MOST_RUNS] if len(rows) else ():
            selection.select(self.cells.index(int(run[0]), 0), self.cells.index(int(run[-1]), last))
        self.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        if len(rows):
            self.scrollTo(self.cells.index(int(rows[0]), 0))

    def event(self, event: QEvent) -> bool:
        """Typing goes to the cells, though single letters and digits are shortcuts elsewhere."""
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            plain = not event.modifiers() & (Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier)
            typing = plain and (event.text() or event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace))
            if typing or any(map(event.matches, (Keys.Copy, Keys.Paste, Keys.SelectAll))):
                event.accept()
                return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(Keys.Paste):
            self.pasted.emit(QApplication.clipboard().text())
        elif event.matches(Keys.Copy):
            self._copy()
        elif event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.erased.emit()
        else:
            super().keyPressEvent(event)

    def closeEditor(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        """Enter goes down, or from the last column to the start of the next row."""
        super().closeEditor(editor, hint)
        at = self.currentIndex()
        if hint == QAbstractItemDelegate.EndEditHint.SubmitModelCache and at.row() + 1 < self.cells.rowCount():
            column = 0 if at.column() == self.cells.columnCount() - 1 else at.column()
            self.setCurrentIndex(self.cells.index(at.row() + 1, column))

    def _copy(self) -> None:
        for part in self.selected_parts()[:1]:
            table = self.cells.table
            rows = range(part.top(), min(part.bottom() + 1, len(table)))
            if len(rows) * part.width() > MOST_COPIED:
                raise InputError(tr("That is too much to copy. Export the data as CSV instead."))
            cells = text_rows(table.columns[part.left() : part.right() + 1], rows)
            QApplication.clipboard().setText(tab_separated(cells))
