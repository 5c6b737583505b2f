"""Word vectors from counting which words stand near which."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum, auto

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.maths.history import Round
from mllab.maths.keys import key

CORNER = 10  # the rows and columns that a state keeps while counting


@key(picks="place", unordered=True)
def context(length: int, t: int, window: int) -> list[int]:
    """The places (from 0) at most `window` away from place t, in a sentence of this length. t itself is left out."""
    return [u for u in range(max(t - window, 0), min(t + window + 1, length)) if u != t]


@key("word", "word")
def weigh(C: Floats, weighting: str) -> Floats:
    """Reweighs the counts C, which are words × words, since common words such as "the" rule them. By weighting:

    "log": ln(1 + C)
    "ppmi": log₂(C / E), or 0 where that is negative or C is 0. E = row sum · column sum / total
    any other: C as it is
    """
    if weighting != "ppmi":
        return np.log1p(C) if weighting == "log" else C
    by_chance = np.outer(C.sum(axis=1), C.sum(axis=0)) / C.sum()
    return np.log2(np.maximum(C / np.maximum(by_chance, 1e-300), 1))  # positive pointwise mutual information


class Phase(StrEnum):
    ONE_HOT = "one-hot"
    COUNT = auto()
    WEIGH = auto()
    SVD = auto()
    DONE = auto()


@dataclass(frozen=True)
class State:
    phase: Phase
    round: Round  # the sentence, and the word
    matrix: Floats  # a corner of the counts, then the weights, and at last the vectors
    row: Floats  # the current word's whole row, and at last the singular values
    source: Floats  # what this step began with: the counts of the window's words, all counts, or all weights
    read: int = 0  # words so far


def embed(sentences: Sequence[Ints], words: int, window: int, weighting: str, k: int, focus: int) -> Iterator[State]:
    yield State(Phase.ONE_HOT, (), np.eye(words)[:CORNER, :CORNER].copy(), np.eye(words)[focus].copy(), np.empty(0))
    C, read = np.zeros((words, words)), 0
    for s, sentence in enumerate(sentences):
        for t, word in enumerate(sentence):
            around = sentence[context(len(sentence), t, window)]
            before, read = C[word, around], read + 1
            np.add.at(C[word], around, 1)
            yield State(Phase.COUNT, (s + 1, t + 1), C[:CORNER, :CORNER].copy(), C[word].copy(), before, read)

    M = weigh(C, weighting)
    yield State(Phase.WEIGH, (), M, M[focus], C, read)

    # M is symmetric, so its eigenvectors are its singular vectors, and far quicker to find.
    eigenvalues, U = np.linalg.eigh(M)
    order = np.argsort(-np.abs(eigenvalues).round(9), kind="stable")
    sigma, U = np.abs(eigenvalues[order]), U[:, order[:k]]
    yield (state := State(Phase.SVD, (), U * sigma[:k], sigma, M, read))
    yield replace(state, phase=Phase.DONE)


KEYS = (context, weigh)
