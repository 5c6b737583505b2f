"""The run as the window sees it: how far it is recorded, which step is wanted, and a cache of frames."""

import time
from dataclasses import replace

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from mllab.documents.experiment import Experiment
from mllab.documents.saved import LAST
from mllab.lessonkit.decisions import Decisions
from mllab.lessonkit.endings import Ending
from mllab.runs.outline import Outline
from mllab.scene.frame import Frame, Pointer, View
from mllab.workers.client import Client
from mllab.workers.protocol import Answer, Decided, Drafted, Fault, Outlined, Progress, Reply, Shown

CACHED = 24  # frames
AHEAD = (1, 2, -1)  # steps fetched before they are asked for
HOLD = 0.3  # seconds that a run may take to show something before a newer edit replaces it
FOLLOW = 0.5  # seconds after which a view on the last step follows the recording
SETTLE = 160  # milliseconds of quiet before fields are sampled finely


class Runner(QObject):
    progressed = Signal()
    shown = Signal(object, bool)  # a frame (None if the run has none), and whether it is another step of the same run
    fetched = Signal(object)
    answered = Signal(object)
    faulted = Signal(object)
    _news = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        # A timer waits its turn behind input and painting, where a queued call would go before them.
        self._soon = QTimer(self, interval=0, singleShot=True)
        self._soon.timeout.connect(self._poll)
        self._news.connect(self._soon.start, Qt.ConnectionType.QueuedConnection)
        self.client = Client(self._news.emit)
        self.experiment: Experiment | None = None
        self.progress = Progress(0, 0)
        self.frame: Frame | None = None  # of this run
        self.decisions: Decisions | None = None  # likewise
        self.outline: Outline = ()  # likewise; each change makes a new one
        self._waiting: Experiment | None = None
        self.wanted = 0  # a step, or LAST
        self._view = View()
        self._practice = False
        self._cache: dict[int, Shown] = {}
        self._asked: tuple[tuple[int, ...], View] | None = None
        self._started = 0.0
        self._drafted = False  # a draft of this run's last frame has been shown
        self._watch = QTimer(self, interval=100)
        self._watch.timeout.connect(self._poll)
        self._watch.start()
        self._settle = QTimer(self, interval=SETTLE, singleShot=True)
        self._settle.timeout.connect(self._refresh)

    @property
    def latest(self) -> Experiment | None:
        """The one that it was last given."""
        return self._waiting or self.experiment

    @property
    def steps(self) -> int:
        return self.progress.steps

    @property
    def ending(self) -> Ending | None:
        return self.progress.ending

    @property
    def seconds(self) -> float:
        """Since the recording began."""
        return time.monotonic() - self._started

    @property
    def step(self) -> int:
        return max(0, min(self.wanted, self.steps - 1))

    @property
    def caught_up(self) -> bool:
        """What is on screen is what was asked for."""
        if self._waiting is not None or (self.ending is None and self.wanted >= self.steps):
            return False
        return not self.steps or (self.frame is not None and self.frame.step == self.step)

    @property
    def settled(self) -> bool:
        """Nothing more will change until the user acts."""
        sharp = self.frame is None or self._fresh(self.step, self._view)
        return self.ending is not None and self.caught_up and sharp

    def run(self, experiment: Experiment, step: int | None = None) -> None:
        """Record another experiment, staying at the same step (or on the last) unless told otherwise."""
        if step is not None:
            self.wanted = step
        self._waiting = experiment
        self._settle.start()
        self._start_when_free()

    def seek(self, step: int) -> None:
        ended = self.ending is not None and self._waiting is None
        at_end = step == LAST or (ended and self.steps > 1 and step >= self.steps - 1)
        self.wanted = LAST if at_end else max(0, min(step, self.steps - 1) if ended else step)
        self._refresh()
        self.progressed.emit()

    def look_through(self, view: View) -> None:
        view = replace(view, practice=self._practice)
        if view != self._view:
            self._view = view
            self._settle.start()
            self._refresh()

    def practise(self, on: bool) -> None:
        if on != self._practice:
            self._practice = on
            self._cache.clear()
            self.look_through(self._view)

    def hurry(self) -> None:
        """Prefer quick frames to sharp ones for a moment."""
        self._settle.start()

    def probe(self, pointer: Pointer) -> None:
        if self.frame is not None:
            self.client.ask(self.frame.step, pointer)

    def cancel(self) -> None:
        self.client.cancel()

    def close(self) -> None:
        self._watch.stop()
        self._settle.stop()
        self._waiting = None
        self.client.close()

    def _start_when_free(self) -> None:
        """During a drag, each run gets to show its frame: replacing it at once would show none at all."""
        if self._waiting is None or not self.client.acknowledged:
            return
        answered = self.frame is not None or self._drafted or (self.ending is not None and not self.steps)
        alike = self.experiment is not None and self.experiment.subject == self._waiting.subject
        if alike and not answered and time.monotonic() - self._started < HOLD:
            return
        self.experiment, self._waiting = self._waiting, None
        self.progress, self.frame, self.decisions, self._asked = Progress(0, 0), None, None, None
        self.outline, self._drafted = (), False
        self._cache.clear()
        self._started = time.monotonic()
        self.client.start(self.experiment)
        self._refresh()

    def _poll(self) -> None:
        replies = self.client.poll()
        if self.experiment and not self.ending and not replies:  # the time left changes even in silence
            self.progressed.emit()
        for reply in replies:
            self._take(reply)
        if replies:
            self._refresh(ask=self._waiting is None)
            self.progressed.emit()
        self._start_when_free()

    def _take(self, reply: Reply) -> None:
        if isinstance(reply, Progress):
            self.progress = reply
            if reply.ending and not reply.steps:
                self.frame = None
                self._cache.clear()
                self.shown.emit(None, False)
            elif reply.ending and self.wanted >= reply.steps - 1 > 0 and self._waiting is None:
                self.wanted = LAST
        elif isinstance(reply, Shown) and reply.view.practice == self._practice:
            step = reply.frame.step
            self._cache[step] = reply
            if self._asked and self._asked[1] == reply.view:  # the worker has crossed it off its list too
                self._asked = (tuple(s for s in self._asked[0] if s != step), reply.view)
            if len(self._cache) > CACHED:
                del self._cache[max(self._cache, key=lambda s: abs(s - self.step))]
            self.fetched.emit(reply.frame)
        elif isinstance(reply, Drafted) and self.frame is None and self.wanted == LAST and not self._practice:
            self._drafted = True
            self.shown.emit(reply.frame, False)
        elif isinstance(reply, Outlined):  # a replay tells of the same steps again
            self.outline = [*self.outline[: reply.first], *reply.stops, *self.outline[reply.first + len(reply.stops) :]]
        elif isinstance(reply, Decided):
            self.decisions = reply.decisions
        elif isinstance(reply, Answer):
            self.answered.emit(reply)
        elif isinstance(reply, Fault):
            self.faulted.emit(reply.ending)

    def _refresh(self, ask: bool = True) -> None:
        ahead_of_recording = self.ending is None and self.wanted >= self.steps
        following = ahead_of_recording and time.monotonic() - self._started > FOLLOW
        if following or not ahead_of_recording:
            self._show_nearest()
        view = replace(self._view, fine=not (self._settle.isActive() or following))
        if ahead_of_recording:
            steps = [self.wanted, self.step] if following and self.steps else [self.wanted]
        else:
            around = () if self._settle.isActive() and self.frame is None else AHEAD
            steps = [s for s in (self.step, *(self.step + d for d in around)) if 0 <= s < self.steps]
        request = (tuple(s for s in steps if not self._fresh(s, view)), view)
        if ask and request[0] and request != self._asked:
            self._asked = request
            self.client.show(*request)

    def _show_nearest(self) -> None:
        """The wanted frame, or while the user scrubs ahead of the worker, the closest that has come."""
        if not self._cache:
            return
        nearest = min(self._cache, key=lambda s: abs(s - self.step))
        frame, before = self._cache[nearest].frame, self.frame
        closer = before is None or before.step == nearest or abs(nearest - self.step) < abs(before.step - self.step)
        if frame is not before and closer:
            self.frame = frame
            self.shown.emit(frame, before is not None and before.step != frame.step)

    def _fresh(self, step: int, view: View) -> bool:
        held = self._cache.get(step)
        if held is None or held.view.picked != view.picked:
            return False
        return not held.frame.sampled or (replace(held.view, fine=view.fine) == view and held.view.fine >= view.fine)
