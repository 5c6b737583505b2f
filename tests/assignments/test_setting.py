import json
from dataclasses import fields
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QRectF

from mllab import progress
from mllab.documents.assignments import key as keys
from mllab.documents.assignments import paper as papers
from mllab.documents.assignments import pictures
from mllab.documents.assignments.stored import worded
from mllab.export.media import image_of
from mllab.export.pages import page_style
from mllab.plots.picture import paint_picture
from mllab.runs.assignments.grading import grade
from mllab.runs.worksheet import practised
from mllab.scene import marks
from mllab.text import InputError, say
from tests.assignments.helpers import answer, answer_rightly, handed_out

SAMPLES = Path(__file__).parents[1] / "samples"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def colours_in(problem):
    picture, style = pictures.unpack(problem.picture), page_style()

    slots = []
    image = image_of(lambda p: slots.append(paint_picture(p, style, picture, QRectF(0, 0, 400, 340))), (400, 340))
    inside = image.copy(slots[0].picture.toRect().adjusted(4, 4, -4, -4))  # without the axes
    return len(np.unique(np.frombuffer(inside.constBits(), np.uint32)))


@pytest.mark.sweep(one_in=8)
@pytest.mark.parametrize("lesson", [entry.id for entry in practised()])
def test_every_lesson_is_set_shown_and_marked(lesson, tmp_path, qapp):
    made = handed_out(tmp_path / "a", ("Ann", "Bo"), [lesson])
    ann, bo = (papers.load(made.folder / file) for _, file in made.files)
    assert ann.checks != bo.checks
    for problem in (ann.problem(0), bo.problem(1)):
        assert bool(problem.options) != bool(problem.blanks) and say(worded(problem.prompt), "zh")
        assert problem.picture is None or colours_in(problem) > 3
    answer_rightly(made.folder)
    wrong = [
        next(i for i in range(len(s.options)) if i not in s.right) if s.options else ("98765.4",) * len(s.blanks)
        for s in keys.load(made.key).students[1].problems
    ]
    answer(made.folder / "Bo.mllab", dict(enumerate(wrong)))
    assert [result.score for result in grade(made.folder, made.key).students] == [2, 0]


def test_the_key_agrees_with_the_numbers_that_the_student_sees(tmp_path):
    made = handed_out(tmp_path / "a")
    for _, file in made.files:
        paper = papers.load(made.folder / file)
        joining, moving = (np.array([row[1:] for row in paper.problem(i).facts[1:]], float).T for i in (0, 1))
        nearest = int(np.linalg.norm(joining[1:] - joining[0], axis=1).argmin())
        answer(made.folder / file, {0: nearest, 1: tuple(f"{mean:.3f}" for mean in moving.mean(axis=0))})
    assert [result.score for result in grade(made.folder, made.key).students] == [2, 2, 2]


def test_a_students_file_holds_no_answer_and_no_seed(tmp_path):
    made = handed_out(tmp_path / "a", lessons=("kmeans", "perceptron"), seed=918273645)
    text = (made.folder / "Ann.mllab").read_text(encoding="utf-8")
    assert not any(f'"{word}"' in text for word in ("seed", "right", "value", "by_hand", "working", "parameters"))
    assert "918273645" not in text + made.key.read_text(encoding="utf-8") and "Bo" not in json.loads(text).values()
    for solved in keys.load(made.key).students[0].problems:
        assert json.dumps(say(worded(solved.working)), ensure_ascii=False)[1:-1] not in text


def test_a_seed_repeats_the_files_and_without_one_nothing_does(tmp_path):
    first, again, *unseeded = (
        contents(handed_out(tmp_path / str(i) / "a", seed=seed).folder) for i, seed in enumerate((5, 5, None, None))
    )
    assert first == again and not set(unseeded[0].values()) & set(unseeded[1].values())
    later = contents(handed_out(tmp_path / "late" / "a", ("Al", "Ann", "Bo", "张三"), seed=5).folder)
    assert first.items() < later.items()


def test_nothing_is_replaced(tmp_path):
    made = handed_out(tmp_path / "a")
    files, key = contents(made.folder), made.key.read_bytes()
    with pytest.raises(InputError, match="earlier assignment's key"):
        handed_out(made.folder, seed=2)
    assert made.key.read_bytes() == key
    made.key.unlink()
    with pytest.raises(InputError, match="there already"):
        handed_out(made.folder, seed=2)
    assert contents(made.folder) == files and not made.key.exists()


def test_a_refused_or_interrupted_job_leaves_nothing(tmp_path):
    def interrupt(share):
        if share > 0.5:
            raise KeyboardInterrupt

    with pytest.raises(InputError, match="limits"):
        handed_out(tmp_path / "a", map(str, range(2000)), ("kmeans", "knn"), 12)
    token = progress.listener.set(interrupt)
    with pytest.raises(KeyboardInterrupt):
        handed_out(tmp_path / "a")
    progress.listener.reset(token)
    assert not list(tmp_path.iterdir())


def test_the_samples_of_version_1_are_shown_and_marked(tmp_path, qapp):
    (tmp_path / "Ann.mllab").write_bytes((SAMPLES / "assignment-1.mllab").read_bytes())
    paper = papers.load(tmp_path / "Ann.mllab")
    assert all(colours_in(paper.problem(i)) > 3 for i in range(len(paper.problems)))
    (result,) = grade(tmp_path, SAMPLES / "assignment-1.key.mllab").students
    assert [marked.credit for marked in result.marks] == [1, 0.5, 0, 1, 1, 0]


def test_every_mark_can_be_stored_and_keeps_the_fields_of_version_1():
    drawn = {kind for kind in marks.Mark.__subclasses__() if kind.__module__ == marks.__name__} - {marks.Field}
    assert drawn <= set(pictures.KINDS.values())
    for name, stored in json.loads((SAMPLES / "picture-fields-1.json").read_bytes()).items():
        assert set(stored.split()) <= {field.name for field in fields(pictures.KINDS[name])}


@pytest.mark.parametrize("stored", [{"is": "later"}, {"is": "picture"}, {"array": "O", "shape": [1], "bytes": ""}, 3])
def test_a_picture_that_cannot_be_read_is_none(stored):
    assert pictures.unpack(stored) is None
