"""Sweeps, going on from a step, chaining and copying, in the window."""

import pytest
from PySide6.QtWidgets import QApplication

from mllab.documents.lecture import open_file
from mllab.text import say
from tests.ui.test_columns import choose


def test_a_sweep_is_edited_opened_undone_and_put_in_a_lecture(user, tmp_path):
    bar = user.window.panes.sweep
    user.press("W")
    user.wait()
    assert bar.isVisible() and not user.window.controls.editors["k"].isEnabled()
    user.focus(bar.values[0])
    bar.values[0].selectAll()
    user.type("2:6:3\n")
    user.wait()
    assert user.mark("sse means", "sweep").xy[:, 0].tolist() == [2, 4, 6] and len(user.canvas.stage.slots) == 4
    user.focus(user.canvas)
    user.drag((6, user.mark("sse means", "sweep").xy[2, 1]), panel="sweep")
    assert not bar.isVisible() and len(user.mark("centres").xy) == 6 and user.window.session.runs.at_end
    user.press("Ctrl+Z")
    choose(user, bar.names[1], "Start")
    assert len(user.mark("cells", "sweep").polygons) == 9
    user.press("Ctrl+M")
    user.window.files.save_lecture(tmp_path / "a.mllab")
    assert open_file(tmp_path / "a.mllab").items[0].work.experiment.sweep == user.experiment.sweep
    bar.seeds.setValue(5000)
    assert "at most" in user.message and bar.seeds.value() == 5


def test_a_centre_is_dragged_at_the_end_and_the_run_goes_on(user):
    user.press("End", "T")
    user.wait()
    steps, centre = user.runner.steps, user.mark("centres").xy[0]
    assert not user.window.controls.editors["k"].isEnabled()
    user.drag(centre, centre / 2, (0, 0))
    assert user.runner.steps > steps + 1 and user.runner.step == steps and user.runner.outline[steps - 1].changed
    assert user.mark("centres").xy[0] == pytest.approx((0, 0), abs=0.3) and len(user.experiment.changes) == 1
    user.press("T")
    user.enter("k", "3")
    assert not user.experiment.changes


def test_a_rate_is_changed_after_the_step_on_screen(start):
    user = start(lesson="gradient-descent")
    user.press(*["Right"] * 4, "T")
    user.wait()
    user.enter("rate", "0.002")
    user.enter("rate", "0.001")
    assert user.experiment.changes == ((4, "rate", 0.001),) and not user.experiment.values["rate"]
    assert user.window.controls.editors["rate"].entry.text() == "0.001"


def test_clusters_become_the_next_lessons_classes_and_undo_goes_back(user):
    before = user.data
    user.enter("k", "3")
    user.press("End")
    user.wait()
    user.press("Ctrl+Shift+U")
    user.until(lambda: user.data is not before)
    assert user.data.classes == ("1", "2", "3") and say(user.data.name) == "Clusters from k-means on Blobs"
    user.window.commands.actions["copy-python"].trigger()
    assert ".mllab', k=3" in QApplication.clipboard().text()
    user.press("Ctrl+Z")
    assert user.data is before
    QApplication.clipboard().clear()
