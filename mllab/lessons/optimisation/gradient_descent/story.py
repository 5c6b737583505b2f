"""The captions of gradient descent."""

import numpy as np

from mllab.lessons.optimisation.gradient_descent.algorithm import State
from mllab.lessons.optimisation.gradient_descent.choosing import curvatures
from mllab.lessons.optimisation.landscape import Landscape
from mllab.maths.optimisers import Adam, Momentum
from mllab.scene.frame import Explanation
from mllab.text import Words, apart, join, percent, tex, tr, vector


def start(state: State, digits: int) -> Explanation:
    if state.value == np.inf:
        return undefined(state, digits)
    caption = tr(
        "The descent starts at {where}, where f is {value}, with learning rate {rate}. It cannot see the map, only the "
        "slope underfoot. Drag the start to move it.",
        where=vector(state.x, digits),
        value=state.value,
        rate=state.rule.rate,
    )
    return Explanation(
        tr("The start"), caption, 1, [r"x\leftarrow x_0"], [f"f{tex(state.x, digits)}={tex(state.value)}"]
    )


def slope(state: State) -> Explanation:
    g = state.gradient
    caption = tr(
        "The gradient points straight uphill, across the contours, with slope {slope}. So −g is the steepest way down, "
        "but need not aim at the minimum.",
        slope=np.hypot(*g),
    )
    symbols = r"g=\nabla f=\left(\frac{\partial f}{\partial x},\frac{\partial f}{\partial y}\right)"
    return Explanation(
        tr("Iteration {t} · the gradient", t=state.t),
        caption if g.any() else tr("The ground is level here, so the gradient points nowhere."),
        3,
        [symbols],
        [f"g={tex(g)}"],
    )


def move(state: State, value_before: float) -> Explanation:
    rule, g, step = state.rule, state.gradient, state.x - state.trail[-2]
    length = np.hypot(*step)
    if isinstance(rule, Adam):
        how = tr(
            "Adam divides the mean gradient by its usual size on each axis, so each coordinate moves by about {rate} "
            "at most, however steep the ground.",
            rate=rule.rate,
        )
        symbols = [
            r"m\leftarrow\beta m+(1-\beta)g",
            r"v\leftarrow 0.999v+0.001g^2",
            r"x\leftarrow x-\eta\,\hat{m}/\sqrt{\hat{v}}",
        ]
        filled = [rf"\Delta x=-{tex(rule.rate)}\times{tex(-step / rule.rate)}"]
    elif isinstance(rule, Momentum):
        how = tr(
            "The point repeats {share} of its last step, and adds one against the gradient. Together they carry it "
            "{length}.",
            share=percent(rule.beta),
            length=length,
        )
        symbols = [r"v\leftarrow\beta v+g,\quad x\leftarrow x-\eta v"]
        filled = [rf"\Delta x=-{tex(rule.rate)}\times{tex(np.asarray(rule.velocity))}"]
    else:
        how = tr("The point steps against the gradient, by the rate times the slope: {length}.", length=length)
        symbols, filled = [r"x\leftarrow x-\eta\,g"], [rf"\Delta x=-{tex(rule.rate)}\times{tex(g)}"]
    return Explanation(
        tr("Iteration {t} · move", t=state.t), join(how, _outcome(state, value_before)), 4, symbols, filled
    )


def _outcome(state: State, before: float) -> Words:
    if state.value == np.inf:
        return tr("f is undefined here.")
    old, new = apart(before, state.value)
    if old == new:
        return tr("f stays at {value}.", value=new)
    if state.value < before:
        return tr("f falls from {old} to {new}.", old=old, new=new)
    return tr("It overshoots, and f rises from {old} to {new}.", old=old, new=new)


def undefined(state: State, digits: int) -> Explanation:
    caption = tr(
        "f is undefined at or right beside {where}, so there is no gradient to follow.", where=vector(state.x, digits)
    )
    return Explanation(tr("No gradient"), caption, 3, [r"g=\nabla f(x)"])


def diverged(state: State, land: Landscape) -> Explanation:
    rule, bend = state.rule, curvatures(land, state.trail[0][None])[0, 1]
    if state.value < np.inf and state.value == state.tally.value:
        caption = tr("The point has run far off the map and f is still falling, so f may have no minimum.")
        return Explanation(tr("Diverged"), caption, 4, [r"f\to-\infty"], [f"f={tex(state.value)}"])
    caption = tr(
        "With rate {rate}, the steps overshoot by more and more. After {t} of them the point is far off the map.",
        rate=rule.rate,
        t=state.t,
    )
    if isinstance(rule, Adam) or not bend > 0:
        return Explanation(tr("Diverged"), caption, 4, [r"\Vert x\Vert\to\infty"], [f"x={tex(state.x)}"])
    room, symbols = (
        (2 + 2 * rule.beta, r"\eta<2(1+\beta)/\lambda") if isinstance(rule, Momentum) else (2, r"\eta<2/\lambda")
    )
    bound = tr("The curvature λ at the start is {bend}, which allows a rate below {most}.", bend=bend, most=room / bend)
    if rule.rate < room / bend:  # it went wrong on sharper ground further on
        return Explanation(tr("Diverged"), caption, 4, [symbols], [rf"\eta={tex(rule.rate)}"])
    return Explanation(
        tr("Diverged"),
        join(caption, bound),
        4,
        [symbols],
        [rf"{tex(rule.rate)}>{tex(room)}/{tex(bend)}={tex(room / bend)}"],
    )


def why_it_stopped(state: State, land: Landscape) -> Words:
    if state.phase == "limit":
        return tr("The iterations ran out with the slope at {slope}.", slope=np.hypot(*state.gradient))
    least, most = curvatures(land, state.x[None])[0]
    if least < -1e-3 * abs(most):
        return tr("The ground is level here, but falls away to one side: this is a saddle or a peak.")
    if len(land.heights) and state.value > land.heights.min() + 1e-3 * (np.median(land.heights) - land.heights.min()):
        return tr("The ground is level here, but lower elsewhere: the descent is trapped.")
    return tr("The ground is level here, so the descent has come to rest.")
