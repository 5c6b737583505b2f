import numpy as np

from mllab.data.dataset import Dataset
from mllab.data.generators import Recipe
from mllab.lessonkit.about import About, Card, Preset, Score
from mllab.lessonkit.parameters import Choice, Number
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.scene.frame import PLANE, Panel
from mllab.text import percent, tr


def _mislabelled() -> Dataset:
    """Moons in which one label in eight is wrong."""
    moons = Recipe("moons", 700, 0.4).make()
    return Dataset.of_points(moons.name, moons.xy, moons.labels ^ (np.arange(700) % 8 == 0))


class Settings(LessonSettings):
    model = Choice(
        "model",
        tr("Model"),
        tr("What grows more complex."),
        "tree",
        {"tree": tr("A deeper tree"), "knn": tr("Fewer neighbours"), "polynomial": tr("A higher degree")},
    )
    share = Number(
        "share",
        tr("Test share"),
        tr("The share of the rows to test on. With a hold-out, it is a share of the rest, and both are tested."),
        0.6,
        0.1,
        0.9,
    )


class Code(Pseudocode):
    SPLIT = 0, tr("set the test rows aside")
    TRAIN = 0, tr("train ever more complex models")
    CHOOSE = 0, tr("pick the least validation error")
    GROW = 0, tr("give one model more and more data")
    COMPARE = 0, tr("compare the two risks")


ABOUT = About(
    settings=Settings,
    pseudocode=Code.lines(),
    panels=(
        Panel(PLANE, aspect="near", height=2.3, tailored=True),
        Panel("complexity", tr("By complexity"), row=1, leads=("complexity", "choose", "done")),
        Panel("data", tr("By data"), row=1, leads=("data",)),
    ),
    presets=(
        Preset(
            "neighbours",
            tr("Zero training error misleads"),
            tr(
                "With one neighbour, the training error is exactly 0, the best possible, while the test error is "
                "among the worst."
            ),
            {"model": "knn"},
            fails=True,
        ),
        Preset(
            "clean",
            tr("No noise, no overfitting"),
            tr(
                "With clean labels and enough points there is no noise to learn, and the deepest tree is as good as "
                "any."
            ),
            data=Recipe("xor", 600, 0.0).make,
        ),
    ),
    card=Card(
        idea=tr(
            "Training error always favours the more complex model. Only rows that it has not seen show when it has "
            "gone too far."
        ),
        strengths=tr("The two errors say what to do: more capacity, or else less capacity, a penalty or more data."),
        limits=tr("Every error is an estimate, and one that has been used to choose is a little hopeful."),
        cost=tr("One training for each point on the curves."),
        origin=tr("Vapnik and Chervonenkis (1971); Geman, Bienenstock and Doursat (1992)."),
    ),
    scores=(
        Score("train_error", tr("Training error"), percent),
        Score("validation_error", tr("Validation error"), percent),
        Score("test_error", tr("Test error"), percent),
    ),
    data=_mislabelled,
    shared_source=("mllab.lessons.evaluation.validation.algorithm",),
    max_rows=10_000,
    takes="table",
)
