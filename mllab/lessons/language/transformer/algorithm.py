"""One transformer block, which learns to predict the next token of a text."""

from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum, auto

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.maths.activations import ACTIVATIONS
from mllab.maths.keys import key
from mllab.maths.layers import Layer, activate, add, concatenate, dense, dot_products, look_up, to_shares, weighted_sum
from mllab.maths.training import Model, Signal, State, Tape, Training, Weights, with_walks

WIDTH, HIDDEN = 8, 16  # numbers for a token, and neurons in the feed-forward layer
WRITTEN = 6  # tokens


class Phase(StrEnum):
    START = auto()
    UPDATE = auto()
    EPOCH = auto()
    DIVERGED = auto()
    EMBED = auto()
    POSITION = auto()
    SCORE = auto()
    ATTEND = auto()
    NORM = auto()
    FEED = auto()
    NEXT = auto()
    WRITE = auto()
    DONE = auto()


class Transformer(Model):
    def __init__(self, tokens: int, heads: int, masked: bool, positions: bool) -> None:
        self.heads, self.masked, self.positions = heads, masked, positions
        shapes: dict[str, tuple[int, ...]] = {"E": (tokens, WIDTH)}
        layers = {f"{role}{h}": (WIDTH, WIDTH // heads) for h in range(heads) for role in "QKV"}
        layers |= {"mixed": (WIDTH, WIDTH), "up": (WIDTH, HIDDEN), "down": (HIDDEN, WIDTH), "out": (WIDTH, tokens)}
        for name, shape in layers.items():
            shapes |= {name: shape, f"{name} bias": shape[1:]}
        self.shapes = shapes

    def deviation(self, name: str, shape: tuple[int, ...]) -> float:
        return 1.0 if name == "E" else super().deviation(name, shape)  # as large as the position code

    def forward(self, tape: Tape, w: Weights, X: Ints) -> None:
        def linear(name: str, x: Signal) -> Signal:
            return tape(dense, x, w[name], w[f"{name} bias"], name=name)

        x = tape(look_up, w["E"], index=X, name="embedded")
        x = tape(add, x, Signal(self.positions * position_code(X.shape[1], WIDTH)), name="placed")

        heads = []
        for h in range(self.heads):  # the only place where tokens learn of each other
            Q, K, V = (linear(f"{role}{h}", x) for role in "QKV")
            scores = tape(dot_products, Q, K, scale=(WIDTH // self.heads) ** -0.5, name="scores")
            weights = tape(to_shares, tape(mask, scores) if self.masked else scores, name="attention")
            heads.append(tape(weighted_sum, weights, V))
        x = tape(norm, tape(add, x, linear("mixed", tape(concatenate, *heads)), name="summed"), name="normed")

        hidden = tape(activate, linear("up", x), g=ACTIVATIONS["relu"], name="hidden")
        linear("out", tape(norm, tape(add, x, linear("down", hidden)), name="final"))


@key("place", "coordinate")
def position_code(length: int, width: int) -> Floats:
    """Waves that tell the places apart. Returns length × width, where the width is even.

    For place t (from 0), columns 2i and 2i + 1 are the sine and the cosine of t / 10000^(2i / width).
    """
    angles = np.arange(length)[:, None] / 10000 ** (np.arange(0, width, 2) / width)
    return np.stack([np.sin(angles), np.cos(angles)], axis=2).reshape(length, width)


def mask(S: Floats) -> Layer:
    return hide_future(S), lambda dS: (np.tril(dS),)


@key("query", "key", core=(2,))
def hide_future(S: Floats) -> Floats:
    """The square matrix of scores S, with −infinity wherever the key (column) comes after the query (row)."""
    return np.where(np.tri(S.shape[-1], dtype=bool), S, -np.inf)


def norm(x: Floats) -> Layer:
    y, deviation = layer_norm(x), np.sqrt(x.var(axis=-1, keepdims=True) + 1e-5)

    def backward(dy: Floats) -> Sequence[Floats]:
        return ((dy - dy.mean(axis=-1, keepdims=True) - y * (dy * y).mean(axis=-1, keepdims=True)) / deviation,)

    return y, backward


@key("coordinate", core=(1,))
def layer_norm(x: Floats) -> Floats:
    """One token's vector, standardised: (x − mean) / √(variance + 1e-5). The variance divides by the length."""
    return (x - x.mean(axis=-1, keepdims=True)) / np.sqrt(x.var(axis=-1, keepdims=True) + 1e-5)


def windows(text: Ints, length: int) -> tuple[Ints, Ints]:
    """Every stretch of the text, read as a loop, and the token that follows each of its places."""
    places = np.arange(len(text))[:, None] + np.arange(length)
    return text[places % len(text)], text[(places + 1) % len(text)]


def continued(net: Transformer, theta: Floats, start: Ints, length: int, count: int) -> Ints:
    """It writes by taking its own likeliest token as the next input."""
    written = list(start)
    for _ in range(count):
        written.append(net.run(theta, np.array([written[-length:]])).output[0, -1].argmax())
    return np.array(written)


def steps(training: Iterable[Training | None], heads: int) -> Iterator[State[Phase] | None]:
    """Training; then one stretch's way through the block; then writing."""
    walk = [(Phase.EMBED, 0), (Phase.POSITION, 0)]
    walk += [(phase, h) for h in range(heads) for phase in (Phase.SCORE, Phase.ATTEND)]
    walk += [(Phase.NORM, 0), (Phase.FEED, 0), (Phase.NEXT, 0), *((Phase.WRITE, n) for n in range(WRITTEN))]
    return with_walks(training, Phase, after=[(phase, (), at) for phase, at in walk])


KEYS = (position_code, hide_future, layer_norm)
