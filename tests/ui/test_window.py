import subprocess
import sys
import time

import pytest
from PySide6.QtWidgets import QAbstractButton, QLabel, QToolButton

from mllab import catalogue
from mllab.app.panels.source import SourceDialog
from mllab.app.start import catch
from mllab.data.generators import Recipe
from mllab.workers import client
from mllab.workers.child import Child


def test_it_opens_ready_to_play_and_plays_to_the_end(user):
    assert (user.runner.step, user.message) == (0, "")
    user.window.session.player.set_speed(32)
    user.press("Space")
    user.until(lambda: not user.window.session.player.playing)
    user.wait()
    assert user.canvas.stage.frame.step == user.runner.steps - 1
    assert user.window.timeline.ending.text() == "Converged"


def test_keys_buttons_and_slider_step(user):
    timeline, last = user.window.timeline, user.runner.steps - 1
    for keys, step in ((["Right", "Right"], 2), (["Left"], 1), (["End"], last), (["Right"], last), (["Home"], 0)):
        user.press(*keys)
        user.wait()
        assert user.canvas.stage.frame.step == step
    user.click(timeline.buttons["forward"])
    user.focus(timeline.slider)
    user.press("Right")
    user.wait()
    assert timeline.position.text() == f"Step 3 of {last + 1}"


def test_centres_glide_between_steps(user):
    user.press("Right")
    user.wait()
    before, stage = user.mark("centres").xy, user.canvas.stage
    user.window.session.player.animated = True
    user.press("Right")
    user.until(lambda: stage.frame.step == 2)
    stage.motion = 0.5
    halfway = next(mark for mark in stage.plot("plane").marks if mark.key == "centres")
    assert halfway.xy == pytest.approx((before + user.mark("centres").xy) / 2)


@pytest.mark.slow
def test_every_lesson_opens_by_search_and_shows_its_formula(user):
    for entry in catalogue.ENTRIES:
        user.open_lesson(entry.id)
        user.press("End")
        user.until(lambda: user.window.settled)
        assert (user.experiment.lesson, user.message) == (entry.id, "")
        assert user.window.explanation.sheet.lines
        user.window.grab()


def test_exact_entry_presets_and_undo(user):
    user.enter("k", "7")
    assert len(user.mark("centres").xy) == 7
    user.enter("k", "2.5")
    assert user.experiment.values["k"] == 7
    assert "whole number" in user.window.controls.editors["k"].problem.text()
    user.click(user.window.controls.presets["rings"])
    assert user.experiment.values["k"] == 2 and user.window.explanation.why.isVisible()
    user.press("Ctrl+Z")
    assert user.window.controls.editors["k"].entry.text() == "7"


def test_a_wrong_formula_is_explained_and_stays_editable(user):
    user.open_lesson("ga")
    user.window.session.document.set_values({"objective": "formula"})
    user.enter("formula", "x + z")
    assert "“z”" in user.message
    user.enter("formula", "x + y")
    assert not user.message


def test_divergence_keeps_the_earlier_steps_and_offers_a_remedy(user):
    user.open_lesson("mlp")
    user.click(user.window.controls.presets["explode"])
    user.press("End")
    user.wait()
    assert "diverged" in user.message and user.runner.steps > 3
    user.click(user.window.banner.buttons[0])
    assert user.experiment.values["rate"] == 1


def test_language_and_theme_switch_without_a_rerun(user):
    frame, light = user.runner.frame, user.canvas.grab().toImage()
    user.press("Ctrl+Shift+L", "Ctrl+D")
    assert user.window.timeline.play.text() == "播放"
    assert user.runner.frame is frame
    assert user.canvas.grab().toImage().pixelColor(40, 60).lightness() < 90 < light.pixelColor(40, 60).lightness()
    shown = [w.text() for kind in (QLabel, QAbstractButton) for w in user.window.findChildren(kind) if w.isVisible()]
    assert [text for text in shown if text.isascii() and len(text) > 3] == ["English"]


