"""Whether a student's answer is ours but for rounding and ties, and if not, where the two first differ."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mllab.arrays import Bools, Floats
from mllab.maths.keys import Key
from mllab.runs.own.inside import Odd
from mllab.text import Text, Words, listed, number, tr

# Rounding may miss by these shares: of a number itself, of the answer's largest, and of the largest argument.
OWN, LARGEST, GIVEN = 1e-5, 1e-7, 1e-11
SHOWN = 4  # numbers of a row
AXES: dict[str, Text] = {
    "ant": tr("ant {n}"),
    "candidate": tr("candidate {n}"),
    "centre": tr("centre {n}"),
    "city": tr("city {n}"),
    "class": tr("class {n}"),
    "cluster": tr("cluster {n}"),
    "column": tr("column {n}"),
    "component": tr("component {n}"),
    "coordinate": tr("coordinate {n}"),
    "count": tr("count {n}"),
    "couple": tr("couple {n}"),
    "example": tr("example {n}"),
    "filter": tr("filter {n}"),
    "fold": tr("fold {n}"),
    "individual": tr("individual {n}"),
    "input": tr("input {n}"),
    "key": tr("key {n}"),
    "layer": tr("layer {n}"),
    "medoid": tr("medoid {n}"),
    "model": tr("model {n}"),
    "move": tr("move {n}"),
    "node": tr("node {n}"),
    "neighbour": tr("neighbour {n}"),
    "outcome": tr("outcome {n}"),
    "particle": tr("particle {n}"),
    "place": tr("place {n}"),
    "point": tr("point {n}"),
    "query": tr("query {n}"),
    "row": tr("row {n}"),
    "site": tr("site {n}"),
    "state": tr("state {n}"),
    "tournament": tr("tournament {n}"),
    "unit": tr("unit {n}"),
    "value": tr("value {n}"),
    "weight": tr("weight {n}"),
    "word": tr("word {n}"),
}


@dataclass(frozen=True)
class Difference:
    function: str
    arguments: Sequence[tuple[str, Any]]
    where: Sequence[Words]  # in the answer
    expected: Any  # plain numbers, as the function returns them
    got: Any
    said: tuple[Words, Words]  # those two in words, counting from 1
    usable: bool = True  # the answer has the right shape, so the algorithm can go on with it

    def message(self, step: Words) -> Words:
        expected, got = self.said
        return tr(
            "{place}: yours {got}, expected {expected} (in {name}).",
            place=listed([step, *self.where]),
            got=got,
            expected=expected,
            name=self.function,
        )


def difference(key: Key, arguments: Sequence[Any], expected: Any, got: Any) -> Difference | None:
    """Of one call."""
    named = list(zip(key.function.__code__.co_varnames, arguments, strict=False))
    if not isinstance(expected, tuple):
        return _between(key, named, key.axes, np.asarray(expected), got, [])
    if isinstance(got, Odd):
        wanted = tr("{n} results, with commas between", n=len(expected))
        return Difference(key.name, named, [], [np.shape(e) for e in expected], got.text, (wanted, got.text), False)
    for i, (ours, theirs) in enumerate(zip(map(np.asarray, expected), got, strict=True)):
        axes = key.axes[-ours.ndim :] if i and ours.ndim < np.ndim(expected[0]) else key.axes
        if found := _between(key, named, axes, ours, theirs, [tr("result {n}", n=i + 1)]):
            return found
    return None


def _between(
    key: Key, named: Sequence[tuple[str, Any]], axes: Sequence[str], ours: Any, got: Any, where: list[Words]
) -> Difference | None:
    if isinstance(got, Odd):
        said = tr("None (is a return missing?)") if got.text == "None" else got.text
        return Difference(key.name, named, where, ours.tolist(), got.text, (_shape(ours), said), False)
    if key.unordered and got.ndim == 1:
        return _between_sets(key, named, ours, np.sort(got))
    if got.shape != ours.shape:
        return Difference(key.name, named, where, list(ours.shape), list(got.shape), (_shape(ours), _shape(got)), False)
    arguments = [value for _, value in named]
    right = _as_good(key, arguments, ours, got) if key.picks else close(ours, got, arguments)
    if right.all():
        return None
    at = tuple(np.argwhere(~right)[0].tolist()) if ours.ndim else ()
    if ours.ndim > len(axes) and ours.shape[-1] <= SHOWN:  # a point, say, is shown whole
        at = at[:-1]
    names = [AXES[name] for name in (*axes, *["value"] * len(at))]
    where = [*where, *(name.with_values(n=i + 1) for name, i in zip(names, at, strict=False))]
    return Difference(key.name, named, where, ours[at].tolist(), got[at].tolist(), _worded(key, ours[at], got[at]))


def _between_sets(key: Key, named: Sequence[tuple[str, Any]], ours: Any, got: Floats) -> Difference | None:
    if np.array_equal(ours, got):
        return None
    values, counts = np.unique(got, return_counts=True)
    first = np.concatenate([np.setxor1d(ours, got), values[counts > 1]])[0]
    words = [tr("left out"), tr("included"), tr("included more than once")]
    expected, theirs = (words[min(int((each == first).sum()), 2)] for each in (ours, got))
    return Difference(key.name, named, [_picked(key, first)], ours.tolist(), got.tolist(), (expected, theirs))


def close(ours: Any, got: Floats, arguments: Sequence[Any]) -> Bools:
    if ours.dtype.kind != "f":
        return np.asarray(got == ours)
    given = max(_largest(argument) for argument in arguments)
    return np.isclose(got, ours, OWN, LARGEST * _largest(ours) + GIVEN * given, equal_nan=True)


def _largest(value: Any) -> float:
    if not isinstance(value, np.ndarray | float) or np.asarray(value).dtype.kind != "f":
        return 0.0
    return float(np.max(np.abs(value), where=np.isfinite(value), initial=0))


def _as_good(key: Key, arguments: Sequence[Any], ours: Any, got: Floats) -> Bools:
    """Whether each choice is ours, or ties with it."""
    right = np.asarray(got == ours)
    if key.by is None or right.all():
        return right
    worth = key.by(*arguments)
    possible = np.isin(got, np.arange(worth.shape[-1]))
    theirs, best = (
        np.take_along_axis(worth, np.asarray(chosen, int)[..., None], -1)[..., 0]
        for chosen in (np.where(possible, got, 0), ours)
    )
    return np.asarray(possible & np.isclose(theirs, best, 1e-9, 0))


def _shape(value: Any) -> Words:
    if not value.ndim:
        return tr("a single number")
    return tr("an array of shape {shape}", shape=str(value.shape))


def _picked(key: Key, value: float) -> Words:
    return AXES[key.picks].with_values(n=number(value + 1, 9))


def _worded(key: Key, ours: Any, got: Any) -> tuple[Words, Words]:
    if key.picks:
        return _picked(key, ours), _picked(key, got)
    if ours.dtype == bool and np.isin(got, (0, 1)).all():
        return str(ours.tolist()), str(got.astype(bool).tolist())
    digits = next((d for d in range(3, 16) if _written(ours, d) != _written(got, d)), 3)
    return _written(ours, digits), _written(got, digits)


def _written(value: Any, digits: int) -> str:
    parts = ["nan" if np.isnan(v) else number(v, digits) for v in np.ravel(value).astype(float).tolist()]
    return f"({', '.join(parts)})" if np.ndim(value) else parts[0]
