"""The worker process: it records one run at a time, and puts the window's requests before recording."""

import time
from collections.abc import Callable

from mllab.data.dataset import no_points
from mllab.engine.child import Pipe
from mllab.engine.endings import Ending, failure
from mllab.engine.experiment import Experiment
from mllab.engine.protocol import Answer, Ask, Cancel, Fault, Progress, Reply, Request, Show, Shown, Start
from mllab.engine.recorder import Recording
from mllab.scene.frame import View

REPORT_EVERY = 0.05  # seconds


def serve(pipe: Pipe) -> None:
    worker = Worker(pipe.send)
    busy = False
    while True:
        if not busy:
            worker.take(pipe.recv())
        while pipe.poll():
            worker.take(pipe.recv())
        busy = worker.work()


class Worker:
    def __init__(self, send: Callable[[Reply], None]) -> None:
        self._send = send
        self._data = no_points()
        self._start: Start | None = None
        self._recording: Recording | None = None
        self._wanted: list[int] = []
        self._view = View()
        self._ask: Ask | None = None
        self._reported_at = 0.0
        self._reported_steps = 0

    def take(self, request: Request) -> None:
        if isinstance(request, Start):
            self._data = self._data if request.data is None else request.data
            self._recording = Recording(Experiment(request.lesson, self._data, request.values, request.seed))
            self._start, self._wanted, self._ask = request, [], None
            self._report(request.run, self._recording)
        elif self._start is None or self._recording is None or request.run != self._start.run:
            return
        elif isinstance(request, Show):
            self._wanted, self._view = list(request.steps), request.view
        elif isinstance(request, Cancel):
            self._recording.end(Ending("cancelled"))
            self._report(request.run, self._recording)
        else:
            self._ask = request

    def work(self) -> bool:
        """Do the one most urgent thing. False when there is nothing to do."""
        if self._start is None or self._recording is None:
            return False
        run, recording = self._start.run, self._recording
        ready = [s for s in self._wanted if s < len(recording) or (recording.ending and len(recording))]
        if self._ask:
            ask, self._ask = self._ask, None
            if ask.step < len(recording):
                self._reply(run, lambda: Answer(run, ask, recording.probe(ask.step, ask.pointer, self._view)))
        elif ready:
            self._wanted.remove(ready[0])
            step = min(ready[0], len(recording) - 1)
            if step >= self._reported_steps:  # the window hears of a step before it sees it
                self._report(run, recording)
            self._reply(run, lambda: Shown(run, self._view, recording.frame(step, self._view)))
        elif recording.ending is None:
            self._record(self._start, recording)
        else:
            return False
        return True

    def _record(self, start: Start, recording: Recording) -> None:
        if start.stop_after and len(recording) >= start.stop_after[0]:
            recording.end(start.stop_after[1])
        else:
            recording.advance()
        if recording.ending or time.monotonic() - self._reported_at > REPORT_EVERY:
            self._report(start.run, recording)

    def _report(self, run: int, recording: Recording) -> None:
        self._reported_at, self._reported_steps = time.monotonic(), len(recording)
        self._send(Progress(run, len(recording), recording.progress(), recording.ending))

    def _reply(self, run: int, make: Callable[[], Reply]) -> None:
        try:
            reply = make()
        except Exception as error:
            reply = Fault(run, failure(error))
        self._send(reply)
