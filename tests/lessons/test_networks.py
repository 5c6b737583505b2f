from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from scipy.signal import convolve2d, correlate2d
from scipy.special import expit, softmax
from sklearn.datasets import load_digits

from mllab.data.generators import Recipe
from mllab.lessonkit.pacing import Stretch
from mllab.lessons.neural.cnn_architectures.algorithm import run_block
from mllab.lessons.neural.convolution.algorithm import operands
from mllab.lessons.neural.digits import handwritten
from mllab.runs.recorder import Recording
from mllab.scene.frame import View
from mllab.text import say
from tests.helpers import experiment, final, noisy_classes, points, run, seeds
from tests.lessons.calculator import check_arithmetic
from tests.lessons.test_conformance import some_steps
from tests.lessons.test_contract import check_step

STROKES = [
    "50,10 30,25 27,60 42,88 62,82 72,50 65,18 50,10",
    "50,10 50,90",
    "28,26 38,12 56,10 68,22 64,42 30,86 74,86",
    "28,16 55,10 68,26 46,46 70,62 62,84 28,86",
    "50,10 24,60 78,60;62,30 60,92",
    "72,12 34,12 30,46 58,42 72,62 58,86 28,84",
    "62,10 36,36 28,68 44,88 68,78 66,54 32,58",
    "25,12 78,12 45,90",
    "50,48 30,28 50,10 70,28 50,48 28,70 50,90 72,70 50,48",
    "68,30 52,10 30,22 36,46 68,36 66,70 40,90",
]


@given(seeds)
def test_the_perceptron_converges_on_separable_points(seed):
    rng = np.random.default_rng(seed)
    xy, angle = rng.uniform(-3, 3, (60, 2)), rng.uniform(0, 7)
    side = xy @ (np.cos(angle), np.sin(angle)) - rng.uniform(-1, 1)
    data = points(xy[np.abs(side) > 0.3], side[np.abs(side) > 0.3] > 0)
    recording = run("perceptron", data, seed=seed, epochs=300, activation=("step", "sign")[seed % 2])
    ((*w, b),) = recording.result()["weights"]
    assert recording.ending.name == "converged"
    assert ((data.xy @ w + b > 0) == data.labels).all()


def test_a_perceptron_update_adds_the_point():
    recording = run("perceptron", activation="sign", rate=0.25)
    mistake, update = recording.states[1:3]
    x, label = recording.lesson.job.X[update.row], recording.lesson.job.y[update.row]
    assert update.W[0] - mistake.W[0] == pytest.approx(0.5 * (2 * label - 1) * np.append(x, 1))


def test_the_perceptron_takes_many_classes_and_its_presets_hold():
    for network in ("single", "convex", "any"):
        assert final("perceptron", Recipe("blobs", 80, 0.1).make(), network=network)["train_accuracy"] == 1
    xor = run("perceptron", preset="xor")
    assert xor.ending.name == "limit"
    assert all(state.mistakes for state in xor.states[1:])
    assert final("perceptron", preset="convex")["train_accuracy"] == 1
    assert final("perceptron", preset="moon")["train_accuracy"] < 0.95
    assert final("perceptron", preset="any")["train_accuracy"] == 1


def test_fences_are_a_network_of_step_units():
    recording = run("perceptron", Recipe("spirals", 200, 0.1).make(), network="any", regions=20)
    lesson, fences = recording.lesson, recording.states[-1].fences
    X = (lesson.job.X - lesson.offset) / lesson.scale
    ands = [(X @ f.W[:, :2].T + f.W[:, 2] > 0).sum(axis=1) - len(f.W) + 0.5 > 0 for f in fences]
    assert ((np.sum(ands, axis=0) - 0.5 > 0) == (lesson.job.y == fences[0].label)).all()


