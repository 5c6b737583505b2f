"""Seeded sets with planted clusters, of the kinds that the papers on CHAMELEON, CURE and density use.

A kind lays out figures, each with a density. `planted` fills them with points, adds noise,
and turns and scales the whole.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.spatial import KDTree
from sklearn.metrics import adjusted_rand_score

from tests.helpers import points

STEP = 0.012  # of the lattice on which a figure is held


@dataclass
class Figure:
    cells: np.ndarray
    density: float = 1.0
    noise: bool = False


def lattice(low, high):
    axes = [np.arange(np.floor(a / STEP), b / STEP + 1) * STEP for a, b in zip(low, high, strict=True)]
    return np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 2)


def turned(xy, angle):
    return xy @ np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])


def ellipse(centre, a, b, angle=0.0):
    cells = lattice([-a, -b], [a, b])
    return turned(cells[((cells / [a, b]) ** 2).sum(axis=1) <= 1], angle) + centre


def stroke(path, width):
    """What a round pen covers."""
    spine = np.vstack([np.linspace(p, q, int(np.linalg.norm(q - p) / STEP) + 2) for p, q in pairwise(np.array(path))])
    cells = lattice(spine.min(axis=0) - width, spine.max(axis=0) + width)
    return cells[KDTree(spine).query(cells, distance_upper_bound=width / 2)[0] < np.inf]


def arc(radius, start, end):
    angles = np.linspace(start, end, 40)
    return radius * np.column_stack([np.cos(angles), np.sin(angles)])


def packed(shapes, gap, rng):
    """Each shape slides in from a random side, until it is `gap` from those before it."""
    placed = [shapes[0] - shapes[0].mean(axis=0)]
    for shape in shapes[1:]:
        tree, tries = KDTree(np.vstack(placed)[::3]), []
        for way in arc(1, 0, 2 * np.pi)[rng.choice(39, 3)]:
            at = 12 * way - shape.mean(axis=0)
            while (room := tree.query(shape[::23] + at, eps=0.02)[0].min() - gap) > STEP and at @ way > -12:
                at = at - room * way
            tries.append(shape + at)
        placed.append(min(tries, key=lambda cells: np.linalg.norm(cells.mean(axis=0))))
    return placed


def doodle(rng):
    size = rng.uniform(0.5, 1.2)
    width = size * rng.uniform(0.3, 0.65)
    t = np.linspace(-1, 1, 30)
    paths = (
        [[-1, 0], [1, 0]],
        [[-0.8, 0.8], [-0.8, -0.4], [0.8, -0.4]],
        [[0, 0.9], [0, 0], [-0.7, -0.7], [0, 0], [0.7, -0.7]],
        arc(0.8, 0, rng.uniform(2.5, 4.5)),
        np.column_stack([1.2 * t, 0.35 * np.sin(np.pi * t)]),
    )
    if (which := rng.integers(len(paths) + 1)) == len(paths):
        return ellipse([0, 0], 0.7 * size, rng.uniform(0.35, 0.6) * size, rng.uniform(0, np.pi))
    return stroke(turned(size * np.array(paths[which]), rng.uniform(0, 2 * np.pi)), width)


LETTERS = (
    [[1, 1], [0, 1], [0, 0], [0.8, 0], [0, 0], [0, -1], [1, -1]],
    [[1, 1], [0, 1], [0, -1], [1, -1], [1, 1]],
    [[1, 1], [0, 1], [0, -1], [1, -1], [1, -0.1], [0.6, -0.1]],
    [[0, -1], [0, 1], [1, 1], [1, 0], [0, 0], [1, -1]],
    [[0, 1], [0, -1], [1, -1], [1, 1]],
    [[1, 1], [0, 1], [0, 0], [1, 0], [1, -1], [0, -1]],
    [[0, -1], [0, 1], [1, -1], [1, 1]],
)


def letters(rng):
    """A row of letters, struck through by a dense line of noise."""
    width, gap, high = rng.uniform(0.22, 0.4), rng.uniform(0.12, 0.35), rng.uniform(0.55, 0.8)
    figures, x = [], 0.0
    for letter in rng.choice(len(LETTERS), rng.integers(4, 8)):
        wide = rng.uniform(0.55, 0.8)
        figures.append(Figure(stroke(np.array(LETTERS[letter]) * [wide, high] + [x, 0], width)))
        x += wide + width + gap
    line = stroke([[-1, y := rng.uniform(-0.2, 0.2)], [x + 0.5, y]], width * rng.uniform(0.15, 0.4))
    return [*figures, Figure(line, rng.uniform(0.7, 2), noise=True)], rng.uniform(0.03, 0.12)


def unlike(rng):
    """Close neighbours, some up to five times as dense as others."""
    shapes = packed([doodle(rng) for _ in range(rng.integers(5, 9))], rng.uniform(0.05, 0.15), rng)
    densities = rng.permutation(np.geomspace(1, rng.uniform(2.5, 5), len(shapes)))
    return list(map(Figure, shapes, densities)), rng.uniform(0.01, 0.06)


def doodles(rng):
    """Shapes of one density, crossed by a wavy line of noise."""
    shapes = packed([doodle(rng) for _ in range(rng.integers(5, 10))], rng.uniform(0.15, 0.3), rng)
    t = np.linspace(-1, 1, 60)
    wave = np.column_stack([t, 0.4 * np.sin(rng.uniform(3, 7) * t)]) * np.abs(np.vstack(shapes)).max(axis=0)
    line = Figure(stroke(wave, rng.uniform(0.04, 0.08)), rng.uniform(0.5, 1), noise=True)
    return [*map(Figure, shapes), line], rng.uniform(0.03, 0.1)


def rings(rng):
    """A disc inside rings of unlike density, with a spoke of noise that ends in a second disc."""
    radius, figures = rng.uniform(0.35, 0.6), []
    figures.append(Figure(ellipse([0, 0], radius, radius), rng.uniform(1, 3)))
    for _ in range(rng.integers(2, 4)):
        width, gap = rng.uniform(0.22, 0.35), rng.uniform(0.18, 0.3)
        figures.append(Figure(stroke(arc(radius + gap + width / 2, 0, 2 * np.pi), width), rng.uniform(1, 2)))
        radius += gap + width
    figures.append(Figure(ellipse([radius + 0.9, 0], 0.6, 0.8), rng.uniform(1, 3)))
    return [*figures, Figure(stroke([[0, 0], [radius + 0.5, 0]], 0.06), 1, noise=True)], rng.uniform(0.01, 0.08)


def discs(rng):
    """A big disc beside small ones, and two ellipses joined by a chain of outliers."""
    big, small, gap = rng.uniform(0.8, 1.3), rng.uniform(0.12, 0.3), rng.uniform(0.12, 0.35)
    a, b, apart = rng.uniform(0.55, 0.85), rng.uniform(0.18, 0.3), rng.uniform(0.2, 0.6)
    figures, y = [Figure(ellipse([0, 0], big, big))], big + gap + b
    for side in (-1, 1):
        centre = [big + gap + small + 0.1, side * (small + rng.uniform(0.06, 0.14))]
        figures.append(Figure(ellipse(centre, small, small), 10 ** rng.random()))
        figures.append(Figure(ellipse([0.3 + side * (a + apart / 2), y], a, b), rng.uniform(1, 3)))
    chain = stroke([[0.3 - apart / 2, y], [0.3 + apart / 2, y]], 0.03)
    return [*figures, Figure(chain, 12 ** rng.random(), noise=True)], rng.uniform(0, 0.15)


def ovals(rng):
    """Ellipses of very unequal sizes, lying anyhow, of which the last is chained to its nearest."""
    sizes = np.geomspace(1, rng.uniform(0.25, 0.4), rng.integers(3, 8))
    shapes = [ellipse([0, 0], size, size * rng.uniform(0.4, 1), rng.uniform(0, np.pi)) for size in sizes]
    *others, last = shapes = packed(shapes, rng.uniform(0.2, 0.35), rng)
    far, near = KDTree(rest := np.vstack(others)).query(last)
    chain = Figure(stroke([last[far.argmin()], rest[near[far.argmin()]]], 0.03), 2, noise=True)
    return [
        *(Figure(shape, rng.uniform(1, 2) / size**0.5) for shape, size in zip(shapes, sizes, strict=True)),
        chain,
    ], (rng.uniform(0, 0.1))


def bells(rng):
    """Gaussian clusters, whose tails touch."""
    spreads = rng.uniform(0.12, 0.2, rng.integers(3, 16))
    places = packed([ellipse([0, 0], 2 * s, 2 * s) for s in spreads], rng.uniform(0.15, 0.5), rng)
    clouds = [place.mean(axis=0) + s * rng.normal(size=(3000, 2)) for place, s in zip(places, spreads, strict=True)]
    return [Figure(cloud, rng.uniform(1, 1.5)) for cloud in clouds], rng.uniform(0, 0.03)


KINDS = {kind.__name__: kind for kind in (letters, unlike, doodles, rings, discs, ovals, bells)}


def planted(kind, seed, n=None):
    """A data set of 2,000 to 10,000 points, whose noise has no class."""
    rng = np.random.default_rng([seed, *kind.encode()])
    figures, strays = KINDS[kind](rng)
    n = n or int(2000 * 5 ** rng.random())
    masses = np.array([len(figure.cells) * figure.density for figure in figures])
    counts = rng.multinomial(n - int(strays * n), masses / masses.sum())
    xy = np.vstack([rng.choice(figure.cells, count) for figure, count in zip(figures, counts, strict=True)])
    xy += rng.uniform(-STEP / 2, STEP / 2, xy.shape)
    xy = np.vstack([xy, rng.uniform(xy.min(axis=0) - 0.2, xy.max(axis=0) + 0.2, (n - len(xy), 2))])
    classes = [-1 if figure.noise else j for j, figure in enumerate(figures)]
    labels, order = np.repeat([*classes, -1], [*counts, int(strays * n)]), rng.permutation(n)
    return points(turned(xy[order], rng.uniform(0, 2 * np.pi)) * 10 ** rng.uniform(-2, 3), labels[order])


def truth(data):
    """Each point's class, or -1 for planted noise, which the published sets name."""
    return np.array([-1 if c < 0 or data.classes[c] == "noise" else c for c in data.labels])


def scores(classes, labels):
    """The ARI on the points that are not planted noise, and on all, with the noise as one more class."""
    labels, clean = np.array(labels), classes >= 0
    return adjusted_rand_score(classes[clean], labels[clean]), adjusted_rand_score(classes, labels)
