"""The user's own code on the command line."""

import json
import re
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from mllab.cli import main
from mllab.documents.saved import load
from mllab.lessons import own
from mllab.runs.own import guard, standing_in
from mllab.runs.own.starters import starter
from tests.helpers import final

MANUAL = (Path(__file__).parents[2] / "docs" / "own-code.md").read_text(encoding="utf-8")
KMEANS, MEAN_SHIFT, COORDINATES, ESTIMATOR = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)
TWO_STEPS = 'TASK = "clustering"\ndef steps(X):\n    yield {"caption": "a"}\n    yield {"caption": "b"}\n'


@pytest.fixture
def cli(capfd, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def cli(line, source=None, status=0):
        if source is not None:
            Path("mine.py").write_text(source, encoding="utf-8")
        found = main(line.split())
        out, err = capfd.readouterr()
        assert found == status, out + err
        return json.loads(out) if "--json" in line and out else out, err

    return cli


def test_a_starter_fails_until_it_is_solved_and_work_is_not_overwritten(cli):
    cli("starter kmeans --out mine.py")
    facts, _ = cli("check mine.py --json", status=3)
    assert (facts["lesson"], facts["agrees"]) == ("kmeans", False)
    assert (facts["difference"]["step"], facts["difference"]["field"]) == (2, "nearest_centres")
    cli("starter kmeans --out mine.py --solved")
    facts, _ = cli("check mine.py --json", KMEANS)
    assert facts["agrees"] and facts["cases"] > 10 and facts["difference"] is None
    assert "--force" in cli("starter kmeans --out mine.py", status=2)[1] and Path("mine.py").read_text() == KMEANS
    assert cli("run mine.py --json --set k=3")[0] == cli("run kmeans --json --set k=3")[0]


def test_a_difference_says_where_and_what_counting_from_1(cli):
    wrong = KMEANS.replace("mean(axis=0) if", "mean(axis=0) + (j == 2) * np.array([0.5, 0]) if")
    out, _ = cli("check mine.py", wrong, 3)
    numbers = r"\((\S+), (\S+)\)"
    found = re.match(rf"Step 3, round 1, centre 3: yours {numbers}, expected {numbers}", out.replace("−", "-"))
    assert float(found[1]) - float(found[3]) == pytest.approx(0.5, abs=0.02) and found[2] == found[4]
    assert "centres = [[" in out
    facts, err = cli("run mine.py --json", status=3)
    assert (facts["ending"], facts["steps"]) == ("differs", 3) and "centre 3" in err


@pytest.mark.sweep(one_in=4)
@pytest.mark.parametrize(
    "lesson, old, new, said",
    [
        ("kmeans", "np.where(sizes > 0, cluster_sums", "np.where(sizes >= 0, cluster_sums", "centre 1: yours (nan)"),
        ("kmeans", "return np.where(sizes", "np.where(sizes", "None (is a return missing?)"),
        (
            "kmeans",
            "argmin(axis=1)",
            "argmin(axis=0)",
            "yours an array of shape (4,), expected an array of shape (60,)",
        ),
        ("kmeans", "argmin(axis=1)", "argmin(axis=1) - 9", "point 1: yours centre −"),
        ("dbscan", "<= eps).sum()", "< eps).sum()", "a grid, with ties"),
        ("dbscan", "free & near", "near", "yours included, expected left out"),
        ("gmm", "return joint / total, largest + np.log(total)", "return joint / total", "2 results"),
        ("pca", "(len(centred) - 1)", "len(centred)", "row 1: yours (1.83, 1.15)"),
    ],
)
def test_usual_slips(cli, lesson, old, new, said):
    assert old in starter(lesson, True)
    assert said in cli("check mine.py", starter(lesson, True).replace(old, new), 3)[0]


def test_nothing_leaks_into_the_reference_or_from_an_earlier_run(cli):
    before = final("agglomerative")  # which the lesson remembers
    wrong = starter("agglomerative", True).replace("(n_a + n_b)\n", "2.5\n") + "np.minimum = np.maximum = None\n"
    wrong = wrong.replace("return int(gap.argmin())", "return int(np.argsort(gap)[2 * (np.isfinite(gap).sum() > 2)])")
    assert cli("run mine.py --json --set linkage=average", wrong, 3)[0]["ending"] == "differs"
    assert cli("run mine.py --json", status=3)[0]["ending"] == "differs"
    assert final("agglomerative") == before
    assert cli("run mine.py --json", starter("agglomerative", True))[0]["result"]["labels"] == before["labels"]


def test_printing_is_bounded_and_keeps_out_of_json(cli):
    source = (
        TWO_STEPS + '    import os\n    os.write(1, b"raw")\n    for i in range(50_000):\n        print("line", i)\n'
    )
    facts, err = cli("run mine.py --json", source)
    assert facts["steps"] == 2 and "line 7\n" in err and len(err) < 21_000
    assert "line 7\n" in cli("run mine.py")[0]


@pytest.mark.sweep(one_in=3)
@pytest.mark.parametrize(
    "line, said",
    [
        ("1 / 0", "mine.py, line 5: ZeroDivisionError"),
        ("input('k?')", "line 5: It calls input"),
        ("raise SystemExit(0)", "line 5: It calls sys.exit"),
        ("import os; os._exit(0)", "crashed or was ended"),
        ("while True: pass", "line 5: It was stopped after 1 seconds"),
        ("a = [bytearray(b'1' * 2**20) for _ in range(600)]; import time; time.sleep(30)", "over 300 MB"),
        ("yield [1, 2]", "Step 3 must be a dict"),
        ("yield {'lables': X}", "but is lables"),
        ("yield {'labels': X}", "labels must give"),
    ],
)
def test_code_that_goes_wrong_keeps_its_earlier_steps(cli, monkeypatch, line, said):
    monkeypatch.setattr(own, "SLOW", 1 if "while" in line else 60)
    monkeypatch.setattr(guard, "MOST_BYTES", 300 * 2**20)
    facts, err = cli("run mine.py --json --trace", f"{TWO_STEPS}    {line}\n", 2)
    assert facts["ending"] == "error" and [step["caption"] for step in facts["trace"]] == ["a", "b"]
    assert said in err and "Traceback" not in err


@pytest.mark.slow
def test_an_endless_generator_or_key_function_is_stopped(cli, monkeypatch):
    assert "after 2000 steps" in cli("run mine.py", TWO_STEPS + "    while True: yield {}\n", 2)[1]
    monkeypatch.setattr(standing_in, "QUICK", 1)
    out, _ = cli("check mine.py", KMEANS + "def move_centres(*given):\n    while True: pass\n", 3)
    assert "line 13: It was stopped" in out


@pytest.mark.parametrize(
    "source, said",
    [
        (KMEANS + "def f(:\n", "mine.py, line 12: SyntaxError"),
        ("print(1)", "must say what it is"),
        ('LESSON = "nothing"', "There is no lesson"),
        (TWO_STEPS, "no reference"),
    ],
)
def test_a_file_that_cannot_be_checked(cli, source, said):
    assert said in cli("check mine.py", source, 2)[1]


def test_the_manuals_algorithms(cli):
    facts, _ = cli("run mine.py --json --data blobs", MEAN_SHIFT)
    assert facts["steps"] == 20 and facts["metrics"]["ari"] > 0.9
    cli("export mine.py --out a.png --step 2")
    cli("export mine.py --out a.csv")
    assert Path("a.png").stat().st_size and "cluster" in Path("a.csv").read_text(encoding="utf-8")
    ours = cli("run mine.py --json --set holdout=0.3", COORDINATES)[0]["metrics"]
    exact = final("linear-regression", holdout=0.3)
    assert [ours["train_mse"], ours["test_mse"]] == pytest.approx([exact["train_mse"], exact["test_mse"]], rel=0.02)


@pytest.mark.slow
def test_the_manuals_estimator(cli):
    pytest.importorskip("sklearn")
    facts, _ = cli("run mine.py --json --data iris --features auto --set holdout=0.3", ESTIMATOR)
    assert facts["metrics"]["train_accuracy"] == 1 and facts["metrics"]["test_accuracy"] > 0.85
    assert facts == cli("run mine.py --json --data iris --features auto --set holdout=0.3")[0]
    assert "setosa" in facts["result"]["predictions"][0]


@pytest.mark.parametrize("source", [KMEANS, MEAN_SHIFT], ids=["starter", "algorithm"])
def test_a_saved_file_holds_no_code_and_runs_none(cli, source):
    _, err = cli("run mine.py --save a.mllab", source + 'open("ran", "w").close()\n')
    Path("ran").unlink()
    text = Path("a.mllab").read_text(encoding="utf-8")
    assert "never holds code" in err and "mine" not in text and "numpy" not in text
    Path("a.mllab").write_text(json.dumps({**json.loads(text), "program": {"path": "mine.py", "source": source}}))
    cli("run a.mllab")
    assert load(Path("a.mllab")).experiment.program is None and not Path("ran").exists()
    Path("a.mllab").write_text(json.dumps({**json.loads(text), "lesson": "mine.py"}))
    cli("run a.mllab", status=2)
    assert not Path("ran").exists()


@pytest.mark.slow
def test_looping_code_does_not_outlive_its_owner(tmp_path):
    mark = tmp_path / "pid"
    loop = f"    import os\n    open({str(mark)!r}, 'w').write(str(os.getpid()))\n    while True: pass\n"
    (tmp_path / "mine.py").write_text(TWO_STEPS + loop)
    with subprocess.Popen([sys.executable, "-m", "mllab", "run", tmp_path / "mine.py"]) as owner:
        while not (mark.exists() and mark.read_text()) and owner.poll() is None:
            time.sleep(0.05)
        looping = psutil.Process(int(mark.read_text()))
        owner.kill()
    for _ in range(400):
        try:
            if looping.status() == psutil.STATUS_ZOMBIE:
                return
        except psutil.NoSuchProcess:
            return
        time.sleep(0.05)
    looping.kill()
    pytest.fail("it is still running")
