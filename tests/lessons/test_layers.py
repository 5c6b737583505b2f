import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import correlate2d

from mllab.lessons.language.attention.algorithm import Head
from mllab.lessons.language.nnlm.algorithm import LanguageModel
from mllab.lessons.language.word2vec.algorithm import Word2Vec
from mllab.lessons.neural.cnn.algorithm import ConvNet
from mllab.lessons.neural.lstm.algorithm import Lstm
from mllab.lessons.neural.resnet.algorithm import Deep
from mllab.lessons.neural.rnn.algorithm import Recurrent
from mllab.maths import layers
from mllab.maths.activations import ACTIVATIONS
from tests.helpers import seeds


def differences(f, x):
    steps = 1e-6 * np.eye(x.size).reshape(-1, *x.shape)
    return np.reshape([(f(x + step) - f(x - step)) / 2e-6 for step in steps], x.shape)


PICTURE = (2, 5, 6, 2)
CASES = [
    (layers.dense, [(2, 3, 4), (4, 2), (2,)], {}),
    *((layers.activate, [(3, 4)], {"g": g}) for g in ACTIVATIONS.values()),
    (layers.add, [(2, 3), (2, 3)], {}),
    (layers.multiply, [(2, 3), (2, 3)], {}),
    (layers.reshape, [(2, 3, 2)], {"shape": (2, -1)}),
    (layers.concatenate, [(2, 3), (2, 1), (2, 2)], {}),
    (layers.look_up, [(4, 3)], {"index": np.array([[0, 2], [2, 2]])}),
    (layers.dot_products, [(2, 3, 4), (2, 5, 4)], {"scale": 0.5}),
    (layers.to_shares, [(2, 3, 4)], {}),
    (layers.weighted_sum, [(2, 3, 4), (2, 4, 2)], {}),
    (layers.standardise, [PICTURE], {}),
    *((layers.convolve, [PICTURE, (3, 2, 2, 3), (3,)], {"stride": s, "padding": p}) for s in (1, 2, 4) for p in (0, 2)),
    *((layers.pool, [PICTURE], {"average": average}) for average in (True, False)),
    (layers.pool, [PICTURE], {"size": 3, "stride": 1, "padding": 1}),
]


@pytest.mark.parametrize(("layer", "shapes", "settings"), CASES)
def test_each_backward_rule_equals_finite_differences(layer, shapes, settings):
    rng = np.random.default_rng(0)
    inputs = [rng.normal(size=shape) for shape in shapes]
    output, backward = layer(*inputs, **settings)
    dy = rng.normal(size=output.shape)
    for i, gradient in enumerate(backward(dy)):
        expected = differences(
            lambda x, i=i: np.vdot(layer(*inputs[:i], x, *inputs[i + 1 :], **settings)[0], dy), inputs[i]
        )
        assert gradient == pytest.approx(expected, abs=1e-6)


def test_no_layer_is_left_unchecked():
    defined = {f for f in vars(layers).values() if getattr(f, "__annotations__", {}).get("return") is layers.Layer}
    assert defined == {case[0] for case in CASES}


def models(rng):
    letters, points = rng.integers(4, size=(3, 5)), rng.normal(size=(3, 2))
    return [
        (ConvNet(2, 3), rng.random((3, 8, 8)), letters[:, 0]),
        *((Deep((2, 3, 4), 4, ACTIVATIONS["tanh"], 1, on), points, letters[:, 0]) for on in (True, False)),
        *((Recurrent(4, 3, True, both), letters, letters[:, ::-1]) for both in (True, False)),
        (Lstm(4, 3, False, 1), letters, letters[:, :1]),
        (LanguageModel(4, 2, 3, 3), letters[:, :2], letters[:, 2]),
        (Word2Vec(4, 3, 2), np.column_stack([letters, [-1, 2, -1]]), np.arange(3) == 0),
        *((Head(4, 5, on, on), letters, letters[:, ::-1]) for on in (True, False)),
    ]


@pytest.mark.parametrize("which", range(10))
def test_each_network_has_the_gradient_of_finite_differences(which):
    rng = np.random.default_rng(which)
    net, X, y = models(rng)[which]
    theta = net.random_weights(rng) + rng.normal(0, 0.1, net.size)
    expected = differences(lambda theta: net.judge(net.run(theta, X).output, y)[0], theta)
    assert net.backward(theta, X, y)[1] == pytest.approx(expected, abs=1e-6)


@given(seeds, st.integers(1, 4), st.integers(1, 4), st.integers(1, 3), st.integers(0, 2))
def test_convolution_equals_scipy(seed, down, across, stride, padding):
    rng = np.random.default_rng(seed)
    x, K = rng.normal(size=(6, 5, 2)), rng.normal(size=(down, across, 2, 1))
    expected = sum(correlate2d(np.pad(x[..., c], padding), K[..., c, 0], "valid") for c in range(2)) + 0.5
    found = layers.convolve(x[None], K, np.array([0.5]), stride, padding)[0]
    assert found[0, ..., 0] == pytest.approx(expected[::stride, ::stride])
