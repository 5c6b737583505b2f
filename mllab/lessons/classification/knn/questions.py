"""What the nearest-neighbours lesson asks: the class of a point."""

from itertools import combinations
from typing import Protocol

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.lessonkit.asking import (
    MOST_POINTS,
    TIE,
    by_hand,
    closer,
    coordinates,
    digits_for,
    distances_are,
    highest,
    measured,
    nearest,
    pairs,
    row_names,
    shown,
    subject,
    tags,
    use,
)
from mllab.lessonkit.classifier import query_mark
from mllab.lessonkit.job import Job
from mllab.lessonkit.supervised import labelled
from mllab.lessons.classification.knn.algorithm import Phase, State, vote, weights
from mllab.maths.distances import Metric
from mllab.maths.neighbours import Neighbours
from mllab.scene.frame import PLANE, Option, Plot, Question
from mllab.scene.legends import class_keys
from mllab.scene.marks import Mark
from mllab.scene.question import lines
from mllab.text import Words, join, quoted, tr


class Search(Protocol):
    """What the questions need to know of a run."""

    job: Job
    weighted: bool
    metric: Metric
    index: Neighbours
    k: int
    classes: int
    x: Floats

    def votes(self, distances: Floats, rows: Ints) -> Floats: ...


def ask(lesson: Search, state: State) -> Question | None:
    """The query is asked before its distances are listed. Each small k of the sweep gets a place of its own."""
    job, k = lesson.job, state.k
    if not by_hand(job):
        return None
    if state.phase is Phase.MEASURE:
        return _class_of(lesson, lesson.x, lesson.k, query_mark(job.place(lesson.x))) or _nearest_to(lesson, state)
    if state.phase is not Phase.SWEEP or k > 5 or k % 2 == 0:
        return None
    i = k * 7919 % len(job.X)
    others = job.X[job.y != job.y[i]]
    x = 0.6 * job.X[i] + 0.4 * others[lesson.metric.between(job.X[[i]], others).argmin()]  # near a border
    return _class_of(lesson, x, k, subject(job.place(x)), keep=True)


def _plane(job: Job, marks: list[Mark], points: Floats) -> dict[str, Plot]:
    return {PLANE: closer(job.plane([labelled(job), *marks], class_keys(job.data)), job.place(points))}


def _class_of(lesson: Search, x: Floats, k: int, mark: Mark, keep: bool = False) -> Question | None:
    job, weighted = lesson.job, lesson.weighted
    if k + 2 > MOST_POINTS:
        return None
    rows = np.sort(lesson.index.nearest(x[None], min(k + 2, len(job.X)))[1][0])
    points, names, y = np.vstack([x, job.X[rows]]), row_names(job, rows), job.y[rows]
    digits = digits_for(points, float(np.abs(points - x).max()) / 2)
    d = lesson.metric.between(shown(x[None], digits), shown(job.X[rows], digits))[0]

    def votes(voters: Ints) -> Floats:
        return vote(y[voters][None], weights(d[voters][None], weighted), lesson.classes)[0]

    # Any of the points that tie for the last place may be taken.
    order, reach = np.argsort(d, kind="stable"), np.sort(d)[k - 1]
    sure, tied = order[d[order] < reach * (1 - TIE)], order[np.abs(d[order] - reach) <= reach * TIE]
    right = highest(lesson.votes(*lesson.index.nearest(x[None], k))[0])
    for last in combinations(tied, k - len(sure)):
        right |= highest(votes(np.array([*sure, *last])))
    classes = np.unique(job.y if len(np.unique(job.y)) <= 5 else y)
    if not 2 <= len(classes) <= 5:
        return None
    labels = [job.data.classes[c] for c in classes]
    prompt = join(
        tr("With k = {k}, which class does the point “?” get? Its nearest neighbours are among these.", k=k),
        use(lesson.metric),
        tr("Each neighbour votes with weight 1/d.") if weighted else None,
    )
    working = join(
        distances_are([names[i] for i in order], d[order]),
        tr("The votes are {list}.", list=pairs([quoted(label) for label in labels], votes(order[:k])[classes])),
    )
    first = order[0]
    working = lines(working, measured(lesson.metric, names[first], shown(x, digits), shown(job.X[rows[first]], digits)))
    facts: list[list[Words]] = [
        *coordinates(job, ["?", *names], points, digits),
        [tr("Class"), "", *(job.data.classes[c] for c in y)],
    ]
    options = [Option(label, bool(right[c])) for label, c in zip(labels, classes, strict=True)]
    plots = _plane(job, tags(job.xy[rows], names) + [mark] * (not keep), points)
    return Question(prompt, working, plots, options, facts=facts, marks=[mark] * keep)


def _nearest_to(lesson: Search, state: State) -> Question:
    job, rows = lesson.job, np.sort(state.query.rows[0, :7:2])
    names = row_names(job, rows)
    options, facts, working = nearest(job, lesson.metric, lesson.x, job.X[rows], names)
    prompt = join(tr("Which of these is nearest to the point “?”?"), use(lesson.metric))
    plots = _plane(
        job, [*tags(job.xy[rows], names), query_mark(job.place(lesson.x))], np.vstack([lesson.x, job.X[rows]])
    )
    return Question(prompt, working, plots, options, facts=facts)
