from functools import partial

import numpy as np

from mllab.data import textbooks
from mllab.data.dataset import Dataset
from mllab.data.generators import Recipe
from mllab.lessonkit import drills
from mllab.lessonkit.about import About, Card, Exercise, Preset
from mllab.lessonkit.metric_choice import EXPONENT, METRIC
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.lessons.clustering.common import CLUSTERS, CUT, MATRIX, SCORES
from mllab.scene.frame import PLANE, Panel
from mllab.text import tr

_SEVEN = np.array([[0, 0], [0, 3], [4, 0], [4, 3], [12, 0], [12, 5], [15, 4]])


def _middle_cluster() -> Dataset:
    labels = np.repeat([0, 1, 2], 16)
    spread = np.random.default_rng(3).normal(size=(48, 2)) * np.where(labels[:, None] == 1, [0.9, 0.45], 0.4)
    return Dataset.of_points(tr("Three in a row"), spread + np.outer(labels - 1, [4.5, 0]), labels)


class Settings(LessonSettings):
    k = CUT
    metric, r = METRIC, EXPONENT


class Code(Pseudocode):
    START = 0, tr("put all points in one cluster")
    WHILE = 0, tr("while a cluster can be split")
    OUTSIDER = 1, tr("the widest one loses its outsider")
    DEFECT = 1, tr("points nearer the splinter follow")
    SPLIT = 1, tr("split the cluster there")
    CUT = 0, tr("cut the tree into k clusters")


ABOUT = About(
    settings=Settings,
    pseudocode=Code.lines(),
    panels=(
        Panel(PLANE, aspect="equal", height=3),
        Panel("tree", tr("Dendrogram"), row=1, height=2, leads=True),
        MATRIX,
    ),
    presets=(
        Preset(
            "by-hand",
            tr("Seven points, by hand"),
            tr("Few enough points to check each mean distance with a calculator."),
            {"k": 2},
            partial(Dataset.of_points, tr("Seven points"), _SEVEN),
        ),
        Preset(
            "middle",
            tr("The first cut is final"),
            tr(
                "The first split must make two groups out of three, and goes through the middle one. No later split "
                "can put its halves together again."
            ),
            data=_middle_cluster,
            fails=True,
        ),
        Preset(
            "moons",
            tr("Moons are cut across"),
            tr("Mean distances favour compact groups, so the tip of one moon defects to the other."),
            {"k": 2},
            Recipe("moons", 100, 0.15).make,
            fails=True,
        ),
        Preset(
            "kaufman",
            tr("Kaufman 6: five objects"),
            tr("Object a is the outsider, and only b follows it. Every mean can be read from the matrix."),
            {"k": 2},
            textbooks.BookTable(tr("Five objects (Kaufman)"), "five-objects.csv"),
            book=textbooks.KAUFMAN,
        ),
    ),
    card=Card(
        idea=tr(
            "Work from the top down. In the widest cluster, the most distant point founds a splinter group, and "
            "others join it."
        ),
        strengths=tr("The large divisions come first, and are made with all the data in view. It takes any distance."),
        limits=tr("A split is never undone. It favours compact clusters, and an outlier makes its cluster look wide."),
        cost=tr("O(m²) to split m points: O(n²) as a rule, and O(n³) at worst."),
        origin=tr("Macnaughton-Smith and others (1964); Kaufman and Rousseeuw (1990)."),
    ),
    scores=(CLUSTERS, *SCORES),
    data=Recipe("blobs", 24, 0.45, seed=2, groups=3).make,
    max_rows=5000,
    takes_distances=True,
    exercise=Exercise(
        performed=Exercise(
            data=lambda rng: drills.scattered(rng, 6), values=lambda rng: {"k": 2, "metric": "manhattan"}
        )
    ),
)
