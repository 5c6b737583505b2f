"""What the self-organising map asks: which unit wins, and where it moves."""

from dataclasses import replace

import numpy as np

from mllab.lessonkit.asking import by_hand, closer, coordinates, nearest, shown, subject, tags, use
from mllab.lessonkit.job import Job
from mllab.lessons.clustering.som.algorithm import Phase, State
from mllab.maths.distances import Metric
from mllab.scene.frame import PLANE, Plot, Question
from mllab.scene.question import blank
from mllab.text import join, number, tr, vector


def ask(job: Job, metric: Metric, state: State, before: State, net: Plot) -> Question | None:
    """`net` shows the units as they were before the step, with none singled out."""
    if not by_hand(job):
        return None
    x = job.X[state.sample]
    if state.phase is Phase.COMPETE:
        ranked = np.argsort(metric.between(x[None], state.weights)[0], kind="stable")
        units = np.sort(ranked[:4] if len(ranked) < 10 else ranked[[0, 2, 5, 9]])  # some way apart, so as to be clicked
        sites = state.weights[units]
        options, facts, working = nearest(job, metric, x, sites, [tr("unit {j}", j=int(j) + 1) for j in units])
        marked = replace(
            net, marks=[*net.marks, *tags(job.place(sites), [str(j + 1) for j in units]), subject(job.xy[state.sample])]
        )
        prompt = join(tr("The point “?” is picked. Which of these units wins it?"), use(metric))
        return Question(
            prompt, working, {PLANE: closer(marked, job.place(np.vstack([x, sites])))}, options, facts=facts
        )
    if state.phase is not Phase.ADAPT or before.phase is not Phase.COMPETE:
        return None
    digits, unit, old = job.digits, state.winner + 1, before.weights[state.winner]
    (point, w), rate = shown([x, old], digits), float(shown(state.rate))
    prompt = tr(
        "Unit {j} has won the point “?”. With η = {rate}, what are its new weights? The rule is w ← w + η (point − w).",
        j=unit,
        rate=rate,
    )
    facts = coordinates(job, ["?", "w"], np.array([x, old]), digits)
    working = f"{vector(w, digits)} + {number(rate)} × {vector(point - w, digits + 1)}"
    blanks = list(map(blank, job.names, state.weights[state.winner], w + rate * (point - w), w))
    marked = replace(net, marks=[*net.marks, *tags(job.place(old[None]), [str(unit)]), subject(job.xy[state.sample])])
    return Question(prompt, working, {PLANE: marked}, blanks=blanks, facts=facts)
