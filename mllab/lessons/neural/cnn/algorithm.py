"""A convolutional network in the style of LeNet, for digits of 8 by 8 pixels."""

from collections.abc import Iterable, Iterator
from enum import StrEnum, auto

from mllab.arrays import Floats
from mllab.maths.activations import ACTIVATIONS, cross_entropy
from mllab.maths.layers import activate, affine, convolve, dense, pool, reshape, respond
from mllab.maths.training import Model, Signal, State, Tape, Training, Weights, with_walks

RELU = ACTIVATIONS["relu"]


class Phase(StrEnum):
    START = auto()
    UPDATE = auto()
    EPOCH = auto()
    DIVERGED = auto()
    INPUT = auto()
    CONVOLVE = auto()
    POOL = auto()
    DENSE = auto()
    SOFTMAX = auto()
    DONE = auto()


STAGES = (Phase.INPUT, Phase.CONVOLVE, Phase.POOL, Phase.CONVOLVE, Phase.POOL, Phase.DENSE, Phase.SOFTMAX)


class ConvNet(Model):
    def __init__(self, filters: int, hidden: int) -> None:
        # Each pooling leaves a quarter of the places, so the second layer can afford twice the filters.
        self.shapes = {
            "K1": (3, 3, 1, filters),
            "b1": (filters,),
            "K2": (3, 3, filters, 2 * filters),
            "b2": (2 * filters,),
            "W3": (2 * 2 * 2 * filters, hidden),
            "b3": (hidden,),
            "W4": (hidden, 10),
            "b4": (10,),
        }

    def deviation(self, name: str, shape: tuple[int, ...]) -> float:
        return 2**0.5 * super().deviation(name, shape)  # ReLU drops half of the signal

    def forward(self, tape: Tape, w: Weights, X: Floats) -> None:
        a = Signal(X[..., None])
        for i in "12":
            z = tape(convolve, a, w["K" + i], w["b" + i], padding=1, name="z")
            a = tape(pool, tape(activate, z, g=RELU, name="maps"), name="pooled")
        a = tape(reshape, a, shape=(len(X), -1))
        a = tape(activate, tape(dense, a, w["W3"], w["b3"], name="z"), g=RELU, name="hidden")
        tape(dense, a, w["W4"], w["b4"])


def steps(training: Iterable[Training | None]) -> Iterator[State[Phase] | None]:
    """Train, and then follow one digit through the layers."""
    return with_walks(training, Phase, after=[(phase, (), i) for i, phase in enumerate(STAGES)])


KEYS = (respond, affine, cross_entropy)
