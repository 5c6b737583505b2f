"""What the support vector machine's lesson says at each step."""

import numpy as np

from mllab.arrays import Floats
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Step
from mllab.lessonkit.supervised import verdict
from mllab.lessons.classification.svm.algorithm import TOLERANCE
from mllab.lessons.classification.svm.training import State
from mllab.maths.kernels import Kernel
from mllab.scene.frame import Explanation, Row, Table
from mllab.text import apart, join, tex, tr, trn, vector

DUAL = r"W=\sum_i\alpha_i-\frac{1}{2}\sum_{i,j}\alpha_i\alpha_jy_iy_j\,k(x_i,x_j)"
KERNELS = {
    "linear": r"k(x,z)=x\cdot z",
    "polynomial": r"k(x,z)=(\gamma\,x\cdot z+r)^p",
    "rbf": r"k(x,z)=\exp(-\gamma\Vert x-z\Vert^2)",
    "sigmoid": r"k(x,z)=\tanh(\gamma\,x\cdot z+r)",
}


def slack(state: State) -> Floats:
    """How far each point falls short of its margin, in units of half the margin."""
    short = state.y * (state.now.wanted - state.machine.bias)
    return np.where(short > TOLERANCE, short, 0)


def explain(step: Step[State], job: Job, kernel: Kernel, origin: Floats) -> Explanation:
    state, C = step.state, job.values["C"]
    first, second = (job.data.classes[c] for c in state.machine.classes)
    if state.phase == "start":
        caption = tr(
            "Each of the {count} points gets a multiplier α, from 0 to C: its pull on the border. Class {first} "
            "counts as +1 and {second} as −1.",
            count=len(state.rows),
            first=first,
            second=second,
        )
        settings = rf"C={tex(C)}" + ("" if kernel.name == "linear" else rf",\ \gamma={tex(kernel.gamma)}")
        return Explanation(tr("All multipliers at zero"), caption, 1, [DUAL, KERNELS[kernel.name]], [settings])
    if state.phase == "pair":
        return _pair(step, job, kernel, origin)
    if state.voting and len(state.solved) > 1:
        caption = join(
            tr("The {count} machines vote, and the class with most votes wins.", count=len(state.solved)),
            verdict(step.measures),
        )
        k = len(np.unique(job.y))
        return Explanation(tr("The vote"), caption, 5, [r"K(K-1)/2"], [rf"{k}\times {k - 1}/2={len(state.solved)}"])
    support, inside = np.flatnonzero(state.now.beta), int((slack(state) > 0).sum())
    caption = join(
        tr("No pair can raise W any further.")
        if state.now.violation <= TOLERANCE
        else tr("The limit on pairs has been reached."),
        tr("Only the {count} support vectors have α above 0, and only they shape the border.", count=len(support)),
        trn("{n} point falls short of its margin.", "{n} points fall short of their margins.", inside)
        if inside
        else None,
    )
    symbols, filled = _border(step, kernel, origin)
    table = _multipliers(state, job, support[np.argsort(np.abs(state.now.beta[support]), kind="stable")][:50].tolist())
    if state.voting:
        sign = tr("The sign of f gives the class.")
        return Explanation(tr("The trained machine"), join(sign, verdict(step.measures)), 5, symbols, filled, table)
    return Explanation(tr("{first} against {second}", first=first, second=second), caption, 4, symbols, filled, table)


def _border(step: Step[State], kernel: Kernel, origin: Floats) -> tuple[list[str], list[str]]:
    machine, margin = step.state.machine, step.measures.get("margin")
    widths = [] if margin is None else [rf"2/\Vert w\Vert=2/{tex(2 / margin)}={tex(margin)}"]
    if kernel.name != "linear":
        return [r"f(x)=\sum_i\alpha_iy_i\,k(x_i,x)+b"], [f"b={tex(machine.bias)}", *widths]
    w = machine.beta @ machine.vectors
    return [r"f(x)=w\cdot x+b,\quad w=\sum_i\alpha_iy_ix_i"], [
        rf"w={tex(w)},\ b={tex(machine.bias - w @ origin)}",
        *widths,
    ]


def _multipliers(state: State, job: Job, points: list[int]) -> Table:
    slacks = slack(state)
    rows = [
        Row(
            [vector(job.X[state.rows[i]], job.digits), abs(state.now.beta[i]), slacks[i]],
            int(job.y[state.rows[i]]),
            state.phase == "pair",
        )
        for i in points
    ]
    return Table(
        tr("The pair") if state.phase == "pair" else tr("Support vectors"), [tr("Position"), "α", tr("Slack")], rows
    )


def _pair(step: Step[State], job: Job, kernel: Kernel, origin: Floats) -> Explanation:
    state, now = step.state, step.state.now
    K = kernel(*[job.X[state.rows[list(now.pair)]] - origin] * 2)
    curvature = K[0, 0] + K[1, 1] - 2 * K[0, 1]
    difference = now.wanted[now.pair[0]] - now.wanted[now.pair[1]] + now.move * curvature  # as it was before the move
    clipped = any(abs(now.beta[i]) in (0, job.values["C"]) for i in now.pair)
    old, new = apart(step.before.dual, state.dual)
    passed = now.t - step.before.now.t - 1
    caption = join(
        trn("{n} pair goes by.", "{n} pairs go by.", passed) if passed else None,
        tr(
            "The ringed pair breaks the KKT conditions, and promises the most gain. Both multipliers move by {move}.",
            move=now.move,
        ),
        tr("One stops at 0 or C.") if clipped else None,
        tr("W rises from {old} to {new}.", old=old, new=new),
    )
    symbols = r"\delta=\frac{E_j-E_i}{k_{ii}+k_{jj}-2k_{ij}},\quad E=f(x)-y"
    filled = rf"\frac{{{tex(difference)}}}{{{tex(curvature)}}}" + (r"\to " if clipped else "=") + tex(now.move)
    return Explanation(
        tr("Pair {n}", n=now.t), caption, 3, [symbols], [filled], _multipliers(state, job, list(now.pair))
    )
