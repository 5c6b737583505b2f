"""Whatever a user made can be got back, and browsing never pushes it out."""

import shutil

import pytest
from PySide6.QtCore import QSettings

from mllab.data.generators import Recipe
from mllab.documents.lecture import Lecture, open_file
from mllab.documents.program import read_program
from mllab.documents.saved import Saved
from mllab.runs.own.starters import starter

TEXT = "my own words stand in my own text and are my own work, typed at some length."


def kept(home):
    """All the work in which something was made."""
    files = [*home.glob("autosave/*.mllab"), *home.glob("autosave/lectures/*.mllab")]
    return [open_file(path) for path in files]


def rows_kept(home):
    return sorted(len(work.experiment.data) for work in kept(home) if isinstance(work, Saved))


def draw(user):
    user.press("D")
    user.drag((0, 0))


def type_text(user):
    page = user.window.controls.editors[user.experiment.about.corpus.name].page
    page.setFocus()
    page.selectAll()
    user.type(TEXT)


def corpus(experiment):
    return experiment.values[experiment.about.corpus.name]


def crash(user, home, start, monkeypatch, tmp_path):
    """Another start, on the files as they are at this moment."""
    user.window.preferences.settings.sync()
    shutil.copytree(home, after := tmp_path / "after", ignore=shutil.ignore_patterns("*.lock"))
    monkeypatch.setenv("MLLAB_HOME", str(after))
    return start()


def test_browsing_neither_adds_to_earlier_work_nor_pushes_any_out(user, home, monkeypatch):
    monkeypatch.setattr("mllab.app.files.autosave.KEPT", 1)
    lectures = user.window.lectures
    draw(user)
    for family in ("clustering", "evaluation", "regression", "clustering"):
        lectures.open_example(family)
        while lectures.turn(1):
            pass
    lectures.close()
    for _ in range(3):
        user.window.data_menu.mine.trigger()
        user.window.session.try_preset(user.experiment.about.presets[0].id)
    user.window.close()
    assert len(kept(home)) == 1 and rows_kept(home) == [321]
    assert len(list(home.glob("autosave/lectures/browsed/*.mllab"))) <= 2


def test_a_drawing_on_generated_data_outlives_a_preset_with_the_same_generator(user, home):
    user.window.session.document.load(Recipe("rings").make(), mine=False)
    user.wait()
    draw(user)
    rows = len(user.data)
    user.window.controls.presets["rings"].click()
    assert rows_kept(home) == [rows] == [len(user.data) + 1]


def test_a_typed_text_outlives_a_preset_and_another_lesson(start, home):
    user = start(lesson="cooccurrence")
    type_text(user)
    user.window.session.open_lesson("kmeans")
    user.window.session.open_lesson("attention")
    user.window.session.open_lesson("cooccurrence")
    assert corpus(user.experiment) == TEXT and [corpus(work.experiment) for work in kept(home)] == [TEXT]
    user.window.controls.editors[user.experiment.about.corpus.name].page.setFocus()
    user.type("More. ")
    longer = user.window.controls.editors[user.experiment.about.corpus.name].page.toPlainText()
    next(iter(user.window.controls.presets.values())).click()
    assert {corpus(work.experiment) for work in kept(home)} == {TEXT, longer} and corpus(user.experiment) != longer
    user.click(user.window.banner.buttons[0])
    assert corpus(user.experiment) == longer


def test_a_typed_matrix_is_there_when_its_lesson_is_opened_again(start, home):
    user = start(lesson="convolution")
    name, editor = next((n, e) for n, e in user.window.controls.editors.items() if getattr(e, "cells", None))
    editor.cells[0, 0].setFocus()
    editor.cells[0, 0].selectAll()
    user.type("7")
    user.window.session.open_lesson("kmeans")
    user.window.session.open_lesson("convolution")
    assert user.experiment.values[name][0][0] == kept(home)[0].experiment.values[name][0][0] == 7


def test_a_cell_that_is_still_being_typed_is_there_at_the_next_start(start):
    user = start()
    user.press("Ctrl+T")
    grid = user.window.table.grid
    grid.setCurrentIndex(grid.cells.index(3, 0))
    user.type("123")
    user.window.close()
    assert start().data.xy[3, 0] == 123


def test_an_item_is_found_as_it_was_left_and_can_be_reverted(user, tmp_path):
    lectures, outline = user.window.lectures, user.window.outline
    user.press("Ctrl+M")
    user.open_lesson("dbscan")
    user.press("Ctrl+M", "Ctrl+Left")
    user.enter("k", "6")
    draw(user)
    user.press("End")
    user.wait()
    last = user.runner.step
    user.press("PgDown")
    assert user.experiment.lesson == "dbscan" and outline.list.item(0).text().endswith("*")
    user.press("PgUp")
    user.wait()
    assert (user.experiment.values["k"], len(user.data), user.runner.step) == (6, 321, last)
    user.window.files.save_lecture(path := tmp_path / "week.mllab")
    user.click(outline.buttons["revert"])
    assert (user.experiment.values["k"], len(user.data)) == (4, 320) and lectures.unsaved
    user.window.files.open(path)
    assert (user.experiment.values["k"], len(user.data)) == (6, 321) and not lectures.unsaved


