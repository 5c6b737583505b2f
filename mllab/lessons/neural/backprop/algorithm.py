"""Backpropagation on one example, one number at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum, auto

import numpy as np

from mllab.arrays import Floats
from mllab.maths.activations import Activation
from mllab.maths.history import Round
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


class Phase(StrEnum):
    START = auto()
    FORWARD = auto()
    LOSS = auto()
    DELTA = auto()
    GRADIENT = auto()
    UPDATE = auto()
    ROUND = auto()
    DIVERGED = auto()
    DONE = auto()


Item = tuple[Phase, int, int, int]  # the phase, layer, neuron and input (0 for the bias)


def by_hand(W: tuple[Floats, ...]) -> list[Item]:
    """The order in which a person works through a pass: each number needs only those before it."""
    neurons = [(layer, j) for layer, w in enumerate(W) for j in range(len(w))]
    backwards = sorted(neurons, key=lambda neuron: -neuron[0])
    weights = [(layer, j, i) for layer, j in backwards for i in range(W[layer].shape[1])]
    return [
        *((Phase.FORWARD, layer, j, 0) for layer, j in neurons),
        (Phase.LOSS, 1, 0, 0),
        *((Phase.DELTA, layer, j, 0) for layer, j in backwards),
        *((phase, *weight) for phase in (Phase.GRADIENT, Phase.UPDATE) for weight in weights),
    ]


@dataclass(frozen=True)
class State:
    phase: Phase
    round: Round
    updates: int
    numbers: Pass
    last: Pass  # that led to these weights
    stepped: tuple[Floats, ...]  # the weights after the next update
    worked: tuple[Item, ...] = ()


def learn(W: tuple[Floats, ...], x: Floats, target: Floats, g: Activation, rate: float, rounds: int) -> Iterator[State]:
    first = last = now = both_ways(W, x, target, g)
    items = tuple(by_hand(W))
    for n in range(rounds + 1):
        W = tuple(w - rate * dw for w, dw in zip(now.W, now.gradient, strict=True))
        if n == 0:
            yield State(Phase.START, (), n, now, last, W)
            yield from (State(item[0], (1,), n, now, last, W, items[: i + 1]) for i, item in enumerate(items))
        elif has_diverged(now.loss, first.loss, np.concatenate(now.W, axis=None)):
            yield State(Phase.DIVERGED, (n,), n, now, last, W, items)
            return
        else:
            yield State(Phase.ROUND if n < rounds else Phase.DONE, (n,), n, now, last, W, items)
        last, now = now, both_ways(W, x, target, g)
