"""word2vec: tell the word that is really there from words drawn at random, or with a softmax from all the others."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum, auto

import numpy as np

from mllab.arrays import Floats, Ints, Rng
from mllab.lessons.language.cooccurrence.algorithm import context
from mllab.maths.activations import cross_entropy, sigmoid, softmax
from mllab.maths.history import Round
from mllab.maths.keys import key
from mllab.maths.layers import dot_products, look_up, weighted_sum
from mllab.maths.training import Model, Signal, Tape, Weights, has_diverged
from mllab.progress import reached

SINGLY, BATCH = 6, 16
ABSENT = -1


class Word2Vec(Model):
    """A row of X is the true output word, the noise words, and then the input words."""

    def __init__(self, words: int, dimensions: int, negatives: int) -> None:
        self.shapes, self.outputs = {"V": (words, dimensions), "U": (words, dimensions)}, 1 + negatives

    def deviation(self, name: str, shape: tuple[int, ...]) -> float:
        return 0.7 * shape[1] ** -0.5

    def forward(self, tape: Tape, w: Weights, X: Ints) -> None:
        outputs, inputs = X[:, : self.outputs], X[:, self.outputs :]
        shares = (inputs != ABSENT) / (inputs != ABSENT).sum(axis=1, keepdims=True)
        h = tape(weighted_sum, Signal(shares[:, None]), tape(look_up, w["V"], index=inputs), name="h")  # their mean
        tape(dot_products, h, tape(look_up, w["U"], index=outputs))

    def backward(self, theta: Floats, X: Ints, y: Ints) -> tuple[float, Floats]:
        """The chain rule written out, which is quicker than a tape: only the vectors of these words get a gradient."""
        words, dimensions = self.shapes["V"]
        rows, n = theta.reshape(-1, dimensions), self.outputs  # those of V, and then those of U
        used = X % words
        used[:, :n] += words
        vectors, present = rows[used], X[:, None, n:] != ABSENT
        shares, u = present / present.sum(axis=2, keepdims=True), vectors[:, :n]
        h = shares @ vectors[:, n:]
        loss, error = self.judge(h @ u.mT, y)
        blame = np.concatenate([error.mT * h, shares.mT * (error @ u)], axis=1)
        places = used[..., None] * dimensions + np.arange(dimensions)
        return loss, np.bincount(places.ravel(), blame.ravel(), len(theta)).astype(float, copy=False)

    def example(self, theta: Floats, row: Ints) -> tuple[Floats, Ints, Floats]:
        """Its input vector, its output words with the true one first, and their scores."""
        tape = self.run(theta, row[None])
        return tape.values("h")[0][0, 0], row[: self.outputs], tape.output[0, 0]

    def chances(self, scores: Floats) -> Floats:
        return sigmoid(scores)

    def judge(self, scores: Floats, y: Ints) -> tuple[float, Floats]:
        """A yes-or-no loss for each word, which spares a softmax over the whole vocabulary."""
        return float(word_losses(scores, y).sum() / len(scores)), word_errors(scores, y) / len(scores)


class PlainSoftmax(Word2Vec):
    """The first form of the model. There are no noise words: the true one competes with the whole vocabulary."""

    def __init__(self, words: int, dimensions: int) -> None:
        super().__init__(words, dimensions, 0)

    def _mean(self, V: Floats, inputs: Ints) -> tuple[Floats, Floats]:
        shares = (inputs != ABSENT) / (inputs != ABSENT).sum(axis=1, keepdims=True)
        return (shares[:, None] @ V[inputs])[:, 0], shares

    def backward(self, theta: Floats, X: Ints, y: Ints) -> tuple[float, Floats]:
        V, U = self.weights(theta).values()
        h, shares = self._mean(V, X[:, 1:])
        loss, error = cross_entropy(h @ U.T, X[:, :1] == np.arange(len(U)))  # the error is p - t
        to_V = np.zeros_like(V)
        np.add.at(to_V, X[:, 1:], shares[..., None] * (error @ U)[:, None])
        return loss, np.concatenate([to_V, error.T @ h]).ravel()

    def example(self, theta: Floats, row: Ints) -> tuple[Floats, Ints, Floats]:
        V, U = self.weights(theta).values()
        h, outputs = self._mean(V, row[None, 1:])[0][0], np.roll(np.arange(len(U)), -row[0])
        return h, outputs, U[outputs] @ h

    def chances(self, scores: Floats) -> Floats:
        return softmax(scores)


@key("word", core=(1,))
def word_losses(scores: Floats, real: Ints) -> Floats:
    """Each word's loss: ln(1 + e^−score) for the real word, and ln(1 + e^score) for noise.

    scores has a number for each word, and real has True for the one that is really there. Returns a vector.
    """
    return np.logaddexp(0, np.where(real, -scores, scores))


@key("word", core=(1,))
def word_errors(scores: Floats, real: Ints) -> Floats:
    """The slope of each word's loss: σ(score) − 1 for the real word, and σ(score) for noise. σ is the sigmoid.

    The two vectors are as in word_losses. Returns a number for each word.
    """
    return sigmoid(scores) - real


def examples(sentences: Sequence[Ints], window: int, skip_gram: bool) -> tuple[Ints, Ints, Ints]:
    """The input words, the word to predict, and where they stand: sentence, centre and predicted word."""
    inputs, targets, places = [], [], []
    for s, sentence in enumerate(sentence.tolist() for sentence in sentences):
        for t, centre in enumerate(sentence):
            around = context(len(sentence), t, window)
            for u in around if skip_gram else [t]:  # skip-gram predicts each neighbour, and CBOW the centre
                inputs.append(
                    [centre] if skip_gram else [sentence[v] for v in around] + [ABSENT] * (2 * window - len(around))
                )
                targets.append(sentence[u])
                places.append((s, t, u))
    return np.array(inputs), np.array(targets), np.array(places)


class Phase(StrEnum):
    START = auto()
    SCORE = auto()
    UPDATE = auto()
    BATCH = auto()
    EPOCH = auto()
    DIVERGED = auto()
    DONE = auto()


@dataclass(frozen=True)
class State:
    phase: Phase
    round: Round  # the epoch, and the batch
    theta: Floats
    old: Floats  # θ before the last update
    gradient: Floats  # summed over the last batch
    chances: Floats  # of each word, to be drawn as noise
    rate: float
    loss: float
    row: Ints | None = None  # of an example that is taken alone


def learn(
    net: Word2Vec, inputs: Ints, targets: Ints, counts: Ints, first_rate: float, epochs: int, rng: Rng
) -> Iterator[State]:
    """It takes the first few examples one at a time, in reading order, and the rest in shuffled batches."""
    theta, truth = net.random_weights(rng), np.arange(net.outputs) == 0
    chances = noise_chances(counts)
    first_loss = net.outputs * np.log(2) if net.outputs > 1 else np.log(len(counts))
    yield State(Phase.START, (), theta, theta, 0 * theta, chances, first_rate, first_loss)

    for epoch in range(1, epochs + 1):
        rate = first_rate * (1 - (epoch - 1) / epochs)
        noise = rng.choice(len(counts), (len(targets), net.outputs - 1), p=chances)
        X = np.column_stack([targets, (noise + (noise == targets[:, None])) % len(counts), inputs])
        alone = min(SINGLY, len(X)) if epoch == 1 else 0
        rest, total = alone + rng.permutation(len(X) - alone), 0.0
        batches = [*np.arange(alone)[:, None], *(rest[i : i + BATCH] for i in range(0, len(rest), BATCH))]
        for number, batch in enumerate(batches, 1):
            loss, gradient = net.backward(theta, X[batch], truth)
            moved = theta - rate * len(batch) * gradient
            state = State(Phase.BATCH, (epoch, number), moved, theta, len(batch) * gradient, chances, rate, loss)
            if has_diverged(loss, first_loss, moved):
                yield replace(state, phase=Phase.DIVERGED, theta=theta)
                return
            if number <= alone:
                state = replace(state, phase=Phase.UPDATE, row=X[batch[0]].copy())
                yield replace(state, phase=Phase.SCORE, theta=theta)
            yield state
            theta, total = moved, total + loss * len(batch)
            reached((epoch - 1 + number / len(batches)) / epochs)
        phase = Phase.EPOCH if epoch < epochs else Phase.DONE
        yield replace(state, phase=phase, round=(epoch,), loss=total / len(X), row=None)


@key("word")
def noise_chances(counts: Ints) -> Floats:
    """Each word's chance to be drawn as noise: its count to the power ¾, as a share of the sum of those.

    The power gives rare words more turns. counts and the result have a number for each word.
    """
    return counts**0.75 / (counts**0.75).sum()


KEYS = (context, noise_chances, word_losses, word_errors)