@pytest.mark.parametrize("z", [-2.5, 0.3, 4])
def test_activations_equal_scipy_and_their_gradients_finite_differences(z):
    found = final("activations", z=z, weight=1.3, depth=4, scores="3,-1,0.5", temperature=0.7)
    functions = {"sigmoid": expit, "tanh": np.tanh, "relu": lambda v: max(v, 0)}
    assert found["softmax"] == pytest.approx(softmax(np.array([3, -1, 0.5]) / 0.7))
    assert (found["outputs"]["step"], found["slopes"]["step"]) == (z > 0, 0)
    for name, g in functions.items():
        low, high = (g(1.3 * g(1.3 * g(1.3 * g(z + step)))) for step in (-1e-6, 1e-6))
        assert found["outputs"][name] == pytest.approx(g(z))
        assert found["slopes"][name] == pytest.approx((g(z + 1e-6) - g(z - 1e-6)) / 2e-6, abs=1e-8)
        assert found["gradients"][name][-1] == pytest.approx((high - low) / 2e-6, abs=1e-8)


def test_activations_presets():
    saturated = final("activations", preset="saturated")
    assert max(saturated["sigmoid"], saturated["tanh"]) < 1e-6 < 1000 < saturated["relu"]
    assert final("activations", preset="dead")["relu"] == 0
    assert final("activations", preset="cold")["largest"] > 0.999


def test_backpropagation_matches_a_pass_by_hand():
    h = expit([0.1 + 0.8 - 0.2, -0.2 + 0.3 + 0.45])
    y = expit(-0.3 - 0.7 * h[0] + 0.5 * h[1])
    delta = (y - 1) * y * (1 - y)
    deltas = np.array([-0.7, 0.5]) * delta * h * (1 - h)
    start = run("backprop", rate=0.5).states[0]
    assert start.numbers.loss == pytest.approx((y - 1) ** 2 / 2)
    assert start.numbers.gradient[0] == pytest.approx(np.outer(deltas, [1, 1, 0.5]))
    assert start.stepped[1][0] == pytest.approx([-0.3, -0.7, 0.5] - 0.5 * delta * np.array([1, *h]))


def test_backpropagation_visits_every_number_and_its_presets_hold():
    two = run("backprop", preset="two")
    phases = [state.phase for state in two.states]
    assert [phases.count(phase) for phase in ("forward", "delta", "gradient", "update")] == [4, 4, 12, 12]
    assert two.measures[-1]["loss"] < two.states[0].numbers.loss / 5
    first, second = final("backprop", preset="twins")["weights"][0]
    assert first == second != [0, 0.5, 0.5]
    assert final("backprop", preset="saturated")["loss"] > 0.49


def test_sizes_that_do_not_fit_are_named_and_mended():
    ending = run("backprop", input="1,2,3").ending
    assert "4" in say(ending.message)
    assert run("backprop", input="1,2,3", **ending.remedies[0].values).ending.name == "done"


def test_the_convolution_lesson_equals_scipy_both_ways():
    rng = np.random.default_rng(0)
    x, K = rng.integers(9, size=(6, 7)), rng.integers(-3, 4, size=(3, 2))
    found, y = final("convolution", image=x, kernel=K, pooling="none", bias=1), correlate2d(x, K, "valid") + 1
    assert found["output"] == y.tolist()
    assert found["input_gradient"] == convolve2d(y, K).tolist()
    assert found["kernel_gradient"] == correlate2d(x, y, "valid").tolist()


@pytest.mark.parametrize("values", [{}, {"stride": 2, "padding": 2}, {"kernel": "1,2;3,-4", "stride": 3, "padding": 1}])
def test_the_arithmetic_shown_for_each_cell_adds_up(values):
    recording = run("convolution", **values)
    p = recording.lesson.numbers
    for state in recording.states:
        if (grid := {"slide": p.y, "kernel": p.dK, "back": p.dx}.get(state.phase)) is not None:
            assert np.vdot(*operands(p, state, values.get("stride", 1))) == grid[state.row, state.column]


def test_convolution_presets_and_a_kernel_too_large():
    assert np.shape(final("convolution", preset="stride")["output"]) == (2, 2)
    assert not np.any(final("convolution", preset="blind")["output"])
    row = np.array(final("convolution", preset="digit")["output"][4])
    assert row.argmax() < row.argmin() and row.max() > 0 > row.min()
    ending = run("convolution", image="1,2;3,4").ending
    assert "(3×3) is larger" in say(ending.message)


