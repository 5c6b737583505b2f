import numpy as np

from mllab.data.dataset import Dataset
from mllab.data.generators import Recipe
from mllab.data.textbooks import LI, BookTable
from mllab.lessonkit import drills, supervised
from mllab.lessonkit.about import About, Card, Exercise, Preset, Score
from mllab.lessonkit.parameters import Integer
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.scene.frame import PLANE, Panel
from mllab.text import tr


def _mislabelled() -> Dataset:
    """Two clouds in which one label in ten is wrong."""
    clouds = Recipe("blobs", 200, 0.5, groups=2).make()
    return Dataset.of_points(clouds.name, clouds.xy[:, ::-1], clouds.labels ^ (np.arange(200) % 10 == 0))


class Settings(LessonSettings):
    rounds = Integer("rounds", tr("Rounds"), tr("How many stumps are added, one a round."), 30, 1, 1000, (1, 200))


class Code(Pseudocode):
    START = 0, tr("give every point the same weight")
    REPEAT = 0, tr("repeat")
    STUMP = 1, tr("take the stump of least error")
    REWEIGHT = 1, tr("raise the weights that it missed")
    VOTE = 1, tr("add it to the vote")
    ANSWER = 0, tr("answer with the most votes")


ABOUT = About(
    settings=Settings,
    pseudocode=Code.lines(),
    panels=(
        Panel(PLANE, height=2.4),
        Panel("errors", tr("Error rate"), row=1, leads=("stump", "reweight", "vote")),
        Panel("margins", tr("Margins"), row=1, leads=("done",)),
    ),
    presets=(
        Preset(
            "ring",
            tr("Straight cuts close a ring"),
            tr("One stump gets over a quarter of the points wrong. Their weighted vote fences the middle in."),
            {"rounds": 60},
            Recipe("rings", 120, 0.5).make,
        ),
        Preset(
            "classes",
            tr("Three classes (SAMME)"),
            tr("A stump can name only two of three classes, but their vote finds all. With four, stumps can stall."),
            data=Recipe("blobs", 120, 0.5, groups=3).make,
        ),
        Preset(
            "noise",
            tr("Wrong labels take over"),
            tr(
                "One label in ten is wrong. Those points are missed again and again, so they swell, later stumps "
                "serve them, and the test error rises."
            ),
            {"rounds": 400, "holdout": 0.5},
            _mislabelled,
            fails=True,
        ),
        Preset(
            "book",
            tr("Li 8.1: three stumps"),
            tr("The errors are 0.3, 0.214 and 0.182, and the three stumps together get all ten points right."),
            {"rounds": 3},
            BookTable(tr("Ten signs (Li)"), "ten-signs.csv", ("x",), "y"),
            book=LI,
        ),
    ),
    card=Card(
        idea=tr("Add weak rules one at a time, each trained on what the earlier ones got wrong, and let them vote."),
        strengths=tr("Rules that barely beat guessing add up to a strong one, with almost nothing to tune."),
        limits=tr("It chases wrong labels, and a sum of stumps cannot learn how two columns interact."),
        cost=tr("O(n·d) for each round, after one sort."),
        origin=tr("Freund and Schapire (1997); many classes: Zhu, Zou, Rosset and Hastie (2009)."),
    ),
    scores=(Score("stumps", tr("Stumps")), *supervised.SCORES),
    data=Recipe("moons", 60, 0.5).make,
    max_rows=20_000,
    takes="classes",
    exercise=Exercise(data=lambda rng: drills.two_classes(rng, 10, 4.0), values=lambda rng: {"rounds": 3}),
)
