from dataclasses import replace

from mllab.data import textbooks
from mllab.data.dataset import MAX_ROWS
from mllab.data.generators import Recipe
from mllab.lessonkit import drills
from mllab.lessonkit.about import About, Card, Exercise, Preset, Score
from mllab.lessonkit.metric_choice import metric_choice
from mllab.lessonkit.parameters import Flag, Integer
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.lessons.clustering.common import CENTRES, CLUSTERS, SCORES, START
from mllab.lessons.clustering.examples import one_outlier
from mllab.scene.frame import PLANE, Panel
from mllab.text import tr


class Settings(LessonSettings):
    k = Integer("k", tr("Clusters k"), tr("How many clusters to find."), 4, 1, 100, (1, 12))
    start, centres = START, replace(CENTRES, live=True)
    metric = metric_choice("euclidean", "manhattan", "mahalanobis", "cosine")
    refill = Flag(
        "refill", tr("Refill empty clusters"), tr("Give an empty cluster the point farthest from its centre."), True
    )
    max_rounds = Integer("max_rounds", tr("Most rounds"), tr("Stop after this many rounds."), 100, 1, 1000, (1, 100))


class Code(Pseudocode):
    CHOOSE = 0, tr("choose k centres")
    REPEAT = 0, tr("repeat")
    ASSIGN = 1, tr("give each point to its nearest centre")
    REFILL = 1, tr("refill any empty cluster")
    MOVE = 1, tr("move each centre to its mean")
    UNTIL = 0, tr("until no point changes cluster")


ABOUT = About(
    settings=Settings,
    rare=("refill", "max_rounds"),
    pseudocode=Code.lines(),
    panels=(Panel(PLANE, aspect="equal", height=4), Panel("cost", tr("Sum of squared errors"), row=1)),
    presets=(
        Preset(
            "bad-start",
            tr("A bad start gets stuck"),
            tr(
                "Two centres share one blob while another covers two. No single step can lower the error, so "
                "k-means stops in a local minimum. Drag a centre to free it."
            ),
            {"centres": ((1.5, 3.0), (3.5, 1.0), (-3.0, 0.0), (2.5, -2.0))},
            fails=True,
        ),
        Preset(
            "rings",
            tr("Rings defeat it"),
            tr("The border between two centres is a straight line, so no centres can part a ring from its middle."),
            {"k": 2},
            Recipe("rings").make,
            fails=True,
        ),
        Preset(
            "outlier",
            tr("One outlier drags a centre"),
            tr(
                "A mean is pulled by every point, however far. One outlier drags a centre off its blob. "
                "Manhattan distance uses the median, which stays."
            ),
            {"k": 2, "centres": ((-0.5, 2.0), (0.0, -2.0))},
            one_outlier,
            fails=True,
        ),
        Preset(
            "empty",
            tr("A cluster runs empty"),
            tr(
                "Centre 4 starts so far out that it wins no point. It has no mean, so it is given "
                "the worst-served point."
            ),
            {"centres": ((2.0, 2.0), (-2.0, 2.0), (-1.0, -1.0), (-7.0, 4.5))},
        ),
        Preset(
            "han",
            tr("Han 10.2: an outlier on a line"),
            tr("The value 25 drags its centre beyond 8, 9 and 10. Start at 3 and 14 instead, and it ends up alone."),
            {"k": 2, "centres": ((1,), (8,))},
            textbooks.BookTable(tr("Seven values (Han)"), "outlying-value.csv"),
            book=textbooks.HAN,
        ),
    ),
    card=Card(
        idea=tr("Stand k centres in for the data. Assigning points and moving centres each lower the squared error."),
        strengths=tr("Simple, fast and sure to stop. It suits round clusters of similar spread."),
        limits=tr(
            "You must choose k. It finds only a local minimum, its clusters are convex, and outliers pull the means."
        ),
        cost=tr("O(n·k·d) a round, for n points in d dimensions."),
        origin=tr("Lloyd (1957, published 1982); MacQueen (1967). k-means++: Arthur and Vassilvitskii (2007)."),
    ),
    scores=(Score("cost", tr("Cost")), CLUSTERS, *SCORES),
    data=Recipe("blobs", 320).make,
    max_rows=MAX_ROWS,
    seed=1,
    exercise=Exercise(
        ("assign", "move"),
        lambda rng: drills.scattered(rng, 9),
        lambda rng: {"k": 3},
        performed=Exercise(
            data=lambda rng: drills.scattered(rng, 7),
            values=lambda rng: {"k": 2, "centres": (drills.lattice_points(rng, 2, 3) + 3).tolist()},
        ),
    ),
)
