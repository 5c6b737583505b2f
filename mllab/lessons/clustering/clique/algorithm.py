"""CLIQUE: a cell can be dense only if all its projections are, so dense cells are found a dimension at a time."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum, auto
from functools import reduce
from itertools import combinations, product
from operator import and_

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.maths.history import Log, Round, so_far
from mllab.maths.keys import key, same_as
from mllab.maths.labels import NOISE
from mllab.maths.thresholds import size_of, whole_part

Unit = tuple[tuple[int, int], ...]  # an interval in each of some columns: (column, interval), by column
Box = tuple[range, ...]  # intervals in each column of a subspace
MOST_CANDIDATES = 150_000


class TooManyCandidatesError(Exception):
    pass


@dataclass(frozen=True)
class Level:
    joined: int  # candidates, before those with a sparse projection were pruned
    candidates: dict[Unit, int]  # and how many points each holds
    dense: dict[Unit, int]
    kept: dict[Unit, int]  # after any pruning of subspaces


class Phase(StrEnum):
    GRID = auto()
    JOIN = auto()
    COUNT = auto()
    CONNECT = auto()
    DESCRIBE = auto()
    FINISH = auto()


@dataclass(frozen=True)
class State:
    phase: Phase
    round: Round  # the number of dimensions, while units are being found
    levels: Log[Level]
    clusters: Sequence[list[Unit]] = ()
    labels: Ints | None = None
    cluster: int = 0  # being described


def clique(cells: Ints, count: int, threshold: float, mdl: bool) -> Iterator[State | None]:
    """`cells` holds each point's interval in each column."""
    levels: list[Level] = []
    yield State(Phase.GRID, (), so_far(levels))
    for level in dense_units(cells, count, threshold, mdl):
        if level is None:
            yield None
            continue
        levels.append(level)
        if len(levels) > 1:
            yield State(Phase.JOIN, (len(levels),), so_far(levels))
        if level.candidates:
            yield State(Phase.COUNT, (len(levels),), so_far(levels))

    found, labels = clusters(levels), np.full(len(cells), NOISE)
    for j in reversed(range(len(found))):  # a point in several takes the first
        labels[members(cells, found[j])] = j
        yield None
    state = State(Phase.CONNECT, (), so_far(levels), found, labels)
    if found:
        yield state
    yield from (replace(state, phase=Phase.DESCRIBE, cluster=j) for j in range(len(found)))
    yield replace(state, phase=Phase.FINISH)


def intervals(X: Floats, count: int) -> Ints:
    """A value on an edge is in the interval that begins there."""
    span = np.ptp(X, axis=0)
    widths = np.where(span > 0, span, 1) / count
    found = [whole_part((x - x.min()) / w, size_of(x[:, None]) / w * 2) for x, w in zip(X.T, widths, strict=True)]
    return np.minimum(np.column_stack(found), count - 1).astype(int)


def edge(low: float, span: float, i: int, count: int) -> float:
    """Where interval i of a column begins."""
    return float(low + span * i / count)


def subspace(unit: Unit) -> tuple[int, ...]:
    return tuple(column for column, _ in unit)


def projections(unit: Unit) -> Iterator[Unit]:
    return combinations(unit, len(unit) - 1)


def dense_units(cells: Ints, count: int, threshold: float, mdl: bool) -> Iterator[Level | None]:
    """A set of points is the bits of an integer, so that intersecting is quick."""
    bits = {
        (c, i): int.from_bytes(np.packbits(cells[:, c] == i).tobytes()) for c, i in np.ndindex(cells.shape[1], count)
    }
    joined: Iterable[Unit] = [(interval,) for interval in bits]
    kept: dict[Unit, int] = {(): len(cells)}
    tried = 0
    while True:
        total, candidates = 0, {}
        for unit in joined:
            total += 1
            if all(projection in kept for projection in projections(unit)):
                size = reduce(and_, (bits[interval] for interval in unit)).bit_count()
                candidates[unit] = same_as(size, points_in, cells, unit)
            if (tried := tried + 1) > MOST_CANDIDATES:
                raise TooManyCandidatesError
            if tried % 500 == 0:
                yield None
        if not total:
            return
        dense = {unit: size for unit, size in candidates.items() if is_dense(size, threshold)}
        kept = best_covered(dense) if mdl and len(unit) > 1 else dense
        yield Level(total, candidates, dense, kept)
        joined = self_join(kept)


@key()
def points_in(cells: Ints, unit: Unit) -> int:
    """How many points lie in a unit: those that are in its interval in every one of its columns.

    cells is n × d, and has each point's interval in each column. unit is some pairs (column, interval).
    """
    return int(np.all([cells[:, column] == interval for column, interval in unit], axis=0).sum())


