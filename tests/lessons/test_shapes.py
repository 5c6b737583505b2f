"""Clustering and measures on one column and on many, and their typed starts."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.mixture import GaussianMixture

from mllab import catalogue
from mllab.lessonkit.about import load_about
from mllab.lessonkit.job import Job
from mllab.scene.frame import PLANE
from mllab.scene.marks import Field, Points, Segments
from mllab.text import InputError, say
from tests.helpers import experiment, final, points, run, table
from tests.lessons.test_conformance import GOOD_ENDINGS, look_at, slots_of, some_steps

RNG = np.random.default_rng(8)
CLASSES = np.arange(36) % 3
WIDE = RNG.normal(size=(36, 5)) + 4 * RNG.normal(size=(3, 5))[CLASSES]
LESSONS = [
    entry.id
    for entry in catalogue.ENTRIES
    if (entry.family in ("clustering", "measures") or entry.id == "aco")
    and load_about(entry).takes in ("points", "classes")
]
QUICK = {"aco": {"iterations": 3}, "som": {"iterations": 30}}


def planes(recording):
    return [recording.frame(i, slots_of(recording)[1]).plots[PLANE] for i in some_steps(recording)]


def ends(plane):
    for mark in plane.marks:
        if isinstance(mark, Points | Segments):
            yield from ((mark.key, xy) for xy in ([mark.xy] if isinstance(mark, Points) else [mark.start, mark.end]))


@pytest.mark.parametrize("lesson", LESSONS)
def test_on_one_column_all_stands_on_the_number_line(lesson, qapp):
    recording = run(lesson, points(WIDE[:, :1], CLASSES), **QUICK.get(lesson, {}))
    if lesson in ("pca", "tsne", "clique", "proclus"):
        assert "two numeric columns" in say(recording.ending.message)
        return
    look_at(recording)
    assert not any(xy[:, 1].any() for plane in planes(recording) for _, xy in ends(plane))


@pytest.mark.parametrize("lesson", LESSONS)
def test_marks_follow_the_points_into_the_picture_of_components(lesson, qapp):
    """Far from the origin, whatever was placed by its first two columns would be far outside the picture."""
    recording = run(lesson, replace(points(WIDE + 5000, CLASSES), picture="components"), **QUICK.get(lesson, {}))
    assert recording.ending.name in GOOD_ENDINGS
    look_at(recording)
    for plane in planes(recording):
        box = plane.bounds.scaled(2, 2)
        for key, xy in ends(plane):
            assert ((xy > (box.x0, box.y0)) & (xy < (box.x1, box.y1))).all(), key


@pytest.mark.parametrize("lesson", LESSONS)
def test_nominal_columns_alone_can_be_shown(lesson, qapp):
    data = table("a,b,class\n" + "".join(f"{'pqr'[i % 3]},{'stuv'[i * i % 7 % 4]},{'xy'[i % 2]}\n" for i in range(24)))
    look_at(run(lesson, data, **QUICK.get(lesson, {})))


@pytest.mark.parametrize("picture", ["columns", "components"])
def test_the_density_on_a_slice_is_the_density_there(picture):
    data = replace(points(WIDE), picture=picture)
    recording = run("denclue", data, bandwidth=3)
    plane = recording.lesson.draw(recording.step(0, None))[PLANE]
    xy, ground = plane.bounds.grid(3, 3), next(mark for mark in plane.marks if isinstance(mark, Field))
    gaps = Job(experiment("denclue", data)).lift(xy)[:, None] - WIDE
    np.testing.assert_allclose(-ground.at(xy), np.exp(-(gaps**2).sum(axis=2) / 18).sum(axis=1))
    assert "slice" in say(plane.title)


@pytest.mark.parametrize("d", [1, 2, 5])
def test_typed_centres_are_the_start(d):
    X, start = WIDE[:, :d], WIDE[:3, :d].round(1)
    found = final("kmeans", points(X), k=3, centres=";".join(",".join(map(str, row)) for row in start))
    assert found["start"] == start.tolist()
    np.testing.assert_allclose(found["centres"], KMeans(3, init=start, n_init=1, tol=0).fit(X).cluster_centers_)


def test_a_dragged_centre_is_drawn_where_it_was_dropped():
    plane = planes(run("kmeans", replace(points(WIDE), picture="components"), k=2, centres="1,2;-3,0.5"))[0]
    np.testing.assert_allclose(dict(ends(plane))["centres"], [[1, 2], [-3, 0.5]])


@pytest.mark.parametrize(
    "d, values",
    [(1, {"centres": "1,8"}), (5, {"centres": "1;8"}), (2, {"start_weights": "1,2"}), (2, {"start_variances": "1 2"})],
)
def test_a_start_that_does_not_fit_is_refused_with_remedies_that_work(d, values):
    ending = run("gmm", data := points(WIDE[:, :d]), k=3, **values).ending
    assert ending.name == "unsuitable"
    assert all(run("gmm", data, **{**values, **each.values}).ending.name in GOOD_ENDINGS for each in ending.remedies)


@pytest.mark.parametrize("text", ["0,1", "-1", "1/0", "a", "1/", "nan"])
def test_weights_must_be_positive_numbers(text):
    with pytest.raises(InputError):
        experiment("gmm", start_weights=text)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("d", [1, 3])
def test_a_typed_mixture_takes_the_steps_of_scikit_learn(d, qapp):
    X, means, variances = WIDE[:, :d], WIDE[:2, :d], np.array([4.0, 9.0])
    starts = {"centres": means.tolist(), "start_weights": "1/4, 3/4", "start_variances": "4;9"}
    look_at(recording := run("gmm", points(X), k=2, max_rounds=2, floor=0, **starts))
    precisions = np.eye(d) / variances[:, None, None]
    theirs = GaussianMixture(
        2, reg_covar=0, max_iter=2, weights_init=[0.25, 0.75], means_init=means, precisions_init=precisions
    ).fit(X)
    for name in ("weights", "means", "covariances"):
        np.testing.assert_allclose(recording.result()[name], getattr(theirs, f"{name}_"))


def test_a_frame_of_a_wide_mixture_factors_no_covariance(monkeypatch, qapp):
    recording = run("gmm", points(RNG.normal(size=(30, 220))), k=2)
    monkeypatch.setattr(np.linalg, "cholesky", None)
    look_at(recording)


def test_the_textbooks_examples_give_the_books_numbers():
    mixture = final("gmm", preset="zhou", max_rounds=1)
    np.testing.assert_allclose(mixture["weights"], [0.361, 0.323, 0.316], atol=5e-4)
    np.testing.assert_allclose(mixture["means"], [[0.491, 0.251], [0.571, 0.281], [0.534, 0.295]], atol=5e-4)
    assert final("kmeans", preset="han")["sse"] == pytest.approx(196)
    assert final("kmeans", preset="han", centres="3;14")["sse"] == pytest.approx(77.5)
    assert [merge[2] for merge in final("agglomerative", preset="tan")["merges"]] == [0.11, 0.14, 0.22, 0.34, 0.39]
    parted = final("divisive", preset="kaufman")
    assert [merge[2] for merge in parted["merges"]] == [2, 3, 5, 10] and parted["labels"] == [1, 1, 0, 0, 0]
