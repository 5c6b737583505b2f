"""Writes a line of arithmetic out, with the digits at which it holds as displayed."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from numbers import Integral

import numpy as np

from mllab.scene.formula import PI, Expression, Work
from mllab.scene.ties import Tie
from mllab.text import number, percent, tex

WIDTH = 35  # digits that fit on a line of the explanation
NOISE = 1e-12  # against the numbers around it, anything smaller is rounding's, and is shown as 0
PERCENT = r"{\%}"
SUM, PRODUCT, POWER, ATOM = range(4)  # how tightly each binds
NAMES = {"ln": r"\ln", "log2": r"\log_2", "exp": r"\exp", "tanh": r"\tanh", "min": r"\min", "max": r"\max"}
AROUND = {"sqrt": (r"\sqrt{", "}"), "abs": (r"\left|", r"\right|"), "floor": (r"\lfloor ", r"\rfloor ")}
Rounded = Callable[[Expression], tuple[float, int]]  # a term as it is shown, and its digits
Ink = Callable[[str, Tie | None], str]  # colours a term's LaTeX


@dataclass(frozen=True)
class Worked:
    lines: list[str]  # LaTeX
    expression: str  # the numbers as displayed, in Python's syntax; empty where no arithmetic could be shown
    shown: str
    error: float  # between the expression and the algorithm's value, as a share of their size
    rounded: Rounded | None = None


def worked(work: Work, ink: Ink = lambda latex, tie: latex, blank: bool = False) -> Worked:
    """A line that no number of digits makes true, as after an overflow, gives its result alone.

    With `blank`, a question mark stands for the result.
    """
    tree, exact, size = work.expression, work.expression.evaluate(), _largest_addend(work.expression)
    result = int(work.equals) if isinstance(work.equals, Integral) else float(work.equals)
    in_percent = any(node.percent for node in tree.nodes())
    result *= 100 if in_percent else 1
    agreed = result == exact or (math.isnan(result) and math.isnan(exact))
    error = 0.0 if agreed else float(np.nan_to_num(abs(exact - result) / max(abs(result), 1e-6 * size, 1e-300), nan=1))
    result = 0 if abs(result) < NOISE * size else result
    digits, unit = _digits(result, work.digits), _unit(result, work.digits, size)
    if in_percent:  # exactly as captions, tables and charts write it
        result, unit = float(percent(work.equals).removesuffix("%")), 0.1
    rounded = _holding(tree, _read(result, digits), unit, work.digits)
    latex = ink(tex(result, digits) + PERCENT * in_percent, work.tie) + work.tail
    answer = _Piece(latex, len(number(result, digits)) + 1.5 * in_percent + _width(work.tail))
    answer = _Piece(r"\text{ ?}", 2) if blank else answer
    if rounded is None or not tree.operation:
        return Worked([f"{work.name}={answer.latex}" if work.name else answer.latex], "", "", error)
    first, *rest = _pieces(tree, lambda term: _number(term, rounded, ink))
    head = _Piece(f"{work.name}=", _width(work.name) + 2) + first if work.name else first
    lines = _wrapped([head, *rest, _Piece("=", 2) + answer])
    return Worked(lines, _python(tree, rounded), _plain(result, digits), error, rounded)


def as_displayed(work: Work) -> Expression | None:
    """The line's tree with the numbers that are shown, if any arithmetic is."""
    if (rounded := worked(work).rounded) is None:
        return None

    def read(node: Expression) -> Expression:
        if node.operation:
            return replace(node, parts=tuple(map(read, node.parts)))
        return node if node is PI or isinstance(node.value, int) else replace(node, value=_read(*rounded(node)))

    return read(work.expression)


def in_symbols(work: Work) -> str:
    """The same line with each term's symbol in place of its number."""

    def symbol(term: Expression) -> _Piece:
        return _Piece(term.symbol or tex(term.value), 0, ATOM if term.symbol or term.value >= 0 else SUM)

    latex = _latex(work.expression, symbol, times=r"\,").latex
    return f"{work.name}={latex}" if work.name else latex


# Digits


def _digits(value: float, least: int) -> int:
    """A number that needs just one more digit to be exact, such as 120.5, is given it."""
    short = math.isfinite(value) and math.isclose(float(f"{value:.{least + 1}g}"), value, rel_tol=1e-13)
    return least + short


def _plain(value: float, digits: int) -> str:
    return number(value, digits).replace("−", "-").replace(",", "")


def _read(value: float, digits: int) -> float:
    """As a student would type it."""
    return float(_plain(value, digits)) if math.isfinite(value) else math.nan


def _unit(result: float, digits: int, size: float) -> float:
    """One unit of the result's last digit."""
    if not math.isfinite(result) or not math.isfinite(size):
        return 0.0
    if isinstance(result, int) and result:
        return 0.05
    power = math.floor(math.log10(abs(result) or min(size, 1) or 1))
    unit = 10.0 ** (power - _digits(result, digits) + 1)
    return unit if "e" in _plain(result, digits) else min(unit, 1.0)  # up to a million, every digit is written


def _largest_addend(tree: Expression) -> float:
    sums = (node for node in tree.nodes() if node.operation in ("+", "-"))
    sizes = [abs(part.evaluate()) for node in sums for part in node.parts]
    # In a product or a quotient, what a sum inside has lost is scaled too. Only a sum at the top can be judged.
    while tree.operation in ("neg", "abs"):
        tree = tree.parts[0]
    return float(max(sizes)) if tree.operation in ("+", "-") and np.isfinite(sizes).all() else 0.0


