"""Hidden Markov models and Bayesian networks, against sums over every path and the full joint."""

from itertools import pairwise, product
from math import prod

import numpy as np
import pytest
from hypothesis import given, settings
from pytest import approx

from mllab.text import say
from tests.helpers import final, run, said, seeds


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
        ("bayes-net", {"network": "A | C: 1, 0; B | A: 1, 0; C | B: 1, 0"}, "no cycle: A → B → C → A"),
        ("bayes-net", {"network": "A: 0.5; B | A: 0.5"}, "“B” has 1 chances, and needs 2"),
        ("bayes-net", {"network": "A: 1.5"}, "“1.5”, in the table of “A”"),
        ("bayes-net", {"network": "A | Z: 1, 0"}, "“Z”, a parent of “A”"),
        ("bayes-net", {"evidence": "Snow=T"}, "no variable “Snow”"),
        ("bayes-net", {"evidence": "Wet=T, wet=F"}, "Observe “Wet” once"),
        ("bayes-net", {"network": "Wet: 0; Sprinkler: 1"}, "cannot happen"),
    ],
)
def test_a_mistake_is_named_and_its_remedy_works(lesson, values, cause):
    ending = run(lesson, **values).ending
    assert ending.name == "unsuitable" and cause in say(ending.message)
    assert run(lesson, **values | dict(ending.remedies[0].values)).ending.name == "done"


@given(seeds)
@settings(max_examples=15)
def test_a_network_equals_its_full_joint(seed):
    rng, names, lines, factors = np.random.default_rng(seed), "abcde", [], []
    for i, name in enumerate(names):
        parents = rng.permutation(i)[: rng.integers(4)].tolist()
        table = rng.uniform(0.05, 0.95, (2,) * len(parents))
        lines.append(f"{name} | {', '.join(names[p] for p in parents)}: {', '.join(map(str, np.ravel(table)))}")
        factors += [np.stack([table, 1 - table]), [i, *parents]]
    joint, seen = np.einsum(*factors, range(5)), {int(i): int(rng.integers(2)) for i in rng.permutation(5)[: seed % 4]}
    for i, value in seen.items():
        np.moveaxis(joint, i, 0)[1 - value] = 0
    evidence = ", ".join(f"{names[i]}={'TF'[value]}" for i, value in seen.items())
    found = final("bayes-net", network="\n".join(rng.permutation(lines)), evidence=evidence, in_turn=seed % 3 > 0)
    assert found["evidence"] == approx(joint.sum())
    assert found["beliefs"] == approx({n: joint.take(0, i).sum() / joint.sum() for i, n in enumerate(names)})


def test_bayes_net_presets():
    def beliefs(preset):
        return [m["posterior"] for m in run("bayes-net", preset=preset).measures if m]

    assert beliefs("book")[-1] == approx(0.284, abs=5e-4)
    assert beliefs("twice") == approx([0.15, 0.77], abs=0.005)
    alarmed, explained = beliefs("away")
    assert alarmed > 0.3 and explained < 0.01 and "explains it away" in said(run("bayes-net", preset="away"), -1)
