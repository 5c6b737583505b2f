"""Matrices, drawings and texts, as the user edits them."""

from itertools import pairwise

import PySide6
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from mllab.app.panels.editors import NumberEditor
from mllab.documents.saved import load
from tests.ui.conftest import LEFT


def fill(user, cell, text):
    cell.setFocus()
    cell.selectAll()
    user.type(text + "\n")
    user.canvas.setFocus()
    user.wait()


def test_a_matrix_is_edited_resized_and_undone(start):
    user = start(lesson="convolution")
    kernel, image = (user.window.controls.editors[name] for name in ("kernel", "image"))
    fill(user, kernel.cells[0, 1], "2,5")
    assert user.experiment.values["kernel"][0] == (-1, 2.5, 1)
    fill(user, kernel.cells[0, 1], "x")
    assert kernel.problem.isVisible() and kernel.cells[0, 1].text() == "2.5"
    for _ in range(4):
        user.click(image.resizers[-1, 0])
    user.until(lambda: "larger than the input" in user.message)
    user.click(image.resizers[1, 0])
    user.wait()
    assert not user.message and user.runner.ending.name == "done"
    user.press(*["Ctrl+Z"] * 6)
    assert user.experiment.values == user.experiment.about.defaults()
    assert kernel.cells[0, 1].text() == "0" and not kernel.problem.isVisible()


def test_a_stroke_on_the_pad_is_one_undo_step_and_is_saved(start, tmp_path):
    user = start(lesson="cnn-architectures")
    pad = user.window.controls.editors["drawing"].pad
    QTest.mousePress(pad, LEFT, pos=QPoint(pad.width() // 2, 5))
    for y in (30, 60, 900):
        QTest.mouseMove(pad, QPoint(pad.width() // 2, y))
    QTest.mouseRelease(pad, LEFT)
    (stroke,) = drawn = user.experiment.values["drawing"]
    assert len(stroke) == 4 and stroke[-1][1] == 100
    user.window.files.save_as(tmp_path / "a.mllab")
    assert load(tmp_path / "a.mllab").experiment.values["drawing"] == drawn
    user.press("Ctrl+Z")
    assert user.experiment.values["drawing"] == () and not pad.strokes


def test_a_text_is_typed_pasted_or_opened(start, tmp_path):
    user = start(lesson="cooccurrence")
    editor = user.window.controls.editors["corpus"]
    editor.page.setFocus()
    editor.page.selectAll()
    user.type("one")
    user.until(lambda: "two different words" in user.message)
    user.type(" two 3")
    user.until(lambda: user.experiment.values["corpus"] == "one two 3" and not user.message)
    user.canvas.setFocus()
    QApplication.clipboard().setText("<b>pasted</b> words")
    user.press("Ctrl+V")
    assert editor.page.toPlainText() == "<b>pasted</b> words"
    (tmp_path / "long.txt").write_text("word " * 50_000)
    user.window.files.open(tmp_path / "long.txt")
    assert "200,000" in user.message
    (tmp_path / "short.txt").write_bytes(b"from a\r\nfile")
    editor.open.read(tmp_path / "short.txt")
    assert user.experiment.values["corpus"] == "from a\nfile"
    user.press("Ctrl+Z")
    assert editor.page.toPlainText() == "<b>pasted</b> words"


def test_drawn_points_wait_while_a_lesson_takes_none(user):
    user.window.commands.actions["point"].trigger()
    user.drag((0, 0))
    mine = user.data
    user.open_lesson("attention")
    assert not user.window.commands.actions["spray"].isEnabled()
    user.drag((1.5, 1), (0, 2), (-1, 2), panel="keys")
    assert user.experiment.values["query"][0][0] < -0.9
    user.click(user.window.controls.presets["long"])
    user.open_lesson("k-means")
    assert user.data is mine and user.window.commands.actions["spray"].isEnabled()


def tab_stops(controls):
    stops, widget = [], controls
    while (widget := widget.nextInFocusChain()) is not controls:
        if controls.isAncestorOf(widget) and widget.isVisible() and widget.focusPolicy() & Qt.FocusPolicy.TabFocus:
            stops.append(widget)
    return stops


@pytest.mark.skipif(
    PySide6.__version_info__ < (6, 12), reason="there, walking nextInFocusChain makes PySide lose track of live objects"
)
def test_after_other_lessons_the_controls_are_those_of_a_fresh_start(start):
    def described(controls):
        return [
            (type(w), w.accessibleName(), w.toolTip(), *map(w.property, ("text", "currentText", "value", "maximum")))
            for w in tab_stops(controls)
        ]

    user = start(lesson="convolution")
    controls = user.window.controls
    user.until(lambda: len(controls.editors["image"].cells) == 36)
    fresh = described(controls)
    user.until(lambda: len(controls.findChildren(NumberEditor)) > 8)  # spares, made while it is idle
    assert described(controls) == fresh
    for lesson in ("mlp", "dbscan", "convolution"):
        user.window.session.open_lesson(lesson)
        user.wait()
    user.until(lambda: len(controls.editors["image"].cells) == 36)
    assert described(controls) == fresh
    bottoms = [w.mapTo(controls, w.rect().bottomLeft()).y() for w in tab_stops(controls)[: -len(controls.presets)]]
    assert all(lower > upper - 8 for upper, lower in pairwise(bottoms))
    controls.editors["stride"].slider.setValue(1)
    assert user.window.session.document.experiment.values["stride"] == 2


def test_a_number_left_half_typed_does_not_reach_the_next_lesson(start):
    user = start(lesson="kmeans")
    entry = user.window.controls.editors["k"].entry
    entry.setFocus()
    entry.selectAll()
    QTest.keyClicks(entry, "7")
    user.window.session.open_lesson("knn")
    user.wait()
    experiment = user.window.session.document.experiment
    assert experiment.values["k"] == experiment.about.defaults()["k"]
