from dataclasses import replace

from mllab.data.generators import Recipe
from mllab.lessonkit import drills
from mllab.lessonkit.about import About, Card, Exercise, Preset
from mllab.lessonkit.metric_choice import EXPONENT, METRIC
from mllab.lessonkit.parameters import Choice, Number
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.lessons.clustering.common import CLUSTERS, MATRIX, MIN_POINTS, NOISE_COUNT, SCORES
from mllab.lessons.clustering.examples import two_scales
from mllab.scene.frame import PLANE, Panel
from mllab.text import tr


class Settings(LessonSettings):
    min_points = replace(MIN_POINTS, default=8)
    extract = Choice(
        "extract",
        tr("Clusters by"),
        tr("A level cut through the plot, or its steep-sided valleys."),
        "cut",
        {"cut": tr("A cut"), "xi": tr("Steepness ξ")},
    )
    cut = Number(
        "cut",
        tr("Cut ε′"),
        tr("The level of the cut. You can also drag it."),
        0.0,
        0,
        1e100,
        (0.003, 0.5),
        log=True,
        auto=True,
        length=True,
        when={"extract": ("cut",)},
    )
    xi = Number(
        "xi",
        tr("Steepness ξ"),
        tr("A step in the plot is steep if it changes by at least this share."),
        0.1,
        0.001,
        0.99,
        (0.01, 0.5),
        when={"extract": ("xi",)},
    )
    smallest = Number(
        "smallest",
        tr("Smallest valley"),
        tr("A valley must hold this share of the points."),
        0.15,
        0,
        1,
        (0, 0.5),
        when={"extract": ("xi",)},
    )
    eps = Number(
        "eps",
        tr("Largest radius ε"),
        tr("Nothing farther is looked at. Auto sets no limit up to 10,000 points."),
        0.0,
        0,
        1e100,
        (0.01, 1),
        log=True,
        auto=True,
        length=True,
    )
    metric, r = METRIC, EXPONENT


class Code(Pseudocode):
    START = 0, tr("no point is reachable yet")
    UNTIL = 0, tr("until all are visited")
    VISIT = 1, tr("visit the most reachable point")
    UPDATE = 1, tr("lower its neighbours' reachability")
    EXTRACT = 0, tr("read the clusters from the valleys")


ABOUT = About(
    settings=Settings,
    rare=("smallest", "eps", "metric", "r"),
    pseudocode=Code.lines(),
    panels=(
        Panel(PLANE, aspect="equal", height=2),
        Panel("reach", tr("Reachability, in the order visited"), row=1, leads=True),
        replace(MATRIX, row=0),
    ),
    presets=(
        Preset(
            "xi",
            tr("Valleys at any depth"),
            tr(
                "ξ looks for steep sides, not for one level, so it finds the dense clusters and the sparse one "
                "together."
            ),
            {"extract": "xi"},
            two_scales,
        ),
        Preset(
            "one-level",
            tr("One cut cannot do it"),
            tr(
                "A cut has one level, like DBSCAN. Low, it loses the sparse cluster; high, it joins the dense two. "
                "Drag it and see."
            ),
            {"cut": 0.25},
            two_scales,
            fails=True,
        ),
    ),
    card=Card(
        idea=tr(
            "Always visit the point that is easiest to reach from those seen. The distances, in that order, show "
            "the cores of DBSCAN's clusters for every ε at once."
        ),
        strengths=tr("One picture shows clusters of every density, and clusters within clusters."),
        limits=tr("The clusters must still be read from the plot, and ξ is touchy. It is slower than DBSCAN."),
        cost=tr("O(n²) without a limit on ε; less with one."),
        origin=tr("Ankerst, Breunig, Kriegel and Sander (1999)."),
    ),
    scores=(CLUSTERS, NOISE_COUNT, *SCORES),
    data=Recipe("blobs", 105, 0.35, seed=2, groups=3).make,
    max_rows=100_000,
    takes_distances=True,
    shared_source=("mllab.lessons.clustering.optics.valleys",),
    exercise=Exercise(performed=Exercise(data=lambda rng: drills.clumps(rng, 7), values=lambda rng: {"min_points": 3})),
)
