"""The editor of a Bayesian network: one variable's table in boxes, above the whole network as text."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLabel, QSizePolicy

from mllab.app.appearance import Appearance
from mllab.app.panels.editors import Entry
from mllab.app.panels.inputs import PageEditor
from mllab.app.panels.widgets import Combo, tab_after
from mllab.data.networks import Node, read_network, written
from mllab.lessonkit.parameters import Number
from mllab.lessonkit.structures import Network
from mllab.text import InputError, tr


class NetworkEditor(PageEditor):
    def __init__(self, parameter: Network, appearance: Appearance) -> None:
        super().__init__(parameter, appearance)
        self._chance = Number(parameter.name, parameter.label, parameter.help, 0.0, 0, 1)
        self._nodes: list[Node] = []
        self.variable = appearance.word(Combo(), accessibleName=tr("Variable"))
        self.variable.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.variable.activated.connect(self._fill)
        self.cells: list[tuple[QLabel, Entry]] = []
        self._table = QGridLayout()
        self._table.setSpacing(2)
        for column in (1, 3):
            self._table.setColumnStretch(column, 1)
        self._table.addWidget(self.variable, 0, 0, 1, 4)
        self.grid.addWidget(self.page, 2, 0, 1, 2)
        self.grid.addLayout(self._table, 1, 0, 1, 2)
        tab_after(self.open, self.variable, self.page)

    @property
    def unfinished(self) -> bool:
        return super().unfinished or any(cell.isModified() for _, cell in self.cells)

    def refresh(self) -> None:
        super().refresh()
        try:
            self._nodes = read_network(self.value)
        except InputError:  # the run says what is wrong
            self._nodes = []
        titles = [f"{n.name}{' | ' * bool(n.parents)}{', '.join(n.parents)}" for n in self._nodes]
        if titles != [self.variable.itemText(i) for i in range(self.variable.count())]:
            at = self.variable.currentIndex()
            self.variable.clear()
            self.variable.addItems(titles)
            self.variable.setCurrentIndex(at if 0 <= at < len(titles) else len(titles) - 1)
        self.variable.setVisible(bool(titles))
        self._fill()

    def _fill(self) -> None:
        node = self._nodes[self.variable.currentIndex()] if self._nodes else Node("", (), ())
        while (row := len(self.cells)) < len(node.chances):
            label, cell = QLabel(self), Entry()
            cell.setObjectName("cell")
            cell.setAlignment(Qt.AlignmentFlag.AlignCenter)
            cell.editingFinished.connect(partial(self._typed, row))
            self.appearance.word(cell, accessibleName=tr("row {n}", n=row + 1))
            self._table.addWidget(label, 1 + row // 2, 2 * (row % 2))
            self._table.addWidget(cell, 1 + row // 2, 2 * (row % 2) + 1)
            tab_after(self.cells[-1][1] if row else self.variable, cell)
            self.cells.append((label, cell))
        for row, (label, cell) in enumerate(self.cells):
            if used := row < len(node.chances):
                label.setText("".join("FT"[value] for value in node.given(row)))
                cell.setText(self._chance.typed(node.chances[row]))
            label.setVisible(used)
            cell.setVisible(used)

    def _typed(self, row: int) -> None:
        cell, at, nodes = self.cells[row][1], self.variable.currentIndex(), list(self._nodes)
        if not (cell.isModified() and nodes):
            return
        cell.setModified(False)
        chances = list(nodes[at].chances)
        try:
            chances[row] = abs(self._chance.check(cell.text()))
        except InputError:
            self._fill()
            self.complain(tr("Enter {expected}.", expected=self._chance.expected()))
        else:
            nodes[at] = nodes[at]._replace(chances=tuple(chances))
            self.offer(written(nodes))
