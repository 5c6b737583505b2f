"""Small random inputs: for a worksheet's problem, and for a run that a student performs."""

from dataclasses import replace

import numpy as np

from mllab import catalogue
from mllab.arrays import Rng
from mllab.data import edits
from mllab.data.dataset import Column, Dataset, class_name
from mllab.documents.experiment import Experiment
from mllab.lessonkit.about import Exercise, load_about
from mllab.lessonkit.pacing import EVERY_STEP
from mllab.text import tr

FEW = 14  # rows on which a run can be performed by hand


def drill(start: Experiment, rng: Rng, attempt: int = 0, exercise: Exercise | None = None) -> Experiment:
    """Later attempts take more of the lesson's rows, since some lessons have nothing to say of a dozen."""
    exercise = exercise or start.about.exercise
    if exercise.data:
        start = start.with_data(exercise.data(rng))
    elif start.uses_data:
        start = replace(start, data=_some_rows(start.data, int(rng.integers(12, 21)) * (1 + attempt // 3), rng))
    return start.with_values(exercise.values(rng)).with_seed(int(rng.integers(10_000)))


def _some_rows(data: Dataset, n: int, rng: Rng) -> Dataset:
    kept = min(n, len(data) - int(rng.integers(1 + len(data) // 3)))
    return edits.remove(data, np.sort(rng.permutation(len(data))[kept:]))


def performed_lessons() -> list[catalogue.Entry]:
    return [entry for entry in catalogue.ENTRIES if load_about(entry).exercise.performed]


def performable(experiment: Experiment) -> bool:
    return experiment.about.exercise.performed is not None and 1 < len(experiment.data) <= FEW and not experiment.sweep


def to_perform(experiment: Experiment, rng: Rng, fresh: bool = False) -> Experiment:
    """The user's own input if it is small, and otherwise a random one. No step is skipped."""
    if fresh or not performable(experiment):
        start = Experiment.start(experiment.lesson)
        dealt = drill(start, rng, exercise=start.about.exercise.performed)
        experiment = replace(dealt, data=_lettered(dealt.data), own_data=False)
    return experiment if EVERY_STEP in experiment.opened else experiment.with_opened(EVERY_STEP)


def _lettered(data: Dataset) -> Dataset:
    """Points get letters, which are not taken for coordinates, centres or classes."""
    first = 0 if data.label is None else ord("P") - ord("A")
    names = Column(
        "name", np.arange(len(data), dtype=float), tuple(map(class_name, range(first, first + len(data)))), True
    )
    return replace(data, name=tr("A small input"), columns=(*data.columns, names))
