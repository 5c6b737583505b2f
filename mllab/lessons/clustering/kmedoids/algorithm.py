"""PAM, partitioning around medoids: build k of them greedily, then swap while that lowers the cost."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum, auto

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.maths.distances import Metric, blocks
from mllab.maths.history import Round
from mllab.maths.keys import key


class Phase(StrEnum):
    START = auto()
    BUILD = auto()
    SWAP = auto()
    CONVERGED = auto()
    LIMIT = auto()


@dataclass(frozen=True)
class State:
    phase: Phase
    round: Round
    medoids: Ints
    labels: Ints
    cost: float  # the sum of the distances to the nearest medoid
    trials: Floats | None = None  # for each point, the cost if it had been chosen
    replaces: Ints | None = None  # and the medoid that it would best have replaced


def pam(X: Floats, k: int, start: Ints | None, metric: Metric, max_swaps: int) -> Iterator[State | None]:
    if start is None:
        state = yield from build(X, k, metric)
    else:
        yield (state := settle(Phase.START, (), X, start, metric))
    for t in range(1, max_swaps + 2):
        trials, replaces = yield from swap_trials(X, state.medoids, metric)
        best = int(trials.argmin())
        helps = trials[best] < state.cost * (1 - 1e-12)
        if not helps or t > max_swaps:
            phase = Phase.LIMIT if helps else Phase.CONVERGED
            yield replace(state, phase=phase, round=(t,), trials=trials, replaces=replaces)
            return
        medoids = state.medoids.copy()
        medoids[replaces[best]] = best
        yield (state := settle(Phase.SWAP, (t,), X, medoids, metric, trials, replaces))


def build(X: Floats, k: int, metric: Metric) -> Generator[State | None, None, State]:
    """Add the point that lowers the cost most, k times."""
    medoids: list[int] = []
    gap = np.full(len(X), np.inf)
    while len(medoids) < k:
        trials = np.empty(len(X))
        for block in blocks(len(X), len(X)):
            trials[block] = costs_with(metric.between(X[block], X), gap)
            yield None
        trials[medoids] = np.inf
        medoids.append(int(trials.argmin()))
        gap = np.minimum(gap, metric.between(X[medoids[-1:]], X)[0])
        yield (state := settle(Phase.BUILD, (), X, np.array(medoids), metric, trials))
    return state


@key("candidate")
def costs_with(distances: Floats, gap: Floats) -> Floats:
    """The cost if each candidate joined the medoids: the sum, over the points, of the lesser of their two distances.

    distances is candidates × points, and gap has each point's distance to its nearest medoid so far (np.inf at
    first). Returns a number for each candidate.
    """
    return np.minimum(distances, gap).sum(axis=1)


def swap_trials(X: Floats, medoids: Ints, metric: Metric) -> Generator[None, None, tuple[Floats, Ints]]:
    """All k swaps of a candidate from one pass over its distances (Schubert and Rousseeuw's FastPAM1)."""
    to_medoids = metric.between(X, X[medoids])
    member = np.eye(len(medoids))[to_medoids.argmin(axis=1)]
    first, second = np.sort(np.column_stack([to_medoids, np.full(len(X), np.inf)]))[:, :2].T.copy()
    costs = np.empty(member.shape)
    for block in blocks(len(X), len(X)):
        costs[block] = swap_costs(metric.between(X[block], X), first, second, member)
        yield None
    costs[medoids] = np.inf
    return costs.min(axis=1), costs.argmin(axis=1)


@key("candidate", "medoid")
def swap_costs(d: Floats, first: Floats, second: Floats, member: Floats) -> Floats:
    """The cost if each candidate took each medoid's place. Returns candidates × k.

    d is the distances, candidates × points. first and second have each point's distance to its nearest medoid and
    to the next. member is points × k, with a 1 at each point's medoid. A point whose medoid leaves pays the lesser
    of d and second; any other pays the lesser of d and first.
    """
    return np.minimum(d, first).sum(axis=1, keepdims=True) + (np.clip(d, first, second) - first) @ member


def settle(
    phase: Phase,
    round: Round,
    X: Floats,
    medoids: Ints,
    metric: Metric,
    trials: Floats | None = None,
    replaces: Ints | None = None,
) -> State:
    labels, distances = metric.nearest(X, X[medoids])
    return State(phase, round, medoids, labels, float(distances.sum()), trials, replaces)


KEYS = (costs_with, swap_costs)
