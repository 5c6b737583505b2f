import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax

from mllab.cli import main
from mllab.documents.experiment import Experiment
from mllab.lessons.language import choices
from mllab.lessons.language.prose import sentences_of
from mllab.maths.training import Model
from mllab.text import InputError, say
from tests.helpers import experiment, final, run, seeds


def cosine(found, a, b):
    u, v = (np.array(found["vectors"][found["words"].index(word)]) for word in (a, b))
    return u @ v / np.linalg.norm(u) / np.linalg.norm(v)


@pytest.mark.parametrize(
    "text",
    [
        "the cat's bowl weighs 1.5 kg\nit is red",
        "The Cat’s bowl, weighs 1.5 kg. It is RED!",
        "the cat's bowl\r\nweighs 1.5 kg.\r\nit is\r\nred.",
        "\n\nｔｈｅ cat's  “bowl”\tweighs 1.5 kg\n\nit is red?",
    ],
)
def test_a_text_reads_the_same_however_it_is_saved(text):
    assert sentences_of(text, False) == [["the", "cat's", "bowl", "weighs", "1.5", "kg"], ["it", "is", "red"]]


def test_chinese_is_cut_into_words_or_characters():
    assert sentences_of("我们学\n习Python。你好！", False) == [["我们", "学习", "python"], ["你好"]]
    assert sentences_of("我们学习", True) == [list("我们学习")]
    groups = " ".join(choices.CHINESE[0]).split()
    assert set(groups) <= set(final("cooccurrence", preset="chinese")["words"])


@given(seeds, st.integers(1, 3), st.sampled_from(["counts", "log", "ppmi"]))
def test_the_vectors_are_numpys_svd_of_the_counts(seed, window, weighting):
    rng = np.random.default_rng(seed)
    sentences = [rng.choice(list("abcdef"), 7).tolist() for _ in range(5)]
    found = final("cooccurrence", corpus=". ".join(map(" ".join, sentences)), window=window, weighting=weighting)
    C = np.array(
        [
            [
                sum(
                    s[i] == a and s[j] == b and 0 < abs(i - j) <= window for s in sentences for i, j in np.ndindex(7, 7)
                )
                for b in found["words"]
            ]
            for a in found["words"]
        ]
    )
    with np.errstate(divide="ignore"):
        ppmi = np.maximum(np.log2(C * C.sum() / np.outer(C.sum(axis=0), C.sum(axis=0))), 0)
    U, S, _ = np.linalg.svd({"counts": C, "log": np.log(1 + C), "ppmi": ppmi}[weighting])
    W = np.array(found["vectors"])
    assert np.linalg.norm(W, axis=0) == pytest.approx(S, abs=1e-9)
    assert pytest.approx(U * S**2 @ U.T, abs=1e-9) == W @ W.T


@pytest.mark.parametrize("grammar", [choices.ENGLISH, choices.CHINESE])
@pytest.mark.parametrize(
    ("lesson", "values"),
    [("cooccurrence", {}), ("word2vec", {}), ("word2vec", {"seed": 1}), ("word2vec", {"model": "cbow"})],
)
def test_related_words_end_up_nearest(lesson, values, grammar):
    for group in map(str.split, grammar[0]):
        found = final(lesson, corpus=choices.generated(*grammar), word=group[0], **values)
        assert set(found["nearest"][: len(group) - 1]) == set(group[1:])


def test_the_failures_that_the_presets_claim():
    for lesson in ("cooccurrence", "word2vec"):
        assert final(lesson, preset="opposites")["nearest"][0] == "cold"
    assert (
        cosine(final("cooccurrence", preset="raw"), "king", "cat")
        > 0.7
        > 0.3
        > cosine(final("cooccurrence"), "king", "cat")
    )
    assert next(iter(final("nnlm", preset="short")["next"])) in choices.ENGLISH[0][0].split()
    assert set(list(final("nnlm", preset="longer")["next"])[:3]) == {"cat", "dog", "fox"}