def test_the_digits_are_the_published_ones():
    (X, y), theirs = handwritten(), load_digits()
    assert (theirs.images == 16 * X).all() and (y == theirs.target).all()


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in (1, 2))])
def test_the_cnn_reads_held_out_digits_and_drawn_ones(seed):
    recording = run("cnn", seed=seed)
    held, kept = ({picture.tobytes() for picture in part} for part in (recording.lesson.X_test, recording.lesson.X))
    assert not held & kept
    assert recording.measures[-1]["test_accuracy"] >= 0.97
    assert sum(final("cnn", seed=seed, drawing=strokes)["digit"] == digit for digit, strokes in enumerate(STROKES)) >= 8


@pytest.mark.slow
def test_cnn_presets():
    assert final("cnn", preset="drawn")["digit"] == 2
    assert max(final("cnn", preset="scribble")["probabilities"]) > 0.8
    few = final("cnn", preset="few")
    assert few["train_accuracy"] == 1 and few["test_accuracy"] < 0.85


def test_training_that_was_interrupted_goes_on_to_the_same_result():
    whole = run("rnn", seed=5).measures
    run("rnn", seed=6)
    begun = Recording(experiment("rnn", seed=5, sequence="abc")).finish(9)
    resumed = run("rnn", seed=5)
    assert resumed.measures == whole
    assert resumed.states[0].training is begun.states[0].training


@pytest.mark.parametrize(
    ("values", "count"),
    [
        ({"network": "lenet"}, 60_000),
        ({"network": "alexnet"}, 60_965_224),
        ({"network": "alexnet", "split": False}, 62_378_344),
        ({"network": "inception"}, 163_696),
        ({"network": "basic"}, 73_984),
        ({"network": "bottleneck"}, 70_400),
    ],
)
def test_parameter_counts_are_the_published_ones(values, count):
    assert final("cnn-architectures", **values)["parameters"] == count


def test_shapes_and_receptive_fields():
    lenet, alexnet = (final("cnn-architectures", network=name)["layers"] for name in ("lenet", "alexnet"))
    assert [layer["parameters"] for layer in lenet] == [0, 156, 12, 1516, 32, 48120, 10164, 0]
    assert [layer["field"] for layer in lenet[:6]] == [1, 5, 6, 14, 16, 32]
    assert [layer["side"] for layer in alexnet[:9]] == [227, 55, 27, 27, 13, 13, 13, 13, 6]
    assert alexnet[8]["field"] == 195
    assert final("cnn-architectures", preset="large")["parameters"] > 5e6
    assert final("cnn-architectures", preset="inception", reduce=False)["parameters"] > 2 * 163_696
    assert run("cnn-architectures", size=20).ending.name == "unsuitable"


@pytest.mark.parametrize("network", ["inception", "basic", "bottleneck"])
def test_blocks_run_to_the_shapes_that_were_worked_out(network):
    states = run("cnn-architectures", network=network).states[:-1]
    outputs = run_block(states, np.eye(states[0].side), np.random.default_rng(0))
    assert [output.shape[1:] for output in outputs] == [(s.side, s.side, s.channels) for s in states]


@pytest.mark.parametrize("seed", range(3))
def test_the_residual_network_trains_where_the_plain_one_stalls(seed):
    recording = run("resnet", seed=seed)
    assert recording.measures[-1]["train_accuracy"] > 0.97 > 0.7 > recording.measures[-1]["plain_train_accuracy"]
    assert np.array_equal(recording.states[0].theta, *recording.states[0].training.rivals)


def test_resnet_presets():
    assert final("resnet", preset="shallow")["plain_train_accuracy"] > 0.97
    assert run("resnet", preset="explode").ending.name == "diverged"


def test_the_rnn_learns_a_short_memory_and_its_presets_hold():
    found = final("rnn", sequence="D, d, A b　c a")
    assert found["test_accuracy"] > 0.99
    assert found["answer"] == found["target"] == "––ddab"
    assert final("rnn", preset="future")["test_accuracy"] < 0.35
    assert final("rnn", preset="both")["test_accuracy"] > 0.99
    long = run("rnn", preset="long")
    reach = long.lesson.result(long.states[0])["gradients"]
    assert long.measures[-1]["test_accuracy"] < 0.4 and reach[0] < reach[-1] / 100


