"""Activation functions: their shapes, what their slopes do through many layers, and softmax."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum, auto

import numpy as np

from mllab.arrays import Floats
from mllab.maths.activations import ACTIVATIONS, Activation, sigmoid, softmax
from mllab.maths.history import Round
from mllab.maths.keys import key

FUNCTIONS = {
    "step": Activation(lambda z: np.heaviside(z, 0), np.zeros_like),
    **{name: ACTIVATIONS[name] for name in ("sigmoid", "tanh", "relu")},
}
SMOOTH = ("sigmoid", "tanh", "relu")  # those that a gradient can pass


class Phase(StrEnum):
    CURVE = auto()
    LAYER = auto()
    SCALE = auto()
    EXPONENTIATE = auto()
    NORMALISE = auto()
    TEMPERATURE = auto()


@dataclass(frozen=True)
class State:
    phase: Phase
    at: int = 0  # the function, or the layer
    temperature: float = 1.0
    round: Round = ()


def chain(g: Activation, z: float, w: float, depth: int) -> tuple[Floats, Floats]:
    """One neuron in each layer: its output, and the factor that it puts on the gradient."""
    outputs = [g.apply(np.array(z))]
    for _ in range(depth - 1):
        outputs.append(g.apply(w * outputs[-1]))
    a = np.array(outputs)
    return a, g.slope(a) * np.where(np.arange(depth) > 0, w, 1)


@key("layer")
def gradients(factors: Floats) -> Floats:
    """The chain rule: how much each layer's output moves with z. Entry i is the product of factors[0 … i]."""
    return np.cumprod(factors)


def tempered(scores: Floats, temperature: float) -> tuple[Floats, Floats, Floats]:
    """The scaled scores, their exponentials and the probabilities."""
    scaled = (scores - scores.max()) / temperature  # taking off the largest changes nothing, but keeps exp in range
    return scaled, np.exp(scaled), softmax(scaled)


def tour(part: str, depth: int, temperature: float) -> Iterator[State]:
    if part in ("all", "curves"):
        yield from (State(Phase.CURVE, i) for i in range(len(FUNCTIONS)))
    if part in ("all", "depth"):
        yield from (State(Phase.LAYER, layer, round=(layer,)) for layer in range(1, depth + 1))
    if part in ("all", "softmax"):
        yield from (State(phase, 0, temperature) for phase in (Phase.SCALE, Phase.EXPONENTIATE, Phase.NORMALISE))
        yield from (State(Phase.TEMPERATURE, 0, temperature * factor) for factor in (3, 10, 0.5, 0.2))
        yield State(Phase.NORMALISE, 0, temperature)


KEYS = (sigmoid, gradients, softmax)
