"""ξ extraction: a cluster begins where the plot falls steeply, and ends where it climbs as steeply back."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mllab.arrays import Bools, Floats, Ints
from mllab.maths.labels import NOISE
from mllab.maths.thresholds import slack


@dataclass
class Descent:
    start: int
    end: int
    highest: float = 0.0  # the highest bar since


def valleys(reach: Floats, came_from: Ints, xi: float, min_points: int, least: int) -> list[tuple[int, int]]:
    """Each valley's first and last place, inner ones first. `came_from` holds the place of each predecessor."""
    r, keep = np.append(reach, np.inf), 1 - xi + float(slack(1 - xi))
    ratio = steepness(reach)
    up, down = ratio <= keep, ratio >= 1 / keep
    descents: list[Descent] = []
    found: list[tuple[int, int]] = []
    place = 0
    for start in np.flatnonzero(up | down).tolist():
        if start < place:
            continue
        between = r[place : start + 1].max()
        # A descent is spent once the plot has come back up to its rim.
        descents = [
            Descent(d.start, d.end, max(d.highest, between)) for d in descents if np.inf > between <= r[d.start] * keep
        ]
        end = slope_end(*((down, ratio < 1) if down[start] else (up, ratio > 1)), start, min_points)
        place = end + 1
        if down[start]:
            descents.append(Descent(start, end))
            continue
        for descent in reversed([d for d in descents if d.highest <= r[place] * keep]):
            first, last = level_rims(r, descent, start, end, keep)
            # A last point that was reached from outside does not belong (Schubert and Gertz, 2018).
            while first < last and r[first] <= r[last] and not first <= came_from[last] < last:
                last -= 1
            if last - first + 1 >= max(least, 2) and last >= start:
                found.append((first, last))
    return found


def steepness(reach: Floats) -> Floats:
    """Each bar's height against the next one's."""
    return reach / np.append(reach[1:], np.inf)


def slope_end(steep: Bools, against: Bools, start: int, patience: int) -> int:
    """A slope never turns back, and is not gentle for more than a few points at a time."""
    end = start
    for place in range(start, len(steep)):
        if steep[place]:
            end = place
        elif against[place] or place - end > patience:
            break
    return end


def level_rims(r: Floats, descent: Descent, climb: int, last: int, keep: float) -> tuple[int, int]:
    """Trim the higher side of a valley down to the lower."""
    first, left, right = descent.start, r[descent.start], r[last + 1]
    if left * keep >= right:
        while r[first + 1] > right and first < descent.end:
            first += 1
    elif right * keep >= left:
        while r[last - 1] > left and last > climb:
            last -= 1
    return first, last


def innermost(n: int, found: Sequence[tuple[int, int]]) -> Ints:
    labels, count = np.full(n, NOISE), 0
    for first, last in found:
        if (labels[first : last + 1] == NOISE).all():
            labels[first : last + 1], count = count, count + 1
    return labels
