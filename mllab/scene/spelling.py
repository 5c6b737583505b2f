"""A line of arithmetic as plain text, for a question, its working and an answer key."""

import re
from dataclasses import replace
from functools import lru_cache
from typing import Any
from unicodedata import normalize

from mllab.scene.formula import PI, Expression, Work, term
from mllab.scene.worked import ATOM, POWER, PRODUCT, SUM, as_displayed
from mllab.text import number

LOW = dict(zip("0123456789,+−aehijklmnoprstuvxβ", "₀₁₂₃₄₅₆₇₈₉,₊₋ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓᵦ", strict=True))
HIGH = dict(zip("0123456789+−T′*", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ᵀ′*", strict=True))
ACCENTS = {"¯": "\u0304", "―": "\u0304", "^": "\u0302", "~": "\u0303"}
SIGNS = {"+": " + ", "-": " − ", "*": " × ", "/": " / "}
AROUND = {"abs": "|{}|", "floor": "⌊{}⌋", "sqrt": "√({})", "log2": "log₂({})"}


@lru_cache(maxsize=256)
def spelt_name(latex: str) -> str:
    from latex2mathml.converter import convert_to_element  # only practice needs it

    def decoded(text: str) -> str:
        return re.sub(r"&#x(\w+);", lambda code: chr(int(code[1], 16)), text)

    def flat(element: Any) -> str:
        parts = [flat(child) for child in element]
        match element.tag:
            case "msub":
                return parts[0] + _script(parts[1], LOW, "_")
            case "msup":
                return parts[0] + _script(parts[1], HIGH, "^")
            case "msubsup":
                return parts[0] + _script(parts[1], LOW, "_") + _script(parts[2], HIGH, "^")
            case "mover":
                return parts[0] + ACCENTS.get(parts[1], "")
            case "mfrac":
                return "/".join(parts)
            case "mspace":
                return " "
        return decoded(element.text or "") + "".join(parts)

    return normalize("NFC", flat(convert_to_element(latex))) if latex else ""


def _script(text: str, small: dict[str, str], sign: str) -> str:
    if all(letter in small for letter in text):
        return "".join(small[letter] for letter in text)
    return sign + (text if re.fullmatch(r"[\w.]+|\(.*\)", text) else f"({text})")


def spelt(tree: Expression) -> str:
    """Its terms have been rounded already."""
    return _spelt(tree)[0]


def _spelt(tree: Expression) -> tuple[str, int]:
    """With how tightly it binds."""
    if not (operation := tree.operation):
        text = "π" if tree is PI else number(float(tree.value), _needed(tree.value)) + "%" * tree.percent
        return text, SUM if tree.value < 0 or "e" in text else ATOM

    def within(part: Expression, binding: int) -> str:
        text, own = _spelt(part)
        return text if own >= binding else f"({text})"

    a, b = tree.parts[0], tree.parts[-1]
    if operation in ("+", "-"):
        return within(a, SUM) + SIGNS[operation] + within(b, PRODUCT), SUM
    if operation in ("*", "/"):
        return within(a, PRODUCT) + SIGNS[operation] + within(b, POWER), PRODUCT
    if operation == "**":
        power = within(b, ATOM)
        return within(a, ATOM) + (_script(power, HIGH, "^") if power.isdecimal() else f"^{power}"), POWER
    if operation == "neg":
        return "−" + within(a, PRODUCT), SUM
    return AROUND.get(operation, operation + "({})").format(", ".join(map(spelt, tree.parts))), ATOM


def _needed(value: float) -> int:
    return next((digits for digits in range(3, 17) if float(f"{value:.{digits}g}") == value), 17)


def solution(work: Work) -> str:
    """The line, then its parts worked out, then the result. Empty where there is no arithmetic to show."""
    if (tree := as_displayed(work)) is None:
        return ""
    percent, digits = any(node.percent for node in tree.nodes()), max(work.digits, 3)
    value = float(tree.evaluate())
    result = number(value, _needed(value) if value.is_integer() else digits + 1) + "%" * percent
    stages = [spelt_name(work.name), spelt(tree), "" if percent else spelt(_halfway(tree, digits + 2)), result]
    return " = ".join(dict.fromkeys(filter(None, stages)))


def _halfway(tree: Expression, digits: int) -> Expression:
    """The outermost sum, product or function of a sum stays, and what it is made of becomes numbers."""

    def part(node: Expression) -> Expression:
        adding = node.operation in ("+", "-") and (tree.operation in ("+", "-") or len(tree.parts) == 1)
        if adding or node.operation == tree.operation == "*":
            return _halfway(node, digits)
        value = float(node.evaluate())
        return term(value if value.is_integer() else float(f"{value:.{digits}g}")) if node.operation else node

    return replace(tree, parts=tuple(map(part, tree.parts)))
