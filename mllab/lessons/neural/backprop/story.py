"""What the backpropagation lesson says at each step."""

from typing import assert_never

from mllab.lessonkit.lesson import Step
from mllab.lessonkit.neurons import OUTPUTS, SLOPES, along, weighted
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessonkit.trained import blown_up
from mllab.lessons.neural.backprop.about import Code, Settings
from mllab.lessons.neural.backprop.algorithm import Pass, Phase, State
from mllab.maths.activations import ACTIVATIONS
from mllab.scene.formula import Work, term, total
from mllab.scene.ties import Tie
from mllab.text import Words, apart, number, tex, tr, vector

PHASES: Phases = {
    Phase.START: (tr("The network"), Code.REPEAT),
    Phase.FORWARD: (tr("Forward"), Code.FORWARD),
    Phase.LOSS: (tr("Loss"), Code.LOSS),
    Phase.DELTA: (tr("Backward"), Code.OUTPUT_DELTA),
    Phase.GRADIENT: (tr("Gradient"), Code.GRADIENT),
    Phase.UPDATE: (tr("Update"), Code.UPDATE),
    Phase.ROUND: (tr("After an update"), Code.REPEAT),
    Phase.DIVERGED: (tr("Diverged"), Code.UPDATE),
    Phase.DONE: (tr("The result"), Code.REPEAT),
}
LOSS_FORMULA = r"L=\frac{1}{2}\sum_k(y_k-t_k)^2"
RULE = r"w\leftarrow w-\eta\,\partial L/\partial w"
DIGITS = 4


def name(column: int, j: int) -> str:
    return "xhy"[column] + "₁₂₃"[j]


def tell(step: Step[State], s: Settings) -> Telling:
    state, p = step.state, step.state.numbers
    _, layer, j, i = state.worked[-1] if state.worked else (None, 0, 0, 0)
    match state.phase:
        case Phase.START:
            caption = tr(
                "Every number here is yours to edit. A bias is a weight on an input that is always 1. There are {n} "
                "weights to learn.",
                n=sum(w.size for w in p.W),
            )
            return Telling(
                tr("The network"), caption, [r"z_j=b_j+\sum_i w_{ji}a_i,\quad a_j=g(z_j)"], [f"x={tex(p.a[0])}"]
            )
        case Phase.FORWARD:
            return _forward(p, layer, j, s)
        case Phase.LOSS:
            caption = tr(
                "The output misses its target by {error}. Half the square of the miss is the loss, so its slope is "
                "just the miss.",
                error=vector(p.a[2] - s.target[0], DIGITS),
            )
            return Telling(tr("Loss"), caption, [LOSS_FORMULA], [_loss(p, s)])
        case Phase.DELTA:
            return _delta(p, layer, j, s)
        case Phase.GRADIENT:
            return _gradient(p, layer, j, i)
        case Phase.UPDATE:
            return _update(state, layer, j, i, state.rate)
        case Phase.ROUND | Phase.DONE:
            return _round(step, s)
        case Phase.DIVERGED:
            return blown_up(p.loss, RULE, [rf"\eta={tex(state.rate)}"])
        case _:
            assert_never(state.phase)


def _forward(p: Pass, layer: int, j: int, s: Settings) -> Telling:
    w, z, a, own = p.W[layer][j], p.z[layer][j], p.a[layer + 1][j], name(layer + 1, j)
    caption = tr(
        "{name} weighs its inputs and adds its bias, which makes {z}. The activation turns that into {a}.",
        name=own,
        z=number(z, DIGITS),
        a=number(a, DIGITS),
    )
    weights = along(f"weights {layer}", j * len(w))
    products = weighted(w[1:], p.a[layer], lambda i: weights(i + 1), along(f"neurons {layer}"))
    work = [
        Work("z", products + term(w[0], tie=weights(0)), z, digits=DIGITS),
        r"a\approx 0"
        if s.activation == "sigmoid" and a < 1e-11  # the digits of so small an output are rounding's
        else Work("a", OUTPUTS[s.activation](term(z)), a, tie=Tie(f"neurons {layer + 1}", j), digits=DIGITS),
    ]
    return Telling(tr("Forward · {name}", name=own), caption, [r"z=\Sigma_i w_i a_i+b,\quad a=g(z)"], work)


def _loss(p: Pass, s: Settings) -> Work:
    misses = (term(y, tie=Tie("neurons 2", k)) - s.target[0][k] for k, y in enumerate(p.a[2]))
    return Work("L", total(miss**2 / 2 for miss in misses), p.loss, digits=DIGITS)


