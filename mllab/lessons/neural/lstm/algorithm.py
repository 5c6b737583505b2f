"""Long short-term memory: a recurrent network whose gates guard a cell state."""

from collections.abc import Iterable, Iterator
from enum import StrEnum, auto

import numpy as np

from mllab.arrays import Floats, Rng
from mllab.lessons.neural.rnn.algorithm import TANH, Recurrent
from mllab.maths.activations import ACTIVATIONS, sigmoid
from mllab.maths.keys import key, same_as
from mllab.maths.layers import activate, add, concatenate, dense, multiply
from mllab.maths.training import Signal, State, Tape, Training, Weights, with_walks

SIGMOID = ACTIVATIONS["sigmoid"]
GATES = {"f": SIGMOID, "i": SIGMOID, "g": TANH, "o": SIGMOID}  # forget, input, the candidate, output


class Phase(StrEnum):
    START = auto()
    UPDATE = auto()
    EPOCH = auto()
    DIVERGED = auto()
    FORGET = auto()
    INPUT = auto()
    CELL = auto()
    OUTPUT = auto()
    LETTER = auto()  # those four at once
    DONE = auto()


PARTS = (Phase.FORGET, Phase.INPUT, Phase.CELL, Phase.OUTPUT)


class Lstm(Recurrent):
    def __init__(self, symbols: int, hidden: int, every_step: bool, forget_bias: float) -> None:
        super().__init__(symbols, hidden, every_step)
        self.forget_bias = forget_bias

    def layers(self) -> tuple[str, ...]:
        return tuple(GATES)

    def random_weights(self, rng: Rng) -> Floats:
        """It starts out keeping much and admitting little, so that the first gradients reach far back."""
        theta = super().random_weights(rng)
        w = self.weights(theta)
        w["b_f"][:], w["b_i"][:] = self.forget_bias, -max(self.forget_bias, 0)
        return theta

    def unroll(self, tape: Tape, w: Weights, xs: list[Signal], way: str) -> list[Signal]:
        h, c = (Signal(np.zeros((len(xs[0].value), self.hidden))) for _ in "hc")
        states = []
        for x in xs:
            seen = tape(concatenate, h, x)
            z = {gate: tape(dense, seen, w[f"W_{gate}"], w[f"b_{gate}"], name=f"z {gate}") for gate in GATES}
            f, i, g, o = (tape(activate, z[gate], g=squash, name=gate) for gate, squash in GATES.items())
            # No weight matrix stands between one c and the next: while f is near 1, nothing fades.
            old, c = c, tape(add, tape(multiply, f, c), tape(multiply, i, g), name="c")
            c.value = same_as(c.value, next_cell, old.value, f.value, i.value, g.value)
            states.append(h := tape(multiply, o, tape(activate, c, g=TANH), name=way))
            h.value = same_as(h.value, next_output, c.value, o.value)
        return states


@key("example", "unit")
def next_cell(c: Floats, f: Floats, i: Floats, g: Floats) -> Floats:
    """The new cell state: f · c + i · g, cell by cell. All four, and the result, are examples × units.

    c is the old state, f the forget gate, i the input gate, and g the candidate.
    """
    return f * c + i * g


@key("example", "unit")
def next_output(c: Floats, o: Floats) -> Floats:
    """The hidden state: o · tanh(c), cell by cell. The cell state c and the output gate o are examples × units."""
    return o * np.tanh(c)


def steps(training: Iterable[Training | None], letters: int) -> Iterator[State[Phase] | None]:
    """Train, and then read a sequence, gate by gate."""
    reading = [(part, (t,), t) for t in range(1, letters + 1) for part in (*PARTS, Phase.LETTER)]
    return with_walks(training, Phase, after=reading)


KEYS = (sigmoid, next_cell, next_output)
