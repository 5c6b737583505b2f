"""Asks which worksheet to export."""

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QCheckBox, QDialog, QFormLayout, QGridLayout, QLayout, QLineEdit, QSpinBox, QWidget

from mllab.app.appearance import Appearance
from mllab.app.panels.widgets import Combo, scrolling, stack
from mllab.runs.worksheet import LONGEST_TITLE, MOST, PARTS, Worksheet, practised
from mllab.text import Words, tr

FORMATS: dict[str, Words] = {".pdf": "PDF", ".html": tr("Web page")}


class WorksheetDialog(QDialog):
    chosen = Signal(object, str)  # the worksheet and the file's suffix

    def __init__(self, sheet: Worksheet, appearance: Appearance, parent: QWidget) -> None:
        super().__init__(parent)
        self._appearance = appearance
        appearance.word(self, windowTitle=tr("Worksheet"))
        self.lessons = {entry.id: appearance.word(QCheckBox(), text=entry.title) for entry in practised()}
        self.everything = appearance.button(tr("All or none"), "link")
        self.title = QLineEdit(sheet.title, maxLength=LONGEST_TITLE, placeholderText=appearance.say(tr("Worksheet")))
        self.each, self.seed = _spin(1, MOST, sheet.each), _spin(0, 2**31 - 1, sheet.seed)
        self.part, self.format = Combo(), Combo()
        self.part.addItems([appearance.say(title) for title in PARTS.values()])
        self.part.setCurrentIndex(list(PARTS).index(sheet.part))
        self.format.addItems([appearance.say(title) for title in FORMATS.values()])
        self.export_button, cancel = appearance.button(tr("Export…"), "primary"), appearance.button(tr("Cancel"))
        self._lay_out(stack(self.export_button, cancel, across=True))
        for lesson, box in self.lessons.items():
            box.setChecked(lesson in sheet.lessons)
            box.toggled.connect(self._follow)
        if ticked := [box for box in self.lessons.values() if box.isChecked()]:
            QTimer.singleShot(0, self, lambda: self._area.ensureWidgetVisible(ticked[0]))
        self.export_button.setDefault(True)
        self.export_button.clicked.connect(self._export)
        self.everything.clicked.connect(self._tick_all)
        cancel.clicked.connect(self.reject)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

    def _lay_out(self, buttons: QWidget) -> None:
        appearance, form, listing = self._appearance, QFormLayout(self), QWidget()
        grid = QGridLayout(listing)
        for i, button in enumerate(self.lessons.values()):
            grid.addWidget(button, i // 3, i % 3)
        self._area = scrolling(listing)
        form.addRow(self._area)
        self._area.setFixedSize(listing.sizeHint().width() + 2 * appearance.style.em, 15 * appearance.style.em)
        form.addRow(self.everything)
        rows: list[tuple[Words, QWidget]] = [
            (tr("Title"), self.title),
            (tr("Problems for each lesson"), self.each),
            (tr("Seed"), self.seed),
            (tr("Contents"), self.part),
            (tr("Format"), self.format),
        ]
        for title, widget in rows:
            form.addRow(appearance.label(title), appearance.word(widget, accessibleName=title))
        form.addRow(appearance.label(tr("The same seed gives the same problems."), "muted"))
        form.addRow(buttons)
        form.setSpacing(round(appearance.style.px(8)))
        form.setContentsMargins(*[appearance.style.em] * 4)
        form.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)

    def sheet(self) -> Worksheet:
        lessons = tuple(lesson for lesson, box in self.lessons.items() if box.isChecked())
        part, language = list(PARTS)[self.part.currentIndex()], self._appearance.style.language
        return Worksheet(lessons, self.seed.value(), self.each.value(), self.title.text(), part, language)

    def _tick_all(self) -> None:
        ticked = not all(box.isChecked() for box in self.lessons.values())
        for box in self.lessons.values():
            box.setChecked(ticked)

    def _follow(self) -> None:
        self.export_button.setEnabled(bool(self.sheet().lessons))

    def _export(self) -> None:
        for spin in (self.each, self.seed):
            spin.interpretText()
        self.accept()
        self.chosen.emit(self.sheet(), list(FORMATS)[self.format.currentIndex()])


def _spin(low: int, high: int, value: int) -> QSpinBox:
    spin = QSpinBox(minimum=low, maximum=high, value=value)
    spin.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
    spin.setCorrectionMode(QSpinBox.CorrectionMode.CorrectToNearestValue)
    return spin
