"""A read-only table whose cells are made only as they come into sight."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, QRect, Qt
from PySide6.QtGui import QColor, QPainter, QShowEvent
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from mllab.app.appearance import Appearance, plain_tip
from mllab.text import Words, percent

Index = QModelIndex | QPersistentModelIndex
Cells = Callable[[Any], Sequence[Words | float]]  # a float is a share, and is drawn as a bar
Role = Qt.ItemDataRole
MEASURED = 20  # rows that decide a column's width


class Model(QAbstractTableModel):
    def __init__(self, header: Sequence[Words], cells: Cells, appearance: Appearance) -> None:
        super().__init__()
        self._header, self._cells, self._appearance = header, cells, appearance
        self.items: Sequence[Any] = ()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.items)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self._header)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        shown = role == Role.DisplayRole and orientation == Qt.Orientation.Horizontal
        return self._appearance.say(self._header[section]) if shown else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role not in (Role.DisplayRole, Role.ToolTipRole, Role.UserRole):
            return None
        cell = self._cells(self.items[index.row()])[index.column()]
        if role == Role.UserRole:
            return cell if isinstance(cell, float) else None
        text = percent(cell) if isinstance(cell, float) else self._appearance.say(cell)
        return plain_tip(text) if role == Role.ToolTipRole else " ".join(text.split())


class Bars(QStyledItemDelegate):
    def __init__(self, appearance: Appearance, parent: QTableView) -> None:
        super().__init__(parent)
        self._appearance = appearance

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        if (share := index.data(Role.UserRole)) is not None:
            style, box = self._appearance.style, QRect(option.rect)
            box.adjust(round(style.px(66)), box.height() // 3, -round(style.px(8)), -box.height() // 3)
            painter.fillRect(box, QColor(style.theme.faint))
            box.setWidth(round(share * box.width()))
            painter.fillRect(box, QColor(style.theme.warning))


class Listing(QTableView):
    def __init__(self, name: Words, header: Sequence[Words], cells: Cells, appearance: Appearance, wide: int) -> None:
        """The `wide` column takes the room that is left."""
        super().__init__()
        self._appearance, self._wide, self.rows = appearance, wide, Model(header, cells, appearance)
        appearance.word(self, accessibleName=name)
        self.rows.setParent(self)
        self.setModel(self.rows)
        self.setItemDelegate(Bars(appearance, self))
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        self.verticalHeader().hide()
        self.horizontalHeader().setResizeContentsPrecision(MEASURED)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.horizontalHeader().setSectionResizeMode(wide, QHeaderView.ResizeMode.Stretch)
        appearance.changed.connect(self._fit, Qt.ConnectionType.QueuedConnection)

    def display(self, items: Sequence[Any]) -> None:
        self.rows.beginResetModel()
        self.rows.items = items
        self.rows.endResetModel()
        self._fit()
        self.selectRow(0)

    @property
    def chosen(self) -> Any:
        return self.rows.items[self.currentIndex().row()] if self.currentIndex().isValid() else None

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._fit()

    def _fit(self) -> None:
        if not self.isVisible():  # measuring is the slow part
            return
        px = self._appearance.style.px
        self.verticalHeader().setDefaultSectionSize(round(px(27)))
        for column in set(range(self.rows.columnCount())) - {self._wide}:
            barred = self.rows.items and self.rows.index(0, column).data(Role.UserRole) is not None
            self.resizeColumnToContents(column)
            self.setColumnWidth(column, round(px(160) if barred else min(self.columnWidth(column), px(380))))
