"""Ant colony optimisation for the travelling salesman: Ant System, and MAX-MIN Ant System."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum, auto

import numpy as np

from mllab.arrays import Floats, Ints, Rng
from mllab.maths.history import Round
from mllab.maths.keys import key

P_BEST = 0.05  # the chance that an ant of a settled MAX-MIN colony walks exactly the best tour


class Phase(StrEnum):
    START = auto()
    CHOOSE = auto()
    BUILD = auto()
    POLISH = auto()
    EVAPORATE = auto()
    DEPOSIT = auto()
    RESTART = auto()
    DONE = auto()


@dataclass(frozen=True)
class Rules:
    max_min: bool
    ants: int
    iterations: int
    alpha: float
    beta: float
    rho: float
    Q: float
    patience: int  # MAX-MIN starts afresh after this many iterations without gain; 0 is never
    two_opt: bool


@dataclass(frozen=True)
class State:
    phase: Phase
    round: Round
    tau: Floats  # the pheromone on the edge between each two cities
    tours: Ints  # one row for each ant
    lengths: Floats
    best: Ints
    best_length: float = np.inf
    found_at: int = 0
    path: Ints | None = None  # the first ant's cities as it chooses, or the tour that 2-opt was given
    earlier: Floats | None = None  # the pheromone before this iteration's evaporation


def colony(D: Floats, s: Rules, rng: Rng) -> Iterator[State]:
    """D holds the distance between each two cities."""
    n, eta = len(D), closeness(D)
    # MAX-MIN starts every edge at its ceiling, so that at first all are worth a try.
    first = limits(greedy_length(D), n, s)[1] if s.max_min else 1.0
    state = State(Phase.START, (), np.full((n, n), first), np.empty((0, n), int), np.empty(0), np.empty(0, int))
    yield state

    record, last_gain = np.inf, 0  # since the last fresh start
    for t in range(1, s.iterations + 1):
        tours = walk(appeal(state.tau, eta, s), s.ants, rng)
        for visited in range(2, n + 1):
            yield replace(state, phase=Phase.CHOOSE, round=(t,), path=tours[0, :visited])
        yield (state := judged(replace(state, phase=Phase.BUILD, round=(t,)), tours, D))

        winner = state.lengths.argmin()
        if s.two_opt:
            rough, tours = tours[winner], tours.copy()
            tours[winner] = two_opt(rough, D)
            yield (state := judged(replace(state, phase=Phase.POLISH, path=rough), tours, D))

        yield (state := replace(state, phase=Phase.EVAPORATE, tau=evaporated(state.tau, s.rho), earlier=state.tau))

        if s.max_min:
            low, high = limits(state.best_length, n, s)
            tau = np.clip(state.tau + deposit(tours[[winner]], s.Q / state.lengths[[winner]]), low, high)
        else:
            tau = state.tau + deposit(tours, s.Q / state.lengths)
        yield (state := replace(state, phase=Phase.DEPOSIT, tau=tau))

        if shorter(state.lengths[winner], record):
            record, last_gain = state.lengths[winner], t
        elif s.max_min and 0 < s.patience <= t - last_gain and s.iterations - t >= 2 * s.patience:
            record = np.inf  # the colony is stuck, and there is time to settle again
            yield (state := replace(state, phase=Phase.RESTART, tau=np.full((n, n), high)))
    yield replace(state, phase=Phase.DONE)


@key("city", "city")
def evaporated(tau: Floats, rho: float) -> Floats:
    """The pheromone that is left when a share ρ of it has gone. tau and the result are n × n."""
    return (1 - rho) * tau


def closeness(D: Floats) -> Floats:
    """η = 1/d. Cities in one place count as much nearer than any others, so they are visited together."""
    return 1 / np.where(D > 0, D, D[D > 0].min() / 1000)


def appeal(tau: Floats, eta: Floats, s: Rules) -> Floats:
    """τ^α · η^β. Only ratios matter, so both are scaled down; the floors leave every edge possible."""
    return attraction(np.maximum(tau / tau.max(), 1e-20), eta / eta.max(), s.alpha, s.beta) + 1e-300


@key("city", "city")
def attraction(tau: Floats, eta: Floats, alpha: float, beta: float) -> Floats:
    """How much each edge draws an ant: τ^α · η^β. The pheromone τ, the closeness η and the result are n × n."""
    return tau**alpha * eta**beta


def chances(weights: Floats, path: Ints) -> Floats:
    """Of each city being next, for an ant that has walked this path."""
    wheel = weights[path[-1]].copy()
    wheel[path] = 0
    return wheel / wheel.sum()


def walk(weights: Floats, ants: int, rng: Rng) -> Ints:
    """All the ants step together. Each spins a wheel on which a city not yet visited has its edge's weight."""
    n, everyone = len(weights), np.arange(ants)
    tours, unvisited = np.empty((ants, n), int), np.ones((ants, n))
    tours[:, 0] = here = rng.integers(n, size=ants)
    for step, spin in enumerate(rng.random((n - 1, ants, 1)), 1):
        unvisited[everyone, here] = 0
        wheel = (weights.take(here, axis=0) * unvisited).cumsum(axis=1)
        tours[:, step] = here = (wheel > spin * wheel[:, -1:]).argmax(axis=1)
    return tours