def _holding(tree: Expression, shown: float, unit: float, least: int) -> Rounded | None:
    """The fewest digits with which a calculator gets the result shown."""
    largest = max(abs(node.value) for node in tree.nodes())
    divisors = (abs(node.parts[1].evaluate()) for node in tree.nodes() if node.operation == "/")
    negligible = min([NOISE * largest, *divisors])  # however small, a divisor is never shown as 0
    for digits in range(least, 18):
        for noise in dict.fromkeys((negligible, 0)):

            def rounded(term: Expression, digits: int = digits, noise: float = noise) -> tuple[float, int]:
                return (0 if abs(term.value) < noise else term.value), _digits(term.value, digits)

            if abs(tree.evaluate(lambda t: t.value if t is PI else _read(*rounded(t))) - shown) < 0.999 * unit:
                return rounded
    return None


# Writing


@dataclass(frozen=True)
class _Piece:
    latex: str
    width: float  # in digits
    binding: int = ATOM

    def __add__(self, other: "_Piece") -> "_Piece":
        return _Piece(self.latex + other.latex, self.width + other.width)

    def within(self, binding: int) -> "_Piece":
        """In brackets, if it binds less tightly than its place needs."""
        if self.binding >= binding:
            return self
        tall = r"\frac" in self.latex
        return _Piece(rf"\left({self.latex}\right)" if tall else f"({self.latex})", self.width + 1.4)


def _width(latex: str) -> float:
    return 0.9 * len(re.sub(r"\\(?:text|mathrm|left|right)|[{}_^]", "", re.sub(r"\\(?!text)[A-Za-z]+", "x", latex)))


def _number(term: Expression, rounded: Rounded, ink: Ink) -> _Piece:
    if term is PI:
        return _Piece(r"\pi ", 1)
    value, digits = rounded(term)
    text, latex = number(value, digits), ink(tex(value, digits) + PERCENT * term.percent, term.tie)
    latex = rf"\underset{{{term.under}}}{{{latex}}}" if term.under else latex
    return _Piece(latex, len(text) + 3 * ("e" in text) + 1.5 * term.percent, SUM if value < 0 or "e" in text else ATOM)


def _latex(tree: Expression, leaf: Callable[[Expression], _Piece], times: str = r"\times ") -> _Piece:
    if not (operation := tree.operation):
        return leaf(tree)
    parts = [_latex(part, leaf, times) for part in tree.parts]
    a, b = parts[0], parts[-1]
    if operation in ("+", "-", "*"):
        joined = a.within(PRODUCT) if operation == "*" and tree.parts[0].operation else a
        joined += _operand(tree, b, times)
        return _Piece(joined.latex, joined.width, PRODUCT if operation == "*" and not _signed(joined) else SUM)
    if operation == "/":
        return _Piece(rf"\frac{{{a.latex}}}{{{b.latex}}}", max(a.width, b.width) + 0.5, POWER)
    if operation == "**":
        return _Piece(f"{{{a.within(ATOM).latex}}}^{{{b.latex}}}", a.within(ATOM).width + 0.7 * b.width, POWER)
    if operation == "neg":
        return _Piece(r"\text{−}" + a.within(PRODUCT).latex, a.within(PRODUCT).width + 1, SUM)
    if operation in AROUND:
        return _Piece(a.latex.join(AROUND[operation]), a.width + 1.5)
    inside = _Piece(r",\ ".join(part.latex for part in parts), sum(part.width + 1 for part in parts) - 1, SUM)
    inside = inside.within(ATOM)
    return _Piece(NAMES[operation] + inside.latex, len(operation) + inside.width, POWER)


def _signed(piece: _Piece) -> bool:
    """Whether it begins with a minus sign, which must not follow another sign."""
    return bool(re.match(r"(?:\\textcolor\{#\w+\}\{|\\underline\{|\\underset\{.*?\}\}\{)*\\text\{−", piece.latex))


def _operand(tree: Expression, right: _Piece, times: str = r"\times ") -> _Piece:
    """The right side of a sum or a product, with its sign."""
    sign, free = times if tree.operation == "*" else tree.operation, tree.operation == "+" and not _signed(right)
    return _Piece(sign, 2) + (right if free else right.within(PRODUCT))


def _pieces(tree: Expression, leaf: Callable[[Expression], _Piece]) -> list[_Piece]:
    """Where a line may break: before each sign of the outermost sum or product."""
    if tree.operation not in ("+", "-", "*"):
        return [_latex(tree, leaf)]
    left, right = tree.parts
    alike = left.operation == "*" if tree.operation == "*" else left.operation in ("+", "-")
    first = _latex(left, leaf)
    start = _pieces(left, leaf) if alike else [first.within(PRODUCT) if tree.operation == "*" and left.parts else first]
    return [*start, _operand(tree, _latex(right, leaf))]


def _wrapped(pieces: list[_Piece]) -> list[str]:
    lines = pieces[:1]
    for piece in pieces[1:]:
        if lines[-1].width + piece.width > WIDTH:
            lines.append(_Piece(r"\quad ", 2))
        lines[-1] += piece
    return [line.latex for line in lines]


def _python(tree: Expression, rounded: Rounded, inner: bool = False) -> str:
    if not (operation := tree.operation):
        text = "pi" if tree is PI else _plain(*rounded(tree))
        return f"({text})" if inner and text.startswith("-") else text
    if operation.isalnum() and operation != "neg":
        return f"{operation}({', '.join(_python(part, rounded) for part in tree.parts)})"
    parts = [_python(part, rounded, inner=True) for part in tree.parts]
    if operation in ("+", "-") and tree.parts[0].operation in ("+", "-"):
        parts[0] = _python(tree.parts[0], rounded)
    text = f"-{parts[0]}" if operation == "neg" else f" {operation} ".join(parts)
    return f"({text})" if inner else text
