"""What DBSCAN asks: what kind a point is, and which point a cluster reaches next."""

from typing import Protocol

import numpy as np

from mllab.arrays import Bools, Floats, Ints
from mllab.lessonkit.asking import (
    MOST_POINTS,
    by_hand,
    closer,
    coordinates,
    digits_for,
    distances_are,
    measured,
    row_names,
    shown,
    subject,
    tags,
    use,
)
from mllab.lessonkit.job import Job
from mllab.lessons.clustering.dbscan.algorithm import Phase, State, Wave
from mllab.maths.distances import Metric
from mllab.maths.neighbours import Neighbours
from mllab.scene.frame import PLANE, Option, Question
from mllab.scene.marks import Points, Role
from mllab.scene.question import lines
from mllab.text import Words, join, number, tr, vector

KINDS = (tr("core"), tr("border"), tr("noise"))
RIM = 0.04  # a point within this share of ε from the rim is too close to call
TRIED = 40


class Run(Protocol):
    """What the questions need to know of a run."""

    job: Job
    metric: Metric
    index: Neighbours
    n: int
    m: int
    eps: float
    kth: Floats
    core: Bools
    final: Ints
    when: Floats
    examples: list[int]


def ask(lesson: Run, state: State) -> Question | None:
    given = lesson.job.distances is not None and state.phase is Phase.CORE
    if not (given or by_hand(lesson.job)):
        return None
    if state.phase is Phase.CORE:
        kinds = np.where(lesson.core, 0, np.where(lesson.final >= 0, 1, 2))
        # The seed picks the kind. Of that kind, a point whose call is close, and that no earlier table has shown.
        order = np.lexsort((np.abs(lesson.kth - lesson.eps), (kinds + lesson.job.experiment.seed + 2) % 3))
        unseen = order[~np.isin(order, lesson.examples)][:TRIED].tolist()
        return next(filter(None, (_kind(lesson, point, int(kinds[point])) for point in unseen)), None)
    if state.wave and (state.phase is Phase.SEED or state.waves % 3 == 0):
        return _joins(lesson, state.wave, state.waves)
    return None


def _kind(lesson: Run, point: int, kind: int) -> Question | None:
    job, x, eps = lesson.job, lesson.job.X[point], lesson.eps
    inside = int(lesson.index.count_within(x[None], eps)[0])
    count = min(max(inside, lesson.m) + 1, lesson.n)
    if not 1 < count <= MOST_POINTS:
        return None
    rows = np.setdiff1d(lesson.index.nearest(x[None], count)[1][0], [point])
    points, names = np.vstack([x, job.X[rows]]), row_names(job, rows)
    given = job.distances is not None  # a row is then its number, and is not rounded
    digits = 15 if given else digits_for(points, eps / 2)
    d = lesson.metric.between(shown(x[None], digits), shown(job.X[rows], digits))[0]
    if ((d != eps) & (np.abs(d - eps) < RIM * eps)).any() or (d <= eps).sum() + 1 != inside:
        return None
    prompt = join(
        tr(
            "Is the point “?” core, border or noise? A core point has at least {m} points within ε = {eps}, itself "
            "included. These are its nearest.",
            m=lesson.m,
            eps=number(eps, 4),
        ),
        None if given else use(lesson.metric),
    )
    cores = [tr("yes") if core else tr("no") for core in lesson.core[rows]]
    listing: list[list[Words]] = [["", "?", *names], [tr("Distance"), "0", *map(number, d)]]
    listing = listing if given else coordinates(job, ["?", *names], points, digits)
    facts: list[list[Words]] = [*listing, [tr("core"), "", *cores]]
    working = join(
        distances_are(names, d),
        tr(
            "Within ε, with itself: {count}. Other core points among them: {cores}.",
            count=inside,
            cores=int(lesson.core[rows][d <= eps].sum()),
        ),
    )
    rim = int(np.abs(d - eps).argmin())
    working = lines(working, measured(lesson.metric, names[rim], shown(x, digits), shown(job.X[rows[rim]], digits)))
    plots = {PLANE: closer(job.plane([job.cloud(Role.NONE), *tags(job.xy[rows], names)]), job.place(points))}
    options = [Option(name, i == kind) for i, name in enumerate(KINDS)]
    return Question(prompt, working, plots, options, facts=facts, marks=[subject(job.place(x))])


def _joins(lesson: Run, wave: Wave, t: int) -> Question | None:
    """One point that the wave finds, among the nearest that it misses."""
    job, eps = lesson.job, lesson.eps
    free = np.setdiff1d(np.flatnonzero(lesson.when >= t), wave.sources)
    if not len(free):
        return None
    d, source = (found[:, 0] for found in Neighbours(job.X[wave.sources], lesson.metric).nearest(job.X[free], 1))
    order = np.argsort(d, kind="stable")
    found, missed = order[d[order] < (1 - RIM) * eps][-1:], order[d[order] > (1 + RIM) * eps][:3]
    if not len(found) or not len(missed):
        return None
    listing = np.sort([*found, *missed])
    rows, sources = free[listing], wave.sources[source[listing]]
    names, everyone = row_names(job, rows), np.concatenate([rows, sources])
    digits = digits_for(job.X[everyone], eps / 2)
    read = lesson.metric.between(shown(job.X[rows], digits), shown(job.X[sources], digits)).diagonal()
    facts: list[list[Words]] = [
        ["", *names],
        [tr("Position"), *(vector(x, digits) for x in job.X[rows])],
        [tr("Nearest star"), *(vector(x, digits) for x in job.X[sources])],
    ]
    prompt = join(
        tr(
            "Cluster {j} spreads from the core points marked with a star, as far as ε = {eps}. Which of these points "
            "joins it now?",
            j=wave.cluster + 1,
            eps=number(eps, 4),
        ),
        use(lesson.metric),
    )
    stars = Points(
        key="sources",
        xy=job.xy[wave.sources[:500]],
        shape="star",
        size=22,
        colour=wave.cluster,
        outlined=True,
        motion="cut",
    )
    cloud = job.cloud(np.where(lesson.when < t, lesson.final, Role.NONE))
    plots = {PLANE: closer(job.plane([cloud, stars]), job.xy[everyone])}
    options = [Option(name, row in wave.found, job.xy[[row]]) for name, row in zip(names, rows, strict=True)]
    return Question(prompt, distances_are(names, read), plots, options, facts=facts, marks=tags(job.xy[rows], names))