@key(edges=[(3, 3.0)])
def is_dense(size: int, threshold: float) -> bool:
    """Whether a unit with so many points is dense: it needs more than the threshold."""
    return size > threshold


def self_join(units: Iterable[Unit]) -> Iterator[Unit]:
    """Two units that differ only in their last column make a candidate with both."""
    endings = defaultdict(list)
    for unit in units:
        endings[unit[:-1]].append(unit[-1])
    for start, ends in endings.items():
        yield from ((*start, a, b) for a, b in combinations(sorted(ends), 2) if a[0] < b[0])


def coverage(units: dict[Unit, int]) -> Counter[tuple[int, ...]]:
    covered: Counter[tuple[int, ...]] = Counter()
    for unit, size in units.items():
        covered[subspace(unit)] += size
    return covered


def best_covered(dense: dict[Unit, int]) -> dict[Unit, int]:
    """Rank the subspaces by coverage, and drop those after the cut that describes the ranking in fewest bits."""

    def bits(sizes: Ints) -> float:
        return float(np.log2(sizes.mean()) + np.log2(1 + np.abs(sizes - sizes.mean())).sum()) if len(sizes) else 0.0

    ranked = coverage(dense).most_common()
    sizes = np.array([size for _, size in ranked])
    cut = min(range(1, len(sizes) + 1), key=lambda i: bits(sizes[:i]) + bits(sizes[i:]), default=0)
    chosen = dict(ranked[:cut])
    return {unit: size for unit, size in dense.items() if subspace(unit) in chosen}


def connected(units: Iterable[Unit]) -> Iterator[list[Unit]]:
    """Units that share a face are in one cluster."""
    left = dict.fromkeys(units)
    while left:
        cluster = [left.popitem()[0]]
        for unit in cluster:
            for (at, (column, i)), step in product(enumerate(unit), (-1, 1)):
                if (beside := (*unit[:at], (column, i + step), *unit[at + 1 :])) in left:
                    del left[beside]
                    cluster.append(beside)
        yield sorted(cluster)


def clusters(levels: Sequence[Level]) -> list[list[Unit]]:
    """Those that are no shadow of a higher one, most dimensions first. Single columns are a last resort."""
    found: list[list[Unit]] = []
    shadows: set[Unit] = set()
    for level in reversed(levels):
        if level is not levels[0] or not found:
            own = [cluster for cluster in connected(level.kept) if shadows.isdisjoint(cluster)]
            found += sorted(own, key=lambda cluster: -sum(level.kept[unit] for unit in cluster))
        shadows = {projection for unit in level.kept for projection in projections(unit)}
    return found


def members(cells: Ints, cluster: Sequence[Unit]) -> Ints:
    rows, places = np.arange(len(cells)), np.array([[i for _, i in unit] for unit in cluster])
    columns = subspace(cluster[0])
    for column, used in zip(columns, places.T, strict=True):
        rows = rows[np.isin(cells[rows, column], used)]
    inside = set(map(tuple, places.tolist()))
    return rows[np.array([tuple(cell) in inside for cell in cells[rows][:, columns].tolist()], bool)]


def describe(cluster: Sequence[Unit]) -> list[Box]:
    """Cover the cluster with boxes, each grown as far as it goes. Then drop the spare ones, smallest first."""
    cells = {tuple(i for _, i in unit) for unit in cluster}
    boxes: list[Box] = []
    covers: Counter[tuple[int, ...]] = Counter()
    for cell in sorted(cells):
        if not covers[cell]:
            boxes.append(grown(cell, cells))
            covers.update(product(*boxes[-1]))
    for box in sorted(boxes, key=lambda box: np.prod([len(side) for side in box])):
        if all(covers[cell] > 1 for cell in product(*box)):
            covers.subtract(product(*box))
            boxes.remove(box)
    return boxes


def grown(cell: tuple[int, ...], cells: set[tuple[int, ...]]) -> Box:
    box = [range(i, i + 1) for i in cell]
    for axis in range(len(box)):
        while cells.issuperset(product(*box[:axis], [box[axis].stop], *box[axis + 1 :])):
            box[axis] = range(box[axis].start, box[axis].stop + 1)
        while cells.issuperset(product(*box[:axis], [box[axis].start - 1], *box[axis + 1 :])):
            box[axis] = range(box[axis].start - 1, box[axis].stop)
    return tuple(box)


KEYS = (points_in, is_dense)
