"""Everything that the steps show, worked out once."""

from functools import cached_property

import numpy as np

from mllab.arrays import Floats, Rng
from mllab.lessonkit.lesson import Step
from mllab.lessons.measures.correlation import algorithm
from mllab.lessons.measures.correlation.algorithm import Phase, State, areas, centred, pearson, ranked
from mllab.lessons.measures.wording import denoised
from mllab.maths.impurity import entropy


class Findings:
    def __init__(self, X: Floats, bins: int, rng: Rng) -> None:
        self.X, self.n, self.bins = X, len(X), bins
        self.offsets, self.areas, self.ranks = centred(X), areas(X), ranked(X)
        self.rank_areas = areas(self.ranks)
        self.tied = [int(counts[counts > 1].sum()) for counts in (np.unique(c, return_counts=True)[1] for c in X.T)]
        self.counts = algorithm.joint_histogram(X, bins)
        self.expected = algorithm.if_independent(self.counts)
        self.terms = np.vectorize(denoised)(algorithm.information_terms(self.counts))
        self.values = {
            "pearson": denoised(pearson(X)),
            "spearman": denoised(pearson(self.ranks)),
            "information": denoised(self.terms.sum().round(11)),
        }
        self.most_information = float(min(entropy(self.counts.sum(axis=axis) * 1.0) for axis in (0, 1)))
        self._rng = rng

    @cached_property
    def by_chance(self) -> float:
        return denoised(algorithm.by_chance(self.X, self.bins, self._rng))

    def cell(self, step: Step[State]) -> tuple[int, int]:
        """The cell to work, by its bins: the one clicked, or else the fullest, or its column's largest term."""
        row, i = divmod(step.picked("cells", -1, (self.bins + 1) ** 2), self.bins + 1)
        column, clicked = step.state.count - 1, row > 0 and i < self.bins  # the top row and last column hold totals
        if step.state.phase is Phase.TERMS:
            return column, self.bins - row if clicked and i == column else int(np.abs(self.terms[column]).argmax())
        return (i, self.bins - row) if clicked else divmod(int(self.counts.argmax()), self.bins)
