"""Distances and similarities."""

import numpy as np
import pytest
from hypothesis import given
from pytest import approx
from scipy.spatial import distance

from mllab.data.builtin import built_in
from mllab.lessons.measures.distances.picture import contour
from mllab.maths.distances import Metric
from mllab.text import say
from tests.helpers import all_columns, final, noisy_classes, points, run, seeds

CLOUD = noisy_classes(0)


def captions(recording):
    return " ".join(say(recording.explain(i).caption) for i in range(len(recording)))


@given(seeds)
def test_distances_equal_scipys(seed):
    rng = np.random.default_rng(seed)
    (a, b, _), r = (triple := rng.normal(size=(3, 2))), rng.uniform(0.25, 10)
    expected = {
        "euclidean": distance.euclidean(a, b),
        "manhattan": distance.cityblock(a, b),
        "chebyshev": distance.chebyshev(a, b),
        "minkowski": (np.abs(a - b) ** r).sum() ** (1 / r),
        "mahalanobis": distance.mahalanobis(a, b, np.linalg.inv(np.cov(CLOUD.xy.T))),
        "cosine": distance.cosine(a, b),
        "dice": distance.sqeuclidean(a, b) / (a @ a + b @ b),
        "tanimoto": distance.sqeuclidean(a, b) / (distance.sqeuclidean(a, b) + a @ b),
    }
    assert final("distances", CLOUD, points=triple, r=r, tour=False)["distances"] == approx(expected)


@given(seeds)
def test_true_metrics_never_break_an_axiom_even_on_a_line(seed):
    a, b, c = np.random.default_rng(seed).normal(size=(3, 2))
    for metric in ("euclidean", "manhattan", "chebyshev", "minkowski", "mahalanobis"):
        for triple in ((a, b, c), (a, b, 0.3 * a + 0.7 * b), (a, a, b)):
            assert all(final("distances", CLOUD, points=triple, metric=metric, tour=False)["axioms"].values())


def test_the_tour_ends_with_four_real_counter_examples():
    recording = run("distances")
    found = [m for m, s in zip(recording.measures, recording.states, strict=True) if s.phase == "counter-example"]
    assert len(found) == 4
    assert all(m["detour"] < m["distance"] for m in found)


@pytest.mark.parametrize(
    ("preset", "direct", "detour"), [("below-one", 16, 8), ("dice", 1, 2 / 3), ("tanimoto", 25 / 61, 2 / 7)]
)
def test_presets_break_the_triangle_inequality(preset, direct, detour):
    found = final("distances", preset=preset)
    assert (found["distance"], found["detour"]) == approx((direct, detour))
    assert found["axioms"] == {"identity": True, "symmetry": True, "triangle": False}


def test_a_shortcut_through_any_of_the_three_points_counts():
    assert not final("distances", preset="dice", points="1,1;0,1;1,0")["axioms"]["triangle"]


def test_cosine_cannot_tell_points_on_a_ray_apart():
    found = final("distances", preset="ray")
    assert found["distance"] == 0 and not found["axioms"]["identity"]


def test_mahalanobis_reverses_the_rulers_order_across_the_grain():
    mahalanobis, ruler = (
        run("distances", preset="grain", metric=m).states[-1].d[0] for m in ("mahalanobis", "euclidean")
    )
    assert ruler[1] < ruler[2] and mahalanobis[1] > mahalanobis[2]


def test_a_singular_covariance_is_explained_and_the_tour_goes_on():
    recording = run("distances", preset="singular")
    assert "no inverse" in say(recording.ending.message) and "no inverse" in captions(recording)
    assert np.isnan(recording.result()["distances"]["mahalanobis"])
    assert len(run("distances", points([[i, 5] for i in range(9)]))) == len(run("distances"))


def test_a_zero_vector_is_explained():
    recording = run("distances", points="0,0;1,2;3,1", metric="cosine", tour=False)
    assert recording.result()["distances"]["cosine"] == 1
    assert "no direction" in captions(recording)


def test_only_the_drawn_columns_count():
    iris = built_in("iris")
    assert final("distances", all_columns(iris)) == final("distances", iris)


def test_the_drawn_contour_lies_at_the_distance():
    centre = np.array([1.0, 2.0])
    for metric in (Metric("minkowski", 0.5), Metric("chebyshev"), Metric("mahalanobis", precision=np.diag([1, 9.0]))):
        assert metric.between(contour("", centre, 2.5, metric, 0).start, centre[None]) == approx(2.5)


@given(seeds)
def test_binary_similarities_equal_scipys(seed):
    x, y = vectors = np.random.default_rng(seed).integers(0, 2, (2, 12))
    vectors[0, 0] = vectors[1, 1] = 1
    found = final("similarity", vectors=vectors)
    assert found["table"] == {"a": x @ y, "b": x @ (1 - y), "c": (1 - x) @ y, "d": (1 - x) @ (1 - y)}
    assert found["matching"] == approx(1 - distance.hamming(x, y))
    assert found["jaccard"] == found["tanimoto"] == approx(1 - distance.jaccard(x, y))
    assert found["dice"] == approx(1 - distance.dice(x, y))
    assert found["cosine"] == approx(1 - distance.cosine(x, y))
    assert found["closeness"] == approx(1 / (1 + distance.euclidean(x, y)))
    assert final("similarity", vectors=7 * vectors) == found


def test_similarities_of_counts_match_a_worked_case():
    found = final("similarity", kind="counts", vectors="3,0,4,0;1,2,2,0", metric="manhattan")
    del found["table"]
    assert found == approx(
        {
            "matching": 3 / 4,
            "jaccard": 2 / 3,
            "dice": 22 / 34,
            "tanimoto": 11 / 23,
            "cosine": 11 / 15,
            "closeness": 1 / 7,
        }
    )


def test_similarity_presets_show_what_they_claim():
    sparse, documents, longer = (final("similarity", preset=p) for p in ("sparse", "documents", "longer"))
    assert (sparse["matching"], sparse["jaccard"]) == (0.75, 0)
    assert documents["tanimoto"] < documents["jaccard"] / 2
    assert longer["cosine"] == 1 and longer["closeness"] < 0.15


def test_zero_vectors_make_a_similarity_undefined_and_say_so():
    def undefined(recording):
        return {name for name, value in recording.result().items() if name != "table" and np.isnan(value)}

    one, both = run("similarity", preset="empty"), run("similarity", vectors="0,0;0,0")
    assert undefined(one) == {"cosine"} and "no direction" in captions(one)
    assert undefined(both) == {"cosine", "jaccard", "dice", "tanimoto"} and "0/0" in captions(both)


@pytest.mark.parametrize(("name", "scipys"), [("dice", "dice"), ("tanimoto", "jaccard")])
def test_overlap_distances_equal_scipys_on_binary_rows(name, scipys):
    X = np.unpackbits(np.arange(1, 16, dtype=np.uint8)[:, None], axis=1)
    assert Metric(name).between(X * 1.0, X * 1.0) == approx(distance.cdist(X > 0, X > 0, scipys))
