import numpy as np
import ot
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from scipy.stats import wasserstein_distance

from mllab.data.builtin import built_in
from mllab.lessons.measures.wasserstein.about import two_sets
from mllab.text import say
from tests.helpers import final, run, seeds

sizes = st.integers(1, 14)


def check_against_pot(A, B, metric="euclidean", **values):
    found, D = final("wasserstein", two_sets(A, B), metric=metric, **values), cdist(A, B, metric)
    assert found["w1"] == pytest.approx(ot.emd2([], [], D), rel=1e-9)
    assert found["w2"] == pytest.approx(np.sqrt(ot.emd2([], [], D**2)), rel=1e-9)
    plan, p = np.zeros(D.shape), values.get("p", 1)
    for route in found["plan"]:
        plan[route["source"], route["target"] - len(A)] = route["mass"]
    assert plan.min() >= 0 and (plan * D**p).sum() ** (1 / p) == pytest.approx(found[f"w{p}"])
    assert plan.sum(axis=1) == pytest.approx(1 / len(A)) and plan.sum(axis=0) == pytest.approx(1 / len(B))


@given(seeds, sizes, sizes, st.sampled_from([1, 2]), st.sampled_from(["euclidean", "chebyshev"]))
def test_it_agrees_with_pot(seed, n, m, p, metric):
    rng = np.random.default_rng(seed)
    check_against_pot(rng.normal(size=(n, 3)), rng.normal(size=(m, 3)), metric, p=p)


@given(seeds, sizes, sizes)
def test_ties_and_duplicates_agree_with_pot(seed, n, m):
    rng = np.random.default_rng(seed)
    check_against_pot(rng.integers(3, size=(n, 2)), rng.integers(3, size=(m, 2)))


@pytest.mark.parametrize("m", [300, 299])
def test_three_hundred_points_a_side_are_exact(m):
    rng = np.random.default_rng(m)
    check_against_pot(rng.normal(size=(300, 2)), rng.uniform(-2, 3, (m, 2)))


@pytest.mark.parametrize("unit", [1e-30, 1e30])
def test_on_a_line_it_is_scipys_in_any_unit(unit):
    a, b = np.split(np.random.default_rng(0).normal(size=40), [17])
    found = final("wasserstein", two_sets(np.outer(a, [unit, 0]), np.outer(b, [unit, 0])))
    assert found["w1"] / unit == pytest.approx(wasserstein_distance(a, b))


@given(seeds, sizes, sizes)
def test_the_greedy_plan_is_greedy_and_each_cycle_saves_what_it_says(seed, n, m):
    A, B = np.split(np.random.default_rng(seed).normal(size=(n + m, 2)), [n])
    recording, D = run("wasserstein", two_sets(A, B), shown=50), cdist(A, B)
    left, needed, work = [m] * n, [n] * m, 0
    for i, j in sorted(np.ndindex(n, m), key=lambda route: D[route]):
        mass = min(left[i], needed[j])
        left[i], needed[j], work = left[i] - mass, needed[j] - mass, work + mass * D[i, j] / (n * m)
    assert recording.result()["greedy_w1"] == pytest.approx(work)
    for state, measures in zip(recording.states, recording.measures, strict=True):
        if state.phase == "shift":
            costs = D[state.cycle.source, state.cycle.target]
            work += state.cycle.mass * (costs[::2].sum() - costs[1::2].sum())
            assert measures["work"] == pytest.approx(work)


def test_any_two_classes_can_be_compared():
    iris = built_in("iris")
    there, back = (final("wasserstein", iris, source=a, target=b) for a, b in ((2, 3), (3, 2)))
    assert there["w2"] == pytest.approx(back["w2"])
    assert {route["source"] for route in there["plan"]} == set(range(50, 100))
    assert final("wasserstein", iris, source=2)["w1"] == 0
    assert "3 classes" in say(run("wasserstein", iris, target=4).ending.message)


def test_presets():
    trap, shift, outlier = (final("wasserstein", preset=name) for name in ("trap", "shift", "outlier"))
    assert trap["greedy_w2"] > 2 * trap["w2"]
    assert (shift["w1"], shift["w2"]) == pytest.approx((5, 5))
    assert outlier["w2"] > 3 * outlier["w1"] and outlier["w1"] < 2 * 12 / 20
    assert len({route["target"] for route in final("wasserstein", preset="ring")["plan"]}) == 300
