import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime
from sklearn.neural_network import MLPClassifier

from mllab.data.generators import Recipe
from mllab.lessons.neural.mlp.algorithm import Network
from mllab.maths.activations import ACTIVATIONS, LOSSES
from tests.helpers import final, noisy_classes, run, seeds


@given(
    seeds, st.lists(st.integers(1, 4), max_size=3), st.sampled_from(list(ACTIVATIONS)), st.sampled_from(list(LOSSES))
)
def test_gradients_equal_finite_differences(seed, hidden, activation, loss):
    rng, net = np.random.default_rng(seed), Network((2, *hidden, 3), ACTIVATIONS[activation], LOSSES[loss], 0.01, 0.02)
    theta, X, y = net.random_weights(rng), rng.normal(size=(7, 2)), rng.integers(3, size=7)

    def objective(theta):
        return net.backward(theta, X, y)[0] + net.is_weight @ (0.01 * np.abs(theta) + 0.01 * theta**2)

    assert net.backward(theta, X, y)[1] == pytest.approx(approx_fprime(theta, objective, 1e-7), abs=1e-4)


@pytest.mark.parametrize("optimiser", ["sgd", "momentum", "adam"])
def test_training_follows_scikit_learn_from_the_same_weights(optimiser):
    data = noisy_classes(0)
    recording = run("mlp", data, layers="4", optimiser=optimiser, rate=0.05, batch=60, epochs=20, standardise=False)
    start, end = (recording.lesson.net.layers(recording.states[i].theta) for i in (0, -1))
    theirs = MLPClassifier((4,), "tanh", alpha=0, learning_rate_init=0.05, nesterovs_momentum=False)
    theirs.set_params(solver="adam" if optimiser == "adam" else "sgd", momentum=0.9 * (optimiser == "momentum"))
    theirs.partial_fit(data.xy, data.labels, classes=[0, 1, 2])
    del theirs._optimizer  # that call only made its arrays
    theirs.coefs_, theirs.intercepts_ = ([layer[i].copy() for layer in start] for i in (0, 1))
    for _ in range(20):
        theirs.partial_fit(data.xy, data.labels, classes=[0, 1, 2])
    assert end[0][0] == pytest.approx(theirs.coefs_[0], abs=1e-3)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.slow
def test_it_solves_two_spirals(seed):
    assert final("mlp", Recipe("spirals", 600, seed=seed).make(), seed=seed, holdout=0.3)["test_accuracy"] >= 0.97


def test_penalties_shrink_the_weights():
    free, l1, l2 = (np.abs(run("mlp", penalty=kind, strength=0.01).states[-1].theta) for kind in ("none", "l1", "l2"))
    assert l2.mean() < free.mean() / 2
    assert (l1 < 0.02).mean() > 0.5 > (free < 0.02).mean()


def test_presets():
    assert final("mlp", preset="xor")["train_accuracy"] == 1
    assert final("mlp", preset="linear")["train_accuracy"] < 0.7
    overfit = run("mlp", preset="overfit").measures
    assert overfit[-1]["test_loss"] > 1.5 * min(m["test_loss"] for m in overfit)
    assert overfit[-1]["train_loss"] < 0.05
    exploded = run("mlp", preset="explode")
    assert exploded.ending.name == "diverged"
    assert exploded.ending.remedies[0].values == {"rate": 1}
    assert all(np.isfinite(state.theta).all() for state in exploded.states)
