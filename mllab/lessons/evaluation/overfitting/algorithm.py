"""Telling underfitting from overfitting. Cross-validation chooses a model, and the test rows only judge it."""

from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum, auto
from typing import Generic, NamedTuple

import numpy as np

from mllab.arrays import Floats, Ints, Rng
from mllab.lessons.evaluation.validation.algorithm import Split, k_fold
from mllab.maths.answers import Answers, M
from mllab.maths.history import Round
from mllab.maths.keys import key

FOLDS = 5
Fit = Callable[[int, Ints, Ints], Generator[None, None, M]]  # from a setting, rows to train on and rows to test on


class Errors(NamedTuple):
    train: float  # the empirical risk, which is what training makes small
    validation: float  # the only one that a choice may look at
    test: float  # an estimate of the expected risk, which is what matters


class Phase(StrEnum):
    SPLIT = auto()
    COMPLEXITY = auto()
    CHOOSE = auto()
    DATA = auto()
    DONE = auto()


@dataclass(frozen=True)
class State(Generic[M]):
    phase: Phase
    round: Round  # by complexity or by data, then which model
    setting: int
    model: M
    answers: dict[str, Answers]  # for the train and test rows, and by validation where that was done
    curve: tuple[Errors, ...] = ()  # of every setting

    @property
    def errors(self) -> dict[str, float]:
        return {part: answers.error for part, answers in self.answers.items()}


def study(
    fit: Fit[M], split: Split, settings: Sequence[int], samples: Sequence[tuple[int, Ints]], rng: Rng
) -> Iterator[State[M] | None]:
    """`settings` run from simple to complex. Each of the `samples` is a setting and some of the training rows."""

    def trained(phase: Phase, round: Round, setting: int, rows: Ints) -> Generator[None, None, State[M]]:
        model = yield from fit(setting, rows, split.test)
        return State(phase, round, setting, model, dict(zip(("train", "test"), model.answers(), strict=True)))

    yield (first := (yield from trained(Phase.SPLIT, (), settings[0], split.train)))
    rows, _, y = first.answers["train"]
    folds, tried = [Split(rows[a], rows[b]) for a, b in k_fold(y, min(FOLDS, len(y)), rng)], []
    for i, setting in enumerate(settings, 1):  # all before any is shown, since a model is named by how it compares
        state = yield from trained(Phase.COMPLEXITY, (1, i), setting, split.train)
        validation = yield from cross_validate(fit, setting, folds)
        tried.append(replace(state, answers=state.answers | {"validation": validation}))
    curve = tuple(Errors(**state.errors) for state in tried)
    yield from (replace(state, curve=curve) for state in tried)
    yield (chosen := replace(tried[best(curve)], phase=Phase.CHOOSE, round=(1,), curve=curve))

    for i, (setting, rows) in enumerate(samples, 1):
        yield replace((yield from trained(Phase.DATA, (2, i), setting, rows)), curve=curve)
    yield replace(chosen, phase=Phase.DONE, round=())


def cross_validate(fit: Fit[M], setting: int, folds: Sequence[Split]) -> Generator[None, None, Answers]:
    """Each training row is answered by a model that was trained without its fold."""
    found = []
    for fold in folds:
        model = yield from fit(setting, *fold)
        found.append(model.answers()[1])
    return Answers(*map(np.concatenate, zip(*found, strict=True)))


def best(curve: Sequence[Errors]) -> int:
    """The simplest model of those with the least validation error.

    The least of many test errors is partly luck: choosing by it would spoil it as an estimate.
    """
    return simplest_best(np.array([errors.validation for errors in curve]))


@key(picks="model", edges=[([0.5, 0.25, 0.25],)])
def simplest_best(errors: Floats) -> int:
    """The number (from 0) of the model with the least error. They run from simple to complex: in a tie, the first."""
    return int(errors.argmin())


def diagnosis(curve: Sequence[Errors], i: int, validation_rows: int) -> str:
    """A model within one standard error of the best is as good as we can tell."""
    least = curve[best(curve)]
    if curve[i].validation <= least.validation + standard_error(least.validation, validation_rows):
        return "good"
    return "under" if curve[i].train > least.train or (curve[i].train == least.train and i < best(curve)) else "over"


@key()
def standard_error(error: float, n: int) -> float:
    """How far an error rate that was measured on n rows may be out: √(error · (1 − error) / n)."""
    return float(np.sqrt(error * (1 - error) / n))


def growing_samples(y: Ints, smallest: int, count: int, rng: Rng) -> list[Ints]:
    """Ever larger samples, each holding the one before, and each with the classes in proportion."""
    order = rng.permutation(len(y))
    place = np.empty(len(y))
    for c in np.unique(y):
        members = order[y[order] == c]
        place[members] = np.arange(len(members)) / len(members)
    sizes = np.unique(np.geomspace(min(smallest, len(y)), len(y), count).round().astype(int))
    return [np.argsort(place, kind="stable")[:size] for size in sizes]


KEYS = (simplest_best, standard_error)
