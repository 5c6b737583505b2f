"""Trains another lesson's classifier, or runs its clusterer, on chosen rows, without showing its steps."""

from collections.abc import Generator
from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from mllab import catalogue
from mllab.arrays import Floats, Ints, Rng
from mllab.documents.experiment import Experiment
from mllab.lessonkit.about import load_about
from mllab.lessonkit.classifier import Bulk, Classifier
from mllab.lessonkit.endings import Remedy, Unsuitable
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Lesson, load_lesson
from mllab.lessonkit.parameters import Settings, Values
from mllab.lessonkit.room import require_room
from mllab.maths.answers import Answers
from mllab.maths.trees.nodes import best_class
from mllab.progress import followed
from mllab.scene.marks import Field, Mark
from mllab.text import InputError, tr

USE_CART = Remedy(tr("Use a decision tree"), {"classifier": "cart", "settings": ""})


@dataclass(frozen=True, eq=False)
class Fitted:
    """`job` holds its own training and test rows, normalised from those training rows alone."""

    job: Job
    lesson: Classifier[Any] | None  # None when the rows are all of one class
    state: Any = None

    def shares(self, X: Floats) -> Floats:
        if self.lesson is None or not len(X):
            return np.eye(len(self.job.data.classes))[np.full(len(X), self.job.y[0])]
        return self.lesson.shares(self.state, X)

    def answers(self) -> tuple[Answers, Answers]:
        """For its training rows and its test rows."""
        train, test = (Answers(p.rows, best_class(self.shares(p.X)), p.y) for p in (self.job.train, self.job.test))
        return train, test

    def bulk(self) -> Bulk:
        return Bulk(1, 1) if self.lesson is None else self.lesson.bulk(self.state)

    def predictions(self) -> list[Any]:
        return self.job.predictions(lambda X: best_class(self.shares(X)))

    def shares_on(self, outer: Job, xy: Floats) -> Floats:
        """At places on the plane of the lesson that asked for it."""
        return self.shares(self.job.inputs_from(outer.lift(xy) * outer.scale + outer.offset, outer.columns))

    def regions(self, outer: Job) -> list[Mark]:
        return [Field(key="classes", at=lambda xy: self.shares_on(outer, xy))] if outer.sliceable else []


def configured(outer: Job, lesson: str, values: Values) -> Experiment:
    about = load_about(catalogue.entry(lesson))
    defaults = about.defaults() | {
        name: getattr(outer.preparation, name) for name in ("normalise", "missing", "coding")
    }
    return Experiment(lesson, outer.data, defaults, outer.experiment.seed).with_values(values)


def chosen_classifier(outer: Job, lesson: str, settings: str) -> Experiment:
    try:
        return configured(outer, lesson, Settings.pairs(settings))
    except InputError as error:
        raise Unsuitable(error.message, Remedy(tr("Clear the settings"), {"settings": ""})) from None


def require_room_for(outer: Job, models: int) -> None:
    """Each model that is kept holds the whole table, and its own rows once or twice more."""
    require_room(outer, lambda n, _: models * (len(outer.data) + 2 * n) * outer.X.shape[1])


def fit(
    experiment: Experiment, train: Ints, test: Ints, rng: Rng, remedy: Remedy = USE_CART
) -> Generator[None, None, Fitted]:
    """Rows are numbered as in the data set."""
    try:
        job = Job(experiment, (train, test))
        if not len(job.y):
            raise Unsuitable(tr("Every row lacks a value in one of the chosen columns."))
        if job.y.min() == job.y.max():
            return Fitted(job, None)
        lesson, last = yield from _to_the_end(experiment, job, rng)
    except Unsuitable as error:
        raise _passed_on(error, remedy) from None
    return Fitted(job, cast(Classifier[Any], lesson), last)


def finished(
    experiment: Experiment, rows: Ints, rng: Rng, remedy: Remedy
) -> Generator[None, None, tuple[Lesson[Any], Any]]:
    """Any lesson on these rows, and its last state."""
    try:
        return (yield from _to_the_end(experiment, Job(experiment, (rows, rows[:0])), rng))
    except Unsuitable as error:
        raise _passed_on(error, remedy) from None


def _to_the_end(experiment: Experiment, job: Job, rng: Rng) -> Generator[None, None, tuple[Lesson[Any], Any]]:
    lesson, last = load_lesson(catalogue.entry(experiment.lesson))(job), None
    for state in followed(lesson.run(rng), lesson.progress):
        last = state or last
        yield None
    return lesson, last


def _passed_on(error: Unsuitable, remedy: Remedy) -> Unsuitable:
    """Its own remedies set parameters that the outer lesson does not have."""
    return Unsuitable(error.message, *([r for r in error.remedies if "sample" in r.values] or [remedy]))
