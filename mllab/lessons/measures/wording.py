"""How the measures write shares, and numbers that may be undefined or noise around zero."""

import math

from mllab.scene.formula import Expression, Work
from mllab.scene.ties import Tie
from mllab.text import Words, number, tr


def shown(value: float) -> Words:
    return tr("undefined") if math.isnan(value) else number(value)


def in_percent(name: str, expression: Expression, share: float, tie: Tie | None = None) -> Work:
    """A share, with the digits that `percent` gives it in a caption. One just short of 1 never reads 100%."""
    digits = 2 if share < 0.1 else 6 if 0.9995 <= share < 1 else 3
    return Work(name, 100 * expression, 100 * share, r"\text{%}", tie, digits)


def denoised(value: float) -> float:
    """A measure near 1 in size, without the rounding error that makes 0 read 2e−16, or equal values differ."""
    return 0.0 if abs(value) < 1e-13 else float(f"{value:.12g}")
