"""Sets a lesson going."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from mllab import catalogue
from mllab.documents.experiment import Experiment
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Lesson, load_lesson


def lesson_for(experiment: Experiment, job: Job) -> Lesson[Any]:
    return load_lesson(catalogue.entry(experiment.lesson))(job)


def states_of(lesson: Lesson[Any]) -> Iterator[Any]:
    """Each is made with the values that are in force at its place."""
    job, place = lesson.job, 0
    # A stream of its own: with the bare seed, it would draw the very numbers that placed generated points.
    for state in lesson.run(job.chance.watch(np.random.default_rng([job.experiment.seed, 3]))):
        yield state
        place += state is not None
        job.go_on_to(place)
