"""A first look at one attribute. What may be said of it depends on its scale."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.maths.histograms import equal_bins
from mllab.maths.history import Round
from mllab.maths.keys import key

# Each scale allows all that the ones before it do.
SCALES = ("nominal", "ordinal", "interval", "ratio")
QUARTERS = (0.25, 0.5, 0.75)


def summary(values: Floats, scale: str) -> dict[str, float]:
    """Only the statistics that mean something on this scale. Categories come as their numbers."""
    distinct, counts = np.unique(values, return_counts=True)
    found = {"mode": distinct[counts.argmax()]}
    if scale != "nominal":
        # A quantile is where the empirical CDF reaches a share. If it runs flat there, numbers take the midpoint.
        q1, median, q3 = np.quantile(
            values, QUARTERS, method="inverted_cdf" if scale == "ordinal" else "averaged_inverted_cdf"
        )
        found |= {"min": distinct[0], "q1": q1, "median": median, "q3": q3, "max": distinct[-1]}
    if scale in ("interval", "ratio"):
        constant = len(distinct) == 1
        deviation = np.nan if len(values) == 1 else 0.0 if constant else standard_deviation(values)
        found |= {"mean": distinct[0] if constant else values.mean(), "deviation": deviation}
    if scale == "ratio":
        found["variation"] = found["deviation"] / abs(found["mean"]) if found["mean"] else np.nan
    return {name: float(value) for name, value in found.items()}


@key()
def standard_deviation(values: Floats) -> float:
    """Of a sample of two values or more: √(Σ(x − mean)² / (n − 1))."""
    return float(values.std(ddof=1))


@key(edges=[(8,), (9,)])
def sturges(n: int) -> int:
    """A usual number of bins for n values: log₂ n, rounded up, plus 1."""
    return int(np.ceil(np.log2(n))) + 1


def histogram(values: Floats, bins: int) -> tuple[Floats, Ints]:
    edges, which = equal_bins(values, bins)
    return edges, np.bincount(which, minlength=bins)


@key()
def ecdf(ordered: Floats, t: float) -> float:
    """The empirical CDF at t: the share of the values that are at most t. They come sorted."""
    return int(np.searchsorted(ordered, t, side="right")) / len(ordered)


class Phase(StrEnum):
    SCALE = auto()
    MISSING = auto()
    SCATTER = auto()
    BIN = auto()
    ECDF = auto()
    SUMMARY = auto()


@dataclass(frozen=True)
class State:
    phase: Phase
    column: int = -1  # whose scale is named
    bins: int = 0  # filled so far
    points: int = 0  # of the empirical CDF, so far
    share: float = 0.0  # of the values: those in the latest bin, or those up to the latest point
    round: Round = ()


def describe(
    columns: Sequence[int], ordered: Floats, counts: Ints, scale: str, stops: Sequence[int]
) -> Iterator[State]:
    """The histogram is reported after each of its bins, and the CDF after each of these many points."""
    n, bins = len(ordered), len(counts)
    for column in columns:
        yield State(Phase.SCALE, column)
    yield State(Phase.MISSING)
    yield State(Phase.SCATTER)
    for k in range(bins):
        yield State(Phase.BIN, bins=k + 1, share=counts[k] / n)
    if scale == "nominal":  # without an order there is no "at most", and so no CDF
        yield State(Phase.ECDF, bins=bins)
    else:
        for i in stops:
            yield State(Phase.ECDF, bins=bins, points=i, share=ecdf(ordered, ordered[i - 1]))
    yield State(Phase.SUMMARY, bins=bins, points=0 if scale == "nominal" else n)


KEYS = (sturges, ecdf, standard_deviation)
