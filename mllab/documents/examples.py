"""An example lecture for each family. Its notes are the lessons' own words, so it is in every language."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from mllab import catalogue
from mllab.data.generators import Recipe
from mllab.documents.experiment import Experiment
from mllab.documents.lecture import Item, Lecture
from mllab.documents.saved import Saved
from mllab.lessonkit.parameters import Values
from mllab.text import Text, tr


class Compared(NamedTuple):
    title: Text
    notes: Text
    data: Recipe | None
    panes: tuple[tuple[str, Values], ...]


# "lesson" or "lesson/preset", or a comparison.
OUTLINES: Mapping[str, tuple[str | Compared, ...]] = {
    "measures": (
        "workflow",
        "describe",
        "distances",
        "normalize",
        "similarity",
        "correlation",
        "divergences",
        Compared(
            tr("The distance decides"),
            tr("The points and k are the same. Only the meaning of “near” differs, and the borders follow it."),
            Recipe("stretched", 45),
            tuple(("knn", {"metric": metric}) for metric in ("euclidean", "manhattan", "mahalanobis", "cosine")),
        ),
        "pca",
        "tsne",
        "tsne/sizes",
    ),
    "evaluation": (
        "metrics",
        "overfitting",
        Compared(
            tr("Training scores flatter"),
            tr(
                "Go to the last step, and read the two accuracies. One neighbour is perfect on the points that it saw, "
                "and worse on the others."
            ),
            Recipe("blobs", 400, 1.0),
            tuple(("knn", {"k": k, "holdout": 0.5}) for k in (1, 15)),
        ),
        "bias-variance",
        "validation",
        "vc-dimension",
    ),
    "probability": (
        "likelihood",
        "likelihood/few",
        "bayes-net",
        "bayes-net/away",
        "bayes-net/twice",
        "hmm/book",
        "hmm/sticky",
        "hmm",
        "hmm/twins",
    ),
    "classification": (
        "knn",
        "id3",
        "cart",
        "cart/overfit",
        "pruning",
        "adaboost",
        "naive-bayes",
        "lda",
        "svm",
        Compared(
            tr("Four kinds of border"),
            tr(
                "Go to the last step. Each method can draw only its own kind of border. Add a few points, and see "
                "which of them react."
            ),
            Recipe("moons", 200, 0.5),
            tuple((lesson, {"holdout": 0.3}) for lesson in ("knn", "cart", "naive-bayes", "random-forest")),
        ),
        "face-recognition/lighting",
    ),
    "regression": (
        "linear-regression",
        "ridge-lasso",
        "regression-tree",
        "gradient-boosting",
        Compared(
            tr("A line, a curve or steps"),
            tr("A line is too stiff for this wave. A polynomial bends, and a tree fits it piece by piece."),
            Recipe("sine", 80),
            (("linear-regression", {"degree": 1}), ("linear-regression", {"degree": 7}), ("regression-tree", {})),
        ),
    ),
    "clustering": (
        "kmeans",
        "gmm",
        "agglomerative",
        "dbscan",
        Compared(
            tr("Round clusters, or any shape"),
            tr(
                "Go to the last step. Methods with centres cut across the moons. Those that follow neighbours trace "
                "them."
            ),
            Recipe("moons", 200, 0.2),
            (
                ("kmeans", {"k": 2}),
                ("gmm", {"k": 2}),
                ("agglomerative", {"k": 2, "linkage": "single"}),
                ("dbscan", {"eps": 0.8}),
            ),
        ),
        "spectral",
        "som",
        "cluster-validity",
        "cluster-validity/noise",
    ),
    "patterns": (
        "apriori",
        "apriori/tea",
        "apriori/low",
        "pagerank",
        "pagerank/leak",
        "pagerank/trap",
        "pagerank/farm",
        "outliers",
        "outliers/global",
        "outliers/isolation",
    ),
    "neural": (
        "perceptron",
        "perceptron/xor",
        "activations",
        "backprop",
        Compared(
            tr("What a hidden layer adds"),
            tr("With no hidden layer the border is a line. Eight hidden neurons can close it round the inner ring."),
            Recipe("rings", 200),
            tuple(("mlp", {"layers": layers, "epochs": 100}) for layers in ((), (8,))),
        ),
        "convolution",
        "cnn",
        "autoencoder",
        "rnn",
        "rnn/long",
        "lstm",
    ),
    "language": (
        "cooccurrence",
        "cooccurrence/raw",
        "nnlm",
        "word2vec",
        "word2vec/chinese",
        "word2vec/opposites",
        "attention",
        "transformer",
    ),
    "optimisation": (
        "gradient-descent",
        "ga",
        "pso",
        "cmaes",
        Compared(
            tr("A race on a bumpy landscape"),
            tr(
                "The chart counts evaluations, which is the fair clock. Then change the objective: all four panes "
                "follow."
            ),
            None,
            tuple((lesson, {"objective": "rastrigin"}) for lesson in ("ga", "pso", "cmaes", "gradient-descent")),
        ),
        "aco",
    ),
    "reinforcement": (
        "value-iteration",
        Compared(
            tr("Improve the values, or the policy"),
            tr(
                "Go to the last step. Both reach the same arrows: one by many cheap rounds, the other by a few dear "
                "ones."
            ),
            None,
            tuple(("value-iteration", {"method": method}) for method in ("value", "policy")),
        ),
        "value-iteration/costly",
        "q-learning",
        "q-learning/greedy",
        "q-learning/book",
    ),
}


def example(family: str) -> Lecture:
    return Lecture(catalogue.FAMILIES[family], tuple(map(_item, OUTLINES[family])))


def _item(outline: str | Compared) -> Item:
    if isinstance(outline, Compared):
        panes = [Experiment.start(lesson).with_values(values) for lesson, values in outline.panes]
        first = replace(panes[0], data=outline.data.make()) if outline.data else panes[0]
        return Item(outline.title, outline.notes, Saved(Experiment.comparing([first, *panes[1:]])))
    lesson, _, name = outline.partition("/")
    experiment = Experiment.start(lesson)
    if not name:
        return Item(catalogue.entry(lesson).title, experiment.about.card.idea, Saved(experiment))
    preset = experiment.about.preset(name)
    return Item(preset.title, preset.why, Saved(experiment.with_preset(name)))
