"""Shares a sweep's runs between the worker and a process on each core that the window and the worker leave free."""

import multiprocessing
import os
import time
from collections import deque
from collections.abc import Iterator, Sequence

import numpy as np

from mllab.documents.experiment import Experiment
from mllab.runs.sweeps.outcomes import Outcome, Trial, one_by_one
from mllab.workers.child import Child, Pipe

SPARE = min(max((os.cpu_count() or 1) - 2, 0), 6)
SOON = 0.4  # seconds: a shorter sweep is over before a process could start
MOST_CELLS = 2_000_000  # of data that each process may be given a copy of


def serve(pipe: Pipe) -> None:
    base = pipe.recv()
    with np.errstate(all="ignore"):
        while True:
            pipe.send(next(filter(None, one_by_one(base, [pipe.recv()]))))


def shared_out(
    base: Experiment, trials: Sequence[Trial], spare: int = SPARE, after: float = SOON
) -> Iterator[Outcome | None]:
    """The same outcomes in the same order as `one_by_one`. What a process fails to bring, the worker does itself."""
    waiting, found, begun = deque(range(len(trials))), dict[int, Outcome](), time.monotonic()
    crew: dict[Child, int | None] = {}  # and the trial that each is at
    hiring, own, work = spare * (base.data.cells <= MOST_CELLS), 0, None
    try:
        for wanted in range(len(trials)):
            while wanted not in found:
                if hiring and time.monotonic() - begun >= after:
                    crew, hiring = dict.fromkeys(_hired(base) for _ in range(min(hiring, len(waiting)))), 0
                _exchange(crew, trials, waiting, found)
                if work is None and waiting:
                    work = one_by_one(base, [trials[own := waiting.popleft()]])
                if work is None:
                    time.sleep(0.005)
                elif outcome := next(work):
                    found[own], work = outcome, None
                yield None
            yield found.pop(wanted)
    finally:
        for child in crew:
            child.stop()


def _hired(base: Experiment) -> Child:
    # A daemon may have no children, lest they outlive it. These end as soon as their pipe closes.
    multiprocessing.current_process().daemon = False
    child = Child(__name__, lambda: None)
    child.send(base)
    return child


def _exchange(
    crew: dict[Child, int | None], trials: Sequence[Trial], waiting: deque[int], found: dict[int, Outcome]
) -> None:
    for child, at in crew.items():
        alive, news = child.alive, child.receive()
        if at is not None and (news or not alive):
            found.update({at: news[0]}) if news else waiting.appendleft(at)
            crew[child] = at = None
        if at is None and alive and child.ready and waiting:
            crew[child] = at = waiting.popleft()
            child.send(trials[at])
