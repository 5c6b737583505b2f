"""What the perceptron's lesson says at each step."""

import numpy as np

from mllab.arrays import Floats
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Step
from mllab.lessonkit.supervised import verdict
from mllab.lessons.neural.perceptron.algorithm import Fencing, State, weighted_sums
from mllab.scene.frame import Explanation
from mllab.text import join, tex, tr, trn

RULE = r"w\leftarrow w+\eta\,(t-\hat y)\,x"
AND = r"\hat y=\text{step}(h_1+\ldots+h_m-m+0.5)"


def taught(state: State) -> int:
    """The unit that the last mistake changed most."""
    return int(state.error.argmax() if state.error.max() > 0 else state.error.argmin())


def learning(step: Step[State], job: Job, off: int) -> Explanation:
    state, k = step.state, taught(step.state)
    w, x, error = state.W[k], job.X[state.row], state.error[k]
    fire = rf"\hat y=\text{{{job.values['activation']}}}(w\cdot x+b)"
    weights = f"w={tex(w[:-1])},\\ b={tex(w[-1])}"
    if state.phase == "start":
        caption = join(
            tr(
                "The weight vector w stands at right angles to the border, and points to the side where the unit fires."
            ),
            tr("Each class has a unit of its own, and the largest sum wins.") if len(state.W) > 1 else None,
        )
        return Explanation(tr("Random weights"), caption, 1, [fire], [weights])
    if state.phase == "mistake":
        z = float(f"{weighted_sums(state.W, x)[k]:.10g}")
        target = 1 if error > 0 else off
        caption = tr(
            "The ringed point gives a sum of {z}, so the unit answers {y}. It should answer {t}.",
            z=z,
            y=1 + off - target,
            t=target,
        )
        filled = rf"{tex(w[:-1])}\cdot{tex(x)}{'+−'[int(w[-1] < 0)]}{tex(abs(w[-1]))}={tex(z)}"
        return Explanation(tr("Mistake {n}", n=state.updates + 1), caption, 3, [fire], [filled])
    if state.phase == "update":
        change = job.values["rate"] * error
        old = w - change * np.append(x, 1)
        towards = tr("The unit should have fired, so w turns towards the point. Its sum rises from {old} to {new}.")
        away = tr("The unit should not have fired, so w turns away from the point. Its sum falls from {old} to {new}.")
        was, now = (float(f"{z:.10g}") for z in weighted_sums(np.array([old, w]), x))
        sign = "+−"[int(change < 0)]
        lines = [rf"w={tex(old[:-1].round(12))}{sign}{tex(abs(change))}{tex(x)}", weights]
        caption = (towards if error > 0 else away).with_values(old=was, new=now)
        return Explanation(tr("Update {n}", n=state.updates), caption, 4, [RULE], lines)
    if state.phase == "converged":
        settled = tr(
            "A whole epoch passes with no mistake, so after {n} updates the weights never change again.",
            n=state.updates,
        )
        return Explanation(tr("Converged"), join(settled, verdict(step.measures)), 2, [fire], [weights])
    caption = join(
        trn(
            "This epoch had {n} mistake, so another is needed.",
            "This epoch had {n} mistakes, so another is needed.",
            state.mistakes,
        ),
        tr("But the epochs have run out. If no line parts the classes, the mistakes never end.")
        if state.phase == "limit"
        else None,
    )
    return Explanation(tr("Epoch {n}", n=state.epoch), caption, 2, [RULE], [weights])


def fencing(step: Step[Fencing], job: Job, rest: int, line: Floats | None) -> Explanation:
    """`line` is the newest side, in the data's units."""
    state, names = step.state, job.data.classes
    side = r"h=\text{step}(w\cdot x+b)"
    if state.phase == "start" or line is None:
        caption = tr(
            "One unit can only draw a line, but several can make a fence. Whatever is outside every fence is called "
            "{name}.",
            name=names[rest],
        )
        return Explanation(tr("No fences yet"), caption, 5, [side])
    fence = state.fences[-1]
    m = len(fence.W)
    if state.phase == "side":
        caption = tr(
            "Of the lines that keep this group of {name} inside, this one shuts out the most other points: {count}. "
            "Still inside: {left}.",
            name=names[fence.label],
            count=state.count,
            left=state.left,
        )
        return Explanation(tr("Side {n}", n=m), caption, 6, [side], [f"w={tex(line[:-1])},\\ b={tex(line[-1])}"])
    if state.phase == "region":
        caption = tr(
            "An AND unit fires only when all its sides do. This convex region takes in {count} more of {name}, and "
            "leaves {left}.",
            name=names[fence.label],
            count=state.count,
            left=state.left,
        )
        return Explanation(tr("Region {n}", n=len(state.fences)), caption, 7, [AND], [rf"m={m},\ b={tex(0.5 - m)}"])
    joined = job.values["network"] == "any"
    how = (
        tr("An OR unit fires when any of its regions does, so the shape need not be convex.")
        if joined
        else tr("An AND of half-planes is always convex.")
    )
    symbols = r"\hat y=\text{step}(r_1+\ldots+r_k-0.5)" if joined else AND
    filled = f"k={len(state.fences)}" if joined else f"m={m}"
    return Explanation(tr("The result"), join(how, verdict(step.measures)), 7, [symbols], [filled])
