"""What backpropagation asks: each number of the first pass, from those before it."""

import numpy as np

from mllab.lessonkit.asking import products, shown, term, tidy
from mllab.lessons.neural.backprop.about import Settings
from mllab.lessons.neural.backprop.algorithm import Phase, State
from mllab.lessons.neural.backprop.story import DIGITS, name
from mllab.maths.activations import ACTIVATIONS
from mllab.scene.frame import Blank, Plot, Question
from mllab.scene.question import blank
from mllab.text import Words, number, tr, vector

FUNCTIONS = {"sigmoid": "1 / (1 + exp(−z))", "tanh": "tanh z", "relu": "max(0, z)", "linear": "z"}
SLOPES = {"sigmoid": "a (1 − a)", "tanh": "1 − a²", "relu": "[a > 0]", "linear": "1"}

Posed = tuple[Words, Words, Blank]  # the prompt, the working and the blank


def ask(state: State, settings: Settings, plots: dict[str, Plot]) -> Question | None:
    if state.updates or not state.worked:
        return None
    ways = {
        Phase.FORWARD: _forward,
        Phase.LOSS: _loss,
        Phase.DELTA: _delta,
        Phase.GRADIENT: _gradient,
        Phase.UPDATE: _update,
    }
    posed = ways[state.phase](state, settings, *state.worked[-1][1:])
    return Question(posed[0], posed[1], plots, blanks=[posed[2]]) if posed else None


def _n(value: float) -> str:
    return number(value, DIGITS)


def _forward(state: State, settings: Settings, layer: int, j: int, i: int) -> Posed | None:
    p, g = state.numbers, settings.activation
    w, a = shown(p.W[layer][j], DIGITS), shown(p.a[layer], DIGITS)
    z = tidy(w[0] + w[1:] @ a, w)
    prompt = tr(
        "Neuron {name} has inputs {a}, weights {w} and bias {b}. What is its output {g}, where z is its weighted sum?",
        name=name(layer + 1, j),
        a=vector(a, DIGITS),
        w=vector(w[1:], DIGITS),
        b=_n(w[0]),
        g=f"a = {FUNCTIONS[g]}",
    )
    working = f"z = {_n(w[0])} + {products(w[1:], a, DIGITS)} = {_n(z)}"
    return prompt, working, blank("a", p.a[layer + 1][j], ACTIVATIONS[g].apply(np.array(z)).item())


def _loss(state: State, settings: Settings, layer: int, j: int, i: int) -> Posed | None:
    y, t = shown([state.numbers.a[2], np.array(settings.target[0])], DIGITS)
    prompt = tr(
        "The output is y = {y} and the target t = {t}. What is the loss, ½ Σ (y − t)²?",
        y=vector(y, DIGITS),
        t=vector(t, DIGITS),
    )
    working = "½ × (" + " + ".join(f"{term(e, DIGITS)}²" for e in y - t) + ")"
    return prompt, working, blank("L", state.numbers.loss, (y - t) @ (y - t) / 2)


def _delta(state: State, settings: Settings, layer: int, j: int, i: int) -> Posed | None:
    p, g = state.numbers, settings.activation
    a = float(shown(p.a[layer + 1][j], DIGITS))
    slope = {"sigmoid": a * (1 - a), "tanh": 1 - a * a, "relu": float(a > 0), "linear": 1.0}[g]
    if not np.isclose(slope * p.blame[layer][j], p.delta[layer][j], rtol=0.02, atol=0):
        return None  # so saturated that the rounded output says nothing of the slope
    given = {"name": name(layer + 1, j), "a": _n(a), "slope": SLOPES[g]}
    if layer:
        t = float(shown(settings.target[0][j], DIGITS))
        prompt = tr(
            "Output {name} is a = {a}, and its target is t = {t}. What is δ = g′ × (a − t), where g′ = {slope}?",
            t=_n(t),
            **given,
        )
        blame, parts = a - t, f"{_n(a)} − {term(t, DIGITS)}"
    else:
        w, deltas = shown([p.W[1][:, j + 1], p.delta[1]], DIGITS)
        prompt = tr(
            "Neuron {name} has output a = {a}. Its weights to the outputs are {w}, and their δ are {deltas}. What is "
            "its own δ = g′ × Σ w δ, where g′ = {slope}?",
            w=vector(w, DIGITS),
            deltas=vector(deltas, DIGITS),
            **given,
        )
        blame, parts = w @ deltas, products(w, deltas, DIGITS)
    return prompt, f"δ = {_n(slope)} × ({parts})", blank("δ", p.delta[layer][j], slope * blame)


def _weight(layer: int, j: int, i: int) -> Words:
    if not i:
        return tr("the bias of {name}", name=name(layer + 1, j))
    return tr("the weight from {source} to {name}", source=name(layer, i - 1), name=name(layer + 1, j))


def _gradient(state: State, settings: Settings, layer: int, j: int, i: int) -> Posed | None:
    p = state.numbers
    if not i or p.a[layer][i - 1] == 1:
        return None  # the gradient is δ, which is on screen
    delta, a = shown([p.delta[layer][j], p.a[layer][i - 1]], DIGITS)
    prompt = tr(
        "What is the gradient of the loss for {weight}? Its input is {a}, and its neuron has δ = {delta}.",
        weight=_weight(layer, j, i),
        a=_n(a),
        delta=_n(delta),
    )
    return (
        prompt,
        f"∂L/∂w = {term(delta, DIGITS)} × {term(a, DIGITS)}",
        blank("∂L/∂w", p.gradient[layer][j, i], delta * a),
    )


def _update(state: State, settings: Settings, layer: int, j: int, i: int) -> Posed | None:
    p = state.numbers
    w, gradient, rate = shown([p.W[layer][j, i], p.gradient[layer][j, i], state.rate], DIGITS)
    if abs(rate * gradient) <= 1e-4 * abs(w):
        return None
    prompt = tr(
        "Update {weight} by gradient descent. It is {w}, its gradient is {gradient}, and the learning rate is {rate}.",
        weight=_weight(layer, j, i),
        w=_n(w),
        gradient=_n(gradient),
        rate=_n(rate),
    )
    working = f"w = {_n(w)} − {_n(rate)} × {term(gradient, DIGITS)}"
    return prompt, working, blank("w", state.stepped[layer][j, i], tidy(w - rate * gradient, w), w)