def test_an_automatic_value_reads_in_the_language_and_can_be_typed_back(user):
    user.open_lesson("dbscan")
    entry = user.window.controls.editors["eps"].entry
    user.enter("eps", "auto")
    user.press("Ctrl+Shift+L")
    assert entry.text().startswith("自动（")
    assert user.experiment.about.parameter("eps").check("自动") == 0
    user.press("Ctrl+Shift+L")
    assert entry.text().startswith("auto (")


@pytest.mark.parametrize("size", [(1280, 720), (1280, 660), (1920, 1080), (3840, 2160)])
def test_the_toolbar_and_canvas_fit(user, size):
    user.window.resize(*size)
    user.window.fit_text()
    user.qtbot.wait(50)
    user.window.resize(*size)
    for _ in range(2):
        user.qtbot.wait(50)
        assert user.window.size().toTuple() == size
        assert user.canvas.width() > 0.5 * size[0]
        assert not user.window.toolbar.findChild(QToolButton, "qt_toolbar_ext_button").isVisible()
        user.press("Ctrl+Shift+L")


def test_the_source_is_the_algorithms_own(user):
    user.press("Ctrl+U")
    assert "def kmeans(" in user.window.findChild(SourceDialog).text.toPlainText()


def start_long_run(user):
    user.open_lesson("mlp")
    user.window.session.document.load(Recipe("spirals", 5000).make())
    user.window.session.document.set_values({"epochs": 10_000, "batch": 4})
    user.until(lambda: user.window.timeline.cancel.isVisible() and user.runner.steps > 3)


def test_a_run_can_be_watched_and_cancelled_while_it_is_recorded(user):
    start_long_run(user)
    user.press("Right", "Right")
    user.until(lambda: user.canvas.stage.frame.step == 2)
    user.click(user.window.timeline.cancel)
    user.wait()
    assert user.runner.ending.name == "cancelled" and user.runner.steps > 3


def test_changing_lesson_mid_run_cancels_it(user):
    start_long_run(user)
    user.open_lesson("kmeans")
    assert user.runner.ending.name == "converged" and not user.message


def test_a_killed_worker_is_replaced(user):
    first = user.runner.client.child
    first._process.kill()
    user.until(lambda: user.runner.client.child is not first)
    user.press("End")
    user.wait()
    assert user.canvas.stage.frame.step == user.runner.steps - 1 > 0 and not user.message


def kill_worker(user):
    """The replacement has been started, and has had no time to answer."""
    child = user.runner.client.child
    child._process.kill()
    while child.alive:  # no events, so that the runner cannot look in between
        time.sleep(0.001)
    user.runner._poll()


def test_a_cancel_during_a_replay_keeps_the_steps(user):
    start_long_run(user)
    user.press("Right", "Right")
    user.until(lambda: user.canvas.stage.frame.step == 2)
    kill_worker(user)
    steps = user.runner.steps
    user.click(user.window.timeline.cancel)
    user.wait()
    assert (user.runner.ending.name, user.runner.steps, user.canvas.stage.frame.step) == ("cancelled", steps, 2)


def test_a_run_that_keeps_killing_its_worker_is_given_up_and_the_next_one_runs(user, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Child, "send", lambda self, message: None)  # so that no replacement gets anywhere
        for _ in range(client.ATTEMPTS + 2):
            kill_worker(user)
    user.press("End")
    user.wait()
    assert user.runner.ending.name == "failed" and "keeps stopping" in user.message
    user.open_lesson("dbscan")
    assert user.runner.frame is user.canvas.stage.frame is not None and not user.message


def test_an_unexpected_error_is_logged_and_shown(user, caplog):
    error = ZeroDivisionError("<b>oops</b>")
    catch(user.window, type(error), error, None)
    assert "<b>oops</b>" in user.message and "ZeroDivisionError" in caplog.text
    assert user.window.isVisible()


def test_the_window_starts_without_scipy():
    code = (
        "import sys, mllab.app.start, mllab.catalogue as c; from mllab.lessonkit.about import load_about; "
        "[load_about(e).data() for e in c.ENTRIES]; print('scipy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "False\n"
