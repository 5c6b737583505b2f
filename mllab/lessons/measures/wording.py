"""How the measures write numbers that may be undefined, or noise around zero."""

import math

from mllab.text import Words, number, tex, tr


def shown(value: float) -> Words:
    return tr("undefined") if math.isnan(value) else number(value)


def equals(value: float) -> str:
    """The end of a formula; nothing, if it has no value."""
    return "" if math.isnan(value) else "=" + tex(value)


def denoised(value: float) -> float:
    """A measure near 1 in size, without the rounding error that makes 0 read 2e−16, or equal values differ."""
    return 0.0 if abs(value) < 1e-13 else float(f"{value:.12g}")
