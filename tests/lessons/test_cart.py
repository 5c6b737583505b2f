from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.tree import DecisionTreeClassifier

from mllab.data.builtin import built_in
from mllab.data.generators import Recipe
from mllab.lessons.classification.trees.diagram import Diagram
from mllab.lessons.classification.trees.layout import fold_name
from mllab.lessons.classification.trees.regions import regions
from mllab.maths.trees.nodes import Cases, classify, route
from mllab.scene.frame import Port, View
from mllab.text import say
from tests.helpers import all_columns, final, noisy_classes, points, run, seeds, table


@given(seeds, st.sampled_from(["gini", "entropy"]), st.integers(1, 5))
def test_every_split_is_as_good_as_scikit_learns(seed, criterion, min_leaf):
    """Ties may be broken differently, so each node is compared on its own rows."""
    data = noisy_classes(seed, 40)
    tree = run("cart", data, criterion=criterion, min_leaf=min_leaf).states[-1].tree
    for _, node, (rows, _) in route(tree, data.xy, Cases.all(40)):
        stump = DecisionTreeClassifier(criterion=criterion, max_depth=1, min_samples_leaf=min_leaf)
        theirs = stump.fit(data.xy[rows], data.labels[rows]).tree_
        assert bool(node.children) == (theirs.node_count > 1)
        if node.children:
            p = [child.output[child.output > 0] for child in node.children]
            impurities = [1 - q @ q if criterion == "gini" else -q @ np.log2(q) for q in p]
            after = np.dot(impurities, [child.weight for child in node.children])
            assert after == pytest.approx(theirs.impurity[1:] @ theirs.n_node_samples[1:])


def test_iris_as_scikit_learn_grows_it():
    data = all_columns(built_in("iris"))
    X = np.column_stack([column.values for column in data.columns[:4]])
    for depth in (2, 3, 0):
        ours = final("cart", data, max_depth=depth)
        theirs = DecisionTreeClassifier(max_depth=depth or None, random_state=0).fit(X, data.labels)
        assert ours["predictions"] == [data.classes[c] for c in theirs.predict(X)]
        assert (ours["tree"]["leaves"], ours["tree"]["size"]) == (theirs.get_n_leaves(), theirs.tree_.node_count)


def test_xor_is_solved_though_its_first_split_gains_nothing():
    xor = points([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0])
    assert final("cart", xor)["train_accuracy"] == 1
    assert final("cart", xor, min_gain=0.01)["leaves"] == 1


@given(seeds, st.sampled_from([(4, 3), (6, 3), (13, 2)]))
def test_the_best_subset_is_found(seed, shape):
    rng, (levels, classes) = np.random.default_rng(seed), shape
    a, y = np.arange(52) % levels, rng.integers(classes, size=52)

    def mixed(side):
        return side.sum() * (1 - ((np.bincount(y[side]) / side.sum()) ** 2).sum())

    sides = (np.isin(a, group) for size in range(1, levels // 2 + 1) for group in combinations(range(levels), size))
    data = table("a,class\n" + "".join(f"v{v},c{c}\n" for v, c in zip(a, y, strict=True)))
    left = run("cart", data, max_depth=1).states[-1].tree.test.branch(a[:, None] * 1.0, np.arange(52)) == 0
    assert mixed(left) + mixed(~left) == pytest.approx(min(mixed(side) + mixed(~side) for side in sides))


def test_a_missing_value_follows_the_surrogate():
    rows = [f"{i},{-i if i != 3 else -15},{'pq'[i >= 10]}" for i in range(24)]
    recording = run("cart", table("\n".join(["a,b,class", *rows, "?,-1,", "?,-20,", "?,?,"])))
    assert recording.result()["tree"]["root"] == "a"
    assert recording.result()["predictions"][-3:] == ["p", "q", "q"]


def test_the_numbers_on_screen_can_be_checked_by_hand():
    recording = run("cart", preset="weather")
    assert "0.459" in recording.explain(0).filled[0]  # 1 - (9/14)² - (5/14)²
    assert "outlook = overcast lowers the impurity most, by 0.102" in say(recording.explain(1).caption)


@given(seeds)
def test_regions_are_where_the_tree_predicts_their_class(seed):
    recording = run("cart", noisy_classes(seed))
    tree, box = recording.states[-1].tree, recording.lesson.job.bounds.corners().tolist()
    leaves = [
        (node, polygon) for _, node, polygon in regions(tree, box, recording.lesson.job.projection) if not node.children
    ]
    centres = np.array([np.mean(polygon, axis=0) for _, polygon in leaves])
    assert classify(tree, centres).tolist() == [node.label for node, _ in leaves]


def test_a_large_tree_folds_to_fit_and_opens_on_request():
    recording = run("cart", Recipe("moons", 3000, 1.0).make())
    tree, words, ports = recording.states[-1].tree, recording.lesson.words, {"tree": Port(460, 500)}
    folded = Diagram(tree, words, View(ports))
    assert tree.size > 200 > 60 > len(folded.paths)
    assert folded.layout.right - folded.layout.left <= 460
    closed = next(p for p in folded.paths if tree.at(p).children and p not in folded.layout.opened)
    assert (*closed, 0) in Diagram(tree, words, View(ports, folds=((fold_name(closed), True),))).paths
    assert Diagram(tree, words, View(ports, folds=(("", False),))).paths == [()]


def test_a_tree_too_deep_to_finish_says_so():
    assert run("cart", points([[i, 0] for i in range(400)], [0, 1] * 200)).ending.name == "limit"


def test_presets():
    assert final("cart", preset="staircase")["leaves"] >= 10
    full, small = final("cart", preset="overfit"), final("cart", preset="overfit", max_depth=4)
    assert full["train_accuracy"] == 1
    assert full["test_accuracy"] < small["test_accuracy"] - 0.02
    assert sorted(run("cart", preset="weather").states[-1].tree.test.of_level) == [0, 1, 1]
