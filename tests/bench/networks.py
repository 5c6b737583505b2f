"""The default run of each lesson that trains or counts, beside scikit-learn's MLP learning the digits."""

import warnings

from sklearn.datasets import load_digits
from sklearn.neural_network import MLPClassifier

from mllab.runs.recorder import Recording
from tests.bench.timing import median_ms
from tests.helpers import experiment, run

LESSONS = ("perceptron", "mlp", "cnn", "resnet", "rnn", "lstm", "cooccurrence", "nnlm", "word2vec", "attention")
LESSONS += ("autoencoder", "transformer")


def baseline(_):
    X, y = load_digits(return_X_y=True)
    with warnings.catch_warnings(action="ignore"):
        MLPClassifier((64,), batch_size=32, max_iter=24, tol=0, random_state=0).fit(X / 16, y)


def measure():
    rows = []
    for lesson in LESSONS:  # each repeat has its own seed, so that none replays the last one's training
        first = median_ms(lambda i, lesson=lesson: Recording(experiment(lesson, seed=10 + i)).finish(0).frame(0), 3)
        whole = median_ms(lambda i, lesson=lesson: run(lesson, seed=i), 3)
        theirs = median_ms(baseline, 1)
        rows.append(
            {"lesson": lesson, "first_frame_ms": first, "run_ms": whole, "baseline_ms": theirs, "ratio": whole / theirs}
        )
    return rows
