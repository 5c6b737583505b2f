"""The session, with no widget; and where drawing leaves the run."""

import numpy as np
import pytest

from mllab.app.session import Session
from mllab.data import edits
from mllab.documents.examples import example
from mllab.documents.experiment import Experiment
from tests.ui.conftest import PATIENCE


@pytest.fixture
def session(qapp):
    made = Session(Experiment.start("kmeans"))
    yield made
    made.close()


def settle(qtbot, session):
    qtbot.waitUntil(lambda: session.runs.settled, timeout=PATIENCE)


def draw(session):
    session.document.edit(edits.add_points(session.experiment.data, np.array([[0.0, 0.0]]), 0), gesture=object())


def test_it_runs_tells_and_restores_with_no_window(qtbot, session):
    told = []
    session.told.connect(told.append)
    session.player.go(3)
    settle(qtbot, session)
    saved = session.snapshot()
    session.document.load(edits.remove(session.experiment.data, np.arange(2, len(session.experiment.data))))
    settle(qtbot, session)
    assert told[-1].remedies
    session.open_lesson("dbscan")
    session.restore(saved)
    settle(qtbot, session)
    assert (session.experiment, session.runs.runners[0].frame.step, told[-1]) == (saved.experiment, 3, None)


def test_a_first_spray_is_coloured_by_the_run(user):
    user.press("S")
    user.drag((-5, 3), (-4, 3))
    cloud = user.mark("data")
    assert len(cloud.colour) == len(user.data) > 320 and (np.asarray(cloud.colour) >= 0).all()
    assert user.window.session.runs.at_end


@pytest.mark.parametrize(
    ("prepare", "stays"),
    [
        (lambda session: session.open_lesson("perceptron"), False),
        (lambda session: (session.player.first(), session.open_lesson("gmm")), False),
        (lambda session: session.player.first(), True),
        (lambda session: session.runs.practise(True), True),
        (lambda session: setattr(session, "presenting", True), True),
        (lambda session: session.document.set_lecture(example("clustering")), True),
        (lambda session: session.open_lesson("proclus"), True),
    ],
    ids=["any lesson", "afresh", "rewound", "practice", "presenting", "lecture", "more columns"],
)
def test_drawing_leaves_the_first_step_unless_it_is_wanted(qtbot, session, prepare, stays):
    prepare(session)
    draw(session)
    settle(qtbot, session)
    assert session.runs.step == (0 if stays else session.runs.steps - 1)
