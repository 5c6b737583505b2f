"""To perform agglomerative clustering: click the two clusters that merge."""

from dataclasses import replace
from itertools import combinations

import numpy as np

from mllab.lessonkit.asking import distances_are
from mllab.lessonkit.turns import Target, all_coordinates, short_names
from mllab.lessons.clustering.agglomerative.algorithm import State
from mllab.lessons.clustering.agglomerative.questions import LINKAGES
from mllab.lessons.clustering.agglomerative.story import Story
from mllab.lessons.clustering.base import hulls
from mllab.lessons.clustering.performing import with_matrix
from mllab.scene.frame import Question
from mllab.scene.marks import Role
from mllab.text import join, tr


def turns(story: Story, state: State) -> list[Question]:
    if not state.pairs:
        return []
    job, labels = story.job, story.tree.labels(state.merges - 1)
    groups = sorted((np.flatnonzero(labels == j) for j in np.unique(labels)), key=min)
    names = ["+".join(short_names(job, rows)) for rows in groups]
    moves = list(combinations(range(len(groups)), 2))
    apart = np.array([story.apart(job.X[groups[a]], job.X[groups[b]]) for a, b in moves])
    merged = {story.tree.members(node).min() for node in state.pairs[0][:2]}
    taken = next(i for i, (a, b) in enumerate(moves) if {groups[a][0], groups[b][0]} == merged)

    large = [rows for rows in groups if len(rows) > 1]
    marks = [
        hulls("groups", job.xy, large, labels[[rows[0] for rows in large]]),
        job.cloud(np.where(np.bincount(labels)[labels] == 1, Role.NONE, labels)),
    ]
    setting = with_matrix(job, story.metric.between(job.X, job.X), marks)
    setting = replace(setting, facts=all_coordinates(job)) if story.linkage == "ward" else setting
    least = apart.argsort(kind="stable")[:4]
    working = distances_are([" ↔ ".join(names[g] for g in moves[i]) for i in least], apart[least])
    prompt = join(tr("Click the two clusters that merge next, or drag one to the other."), LINKAGES[story.linkage])
    targets: list[Target] = [(name, job.xy[rows]) for name, rows in zip(names, groups, strict=True)]
    return [setting.one_of(prompt, working, targets, moves, -apart, taken)]
