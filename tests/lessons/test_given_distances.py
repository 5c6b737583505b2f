"""Lessons on a matrix of distances, and on TSPLIB's weights."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import pdist, squareform
from sklearn.cluster import DBSCAN

from mllab import catalogue
from mllab.app.panels.fields import fields
from mllab.data.reading.distances import distance_table
from mllab.data.reading.files import read_text
from mllab.lessonkit.about import load_about
from mllab.lessonkit.given import scaled
from mllab.lessonkit.job import Job
from mllab.lessons.optimisation.aco.tsplib import WEIGHTS
from mllab.scene.frame import PLANE
from mllab.text import say
from tests.helpers import experiment, final, noisy_classes, run, seeds
from tests.lessons.test_conformance import check_outcome, look_at, slots_of
from tests.lessons.tours import shortest

TAKERS = [entry.id for entry in catalogue.ENTRIES if load_about(entry).takes_distances]
QUICK = {"aco": {"iterations": 3}}


def matrix(condensed, places=()):
    D = squareform(np.asarray(condensed, float))
    return distance_table([f"n{i}" for i in range(len(D))], D, places)


def arbitrary(seed, n):
    """They break the triangle inequality, so no coordinates could stand in for them."""
    return np.random.default_rng(seed).uniform(0.1, 9, n * (n - 1) // 2)


def frames(recording):
    return [recording.frame(i, slots_of(recording)[1]) for i in range(len(recording))]


@given(seeds, st.sampled_from(["single", "complete", "average"]))
def test_merges_equal_scipy(seed, method):
    found = final("agglomerative", matrix(d := arbitrary(seed, 14)), linkage=method)
    np.testing.assert_allclose(np.array(found["merges"])[:, 2:], linkage(d, method)[:, 2:])
    assert "sse" not in found


@given(seeds, st.floats(0.2, 2), st.integers(1, 6))
def test_dbscan_equals_scikit_learn(seed, eps, least):
    theirs = DBSCAN(eps, min_samples=least, metric="precomputed").fit_predict(squareform(d := arbitrary(seed, 25)))
    assert final("dbscan", matrix(d), eps=eps, min_points=least)["labels"] == theirs.tolist()


@pytest.mark.parametrize("lesson", TAKERS)
@pytest.mark.parametrize("sample", [0, 30])
def test_the_distances_of_points_give_what_the_points_give(lesson, sample):
    data, values = noisy_classes(3, 45), {"sample": sample, **QUICK.get(lesson, {})}
    ours, theirs = run(lesson, matrix(pdist(data.xy)), **values), run(lesson, data, **values)
    assert ours.result() == theirs.result()


@pytest.mark.parametrize("lesson", TAKERS)
def test_any_matrix_can_be_shown_as_a_map_with_names(lesson, qapp):
    for d in (arbitrary(1, 7), arbitrary(2, 16)):
        look_at(recording := run(lesson, matrix(d), **QUICK.get(lesson, {})))
        plane = frames(recording)[-1].plots[PLANE]
        assert "Only a map" in say(plane.title) and plane.x is None and not plane.drawable
        assert next(mark for mark in plane.marks if mark.key == "names").text[:2] == ["n0", "n1"]
    for d in ([3], [0] * 10, [1] * 10, [0, 0, 0, 0, 1, 2, 0, 3, 4, 5]):
        check_outcome(run(lesson, matrix(d), **QUICK.get(lesson, {})))


def test_the_matrix_shrinks_with_each_merge():
    D = squareform(d := arbitrary(4, 6))
    shown = [frame.plots["matrix"].marks[0].cells for frame in frames(run("agglomerative", matrix(d)))]
    assert [len(cells) - 1 for cells in shown] == [6, 6, 5, 4, 3, 2, 6]
    a, b = ([int(name[1:]) for name in heading.split(",")] for heading in shown[3][0][1:3])
    assert float(shown[3][1][2]) == pytest.approx(D[np.ix_(a, b)].mean(), abs=0.005)


@pytest.mark.parametrize("n", [5, 700])
def test_the_map_of_flat_distances_is_exact(n):
    d = pdist(np.random.default_rng(n).normal(size=(n, 2)))
    np.testing.assert_allclose(pdist(scaled(squareform(d))), d, atol=1e-9)


def test_the_files_own_map_is_drawn():
    x, y = np.arange(5.0), np.arange(5.0) ** 2
    assert Job(experiment("kmedoids", matrix(arbitrary(0, 5), (x, y)))).xy.T.tolist() == [x.tolist(), y.tolist()]


def test_what_needs_coordinates_says_what_to_do():
    data = matrix(arbitrary(0, 6))
    ending = run("agglomerative", data, linkage="ward").ending
    assert "coordinates" in say(ending.message)
    assert run("agglomerative", data, **ending.remedies[0].values).ending.name == "done"
    assert "DBSCAN" in say(run("kmeans", data).ending.message)
    assert run("dbscan", replace(data, features=data.features[1:])).ending.name == "unsuitable"
    assert not fields(experiment("dbscan", data))["metric"].applies


def tsp(kind, xy):
    rows = "".join(f"{i} {' '.join(map(str, place))}\n" for i, place in enumerate(xy.tolist(), 1))
    return read_text("", f"TYPE: TSP\nDIMENSION: {len(xy)}\nEDGE_WEIGHT_TYPE: {kind}\nNODE_COORD_SECTION\n{rows}").data


def by_the_specification(kind, a, b):
    if kind == "GEO":  # by the haversine, which is another way to the same arc
        (p, q), (r, s) = ([3.141592 * (int(v) + 5 * (v - int(v)) / 3) / 180 for v in city] for city in (a, b))
        chord = math.sin((p - r) / 2) ** 2 + math.cos(p) * math.cos(r) * math.sin((q - s) / 2) ** 2
        return int(6378.388 * 2 * math.asin(math.sqrt(chord)) + 1)
    if kind == "ATT":
        r = math.dist(a, b) / math.sqrt(10)
        return int(r + 0.5) + (int(r + 0.5) < r)
    gaps = [abs(u - v) for u, v in zip(a, b, strict=True)]
    length = {"MAN": sum(gaps), "MAX": max(gaps)}.get(kind[:3], math.dist(a, b))
    return math.ceil(length) if kind == "CEIL_2D" else int(length + 0.5)


@pytest.mark.parametrize("kind", WEIGHTS)
def test_tours_by_the_files_weights_are_near_the_optimum(kind):
    xy = np.random.default_rng(5).uniform(-80, 80, (18, 3 if kind.endswith("3D") else 2)).round(2)
    D = np.array([[by_the_specification(kind, a, b) for b in xy.tolist()] for a in xy.tolist()])
    found = final("aco", tsp(kind, xy), metric="file", iterations=60, normalise="zscore")
    assert found["length"] == D[found["tour"], np.roll(found["tour"], 1)].sum()
    assert found["length"] <= 1.03 * shortest(D)
