"""A point that is placed by hand is trained on."""

import json

import numpy as np
import pytest

from mllab.data import edits
from mllab.data.dataset import no_points
from mllab.documents.saved import Saved, load, save
from mllab.lessonkit.job import Job
from mllab.text import InputError
from tests.helpers import experiment, noisy_classes


def placed(data, n):
    for i in range(n):
        data = edits.place_point(data, np.array([i, -i], float), i % 2)
    return data


@pytest.mark.parametrize("values", [{"holdout": 0.8}, {"holdout": 0.3, "train_share": 0.2}, {"sample": 25}])
def test_it_is_never_left_out(values):
    job = Job(experiment("knn", placed(noisy_classes(0), 10), **values))
    assert set(range(60, 70)) <= set(job.train.rows)
    assert job.test.rows.tolist() == Job(experiment("knn", noisy_classes(0), **values)).test.rows.tolist()


def test_where_all_are_placed_some_are_held_out_all_the_same():
    assert len(Job(experiment("knn", placed(no_points(), 20), holdout=0.3)).test.rows) == 6


def test_the_mark_follows_its_row_through_erasing_and_saving(tmp_path):
    data = edits.remove(placed(noisy_classes(0), 3), np.array([0, 62]))
    data = edits.add_points(data, np.zeros((1, 2)), 0)
    save(path := tmp_path / "a.mllab", Saved(experiment("knn", data)))
    assert np.flatnonzero(load(path).experiment.data.by_hand).tolist() == [59, 60]
    file = json.loads(path.read_text())
    file["data"]["placed"] = [62]
    path.write_text(json.dumps(file))
    with pytest.raises(InputError, match="placed names a row"):
        load(path)