def test_another_lesson_or_an_undone_turn_is_no_change_to_the_item(user):
    lectures = user.window.lectures
    user.press("Ctrl+M")
    user.enter("k", "6")
    user.press("Ctrl+M", "Ctrl+Left", "Ctrl+Z")
    assert (lectures.index, user.experiment.values["k"]) == (1, 6)
    user.open_lesson("dbscan")
    user.open_lesson("k-means")
    assert not any(map(lectures.changes, lectures.items))


def test_after_a_crash_the_lecture_is_at_its_item_and_step(user, home, start, monkeypatch, tmp_path):
    user.window.lectures.open_example("clustering")
    user.press("Ctrl+Right")
    user.enter("k", "5")
    user.press("Right", "Right")
    user.wait()
    user.until(lambda: any(isinstance(work, Lecture) and work.items[1].changed for work in kept(home)))
    again = crash(user, home, start, monkeypatch, tmp_path)
    assert (again.window.lectures.index, again.runner.step, again.experiment.values["k"]) == (1, 2, 5)
    assert again.window.lectures.unsaved


@pytest.mark.parametrize(
    "line", ["geometry=12", "text_scale=big", "text_scale=nan", "recent=@Size(1 2)", "theme=@Point(1 2)", "[oops"]
)
def test_damaged_settings_are_set_aside(start, home, line):
    home.mkdir()
    (home / "settings.ini").write_text(f"[General]\n{line}\n")
    user = start()
    assert "set aside" in user.message and line in (home / "settings-damaged.ini").read_text()
    user.window.close()
    assert QSettings(str(home / "settings.ini"), QSettings.Format.IniFormat).value("theme") == "light"
    assert not start().message


def test_work_whose_file_was_saved_over_is_at_risk_again(user, home, tmp_path):
    user.window.session.open_lesson("word2vec")
    user.wait()
    type_text(user)
    user.window.session.finish_typing()
    files, document = user.window.files, user.window.session.document
    files.save_as(tmp_path / "a.mllab")
    document.set_values({"corpus": f"{TEXT} And more."})
    files.save_as(tmp_path / "a.mllab")
    document.history.undo()
    assert corpus(user.experiment) == TEXT
    user.window.session.try_preset("chinese")
    files.autosave.wait()
    assert TEXT in [corpus(work.experiment) for work in kept(home)]


def test_a_copy_among_browsed_work_does_not_count_as_kept(user, home, tmp_path):
    """Only the latest few of those stay."""
    files, session = user.window.files, user.window.session
    files.save_as(tmp_path / "other.mllab")
    session.open_lesson("word2vec")
    user.wait()
    type_text(user)
    session.finish_typing()
    files.save_as(tmp_path / "a.mllab")
    session.document.apply(session.experiment.with_values({"window": 3}))
    files.open(tmp_path / "other.mllab")
    user.wait()
    files.save_as(tmp_path / "a.mllab")
    session.document.history.undo()
    assert corpus(user.experiment) == TEXT
    session.try_preset("chinese")
    files.autosave.wait()
    assert TEXT in [corpus(work.experiment) for work in kept(home)]


def test_a_matrix_is_kept_when_only_a_starters_pane_holds_it(user, home, tmp_path):
    (path := tmp_path / "mine.py").write_text(starter("convolution"), "utf-8")
    files, session = user.window.files, user.window.session
    session.document.apply(user.experiment.with_program(read_program(path)))
    session.document.set_values({"kernel": ((-1.0, 0.0),)})
    session.document.apply(user.experiment.with_active(1).with_lesson("proclus").with_active(0))
    session.open_lesson("kmeans")
    files.autosave.wait()
    assert ((-1.0, 0.0),) in [pane.values.get("kernel") for work in kept(home) for pane in work.experiment.panes]


def test_a_saved_matrix_does_not_stand_for_one_with_the_same_hash(user, home, tmp_path):
    """In Python, -1 and -2 have one hash."""
    files, session = user.window.files, user.window.session
    session.open_lesson("convolution")
    session.document.set_values({"kernel": ((-1.0, 0.0),)})
    files.save_as(tmp_path / "a.mllab")
    session.document.set_values({"kernel": ((-2.0, 0.0),)})
    session.open_lesson("kmeans")
    files.autosave.wait()
    assert ((-2.0, 0.0),) in [work.experiment.values.get("kernel") for work in kept(home)]
