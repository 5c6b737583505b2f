"""Everything that the steps show, worked out once."""

from functools import cached_property

import numpy as np

from mllab.arrays import Floats, Rng
from mllab.lessons.measures.correlation.algorithm import (
    areas,
    centred,
    if_independent,
    information_terms,
    joint_histogram,
    pearson,
    ranked,
)
from mllab.lessons.measures.wording import denoised
from mllab.maths.impurity import entropy

SHUFFLES = 10


class Findings:
    def __init__(self, X: Floats, bins: int, rng: Rng) -> None:
        self.X, self.n, self.bins = X, len(X), bins
        self.offsets, self.areas, self.ranks = centred(X), areas(X), ranked(X)
        self.rank_areas = areas(self.ranks)
        self.tied = [int(counts[counts > 1].sum()) for counts in (np.unique(c, return_counts=True)[1] for c in X.T)]
        self.counts = joint_histogram(X, bins)
        self.expected = if_independent(self.counts)
        self.terms = np.vectorize(denoised)(information_terms(self.counts))
        self.values = {
            "pearson": denoised(pearson(X)),
            "spearman": denoised(pearson(self.ranks)),
            "information": denoised(self.terms.sum().round(11)),
        }
        self.most_information = float(min(entropy(self.counts.sum(axis=axis) * 1.0) for axis in (0, 1)))
        self._rng = rng

    @cached_property
    def by_chance(self) -> float:
        """The mean information that is left when y is shuffled, which breaks any real link."""
        x, y = self.X.T
        tables = (joint_histogram(np.column_stack([x, self._rng.permutation(y)]), self.bins) for _ in range(SHUFFLES))
        return denoised(float(np.mean([information_terms(table).sum() for table in tables])))

    def telling_cell(self, column: int) -> int:
        """The bin of y whose term is largest in size, in one bin of x."""
        return int(np.abs(self.terms[column]).argmax())
