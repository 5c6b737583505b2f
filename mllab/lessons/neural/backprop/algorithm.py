"""Backpropagation on one example, one number at a time."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mllab.arrays import Floats
from mllab.maths.activations import Activation
from mllab.maths.layers import activate, dense
from mllab.maths.training import Signal, Tape, has_diverged


@dataclass(frozen=True)
class Pass:
    """Every number of one forward and backward pass. Layer 0 is the hidden one, and layer 1 the output."""

    W: tuple[Floats, ...]  # a row for each neuron, with its bias first
    a: tuple[Floats, ...]  # the input, and then each layer's outputs
    z: tuple[Floats, ...]
    loss: float
    blame: tuple[Floats, ...]  # ∂L/∂a
    delta: tuple[Floats, ...]  # ∂L/∂z = g′(z) · ∂L/∂a
    gradient: tuple[Floats, ...]  # ∂L/∂w = δ · the weight's input


def both_ways(W: tuple[Floats, ...], x: Floats, target: Floats, g: Activation) -> Pass:
    tape, a = Tape(), Signal(x)
    weights = [(Signal(layer[:, 1:].T), Signal(layer[:, 0])) for layer in W]
    for w, b in weights:
        a = tape(activate, tape(dense, a, w, b, name="z"), g=g, name="a")
    error = a.value - target
    tape.backward(error)  # the slope of ½ Σ (y − t)²
    return Pass(
        W,
        (x, *tape.values("a")),
        tuple(tape.values("z")),
        float(error @ error / 2),
        tuple(tape.gradients("a")),
        tuple(tape.gradients("z")),
        tuple(np.column_stack([b.blame, w.blame.T]) for w, b in weights),
    )


Item = tuple[str, int, int, int]  # the phase, layer, neuron and input (0 for the bias)


def by_hand(W: tuple[Floats, ...]) -> list[Item]:
    """The order in which a person works through a pass: each number needs only those before it."""
    neurons = [(layer, j) for layer, w in enumerate(W) for j in range(len(w))]
    backwards = sorted(neurons, key=lambda neuron: -neuron[0])
    weights = [(layer, j, i) for layer, j in backwards for i in range(W[layer].shape[1])]
    return [
        *(("forward", layer, j, 0) for layer, j in neurons),
        ("loss", 1, 0, 0),
        *(("delta", layer, j, 0) for layer, j in backwards),
        *((phase, *weight) for phase in ("gradient", "update") for weight in weights),
    ]


@dataclass(frozen=True)
class State:
    phase: str  # start, forward, loss, delta, gradient, update, round, done or diverged
    round: int
    numbers: Pass
    stepped: tuple[Floats, ...]  # the weights after this round's update
    worked: tuple[Item, ...] = ()


def learn(W: tuple[Floats, ...], x: Floats, target: Floats, g: Activation, rate: float, rounds: int) -> Iterator[State]:
    first = now = both_ways(W, x, target, g)
    for n in range(rounds + 1):
        W = tuple(w - rate * dw for w, dw in zip(now.W, now.gradient, strict=True))
        items = tuple(by_hand(W))
        if n == 0:
            yield State("start", 0, now, W)
            yield from (State(item[0], 0, now, W, items[: i + 1]) for i, item in enumerate(items))
        elif has_diverged(now.loss, first.loss, np.concatenate(now.W, axis=None)):
            yield State("diverged", n, now, W, items)
            return
        else:
            yield State("round" if n < rounds else "done", n, now, W, items)
        now = both_ways(W, x, target, g)
