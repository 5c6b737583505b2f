"""How the measures write shares, and numbers that may be undefined or noise around zero."""

import math

from mllab.scene.formula import Expression, Work
from mllab.text import Words, number, percent, tr


def shown(value: float) -> Words:
    return tr("undefined") if math.isnan(value) else number(value)


def in_percent(name: str, expression: Expression, share: float) -> Work:
    """A share that ends in the percentage which a caption gives for it, unless that would round it to 0 or 1."""
    if 0 < share < 0.01 or 0.9995 <= share < 1:
        return Work(name, expression, share, digits=3 if share < 0.5 else 6)
    return Work(name, expression, share, "=" + percent(share).replace("%", r"\%"), digits=2 if share < 0.1 else 3)


def denoised(value: float) -> float:
    """A measure near 1 in size, without the rounding error that makes 0 read 2e−16, or equal values differ."""
    return 0.0 if abs(value) < 1e-13 else float(f"{value:.12g}")
