import csv
import io
import json
import math
import os
import shutil
import sys

import pytest
from PySide6.QtGui import QImage

from mllab.cli import main
from mllab.documents.assignments import key as keys
from mllab.documents.assignments import paper as papers
from mllab.runs.assignments.grading import grade
from mllab.runs.recorder import Recording
from mllab.text import say
from tests.assignments.helpers import answer, answer_rightly, edit, handed_out, right_answer


@pytest.fixture
def folder(tmp_path):
    answer_rightly(handed_out(tmp_path / "a").folder)
    return tmp_path / "a"


def ann(folder, others=(2, 2)):
    first, *rest = grade(folder, keys.beside(folder)).students
    assert tuple(result.score for result in rest) == others
    return first.score, say(first.problem), say(first.note)


def test_each_blank_earns_its_share_and_the_worst_step_comes_first(folder, monkeypatch):
    x, _ = right_answer(keys.load(keys.beside(folder)).students[0].problems[1])
    answer(folder / "Ann.mllab", {1: (x, "__import__('os')")})
    answer(folder / "Bo.mllab", {1: None})
    monkeypatch.setattr(Recording, "__init__", pytest.fail)  # no problem is made a second time
    assert ann(folder, (1, 2)) == (1.5, "", "")
    worst, best = grade(folder, keys.beside(folder)).steps
    assert worst.counts == {"right": 1, "partly": 1, "blank": 1} and (worst.share, best.share) == (0.5, 1)


def test_marks_and_names_in_a_file_are_not_believed(folder):
    edit(folder / "Ann.mllab", lambda file: file.update(score=99, name="Bo", answers=[file["answers"][0], None]))
    assert ann(folder) == (1, "", "")


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:900]), "damaged"),
        (lambda path: path.write_bytes(b"\xff\0" * 50), "damaged"),
        (lambda path: path.write_bytes(b'{"a":' * 100_000), "damaged"),
        (lambda path: path.write_bytes(b""), "empty"),
        (lambda path: path.unlink(), "missing"),
        (lambda path: edit(path, lambda file: file["problems"][1].update(prompt="1 + 1")), "differ: 2"),
        (lambda path: edit(path, lambda file: file["problems"].reverse()), "differ: 1, 2"),
        (lambda path: edit(path, lambda file: file.update(answers=[-1, None])), "differ: 1"),
        (lambda path: edit(path, lambda file: file.update(answers=[0])), "damaged"),
        (lambda path: edit(path, lambda file: file.update(version=2)), "newer"),
        (lambda path: shutil.copy(handed_out(path.parents[1] / "b", seed=2).folder / path.name, path), "another"),
    ],
)
def test_a_file_that_cannot_be_marked_is_named(folder, spoil, cause):
    spoil(folder / "Ann.mllab")
    score, problem, _ = ann(folder)
    assert score is None and cause in problem and "Ann.mllab" in problem


