import json
import math
import os
import subprocess
import sys

import pytest
from PySide6.QtGui import QImage

from mllab import catalogue
from mllab.cli import main


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "d.csv").write_text("id,a,b,c,class\n1,0,0,5,u\n2,,1,5,u\n3,9,9,6,v\n4,1,0,5,u\n5,8,9,7,v\n")

    def cli(line, status=0):
        try:
            found = main(line.split())
        except SystemExit as stop:
            found = stop.code
        out, err = capsys.readouterr()
        assert found == status, err
        return err if status else json.loads(out, parse_constant=pytest.fail) if "--json" in line else out

    return cli


def test_list(cli):
    lessons = cli("list --json")
    assert [lesson["id"] for lesson in lessons] == [entry.id for entry in catalogue.ENTRIES]
    kmeans = next(lesson for lesson in lessons if lesson["id"] == "kmeans")
    assert (kmeans["parameters"][0]["name"], kmeans["parameters"][0]["default"]) == ("k", 4)
    assert "k 均值" in cli("list --lang zh")


def test_info(cli):
    facts = cli("info d.csv --json")
    assert (facts["rows"], facts["label"], facts["warnings"], facts["features"]) == (5, "class", [], ["a", "b"])
    assert [(c["kind"], c["missing"]) for c in facts["columns"]][1::3] == [("numeric", 1), ("nominal", 0)]
    assert cli("info d.csv --nominal C --json")["columns"][3]["kind"] == "nominal"
    assert "missing=1" in cli("info d.csv")


def test_run(cli):
    found = cli("run kmeans --data d.csv --set k=2 --seed 3 --json --trace")
    first, left_out, third, *_ = found["result"]["labels"]
    assert left_out is None and {first, third} == {0, 1}
    assert len(found["trace"]) == found["steps"] and found["ending"] == "converged"
    assert cli("run cart --data d.csv --features c,b --json")["result"]["tree"]["root"] == "c"
    assert "ari" not in cli("run kmeans --data iris --features all --label none --json")["metrics"]
    assert cli("run mlp --preset explode --json")["ending"] == "diverged"
    assert "Converged" in cli("run cmaes")


def test_a_saved_run_gives_the_same_bytes(cli):
    assert cli("run som --set iterations=50 --seed 4 --trace --save a.mllab") == cli("run a.mllab --trace")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("run alchemy", "no lesson"),
        ("run kmeans --set k=0", "whole number"),
        ("run kmeans --set q=1", "no parameter"),
        ("run kmeans --set k", "NAME=VALUE"),
        ("run kmeans --seed x", "whole number"),
        ("run kmeans --preset none", "no preset"),
        ("run kmeans --data absent.csv", "no such file"),
        ("run kmeans --data d.csv --features a,z", "no column"),
        ("run kmeans --data d.csv --set k=9", "--set k=4"),
        ("run cart --data uniform --lang zh", "类别"),
        ("export kmeans --out a.bmp", ".png"),
        ("export kmeans --out a.png --step 99", "no step"),
        ("export kmeans --out a.png --size 1x1", "WIDTHxHEIGHT"),
        ("export kmeans --out absent/a.png", "no such file"),
        ("export kmeans --out absent/a.mp4", "no such file"),
        ("export kmeans --out a.gif --step 2", "--steps"),
        ("export kmeans --out a.mp4 --size 5000x400", "4096"),
        ("export kmeans --out a.gif --speed nan", "0.25"),
        ("export kmeans --out a.png --handout", ".html"),
        ("export kmeans --out a.svg --window", ".png"),
        ("lisst", "neither a file"),
    ],
)
def test_bad_usage_gets_one_plain_line(cli, line, cause):
    message = cli(line, status=2)
    assert cause in message and message.count("\n") == 1


def test_export(cli, tmp_path, qapp):
    cli("export kmeans --out a.png --steps 2:3 --size 800x500")
    cli("export kmeans --out dark.png --step 2 --size 800x500 --theme dark --lang zh")
    cli("export kmeans --out window.png --window --size 1280x720")
    second, third, dark, window = (QImage(f"{name}.png") for name in ("a-02", "a-03", "dark", "window"))
    assert (second.size().toTuple(), window.size().toTuple()) == ((800, 500), (1280, 720))
    assert second != third and dark.pixelColor(1, 1).lightness() < 50
    cli("export kmeans --out steps.csv --table steps")
    cli("export pso --out best.csv")
    assert (
        (tmp_path / "steps.csv")
        .read_text(encoding="utf-8-sig")
        .startswith("step,phase,rounds,sse,ari,clusters\n1,start,,,,\n")
    )
    assert (tmp_path / "best.csv").read_text(encoding="utf-8-sig").startswith("x,y,value,evaluations\n")


def test_it_runs_as_a_module_with_no_display(tmp_path):
    bare = {name: value for name, value in os.environ.items() if "DISPLAY" not in name and name != "QT_QPA_PLATFORM"}
    subprocess.run([sys.executable, "-m", "mllab", "export", "cart", "--out", tmp_path / "a.png"], env=bare, check=True)
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")


def test_the_trace_can_be_checked_with_a_calculator_and_the_fine_grain_ends_alike(cli):
    usual, fine = (cli(f"run som --set iterations=300 --json --trace{grain}") for grain in ("", " --grain fine"))
    assert fine["steps"] > usual["steps"] and (fine["result"], fine["metrics"]) == (usual["result"], usual["metrics"])
    assert all(step.keys() == {"phase", "caption", "round", "formula", "work", "table"} for step in usual["trace"])
    assert {tuple(step["round"]) for step in fine["trace"]} >= {(t,) for t in range(1, 301)}
    sums = [work for step in usual["trace"] for work in step["work"]]
    assert len(sums) > usual["steps"]
    for work in sums:
        value = eval(work["expression"], {"sqrt": math.sqrt, "exp": math.exp, "floor": math.floor})
        assert value == pytest.approx(float(work["shown"]), rel=0.011, abs=1e-9)


def test_each_run_of_a_sweep_is_the_same_call_of_run(cli, tmp_path):
    runs = cli("sweep cart --data iris --set holdout=0.3 --vary max_depth=1:3:3 --seed 4 --seeds 2 --json")["runs"]
    assert [(run["parameters"]["max_depth"], run["seed"]) for run in runs] == [
        (d, s) for d in (1, 2, 3) for s in (4, 5)
    ]
    alone = cli("run cart --data iris --set holdout=0.3 --set max_depth=2 --seed 5 --json")
    assert (runs[3]["ending"], runs[3]["metrics"]) == (alone["ending"], alone["metrics"])
    cli("sweep kmeans --vary k=2,3 --out a.csv --save a.mllab")
    cli("sweep a.mllab --out a.png")
    assert len((tmp_path / "a.csv").read_text(encoding="utf-8").splitlines()) == 3 and (tmp_path / "a.png").exists()


def test_a_change_leaves_the_steps_before_it_and_is_saved(cli):
    usual, changed = (
        cli("run pso --json --trace"),
        cli("run pso --change 5:last_inertia=1.2 --json --trace --save a.mllab"),
    )
    assert changed["trace"][:5] == usual["trace"][:5] and changed["trace"][5] != usual["trace"][5]
    assert cli("run a.mllab --json --trace") == changed
