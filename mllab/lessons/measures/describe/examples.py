"""Made-up tables with every kind of attribute."""

import numpy as np

from mllab.data.dataset import Column, Dataset
from mllab.text import tr


def bicycle_hire(unknown: float = np.nan) -> Dataset:
    """`unknown` stands in the two temperatures that were not recorded."""
    rng, n = np.random.default_rng(7), 20
    sky, wind, degrees = rng.integers(0, 3, n) * 1.0, rng.integers(0, 3, n) * 1.0, rng.normal(11, 9, n).round()
    hires = np.maximum(90 + 7 * degrees - 12 * wind + rng.normal(0, 18, n), 5).round()
    degrees[[3, 12]], wind[6], hires[8] = unknown, np.nan, np.nan
    columns = (
        Column("sky", sky, ("sun", "cloud", "rain")),
        Column("wind", wind, ("low", "medium", "high")),
        Column("temp °C", degrees + 0.0),
        Column("hires", hires),
    )
    return Dataset(tr("Bicycle hire"), columns, (2, 3))


def bus_routes() -> Dataset:
    rng = np.random.default_rng(0)
    route = rng.choice([7.0, 12.0, 45.0, 88.0], 20, p=[0.4, 0.2, 0.15, 0.25])
    columns = (Column("route", route), Column("delay", rng.exponential(4, 20).round(1)))
    return Dataset(tr("Bus delays"), columns, (0, 1))


def two_groups() -> Dataset:
    rng = np.random.default_rng(0)
    minutes = rng.permutation(np.concatenate([rng.normal(15, 3, 60), rng.normal(45, 3, 60)]))
    columns = (Column("minutes", minutes.round(1)), Column("km", (minutes * rng.normal(0.4, 0.04, 120)).round(1)))
    return Dataset(tr("Journeys to work"), columns, (0, 1))
