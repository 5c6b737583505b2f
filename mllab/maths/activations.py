"""Activation functions and losses, each beside its derivative."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mllab.arrays import Floats
from mllab.maths.keys import key


class Activation(NamedTuple):
    apply: Callable[[Floats], Floats]
    slope: Callable[[Floats], Floats]  # in terms of the output, which the forward pass has kept


@key()
def sigmoid(z: Floats) -> Floats:
    """1 / (1 + e^−z), for each number in an array of any shape."""
    return 0.5 + 0.5 * np.tanh(z / 2)  # a form that cannot overflow


ACTIVATIONS = {
    "tanh": Activation(np.tanh, lambda a: 1 - a**2),
    "sigmoid": Activation(sigmoid, lambda a: a * (1 - a)),
    "relu": Activation(lambda z: np.maximum(z, 0), lambda a: np.sign(a)),
    "linear": Activation(lambda z: z, np.ones_like),
}


def log_softmax(Z: Floats) -> Floats:
    Z = Z - Z.max(axis=-1, keepdims=True)  # which changes nothing, but keeps exp in range
    return Z - np.log(np.exp(Z).sum(axis=-1, keepdims=True))


@key(core=(1,), edges=[([1000.0, 999.0],)])
def softmax(Z: Floats) -> Floats:
    """Turns a vector of scores into probabilities: e^z / Σ e^z. Returns a vector of the same length.

    Subtracting the largest score from all of them changes nothing, but keeps exp in range.
    """
    return np.exp(log_softmax(Z))


@key("example", "class", edges=[([[1000.0, 999.0]], [[0.0, 1.0]])])
def cross_entropy(Z: Floats, T: Floats) -> tuple[float, Floats]:
    """The mean loss of scores Z against one-hot targets T, and its gradient with respect to Z.

    Both are n × classes. With P the softmax of each row of Z, returns the pair (−Σ T ln P / n, (P − T) / n).
    Subtract each row's largest score first, so that exp stays in range.
    """
    log_p = log_softmax(Z)
    return -float(np.vdot(T, log_p)) / len(Z), (np.exp(log_p) - T) / len(Z)


def squared_error(Z: Floats, T: Floats) -> tuple[float, Floats]:
    """Its gradient passes through softmax's slope, so it fades where the answer is confidently wrong."""
    P = softmax(Z)
    error = P - T
    return float(np.vdot(error, error) / (2 * len(Z))), P * (error - (error * P).sum(axis=1, keepdims=True)) / len(Z)


Loss = Callable[[Floats, Floats], tuple[float, Floats]]
LOSSES: dict[str, Loss] = {"cross-entropy": cross_entropy, "squared": squared_error}
