"""Editors for numbers, choices and lines of text."""

import math
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QSizePolicy, QWidget

from mllab.app.appearance import Appearance
from mllab.app.panels.widgets import Combo, Slider
from mllab.engine.parameters import Choice, Integer, Number, Parameter
from mllab.text import InputError, Words, tr


class Editor(QWidget):
    edited = Signal(object, object)  # the value, and the gesture that it belongs to
    reusable = False  # whether `take` works

    def __init__(self, parameter: Parameter, appearance: Appearance) -> None:
        super().__init__()
        self.parameter, self.appearance = parameter, appearance
        self.grid = QGridLayout(self)
        self.grid.setContentsMargins(0, 0, 0, 0)
        self.grid.setVerticalSpacing(0)
        self.grid.setHorizontalSpacing(4)
        appearance.word(self, toolTip=parameter.help)
        self.problem = appearance.label("", "problem", wrap=True)
        self.problem.hide()
        self.grid.addWidget(self.problem, 2, 0, 1, -1)

    def take(self, parameter: Any) -> None:
        """Edit another parameter of the same type from now on."""
        self.parameter = parameter
        self.appearance.word(self, toolTip=parameter.help)

    def show_value(self, value: Any) -> None:
        raise NotImplementedError

    def offer(self, value: object, gesture: object = None) -> None:
        """Passes a good value on, and says what is wrong with a bad one."""
        try:
            checked = self.parameter.check(value)
        except InputError:
            self.complain(tr("Enter {expected}.", expected=self.parameter.expected()))
        else:
            self.complain("")
            self.edited.emit(checked, gesture)

    def complain(self, problem: Words) -> None:
        if problem or not self.problem.isHidden():
            self.appearance.word(self.problem, text=problem).setVisible(bool(problem))


class Labelled(Editor):
    """A name, with one control beside it."""

    def __init__(self, parameter: Parameter, appearance: Appearance, control: QWidget) -> None:
        super().__init__(parameter, appearance)
        self._label, self._control = (
            appearance.label(parameter.label),
            appearance.word(control, accessibleName=parameter.label),
        )
        self.grid.addWidget(self._label, 0, 0)
        self.grid.addWidget(control, 0, 1)
        self.grid.setColumnStretch(1, 1)

    def take(self, parameter: Parameter) -> None:
        super().take(parameter)
        self.appearance.word(self._label, text=parameter.label)
        self.appearance.word(self._control, accessibleName=parameter.label)


class TextEditor(Labelled):
    def __init__(self, parameter: Parameter, appearance: Appearance) -> None:
        super().__init__(parameter, appearance, entry := QLineEdit())
        self.entry = entry
        self.entry.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.entry.editingFinished.connect(self._typed)

    def show_value(self, value: Any) -> None:
        self.entry.setText(self.parameter.typed(value))
        self.entry.setCursorPosition(0)
        self.complain("")

    def _typed(self) -> None:
        if self.entry.isModified():
            self.entry.setModified(False)
            self.offer(self.entry.text())

    def complain(self, problem: Words) -> None:
        super().complain(problem)
        if (wrong := bool(problem)) != bool(self.entry.property("wrong")):
            self.entry.setProperty("wrong", wrong)
            self.entry.style().polish(self.entry)


class LineEditor(TextEditor):
    def __init__(self, parameter: Parameter, appearance: Appearance) -> None:
        super().__init__(parameter, appearance)
        self.grid.addWidget(self.entry, 1, 0, 1, 2)


class NumberEditor(TextEditor):
    """A slider over the useful range, and a box for any exact value."""

    reusable = True

    def __init__(self, parameter: Number, appearance: Appearance) -> None:
        super().__init__(parameter, appearance)
        self._gesture: object = None
        appearance.changed.connect(self._translate)
        self.entry.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.grid.setColumnStretch(0, 7)
        self.grid.setColumnStretch(1, 3)
        self.slider = Slider()
        self.slider.valueChanged.connect(self._slid)
        self.slider.sliderPressed.connect(self._grabbed)
        self.grid.addWidget(self.slider, 1, 0, 1, 2)
        self.take(parameter)

    def take(self, parameter: Any) -> None:
        super().take(parameter)
        self._value, self._whole = parameter.default, isinstance(parameter, Integer)
        self._log, self._auto = parameter.log, parameter.auto
        self.follows_data, self._ends = parameter.length, parameter.slider or (parameter.low, parameter.high)
        self.rescale(1.0)
        self.appearance.word(self.slider, accessibleName=parameter.label)
        exact = self._whole and not self._log and self._high - self._low <= 200
        with QSignalBlocker(self.slider):
            self.slider.setRange(0, round(self._high - self._low) if exact else 100)
            self.slider.setValue(0)

    def rescale(self, unit: float) -> None:
        self._low, self._high = (self._warp(end * unit) for end in self._ends)

    def show_value(self, value: Any) -> None:
        super().show_value(value)
        self._value = value
        self._translate()
        if value != self._value_at(self.slider.value()):
            share = (self._warp(max(value, 1e-300) if self._log else value) - self._low) / (self._high - self._low)
            with QSignalBlocker(self.slider):
                self.slider.setValue(round(min(max(share, 0), 1) * self.slider.maximum()))

    def _translate(self) -> None:
        if self._auto and not self._value and not self.entry.isModified() and self.problem.isHidden():
            self.entry.setText(self.appearance.say(self.parameter.shown(self._value)))

    def _warp(self, value: float) -> float:
        return math.log10(value) if self._log else value

    def _value_at(self, notch: int) -> float:
        if self._auto and notch == 0:
            return 0
        at = self._low + (self._high - self._low) * notch / self.slider.maximum()
        value = float(f"{10**at:.2g}") if self._log else at
        return round(value) if self._whole else float(f"{value:.3g}")

    def _grabbed(self) -> None:
        self._gesture = object()

    def _slid(self, notch: int) -> None:
        self.edited.emit(self._value_at(notch), self._gesture if self.slider.isSliderDown() else None)


class ChoiceEditor(Labelled):
    reusable = True

    def __init__(self, parameter: Choice, appearance: Appearance) -> None:
        super().__init__(parameter, appearance, combo := Combo())
        self.combo = combo
        self.combo.activated.connect(self._picked)
        appearance.changed.connect(self._translate)
        self.take(parameter)

    def take(self, parameter: Any) -> None:
        super().take(parameter)
        self._options = parameter.options
        self.combo.clear()
        for name, title in parameter.options.items():
            self.combo.addItem(self.appearance.say(title), name)

    def show_value(self, value: Any) -> None:
        self.combo.setCurrentIndex(self.combo.findData(value))

    def _picked(self, index: int) -> None:
        self.edited.emit(self.combo.itemData(index), None)

    def _translate(self) -> None:
        for i, title in enumerate(self._options.values()):
            self.combo.setItemText(i, self.appearance.say(title))


class FlagEditor(Editor):
    def __init__(self, parameter: Parameter, appearance: Appearance) -> None:
        super().__init__(parameter, appearance)
        self.box = appearance.word(QCheckBox(), text=parameter.label)
        self.box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.box.clicked.connect(self._clicked)
        self.grid.addWidget(self.box, 0, 0)

    def show_value(self, value: Any) -> None:
        self.box.setChecked(value)

    def _clicked(self, checked: bool) -> None:
        self.edited.emit(checked, None)
