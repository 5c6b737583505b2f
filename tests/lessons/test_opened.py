"""Matrices and observations from files, and inputs that depend on one another."""

import numpy as np
import pytest

import mllab
from mllab.cli.arguments import parse
from mllab.cli.sources import chosen_work, with_settings
from mllab.data import edits, table_edits
from mllab.documents.experiment import Experiment
from mllab.documents.saved import Saved, load, save
from mllab.text import InputError, say
from tests.helpers import run

MOVES = ((0.9, 0.1), (0.2, 0.8))


def opened(tmp_path, lesson, name, text):
    (path := tmp_path / "a.csv").write_text(text, "utf-8")
    return with_settings(Experiment.start(lesson), {name: path})[0].values[name]


@pytest.mark.parametrize(
    "text",
    [
        "0.9,0.1\n0.2,0.8\n",
        "0,9;0,1\n0,2;0,8\n",
        "Moves\n\nstate,sun,rain\nsun,0.9,0.1\nrain,0.2,0.8\n",
        ",0,1\n0,0.9,0.1\n1,0.2,0.8\n",
        ",1,2\n1,0.9,0.1\n2,0.2,0.8\n",
        "sun\t0.9\t0.1\nrain\t0.2\t0.8\n",
    ],
)
def test_a_matrix_is_read_without_its_names(tmp_path, text):
    assert opened(tmp_path, "hmm", "transitions", text) == MOVES


@pytest.mark.parametrize(
    ("lesson", "name", "text", "value"),
    [
        ("hmm", "initial", "p\n0.3\n0.7\n", ((0.3, 0.7),)),
        ("hmm", "initial", "0.3,0.7\n", ((0.3, 0.7),)),
        ("hmm", "observations", "1\n2\n3\n", "1 2 3"),
        ("hmm", "observations", "1,2,1", "1 2 1"),
        ("likelihood", "values", "id;height\n1;1,5\n2;1,75\n3;2\n", "1.5 1.75 2"),
        ("likelihood", "values", "1.5 2 3.25\n", "1.5 2 3.25"),
        ("likelihood", "tosses", "T\nH\nH\n", "T H H"),
        ("likelihood", "tosses", "HHT", "HHT"),
        ("likelihood", "tosses", "结果\n正\n反\n正\n", "正 反 正"),
    ],
)
def test_a_row_or_a_column_will_do(tmp_path, lesson, name, text, value):
    assert opened(tmp_path, lesson, name, text) == value


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("transitions", "0.9,0.1\n0.2,\n0.5,0.5\n", "Row 2, column 2"),
        ("transitions", "0.5,0.5\n" * 7, "7×2"),
        ("observations", "a,b\n1,2\n2,2\n", "“a”, “b”"),
        ("observations", "sky\nsun\nrain\nsun\n", "no number"),
    ],
)
def test_a_file_that_does_not_fit_says_why(tmp_path, name, text, cause):
    with pytest.raises(InputError, match=cause):
        opened(tmp_path, "hmm", name, text)


def test_the_command_line_and_python_take_files(tmp_path):
    (moves := tmp_path / "a.csv").write_text("0.9,0.1\n0.2,0.8\n")
    (seen := tmp_path / "b.csv").write_text("x\n1\n3\n")

    def values(*words):
        return chosen_work(parse(["run", *words]))[0].experiment.values

    found = values("hmm", "--data", str(seen), "--set", f"transitions=@{moves}")
    assert (found["transitions"], found["observations"]) == (MOVES, "1 3")
    assert values("likelihood", "--data", str(seen), "--set", "model=gaussian")["values"] == "1 3"
    assert mllab.run("likelihood", model="gaussian", values=seen).metrics["ml"] == 2


def test_a_new_network_keeps_only_the_evidence_that_it_can_have():
    lawn = Experiment.start("bayes-net").with_values({"query": "Rain"}).with_another_pane()
    for pane in lawn.with_values({"network": "Leak: 0.1\nwet | Leak: 0.9, 0.2"}).panes:
        assert (pane.values["evidence"], pane.values["query"]) == ("Wet=T", "")
    assert lawn.with_values({"network": "Leak"}).values["evidence"] == lawn.values["evidence"]


def test_a_moved_point_does_not_keep_its_true_value(tmp_path):
    start = Experiment.start("bias-variance")
    data, row = start.data, np.array([5])

    def known(data):
        return "bias2" in run("bias-variance", data, complexity=1, samples=2).result()["curve"][0]

    assert known(edits.move(data, row, data.xy[row] + (0, 1)))
    assert not known(table_edits.type_in(data, 5, 0, [["2"]]))
    save(tmp_path / "a.mllab", Saved(start.with_edit(edits.move(data, row, data.xy[row] + (1, 0)))))
    moved = load(tmp_path / "a.mllab").experiment.data
    assert not known(moved)
    insisting = run("bias-variance", moved, complexity=1, samples=2, truth="truth")
    assert "moved" in say(insisting.lesson.job.notes[0])
