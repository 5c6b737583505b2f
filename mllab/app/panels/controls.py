"""The lesson's parameters, the seed, and its presets."""

import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, product
from typing import Any, cast

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QMenu, QPushButton, QSizePolicy, QVBoxLayout, QWidget

from mllab.app.appearance import Appearance
from mllab.app.experiments import Experiments, sweepable
from mllab.app.panels import editors, inputs, pickers
from mllab.app.panels.book_menu import BookMenu
from mllab.app.panels.editors import Editor, NumberEditor, TextEditor
from mllab.app.panels.fields import Field, Section, extent, fields
from mllab.app.panels.network import NetworkEditor
from mllab.app.panels.widgets import Card, scrolling, stack, tab_after, with_arrow
from mllab.app.panels.wrapping import Caption
from mllab.app.session import Session
from mllab.documents.experiment import Experiment
from mllab.lessonkit import parameters as kinds
from mllab.lessonkit import structures
from mllab.lessonkit.about import PREPARATION, SEED, Preset
from mllab.lessonkit.decisions import Decisions
from mllab.lessonkit.parameters import Parameter
from mllab.text import Words, tr

EDITORS: dict[type[Parameter], Callable[[Any, Appearance], Editor]] = {
    kinds.Number: NumberEditor,
    kinds.Integer: NumberEditor,
    kinds.Choice: editors.ChoiceEditor,
    kinds.Flag: editors.FlagEditor,
    kinds.Line: editors.LineEditor,
    kinds.Series: inputs.SeriesEditor,
    kinds.TypedPositions: editors.NumbersEditor,
    kinds.Amounts: editors.NumbersEditor,
    kinds.Name: pickers.NameEditor,
    kinds.Numbered: pickers.NumberedEditor,
    kinds.Word: pickers.WordEditor,
    kinds.Order: pickers.OrderEditor,
    kinds.Case: pickers.CaseEditor,
    kinds.Settings: pickers.SettingsEditor,
    kinds.Sizes: inputs.SizesEditor,
    kinds.Grid: inputs.GridEditor,
    kinds.Pad: inputs.PadEditor,
    kinds.Corpus: inputs.PageEditor,
    kinds.Baskets: inputs.PageEditor,
    structures.Edges: inputs.PageEditor,
    structures.Network: NetworkEditor,
    structures.World: inputs.GridEditor,
}

# About as many numbers and choices as any lesson has in a section.
STOCK: tuple[Parameter, ...] = (SEED,) * 5 + (PREPARATION[0],) * 3
STOCKED: tuple[Section, ...] = ("rare", "common")
STOCK_AFTER, STOCK_EVERY = 2000, 50  # milliseconds
SPACING = 3


class Folded(QWidget):
    """Editors under a heading, which counts those that are not at their default."""

    def __init__(self, appearance: Appearance, title: Words) -> None:
        super().__init__()
        self._title, self._count = title, 0
        self.button, self.body = plain_button("fold"), stack(spacing=SPACING)
        self._caption = Caption(self.button, appearance, margin=4)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        layout.addWidget(self.button)
        layout.addWidget(self.body)
        self.button.toggled.connect(self._show)
        self._show()

    def count(self, changed: int) -> None:
        if changed != self._count:
            self._count = changed
            self._show()

    def _show(self) -> None:
        is_open = self.button.isChecked()
        counted = tr("{title} ({count} set)", title=self._title, count=self._count)
        self._caption.say(with_arrow(counted if self._count and not is_open else self._title, is_open))
        self.body.setVisible(is_open)


def plain_button(role: str) -> QPushButton:
    """A checkable one, for a caption to word."""
    button = QPushButton(autoDefault=False)
    button.setCheckable(True)
    button.setObjectName(role)
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return button


class SeedEditor(TextEditor):
    def __init__(self, appearance: Appearance) -> None:
        super().__init__(SEED, appearance)
        self.shuffle = self.small_button(tr("Shuffle"))
        self.shuffle.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Preferred)
        self.grid.addWidget(self.shuffle, 0, 2)

    def needed_width(self) -> int:
        return self.width_for(self.entry.text(), "000") + editors.GAP + self.shuffle.sizeHint().width()

    def arrange(self, beside: bool) -> None:
        self.grid.addWidget(self.entry, *((0, 1, 1, 1) if beside else (1, 0, 1, 3)))

    def column_width(self, needed: int, room: int) -> int:
        return self.width_for(self.entry.text(), "000") if self._beside else 0


