"""Entropy, f-divergences and Bregman divergences."""

import json

import numpy as np
from hypothesis import given
from pytest import approx
from scipy import special, stats
from scipy.spatial import distance

from mllab.cli import main
from mllab.text import say
from tests.helpers import final, run, seeds


@given(seeds)
def test_divergences_equal_scipys_with_or_without_zeros(seed):
    weights = np.random.default_rng(seed).integers(0, 7, (2, 5))
    weights[0, 0] = weights[1, 1] = 2
    p, q = weights / weights.sum(axis=1, keepdims=True)
    for unit, base in (("bits", 2), ("nats", np.e)):
        found = final("divergences", distributions=weights, unit=unit)
        assert found["entropy"] == approx(stats.entropy(p, base=base))
        assert found["cross_entropy"] == approx(-special.xlogy(p, q).sum() / np.log(base))
        assert found["kl"] == approx(stats.entropy(p, q, base))
        assert found["reverse_kl"] == approx(stats.entropy(q, p, base))
        assert found["terms"]["f_kl"] == approx(special.rel_entr(p, q) / np.log(base))
        assert found["hellinger"] == approx(distance.euclidean(np.sqrt(p), np.sqrt(q)) / np.sqrt(2))
        assert found["total_variation"] == approx(distance.cityblock(p, q) / 2)


def test_each_step_adds_one_term():
    recording = run("divergences", distributions="2,1,1;1,1,2", measure="kl")
    assert [state.total for state in recording.states[1:-1]] == approx([0.5, 0.5, 0.25, -0.25, -0.25, 0.25])


def test_a_zero_probability_shows_kl_as_infinite_and_explains_it(capsys):
    recording = run("divergences", preset="zero")
    found, told = recording.result(), recording.explain(4)
    assert found["kl"] == np.inf and max(found["reverse_kl"], found["hellinger"], found["total_variation"]) < 0.11
    assert "Q rules this outcome out" in say(told.caption) and "∞" in told.filled[0]
    assert main(["run", "divergences", "--preset", "zero", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["result"]["kl"] is None


def test_a_row_of_zeros_is_refused():
    assert "not a distribution" in say(run("divergences", distributions="1,2;0,0").ending.message)


def test_divergence_presets_show_what_they_claim():
    asymmetry, label, disjoint = (final("divergences", preset=p) for p in ("asymmetry", "label", "disjoint"))
    assert asymmetry["kl"] > 2 * asymmetry["reverse_kl"]
    assert label["entropy"] == 0 and label["cross_entropy"] == label["kl"] == approx(-np.log2(0.7))
    assert (disjoint["hellinger"], disjoint["total_variation"], disjoint["kl"]) == (1, 1, np.inf)


@given(seeds)
def test_bregman_divergences_equal_their_closed_forms(seed):
    x, y = pair = np.random.default_rng(seed).uniform(0.001, 1, (2, 2))
    found = final("bregman", points=pair)
    for key, (a, b) in {"divergence": (x, y), "reverse": (y, x)}.items():
        assert found["squared"][key] == approx(distance.sqeuclidean(a, b))
        assert found["kl"][key] == approx(special.kl_div(a, b).sum())
        assert found["itakura_saito"][key] == approx((a / b - np.log(a / b) - 1).sum())


def test_the_drawn_gap_is_the_divergence_and_the_drawn_ball_passes_at_it():
    recording = run("bregman", case="kl")
    (x, y), plots = np.array(recording.experiment.values["points"]), recording.frame(2).plots
    gap = next(m for m in plots["graph"].marks if m.key == "gap")
    ball = next(m for m in recording.frame(3).plots["balls"].marks if m.key == "ball")
    assert (gap.end - gap.start)[0] == approx([0, special.kl_div(x[0], y[0])])
    assert special.kl_div(np.vstack(ball.lines), y).sum(axis=1) == approx(special.kl_div(x, y).sum(), rel=0.02)


def test_bregman_presets_show_what_they_claim():
    asymmetry = final("bregman", preset="asymmetry")
    assert asymmetry["divergence"] > 3 * asymmetry["reverse"]
    assert final("bregman", preset="probabilities")["divergence"] == approx(stats.entropy([0.8, 0.2], [0.3, 0.7]))
    assert run("bregman", preset="ratios").states[-1].gaps == approx([1 - np.log(2)] * 2)


def test_a_zero_coordinate_is_explained_unless_the_function_allows_it():
    assert "infinite" in say(run("bregman", points="0.5,0.5;0,1").ending.message)
    assert final("bregman", points="0.5,0.5;0,1", case="squared")["divergence"] == 0.5


def test_one_bit_is_singular():
    recording = run("divergences", distributions="2,1,1;1,1,2", measure="entropy")
    assert "1 bit." in say(recording.explain(1).caption) and "2 bits." in say(recording.explain(2).caption)
