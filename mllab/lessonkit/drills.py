"""Small random data in whole numbers, for worksheets."""

import numpy as np

from mllab.arrays import Floats, Rng
from mllab.data.dataset import Column, Dataset
from mllab.text import tr


def lattice_points(rng: Rng, n: int, size: int = 9) -> Floats:
    """All different, with coordinates from 1 to `size`."""
    return np.column_stack(np.divmod(rng.choice(size * size, n, replace=False), size)) + 1.0


def scattered(rng: Rng, n: int, size: int = 9) -> Dataset:
    return Dataset.of_points(tr("Worksheet"), lattice_points(rng, n, size))


def two_classes(rng: Rng, n: int, noise: float = 2.0, centre: int = 0, share: float = 0.5) -> Dataset:
    """Two classes, the first with this share of the points, which a slanting line parts but for the noise."""
    xy = lattice_points(rng, n) - centre
    lean = xy @ (1, rng.choice([-1, 1])) + noise * rng.normal(size=n)
    return Dataset.of_points(tr("Worksheet"), xy, (lean.argsort().argsort() >= int(share * n)).astype(int))


def nominal_table(rng: Rng, n: int) -> Dataset:
    """Three attributes, one of which bears on the class."""
    levels = {"X": ("x1", "x2", "x3"), "Y": ("y1", "y2"), "Z": ("z1", "z2")}
    values = [rng.permutation(np.arange(n) % len(names)) for names in levels.values()]
    y = (values[rng.integers(3)] > 0) ^ (rng.random(n) < 0.25)
    columns = [Column(name, v.astype(float), names) for (name, names), v in zip(levels.items(), values, strict=True)]
    return Dataset(tr("Worksheet"), (*columns, Column("class", y.astype(float), ("A", "B"))), (0, 1, 2), 3)


def tenths(rng: Rng, rows: int, columns: int) -> list[list[float]]:
    """From −0.9 to 0.9, but never 0."""
    return (rng.integers(1, 10, (rows, columns)) * rng.choice([-1, 1], (rows, columns)) / 10).tolist()


def chances(rng: Rng, rows: int, columns: int) -> list[list[float]]:
    """Rows of tenths that sum to 1, with no 0."""
    cuts = [np.sort(rng.choice(np.arange(1, 10), columns - 1, replace=False)) for _ in range(rows)]
    return (np.diff(cuts, prepend=0, append=10) / 10).tolist()


def some_lines(rng: Rng, text: str) -> str:
    """About half of them."""
    return "\n".join(line for line in text.splitlines() if rng.random() < 0.5)


def clumps(rng: Rng, n: int) -> Dataset:
    """Two groups of up to six, and a stray."""
    corners = np.array([[0, 0], [4, 0], [0, 4], [4, 4]])[rng.permutation(4)]
    sizes = (n // 2, (n - 1) // 2, 1)
    cells = (np.column_stack(np.divmod(rng.choice(6, size, replace=False), 2)) + 1.0 for size in sizes)
    groups = [xy + corner for xy, corner in zip(cells, corners, strict=False)]
    return Dataset.of_points(tr("Worksheet"), rng.permutation(np.vstack(groups)))


def well_parted(rng: Rng, n: int) -> Dataset:
    """Two classes on either side of a wide lane through the origin, so that a perceptron soon settles."""
    xy = lattice_points(rng, 49, 7) - 4
    lean = xy @ (1, rng.choice([-1, 1, 2]))
    rows = rng.permutation(np.concatenate([np.flatnonzero(side * lean >= 2)[: n // 2] for side in (-1, 1)]))
    return Dataset.of_points(tr("Worksheet"), xy[rows], (lean[rows] > 0).astype(int))


def staircase(rng: Rng, n: int) -> Dataset:
    """A y for each x from 1 to n."""
    y = rng.permutation([2, 5, 9])[3 * np.arange(n) // n] + rng.integers(-1, 2, n)
    return Dataset.of_points(tr("Worksheet"), np.column_stack([np.arange(1, n + 1), y]))
