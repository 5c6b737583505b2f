import numpy as np

from mllab.data.dataset import Dataset
from mllab.data.generators import Recipe
from mllab.lessonkit import drills
from mllab.lessonkit.about import About, Card, Exercise, Preset, Score
from mllab.lessonkit.parameters import Choice, Flag, Integer, Number
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.lessons.evaluation.choices import classifier_parameters
from mllab.scene.frame import PLANE, Panel
from mllab.text import percent, tr


def _coin_flips() -> Dataset:
    return Dataset.of_points(tr("Random labels"), Recipe("uniform", 200).make().xy, np.arange(200) % 2)


METHODS = {
    "holdout": tr("Hold-out"),
    "kfold": tr("k-fold"),
    "loo": tr("Leave-one-out"),
    "repeated": tr("Repeated splits"),
    "bootstrap": tr("Bootstrap"),
}


class Settings(LessonSettings):
    method = Choice("method", tr("Method"), tr("How the rows are split."), "kfold", METHODS)
    folds = Integer(
        "folds",
        tr("Folds k"),
        tr("How many parts the rows are dealt into."),
        5,
        2,
        1000,
        (2, 20),
        when={"method": ("kfold",)},
    )
    repeats = Integer(
        "repeats",
        tr("Repeats"),
        tr("How many splits to make."),
        10,
        1,
        500,
        (1, 50),
        when={"method": ("repeated", "bootstrap")},
    )
    share = Number(
        "share",
        tr("Test share"),
        tr("The share of the rows to test on."),
        0.3,
        0.01,
        0.9,
        when={"method": ("holdout", "repeated")},
    )
    stratify = Flag(
        "stratify",
        tr("Stratify"),
        tr("Give every part the same mix of classes."),
        True,
        when={"method": ("kfold", "holdout", "repeated")},
    )
    judge = Flag(
        "judge",
        tr("Beyond accuracy"),
        tr("Also measure its robustness, adaptability, simplicity and interpretability."),
        False,
    )
    classifier, settings = classifier_parameters("cart")


class Code(Pseudocode):
    EACH = 0, tr("for each split of the rows")
    SPLIT = 1, tr("set the test rows aside")
    TEST = 1, tr("train on the rest, and test")
    STRESS = 0, tr("or train again on worse data")
    COUNT = 0, tr("and count the model's numbers")
    AVERAGE = 0, tr("average the test scores")


ABOUT = About(
    settings=Settings,
    rare=("stratify",),
    pseudocode=Code.lines(),
    panels=(
        Panel(PLANE, aspect="near", height=2.6, tailored=True),
        Panel("splits", tr("Splits"), row=1, leads=True),
        Panel("scores", tr("Test accuracy"), row=1),
    ),
    presets=(
        Preset(
            "luck",
            tr("One split is luck"),
            tr(
                "On a small set, the same model scores very differently from split to split. Any one of them would "
                "mislead."
            ),
            {"method": "repeated", "share": 0.2},
            Recipe("moons", 40, 1.0).make,
            fails=True,
        ),
        Preset(
            "flatter",
            tr("The .632 estimate flatters"),
            tr(
                "The labels are random, so 50% is the truth. A model that memorises gets 100% in training, and .632 "
                "is fooled."
            ),
            {"method": "bootstrap", "classifier": "knn", "settings": "k=1"},
            _coin_flips,
            fails=True,
        ),
        Preset(
            "loo",
            tr("Leave one out"),
            tr(
                "Each of the rows is tested by a model trained on all the others. Nothing is random, but it costs n "
                "trainings."
            ),
            {"method": "loo", "classifier": "naive-bayes"},
            Recipe("moons", 24, 0.8).make,
        ),
        Preset(
            "judge",
            tr("Accuracy is not all"),
            tr(
                "One nearest neighbour is accurate here, but it copies every wrong label and stores the whole table. "
                "Try naive Bayes, or a tree."
            ),
            {"judge": True, "classifier": "knn", "settings": "k=1"},
            Recipe("moons", 160, 0.4).make,
        ),
    ),
    card=Card(
        idea=tr("Judge a model only on rows that it was not trained on, and let the rows take turns."),
        strengths=tr("An honest estimate from limited data, for any model."),
        limits=tr("It trains many times, and a score that was used to choose a model is no longer honest."),
        cost=tr("One training for each split."),
        origin=tr("Stone (1974); Geisser (1975). The .632 bootstrap: Efron (1983)."),
    ),
    scores=(
        Score("accuracy", tr("Mean test accuracy"), percent),
        Score("train_accuracy", tr("Training accuracy"), percent),
    ),
    data=Recipe("moons", 100, 0.8).make,
    max_rows=10_000,
    takes="table",
    exercise=Exercise(data=lambda rng: drills.two_classes(rng, int(rng.integers(30, 80)), 4)),
)
