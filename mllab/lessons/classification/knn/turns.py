"""To perform k nearest neighbours: click them from near to far, and then the class that wins their vote."""

from dataclasses import replace

import numpy as np

from mllab.lessonkit.asking import distances_are, measured, pairs, shown, subject, use
from mllab.lessonkit.supervised import labelled
from mllab.lessonkit.turns import Setting, Target, all_coordinates, named_plane, points, short_names
from mllab.lessons.classification.knn.algorithm import Phase, State
from mllab.lessons.classification.knn.questions import Search
from mllab.scene.frame import PLANE, Question
from mllab.scene.legends import class_keys
from mllab.scene.marks import Points
from mllab.scene.question import lines
from mllab.text import join, tr


def turns(lesson: Search, state: State) -> list[Question]:
    if state.phase not in (Phase.NEIGHBOUR, Phase.VOTE):
        return []
    job, near = lesson.job, state.query.rows[0, : state.k - (state.phase is Phase.NEIGHBOUR)]
    rings = Points(key="near", xy=job.xy[near], shape="ring", size=23, motion="cut")
    plane = named_plane(job, [labelled(job), rings, subject(job.place(lesson.x))])
    setting = Setting({PLANE: replace(plane, legend=class_keys(job.data))}, all_coordinates(job, ["?"], lesson.x[None]))
    if state.phase is Phase.VOTE:
        classes = np.unique(job.y)
        votes = lesson.votes(*state.query.first(state.k))[0, classes]
        targets: list[Target] = [(job.data.classes[c], job.xy[job.y == c]) for c in classes]
        prompt = join(
            tr("The ringed neighbours vote. Click a point of the class that wins."),
            join(tr("Each neighbour votes with weight 1/d."), use(lesson.metric)) if lesson.weighted else None,
        )
        working = tr("The votes are {list}.", list=pairs([job.quoted_class(c) for c in classes], votes))
        return [setting.best(prompt, working, targets, votes, int(votes.argmax()))]
    rows, row = np.setdiff1d(np.arange(len(job.X)), near), state.query.rows[0, state.k - 1]
    d, taken, names = (
        lesson.metric.between(lesson.x[None], job.X[rows])[0],
        rows.tolist().index(row),
        short_names(job, rows),
    )
    prompt = join(
        tr("Click neighbour {j} of {k}: the nearest to “?” that has no ring yet.", j=state.k, k=lesson.k),
        use(lesson.metric),
    )
    written = measured(lesson.metric, names[taken], shown(lesson.x, job.digits), shown(job.X[row], job.digits))
    return [setting.best(prompt, lines(distances_are(names, d), written), points(job, rows), -d, taken)]
