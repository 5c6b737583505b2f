from dataclasses import replace

from mllab.data.generators import Recipe
from mllab.lessonkit.about import About, Card, Preset
from mllab.lessonkit.metric_choice import EXPONENT, METRIC
from mllab.lessonkit.parameters import Flag, Integer, Number
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.lessons.clustering.common import CLUSTERS, MATRIX, NOISE_COUNT, SCORES
from mllab.scene.frame import PLANE, Panel
from mllab.text import tr


class Settings(LessonSettings):
    k = Integer("k", tr("Clusters k"), tr("How many clusters to find."), 4, 1, 100, (1, 12))
    neighbours = Integer(
        "neighbours", tr("Neighbours"), tr("How many nearest points each point is joined to."), 15, 1, 100, (1, 30)
    )
    part_size = Integer(
        "part_size",
        tr("Largest part"),
        tr("The graph is cut until no part is larger. Auto is 2% of the points, and at least 12."),
        0,
        0,
        100_000,
        (0, 200),
        auto=True,
    )
    alpha = Number(
        "alpha",
        tr("Closeness weight α"),
        tr("Above 1, closeness counts for more than interconnectivity."),
        2.0,
        0,
        10,
        (0, 5),
    )
    beta = Number(
        "beta",
        tr("Small first β"),
        tr(
            "Above 0, small clusters merge sooner, so that a large one does not creep along a line of noise. "
            "0 gives the paper's score."
        ),
        0.6,
        0,
        2,
    )
    tightest = Flag(
        "tightest",
        tr("Stop at the tightest"),
        tr("Stop where the k largest clusters leak least edge weight, and not at the last level that has k."),
        True,
    )
    smallest = Number(
        "smallest",
        tr("Smallest cluster"),
        tr("A cluster counts towards k only if it has this share of n/k points. What is left over is noise."),
        0.15,
        0,
        1,
    )
    metric, r = METRIC, EXPONENT


class Code(Pseudocode):
    GRAPH = 0, tr("join each point to its neighbours")
    WHILE_LARGE = 0, tr("while some part is large")
    BISECT = 1, tr("bisect it, cutting least weight")
    WHILE_MANY = 0, tr("while more than k are left")
    MERGE = 1, tr("merge the best pair by RI and RC")
    FINISH = 0, tr("leave small remnants as noise")


ABOUT = About(
    settings=Settings,
    rare=("part_size", "beta", "tightest", "smallest", "metric", "r"),
    pseudocode=Code.lines(),
    panels=(Panel(PLANE, aspect="equal", width=2), replace(MATRIX, row=0, height=1, leads=False)),
    presets=(
        Preset(
            "densities",
            tr("Each cluster sets its own scale"),
            tr("A border is judged against the insides of the two clusters, so dense and sparse ones are both found."),
            {"k": 3},
            Recipe("densities", 450).make,
        ),
        Preset(
            "shattered",
            tr("Too few neighbours"),
            tr("With two neighbours the graph falls into many pieces. Clusters that share no edge can never merge."),
            {"neighbours": 2},
            fails=True,
        ),
    ),
    card=Card(
        idea=tr(
            "Cut the neighbour graph into small parts. Merge two when their border is as strong and as close as their "
            "own insides."
        ),
        strengths=tr("It finds clusters of any shape, size and density, side by side."),
        limits=tr(
            "A wrong cut or merge is never undone. Noise mostly joins the nearest cluster, and the graph must suit "
            "the data."
        ),
        cost=tr("About O(n·m + n·log n + m²·log m), for m parts."),
        origin=tr("Karypis, Han and Kumar (1999)."),
    ),
    scores=(CLUSTERS, NOISE_COUNT, *SCORES),
    data=Recipe("shapes", 800, 0.1).make,
    max_rows=100_000,
    takes_distances=True,
    shared_source=("mllab.maths.bisection",),
)
