"""A multilayer perceptron. The layers and the training loop, which follow, serve every network."""

from functools import cached_property
from itertools import pairwise

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.maths.activations import Activation, Loss, cross_entropy
from mllab.maths.layers import activate, affine, dense, passed_back, weight_gradient
from mllab.maths.training import Model, Signal, Tape, Weights


class Network(Model):
    def __init__(self, sizes: tuple[int, ...], g: Activation, loss: Loss, l1: float = 0.0, l2: float = 0.0) -> None:
        """`sizes` are those of the input, each hidden layer, and the output."""
        self.sizes, self.g, self.loss, self.l1, self.l2 = sizes, g, loss, l1, l2
        self.shapes = {
            name: shape
            for i, (n, m) in enumerate(pairwise(sizes))
            for name, shape in ((f"W{i}", (n, m)), (f"b{i}", (m,)))
        }

    def deviation(self, name: str, shape: tuple[int, ...]) -> float:
        return (2 / shape[0]) ** 0.5 if name.startswith("W") else 0.3

    def forward(self, tape: Tape, w: Weights, X: Floats) -> None:
        a, last = Signal(X), len(self.sizes) - 2
        for i in range(last):
            a = tape(activate, tape(dense, a, w[f"W{i}"], w[f"b{i}"], name="z"), g=self.g, name="hidden")
        tape(dense, a, w[f"W{last}"], w[f"b{last}"], name="z")

    def backward(self, theta: Floats, X: Floats, y: Ints) -> tuple[float, Floats]:
        """The loss, and the gradient of the loss plus the penalties."""
        loss, gradient = super().backward(theta, X, y)
        return loss, gradient + self.is_weight * (self.l2 * theta + self.l1 * np.sign(theta))

    @cached_property
    def is_weight(self) -> Floats:
        """Biases are not penalised."""
        return np.concatenate([np.repeat([1.0, 0.0], [n * m, m]) for n, m in pairwise(self.sizes)])

    def layers(self, theta: Floats) -> list[tuple[Floats, Floats]]:
        """Each layer's weights W and biases b."""
        parts = list(self.weights(theta).values())
        return list(zip(parts[::2], parts[1::2], strict=True))

    def signals(self, theta: Floats, X: Floats) -> list[Floats]:
        """The input, each hidden layer's outputs, and last the scores that softmax turns into probabilities."""
        tape = self.run(theta, X)
        return [X, *tape.values("hidden"), tape.output]


KEYS = (affine, cross_entropy, passed_back, weight_gradient)
