"""Asks for the lessons and the class, and makes the files."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QProgressBar,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from mllab import catalogue
from mllab.app.appearance import Appearance
from mllab.app.assignments.parts import SideWindow, row, tell
from mllab.app.files import dialogs
from mllab.app.files.background import BackgroundTask, Problem
from mllab.data.reading.class_list import ClassList, read_class_list
from mllab.data.reading.options import Options
from mllab.runs.assignments.naming import safe
from mllab.runs.assignments.setting import WRITING, Assignment, Made, assign, check_place, check_size
from mllab.runs.worksheet import LONGEST_TITLE, MOST, USUAL, practised
from mllab.text import InputError, dotted, few, join, tr, trn

TABLES = (tr("Class list"), "*.csv *.tsv *.txt *.xlsx *.xlsm *.xls *.ods")
QUICK = 30_000  # bytes of a class list
HOMEWORK = tr("ML Lab can solve these problems itself, so this is homework and not an exam.")


class SetDialog(SideWindow):
    def __init__(self, ticked: Sequence[str], folder: Path, appearance: Appearance, parent: QWidget) -> None:
        super().__init__(appearance, parent, 0.8)
        appearance.word(self, windowTitle=tr("Set an assignment")).setAcceptDrops(True)
        self.task, self._folder = BackgroundTask(self), folder
        self.class_list: ClassList | None = None
        self.made: Made | None = None
        self._source: Path | None = None
        self._writing = False
        self.lessons, self.students = QListWidget(), QListWidget()
        self.items = {entry.id: QListWidgetItem(self.lessons) for entry in practised()}
        self.search = appearance.word(
            QLineEdit(), placeholderText=tr("Find a lesson"), accessibleName=tr("Find a lesson")
        )
        self.title, self.each = QLineEdit(maxLength=LONGEST_TITLE), QSpinBox(minimum=1, maximum=MOST, value=USUAL)
        self.each.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
        self.choose = appearance.button(tr("Choose the class list…"))
        self.header = appearance.word(QCheckBox(), text=tr("The first row is a header"))
        self.about = appearance.label(tr("A table whose first column names the students."), "muted", wrap=True)
        self.total, self.news = appearance.label("", wrap=True), appearance.label("", "why", wrap=True)
        self.trouble, self.bar = appearance.label("", "problem", wrap=True), QProgressBar(textVisible=False)
        self.make, self.reveal = (
            appearance.button(tr("Make the files…"), "primary"),
            appearance.button(tr("Show the folder")),
        )
        self.leave = appearance.button("")
        for lesson, item in self.items.items():
            item.setFlags(item.flags() & ~Qt.ItemFlag.ItemIsUserCheckable)  # a click anywhere on the row ticks it
            item.setCheckState(Qt.CheckState.Checked if lesson in ticked else Qt.CheckState.Unchecked)
        self._lay_out()
        self._connect()
        self._name_lessons()
        self._report()

    def _lay_out(self) -> None:
        appearance, sides, left, right, form = (
            self.appearance,
            QHBoxLayout(),
            QVBoxLayout(),
            QVBoxLayout(),
            QFormLayout(),
        )
        for side, title, view in ((left, tr("Lessons"), self.lessons), (right, tr("Class list"), self.students)):
            side.addWidget(appearance.label(title, "section"))
            side.addWidget(appearance.word(view, accessibleName=title), 1)
            view.setObjectName("card")
            sides.addLayout(side, 1)
        left.insertWidget(1, self.search)
        right.insertLayout(1, row(self.choose, self.header, None))
        right.addWidget(self.about)
        for title, widget in ((tr("Title"), self.title), (tr("Problems for each lesson"), self.each)):
            form.addRow(appearance.label(title), appearance.word(widget, accessibleName=title))
        left.addLayout(form)
        self.column.addLayout(sides, 1)
        for line in (appearance.label(HOMEWORK, "muted", wrap=True), self.news, self.trouble, self.bar):
            self.column.addWidget(line)
        self.column.addLayout(row(self.total, self.reveal, self.make, self.leave, wide=0))

    def _connect(self) -> None:
        self.appearance.changed.connect(self._name_lessons)
        self.search.textChanged.connect(self._name_lessons)
        self.lessons.itemPressed.connect(self._tick)
        space = self.appearance.action(self.lessons, "", "Space", "Return")
        space.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        space.triggered.connect(lambda: self._tick(self.lessons.currentItem()))
        self.each.valueChanged.connect(self._follow)
        self.choose.clicked.connect(lambda: dialogs.ask_to_open(self, self.appearance, self._folder, self.read, TABLES))
        self.header.clicked.connect(lambda headed: self.read(self._source, headed) if self._source else None)
        self.make.clicked.connect(self._ask_where)
        self.reveal.clicked.connect(
            lambda: self.made and QDesktopServices.openUrl(QUrl.fromLocalFile(self.made.folder))
        )
        self.leave.clicked.connect(lambda: self._stop() if self.task.busy else self.reject())
        self.task.progressed.connect(self._advance)
        self.task.ended.connect(self._follow)

    def _name_lessons(self) -> None:
        wanted = self.search.text().strip().casefold()
        for lesson, item in self.items.items():
            item.setText(self.appearance.say(catalogue.entry(lesson).title))
            item.setHidden(wanted not in f"{item.text()} {lesson}".casefold())

    def _tick(self, item: QListWidgetItem | None) -> None:
        if item:
            ticked = item.checkState() == Qt.CheckState.Checked
            item.setCheckState(Qt.CheckState.Unchecked if ticked else Qt.CheckState.Checked)
            self._follow()

    @property
    def ticked(self) -> tuple[str, ...]:
        return tuple(lesson for lesson, item in self.items.items() if item.checkState() == Qt.CheckState.Checked)

    def read(self, path: Path, header: bool | None = None) -> None:
        self._source, self._folder, self.class_list = path, path.parent, None
        self.students.clear()
        tell(self.appearance, self.about, "")
        small = not path.is_file() or path.stat().st_size < QUICK
        self.task.start(partial(read_class_list, path, Options(header=header)), small, self._take, self._report)
        self._follow()

    def _take(self, class_list: ClassList) -> None:
        self.class_list = class_list
        self.students.addItems([" · ".join(filter(None, (s.name, *s.details))) for s in class_list.students])
        self.header.setChecked(class_list.header)
        tell(self.appearance, self.about, join(class_list.summary, *class_list.warnings))
        self._report()

    def _ask_where(self) -> None:
        self.each.interpretText()
        proposal = self._folder / safe(self.title.text().strip() or self.appearance.say(tr("assignment")))
        dialogs.ask_for_folder(self, self.appearance, tr("Name a new folder for the files"), proposal, self.start, True)

    def start(self, folder: Path) -> None:
        if self.class_list is None:
            return
        assignment = Assignment(self.ticked, self.class_list, self.each.value(), self.title.text())
        try:
            check_size(len(self.class_list.students), len(self.ticked) * assignment.each)
            check_place(folder)
        except InputError as error:
            self._report(error)
            return
        self._folder, self.made, self._writing = folder.parent, None, False
        self.task.start(partial(assign, assignment, folder), False, self._done, self._report)
        self.bar.setRange(0, 0)
        self._report()

    def _advance(self, share: float) -> None:
        self._writing = share >= WRITING
        self.bar.setRange(0, 1000)
        self.bar.setValue(round(1000 * share))

    def _done(self, made: Made) -> None:
        self.made = made
        self._report()

    def _report(self, problem: Problem | None = None) -> None:
        tell(self.appearance, self.trouble, problem.message if problem else "")
        tell(self.appearance, self.news, join(self.made.summary, *self.made.warnings) if self.made else "")
        self._follow()

    def _follow(self) -> None:
        busy, count = self.task.busy, len(self.ticked) * self.each.value()
        titles = few([catalogue.entry(lesson).title for lesson in self.ticked], 3)
        total = trn("{n} problem for each student", "{n} problems for each student", count)
        self.appearance.word(self.total, text=dotted(total, titles) if count else total)
        self.appearance.word(self.leave, text=tr("Cancel") if busy else tr("Close"))
        for widget in (self.lessons, self.search, self.title, self.each, self.choose):
            widget.setEnabled(not busy)
        self.header.setEnabled(not busy and self._source is not None)
        self.make.setEnabled(bool(count and self.class_list) and not busy)
        self.bar.setVisible(busy)
        self.reveal.setVisible(self.made is not None)

    def _stop(self) -> None:
        """Once files are appearing, it is quicker and cleaner to let them."""
        (self.task.wait if self._writing else self.task.cancel)()

    def reject(self) -> None:
        self._stop()
        super().reject()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(not self.task.busy and any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        self.read(Path(next(url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile())))
