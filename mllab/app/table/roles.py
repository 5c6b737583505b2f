"""Chooses the columns that are drawn, the label, and whether lessons use the other columns too."""

from dataclasses import replace

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QWidget

from mllab.app.appearance import Appearance
from mllab.app.panels.widgets import Combo
from mllab.data.dataset import Dataset, no_points
from mllab.data.roles import with_roles
from mllab.text import Words, tr


class Roles(QWidget):
    chosen = Signal(object)  # the data set with its new roles

    def __init__(self, appearance: Appearance) -> None:
        super().__init__()
        self._appearance, self._data = appearance, no_points()
        self._listed: object = None
        self.combos = {"x": Combo(), "y": Combo(), "label": Combo()}
        self.use_all = appearance.word(QCheckBox(), text=tr("Use all columns"))
        appearance.word(
            self.use_all, toolTip=tr("Lessons learn from every column but ids and the label; two are drawn.")
        )
        self.use_all.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.use_all.clicked.connect(self._choose)
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        titles: tuple[Words, ...] = ("x", "y", tr("Label"))
        for i, (title, combo) in enumerate(zip(titles, self.combos.values(), strict=True)):
            grid.addWidget(appearance.label(title), i // 2, 2 * (i % 2))
            grid.addWidget(appearance.word(combo, accessibleName=title), i // 2, 2 * (i % 2) + 1)
            grid.setColumnStretch(2 * (i % 2) + 1, 1)
            combo.activated.connect(self._choose)
        grid.addWidget(self.use_all, 1, 2, 1, 2)

    def show_data(self, data: Dataset) -> None:
        self._data = data
        listed = ([(c.name, c.kind) for c in data.columns], data.label, self._appearance.style.language)
        if listed != self._listed:
            self._listed = listed
            self._list_columns()
        for combo, index in zip(self.combos.values(), (*(data.drawn or (-1, -1)), data.label), strict=True):
            combo.setCurrentIndex(combo.findData(-1 if index is None else index))
        self.use_all.setChecked(len(data.features) > 2 or not data.drawn)
        self.use_all.setEnabled(bool(data.drawn) and not set(data.candidates()) <= set(data.drawn))

    def _list_columns(self) -> None:
        for role, combo in self.combos.items():
            combo.clear()
            if role == "label":
                combo.addItem(self._appearance.say(tr("None")), -1)
            for i, column in enumerate(self._data.columns):
                if role == "label" or (column.levels is None and i != self._data.label):
                    combo.addItem(column.name[:60], i)

    def _choose(self) -> None:
        x, y, label = (combo.currentData() for combo in self.combos.values())
        if x == y and self._data.drawn:  # taking the other axis's column swaps the two
            y, x = self._data.drawn
        drawn = [i for i in (x, y) if i is not None]
        use_all = self.use_all.isChecked() and bool(self._data.drawn)
        data = with_roles(self._data, drawn, None if label < 0 else label, use_all)
        if use_all and len(self._data.features) > 2:  # columns that were left out on purpose stay out
            kept = {*data.drawn, *self._data.features, self._data.label}
            data = replace(data, features=tuple(i for i in data.features if i in kept))
        self.chosen.emit(data)
