import numpy as np

from mllab.data import edits
from mllab.data.dataset import Dataset
from mllab.data.generators import Recipe
from mllab.lessonkit import supervised
from mllab.lessonkit.about import About, Card, Preset
from mllab.lessonkit.parameters import Integer, Number, TypedPositions
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.lessons.regression.common import SCORES
from mllab.scene.frame import PLANE, Panel
from mllab.text import tr


def _one_outlier() -> Dataset:
    return edits.add_points(Recipe("line", 14, 0.15).make(), np.array([[11.0, -13.0]]), -1)


class Settings(LessonSettings):
    degree = Integer("degree", tr("Degree"), tr("The highest power."), 1, 1, 12)
    rate = Number("rate", tr("Learning rate"), tr("The size of each step."), 1.2, 1e-100, 100, (0.01, 2), live=True)
    steps = Integer(
        "steps",
        tr("Gradient steps"),
        tr("How many steps to take before solving exactly."),
        50,
        0,
        100_000,
        (0, 200),
    )
    standardise = supervised.STANDARDISE
    start = TypedPositions(
        "start",
        tr("Start"),
        tr("The first weights, with the bias first. You can also drag two on the loss surface."),
        (),
    )


class Code(Pseudocode):
    START = 0, tr("start with any weights")
    REPEAT = 0, tr("repeat")
    STEP = 1, tr("step against the gradient")
    SOLVE = 0, tr("or solve the normal equations")


ABOUT = About(
    settings=Settings,
    rare=("standardise", "start"),
    pseudocode=Code.lines(),
    panels=(
        Panel(PLANE, height=3, width=1.25),
        Panel("surface", tr("Loss surface"), aspect="equal", leads=True),
        Panel("loss", tr("Mean squared error"), row=1),
    ),
    presets=(
        Preset(
            "curve",
            tr("A curve is still linear"),
            tr(
                "With x² as a second feature the model bends, but it is still linear in its weights. Descent is "
                "slow; solving is not."
            ),
            {"degree": 2},
            Recipe("parabola", 60).make,
        ),
        Preset(
            "wiggle",
            tr("Degree 12 overfits"),
            tr(
                "With nearly as many weights as points, the curve swings wildly between them, and the test error "
                "explodes."
            ),
            {"degree": 12, "holdout": 0.5, "steps": 10},
            Recipe("sine", 32, 0.4).make,
            fails=True,
        ),
        Preset(
            "outlier",
            tr("One outlier turns the line"),
            tr("Errors are squared, so one far point outweighs all the rest, and even reverses the slope."),
            data=_one_outlier,
            fails=True,
        ),
        Preset(
            "explode",
            tr("Too large a rate diverges"),
            tr("Each step overshoots the minimum by more than the last, so the weights and the loss explode."),
            {"rate": 1.75},
            fails=True,
        ),
    ),
    card=Card(
        idea=tr("Choose the weights that make the sum of squared residuals least."),
        strengths=tr("An exact answer, and coefficients that can be read in the data's own units."),
        limits=tr("Outliers pull it hard, and high degrees swing wildly."),
        cost=tr("O(n·d) for each step; O(n·d²) to solve."),
        origin=tr("Legendre (1805); Gauss (1809)."),
    ),
    scores=SCORES,
    data=Recipe("line", 40, 0.5).make,
    max_rows=200_000,
    takes="values",
)
