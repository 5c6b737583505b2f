"""What only a run can know about its parameters: what "auto" came to, what a list may hold, and if chance mattered."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from mllab.arrays import Rng


@dataclass(frozen=True)
class Used:
    """The columns of the data that a run learns from and predicts."""

    features: tuple[int, ...]
    label: int | None
    rows: int
    tabular: bool = False  # its rows are shown in place of a picture


@dataclass(frozen=True)
class Decisions:
    """Parameters go by name."""

    offered: Mapping[str, tuple[Any, ...]] = field(default_factory=dict)  # what the data has for each list
    chosen: Mapping[str, Any] | None = None  # the values in force; None until the run has a step or has ended
    random: bool | None = None  # whether the seed mattered; None while that is not known
    used: Used | None = None


class Chance:
    """Tells whether the seed mattered, by watching the generators that were made from it."""

    def __init__(self) -> None:
        self.certain = False  # it matters, whatever is seen to be drawn
        self._watched: list[tuple[Rng, Mapping[str, Any]]] = []

    def watch(self, rng: Rng) -> Rng:
        self._watched.append((rng, rng.bit_generator.state))
        return rng

    def inherit(self, earlier: "Chance") -> None:
        """For a run that takes over another's work."""
        self._watched += earlier._watched if earlier is not self else []

    @property
    def drawn(self) -> bool:
        return self.certain or any(rng.bit_generator.state != fresh for rng, fresh in self._watched)
