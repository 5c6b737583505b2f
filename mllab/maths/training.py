"""Backpropagation through any arrangement of layers, and training on mini-batches."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from enum import StrEnum, auto
from math import prod
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from mllab.arrays import Floats, Ints, Rng
from mllab.maths.activations import Loss, cross_entropy
from mllab.maths.history import Round
from mllab.maths.layers import Layer
from mllab.maths.optimisers import Descent
from mllab.progress import reached


@dataclass(eq=False, slots=True)
class Signal:
    value: Floats
    gradient: Floats | None = None  # None while nothing has flowed back to it

    @property
    def blame(self) -> Floats:
        return np.zeros_like(self.value) if self.gradient is None else self.gradient


class Tape:
    """Notes each layer as it runs, so that their backward rules can be played in reverse."""

    def __init__(self) -> None:
        self._steps: list[tuple[Sequence[Signal], Signal, Callable[[Floats], Sequence[Floats]]]] = []
        self.named: dict[str, list[Signal]] = defaultdict(list)

    def __call__(self, layer: Callable[..., Layer], *inputs: Signal, name: str = "", **settings: Any) -> Signal:
        value, backward = layer(*(signal.value for signal in inputs), **settings)
        self._steps.append((inputs, output := Signal(value), backward))
        self.named[name].append(output)
        return output

    @property
    def output(self) -> Floats:
        return self._steps[-1][1].value

    def backward(self, gradient: Floats) -> None:
        """The chain rule. A signal that was used twice collects the gradients of both uses."""
        self._steps[-1][1].gradient = gradient
        for inputs, output, backward in reversed(self._steps):
            if output.gradient is not None:
                for signal, share in zip(inputs, backward(output.gradient), strict=True):
                    signal.gradient = share if signal.gradient is None else signal.gradient + share

    def values(self, name: str) -> list[Floats]:
        return [signal.value for signal in self.named[name]]

    def gradients(self, name: str) -> list[Floats]:
        return [signal.blame for signal in self.named[name]]


Weights = Mapping[str, Signal]


class Model(ABC):
    """The shape of a network. Its weights are one long vector θ, which is all that an optimiser needs."""

    shapes: Mapping[str, tuple[int, ...]]
    loss: Loss = staticmethod(cross_entropy)

    @abstractmethod
    def forward(self, tape: Tape, w: Weights, X: Floats) -> None:
        """Runs the layers. The last one gives a score for each class."""

    @property
    def size(self) -> int:
        return sum(map(prod, self.shapes.values()))

    def weights(self, theta: Floats) -> dict[str, Floats]:
        """As views into θ."""
        views, start = {}, 0
        for name, shape in self.shapes.items():
            views[name] = theta[start : (start := start + prod(shape))].reshape(shape)
        return views

    def places(self, name: str) -> Ints:
        """Where in θ each of these weights is."""
        return self.weights(np.arange(self.size, dtype=float))[name].astype(int)

    def random_weights(self, rng: Rng) -> Floats:
        """Random, so that neurons differ."""
        theta = rng.normal(size=self.size)
        for name, w in self.weights(theta).items():
            w *= self.deviation(name, w.shape)
        return theta

    def deviation(self, name: str, shape: tuple[int, ...]) -> float:
        """Smaller where a neuron has more inputs, so that signals neither grow nor fade. Biases start at 0."""
        return prod(shape[:-1]) ** -0.5 if len(shape) > 1 else 0.0

    def run(self, theta: Floats, X: Floats) -> Tape:
        tape = Tape()
        w = {name: Signal(value) for name, value in self.weights(theta).items()}
        tape.named["weights"] = list(w.values())
        self.forward(tape, w, X)
        return tape

    def scores(self, theta: Floats, X: Floats) -> Floats:
        """The output alone, a few examples at a time, since a tape keeps every layer's signals."""
        return np.concatenate([self.run(theta, part).output for part in np.array_split(X, 1 + X.size // 4000)])

    def judge(self, scores: Floats, y: Ints) -> tuple[float, Floats]:
        """The mean loss against the true classes, and its gradient at the scores."""
        one_hot = y.reshape(-1, 1) == np.arange(scores.shape[-1])
        loss, gradient = self.loss(scores.reshape(one_hot.shape), one_hot)
        return loss, gradient.reshape(scores.shape)

    def trace(self, theta: Floats, X: Floats, y: Ints) -> tuple[float, Tape]:
        """Forward and back: the loss, and every signal with its gradient."""
        tape = self.run(theta, X)
        loss, gradient = self.judge(tape.output, y)
        tape.backward(gradient)
        return loss, tape

    def backward(self, theta: Floats, X: Floats, y: Ints) -> tuple[float, Floats]:
        loss, tape = self.trace(theta, X, y)
        return loss, np.concatenate([gradient.ravel() for gradient in tape.gradients("weights")])


class Stage(StrEnum):
    START = auto()
    FORWARD = auto()
    BACKWARD = auto()
    UPDATE = auto()
    EPOCH = auto()
    DONE = auto()
    DIVERGED = auto()


class Update(NamedTuple):
    """One step of an optimiser: the weights, and what it remembered, before and after."""

    gradient: Floats
    old: Floats
    new: Floats
    before: Descent
    after: Descent


@dataclass(frozen=True)
class Training:
    phase: Stage
    round: Round  # the epoch, and the batch
    updates: int
    theta: Floats
    batch: Ints
    loss: float  # of the batch
    update: Update  # that the batch leads to
    rivals: tuple[Floats, ...] = ()  # the weights of networks that train beside this one
    scores: Mapping[str, float] | None = None  # where the weights have been judged


_NONE = np.empty(0)
UNTRAINED = Training(
    Stage.START, (), 0, _NONE, np.empty(0, int), 0, Update(_NONE, _NONE, _NONE, Descent(0), Descent(0))
)


def train(
    net: Model, X: Floats, y: Ints, optimiser: Descent, batch_size: int, epochs: int, rng: Rng
) -> Iterator[Training]:
    theta, updates = net.random_weights(rng), 0
    first_loss = net.backward(theta, X[:batch_size], y[:batch_size])[0]
    update = Update(0 * theta, theta, theta, copy(optimiser), copy(optimiser))
    yield Training(Stage.START, (), 0, theta, np.empty(0, int), first_loss, update)

    for epoch in range(1, epochs + 1):
        order = rng.permutation(len(X))
        for number, start in enumerate(range(0, len(X), batch_size), 1):
            batch, now = order[start : start + batch_size], (epoch, number)
            loss, gradient = net.backward(theta, X[batch], y[batch])
            moved = theta + optimiser.step(gradient)
            update = Update(gradient, theta, moved, update.after, copy(optimiser))
            yield Training(Stage.FORWARD, now, updates, theta, batch, loss, update)
            yield Training(Stage.BACKWARD, now, updates, theta, batch, loss, update)

            if has_diverged(loss, first_loss, moved):
                yield Training(Stage.DIVERGED, now, updates, theta, batch, loss, update)
                return
            theta, updates = moved, updates + 1
            reached((epoch - 1 + (start + len(batch)) / len(X)) / epochs)
            yield Training(Stage.UPDATE, now, updates, theta, batch, loss, update)
        yield Training(Stage.EPOCH if epoch < epochs else Stage.DONE, (epoch,), updates, theta, batch, loss, update)


def has_diverged(loss: float, first_loss: float, theta: Floats) -> bool:
    return not (loss < 1000 * max(first_loss, 1) and np.abs(theta).max() < 1e9)


def side_by_side(first: Iterable[Training], second: Iterable[Training]) -> Iterator[Training]:
    """Two trainings in step, which end when either diverges."""
    for a, b in zip(first, second, strict=False):
        yield replace(b if b.phase is Stage.DIVERGED else a, theta=a.theta, rivals=(b.theta,))


P = TypeVar("P", bound=StrEnum)


@dataclass(frozen=True)
class State(Generic[P]):
    """A step of training, or of a walk through the network as training has left it."""

    phase: P
    round: Round
    training: Training
    at: int = 0  # the place in the walk

    @property
    def theta(self) -> Floats:
        return self.training.theta


Walk = Sequence[tuple[P, Round, int]]


def with_walks(
    training: Iterable[Training | None], phase: type[P], before: Walk[P] = (), after: Walk[P] = ()
) -> Iterator[State[P] | None]:
    """Each update and epoch, with a walk through the untrained network, and one through the trained."""
    walks: dict[Stage, Walk[P]] = {Stage.START: before, Stage.DONE: [*after, (phase(Stage.DONE), (), 0)]}
    for now in training:
        if now is None:
            yield None
        elif now.phase not in (Stage.FORWARD, Stage.BACKWARD):
            yield State(phase(Stage.EPOCH if now.phase is Stage.DONE else now.phase), now.round, now)
            yield from (State(part, round, now, at) for part, round, at in walks.get(now.phase, ()))
