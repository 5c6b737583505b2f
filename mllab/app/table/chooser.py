"""The part that each column plays, in a panel that drops from the line above the picture. Changes apply at once."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout, QListWidget, QListWidgetItem, QWidget

from mllab.app.appearance import Appearance
from mllab.app.document import Document
from mllab.app.panels.widgets import Card, Combo, stack
from mllab.data import roles
from mllab.data.dataset import Dataset
from mllab.text import Words, tr


class ColumnChooser(Card):
    MARGINS = (12, 10, 12, 10)

    def __init__(self, document: Document, appearance: Appearance, parent: QWidget) -> None:
        super().__init__(appearance)
        self._document = document
        self.setParent(parent, Qt.WindowType.Popup)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.features = appearance.word(QListWidget(), accessibleName=tr("Learn from"))
        self.features.setUniformItemSizes(True)
        self.features.setMinimumSize(round(appearance.style.px(330)), round(appearance.style.px(210)))
        self.all, self.pair = appearance.button(tr("All"), "small"), appearance.button(tr("The drawn two"), "small")
        self._form = QFormLayout()
        self.combos: dict[str, Combo] = {}
        self._add("label", tr("Class"), roles.with_label)
        self._add("target", tr("Number to predict"), roles.with_target)
        self._add("split", tr("Train and test by"), roles.with_split)
        self._add("x", tr("Across"), lambda data, i: self._with_axis(data, 0, i))
        self._add("y", tr("Up"), lambda data, i: self._with_axis(data, 1, i))
        self.box.addWidget(stack(appearance.label(tr("Learn from"), "section"), self.all, self.pair, across=True))
        self.box.addWidget(self.features)
        self.box.addLayout(self._form)
        self.features.itemChanged.connect(self._tick)
        self.all.clicked.connect(lambda: self._learn_from([*self._data.drawn, *self._data.candidates()]))
        self.pair.clicked.connect(lambda: self._learn_from(self._data.drawn))
        for _ in self._data.columns:
            QListWidgetItem(self.features)
        self._follow()
        self.features.setFocus()

    @property
    def _data(self) -> Dataset:
        return self._document.experiment.data

    def _add(self, name: str, title: Words, change: Callable[[Dataset, int | None], Dataset]) -> None:
        combo = self.combos[name] = self.appearance.word(Combo(), accessibleName=title)
        self._form.addRow(self.appearance.label(title), combo)
        combo.activated.connect(lambda: self._recast(change(self._data, combo.currentData())))

    def _recast(self, data: Dataset) -> None:
        """A column that is freed of its part is learnt from, if all the others are."""
        before = self._data
        freed = [i for i in data.candidates() if i in (before.label, before.split)]
        whole = set(roles.with_all_features(before).features) <= set(before.features)
        self._document.recast(replace(data, features=(*data.features, *freed)) if whole and freed else data)
        self._follow()

    def _learn_from(self, columns: Iterable[int]) -> None:
        self._recast(replace(self._data, features=tuple(i for i in dict.fromkeys(columns) if i != self._data.label)))

    def _tick(self, item: QListWidgetItem) -> None:
        column, ticked = self.features.row(item), item.checkState() == Qt.CheckState.Checked
        self._learn_from([*(i for i in self._data.features if i != column), *[column] * ticked])

    @staticmethod
    def _with_axis(data: Dataset, axis: int, column: int | None) -> Dataset:
        """Taking the other axis's column swaps the two."""
        pair = list(data.drawn[::-1] if column == data.drawn[1 - axis] else data.drawn)
        pair[axis] = pair[axis] if column is None else column
        return replace(roles.with_drawn(data, [i for i in pair if i != data.label]), picture="columns")

    def _follow(self) -> None:
        data, regression = self._data, self._document.experiment.about.takes == "values"
        target = data.target if data.target is not None or data.label is None else roles.guess_target(data)
        parts = {data.label: tr("label"), data.split: tr("split"), target if regression else None: tr("predicted")}
        self.features.blockSignals(True)
        for i, column in enumerate(data.columns):
            item = self.features.item(i)
            kind = tr("id") if column.is_id else tr("constant") if column.constant else column.levels and tr("nominal")
            note = self.appearance.say(parts.get(i) or kind or "")
            item.setText(f"{column.name[:50]}  ({note})" if note else column.name[:50])
            item.setCheckState(
                Qt.CheckState.Checked if i in data.features and i not in parts else Qt.CheckState.Unchecked
            )
            free = i not in parts and data.kind == "table"
            item.setFlags(
                Qt.ItemFlag.ItemIsUserCheckable | Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
                if free
                else Qt.ItemFlag.NoItemFlags
            )
        self.features.blockSignals(False)
        numeric = [i for i, column in enumerate(data.columns) if column.levels is None]
        splits = [i for i, column in enumerate(data.columns) if i == data.split or roles.is_split(column)]
        drawable = [i for i in numeric if i != data.label or i in data.drawn] if data.drawn else []
        self._fill("label", [] if regression else [None, *range(len(data.columns))], data.label)
        self._fill("target", [*numeric] if regression else [], target)
        self._fill("split", [None, *splits] if splits else [], data.split)
        for axis, name in enumerate("xy"):
            self._fill(name, [*drawable], data.drawn[axis] if data.drawn else None)
        for button in (self.all, self.pair):
            button.setEnabled(data.kind == "table" and (button is self.all or bool(data.drawn)))

    def _fill(self, name: str, columns: list[int | None], current: int | None) -> None:
        combo = self.combos[name]
        combo.clear()
        for i in columns:
            combo.addItem(self.appearance.say(tr("None")) if i is None else self._data.columns[i].name[:50], i)
        combo.setCurrentIndex(columns.index(current) if current in columns else -1)
        self._form.setRowVisible(combo, bool(columns))
