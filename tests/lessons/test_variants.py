"""Forms of a method that a setting turns on, each against an answer that was found another way."""

from itertools import product
from math import log2

import numpy as np
import pytest
from minisom import MiniSom
from scipy.optimize import approx_fprime
from scipy.special import log_softmax
from scipy.stats import entropy
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from mllab import catalogue
from mllab.data.builtin import TABLES
from mllab.data.dataset import Column, Dataset
from mllab.data.generators import Recipe
from mllab.lessons.clustering.som.algorithm import lattice, mexican_hat
from mllab.lessons.language.word2vec.algorithm import ABSENT, PlainSoftmax
from mllab.maths.trees.replication import repeated
from mllab.scene.frame import PLANE
from tests.helpers import final, noisy_classes, run, said, table


def test_description_length_stops_where_a_count_of_bits_says_so():
    data = noisy_classes(4, 200)
    cuts = run("pruning", data, method="mdl").states[1:-1]
    assert {cut.phase for cut in cuts} == {"keep", "prune"}
    for cut in cuts:
        node = cut.tree.at(cut.path)
        leaf, *branches = (log2(3) + n.weight * entropy(n.counts, base=2) for n in (node, *node.children))
        split = log2(2 * (node.weight - 1)) + sum(branches)
        assert (cut.as_leaf, cut.as_is) == pytest.approx((leaf, split))
        assert (cut.phase == "keep") == (split < leaf)


def test_description_length_gives_a_small_tree_that_tests_no_worse():
    recording = run("pruning", preset="mdl")
    full, small = recording.measures[0], recording.measures[-1]
    assert small["leaves"] < full["leaves"] / 4 and small["test_accuracy"] >= full["test_accuracy"]


@pytest.mark.parametrize(("m", "n", "nominal"), [(3, 5, True), (2, 5, False), (4, 6, True)])
def test_an_m_of_n_concept_takes_one_test_even_beside_an_idle_column(m, n, nominal):
    bits = np.array(list(product((0.0, 1.0), repeat=n + 1)))
    y = bits[:, :n].sum(axis=1) >= m
    columns = [Column(f"a{i}", bits[:, i], ("f", "t") if nominal else None) for i in range(n + 1)]
    data = Dataset("votes", (*columns, Column("y", y.astype(float), ("no", "yes"))), tuple(range(n + 1)), n + 1)
    counted, plain = final("cart", data, m_of_n=True), final("cart", data)
    assert counted["leaves"] == 2 and counted["train_accuracy"] == 1
    assert counted["tree"]["root"] in (f"{m}-of-{n}", f"{n - m + 1}-of-{n}")
    assert plain["leaves"] >= 15


@pytest.mark.parametrize("lesson", ["cart", "rules"])
def test_the_repeated_subtree_is_named_and_the_remedy_removes_it(lesson):
    at, size = (-1, "leaves") if lesson == "cart" else (0, "rules")
    many, one = run(lesson, preset="repeated"), run(lesson, preset="m-of-n")
    assert "on ache is repeated in 2 places" in said(many, at % len(many.states))
    assert "repeated" not in said(one, at % len(one.states))
    assert one.measures[-1][size] <= 2 < many.measures[-1][size] and one.measures[-1]["train_accuracy"] == 1


def test_subtrees_with_one_test_but_other_answers_are_no_copies():
    xor = table("a,b,y\nf,f,no\nf,t,yes\nt,f,yes\nt,t,no\n")
    assert repeated(run("cart", xor).states[-1].tree) == []


def test_an_m_of_n_tree_on_points_shades_its_regions():
    recording = run("cart", Recipe("diagonal", 80, 0.0).make(), m_of_n=True)
    assert recording.result()["tree"]["root"].endswith("-of-2")
    assert "classes" in {mark.key for mark in recording.frame(len(recording.states) - 1).plots[PLANE].marks}


@pytest.mark.parametrize(
    ("guess", "no", "yes"), [("overall", 4 / 14, 4 / 14), ("class", 5 / 14, 9 / 14), ("typed", 0.25, 0.25)]
)
def test_the_m_estimate_blends_counts_with_its_own_prior(guess, no, yes):
    joint = final("naive-bayes", TABLES["weather"].make(), m=3, guess=guess, p=0.25, case="overcast,?,?,?")["joint"]
    assert joint == pytest.approx({"no": 5 / 14 * (0 + 3 * no) / 8, "yes": 9 / 14 * (4 + 3 * yes) / 12})


def test_a_large_m_makes_the_classes_look_alike():
    posterior = final("naive-bayes", preset="guess", m=1000)["posterior"]
    assert posterior["yes"] == pytest.approx(9 / 14, abs=0.01)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_the_primal_falls_to_meet_the_dual_and_changes_no_answer(kernel):
    data = noisy_classes(3, 70, 2)
    recording, y = run("svm", data, primal=True, kernel=kernel, C=2), 2 * data.labels - 1
    assert [state.phase for state in recording.states[:3]] == ["primal", "lagrangian", "start"]
    model = SVC(C=2, kernel=kernel, tol=1e-6).fit(data.xy, y)
    f = model.decision_function(data.xy)
    best = model.dual_coef_[0] @ (f - model.intercept_)[model.support_] / 2 + 2 * np.maximum(1 - y * f, 0).sum()
    costs = [m["primal_objective"] for m in recording.measures]
    assert min(costs) >= best - 1e-4 and costs[0] > costs[-1] == pytest.approx(best, rel=1e-3)
    assert recording.result() == run("svm", data, kernel=kernel, C=2).result()
    tried = recording.states[0]
    first_f = tried.problem.y - tried.now.wanted + tried.machine.bias
    assert [first_f[tried.problem.y == side].mean() for side in (1, -1)] == pytest.approx([1, -1])


