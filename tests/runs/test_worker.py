from collections import deque

import pytest

from mllab.documents.experiment import Experiment
from mllab.documents.saved import LAST
from mllab.runs.recorder import Recording
from mllab.scene.frame import PLANE, Pointer, View
from mllab.scene.tween import same
from mllab.workers.protocol import Ask, Cancel, Fault, Progress, Show, Shown, Start
from mllab.workers.worker import Worker

KNN, FINE = Experiment.start("knn"), View(fine=True)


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
