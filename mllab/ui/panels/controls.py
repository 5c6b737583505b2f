"""The lesson's parameters, the seed, and its presets."""

import random
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from PySide6.QtWidgets import QPushButton, QSizePolicy, QVBoxLayout, QWidget

from mllab.engine.about import PREPARATION, SEED
from mllab.engine.experiment import Experiment
from mllab.engine.parameters import Choice, Corpus, Flag, Grid, Integer, Line, Number, Pad, Parameter, Sizes
from mllab.scene.geometry import Bounds
from mllab.text import tr
from mllab.ui.document import Document
from mllab.ui.look import Look
from mllab.ui.panels.editors import ChoiceEditor, Editor, FlagEditor, LineEditor, NumberEditor, TextEditor
from mllab.ui.panels.inputs import CorpusEditor, GridEditor, PadEditor
from mllab.ui.panels.widgets import Card, Fold, scrolling, stack

EDITORS: dict[type[Parameter], Callable[[Any, Look], Editor]] = {
    Number: NumberEditor,
    Integer: NumberEditor,
    Choice: ChoiceEditor,
    Flag: FlagEditor,
    Line: LineEditor,
    Sizes: TextEditor,
    Grid: GridEditor,
    Pad: PadEditor,
    Corpus: CorpusEditor,
}


class Controls(Card):
    def __init__(self, document: Document, look: Look) -> None:
        super().__init__(look)
        self._document = document
        self.editors: dict[str, Editor] = {}
        self.presets: dict[str, QPushButton] = {}
        self._area = scrolling()
        self._preset_list = QVBoxLayout()
        self._preset_list.setSpacing(0)
        self.box.addWidget(look.label(tr("Parameters"), "section"))
        self.box.addWidget(self._area, 1)
        self.box.addWidget(look.label(tr("Try this"), "section"))
        self.box.addLayout(self._preset_list)
        self._build()
        document.changed.connect(self._follow)

    def shuffle(self) -> None:
        current = self._document.experiment
        self._document.apply(current.with_seed(random.choice([s for s in range(1000) if s != current.seed])))

    def _build(self) -> None:
        about, look = self._document.experiment.about, self.look
        self.editors = {}
        own = self._editors(about.own_parameters)
        self.seed = TextEditor(SEED, look)
        self.seed.edited.connect(self._set_seed)
        self.shuffle_button = look.button(tr("Shuffle"))
        self.shuffle_button.clicked.connect(self.shuffle)
        self.seed.grid.addWidget(self.shuffle_button, 0, 2)
        self.preparation = Fold(look, tr("Prepare the data"), stack(*self._editors(about.preparation)))
        filler = QWidget()
        filler.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)
        content = stack(*own, self.seed, self.preparation, filler, spacing=5)
        content.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        if old := self._area.takeWidget():
            old.deleteLater()
        self._area.setWidget(content)
        for button in self.presets.values():
            button.hide()
            button.deleteLater()
        self.presets = {p.id: look.word(look.button(p.title, "link"), toolTip=p.why) for p in about.presets}
        for name, button in self.presets.items():
            button.setCheckable(True)
            button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            button.clicked.connect(partial(self._try, name))
            self._preset_list.addWidget(button)
        self._show_values(None)

    def _editors(self, parameters: Iterable[Parameter]) -> list[Editor]:
        made = [EDITORS[type(p)](p, self.look) for p in parameters if type(p) in EDITORS]
        for editor in made:
            editor.edited.connect(partial(self._set, editor.parameter.name))
            self.editors[editor.parameter.name] = editor
        return made

    def _follow(self, before: Experiment) -> None:
        if before.lesson != self._document.experiment.lesson:
            self._build()
        else:
            self._show_values(before)

    def _show_values(self, before: Experiment | None) -> None:
        now = self._document.experiment
        for name, editor in self.editors.items():
            if isinstance(editor, NumberEditor) and editor.follows_data:
                editor.rescale(_extent(now))
                editor.show_value(now.values[name])
            elif before is None or before.values[name] != now.values[name]:
                editor.show_value(now.values[name])
                if editor.parameter in PREPARATION and now.values[name] != editor.parameter.default:
                    self.preparation.button.setChecked(True)  # what is in force is never hidden
            editor.setVisible(editor.parameter.applies(now.values))
        self.preparation.setVisible(now.uses_data)
        self.seed.show_value(now.seed)
        for name, button in self.presets.items():
            button.setChecked(name == now.preset)

    def _set(self, name: str, value: object, gesture: object) -> None:
        self._document.set_values({name: value}, gesture)

    def _set_seed(self, seed: int) -> None:
        self._document.apply(self._document.experiment.with_seed(seed))

    def _try(self, preset: str) -> None:
        self._document.apply(self._document.experiment.with_preset(preset), refit=True)
        self.presets[preset].setChecked(True)


def _extent(experiment: Experiment) -> float:
    """About how wide the points lie, in the units that the lesson sees."""
    if experiment.values["normalise"] != "none":
        return 1.0 if experiment.values["normalise"] == "minmax" else 4.0
    box = Bounds.around(experiment.data.xy, 0)
    return min(max(box.width, box.height), 1e100)
