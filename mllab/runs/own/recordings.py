"""The runs of the user's own code. They end `differs` or `error` where it goes wrong, and keep their steps."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import is_dataclass, replace
from importlib import import_module
from typing import Any

import numpy as np

from mllab.documents.experiment import Experiment
from mllab.documents.program import Program
from mllab.lessonkit.endings import Ending
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Lesson
from mllab.maths.keys import Key
from mllab.runs.own.differences import Difference
from mllab.runs.own.guard import CodeError, Guard
from mllab.runs.own.standing_in import USUAL, Ration, StandIn, Unusable, substituted
from mllab.runs.own.starters import keys_of
from mllab.runs.recorder import Recording, quietly
from mllab.scene.frame import Explanation, Frame, View
from mllab.text import Words, join, listed, tr

ROUGH = View(fine=False)


class OwnRecording(Recording):
    def __init__(self, experiment: Experiment, program: Program, **hooks: Any) -> None:
        super().__init__(experiment, **hooks)
        self.program = program
        self.loaded = False
        self.error: CodeError | None = None
        self._guard: Guard | None = None

    def _load(self) -> tuple[Guard, list[str]]:
        self._guard = Guard.of(self.program)
        self._guard.on_print = self._print
        names, self.loaded = self._guard.load(), True
        return self._guard, names

    def _print(self, text: str) -> None:
        self.printed += text

    def _failure(self, error: Exception) -> Ending:
        if not isinstance(error, CodeError):
            return super()._failure(error)
        self.error = error
        return Ending("error", error.message)

    def end(self, ending: Ending) -> None:
        super().end(ending)
        if ending.name != "differs":  # whose last picture still needs the student's functions
            self.close()

    def close(self) -> None:
        if self._guard:
            self._guard.release()
        self._guard = None


class AlgorithmRecording(OwnRecording):
    def _lesson_for(self, job: Job) -> Lesson[Any]:
        guard, names = self._load()
        if not {"steps", "ESTIMATOR"} & set(names):
            name = self.program.path.name
            raise CodeError(tr("“{name}” has neither a function called steps nor an ESTIMATOR.", name=name))
        lesson: Lesson[Any] = import_module("mllab.lessons.own").LESSONS[self.program.task](job, guard)
        return lesson


class StarterRecording(OwnRecording):
    """The lesson's own run, with the student's functions in it.

    A lesson may work things out long before it shows them. So after a wrong answer the run goes on, up to the first
    step that looks otherwise than the reference's.
    """

    def __init__(self, experiment: Experiment, program: Program, ration: Ration = USUAL, **hooks: Any) -> None:
        super().__init__(experiment, program, **hooks)
        self.keys, self._ration = keys_of(program.lesson), ration
        self.stand_in: StandIn | None = None
        self.wrong_at: int | None = None  # the step, from 0
        self._reference = Recording(replace(experiment, program=None))

    @property
    def slip(self) -> Difference | None:
        return self.stand_in.slip if self.stand_in else None

    def _run(self) -> Iterator[Any]:
        guard, names = self._load()
        if missing := [key.name for key in self.keys if key.name not in names]:
            name = self.program.path.name
            raise CodeError(tr("“{name}” lacks these functions: {names}.", name=name, names=listed(missing)))
        self.stand_in = StandIn(guard, self.keys, self._ration)
        yield None  # so that the stand-in is in place before the lesson is made
        yield from super()._run()

    @quietly
    def advance(self) -> None:
        step = len(self)
        with substituted(self.stand_in):
            super().advance()
        if self.ending is None and len(self) > step:
            self._look_at(step)

    @quietly
    def try_out(self, key: Key, arguments: tuple[Any, ...]) -> None:
        """One call, outside any step."""
        if self.stand_in and self.ending is None:
            try:
                self.stand_in(key, arguments, key.function(*arguments))
            except (CodeError, Unusable) as error:
                self.ending = self._failure(error)
            if self.slip:
                self.ending = Ending("differs", self.slip.message(tr("Edge case")))

    def _look_at(self, step: int) -> None:
        """Some key functions are called only to tell of a step."""
        assert self.stand_in
        try:
            with substituted(self.stand_in):
                super().explain(step)
                theirs = super().frame(step, ROUGH) if self.slip else None
        except Exception as error:
            del self.states[step:], self.measures[step:], self.places[step:]
            self.end(self._failure(error))
            return
        self.stand_in.next_step()
        if theirs:
            reference = self._reference.finish(step)
            self.wrong_at = step if self.wrong_at is None else self.wrong_at
            if len(reference) <= step or not alike(theirs, reference.frame(step, ROUGH)):
                self.wrong_at = step
                self.end(Ending("differs"))

    def end(self, ending: Ending) -> None:
        """Whatever follows from a wrong answer is put down to it."""
        if self.ending is None and self.slip and ending.name != "cancelled":
            self.wrong_at = len(self) if self.wrong_at is None else self.wrong_at
            ending = Ending("differs", self.slip.message(self._name_of(self.wrong_at)))
        elif self.stand_in and self.stand_in.error and ending.name != "cancelled":
            ending = self._failure(self.stand_in.error)  # even if the lesson has made something else of it
        elif self.stand_in and ending.name in ("done", "converged", "limit", "diverged"):
            unused = [key.name for key in self.keys if not self.stand_in.calls[key]]
            agrees = tr("Your code agrees with the reference at every step.") if self.stand_in.calls else None
            self.verdict = join(agrees, tr("This run does not use: {names}.", names=listed(unused)) if unused else None)
        super().end(ending)

    def _name_of(self, step: int) -> Words:
        with substituted(None):
            run = self if step < len(self) else self._reference.finish(step)
        if step < len(run) and (round := run.round(step)):
            return tr("Step {step}, round {round}", step=step + 1, round=round[0])
        return tr("Step {step}", step=step + 1)

    def _as_theirs(self, make: Any, index: int, *more: Any) -> Any:
        """The step that differs is drawn with the student's functions, if they can draw it."""
        if self._guard and self.stand_in and self.slip and range(len(self))[index] == self.wrong_at:
            self.stand_in.next_step()
            self._guard.on_print = lambda text: None  # or every pan and zoom would print again
            with suppress(Exception), substituted(self.stand_in):
                return make(index, *more)
        return make(index, *more)

    def frame(self, index: int, view: View | None = None) -> Frame:
        frame: Frame = self._as_theirs(super().frame, index, view)
        return frame

    def explain(self, index: int) -> Explanation:
        told: Explanation = self._as_theirs(super().explain, index)
        return told


def alike(a: Any, b: Any) -> bool:
    """Of two frames, or any of their parts."""
    if isinstance(a, np.ndarray | np.generic | float) and isinstance(b, np.ndarray | np.generic | float):
        return np.shape(a) == np.shape(b) and bool(np.all((a == b) | ((a != a) & (b != b))))
    if is_dataclass(a) and type(a) is type(b):
        return all(alike(getattr(a, name), getattr(b, name)) for name in a.__dataclass_fields__)
    if isinstance(a, Mapping) and isinstance(b, Mapping):
        return alike(list(a.items()), list(b.items()))
    if isinstance(a, Sequence) and isinstance(b, Sequence) and not isinstance(a, str):
        return len(a) == len(b) and all(map(alike, a, b))
    return type(a) is type(b) and (a == b if isinstance(a, str | int | bytes) else True)
