import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from mllab.data.builtin import built_in
from mllab.data.generators import Recipe, hill
from mllab.lessons.classification.pruning.algorithm import pessimistic, reduced_error
from mllab.lessons.classification.rules.algorithm import firing
from mllab.maths.trees.nodes import Node, classify
from mllab.maths.trees.pruning import pessimistic_errors
from mllab.maths.trees.tests import Intervals, Levels
from mllab.text import say
from tests.helpers import (
    REFERENCE,
    all_columns,
    final,
    noisy_classes,
    points,
    reference,
    reference_data,
    run,
    said,
    seeds,
    table,
)

VARIANTS = {"j48": ("c45", {}), "j48u": ("c45", {"prune": False}), "id3": ("id3", {})}


def printed(node, job, depth=0):
    """The branches in Weka's order and spelling, without the leaves' labels."""
    for b, child in enumerate(node.children):
        a = node.test.attribute
        outcome = f"= {job.levels[a][b]}" if job.levels[a] else f"{'>' if b else '<='} {node.test.thresholds[0]:g}"
        yield depth, f"{job.names[a]} {outcome}"
        yield from printed(child, job, depth + 1)


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("record", reference("tables"))
def test_trees_equal_wekas_node_for_node(record, variant):
    if record[f"{variant}_tree"] is None:
        pytest.skip("Weka's Id3 cannot run on this table")
    lesson, values = VARIANTS[variant]
    recording = run(lesson, all_columns(reference_data(record)), **values)
    lines = [
        line for line in (REFERENCE / record[f"{variant}_tree"]).read_text().splitlines() if re.search(" [<>=]+ ", line)
    ]
    theirs = [(line.count("|"), line.lstrip("| ").split(":")[0]) for line in lines]
    assert list(printed(recording.states[-1].tree, recording.lesson.job)) == theirs
    assert recording.result()["tree"]["leaves"] == record[f"{variant}_leaves"]
    assert recording.measures[-1]["train_accuracy"] == pytest.approx(record[f"{variant}_accuracy"], abs=1e-6)


def test_id3_works_the_textbook_example():
    recording = run("id3")
    rows = {row.cells[0]: row.cells[1:] for row in recording.explain(1).table.rows}
    assert rows["outlook"][1] == pytest.approx(0.247, abs=5e-4)
    assert rows["windy"][0] == pytest.approx(0.892, abs=5e-4)
    assert recording.result()["tree"] == {"root": "outlook", "leaves": 5, "size": 8, "threshold": None}
    split = run("id3", table("a,class\n" + "p,y\n" * 6 + "p,n\n" * 2 + "q,y\nq,n\n" * 3)).explain(2)
    assert [row.cells[-1] for row in split.table.rows] == pytest.approx([0.811, 1], abs=5e-4)
    assert "0.892" in [shown for _, shown in split.work]


def test_mantaras_distance_of_outlook():
    # The joint entropy of outlook and play, from the cells 3, 2, 4, 2 and 3, is 2.271.
    assert run("id3", measure="mantaras").explain(1).table.rows[0].cells[3] == pytest.approx(
        1 - 0.2467 / 2.271, abs=1e-3
    )


@pytest.mark.parametrize("lesson", ["id3", "c45", "cart", "naive-bayes", "rules", "random-forest"])
def test_an_unseen_nominal_value_still_gets_an_answer(lesson):
    found = final(lesson, table("a,class\n" + "p,y\n" * 8 + "q,n\n" * 4 + "new,\n"))["predictions"]
    assert (found[0], found[8], found[-1]) == ("y", "n", "y")


def test_c45_on_the_textbook_tables():
    recording = run("c45")
    assert recording.explain(1).table.rows[0].cells[2:] == pytest.approx([1.577, 0.156], abs=5e-4)
    iris = final("c45", all_columns(built_in("iris")))
    assert (iris["tree"]["threshold"], iris["leaves"], iris["train_accuracy"]) == (0.6, 5, 0.98)


