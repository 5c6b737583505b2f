"""A data set as Qt's views see it."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt, Signal

from mllab.app.appearance import Appearance
from mllab.data.dataset import Dataset, no_points
from mllab.text import tr

Index = QModelIndex | QPersistentModelIndex
Item = Qt.ItemDataRole
ROOT = QModelIndex()


class TableModel(QAbstractTableModel):
    """An editable one has an empty row at its end, to type the next row into."""

    typed = Signal(int, int, str)

    def __init__(self, appearance: Appearance, editable: bool, parent: QObject) -> None:
        super().__init__(parent)
        self._appearance, self._editable = appearance, editable
        self.table = no_points()

    def show(self, table: Dataset) -> None:
        """Rows come and go at the end, so the cell being typed in stays where it is."""
        before, after = self.rowCount(), len(table) + self._editable
        if len(table.columns) != self.columnCount():
            self.beginResetModel()
            finish = self.endResetModel
        elif after > before:
            self.beginInsertRows(ROOT, before, after - 1)
            finish = self.endInsertRows
        elif after < before:
            self.beginRemoveRows(ROOT, after, before - 1)
            finish = self.endRemoveRows
        else:
            finish = self.layoutChanged.emit
        self.table = table
        finish()
        self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, len(table.columns) - 1)

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.table) + self._editable

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.table.columns)

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        return flags | Qt.ItemFlag.ItemIsEditable if self._editable else flags

    def data(self, index: Index, role: int = Item.DisplayRole) -> Any:
        column, row = self.table.columns[index.column()], index.row()
        if role == Item.TextAlignmentRole and column.levels is None:
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        if role not in (Item.DisplayRole, Item.EditRole):
            return None
        text = column.cell(row) if row < len(self.table) else ""
        if role == Item.EditRole or row == len(self.table):
            return text
        long_fraction = column.levels is None and len(text) > 8 and abs(column.values[row]) < 1000
        return f"{column.values[row]:.5g}" if long_fraction else text[:200] or "?"

    def setData(self, index: Index, value: Any, role: int = Item.EditRole) -> bool:
        if value != self.data(index, Item.EditRole):
            self.typed.emit(index.row(), index.column(), str(value))
        return True

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Item.DisplayRole) -> Any:
        if role != Item.DisplayRole:
            return None
        if orientation == Qt.Orientation.Vertical:
            return str(section + 1) if section < len(self.table) else "+"
        column = self.table.columns[section]
        kind = tr("numeric") if column.levels is None else tr("nominal")
        part = tr("label") if section == self.table.label else tr("id") if column.is_id else kind
        return f"{column.name[:60]}\n{self._appearance.say(part)}"
