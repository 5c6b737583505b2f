from dataclasses import replace

from mllab.data.generators import Recipe, hill
from mllab.lessonkit import drills
from mllab.lessonkit.about import About, Card, Exercise, Preset
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.lessons.classification.trees import choices
from mllab.lessons.regression.common import SCORES
from mllab.text import tr


class Settings(LessonSettings):
    max_depth = replace(choices.MAX_DEPTH, default=3)
    min_leaf = choices.MIN_LEAF
    min_gain = choices.MIN_GAIN


class Code(Pseudocode):
    START, EACH, LEAF = choices.START, choices.EACH, choices.LEAF
    CHOOSE = 1, tr("find the cut of least squared error")
    SPLIT, ANSWER = choices.SPLIT, choices.ANSWER


ABOUT = About(
    settings=Settings,
    rare=("min_gain",),
    pseudocode=Code.lines(),
    panels=choices.PANELS,
    presets=(
        Preset(
            "tiles",
            tr("Two inputs make tiles"),
            tr("With a numeric label, both axes are inputs and colour is the target. Each leaf is one flat tile."),
            {"max_depth": 5},
            hill,
        ),
        Preset(
            "noise",
            tr("A step for every point"),
            tr(
                "With no depth limit the staircase passes through every training point, noise and all, and misses "
                "new ones."
            ),
            {"max_depth": 0, "holdout": 0.5},
            Recipe("sine", 200, 0.7).make,
            fails=True,
        ),
    ),
    card=Card(
        idea=tr("Cut the inputs into parts in which the target varies little, and answer with each part's mean."),
        strengths=tr("It fits any shape with no formula, and is easy to read."),
        limits=tr("Its answer jumps in steps, and is flat beyond the data."),
        cost=tr("O(d·n log n) for each level of the tree."),
        origin=tr("Morgan and Sonquist (1963); Breiman, Friedman, Olshen and Stone (1984)."),
    ),
    scores=(*SCORES, *choices.SHAPE),
    data=Recipe("sine", 100).make,
    max_rows=100_000,
    takes="values",
    shared_source=("mllab.lessons.classification.cart.algorithm", *choices.SOURCE),
    exercise=Exercise(
        performed=Exercise(data=lambda rng: drills.staircase(rng, 7), values=lambda rng: {"max_depth": 2})
    ),
)
