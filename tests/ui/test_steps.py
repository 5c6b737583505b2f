"""Rounds on the timeline, skipped steps, and the ties between a formula and its picture."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from mllab.data.generators import Recipe
from mllab.documents.experiment import Experiment
from mllab.documents.saved import Saved, load, save
from mllab.export.stills import Replay
from mllab.text import say
from tests.helpers import experiment, run

LEFT = Qt.MouseButton.LeftButton
LONG = {"data": Recipe("uniform", 3000).make(), "k": 9}  # it takes so many rounds that some steps are skipped


def shown(user, pane=0):
    user.wait()
    return user.window.panes.panes[pane].runner.frame


def heading(user, pane=0):
    return say(shown(user, pane).explanation.heading)


def test_keys_go_from_round_to_round(user):
    seen = []
    for key in (">", ">", "Right", "<", "<", "<"):
        user.press(key)
        seen.append(heading(user))
    assign, move = "Round {} · assign the points", "Round {} · move the centres"
    wanted = [assign.format(1), assign.format(2), move.format(2), assign.format(2), assign.format(1)]
    assert seen == [*wanted, "Choose the centres"]


def test_a_click_on_the_timeline_goes_to_that_step_which_its_tip_names(user):
    track, steps = user.window.timeline.slider, user.runner.steps
    at = QPoint(round(track.width() * 4.5 / steps), track.height() // 2)
    QTest.mouseClick(track, LEFT, pos=at)
    assert heading(user) == "Round 2 · move the centres"
    assert say(track.tip(at.x())) == "Step 5 · Round 2 · Move the centres"


def test_a_skipped_step_is_opened_saved_and_closed(user, tmp_path):
    session, button = user.window.session, user.window.timeline.buttons["skipped"]
    assert not button.isVisible()
    session.restore(Saved(experiment("kmeans", **LONG), 30))
    before, steps = heading(user), user.runner.steps
    assert before == "Round 15 · move the centres" and button.isVisible() and button.isEnabled()
    user.press("G")
    assert heading(user) == "Round 16 · assign the points" and user.runner.steps == steps + 1
    save(tmp_path / "opened.mllab", session.snapshot())
    again = load(tmp_path / "opened.mllab")
    told = Replay(again.experiment).record().recordings[0].explain(again.step)
    assert say(told.heading) == heading(user)
    user.press("Shift+G")
    assert heading(user) == before and user.runner.steps == steps


def test_panes_line_up_by_round_in_the_window_and_in_a_saved_file(user, tmp_path):
    session, usual = user.window.session, experiment("kmeans", **LONG)
    fine = usual.with_opened((0, 10**6, 1))
    session.restore(Saved(Experiment.comparing([usual, fine]), 35))
    assert (heading(user, 0)[:8], heading(user, 1)[:8]) == ("Round 20", "Round 18")
    user.press("F8")
    assert heading(user, 0)[:8] == heading(user, 1)[:8] == "Round 20"
    user.press(">", "Right")
    assert heading(user, 0) == heading(user, 1) == "Round 21 · move the centres"
    save(tmp_path / "lined.mllab", session.snapshot())
    again = load(tmp_path / "lined.mllab")
    replay, steps = Replay(again.experiment, again.viewpoint).record(), [shown(user, i).step for i in (0, 1)]
    assert [replay.own_step(i, again.step) for i in (0, 1)] == steps and replay.steps == session.runs.steps
    session.restore(Saved(experiment("kmeans")))
    user.wait()
    session.restore(again)
    assert [shown(user, i).step for i in (0, 1)] == steps and user.window.commands.actions["line-up"].isChecked()


@pytest.fixture
def moved(user):
    """At the first move of the centres, with its formula typeset."""
    user.press("Right", "Right")
    user.until(lambda: user.window.settled and user.runner.frame.step == 2)
    return user


def test_pointing_at_a_term_or_at_its_mark_lights_both(moved):
    sheet, canvas, ties = moved.window.explanation.sheet, moved.canvas, moved.runner.frame.explanation.ties
    members = next(i for i, tie in enumerate(ties) if tie.key == "data")
    box, dark = next(box for tie, box in sheet.terms() if tie == members), canvas.grab().toImage()
    QTest.mouseMove(sheet, box.center().toPoint())
    moved.until(lambda: canvas.lit == sheet.lit == {members})
    assert canvas.grab().toImage() != dark
    QTest.mouseMove(sheet, QPoint(3, 3))
    moved.until(lambda: not canvas.lit and not sheet.lit)
    dark, xy = sheet.grab().toImage(), moved.data.xy[ties[members].items]
    QTest.mouseMove(canvas.viewport(), moved.at(*xy[np.linalg.norm(xy - xy.mean(axis=0), axis=1).argmax()]))
    moved.until(lambda: canvas.lit == sheet.lit == {members})
    assert sheet.grab().toImage() != dark


def test_a_click_on_another_centre_works_that_one_and_is_saved(moved, tmp_path):
    state, before = run("kmeans").states[2], moved.experiment
    usual = shown(moved).explanation.work
    for j, centre in enumerate(state.centres):
        moved.drag(centre)
        results = [float(result) for _, result in shown(moved).explanation.work]
        assert results == pytest.approx(centre, abs=0.01), j
    save(tmp_path / "picked.mllab", moved.window.session.snapshot())
    assert load(tmp_path / "picked.mllab").viewpoint.picked == ("centres", 3) and moved.experiment == before
    moved.drag((0, 0.2))
    assert shown(moved).explanation.work == usual
