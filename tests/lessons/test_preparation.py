"""From a user's table to a lesson's inputs: roles, coding, filling, a given split, and the plane."""

import json
from dataclasses import replace

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression

from mllab.data import roles
from mllab.data.builtin import built_in
from mllab.documents.saved import Saved, load, save
from mllab.lessonkit.job import Job
from mllab.runs.advice import advice
from mllab.text import InputError, join, say
from tests.helpers import experiment, run, table

rng = np.random.default_rng(1)
SIZES, TOWNS = rng.uniform(40, 200, 40).round(), rng.integers(3, size=40)
PRICES = 3 * SIZES + np.array([0, 90, -40])[TOWNS] + rng.normal(0, 9, 40).round(1)
HOUSES = table(
    "size,town,one,price,year\n"
    + "".join(
        f"{s},{'PQR'[t]},1,{p},{1990 + i}\n" for i, (s, t, p) in enumerate(zip(SIZES, TOWNS, PRICES, strict=True))
    )
)
HOUSES = roles.with_all_features(roles.with_label(HOUSES, None))
IRIS = roles.with_all_features(built_in("iris"))


def notes(job):
    return say(join(*job.notes))


def test_all_features_leave_out_a_constant_and_predict_no_date():
    assert [HOUSES.name_of(i) for i in HOUSES.features] == ["size", "town", "price", "year"]
    assert (HOUSES.name_of(HOUSES.target), HOUSES.guessed) == ("price", ("target",))


def test_a_regression_takes_a_nominal_column_as_indicators():
    data = replace(HOUSES, features=(0, 1, 3))
    recording, X = run("linear-regression", data), np.column_stack([SIZES, TOWNS == 1, TOWNS == 2])
    assert recording.result()["predictions"] == pytest.approx(LinearRegression().fit(X, PRICES).predict(X))
    assert notes(recording.lesson.job).count("town=") == 2
    assert "Not used, since nominal: “town”" in notes(Job(experiment("linear-regression", data, coding="none")))


def test_any_two_values_of_a_nominal_column_are_equally_far_apart():
    job = Job(experiment("kmeans", replace(HOUSES, features=(1,))))
    apart = np.linalg.norm(job.X[:, None] - job.X, axis=2)
    assert np.array_equal(apart, np.sqrt(2) * (TOWNS[:, None] != TOWNS))


def test_a_stored_run_of_version_1_still_leaves_nominal_columns_out(tmp_path):
    save(path := tmp_path / "a.mllab", Saved(experiment("kmeans", replace(HOUSES, target=None, guessed=()))))
    assert Job(load(path).experiment).X.shape[1] == 6
    file = json.loads(path.read_text(encoding="utf-8")) | {"version": 1}
    del file["parameters"]["coding"], file["parameters"]["missing"]
    path.write_text(json.dumps(file), encoding="utf-8")
    assert Job(load(path).experiment).names == ["size", "price", "year"]


SPLIT = (
    "a,b,c,part,class\n1,5,p,Train,u\n3,?,p,train,v\n8,7,q,训练,u\n9,100,?,Validation,v\n2,?,q,test set,u\n4,4,q,,v\n"
)


def test_a_column_says_which_rows_train_and_gaps_are_filled_from_those():
    data = roles.with_all_features(roles.with_split(table(SPLIT), 3))
    job = Job(experiment("knn", data, missing="fill", holdout=0.5))
    assert [part.rows.tolist() for part in (job.train, job.validation, job.test)] == [[0, 1, 2], [3], [4]]
    assert (job.X[1, 1], job.test.X[0, 1], job.validation.X[0, 2]) == (6, 6, 0)
    assert "3 gaps are filled: b = 6, c = p" in notes(job) and not job.chance.drawn
    with pytest.raises(InputError, match="“c” has “p”"):
        roles.with_split(data, 2)


def test_the_component_picture_is_the_plane_of_the_first_two_components():
    job, pca = Job(experiment("kmeans", replace(IRIS, picture="components"))), PCA(2)
    assert np.abs(job.xy) == pytest.approx(np.abs(pca.fit_transform(job.X)))
    assert job.lift(job.xy) == pytest.approx(pca.inverse_transform(pca.transform(job.X)))
    assert "92.5%" in say(job.plane([]).x.name) and not job.plane([]).drawable


def test_a_slice_goes_through_the_other_columns_means():
    job = Job(experiment("knn", IRIS))
    assert job.lift(np.array([[5.0, 3.0]]))[0] == pytest.approx([5, 3, *job.X.mean(axis=0)[2:]])


def test_a_column_that_drowns_another_brings_a_hint():
    words, remedy = advice(experiment("kmeans", HOUSES))
    assert "“price”" in say(words) and "“year”" in say(words) and advice(experiment("kmeans", IRIS)) is None
    assert advice(experiment("kmeans", HOUSES, **remedy.values)) is None


def test_a_few_rows_wear_their_names():
    data = table("name,x,y\n" + "".join(f"{name},{i % 3},{i * i}\n" for i, name in enumerate("ABCDEF")))
    names = next(mark for mark in run("gmm", data, k=2).frame(0).plots["plane"].marks if mark.key == "names")
    assert list(names.text) == list("ABCDEF") and np.array_equal(names.xy, data.xy)
