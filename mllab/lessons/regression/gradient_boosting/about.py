from dataclasses import replace

from mllab.data.generators import Recipe, few_that_matter
from mllab.data.textbooks import LI, BookTable
from mllab.lessonkit import drills
from mllab.lessonkit.about import About, Card, Exercise, Preset, Score
from mllab.lessonkit.parameters import Integer, Number
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.lessons.classification.trees import choices
from mllab.lessons.regression.common import SCORES
from mllab.scene.frame import PLANE, Panel
from mllab.text import tr


class Settings(LessonSettings):
    rounds = Integer("rounds", tr("Rounds"), tr("How many trees are added, one a round."), 30, 1, 1000, (1, 200))
    rate = Number("rate", tr("Learning rate"), tr("The share of each tree's answer that is added."), 0.3, 0.001, 1)
    max_depth = replace(choices.MAX_DEPTH, default=2)
    min_leaf = choices.MIN_LEAF


class Code(Pseudocode):
    START = 0, tr("start from the mean")
    REPEAT = 0, tr("repeat")
    RESIDUALS = 1, tr("find what is left to explain")
    FIT = 1, tr("fit a small tree to that")
    ADD = 1, tr("add a share of its answer")
    ANSWER = 0, tr("answer with the sum")


ABOUT = About(
    settings=Settings,
    pseudocode=Code.lines(),
    panels=(
        Panel(PLANE, height=1.5),
        Panel("residuals", tr("Residuals"), row=1, leads=("start", "residuals", "fit")),
        Panel("loss", tr("Mean squared error"), row=1, leads=("add", "done")),
        Panel("importance", tr("Importance"), row=1, leads=("done",)),
    ),
    presets=(
        Preset(
            "importance",
            tr("Which columns matter"),
            tr("Only three of six columns bear on the target. The splits on them remove nearly all of the error."),
            {"rounds": 60},
            lambda: few_that_matter(200),
        ),
        Preset(
            "overfit",
            tr("Too many rounds overfit"),
            tr(
                "Once the wave is fitted, the residuals are only noise, and later trees fit that. The training error "
                "keeps falling, while the test error turns up."
            ),
            {"rounds": 100, "holdout": 0.5},
            Recipe("sine", 200, 0.7).make,
            fails=True,
        ),
        Preset(
            "book",
            tr("Li 8.2: a boosting tree"),
            tr("Six stumps at full rate bring the sum of squared errors over the ten points down to 0.17."),
            {"rounds": 6, "rate": 1, "max_depth": 1},
            BookTable(tr("Ten targets (Li)"), "ten-heights.csv", ("x",), "y"),
            book=LI,
        ),
    ),
    card=Card(
        idea=tr("Add small trees one at a time, each fitted to the errors that the sum so far still makes."),
        strengths=tr("Among the most accurate methods for tables, and it ranks the columns."),
        limits=tr("It overfits if it is not stopped, and its trees cannot be grown side by side."),
        cost=tr("One small tree's cost, for each round."),
        origin=tr("Friedman (2001)."),
    ),
    scores=(Score("trees", tr("Trees")), *SCORES),
    data=Recipe("sine", 60).make,
    max_rows=20_000,
    takes="values",
    shared_source=("mllab.lessons.classification.cart.algorithm", *choices.SOURCE),
    exercise=Exercise(
        data=lambda rng: drills.staircase(rng, 7), values=lambda rng: {"rounds": 3, "rate": 0.5, "max_depth": 1}
    ),
)
