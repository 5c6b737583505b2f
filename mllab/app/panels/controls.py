"""The lesson's parameters, the seed, and its presets."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, cast

from PySide6.QtCore import QSignalBlocker, QTimer
from PySide6.QtWidgets import QPushButton, QSizePolicy, QVBoxLayout, QWidget

from mllab.app.appearance import Appearance
from mllab.app.document import Document
from mllab.app.panels.editors import ChoiceEditor, Editor, FlagEditor, LineEditor, NumberEditor, TextEditor
from mllab.app.panels.inputs import CorpusEditor, GridEditor, PadEditor
from mllab.app.panels.widgets import Card, Fold, scrolling, stack, tab_after
from mllab.engine.about import PREPARATION, SEED, Preset
from mllab.engine.experiment import Experiment
from mllab.engine.parameters import Choice, Corpus, Flag, Grid, Integer, Line, Number, Pad, Parameter, Sizes
from mllab.scene.geometry import Bounds
from mllab.text import tr

EDITORS: dict[type[Parameter], Callable[[Any, Appearance], Editor]] = {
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

STOCK = [SEED] * 8 + [PREPARATION[0]] * 4  # about as many numbers and choices as any lesson has
STOCK_AFTER, STOCK_EVERY = 2000, 50  # milliseconds


class Controls(Card):
    def __init__(self, document: Document, appearance: Appearance) -> None:
        super().__init__(appearance)
        self._document = document
        self.editors: dict[str, Editor] = {}
        self.presets: dict[str, QPushButton] = {}
        self.seed = TextEditor(SEED, appearance)
        self.seed.edited.connect(self._set_seed)
        self.shuffle_button = appearance.button(tr("Shuffle"))
        self.shuffle_button.clicked.connect(self.shuffle)
        self.seed.grid.addWidget(self.shuffle_button, 0, 2)
        # Styling a new widget is slow, so a lesson takes over those of the lessons before it.
        self._spare: dict[object, list[Editor]] = defaultdict(list)
        self._buttons: list[QPushButton] = []
        self._own, self._common = stack(spacing=5), self._editors(PREPARATION)
        self.preparation = Fold(appearance, tr("Prepare the data"), stack(*self._common.values()))
        filler = QWidget()
        filler.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)
        content = stack(self._own, self.seed, self.preparation, filler, spacing=5)
        content.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._area = scrolling(content)
        self._preset_list = QVBoxLayout()
        self._preset_list.setSpacing(0)
        self.box.addWidget(appearance.label(tr("Parameters"), "section"))
        self.box.addWidget(self._area, 1)
        self.box.addWidget(appearance.label(tr("Try this"), "section"))
        self.box.addLayout(self._preset_list)
        self._build()
        document.changed.connect(self._follow)
        self._unmade = list(STOCK)
        self._stocking = QTimer(self, singleShot=True)
        self._stocking.timeout.connect(self._stock_up)
        self._stocking.start(STOCK_AFTER)

    def shuffle(self) -> None:
        current = self._document.experiment
        self._document.apply(current.with_seed(random.choice([s for s in range(1000) if s != current.seed])))

    def _build(self) -> None:
        about = self._document.experiment.about
        for editor in self.editors.values():
            if editor not in self._common.values():
                self._retire(editor)
        self._own.hide()  # or it is laid out again for each editor
        own = self._editors(about.own_parameters)
        self.editors = own | {p.name: self._common[p.name] for p in about.preparation}
        for editor in own.values():
            cast(QVBoxLayout, self._own.layout()).addWidget(editor)
        self._area.verticalScrollBar().setValue(0)
        self.preparation.button.setChecked(False)
        self._list_presets(about.presets)
        self._show_values(None)
        self._own.setVisible(bool(own))
        tab_after(self._area, *own.values(), self.seed, self.preparation, *self._buttons)

    def _stock_up(self) -> None:
        """One spare at a time, so that the window stays lively."""
        editor = self._new_editor(self._unmade.pop())
        self._retire(editor)
        cast(QVBoxLayout, self._own.layout()).addWidget(editor)
        editor.ensurePolished()
        if self._unmade:
            self._stocking.start(STOCK_EVERY)

    def _retire(self, editor: Editor) -> None:
        with QSignalBlocker(editor):  # as it loses the focus, it would pass half-typed text to the new lesson
            editor.hide()
        if editor.reusable:
            self._spare[type(editor)].append(editor)
        else:
            editor.edited.disconnect()
            editor.deleteLater()

    def _editors(self, parameters: Iterable[Parameter]) -> dict[str, Editor]:
        return {p.name: self._editor(p) for p in parameters if type(p) in EDITORS}

    def _editor(self, parameter: Parameter) -> Editor:
        if not (spares := self._spare[EDITORS[type(parameter)]]):
            return self._new_editor(parameter)
        (editor := spares.pop()).take(parameter)
        return editor

    def _new_editor(self, parameter: Parameter) -> Editor:
        editor = EDITORS[type(parameter)](parameter, self.appearance)
        editor.edited.connect(partial(self._set, editor))
        return editor

    def _list_presets(self, presets: Sequence[Preset]) -> None:
        for index in range(len(self._buttons), len(presets)):
            self._buttons.append(button := self.appearance.button("", "link"))
            button.setCheckable(True)
            button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            button.clicked.connect(partial(self._try, index))
            self._preset_list.addWidget(button)
        self.presets = {
            p.id: self.appearance.word(button, text=p.title, toolTip=p.why)
            for p, button in zip(presets, self._buttons, strict=False)
        }
        for index, button in enumerate(self._buttons):
            button.setVisible(index < len(presets))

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

    def _set(self, editor: Editor, value: object, gesture: object) -> None:
        self._document.set_values({editor.parameter.name: value}, gesture)

    def _set_seed(self, seed: int) -> None:
        self._document.apply(self._document.experiment.with_seed(seed))

    def _try(self, index: int) -> None:
        preset = list(self.presets)[index]
        self._document.apply(self._document.experiment.with_preset(preset), refit=True)
        self.presets[preset].setChecked(True)


def _extent(experiment: Experiment) -> float:
    """About how wide the points lie, in the units that the lesson sees."""
    if experiment.values["normalise"] != "none":
        return 1.0 if experiment.values["normalise"] == "minmax" else 4.0
    box = Bounds.around(experiment.data.xy, 0)
    return min(max(box.width, box.height), 1e100)
