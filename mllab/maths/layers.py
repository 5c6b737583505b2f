"""The layers that networks are built from.

Each returns its output, and its backward rule: a function from the loss's gradient at that output to the gradient
at each input. Pictures have the axes (example, row, column, channel).
"""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mllab.arrays import Floats, Ints
from mllab.maths.activations import Activation, softmax
from mllab.maths.keys import key

Layer = tuple[Floats, Callable[[Floats], Sequence[Floats]]]


def _rows(x: Floats) -> Floats:
    return x.reshape(-1, x.shape[-1])


def dense(x: Floats, W: Floats, b: Floats) -> Layer:
    return affine(x, W, b), lambda dy: (passed_back(dy, W), weight_gradient(_rows(x), _rows(dy)), _rows(dy).sum(axis=0))


@key("unit", core=(1,))
def affine(x: Floats, W: Floats, b: Floats) -> Floats:
    """A layer's weighted sums, for one example: z[j] = Σ x[i] · W[i, j] + b[j], over the inputs i.

    x is a vector, W is inputs × units, and b has each unit's bias. Returns a number for each unit.
    """
    return x @ W + b


@key("input", core=(1,))
def passed_back(dz: Floats, W: Floats) -> Floats:
    """The chain rule through a layer, for one example: dx[i] = Σ W[i, j] · dz[j], over the units j.

    dz is the loss's gradient at each unit's sum, and W is inputs × units. Returns the gradient at each input.
    """
    return dz @ W.T


@key("input", "unit")
def weight_gradient(X: Floats, dZ: Floats) -> Floats:
    """The loss's gradient at a layer's weights: dW[i, j] = Σ X[n, i] · dZ[n, j], over the examples n.

    X is examples × inputs, and dZ, the gradient at the layer's sums, is examples × units. Returns inputs × units.
    """
    return X.T @ dZ


def activate(z: Floats, g: Activation) -> Layer:
    a = g.apply(z)
    return a, lambda da: (da * g.slope(a),)


def add(a: Floats, b: Floats) -> Layer:
    """A sum hands its gradient on unchanged. Shortcuts and cell states rest on this."""
    return a + b, lambda dy: (dy, dy)


def multiply(a: Floats, b: Floats) -> Layer:
    return a * b, lambda dy: (dy * b, dy * a)


def reshape(x: Floats, shape: tuple[int, ...]) -> Layer:
    return x.reshape(shape), lambda dy: (dy.reshape(x.shape),)


def concatenate(*parts: Floats) -> Layer:
    ends = np.cumsum([part.shape[-1] for part in parts]).tolist()
    return np.concatenate(parts, axis=-1), lambda dy: [dy[..., a:b] for a, b in zip([0, *ends], ends, strict=False)]


def look_up(table: Floats, index: Ints) -> Layer:
    """The same as multiplying one-hot vectors by the table, without the work."""

    def backward(dy: Floats) -> Sequence[Floats]:
        d_table = np.zeros_like(table)
        np.add.at(d_table, index, dy)
        return (d_table,)

    return table[index], backward


def dot_products(Q: Floats, K: Floats, scale: float = 1.0) -> Layer:
    """Each row of Q with each row of K."""
    return match(Q, K, scale), lambda dS: (scale * dS @ K, scale * dS.mT @ Q)


@key("query", "key", core=(2, 2))
def match(Q: Floats, K: Floats, scale: float) -> Floats:
    """How well each query matches each key: S[i, j] = scale · (Q[i] · K[j]).

    Q is queries × d, and K is keys × d. Returns queries × keys.
    """
    return scale * Q @ K.mT


def to_shares(S: Floats) -> Layer:
    """Softmax along each row."""
    P = softmax(S)
    return P, lambda dP: (P * (dP - (dP * P).sum(axis=-1, keepdims=True)),)


def weighted_sum(A: Floats, V: Floats) -> Layer:
    """Each row of A weighs the rows of V."""
    return blend(A, V), lambda dy: (dy @ V.mT, A.mT @ dy)


