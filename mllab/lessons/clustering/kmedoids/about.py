from dataclasses import replace

from mllab.data.generators import Recipe
from mllab.lessonkit import drills
from mllab.lessonkit.about import About, Card, Exercise, Preset, Score
from mllab.lessonkit.metric_choice import EXPONENT, METRIC
from mllab.lessonkit.parameters import Choice, Integer
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.lessons.clustering.common import CLUSTERS, MATRIX, SCORES
from mllab.lessons.clustering.examples import one_outlier
from mllab.scene.frame import PLANE, Panel
from mllab.text import tr


class Settings(LessonSettings):
    k = Integer("k", tr("Clusters k"), tr("How many clusters to find."), 3, 1, 100, (1, 12))
    start = Choice(
        "start",
        tr("Start"),
        tr("Build the first medoids greedily, or pick them at random."),
        "build",
        {"build": tr("Build"), "random": tr("Random points")},
    )
    metric, r = METRIC, EXPONENT
    max_swaps = Integer("max_swaps", tr("Most swaps"), tr("Stop after this many swaps."), 100, 0, 1000, (0, 30))


class Code(Pseudocode):
    BUILD = 0, tr("build: add the best medoid, k times")
    REPEAT = 0, tr("repeat")
    SWAP = 1, tr("make the swap that saves most")
    UNTIL = 0, tr("until no swap lowers the cost")


ABOUT = About(
    settings=Settings,
    rare=("max_swaps",),
    pseudocode=Code.lines(),
    panels=(
        Panel(PLANE, aspect="equal", height=3),
        Panel("trials", tr("The cost of each trial, cheapest first"), row=1, width=3, height=1.3),
        Panel("cost", tr("Cost"), row=1, width=2),
        replace(MATRIX, row=0),
    ),
    presets=(
        Preset(
            "outlier",
            tr("An outlier moves nothing"),
            tr("A medoid is a data point, so one far outlier cannot drag it off its blob, as it drags a mean."),
            {"k": 2},
            one_outlier,
        ),
        Preset(
            "random",
            tr("Swaps mend a bad start"),
            tr("A swap can carry a medoid across the whole picture, so starts that would trap k-means are mended."),
            {"k": 6, "start": "random"},
            Recipe("blobs", 120, groups=6).make,
            seed=1,
        ),
        Preset(
            "stretched",
            tr("Long clusters are cut across"),
            tr("Every point joins its nearest medoid, so clusters come out round, whatever shape the data has."),
            data=Recipe("stretched", 150).make,
            fails=True,
        ),
    ),
    card=Card(
        idea=tr(
            "Like k-means, but each centre is one of the points, a medoid, and the cost is the sum of plain distances."
        ),
        strengths=tr(
            "Outliers sway it little, any distance will do, and each cluster has a real example at its centre."
        ),
        limits=tr("Slow on large data. You must choose k, the minimum is local, and the clusters are round."),
        cost=tr("O(n²) a swap; O(k·n²) if each trial is summed afresh."),
        origin=tr("Kaufman and Rousseeuw (1987); Schubert and Rousseeuw (2019)."),
    ),
    scores=(Score("cost", tr("Cost")), CLUSTERS, *SCORES),
    data=Recipe("blobs", 60, 0.55, seed=4, groups=3).make,
    max_rows=10_000,
    takes_distances=True,
    exercise=Exercise(
        performed=Exercise(
            data=lambda rng: drills.scattered(rng, 6), values=lambda rng: {"k": 2, "metric": "manhattan"}
        )
    ),
)
