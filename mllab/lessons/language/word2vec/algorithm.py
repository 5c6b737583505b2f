"""word2vec with negative sampling: tell the word that is really there from words drawn at random."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from mllab.arrays import Floats, Ints, Rng
from mllab.lessons.language.cooccurrence.algorithm import context
from mllab.maths.activations import sigmoid
from mllab.maths.layers import dot_products, look_up, weighted_sum
from mllab.maths.training import Model, Signal, Tape, Weights, has_diverged

BATCH = 16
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

    def judge(self, scores: Floats, y: Ints) -> tuple[float, Floats]:
        """A yes-or-no loss for each word, which spares a softmax over the whole vocabulary."""
        losses = np.logaddexp(0, np.where(y, -scores, scores))
        return float(losses.sum() / len(scores)), (sigmoid(scores) - y) / len(scores)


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


@dataclass(frozen=True)
class State:
    phase: str  # start, score, update, epoch, done or diverged
    epoch: int
    theta: Floats
    loss: float
    example: int = 0
    row: Ints | None = None


def learn(
    net: Word2Vec, inputs: Ints, targets: Ints, counts: Ints, rate: float, epochs: int, singly: int, rng: Rng
) -> Iterator[State | None]:
    """It takes the first few examples one at a time, in reading order, and the rest in shuffled batches."""
    theta, truth = net.random_weights(rng), np.arange(net.outputs) == 0
    chances = counts**0.75 / (counts**0.75).sum()  # the power gives rare words more turns as noise
    first_loss = net.outputs * np.log(2)
    yield State("start", 0, theta, first_loss)
    for epoch in range(1, epochs + 1):
        noise = rng.choice(len(counts), (len(targets), net.outputs - 1), p=chances)
        X = np.column_stack([targets, (noise + (noise == targets[:, None])) % len(counts), inputs])
        alone = min(singly, len(X)) if epoch == 1 else 0
        rest, total = alone + rng.permutation(len(X) - alone), 0.0
        for batch in [*np.arange(alone)[:, None], *(rest[i : i + BATCH] for i in range(0, len(rest), BATCH))]:
            loss, gradient = net.backward(theta, X[batch], truth)
            moved = theta - rate * (1 - (epoch - 1) / epochs) * len(batch) * gradient
            if has_diverged(loss, first_loss, moved):
                yield State("diverged", epoch, theta, loss)
                return
            if batch[0] < alone:
                yield State("score", 0, theta, loss, batch[0], X[batch[0]].copy())
                yield State("update", 0, moved, loss, batch[0], X[batch[0]].copy())
            theta, total = moved, total + loss * len(batch)
            yield None
        yield State("epoch" if epoch < epochs else "done", epoch, theta, total / len(X))
