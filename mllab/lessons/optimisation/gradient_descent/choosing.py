"""A start and a rate that make a good demonstration, and the curvature that limits the rate."""

import numpy as np

from mllab.arrays import Floats
from mllab.lessons.optimisation.landscape import CELLS, Landscape
from mllab.maths.optimisers import Adam, Descent, Momentum

# For each known objective: the start, and the rate of plain descent and momentum.
USUAL = {
    "sphere": ((-4.0, 3.0), 0.1),
    "valley": ((-4.5, -0.5), 0.009),
    "rosenbrock": ((-1.2, -0.5), 0.001),
    "rastrigin": ((-3.3, 2.35), 0.001),
    "ackley": ((-3.3, 2.35), 0.02),
    "himmelblau": ((-0.5, -4.5), 0.005),
}


def usual_start(objective: str, land: Landscape) -> Floats:
    """Up and to the left, among the places where the function is defined."""
    if objective in USUAL:
        return np.array(USUAL[objective][0])
    places = land.box.grid(CELLS, CELLS)
    places = places[land.f(places) < np.inf]
    wanted = np.quantile(places[:, 0], 0.2), np.quantile(places[:, 1], 0.75)
    return places[np.hypot(*(places - wanted).T).argmin()]


def usual_rate(objective: str, land: Landscape, rule: str) -> float:
    """Adam's rate is a distance. The others' must be below 2 over the curvature, nearly everywhere."""
    if rule == "adam":
        return _rounded(0.03 * land.box.width)
    if objective in USUAL:
        return USUAL[objective][1]
    places = land.box.grid(48, 48)
    bends = np.abs(curvatures(land, places)).max(axis=1)
    slopes = np.hypot(*(land.f(places + h) - land.f(places) for h in 1e-4 * land.box.width * np.eye(2))) / (
        1e-4 * land.box.width
    )
    # Where the ground is straight, what limits the rate is a step of a tenth of the map.
    stiffness = np.maximum(bends, 5 * slopes / land.box.width)
    stiffness = stiffness[np.isfinite(stiffness) & (stiffness > 1e-100)]
    return _rounded(0.5 / np.quantile(stiffness, 0.98)) if len(stiffness) else 0.1


def stable_rate(rule: Descent, curvature: float) -> float:
    """Above this, plain descent or momentum diverges on a quadratic."""
    return 2 * (1 + rule.beta if isinstance(rule, Momentum) else 1) / curvature


def _rounded(rate: float) -> float:
    return float(f"{rate:.1e}")


def curvatures(land: Landscape, X: Floats) -> Floats:
    """The eigenvalues of the Hessian at each place, least first. They are NaN where f is undefined nearby."""
    h = 1e-3 * land.box.width

    def bend(*direction: float) -> Floats:
        step = h * np.array(direction)
        return (land.f(X + step) - 2 * land.f(X) + land.f(X - step)) / h**2

    xx, yy, xy = bend(1, 0), bend(0, 1), (bend(1, 1) - bend(1, -1)) / 4
    mean, gap = (xx + yy) / 2, np.hypot((xx - yy) / 2, xy)
    found = np.column_stack([mean - gap, mean + gap])
    return np.where(np.isfinite(found).all(axis=1, keepdims=True), found, np.nan)


def make_rule(name: str, rate: float, beta: float) -> Descent:
    return {"sgd": Descent(rate), "momentum": Momentum(rate, beta), "adam": Adam(rate, beta)}[name]
