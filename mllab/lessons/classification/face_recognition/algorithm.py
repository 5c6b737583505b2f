"""Three ways to describe a face, each followed by the nearest match: eigenfaces, Fisherfaces and local patterns."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum, auto

import numpy as np
from scipy.linalg import eigh

from mllab.arrays import Floats, Ints
from mllab.maths.history import Round
from mllab.maths.keys import key
from mllab.maths.scores import cluster_sums

AROUND = ((0, 0), (0, 1), (0, 2), (1, 2), (2, 2), (2, 1), (2, 0), (1, 0))  # clockwise from the top left
CELLS = 4  # along each side, each with a histogram of its own


class Phase(StrEnum):
    MEAN = auto()
    EIGENFACES = auto()
    REBUILD = auto()
    FISHERFACES = auto()
    PATTERN = auto()
    HISTOGRAM = auto()
    MATCH = auto()
    DONE = auto()


@dataclass(frozen=True)
class Basis:
    """Faces are described by their weights on these pictures."""

    axes: Floats  # a picture in each row
    between: Floats  # along each: the variance, or for Fisherfaces the scatter between people
    within: Floats  # the variance of all pixels, or the scatter within people
    merit: Floats  # the first over the second


@dataclass(frozen=True)
class Match:
    codes: Floats  # each picture's description
    distances: Floats  # from each picture to each known one


@dataclass(frozen=True)
class State:
    phase: Phase
    round: Round
    mean: Floats
    method: str = ""
    bases: Mapping[str, Basis] = field(default_factory=dict)
    matches: Mapping[str, Match] = field(default_factory=dict)


def recognise(
    pictures: Floats, people: Ints, methods: Sequence[str], count: int, measure: Callable[[Floats, Floats], Floats]
) -> Iterator[State | None]:
    """The first pictures are known, and `people` says whose they are. The rest are to be recognised."""
    X, known = pictures.reshape(len(pictures), -1), len(people)
    yield (state := State(Phase.MEAN, (), X[:known].mean(axis=0)))
    centred = X - state.mean
    eigen = eigenfaces(centred[:known], count)

    for method in methods:
        state = replace(state, method=method)
        if method == "lbp":
            yield replace(state, phase=Phase.PATTERN)
            codes, rows = histograms(patterns(pictures)), []
            yield replace(state, phase=Phase.HISTOGRAM)
            for code in codes:
                rows.append(chi_square(code, codes[:known]))
                yield None
            distances = np.array(rows)
        else:
            basis = eigen if method == "eigenfaces" else fisherfaces(centred[:known], people, eigen.axes)
            yield (state := replace(state, phase=Phase(method), bases={**state.bases, method: basis}))
            if method == "eigenfaces":
                yield from (replace(state, phase=Phase.REBUILD, round=(m + 1,)) for m in range(len(basis.axes)))
            codes = face_weights(centred, basis.axes)
            distances = measure(codes, codes[:known])
        yield (state := replace(state, phase=Phase.MATCH, matches={**state.matches, method: Match(codes, distances)}))
    yield replace(state, phase=Phase.DONE)


def eigenfaces(centred: Floats, count: int) -> Basis:
    """The principal components: the pictures along which the faces vary most, for whatever reason."""
    _, singular, axes = np.linalg.svd(centred, full_matrices=False)
    count = max(1, min(count, int((singular > 1e-9 * singular[0]).sum())))
    variances = singular**2 / len(centred)
    every = np.full(count, variances.sum())
    return Basis(upright(axes[:count]), variances[:count], every, variances[:count] / every)


def fisherfaces(centred: Floats, people: Ints, principal: Floats) -> Basis:
    """The pictures along which people differ most, against how much one person's pictures differ.

    With more pixels than pictures the scatter within has no inverse, so this works among the first eigenfaces.
    """
    people = np.unique(people, return_inverse=True)[1]
    sizes = np.bincount(people)
    principal = principal[: max(1, len(people) - len(sizes))]
    Z = centred @ principal.T
    own = (cluster_sums(Z, people, len(sizes)) / sizes[:, None])[people]
    between, within = own.T @ own, (Z - own).T @ (Z - own)
    within = within + 1e-9 * np.trace(between + within) * np.eye(len(principal))
    merit, W = (part[..., ::-1][..., : len(sizes) - 1] for part in eigh(between, within))
    W = W * np.sqrt(len(people))  # so that one person's pictures spread by 1 along each
    return Basis(upright(W.T @ principal), np.diag(W.T @ between @ W), np.diag(W.T @ within @ W), merit)


def upright(axes: Floats) -> Floats:
    """An axis's sign is arbitrary, so fix it."""
    return axes * np.sign(axes[np.arange(len(axes)), np.abs(axes).argmax(axis=1)])[:, None]


@key("example", "component")
def face_weights(centred: Floats, axes: Floats) -> Floats:
    """Each face's weight on each axis: the sum over the pixels of their products. Returns faces × axes.

    centred is faces × pixels, with the mean face taken off, and axes has a picture in each row.
    """
    return centred @ axes.T


def patterns(pictures: Floats) -> Ints:
    """Each pixel's local binary pattern. The edge is repeated outwards."""
    wide = np.pad(pictures, ((0, 0), (1, 1), (1, 1)), mode="edge")
    height, width = pictures.shape[1:]
    bits = (wide[:, i : i + height, j : j + width] >= pictures for i, j in AROUND)
    return np.array([bit * np.uint8(128 >> n) for n, bit in enumerate(bits)]).sum(axis=0, dtype=int)


def cells_of(height: int, width: int) -> Ints:
    down, across = np.indices((height, width))
    return down * CELLS // height * CELLS + across * CELLS // width


def histograms(codes: Ints) -> Floats:
    """How often each pattern comes in each cell. Counting forgets exact places, so a small shift matters little."""
    bins = 256 * cells_of(*codes.shape[1:]) + codes
    return np.array([np.bincount(row.ravel(), minlength=256 * CELLS**2) for row in bins], float)


@key("example", edges=[([0.0, 2.0], [[0.0, 1.0], [3.0, 0.0]])])
def chi_square(h: Floats, known: Floats) -> Floats:
    """From the histogram h to each row g of `known`: Σ (h − g)² / (h + g), leaving out bins where both are 0."""
    used = h > 0  # elsewhere a term is just g
    g = known[:, used]
    return ((h[used] - g) ** 2 / (h[used] + g)).sum(axis=1) + known @ (h == 0)


KEYS = (face_weights, chi_square)
