"""The runs of all the panes as one timeline. A shorter run waits at its last step."""

from PySide6.QtCore import QObject, Signal

from mllab.app.runner import Runner
from mllab.engine.endings import Ending


class Runs(QObject):
    progressed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.runners: list[Runner] = []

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
