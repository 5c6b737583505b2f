"""Asks what to export, and how."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QDialog, QFormLayout, QLayout, QSpinBox, QWidget

from mllab.app.appearance import Appearance
from mllab.app.panels.widgets import Combo, stack
from mllab.app.player import SPEEDS
from mllab.app.runs import Runs
from mllab.export.request import (
    LARGEST,
    LARGEST_FILM,
    MOST_STEPS,
    RATE,
    SMALLEST,
    USUAL_STEPS,
    Kind,
    LectureRequest,
    Request,
    frames_a_step,
)
from mllab.text import Words, join, tr

FORMATS: dict[tuple[Kind, str], Words] = {
    ("picture", ".png"): tr("This step: PNG picture"),
    ("picture", ".svg"): tr("This step: SVG vectors"),
    ("picture", ".pdf"): tr("This step: PDF vectors"),
    ("film", ".mp4"): tr("Film: MP4"),
    ("film", ".gif"): tr("Film: GIF"),
    ("handout", ".pdf"): tr("Handout: PDF to print"),
    ("handout", ".html"): tr("Handout: web page to step through"),
}
LECTURE_FORMATS = {".pptx": tr("PowerPoint slides"), ".pdf": tr("PDF slides"), ".html": tr("Web page to step through")}
THEMES = {"light": tr("Light"), "dark": tr("Dark")}
PACES: dict[float | None, Words] = {None: tr("Time to read each caption"), **{speed: f"{speed:g}×" for speed in SPEEDS}}


class ExportDialog(QDialog):
    chosen = Signal(object, str)  # the request and the file's suffix
    copied = Signal(object)

    def __init__(self, request: Request, suffix: str, runs: Runs, appearance: Appearance, parent: QWidget) -> None:
        super().__init__(parent)
        self._request, self._appearance, self._ended = request, appearance, runs.ending is not None
        self._captions = {appearance.say(r.frame.explanation.caption) for r in runs.runners if r.frame}
        self._usual, steps = USUAL_STEPS.get(suffix, MOST_STEPS), runs.steps
        appearance.word(self, windowTitle=tr("Export"))
        self.format = _combo(appearance, list(FORMATS.values()), list(FORMATS).index((request.kind, suffix)))
        self.theme = _combo(appearance, list(THEMES.values()), list(THEMES).index(request.theme))
        self.speed = _combo(appearance, list(PACES.values()), list(PACES).index(request.speed))
        self.wide = self._spin(tr("Width"), SMALLEST, LARGEST, request.size[0])
        self.tall = self._spin(tr("Height"), SMALLEST, LARGEST, request.size[1])
        self.first = self._spin(tr("First step"), 1, steps, 1)
        self.last = self._spin(tr("Last step"), 1, steps, steps)
        self.most = self._spin(tr("Steps shown, at most"), 2, MOST_STEPS, request.most or self._usual)
        self.words = appearance.word(QCheckBox(), text=tr("With the explanation"))
        self.words.setChecked(not request.bare)
        self.summary = appearance.label("", "muted", wrap=True)
        self.export_button, self.copy_button = (
            appearance.button(tr("Export…"), "primary"),
            appearance.button(tr("Copy")),
        )
        cancel = appearance.button(tr("Cancel"))
        self._lay_out(stack(self.export_button, self.copy_button, cancel, across=True))
        self.export_button.setDefault(True)
        self.export_button.clicked.connect(self._export)
        self.copy_button.clicked.connect(self._copy)
        cancel.clicked.connect(self.reject)
        for combo in (self.format, self.speed):
            combo.currentIndexChanged.connect(self._follow)
        self.words.toggled.connect(self._follow)
        for spin in (self.first, self.last, self.most):
            spin.valueChanged.connect(self._follow)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._follow()

    def _spin(self, name: Words, low: int, high: int, value: int) -> QSpinBox:
        spin = self._appearance.word(QSpinBox(), accessibleName=name)
        spin.setRange(low, high)
        spin.setValue(value)
        spin.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
        spin.setCorrectionMode(QSpinBox.CorrectionMode.CorrectToNearestValue)
        return spin

    def _lay_out(self, buttons: QWidget) -> None:
        size, steps = self._pair(self.wide, "×", self.tall), self._pair(self.first, "–", self.last)
        rows: list[tuple[Words, QWidget, tuple[Kind, ...]]] = [
            (tr("Format"), self.format, ("picture", "film", "handout")),
            (tr("Theme"), self.theme, ("picture", "film", "handout")),
            (tr("Size in pixels"), size, ("picture", "film")),
            (tr("Range of steps"), steps, ("film", "handout")),
            (tr("Speed"), self.speed, ("film",)),
            (tr("Steps shown, at most"), self.most, ("handout",)),
            ("", self.words, ("picture", "film")),
        ]
        self._form, self._rows = _form(self, self._appearance, [row[:2] for row in rows], self.summary, buttons), rows
        order = [
            self.format,
            self.theme,
            self.wide,
            self.tall,
            self.first,
            self.last,
            self.speed,
            self.most,
            self.words,
        ]
        for before, after in pairwise([*order, self.export_button]):
            self.setTabOrder(before, after)
        self.format.setFocus()

    def _pair(self, first: QSpinBox, between: str, second: QSpinBox) -> QWidget:
        label = self._appearance.label(between)
        label.setFixedWidth(label.sizeHint().width() + 4)
        return stack(first, label, second, across=True)

    @property
    def _format(self) -> tuple[Kind, str]:
        return list(FORMATS)[self.format.currentIndex()]

    def request(self) -> Request:
        first, last = sorted((self.first.value() - 1, self.last.value() - 1))
        return replace(
            self._request,
            kind=self._format[0],
            size=(self.wide.value(), self.tall.value()),
            theme=list(THEMES)[self.theme.currentIndex()],
            bare=not self.words.isChecked(),
            first=first,
            last=last,
            speed=list(PACES)[self.speed.currentIndex()],
            most=None if self.most.value() == self._usual else self.most.value(),
        )

    def _follow(self) -> None:
        kind, suffix = self._format
        for _, widget, kinds in self._rows:
            self._form.setRowVisible(widget, kind in kinds)
        for spin in (self.wide, self.tall):
            spin.setMaximum(LARGEST_FILM if kind == "film" else LARGEST)
        if kind == "handout":  # a number that the user has not changed follows the format
            untouched, self._usual = self.most.value() == self._usual, USUAL_STEPS[suffix]
            self.most.setValue(self._usual if untouched else self.most.value())
        self.copy_button.setVisible(suffix == ".png")
        self._appearance.word(self.summary, text=self._summary(self.request()))

    def _summary(self, request: Request) -> Words:
        steps = request.last - request.first + 1
        if request.kind == "picture":
            return tr("Step {step}", step=request.work.step + 1)
        if request.kind == "film":
            caption = "" if request.bare else "".join(self._captions)  # those on screen stand for all
            minutes, seconds = divmod(round(steps * frames_a_step(request.speed, caption) / RATE) + 1, 60)
            time, exact = f"{minutes}:{seconds:02}", request.speed or request.bare
            length = tr("The film lasts {time}.", time=time) if exact else tr("The film lasts about {time}.", time=time)
        else:
            length = tr("It shows {shown} of {steps} steps.", shown=min(steps, self.most.value()), steps=steps)
        return join(length, None if self._ended else tr("The run is still being recorded."))

    def _export(self) -> None:
        request = self._finish()
        self.chosen.emit(request, self._format[1])

    def _copy(self) -> None:
        self.copied.emit(self._finish())

    def _finish(self) -> Request:
        for spin in self.findChildren(QSpinBox):
            spin.interpretText()
        self.accept()
        return self.request()


class LectureDialog(QDialog):
    chosen = Signal(object, str)  # the request and the file's suffix

    def __init__(self, request: LectureRequest, appearance: Appearance, parent: QWidget) -> None:
        """It never remembers to include the notes."""
        super().__init__(parent)
        self._request, self._appearance = request, appearance
        appearance.word(self, windowTitle=tr("Export"))
        self.format = _combo(appearance, list(LECTURE_FORMATS.values()), 0)
        self.theme = _combo(appearance, list(THEMES.values()), list(THEMES).index(request.theme))
        self.notes = appearance.word(QCheckBox(), text=tr("With my private notes"))
        self.summary = appearance.label("", "muted", wrap=True)
        self.export_button, cancel = appearance.button(tr("Export…"), "primary"), appearance.button(tr("Cancel"))
        rows: list[tuple[Words, QWidget]] = [(tr("Format"), self.format), (tr("Theme"), self.theme), ("", self.notes)]
        self._form = _form(self, appearance, rows, self.summary, stack(self.export_button, cancel, across=True))
        self.export_button.setDefault(True)
        self.export_button.clicked.connect(self._export)
        cancel.clicked.connect(self.reject)
        self.format.currentIndexChanged.connect(self._follow)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._follow()

    @property
    def _suffix(self) -> str:
        return list(LECTURE_FORMATS)[self.format.currentIndex()]

    def _follow(self) -> None:
        self._form.setRowVisible(self.notes, self._suffix != ".pptx")
        spoken = tr("Your notes go in as speaker notes.") if self._suffix == ".pptx" else None
        self._appearance.word(self.summary, text=join(tr("Each item shows its chosen steps."), spoken))

    def _export(self) -> None:
        notes = self.notes.isChecked() and self._suffix != ".pptx"
        request = replace(self._request, theme=list(THEMES)[self.theme.currentIndex()], notes=notes)
        self.accept()
        self.chosen.emit(request, self._suffix)


def _combo(appearance: Appearance, titles: list[Words], current: int) -> Combo:
    combo = Combo()
    combo.addItems([appearance.say(title) for title in titles])
    combo.setCurrentIndex(current)
    return combo


def _form(
    dialog: QDialog, appearance: Appearance, rows: Sequence[tuple[Words, QWidget]], *below: QWidget
) -> QFormLayout:
    form = QFormLayout(dialog)
    for title, widget in rows:
        form.addRow(appearance.label(title), widget)
    for widget in below:
        form.addRow(widget)
    form.setSpacing(round(appearance.style.px(10)))
    form.setContentsMargins(*[appearance.style.em] * 4)
    form.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
    rows[0][1].setMinimumWidth(round(appearance.style.px(320)))
    return form
