"""A worksheet's problems: the lessons' questions, asked of small random inputs."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import cycle, islice
from math import isclose
from zlib import crc32

import numpy as np

from mllab import catalogue, progress
from mllab.arrays import Rng
from mllab.documents.experiment import Experiment
from mllab.lessonkit.about import SEED
from mllab.runs.drilling import drill
from mllab.runs.recorder import Recording
from mllab.scene.formula import Work
from mllab.scene.frame import Question, View
from mllab.text import InputError, Words, tr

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
    return list(catalogue.ENTRIES)


def problems(sheet: Worksheet) -> list[Problem]:
    """A lesson's problems depend on the seed alone: more lessons or more problems leave them as they are."""
    seed, found = SEED.check(sheet.seed), []
    if len(sheet.title) > LONGEST_TITLE:
        raise InputError(tr("A title has at most {most} characters.", most=LONGEST_TITLE))
    lessons = dict.fromkeys(catalogue.entry(lesson).id for lesson in sheet.lessons)
    for lesson in lessons:
        for problem in islice(_problems(lesson, seed), sheet.each):
            found.append(problem)
            progress.reached(0.5 * len(found) / (sheet.each * len(lessons)))
    return found


def _problems(lesson: str, seed: int) -> Iterator[Problem]:
    """Each is from a run of its own, since one step's question often states the answer to the last."""
    rng, seen, start = np.random.default_rng([seed, crc32(lesson.encode())]), set[str](), Experiment.start(lesson)
    other = Recording(drill(start, np.random.default_rng(0)))
    for phase in cycle(start.about.exercise.phases or [None]):
        tries = (_problem(drill(start, rng, attempt), phase, rng) for attempt in range(TRIES))
        if not (
            problem := next((p for p in tries if p and p.question.wording not in seen and _varies(p, other)), None)
        ):
            raise InputError(tr("The lesson “{name}” has only {n} different problems.", name=lesson, n=len(seen)))
        seen.add(problem.question.wording)
        yield problem


def _problem(experiment: Experiment, phase: str | None, rng: Rng) -> Problem | None:
    recording = Recording(experiment).finish(SEARCHED)
    if phase is None and len(recording):
        phases, counts = np.unique([state.phase for state in recording.states], return_counts=True)
        weights = np.minimum(counts, 3)  # what is done again and again is the heart of the method
        phase = str(rng.choice(phases, p=weights / weights.sum()))
    steps = [i for i, state in enumerate(recording.states) if state.phase == phase]
    asked = ((i, recording.ask(i, View(fine=False))) for i in steps)
    clear = list(islice((Problem(recording, i, q) for i, q in asked if q and _clear(q)), 3))
    return clear[rng.integers(len(clear))] if clear else None


def _varies(problem: Problem, other: Recording) -> bool:
    """A line that another input works out alike would be the same on every student's sheet."""
    question = problem.question
    if not (question.general and question.blanks) or len(other.finish(problem.step)) <= problem.step:
        return True
    lines = other.lesson.tell(other.step(problem.step)).work
    value = question.blanks[0].value / (100 if question.blanks[0].percent else 1)
    return not any(isinstance(line, Work) and isclose(line.equals, value) for line in lines)


def _clear(question: Question) -> bool:
    """It has one answer, which is not next to nothing."""
    if question.options:
        return sum(option.right for option in question.options) == 1
    return all(abs(blank.by_hand) > 1e-3 for blank in question.blanks)