@key("city", "city")
def deposit(tours: Ints, amounts: Floats) -> Floats:
    """The pheromone laid: each ant leaves its amount on every edge of its closed tour, in both directions.

    tours is ants × n, and amounts has a number for each ant. Returns n × n.
    """
    n = tours.shape[1]
    edges = tours * n + np.roll(tours, -1, axis=1)
    laid = np.bincount(edges.ravel(), amounts.repeat(n), n * n).reshape(n, n)
    return laid + laid.T


def limits(best_length: float, n: int, s: Rules) -> tuple[float, float]:
    """The ceiling is where deposit and evaporation balance on the best tour. The floor keeps other edges alive."""
    high = s.Q / (s.rho * best_length)
    follow = P_BEST ** (1 / n)  # at each city, where an ant has n/2 choices on average
    return high * min((1 - follow) / ((n / 2 - 1) * follow), 1), high


def judged(state: State, tours: Ints, D: Floats) -> State:
    lengths = tour_lengths(tours, D)
    state, i = replace(state, tours=tours, lengths=lengths), lengths.argmin()
    if shorter(lengths[i], state.best_length):
        return replace(state, best=tours[i].copy(), best_length=float(lengths[i]), found_at=state.round[0])
    return state


@key("ant")
def tour_lengths(tours: Ints, D: Floats) -> Floats:
    """Each tour's length, with the way back to its first city. Returns a number for each ant.

    tours is ants × n, the cities (from 0) in the order visited. D[a, b] is the distance from a to b.
    """
    return D[tours, np.roll(tours, -1, axis=1)].sum(axis=1)


def shorter(length: float, other: float) -> bool:
    """By more than rounding: the same tour, summed from another city, may differ in its last digit."""
    return length < other * (1 - 1e-12)


def greedy_length(D: Floats) -> float:
    """Of the tour that always goes on to the nearest city."""
    here, length, unvisited = 0, 0.0, list(range(1, len(D)))
    while unvisited:
        nearest = unvisited.pop(int(D[here, unvisited].argmin()))
        here, length = nearest, length + D[here, nearest]
    return float(length + D[here, 0])


def two_opt(tour: Ints, D: Floats) -> Ints:
    """Swap edges a-b and c-d for a-c and b-d, by reversing the stretch between, while that helps."""
    tour = tour.copy()
    while True:
        i, j, gain = best_swap(tour, D)
        if not gain:
            return tour
        tour[i + 1 : j + 1] = tour[j:i:-1]


def best_swap(tour: Ints, D: Floats) -> tuple[int, int, float]:
    """Where a and c stand in the tour, and how much shorter it would get."""
    after = np.roll(tour, -1)
    edges = D[tour, after]
    gain = np.triu(edges[:, None] + edges - D[tour][:, tour] - D[after][:, after], 2)
    i, j = divmod(int(gain.argmax()), len(tour))
    return i, j, float(gain[i, j]) if gain[i, j] > 1e-12 * edges.sum() else 0.0


KEYS = (attraction, tour_lengths, evaporated, deposit)