def test_the_hard_picture_has_the_likeliest_component_and_rings_the_doubtful():
    recording = run("gmm", preset="hard")
    plots = recording.frame(len(recording.states) - 1).plots
    soft, hard = plots[PLANE].marks[0].blend / 255, {mark.key: mark for mark in plots["hard"].marks}
    assert hard["given"].colour.tolist() == recording.result()["labels"] == soft.argmax(axis=1).tolist()
    assert 3 <= len(hard["doubtful"].xy) == pytest.approx((soft.max(axis=1) < 0.8).sum(), abs=1)


def test_the_full_mexican_hat_is_minisoms():
    theirs = MiniSom(5, 6, 2, neighborhood_function="mexican_hat").neighborhood((1, 4), 1.7)
    np.testing.assert_allclose(mexican_hat(lattice(5, 6)[10], 1.7, 1), theirs.ravel(), atol=1e-12)


def test_some_inhibition_spreads_the_map_sooner_and_too_much_bursts_it():
    hat, bell = (run("som", preset="hat", iterations=1000, inhibition=x).measures for x in (0.4, 0))
    assert hat[len(hat) // 2]["quantisation_error"] < 0.9 * bell[len(bell) // 2]["quantisation_error"]
    assert run("som", preset="burst").ending.name == "diverged"


def test_the_plain_softmax_has_the_loss_and_gradient_of_its_formula():
    net, X = PlainSoftmax(6, 3), np.array([[2, 0, 5, ABSENT], [4, 1, 1, 3]])
    theta = net.random_weights(np.random.default_rng(0))

    def loss(theta):
        V, U = theta.reshape(2, 6, 3)
        return -(log_softmax(U @ V[[0, 5]].mean(axis=0))[2] + log_softmax(U @ V[[1, 1, 3]].mean(axis=0))[4]) / 2

    found, gradient = net.backward(theta, X, None)
    assert found == pytest.approx(loss(theta))
    np.testing.assert_allclose(gradient, approx_fprime(theta, loss, 1e-7), atol=1e-5)


def test_the_plain_softmax_moves_every_output_vector_and_learns():
    recording = run("word2vec", preset="softmax", epochs=15)
    update, words = recording.states[2], recording.measures[-1]["words"]
    assert (update.theta != update.old).reshape(2, int(words), -1)[1].all()
    assert recording.measures[-1]["loss"] < 0.6 * np.log(words)


def test_the_criteria_are_scikit_learns_on_the_same_spoiled_rows():
    xy, y = noisy_classes(5, 90).xy, noisy_classes(5, 90).labels
    data = table("x,z,class\n" + "".join(f"{a},{b},{10 * c + 5}\n" for (a, b), c in zip(xy, y, strict=True)))
    recording = run("validation", data, judge=True, method="holdout", classifier="knn", settings="k=1")
    robust, adapt, *_, done = recording.states[-5:]
    train, test = done.split
    assert np.flatnonzero(robust.labels != y).size == np.ceil(0.2 * len(train)) and (robust.labels == y)[test].all()
    assert set(adapt.split.train) < set(train) and len(adapt.split.train) == np.ceil(len(train) / 4)
    for name, rows, labels in (("noisy", train, robust.labels), ("scarce", adapt.split.train, y)):
        theirs = KNeighborsClassifier(1).fit(xy[rows], labels[rows]).score(xy[test], y[test])
        assert recording.measures[-1][f"{name}_accuracy"] == pytest.approx(theirs)
    assert (recording.measures[-1]["numbers_stored"], recording.measures[-1]["numbers_read"]) == (3 * len(train), 3)
    assert recording.result() == run("validation", data, method="holdout", classifier="knn", settings="k=1").result()


def test_one_neighbour_is_accurate_but_neither_robust_nor_small():
    knn, bayes = (
        final("validation", preset="judge"),
        final("validation", preset="judge", classifier="naive-bayes", settings=""),
    )
    assert knn["accuracy"] > bayes["accuracy"] and knn["noisy_accuracy"] < bayes["noisy_accuracy"]
    assert bayes["numbers_stored"] == 2 * (1 + 2 * 2) and knn["numbers_stored"] == 128 * 3


def test_a_stump_is_four_numbers_and_an_answer_reads_three():
    found = final("validation", judge=True, method="holdout", settings="max_depth=1")
    assert (found["numbers_stored"], found["numbers_read"]) == pytest.approx((4, 3))


@pytest.mark.parametrize("classifier", [entry.id for entry in catalogue.ENTRIES if entry.classifier])
def test_every_classifier_can_be_judged(classifier):
    found = final("validation", noisy_classes(1, 48, 2), judge=True, method="holdout", classifier=classifier)
    assert 1 <= found["numbers_read"] <= found["numbers_stored"] + 1e-9
