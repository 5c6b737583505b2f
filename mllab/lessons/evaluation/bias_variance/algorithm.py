"""The squared error of a method, split into bias², variance and noise by fitting it to many samples."""

from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum, auto
from typing import NamedTuple

import numpy as np

from mllab.arrays import Bools, Floats, Ints, Rng
from mllab.lessons.regression.linear_regression.algorithm import Features
from mllab.lessons.regression.regression_tree.algorithm import by_squared_error
from mllab.maths.history import Round
from mllab.maths.keys import key
from mllab.maths.scaling import standard_units
from mllab.maths.trees.growth import Sample, grown
from mllab.maths.trees.nodes import outputs
from mllab.progress import reached

Fit = Callable[[int, Ints], Floats]  # from a complexity and the rows to train on, an answer at every place


class Phase(StrEnum):
    SAMPLE = auto()
    POINT = auto()
    SPLIT = auto()
    BAG = auto()
    CHOOSE = auto()


class Parts(NamedTuple):
    """Means over the rows. Without the truth, bias² and noise are known only as their sum, `rest`."""

    error: float
    variance: float
    rest: float
    bias2: float | None = None
    noise: float | None = None


@dataclass(frozen=True)
class State:
    phase: Phase
    round: Round
    complexity: int
    answers: Floats  # fits × places; the rows are the first places
    samples: Ints  # fits × the rows that each was trained on
    parts: Parts | None = None
    curve: tuple[Parts, ...] = ()  # at each complexity so far
    bagged: Parts | None = None


def study(
    fit: Fit, y: Floats, truth: Floats | None, most: int, count: int, size: int, bags: int, rng: Rng
) -> Iterator[State | None]:
    samples = np.array([rng.choice(len(y), size, replace=False) for _ in range(count)])

    def fitted(turn: int, train: Callable[[Ints], Floats]) -> Generator[None, None, Floats]:
        answers = []
        for rows in samples:
            answers.append(train(rows))
            reached((turn + len(answers) / count * (bags if turn == most else 1)) / (most + bags))
            yield None
        return np.array(answers)

    states: list[State] = []
    for complexity in range(1, most + 1):
        answers = yield from fitted(complexity - 1, lambda rows: fit(complexity, rows))  # noqa: B023
        if complexity == 1:
            yield from (State(Phase.SAMPLE, (1, s), 1, answers[:s], samples[:s]) for s in range(1, count + 1))
            yield State(Phase.POINT, (1,), 1, answers, samples)
        parts = decompose(answers, samples, y, truth)
        curve = (*states[-1].curve, parts) if states else (parts,)
        states.append(State(Phase.SPLIT, (complexity,), complexity, answers, samples, parts, curve))
        yield states[-1]

    bagged = None
    if bags:
        answers = yield from fitted(
            most, lambda rows: np.mean([fit(most, rng.choice(rows, size)) for _ in range(bags)], 0)
        )
        bagged = decompose(answers, samples, y, truth)
        yield State(Phase.BAG, (), most, answers, samples, bagged, curve, bagged)
    best = states[int(np.argmin([parts.error for parts in curve]))]
    yield replace(best, phase=Phase.CHOOSE, round=(), curve=curve, bagged=bagged)


def unseen_by(samples: Ints, n: int) -> Bools:
    """Fits × rows. A row is a fair test only of the fits that were not trained on it."""
    unseen = np.ones((len(samples), n), bool)
    np.put_along_axis(unseen, samples, False, axis=1)
    return unseen


def decompose(answers: Floats, samples: Ints, y: Floats, truth: Floats | None) -> Parts:
    unseen = unseen_by(samples, len(y))
    rows = np.flatnonzero(unseen.any(axis=0))
    answers, unseen, y = answers[:, rows], unseen[:, rows], y[rows]
    mean, error = mean_fit(answers, unseen), float(np.mean((answers - y) ** 2, axis=0, where=unseen).mean())
    parts = Parts(error, float(variances(answers, unseen).mean()), mean_square(mean, y))
    if error < 1e-22 * y.var():  # an exact fit, but for rounding
        parts = Parts(0.0, 0.0, 0.0)
    if truth is None:
        return parts
    return parts._replace(bias2=mean_square(mean, truth[rows]), noise=mean_square(y, truth[rows]))


@key("row")
def mean_fit(answers: Floats, unseen: Bools) -> Floats:
    """For each row, the mean answer of the fits that were not trained on it. Returns a number for each row.

    Both arrays are fits × rows. unseen is True where an answer counts, as at least one does for each row.
    """
    return answers.mean(axis=0, where=unseen)


@key("row")
def variances(answers: Floats, unseen: Bools) -> Floats:
    """For each row, the mean squared distance of the answers from their own mean. Returns a number for each row.

    Both arrays are fits × rows. Only the answers where unseen is True count, and the sum is divided by their number.
    """
    return answers.var(axis=0, where=unseen)


@key()
def mean_square(a: Floats, b: Floats) -> float:
    """The mean of (a − b)² over the rows. Of the mean fit and the truth it is bias²; of y and the truth, noise."""
    return float(np.mean((a - b) ** 2))


def polynomials(places: Floats, y: Floats, most: int) -> Fit:
    """Least squares on each input's powers."""
    F = Features(*standard_units(places[: len(y)]), most).of(places)
    power, mean = np.append(0, np.tile(np.arange(1, most + 1), places.shape[1])), y.mean()

    def fit(degree: int, rows: Ints) -> Floats:
        w = np.zeros(len(power))
        w[power <= degree] = np.linalg.lstsq(F[rows][:, power <= degree], y[rows] - mean)[0]
        return mean + F @ w

    return fit


def trees(places: Floats, y: Floats, most: int) -> Fit:
    def fit(depth: int, rows: Ints) -> Floats:
        sample = Sample(places[rows], y[rows], 0, [0] * places.shape[1])
        return outputs(grown(sample, by_squared_error(sample, depth, 1, 0).decide), places)[:, 0]

    return fit


KEYS = (mean_fit, variances, mean_square)
