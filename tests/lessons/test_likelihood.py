"""ML and MAP against a numerical search over scipy's densities, typed observations, and the presets' claims."""

import numpy as np
import pytest
from hypothesis import given
from scipy import stats

from mllab.text import say
from tests.helpers import final, run, seeds


@given(seeds)
def test_a_coin_s_estimates_are_the_peaks_of_scipys_curves(seed):
    rng, theta = np.random.default_rng(seed), np.linspace(0, 1, 2001)
    x, (a, b) = rng.integers(2, size=rng.integers(1, 30)), rng.uniform(1, 9, 2).tolist()
    found = final("likelihood", tosses="".join(map(str, x)), a=a, b=b, chance=0.3)
    likelihood = stats.binom.pmf(x.sum(), len(x), theta)
    posterior = likelihood * stats.beta.pdf(theta, a, b)
    assert (found["ml"], found["map"]) == pytest.approx(theta[[likelihood.argmax(), posterior.argmax()]], abs=5e-4)
    assert found["posterior"]["mean"] == pytest.approx(np.average(theta, weights=posterior), abs=1e-3)
    assert found["log_likelihood"] == pytest.approx(stats.bernoulli.logpmf(x, 0.3).sum())


@given(seeds)
def test_a_gaussian_s_posterior_is_the_rescaled_product(seed):
    x, theta = np.random.default_rng(seed).normal(3, 2, 7).round(2), np.linspace(-10, 15, 5001)
    found = final("likelihood", model="gaussian", values=" ".join(map(str, x)), sigma=2, prior_mean=-1, prior_sigma=1.5)
    posterior = stats.norm.pdf(x[:, None], theta, 2).prod(axis=0) * stats.norm.pdf(theta, -1, 1.5)
    assert found["map"] == pytest.approx(theta[posterior.argmax()], abs=0.005)
    assert found["posterior"]["sigma"] ** 2 == pytest.approx(np.average((theta - found["map"]) ** 2, weights=posterior))
    assert (found["ml"], found["ml_variance"] ** 0.5) == pytest.approx(stats.norm.fit(x))
    assert found["log_likelihood"] == pytest.approx(stats.norm.logpdf(x, 2, 2).sum())


def test_observations_are_read_as_people_type_them():
    for text in ("hht", "H, H, T", "1 1 0", "正正反", "Heads heads tails", "正面、正面、反面", "ＨＨＴ"):
        assert final("likelihood", tosses=text)["ml"] == 2 / 3
    for text in ("1.5 2.5 −1", "1.5,2.5,-1", "[1.5, 2.5, -1]", "1,5; 2,5; -1", "1.5\n2.5\n-1\n", "1.5，2.5，-1"):
        assert final("likelihood", model="gaussian", values=text)["ml"] == 1
    assert "“x” is no toss" in say(run("likelihood", tosses="HxT").ending.message)
    assert "not 1001" in say(run("likelihood", tosses="H" * 1001).ending.message)
    assert "“1,500” is not" in say(run("likelihood", model="gaussian", values="1,500 2").ending.message)


def test_the_presets_show_what_they_claim():
    bell, plenty, few, stubborn = (
        final("likelihood", preset=name) for name in ("gaussian", "plenty", "few", "stubborn")
    )
    assert 0 < bell["map"] < bell["ml"] == pytest.approx(2.75)
    assert plenty["observations"] == 200 and plenty["map"] == pytest.approx(plenty["ml"], abs=0.01)
    assert (few["ml"], few["map"]) == (1, 0.8)
    assert stubborn["ml"] == 0.75 and stubborn["map"] < 0.25