def test_a_folder_from_a_course_site(folder):
    (inner := folder / "Ann_1234_assignsubmission_file_").mkdir()
    (folder / "Ann.mllab").rename(inner / "homework.json")
    (folder / "__MACOSX").mkdir()
    for name in ("._Bo.mllab", ".DS_Store", "Thumbs.db", "__MACOSX/Bo.mllab", "notes.docx", "late.zip"):
        (folder / name).write_bytes(b"\0\5\x16\7")
    shutil.copy(keys.beside(folder), folder)
    assert ann(folder) == (2, "", "Renamed to “Ann_1234_assignsubmission_file_/homework.json”.")
    assert [file for file, _ in grade(folder, keys.beside(folder)).strays] == ["late.zip", "notes.docx"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux allows such names")
def test_names_that_are_no_text_and_links(folder, cli):
    (folder / "Ann.mllab").rename(folder / os.fsdecode("张三.mllab".encode("gbk")))
    (folder / os.fsdecode(b"\xff.mllab")).write_text("{")
    (folder / "loop").symlink_to(folder)
    found = cli("grade", "a", "--out", "g.csv", "--json")
    assert [student["score"] for student in found["students"]] == [2, 2, 2]
    assert [other["file"] for other in found["other_files"]] == ["loop", "?.mllab"]


def test_doubled_files(folder):
    shutil.copy(folder / "Ann.mllab", second := folder / "Ann (1).mllab")
    answer(folder / "Ann.mllab", {1: None})
    score, _, note = ann(folder)
    assert score == 2 and "“Ann (1).mllab”, “Ann.mllab”" in note
    answer(folder / "Ann.mllab", {1: ("99", "99")})
    score, problem, _ = ann(folder)
    assert score is None and "“Ann (1).mllab” (2)" in problem and "“Ann.mllab” (1)" in problem
    second.write_bytes(b"?")
    assert ann(folder)[0] == 1 and "Ann (1).mllab" in ann(folder)[2]
    answer(folder / "Ann.mllab", {0: None, 1: None})
    assert ann(folder)[0] is None  # the blank one is not her work
    second.unlink()
    assert ann(folder) == (0, "", "“Ann.mllab” has no answers.")


def test_a_classmates_file_under_ones_own_name_earns_nothing(folder):
    shutil.copy(folder / "Bo.mllab", folder / "Ann.mllab")
    score, problem, _ = ann(folder)
    assert score is None and "set for Bo" in problem


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def cli(*words, status=0):
        found, (out, err) = main(words), capsys.readouterr()
        assert found == status, err
        return err if status else json.loads(out) if "--json" in words else out

    return cli


def test_both_ends_on_the_command_line(cli, tmp_path, monkeypatch, qapp):
    (tmp_path / "c.csv").write_text("name,number\n=1+1,007\n张三,+A1\n张三,09\n", encoding="utf-8")
    made = cli("assign", "kmeans", "--students", "c.csv", "--out", "w/", "--seed", "3", "--json")
    first, second, third = (f"w/{student['file']}" for student in made["students"])
    solved = [entry.problems for entry in keys.load(tmp_path / "w.key.mllab").students]
    pick, numbers = map(right_answer, solved[0])
    shown = cli("answer", first, "--pictures", "p", "--json")["problems"]
    assert not QImage("p/problem-2.png").isNull() and shown[1]["blanks"] == ["x", "y"]
    cli("answer", first, "--set", f"1={shown[0]['options'][pick].upper()}", "--set", f"2={numbers[0]};")
    for bad in ("1=2", "1=[9]", "2=1", "2=a;b", "3=1"):
        assert cli("answer", first, "--set", "1=", "--set", bad, status=2).count("\n") == 1
    pick, numbers = map(right_answer, solved[1])
    monkeypatch.setattr("sys.stdin", io.StringIO(f"what\n[{pick + 1}]\n{';'.join(numbers)}\n"))
    assert "Answered: 2 of 2" in cli("answer", second, "--ask")
    (tmp_path / third).unlink()
    marking = ("grade", "w", "--key", "w.key.mllab", "--out", "w/g.csv", "--json")
    found = cli(*marking)
    assert found == cli(*marking)
    rows = [(s["name"], s["score"], s["out_of"], s["problem"]) for s in found["students"]]
    assert rows == [("=1+1", 1.5, 2, None), ("张三", 2, 2, None), ("张三", None, 2, "“张三 - 09.mllab” is missing.")]
    with (tmp_path / "w/g.csv").open(encoding="utf-8-sig", newline="") as file:
        table = [(row["name"], row["number"], row["score"], row["q2"]) for row in csv.DictReader(file)]
    assert table == [("'=1+1", "007", "1.5", "0.5"), ("张三", "'+A1", "2", "1"), ("张三", "09", "", "")]


def test_the_wrong_file_in_the_wrong_place(cli, folder):
    assert "mllab answer" in cli("run", "a/Ann.mllab", status=2)
    assert "mllab grade" in cli("answer", "a.key.mllab", status=2)
    assert "student's" in cli("grade", "a", "--key", "a/Ann.mllab", status=2)
    assert ".csv" in cli("grade", "a", "--out", "a.key.mllab", status=2)
    assert "no such" in cli("grade", "b", "--key", "a.key.mllab", status=2)
    edit(folder / "Ann.mllab", lambda file: file["problems"][1].update(prompt="?"))
    assert "Problem 2 is not as it was set" in cli("answer", "a/Ann.mllab", status=2)


def test_answers_given_elsewhere_meanwhile_are_kept(tmp_path):
    path = handed_out(tmp_path / "a").folder / "Ann.mllab"
    stale = papers.load(path)
    answer(path, {0: 1})
    assert papers.store_answers(path, stale, {1: ("2", "3")}).answers == papers.load(path).answers == (1, ("2", "3"))


def test_the_commonest_slip_is_named(tmp_path):
    made = handed_out(tmp_path / "a", lessons=["id3"])
    for entry in keys.load(made.key).students[:2]:
        in_nats = entry.problems[1].blanks[0].value * math.log(2)
        answer(made.folder / entry.file, {1: (f"{in_nats:.4f}",)})
    slips = [say(step.slip) for step in grade(made.folder, made.key).steps if step.slip]
    assert len(slips) == 1 and slips[0].startswith("2×") and "ln" in slips[0]
