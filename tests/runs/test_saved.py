import errno
import json
import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mllab import catalogue
from mllab.data.dataset import Column, Dataset
from mllab.documents.saved import LAST, VERSION, Saved, load, save
from mllab.lessonkit.about import load_about
from mllab.runs.recorder import Recording
from mllab.scene.frame import Viewpoint
from mllab.scene.geometry import Bounds
from mllab.scene.tween import same
from mllab.text import InputError
from tests.helpers import experiment

SAMPLES = Path(__file__).parents[1] / "samples"
values = st.floats(allow_infinity=False)


@given(
    st.lists(st.tuples(values, values, st.sampled_from([0, 1, np.nan])), max_size=9),
    st.text(),
    st.text(),
    st.sampled_from([0, 7, LAST]),
)
def test_everything_survives_the_round_trip(tmp_path, rows, name, level, step):
    a, b, c = np.array(rows, float).reshape(-1, 3).T
    data = Dataset(
        name + ".csv", (Column(name, a, is_id=True), Column("b", b), Column("c", c, (level, "v"))), (1, 0), 2
    )
    viewpoint = Viewpoint({"plane": Bounds(0.1, 0.3, -1, 1e12)}, "cost", (("0.1", True), ("", False)))
    saved = Saved(experiment("kmeans", data, seed=9, centres=[[0.1, 2]], holdout=0.25), step, viewpoint)
    save(tmp_path / "a.mllab", saved)
    assert same(load(tmp_path / "a.mllab"), saved)


@pytest.mark.parametrize("entry", catalogue.ENTRIES, ids=lambda entry: entry.id)
def test_every_preset_survives(tmp_path, entry):
    for preset in load_about(entry).presets:
        saved = Saved(experiment(entry.id, preset=preset.id))
        save(tmp_path / "a.mllab", saved)
        assert same(load(tmp_path / "a.mllab"), saved)


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_a_file_of_each_format_version_opens(version):
    saved = load(SAMPLES / f"format-{version}.mllab")
    assert (saved.step, saved.experiment.seed, saved.viewpoint.cameras["plane"]) == (2, 7, (0, 10, 0, 8))
    assert Recording(saved.experiment).finish().result()["labels"] == [0, 0, None, 1, 1]
    assert saved.experiment.data.classes == ("甲", "乙")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": VERSION + 1, "data": None}, "newer ML Lab"),
        ({"format": "other"}, "not an ML Lab"),
        ({"lesson": "alchemy"}, "no lesson"),
        ({"parameters": {"k": -1}}, "whole number"),
        ({"step": 0}, "damaged"),
        (
            {
                "data": {
                    "name": "",
                    "own": True,
                    "features": [4],
                    "label": None,
                    "columns": [{"name": "a", "values": []}],
                }
            },
            "damaged",
        ),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, change, cause):
    (tmp_path / "a.mllab").write_text(json.dumps({**json.loads((SAMPLES / "format-1.mllab").read_bytes()), **change}))
    with pytest.raises(InputError, match=cause):
        load(tmp_path / "a.mllab")


def test_a_file_that_repeats_a_feature_is_refused(tmp_path):
    """Each mention would become a column of the lesson's table."""
    stored = json.loads((SAMPLES / "format-1.mllab").read_bytes())
    stored["data"]["features"] += stored["data"]["features"][:1] * 300_000
    (tmp_path / "a.mllab").write_text(json.dumps(stored))
    with pytest.raises(InputError, match="names a column twice"):
        load(tmp_path / "a.mllab")


@given(st.integers(1, 400))
def test_a_truncated_file_is_refused(tmp_path, length):
    (tmp_path / "a.mllab").write_bytes((SAMPLES / "format-1.mllab").read_bytes()[:length])
    with pytest.raises(InputError, match="cut short"):
        load(tmp_path / "a.mllab")


@pytest.mark.parametrize(("code", "cause"), [(errno.ENOSPC, "disk is full"), (errno.EROFS, "read-only")])
def test_a_failed_write_leaves_the_old_file_whole(tmp_path, monkeypatch, code, cause):
    def fail(descriptor):
        raise OSError(code, "")

    (tmp_path / "a.mllab").write_text("old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(InputError, match=cause):
        save(tmp_path / "a.mllab", Saved(experiment("kmeans")))
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a.mllab", "old")]
