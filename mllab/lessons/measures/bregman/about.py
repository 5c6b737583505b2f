from mllab.lessonkit.about import About, Card, Exercise, Preset
from mllab.lessonkit.parameters import Choice, Grid, Number
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.scene.frame import Panel
from mllab.text import Words, tr

NAMES: dict[str, Words] = {"squared": tr("Squared distance"), "kl": "KL", "itakura-saito": "Itakura-Saito"}
POINTS = ((0.85, 0.35), (0.3, 0.6))


class Settings(LessonSettings):
    case = Choice(
        "case",
        tr("Divergence"),
        tr("Each comes from its own convex function: t², t ln t or −ln t."),
        "all",
        {"all": tr("All in turn"), **NAMES},
    )
    points = Grid(
        "points",
        tr("Points x and y"),
        tr("The first row is x and the second is y. You can also drag them, in either picture."),
        POINTS,
        (2, 2),
        (2, 2),
        0,
        1,
    )
    radius = Number(
        "radius",
        tr("Radius of the balls"),
        tr("A ball holds the points whose divergence from its centre is at most this."),
        0.015,
        0.001,
        0.2,
        log=True,
    )


class Code(Pseudocode):
    FUNCTION = 0, tr("choose a convex function φ")
    TANGENT = 0, tr("draw its tangent at y")
    GAP = 0, tr("measure the gap at x")
    SUM = 0, tr("add the gaps of all coordinates")
    SWAP = 0, tr("swap x and y, and compare")
    BALLS = 0, tr("draw balls of one radius")


ABOUT = About(
    settings=Settings,
    pseudocode=Code.lines(),
    panels=(
        Panel("graph", tr("The convex function"), height=2.5),
        Panel("balls", tr("Both coordinates"), aspect="equal", leads=True),
        Panel("forward", "D(x, y)", row=1),
        Panel("reverse", "D(y, x)", row=1),
    ),
    presets=(
        Preset(
            "asymmetry",
            tr("The order matters"),
            tr(
                "Near 0, −ln t bends sharply, so the tangent there misses x by far more than the tangent at x misses "
                "y. A divergence is not a distance."
            ),
            {"case": "itakura-saito", "points": "0.9,0.7;0.15,0.4"},
            fails=True,
        ),
        Preset(
            "probabilities",
            tr("Probabilities give KL"),
            tr(
                "Both points lie on the dashed line, where coordinates sum to 1. The terms −x + y cancel, and leave "
                "the usual KL divergence, in nats."
            ),
            {"case": "kl", "points": "0.8,0.2;0.3,0.7"},
        ),
        Preset(
            "ratios",
            tr("Only ratios count"),
            tr(
                "x is twice y in both coordinates. The differences are 0.1 and 0.45, yet Itakura-Saito gives the two "
                "the same gap. That suits quiet and loud sounds alike."
            ),
            {"case": "itakura-saito", "points": "0.2,0.9;0.1,0.45"},
        ),
    ),
    card=Card(
        idea=tr(
            "A convex function lies above its tangents. How far it lies at x above its tangent at y measures how far x "
            "is from y."
        ),
        strengths=tr(
            "One family holds many losses. For every one the best centre of a cluster is its mean, so k-means works "
            "with them all."
        ),
        limits=tr(
            "Most are not symmetric, and they break the triangle inequality. KL and Itakura-Saito need positive "
            "numbers."
        ),
        cost=tr("O(d) a pair, for d attributes."),
        origin=tr("Bregman (1967); Itakura and Saito (1968). Clustering: Banerjee, Merugu, Dhillon and Ghosh (2005)."),
    ),
    scores=(),
    takes="nothing",
    exercise=Exercise(values=lambda rng: {"points": (rng.integers(2, 19, (2, 2)) / 20).tolist()}),
)
