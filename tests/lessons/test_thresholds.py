"""What is exactly on a threshold in decimals counts as it does by hand. The answers come from whole numbers."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cluster import DBSCAN

from mllab.lessons.clustering.clique.algorithm import intervals
from tests.helpers import final, points, seeds

ORIGINS = st.sampled_from([0, 10, 1234, 54_321_000])


def tenths(seed, n=40):
    return np.random.default_rng(seed).integers(0, 25, (n, 2))


@given(seeds, ORIGINS, st.integers(1, 6), st.sampled_from(["euclidean", "manhattan", "chebyshev"]))
def test_points_exactly_eps_apart_are_neighbours(seed, origin, eps, metric):
    whole = tenths(seed)
    data, exact = points((whole + origin) / 10), DBSCAN(eps, min_samples=3, metric=metric).fit(whole)
    values = {"eps": eps / 10, "min_points": 3, "metric": metric}
    assert final("dbscan", data, **values)["labels"] == exact.labels_.tolist()
    walked = final("optics", data, cut=eps / 10, **values)
    assert [i for i, core in enumerate(walked["core_distance"]) if core is not None] == list(exact.core_sample_indices_)
    assert all(walked["labels"][i] >= 0 for i in exact.core_sample_indices_)


@pytest.mark.parametrize("origin", [0, 1e6])
def test_a_point_just_beyond_eps_is_not(origin):
    data = points([[origin + 1, 0], [origin + 1.3000001, 0]])
    assert final("dbscan", data, eps=0.3, min_points=2)["labels"] == [-1, -1]


@given(ORIGINS, st.integers(2, 12), st.integers(1, 7))
def test_a_value_on_an_edge_of_the_grid_begins_its_interval(origin, count, width):
    whole = np.arange(count * width + 1)
    found = intervals((whole[:, None] + origin) / 10, count)[:, 0]
    assert found.tolist() == np.minimum(whole // width, count - 1).tolist()


def test_a_unit_with_exactly_the_share_tau_is_not_dense():
    data = points([[0, 0]] * 29 + [[1, 1]] * 71)
    assert final("clique", data, intervals=2, tau=0.29)["labels"] == [-1] * 29 + [0] * 71


@given(seeds)
def test_a_point_that_is_as_near_to_the_splinter_group_as_to_the_rest_stays(seed):
    """The second is 4 steps from the outsider, and 4 from the rest on average."""
    step = np.random.default_rng(seed).integers(1, 99) / 10
    data = points([[round(x * step, 1), 0] for x in (0, 4, 7, 8, 9)])
    labels = final("divisive", data, k=2)["labels"]
    assert labels[0] != labels[1] == labels[2] == labels[4]