def _delta(p: Pass, layer: int, j: int, s: Settings) -> Telling:
    a, blame = term(p.a[layer + 1][j], tie=Tie(f"neurons {layer + 1}", j)), p.blame[layer][j]
    slope, (in_symbols, slope_at) = float(ACTIVATIONS[s.activation].slope(p.a[layer + 1][j])), SLOPES[s.activation]
    if layer:
        caption = tr(
            "δ says how the loss moves with this neuron's sum: its miss, {blame}, times the activation's slope, "
            "{slope}."
        )
        symbols, first = r"\delta=(y-t)\,g^{\prime}", Work("y-t", a - s.target[0][j], blame, digits=DIGITS)
    else:
        caption = tr(
            "A hidden neuron has no target. Each output's δ comes back along its weight, {blame} in all, and is scaled "
            "by the slope here, {slope}."
        )
        back = weighted(p.W[1][:, j + 1], p.delta[1], along("weights 1", j + 1, p.W[1].shape[1]), along("neurons 2"))
        symbols, first = r"\delta=(\Sigma_k w_k\delta_k)\,g^{\prime}", Work(r"\Sigma", back, blame, digits=DIGITS)
    work = [
        first,
        Work(r"g^{\prime}", slope_at(a), slope, digits=DIGITS),
        Work(r"\delta", term(blame) * slope, p.delta[layer][j], digits=DIGITS),
    ]
    return Telling(
        tr("Backward · {name}", name=name(layer + 1, j)),
        caption.with_values(blame=number(blame, DIGITS), slope=number(slope, DIGITS)),
        [rf"{symbols},\quad g^{{\prime}}={in_symbols}"],
        work,
        line=Code.OUTPUT_DELTA if layer else Code.HIDDEN_DELTA,
    )


def _which(layer: int, j: int, i: int) -> Words:
    return f"{name(layer, i - 1)} → {name(layer + 1, j)}" if i else tr("bias of {name}", name=name(layer + 1, j))


def _gradient(p: Pass, layer: int, j: int, i: int) -> Telling:
    source = term(p.a[layer][i - 1], tie=Tie(f"neurons {layer}", i - 1)) if i else term(1)
    caption = tr(
        "This weight moves the sum of {name} in proportion to its input, {a}. So its gradient is that neuron's δ times "
        "{a}.",
        name=name(layer + 1, j),
        a=number(source.value, DIGITS),
    )
    delta, tie = term(p.delta[layer][j], tie=Tie(f"neurons {layer + 1}", j)), Tie(f"gradient {layer}", (j, i))
    work = Work("", delta * source, p.gradient[layer][j, i], tie=tie, digits=DIGITS)
    return Telling(
        tr("Gradient · {name}", name=_which(layer, j, i)), caption, [r"\partial L/\partial w=\delta\,a"], [work]
    )


def _update(state: State, layer: int, j: int, i: int, rate: float) -> Telling:
    p = state.numbers
    old, gradient, new = p.W[layer][j, i], p.gradient[layer][j, i], state.stepped[layer][j, i]
    caption = (
        tr("The gradient is positive: a larger weight would raise the loss. So it goes down, from {old} to {new}."),
        tr("The gradient is negative: a larger weight would lower the loss. So it goes up, from {old} to {new}."),
        tr("The gradient is 0, so the weight stays at {old}."),
    )[int(gradient < 0) if gradient else 2].with_values(old=number(old, 5), new=number(new, 5))
    was, slope, now = (Tie(f"{key} {layer}", (j, i)) for key in ("weights", "gradient", "update"))
    work = Work("w", term(old, tie=was) - rate * term(gradient, tie=slope), new, tie=now, digits=DIGITS)
    return Telling(tr("Update · {name}", name=_which(layer, j, i)), caption, [RULE], [work])


def _round(step: Step[State], s: Settings) -> Telling:
    p, last = step.state.numbers, step.state.last
    old, new = apart(last.loss, p.loss)
    caption = tr(
        "With the new weights the output is {y}, for a target of {t}. The loss goes from {old} to {new}.",
        y=vector(p.a[2]),
        t=vector(s.target[0]),
        old=old,
        new=new,
    )
    layer = int(step.picked("weights 0", -1, p.W[0].size) < 0)
    i = step.picked(f"weights {layer}", 1, p.W[layer].size)
    moved = last.W[layer].flat[i] - step.state.rate * term(last.gradient[layer].flat[i])
    work = [Work("w", moved, p.W[layer].flat[i], tie=Tie(f"weights {layer}", i, pick=True), digits=DIGITS), _loss(p, s)]
    return Telling(tr("After update {n}", n=step.state.updates), caption, [RULE, LOSS_FORMULA], work)
