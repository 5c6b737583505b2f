"""The window's end of the worker. A dead or stuck worker is replaced, and the run replayed."""

import logging
from collections.abc import Callable

from mllab.data.dataset import Dataset
from mllab.documents.experiment import Experiment
from mllab.lessonkit.endings import Ending
from mllab.patience import FairClock
from mllab.scene.frame import Pointer, View
from mllab.text import tr
from mllab.workers.child import WORKER, Child
from mllab.workers.protocol import Ask, Cancel, Progress, Reply, Show, Start

PATIENCE = 3.0  # seconds for a worker to drop what it is doing
SILENCE = 60.0  # seconds for one step or one frame
ATTEMPTS = 3

log = logging.getLogger(__name__)


class Client:
    """Call `poll` after each `notify`, and a few times a second besides."""

    def __init__(self, notify: Callable[[], None]) -> None:
        self._notify = notify
        self.child = Child(WORKER, notify)
        self._clock = FairClock(self.child.pid)
        self._experiment: Experiment | None = None
        self._sent_data: Dataset | None = None
        self._run = 0
        self._show: Show | None = None
        self._progress = Progress(0, 0)
        self._stop_after: tuple[int, Ending] | None = None
        self._deaths = 0
        self._deadline: float | None = None  # by when, on that clock, the worker must next be heard
        self._replaying = False
        self.acknowledged = True  # the worker has taken up the latest run

    def start(self, experiment: Experiment) -> None:
        self._run += 1
        self._experiment, self._show, self._stop_after = experiment, None, None
        self._progress, self._deaths, self._replaying = Progress(self._run, 0), 0, False
        self._send_start(experiment)

    def show(self, steps: tuple[int, ...], view: View) -> None:
        self._show = Show(self._run, steps, view)
        self.child.send(self._show)
        if steps and self._progress.steps:
            self._expect(SILENCE)

    def ask(self, step: int, pointer: Pointer) -> None:
        self.child.send(Ask(self._run, step, pointer))

    def cancel(self) -> None:
        if self._progress.ending is None:
            self._stop_after = (self._progress.steps, Ending("cancelled"))
            self.child.send(Cancel(self._run, self._progress.steps))
            if not self._replaying:
                self._expect(PATIENCE)

    def close(self) -> None:
        self._experiment = None
        self.child.stop()

    def poll(self) -> list[Reply]:
        if self._experiment is None:
            return []
        replies = [reply for reply in self.child.receive() if reply.run == self._run]
        news = [reply for reply in replies if self._is_news(reply)]
        if replies:
            self.acknowledged, self._deadline = True, None
            if self._progress.ending is None or self._replaying:
                self._expect(PATIENCE if self._stop_after and not self._replaying else SILENCE)
        if not self.child.ready and self._deadline is not None:
            self._deadline = max(self._deadline, self._clock.read() + PATIENCE)  # it is still importing
        stuck = self._deadline is not None and self._clock.read() > self._deadline
        if stuck or not self.child.alive:
            news += self._replace(self._experiment)
        return news

    def _is_news(self, reply: Reply) -> bool:
        """A replacement's progress is kept quiet until it has caught up."""
        if not isinstance(reply, Progress):
            return True
        if self._replaying and not reply.ending and (self._progress.ending or reply.steps <= self._progress.steps):
            return False
        self._progress, self._replaying = reply, False
        if reply.ending:
            self._deaths = 0
            cut_short = reply.ending.name in ("cancelled", "failed")
            self._stop_after = (reply.steps, reply.ending) if cut_short else None
        return True

    def _replace(self, experiment: Experiment) -> list[Reply]:
        log.warning("Replacing worker %s, which is %s", self.child.pid, "stuck" if self.child.alive else "dead")
        self._deaths += 1
        failed = Ending("failed", tr("The computation keeps stopping, perhaps for lack of memory. Try less data."))
        self.child.stop()
        self.child, self._sent_data, self._replaying = Child(WORKER, self._notify), None, True
        self._clock, self._deadline = FairClock(self.child.pid), None
        if self._deaths > ATTEMPTS + 1:  # even the earlier steps cannot be had: wait for another experiment
            self._experiment, self._progress, self.acknowledged = None, Progress(self._run, 0, None, failed), True
            return [self._progress]
        if self._deaths >= ATTEMPTS:
            self._stop_after = (self._progress.steps, failed)
        self._send_start(experiment)
        if self._show:
            self.child.send(self._show)
        return []

    def _send_start(self, e: Experiment) -> None:
        data = None if e.data is self._sent_data else e.data
        self.child.send(Start(self._run, e.setup, data, self._stop_after))
        if self.acknowledged or self._replaying:
            self._deadline = None
        self._sent_data, self.acknowledged = e.data, False
        self._expect(PATIENCE)

    def _expect(self, seconds: float) -> None:
        self._deadline = min(self._deadline or float("inf"), self._clock.read() + seconds)
