"""A few parameters and presets at the foot of a presentation, to answer "what if" without leaving it."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QLineEdit, QMenu, QPushButton, QSizePolicy, QWidget

from mllab.app.appearance import Appearance
from mllab.app.panels.controls import EDITORS
from mllab.app.panels.editors import Editor, NumberEditor
from mllab.app.panels.fields import Field, extent, fields
from mllab.app.panels.widgets import Card, tab_after
from mllab.app.session import Session
from mllab.documents.experiment import Experiment
from mllab.documents.saved import PRESET
from mllab.lessonkit import parameters as kinds
from mllab.lessonkit.decisions import Decisions
from mllab.text import Words, tr

USUAL, MOST = 3, 6  # pins
LARGE = (kinds.Grid, kinds.Pad, kinds.Page, kinds.Cells, kinds.Settings, kinds.Sizes)  # for a strip


def pinnable(experiment: Experiment) -> dict[str, Words]:
    own = {key: f.parameter.label for key, f in fields(experiment).items() if not isinstance(f.parameter, LARGE)}
    return own | {PRESET + preset.id: preset.title for preset in experiment.about.presets}


def pins_of(session: Session) -> tuple[str, ...]:
    """Until the user chooses: the first few parameters, or where there are too few, presets."""
    offered, known = pinnable(session.experiment), fields(session.experiment)
    if session.pins is not None:
        return tuple(pin for pin in dict.fromkeys(session.pins) if pin in offered)[:MOST]
    return tuple(p for p in offered if p not in known or (known[p].applies and known[p].section == "common"))[:USUAL]


def list_pins(menu: QMenu, session: Session, appearance: Appearance) -> None:
    menu.clear()
    pins, presets = pins_of(session), False
    for pin, title in pinnable(session.experiment).items():
        if presets != (presets := pin.startswith(PRESET)):
            menu.addSeparator()
        action = appearance.word(menu.addAction(""), text=title)
        action.setCheckable(True)
        action.setChecked(pin in pins)
        action.setEnabled(pin in pins or len(pins) < MOST)
        others = tuple(other for other in pins if other != pin)
        action.triggered.connect(partial(session.pin, others if pin in pins else (*pins, pin)))


class Strip(Card):
    def __init__(self, session: Session, appearance: Appearance) -> None:
        super().__init__(appearance, across=True)
        self._session = session
        self.editors: dict[str, Editor] = {}
        self.presets: dict[str, QPushButton] = {}
        self._rules: list[QFrame] = []
        self._built: object = None
        self._shown: dict[str, Field] = {}
        self.pin = appearance.button(tr("Pin"), "menu")
        self.pin.setMenu(menu := QMenu(self))
        menu.aboutToShow.connect(partial(list_pins, menu, session, appearance))
        self.box.addWidget(self.pin, 0, Qt.AlignmentFlag.AlignVCenter)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        for signal in (session.document.changed, session.pinned, session.runs.progressed):
            signal.connect(self._follow)
        self.hide()

    def open(self) -> None:
        """With the first number selected, so that "5" and Enter are all that it takes."""
        self.show()
        self._follow()
        if entry := next((box for editor in self.editors.values() for box in editor.findChildren(QLineEdit)), None):
            entry.setFocus()
            entry.selectAll()

    def _follow(self, *change: object) -> None:
        if not self.isVisible():
            return
        now, runner = self._session.experiment, self._session.runs.runner
        known, pins = fields(now), pins_of(self._session)
        if (wanted := (now.lesson, pins, [known[pin].parameter for pin in pins if pin in known])) != self._built:
            self._built = wanted
            self._build(pins, known)
        ran = fields(runner.experiment) if runner.experiment and runner.experiment.lesson == now.lesson else {}
        for key, editor in self.editors.items():
            field = known[key]
            advice = field.advice((runner.decisions if ran else None) or Decisions(), ran.get(key))
            if key not in self._shown or self._shown[key].value != field.value:
                editor.show_value(field.value, advice)
            elif runner.decisions:
                editor.advise(advice)
            editor.setEnabled(field.applies)
        self._shown = known
        for preset, button in self.presets.items():
            button.setChecked(preset == now.preset)

    def _build(self, pins: tuple[str, ...], known: dict[str, Field]) -> None:
        now, widgets = self._session.experiment, list[QWidget]()
        for old in (*self.editors.values(), *self.presets.values(), *self._rules):
            old.blockSignals(True)
            old.hide()
            old.deleteLater()
        self.editors, self.presets, self._shown = {}, {}, {}
        for pin in pins:
            if pin in known:
                editor = self.editors[pin] = EDITORS[type(known[pin].parameter)](known[pin].parameter, self.appearance)
                editor.edited.connect(partial(self._set, pin))
                if isinstance(editor, NumberEditor) and editor.follows_data:
                    editor.rescale(extent(now))
                widgets.append(editor)
            else:
                preset = now.about.preset(pin.removeprefix(PRESET))
                button = self.presets[preset.id] = self.appearance.button(preset.title)
                button.setCheckable(True)
                button.clicked.connect(partial(self._session.try_preset, preset.id))
                widgets.append(button)
        self._rules = [QFrame(self) for _ in widgets]
        for i, (widget, rule) in enumerate(zip(widgets, self._rules, strict=True)):
            rule.setObjectName("rule")
            self.box.insertWidget(2 * i, widget, int(isinstance(widget, Editor)), Qt.AlignmentFlag.AlignVCenter)
            self.box.insertWidget(2 * i + 1, rule)
            widget.show()
        tab_after(self.pin, *widgets)

    def _set(self, key: str, value: object, gesture: object) -> None:
        now = self._session.experiment
        self._session.document.set_values(fields(now)[key].setting(value, now.values), gesture)
