"""What the backpropagation lesson says at each step."""

import numpy as np

from mllab.arrays import Floats
from mllab.lessonkit.lesson import Step
from mllab.lessonkit.parameters import Values
from mllab.lessonkit.trained import blown_up
from mllab.lessons.neural.backprop.algorithm import Pass, State
from mllab.maths.activations import ACTIVATIONS
from mllab.scene.frame import Explanation
from mllab.text import apart, factor, number, tex, tr, vector

LOSS_FORMULA = r"L=\frac{1}{2}\sum_k(y_k-t_k)^2"
SLOPES = {"sigmoid": "a(1-a)", "tanh": "1-a^2", "relu": "[z>0]", "linear": "1"}
DIGITS = 4


def name(column: int, j: int) -> str:
    return "xhy"[column] + "₁₂₃"[j]


def _n(value: float) -> str:
    return factor(value, DIGITS)


def _products(a: Floats, b: Floats) -> list[str]:
    return [rf"{_n(u)}{{\times}}{_n(v)}" for u, v in zip(a, b, strict=True)]


def _sum(left: str, terms: list[str], total: float) -> list[str]:
    """Two terms to a line."""
    lines = ["+".join(terms[i : i + 2]) for i in range(0, len(terms), 2)]
    lines = [f"{left}={lines[0]}", *(rf"\quad+{line}" for line in lines[1:])]
    return [*lines[:-1], f"{lines[-1]}={tex(total, DIGITS)}"]


def explain(step: Step[State], values: Values) -> Explanation:
    state, p = step.state, step.state.numbers
    if state.phase == "start":
        caption = tr(
            "Every number here is yours to edit. A bias is a weight on an input that is always 1. There are {n} "
            "weights to learn.",
            n=sum(w.size for w in p.W),
        )
        return Explanation(
            tr("The network"), caption, 1, [r"z_j=b_j+\sum_i w_{ji}a_i,\quad a_j=g(z_j)"], [f"x={tex(p.a[0])}"]
        )
    if state.phase == "diverged":
        return blown_up(p.loss, values["rate"], 7)
    if state.round:
        old, new = apart(step.before.numbers.loss, p.loss)
        caption = tr(
            "With the new weights the output is {y}, for a target of {t}. The loss goes from {old} to {new}.",
            y=vector(p.a[2]),
            t=vector(values["target"][0]),
            old=old,
            new=new,
        )
        return Explanation(
            tr("After update {n}", n=state.round), caption, 1, [LOSS_FORMULA], [f"L={tex(p.loss, DIGITS)}"]
        )
    _, layer, j, i = state.worked[-1]
    if state.phase in ("gradient", "update"):
        return _weight(state, layer, j, i, values["rate"])
    if state.phase == "delta":
        return _delta(p, layer, j, values)
    if state.phase == "loss":
        errors = p.a[2] - values["target"][0]
        caption = tr(
            "The output misses its target by {error}. Half the square of the miss is the loss, so its slope is just "
            "the miss.",
            error=vector(errors, DIGITS),
        )
        terms = [
            rf"\frac{{1}}{{2}}{_n(error)}^2" if "times" not in tex(error) else tex(error**2 / 2) for error in errors
        ]
        return Explanation(tr("Loss"), caption, 3, [LOSS_FORMULA], _sum("L", terms, p.loss))
    w, z, a = p.W[layer][j], p.z[layer][j], p.a[layer + 1][j]
    caption = tr(
        "{name} weighs its inputs and adds its bias, which makes {z}. The activation turns that into {a}.",
        name=name(layer + 1, j),
        z=number(z, DIGITS),
        a=number(a, DIGITS),
    )
    filled = [
        *_sum("z", [tex(w[0], DIGITS), *_products(w[1:], p.a[layer])], z),
        f"a=g({tex(z, DIGITS)})={tex(a, DIGITS)}",
    ]
    return Explanation(
        tr("Forward · {name}", name=name(layer + 1, j)), caption, 2, [r"z=b+\Sigma_i w_i a_i,\quad a=g(z)"], filled
    )


def _delta(p: Pass, layer: int, j: int, values: Values) -> Explanation:
    a, blame, delta = p.a[layer + 1][j], p.blame[layer][j], p.delta[layer][j]
    slope = float(ACTIVATIONS[values["activation"]].slope(a))
    if layer:
        caption = tr(
            "δ says how the loss moves with this neuron's sum: its miss, {blame}, times the activation's slope, "
            "{slope}."
        )
        symbols, first = (
            r"\delta=(y-t)\,g^{\prime}",
            _sum("y-t", [f"{tex(a, DIGITS)}-{_n(values['target'][0][j])}"], blame),
        )
    else:
        caption = tr(
            "A hidden neuron has no target. Each output's δ comes back along its weight, {blame} in all, and is scaled "
            "by the slope here, {slope}."
        )
        symbols, first = (
            r"\delta=(\Sigma_k w_k\delta_k)\,g^{\prime}",
            _sum(r"\Sigma", _products(p.W[1][:, j + 1], p.delta[1]), blame),
        )
    return Explanation(
        tr("Backward · {name}", name=name(layer + 1, j)),
        caption.with_values(blame=number(blame, DIGITS), slope=number(slope, DIGITS)),
        5 - layer,
        [rf"{symbols},\quad g^{{\prime}}={SLOPES[values['activation']]}"],
        [*first, *_sum(r"\delta", _products(np.array([blame]), np.array([slope])), delta)],
    )


def _weight(state: State, layer: int, j: int, i: int, rate: float) -> Explanation:
    p, to = state.numbers, name(layer + 1, j)
    source, delta, gradient = [1.0, *p.a[layer]][i], p.delta[layer][j], p.gradient[layer][j, i]
    which = f"{name(layer, i - 1)} → {to}" if i else tr("bias of {name}", name=to)
    if state.phase == "gradient":
        caption = tr(
            "This weight moves the sum of {name} in proportion to its input, {a}. So its gradient is that neuron's δ "
            "times {a}.",
            name=to,
            a=number(source, DIGITS),
        )
        filled = rf"{_n(delta)}\times{_n(source)}={tex(gradient, DIGITS)}"
        return Explanation(
            tr("Gradient · {name}", name=which), caption, 6, [r"\partial L/\partial w=\delta\,a"], [filled]
        )
    old, new = p.W[layer][j, i], state.stepped[layer][j, i]
    caption = (
        tr("The gradient is positive: a larger weight would raise the loss. So it goes down, from {old} to {new}."),
        tr("The gradient is negative: a larger weight would lower the loss. So it goes up, from {old} to {new}."),
        tr("The gradient is 0, so the weight stays at {old}."),
    )[int(gradient < 0) if gradient else 2].with_values(old=number(old, 5), new=number(new, 5))
    filled = rf"{tex(old, DIGITS)}-{tex(rate)}\times{_n(gradient)}={tex(new, DIGITS)}"
    return Explanation(
        tr("Update · {name}", name=which), caption, 7, [r"w\leftarrow w-\eta\,\partial L/\partial w"], [filled]
    )
