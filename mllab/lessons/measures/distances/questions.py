"""What the distances lesson asks: each distance from A to B."""

from dataclasses import replace

import numpy as np

from mllab.arrays import Floats
from mllab.lessonkit.asking import digits_for, shown, use
from mllab.lessonkit.job import Job
from mllab.lessons.measures.distances.algorithm import UNITLESS, A, B, Phase, State, distances
from mllab.scene.frame import PLANE, Question
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Mark, Points, Role
from mllab.scene.question import blank
from mllab.text import join, number, tr, vector


def ask(job: Job, points: Floats, state: State) -> Question | None:
    metric, value = state.metric, state.d[A, B]
    if state.phase is not Phase.DISTANCE or not np.isfinite(value):
        return None
    digits = digits_for(points[:2], np.abs(points[A] - points[B]).max() / 10)
    a, b = read = shown(points[:2], digits)
    prompt = join(tr("How far is A = {a} from B = {b}?", a=vector(a, digits), b=vector(b, digits)), use(metric))
    working = tr("The differences are {delta}.", delta=vector(b - a))
    if metric.name in UNITLESS:
        working = tr(
            "a·b = {dot}, |a|² = {a} and |b|² = {b}.", dot=number(a @ b, 4), a=number(a @ a, 4), b=number(b @ b, 4)
        )
    precision = None if metric.precision is None else shown(metric.precision, 4)
    found = distances(read, replace(metric, r=float(shown(metric.r)), precision=precision))[A, B]
    marks: list[Mark] = [
        job.cloud(Role.FAINT),
        Points(key="ends", xy=points[:2], colour=np.array([A, B]), size=29, outlined=True, text="AB", motion="cut"),
    ]
    plane = job.plane(marks, bounds=Bounds.around(np.vstack([job.bounds.corners(), points[:2]]), 0.03))
    return (
        Question(prompt, working, {PLANE: plane}, blanks=[blank("d(A, B)", value, found)])
        if np.isfinite(found)
        else None
    )
