"""Ways to split rows into a part to train on and a part to test on, and the estimate that the splits give."""

from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum, auto
from math import ceil
from typing import Generic, NamedTuple

import numpy as np

from mllab.arrays import Floats, Ints, Rng
from mllab.maths.answers import Answers, M
from mllab.maths.history import Log, Round, so_far
from mllab.maths.keys import key

WRONG, FEW = 0.2, 0.25  # shares of the training rows


class Split(NamedTuple):
    train: Ints
    test: Ints


class Trial(NamedTuple):
    test: Answers
    train_accuracy: float


class Phase(StrEnum):
    SPLIT = auto()
    TEST = auto()
    ROBUST = auto()
    ADAPT = auto()
    SIMPLE = auto()
    READABLE = auto()
    DONE = auto()


@dataclass(frozen=True)
class State(Generic[M]):
    phase: Phase
    round: Round
    split: Split
    trials: Log[Trial]
    model: M | None = None
    stressed: tuple[Floats, ...] = ()  # each split's accuracy with wrong labels, and then with few rows
    labels: Ints | None = None  # as this model was given them, if some were wrong

    @property
    def accuracies(self) -> Floats:
        return np.array([trial.test.accuracy for trial in self.trials if len(trial.test.rows)])


def validate(splits: Iterable[Split], fit: Callable[[Split], Generator[None, None, M]]) -> Iterator[State[M] | None]:
    """Each split trains a fresh model, so none has seen the rows that test it."""
    trials: list[Trial] = []
    for number, split in enumerate(splits, 1):
        yield State(Phase.SPLIT, (number,), split, so_far(trials))
        model = yield from fit(split)
        train, test = model.answers()
        trials.append(Trial(test, train.accuracy))
        yield (state := State(Phase.TEST, (number,), split, so_far(trials), model))
    yield replace(state, phase=Phase.DONE, round=())


def judge(
    done: State[M],
    splits: Callable[[], Iterable[Split]],
    fit: Callable[..., Generator[None, None, M]],
    y: Ints,
    rng: Rng,
) -> Generator[State[M] | None, None, State[M]]:
    """The same splits twice more, with worse data to learn from. The test rows are never touched."""
    for phase in (Phase.ROBUST, Phase.ADAPT):
        accuracies = []
        for train, test in splits():
            labels = mislabelled(y, train, rng) if phase is Phase.ROBUST else None
            split = Split(train if phase is Phase.ROBUST else some(train, FEW, rng), test)
            model = yield from fit(split, labels)
            if len((answers := model.answers()[1]).rows):
                accuracies.append(answers.accuracy)
        done = replace(done, stressed=(*done.stressed, np.array(accuracies)))
        yield replace(done, phase=phase, split=split, model=model, labels=labels)
    yield replace(done, phase=Phase.SIMPLE)
    yield replace(done, phase=Phase.READABLE)
    return done


def some(rows: Ints, share: float, rng: Rng) -> Ints:
    return np.sort(rng.permutation(rows)[: ceil(share * len(rows))])


def mislabelled(y: Ints, rows: Ints, rng: Rng) -> Ints:
    """Some of these rows get one of the other classes."""
    classes, wrong, labels = np.unique(y), some(np.unique(rows), WRONG, rng), y.copy()
    shifted = np.searchsorted(classes, y[wrong]) + rng.integers(1, len(classes), len(wrong))
    labels[wrong] = classes[shifted % len(classes)]
    return labels


def shuffled(strata: Ints, rng: Rng) -> Ints:
    """In random order within each stratum. Dealt out in this order, every hand gets its share of each."""
    return np.lexsort((rng.random(len(strata)), strata))


def random_splits(strata: Ints, share: float, repeats: int, rng: Rng) -> Iterator[Split]:
    """Hold-out, once or many times. A row may be tested often, or never."""
    n = len(strata)
    count = int(np.clip(round(share * n), 1, n - 1))
    for _ in range(repeats):
        test = shuffled(strata, rng)[((np.arange(count) + 0.5) * n / count).astype(int)]
        yield Split(np.setdiff1d(np.arange(n), test), np.sort(test))


def k_fold(strata: Ints, k: int, rng: Rng) -> Iterator[Split]:
    """Every row is tested exactly once."""
    fold = deal(shuffled(strata, rng), k)
    for i in range(k):
        yield Split(np.flatnonzero(fold != i), np.flatnonzero(fold == i))


@key("row", picks="fold")
def deal(order: Ints, k: int) -> Ints:
    """Deals the rows into k folds like cards: row order[0] to fold 0, order[1] to fold 1, and round again.

    order has the row numbers 0 … n − 1, shuffled. Returns each row's fold.
    """
    fold = np.empty(len(order), int)
    fold[order] = np.arange(len(order)) % k
    return fold


def leave_one_out(n: int) -> Iterator[Split]:
    for i in range(n):
        yield Split(np.delete(np.arange(n), i), np.array([i]))


def bootstrap(n: int, repeats: int, rng: Rng) -> Iterator[Split]:
    """Train on n rows drawn with replacement, and test on the 37% or so that were never drawn."""
    while repeats:
        train = np.sort(rng.integers(n, size=n))
        if len(test := never_drawn(train, n)):
            repeats -= 1
            yield Split(train, test)


@key(picks="row", unordered=True)
def never_drawn(drawn: Ints, n: int) -> Ints:
    """Those of the row numbers 0 … n − 1 that are not in a bootstrap sample, in any order."""
    return np.setdiff1d(np.arange(n), drawn)


@key(edges=[(0.5, 0.75)])
def point_632(test_accuracy: float, train_accuracy: float) -> float:
    """0.632 · the test accuracy + 0.368 · the training accuracy.

    A bootstrap model sees only 63.2% of the rows, so its test score is gloomy. This leans the other way.
    """
    return 0.632 * test_accuracy + 0.368 * train_accuracy


KEYS = (deal, never_drawn, point_632)
