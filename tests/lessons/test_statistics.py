"""Describing one column, and correlating two."""

import numpy as np
import pytest
from hypothesis import given
from pytest import approx
from scipy import stats
from sklearn.metrics import mutual_info_score

from mllab.data.builtin import built_in
from mllab.maths.histograms import equal_bins
from mllab.text import say
from tests.helpers import final, noisy_classes, points, run, seeds, table


@given(seeds)
def test_correlations_equal_scipys_and_scikit_learns(seed):
    X = noisy_classes(seed).xy
    found = final("correlation", points(X), bins=5)
    counts = np.histogram2d(*X.T, 5)[0].astype(int)
    assert found["pearson"] == approx(stats.pearsonr(*X.T).statistic)
    assert found["covariance"] == approx(np.cov(X.T)[0, 1])
    assert found["counts"] == counts.tolist()
    assert found["information"] == approx(mutual_info_score(None, None, contingency=counts) / np.log(2))
    for rounded in (X, X.round()):  # rounding makes ties
        assert final("correlation", points(rounded))["spearman"] == approx(stats.spearmanr(rounded).statistic)


def test_correlation_does_not_depend_on_units_or_origin():
    X = noisy_classes(1).xy
    plain, moved = (final("correlation", points(xy)) for xy in (X, X * [1e-9, -1e3] + [0, 1e9]))
    assert (moved["pearson"], moved["spearman"]) == approx((-plain["pearson"], -plain["spearman"]))
    assert moved["information"] == approx(plain["information"])


def test_the_running_sums_end_at_the_results():
    recording = run("correlation")
    found, totals = recording.result(), {state.phase: state.total for state in recording.states}
    assert totals["covariance"] / (len(recording.experiment.data) - 1) == approx(found["covariance"])
    assert totals["terms"] == approx(found["information"])


def test_the_points_slide_to_their_ranks():
    recording = run("correlation", preset="ties")
    ranks = stats.rankdata(recording.experiment.data.xy, axis=0)
    drawn = next(mark for mark in recording.frame(-1).plots["work"].marks if mark.key == "points")
    assert drawn.xy == approx((ranks - ranks.min(axis=0)) / np.ptp(ranks, axis=0))


def test_correlation_presets_show_what_they_claim():
    parabola, outlier, growth, bins = (
        final("correlation", preset=p) for p in ("parabola", "outlier", "growth", "bins")
    )
    assert max(abs(parabola["pearson"]), abs(parabola["spearman"])) < 0.1
    assert parabola["information"] > 5 * parabola["shuffled"]
    assert outlier["pearson"] > 0.8 and abs(outlier["spearman"]) < 0.25
    assert growth["spearman"] == 1 and growth["pearson"] < 0.75
    assert bins["information"] > 1 and bins["information"] == approx(bins["shuffled"], rel=0.15)


def test_ties_are_explained_and_defeat_the_short_formula():
    recording = run("correlation", preset="ties")
    ranks = stats.rankdata(recording.experiment.data.xy, axis=0)
    short = 1 - 6 * (np.diff(ranks) ** 2).sum() / (len(ranks) ** 3 - len(ranks))
    assert abs(recording.result()["spearman"] - short) > 0.005
    assert "tied" in say(recording.explain(1).caption) and "6" not in recording.explain(-1).symbols[0]


def test_a_constant_column_is_named():
    ending = run("correlation", points([[i, 0.1] for i in range(7)])).ending
    assert ending.name == "unsuitable" and "“y” never varies" in say(ending.message)


def test_a_value_on_an_edge_falls_in_the_bin_that_starts_there():
    assert equal_bins(np.arange(11) / 10, 10)[1].tolist() == [*range(10), 9]


