import numpy as np

from mllab.data.dataset import Dataset
from mllab.data.generators import Recipe
from mllab.lessonkit.about import About, Card, Preset, Score
from mllab.lessonkit.parameters import Choice, Number
from mllab.scene.frame import PLANE, Panel
from mllab.text import percent, tr


def _mislabelled() -> Dataset:
    """Moons in which one label in eight is wrong."""
    moons = Recipe("moons", 700, 0.4).make()
    return Dataset.of_points(moons.name, moons.xy, moons.labels ^ (np.arange(700) % 8 == 0))


ABOUT = About(
    own_parameters=(
        Choice(
            "model",
            tr("Model"),
            tr("What grows more complex."),
            "tree",
            {"tree": tr("A deeper tree"), "knn": tr("Fewer neighbours"), "polynomial": tr("A higher degree")},
        ),
        Number(
            "share",
            tr("Test share"),
            tr("The share of the rows to test on, unless some are already held out."),
            0.6,
            0.1,
            0.9,
        ),
    ),
    pseudocode=(
        (0, tr("set the test rows aside")),
        (0, tr("train ever more complex models")),
        (0, tr("pick the least test error")),
        (0, tr("give one model more and more data")),
        (0, tr("compare the two risks")),
    ),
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
        limits=tr("The test error is itself an estimate, and is a little hopeful once it has been used to choose."),
        cost=tr("One training for each point on the curves."),
        origin=tr("Vapnik and Chervonenkis (1971); Geman, Bienenstock and Doursat (1992)."),
    ),
    scores=(Score("train_error", tr("Training error"), percent), Score("test_error", tr("Test error"), percent)),
    data=_mislabelled,
    max_rows=10_000,
    takes="table",
)
