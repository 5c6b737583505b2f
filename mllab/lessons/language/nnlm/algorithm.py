"""A neural language model: from the last few words, a probability for each word that could come next."""

from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum, auto

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mllab.arrays import Floats, Ints
from mllab.maths.activations import ACTIVATIONS, cross_entropy
from mllab.maths.keys import key, same_as
from mllab.maths.layers import activate, dense, look_up, reshape
from mllab.maths.training import Model, State, Tape, Training, Weights, with_walks


class Phase(StrEnum):
    START = auto()
    LOOK_UP = "look-up"
    CONCATENATE = auto()
    HIDDEN = auto()
    SOFTMAX = auto()
    UPDATE = auto()
    EPOCH = auto()
    DIVERGED = auto()
    DONE = auto()


STAGES = (Phase.LOOK_UP, Phase.CONCATENATE, Phase.HIDDEN, Phase.SOFTMAX)


class LanguageModel(Model):
    def __init__(self, words: int, context: int, dimensions: int, hidden: int) -> None:
        """One more word, numbered `words`, stands for the edge of a sentence."""
        self.shapes = {
            "C": (words + 1, dimensions),
            "H": (context * dimensions, hidden),
            "d": (hidden,),
            "U": (hidden, words + 1),
            "b": (words + 1,),
        }

    def deviation(self, name: str, shape: tuple[int, ...]) -> float:
        return 0.5 if name == "C" else super().deviation(name, shape)

    def forward(self, tape: Tape, w: Weights, X: Ints) -> None:
        vectors = tape(look_up, w["C"], index=X, name="vectors")  # one table serves every position
        x = tape(reshape, vectors, shape=(len(X), -1), name="x")
        x.value = same_as(x.value, joined_vectors, X, w["C"].value)
        h = tape(activate, tape(dense, x, w["H"], w["d"], name="z"), g=ACTIVATIONS["tanh"], name="h")
        tape(dense, h, w["U"], w["b"])


@key("input", core=(1,))
def joined_vectors(words: Ints, C: Floats) -> Floats:
    """The network's input: the vectors of some words, end to end, as one long vector.

    words has their numbers, and the table C has a row for each word.
    """
    return C[words].ravel()


def examples(sentences: Sequence[Ints], context: int, edge: int) -> tuple[Ints, Ints]:
    """The words before each word, and that word. A sentence's end is predicted too."""
    runs = [sliding_window_view(np.r_[[edge] * context, words, edge], context + 1) for words in sentences]
    rows = np.concatenate([np.empty((0, context + 1), int), *runs])
    return rows[:, :-1], rows[:, -1]


def perplexity(net: Model, theta: Floats, X: Ints, y: Ints) -> float:
    """As unsure as a fair choice among this many words."""
    return float(np.exp(net.judge(net.run(theta, X).output, y)[0]))


@key()
def unigram_perplexity(seen: Ints, y: Ints, words: int) -> float:
    """The perplexity of a baseline that ignores the context: e to the mean of −ln p, over the words in y.

    seen and y have word numbers, below `words`. p = (the word's count in seen + 1) / (len(seen) + words): adding
    one leaves room for unseen words.
    """
    counts = np.bincount(seen, minlength=words) + 1
    return float(np.exp(-np.log(counts[y] / counts.sum()).mean()))


def steps(training: Iterable[Training | None]) -> Iterator[State[Phase] | None]:
    """Follow a few words through the layers, and then train."""
    return with_walks(training, Phase, before=[(phase, (), i) for i, phase in enumerate(STAGES)])


KEYS = (joined_vectors, cross_entropy, unigram_perplexity)
