"""A hidden Markov model's three problems: how likely a sequence is, which states made it, and how to learn from it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum, auto
from itertools import product

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.maths.history import Round
from mllab.maths.keys import key
from mllab.maths.thresholds import at_least


@dataclass(frozen=True)
class Model:
    initial: Floats  # π[i]: the chance of starting in state i
    A: Floats  # A[i, j]: of going from state i to state j
    B: Floats  # B[j, k]: of symbol k in state j


@key("state")
def arriving(alpha: Floats, A: Floats) -> Floats:
    """For each state j, the sum over all states i of alpha[i] · A[i, j]. alpha has shape (n,), and A (n, n)."""
    return alpha @ A


@key("state")
def best_arriving(delta: Floats, A: Floats) -> Floats:
    """For each state j, the largest over all states i of delta[i] · A[i, j]. delta has shape (n,), and A (n, n)."""
    return (delta[:, None] * A).max(axis=0)


@key("state")
def leaving(beta: Floats, A: Floats, b: Floats) -> Floats:
    """For each state i, the sum over all states j of A[i, j] · b[j] · beta[j].

    beta, of shape (n,), belongs to the next time, and b[j] is the chance of that time's symbol in state j.
    """
    return A @ (b * beta)


def first_best(values: Floats) -> Ints:
    """Down the first axis. Of those that are equal by hand, the first."""
    return at_least(values, values.max(axis=0)).argmax(axis=0)


@dataclass(frozen=True)
class Trellis:
    """A row for each time, and a column for each state."""

    arrived: Floats  # before the symbol is counted
    cells: Floats  # α, or δ


def trellis(model: Model, symbols: Ints, best: bool = False) -> Trellis:
    """The forward algorithm adds up the ways into a cell. Viterbi's keeps the best one, and is otherwise the same."""
    arrived, cells = np.empty((2, len(symbols), len(model.A)))
    for t, symbol in enumerate(symbols):
        arrived[t] = (best_arriving if best else arriving)(cells[t - 1], model.A) if t else model.initial
        cells[t] = arrived[t] * model.B[:, symbol]
    return Trellis(arrived, cells)


def traced_back(delta: Floats, A: Floats) -> tuple[Ints, Ints]:
    """The back pointers ψ, and the path that they give from the best last cell."""
    pointers = np.array([np.zeros(len(A), int), *(first_best(before[:, None] * A) for before in delta[:-1])])
    path = [first_best(delta[-1])]
    for psi in pointers[:0:-1]:
        path.append(psi[path[-1]])
    return pointers, np.array(path[::-1])


@dataclass(frozen=True)
class Expected:
    alpha: Floats
    beta: Floats
    probability: float
    gamma: Floats  # γ[t, i]: the chance of state i at time t, given the whole sequence
    moves: Floats  # Σ ξ: the expected number of moves from i to j
    emitted: Floats  # and of symbol k in state j


def expect(model: Model, symbols: Ints) -> Expected:
    alpha, b = trellis(model, symbols).cells, model.B.T[symbols]
    beta, probability = np.ones_like(alpha), float(alpha[-1].sum())
    for t in reversed(range(len(symbols) - 1)):
        beta[t] = leaving(beta[t + 1], model.A, b[t + 1])
    gamma = alpha * beta / probability
    moves = model.A * (alpha[:-1].T @ (b * beta)[1:]) / probability
    return Expected(alpha, beta, probability, gamma, moves, gamma.T @ np.eye(model.B.shape[1])[symbols])


def maximise(model: Model, counts: Expected) -> Model:
    def shares(counted: Floats, old: Floats) -> Floats:
        """A state that is never visited keeps its row."""
        sums = counted.sum(axis=1, keepdims=True)
        return np.divide(counted, sums, out=old.copy(), where=sums > 0)

    return Model(counts.gamma[0], shares(counts.moves, model.A), shares(counts.emitted, model.B))


class Phase(StrEnum):
    START = auto()
    FORWARD = auto()
    TOTAL = auto()
    VITERBI = auto()
    BACKTRACK = auto()
    EXPECT = auto()
    MAXIMISE = auto()


@dataclass(frozen=True)
class State:
    phase: Phase
    round: Round
    model: Model
    forward: Trellis  # these four are of the model as it was given
    viterbi: Trellis
    pointers: Ints
    path: Ints
    counts: Expected  # the latest E step's
    probability: float  # of the sequence, under `model`
    cell: tuple[int, int] = (0, 0)  # the time and the state in hand
    updates: int = 0


def solve(model: Model, symbols: Ints, iterations: int) -> Iterator[State]:
    forward, viterbi, counts = trellis(model, symbols), trellis(model, symbols, best=True), expect(model, symbols)
    pointers, path = traced_back(viterbi.cells, model.A)
    yield (start := State(Phase.START, (), model, forward, viterbi, pointers, path, counts, counts.probability))
    cells = list(product(range(len(symbols)), range(len(model.A))))
    yield from (replace(start, phase=Phase.FORWARD, round=(t + 1,), cell=(t, j)) for t, j in cells)
    yield replace(start, phase=Phase.TOTAL, cell=cells[-1])
    yield from (replace(start, phase=Phase.VITERBI, round=(t + 1,), cell=(t, j)) for t, j in cells)
    yield from (replace(start, phase=Phase.BACKTRACK, cell=(t, int(path[t]))) for t in reversed(range(len(path))))

    for n in range(1, iterations + 1):  # Baum-Welch
        state = replace(start, round=(n,), model=model, counts=counts, probability=counts.probability, updates=n - 1)
        yield replace(state, phase=Phase.EXPECT)
        model = maximise(model, counts)
        counts = expect(model, symbols)
        yield replace(state, phase=Phase.MAXIMISE, model=model, probability=counts.probability, updates=n)


KEYS = (arriving, best_arriving, leaving)