@given(seeds)
def test_a_description_equals_scipys(seed):
    rng = np.random.default_rng(seed)
    X = rng.gamma(2, size=(rng.integers(8, 60), 2))
    X[0, 0], X[1, 0], X[2, 1] = np.nan, X[3, 0], np.nan  # a gap, a tie, and a gap in the other column
    found, x = final("describe", points(X), bins=7), X[1:, 0]
    cdf, (counts, edges), s = stats.ecdf(x).cdf, np.histogram(x, 7), found["summary"]
    assert (found["values"], found["missing"]) == (len(x), 1)
    assert found["ecdf"] == {"values": approx(cdf.quantiles), "shares": approx(cdf.probabilities)}
    assert found["histogram"] == {"edges": approx(edges), "counts": counts.tolist()}
    assert (s["mean"], s["median"], s["deviation"]) == approx((stats.tmean(x), np.median(x), stats.tstd(x)))
    assert (s["variation"], s["mode"]) == approx((stats.variation(x, ddof=1), stats.mode(x).mode))
    assert (x < s["q1"]).mean() <= 0.25 <= (x <= s["q1"]).mean()


def test_the_cdf_is_built_point_by_point():
    recording = run("describe", points([[3, 0], [1, 0], [3, 1], [2, 5]]))
    steps = [i for i, state in enumerate(recording.states) if state.phase == "ecdf"]
    tips = [next(m for m in recording.frame(i).plots["ecdf"].marks if m.key == "stairs").lines[0][-1] for i in steps]
    assert np.array(tips[:3]).tolist() == [[1, 0.25], [2, 0.5], [3, 0.75]] and tips[3][1] == 1


def test_types_are_guessed_and_gaps_counted():
    columns = final("describe")["columns"]
    assert [(c["scale"], c["missing"]) for c in columns] == [
        ("nominal", 0),
        ("ordinal", 1),
        ("interval", 2),
        ("ratio", 1),
    ]


@pytest.mark.parametrize(
    ("scale", "has", "lacks"),
    [("nominal", "mode", "median"), ("ordinal", "median", "mean"), ("interval", "mean", "variation")],
)
def test_a_type_allows_only_its_own_statistics(scale, has, lacks):
    summary = final("describe", column="hires", scale=scale)["summary"]
    assert has in summary and lacks not in summary


@pytest.mark.parametrize("order", ["rain, overcast, sunny", "Rain<Overcast<Sunny", "rain，overcast、sunny"])
def test_the_user_orders_the_words(order):
    found = final("describe", built_in("weather"), column="outlook", scale="ordinal", order=order)
    assert found["histogram"] == {"categories": ["rain", "overcast", "sunny"], "counts": [5, 4, 5]}
    assert found["summary"]["median"] == "overcast"


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"column": "nothing"}, "no column “nothing”"),
        ({"column": "b"}, "“b” is missing"),
        ({"column": "c", "scale": "ratio"}, "holds words"),
        ({"column": "c", "scale": "ordinal", "order": "u"}, "of “c”: v"),
    ],
)
def test_a_column_that_cannot_be_described_gets_a_message_and_a_remedy(values, cause):
    data = table("a,b,c\n1.5,,u\n2,,v\n7,,u\n")
    ending = run("describe", data, **values).ending
    assert cause in say(ending.message)
    assert run("describe", data, **{**values, **ending.remedies[0].values}).ending.name == "done"


def test_a_constant_column_has_no_spread():
    found = final("describe", points([[0.1, i] for i in range(7)]))
    assert (found["mean"], found["summary"]["deviation"], max(found["histogram"]["counts"])) == (0.1, 0, 7)


def test_description_presets_show_what_they_claim():
    plain, ordinal, disguised = final("describe"), *(final("describe", preset=p) for p in ("ordinal", "disguised"))
    assert ordinal["ecdf"]["values"] == ["low", "medium", "high"] and "mean" not in ordinal["summary"]
    assert disguised["missing"] == 0
    assert plain["mean"] - disguised["mean"] > 5 * abs(plain["median"] - disguised["median"])
    codes, bins = final("describe", preset="codes"), final("describe", preset="bins")
    assert codes["columns"][0]["scale"] == "ratio" and codes["mean"] not in codes["ecdf"]["values"]
    assert bins["histogram"]["counts"] == [60, 60]
    assert np.abs(np.array(bins["ecdf"]["values"]) - bins["mean"]).min() > 5
