"""The common slips. Each alters a line's tree as the student would, and so gives the wrong answer that it leads to."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

from mllab.scene.formula import Expression, ln, log2
from mllab.scene.frame import Slip
from mllab.text import Words, tr

Alter = Callable[[Expression], Expression | None]  # None leaves the node as it is


def _instead(operation: str, make: Callable[[Expression], Expression]) -> Alter:
    return lambda node: make(node.parts[0]) if node.operation == operation else None


def _without(operation: str) -> Alter:
    return _instead(operation, lambda inside: inside)


def _is(node: Expression, value: float) -> bool:
    return not node.operation and node.value == value


def _by_n(node: Expression) -> Expression | None:
    if node.operation == "/" and (below := node.parts[1]).operation == "-" and _is(below.parts[1], 1):
        return node.parts[0] / below.parts[0]
    return None


def _by_one_less(node: Expression) -> Expression | None:
    if node.operation == "/" and isinstance((below := node.parts[1]).value, int) and below.value > 2:
        return node.parts[0] / (below - 1)
    return None


def _unsquared(node: Expression) -> Expression | None:
    return node.parts[0] if node.operation == "**" and _is(node.parts[1], 2) else None


def _negative_square(node: Expression) -> Expression | None:
    return -node if _unsquared(node) is not None and node.parts[0].evaluate() < 0 else None


def _double_minus(node: Expression) -> Expression | None:
    return node.parts[0] + node.parts[1] if node.operation == "-" and node.parts[1].evaluate() < 0 else None


EVERYWHERE: tuple[tuple[Alter, Words], ...] = (
    (_instead("log2", ln), tr("That is what ln gives, and the formula has log₂.")),
    (_instead("log2", lambda x: ln(x) / ln(10)), tr("That is what log₁₀ gives, and the formula has log₂.")),
    (_instead("ln", log2), tr("That is what log₂ gives, and the formula has ln.")),
    (_instead("ln", lambda x: ln(x) / ln(10)), tr("That is what log₁₀ gives, and the formula has ln.")),
    (_without("sqrt"), tr("The square root is missing.")),
    (_by_n, tr("That divides by n, and the formula divides by n − 1.")),
    (_without("abs"), tr("The absolute value is missing.")),
    (_without("floor"), tr("It has still to be rounded down.")),
    (_without("neg"), tr("A minus sign is missing.")),
    (_unsquared, tr("The squaring is missing.")),
    (_negative_square, tr("The square of a negative number is positive.")),
    (_double_minus, tr("Taking a negative number away adds to the result.")),
    (_by_one_less, tr("That divides by n − 1, and the formula divides by n.")),
)


def _altered(tree: Expression, alter: Alter) -> Expression:
    tree = replace(tree, parts=tuple(_altered(part, alter) for part in tree.parts))
    return alter(tree) or tree


def _mistaken(tree: Expression) -> Iterator[tuple[Expression, Words]]:
    yield from ((_altered(tree, alter), words) for alter, words in EVERYWHERE)
    yield -tree, tr("The size is right, and the sign is wrong.")
    if tree.operation == "/":
        yield tree.parts[0], tr("The division is missing.")
        yield 1 / tree, tr("The fraction is upside down.")
    if tree.operation == "-":
        yield tree.parts[0] + tree.parts[1], tr("The last term is added, and should be taken away.")
    if tree.operation == "+":
        yield tree.parts[0] - tree.parts[1], tr("The last term is taken away, and should be added.")
    if tree.operation in ("+", "-"):
        yield tree.parts[0], tr("The last term is missing.")


def slips(tree: Expression, scale: float = 1.0) -> tuple[Slip, ...]:
    """The likeliest first, and only those that change the result."""
    right, found = float(tree.evaluate()), ((float(wrong.evaluate()), words) for wrong, words in _mistaken(tree))
    return tuple(Slip(scale * v, words) for v, words in found if math.isfinite(v) and not math.isclose(v, right))
