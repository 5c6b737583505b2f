from mllab.data.generators import Recipe
from mllab.lessonkit.about import About, Card, Preset
from mllab.lessonkit.metric_choice import EXPONENT, METRIC
from mllab.lessonkit.parameters import Flag, Integer, Number
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.lessons.clustering.common import CLUSTERS, NOISE_COUNT, SCORES
from mllab.scene.frame import PLANE, Panel
from mllab.text import tr


class Settings(LessonSettings):
    k = Integer("k", tr("Clusters k"), tr("How many clusters to find."), 5, 1, 100, (1, 12))
    representatives = Integer(
        "representatives",
        tr("Representatives c"),
        tr("How many scattered points stand for a cluster."),
        20,
        1,
        100,
        (1, 50),
    )
    shrink = Number(
        "shrink", tr("Shrink α"), tr("How far they move towards the mean: 0 not at all, 1 all the way."), 0.22, 0, 1
    )
    sample_size = Integer(
        "sample_size",
        tr("Points to merge"),
        tr("The size of the random sample. Auto takes all points, up to 5,000."),
        0,
        0,
        10_000,
        (0, 2000),
        auto=True,
    )
    partitions = Integer(
        "partitions",
        tr("Partitions"),
        tr("The sample is dealt into this many parts, which are first merged apart."),
        2,
        1,
        50,
        (1, 8),
    )
    outliers = Flag(
        "outliers",
        tr("Remove outliers"),
        tr("Drop the clusters that stay small, once midway and once near the end."),
        True,
    )
    wary = Flag(
        "wary",
        tr("Judge outliers with care"),
        tr("Remove small groups sooner, and take back a removed point that lies in a crowd."),
        True,
    )
    metric, r = METRIC, EXPONENT


class Code(Pseudocode):
    SAMPLE = 0, tr("draw a random sample")
    PARTITION = 0, tr("partition it, and merge within parts")
    UNTIL = 0, tr("until k clusters are left")
    MERGE = 1, tr("merge the closest two")
    SHRINK = 1, tr("scatter c points, and shrink them")
    DROP = 1, tr("twice: drop the small clusters")
    LABEL = 0, tr("label by the nearest representative")


ABOUT = About(
    settings=Settings,
    rare=("sample_size", "partitions", "outliers", "wary", "metric", "r"),
    pseudocode=Code.lines(),
    panels=(Panel(PLANE, aspect="equal"),),
    presets=(
        Preset(
            "sample",
            tr("A sample stands for all"),
            tr("Only 800 of the 8,000 points are merged. The rest are labelled at the end, in one pass."),
            {"sample_size": 800},
            Recipe("sizes", 8000).make,
        ),
        Preset(
            "centroid",
            tr("Shrunk to the centre"),
            tr(
                "With α = 1 a cluster is only its mean, as in k-means. The rim of the large disc is nearer to other "
                "means, and is lost."
            ),
            {"shrink": 1},
            fails=True,
        ),
        Preset(
            "outliers",
            tr("Outliers left in"),
            tr(
                "Strays are far from everything, so they merge last and use up the k clusters, while real clusters "
                "are joined."
            ),
            {"outliers": False, "k": 3},
            Recipe("outliers", 240, seed=2).make,
            fails=True,
        ),
    ),
    card=Card(
        idea=tr(
            "Hold each cluster by a few well-scattered points, pulled a little towards its mean. Merge the clusters "
            "whose representatives are closest."
        ),
        strengths=tr("It finds long clusters and clusters of unequal size, resists outliers, and needs only a sample."),
        limits=tr(
            "It has many settings. Shrinking pulls representatives off curved shapes, and a small cluster may miss "
            "the sample."
        ),
        cost=tr("O(s²·log s) for a sample of s, and O(n·k·c) to label."),
        origin=tr("Guha, Rastogi and Shim (1998)."),
    ),
    scores=(CLUSTERS, NOISE_COUNT, *SCORES),
    data=Recipe("sizes", 600, 0.2).make,
    max_rows=1_000_000,
)
