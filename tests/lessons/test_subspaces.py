"""CLIQUE and PROCLUS."""

import re
from collections import Counter
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import label as label_image

from mllab.data.generators import Recipe
from mllab.lessons.clustering.clique.algorithm import connected, dense_units, describe
from mllab.text import say
from tests.helpers import final, points, run, seeds


def planted(data):
    X = np.column_stack([column.values for column in data.columns[:10]])
    return [[f"x{c + 1}" for c in np.flatnonzero(X[data.labels == j].std(axis=0) < 1)] for j in range(3)]


@given(seeds, st.integers(1, 12))
def test_dense_units_equal_brute_force(seed, threshold):
    cells = np.random.default_rng(seed).binomial(3, 0.4, (80, 4))
    counts = Counter(unit for row in cells.tolist() for k in range(1, 5) for unit in combinations(enumerate(row), k))
    found = {
        unit: size
        for level in filter(None, dense_units(cells, 4, threshold, False))
        for unit, size in level.dense.items()
    }
    assert found == {unit: size for unit, size in counts.items() if size > threshold}


@given(seeds)
def test_boxes_cover_each_connected_cluster_exactly_and_none_is_spare(seed):
    grid = np.random.default_rng(seed).random((5, 4, 3)) < 0.55
    clusters = list(connected(tuple(enumerate(cell)) for cell in np.argwhere(grid).tolist()))
    assert len(clusters) == label_image(grid)[1]
    for cluster in clusters:
        boxes = [set(product(*box)) for box in describe(cluster)]
        assert set().union(*boxes) == {tuple(i for _, i in unit) for unit in cluster}
        assert all(box - set().union(*(other for other in boxes if other is not box)) for box in boxes)


@pytest.mark.parametrize("lesson", ["clique", "proclus"])
@pytest.mark.parametrize("seed", range(20, 26))
def test_planted_subspaces_are_recovered(lesson, seed):
    data = Recipe("subspaces", 900, 0.1, seed=seed).make()
    found = final(lesson, data)
    assert all(columns in found["subspaces"] for columns in planted(data))
    assert found["ari"] > (0.95 if lesson == "proclus" else 0.6)


def test_mdl_pruning_only_drops_units():
    full, pruned = (
        run("clique", preset="subspaces", tau=0.05, mdl=mdl).states[-1].levels[1].kept for mdl in (False, True)
    )
    assert set() < set(pruned) < set(full)


def test_too_many_candidates_are_refused():
    ending = run("clique", Recipe("subspaces", 900).make(), tau=1e-6).ending
    assert (ending.name, ending.remedies[0].values) == ("unsuitable", {"tau": 2e-6})


def test_subspace_presets():
    hidden = run("clique", preset="subspaces")
    assert sorted(hidden.result()["subspaces"]) == sorted(planted(hidden.experiment.data))
    assert final("clique", preset="diagonal")["clusters"] > 5
    assert final("proclus")["ari"] > 0.95 > 0.5 > final("proclus", preset="all-columns")["ari"]
    assert not {"x7", "x10"} & {name for names in final("proclus", preset="wrong-view")["subspaces"] for name in names}


def test_a_replaced_medoid_is_called_too_small_only_if_it_is():
    data, seen = points(np.random.default_rng(0).normal(size=(180, 2))), set()
    for seed in range(4):
        recording = run("proclus", data, seed=seed, k=3)
        for told in map(recording.explain, range(len(recording))):
            if found := re.match(r"\|C_\{\d\}\|=(\d+)(<|\\ge)", "".join(told.filled)):
                small = int(found[1]) < 0.1 * 180 / 3
                assert small == (found[2] == "<") == ("outlier" in say(told.caption, "en"))
                seen.add(small)
    assert seen == {True, False}
