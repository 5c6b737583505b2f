"""Questions are worked from their own text by an independent student, and ties and rounding are marked fairly."""

import pytest

from mllab.runs.marking import accepts, readings
from mllab.runs.worksheet import Worksheet, problems
from mllab.scene.frame import Blank
from mllab.scene.question import blank
from mllab.text import say
from tests.helpers import points, run, table
from tests.lessons.student import WAYS, plain, solve
from tests.lessons.test_question_conformance import questions


def check(lesson, question):
    found = solve(lesson, question)
    if question.options:
        assert found in [plain(option.text) for option in question.options if option.right], say(question.prompt)
    else:
        assert [b.by_hand for b in question.blanks] == pytest.approx(list(found), abs=1e-9), say(question.prompt)
        assert all(
            accepts(b, f"{x:.{b.digits}g}" if x % 1 else str(x)) for b, x in zip(question.blanks, found, strict=True)
        )


def right(question):
    return [say(option.text) for option in question.options if option.right]


@pytest.mark.parametrize("lesson", WAYS)
def test_questions_on_screen_can_be_worked_from_their_text(lesson):
    asked = questions(run(lesson), 70).values()
    assert len(asked) >= 3
    for question in asked:
        check(lesson, question)


@pytest.mark.parametrize("lesson", WAYS)
def test_worksheet_problems_can_be_worked_from_their_text(lesson):
    for problem in problems(Worksheet((lesson,), seed=5, each=8)):
        check(lesson, problem.question)
        assert len(right(problem.question)) <= 1


def test_quinlans_weather_starts_at_094_bits_and_splits_on_outlook():
    entropy, test, *_ = questions(run("id3")).values()
    assert accepts(entropy.blanks[0], "0.940")
    assert right(test) == ["outlook"]


def test_every_side_of_a_tie_is_right():
    twins = table("a,b,c,class\n" + "p,r,t,yes\np,r,u,yes\nq,s,t,no\nq,s,u,no\n")
    assert right(questions(run("id3", twins))[1]) == ["a", "b"]
    pairs = points([[0, 0], [1, 0], [5, 0], [6, 0], [10, 0], [13, 0]])
    assert right(questions(run("agglomerative", pairs))[1]) == ["A: {1} + {2}", "B: {3} + {4}"]
    between = points([[0, 0], [2, 0], [9, 9]], [0, 1, 2])
    assert right(questions(run("knn", between, k=1, query="1,0"))[0]) == ["A", "B"]


@pytest.mark.parametrize(
    "typed", ["0.67", ".667", "0.666", "2/3", "66.7%", "67 %", "0,67", "６．７e-1", " +0。67 ", "(0.67)"]
)
def test_two_thirds_as_people_type_it(typed):
    assert accepts(Blank("p", 2 / 3, 2 / 3), typed)


@pytest.mark.parametrize(
    "typed", ["0.7", "0.66", "0.68", "1", "-0.67", "67", "0.67 kg", "", "2/0", "nan", "1e999", "2/3/1"]
)
def test_what_is_not_two_thirds(typed):
    assert not accepts(Blank("p", 2 / 3, 2 / 3), typed)


def test_whole_numbers_are_exact_and_signs_count():
    assert accepts(Blank("y", -109, -109), "−109.0")
    assert not accepts(Blank("y", 109, 109), "110")
    assert not accepts(Blank("y", 0, 0), "0.001")
    assert sorted(readings("1,250")) == [1.25, 1250]


def test_an_update_is_not_answered_by_the_old_weight():
    updated = blank("w", 0.8012, 0.8012, old=0.8)
    assert not accepts(updated, "0.80")
    assert accepts(updated, "0.8012")
