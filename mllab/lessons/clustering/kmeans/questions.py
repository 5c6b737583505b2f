"""What k-means asks: which centre a point joins, and where a centre moves."""

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.lessonkit.asking import MOST_POINTS, by_hand, coordinates, nearest, row_names, shown, subject, tidy, use
from mllab.lessonkit.job import Job
from mllab.lessons.clustering.centres import numbered_centres
from mllab.lessons.clustering.kmeans.algorithm import Phase, State
from mllab.maths.distances import Metric
from mllab.scene.frame import PLANE, Plot, Question
from mllab.scene.marks import Role
from mllab.scene.question import blank
from mllab.text import Words, join, number, tr, vector

ROUNDS = 4  # that have questions


def ask(job: Job, metric: Metric, state: State, before: State) -> Question | None:
    if state.labels is None or state.round[0] > ROUNDS or not by_hand(job):
        return None
    cloud = job.cloud(Role.NONE if before.labels is None else before.labels)
    plots = {PLANE: job.plane([cloud, numbered_centres(job.place(before.centres))])}
    if state.phase is Phase.ASSIGN and len(state.centres) > 1:
        changed = np.flatnonzero(state.labels != (-1 if before.labels is None else before.labels))
        return _assign(job, metric, state.centres, changed[:2000], plots)
    if state.phase is Phase.MOVE and metric.name != "cosine":
        j = int(np.abs(state.centres - before.centres).sum(axis=1).argmax())
        return _move(job, metric.name == "manhattan", j, np.flatnonzero(state.labels == j), state.centres[j], plots)
    return None


def _assign(job: Job, metric: Metric, centres: Floats, changed: Ints, plots: dict[str, Plot]) -> Question:
    d = metric.between(job.X[changed], centres)
    first, second = np.sort(d, axis=1)[:, :2].T
    i = np.abs(first / np.maximum(second, 1e-300) - 0.8).argmin()  # a close call, but not a tie
    x, rivals = job.X[changed[i]], np.sort(np.argsort(d[i], kind="stable")[:4])
    names = [tr("centre {j}", j=int(j) + 1) for j in rivals]
    options, facts, working = nearest(job, metric, x, centres[rivals], names)
    prompt = join(tr("Which centre does the point “?” join?"), use(metric))
    pick = ("data", int(job.train.rows[changed[i]]))
    return Question(prompt, working, plots, options, facts=facts, marks=[subject(job.place(x))], pick=pick)


def _move(job: Job, median: bool, j: int, rows: Ints, centre: Floats, plots: dict[str, Plot]) -> Question | None:
    X, n, digits = job.X[rows], len(rows), job.digits
    if n < 2 or (median and n > MOST_POINTS):
        return None
    if n <= MOST_POINTS:
        facts, read = coordinates(job, row_names(job, rows), X, digits), shown(X, digits)
        sums, found = read.sum(axis=0), np.median(read, axis=0) if median else read.mean(axis=0)
    else:
        sums = shown(X.sum(axis=0), digits + 1)
        facts, found = [["", *job.names], [tr("Sum"), *(number(s, digits + 1) for s in sums)]], sums / n
    prompt = tr("These {n} points now belong to centre {j}. Where does it move?", n=n, j=j + 1)
    working: Words = tr("It moves to their mean, {sums} / {n}.", sums=vector(sums, digits + 1), n=n)
    if median:
        working = tr("With Manhattan distance, it moves to the median on each axis.")
    blanks = [blank(name, new, tidy(read, X)) for name, new, read in zip(job.names, centre, found, strict=True)]
    return Question(
        join(prompt, working if median else None), working, plots, blanks=blanks, facts=facts, pick=("centres", j)
    )