def test_a_word2vec_update_is_the_textbooks():
    recording = run("word2vec", negatives=1)
    scored, updated = recording.states[1:3]
    old, new = (recording.lesson.net.weights(state.theta) for state in (scored, updated))
    true, noise, given = scored.row
    u, h = old["U"][[true, noise]], old["V"][given]
    errors = np.array([1, 0]) - 1 / (1 + np.exp(-u @ h))
    assert new["V"][given] == pytest.approx(h + 0.2 * errors @ u)
    assert new["U"][true] == pytest.approx(u[0] + 0.2 * errors[0] * h)


@pytest.mark.parametrize("model", ["skip-gram", "cbow"])
def test_word2vecs_gradient_is_the_one_that_the_tape_finds(model):
    lesson, rng = run("word2vec", model=model, epochs=1).lesson, np.random.default_rng(0)
    net, theta = lesson.net, lesson.net.random_weights(rng)
    X = np.column_stack([lesson.targets[:40], rng.integers(5, size=(40, net.outputs - 1)), lesson.inputs[:40]])
    truth = np.arange(net.outputs) == 0
    (loss, gradient), (taped_loss, taped) = net.backward(theta, X, truth), Model.backward(net, theta, X, truth)
    assert [loss, *gradient] == pytest.approx([taped_loss, *taped], abs=1e-14)


@pytest.mark.parametrize("preset", [None, "chinese"])
def test_the_language_model_beats_the_unigram_on_held_out_sentences(preset):
    found = final("nnlm", preset=preset)
    assert 1 < found["test_perplexity"] < found["unigram"] / 3


@pytest.mark.parametrize("lesson", ["cooccurrence", "nnlm", "word2vec"])
def test_bad_texts_and_words_get_a_plain_message(lesson):
    for corpus in ("", "word", "word word word", "one. two."):
        assert "two different words" in say(run(lesson, corpus=corpus).ending.message)
    assert "“zebra” is not in" in say(run(lesson, **{"prompt" if lesson == "nnlm" else "word": "Zebra"}).ending.message)
    with pytest.raises(InputError, match="200,000"):
        experiment(lesson, corpus="a b " * 50_001)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_a_text_file_is_the_corpus(encoding, tmp_path, capsys):
    (tmp_path / "text.txt").write_bytes(choices.generated(*choices.CHINESE).replace("\n", "\r\n").encode(encoding))
    assert main(["run", "cooccurrence", "--data", str(tmp_path / "text.txt"), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["result"]["words"] == final("cooccurrence", preset="chinese")["words"]
    assert main(["run", "backprop", "--data", "iris"]) == 2


def test_the_users_text_follows_to_the_next_lesson():
    assert experiment("nnlm", corpus="my own words").with_lesson("word2vec").values["corpus"] == "my own words"
    assert Experiment.start("nnlm").with_lesson("kmeans").values == Experiment.start("kmeans").values


@given(seeds, st.integers(2, 6), st.booleans())
def test_attention_is_its_formula(seed, n, scaled):
    q, K, V = (np.random.default_rng([seed, i]).normal(size=(rows, 2)) for i, rows in enumerate((1, n, n)))
    found = final("attention", part="vectors", items=n, query=q, keys=K, values=V, scaled=scaled)
    weights = softmax(K @ q[0] / (np.sqrt(2) if scaled else 1))
    assert found["weights"] == pytest.approx(weights)
    assert found["output"] == pytest.approx(weights @ V)


def test_the_head_learns_the_alignment_and_the_presets_hold():
    found = final("attention", preset="align")
    assert found["test_accuracy"] > 0.99
    assert np.argmax(found["alignment"], axis=1).tolist() == [5, 4, 3, 2, 1, 0]
    assert final("attention", preset="orderless")["test_accuracy"] < 0.6
    assert np.argmax(final("attention", preset="long")["weights"]) == 1