@pytest.mark.slow
def test_the_lstm_learns_a_lag_on_which_the_rnn_fails():
    found = [final("lstm", seed=seed) for seed in range(3)]
    assert all(f["test_accuracy"] > 0.97 and f["answer"] == f["target"] for f in found)
    assert np.median([f["rnn_test_accuracy"] for f in found]) < 0.4
    s = {name: np.array(rows) for name, rows in found[0]["signals"].items()}
    assert s["c"][1:] == pytest.approx(s["f"][1:] * s["c"][:-1] + s["i"][1:] * s["g"][1:])
    assert final("lstm", preset="short")["rnn_test_accuracy"] > 0.97
    assert final("lstm", preset="shut")["test_accuracy"] < 0.4


@pytest.mark.parametrize(
    ("lesson", "values"),
    [
        *((name, {}) for name in ("cnn", "resnet", "rnn", "lstm", "nnlm", "word2vec", "attention")),
        ("backprop", {"activation": "linear"}),
    ],
)
def test_a_diverging_loss_says_why_and_keeps_the_history(lesson, values):
    recording = run(lesson, rate=1e6, **values)
    assert recording.ending.name == "diverged"
    assert "learning rate" in say(recording.ending.message)
    assert len(recording) > 1 and recording.frame(0).plots and recording.frame(-1).plots


@pytest.mark.parametrize(
    ("lesson", "values"),
    [
        ("mlp", {"optimiser": "momentum", "activation": "sigmoid", "loss": "squared", "penalty": "l2", "epochs": 2}),
        ("mlp", {"optimiser": "sgd", "activation": "relu", "penalty": "l1", "batch": 1, "epochs": 2}),
        ("mlp", {"layers": "", "standardise": False, "batch": 500, "epochs": 3}),
        ("perceptron", {"activation": "sign", "rate": 0.3, "epochs": 2}),
        ("perceptron", {"network": "any"}),
        ("resnet", {"activation": "sigmoid", "depth": 1, "epochs": 2}),
        ("backprop", {"activation": "tanh", "output": "-0.3,-0.7,0.5;0.2,0.6,-0.1", "target": "1,0"}),
        ("backprop", {"activation": "relu", "rate": 0.1}),
        ("convolution", {"pooling": "average", "bias": 1.5, "padding": 1, "kernel": "0.5,-1,2;3,0,1"}),
        ("activations", {"z": -0.4, "weight": -1.7, "temperature": 0.3, "scores": "900,899,-5"}),
        ("cnn-architectures", {"network": "lenet"}),
        ("rnn", {"bidirectional": True, "task": "first", "hidden": 1, "epochs": 1}),
        ("lstm", {"hidden": 2, "sequence": "da", "length": 3, "epochs": 1}),
        ("cooccurrence", {"weighting": "log", "corpus": "a b a a c. c b d", "window": 5}),
        ("word2vec", {"model": "cbow", "corpus": "a b a a c. c b d", "negatives": 6, "dimensions": 12, "epochs": 2}),
        ("nnlm", {"context": 1, "corpus": "a b a a c. c b d", "epochs": 2}),
        ("attention", {"scaled": False, "positions": False, "items": 2, "epochs": 2}),
    ],
)
def test_the_arithmetic_holds_with_other_settings_and_clicks(lesson, values):
    data = noisy_classes(1) if experiment(lesson).uses_data else None
    recording = run(lesson, data, **values)
    for index in some_steps(recording):
        check_step(recording, index)
        check_arithmetic(told := recording.frame(index, View(fine=False)).explanation)
        for key in {tie.key for tie in told.ties if tie.pick}:
            for item in range(12):
                check_step(recording, index, View(picked=(key, item)))


def test_an_opened_update_is_the_real_one_although_training_is_remembered():
    usual = run("rnn", epochs=2)
    epoch = [state.phase for state in usual.states].index("epoch")
    place = usual.places[epoch]
    fine = Recording(replace(usual.experiment, opened=(Stretch(place - 2, place),))).finish()
    earlier, last = fine.states[epoch : epoch + 2]
    assert (earlier.round, last.round) == ((1, 31), (1, 32))
    assert np.array_equal(last.training.update.old, earlier.theta)
    assert np.array_equal(last.theta, usual.states[epoch].theta)
