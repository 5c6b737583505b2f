"""Runs an experiment to its end, and keeps only its scores and perhaps a small picture."""

from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.documents.experiment import Experiment
from mllab.documents.sweep import VALIDATED
from mllab.lessonkit.endings import Unsuitable
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Lesson, Measures, Step
from mllab.lessonkit.parameters import Values
from mllab.progress import heard
from mllab.runs.sampling import Sampler
from mllab.runs.starting import lesson_for, states_of
from mllab.scene.frame import Plot, Port, View
from mllab.scene.marks import Cloud, Labels, Mark, Points
from mllab.scene.places import Places
from mllab.text import Words

SMALL, SHRINK = Port(300, 260), 0.45  # the room that a picture is drawn for, and the size of its points
MOST_POINTS = 10_000  # in a picture; of more, it shows a sample


class Trial(NamedTuple):
    values: Values
    seed: int
    folds: int = 0
    pictured: bool = False


@dataclass(frozen=True, eq=False)
class Outcome:
    values: Values
    seed: int
    ending: str
    metrics: Measures = field(default_factory=dict)
    picture: Plot | None = None
    message: Words = ""


RunAll = Callable[[Experiment, Sequence[Trial]], Iterator[Outcome | None]]  # in order, with None while at work


def one_by_one(base: Experiment, trials: Sequence[Trial]) -> Iterator[Outcome | None]:
    for trial in trials:
        yield (yield from outcome(base, trial))


def outcome(base: Experiment, trial: Trial) -> Generator[None, None, Outcome]:
    experiment = base.with_values(trial.values).with_seed(trial.seed)
    try:
        lesson, state = yield from last_state(experiment)
        metrics = lesson.measure(state)
        picture = _picture(lesson, state, metrics) if trial.pictured else None
        if trial.folds:
            metrics = metrics | (yield from _validated(experiment, lesson.job, trial.folds))
    except Unsuitable as error:
        return Outcome(trial.values, trial.seed, "unsuitable", message=error.message)
    return Outcome(trial.values, trial.seed, lesson.ending(state).name, metrics, picture)


def last_state(
    experiment: Experiment, split: tuple[Ints, Ints] | None = None
) -> Generator[None, None, tuple[Lesson[Any], Any]]:
    lesson, last = lesson_for(experiment, Job(experiment, split)), None
    for state in heard(lambda share: None, states_of(lesson)):
        last = last if state is None else state
        yield None
    return lesson, last


def _validated(experiment: Experiment, job: Job, folds: int) -> Generator[None, None, Measures]:
    """Within the training rows, so that the test rows have no say. Each fold has its share of every class."""
    rows, found = job.train.rows, list[Measures]()
    order = np.lexsort((np.random.default_rng([experiment.seed, 5]).random(len(rows)), job.y))
    fold = np.argsort(order) % folds
    for k in range(min(folds, len(rows))):
        lesson, state = yield from last_state(experiment, (rows[fold != k], rows[fold == k]))
        found.append(lesson.measure(state))
    names = [name for name in VALIDATED if all(f"test_{name}" in each for each in found)]
    return {f"cv_{name}": float(np.mean([each[f"test_{name}"] for each in found])) for name in names}


def _picture(lesson: Lesson[Any], state: Any, metrics: Measures) -> Plot:
    panels = lesson.job.experiment.about.panels
    view, key = View({panel.key: SMALL for panel in panels}, fine=False), panels[0].key
    drawn = {key: lesson.draw(Step(0, state, state, [metrics], view))[key]}
    plot = Sampler(panels, lambda: None).resolve(drawn, view)[0][key]
    marks = (_thinned(mark, lesson.job.data.xy) if isinstance(mark, Cloud) else mark for mark in plot.marks)
    return Plot([_shrunk(mark) for mark in marks if not isinstance(mark, Labels)], plot.bounds)


def _thinned(cloud: Cloud, xy: Floats) -> Cloud:
    xy = cloud.places.xy if cloud.places else xy
    if len(xy) <= MOST_POINTS:
        return cloud
    rows = np.sort(np.random.default_rng(0).choice(len(xy), MOST_POINTS, replace=False))
    by_row: dict[str, Any] = {name: value[rows] for name, value in vars(cloud).items() if isinstance(value, np.ndarray)}
    return replace(cloud, places=Places.of(xy[rows]), **by_row)


def _shrunk(mark: Mark) -> Mark:
    if isinstance(mark, Points):
        return replace(mark, size=mark.size * SHRINK, text=(), drag=None, motion="cut")
    changes: dict[str, Any] = {"drag": None} if getattr(mark, "drag", None) else {}
    changes |= {"shrink": SHRINK} if isinstance(mark, Cloud) else {}
    return replace(mark, motion="cut", **changes)
