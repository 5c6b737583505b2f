"""What a mixture makes of the points, worked out once for all that a frame shows."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from mllab.arrays import Floats
from mllab.lessons.clustering.gmm.algorithm import Mixture, log_joint, shared_out

WIDE = 100  # columns, from which factoring a covariance would keep a frame waiting


@dataclass(frozen=True)
class Reading:
    joint: Floats  # k × n: ln πN
    shares: Floats
    densities: Floats  # their logarithms
    peaks: Floats  # ln N at each component's own mean

    @classmethod
    def of(cls, X: Floats, mixture: Mixture) -> "Reading":
        both = log_joint(np.vstack([X, mixture.means]), mixture)
        joint, peaks = both[:, : len(X)], both[:, len(X) :].diagonal() - np.log(mixture.weights)
        return cls(joint, *shared_out(joint), peaks)


class Readings:
    """Wide data's last as long as their mixtures, which are no smaller. Otherwise only the latest few are kept."""

    def __init__(self, X: Floats) -> None:
        self.X, self.lasting = X, X.shape[1] >= WIDE and len(X) <= X.shape[1] ** 2
        self._found: WeakKeyDictionary[Mixture, Reading] = WeakKeyDictionary()

    def of(self, mixture: Mixture) -> Reading:
        if mixture not in self._found:
            if not self.lasting and len(self._found) > 1:
                self._found.clear()
            self._found[mixture] = Reading.of(self.X, mixture)
        return self._found[mixture]
