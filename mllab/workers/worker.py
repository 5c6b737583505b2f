"""The worker process: it records one run at a time, and puts the window's requests before recording."""

import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from mllab import catalogue
from mllab.data.dataset import no_points
from mllab.documents.experiment import Experiment
from mllab.documents.saved import LAST
from mllab.lessonkit.decisions import Decisions
from mllab.lessonkit.endings import Ending, failure
from mllab.lessonkit.lesson import load_lesson
from mllab.runs.recorder import Recording
from mllab.runs.recordings import recording_of
from mllab.scene.frame import View
from mllab.workers.child import Pipe
from mllab.workers.crew import shared_out
from mllab.workers.protocol import (
    Answer,
    Ask,
    Cancel,
    Decided,
    Drafted,
    Fault,
    Outlined,
    Progress,
    Reply,
    Request,
    Show,
    Shown,
    Start,
)

REPORT_EVERY = 0.05  # seconds
STRETCH = 0.001  # seconds of recording between looks at the pipe, since a look takes as long as a small step
DRAFT_AFTER = 0.008  # seconds; a run that is over by then needs no draft
IDLE = 2.0  # seconds without a request, after which it imports the other lessons


class Overtaken(Exception):
    """Another frame is wanted before the one that is being made."""


def serve(pipe: Pipe) -> None:
    worker, unloaded = Worker(pipe), list(catalogue.ENTRIES)
    while True:
        worker.listen()
        if worker.work():
            continue
        if unloaded and not pipe.poll(IDLE):
            while unloaded and not pipe.poll():
                load_lesson(unloaded.pop())
        worker.take(pipe.recv())


class Worker:
    def __init__(self, pipe: Pipe) -> None:
        self._pipe, self._send = pipe, pipe.send
        self._making: tuple[int, int, View] | None = None
        self._data = no_points()
        self._start: Start | None = None
        self._recording: Recording | None = None
        self._wanted: list[int] = []
        self._view = View()
        self._ask: Ask | None = None
        self._reported_at = 0.0
        self._reported_steps = 0
        self._begun = 0.0
        self._drafted: int | None = None  # the last run that was asked for a draft
        self._decisions: Decisions | None = None  # as last reported
        self._held: deque[Request] = deque()  # requests that came in the middle of a step

    def listen(self) -> None:
        while self._held or self._pipe.poll():
            self.take(self._held.popleft() if self._held else self._pipe.recv())

    def take(self, request: Request) -> None:
        if isinstance(request, Start):
            self._data = self._data if request.data is None else request.data
            experiment = Experiment(data=self._data, **request.setup._asdict())
            if self._recording is not None:
                self._recording.close()
            self._recording = recording_of(
                experiment, between_bands=self._give_way, on_progress=self._report_midway, run_all=shared_out
            )
            self._start, self._wanted, self._ask, self._decisions = request, [], None, None
            self._begun = time.perf_counter()
            self._report(request.run, self._recording)
        elif self._start is None or self._recording is None or request.run != self._start.run:
            return
        elif isinstance(request, Show):
            self._wanted, self._view = list(request.steps), request.view
        elif isinstance(request, Cancel):
            self._start = replace(self._start, stop_after=(request.steps, Ending("cancelled")))
            if self._recording.ending is None:
                self._record(self._start, self._recording)
        else:
            self._ask = request

    def work(self) -> bool:
        """Do the one most urgent thing. False when there is nothing to do."""
        if self._start is None or self._recording is None:
            return False
        run, recording = self._start.run, self._recording
        if self._ask:
            ask, self._ask = self._ask, None
            if ask.step < len(recording):
                self._reply(run, lambda: Answer(run, ask, recording.probe(ask.step, ask.pointer, self._view)))
        elif task := self._next_frame():
            self._making = task
            with suppress(Overtaken):  # it stays on the list, if it is still wanted
                self._show(recording, *task)
        elif recording.ending is None:
            self._record(self._start, recording)
            self._draft(run, recording)
        else:
            return False
        return True

    def _next_frame(self) -> tuple[int, int, View] | None:
        """Its run, step and view."""
        if self._start is None or not (recording := self._recording):
            return None
        step = next((s for s in self._wanted if s < len(recording) or recording.ending), None)
        return None if step is None else (self._start.run, step, self._view)

    def _show(self, recording: Recording, run: int, wanted: int, view: View) -> None:
        step = min(wanted, len(recording) - 1)
        if step >= self._reported_steps:  # the window hears of a step before it sees it
            self._report(run, recording)
        self._reply(run, lambda: Shown(run, view, recording.frame(step, view)))
        self._wanted = [s for s in self._wanted if s != wanted]

    def _give_way(self) -> None:
        self.listen()
        if self._next_frame() != self._making:
            raise Overtaken

    def _record(self, start: Start, recording: Recording) -> None:
        if start.stop_after and len(recording) >= start.stop_after[0]:
            recording.end(start.stop_after[1])
        else:
            steps, until = len(recording), time.perf_counter() + STRETCH
            recording.advance()
            while len(recording) == steps and recording.ending is None and time.perf_counter() < until:
                recording.advance()
        if recording.ending or time.monotonic() - self._reported_at > REPORT_EVERY:
            self._report(start.run, recording)

    def _draft(self, run: int, recording: Recording) -> None:
        """At most one a run, while the window waits for the last step and prefers a quick frame to a sharp one."""
        hurried = self._wanted == [LAST] and not (self._view.fine or self._view.practice)
        due = run != self._drafted and time.perf_counter() > self._begun + DRAFT_AFTER
        if hurried and due and len(recording) and recording.ending is None:
            self._drafted, self._making = run, None
            with suppress(Overtaken):
                self._reply(run, lambda: Drafted(run, frame) if (frame := recording.draft(self._view)) else None)

    def _report_midway(self) -> None:
        """From inside a long step. Once told to stop, it keeps quiet, so that the window replaces it if it does not."""
        if self._start is None or self._recording is None or time.monotonic() - self._reported_at < 4 * REPORT_EVERY:
            return
        while self._pipe.poll():
            self._held.append(self._pipe.recv())
        if not any(isinstance(request, Start | Cancel) for request in self._held):
            self._report(self._start.run, self._recording)

    def _report(self, run: int, recording: Recording) -> None:
        if stops := recording.outline(self._reported_steps):
            self._send(Outlined(run, self._reported_steps, stops))
        self._reported_at, self._reported_steps = time.monotonic(), len(recording)
        if (decisions := recording.decisions()) and decisions != self._decisions:
            self._decisions = decisions
            self._send(Decided(run, decisions))
        self._send(
            Progress(run, len(recording), recording.progress(), recording.ending, recording.printed, recording.verdict)
        )

    def _reply(self, run: int, make: Callable[[], Reply | None]) -> None:
        try:
            reply = make()
        except Overtaken:
            raise
        except Exception as error:
            reply = Fault(run, failure(error))
        if reply is not None:
            self._send(reply)
