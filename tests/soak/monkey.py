"""A seeded random user of the real window. It raises at the first exception, hang, stray process or lost point."""

import logging
import multiprocessing
import os
import random
import signal
import sys
import time
from collections import deque
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QEventLoop, QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QListWidget, QTableView

from mllab import catalogue
from mllab.app.panels.editors import FlagEditor, ListEditor, NumberEditor, TextEditor
from mllab.app.panels.inputs import GridEditor, PadEditor, PageEditor
from mllab.app.panels.network import NetworkEditor
from mllab.app.panels.pickers import CaseEditor, OrderEditor, WordEditor
from mllab.app.start import application, catch, open_window
from mllab.app.table.chooser import ColumnChooser
from mllab.export.request import LectureRequest, Request, kind_of
from mllab.runs.own.starters import starter
from mllab.runs.worksheet import Worksheet
from mllab.text import InputError
from tests.assignments.helpers import handed_out
from tests.soak.ledger import Ledger

LEFT, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton
PATIENCE = 120  # seconds
TYPED = ("", "0", "-1", "3", "0,5", "1e9", "nan", "abc", "<b>", "the king", "x^2+y", "猫", "4,4", "=1+1")
FILES = {
    "mixed.csv": "id;size;colour;kind\n"
    + "".join(f"{i};{i % 7},5;{'红绿?'[i % 3]};{'ab'[i % 7 > 3]}\n" for i in range(24)),
    "values.csv": "x\n1\n2\n4\n8\n9\n",
    "apart.csv": ",a,b,c,d\na,0,2,6,9\nb,2,0,5,8\nc,6,5,0,4\nd,9,8,4,0\n",
    "baskets.csv": "tea,jam\ntea\njam,bun,tea\nbun,jam\nbun\n",
    "links.csv": "from,to\na,b\nb,c\nc,a\nd,a\n",
}
# By name, how often. Those in the first group must leave the user's points alone.
HARMLESS = {
    "step": 20,
    "rerun": 3,
    "try_out": 2,
    "scrub": 4,
    "look": 9,
    "restyle": 2,
    "lesson": 6,
    "parameter": 16,
    "point_at": 6,
    "compare": 3,
}
HARMLESS |= {"present": 2, "save": 1, "export": 0.3, "kill": 1, "resize": 0.5, "wait": 3, "practise": 1, "browse": 0.5}
OTHERS = {"draw": 12, "erase": 3, "undo": 6, "preset": 3, "data": 2, "open": 1, "lecture": 2, "remedy": 1}
OTHERS |= {"edit_picture": 3, "write": 2, "perform": 1}
OTHERS |= {"table": 2, "columns": 1.5, "paste": 0.5, "chain": 0.5, "bring": 1, "own_code": 0.3}
HARMLESS |= {"page": 0.5, "link": 0.5, "homework": 0.3}
MAKING = ("draw", "parameter", "write", "edit_picture")
BROWSING = ("lesson", "browse", "preset", "data", "open", "lecture", "step", "perform", "link", "bring", "paste")


class Faults(logging.Handler):
    """The app logs every unexpected exception as an error."""

    def __init__(self):
        super().__init__(logging.ERROR)
        self.found = []

    def emit(self, record):
        self.found.append(record.getMessage())


