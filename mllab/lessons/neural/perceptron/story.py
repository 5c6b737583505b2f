"""What the perceptron's lesson says at each step."""

from typing import assert_never

import numpy as np

from mllab.arrays import Floats
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Step
from mllab.lessonkit.neurons import weighted
from mllab.lessonkit.supervised import verdict
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessons.neural.perceptron.about import Code, Settings
from mllab.lessons.neural.perceptron.algorithm import Fencing, Phase, State, weighted_sums
from mllab.scene.formula import Work, term, total
from mllab.scene.ties import Tie
from mllab.text import Words, apart, join, quoted, tex, tr, trn

PHASES: Phases = {
    Phase.START: (tr("Start"), Code.START),
    Phase.MISTAKE: (tr("Mistake"), Code.FIND),
    Phase.UPDATE: (tr("Update"), Code.TURN),
    Phase.EPOCH: (tr("Epoch"), Code.REPEAT),
    Phase.CONVERGED: (tr("Converged"), Code.REPEAT),
    Phase.LIMIT: (tr("Stopped at the limit"), Code.REPEAT),
    Phase.SIDE: (tr("One side"), Code.SIDE),
    Phase.REGION: (tr("Region"), Code.JOIN),
    Phase.DONE: (tr("The result"), Code.JOIN),
}
SIDE, OR = r"h=\text{step}(w\cdot x+b)", r"\hat y=\text{step}(r_1+\ldots+r_k-0.5)"
RULE = r"w\leftarrow w+\eta\,(t-\hat y)\,x"
AND = r"\hat y=\text{step}(h_1+\ldots+h_m-m+0.5)"


def taught(state: State) -> int:
    """The unit that the last mistake changed most."""
    return int(state.error.argmax() if state.error.max() > 0 else state.error.argmin())


def _sum(w: Floats, x: Floats, z: float, point: Tie, line: Tie) -> Work:
    return Work("z", weighted(w[:-1], x, lambda _: line, lambda _: point) + w[-1], z, ">0" if z > 0 else r"\le 0")


def learning(step: Step[State], job: Job, s: Settings, off: int) -> Telling:
    state, k = step.state, taught(step.state)
    fire, sums = rf"\hat y=\text{{{s.activation}}}(w\cdot x+b)", weighted_sums(state.W, job.X, bool(s.start))[:, k]
    i = step.picked_row(job, int(np.abs(sums).argmin()))  # the closest call
    point = [_sum(state.W[k], job.X[i], sums[i], job.tie(i, pick=True), Tie("w"))]
    match state.phase:
        case Phase.START:
            caption: Words = join(
                tr(
                    "The weight vector w stands at right angles to the border, and points to the side where the unit "
                    "fires."
                ),
                tr("Each class has a unit of its own, and the largest sum wins.") if len(state.W) > 1 else None,
            )
            return Telling(tr("A first guess") if s.start else tr("Random weights"), caption, [fire], point)
        case Phase.MISTAKE:
            target = 1 if state.error[k] > 0 else off
            caption = tr(
                "The ringed point gives a sum of {z}, so the unit answers {y}. It should answer {t}.",
                z=round(sums[state.row], 12),
                y=1 + off - target,
                t=target,
            )
            if not sums[state.row] and target != 1:
                caption = tr(
                    "The ringed point gives a sum of exactly 0, which counts as a mistake. It should answer {t}.",
                    t=target,
                )
            work = _sum(state.W[k], job.X[state.row], sums[state.row], job.tie(state.row), Tie("w"))
            return Telling(tr("Mistake {n}", n=state.updates + 1), caption, [fire], [work])
        case Phase.UPDATE:
            return _update(state, job, s.rate, off)
        case Phase.CONVERGED:
            settled = tr(
                "A whole epoch passes with no mistake, so after {n} updates the weights never change again.",
                n=state.updates,
            )
            return Telling(tr("Converged"), join(settled, verdict(step.measures)), [fire], point)
        case Phase.EPOCH | Phase.LIMIT:
            caption = join(
                trn(
                    "This epoch had {n} mistake, so another is needed.",
                    "This epoch had {n} mistakes, so another is needed.",
                    state.mistakes,
                ),
                tr("But the epochs have run out. If no line parts the classes, the mistakes never end.")
                if state.phase is Phase.LIMIT
                else None,
            )
            return Telling(tr("Epoch {n}", n=state.round[0]), caption, [fire], point)
        case Phase.SIDE | Phase.REGION | Phase.DONE:
            raise ValueError("only fences have this phase")
        case _:
            assert_never(state.phase)


