from dataclasses import replace

import numpy as np

from mllab.data.dataset import Dataset
from mllab.lessonkit import drills
from mllab.lessonkit.about import About, Card, Exercise, Preset, Score
from mllab.lessonkit.metric_choice import EXPONENT, METRIC
from mllab.lessonkit.parameters import Choice, Integer
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.scene.frame import PLANE, Panel
from mllab.text import tr

BY_NEIGHBOURS = {"method": ("knn", "lof")}


def two_strays() -> Dataset:
    """A dense group and a sparse one. The last point is far from both, and the one before is just off the dense one."""
    rng = np.random.default_rng(3)
    dense, sparse = rng.uniform((-3.6, -1.6), (-2.6, -0.6), (40, 2)), rng.uniform((-0.5, -3), (5.5, 3), (40, 2))
    return Dataset.of_points(tr("Two strays"), np.vstack([dense, sparse, [[-2.0, 0.1], [7.0, 6.0]]]).round(2))


class Settings(LessonSettings):
    method = Choice(
        "method",
        tr("Method"),
        tr("How a point's strangeness is scored."),
        "lof",
        {"zscore": tr("Z-score"), "knn": tr("k-NN distance"), "lof": "LOF", "isolation": tr("Isolation forest")},
    )
    k = Integer(
        "k", tr("Neighbours k"), tr("How many neighbours a point is judged by."), 5, 1, 100, (1, 30), when=BY_NEIGHBOURS
    )
    trees = Integer(
        "trees", tr("Trees"), tr("How many random trees are averaged."), 100, 1, 500, when={"method": ("isolation",)}
    )
    top = Integer(
        "top", tr("Points to flag"), tr("So many of the highest scores are called outliers."), 2, 1, 1000, (1, 20)
    )
    metric, r = replace(METRIC, when=BY_NEIGHBOURS), EXPONENT


class Code(Pseudocode):
    SPREAD = 0, tr("z-score: find means and deviations")
    NEIGHBOURS = 0, tr("k-NN, LOF: find the neighbours")
    DENSITY = 0, tr("LOF: turn reach into density")
    CUT = 0, tr("isolation: cut at random")
    SCORE = 0, tr("score every point")
    RANK = 0, tr("flag the highest scores")


ABOUT = About(
    settings=Settings,
    pseudocode=Code.lines(),
    panels=(Panel(PLANE, aspect="equal", height=4), Panel("scores", tr("The highest scores, by point"), row=1)),
    presets=(
        Preset(
            "global",
            tr("Distance misses a local outlier"),
            tr(
                "Point 81, near (−2, 0), is plainly outside the dense group, yet nearer to its neighbours than many "
                "of the sparse points are to theirs. One scale cannot suit both groups."
            ),
            {"method": "knn"},
            fails=True,
        ),
        Preset(
            "zscore",
            tr("The z-score sees only extremes"),
            tr(
                "It takes the data for one bell. Point 81, near (−2, 0), lies between the groups, close to the mean, "
                "and so looks ordinary."
            ),
            {"method": "zscore"},
            fails=True,
        ),
        Preset(
            "isolation",
            tr("Few cuts isolate a stray"),
            tr("No distance is measured. A stray has so much room around it that a random cut soon leaves it alone."),
            {"method": "isolation"},
        ),
    ),
    card=Card(
        idea=tr("An outlier is far from the mean, far from its neighbours, sparser than they are, or easy to cut off."),
        strengths=tr("No labels are needed. LOF copes with unequal densities, and isolation with very many rows."),
        limits=tr("A score only ranks: you choose where to draw the line. A group of outliers can hide each other."),
        cost=tr("O(n) for z-scores and for each tree; O(n·log n) to O(n²) for neighbours."),
        origin=tr(
            "k-NN: Ramaswamy and others (2000). LOF: Breunig and others (2000). Isolation: Liu, Ting and Zhou (2008)."
        ),
    ),
    scores=(Score("highest", tr("Highest score")), Score("threshold", tr("Threshold"))),
    data=two_strays,
    max_rows=50_000,
    exercise=Exercise(data=lambda rng: drills.clumps(rng, 8), values=lambda rng: {"k": 2}),
)
