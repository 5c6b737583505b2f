"""The runs of all the panes as one timeline. A shorter run waits at its last step."""

from collections.abc import Sequence
from itertools import zip_longest

from PySide6.QtCore import QObject, Signal

from mllab.app.runner import Runner
from mllab.documents.experiment import Experiment
from mllab.documents.saved import Saved
from mllab.lessonkit.endings import Ending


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
        if step is not None:
            self.seek(step)
        self.progressed.emit()

    def _assign(self, experiments: Sequence[Experiment], refit: bool) -> None:
        before, count = self.runners, len(experiments)
        self.experiments = experiments
        self.runners = [self._runner_for(new, held, refit) for new, held in zip_longest(experiments, before[:count])]
        for runner in set(before) - set(self.runners):
            runner.progressed.disconnect(self.progressed)
            runner.faulted.disconnect(self.faulted)
        for runner in set(self.runners) - set(before):
            runner.progressed.connect(self.progressed)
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
    def _longest(self) -> Runner:
        """One that is still recording may yet be the longest."""
        return max(self.runners, key=lambda runner: (runner.ending is None, runner.steps))

    @property
    def steps(self) -> int:
        return max(runner.steps for runner in self.runners)

    @property
    def step(self) -> int:
        return max(runner.step for runner in self.runners)

    @property
    def wanted(self) -> int:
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
    def at_end(self) -> bool:
        return self.ending is not None and self.step >= self.steps - 1

    @property
    def caught_up(self) -> bool:
        return all(runner.caught_up for runner in self.runners)

    @property
    def settled(self) -> bool:
        return all(runner.settled for runner in self.runners)

    def seek(self, step: int) -> None:
        for runner in self.runners:
            runner.seek(step)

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
