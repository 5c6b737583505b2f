"""Arithmetic holds as displayed, in LaTeX as in the trace."""

import re

import numpy as np
import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st

from mllab.scene.formula import Work, dot, exp, ln, maximum, percentage, sqrt, term, total
from mllab.scene.worked import in_symbols, worked
from mllab.text import number, percent
from mllab.workers.typesetter import typeset
from tests.lessons.calculator import calculate, false_changes, holds

sizes = st.floats(1e-3, 1e3) | st.floats(1e-9, 1e9)
terms = st.builds(lambda size, sign: term(size * sign), sizes, st.sampled_from([1, -1])) | st.integers(-20, 20).map(
    term
)
WAYS = [
    *(lambda a, b: a + b, lambda a, b: a - b, lambda a, b: a * b, lambda a, b: a / b, lambda a, b: -a),
    *(lambda a, b: a**2, lambda a, b: sqrt(abs(a)), lambda a, b: ln(1 + abs(a)), maximum),
]
trees = st.recursive(
    terms, lambda own: st.builds(lambda f, a, b: f(a, b), st.sampled_from(WAYS), own, own), max_leaves=6
)


def as_python(latex):
    """Reads a line as a student would: by its own brackets, and the usual order of operations."""
    text = latex.replace(r"\quad ", "").replace("−", "-").replace(r",\ ", ";").replace(",", "").replace(";", ",")
    text = re.sub(r"\\text\{([^{}]*)\}", r"\1", text)
    text = re.sub(r"\{\\times\}10\^\{(-?\d+)\}", r"*10**(\1)", text)
    for old, new in [(r"\left|", "abs("), (r"\right|", ")"), (r"\left", ""), (r"\right", ""), (r"\times ", "*")]:
        text = text.replace(old, new)
    while "{" in text:
        text = re.sub(r"\\frac\{([^{}]*)\}\{([^{}]*)\}", r"((\1)/(\2))", text)
        text = re.sub(r"\{([^{}]*)\}\^\{([^{}]*)\}", r"\1**(\2)", text)
        text = re.sub(r"\\sqrt\{([^{}]*)\}", r"sqrt(\1)", text)
    return text.replace("\\", "")


@settings(max_examples=400)
@given(trees)
@example(term(11.56) - 11.933)
@example(ln(term(1.001)) / 1e-9)
@example(term(-2.0) ** 2 - term(3) * -term(1e-7) / (term(1) - (term(2.5) - 4)))
def test_a_line_holds_as_it_is_displayed(tree):
    value = tree.evaluate()
    assume(tree.operation and all(np.isfinite(node.evaluate()) for node in tree.nodes()))
    written = worked(Work("y", tree, value))
    _, numbers, result = as_python("".join(written.lines)).split("=")
    assert holds(written.expression, written.shown) and written.error == 0
    assert (calculate(numbers), calculate(result)) == pytest.approx(
        (calculate(written.expression), float(written.shown))
    )


def test_terms_get_the_digits_that_a_small_difference_needs():
    written = worked(Work("", term(11.561234) - 11.934321, 11.561234 - 11.934321))
    assert (written.expression, written.shown) == ("11.561 - 11.934", "-0.373")


def test_what_rounding_left_over_is_zero_and_a_half_is_kept():
    assert worked(Work("", term(0.1) + 0.2 - 0.3, 0.1 + 0.2 - 0.3)).shown == "0"
    assert worked(Work("", term(120) + 0.5, 120.5)).shown == number(120.5) == "120.5"
    assert all(percent(share)[:4] == f"{100 * float(number(share)):.1f}" for share in (0.8625, 0.8635, 69 / 80, 0.1125))


def test_a_line_that_disagrees_with_the_algorithm_is_never_shown_as_an_equation():
    written = worked(Work("w", term(1.0) + 0.5, equals=0.5))
    assert written.lines == [r"w=\text{0.5}"] and not written.expression and written.error > 1
    assert worked(Work("y", exp(1e6), np.inf)).lines == [r"y=\text{∞}"]


def test_long_sums_are_cut_short_broken_and_typeset():
    a, b = np.random.default_rng(0).normal(size=(2, 30))
    written = worked(Work("z", dot(a, b) + total(a), a @ b + a.sum()))
    assert written.expression.count("*") == 2 and len(written.lines) > 1 and holds(written.expression, written.shown)
    assert all("<path" in typeset(line) for line in written.lines)


def test_the_same_tree_gives_the_symbols():
    step = term(1.0, "w") - term(0.1, r"\eta") * (term(2.0, "g") + 1)
    assert in_symbols(Work("w'", step, 0.7)) == r"w'=w-\eta\,(g+\text{1})"


def test_a_caption_that_has_a_change_the_wrong_way_round_is_noticed():
    assert false_changes("The error falls from 673 to 790.") and false_changes("It raises the score from 2 to −1.5")
    assert not false_changes("The error falls from 1,790 to 673. It rises from 5% to 7%.")


@given(st.integers(0, 400), st.integers(0, 400))
@example(69, 10)
def test_a_share_is_worked_in_per_cent_as_captions_write_it(right, wrong):
    n = right + wrong + 1
    written = worked(Work("A", percentage(right, n), right / n))
    assert written.shown + "%" == percent(right / n) and written.error < 1e-12
    assert holds(written.expression, written.shown)
