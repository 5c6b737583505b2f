import json
from dataclasses import replace
from pathlib import Path

import pytest

from mllab import catalogue
from mllab.cli import main
from mllab.documents.examples import OUTLINES, Compared, example
from mllab.documents.lecture import open_file, store
from mllab.runs import comparison
from mllab.runs.recorder import Recording
from mllab.scene.tween import same
from mllab.text import LANGUAGES, InputError, say
from tests.helpers import experiment, noisy_classes

SAMPLE = Path(__file__).parents[1] / "samples" / "lecture-1.mllab"


def finals(family):
    (item,) = (item for item in example(family).items if item.work.experiment.others)
    return [Recording(pane).finish().measures[-1] for pane in item.work.experiment.panes]


def test_panes_share_the_data_and_the_problem_but_not_the_method():
    two = experiment("ga", objective="ackley").with_another_pane().with_lesson("pso").with_values({"particles": 9})
    assert [(pane.lesson, pane.values["objective"]) for pane in two.panes] == [("ga", "ackley"), ("pso", "ackley")]
    assert {pane.values["formula"] for pane in two.with_values({"formula": "x"}).panes} == {"x"}
    painted = two.with_edit(data := noisy_classes(0))
    assert all(pane.data is data and pane.uses_data for pane in painted.panes)
    assert two.with_active(0).panes == two.panes
    assert two.without_pane(0) == two.panes[1] and two.without_pane(1) == two.panes[0]
    four = two.with_another_pane().with_seed(7).with_another_pane().with_values({"particles": 5})
    assert four.with_another_pane() == four
    assert say(comparison.titles(four.panes)[3]) == "Particle swarm · Particles: 5 · Seed: 7"


@pytest.mark.parametrize("family", catalogue.FAMILIES)
@pytest.mark.parametrize("language", LANGUAGES)
def test_each_example_lecture_survives_saving(family, language, tmp_path):
    lecture = example(family).in_language(language)
    store(tmp_path / "a.mllab", lecture)
    store(tmp_path / "b.mllab", found := open_file(tmp_path / "a.mllab"))
    assert json.loads((tmp_path / "a.mllab").read_bytes()) == json.loads((tmp_path / "b.mllab").read_bytes())
    for old, new in zip(lecture.items, found.items, strict=True):
        assert (old.title, old.notes) == (new.title, new.notes) and new.notes.isascii() <= (language == "en")
        assert old.work.experiment == replace(new.work.experiment, data=old.work.experiment.data)


def test_the_example_comparisons_show_what_their_notes_say():
    assert sum(isinstance(outline, Compared) for outlines in OUTLINES.values() for outline in outlines) == 8
    one, many = finals("evaluation")
    assert one["train_accuracy"] == 1 > many["train_accuracy"] and one["test_accuracy"] < many["test_accuracy"]
    assert [found["ari"] > 0.9 for found in finals("clustering")] == [False, False, True, True]
    assert [found["train_accuracy"] > 0.95 for found in finals("neural")] == [False, True]
    line, curve, steps = (found["train_mse"] for found in finals("regression"))
    assert line > 3 * max(curve, steps)
    by_value, by_policy = finals("reinforcement")
    assert by_value["iteration"] > 4 * by_policy["iteration"]
    assert all(finals(family) for family in ("measures", "classification", "optimisation"))


@pytest.mark.parametrize(
    "damage",
    [
        lambda item: item["experiment"].update(lesson="later"),
        lambda item: item["experiment"].update(version=9),
        dict.clear,
        lambda item: item.update(title=5),
    ],
)
def test_a_broken_item_spoils_no_other_and_is_written_back_whole(damage, tmp_path):
    file = json.loads(SAMPLE.read_text(encoding="utf-8"))
    damage(file["items"][0])
    (path := tmp_path / "a.mllab").write_text(json.dumps(file), encoding="utf-8")
    broken, whole = (lecture := open_file(path)).items
    assert broken.work is None and say(broken.problem) and whole.work
    store(path, lecture)
    assert json.loads(path.read_text(encoding="utf-8"))["items"][0] == file["items"][0]
    assert same(open_file(path).items[1].work, whole.work)


def test_format_1_opens_and_a_newer_one_is_refused(tmp_path, capsys):
    first, second = open_file(SAMPLE).items
    assert (first.title, first.notes, first.work.step) == ("<b>Start</b>", "=1+1\n第一", 2)
    assert [pane.lesson for pane in second.work.experiment.panes] == ["kmeans", "dbscan"]
    assert main(["run", str(SAMPLE), "--item", "2", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["lesson"] == "dbscan"
    assert main(["run", str(SAMPLE), "--item", "3"]) == 2
    (path := tmp_path / "a.mllab").write_text(
        SAMPLE.read_text(encoding="utf-8").replace('"version": 1', '"version": 3', 1), encoding="utf-8"
    )
    with pytest.raises(InputError, match="newer"):
        open_file(path)


def test_format_2_opens_whole(tmp_path):
    lecture = open_file(SAMPLE.with_name("lecture-2.mllab"))
    slide, item = lecture.items[0].slide, lecture.items[1]
    assert slide.text.startswith(r"$\mu") and slide.picture.startswith(b"\x89PNG")
    assert (item.work.pins, item.work.viewpoint.picked) == (("k", "preset:rings"), ("data", 1))
    assert (item.changed.values["max_rounds"], item.chosen_steps(9)) == (5, [0, 8])
    store(tmp_path / "a.mllab", lecture)
    again = open_file(tmp_path / "a.mllab").items
    assert again[0].slide == slide and same((again[1].work, again[1].changed), (item.work, item.changed))
