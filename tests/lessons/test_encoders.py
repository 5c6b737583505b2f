"""The autoencoder and the transformer."""

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn.decomposition import PCA

from mllab.lessons.language.transformer.algorithm import Transformer
from mllab.lessons.language.transformer.lesson import tokens_of
from mllab.lessons.neural.autoencoder.algorithm import Autoencoder
from tests.helpers import final, run

RNG = np.random.default_rng(4)
PICTURES, TOKENS = RNG.normal(size=(3, 5)), RNG.integers(3, size=(2, 2, 4))


@pytest.mark.parametrize(
    ("net", "X", "y"),
    [
        *((Autoencoder(5, hidden, 2, 0, RNG), PICTURES, PICTURES) for hidden in (0, 3)),
        *((Transformer(3, heads, masked, True), *TOKENS) for heads, masked in ((2, True), (1, False))),
    ],
)
def test_gradients_equal_finite_differences(net, X, y):
    theta = np.random.default_rng(0).normal(0, 0.5, net.size)
    slopes = approx_fprime(theta, lambda at: net.judge(net.run(at, X).output, y)[0])
    assert net.backward(theta, X, y)[1] == pytest.approx(slopes, abs=1e-5)


@pytest.mark.parametrize("size", [2, 5])
def test_a_linear_autoencoder_reaches_pca(size):
    recording = run("autoencoder", preset="linear", size=size)
    X, found = recording.lesson.X, recording.measures[-1]
    pca = PCA(size).fit(X)
    least = ((pca.inverse_transform(pca.transform(X)) - X) ** 2).mean()
    assert found["pca_loss"] == pytest.approx(least) and least < found["loss"] < 1.02 * least


def test_autoencoder_presets():
    usual = final("autoencoder")
    assert usual["loss"] < 0.85 * usual["pca_loss"]
    assert final("autoencoder", preset="stranger")["error"] > 2.5 * usual["test_loss"]
    assert final("autoencoder", preset="denoise")["test_loss"] < 0.3**2 / 2


def test_dragging_the_code_decodes_it_with_the_same_weights():
    usual = final("autoencoder", epochs=3)
    back, away = (final("autoencoder", epochs=3, code=[place]) for place in (usual["code"], (2, -2)))
    assert back["copy"] == usual["copy"] != away["copy"] and away["loss"] == usual["loss"]


def test_the_mask_keeps_the_future_out():
    for masked in (True, False):
        net = Transformer(4, 2, masked, True)
        one, other = net.run(net.random_weights(np.random.default_rng(0)), np.array([[0, 1, 2], [0, 1, 3]])).output
        assert np.allclose(one[:2], other[:2]) == masked


@pytest.mark.parametrize("text", ["abracadabra!", "To be, or not to be: that is the question."])
def test_the_transformer_writes_its_text_back(text):
    tokens = tokens_of(text)
    assert final("transformer", sequence=text)["written"] == [*tokens, *tokens[:5]]


def test_tokens():
    assert tokens_of("The cat, 猫 吃鱼.") == ["the", "cat", ",", "猫", "吃", "鱼", "."]


def test_transformer_presets():
    usual, peek = final("transformer"), final("transformer", preset="peek")
    assert peek["loss"] < usual["loss"] / 3 and peek["accuracy"] < usual["accuracy"] - 0.05
    assert final("transformer", preset="short")["last_accuracy"] < usual["last_accuracy"] == 1
    assert "举头望明月，低头思故乡" in "".join(final("transformer", preset="poem")["written"])
