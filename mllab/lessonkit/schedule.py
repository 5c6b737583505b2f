"""Parameters that the user changes in the middle of a run. The run is replayed, and reads them afresh as it goes."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from mllab.lessonkit.parameters import Values

MOST_CHANGES = 200


class Change(NamedTuple):
    place: int  # of the last state before it, among all that the algorithm yields
    name: str
    value: Any


def in_force(values: Values, changes: Sequence[Change], place: float) -> dict[str, Any]:
    """For the state at this place."""
    return {**values, **{change.name: change.value for change in changes if change.place < place}}


class Live:
    """Stands for a record that is made from the settings, and makes it anew whenever it is read."""

    def __init__(self, make: Callable[[], object]) -> None:
        self._make = make

    def __getattr__(self, name: str) -> Any:
        return getattr(self._make(), name)
