"""t-SNE, with exact forces: a map on which points have the same neighbours as in the data."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from enum import StrEnum, auto

import numpy as np
from scipy.special import entr, rel_entr

from mllab.arrays import Floats, Rng
from mllab.maths.history import Round
from mllab.maths.keys import key

MOST_TRIES, MOMENTUM = 50, 0.8
EARLY = 0.25  # the share of the iterations in which P is exaggerated


class Phase(StrEnum):
    SEARCH = auto()
    BANDWIDTH = auto()
    JOINT = auto()
    START = auto()
    FORCES = auto()
    MOVE = auto()
    DONE = auto()


_NONE = np.empty((0, 2))


@dataclass(frozen=True)
class State:
    phase: Phase
    round: Round
    sigmas: Floats
    perplexities: Floats
    P: Floats = field(default_factory=lambda: _NONE)
    Y: Floats = field(default_factory=lambda: _NONE)  # the map
    gradient: Floats = field(default_factory=lambda: _NONE)
    velocity: Floats = field(default_factory=lambda: _NONE)
    earlier: Floats = field(default_factory=lambda: _NONE)  # the velocity before
    exaggeration: float = 1.0
    rate: float = 0.0


def tsne(D: Floats, perplexity: float, iterations: int, exaggeration: float, rng: Rng) -> Iterator[State]:
    """D has the distances between the points."""
    n, squares = len(D), D**2
    np.fill_diagonal(squares, np.inf)  # no point is its own neighbour
    for state in search_bandwidths(squares, perplexity):
        yield state
    yield replace(state, phase=Phase.BANDWIDTH, round=())

    chances = neighbour_chances(squares, state.sigmas)
    P = (chances + chances.T) / (2 * n)
    yield (state := replace(state, phase=Phase.JOINT, round=(), P=P))

    Y, velocity = rng.normal(0, 0.01, (n, 2)), np.zeros((n, 2))
    yield replace(state, phase=Phase.START, Y=Y)
    for t in range(1, iterations + 1):
        alpha = exaggeration if t <= EARLY * iterations else 1.0  # strong pulls at first let the groups gather
        rate = n / (4 * alpha)  # a point's p sum to about 1/n, so this moves it as far as its neighbours
        gradient = kl_gradient(alpha * P, Y)
        state = replace(state, round=(t,), Y=Y, gradient=gradient, exaggeration=alpha, rate=rate)
        yield replace(state, phase=Phase.FORCES)
        earlier, velocity = velocity, MOMENTUM * velocity - rate * gradient
        Y = Y + velocity
        yield (state := replace(state, phase=Phase.MOVE, Y=Y, velocity=velocity, earlier=earlier))
    yield replace(state, phase=Phase.DONE, round=())


def search_bandwidths(squares: Floats, perplexity: float) -> Iterator[State]:
    """Bisection, for all points at once. A wider bell spreads the chances over more neighbours."""
    sigmas = np.full(len(squares), np.sqrt(np.mean(squares, where=np.isfinite(squares))) / 2 or 1.0)
    low, high = 0 * sigmas, np.full(len(sigmas), np.inf)
    for attempt in range(1, MOST_TRIES + 1):
        found = np.exp(entr(neighbour_chances(squares, sigmas)).sum(axis=1))
        yield State(Phase.SEARCH, (attempt,), sigmas, found)
        if np.abs(found / perplexity - 1).max() < 1e-4:
            return
        low, high = np.where(found < perplexity, sigmas, low), np.where(found < perplexity, high, sigmas)
        sigmas = np.where(np.isinf(high), 2 * sigmas, (low + high) / 2)


@key("point", "neighbour")
def neighbour_chances(squares: Floats, sigmas: Floats) -> Floats:
    """p(j|i): exp(−squares[i, j] / (2 · sigmas[i]²)), divided by the sum of its row. Returns n × n.

    squares is n × n, with the squared distances and infinity on the diagonal. Subtract each row's least first, so
    that a row cannot round to all zeros.
    """
    bells = np.exp((squares.min(axis=1, keepdims=True) - squares) / (2 * sigmas[:, None] ** 2))
    return bells / bells.sum(axis=1, keepdims=True)


@key("point", "neighbour")
def student_weights(Y: Floats) -> Floats:
    """w[i, j] = 1 / (1 + ‖Y[i] − Y[j]‖²), and 0 on the diagonal. Y is n × 2. Returns n × n."""
    lengths = (Y**2).sum(axis=1)
    squares = lengths[:, None] + lengths - 2 * Y @ Y.T
    W = 1 / (1 + squares)  # its heavy tail leaves room for points that are only fairly near
    np.fill_diagonal(W, 0)
    return W


@key("point", "coordinate")
def kl_gradient(P: Floats, Y: Floats) -> Floats:
    """For each point i: 4 Σ (P[i, j] − Q[i, j]) · w[i, j] · (Y[i] − Y[j]), over the other points j. Returns n × 2.

    P is n × n, and Y is n × 2. w[i, j] = 1 / (1 + ‖Y[i] − Y[j]‖²), and Q is w over its sum for all i ≠ j.
    """
    W = student_weights(Y)
    springs = (P - W / W.sum()) * W
    return 4 * (springs.sum(axis=1)[:, None] * Y - springs @ Y)


def map_chances(Y: Floats) -> Floats:
    """Q."""
    W = student_weights(Y)
    return W / W.sum()


def divergence(P: Floats, Y: Floats) -> float:
    """KL(P ‖ Q). Parting neighbours costs much, and misplacing far points almost nothing."""
    return float(rel_entr(P, map_chances(Y)).sum())


KEYS = (neighbour_chances, student_weights, kl_gradient)
