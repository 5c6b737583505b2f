"""Records a run state by state, and makes the frame of any recorded step."""

from collections.abc import Callable, Generator, Iterator, Mapping
from dataclasses import replace
from typing import Any, Self

import numpy as np

from mllab.documents.experiment import Experiment
from mllab.lessonkit.decisions import Decisions
from mllab.lessonkit.endings import Ending, Unsuitable, failure
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Lesson, Measures, Step
from mllab.lessonkit.pacing import Pacer
from mllab.maths.history import Log, Round
from mllab.progress import followed, heard, part, reached
from mllab.runs.continuing import beside_old, described
from mllab.runs.drilling import performable
from mllab.runs.explaining import explanation
from mllab.runs.outline import Stop
from mllab.runs.picturing import pictured
from mllab.runs.quizzing import TIMES, Quiz, explained
from mllab.runs.sampling import Sampler
from mllab.runs.starting import lesson_for, states_of
from mllab.runs.sweeps.importance import ImportanceLesson
from mllab.runs.sweeps.lesson import SweepLesson
from mllab.runs.sweeps.outcomes import RunAll, one_by_one
from mllab.scene.frame import Explanation, Frame, Plot, Pointer, Probe, Question, View
from mllab.text import Words, tr

BUDGET = 512 * 2**20  # bytes of states in one run
OVERHEAD = 150  # roughly what a small Python object takes
PLAIN = {int, float, bool, str, type(None)}  # with nothing in them to lock

# Overflow is expected when a run diverges, and each algorithm checks for it. The setting wraps
# single calls, because held across a yield it would leak to the caller.
quietly = np.errstate(all="ignore")


