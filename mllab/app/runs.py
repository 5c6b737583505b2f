"""The runs of all the panes as one timeline. A shorter run waits at its last step, or, lined up, in each round."""

import math
from collections.abc import Sequence
from itertools import zip_longest

from PySide6.QtCore import QObject, Signal

from mllab.app.runner import Runner
from mllab.documents.experiment import Experiment
from mllab.documents.saved import LAST, Saved
from mllab.lessonkit.endings import Ending
from mllab.runs.outline import Outline, joint_outline, lined_up
from mllab.text import Words, dotted, tr

QUICK = 0.35  # seconds: a run that ends sooner never shows as being recorded


class Runs(QObject):
    assigned = Signal(bool)  # each pane has its experiment and its runner; and whether the plane is a new one
    preparing = Signal(object)  # saved work, which the spares are about to record
    progressed = Signal()
    faulted = Signal(object)

    def __init__(self, experiments: Sequence[Experiment], parent: QObject) -> None:
        super().__init__(parent)
        self.experiments: Sequence[Experiment] = ()
        self.runners: list[Runner] = []  # one for each pane
        self.spares: list[Runner] = []  # idle, or recording what is likely to be asked for next
        self.practising = False
        self.performing = False  # a student makes the moves, so the kinds of step to come are not shown
        self.active = 0  # the pane whose rounds the timeline shows
        self.by_round = False
        self._aim = 0  # lined up: the wanted moment of the joint timeline
        self._moments: list[tuple[int, ...]] = []
        self._joint: Outline = ()
        self._joined: list[Outline] = []  # the outlines that those two were made from
        self.follow(experiments, refit=True, step=0)

    def follow(self, experiments: Sequence[Experiment], refit: bool, step: int | None = None) -> None:
        """Reruns the panes that changed. Another lesson or preset in any of them starts all from the beginning."""
        changes = [(old, new) for old, new in zip(self.experiments, experiments, strict=False) if old != new]
        if step is None and any(old.lesson != new.lesson or (new.preset and refit) for old, new in changes):
            step = 0
        at, before = self.wanted if step is None else step, self.runners
        self._assign(experiments, refit)
        for runner, experiment in zip(self.runners, experiments, strict=True):
            runner.practise(self.practising)
            if not _has(runner, experiment, refit):
                runner.run(experiment, at)
            elif runner not in before:
                runner.seek(at)
        if step is not None or self.lined_up:
            self.seek(at)
        self.progressed.emit()

    def _assign(self, experiments: Sequence[Experiment], refit: bool) -> None:
        before, count = self.runners, len(experiments)
        self.experiments = experiments
        self.runners = [self._runner_for(new, held, refit) for new, held in zip_longest(experiments, before[:count])]
        for runner in set(before) - set(self.runners):
            runner.progressed.disconnect(self._progress)
            runner.faulted.disconnect(self.faulted)
        for runner in set(self.runners) - set(before):
            runner.progressed.connect(self._progress)
            runner.faulted.connect(self.faulted)
        self.assigned.emit(refit)
        _end(before[count:])

    def _runner_for(self, experiment: Experiment, held: Runner | None, refit: bool) -> Runner:
        """A pane keeps the one that it holds, unless a spare has the run ready."""
        if held is None:
            ready = [spare for spare in self.spares if spare.latest in (experiment, None)]
            return self.spares.pop(self.spares.index(ready[0])) if ready else Runner(self)
        ready = [spare for spare in self.spares if spare.latest == experiment and spare.frame]
        if _has(held, experiment, refit) or not ready:
            return held
        self.spares[self.spares.index(ready[0])] = held
        return ready[0]

    def prepare(self, saved: Saved) -> None:
        """Records it out of sight, so that it appears at once when it is asked for."""
        wanted = saved.experiment.panes
        self.spares += [Runner(self) for _ in wanted[len(self.spares) :]]
        self.preparing.emit(saved)
        for spare, experiment in zip(self.spares, wanted, strict=False):
            if spare.latest != experiment or spare.wanted != saved.step:
                spare.run(experiment, saved.step)

    def end_spares(self) -> None:
        _end(self.spares)
        self.spares = []

    def close(self) -> None:
        self.end_spares()
        for runner in self.runners:
            runner.close()

    def practise(self, on: bool) -> None:
        self.practising = on
        for runner in self.runners:
            runner.practise(on)

    @property
    def lined_up(self) -> bool:
        return self.by_round and len(self.runners) > 1

    def line_up(self, on: bool) -> None:
        """The active pane stays at its step."""
        if on != self.by_round:
            own, self.by_round = self.runner.wanted, on
            self._join()
            moments = (i for i, steps in enumerate(self._moments) if steps[self.active] == own)
            self.seek(next(moments, own) if self.lined_up else own)

    def _join(self) -> bool:
        """Whether the joint timeline has changed."""
        outlines = [runner.outline for runner in self.runners] if self.lined_up else []
        if list(map(id, outlines)) == list(map(id, self._joined)):
            return False
        self._joined, self._moments = outlines, lined_up(outlines)
        self._joint = joint_outline(outlines, self._moments)
        return self.lined_up

    def _progress(self) -> None:
        if self._join():
            self.seek(self._aim)
        self.progressed.emit()

    @property
    def runner(self) -> Runner:
        """The active pane's."""
        return self.runners[min(self.active, len(self.runners) - 1)]

    @property
    def outline(self) -> Outline:
        return self._joint if self.lined_up else self.runner.outline

    @property
    def _longest(self) -> Runner:
        """One that is still recording may yet be the longest."""
        return max(self.runners, key=lambda runner: (runner.ending is None, runner.steps))

    @property
    def steps(self) -> int:
        return len(self._moments) if self.lined_up else max(runner.steps for runner in self.runners)

    @property
    def step(self) -> int:
        if self.lined_up:
            return max(0, min(self._aim, self.steps - 1))
        return max(runner.step for runner in self.runners)

    @property
    def wanted(self) -> int:
        if self.lined_up:
            return self._aim
        return min(
            (runner.wanted for runner in self.runners if runner.steps or not runner.ending),
            default=self.runners[0].wanted,
        )

    @property
    def ending(self) -> Ending | None:
        return self._longest.ending

    @property
    def share(self) -> float | None:
        return self._longest.progress.share

    @property
    def slow(self) -> bool:
        """Whether a recording has gone on for long enough to be worth a word."""
        return self.ending is None and self._longest.seconds > QUICK

    @property
    def time_left(self) -> Words:
        """Nothing until there is enough to judge by."""
        seconds, share = self._longest.seconds, self.share
        if not share or seconds < 1:
            return ""
        if (left := seconds * (1 - share) / share) > 90:
            return tr("about {n} min left", n=round(left / 60))
        return tr("about {n} s left", n=5 * math.ceil(left / 5) if left > 10 else max(math.ceil(left), 1))

    @property
    def outlook(self) -> Words:
        return dotted(tr("Still computing"), left) if (left := self.time_left) else tr("Still computing")

    @property
    def at_end(self) -> bool:
        return self.ending is not None and self.step >= self.steps - 1

    @property
    def caught_up(self) -> bool:
        return all(runner.caught_up for runner in self.runners)

    @property
    def settled(self) -> bool:
        return all(runner.settled for runner in self.runners)

    def seek(self, step: int) -> None:
        steps = (step,) * len(self.runners)
        if self.lined_up:
            self._join()
            ended = all(runner.ending and runner.latest is runner.experiment for runner in self.runners)
            self._aim = LAST if ended and step >= self.steps - 1 > 0 else max(step, 0)
            steps = self._moments[self.step] if self._moments and self._aim != LAST else steps
        for runner, own in zip(self.runners, steps, strict=True):
            runner.seek(own)

    def hurry(self) -> None:
        for runner in self.runners:
            runner.hurry()

    def cancel(self) -> None:
        for runner in self.runners:
            runner.cancel()


def _has(runner: Runner, experiment: Experiment, refit: bool) -> bool:
    """Opening a run again is how the user tries once more one that was given up."""
    given_up = runner.ending is not None and runner.ending.name in ("cancelled", "failed")
    return runner.latest == experiment and not (refit and given_up)


def _end(runners: Sequence[Runner]) -> None:
    for runner in runners:
        runner.close()
        runner.deleteLater()
