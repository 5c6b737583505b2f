from dataclasses import replace

from mllab.data.generators import Recipe
from mllab.lessonkit import drills
from mllab.lessonkit.about import About, Card, Exercise, Preset
from mllab.lessonkit.metric_choice import EXPONENT, METRIC
from mllab.lessonkit.parameters import Number
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.lessons.clustering.common import CLUSTERS, MATRIX, MIN_POINTS, NOISE_COUNT, SCORES
from mllab.lessons.clustering.examples import moons_in_noise, two_scales
from mllab.scene.frame import PLANE, Panel
from mllab.text import tr


class Settings(LessonSettings):
    eps = Number(
        "eps",
        tr("Radius ε"),
        tr(
            "How far a neighbourhood reaches. Auto tries many, and takes one at which the clusters hold steady. "
            "You can also drag it on the k-distance plot."
        ),
        0.0,
        0,
        1e100,
        (0.003, 0.5),
        log=True,
        auto=True,
        length=True,
    )
    min_points = MIN_POINTS
    metric, r = METRIC, EXPONENT


class Code(Pseudocode):
    RADIUS = 0, tr("choose ε")
    CORE = 0, tr("mark the core points")
    WHILE = 0, tr("while a core point has no cluster")
    SEED = 1, tr("start one with its neighbourhood")
    SPREAD = 1, tr("spread from each new core point")
    NOISE = 0, tr("what is left is noise")


ABOUT = About(
    settings=Settings,
    pseudocode=Code.lines(),
    panels=(
        Panel(PLANE, aspect="equal", height=3),
        Panel("distances", tr("k-distance of each point, sorted"), row=1, leads=("radius",)),
        replace(MATRIX, row=0),
    ),
    presets=(
        Preset(
            "shapes",
            tr("Any shape, amid noise"),
            tr("A cluster follows the dense points wherever they lead, even round another cluster."),
            {"min_points": 8, "eps": 0.4},
            Recipe("shapes", 1200).make,
        ),
        Preset(
            "densities",
            tr("No ε suits all densities"),
            tr(
                "This ε parts the two dense clusters, but leaves much of the sparse one as noise. Drag it up, and the "
                "dense ones merge. OPTICS shows both scales."
            ),
            {"eps": 0.2},
            two_scales,
            fails=True,
        ),
    ),
    card=Card(
        idea=tr(
            "A point with enough neighbours is a core point. Core points within reach of each other form a cluster, "
            "with their neighbours."
        ),
        strengths=tr("It finds any shape, needs no k, and sets noise apart."),
        limits=tr(
            "One ε must suit every cluster. A thin bridge joins two, and a border point goes to whichever cluster "
            "comes first."
        ),
        cost=tr("About O(n·log n) with a spatial index and a small ε; O(n²) at worst."),
        origin=tr("Ester, Kriegel, Sander and Xu (1996)."),
    ),
    scores=(CLUSTERS, NOISE_COUNT, *SCORES),
    data=moons_in_noise,
    max_rows=200_000,
    takes_distances=True,
    shared_source=("mllab.lessons.clustering.dbscan.radius", "mllab.maths.stability"),
    exercise=Exercise(
        ("core", "spread"),
        lambda rng: drills.scattered(rng, 14, 7),
        lambda rng: {"eps": 1.5, "min_points": 3},
        performed=Exercise(data=lambda rng: drills.clumps(rng, 9), values=lambda rng: {"eps": 1.5, "min_points": 3}),
    ),
)
