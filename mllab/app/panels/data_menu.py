"""Where the data comes from: generators, built-in tables, the lesson, or the user's own points."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QWidget

from mllab.app.appearance import Appearance
from mllab.app.document import Document
from mllab.app.panels.generator import GeneratorDialog
from mllab.data import edits
from mllab.data.builtin import TABLES
from mllab.data.dataset import MY_POINTS, Dataset, no_points
from mllab.data.generators import GENERATORS
from mllab.data.roles import with_all_features
from mllab.documents.experiment import Experiment
from mllab.text import tr, trn


class DataMenu(QMenu):
    def __init__(self, document: Document, appearance: Appearance, parent: QWidget) -> None:
        super().__init__(parent)
        self._document, self._appearance = document, appearance
        appearance.word(self, title=tr("Data"))
        self.button = appearance.button("", "menu")
        self.button.setMenu(self)
        self.generator = GeneratorDialog(document, appearance, parent)
        self.mine = appearance.word(self.addAction(""), text=MY_POINTS)
        self.mine.triggered.connect(self._back_to_mine)
        appearance.word(self.addAction(""), text=tr("This lesson's data")).triggered.connect(self.lesson_data)
        self.addSeparator()
        self.choices = {name: appearance.word(self.addAction(""), text=kind.title) for name, kind in GENERATORS.items()}
        for name, action in self.choices.items():
            action.triggered.connect(partial(self.generator.change, "generator", name, None))
        self.settings = appearance.action(parent, tr("Size, noise and seed…"), "Ctrl+G")
        self.settings.triggered.connect(partial(self.generator.open_beside, self.button))
        self.addAction(self.settings)
        self.addSeparator()
        for name, table in TABLES.items():
            self.choices[name] = appearance.word(self.addAction(""), text=table.title)
            self.choices[name].triggered.connect(partial(self._table, name))
        document.changed.connect(self._follow)
        appearance.changed.connect(self._follow)
        self._follow()

    def clear_points(self) -> None:
        """An empty plane where the user is looking. Only a table that is just x, y and a class keeps its columns."""
        data = self._document.experiment.data
        simple = data.drawn and len(data.candidates()) == 2
        emptied = edits.remove(data, np.arange(len(data))) if simple else no_points()
        self._document.edit(replace(emptied, name=MY_POINTS), keep=False)

    def lesson_data(self) -> None:
        now = self._document.experiment
        self._document.apply(replace(now.with_data(now.about.data()), own_data=False), refit=True)

    def _table(self, name: str) -> None:
        self._document.load(with_all_features(TABLES[name].make()), mine=False)

    def _back_to_mine(self) -> None:
        if self._document.mine is not None:
            self._document.load(self._document.mine)

    def _follow(self, before: Experiment | None = None) -> None:
        data: Dataset = self._document.experiment.data
        self.mine.setEnabled(self._document.mine is not None and self._document.mine is not data)
        style = self._appearance.style
        metrics = style.metrics(15.5)
        room = style.px(194) - metrics.horizontalAdvance(
            style.say(tr("Data: {name} ({rows})", name="", rows=len(data)))
        )
        name = metrics.elidedText(style.say(data.name), Qt.TextElideMode.ElideMiddle, room)
        full = trn("Data: {name}, {n} row", "Data: {name}, {n} rows", len(data), name=data.name)
        short = tr("Data: {name} ({rows})", name=name, rows=len(data))
        if not self._document.experiment.uses_data:
            short = full = tr("Input: the parameters")
        self.button.setFixedWidth(round(style.px(230)))
        self._appearance.word(self.button, text=short, toolTip=full)
