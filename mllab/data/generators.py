"""Seeded point clouds. Each fits roughly in the square from -5 to 5."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from mllab.arrays import Floats, Ints, Rng
from mllab.data.dataset import Column, Dataset
from mllab.text import Text, tr

Cloud = tuple[Floats, Ints | None]


@dataclass(frozen=True)
class Recipe:
    """Everything needed to make the same points again."""

    generator: str
    size: int = 300
    noise: float = 0.3  # from 0 (clean) to 1
    seed: int = 0
    groups: int | None = None  # None: the generator's usual number

    def make(self) -> Dataset:
        kind = GENERATORS[self.generator]
        labels = np.sort(np.arange(self.size) % (self.groups or kind.groups or 1))
        xy, classes = kind.make(labels, self.noise, np.random.default_rng(self.seed))
        return Dataset.of_points(kind.title, xy, classes)


def _jitter(n: int, spread: float | Floats, rng: Rng) -> Floats:
    return rng.normal(size=(n, 2)) * np.reshape(spread, (-1, 1))


def _polar(radius: float | Floats, angle: Floats) -> Floats:
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])


def _groups(labels: Ints) -> int:
    return int(labels.max(initial=0)) + 1


def blobs(labels: Ints, noise: float, rng: Rng) -> Cloud:
    k = _groups(labels)
    angles = 2 * np.pi * (np.arange(k) + rng.uniform(0.35, 0.65, k)) / k
    centres = _polar(rng.uniform(2.8, 3.6, k), angles) * [1.2, 0.85]
    spread = (0.2 + 1.5 * noise) * min(1, 4 / k)
    return centres[labels] + _jitter(len(labels), spread, rng), labels


def moons(labels: Ints, noise: float, rng: Rng) -> Cloud:
    arc = _polar(3.0, rng.uniform(0, np.pi, len(labels))) - [1.5, 0.75]
    return arc * (1 - 2 * labels[:, None]) + _jitter(len(labels), 0.8 * noise, rng), labels


def rings(labels: Ints, noise: float, rng: Rng) -> Cloud:
    radius = 4 * (labels + 0.5) / (_groups(labels) - 0.5)
    xy = _polar(radius, rng.uniform(0, 2 * np.pi, len(labels)))
    return xy + _jitter(len(labels), 0.6 * noise, rng), labels


def spirals(labels: Ints, noise: float, rng: Rng) -> Cloud:
    along = np.sqrt(rng.uniform(0.01, 1, len(labels)))  # the root spaces points evenly on the arm
    angle = 3 * np.pi * along + 2 * np.pi * labels / _groups(labels)
    return _polar(4.5 * along, angle) + _jitter(len(labels), 0.4 * noise, rng), labels


def xor(labels: Ints, noise: float, rng: Rng) -> Cloud:
    side = 1 - 2 * (np.arange(len(labels)) % 2)
    corner = np.column_stack([side, side * (1 - 2 * labels)])
    xy = corner * rng.uniform(0.3, 4, (len(labels), 2))
    return xy + _jitter(len(labels), noise, rng), labels


def stretched(labels: Ints, noise: float, rng: Rng) -> Cloud:
    across = 2.0 * (labels - (_groups(labels) - 1) / 2) + rng.normal(0, 0.05 + 0.7 * noise, len(labels))
    along = rng.normal(0, 2.2, len(labels))
    return np.column_stack([along - across, along + across]) / np.sqrt(2), labels


def densities(labels: Ints, noise: float, rng: Rng) -> Cloud:
    centres = np.array([[-3.8, 1.4], [-2.8, -1.6], [2.0, 0.2]])
    spread = np.array([0.2, 0.5, 1.4]) * (0.55 + 1.5 * noise)
    return centres[labels] + _jitter(len(labels), spread[labels], rng), labels


def outliers(labels: Ints, noise: float, rng: Rng) -> Cloud:
    """Blobs, with one point in thirty (at least one) far away and without a class."""
    xy, _ = blobs(labels, noise, rng)
    far = rng.permutation(len(labels))[: max(1, len(labels) // 30)]
    xy = 0.45 * xy
    xy[far] = _polar(rng.uniform(5, 7, len(far)), rng.uniform(0, 2 * np.pi, len(far))) * [1.2, 0.8]
    classes = labels.copy()
    classes[far] = -1
    return xy, classes


def diagonal(labels: Ints, noise: float, rng: Rng) -> Cloud:
    xy = rng.uniform(-4, 4, (len(labels), 2))
    return xy + _jitter(len(labels), noise, rng), (xy[:, 1] > xy[:, 0]).astype(int)


def uniform(labels: Ints, noise: float, rng: Rng) -> Cloud:
    return rng.uniform(-4, 4, (len(labels), 2)) + _jitter(len(labels), 0.3 * noise, rng), None


def _disc(n: int, rng: Rng) -> Floats:
    return _polar(np.sqrt(rng.random(n)), rng.uniform(0, 2 * np.pi, n))


def _with_strays(xy: Floats, classes: Ints, share: float, rng: Rng) -> Cloud:
    """The last points are strewn evenly over the picture, and have no class."""
    stray = np.arange(len(xy)) >= len(xy) * (1 - share)
    xy[stray] = rng.uniform(-1, 1, (stray.sum(), 2)) * [6, 4.6]
    return xy, np.where(stray, -1, classes)


def sizes(labels: Ints, noise: float, rng: Rng) -> Cloud:
    """A large disc, two small ones and two long ellipses: centres suit none of them."""
    classes = rng.choice(5, len(labels), p=[0.4, 0.1, 0.1, 0.2, 0.2])
    centres = np.array([[-1.8, -1.2], [3.6, -0.2], [3.6, -2.6], [-2.8, 3.3], [2.8, 3.3]])
    radii = np.array([[2.7, 2.7], [0.7, 0.7], [0.7, 0.7], [2.1, 0.65], [2.1, 0.65]])
    return _with_strays(centres[classes] + radii[classes] * _disc(len(labels), rng), classes, 0.1 * noise, rng)


def shapes(labels: Ints, noise: float, rng: Rng) -> Cloud:
    """A ring with a disc inside it, a wave and a bar."""
    n = len(labels)
    classes, t = rng.choice(4, n, p=[0.38, 0.12, 0.32, 0.18]), rng.random(n)
    ring, disc = _polar(2.5, 2 * np.pi * t) + np.array([-2.6, 1.2]), 0.6 * _disc(n, rng) + [-2.6, 1.2]
    wave = np.column_stack([3.4 + 1.3 * np.sin(3 * np.pi * t), 7.6 * t - 3.8])
    bar = np.column_stack([5.6 * t - 5.2, np.full(n, -3.3)])
    xy = np.array([ring, disc, wave, bar])[classes, np.arange(n)] + 0.45 * _disc(n, rng)
    return _with_strays(xy, classes, 0.2 * noise, rng)


def subspaces(labels: Ints, noise: float, rng: Rng) -> Cloud:
    """Ten columns. Each class is tight in two to four of them, and even in the rest."""
    X = rng.uniform(-5, 5, (len(labels), 10))
    classes = np.where(rng.random(len(labels)) < 0.15 * noise, -1, labels)
    for c in range(_groups(labels)):
        columns = rng.permutation(10)[: 2 + c % 3] if c else np.array([0, 1])  # the first shows on the plane
        centre, rows = rng.uniform(-4, 4, len(columns)), np.flatnonzero(classes == c)
        X[np.ix_(rows, columns)] = rng.normal(centre, 0.05 + 0.4 * noise, (len(rows), len(columns)))
    return X, classes


def _curve(f: Callable[[Floats], Floats]) -> Callable[[Ints, float, Rng], Cloud]:
    def make(labels: Ints, noise: float, rng: Rng) -> Cloud:
        x = np.sort(rng.uniform(-4.5, 4.5, len(labels)))
        return np.column_stack([x, f(x) + rng.normal(0, 1.5 * noise, len(x))]), None

    return make


def hill(size: int = 400) -> Dataset:
    """Two inputs and a numeric label."""
    data = Recipe("uniform", size).make()
    x, y = data.xy.T
    height = 10 * np.exp(-((x - 1) ** 2 + y**2) / 8) + np.random.default_rng(1).normal(0, 0.3, size)
    return replace(data, name=tr("Hill"), columns=(*data.columns, Column("z", height.round(2))), label=2)


def few_that_matter(size: int, weights: tuple[float, ...] = (3, 0, -2, 1, 0, 0), likeness: float = 0.6) -> Dataset:
    """Six inputs, and a numeric label that is their weighted sum with noise. `likeness` correlates x1 and x2."""
    rng = np.random.default_rng(2)
    X = rng.normal(size=(size, 6))
    X[:, 1] = likeness * X[:, 0] + np.sqrt(1 - likeness**2) * X[:, 1]
    data, y = Dataset.of_points(tr("Six inputs"), X.round(2)), X @ weights + rng.normal(0, 1.5, size)
    return replace(data, columns=(*data.columns, Column("y", y.round(2))), label=6)


@dataclass(frozen=True)
class Generator:
    title: Text
    make: Callable[[Ints, float, Rng], Cloud]
    groups: int = 0  # the usual number of classes
    any_groups: bool = False


GENERATORS = {
    "blobs": Generator(tr("Blobs"), blobs, 4, any_groups=True),
    "moons": Generator(tr("Moons"), moons, 2),
    "rings": Generator(tr("Rings"), rings, 2, any_groups=True),
    "spirals": Generator(tr("Spirals"), spirals, 2, any_groups=True),
    "xor": Generator(tr("XOR"), xor, 2),
    "stretched": Generator(tr("Stretched"), stretched, 3, any_groups=True),
    "densities": Generator(tr("Unequal densities"), densities, 3),
    "outliers": Generator(tr("Outliers"), outliers, 3, any_groups=True),
    "sizes": Generator(tr("Unequal sizes"), sizes, 5),
    "shapes": Generator(tr("Shapes in noise"), shapes, 4),
    "subspaces": Generator(tr("Subspaces, in 10 columns"), subspaces, 3, any_groups=True),
    "diagonal": Generator(tr("Diagonal"), diagonal, 2),
    "uniform": Generator(tr("Uniform"), uniform),
    "line": Generator(tr("Noisy line"), _curve(lambda x: 0.6 * x + 0.5)),
    "parabola": Generator(tr("Noisy parabola"), _curve(lambda x: 0.3 * x**2 - 3)),
    "sine": Generator(tr("Noisy sine"), _curve(lambda x: 2.5 * np.sin(x))),
}
