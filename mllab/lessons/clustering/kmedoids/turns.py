"""To perform PAM: click each medoid to add, then each swap, and at last give the medoids their points."""

from itertools import product

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.lessonkit.asking import pairs
from mllab.lessonkit.job import Job
from mllab.lessonkit.turns import Setting, points, short_names
from mllab.lessons.clustering.centres import numbered_centres
from mllab.lessons.clustering.kmedoids.algorithm import Phase, State
from mllab.lessons.clustering.performing import joining, with_matrix
from mllab.maths.distances import Metric
from mllab.scene.frame import Question
from mllab.scene.marks import Role
from mllab.text import join, tr

COST = tr("The cost is the sum of each point's distance to its nearest medoid.")


def turns(job: Job, metric: Metric, state: State, before: State) -> list[Question]:
    D = metric.between(job.X, job.X)
    old = state.medoids[:-1] if state.phase is Phase.BUILD else before.medoids
    setting = with_matrix(job, D, [job.cloud(Role.NONE), *([numbered_centres(job.xy[old])] if len(old) else [])])
    if state.phase is Phase.BUILD:
        return [_add(job, setting, D, old, int(state.medoids[-1]))]
    found = [_swap(job, setting, D, old, state.medoids)] if state.phase in (Phase.SWAP, Phase.CONVERGED) else []
    if state.phase in (Phase.CONVERGED, Phase.LIMIT):
        found += joining(job, setting, D[:, old], state.labels, tr("Each joins its nearest medoid."))
    return found


def _add(job: Job, setting: Setting, D: Floats, old: Ints, new: int) -> Question:
    rows = np.setdiff1d(np.arange(len(D)), old)
    costs = np.array([D[:, [*old, row]].min(axis=1).sum() for row in rows])
    prompt = join(tr("Click the point to add as a medoid: the one that leaves the lowest cost."), COST)
    working = tr("The costs are {list}.", list=pairs(short_names(job, rows), costs))
    return setting.best(prompt, working, points(job, rows), -costs, rows.tolist().index(new))


def _swap(job: Job, setting: Setting, D: Floats, old: Ints, new: Ints) -> Question:
    n, names = len(D), short_names(job, range(len(D)))
    swaps = list(product(old.tolist(), np.setdiff1d(np.arange(n), old).tolist()))
    costs = np.array(
        [D[:, np.where(old == a, b, old)].min(axis=1).sum() for a, b in swaps] + [D[:, old].min(axis=1).sum()]
    )
    made = (old != new).any()
    taken = swaps.index((old[old != new].item(), new[old != new].item())) if made else len(swaps)
    least = costs[:-1].argsort(kind="stable")[:4]
    prompt = join(
        tr("Click a medoid and the point to take its place, if that lowers the cost. Take the best swap."), COST
    )
    working = tr(
        "The cost was {cost}. The best swaps leave {list}.",
        cost=costs[-1],
        list=pairs([" → ".join(names[i] for i in swaps[s]) for s in least], costs[least]),
    )
    if not made:  # a swap that leaves the cost as it is does not help
        costs[:-1] = np.inf
    targets = [*points(job, range(n)), (tr("No swap helps"), None)]
    return setting.one_of(prompt, working, targets, [*swaps, (n,)], -costs, taken)
