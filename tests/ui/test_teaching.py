"""Comparing, presenting and lectures, in the real window."""

import json

from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from mllab.documents.lecture import open_file
from tests.runs.test_lecture import SAMPLE
from tests.ui.conftest import LEFT


def frames(user):
    user.wait()
    return [canvas.stage.frame for canvas in user.window.panes.canvases]


def test_panes_share_edits_zoom_and_the_timeline(user):
    panes = user.window.panes
    user.press("Ctrl+N")
    user.open_lesson("dbscan")
    first, second = panes.canvases
    assert [canvas.experiment.lesson for canvas in panes.canvases] == ["kmeans", "dbscan"]
    user.press("Right", "Right")
    assert [frame.step for frame in frames(user)] == [2, 2]
    user.press("End")
    assert [frame.step for frame in frames(user)] == [pane.runner.steps - 1 for pane in panes.panes]
    user.press("Left")
    assert max(frame.step for frame in frames(user)) == user.window.session.runs.steps - 2

    rows = len(user.data)
    user.press("D")
    QTest.mouseClick(first.viewport(), LEFT, pos=first.rect().center())
    assert user.experiment.lesson == "kmeans" and "k" in user.window.controls.editors
    user.wait()
    assert len(first.stage.plotted) == len(second.stage.plotted) == rows + 1
    user.press("+")
    assert first.stage.cameras == second.stage.cameras != {}
    user.press("F")
    assert second.stage.cameras == {}
    header, *rows = panes.scoreboard.table
    assert len(rows) == 2 and all(any(row[1:]) for row in rows) and len(header) > 2

    user.press("Ctrl+W")
    assert user.experiment.lesson == "dbscan" and len(frames(user)) == 1 and first.stage.enlarged is None
    user.press("Ctrl+Z")
    assert len(frames(user)) == 2


def test_searches_share_a_chart_and_one_unsuitable_pane_stops_no_other(start):
    user = start(lesson="ga")
    user.press("Ctrl+N")
    user.open_lesson("particle")
    user.press("End")
    assert all(len(frame.race) > 5 for frame in frames(user))
    assert sum(mark.key.startswith("curve") for mark in user.window.panes.scoreboard.race.marks) == 2
    user.press("Ctrl+N")
    user.open_lesson("naive")
    assert user.message
    user.press("Right", "Right")
    assert [frame and frame.step for frame in frames(user)] == [2, 2, None]
    user.press("Left")
    assert [frame and frame.step for frame in frames(user)] == [1, 1, None]


def test_presenting_takes_clicker_keys_ink_and_drawing(user):
    window, presenter = user.window, user.window.presenter
    user.press("F5")
    user.until(presenter.isActiveWindow)

    def press(*keys):
        for key in keys:
            QTest.keySequence(QApplication.focusWidget(), key)
        user.wait()

    assert user.canvas.window() is presenter and presenter.isFullScreen()
    press("PgDown", "Space", "Down", "Right", "Up")
    assert presenter.sheet.frame.step == 3 and not window.session.player.playing
    press("B")
    assert presenter.grab().toImage().pixelColor(200, 200).lightness() == 0
    press("PgUp")
    assert not presenter.overlay.isVisible()
    press("I")
    QTest.mouseClick(presenter.overlay, LEFT, pos=QPoint(50, 50))
    press("Esc", "D")
    rows = len(user.data)
    user.drag((0, 0))
    assert len(presenter.overlay.strokes) == 1 and len(user.data) == rows + 1
    press("X")
    assert not presenter.overlay.strokes
    QApplication.instance().screenRemoved.emit(presenter.place)
    assert user.canvas.window() is window and user.canvas.isVisible() and not presenter.isVisible()
    assert window.panes.appearance.style == window.appearance.style


def test_a_lecture_is_built_reordered_saved_and_walked(user, tmp_path):
    window, outline = user.window, user.window.outline
    user.press("Ctrl+M")
    user.open_lesson("dbscan")
    user.press("Right", "Ctrl+M")
    window.columns.tabs.setCurrentWidget(outline)
    outline.notes.setFocus()
    user.type("<b>a_b$")
    user.click(outline.buttons["up"])
    user.click(outline.buttons["remove"])
    user.canvas.setFocus()
    user.press("Ctrl+Z")
    window.files.save_lecture(tmp_path / "week.mllab")
    items = open_file(tmp_path / "week.mllab").items
    assert [(i.title, i.notes, i.work.step) for i in items] == [("DBSCAN", "<b>a_b$", 1), ("k-means", "", 0)]
    assert window.windowTitle().startswith("week.mllab –")

    window.files.open(tmp_path / "week.mllab")
    user.press("End")
    user.until(lambda: window.session.runs.settled and any(spare.frame for spare in window.session.runs.spares))
    user.press("PgDown")
    assert user.canvas.stage.frame.step == 0 and user.experiment.lesson == "kmeans", "it was not ready beforehand"
    user.press("PgDown", "PgUp", "PgUp")
    assert frames(user)[0].step == user.runner.steps - 1 and user.experiment.lesson == "dbscan"


def test_an_unsaved_lecture_comes_back_and_a_broken_item_is_passed_over(start, tmp_path):
    file = json.loads(SAMPLE.read_text(encoding="utf-8"))
    file["items"].insert(1, {"title": "broken", "experiment": {}})
    (tmp_path / "a.mllab").write_text(json.dumps(file), encoding="utf-8")
    user = start(tmp_path / "a.mllab")
    assert user.window.outline.list.item(0).text() == "1  <b>Start</b>" and user.runner.step == 2
    user.press("Ctrl+Right")
    assert len(frames(user)) == 2
    user.window.lectures.go(1)
    assert "not an ML Lab experiment" in user.message
    user.press("Ctrl+M")
    user.window.close()
    again = start()
    assert [bool(item.work) for item in again.window.lectures.items] == [True, False, True, True]
    assert len(frames(again)) == 2
