"""One bar for each point, side by side: a reachability plot, or sorted distances."""

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.scene.frame import Pointer
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Bars, Drag, Mark, Points, Role, Rule
from mllab.text import number

MOST_BARS = 500


def profile(key: str, heights: Floats, colours: Ints, count: int = 0) -> list[Mark]:
    """`count` is how many there will be. Where bars would be too thin, the tallest of each few stands in."""
    few = max(1, -(-max(count, len(heights)) // MOST_BARS))
    groups = np.pad(heights, (0, -len(heights) % few), constant_values=-np.inf).reshape(-1, few)
    starts = np.arange(len(groups)) * few
    tallest = starts + groups.argmax(axis=1)
    width = few * (0.8 if max(count, len(heights)) <= 100 else 1.1)
    x = starts + (few - 1) / 2
    return [Bars(key=key, x=x, height=heights[tallest], colour=colours[tallest], width=width, motion="cut")]


def profile_bounds(count: int, top: float) -> Bounds:
    count, top = max(count, 1), top or 1.0
    return Bounds(-0.5 - 0.01 * count, 1.13 * count - 0.5, -0.03 * top, 1.12 * top)


def profile_index(pointer: Pointer, count: int) -> int | None:
    return round(pointer.x) if -0.5 < pointer.x < count - 0.5 else None


def profile_dot(index: int, height: float) -> Mark:
    return Points(key="lit", xy=np.array([[index, height]]), colour=Role.ACCENT, size=14, outlined=True)


def length_rule(parameter: str, name: str, at: float, top: float) -> Rule:
    """A level that is dragged to set a positive parameter, in round numbers."""
    values = sorted({float(f"{value:.3g}") for value in np.linspace(0, 1.1 * top, 221)[1:]})
    drag = Drag(parameter, edges=tuple(values[1:]), values=tuple(values))
    return Rule(key=parameter, at=min(at, 1.08 * top), text=f"↕ {name} = {number(at)}", colour=Role.ACCENT, drag=drag)