class Recording:
    lesson: Lesson[Any]
    printed = ""  # by the user's own code
    verdict: Words = ""  # on that code, if all went well

    def __init__(
        self,
        experiment: Experiment,
        budget: int = BUDGET,
        between_bands: Callable[[], None] = lambda: None,
        on_progress: Callable[[], None] = lambda: None,
        run_all: RunAll = one_by_one,
    ) -> None:
        self.experiment = experiment
        self.states: list[Any] = []
        self.measures: list[Measures] = []
        self.places: list[int] = []  # of the states, among all that the algorithm has yielded
        self.ending: Ending | None = None
        self._job: Job | None = None
        self._budget = budget
        self._locker = StateLocker()
        self._sampler = Sampler(experiment.about.panels, between_bands)
        self._share: float | None = None
        self._on_progress, self._run_all = on_progress, run_all
        self._old_future: Mapping[str, Plot] | None = {}  # None in a run that is itself one
        self._source: Iterator[Any] = heard(self._note, self._run())

    def __len__(self) -> int:
        return len(self.states)

    def _run(self) -> Iterator[Any]:
        experiment, sweep = self.experiment, self.experiment.sweep
        if experiment.changes and self._old_future is not None:
            self._old_future = yield from part(0, 0.5, self._without_last_change())
        self._job = job = Job(experiment.base)
        if sweep is None:
            self.lesson = self._lesson_for(job)
        else:
            self.lesson = (
                ImportanceLesson(job, experiment)
                if sweep.importance
                else SweepLesson(job, experiment, sweep, self._run_all)
            )
        states = followed(states_of(self.lesson), self.lesson.progress)
        yield from self._paced(part(0.5, 1, states) if self._old_future else states)

    def _lesson_for(self, job: Job) -> Lesson[Any]:
        return lesson_for(self.experiment, job)

    def _failure(self, error: Exception) -> Ending:
        return failure(error)

    def close(self) -> None:
        """Nothing more will be asked of it."""

    def _without_last_change(self) -> Generator[None, None, Mapping[str, Plot]]:
        """The last pictures of the run as it would have gone on."""
        changes = self.experiment.changes
        old = Recording(replace(self.experiment, changes=tuple(c for c in changes if c.place < changes[-1].place)))
        old._old_future = None
        while old.ending is None:
            old.advance()
            reached(old.progress() or 0)
            yield None
        return old.lesson.draw(old.step(-1)) if len(old) else {}

    def _paced(self, states: Iterator[Any]) -> Iterator[tuple[int, Any] | None]:
        """Each state that is kept, with its place. The last always is, so the result is the same at any grain."""
        pacer, skipped, place = None, None, -1
        changed = {change.place + step for change in self.experiment.changes for step in (0, 1)}
        for state in states:
            if state is not None:
                pacer, place = pacer or Pacer(self.lesson.pace(), self.experiment.opened), place + 1
                if self._locker.size > self._budget / 2:  # the rest is for the steps that any grain has
                    pacer.close()
                kept = pacer.usual(state.phase, state.round) or pacer.opened(place) or self.lesson.notable(state)
                kept = kept or place in changed
                skipped = None if kept else (place, state)
            yield None if state is None or skipped else (place, state)
        yield skipped

    @quietly
    def advance(self) -> None:
        """Let the algorithm work until its next yield."""
        try:
            if kept := next(self._source):
                self._keep(*kept)
        except StopIteration:
            self.end(self.lesson.ending(self.states[-1]))
        except Unsuitable as error:
            self.end(Ending("unsuitable", error.message, error.remedies))
        except Exception as error:
            self.end(self._failure(error))

    def _keep(self, place: int, state: Any) -> None:
        self._locker.lock(state)
        self.measures.append(self.lesson.measure(state))
        self.states.append(state)
        self.places.append(place)
        if self._locker.size > self._budget:
            message = tr("The run was stopped because its steps filled {size} MB.", size=self._budget // 2**20)
            self.end(Ending("limit", message))

    def end(self, ending: Ending) -> None:
        self.ending = self.ending or ending
        self._source = iter(())  # frees the algorithm's working memory

    def finish(self, at_step: float = np.inf) -> Self:
        """Record to the end, or just far enough to have one step."""
        while self.ending is None and len(self) <= at_step:
            self.advance()
        return self

    def progress(self) -> float | None:
        """The furthest that any state, kept or not, or any work between states has said the run has come."""
        return self._share

    def _note(self, share: float) -> None:
        self._share = min(max(float(share), self._share or 0), 1)
        self._on_progress()

    def decisions(self) -> Decisions | None:
        """As they stand. None before the run has begun."""
        if (job := self._job) is None:
            return Decisions(chosen={}) if self.ending else None
        whole = self.ending is not None and self.ending.name not in ("unsuitable", "cancelled", "failed")
        chosen = dict(job.chosen) if self.states or self.ending else None
        return Decisions(dict(job.offered), chosen, job.chance.drawn or (False if whole else None), job.used)

    def step(self, index: int, view: View | None = None) -> Step[Any]:
        index = range(len(self))[index]
        self.lesson.job.stand_at(self.places[index])
        return Step(
            index, self.states[index], self.states[max(index - 1, 0)], Log(self.measures, index + 1), view or View()
        )

    @quietly
    def explain(self, index: int) -> Explanation:
        return self._explained(self.step(index), {})

    def _explained(self, step: Step[Any], plots: Mapping[str, Plot]) -> Explanation:
        _, line = self.lesson.phases[step.state.phase]
        return explanation(self.lesson.tell(step), line, plots, self.experiment.data)

    def outline(self, first: int = 0) -> list[Stop]:
        """From one step on."""
        stops = []
        for state, place in zip(self.states[first:], self.places[first:], strict=True):
            title, _ = self.lesson.phases[state.phase]
            stops.append(Stop(str(state.phase), title, round_of(state), place, described(self.experiment, place)))
        return stops

    def round(self, index: int) -> Round:
        return round_of(self.states[index])

    @quietly
    def frame(self, index: int, view: View | None = None) -> Frame:
        view = view or View()
        question = self.ask(index, view) if view.practice else None
        step = self.step(index, replace(view, picked=view.picked or question.pick) if question else view)
        frame = self._frame(step)
        return replace(frame, question=question, turns=self.turns(index, view)) if view.practice else frame

    @quietly
    def draft(self, view: View) -> Frame | None:
        """Nearly the last frame, if the lesson has a quick way to it."""
        if not self.states or self.experiment.changes or (state := self.lesson.draft(self.states[-1])) is None:
            return None
        return self._frame(Step(len(self), state, self.states[-1], [*self.measures, self.lesson.measure(state)], view))

    def _frame(self, step: Step[Any]) -> Frame:
        drawn = pictured(self.lesson.job, self.lesson.draw(step))
        if self._old_future and self.places[step.index] >= self.experiment.changes[-1].place:
            drawn = beside_old(drawn, self._old_future)
        plots, sampled = self._sampler.resolve(drawn, step.view)
        declared = self.experiment.about.scores
        scores = [(s.label, s.format(step.measures[s.name])) for s in declared if s.name in step.measures]
        unscored = [(s.label, self._why_no(s.name)) for s in declared if s.name not in step.measures]
        race = step.curve("evaluations", "best") if "evaluations" in step.measures else None
        told, notes = self._explained(step, plots), self.lesson.job.notes
        plots = _with_picks(plots, told)
        return Frame(
            step.index, plots, told, scores, notes, sampled, race, unscored=unscored, phase=str(step.state.phase)
        )

    def _why_no(self, score: str) -> Words:
        """It never looks at later steps: a frame is the same however far the recording has come."""
        job = self.lesson.job
        if "test_" in score and job.preparation.holdout == 0:
            return tr("no hold-out")
        if score == "ari" and np.count_nonzero(np.bincount(job.y + 1)[1:]) < 2:
            return tr("no classes")
        return tr("not at this step")

    @quietly
    def ask(self, index: int, view: View | None = None) -> Question | None:
        """The lesson's own question, or else one from its telling. What the user has clicked makes no difference."""
        if self.experiment.sweep or self.experiment.invention:
            return None
        view = replace(view or View(), picked=None)
        earlier, step = self.step(max(range(len(self))[index] - 1, 0), view), self.step(index, view)
        if question := self.lesson.ask(step):
            question = explained(question, self.lesson.tell(replace(step, view=replace(view, picked=question.pick))))
        elif self.lesson.job.distances is not None and (turns := self.turns(index, view)):
            return turns[0]
        elif (times := sum(state.phase == step.state.phase for state in self.states[: step.index])) < TIMES:
            question = Quiz(self.lesson, earlier, step, self.lesson.tell(step)).question(times)
        if question is None or not np.isfinite([(blank.value, blank.by_hand) for blank in question.blanks]).all():
            return None
        return self._sampled(question, view)

    @quietly
    def turns(self, index: int, view: View | None = None) -> list[Question]:
        step = self.step(index, replace(view or View(), picked=None))
        found = self.lesson.turns(step) if performable(self.experiment) else ()
        return [self._sampled(turn, step.view) for turn in found]

    def _sampled(self, question: Question, view: View) -> Question:
        return replace(question, plots=self._sampler.resolve(question.plots, view)[0])

    @quietly
    def probe(self, index: int, pointer: Pointer, view: View | None = None) -> Probe | None:
        return self.lesson.probe(self.step(index, view), pointer)

    @quietly
    def result(self) -> dict[str, Any]:
        return self.lesson.result(self.step(-1).state)


def round_of(state: Any) -> Round:
    return tuple(map(int, state.round))


def _with_picks(plots: dict[str, Plot], told: Explanation) -> dict[str, Plot]:
    """The item that is being worked is always marked, so that the class sees which it is."""
    for i, tie in enumerate(tie for tie in told.ties if tie.pick):
        marks = [replace(mark, key=f"picked {i}", motion="cut") for mark in tie.marks]
        plots = plots | {tie.panel: replace(plots[tie.panel], marks=[*plots[tie.panel].marks, *marks])}
    return plots


class StateLocker:
    """Locks the arrays in states, so that changing one raises, and counts each array's bytes once."""

    def __init__(self) -> None:
        self.size = 0
        self._seen: set[int] = set()
        self._logs: dict[int, int] = {}

    def lock(self, state: Any) -> None:
        seen, waiting = self._seen, [state]
        for value in waiting:
            # States share parts, such as the untouched branches of a tree.
            if type(value) in PLAIN or id(value) in seen:
                continue
            if isinstance(value, tuple):
                self.size += OVERHEAD
                waiting += value
            elif type(value) is Log:
                known = self._logs.get(id(value.items), 0)
                self._logs[id(value.items)] = max(known, len(value))
                waiting.append(tuple(value.items[known : len(value)]))
            elif hasattr(value, "__dataclass_fields__"):
                seen.add(id(value))
                self.size += OVERHEAD
                waiting += vars(value).values()
            elif isinstance(value, np.ndarray):
                value.setflags(write=False)
                if isinstance(value.base, np.ndarray):  # a read-only view still changes with its base
                    waiting.append(value.base)
                else:
                    seen.add(id(value))
                    self.size += value.nbytes + OVERHEAD
