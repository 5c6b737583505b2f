from collections import deque

import numpy as np
import pytest

from mllab.data import edits
from mllab.data.generators import Recipe
from mllab.documents.experiment import Experiment
from mllab.documents.saved import LAST
from mllab.runs.recorder import Recording
from mllab.scene.frame import PLANE, Pointer, View
from mllab.scene.tween import same
from mllab.workers.protocol import Ask, Cancel, Drafted, Fault, Progress, Show, Shown, Start
from mllab.workers.worker import Worker

KNN, FINE = Experiment.start("knn"), View(fine=True)
BEFORE, COARSE = Experiment.start("svm").with_data(Recipe("moons", 300, 0.6).make()), View(fine=False)
SVM = BEFORE.with_data(edits.move(BEFORE.data, np.array([0]), np.zeros((1, 2))))


class Line:
    """The worker's pipe, with requests that it only sees when it listens."""

    def __init__(self):
        self.requests, self.replies = deque(), []
        self.send, self.recv, self.poll = self.replies.append, self.requests.popleft, lambda: bool(self.requests)


def frames_when_interrupted(*requests):
    worker = Worker(line := Line())
    worker.take(Start(1, KNN.setup, KNN.data))
    while worker.work():
        pass
    worker.take(Show(1, (LAST,), FINE))
    line.requests += requests
    while worker.work():
        pass
    assert not line.requests and not any(isinstance(reply, Fault) for reply in line.replies)
    return [reply for reply in line.replies if isinstance(reply, Shown)]


def test_a_fine_field_is_given_up_for_another_run():
    assert not frames_when_interrupted(Start(2, KNN.setup, None))


def test_a_fine_field_waits_for_a_more_urgent_step():
    first, second = frames_when_interrupted(Show(1, (0, LAST), FINE))
    assert first.frame.step == 0 and same(second.frame.plots, Recording(KNN).finish().frame(-1, FINE).plots)


def test_pointing_or_asking_again_does_not_repeat_a_frame():
    assert len(frames_when_interrupted(Ask(1, 0, Pointer(PLANE, 0, 0, (1, 1))), Show(1, (LAST,), FINE))) == 1


@pytest.mark.parametrize(("request_", "reports"), [(Show(1, (0,), View()), True), (Cancel(1, 0), False)])
def test_work_before_the_first_step_is_reported_unless_it_should_stop(monkeypatch, request_, reports):
    monkeypatch.setattr("mllab.workers.worker.REPORT_EVERY", 0)
    rules, worker = Experiment.start("rules"), Worker(line := Line())  # its constructor grows a tree
    worker.take(Start(1, rules.setup, rules.data))
    line.requests.append(request_)
    worker.work()
    assert any(isinstance(reply, Progress) and reply.share and not reply.steps for reply in line.replies) == reports

    worker.listen()
    worker.work()
    assert isinstance(line.replies[-1], Shown) if reports else line.replies[-1].ending.name == "cancelled"


def replies_to_a_drag(monkeypatch, step, view):
    monkeypatch.setattr("mllab.workers.worker.DRAFT_AFTER", 0)
    monkeypatch.setattr("mllab.workers.worker.STRETCH", 0)
    Recording(BEFORE).finish()
    worker = Worker(line := Line())
    worker.take(Start(1, SVM.setup, SVM.data))
    worker.take(Show(1, (step,), view))
    while worker.work():
        pass
    return [reply for reply in line.replies if isinstance(reply, Drafted | Shown | Fault)]


def test_one_draft_comes_before_the_last_frame_and_leaves_it_unchanged(monkeypatch):
    draft, last = replies_to_a_drag(monkeypatch, LAST, COARSE)
    assert isinstance(draft, Drafted) and draft.frame.step < last.frame.step
    assert same(last.frame.plots, Recording(SVM).finish().frame(-1, COARSE).plots)
    near, exact = ({mark.key: mark for mark in reply.frame.plots[PLANE].marks} for reply in (draft, last))
    assert near.keys() == exact.keys() and len(near["support"].xy) == pytest.approx(len(exact["support"].xy), rel=0.1)


def test_a_draft_stands_still_while_a_point_that_is_no_support_vector_is_dragged():
    before = Recording(BEFORE).finish().states[-1]
    far = np.array([(before.problem.y * before.now.wanted).argmin()])
    dragged = Recording(BEFORE.with_data(edits.move(BEFORE.data, far, BEFORE.data.xy[far] + 0.1))).finish(0)
    assert (dragged.lesson.draft(dragged.states[0]).now.beta == before.now.beta).all()


@pytest.mark.parametrize("other", [SVM.with_values({"max_pairs": 500}), SVM.with_data(Recipe("moons", 200).make())])
def test_there_is_no_draft_of_a_run_that_is_cut_short_or_has_other_rows(other):
    Recording(BEFORE).finish()
    assert Recording(other).finish(0).draft(COARSE) is None


@pytest.mark.parametrize(("step", "view"), [(LAST, FINE), (30, COARSE), (LAST, View(fine=False, practice=True))])
def test_there_is_no_draft_at_rest_or_of_another_step_or_in_practice(monkeypatch, step, view):
    assert [type(reply) for reply in replies_to_a_drag(monkeypatch, step, view)] == [Shown]
