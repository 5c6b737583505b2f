"""Hidden Markov models and Bayesian networks, against sums over every path and the full joint."""

from itertools import pairwise, product
from math import prod

import numpy as np
import pytest
from hypothesis import given, settings
from pytest import approx

from mllab.text import say
from tests.helpers import final, run, seeds


@given(seeds)
@settings(max_examples=15)
def test_hmm_equals_the_sum_and_the_best_of_all_paths(seed):
    rng = np.random.default_rng(seed)
    n, m, length = rng.integers(1, 4), rng.integers(2, 5), rng.integers(2, 6)
    pi, A, B = rng.dirichlet(np.ones(n)), rng.dirichlet(np.ones(n), n), rng.dirichlet(np.ones(m), n)
    seen = rng.integers(m, size=length)
    found = final(
        "hmm", initial=[pi], transitions=A, emissions=B, observations=" ".join(map(str, seen + 1)), iterations=1
    )
    paths = {
        path: pi[path[0]] * prod(A[move] for move in pairwise(path)) * B[path, seen].prod()
        for path in product(range(n), repeat=length)
    }
    assert found["probability"] == approx(sum(paths.values()))
    assert found["path_probability"] == approx(max(paths.values())) == paths[tuple(s - 1 for s in found["path"])]
    starts, moves, emitted = np.zeros((1, n)), np.zeros((n, n)), np.zeros((n, m))
    for path, p in paths.items():
        starts[0, path[0]] += p
        np.add.at(moves, (path[:-1], path[1:]), p)
        np.add.at(emitted, (path, seen), p)
    for name, counts in (("initial", starts), ("transitions", moves), ("emissions", emitted)):
        assert np.atleast_2d(found["learned"][name]) == approx(counts / counts.sum(axis=1, keepdims=True))


def test_baum_welch_never_loses_on_the_longest_sequence():
    seen = ",".join(map(str, np.random.default_rng(0).integers(1, 4, 100)))
    curve = [m["log_likelihood"] for m in run("hmm", observations=seen, iterations=30).measures if m]
    assert (np.diff(curve) > -1e-9).all() and curve[-1] > curve[0]


def test_hmm_presets():
    assert final("hmm", preset="sticky")["path"] == [1, 1, 1, 1, 1, 2, 2, 2]
    book = final("hmm", preset="book")
    assert book["probability"] == approx(0.130218) and book["path"] == [3, 3, 3]
    assert final("hmm", preset="twins")["learned"]["probability"] == approx(0.5**6)
    assert final("hmm", preset="twins", emissions="0.6,0.4;0.5,0.5")["learned"]["probability"] > 0.9


@pytest.mark.parametrize(
    ("lesson", "values", "cause"),
    [
        ("hmm", {"transitions": "0.7,0.3;0.4,0.5"}, "Row 2 of “Moves A” sums to 0.9, not 1"),
        ("hmm", {"initial": "0.2,0.3,0.5"}, "“Moves A” must be 3×3"),
        ("hmm", {"observations": "1,4"}, "“4” is no symbol"),
        ("hmm", {"observations": "1," * 101}, "1 to 100"),
        ("hmm", {"emissions": "0.5,0.5,0;0.5,0.5,0"}, "at observation 3"),
    ],
)
def test_a_mistake_is_named_and_its_remedy_works(lesson, values, cause):
    ending = run(lesson, **values).ending
    assert ending.name == "unsuitable" and cause in say(ending.message)
    assert run(lesson, **values | dict(ending.remedies[0].values)).ending.name == "done"