@key("query", core=(2, 2))
def blend(A: Floats, V: Floats) -> Floats:
    """Each query's mix of the values: Y[i] = Σ A[i, j] · V[j], over the keys j.

    A, the weights, is queries × keys, and V is keys × d. Returns queries × d.
    """
    return A @ V


def standardise(x: Floats) -> Layer:
    """Batch normalisation, before it has learnt a scale or shift: each channel gets mean 0 and variance 1."""
    deviation = np.sqrt(_rows(x).var(axis=0) + 1e-5)
    y = (x - _rows(x).mean(axis=0)) / deviation
    return y, lambda dy: ((dy - _rows(dy).mean(axis=0) - y * _rows(dy * y).mean(axis=0)) / deviation,)


def padded(x: Floats, padding: int) -> Floats:
    if not padding:
        return x
    n, height, width, channels = x.shape
    wide = np.zeros((n, height + 2 * padding, width + 2 * padding, channels))
    wide[:, padding : padding + height, padding : padding + width] = x
    return wide


def windows(x: Floats, size: tuple[int, ...], stride: int = 1) -> Floats:
    """What the kernel covers at each of its stops: (example, row, column, channel, down, across)."""
    return sliding_window_view(x, size, axis=(1, 2))[:, ::stride, ::stride]


@key("filter", core=(3,))
def respond(patch: Floats, K: Floats) -> Floats:
    """Each filter's answer at one stop: y[f] = Σ patch[c, i, j] · K[i, j, c, f], over c, i and j.

    patch is channels × down × across, and K is down × across × channels × filters. Returns a number for each
    filter.
    """
    return np.tensordot(patch, K, axes=((-2, -1, -3), (0, 1, 2)))


def spread(dy: Floats, x: Floats, K: Floats, stride: int, padding: int) -> Floats:
    """dy with zeros around and between its cells, so that the turned kernel stops once for each cell of x."""
    (n, height, width, _), (down, across) = x.shape, K.shape[:2]
    wide = np.zeros((n, height + 2 * padding + down - 1, width + 2 * padding + across - 1, dy.shape[3]))
    wide[:, down - 1 :: stride, across - 1 :: stride][:, : dy.shape[1], : dy.shape[2]] = dy
    return wide[:, padding : wide.shape[1] - padding, padding : wide.shape[2] - padding]


def convolve(x: Floats, K: Floats, b: Floats, stride: int = 1, padding: int = 0) -> Layer:
    """K has the axes (down, across, channel in, channel out)."""
    patches = windows(padded(x, padding), K.shape[:2], stride)

    def backward(dy: Floats) -> Sequence[Floats]:
        turned = K[::-1, ::-1].mT  # by 180°
        dx = respond(windows(spread(dy, x, K, stride, padding), K.shape[:2]), turned)
        dK = np.tensordot(patches, dy, axes=((0, 1, 2), (0, 1, 2))).transpose(1, 2, 0, 3)
        return dx, dK, _rows(dy).sum(axis=0)

    return respond(patches, K) + b, backward


def pool(x: Floats, size: int = 2, stride: int = 2, padding: int = 0, average: bool = False) -> Layer:
    """The largest value in each window, or the mean. The gradient goes back to the cells that counted."""
    wide = padded(x, padding)
    patches = windows(wide, (size, size), stride)
    cells = np.stack([patches[..., i, j] for i, j in np.ndindex(size, size)])

    def backward(dy: Floats) -> Sequence[Floats]:
        winner = cells.argmax(axis=0)
        dx = np.zeros_like(wide)
        for k, (i, j) in enumerate(np.ndindex(size, size)):
            credit = 1 / size**2 if average else winner == k
            dx[:, i::stride, j::stride][:, : dy.shape[1], : dy.shape[2]] += dy * credit
        return (dx[:, padding : padding + x.shape[1], padding : padding + x.shape[2]],)

    return cells.mean(axis=0) if average else cells.max(axis=0), backward
