"""Baskets, graphs, networks and worlds, as the user opens and edits them."""

import pytest

from mllab.documents.saved import load
from mllab.text import InputError
from tests.ui.test_inputs import fill


def middle(box):
    return (box.x0 + box.x1) / 2, (box.y0 + box.y1) / 2


def nodes(user, panel):
    return {name: middle(box) for name, box in user.canvas.stage.plot(panel).editing.nodes}


def test_a_file_leads_to_its_lesson_and_its_graph_is_rewired_saved_and_undone(user, tmp_path):
    (tmp_path / "a.csv").write_text("a,b,c\nb\na,c\nb,c,d\nc,d\n")
    (tmp_path / "b.csv").write_text("source;target\nx;y\ny;z\n")
    user.window.files.open(tmp_path / "a.csv")
    user.wait()
    assert user.experiment.lesson == "apriori" and user.experiment.values["baskets"].startswith("a, b, c\nb\n")
    user.window.files.open(tmp_path / "b.csv")
    user.wait()
    at = nodes(user, "graph")
    for start, end in (("z", "x"), ("x", "y")):
        user.drag(at[start], at[end], panel="graph")
    user.drag(at["x"], panel="graph")
    user.drag(at["y"], (270, -270), panel="graph")
    assert user.experiment.values["edges"] == "y, z\nz, x\ny, A"
    user.window.files.save_as(tmp_path / "a.mllab")
    assert load(tmp_path / "a.mllab").experiment.values == user.experiment.values
    user.press(*["Ctrl+Z"] * 3)
    assert user.experiment.values["edges"] == "x, y\ny, z"


def test_a_stroke_paints_a_world_and_is_one_undo_step(start, tmp_path):
    user = start(lesson="value-iteration")
    user.press("Right")
    user.wait()
    before, stage = user.experiment.values["grid"], user.canvas.stage
    area = stage.plot("world").spots["cells"].bounds
    stroke = [(area.x0 + area.width * share, area.y1 - 9) for share in (0.1, 0.5)]
    user.drag(stroke[0], panel="world")
    assert user.experiment.values["grid"] == before and stage.picked == ("cells", 0)
    user.drag(next(mark for mark in stage.marks("world") if getattr(mark, "folds", ())).xy[1], panel="world")
    user.until(lambda: stage.plot("world").editing)
    user.drag(*stroke, panel="world")
    fill(user, user.window.controls.editors["grid"].cells[0, 3], "2,5")
    assert user.experiment.values["grid"] == (("#", "#", "#", 2.5, 1), *before[1:])
    user.window.files.save_as(tmp_path / "a.mllab")
    assert load(tmp_path / "a.mllab").experiment.values == user.experiment.values
    user.press("Ctrl+Z", "Ctrl+Z")
    assert user.experiment.values["grid"] == before


def test_a_network_is_observed_edited_and_linked(start):
    user = start(lesson="bayes-net")
    for expected in ("Cloudy=T", "Cloudy=F", "Sprinkler=T"):
        user.drag(middle(user.canvas.stage.plot("network").links[0].area), panel="network")
        assert user.experiment.values["evidence"].endswith(expected)
    fill(user, user.window.controls.editors["network"].cells[1][1], "0,7")
    at = nodes(user, "network")
    user.drag(at["Rain"], at["Wet"], panel="network")
    user.drag(at["Rain"], at["Sprinkler"], panel="network")
    text = user.experiment.values["network"]
    assert text.endswith("Sprinkler | Cloudy, Rain: 0.1, 0.1, 0.5, 0.5\nWet | Sprinkler: 0.945, 0.375")
    with pytest.raises(InputError, match="no cycle"):
        user.experiment.about.parameter("network").linked(text, "Wet", "Cloudy")


def test_files_fill_a_matrix_and_the_observations(start, tmp_path):
    user = start(lesson="hmm")
    (tmp_path / "a.csv").write_text("from,sun,rain\nsun,0.9,0.1\nrain,0.2,0.8\n")
    (tmp_path / "b.csv").write_text("seen\n3\n1\n")
    editors = user.window.controls.editors
    editors["transitions"].open.read(tmp_path / "a.csv")
    user.window.files.open(tmp_path / "b.csv")
    user.wait()
    editors["observations"].open.read(tmp_path / "a.csv")
    assert "Keep only the one" in editors["observations"].problem.text()
    values = user.experiment.values
    assert (values["transitions"], values["observations"]) == (((0.9, 0.1), (0.2, 0.8)), "3 1")
