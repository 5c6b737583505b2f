"""To perform OPTICS: click the point to visit next, and then the neighbour that sets its core distance."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mllab.arrays import Floats
from mllab.lessonkit.asking import TIE, distances_are, pairs
from mllab.lessonkit.job import Job
from mllab.lessonkit.turns import Setting, points, short_names
from mllab.lessons.clustering.optics.algorithm import Phase, State, Visit
from mllab.lessons.clustering.performing import with_matrix
from mllab.maths.thresholds import at_most
from mllab.scene.frame import Question
from mllab.scene.marks import Role
from mllab.text import Words, join, number, tr


def turns(job: Job, D: Floats, eps: float, m: int, visits: Sequence[Visit], state: State) -> list[Question]:
    if state.phase is not Phase.VISIT or state.visit is None:
        return []
    earlier = visits[: state.visited - 1]
    seen = [visit.point for visit in earlier]
    setting = with_matrix(job, D, [job.cloud(np.where(np.isin(np.arange(len(D)), seen), Role.ACCENT, Role.NONE))])
    if earlier:
        facts: list[list[Words]] = [
            [tr("Visited"), *short_names(job, seen)],
            [tr("Core distance"), *(number(v.core) for v in earlier)],
        ]
        setting = replace(setting, facts=facts)
    found = [_next(job, setting, D, eps, earlier, state.visit.point)] if 0 < len(earlier) < len(D) - 1 else []
    return [*found, _core(job, setting, D, m, state.visit)] if m > 1 and state.visit.core < np.inf else found


def _next(job: Job, setting: Setting, D: Floats, eps: float, earlier: Sequence[Visit], point: int) -> Question:
    seen, cores = [visit.point for visit in earlier], [visit.core for visit in earlier]
    rows = np.setdiff1d(np.arange(len(D)), seen)
    d = D[rows][:, seen]
    reach = np.where(at_most(d, eps), np.maximum(d, cores), np.inf).min(axis=1)
    prompt = join(
        tr(
            "Click the point to visit next: the easiest to reach. From a visited point p, its reachability is the "
            "greater of their distance and p's core distance."
        ),
        tr("Nothing is reached from farther than ε = {eps}.", eps=eps) if eps < np.inf else None,
    )
    working = tr("The lowest reachabilities are {list}.", list=pairs(short_names(job, rows), reach))
    scores = -reach if np.isfinite(reach).any() else np.zeros(len(rows))  # with an empty queue, any will do
    return setting.best(prompt, working, points(job, rows), scores, rows.tolist().index(point))


def _core(job: Job, setting: Setting, D: Floats, m: int, visit: Visit) -> Question:
    rows = np.delete(np.arange(len(D)), visit.point)
    d, (name,) = D[visit.point, rows], short_names(job, [visit.point])
    order = d.argsort(kind="stable")
    prompt = tr(
        "Point {name} is visited. Click the neighbour that sets its core distance: the one that makes {m} points, "
        "itself included.",
        name=name,
        m=m,
    )
    working = distances_are(short_names(job, rows[order[:m]]), d[order[:m]])
    scores = (np.abs(d - visit.core) <= TIE * visit.core).astype(float)
    return setting.best(prompt, working, points(job, rows), scores, int(order[m - 2]))
