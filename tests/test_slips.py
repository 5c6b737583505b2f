import math

import pytest

from mllab.runs.marking import accepts, slip
from mllab.scene.formula import Work, log2, sqrt, term
from mllab.scene.frame import Blank, View
from mllab.scene.slips import slips
from mllab.scene.spelling import solution, spelt_name
from mllab.text import say, vector
from tests.helpers import run

ENTROPY = -(term(0.25) * log2(0.25)) - term(0.75) * log2(0.75)
LENGTH = sqrt((term(1) - 4) ** 2 + (term(6) - 2) ** 2)


@pytest.mark.parametrize(
    ("tree", "typed", "named"),
    [
        (ENTROPY, -0.25 * math.log(0.25) - 0.75 * math.log(0.75), "ln gives"),
        (ENTROPY, -0.811, "sign is wrong"),
        (LENGTH, 25, "root is missing"),
        (LENGTH, math.sqrt(7), "square of a negative"),
        (sqrt(term(50.0) / (term(6) - 1)), math.sqrt(50 / 6), "divides by n, and"),
        (term(50.0) / 6, 10, "divides by n − 1, and"),
        (term(2.0) - -0.5, 1.5, "negative number away"),
        (LENGTH, 17, None),
        (LENGTH, 5, None),
    ],
)
def test_a_slip_is_named_from_the_number_that_it_gives(tree, typed, named):
    found = slip(Blank("x", tree.evaluate(), tree.evaluate(), slips=slips(tree)), f"{typed:.3g}")
    assert found is None if named is None else named in say(found)


def test_a_line_is_spelt_and_worked_in_stages():
    assert solution(Work("d_{12}", LENGTH, 5)) == "d₁₂ = √((1 − 4)² + (6 − 2)²) = √(9 + 16) = 5"
    assert [spelt_name(name) for name in (r"\bar y", r"R_{\text{val}}", r"H^\prime")] == ["ȳ", "Rᵥₐₗ", "H′"]


def test_a_percentage_may_be_typed_three_ways():
    blank = Blank("A", 87.5, 87.5, percent=True)
    assert [accepts(blank, typed) for typed in ("87.5", "87.5%", "7/8", "8.75")] == [True, True, True, False]


def test_a_lessons_own_question_names_slips_too():
    (blank,) = run("id3").ask(0).blanks
    assert "ln gives" in say(slip(blank, f"{blank.value * math.log(2):.3f}"))


def test_kmeans_works_the_point_that_it_asked_about():
    frame = run("kmeans").frame(1, View(fine=False, practice=True))
    assert vector(frame.question.marks[0].xy[0]) in say(frame.explanation.table.title)


def test_the_telling_gives_all_three_kinds():
    asked = [q for lesson in ("mapreduce", "cure") for r in [run(lesson)] for i in range(6) if (q := r.ask(i))]
    assert {"place" if q.place else "blank" if q.blanks else "winner" for q in asked} == {"place", "blank", "winner"}
