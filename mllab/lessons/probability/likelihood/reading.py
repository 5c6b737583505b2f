"""Observations as they are typed or pasted."""

import re
from unicodedata import normalize

import numpy as np

from mllab.arrays import Floats
from mllab.lessonkit.endings import Unsuitable, example
from mllab.lessonkit.parameters import Line, Number
from mllab.lessons.probability.likelihood.about import FAR, TOSS, Settings
from mllab.text import InputError, Words, quoted, tr

MOST = 1000
HEADS, TAILS = ("h", "1", "正"), ("t", "0", "反")


def _refusal(message: Words, parameter: Line) -> Unsuitable:
    return Unsuitable(message, example(parameter))


def _counted(found: list[float], parameter: Line) -> Floats:
    if not 0 < len(found) <= MOST:
        raise _refusal(tr("Give from 1 to {most} observations, not {count}.", most=MOST, count=len(found)), parameter)
    return np.array(found, float)


def tosses(text: str) -> Floats:
    sides = re.findall(rf"{TOSS}|[^\s,;、]", normalize("NFKC", text).lower())
    if wrong := [side for side in sides if side[0] not in HEADS + TAILS]:
        message = tr("{text} is no toss. Write H or 1 for heads, and T or 0 for tails.", text=quoted(wrong[0]))
        raise _refusal(message, Settings.tosses)
    return _counted([side[0] in HEADS for side in sides], Settings.tosses)


def numbers(text: str) -> Floats:
    """Commas part the numbers, unless spaces or semicolons do: then a comma inside one is its decimal mark."""
    items = [item.strip(",") for item in re.split(r"[\s;、]+", normalize("NFKC", text).strip("[]() \n"))]
    items = [item for item in items if item]
    items = [item for item in items[0].split(",") if item] if len(items) == 1 else items
    cell, found = Number("values", "", Settings.values.help, 0, -FAR, FAR), []
    for item in items:
        try:
            found.append(cell.check(item))
        except InputError:
            message = tr("{text} is not {expected}.", text=quoted(item[:30]), expected=cell.expected())
            raise _refusal(message, Settings.values) from None
    return _counted(found, Settings.values)