class Monkey:
    def __init__(self, seed, folder):
        application()
        self.random, self.folder, self.recent = random.Random(seed), folder, deque(maxlen=25)
        self.faults, self._hook, self._killed = Faults(), sys.excepthook, 0.0
        logging.getLogger("mllab").addHandler(self.faults)
        self.window = open_window(None, None, "en")
        sys.excepthook = partial(catch, self.window)
        self.window.resize(1280, 720)
        self._paper = None
        self.window.panes.tool_state.rng = np.random.default_rng(seed)
        self.actions, self.ledger = self.window.commands.actions, Ledger(self.window, folder)

    @property
    def experiment(self):
        return self.window.session.document.experiment

    def act(self):
        name = self.random.choices(*zip(*(HARMLESS | OTHERS).items(), strict=True))[0]
        before, held = self.experiment, self.ledger.look()
        self.recent.append(f"{name} on {before.lesson}")
        try:
            getattr(self, name)()
        except InputError as error:  # QTest hands back what the event loop would give to the hook
            self.window.session.report(error)
        if name in MAKING:
            self.ledger.note(held)
        elif name in BROWSING and not self.recent[-1].endswith("add-item"):
            self.check(not (lost := self.ledger.lost(held)), f"lost: {lost}")
        if name in HARMLESS and before.own_data and not (name == "step" and self.window.lectures.lecture):
            self.check(self.experiment.data is before.data, "the user's points changed")
        self.pause(self.random.choice((0, 0, 0, 5, 40)))
        self.check(not self.faults.found, "\n".join(self.faults.found[:1]))
        # Four panes, four spares, the typesetter, and tasks for files and autosaves.
        self.check(len(multiprocessing.active_children()) <= 14, "processes pile up")

    def check(self, holds, fault):
        assert holds, "\n".join(
            [
                fault,
                "After:",
                *self.recent,
                str([(e.lesson, e.seed, str(e.values)[:900]) for e in self.experiment.panes]),
                *(
                    f"{r.progress}, at {r.frame and r.frame.step}, wants {r.wanted}"
                    for r in self.window.session.runs.runners
                ),
            ]
        )

    def pause(self, milliseconds):
        loop = QEventLoop()
        QTimer.singleShot(milliseconds, loop.quit)
        loop.exec()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def until(self, condition, what):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            self.check(
                time.monotonic() < deadline and not self.faults.found, "\n".join([f"hung {what}", *self.faults.found])
            )
            self.pause(5)

    def close(self):
        QApplication.clipboard().clear()
        self.window.close()
        self.window.deleteLater()
        self.pause(0)
        sys.excepthook = self._hook
        logging.getLogger("mllab").removeHandler(self.faults)
        assert not multiprocessing.active_children(), "a process outlived the window"

    def trigger(self, *names):
        self.recent[-1] += f" {(name := self.random.choice(names))}"
        self.actions[name].trigger()

    def somewhere(self, widget):
        return QPoint(self.random.randrange(widget.width()), self.random.randrange(widget.height()))

    def stroke(self, widget=None, button=LEFT):
        widget = widget or self.random.choice(self.window.panes.canvases).viewport()
        QTest.mousePress(widget, button, pos=(at := self.somewhere(widget)))
        for _ in range(self.random.randrange(4)):
            QTest.mouseMove(widget, at := at + QPoint(self.random.randint(-60, 60), self.random.randint(-60, 60)))
        QTest.mouseRelease(widget, button, pos=at)

    # What it does

    def step(self):
        usual = ("forward", "forward", "back", "first", "last", "last", "play", "faster", "slower", "cancel")
        self.trigger(*usual, "next-round", "previous-round")

    def rerun(self):
        self.trigger("shuffle", "open-skipped", "open-skipped", "close-opened", "line-up")

    def try_out(self):
        self.trigger("sweep", "seeds", "importance", "continue", "continue", "drop-changes", "learning-curve")
        self.trigger("copy-command", "copy-python")

    def scrub(self):
        slider = self.window.timeline.slider
        slider.setValue(self.random.randint(0, slider.maximum()))

    def look(self):
        self.trigger("fit", "zoom-in", "zoom-out", "enlarge", "side-charts", "table", "explanation")
        self.stroke(button=RIGHT)

    def restyle(self):
        self.trigger("theme", "language", "text-larger", "text-smaller", "motion")

    def resize(self):
        self.window.resize(self.random.randint(900, 1700), self.random.randint(560, 1000))

    def lesson(self):
        self.window.session.open_lesson(self.random.choice(catalogue.ENTRIES).id)

    def browse(self):
        self.trigger("gallery")
        gallery = self.window.lessons.gallery
        gallery.search.setText(self.random.choice(("", "tree", "聚类", *TYPED)))
        self.pause(10)
        QTest.keyClick(gallery.search, Qt.Key.Key_Return)
        gallery.reject()

    def parameter(self):
        editors = [editor for editor in self.window.controls.editors.values() if not editor.isHidden()]
        editor = self.random.choice(editors or [self.window.controls.seed])
        self.recent[-1] += f" {editor.parameter.name}"
        if isinstance(editor, CaseEditor):
            editor = self.random.choice(list(editor.fields.values()))
        if isinstance(editor, NumberEditor) and self.random.random() < 0.8:
            most = editor.slider.maximum()
            editor.slider.setValue(self.random.choice((0, most, self.random.randint(0, most))))
        elif isinstance(editor, TextEditor | WordEditor):
            self.fill(editor.entry)
        elif isinstance(editor, ListEditor):
            editor.combo.activated.emit(self.random.randrange(editor.combo.count()))
        elif isinstance(editor, OrderEditor):
            self.random.choice((editor.up, editor.down, editor.down, editor.reset)).click()
        elif isinstance(editor, FlagEditor):
            editor.box.click()
        elif isinstance(editor, GridEditor):
            if cells := [cell for cell in editor.cells.values() if cell.isVisible()]:
                self.fill(self.random.choice(cells))
            for button in self.random.sample(list(editor.resizers.values()), min(len(editor.resizers), 1)):
                button.click()
        elif isinstance(editor, PadEditor):
            self.stroke(editor.pad)
        elif isinstance(editor, NetworkEditor) and self.random.random() < 0.7:
            if cells := [cell for _, cell in editor.cells if cell.isVisible()]:
                self.fill(self.random.choice(cells))
        elif isinstance(editor, PageEditor):
            editor.page.appendPlainText(self.random.choice(TYPED))

    def edit_picture(self):
        """Picks a brush if there are any, and strokes: that paints a world or links a graph's nodes."""
        canvas = self.window.canvas
        marks = [mark for key in canvas.stage.slots for mark in canvas.stage.marks(key)]
        if folds := [fold for mark in marks for fold in getattr(mark, "folds", ()) if fold]:
            canvas.stage.fold(*self.random.choice(folds))
            canvas.looked.emit(canvas.stage.view())
            self.pause(40)
        if self.experiment.about.takes == "nothing":
            self.stroke()

    def fill(self, entry):
        entry.setText(self.random.choice(TYPED))
        entry.setModified(True)
        QTest.keyClick(entry, Qt.Key.Key_Return)

    def point_at(self):
        self.trigger("probe", "move")
        canvas = self.random.choice(self.window.panes.canvases)
        QTest.mouseMove(canvas.viewport(), self.somewhere(canvas))
        self.pause(15)

    def compare(self):
        self.trigger("add-pane", "close-pane", "close-pane", "next-pane")

    def present(self):
        self.trigger(
            "present", "present", "spotlight", "pen", "blank", "wipe", "strip", "with-formula", "with-pseudocode"
        )

    def practise(self):
        practice = self.window.practice
        if not practice.question:
            self.trigger("practice")
        elif practice.box.options:
            self.random.choice(practice.box.options).click()
        else:
            for field in practice.box.fields:
                field.setText(self.random.choice(TYPED))
            practice.box.check.click()

    def perform(self):
        self.trigger("perform")

    def draw(self):
        self.window.swatches.pick(self.random.randint(-1, 3))
        self.trigger("point", "spray", "line", "curve")
        before = self.experiment.data
        self.stroke()
        self.check(np.array_equal(self.experiment.data.ids[: len(before)], before.ids), "drawing lost a point")

    def erase(self):
        before, history = self.experiment.data, self.window.session.document.history
        self.trigger("erase", "relabel", "move", "select-all", "delete", "clear")
        self.stroke()
        if self.random.random() < 0.5:
            for _ in range(2):
                if self.experiment.data is not before:
                    history.undo()
            self.check(self.experiment.data is before, "undo did not bring the points back")

    def undo(self):
        self.trigger("undo", "undo", "redo")

    def preset(self):
        self.random.choice(list(self.window.controls.presets.values())).click()

    def data(self):
        self.random.choice(list(self.window.data_menu.choices.values())).trigger()

    def table(self):
        if not self.window.table.isVisible():
            self.trigger("table")
        model = self.window.table.findChild(QTableView).model()
        if model.rowCount():
            cell = model.index(self.random.randrange(model.rowCount()), self.random.randrange(model.columnCount()))
            model.setData(cell, self.random.choice(TYPED))

    def columns(self):
        self.trigger("columns")
        if chooser := next((c for c in self.window.findChildren(ColumnChooser) if c.isVisible()), None):
            if (combo := self.random.choice(list(chooser.combos.values()))).count():
                combo.activated.emit(self.random.randrange(combo.count()))
            ticks = chooser.findChild(QListWidget)
            if item := ticks.item(self.random.randrange(ticks.count() or 1)):
                item.setCheckState(self.random.choice((Qt.CheckState.Checked, Qt.CheckState.Unchecked)))
            chooser.close()

    def paste(self):
        self._quiet()
        QApplication.clipboard().setText(self.random.choice([*FILES.values(), *TYPED]))
        self.trigger("paste")
        self._accept_table()

    def bring(self):
        self._quiet()
        name = self.random.choice(list(FILES))
        (self.folder / name).write_text(FILES[name], encoding="utf-8")
        self.window.files.open(self.folder / name)
        self._accept_table()

    def _accept_table(self):
        self._quiet()
        for dialog in self._dialogs():
            self.random.choice((dialog.accept, dialog.accept, dialog.reject))()
        self._quiet()

    def _dialogs(self):
        return [dialog for dialog in self.window.findChildren(QDialog) if dialog.isVisible()]

    def chain(self):
        self.trigger("use-as-data")
        self.until(lambda: not self.window.experiments.task.busy, "using a result as data")

    def link(self):
        self.random.choice(self.window.explanation.links).click()

    def page(self):
        self.trigger("source", "keys", "about", "overview", "export", "worksheet", "assign", "export-lecture")
        self.pause(10)
        for dialog in self._dialogs():
            dialog.reject()

    def own_code(self):
        own, path = self.window.files.own_code, self.folder / "mine.py"
        if self.experiment.program:
            own.bar.stop.click()
            return
        path.write_text(starter(self.experiment.lesson, solved=self.random.random() < 0.7), encoding="utf-8")
        self._quiet()
        self.window.files.open(path)
        for dialog in self._dialogs():
            next(
                button for button in dialog.buttons() if dialog.buttonRole(button) != dialog.ButtonRole.RejectRole
            ).click()

    def homework(self):
        (self.folder / "class").mkdir(exist_ok=True)
        self._paper = self._paper or handed_out(self.folder / "class" / "week").folder / "Ann.mllab"
        self._quiet()
        self.window.files.open(self._paper)
        sheet = self.window.office.sheets[self._paper]
        for _ in range(3):
            self.random.choice([*sheet.form.options, sheet.onward, sheet.back]).click()
        sheet.close()

    def remedy(self):
        if self.window.banner.isVisible() and self.window.banner.buttons:
            self.random.choice(self.window.banner.buttons).click()

    def lecture(self):
        if self.random.random() < 0.15:
            self.window.lectures.open_example(self.random.choice(list(catalogue.FAMILIES)))
        else:
            self.trigger("add-item", "add-item", "add-slide", "next-item", "previous-item", "close-lecture")

    def write(self):
        page = self.window.slide_editor.text if self.window.session.slide else self.window.outline.notes
        if self.window.lectures.item:
            page.appendPlainText(f"{self.random.choice(TYPED)} $x^{self.random.randrange(99)}$")

    def _quiet(self):
        files = self.window.files
        self.until(lambda: not (files.reading.busy or files.writing.busy), "on a file")

    def save(self):
        self._quiet()
        self.window.files.save_as(self.folder / "work.mllab")
        self._saved = self.experiment.data

    def open(self):
        self._quiet()
        if (path := self.folder / "work.mllab").exists():
            self.window.files.open(path)
            self._quiet()
            pairs = zip(self.experiment.data.columns, self._saved.columns, strict=True)
            self.check(
                all(np.array_equal(a.values, b.values, equal_nan=True) for a, b in pairs), "the file lost a point"
            )

    def export(self):
        """It goes on in the background, and the next one may cancel it."""
        exports, work = self.window.exports, self.window.session.snapshot()
        if exports.task.busy:
            exports.task.cancel()
        elif self.window.lectures.lecture and self.random.random() < 0.5:
            path = self.folder / f"lecture{self.random.choice(('.pdf', '.html', '.pptx'))}"
            exports.export_lecture(LectureRequest(self.window.lectures.snapshot()), path)
        elif self.random.random() < 0.2:
            exports.export_worksheet(Worksheet((self.experiment.lesson,)), self.folder / "sheet.pdf")
        elif self.window.session.runs.steps:
            path = self.folder / f"export{self.random.choice(('.png', '.svg', '.pdf', '.gif', '.mp4', '.html'))}"
            work = replace(work, step=min(self.window.session.runs.step, 3))
            exports.export(Request(kind_of(path, False), work, (480, 270), last=2), path)
        self.trigger("copy-picture")

    def kill(self):
        """Not so often that the app is right to give the run up."""
        if (
            time.monotonic() - self._killed > 5
            and (child := self.random.choice(self.window.session.runs.runners).client.child).alive
        ):
            self._killed = time.monotonic()
            os.kill(child.pid, signal.SIGTERM)

    def wait(self):
        """Whatever is being recorded, the window must come to rest once that is cancelled."""
        self.window.session.player.pause()
        started = time.monotonic()

        def at_rest():
            if time.monotonic() - started > 1:
                self.window.session.runs.cancel()
            return self.window.session.runs.settled

        self.until(at_rest, "waiting for the run")
        for pane in self.window.panes.panes:
            self.check(pane.runner.ending.name != "failed", pane.runner.ending.details)
            shown, latest = pane.canvas.stage.frame, pane.runner.frame
            held = self.window.session.runs.practising and shown and latest and shown.step == latest.step
            self.check(shown is latest or held, "the canvas shows a stale frame")
