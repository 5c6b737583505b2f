"""Learning the value of each move by trying it: Q-learning, and SARSA."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum, auto
from typing import NamedTuple

import numpy as np

from mllab.arrays import Floats, Rng
from mllab.maths.history import Log, Round, so_far
from mllab.maths.keys import key
from mllab.maths.worlds import TIE, GridWorld

LONGEST = 300  # moves, after which an episode is given up
PATIENCE = 4  # tries of a move, after which a falling rate has halved


@key()
def td_target(reward: float, discount: float, ahead: float) -> float:
    """What one move suggests that it is worth: its reward, plus the discount times the value `ahead` of it."""
    return reward + discount * ahead


@key()
def td_update(old: float, target: float, rate: float) -> float:
    """The new estimate: the old one, moved towards the target by the share `rate` of the gap between them."""
    return old + rate * (target - old)


@dataclass(frozen=True)
class Rules:
    exploration: float  # ε
    rate: float  # α
    falling: bool  # α falls as a move is tried again, so that luck averages out


class Move(NamedTuple):
    state: int
    action: int
    explored: bool
    to: int
    ahead: float  # the value that it looked ahead to
    target: float
    rate: float
    before: tuple[float, ...]  # the state's four values


class Agent:
    """It knows nothing of the world but where each move took it, and what that earned."""

    def __init__(self, world: GridWorld, rules: Rules, rng: Rng, sarsa: bool) -> None:
        self.world, self.rules, self.rng, self.sarsa = world, rules, rng, sarsa
        self.Q: Floats = np.repeat(np.nan_to_num(world.rewards)[:, None], 4, axis=1)  # an exit is worth its reward
        self.tries = np.zeros(self.Q.shape, int)

    def choose(self, state: int) -> tuple[int, bool]:
        """ε-greedy: a move, and whether it was picked at random."""
        values, explored = self.Q[state].tolist(), self.rng.random() < self.rules.exploration
        least = -np.inf if explored else max(values) - TIE
        options = [action for action, value in enumerate(values) if value >= least]
        return options[int(self.rng.random() * len(options))], explored

    def act(self, state: int, action: int) -> int:
        luck, slip = self.rng.random(), self.world.slip
        return int(self.world.outcomes[state, action, (luck < slip) + (luck < slip / 2)])

    def episode(self) -> Iterator[Move]:
        world, Q = self.world, self.Q
        state = int(self.rng.choice(np.flatnonzero(world.free))) if world.start is None else world.start
        action, explored = self.choose(state)
        for _ in range(LONGEST):
            to, before = self.act(state, action), tuple(Q[state].tolist())
            # SARSA looks ahead to the move that it will really make, and Q-learning to the best one.
            planned = self.choose(to) if self.sarsa else None
            ahead = float(Q[to, planned[0]]) if planned else max(Q[to].tolist())
            rate = self.rules.rate / (1 + self.rules.falling * int(self.tries[state, action]) / PATIENCE)
            target = td_target(world.step_reward, world.discount, ahead)
            Q[state, action] = td_update(before[action], target, rate)
            self.tries[state, action] += 1
            yield Move(state, action, explored, to, ahead, target, rate, before)
            if world.exits[to]:
                return
            state, (action, explored) = to, planned or self.choose(to)


def earned(world: GridWorld, moves: list[Move]) -> float:
    """In one episode, with no discount."""
    return len(moves) * world.step_reward + (moves[-1].ahead if world.exits[moves[-1].to] else 0.0)


class Phase(StrEnum):
    START = auto()
    MOVE = auto()
    EPISODE = auto()
    DONE = auto()


@dataclass(frozen=True)
class State:
    phase: Phase
    round: Round
    Q: Floats
    moves: Log[Move]  # of this episode
    returns: Log[float]
    rival: Floats | None  # SARSA's Q
    rival_returns: Log[float]


def learn(world: GridWorld, rules: Rules, episodes: int, with_sarsa: bool, rng: Rng) -> Iterator[State]:
    # Each has its own luck, so that adding SARSA does not change what Q-learning does.
    agent = Agent(world, rules, np.random.default_rng(rng.integers(2**32)), sarsa=False)
    rival = Agent(world, rules, np.random.default_rng(rng.integers(2**32)), sarsa=True)
    returns: list[float] = []
    rival_returns: list[float] = []
    theirs = rival.Q.copy() if with_sarsa else None
    yield (state := State(Phase.START, (), agent.Q.copy(), so_far([]), so_far(returns), theirs, so_far(rival_returns)))
    for n in range(1, episodes + 1):
        moves: list[Move] = []
        for move in agent.episode():
            moves.append(move)
            state = State(
                Phase.MOVE, (n, len(moves)), agent.Q.copy(), so_far(moves), state.returns, theirs, state.rival_returns
            )
            yield state
        returns.append(earned(world, moves))
        if with_sarsa:
            rival_returns.append(earned(world, list(rival.episode())))
            theirs = rival.Q.copy()
        state = replace(state, round=(n,), returns=so_far(returns), rival=theirs, rival_returns=so_far(rival_returns))
        yield replace(state, phase=Phase.EPISODE if n < episodes else Phase.DONE)


KEYS = (td_target, td_update)
