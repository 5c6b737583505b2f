"""Editors for numbers, choices and lines of text."""

import math
from typing import Any

from PySide6.QtCore import QEvent, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QMouseEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLabel, QLineEdit, QPushButton, QSizePolicy, QWidget

from mllab.app.appearance import Appearance
from mllab.app.panels.fields import Advice
from mllab.app.panels.widgets import Slider
from mllab.app.panels.wrapping import Caption, WrappingCombo, WrappingEntry
from mllab.lessonkit.parameters import AUTO, NONE, Choice, Integer, Line, Number, Parameter
from mllab.text import InputError, Words, tr

GAP = 4  # pixels between a name and its control


def with_choice(word: Words, chosen: Words | None) -> Words:
    """Such as "auto (0.42)"."""
    return word if chosen is None else tr("{word} ({value})", word=word, value=chosen)


class Editor(QWidget):
    """It shows a value with what the run said of it, and arranges itself for whatever width it gets."""

    edited = Signal(object, object)  # the value, and the gesture that it belongs to
    reusable = False  # whether `take` works

    def __init__(self, parameter: Parameter, appearance: Appearance) -> None:
        super().__init__()
        self.parameter, self.appearance = parameter, appearance
        self.value, self.advice = parameter.default, Advice()
        self.grid = QGridLayout(self)
        self.grid.setContentsMargins(0, 0, 0, 0)
        self.grid.setVerticalSpacing(0)
        self.grid.setHorizontalSpacing(GAP)
        self.grid.setColumnStretch(0, 1)
        appearance.word(self, toolTip=parameter.help)
        self.problem = appearance.label("", "problem", wrap=True)
        self.problem.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.problem.hide()
        self.grid.addWidget(self.problem, 3, 0, 1, 2)
        appearance.changed.connect(self._show_again)

    @property
    def wanted(self) -> bool:
        """False where the run has nothing for it to edit."""
        return True

    def take(self, parameter: Any) -> None:
        """Edit another parameter of the same type from now on."""
        self.parameter, self.value, self.advice = parameter, parameter.default, Advice()
        self.appearance.word(self, toolTip=parameter.help)

    def show_value(self, value: Any, advice: Advice | None = None) -> None:
        self.value, self.advice = value, advice or self.advice
        self.complain("")
        self.refresh()
        self._fit_if_seen()

    def advise(self, advice: Advice) -> None:
        if advice != self.advice:
            self.advice = advice
            self._show_again()

    def _show_again(self) -> None:
        if not self.unfinished:
            self.refresh()
        self._fit_if_seen()

    @property
    def unfinished(self) -> bool:
        """It holds something typed that has not been accepted, which only a new value may replace."""
        return False

    def refresh(self) -> None:
        """Puts the value and the advice into the widgets."""
        raise NotImplementedError

    def fit(self) -> None:
        """Arranges the widgets for the width."""

    def _fit_if_seen(self) -> None:
        if self.isVisible():
            self.fit()

    def showEvent(self, event: QShowEvent) -> None:
        self.fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._fit_if_seen()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self._fit_if_seen()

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

    def heading(self, role: str = "") -> Caption:
        """Adds the parameter's name at the top left."""
        self.grid.addWidget(label := QLabel(textFormat=Qt.TextFormat.PlainText), 0, 0)
        label.setObjectName(role)
        (caption := Caption(label, self.appearance)).say(self.parameter.label)
        return caption

    def small_button(self, text: Words, meaning: Words = "") -> QPushButton:
        button = self.appearance.button(text, "small")
        return self.appearance.word(button, toolTip=meaning, accessibleName=meaning) if meaning else button


