from functools import partial

import numpy as np

from mllab.data.dataset import Dataset
from mllab.lessonkit.about import About, Card, Exercise, Preset, Score
from mllab.lessonkit.parameters import Choice, Integer, Number
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.scene.frame import PLANE, Panel
from mllab.text import tr

_DIAMOND = partial(Dataset.of_points, tr("Four points"), np.array([[-3.0, 0], [0, 2.5], [3, 0.5], [0.5, -2.5]]))
FAMILIES = {"lines": tr("Lines"), "rectangles": tr("Rectangles"), "circles": tr("Circles")}


class Settings(LessonSettings):
    family = Choice(
        "family",
        tr("Family"),
        tr("The shapes to try. A rectangle or a circle must hold the positives."),
        "lines",
        FAMILIES,
    )
    N = Integer("N", tr("Sample size N"), tr("The number of training rows in the bound."), 5000, 20, 100000, log=True)
    eta = Number("eta", "η", tr("The bound may fail with this probability."), 0.05, 1e-06, 0.99, (0.001, 0.5), log=True)


class Code(Pseudocode):
    EACH = 0, tr("for each labelling of the points")
    TRY = 1, tr("look for a shape that fits it")
    COUNT = 0, tr("shattered, if every one fits")
    BOUND = 0, tr("bound the risk by h and N")
    PICK = 0, tr("pick the family of least bound")


ABOUT = About(
    settings=Settings,
    pseudocode=Code.lines(),
    panels=(
        Panel(PLANE, aspect="equal", height=2.2, leads=("try", "count", "bound")),
        Panel("all", tr("Every labelling"), aspect="equal", leads=("try", "count", "structure", "done"), needs=260),
        Panel("bound", tr("The bound"), row=1, leads=("bound", "structure", "done")),
    ),
    presets=(
        Preset(
            "three",
            tr("Lines shatter three points"),
            tr("All eight labellings can be made, so the VC dimension of lines is at least 3."),
            data=partial(Dataset.of_points, tr("Three points"), np.array([[-3.0, -2], [3, -1.5], [0, 2.5]])),
        ),
        Preset(
            "rectangles",
            tr("Rectangles shatter four"),
            tr(
                "Each point is the outermost in one direction, so a box can leave out any of them. A fifth point "
                "could not be."
            ),
            {"family": "rectangles"},
        ),
        Preset(
            "collinear",
            tr("One bad set proves nothing"),
            tr(
                "Three points in a row cannot be shattered, yet h is still 3: it takes only one set of that size "
                "that can."
            ),
            data=partial(Dataset.of_points, tr("Three points"), np.array([[-3.0, -1.5], [0, 0], [3, 1.5]])),
            fails=True,
        ),
    ),
    card=Card(
        idea=tr(
            "A family's VC dimension h is the most points that it can label in every possible way. It measures "
            "capacity."
        ),
        strengths=tr("It bounds the risk for any distribution, with no test set."),
        limits=tr("The bound is very loose, and often above 100%."),
        cost=tr("2ⁿ labellings of n points."),
        origin=tr("Vapnik and Chervonenkis (1971); Vapnik (1995)."),
    ),
    scores=(Score("tried", tr("Tried")), Score("realised", tr("Possible"))),
    data=_DIAMOND,
    max_rows=8,
    least_columns=2,
    exercise=Exercise(("bound", "structure"), values=lambda rng: {"N": 10 * int(rng.integers(10, 200))}),
)
