"""Reads a typed number, and says whether it answers a blank."""

import math

from mllab.data.reading.cells import amount
from mllab.scene.frame import Blank
from mllab.text import Words


def readings(typed: str) -> list[float]:
    """What 0.25, 0,25, 25% or 1/4 may mean: nothing if it is no number, and two things for 1,250."""
    above, slash, below = typed.replace("／", "/").replace("。", ".").partition("/")
    if slash:
        return [a / b for a in _plain(above) for b in _plain(below) if b and math.isfinite(a / b)]
    return _plain(above)


def _plain(typed: str) -> list[float]:
    text = typed.strip()
    if text[:1] + text[-1:] == "()":  # brackets round a number are not an accountant's minus
        text = text[1:-1]
    found = amount(text)
    if found is None or found.unit not in ("", "%"):
        return []
    values = [found.point] if "." in text and found.point is not None else [found.point, found.comma]
    return [value / (100 if found.unit else 1) for value in values if value is not None]


def accepts(blank: Blank, typed: str) -> bool:
    return any(fits(blank, x) for x in readings(typed))


def fits(blank: Blank, number: float) -> bool:
    return any(_means(blank, number, wanted) for wanted in (blank.value, blank.by_hand))


def slip(blank: Blank, typed: str) -> Words | None:
    """Names the common mistake that leads to a wrong answer, if one does."""
    found = (s.words for s in blank.slips for x in readings(typed) if _means(blank, x, s.value))
    return None if accepts(blank, typed) else next(found, None)


def _means(blank: Blank, number: float, wanted: float) -> bool:
    return _close(number, wanted, blank.digits) or (blank.percent and _close(100 * number, wanted, blank.digits))


def _close(typed: float, wanted: float, digits: int) -> bool:
    """A whole number must be exact. Another may be rounded to `digits`, or be a little off in the digit after."""
    if abs(wanted) < 1e6 and math.isclose(wanted, round(wanted), rel_tol=1e-12):
        return math.isclose(typed, wanted, rel_tol=1e-9)
    unit = 10.0 ** (math.floor(math.log10(abs(wanted))) - digits + 1)
    rounded = math.isclose(typed, float(f"{typed:.{digits}g}"), rel_tol=1e-12)
    return abs(typed - wanted) <= unit * (0.5 if rounded else 0.2) * (1 + 1e-9)