def _update(state: State, job: Job, rate: float, off: int) -> Telling:
    k, x = taught(state), job.X[state.row]
    old, w, target = state.old[k], state.W[k], 1 if state.error[k] > 0 else off
    towards = tr("The unit should have fired, so w turns towards the point. Its sum rises from {old} to {new}.")
    away = tr("The unit should not have fired, so w turns away from the point. Its sum falls from {old} to {new}.")
    was, now = apart(*weighted_sums(np.array([old, w]), x).round(12))
    change = rate * (term(target) - (1 + off - target))
    work = [
        Work(
            f"w_{j + 1}", term(old[j], tie=Tie("old")) + change * term(x[j], tie=job.tie(state.row)), w[j], tie=Tie("w")
        )
        for j in range(min(len(x), 2))
    ]
    caption = (towards if target > 0 else away).with_values(old=was, new=now)
    return Telling(tr("Update {n}", n=state.updates), caption, [RULE], [*work, Work("b", old[-1] + change, w[-1])])


def fencing(step: Step[Fencing], job: Job, X: Floats, joined: bool, rest: int, line: Floats | None) -> Telling:
    """X is in the fences' units, and `line` is the newest side in the data's."""
    state, names = step.state, job.data.classes
    if line is None:
        caption = tr(
            "One unit can only draw a line, but several can make a fence. Whatever is outside every fence is called "
            "{name}.",
            name=quoted(names[rest]),
        )
        return Telling(tr("No fences yet"), caption, [SIDE], line=Code.HIDDEN)
    fence = state.fences[-1]
    counts = {"name": quoted(names[fence.label]), "count": state.count, "left": state.left}
    if state.phase is Phase.SIDE:
        caption = tr(
            "Of the lines that keep this group of {name} inside, this one shuts out the most other points: {count}. "
            "Still inside: {left}.",
            **counts,
        )
        sums = weighted_sums(fence.W, X)[:, -1]
        i = step.picked_row(job, int(np.where(sums <= 0, sums, -np.inf).argmax()))  # only just shut out
        work = _sum(line, job.X[i], sums[i], job.tie(i, pick=True), Tie("side"))
        return Telling(tr("Side {n}", n=len(fence.W)), caption, [SIDE], [work])
    i = step.picked_row(job, int(fence.depth(X).argmax()))
    either = joined and state.phase is Phase.DONE
    on = [f.depth(X[[i]])[0] > 0 for f in state.fences if f.label == fence.label] if either else fence.firing(X[i])
    inputs, z = total(map(term, on), 6), sum(on) - (0.5 if either else len(on) - 0.5)
    tail = rf",\ \hat y={tex(int(z > 0))}"
    work = Work("z", inputs - 0.5 if either else inputs - len(on) + 0.5, z, tail, job.tie(i, pick=True))
    if state.phase is Phase.REGION:
        caption = tr(
            "An AND unit fires only when all its sides do. This convex region takes in {count} more of {name}, and "
            "leaves {left}.",
            **counts,
        )
        return Telling(tr("Region {n}", n=len(state.fences)), caption, [AND], [work])
    how = (
        tr("An OR unit fires when any of its regions does, so the shape need not be convex.")
        if joined
        else tr("An AND of half-planes is always convex.")
    )
    return Telling(tr("The result"), join(how, verdict(step.measures)), [OR if joined else AND], [work])
