"""An autoencoder: a network that learns to copy its input through a narrow code."""

from collections.abc import Iterable, Iterator
from enum import StrEnum, auto

import numpy as np

from mllab.arrays import Floats, Rng
from mllab.maths.activations import ACTIVATIONS
from mllab.maths.keys import key
from mllab.maths.layers import activate, affine, dense, passed_back
from mllab.maths.training import Model, Signal, State, Tape, Training, Weights, with_walks


class Phase(StrEnum):
    START = auto()
    UPDATE = auto()
    EPOCH = auto()
    DIVERGED = auto()
    ENCODE = auto()
    DECODE = auto()
    COMPARE = auto()
    DONE = auto()


class Autoencoder(Model):
    """Each half has one hidden layer. With none, the network is linear, and can do no better than PCA."""

    def __init__(self, inputs: int, hidden: int, code: int, noise: float, rng: Rng) -> None:
        self.hidden, self.noise, self.rng = hidden, noise, rng
        shapes: dict[str, tuple[int, ...]] = {}
        for half, first, last in (("encoder", inputs, code), ("decoder", code, inputs)):
            if hidden:
                shapes |= {f"{half} U": (first, hidden), f"{half} c": (hidden,)}
            shapes |= {f"{half} W": (hidden or first, last), f"{half} b": (last,)}
        self.shapes = shapes

    def half(self, tape: Tape, w: Weights, name: str, x: Signal) -> Signal:
        if self.hidden:
            x = tape(activate, tape(dense, x, w[f"{name} U"], w[f"{name} c"]), g=ACTIVATIONS["tanh"])
        tape.named[f"{name} input"].append(x)  # of its last layer
        return tape(dense, x, w[f"{name} W"], w[f"{name} b"], name=name)

    def forward(self, tape: Tape, w: Weights, X: Floats) -> None:
        self.half(tape, w, "decoder", self.half(tape, w, "encoder", Signal(X)))

    def decode(self, theta: Floats, codes: Floats) -> Tape:
        """The second half alone. It makes a picture of any code, even one that no input has."""
        tape = Tape()
        self.half(tape, {name: Signal(w) for name, w in self.weights(theta).items()}, "decoder", Signal(codes))
        return tape

    def judge(self, scores: Floats, y: Floats) -> tuple[float, Floats]:
        return reconstruction_loss(scores, y)

    def backward(self, theta: Floats, X: Floats, y: Floats) -> tuple[float, Floats]:
        """To denoise, it sees a spoilt input, but must still give the clean one."""
        return super().backward(theta, X + self.noise * self.rng.normal(size=X.shape) if self.noise else X, y)


@key("example", "input")
def reconstruction_loss(copies: Floats, X: Floats) -> tuple[float, Floats]:
    """The mean of (copies − X)² over all cells, and its gradient at the copies. Both are examples × inputs.

    Returns the pair (loss, 2 · (copies − X) / the number of cells).
    """
    errors = copies - X
    return float((errors**2).mean()), 2 * errors / errors.size


def principal_subspace(centred: Floats, size: int) -> Floats:
    """The best linear copy of a row x is x times this."""
    axes = np.linalg.eigh(centred.T @ centred)[1][:, -size:]
    return axes @ axes.T


def steps(training: Iterable[Training | None]) -> Iterator[State[Phase] | None]:
    """Training, and then one picture's way through the network."""
    return with_walks(training, Phase, after=[(phase, (), 0) for phase in (Phase.ENCODE, Phase.DECODE, Phase.COMPARE)])


KEYS = (affine, reconstruction_loss, passed_back)
