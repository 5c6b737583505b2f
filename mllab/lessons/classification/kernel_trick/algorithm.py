"""The quadratic feature map, and the kernel that makes it unnecessary."""

import numpy as np

from mllab.arrays import Floats


def lift(X: Floats) -> Floats:
    """φ(x) = (x₁², √2 x₁x₂, x₂²). A plane among these is a conic, centred on the origin, among the x."""
    return np.column_stack([X[:, 0] ** 2, np.sqrt(2) * X[:, 0] * X[:, 1], X[:, 1] ** 2])


def kernel(x: Floats, z: Floats) -> float:
    """(x·z)² = x₁²z₁² + 2 x₁x₂ z₁z₂ + x₂²z₂², which is φ(x)·φ(z), found without lifting either point."""
    return float(x @ z) ** 2


def separating_plane(vectors: Floats, beta: Floats) -> Floats:
    """A machine trained with the kernel alone has found this normal in the lifted space."""
    return beta @ lift(vectors)
