"""Puts a student's functions in the place of a lesson's key functions, and compares their answers with ours."""

from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from mllab.maths.keys import Key, substitute
from mllab.runs.own.differences import Difference, close, difference
from mllab.runs.own.guard import QUICK, CodeError, Guard


class Ration(NamedTuple):
    """How much of one step's work each function is given. An epoch in plain loops would take minutes."""

    calls: int
    numbers: int  # in their arguments
    items: int  # of a batch, for a function that is written for one


USUAL, AFTER_A_SLIP = Ration(300, 100_000, 200), Ration(600, 1_000_000, 15_000)


class Unusable(Exception):
    """The algorithm cannot go on with this answer."""


class StandIn:
    """While the two agree, our answer goes on, so that neither rounding nor a tie can lead the runs apart."""

    def __init__(self, guard: Guard, keys: Collection[Key], ration: Ration) -> None:
        self._guard, self._keys, self._ration = guard, keys, ration
        self.slip: Difference | None = None  # the first
        self.error: CodeError | None = None
        self.failing = ""  # the function that raised it
        self.calls: Counter[Key] = Counter()
        self._calls: Counter[Key] = Counter()  # in this step
        self._numbers: Counter[Key] = Counter()

    def next_step(self) -> None:
        self._calls.clear()
        self._numbers.clear()

    def __call__(self, key: Key, arguments: tuple[Any, ...], ours: Any) -> Any:
        ration = AFTER_A_SLIP if self.slip else self._ration
        if key not in self._keys or self._calls[key] >= ration.calls or self._numbers[key] >= ration.numbers:
            return ours
        if any(isinstance(each, np.ndarray | float) and np.isnan(each).any() for each in arguments):
            return ours  # after an overflow, which the descriptions say nothing of
        self._calls[key] += 1
        self.calls[key] += 1
        batch = np.broadcast_shapes(*(np.shape(a)[: np.ndim(a) - n] for a, n in zip(arguments, key.core, strict=False)))
        try:
            with substituted(None):
                return self._each(key, arguments, ours, batch, ration) if batch else self._once(key, arguments, ours)
        except CodeError as error:
            self.error, self.failing = self.error or error, self.failing or key.name
            raise

    def _once(self, key: Key, arguments: tuple[Any, ...], ours: Any) -> Any:
        self._numbers[key] += sum(np.size(each) for each in arguments)
        parts = len(ours) if isinstance(ours, tuple) else 0
        got = self._guard.ask("call", key.name, arguments, parts, seconds=QUICK)
        found = difference(key, arguments, ours, got)
        # On the very rim of a neighbourhood, our quicker way may round otherwise than the plain one.
        if found is None or difference(key, arguments, key.function(*arguments), got) is None:
            return ours
        self._note(found)
        return tuple(map(_like, ours, got)) if parts else _like(ours, got)

    def _each(self, key: Key, arguments: tuple[Any, ...], ours: Any, batch: tuple[int, ...], ration: Ration) -> Any:
        count, rest = int(np.prod(batch)), arguments[len(key.core) :]
        if not count:
            return ours
        at = np.unravel_index(np.linspace(0, count - 1, min(count, ration.items)).astype(int), batch)
        varying = [
            np.broadcast_to(each, batch + np.shape(each)[np.ndim(each) - axes :])[at]
            for each, axes in zip(arguments, key.core, strict=False)
        ]
        self._numbers[key] += sum(each.size for each in varying) + len(at[0]) * sum(map(np.size, rest))
        expected, got = ours[at], self._guard.ask("call_each", key.name, varying, rest, seconds=QUICK)
        if isinstance(got, np.ndarray) and got.shape == expected.shape and close(expected, got, arguments).all():
            return ours
        for i in range(len(expected)):
            if found := difference(key, (*(each[i] for each in varying), *rest), expected[i], got[i]):
                self._note(found)
                break
        theirs = ours.copy()
        theirs[at] = got
        return theirs

    def _note(self, found: Difference) -> None:
        self.slip = self.slip or found
        if not found.usable:
            raise Unusable


def _like(ours: Any, got: Any) -> Any:
    typed = np.asarray(got).astype(np.asarray(ours).dtype)
    return typed if isinstance(ours, np.ndarray | np.generic) else typed.tolist()


@contextmanager
def substituted(stand_in: StandIn | None) -> Iterator[None]:
    token = substitute.set(stand_in)
    try:
        yield
    finally:
        substitute.reset(token)
