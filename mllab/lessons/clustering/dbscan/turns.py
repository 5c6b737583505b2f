"""To perform DBSCAN: click the core points, then those that each wave reaches, and at last the noise."""

import numpy as np

from mllab.arrays import Bools, Floats
from mllab.lessonkit.asking import TIE, pairs
from mllab.lessonkit.turns import points, short_names
from mllab.lessons.clustering.dbscan.algorithm import Phase, State
from mllab.lessons.clustering.dbscan.questions import Run
from mllab.lessons.clustering.performing import with_matrix
from mllab.maths.thresholds import at_most
from mllab.scene.frame import Question
from mllab.scene.marks import Mark, Points, Role
from mllab.text import listed, tr


def turns(lesson: Run, state: State) -> list[Question]:
    job, eps, everyone = lesson.job, lesson.eps, np.arange(lesson.n)
    D = lesson.metric.between(job.X, job.X)
    if state.phase is Phase.RADIUS:
        return []
    if state.phase is Phase.CORE:
        prompt = tr(
            "Click every core point: it has at least {m} points within ε = {eps}, itself included.", m=lesson.m, eps=eps
        )
        working = tr("The counts are {list}.", list=pairs(short_names(job, everyone), at_most(D, eps).sum(axis=1)))
        setting = with_matrix(job, D, [job.cloud(Role.NONE)])
        return [setting.every(prompt, working, points(job, everyone), lesson.core, _on_rim(lesson.kth, eps))]

    rings = Points(key="cores", xy=job.xy[lesson.core], shape="ring", size=19, colour=Role.MUTED, motion="cut")
    if (wave := state.wave) is None:
        rows, sources, marks = everyone[~lesson.core], everyone[lesson.core], [job.cloud(Role.NONE), rings]
        prompt = tr(
            "The core points are ringed. Click every noise point: it has none of them within ε = {eps}.", eps=eps
        )
        taken = lesson.final[rows] < 0
    else:
        sources, rows = wave.sources, np.setdiff1d(everyone[lesson.when >= state.waves], wave.sources)
        colours = np.where(lesson.when < state.waves, lesson.final, Role.NONE)
        stars: Mark = Points(
            key="sources", xy=job.xy[sources], shape="star", size=24, colour=wave.cluster, motion="cut"
        )
        marks, taken = [job.cloud(colours), rings, stars], np.isin(rows, wave.found)
        prompt = tr(
            "Cluster {j} spreads from {names}, as far as ε = {eps}. Click every free point that it reaches.",
            j=wave.cluster + 1,
            names=listed(short_names(job, sources)),
            eps=eps,
        )
    if not len(rows):
        return []
    gaps = D[np.ix_(rows, sources)].min(axis=1, initial=np.inf)
    working = tr("To the nearest of those core points: {list}.", list=pairs(short_names(job, rows), gaps))
    return [with_matrix(job, D, marks).every(prompt, working, points(job, rows), taken, _on_rim(gaps, eps))]


def _on_rim(distances: Floats, eps: float) -> Bools:
    """Too close to ε to call from the rounded numbers."""
    return (distances != eps) & (np.abs(distances - eps) <= TIE * eps)
