"""A multilayer perceptron, trained by backpropagation on mini-batches."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from mllab.arrays import Floats, Ints, Rng
from mllab.maths.activations import Activation, Loss
from mllab.maths.optimisers import Descent


@dataclass(frozen=True, eq=False)
class Network:
    """The shape of a network. Its weights are one long vector θ, which is all that an optimiser needs."""

    sizes: tuple[int, ...]  # of the input, each hidden layer, and the output
    activation: Activation
    loss: Loss
    l1: float = 0.0
    l2: float = 0.0

    def layers(self, theta: Floats) -> list[tuple[Floats, Floats]]:
        """Each layer's weights W and biases b, as views into θ."""
        layers, start = [], 0
        for inputs, outputs in pairwise(self.sizes):
            middle = start + inputs * outputs
            layers.append((theta[start:middle].reshape(inputs, outputs), theta[middle : middle + outputs]))
            start = middle + outputs
        return layers

    @cached_property
    def is_weight(self) -> Floats:
        """Biases are not penalised."""
        return np.concatenate([np.repeat([1.0, 0.0], [n * m, m]) for n, m in pairwise(self.sizes)])

    def random_weights(self, rng: Rng) -> Floats:
        """Random, so that neurons differ; scaled, so that signals neither grow nor fade from layer to layer."""
        theta = rng.normal(size=len(self.is_weight))
        for W, b in self.layers(theta):
            W *= np.sqrt(2 / len(W))
            b *= 0.3
        return theta

    def forward(self, theta: Floats, X: Floats) -> list[Floats]:
        """The input, each hidden layer's outputs, and last the scores that softmax turns into probabilities."""
        *hidden, (W_out, b_out) = self.layers(theta)
        A = [X]
        for W, b in hidden:
            A.append(self.activation.apply(A[-1] @ W + b))
        return [*A, A[-1] @ W_out + b_out]

    def backward(self, theta: Floats, X: Floats, T: Floats) -> tuple[float, Floats]:
        """The loss, and the gradient of the loss plus the penalties."""
        A, gradient, layers = self.forward(theta, X), np.empty_like(theta), self.layers(theta)
        loss, delta = self.loss(A[-1], T)
        for i, (dW, db) in reversed(list(enumerate(self.layers(gradient)))):
            dW[:], db[:] = A[i].T @ delta, delta.sum(axis=0)
            if i:  # the chain rule: pass the blame back through the weights, then through the activation
                delta = (delta @ layers[i][0].T) * self.activation.slope(A[i])
        return loss, gradient + self.is_weight * (self.l2 * theta + self.l1 * np.sign(theta))


@dataclass(frozen=True)
class State:
    phase: str  # start, forward, backward, update, epoch, done or diverged
    epoch: int
    updates: int
    theta: Floats
    batch: Ints
    batch_loss: float
    gradient: Floats


def train(
    net: Network, X: Floats, T: Floats, optimiser: Descent, batch_size: int, epochs: int, rng: Rng
) -> Iterator[State]:
    theta, updates = net.random_weights(rng), 0
    first_loss = net.backward(theta, X, T)[0]
    yield State("start", 0, 0, theta, np.empty(0, int), first_loss, 0 * theta)

    for epoch in range(1, epochs + 1):
        order = rng.permutation(len(X))
        for start in range(0, len(X), batch_size):
            batch = order[start : start + batch_size]
            loss, gradient = net.backward(theta, X[batch], T[batch])
            yield State("forward", epoch, updates, theta, batch, loss, gradient)
            yield State("backward", epoch, updates, theta, batch, loss, gradient)

            moved = theta + optimiser.step(gradient)
            if not (loss < 1000 * max(first_loss, 1) and np.abs(moved).max() < 1e9):
                yield State("diverged", epoch, updates, theta, batch, loss, gradient)
                return
            theta, updates = moved, updates + 1
            yield State("update", epoch, updates, theta, batch, loss, gradient)
        yield State("epoch" if epoch < epochs else "done", epoch, updates, theta, batch, loss, gradient)
