"""The controls of a sweep, above its chart. Each change reruns it."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QSizePolicy, QSpinBox

from mllab.app.appearance import Appearance
from mllab.app.experiments import Experiments, sweepable
from mllab.app.panels.widgets import Card, Combo, stack
from mllab.app.session import Session
from mllab.documents.sweep import MOST_RUNS, Sweep, is_supervised, score_names, stem, varied
from mllab.runs.sweeps.scores import STEMS
from mllab.text import InputError, Words, tr

FOLDS = 5


class SweepBar(Card):
    MARGINS = (10, 4, 4, 4)

    def __init__(self, session: Session, experiments: Experiments, appearance: Appearance) -> None:
        super().__init__(appearance)
        self._session, self._experiments, word = session, experiments, appearance.word
        self.names = [word(Combo(), accessibleName=title) for title in (tr("Sweep"), tr("and"))]
        hint = tr("Write the values as A,B,C or as FROM:TO:COUNT, perhaps with :log.")
        self.values = [word(QLineEdit(), accessibleName=tr("Values"), toolTip=hint) for _ in self.names]
        self.seeds = word(QSpinBox(minimum=1, maximum=MOST_RUNS), accessibleName=tr("Seeds"))
        self.seeds.setKeyboardTracking(False)
        self.seeds.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
        self.score = word(Combo(), accessibleName=tr("Score"), toolTip=tr("Score"))
        self.validate = word(QCheckBox(), text=tr("Cross-validate"))
        self.leave = appearance.button(tr("Back to the run"), "small")
        self._rest = stack(appearance.label(tr("Seeds")), self.seeds, self.validate, across=True, spacing=8)
        self._labels = [appearance.label(title) for title in (tr("Sweep"), tr("and"))]
        self._title = appearance.label(tr("Permutation importance"), "section")
        grid = QGridLayout()
        for row, widgets in enumerate(
            zip(self._labels, self.names, self.values, (self.score, self._rest), strict=True)
        ):
            for column, widget in enumerate(widgets):
                grid.addWidget(widget, row, column, 1, 1 + (widget is self._rest))
        grid.addWidget(self._title, 0, 0, 1, 4)
        grid.addWidget(self.leave, 0, 4)
        for column, share in ((1, 4), (2, 5), (3, 3)):
            grid.setColumnStretch(column, share)
        self.box.addLayout(grid)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        for axis, (combo, entry) in enumerate(zip(self.names, self.values, strict=True)):
            combo.activated.connect(partial(self._vary, axis, False))
            entry.editingFinished.connect(partial(self._vary, axis, True))
        self.seeds.valueChanged.connect(lambda seeds: self._change(seeds=seeds))
        self.score.activated.connect(lambda: self._change(score=self.score.currentData()))
        self.validate.clicked.connect(lambda on: self._change(folds=FOLDS * on))
        self.leave.clicked.connect(lambda: experiments.show(None))
        session.document.changed.connect(self.follow)
        appearance.changed.connect(self.follow)

    def _change(self, **changes: Any) -> None:
        if (sweep := self._session.experiment.sweep) and replace(sweep, **changes) != sweep:
            self._experiments.show(replace(sweep, **changes))
        self.follow()

    def _vary(self, axis: int, typed: bool, *signalled: object) -> None:
        now, name, entry = self._session.experiment, self.names[axis].currentData(), self.values[axis]
        if now.sweep is None or (typed and not entry.isModified()):
            return
        try:
            new = [varied(now.about, name, entry.text()) if typed else self._experiments.usual(name)] if name else []
        except InputError as error:
            self._session.report(error)
            return
        entry.setModified(False)
        self._change(vary=(*now.sweep.vary[:axis], *new, *(v for v in now.sweep.vary[axis + 1 :] if v.name != name)))

    def follow(self, *change: object) -> None:
        now = self._session.experiment
        self.setVisible(now.sweep is not None)
        if sweep := now.sweep:
            for widget in (*self._labels, *self.names, *self.values, self.score, self._rest):
                widget.setVisible(not sweep.importance)
            self._title.setVisible(sweep.importance)
            self._show(sweep)

    def _show(self, sweep: Sweep) -> None:
        base, first = self._session.experiment.base, sweep.vary[0].name if sweep.vary else ""
        offered = {**sweepable(base), **{v.name: base.about.parameter(v.name).label for v in sweep.vary}}
        lists = (
            {"": tr("the seed alone"), **offered},
            {"": tr("nothing else"), **{k: v for k, v in offered.items() if k != first}},
        )
        for axis, (combo, entry) in enumerate(zip(self.names, self.values, strict=True)):
            name, values = sweep.vary[axis] if axis < len(sweep.vary) else ("", ())
            self._fill(combo, lists[axis], name)
            entry.setText(", ".join(base.about.parameter(name).typed(value) for value in values))
            entry.setCursorPosition(0)
            entry.setEnabled(bool(name))
        self.names[1].setEnabled(bool(first))
        labels = {stem(score.name): score.label for score in reversed(base.about.scores)} | STEMS
        self._fill(
            self.score,
            {"": tr("The usual score"), **{name: labels[name] for name in score_names(base.about)}},
            sweep.score,
        )
        self.seeds.setValue(sweep.seeds)
        self.validate.setVisible(is_supervised(base.about))
        self.validate.setChecked(bool(sweep.folds))

    def _fill(self, combo: Combo, titles: dict[str, Words], current: str) -> None:
        combo.clear()
        for name, title in titles.items():
            combo.addItem(self.appearance.say(title), name)
        combo.setCurrentIndex(combo.findData(current))
