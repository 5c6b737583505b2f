"""Tests of one attribute must repeat subtrees, and break the rows into fragments. An m-of-n test need not."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence

from mllab.arrays import Floats
from mllab.maths.trees.growth import Candidate, Sample
from mllab.maths.trees.nodes import Cases, Node, Path
from mllab.maths.trees.tests import AtLeast, Intervals, Levels, primary

MOST_CONDITIONS = 7


def repeated(tree: Node) -> list[Path]:
    """The places of the largest subtree that stands more than once, with the same tests and the same answers."""
    numbers: dict[Hashable, int] = {}  # equal subtrees get one number
    number_at: dict[Path, int] = {}
    places: defaultdict[int, list[Path]] = defaultdict(list)
    for path, node in tree.walk():
        below = (number_at[(*path, i)] for i in range(len(node.children)))
        shape = (primary(node.test), *below) if node.test else node.label
        number_at[path] = numbers.setdefault(shape, len(numbers))
        if node.test:
            places[number_at[path]].append(path)
    copies = [paths for paths in places.values() if len(paths) > 1]
    return max(copies, key=lambda paths: (tree.at(paths[0]).size, len(paths)), default=[])


def m_of_n_tests(
    sample: Sample,
    node: Node,
    cases: Cases,
    singles: Sequence[Candidate],
    impurity: Callable[[Floats], Floats],
    min_leaf: int,
) -> Iterator[Candidate]:
    """Each attribute's best test is turned to favour the commonest class. The n best are then counted, for every m."""
    conditions: list[tuple[Intervals | Levels, int]] = []
    for single in sorted(singles, key=lambda single: -single.score)[:MOST_CONDITIONS]:
        assert isinstance(single.test, Intervals | Levels)
        counts = sample.counts(cases, single.test)
        conditions.append((single.test, int((counts[:, node.label] / counts.sum(axis=1)).argmax())))
        for m in range(1, len(conditions) + 1) if len(conditions) > 1 else ():
            test = AtLeast(m, tuple(sorted(conditions, key=lambda condition: condition[0].attribute)))
            counts = sample.counts(cases, test)
            if (sizes := counts.sum(axis=1)).min() >= min_leaf:
                gain = max(float(impurity(node.counts) - sizes @ impurity(counts) / sizes.sum()), 0)
                yield Candidate(test, gain - 1e-12, gain)  # in a tie, the simpler test wins
