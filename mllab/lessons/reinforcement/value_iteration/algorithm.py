"""Solving a known Markov decision process: value iteration, and policy iteration."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum, auto

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.maths.history import Round
from mllab.maths.keys import key
from mllab.maths.worlds import TIE, GridWorld, greedy

TOLERANCE = 1e-7


@key("state", "move")
def expected_next(U: Floats, outcomes: Ints, chances: Floats) -> Floats:
    """For each state s and move a, the sum over k of chances[k] · U[outcomes[s, a, k]].

    U has shape (n,), outcomes (n, 4, 3) and chances (3,). The result has shape (n, 4).
    """
    return U[outcomes] @ chances


@key("state")
def bellman(expected: Floats, reward: float, discount: float) -> Floats:
    """Each state's new value: reward + discount · the largest in its row of `expected`, which has shape (n, 4)."""
    return reward + discount * expected.max(axis=1)


class Phase(StrEnum):
    START = auto()
    BACKUP = auto()
    SWEEP = auto()
    EVALUATE = auto()
    IMPROVE = auto()
    CONVERGED = auto()
    LIMIT = auto()


@dataclass(frozen=True)
class State:
    phase: Phase
    round: Round
    old: Floats  # the values that are looked ahead to
    U: Floats
    expected: Floats  # of `old`, after each move from each state
    was: Ints  # the policy before this step
    policy: Ints

    @property
    def change(self) -> float:
        return float(np.abs(self.U - self.old).max())


def start(world: GridWorld) -> State:
    """The first policy heads for the nearest exit, good or bad, so that it ends even with no discount."""
    U, policy = np.nan_to_num(world.rewards), world.distances[world.outcomes[:, :, 0]].argmin(axis=1)
    return State(Phase.START, (), U, U, expected_next(U, world.outcomes, world.chances), policy, policy)


def value_iteration(world: GridWorld, iterations: int) -> Iterator[State]:
    yield (state := start(world))
    for t in range(1, iterations + 1):
        expected = expected_next(state.U, world.outcomes, world.chances)
        U = np.where(world.free, bellman(expected, world.step_reward, world.discount), state.U)
        state = State(Phase.SWEEP, (t,), state.U, U, expected, state.policy, greedy(expected))
        if state.change < TOLERANCE or t == iterations:
            yield replace(state, phase=Phase.CONVERGED if state.change < TOLERANCE else Phase.LIMIT)
            return
        yield from (replace(state, phase=Phase.BACKUP), state)


def evaluate(world: GridWorld, policy: Ints) -> Floats:
    """With the moves fixed there is no max, so the Bellman equations are linear: U = r + γ P U."""
    states, P = np.flatnonzero(world.free), np.zeros((len(policy), len(policy)))
    np.add.at(P, (states[:, None], world.outcomes[states, policy[states]]), world.chances)
    rewards = np.where(world.free, world.step_reward, np.nan_to_num(world.rewards))
    return np.linalg.solve(np.eye(len(P)) - world.discount * P, rewards)


def policy_iteration(world: GridWorld, iterations: int) -> Iterator[State]:
    yield (state := start(world))
    for t in range(1, iterations + 1):
        policy, U = state.policy, evaluate(world, state.policy)
        expected = expected_next(U, world.outcomes, world.chances)
        yield State(Phase.EVALUATE, (t,), U, U, expected, policy, policy)
        # A move changes only for a better one, or ties could go round for ever.
        better = world.free & (expected.max(axis=1) > expected[np.arange(len(U)), policy] + 2 * TIE)
        phase = Phase.CONVERGED if not better.any() else Phase.LIMIT if t == iterations else Phase.IMPROVE
        yield (state := State(phase, (t,), U, U, expected, policy, np.where(better, greedy(expected), policy)))
        if phase is Phase.CONVERGED:
            return


KEYS = (expected_next, bellman)
