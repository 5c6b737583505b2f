"""Rules that turn a gradient into a step. Each remembers what it needs of earlier gradients."""

from dataclasses import dataclass

import numpy as np

from mllab.arrays import Floats
from mllab.maths.keys import key


@dataclass
class Descent:
    rate: float

    def step(self, gradient: Floats) -> Floats:
        return downhill(gradient, self.rate)


@key("weight")
def downhill(gradient: Floats, rate: float) -> Floats:
    """The step that plain gradient descent adds: −rate · gradient. Returns an array of the gradient's shape."""
    return -rate * gradient


@dataclass
class Momentum(Descent):
    """Gradients that agree build up speed, and those that zigzag cancel."""

    beta: float = 0.9
    velocity: Floats | float = 0.0

    def step(self, gradient: Floats) -> Floats:
        self.velocity = velocity = gathered_speed(self.velocity, gradient, self.beta)
        return -self.rate * velocity


@key("weight")
def gathered_speed(velocity: Floats | float, gradient: Floats, beta: float) -> Floats:
    """Momentum's new velocity: β · velocity + gradient. Both are vectors, but the first velocity is a plain 0."""
    return beta * velocity + gradient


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
        return adam_step(m_hat, v_hat, self.rate)

    def unbiased(self) -> tuple[Floats, Floats]:
        """Both averages start at 0, and dividing undoes that bias."""
        return np.divide(self.m, 1 - self.beta1**self.t), np.divide(self.v, 1 - self.beta2**self.t)


@key("weight")
def adam_step(m: Floats, v: Floats, rate: float) -> Floats:
    """Adam's step: −rate · m / (√v + 1e-8). The vectors m and v are the means of the gradient and of its square."""
    return -rate * m / (np.sqrt(v) + 1e-8)


OPTIMISERS: dict[str, type[Descent]] = {"sgd": Descent, "momentum": Momentum, "adam": Adam}
