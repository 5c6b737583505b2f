"""Every number on screen is formatted here."""

import math
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice
from numbers import Integral

MINUS = "−"


def number(value: float, digits: int = 3) -> str:
    """At least `digits` significant digits, and every digit of a count."""
    if isinstance(value, Integral):
        return (f"{value:,}" if abs(value) >= 10_000 else str(value)).replace("-", MINUS)
    half = digits == 3 and 100 < abs(value) < 1000 and value % 1 == 0.5  # rounding 120.5 either way would mislead
    return _plain(float(value), digits + bool(half)).replace("-", MINUS)


@lru_cache(maxsize=1024)
def _plain(value: float, digits: int) -> str:
    if math.isnan(value):
        return "?"
    if math.isinf(value):
        return "∞" if value > 0 else "-∞"
    if value == 0:
        return "0"
    mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
    power = int(exponent)
    if -4 <= power < max(6, digits):
        return _trimmed(f"{value:.{max(0, digits - 1 - power)}f}")
    return f"{_trimmed(mantissa)}e{power}"


def _trimmed(decimal: str) -> str:
    return decimal.rstrip("0").rstrip(".") if "." in decimal else decimal


def fixed(value: float, places: int = 2) -> str:
    """For a grid, where digits are few: at most so many decimal places."""
    return number(round(value, places), 6) if abs(value) < 100 else number(value, 3 if abs(value) < 1e6 else 2)


def apart(a: float, b: float) -> tuple[str, str]:
    """Two numbers with enough digits to tell them apart: never "falls from 360 to 360"."""
    digits = next((d for d in range(3, 10) if number(a, d) != number(b, d)), 3)
    return number(a, digits), number(b, digits)


def percent(share: float) -> str:
    """A share short of 1 never reads 100%."""
    rounded = 100 * round(float(share), 3)  # as `number` rounds it, so that 0.863 never stands beside 86.2%
    return _trimmed(f"{99.9 if rounded == 100 and share < 1 else rounded:.1f}") + "%"


def vector(values: Iterable[float], digits: int = 3) -> str:
    return "(" + ",\u00a0".join(_shortened([number(v, digits) for v in islice(values, 5)], "…")) + ")"  # never wrapped


def tex(value: float | Iterable[float], digits: int = 3) -> str:
    """A number or a vector for a formula."""
    if isinstance(value, Iterable):
        parts = _shortened([tex(v, digits) for v in value], r"\ldots")
        return "(" + ",".join(parts) + ")"
    mantissa, _, power = number(value, digits).partition("e")
    # In \text, a minus sign is not spaced as a subtraction.
    return rf"\text{{{mantissa}}}" + (rf"{{\times}}10^{{\text{{{power}}}}}" if power else "")


def factor(value: float, digits: int = 3) -> str:
    """A number in a formula's product, or after a sign."""
    return f"({tex(value, digits)})" if value < 0 else tex(value, digits)


def fraction(above: float, below: float) -> str:
    return rf"\frac{{{tex(above)}}}{{{tex(below)}}}"


def _shortened(parts: list[str], dots: str) -> list[str]:
    return parts if len(parts) <= 4 else [*parts[:3], dots]


def superscript(power: int) -> str:
    """An exponent; nothing for 1."""
    return "" if power == 1 else str(power).translate(str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹"))
