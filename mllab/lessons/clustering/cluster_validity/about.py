from mllab import catalogue
from mllab.data.generators import Recipe
from mllab.lessonkit import drills, parameters
from mllab.lessonkit.about import About, Card, Exercise, Preset, Score
from mllab.lessonkit.metric_choice import EXPONENT, METRIC
from mllab.lessonkit.parameters import Choice, Integer
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.lessons.clustering.common import SCORES
from mllab.scene.frame import PLANE, Panel
from mllab.text import tr

CLUSTERERS = ("kmeans", "kmedoids", "gmm", "agglomerative", "divisive", "cure", "chameleon", "spectral")


class Settings(LessonSettings):
    k_max = Integer("k_max", tr("Largest k"), tr("Every k up to this one is tried."), 7, 2, 30, (2, 12))
    metric, r = METRIC, EXPONENT
    clusterer = Choice(
        "clusterer",
        tr("Method"),
        tr("The method whose clusters are judged."),
        "kmeans",
        {name: catalogue.entry(name).title for name in CLUSTERERS},
        implies={"settings": ""},
    )
    settings = parameters.Settings(
        "settings",
        tr("Its settings"),
        tr("Its parameters other than k, such as linkage=single."),
        "",
        of="clusterer",
        without=("k",),
    )
    starts = Integer("starts", tr("Starts"), tr("Of so many random starts, the one of least SSE is kept."), 8, 1, 20)


class Code(Pseudocode):
    EACH = 0, tr("for each k")
    CLUSTER = 1, tr("cluster, and add up the SSE")
    POINT = 1, tr("find each point's silhouette")
    MEAN = 1, tr("take their mean")
    OVERLAP = 1, tr("find each cluster's worst overlap")
    CHOOSE = 0, tr("choose k by the curves")
    COMPARE = 0, tr("compare with any known classes")


ABOUT = About(
    settings=Settings,
    rare=("starts",),
    pseudocode=Code.lines(),
    panels=(
        Panel(PLANE, aspect="equal", height=3),
        Panel("silhouettes", tr("Silhouettes, sorted in each cluster"), row=1, leads=("silhouette",)),
        Panel("elbow", tr("Sum of squared errors"), row=1, leads=("cluster", "elbow")),
        Panel("scores", tr("Scores by k"), row=1, leads=("choose",)),
    ),
    presets=(
        Preset(
            "noise",
            tr("Clusters in pure noise"),
            tr(
                "These points are evenly random, yet some k wins, with a silhouette near 0.4. Some k always wins: "
                "trust it only if it beats what noise would score."
            ),
            data=Recipe("uniform", 240).make,
            fails=True,
        ),
        Preset(
            "rings",
            tr("The right answer scores badly"),
            tr(
                "At k = 2 single linkage finds both rings exactly, yet the silhouette is low. These scores reward "
                "round, compact clusters, whatever the truth."
            ),
            {"clusterer": "agglomerative", "settings": "linkage=single", "k_max": 4},
            Recipe("rings", 240, 0.15).make,
            fails=True,
        ),
    ),
    card=Card(
        idea=tr("Cluster with each k, and score how tight the clusters are against how far apart they lie."),
        strengths=tr("The elbow, the silhouette and Davies-Bouldin need no classes, and suit any method."),
        limits=tr("They favour round clusters, may disagree, and name a best k even where there are no clusters."),
        cost=tr("O(n²) for the silhouettes at each k, besides the clustering."),
        origin=tr("Thorndike (1953); Rand (1971); Davies and Bouldin (1979); Rousseeuw (1987)."),
    ),
    scores=(Score("k", "k"), Score("silhouette", tr("Silhouette")), *SCORES),
    data=Recipe("blobs", 200).make,
    max_rows=3000,
    exercise=Exercise(("point", "overlap"), lambda rng: drills.scattered(rng, 8), lambda rng: {"k_max": 3}),
)