@pytest.mark.parametrize(("n", "errors"), [(6, 0), (1, 0), (16, 1), (200, 30)])
def test_the_pessimistic_rate_is_the_binomial_limit(n, errors):
    assert binom.cdf(errors, n, pessimistic_errors(n, errors, 0.25) / n) == pytest.approx(0.25, abs=0.02)


@given(seeds)
def test_fractional_rows_add_up(seed):
    rng, data = np.random.default_rng(seed), noisy_classes(seed, 120)
    tree = run("c45", points(np.where(rng.random((120, 2)) < 0.2, np.nan, data.xy), data.labels)).states[-1].tree
    for _, node in tree.walk():
        assert not node.children or sum(child.counts for child in node.children) == pytest.approx(node.counts)


def test_id3_and_c45_presets():
    assert final("id3", preset="id")["tree"]["root"] == final("c45", preset="id")["tree"]["root"] == "day"
    assert final("c45", preset="id", min_leaf=2)["tree"]["root"] == "outlook"
    binned = run("id3", preset="bins")
    assert "4 equal bins" in say(binned.frame(0).notes[0])
    assert binned.measures[-1]["train_accuracy"] < final("c45", binned.experiment.data)["train_accuracy"]
    assert any(node.weight % 1 for _, node in run("c45", preset="missing").states[-1].tree.walk())
    assert final("c45", preset="noise")["leaves"] < final("c45", preset="noise", prune=False)["leaves"]


@given(seeds, st.integers(1, 5), st.booleans())
def test_regression_trees_equal_scikit_learns(seed, depth, tiles):
    data = hill(40 + seed % 50) if tiles else Recipe("sine", 60, seed=seed).make()
    X, y = (data.xy, data.columns[2].values) if tiles else (data.xy[:, :1], data.xy[:, 1])
    theirs = DecisionTreeRegressor(max_depth=depth, min_samples_leaf=3).fit(X, y)
    assert final("regression-tree", data, max_depth=depth, min_leaf=3)["predictions"] == pytest.approx(
        theirs.predict(X)
    )


def test_regression_tree_presets():
    assert final("regression-tree", preset="tiles")["r2"] > 0.85
    noise = final("regression-tree", preset="noise")
    assert (
        noise["train_mse"] == 0
        and noise["test_mse"] > final("regression-tree", preset="noise", max_depth=4)["test_mse"]
    )


@pytest.mark.parametrize("seed", range(5))
def test_the_pruning_path_is_scikit_learns(seed):
    """With one informative column, no tie between columns can make the two trees differ."""
    noisy = noisy_classes(seed, 70, 2)
    data = points(noisy.xy * (1, 0), noisy.labels)
    theirs = DecisionTreeClassifier().cost_complexity_pruning_path(data.xy, data.labels).ccp_alphas[1:]
    ours = final("pruning", data, method="cost-complexity", alpha=0.021)
    assert np.unique(np.round(ours["alphas"], 10)) == pytest.approx(np.unique(theirs.round(10)))
    assert ours["leaves"] == DecisionTreeClassifier(ccp_alpha=0.021).fit(data.xy, data.labels).get_n_leaves()


def leaf(*counts):
    return Node(sum(counts), np.divide(counts, sum(counts)), sum(counts) - max(counts))


def outcome(pruning):
    cuts = []
    try:
        while True:
            cuts.append(next(pruning))
    except StopIteration as end:
        return cuts, end.value


def test_worked_prunings():
    # 10 errors as a leaf against 9 with four leaves: 10.5 ≤ 11 + √(11 × 19 / 30).
    tree = leaf(20, 10).split(Levels(0, (0, 1, 2, 3)), (leaf(8, 4), leaf(3, 4), leaf(4, 1), leaf(5, 1)))
    (cut,), pruned = outcome(pessimistic(tree))
    assert (cut.as_leaf, cut.as_is, cut.other, pruned.leaves) == (10.5, 11, pytest.approx(2.64, abs=0.005), 1)
    stump = leaf(6, 4).split(Intervals(0, (0.0,)), (leaf(5, 1), leaf(1, 3)))
    for labels, leaves in (([0, 1, 1], 2), ([0, 0, 1], 1)):
        assert outcome(reduced_error(stump, np.array([[-1.0], [1], [1]]), np.array(labels)))[1].leaves == leaves


