import html
import re

import pytest

from mllab.cli import main
from mllab.runs.worksheet import MOST, Worksheet, practised, problems
from mllab.text import say

pytestmark = pytest.mark.usefixtures("qapp")


def written(path, *arguments):
    assert main(["worksheet", "--out", str(path), *arguments]) == 0
    return path.read_bytes()


def test_the_same_seed_gives_the_same_sheet(tmp_path):
    first, again, other = (written(tmp_path / "a.html", "knn", "pso", "--seed", seed) for seed in "778")
    assert first == again != other


def test_more_lessons_and_problems_leave_the_first_ones_alone():
    few, many = problems(Worksheet(("som",), 1, 2)), problems(Worksheet(("id3", "som"), 1, 3))
    assert [p.question.wording for p in few] == [p.question.wording for p in many[3:5]]


@pytest.mark.sweep(one_in=8)
@pytest.mark.parametrize("lesson", [entry.id for entry in practised()])
def test_every_lesson_has_problems_that_differ_by_seed(lesson):
    sheets = [tuple(p.question.wording for p in problems(Worksheet((lesson,), seed))) for seed in range(4)]
    assert len(set(sheets)) == 4 and len({wording for sheet in sheets for wording in sheet}) >= 6


def test_only_the_key_has_the_seed_and_the_working(tmp_path):
    sheet, key = (written(tmp_path / "a.html", "gmm", "--seed", "48151", "--part", p) for p in ("problems", "key"))
    assert b"48151" in key and b"48151" not in sheet and b"Seed" not in sheet
    for problem in problems(Worksheet(("gmm",), 48151)):
        working = html.escape(say(problem.question.working)).encode()
        assert working.count(b" = ") >= 2 and working in key and working not in sheet


@pytest.mark.sweep(one_in=8)
@pytest.mark.parametrize("lesson", [entry.id for entry in practised()])
def test_a_full_sheet_has_small_problems_of_every_kind_and_no_repeats(lesson):
    found = problems(Worksheet((lesson,), each=MOST))
    assert len({p.question.wording for p in found}) == MOST
    exercise = found[0].experiment.about.exercise
    assert {p.recording.states[p.step].phase for p in found} >= set(exercise.phases)
    assert not (exercise.data and exercise.phases) or all(len(p.experiment.data) <= 14 for p in found)


def test_the_key_matches_the_problems_and_can_be_left_out(tmp_path):
    parts = {
        p: written(tmp_path / "a.html", "c45", "metrics", "--part", p).decode() for p in ("all", "problems", "key")
    }
    for n, problem in enumerate(problems(Worksheet(("c45", "metrics"))), 1):
        prompt, answer = html.escape(say(problem.question.prompt)), f"{n}.\u2003{say(problem.question.answer)}"
        assert [prompt in text for text in parts.values()] == [True, True, False]
        assert [answer in text for text in parts.values()] == [True, False, True]


def test_the_title_stays_literal(tmp_path):
    title = "<b>a_b$</b> =1+1 {x}"
    page = written(tmp_path / "a.html", "id3", "--title", title, "--lang", "zh").decode()
    assert f"<h1>{html.escape(title)}</h1>" in page and "<b>" not in page and "答案" in page


def test_the_pdf_has_its_key_on_pages_of_its_own(tmp_path):
    def pages(part):
        return len(re.findall(rb"/Type /Page\b", written(tmp_path / "a.pdf", "distances", "kmeans", "--part", part)))

    assert pages("all") == pages("problems") + pages("key") >= 2


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("a.pdf", ["nonsense"], "nonsense"),
        ("a.pdf", ["--seed", "-1"], "Seed"),
        ("a.pdf", ["--title", "x" * 121], "at most 120"),
        ("a.docx", [], ".pdf, .html"),
        ("nowhere/a.pdf", [], "no such file or folder"),
    ],
)
def test_a_refusal_names_its_cause_and_harms_no_file(tmp_path, capsys, name, arguments, message):
    (old := tmp_path / "a.pdf").write_text("old")
    assert main(["worksheet", "--out", str(tmp_path / name), *arguments]) == 2
    assert message in capsys.readouterr().err
    assert (list(tmp_path.iterdir()), old.read_text()) == ([old], "old")
