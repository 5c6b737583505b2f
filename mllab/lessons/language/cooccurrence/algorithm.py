"""Word vectors from counting which words stand near which."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from mllab.arrays import Floats, Ints

CORNER = 10  # the rows and columns that a state keeps while counting


def context(length: int, t: int, window: int) -> list[int]:
    return [u for u in range(max(t - window, 0), min(t + window + 1, length)) if u != t]


def weigh(C: Floats, weighting: str) -> Floats:
    """Raw counts are ruled by common words such as "the"."""
    if weighting != "ppmi":
        return np.log1p(C) if weighting == "log" else C
    by_chance = np.outer(C.sum(axis=1), C.sum(axis=0)) / C.sum()
    return np.log2(np.maximum(C / np.maximum(by_chance, 1e-300), 1))  # positive pointwise mutual information


@dataclass(frozen=True)
class State:
    phase: str  # one-hot, count, weigh, svd or done
    matrix: Floats  # a corner of the counts or the weights, and at last the vectors
    row: Floats  # the current word's whole row, and at last the singular values
    sentence: int = 0
    t: int = 0
    read: int = 0  # words so far


def embed(sentences: Sequence[Ints], words: int, window: int, weighting: str, k: int, focus: int) -> Iterator[State]:
    yield State("one-hot", np.eye(words)[:CORNER, :CORNER].copy(), np.eye(words)[focus].copy())
    C, read = np.zeros((words, words)), 0
    for s, sentence in enumerate(sentences):
        for t, word in enumerate(sentence):
            np.add.at(C[word], sentence[context(len(sentence), t, window)], 1)
            yield State("count", C[:CORNER, :CORNER].copy(), C[word].copy(), s, t, read := read + 1)

    M = weigh(C, weighting)
    yield (state := State("weigh", M[:CORNER, :CORNER].copy(), M[focus].copy(), s, t, read))

    # M is symmetric, so its eigenvectors are its singular vectors, and far quicker to find.
    eigenvalues, U = np.linalg.eigh(M)
    order = np.argsort(-np.abs(eigenvalues).round(9), kind="stable")
    sigma, U = np.abs(eigenvalues[order]), U[:, order[:k]]
    yield (state := replace(state, phase="svd", matrix=U * sigma[:k], row=sigma))
    yield replace(state, phase="done")
