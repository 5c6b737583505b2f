"""A recurrent network: one small layer, used again at every step of a sequence."""

from collections.abc import Iterable, Iterator
from enum import StrEnum, auto

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.maths.activations import ACTIVATIONS
from mllab.maths.keys import key, same_as
from mllab.maths.layers import activate, concatenate, dense, passed_back, reshape, weight_gradient
from mllab.maths.training import Model, Signal, State, Tape, Training, Weights, with_walks

TANH = ACTIVATIONS["tanh"]


class Phase(StrEnum):
    START = auto()
    FORWARD = auto()
    BACKWARD = auto()
    UPDATE = auto()
    EPOCH = auto()
    DIVERGED = auto()
    DONE = auto()


class Recurrent(Model):
    def __init__(self, symbols: int, hidden: int, every_step: bool, bidirectional: bool = False) -> None:
        """It answers at every step, or only at the last: with a symbol, or with "none"."""
        self.symbols, self.hidden, self.every_step = symbols, hidden, every_step
        self.directions = ("forth", "back") if bidirectional else ("forth",)
        shapes = {"V": (hidden * len(self.directions), symbols + 1), "c": (symbols + 1,)}
        for layer in self.layers():
            shapes |= {f"W_{layer}": (hidden + symbols, hidden), f"b_{layer}": (hidden,)}
        self.shapes = shapes

    def layers(self) -> tuple[str, ...]:
        return self.directions

    def unroll(self, tape: Tape, w: Weights, xs: list[Signal], way: str) -> list[Signal]:
        """The state after each input. Every step uses the same weights, so their gradients add up."""
        h, states = Signal(np.zeros((len(xs[0].value), self.hidden))), []
        for x in xs:
            before, W, b = h, w[f"W_{way}"], w[f"b_{way}"]
            z = tape(dense, tape(concatenate, h, x), W, b, name=f"z {way}")
            states.append(h := tape(activate, z, g=TANH, name=way))
            h.value = same_as(h.value, next_state, before.value, x.value, W.value, b.value)
        return states

    def forward(self, tape: Tape, w: Weights, X: Ints) -> None:
        xs = [Signal(one_hot) for one_hot in np.eye(self.symbols)[X.T]]
        states = self.unroll(tape, w, xs, "forth")
        if "back" in self.directions:  # a second layer reads from the end, and so knows what is to come
            later = self.unroll(tape, w, xs[::-1], "back")[::-1]
            states = [tape(concatenate, *both) for both in zip(states, later, strict=True)]
        asked = states if self.every_step else states[-1:]
        H = tape(reshape, tape(concatenate, *asked), shape=(len(X), len(asked), -1), name="asked")
        tape(dense, H, w["V"], w["c"])

    def last_answer(self, theta: Floats, sequence: Ints, target: int) -> tuple[float, Tape]:
        """Backpropagation through time from the last answer alone, to see how far back its gradient reaches."""
        tape = self.run(theta, sequence[None])
        gradient = np.zeros_like(tape.output)
        loss, gradient[:, -1] = self.judge(tape.output[:, -1], np.array([target]))
        tape.backward(gradient)
        return loss, tape


@key("unit", core=(1, 1), edges=[([0.5], [1.0], [[0.2], [0.3]], [0.4])])
def next_state(h: Floats, x: Floats, W: Floats, b: Floats) -> Floats:
    """The state after one more input: tanh([h, x] W + b), where [h, x] is the two vectors end to end.

    W is (units + symbols) × units. Returns a number for each unit.
    """
    return np.tanh(np.concatenate([h, x], axis=-1) @ W + b)


def steps(training: Iterable[Training | None], letters: int) -> Iterator[State[Phase] | None]:
    """Follow one sequence forward and then back through time, and then train."""
    forward = [(Phase.FORWARD, (), t) for t in range(letters)]
    backward = [(Phase.BACKWARD, (), t) for t in reversed(range(letters))]
    return with_walks(training, Phase, before=forward + backward)


KEYS = (next_state, passed_back, weight_gradient)
