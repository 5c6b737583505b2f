"""Impurities and gains, worked out so that a calculator can check them."""

from collections.abc import Callable, Sequence

import numpy as np

from mllab.arrays import Floats
from mllab.lessons.classification.trees.wording import Wording, count
from mllab.maths.impurity import IMPURITIES
from mllab.maths.trees.growth import Growth, Sample
from mllab.maths.trees.tests import Test, primary
from mllab.scene.frame import Row, Table
from mllab.text import Words, tex, tr

LETTERS = {"gini": "G", "entropy": "H", "error": "E", "variance": "V"}
SYMBOLS = {"gini": r"G=1-\sum_k p_k^2", "entropy": r"H=-\sum_k p_k\log_2p_k", "error": r"E=1-\max_k p_k"}


def fraction(part: float, whole: float) -> str:
    return rf"\frac{{\text{{{count(part)}}}}}{{\text{{{count(whole)}}}}}"


def terms(parts: Sequence[str], sign: str = "-") -> str:
    return "".join(sign + part for part in (parts if len(parts) <= 4 else [*parts[:2], r"\ldots"]))


def impurity_lines(criterion: str, counts: Floats) -> tuple[list[str], list[str]]:
    shares = [fraction(part, counts.sum()) for part in counts[counts > 0]]
    if not shares:
        return [SYMBOLS[criterion]], []
    worked = {
        "gini": "1" + terms([rf"\left({p}\right)^2" for p in shares]),
        "entropy": terms([rf"{p}\log_2{p}" for p in shares]),
        "error": "1-" + fraction(counts.max(), counts.sum()),
    }[criterion]
    return [SYMBOLS[criterion]], [f"{LETTERS[criterion]}={worked}={tex(float(IMPURITIES[criterion](counts)))}"]


def branch_sums(sample: Sample, state: Growth, test: Test, stats: Floats) -> Floats:
    """The statistics of each branch, over the rows that have the tested value."""
    branch = primary(test).branch(sample.X, state.cases.rows)
    return np.column_stack(
        [np.bincount(branch + 1, column * state.cases.weights, test.branches + 1)[1:] for column in stats.T]
    )


def gain_lines(
    letter: str, sizes: Floats, impurities: Floats, before: float, rows: float
) -> tuple[list[str], list[str]]:
    """`rows` counts those that lack the tested value too."""
    known = float(sizes.sum())
    after = float(sizes @ impurities / known)
    parts = [rf"{fraction(n, known)}{{\cdot}}{tex(i)}" for n, i in zip(sizes, impurities, strict=True) if n]
    symbols, difference = rf"{letter}-\sum_b\frac{{n_b}}{{n}}{letter}_b", f"{tex(before)}-{tex(after)}"
    if rows - known > 0.005:
        symbols = rf"\frac{{n}}{{N}}({symbols})"
        difference = rf"{fraction(known, rows)}({difference})"
    gain = max(before - after, 0) * known / rows
    gain = gain if gain > 1e-12 * before else 0.0
    return [rf"\Delta={symbols}"], [f"{terms(parts, '+')[1:]}={tex(after)}", rf"\Delta={difference}={tex(gain)}"]


def branch_table(
    words: Wording, test: Test, counts: Floats, impurity: Callable[[Floats], Floats], name: Words
) -> Table:
    classes = sorted(np.argsort(-counts.sum(axis=0), kind="stable")[: min(4, np.count_nonzero(counts.sum(axis=0)))])
    rows = [
        Row([words.outcome(test, b), *map(count, part[classes]), float(impurity(part))])
        for b, part in enumerate(counts)
    ]
    return Table(tr("The branches"), [words.subject(test), *(words.job.data.classes[c] for c in classes), name], rows)
