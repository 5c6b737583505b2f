"""A deep network, with and without shortcuts. One addition is all that differs."""

from collections.abc import Iterable, Iterator
from enum import StrEnum, auto

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.maths.activations import Activation
from mllab.maths.keys import key, same_as
from mllab.maths.layers import activate, add, affine, dense, passed_back
from mllab.maths.training import Model, Signal, State, Tape, Training, Weights, with_walks


class Phase(StrEnum):
    START = auto()
    FORWARD = auto()
    BACKWARD = auto()
    UPDATE = auto()
    EPOCH = auto()
    DIVERGED = auto()
    DONE = auto()


class Deep(Model):
    def __init__(self, sizes: tuple[int, int, int], depth: int, g: Activation, gain: float, shortcuts: bool) -> None:
        """`sizes` are those of the input, of every hidden layer, and of the output."""
        self.depth, self.g, self.gain, self.shortcuts = depth, g, gain, shortcuts
        inputs, width, classes = sizes
        shapes = {"W_in": (inputs, width), "b_in": (width,), "W_out": (width, classes), "b_out": (classes,)}
        for i in range(depth):
            shapes |= {f"W{i}": (width, width), f"b{i}": (width,)}
        self.shapes = shapes

    def deviation(self, name: str, shape: tuple[int, ...]) -> float:
        return self.gain * super().deviation(name, shape)

    def forward(self, tape: Tape, w: Weights, X: Floats) -> None:
        h = tape(dense, Signal(X), w["W_in"], w["b_in"], name="h")
        for i in range(self.depth):
            z = tape(dense, h, w[f"W{i}"], w[f"b{i}"], name="z")
            if self.shortcuts:
                before, change = h, tape(activate, z, g=self.g)
                h = tape(add, before, change, name="h")
                h.value = same_as(h.value, with_shortcut, before.value, change.value)
            else:
                h = tape(activate, z, g=self.g, name="h")  # F(h)
        tape(dense, h, w["W_out"], w["b_out"])

    def profile(self, theta: Floats, X: Floats, y: Ints) -> tuple[Floats, Floats]:
        """At each layer, how much the signal varies between points, and the size of the gradient."""
        tape = self.trace(theta, X, y)[1]
        signal = np.sqrt(np.var(tape.values("h"), axis=1).mean(axis=1))
        return signal, np.linalg.norm(tape.gradients("h"), axis=2).sum(axis=1)


@key("example", "unit")
def with_shortcut(h: Floats, change: Floats) -> Floats:
    """A residual block's output, from its input h and its layer's output F(h). All are examples × units."""
    return h + change


def steps(training: Iterable[Training | None]) -> Iterator[State[Phase] | None]:
    """Follow the signal forward and the gradient back, and then train."""
    return with_walks(training, Phase, before=[(Phase.FORWARD, (), 0), (Phase.BACKWARD, (), 0)])


KEYS = (affine, with_shortcut, passed_back)
