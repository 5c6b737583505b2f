"""Impurities, gains and error estimates, worked out so that a calculator can check them."""

import operator
from collections.abc import Callable, Sequence
from functools import reduce

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.maths.impurity import IMPURITIES
from mllab.maths.trees.growth import Candidate, Sample
from mllab.maths.trees.nodes import Cases
from mllab.maths.trees.pruning import deviations, pessimistic_errors, spread
from mllab.maths.trees.tests import primary
from mllab.scene.formula import Expression, Work, log2, maximum, others, sqrt, term, total
from mllab.scene.ties import Tie
from mllab.text import tex

LETTERS = {"gini": "G", "entropy": "H", "error": "E", "variance": "V"}
SYMBOLS = {
    "gini": r"G=1-\Sigma_k\,p_k^2",
    "entropy": r"H=-\Sigma_k\,p_k\log_2p_k",
    "error": r"E=1-\text{max}_k\,p_k",
    "variance": r"V=\Sigma_i(y_i-\bar y)^2/n",
}
Tying = Callable[[Ints], Tie | None]  # to training rows


def _few(parts: Sequence[Expression]) -> list[Expression]:
    return list(parts) if len(parts) <= 3 else [*parts[:2], others([part.evaluate() for part in parts[2:]])]


def entropy_of(shares: Sequence[Expression]) -> Expression:
    first, *rest = _few([p * log2(p) for p in shares])
    return reduce(operator.sub, rest, -first)


def impurity_of(criterion: str, counts: Sequence[Expression]) -> Expression:
    """From the counts of the classes that are present."""
    n = sum(count.value for count in counts)
    if criterion == "error":
        return 1 - max(counts, key=Expression.evaluate) / n
    shares = [count / n for count in counts]
    return entropy_of(shares) if criterion == "entropy" else reduce(operator.sub, _few([p**2 for p in shares]), term(1))


class Mixture:
    """How mixed the rows of a node are."""

    def __init__(self, sample: Sample, criterion: str, tie: Tying) -> None:
        self.sample, self.criterion, self.tie = sample, criterion, tie
        self.letter, self.symbols = LETTERS[criterion], SYMBOLS[criterion]

    def value(self, cases: Cases) -> float:
        node = self.sample.leaf(cases)
        return float(IMPURITIES[self.criterion](node.counts)) if self.sample.classes else node.loss / node.weight

    def work(self, cases: Cases, name: str = "", tie: Tie | None = None) -> Work:
        (rows, weights), y = cases, self.sample.y[cases.rows]
        if self.sample.classes:
            counts = [term(weights[y == c].sum(), tie=self.tie(rows[y == c])) for c in np.unique(y)]
            expression = impurity_of(self.criterion, counts)
        else:
            squares = (y - y.mean()) ** 2
            i = int(squares.argmax())
            farthest = (term(y[i], tie=self.tie(rows[[i]])) - y.mean()) ** 2
            expression = (farthest + others(np.delete(squares, i)) if len(y) > 1 else farthest) / len(y)
        return Work(self.letter + name, expression, self.value(cases), tie=tie)


class Split:
    """A candidate's arithmetic. Only the rows that have the tested value count."""

    def __init__(self, mixture: Mixture, cases: Cases, candidate: Candidate) -> None:
        self.mixture, self.candidate, self.test, (rows, weights) = mixture, candidate, primary(candidate.test), cases
        branch = self.test.branch(mixture.sample.X, rows)
        self.known = Cases(rows[branch >= 0], weights[branch >= 0])
        self.parts = {int(b): Cases(rows[branch == b], weights[branch == b]) for b in np.unique(branch[branch >= 0])}
        self.sizes: Floats = np.array([part.weights.sum() for part in self.parts.values()])
        self.impurities = np.array([mixture.value(part) for part in self.parts.values()])
        self.rows, self.missing = float(weights.sum()), float(weights[branch < 0].sum())
        self.before, self.after = mixture.value(self.known), float(np.average(self.impurities, weights=self.sizes))

    def shown(self, gain: float) -> float:
        """A gain at this node, without what is only rounding."""
        return gain if gain > 1e-12 * self.before else 0.0

    def size_terms(self) -> list[Expression]:
        ties = [self.mixture.tie(part.rows) if i < 3 else None for i, part in enumerate(self.parts.values())]
        return [term(size, tie=tie) for size, tie in zip(self.sizes, ties, strict=True)]

    @property
    def symbols(self) -> str:
        H = self.mixture.letter
        return rf"{H}^\prime=\Sigma_b\frac{{n_b}}{{n}}{H}_b,\ \ {self.gain_symbols}"

    @property
    def gain_symbols(self) -> str:
        fall = rf"{self.mixture.letter}-{self.mixture.letter}^\prime"
        cost = r"-\frac{\log_2T}{N}" * bool(self.candidate.thresholds)
        return r"\Delta=" + (rf"\frac{{n}}{{N}}({fall})" if self.missing else fall) + cost

    def work(self, tie: Tie | None = None) -> list[Work]:
        """The branches' impurity, weighted by size, and the gain."""
        n, gain = self.sizes.sum(), term(self.before) - self.after
        after = total((size / n * mixed for size, mixed in zip(self.size_terms(), self.impurities, strict=True)), 3)
        if self.missing and self.shown(self.candidate.gain):
            gain = term(n) / self.rows * gain
        if self.candidate.thresholds:
            gain -= log2(self.candidate.thresholds) / self.rows
        found = self.shown(self.candidate.gain)
        return [Work(rf"{self.mixture.letter}^\prime", after, self.after), Work(r"\Delta", gain, found, tie=tie)]


def estimate(
    n: float, e: float, confidence: float, found: float, tie: Tie | None
) -> tuple[list[str], list[Work | str]]:
    """The errors to expect of a leaf that gets e of n rows wrong, in symbols and worked."""
    rows, z, c = term(n, tie=tie), deviations(confidence), e + 0.5
    if n < 1e-6:
        return [r"\hat e=0"], []
    if e < 1:
        none, symbols = rows * (1 - confidence ** (1 / rows)), r"n(1-\text{CF}^{1/n})"
        if not e:
            return [rf"\hat e={symbols}"], [Work(r"\hat e", none, found)]
        low, high = (pessimistic_errors(n, errors, confidence) for errors in (0, 1))
        lines: list[Work | str] = [Work(r"\hat e_0", none, low), Work(r"\hat e", low + e * (term(high) - low), found)]
        return [rf"\hat e_0={symbols}", r"\hat e=\hat e_0+e\,(\hat e_1-\hat e_0)"], lines
    if c >= n:
        return [r"\hat e=\max(n,e)"], [Work(r"\hat e", maximum(rows, e), found)]
    s, z2 = spread(n, c, z), term(z**2)
    return [r"\hat e=\frac{c+z^2/2+zs}{1+z^2/n},\ \ s=\sqrt{c(1-\frac{c}{n})+\frac{z^2}{4}}"], [
        rf"c=e+\text{{½}},\ \ z={tex(z)},\ \ z^2={tex(z**2)}",
        Work("s", sqrt(c * (1 - c / rows) + z2 / 4), s),
        Work(r"\hat e", (c + z2 / 2 + term(z) * s) / (1 + z2 / rows), found),
    ]
