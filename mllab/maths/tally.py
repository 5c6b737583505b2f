"""The score that a search keeps."""

from dataclasses import dataclass

import numpy as np

from mllab.arrays import Floats


@dataclass(frozen=True)
class Tally:
    best: Floats
    value: float = np.inf  # of the best point ever tried
    mean: float = np.inf  # of the latest population
    evaluations: int = 0

    @property
    def found(self) -> bool:
        return bool(self.value < np.inf)

    def after(self, X: Floats, values: Floats, evaluated: int | None = None) -> "Tally":
        i, defined = int(values.argmin()), values[values < np.inf]
        best, value = (X[i].copy(), float(values[i])) if values[i] < self.value else (self.best, self.value)
        mean = float(defined.mean()) if len(defined) else np.inf
        return Tally(best, value, mean, self.evaluations + (len(X) if evaluated is None else evaluated))
