"""Kernels: inner products in some other space."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from mllab.arrays import Floats


@dataclass(frozen=True)
class Kernel:
    name: str = "linear"
    gamma: float = 1.0
    degree: int = 3
    coef0: float = 0.0

    def __call__(self, A: Floats, B: Floats) -> Floats:
        """The kernel of each row of A with each row of B."""
        return np.exp(-self.gamma * cdist(A, B, "sqeuclidean")) if self.name == "rbf" else self._of_product(A @ B.T)

    def diagonal(self, X: Floats) -> Floats:
        return np.ones(len(X)) if self.name == "rbf" else self._of_product((X * X).sum(axis=1))

    def _of_product(self, product: Floats) -> Floats:
        if self.name == "linear":
            return product
        inner = self.gamma * product + self.coef0
        return np.tanh(inner) if self.name == "sigmoid" else inner**self.degree
