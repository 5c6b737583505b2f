"""What ties a term of a formula to the thing in the picture that it measures."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, eq=False)
class Tie:
    """Some items of a mark, or cells of a diagram's spot, by key. A tie to something not drawn does nothing."""

    key: str  # "data" for the data's own points
    at: Any = None  # an index, indices or a mask; (row, column) of a grid, where None is all; None for the whole
    pick: bool = False  # a click on another item has the lesson work that one: see `Step.picked`
    panel: str = ""  # needed only where two panels have the key
    colour: int | None = None  # in place of the items' own
