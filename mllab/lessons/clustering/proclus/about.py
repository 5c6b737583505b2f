from mllab.data.generators import Recipe
from mllab.lessonkit.about import About, Card, Preset, Score
from mllab.lessonkit.parameters import Integer
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.lessons.clustering.common import ACROSS, CLUSTERS, NOISE_COUNT, SCORES, UP
from mllab.scene.frame import PLANE, Panel
from mllab.text import tr


class Settings(LessonSettings):
    k = Integer("k", tr("Clusters k"), tr("How many clusters to find."), 3, 1, 20, (1, 8))
    dimensions = Integer(
        "dimensions",
        tr("Columns a cluster l"),
        tr("How many columns a cluster has on average. Each has at least two."),
        3,
        2,
        50,
        (2, 10),
    )
    patience = Integer(
        "patience",
        tr("Patience"),
        tr("Stop after this many trials in a row that are no better."),
        40,
        0,
        500,
        (0, 100),
    )
    across, up = ACROSS, UP


class Code(Pseudocode):
    CANDIDATES = 0, tr("pick well-spread candidates")
    REPEAT = 0, tr("repeat")
    MEDOIDS = 1, tr("take k, replacing bad medoids")
    COLUMNS = 1, tr("find each one's tight columns")
    ASSIGN = 1, tr("assign by segmental distance")
    REFINE = 0, tr("refine the columns from the clusters")
    OUTLIERS = 0, tr("mark the outliers")


ABOUT = About(
    settings=Settings,
    rare=("patience", "across", "up"),
    pseudocode=Code.lines(),
    panels=(
        Panel(PLANE, aspect="near", width=3, height=1.4),
        Panel(
            "scores",
            tr("Z of each medoid in each column"),
            width=2,
            leads=("columns", "assign", "refine", "cluster", "outliers"),
            needs=240,
        ),
        Panel("columns", tr("Parallel coordinates"), row=1),
    ),
    presets=(
        Preset(
            "all-columns",
            tr("All ten columns hide them"),
            tr("With l = 10 this is ordinary k-medoids. The columns that do not matter drown out those that do."),
            {"dimensions": 10},
            fails=True,
        ),
        Preset(
            "wrong-view",
            tr("Seen from the wrong side"),
            tr(
                "The clusters are right, but these two columns belong to none of them, so the plane shows only a "
                "jumble."
            ),
            {"across": 7, "up": 10},
        ),
    ),
    card=Card(
        idea=tr(
            "Give each medoid the few columns in which its neighbours are unusually close, and measure distance only "
            "there."
        ),
        strengths=tr("It parts the points and names each cluster's columns, in time linear in n."),
        limits=tr(
            "You must choose k and l. The search is random, subspaces must follow the axes, and columns need a common "
            "scale."
        ),
        cost=tr("O(n·k·d) a trial."),
        origin=tr("Aggarwal, Procopiuc, Wolf, Yu and Park (1999)."),
    ),
    scores=(Score("cost", tr("Cost")), CLUSTERS, NOISE_COUNT, *SCORES),
    data=Recipe("subspaces", 450, 0.5, seed=1).make,
    max_rows=100_000,
    least_columns=2,
    by_column=True,
)
