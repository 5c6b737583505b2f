"""Scaled dot-product attention, and a head that learns where to look."""

from collections.abc import Iterable, Iterator
from enum import StrEnum, auto

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.maths.activations import softmax
from mllab.maths.layers import blend, dense, dot_products, look_up, match, to_shares, weighted_sum
from mllab.maths.training import UNTRAINED, Model, Signal, State, Tape, Training, Weights, with_walks


class Phase(StrEnum):
    VECTORS = auto()
    SCORE = auto()
    SCALE = auto()
    SOFTMAX = auto()
    SUM = auto()
    START = auto()
    UPDATE = auto()
    EPOCH = auto()
    DIVERGED = auto()
    DONE = auto()


def attend(tape: Tape, Q: Signal, K: Signal, V: Signal, scaled: bool = True) -> Signal:
    """Each query gets a blend of the values, weighted by how well it matches their keys."""
    # Dot products grow with the root of the dimension, and large scores would saturate softmax.
    scale = K.value.shape[-1] ** -0.5 if scaled else 1.0
    scores = tape(dot_products, Q, K, scale=scale, name="scores")
    weights = tape(to_shares, scores, name="attention")
    return tape(weighted_sum, weights, V, name="blend")


class Head(Model):
    """Each place of the output has a query, and each symbol a value. All are 2-D, so that they can be drawn.

    A key belongs to a place of the input. Without `positions` it belongs to the symbol there.
    """

    def __init__(self, symbols: int, length: int, positions: bool, scaled: bool) -> None:
        self.positions, self.scaled = positions, scaled
        keys = length if positions else symbols
        self.shapes = {"Q": (length, 2), "K": (keys, 2), "V": (symbols, 2), "W": (2, symbols), "b": (symbols,)}

    def deviation(self, name: str, shape: tuple[int, ...]) -> float:
        return 0.0 if name == "b" else 0.5

    def forward(self, tape: Tape, w: Weights, X: Ints) -> None:
        places = np.indices(X.shape)[1]
        Q = tape(look_up, w["Q"], index=places, name="Q")
        K = tape(look_up, w["K"], index=places if self.positions else X, name="K")
        V = tape(look_up, w["V"], index=X, name="V")
        tape(dense, attend(tape, Q, K, V, self.scaled), w["W"], w["b"])


def source_of(task: str, length: int) -> Ints:
    """The place of the input that each place of the output should repeat. The head is never told."""
    places = np.arange(length)
    return {"reverse": places[::-1], "copy": places, "rotate": np.roll(places, -1)}[task]


def one_query(query: Floats, keys: Floats, values: Floats, scaled: bool) -> tuple[Floats, Floats, Floats]:
    """The scores, the weights and the blend."""
    tape = Tape()
    attend(tape, Signal(query[None]), Signal(keys), Signal(values), scaled)
    return tape.values("scores")[0][0], tape.values("attention")[0][0], tape.output[0]


def steps(items: int, training: Iterable[Training | None]) -> Iterator[State[Phase] | None]:
    """One query's way through so many items, if any; and then a head's training."""
    if items:
        yield State(Phase.VECTORS, (), UNTRAINED)
        yield from (State(Phase.SCORE, (), UNTRAINED, i) for i in range(items))
        yield State(Phase.SCALE, (), UNTRAINED)
        yield State(Phase.SOFTMAX, (), UNTRAINED)
        yield from (State(Phase.SUM, (), UNTRAINED, i) for i in range(items))
    yield from with_walks(training, Phase)


KEYS = (match, softmax, blend)