class Controls(Card):
    def __init__(self, session: Session, experiments: Experiments, appearance: Appearance) -> None:
        super().__init__(appearance)
        self._experiments = experiments
        self._session, self._document, self._runs = session, session.document, session.runs
        self._fields: dict[str, Field] = {}
        self.editors: dict[str, Editor] = {}
        self.presets: dict[str, QPushButton] = {}
        self._decisions, self._ran = Decisions(), dict[str, Field]()  # the latest that are known, and what they are for
        self._heard: Decisions | None = None
        self._random: dict[str, bool] = {}  # by lesson: the seed stays as it was until a run says otherwise
        self.seed = SeedEditor(appearance)
        self.seed.edited.connect(self._set_seed)
        self.seed.shuffle.clicked.connect(self.shuffle)
        # Styling a new or a moved widget is slow, so a lesson takes over those of the lessons before it.
        self._spare: dict[object, list[Editor]] = defaultdict(list)
        self._buttons: list[tuple[QPushButton, Caption]] = []
        self._own = stack(spacing=SPACING)
        self.more, self.preparation = Folded(appearance, tr("More")), Folded(appearance, tr("Prepare the data"))
        self._folds: dict[Section, Folded] = {"rare": self.more, "preparation": self.preparation}
        self._holders: dict[Section, QWidget] = {"common": self._own, **{s: f.body for s, f in self._folds.items()}}
        filler = QWidget()
        filler.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)
        # The seed is last, so that nothing moves under the hand when it comes or goes.
        self._content = stack(self._own, self.more, self.preparation, self.seed, filler, spacing=2)
        self._content.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Minimum)
        self._area = scrolling(self._content)
        self._preset_list = QVBoxLayout()
        self._preset_list.setSpacing(3)
        self.try_out = appearance.button(tr("Experiment"), "experiment")  # the window gives it its menu
        self.box.addWidget(stack(appearance.label(tr("Parameters"), "section"), self.try_out, across=True))
        self.box.addWidget(self._area, 1)
        self.books = BookMenu(session, appearance)
        self.box.addWidget(stack(appearance.label(tr("Try this"), "section"), self.books, across=True))
        self.box.addLayout(self._preset_list)
        self._follow(None)
        self._document.changed.connect(self._follow)
        self._runs.progressed.connect(self._hear)
        experiments.continuing_changed.connect(self._follow_continuing)
        self._unmade = list(product(STOCK, STOCKED))
        self._stocking = QTimer(self, singleShot=True)
        self._stocking.timeout.connect(self._stock_up)
        self._stocking.start(STOCK_AFTER)

    def shuffle(self) -> None:
        current = self._document.experiment
        self._document.apply(current.with_seed(random.choice([s for s in range(1000) if s != current.seed])))

    def _hear(self) -> None:
        """What a run has not yet decided stays as the last run left it, so that nothing flickers."""
        runner = self._runs.runner
        ran, decisions = runner.experiment, runner.decisions
        if not ran or not decisions or decisions is self._heard or ran.lesson != self._document.experiment.lesson:
            return
        self._heard = decisions
        if decisions.random is not None:
            self._random[ran.lesson] = decisions.random
        if decisions.chosen is None:
            self._decisions = replace(self._decisions, offered={**self._decisions.offered, **decisions.offered})
        else:
            self._decisions, self._ran = decisions, fields(ran)
        self._show_values(self._fields)

    def _follow(self, before: Experiment | None) -> None:
        now, shown = self._document.experiment, self._fields
        self._fields = fields(now)
        if new_lesson := before is None or (before.lesson, before.invention) != (now.lesson, now.invention):
            self._decisions, self._ran, self._heard, shown = Decisions(), {}, None, {}
            self._own.hide()  # or it is laid out again for each editor
            self._area.verticalScrollBar().setValue(0)
            for fold in self._folds.values():
                fold.button.setChecked(False)
            self._list_presets([preset for preset in now.about.presets if not preset.book])
        kept = {
            key: old
            for key, old in shown.items()
            if key in self._fields and old.parameter is self._fields[key].parameter
        }
        if rebuilt := new_lesson or not len(kept) == len(shown) == len(self._fields):
            self._build(kept)
        for editor in self.editors.values():
            if isinstance(editor, NumberEditor) and editor.follows_data:
                editor.rescale(extent(now))
        self._show_values(kept)
        self._own.show()
        if before is None or before.seed != now.seed or new_lesson:
            self.seed.show_value(now.seed)
        for name, button in self.presets.items():
            button.setChecked(name == now.preset)
        self.books.follow()
        if rebuilt:
            self._order_tabs()
        self._hear()  # another pane's run may have ended long ago

    def _order_tabs(self) -> None:
        stops: dict[Section, list[QWidget]] = {
            "common": [],
            **{name: [fold.button] for name, fold in self._folds.items()},
        }
        for key, field in self._fields.items():
            stops[field.section].append(self.editors[key])
        tab_after(self._area, *chain(*stops.values()), self.seed, self.books, *(button for button, _ in self._buttons))

    def _build(self, kept: dict[str, Field]) -> None:
        """Editors that stay are left in place, with the focus if they have it."""
        for key, editor in self.editors.items():
            if key not in kept:
                self._retire(editor)
        self.editors = {
            key: self.editors[key] if key in kept else self._editor(field.parameter, field.section)
            for key, field in self._fields.items()
        }
        for key, field in self._fields.items():
            cast(QVBoxLayout, self._holders[field.section].layout()).addWidget(self.editors[key])

    def _show_values(self, shown: dict[str, Field]) -> None:
        """`shown` is what the editors hold now."""
        for key, field in self._fields.items():
            editor, advice = self.editors[key], field.advice(self._decisions, self._ran.get(key))
            if key in shown and shown[key].value == field.value:
                editor.advise(advice)
            else:
                editor.show_value(field.value, advice)
                if field.note:
                    editor.complain(field.note)
                if field.changed and field.section in self._folds:
                    self._folds[field.section].button.setChecked(True)  # what comes into force is not hidden
            editor.setVisible(field.applies and editor.wanted)
            self._allow(editor, key)
        for section, fold in self._folds.items():
            inside = [field for field in self._fields.values() if field.section == section and field.applies]
            fold.count(sum(field.changed for field in inside))
            fold.setVisible(bool(inside))
        self.seed.setEnabled(not self._experiments.continuing)
        self.seed.setVisible(self._random.get(self._document.experiment.lesson, False))

    def _follow_continuing(self) -> None:
        self.appearance.word(
            self.try_out, text=tr("From this step") if self._experiments.continuing else tr("Experiment")
        )
        self._show_values(self._fields)

    def _allow(self, editor: Editor, key: str) -> None:
        """One that cannot be changed just now says why."""
        sweep, why = self._document.experiment.sweep, None
        if self._experiments.continuing and not editor.parameter.live:
            why = tr("It cannot change in the middle of a run.")
        elif sweep and key in dict(sweep.vary):
            why = tr("It is being swept.")
        if editor.isEnabled() != (why is None):
            editor.setEnabled(why is None)
            self.appearance.word(editor, toolTip=why or editor.parameter.help)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        under = (
            key for key, e in self.editors.items() if e.isVisible() and e.rect().contains(e.mapFrom(self, event.pos()))
        )
        if (key := next(under, "")) in sweepable(self._document.experiment):
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            self.appearance.word(menu.addAction(""), text=tr("Sweep")).triggered.connect(
                lambda: self._experiments.sweep(key)
            )
            menu.popup(event.globalPos())

    def _stock_up(self) -> None:
        """One spare at a time, so that the window stays lively."""
        self._retire(editor := self._new_editor(*self._unmade.pop()))
        editor.ensurePolished()
        if self._unmade:
            self._stocking.start(STOCK_EVERY)

    def _retire(self, editor: Editor) -> None:
        with QSignalBlocker(editor):  # as it loses the focus, it would pass half-typed text to the new lesson
            editor.hide()
        if editor.reusable:
            self._spare[type(editor), editor.parentWidget()].append(editor)
        else:
            editor.edited.disconnect()
            editor.deleteLater()

    def _editor(self, parameter: Parameter, section: Section) -> Editor:
        if not (spares := self._spare[EDITORS[type(parameter)], self._holders[section]]):
            return self._new_editor(parameter, section)
        (editor := spares.pop()).take(parameter)
        return editor

    def _new_editor(self, parameter: Parameter, section: Section) -> Editor:
        editor = EDITORS[type(parameter)](parameter, self.appearance)
        editor.edited.connect(partial(self._set, editor))
        editor.setParent(self._holders[section])
        return editor

    def _list_presets(self, presets: Sequence[Preset]) -> None:
        for index in range(len(self._buttons), len(presets)):
            button = plain_button("preset")
            button.clicked.connect(partial(self._try, index))
            self._buttons.append((button, Caption(button, self.appearance, margin=9)))
            self._preset_list.addWidget(button)
        self.presets = {}
        for preset, (button, caption) in zip(presets, self._buttons, strict=False):
            caption.say(preset.title)
            self.presets[preset.id] = self.appearance.word(button, toolTip=preset.why)
        for index, (button, _) in enumerate(self._buttons):
            button.setVisible(index < len(presets))

    def _set(self, editor: Editor, value: object, gesture: object) -> None:
        for key in [key for key, each in self.editors.items() if each is editor]:
            self._document.set_values(self._fields[key].setting(value, self._document.experiment.values), gesture)

    def _set_seed(self, seed: int) -> None:
        self._document.apply(self._document.experiment.with_seed(seed))

    def _try(self, index: int) -> None:
        preset = list(self.presets)[index]
        self._session.try_preset(preset)
        self.presets[preset].setChecked(True)
