import numpy as np

from mllab.data import edits, textbooks
from mllab.data.dataset import Dataset
from mllab.data.generators import Recipe
from mllab.lessonkit.about import About, Card, Preset, Score
from mllab.lessonkit.parameters import Amounts, Choice, Flag, Integer, Number
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.lessons.clustering.common import CENTRES, CLUSTERS, SCORES, START
from mllab.scene.frame import PLANE, Panel
from mllab.text import tr


def _copies() -> Dataset:
    return edits.add_points(Recipe("blobs", 80, 0.5, seed=1, groups=2).make(), np.tile([6.0, 3.0], (3, 1)), -1)


class Settings(LessonSettings):
    k = Integer("k", tr("Components k"), tr("How many Gaussians are mixed."), 3, 1, 20, (1, 10))
    covariance = Choice(
        "covariance",
        tr("Covariance"),
        tr("The shapes that a component may take: any ellipse, an upright one, or a circle."),
        "full",
        {"full": tr("Full"), "diagonal": tr("Diagonal"), "spherical": tr("Spherical")},
    )
    hard = Flag(
        "hard",
        tr("Hard beside soft"),
        tr("A second picture gives each point wholly to its likeliest component."),
        False,
    )
    start = START
    centres = CENTRES
    start_weights = Amounts(
        "start_weights",
        tr("Starting weights"),
        tr("One for each component; they are scaled to add up to 1. Auto makes them equal."),
        (),
    )
    start_variances = Amounts(
        "start_variances",
        tr("Starting variances"),
        tr("One for each component, or one for all: its covariance starts as this times the identity."),
        (),
    )
    floor = Number(
        "floor",
        tr("Variance floor"),
        tr("This share of each column's variance is added to every component, so that none can collapse."),
        1e-6,
        0,
        1,
        (1e-8, 0.1),
        log=True,
    )
    tolerance = Number(
        "tolerance",
        tr("Tolerance"),
        tr("Stop when a round gains less than this in mean log-likelihood."),
        1e-4,
        0,
        1,
        (1e-8, 0.1),
        log=True,
    )
    max_rounds = Integer("max_rounds", tr("Most rounds"), tr("Stop after this many rounds."), 200, 1, 2000, (1, 200))


class Code(Pseudocode):
    GUESS = 0, tr("guess k Gaussians")
    REPEAT = 0, tr("repeat")
    EXPECT = 1, tr("E: share each point among them")
    MAXIMISE = 1, tr("M: fit each to its shares")
    UNTIL = 0, tr("until the likelihood stops rising")


ABOUT = About(
    settings=Settings,
    rare=("start_weights", "start_variances", "floor", "tolerance", "max_rounds"),
    pseudocode=Code.lines(),
    panels=(
        Panel(PLANE, aspect="equal", height=4),
        Panel("hard", tr("Hard clustering: one cluster each"), aspect="equal", leads=True),
        Panel("likelihood", tr("Mean log-likelihood"), row=1),
    ),
    presets=(
        Preset(
            "densities",
            tr("Tight beside wide"),
            tr("Each component has its own spread and weight, so a tight cluster can sit beside a wide one."),
            {"centres": ((-4, 3), (-2, -3), (3, 1))},
            Recipe("densities", 300, 0.5).make,
        ),
        Preset(
            "hard",
            tr("Soft beside hard"),
            tr(
                "Soft clustering shares a point among the clusters. Hard clustering gives it to one, and so hides how "
                "doubtful the ringed points are."
            ),
            {"hard": True, "k": 2, "centres": ((-1, 3), (1, -2))},
            Recipe("blobs", 160, 1.0, groups=2).make,
        ),
        Preset(
            "spherical",
            tr("Circles cannot stretch"),
            tr("With spherical covariances it behaves like a soft k-means, and cuts the long clusters across."),
            {"covariance": "spherical"},
            fails=True,
        ),
        Preset(
            "collapse",
            tr("A component collapses"),
            tr(
                "One component shrinks onto three copies of a point. Its density there, and so the likelihood, grows "
                "without end. A variance floor prevents it."
            ),
            {"floor": 0, "centres": ((0, 2), (0, -2), (5, 2))},
            _copies,
            fails=True,
        ),
        Preset(
            "zhou",
            tr("Zhou 9.4.3: a Gaussian mixture"),
            tr("The means start on melons 6, 22 and 27, each with variance 0.1. Check round 1 against the book."),
            {"centres": ((0.403, 0.237), (0.714, 0.346), (0.532, 0.472)), "start_variances": (0.1, 0.1, 0.1)},
            textbooks.BookTable(tr("Watermelons 4.0 (Zhou)"), "unlabelled-watermelon.csv"),
            book=textbooks.ZHOU,
        ),
    ),
    card=Card(
        idea=tr(
            "Suppose that k Gaussians made the data. Guessing which made each point, and refitting them to the "
            "guesses, never lowers the likelihood."
        ),
        strengths=tr("Clusters may differ in size, spread and tilt, and each point gets a probability for each."),
        limits=tr(
            "You must choose k. The maximum is local, clusters are ellipses, and a component can collapse onto a few "
            "points."
        ),
        cost=tr("O(n·k·d²) a round."),
        origin=tr("Dempster, Laird and Rubin (1977)."),
    ),
    scores=(Score("log_likelihood", tr("Log-likelihood")), CLUSTERS, *SCORES),
    data=Recipe("stretched", 300, 0.45).make,
    max_rows=1_000_000,
)
