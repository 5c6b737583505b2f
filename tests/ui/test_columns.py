"""A file opens with all its columns, and the line above the picture says which are used and changes them."""

import numpy as np
import pytest
from PySide6.QtCore import Qt

from mllab.documents.saved import load


@pytest.fixture
def sales(tmp_path):
    rng = np.random.default_rng(0)
    X = rng.uniform(0, 9, (60, 3)).round(1)
    lines = [f"{i + 1},1,{a},{b},{c},{2 * a + b - c:.1f}\n" for i, (a, b, c) in enumerate(X)]
    (path := tmp_path / "sales.csv").write_text("".join(["id,one,tv,<b>radio,paper,sales\n", *lines]))
    return path


def said(user):
    return user.window.panes.usage.text.text()


def choose(user, combo, text):
    combo.setCurrentIndex(combo.findText(text))
    combo.activated.emit(combo.currentIndex())
    user.wait()


def test_drawn_points_need_no_such_line(user):
    assert not user.window.panes.usage.isVisible()


def test_a_regression_predicts_the_last_column_from_the_rest_until_told_otherwise(start, sales, tmp_path):
    user = start(sales, "linear-regression")
    assert said(user) == "Learns from tv, <b>radio, paper · Predicts sales (a guess)"
    user.click(user.window.panes.usage.text)
    chooser = user.window.panes.usage.chooser
    chooser.features.item(3).setCheckState(Qt.CheckState.Unchecked)
    choose(user, chooser.combos["target"], "tv")
    assert said(user) == "Learns from paper, sales · Predicts tv"
    assert user.canvas.stage.plot("plane").x.name == "paper" and user.canvas.stage.data_lens() is None
    chooser.close()
    user.window.files.save_as(tmp_path / "a.mllab")
    assert (saved := load(tmp_path / "a.mllab").experiment.data).target == 2 and not saved.guessed
    user.window.session.document.history.undo()
    user.wait()
    assert said(user) == "Learns from tv, paper · Predicts sales (a guess)"


def test_many_columns_have_three_pictures_of_one_run(start, sales):
    user = start(sales, "kmeans")
    user.press("End")
    user.wait()
    usage, colours = user.window.panes.usage, user.mark("data").colour
    assert said(user) == "Learns from tv, <b>radio, paper, sales"
    choose(user, usage.picture, "Two principal components")
    places = user.mark("data").places.xy
    assert np.array_equal(user.mark("data").colour, colours) and abs(np.corrcoef(places.T)[0, 1]) < 1e-9
    choose(user, usage.picture, "Scatter matrix")
    assert np.array_equal(user.mark("pairs").colour, np.tile(colours, 4 * 3))
    usage.open_chooser()
    choose(user, usage.chooser.combos["y"], "sales")
    usage.chooser.close()
    assert user.canvas.stage.plot("plane").y.name == "sales" and len(user.data.features) == 4


def test_notes_stand_under_the_picture(start, tmp_path):
    lines = [f"{i % 7},{i % 5 or ''},{'pq'[i % 2]},{'uv'[i < 20]}\n" for i in range(45)]
    (path := tmp_path / "gaps.csv").write_text("".join(["a,b,c,class\n", *lines]))
    user = start(path, "kmeans")
    slot, editors = user.canvas.stage.slots["plane"], user.window.controls.editors
    assert slot.foot and slot.picture.bottom() < slot.card.bottom() - slot.foot
    choose(user, editors["missing"].combo, "Fill in")
    assert user.runner.decisions.used.rows == 45
