"""The user's own code in the window."""

from mllab.documents.lecture import store
from mllab.runs.own.starters import starter

NEW = 'TASK = "clustering"\ndef steps(X):\n    for t in range(3):\n        yield {"labels": X[:, 0] > t}\n'


def answer(user, button):
    own = user.window.files.own_code
    user.until(lambda: own.question)
    assert "with your rights" in own.question.text()
    user.click(next(each for each in own.question.buttons() if each.text() == button))
    own.question = None
    return own


def test_a_starter_is_rerun_on_each_save_beside_its_reference(user, tmp_path):
    path, runs = tmp_path / "mine.py", user.window.session.runs
    user.window.files.own_code.start(path)
    bar = answer(user, "Run it").bar
    user.until(lambda: "nearest_centres is not written yet" in bar.verdict.text())
    assert [pane.program is not None for pane in user.experiment.panes] == [True, False]

    solved = starter("kmeans", solved=True)
    (draft := tmp_path / "draft").write_text(solved.replace("/ sizes,", "/ (sizes + 1),") + "print('<b>hi')", "utf-8")
    draft.replace(path)  # as many editors save
    user.until(lambda: "Step 3, round 1, centre 1: yours" in bar.verdict.text() and runs.settled)
    assert [runner.frame.step for runner in runs.runners] == [2, 2] and bar.output.toPlainText() == "<b>hi"
    mine, reference = (next(m.xy for m in r.frame.plots["plane"].marks if m.key == "centres") for r in runs.runners)
    assert (mine != reference).all()

    path.write_text(solved, "utf-8")
    user.until(lambda: "agrees" in bar.verdict.text())
    user.window.session.document.set_values({"k": 2})
    assert [pane.values["k"] for pane in user.experiment.panes] == [2, 2]
    user.click(bar.stop)
    assert not user.experiment.others and not user.experiment.program and not bar.isVisible()


def test_code_runs_only_after_a_yes_and_is_never_stored(user, tmp_path):
    path, ran, window = tmp_path / "mine.py", tmp_path / "ran", user.window
    path.write_text(f"{NEW}open({str(ran)!r}, 'w').close()\n")
    window.files.open(path)
    answer(user, "Cancel")
    user.wait()
    assert not user.experiment.program and not ran.exists()

    window.files.open(path)
    answer(user, "Run it")
    user.until(lambda: user.runner.experiment.program and user.runner.ending)
    assert user.runner.steps == 3 and ran.exists() and "k" not in window.controls.editors
    window.lectures.add()
    assert not any(pane.program for each in window.lectures.whole.experiments for pane in each.panes)
    store(tmp_path / "lecture.mllab", window.lectures.snapshot())
    window.files.autosave.close()
    stored = [tmp_path / "lecture.mllab", *window.files.autosave.folder.rglob("*.mllab")]
    assert len(stored) > 1 and not any(word in file.read_text("utf-8") for file in stored for word in ("mine", "yield"))
    ran.unlink()
    for file in stored:
        window.files.open(file)
        user.wait()
        assert not user.experiment.program and not ran.exists()
