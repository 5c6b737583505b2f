"""Arithmetic as a tree of terms. One tree gives the line in symbols, the line in numbers and the trace's `work`."""

import operator
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import reduce
from numbers import Integral
from typing import Any

import numpy as np

from mllab.scene.ties import Tie

OPERATIONS: dict[str, Callable[..., Any]] = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide}
OPERATIONS |= {"**": np.power, "neg": np.negative, "abs": np.abs, "floor": np.floor, "sqrt": np.sqrt, "ln": np.log}
OPERATIONS |= {"log2": np.log2, "exp": np.exp, "tanh": np.tanh}
OPERATIONS |= {"min": lambda *values: np.min(values), "max": lambda *values: np.max(values)}


@dataclass(frozen=True, eq=False)
class Expression:
    """Plain numbers mix with it: `2 * term(x)`. Whole ones are never rounded."""

    operation: str = ""  # none for a term
    parts: tuple["Expression", ...] = ()
    value: float = 0.0  # of a term
    symbol: str = ""  # in LaTeX
    tie: Tie | None = None
    under: str = ""  # LaTeX that stands under the number
    percent: bool = False  # the value is in per cent
    __array_ufunc__ = None  # so that a numpy number on the left leaves the operation to us

    def __add__(self, other: "Operand") -> "Expression":
        return _apply("+", self, other)

    def __radd__(self, other: float) -> "Expression":
        return _apply("+", other, self)

    def __sub__(self, other: "Operand") -> "Expression":
        return _apply("-", self, other)

    def __rsub__(self, other: float) -> "Expression":
        return _apply("-", other, self)

    def __mul__(self, other: "Operand") -> "Expression":
        return _apply("*", self, other)

    def __rmul__(self, other: float) -> "Expression":
        return _apply("*", other, self)

    def __truediv__(self, other: "Operand") -> "Expression":
        return _apply("/", self, other)

    def __rtruediv__(self, other: float) -> "Expression":
        return _apply("/", other, self)

    def __pow__(self, other: "Operand") -> "Expression":
        return _apply("**", self, other)

    def __rpow__(self, other: float) -> "Expression":
        return _apply("**", other, self)

    def __neg__(self) -> "Expression":
        return _apply("neg", self)

    def __abs__(self) -> "Expression":
        return _apply("abs", self)

    def nodes(self) -> Iterator["Expression"]:
        yield self
        for part in self.parts:
            yield from part.nodes()

    @np.errstate(all="ignore")
    def evaluate(self, read: Callable[["Expression"], float] = lambda term: term.value) -> float:
        """`read` gives each term's number."""
        if not self.operation:
            return np.float64(read(self))
        return np.float64(OPERATIONS[self.operation](*(part.evaluate(read) for part in self.parts)))


Operand = Expression | float
PI = Expression(value=np.pi, symbol=r"\pi")


def term(value: Any, symbol: str = "", tie: Tie | None = None, under: str = "") -> Expression:
    """A number of the run. With a `tie` it has the colour of the mark that it measures."""
    if isinstance(value, Expression):
        return value
    number = int(value) if isinstance(value, Integral | np.bool_) else float(value)
    return Expression(value=number, symbol=symbol, tie=tie, under=under)


def in_percent(share: float, tie: Tie | None = None) -> Expression:
    """A line with such a term gives its result in per cent too, though its `equals` stays a share."""
    return Expression(value=100 * float(share), tie=tie, percent=True)


def percentage(part: Operand, whole: Operand) -> Expression:
    """For a share that the rest of the step shows in per cent."""
    return term(part) / whole * in_percent(1)


def _apply(operation: str, *parts: Operand) -> Expression:
    return Expression(operation, tuple(map(term, parts)))


def _function(name: str) -> Callable[[Operand], Expression]:
    return lambda x: _apply(name, x)


sqrt, ln, log2, exp, tanh, floor = map(_function, ("sqrt", "ln", "log2", "exp", "tanh", "floor"))


def minimum(*parts: Operand) -> Expression:
    return _apply("min", *parts)


def maximum(*parts: Operand) -> Expression:
    return _apply("max", *parts)


def sigmoid(x: Operand) -> Expression:
    return 1 / (1 + exp(-term(x)))


def total(parts: Iterable[Operand], most: int = 4) -> Expression:
    """Of more than `most` parts, the first few are written out. The rest are one number, marked with their count."""
    terms = list(map(term, parts)) or [term(0)]
    if len(terms) > most:
        rest = others([part.evaluate() for part in terms[most - 1 :]])
        terms[most - 1 :] = [replace(rest, percent=terms[-1].percent)]
    return reduce(operator.add, terms)


def product(parts: Iterable[Operand], most: int = 4) -> Expression:
    terms = list(map(term, parts)) or [term(1)]
    if len(rest := terms[most - 1 :]) > 1:
        terms[most - 1 :] = [term(np.prod([part.evaluate() for part in rest]), under=rf"\Pi\ \text{{×{len(rest)}}}")]
    return reduce(operator.mul, terms)


def others(values: Any) -> Expression:
    """The sum of the terms that there is no room to write out."""
    return term(np.sum(values), under=rf"\Sigma\ \text{{×{np.size(values)}}}")


def dot(a: Any, b: Any, most: int = 3) -> Expression:
    """Σ aᵢbᵢ, with the largest products written out if there are many."""
    a, b = np.ravel(a), np.ravel(b)
    if len(a) <= most:
        return total((term(x) * y for x, y in zip(a, b, strict=True)), most)
    order = np.argsort(-np.abs(a * b), kind="stable")
    shown, rest = np.sort(order[: most - 1]), order[most - 1 :]
    return total([*(term(a[i]) * b[i] for i in shown), others(a[rest] * b[rest])], most)


@dataclass(frozen=True, eq=False)
class Work:
    """One line of arithmetic: name = expression = result.

    `equals` is the value that the algorithm itself got, never one worked out again beside the expression. So a wrong
    formula and a wrong algorithm both show, as a disagreement.
    """

    name: str  # in LaTeX; it may be empty
    expression: Expression
    equals: Any
    tail: str = ""  # LaTeX after the result, such as a comparison
    tie: Tie | None = None  # of the result
    digits: int = 3  # of the result; the terms get as many as it takes for the line to hold
