"""Rules that turn a gradient into a step. Each remembers what it needs of earlier gradients."""

from dataclasses import dataclass

import numpy as np

from mllab.arrays import Floats


@dataclass
class Descent:
    rate: float

    def step(self, gradient: Floats) -> Floats:
        return -self.rate * gradient


@dataclass
class Momentum(Descent):
    """Gradients that agree build up speed, and those that zigzag cancel."""

    beta: float = 0.9
    velocity: Floats | float = 0.0

    def step(self, gradient: Floats) -> Floats:
        self.velocity = velocity = self.beta * self.velocity + gradient
        return -self.rate * velocity


@dataclass
class Adam(Descent):
    """Momentum, with each weight's step divided by the usual size of its gradient."""

    beta1: float = 0.9
    beta2: float = 0.999
    m: Floats | float = 0.0
    v: Floats | float = 0.0
    t: int = 0

    def step(self, gradient: Floats) -> Floats:
        self.t += 1
        self.m = self.beta1 * self.m + (1 - self.beta1) * gradient
        self.v = self.beta2 * self.v + (1 - self.beta2) * gradient**2
        m_hat, v_hat = self.unbiased()
        return -self.rate * m_hat / (np.sqrt(v_hat) + 1e-8)

    def unbiased(self) -> tuple[Floats, Floats]:
        """Both averages start at 0, and dividing undoes that bias."""
        return np.divide(self.m, 1 - self.beta1**self.t), np.divide(self.v, 1 - self.beta2**self.t)


OPTIMISERS: dict[str, type[Descent]] = {"sgd": Descent, "momentum": Momentum, "adam": Adam}
