import time
from types import SimpleNamespace

import numpy as np
import psutil
import pytest

from mllab.lessons.clustering.kmeans.lesson import KMeans
from mllab.runs.recorder import Recording
from mllab.workers import client
from mllab.workers.protocol import Progress
from tests.helpers import experiment, run


def test_a_run_is_bounded_in_bytes():
    recording = Recording(experiment("som"), budget=20_000).finish()
    assert recording.ending.name == "limit"
    assert recording.frame(-1).step == len(recording) - 1 > 3


def test_a_fault_ends_the_run_and_keeps_its_steps(monkeypatch):
    monkeypatch.setattr(KMeans, "measure", lambda self, state: {"sse": 1 / (2 - sum(state.round))})
    recording = Recording(experiment("kmeans")).finish()
    assert (recording.ending.name, len(recording)) == ("failed", 3)
    assert "ZeroDivisionError" in recording.ending.details


def test_recorded_arrays_are_locked_and_numpys_settings_do_not_leak():
    before, recording = np.geterr(), Recording(experiment("kmeans")).finish(1)
    assert np.geterr() == before
    with pytest.raises(ValueError, match="read-only"):
        recording.states[1].labels[0] = 1


def test_a_stuck_worker_is_replaced(monkeypatch):
    worker = client.Client(lambda: None)
    stuck = worker.child
    monkeypatch.setattr(client, "PATIENCE", 0.5)
    monkeypatch.setattr(stuck, "send", lambda message: None)  # it never hears, and so never answers
    try:
        worker.start(experiment("kmeans"))
        ended, deadline = [], time.monotonic() + 60
        while not ended and time.monotonic() < deadline:
            ended = [reply for reply in worker.poll() if isinstance(reply, Progress) and reply.ending]
            time.sleep(0.01)
        assert worker.child is not stuck
        assert ended[0].steps == len(run("kmeans"))
    finally:
        worker.close()


@pytest.mark.parametrize(("share", "replaced"), [(0.02, False), (1, True)])
def test_a_silent_worker_is_blamed_only_for_the_time_that_it_gets(monkeypatch, share, replaced):
    worker = client.Client(lambda: None)
    silent, now = worker.child, time.monotonic()
    process = SimpleNamespace(cpu_times=lambda: (share * now, 0), status=lambda: psutil.STATUS_RUNNING)
    try:
        with monkeypatch.context() as patch:
            patch.setattr(silent, "send", lambda message: None)
            while not silent.ready:
                time.sleep(0.01)
            patch.setattr(psutil, "Process", lambda pid: process)
            patch.setattr(time, "monotonic", lambda: now)
            worker.start(experiment("kmeans"))
            for _ in range(round(50 * client.PATIENCE)):
                now += 0.1
                if worker.child is silent:
                    worker.poll()
        assert (worker.child is not silent) == replaced
    finally:
        worker.close()