class Labelled(Editor):
    """A name, with one control beside it or, where there is no room, under it."""

    def __init__(self, parameter: Parameter, appearance: Appearance, control: QWidget) -> None:
        super().__init__(parameter, appearance)
        self._caption = self.heading()
        self._label, self._control = self._caption.widget, appearance.word(control, accessibleName=parameter.label)
        self._beside: bool | None = None
        self.grid.addWidget(control, 1, 0, 1, 2)

    def take(self, parameter: Parameter) -> None:
        super().take(parameter)
        self._caption.say(parameter.label)
        self.appearance.word(self._control, accessibleName=parameter.label)

    def needed_width(self) -> int:
        """For the control to show its value whole."""
        return self.width()

    def fit(self) -> None:
        self._control.ensurePolished()
        room = self.width() - GAP - self.fontMetrics().horizontalAdvance(self.appearance.say(self.parameter.label)) - 1
        needed = self.needed_width()
        if (beside := needed <= room) != self._beside:
            self._beside = beside
            self.grid.addWidget(self._label, 0, 0, 1, 1 if beside else 2)
            self.arrange(beside)
        self.grid.setColumnMinimumWidth(1, self.column_width(needed, room))

    def arrange(self, beside: bool) -> None:
        self.grid.addWidget(self._control, *((0, 1, 1, 1) if beside else (1, 0, 1, 2)))

    def column_width(self, needed: int, room: int) -> int:
        """Controls of half the width line up with each other."""
        return min(max(needed, self.width() // 2), room) if self._beside else 0


class Entry(QLineEdit):
    """A click selects a word such as "auto", since it can only be typed over."""

    def __init__(self) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if self.text()[:1].isalpha() and not self.isModified():
            self.selectAll()


class TextEditor(Labelled):
    def __init__(
        self, parameter: Parameter, appearance: Appearance, entry: Entry | WrappingEntry | None = None
    ) -> None:
        super().__init__(parameter, appearance, entry := entry or Entry())
        self.entry = entry
        self.entry.editingFinished.connect(self._typed)

    @property
    def unfinished(self) -> bool:
        return self.entry.isModified() or not self.problem.isHidden()

    def refresh(self) -> None:
        self.show_text(self.parameter.typed(self.value))

    def show_text(self, text: str) -> None:
        if text != self.entry.text() or self.entry.isModified():
            self.entry.setText(text)
            if isinstance(self.entry, QLineEdit):
                self.entry.setCursorPosition(0)

    def needed_width(self) -> int:
        return self.width_for(self.entry.text(), "0.000")

    def width_for(self, *texts: str) -> int:
        return max(map(self.fontMetrics().horizontalAdvance, texts)) + round(self.appearance.style.px(10)) + 8

    def _typed(self) -> None:
        if self.entry.isModified():
            self.entry.setModified(False)
            self.offer(self.entry.text())
            self._show_again()  # "0" typed over "auto (0.42)" changes no value

    def complain(self, problem: Words) -> None:
        super().complain(problem)
        if (wrong := bool(problem)) != bool(self.entry.property("wrong")):
            self.entry.setProperty("wrong", wrong)
            self.entry.style().polish(self.entry)


class LineEditor(TextEditor):
    parameter: Line

    def __init__(self, parameter: Line, appearance: Appearance) -> None:
        super().__init__(parameter, appearance, WrappingEntry())

    def refresh(self) -> None:
        if self.parameter.auto:
            self.entry.setPlaceholderText(
                self.appearance.say(with_choice(AUTO, None if self.value else self.advice.chosen))
            )
        super().refresh()
        self.entry.updateGeometry()

    def needed_width(self) -> int:
        return self.width()


class NumbersEditor(TextEditor):
    """Several numbers, which the lesson chooses while there are none."""

    def refresh(self) -> None:
        self.entry.setPlaceholderText(self.appearance.say(AUTO))
        super().refresh()


class NumberEditor(TextEditor):
    """A slider over the useful range, and a box for any exact value."""

    parameter: Number
    reusable = True

    def __init__(self, parameter: Number, appearance: Appearance) -> None:
        super().__init__(parameter, appearance, entry := Entry())
        self._gesture: object = None
        entry.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.slider = Slider()
        self.slider.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.slider.valueChanged.connect(self._slid)
        self.slider.sliderPressed.connect(self._grabbed)
        self.slider.sliderReleased.connect(self.fit)
        self.grid.addWidget(self.slider, 2, 0, 1, 2)
        self.take(parameter)

    def take(self, parameter: Any) -> None:
        super().take(parameter)
        self._whole, self._log, self._auto = isinstance(parameter, Integer), parameter.log, parameter.auto
        self.follows_data, self._ends = parameter.length, parameter.slider or (parameter.low, parameter.high)
        self._low, self._high = map(self._warp, self._ends)
        self.appearance.word(self.slider, accessibleName=parameter.label)
        exact = self._whole and not self._log and self._high - self._low <= 200
        with QSignalBlocker(self.slider):
            self.slider.setRange(0, round(self._high - self._low) if exact else 100)
            self.slider.setValue(0)

    def rescale(self, unit: float) -> None:
        self._low, self._high = (self._warp(end * unit) for end in self._ends)
        self._place_slider()

    def refresh(self) -> None:
        value, parameter = self.value, self.parameter
        chosen = self.advice.chosen if self._auto and not value else None
        self.show_text(self.appearance.say(with_choice(parameter.shown(value), self._briefly(chosen))))
        if self._auto:
            exact = tr("{help} Now it is {value}.", help=parameter.help, value=parameter.typed(chosen or 0))
            self.appearance.word(self, toolTip=exact if chosen and math.isfinite(chosen) else parameter.help)
        self._place_slider()

    def _place_slider(self) -> None:
        if (value := self.value) != self._value_at(self.slider.value()):
            share = (self._warp(max(value, 1e-300) if self._log else value) - self._low) / (self._high - self._low)
            with QSignalBlocker(self.slider):
                self.slider.setValue(round(min(max(share, 0), 1) * self.slider.maximum()))

    def _briefly(self, chosen: float | None) -> Words | None:
        """A rounded value says so, since typing it would not give quite the same run."""
        if chosen is None:
            return None
        if math.isinf(chosen):
            return NONE
        short = chosen if self._whole else float(f"{chosen:.3g}")
        return "≈" * (short != chosen) + self.parameter.typed(short)

    def needed_width(self) -> int:
        """Room is kept for what the slider may bring, so that it stays still under the hand."""
        widest = "0.0e-00" if self._log and self._low < -4 else "0.00000" if self._log and self._low < -3 else "0.000"
        word = with_choice(AUTO, "000" if self._whole else "0.000") if self._auto else self.parameter.word or ""
        return self.width_for(self.entry.text(), widest, self.appearance.say(word))

    def fit(self) -> None:
        if not self.slider.isSliderDown():
            super().fit()

    def arrange(self, beside: bool) -> None:
        self.grid.addWidget(self.entry, 0 if beside else 1, 1)
        self.grid.addWidget(self.slider, 1, 0, 1, 2 if beside else 1)

    def column_width(self, needed: int, room: int) -> int:
        return min(needed, self.width() - 24)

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


class ListEditor(Labelled):
    """One of a list of values."""

    def __init__(self, parameter: Parameter, appearance: Appearance) -> None:
        super().__init__(parameter, appearance, combo := WrappingCombo())
        self.combo = combo
        self.combo.activated.connect(self._picked)
        self._values: list[Any] = []
        self._titles: list[str] = []

    def list_options(self, options: dict[Any, Words], current: object) -> None:
        titles = [self.appearance.say(title) for title in options.values()]
        if len(titles) != len(self._titles):
            self.combo.clear()
            self.combo.addItems(titles)
        else:  # in place, since the list may be open
            for i in (i for i, title in enumerate(titles) if title != self._titles[i]):
                self.combo.setItemText(i, titles[i])
        self._values, self._titles = list(options), titles
        self.combo.setCurrentIndex(self._values.index(current))

    def needed_width(self) -> int:
        return self.combo.natural_width()

    def _picked(self, index: int) -> None:
        self.edited.emit(self._values[index], None)


class ChoiceEditor(ListEditor):
    parameter: Choice
    reusable = True

    def refresh(self) -> None:
        options = dict(self.parameter.options)
        if self.advice.chosen not in (None, self.value):
            options[self.value] = with_choice(options[self.value], options[self.advice.chosen])
        self.list_options(options, self.value)


class FlagEditor(Editor):
    def __init__(self, parameter: Parameter, appearance: Appearance) -> None:
        super().__init__(parameter, appearance)
        self.box = QCheckBox()
        Caption(self.box, appearance, margin=30).say(parameter.label)
        self.box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.box.clicked.connect(self._clicked)
        self.grid.addWidget(self.box, 0, 0, 1, 2)

    def refresh(self) -> None:
        self.box.setChecked(self.value)

    def _clicked(self, checked: bool) -> None:
        self.edited.emit(checked, None)
