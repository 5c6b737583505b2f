"""Telling underfitting from overfitting by two errors."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mllab.arrays import Ints, Rng


class Errors(NamedTuple):
    train: float  # the empirical risk, which is what training makes small
    test: float  # an estimate of the expected risk, which is what matters


def best(curve: Sequence[Errors]) -> int:
    """The simplest model of those with the least test error."""
    return int(np.argmin([errors.test for errors in curve]))


def diagnosis(curve: Sequence[Errors], i: int, test_rows: int) -> str:
    """A model within one standard error of the best is as good as we can tell."""
    least = curve[best(curve)]
    if curve[i].test <= least.test + np.sqrt(least.test * (1 - least.test) / test_rows):
        return "good"
    return "under" if curve[i].train > least.train or (curve[i].train == least.train and i < best(curve)) else "over"


def growing_samples(y: Ints, smallest: int, count: int, rng: Rng) -> list[Ints]:
    """Ever larger samples, each holding the one before, and each with the classes in proportion."""
    order = rng.permutation(len(y))
    place = np.empty(len(y))
    for c in np.unique(y):
        members = order[y[order] == c]
        place[members] = np.arange(len(members)) / len(members)
    sizes = np.unique(np.geomspace(min(smallest, len(y)), len(y), count).round().astype(int))
    return [np.argsort(place, kind="stable")[:size] for size in sizes]
