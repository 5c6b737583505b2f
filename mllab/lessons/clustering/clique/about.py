from mllab.data.generators import Recipe
from mllab.lessonkit.about import About, Card, Preset
from mllab.lessonkit.parameters import Flag, Integer, Number
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.lessons.clustering.common import ACROSS, CLUSTERS, NOISE_COUNT, SCORES, UP
from mllab.scene.frame import PLANE, Panel
from mllab.text import tr


class Settings(LessonSettings):
    intervals = Integer(
        "intervals", tr("Intervals ξ"), tr("Each column is cut into this many equal intervals."), 10, 1, 50, (2, 30)
    )
    tau = Number(
        "tau",
        tr("Density τ"),
        tr(
            "A unit is dense if it holds more than this share of the points. Auto is 1/ξ² for two columns, and "
            "0.8/ξ for more."
        ),
        0.0,
        0,
        1,
        (0.002, 0.3),
        log=True,
        auto=True,
    )
    mdl = Flag(
        "mdl",
        tr("Prune subspaces (MDL)"),
        tr("Drop the subspaces that cover few points. It is quicker, and may miss clusters."),
        False,
    )
    across, up = ACROSS, UP


class Code(Pseudocode):
    GRID = 0, tr("cut each column into ξ intervals")
    INTERVALS = 0, tr("keep the dense intervals")
    WHILE = 0, tr("while there are candidates")
    JOIN = 1, tr("join and prune, one dimension up")
    COUNT = 1, tr("keep the dense units")
    CONNECT = 0, tr("connect the units that touch")
    DESCRIBE = 0, tr("describe each cluster by boxes")


ABOUT = About(
    settings=Settings,
    rare=("across", "up"),
    pseudocode=Code.lines(),
    panels=(
        Panel(PLANE, aspect="near", height=2),
        Panel("columns", tr("Intervals of every column"), row=1, leads=True),
    ),
    presets=(
        Preset(
            "subspaces",
            tr("Hidden in ten columns"),
            tr("Each cluster is tight in only a few columns, and looks like noise in the others. CLIQUE finds which."),
            data=Recipe("subspaces", 900, 0.1, seed=3).make,
        ),
        Preset(
            "diagonal",
            tr("A slanted cluster breaks"),
            tr("Cells that meet only at a corner are not connected, so a thin slanted cluster falls into pieces."),
            {"intervals": 20, "tau": 0.012},
            Recipe("stretched", 400, 0.05, groups=2).make,
            fails=True,
        ),
    ),
    card=Card(
        idea=tr(
            "Lay a grid on every set of columns. A dense cell is dense in all its projections, so build them up from "
            "single columns."
        ),
        strengths=tr("It finds the columns that matter for each cluster, and describes clusters in plain ranges."),
        limits=tr("Results hang on where the grid lines fall. One τ must serve every number of dimensions."),
        cost=tr("Linear in n, but exponential in the dimension of the highest cluster."),
        origin=tr("Agrawal, Gehrke, Gunopulos and Raghavan (1998)."),
    ),
    scores=(CLUSTERS, NOISE_COUNT, *SCORES),
    data=Recipe("blobs", 400, 0.25, seed=2, groups=3).make,
    max_rows=100_000,
    least_columns=2,
    by_column=True,
)
