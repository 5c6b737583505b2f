"""A grid world as a Markov decision process. Its states are the cells, row by row from the top."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mllab.arrays import Bools, Floats, Ints

MOVES = ((-1, 0), (0, 1), (1, 0), (0, -1))  # up, right, down, left
TIE = 1e-9  # moves whose values are this close are equally good


@dataclass(frozen=True, eq=False)
class GridWorld:
    walls: Bools  # rows × columns
    rewards: Floats  # for each state: what an exit is worth, and NaN elsewhere
    start: int | None
    slip: float  # the chance of going sideways, half to each side
    step_reward: float
    discount: float

    @cached_property
    def exits(self) -> Bools:
        return ~np.isnan(self.rewards)

    @cached_property
    def free(self) -> Bools:
        """The states in which there is a move to choose."""
        return ~self.walls.ravel() & ~self.exits

    @cached_property
    def outcomes(self) -> Ints:
        """[state, move]: where it leads ahead, on slipping left, and on slipping right. A wall means staying put."""
        cells = np.arange(self.walls.size).reshape(self.walls.shape)
        padded = np.pad(np.where(self.walls, -1, cells), 1, constant_values=-1)
        ahead = np.stack([np.roll(padded, (-down, -right), (0, 1))[1:-1, 1:-1].ravel() for down, right in MOVES], 1)
        ahead = np.where(ahead < 0, cells.reshape(-1, 1), ahead)
        return np.stack([ahead, np.roll(ahead, 1, axis=1), np.roll(ahead, -1, axis=1)], axis=2)

    @cached_property
    def chances(self) -> Floats:
        return np.array([1 - self.slip, self.slip / 2, self.slip / 2])

    @cached_property
    def distances(self) -> Floats:
        """The fewest moves from each state to an exit."""
        found = np.where(self.exits, 0, np.inf)
        for _ in range(self.free.sum()):
            found = np.where(self.free, 1 + found[self.outcomes[:, :, 0]].min(axis=1), found)
        return found


def greedy(Q: Floats) -> Ints:
    """For each state, the first of its best moves."""
    return (Q.max(axis=1, keepdims=True) - TIE <= Q).argmax(axis=1)
