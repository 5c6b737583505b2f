"""Backpropagation on one example, one number at a time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import StrEnum, auto

import numpy as np

from mllab.arrays import Floats
from mllab.maths.activations import Activation
from mllab.maths.history import Round
from mllab.maths.layers import activate, affine, dense, passed_back, weight_gradient
from mllab.maths.optimisers import downhill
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
    rate: float  # of the update that is worked
    worked: tuple[Item, ...] = ()


def descended(numbers: Pass, rate: float) -> tuple[Floats, ...]:
    return tuple(w + downhill(dw, rate) for w, dw in zip(numbers.W, numbers.gradient, strict=True))


def learn(
    W: tuple[Floats, ...], x: Floats, target: Floats, g: Activation, rate_now: Callable[[], float], rounds: int
) -> Iterator[State]:
    """The rate may change between updates, but one update uses one rate for all its weights."""
    first = now = both_ways(W, x, target, g)
    items, rate = tuple(by_hand(W)), rate_now()
    yield State(Phase.START, (), 0, now, now, descended(now, rate), rate)
    for i, (phase, *_) in enumerate(items):
        rate = rate if phase is items[i - 1][0] is Phase.UPDATE else rate_now()
        yield State(phase, (1,), 0, now, now, descended(now, rate), rate, items[: i + 1])

    for n in range(1, rounds + 1):
        rate = rate if n == 1 else rate_now()
        last, now = now, both_ways(descended(now, rate), x, target, g)
        diverged = has_diverged(now.loss, first.loss, np.concatenate(now.W, axis=None))
        phase = Phase.DIVERGED if diverged else Phase.ROUND if n < rounds else Phase.DONE
        yield State(phase, (n,), n, now, last, descended(now, rate), rate, items)
        if diverged:
            return


KEYS = (affine, passed_back, weight_gradient, downhill)
