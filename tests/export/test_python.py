"""`import mllab`, in a script and in a notebook; and a view copied as a script."""

import html
import inspect
import json
import re
import shlex
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import mllab
from mllab import catalogue
from mllab.cli import main, sources
from mllab.cli.arguments import parse
from mllab.documents.saved import LAST, Saved, save
from mllab.documents.sweep import Sweep, can_vary, usual_values
from mllab.runs.scripts import Script
from mllab.scene.frame import Viewpoint
from mllab.scene.geometry import Bounds
from mllab.scene.tween import same
from tests.helpers import experiment, noisy_classes

ROOT = Path(__file__).parents[2]


def test_the_manuals_examples_run_as_a_plain_script_that_never_loads_qt(tmp_path):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text(encoding="utf-8"), re.DOTALL)
    start = (
        f"import sys, multiprocessing\nsys.path.insert(0, {str(ROOT)!r})\nmultiprocessing.set_start_method('spawn')\n"
    )
    end = "assert not {'PySide6', 'pandas'} & set(sys.modules) and len(mllab.lessons()) >= 60 and len(blocks) == 3"
    (tmp_path / "a.py").write_text("\n".join([start, f"blocks = {blocks!r}", *blocks, end]), encoding="utf-8")
    done = subprocess.run([sys.executable, "a.py"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "k.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_a_frame_is_taken_as_its_file_is(library, tmp_path, capsys):
    table = {
        "id": list(range(1, 13)),
        "a": [1.5, None, *range(10)],
        "b": list("pq" * 6),
        "kind": [*"uuv" * 3, None, "u", "v"],
    }
    frame = pytest.importorskip(library).DataFrame(table | {"a": [None if a is None else float(a) for a in table["a"]]})
    rows = [",".join("" if cell is None else str(cell) for cell in row) for row in zip(*table.values(), strict=True)]
    (tmp_path / "a.csv").write_text("\n".join([",".join(table), *rows]))
    assert main(["run", "knn", f"--data={tmp_path / 'a.csv'}", "--features=auto", "--set=k=3", "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    for run in (mllab.run("knn", frame, "kind", k=3), mllab.run("knn", frame[["a", "b"]], frame["kind"], k=3)):
        assert (run.ending, run.metrics, run.result) == (printed["ending"], printed["metrics"], printed["result"])


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: mllab.run("kmeans", k=0), r"Clusters k \(k\) must be a whole number"),
        (lambda: mllab.run("kmeans", kk=3), "no parameter “kk”"),
        (lambda: mllab.run("alchemy"), "no lesson"),
        (lambda: mllab.run("kmeans", [[1, 2], [3, 4]], k=3), "Try --set k=2"),
        (lambda: mllab.run("kmeans", [[1, 2], [3]]), "one number or word in each row"),
        (lambda: mllab.run("kmeans", np.zeros((2, 2, 2))), "X must be a table"),
        (lambda: mllab.run("kmeans", [[1, np.inf]]), "infinite"),
        (lambda: mllab.run("knn", np.eye(3), [0, 1]), "X has 3 rows, and y has 2"),
        (lambda: mllab.run("kmeans", changes={2: {"k": 2}}), "cannot change in the middle"),
        (lambda: mllab.sweep("kmeans", vary={"k": range(2, 9)}, seeds=9999), "at most"),
        (lambda: mllab.run("kmeans").export("a.doc"), "a.doc"),
    ],
)
def test_a_bad_argument_raises_the_command_lines_message(call, cause):
    with pytest.raises(mllab.InputError, match=cause):
        call()


def test_no_lesson_has_a_parameter_that_an_argument_would_hide():
    arguments = {*inspect.signature(mllab.run).parameters, *inspect.signature(mllab.sweep).parameters}
    assert not arguments & {parameter["name"] for lesson in mllab.lessons() for parameter in lesson["parameters"]}


def test_the_callers_array_is_left_writable():
    X = np.random.default_rng(0).normal(size=(9, 2))
    mllab.run("kmeans", X, k=2)
    X[0] = 0


WALK = """<script>addEventListener("load", () => parent.postMessage(["Right", "Right", "Left"].map(way => {
    document.body.dispatchEvent(new KeyboardEvent("keydown", {key: "Arrow" + way, bubbles: true}));
    return document.body.innerText.match(/Step (\\d+) of/)[1];
}).join(), "*"))</script>"""
HEAR = '<script>addEventListener("message", event => document.title = "seen " + event.data)</script>'


def test_a_notebook_shows_a_player_that_steps_both_ways(browser, tmp_path, monkeypatch):
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    code = f"import sys; sys.path.insert(0, {str(ROOT)!r})\nimport mllab\nmllab.run('kmeans', k=2)"
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)])
    shown = nbclient.execute(notebook, kernel_name="python3").cells[0].outputs[-1].data["text/html"]
    (page := tmp_path / "a.html").write_text(
        HEAR + shown.replace('"></iframe>', html.escape(WALK) + '"></iframe>'), "utf-8"
    )
    # The virtual clock does not wait for a frame that runs in another process.
    together = "--disable-features=IsolateSandboxedIframes"
    assert "seen 2,3,2" in browser(page, "--dump-dom", "--virtual-time-budget=5000", together)


def views():
    for entry in catalogue.ENTRIES:
        start = experiment(entry.id)
        changes = {
            p.name: usual_values(p)[1]
            for p in start.about.own_parameters[:3]
            if can_vary(p) and len(usual_values(p)) > 1
        }
        yield Saved(start.with_values(changes).with_seed(9), 1)
        yield Saved(start.with_preset(start.about.presets[-1].id), LAST)
    own = experiment("kmeans", noisy_classes(1), centres="1,2;3,4", start="random", k=2)
    yield Saved(own, 2)
    yield Saved(experiment("kmeans", preset="rings", k=5), 2)
    yield Saved(own, 2, Viewpoint({"plane": Bounds(0, 1, 0, 1)}))
    yield Saved(own.with_sweep(Sweep(seeds=2)), LAST)


def test_a_copied_command_or_script_gives_the_same_view(tmp_path, monkeypatch):
    class Shown:
        def __init__(self, saved):
            self.saved = saved

        def show(self, step=None):
            self.saved = replace(self.saved, step=self.saved.step if step is None else step - 1)

    monkeypatch.setattr("mllab.api.Run", Shown)
    for view in views():
        script = Script(view, tmp_path / "a view.mllab")
        if script.needs_file:
            save(script.file, view)
        options, names = parse(shlex.split(script.command())[1:]), {}
        exec(script.python(), names)
        by_command, _ = sources.chosen_work(options)
        by_command = (
            replace(by_command, step=int(options.step) - 1) if options.step not in (None, "last") else by_command
        )
        for found in (by_command, names["run"].saved):
            assert same(
                (found.step, found.viewpoint, found.experiment.setup),
                (view.step, view.viewpoint, view.experiment.setup),
            )
            assert same(found.experiment.data.columns, view.experiment.data.columns), script.command()
