"""A worksheet's problems: the lessons' own questions, asked of small random inputs."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import cycle, islice
from zlib import crc32

import numpy as np

from mllab import catalogue, progress
from mllab.arrays import Rng
from mllab.documents.experiment import Experiment
from mllab.lessonkit.about import SEED, Exercise, load_about
from mllab.runs.recorder import Recording
from mllab.scene.frame import Question, View
from mllab.text import InputError, Words, listed, tr

USUAL, MOST = 2, 12  # problems for each lesson
LONGEST_TITLE = 120
PARTS = {"all": tr("Problems, then the answer key"), "problems": tr("Problems only"), "key": tr("Answer key only")}
SEARCHED, TRIES = 45, 200  # steps of a run, and runs for one problem


@dataclass(frozen=True)
class Worksheet:
    lessons: tuple[str, ...]
    seed: int = 0
    each: int = USUAL
    title: str = ""
    part: str = "all"
    language: str = "en"

    @property
    def heading(self) -> Words:
        return self.title.strip() or tr("Worksheet")


@dataclass(frozen=True)
class Problem:
    recording: Recording
    step: int
    question: Question

    @property
    def experiment(self) -> Experiment:
        return self.recording.experiment


def practised() -> list[catalogue.Entry]:
    return [entry for entry in catalogue.ENTRIES if load_about(entry).exercise]


def problems(sheet: Worksheet) -> list[Problem]:
    """A lesson's problems depend on the seed alone: more lessons or more problems leave them as they are."""
    seed, found = SEED.check(sheet.seed), []
    if len(sheet.title) > LONGEST_TITLE:
        raise InputError(tr("A title has at most {most} characters.", most=LONGEST_TITLE))
    exercises = {entry.id: _exercise(entry) for entry in map(catalogue.entry, sheet.lessons)}
    for lesson, exercise in exercises.items():
        for problem in islice(_problems(lesson, exercise, seed), sheet.each):
            found.append(problem)
            progress.reached(0.5 * len(found) / (sheet.each * len(exercises)))
    return found


def _exercise(entry: catalogue.Entry) -> Exercise:
    if exercise := load_about(entry).exercise:
        return exercise
    names = listed(other.id for other in practised())
    raise InputError(tr("The lesson “{name}” has no questions. These have: {names}.", name=entry.id, names=names))


def _problems(lesson: str, exercise: Exercise, seed: int) -> Iterator[Problem]:
    """Each is from a run of its own, since one step's question often states the answer to the last."""
    rng, seen = np.random.default_rng([seed, crc32(lesson.encode())]), set()
    for phase in cycle(exercise.phases):
        tries = (_problem(lesson, exercise, phase, rng) for _ in range(TRIES))
        problem = next(p for p in tries if p and p.question.wording not in seen)
        seen.add(problem.question.wording)
        yield problem


def _problem(lesson: str, exercise: Exercise, phase: str, rng: Rng) -> Problem | None:
    experiment = Experiment.start(lesson)
    experiment = experiment.with_data(exercise.data(rng)) if exercise.data else experiment
    experiment = experiment.with_values(exercise.values(rng)).with_seed(int(rng.integers(10_000)))
    recording = Recording(experiment).finish(SEARCHED)
    steps = [i for i, state in enumerate(recording.states) if state.phase == phase]
    asked = ((i, recording.ask(i, View(fine=False))) for i in steps)
    clear = list(islice((Problem(recording, i, q) for i, q in asked if q and _clear(q)), 3))
    return clear[rng.integers(len(clear))] if clear else None


def _clear(question: Question) -> bool:
    """It has one answer, which is not next to nothing."""
    if question.options:
        return sum(option.right for option in question.options) == 1
    return all(abs(blank.by_hand) > 1e-3 for blank in question.blanks)
