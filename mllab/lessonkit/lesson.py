"""A lesson runs an algorithm, and turns each of its states into pictures and words."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any, ClassVar, Generic, Protocol, TypeVar

import numpy as np

from mllab.arrays import Bools, Floats, Rng
from mllab.catalogue import Entry
from mllab.lessonkit.endings import Ending
from mllab.lessonkit.job import Job
from mllab.lessonkit.pacing import Pace
from mllab.lessonkit.telling import Phases, Telling
from mllab.maths.history import Round
from mllab.scene.frame import Plot, Pointer, Probe, Question, View

Measures = dict[str, float]


class State(Protocol):
    @property
    def phase(self) -> str:
        """What this step does. The last one's phase names the ending: converged, limit, diverged or done."""

    @property
    def round(self) -> Round:
        """Where it stands, outermost first, from 1."""


S = TypeVar("S", bound=State)


@dataclass(frozen=True, eq=False)
class Step(Generic[S]):
    """One state, with what came before it. It never sees what comes after."""

    index: int
    state: S
    before: S  # at the first step, the state itself
    history: Sequence[Measures]
    view: View

    @property
    def measures(self) -> Measures:
        return self.history[self.index]

    def picked(self, key: str, usual: int, count: int) -> int:
        """Which of a mark's `count` items to work: the one that the user clicked, or else the usual one."""
        clicked, item = self.view.picked or ("", 0)
        return item if clicked == key and item < count else usual

    def picked_row(self, job: Job, usual: int, among: Bools | None = None) -> int:
        """The same for a training row."""
        if not self.view.picked:
            return usual
        rows = np.flatnonzero(job.train.rows == self.picked("data", -1, len(job.data)))
        return int(rows[0]) if len(rows) and (among is None or among[rows[0]]) else usual

    def curve(self, x: str, y: str) -> Floats:
        """One measure against another, up to this step. The latest y counts at each x."""
        points = {m[x]: m[y] for m in self.history if x in m and y in m}
        return np.array(list(points.items()), float).reshape(-1, 2)


class Lesson(ABC, Generic[S]):
    """One object a run. The constructor and `run` raise Unsuitable when the job does not suit."""

    phases: ClassVar[Phases]
    settings: Any  # each lesson narrows this to its own Settings

    def __init__(self, job: Job) -> None:
        self.job, self.settings = job, job.experiment.about.settings(job.values)

    @abstractmethod
    def run(self, rng: Rng) -> Iterator[S | None]:
        """All of the algorithm's states. None is no step: it lets the worker answer the window during long work."""

    def pace(self) -> Pace:
        """The rounds in which each phase is shown, unless the user asks for more. It is read at the first state."""
        return {}

    def notable(self, state: S) -> bool:
        """Whether a state is shown even where the pace would skip it, such as a new best."""
        return False

    @abstractmethod
    def measure(self, state: S) -> Measures:
        """The numbers for charts, scores and `mllab run`."""

    @abstractmethod
    def draw(self, step: Step[S]) -> Mapping[str, Plot]: ...

    @abstractmethod
    def tell(self, step: Step[S]) -> Telling: ...

    @abstractmethod
    def probe(self, step: Step[S], pointer: Pointer) -> Probe | None: ...

    @abstractmethod
    def result(self, state: S) -> dict[str, Any]: ...

    def predict(self, state: S, X: Floats) -> Any:
        """The class or value of each row, in a lesson that has a test score."""
        raise NotImplementedError

    def ask(self, step: Step[S]) -> Question | None:
        """A question of the lesson's own, where it has a better one than its telling gives."""
        return None

    def turns(self, step: Step[S]) -> Sequence[Question]:
        """What a student does to perform this step, if the exercise in `ABOUT` is `performed`."""
        return ()

    def progress(self, state: S) -> float | None:
        """How much of the run is behind, from 0 to 1, if that can be known. It is asked of every state."""
        return None

    def draft(self, state: S) -> S | None:
        """Nearly the last state, found a quick way, to show during a drag. `state` is as far as the run has come."""
        return None

    def ending(self, state: S) -> Ending:
        """Override to add a message and remedies to an ending that needs them."""
        return Ending(state.phase if state.phase in ("converged", "limit", "diverged") else "done")


def collected(states: Iterable[S | None]) -> Generator[None, None, list[S]]:
    """The rest of a run, for a lesson whose colours or pace depend on how it ends."""
    found = []
    for state in states:
        if state is not None:
            found.append(state)
        yield None
    return found


def load_lesson(entry: Entry) -> type[Lesson[Any]]:
    """Imports the algorithm, and with it scipy: for the worker, not the window."""
    lesson: type[Lesson[Any]] = import_module(f"{entry.package}.lesson").LESSON
    return lesson