def test_pruning_presets():
    path = run("pruning", preset="path").measures
    assert path[-1]["test_error"] < path[0]["test_error"] and path[-1]["leaves"] < path[0]["leaves"] / 3
    assert final("pruning", preset="xor")["leaves"] == 1
    assert final("pruning", preset="xor", method="pessimistic")["train_accuracy"] > 0.97


@given(seeds)
def test_unsimplified_rules_equal_the_tree(seed):
    recording = run("rules", noisy_classes(seed), simplify=False)
    anywhere = np.random.default_rng(seed).normal(0, 2, (200, 2))
    assert (recording.lesson.predict(recording.states[-1], anywhere) == classify(recording.lesson.tree, anywhere)).all()


def test_rules_presets():
    assert (
        final("rules", preset="weather")["conditions"] < final("rules", preset="weather", simplify=False)["conditions"]
    )
    recording = run("rules", preset="overlap")
    rules, job = recording.states[-1].rules, recording.lesson.job
    fired = firing(rules, job.X)
    assert (
        max(rule.wrong / rule.covered - (job.y[fired == i] != rule.label).mean() for i, rule in enumerate(rules)) > 0.05
    )


@pytest.mark.parametrize("seed", range(6))
def test_an_oblique_tree_needs_one_split_for_a_slanted_border(seed):
    rng = np.random.default_rng(seed)
    xy = rng.uniform(-4, 4, (300, 2))
    assert final("oblique-tree", points(xy, xy @ rng.normal(size=2) > 0.3), seed=seed)["leaves"] == 2


def test_oblique_presets():
    found = final("oblique-tree", preset="diagonal")
    assert found["leaves"] == 2 and found["cart_leaves"] >= 10
    assert (
        final("oblique-tree", preset="stuck")["leaves"] > 2 == final("oblique-tree", preset="stuck", jumps=40)["leaves"]
    )


def test_the_forest_is_as_accurate_as_scikit_learns():
    recording = run("random-forest", Recipe("moons", 1200, 1.0, seed=7).make(), holdout=0.7, trees=60)
    job, ours = recording.lesson.job, recording.measures[-1]
    theirs = RandomForestClassifier(60, oob_score=True, random_state=0).fit(job.X, job.y)
    assert ours["test_accuracy"] == pytest.approx(theirs.score(job.test.X, job.test.y), abs=0.02)
    assert 1 - ours["oob_error"] == pytest.approx(theirs.oob_score_, abs=0.03)


def test_forest_presets():
    smooth, clones = final("random-forest", preset="smooth"), final("random-forest", preset="clones")
    single = final("cart", preset="overfit")["test_accuracy"]  # the same rows
    assert smooth["test_accuracy"] > single + 0.03 > clones["test_accuracy"]
    assert smooth["oob_error"] == pytest.approx(smooth["test_error"], abs=0.03)


def test_c45_shows_what_it_takes_off_a_numeric_gain():
    recording = run("c45", all_columns(built_in("iris")))
    assert ("1.585 - 0.6667 - (log2(20) / 150)", "0.889") in recording.explain(1).work
    assert "off the gain" in said(recording, 1) and "off the gain" not in said(run("c45"), 1)


def test_pessimistic_pruning_keeps_its_half_error():
    recording = run("pruning", method="pessimistic")
    assert "a leaf makes 120.5" in said(recording, 1) and "120+0.5=120.5" in said(recording, 1)
    assert recording.explain(1).table.rows[0].cells[-1] == "120.5"


def test_a_nodes_counts_are_explained_with_their_classes_quoted():
    caption = said(run("c45", table("a,class\n" + "p,0\n" * 5 + "q,1\n" * 3)), 0)
    assert "5 of class “0”, 3 of class “1”" in caption and "how many it gets wrong" in caption
