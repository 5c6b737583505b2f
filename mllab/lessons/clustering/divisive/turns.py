"""To perform DIANA: click the cluster to split, and then each point that leaves it."""

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.lessonkit.asking import pairs
from mllab.lessonkit.job import Job
from mllab.lessonkit.turns import Setting, Target, points, short_names
from mllab.lessons.clustering.base import hulls
from mllab.lessons.clustering.divisive.algorithm import Phase, Split, State
from mllab.lessons.clustering.performing import with_matrix
from mllab.scene.frame import Question
from mllab.text import listed, tr


def turns(job: Job, D: Floats, split: Split, state: State, labels: Ints) -> list[Question]:
    """`labels` are those before the step."""
    groups = [np.flatnonzero(labels == j) for j in np.unique(labels)]
    groups = [rows for rows in groups if len(rows) > 1]
    setting = with_matrix(job, D, [hulls("groups", job.xy, groups, labels[[g[0] for g in groups]]), job.cloud(labels)])
    if state.phase is Phase.OUTSIDER:
        found = [_widest(job, setting, D, groups, split)] if len(groups) > 1 else []
        return [*found, _outsider(job, setting, D, split)] if len(split.cluster.rows) > 2 else found
    gone = split.splinter[: state.gone - 1] if state.phase is Phase.DEFECT else split.splinter
    return [_follower(job, setting, D, split, gone)] if state.candidates else []


def _widest(job: Job, setting: Setting, D: Floats, groups: list[Ints], split: Split) -> Question:
    targets: list[Target] = [("+".join(short_names(job, rows)), job.xy[rows]) for rows in groups]
    widths = np.array([D[np.ix_(rows, rows)].max() for rows in groups])
    taken = next(i for i, rows in enumerate(groups) if split.cluster.rows[0] in rows)
    prompt = tr("Click the cluster to split: the one with the two points that are farthest apart.")
    working = tr("The diameters are {list}.", list=pairs([name for name, _ in targets], widths))
    return setting.best(prompt, working, targets, widths, taken)


def _outsider(job: Job, setting: Setting, D: Floats, split: Split) -> Question:
    rows = np.sort(split.cluster.rows)
    names, means = short_names(job, rows), D[np.ix_(rows, rows)].sum(axis=1) / (len(rows) - 1)
    prompt = tr(
        "Of {names}, click the one that leaves first: on average the farthest from the others.", names=listed(names)
    )
    working = tr("The mean distances are {list}.", list=pairs(names, means))
    return setting.best(prompt, working, points(job, rows), means, rows.tolist().index(split.splinter[0]))


def _follower(job: Job, setting: Setting, D: Floats, split: Split, gone: Ints) -> Question:
    rows = np.setdiff1d(split.cluster.rows, gone)
    pulls = D[np.ix_(rows, rows)].sum(axis=1) / (len(rows) - 1) - D[np.ix_(rows, gone)].mean(axis=1)
    pulls[np.abs(pulls) < 1e-12 * D.max()] = 0
    follows = len(gone) < len(split.splinter)
    prompt = tr(
        "The splinter group is {names}. Click the next to follow: its mean distance to the others that stay must "
        "exceed that to the group, and by the most.",
        names=listed(short_names(job, gone)),
    )
    working = tr("The differences are {list}.", list=pairs(short_names(job, rows), pulls))
    taken = rows.tolist().index(split.splinter[len(gone)]) if follows else len(rows)
    scores = np.append(pulls, 0 if follows else 1 + D.max())
    return setting.best(prompt, working, [*points(job, rows), (tr("Nobody follows"), None)], scores, taken)
