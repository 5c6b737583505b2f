from functools import partial

import numpy as np

from mllab.data.dataset import Dataset
from mllab.lessonkit import drills
from mllab.lessonkit.about import About, Card, Exercise, Preset
from mllab.lessonkit.metric_choice import METRICS
from mllab.lessonkit.parameters import Choice, Flag, Number, Positions, Values
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.scene.frame import PLANE, Panel
from mllab.text import Words, tr

NAMES: dict[str, Words] = {**METRICS, "dice": "Dice", "tanimoto": "Tanimoto"}


def tilted(across: float = 0.6, scale: float = 1.0) -> Dataset:
    """A long cloud, clear of the origin."""
    along, side = np.random.default_rng(4).normal(size=(2, 120, 1))
    xy = (4, 3.2) + 1.6 * along * (0.8, 0.6) + across * side * (-0.6, 0.8)
    return Dataset.of_points(tr("Tilted cloud"), scale * xy)


def _alone(metric: str, points: str, **values: float) -> Values:
    return {"tour": False, "metric": metric, "points": points, **values}


class Settings(LessonSettings):
    metric = Choice("metric", tr("Distance"), tr("The distance on which the axioms are tried."), "minkowski", NAMES)
    r = Number(
        "r",
        tr("Exponent r"),
        tr("1 is Manhattan, 2 is Euclidean, and large values near Chebyshev. Below 1 it is not a metric."),
        3.0,
        0.25,
        10,
        log=True,
        when={"metric": ("minkowski",)},
    )
    tour = Flag(
        "tour",
        tr("Tour all the distances"),
        tr("Show each distance in turn, and end with counter-examples. Otherwise, show only the chosen one."),
        True,
    )
    points = Positions("points", tr("Points A, B and C"), tr("Drag them on the plane."), ())


class Code(Pseudocode):
    DIFFERENCES = 0, tr("take the difference on each axis")
    MINKOWSKI = 0, tr("Minkowski: add their r-th powers")
    MAHALANOBIS = 0, tr("Mahalanobis: allow for the spread")
    VECTORS = 0, tr("or compare A and B as vectors")
    IDENTITY = 0, tr("check that 0 means the same point")
    SYMMETRY = 0, tr("check that order does not matter")
    TRIANGLE = 0, tr("check that no detour is shorter")


ABOUT = About(
    settings=Settings,
    pseudocode=Code.lines(),
    panels=(
        Panel(PLANE, aspect="equal", height=2.35),
        Panel("values", tr("From A to B"), row=1, needs=190),
        Panel("sweep", tr("Minkowski distance as r grows"), row=1),
    ),
    presets=(
        Preset(
            "below-one",
            tr("r < 1 is not a metric"),
            tr(
                "With r = 0.5 the contours cave in, and going round the corner at C is shorter than going straight. "
                "The last step shows it."
            ),
            _alone("minkowski", "2,1;6,5;6,1", r=0.5),
            fails=True,
        ),
        Preset(
            "dice",
            tr("Dice has shortcuts"),
            tr(
                "The binary vectors (1, 0) and (0, 1) are 1 apart, yet each is only 1/3 from (1, 1). The last step "
                "shows it."
            ),
            _alone("dice", "1,0;0,1;1,1"),
            partial(tilted, scale=0.2),
            fails=True,
        ),
        Preset(
            "tanimoto",
            tr("Tanimoto on real vectors"),
            tr(
                "On binary vectors Tanimoto distance is a metric. On real ones it is not: two short hops along a ray "
                "cost less than one long one."
            ),
            _alone("tanimoto", "2,2;4.5,4.5;3,3"),
            fails=True,
        ),
        Preset(
            "ray",
            tr("Cosine ignores length"),
            tr(
                "B is A times three. Their cosine distance is 0 though they are different points, which breaks the "
                "first axiom."
            ),
            _alone("cosine", "2,1.5;6,4.5;2,5"),
            fails=True,
        ),
        Preset(
            "grain",
            tr("Across the grain"),
            tr(
                "B is nearer to A than C is, by the ruler. But B lies across the cloud, where points seldom differ so "
                "much, so Mahalanobis calls it farther."
            ),
            _alone("mahalanobis", "4,3.2;3.1,4.4;6,4.7"),
        ),
        Preset(
            "singular",
            tr("A singular covariance"),
            tr(
                "The points lie on a line, so they have no spread across it to divide by. Draw one point off the line, "
                "and the distance is defined again."
            ),
            _alone("mahalanobis", "3,4;6,3;5,5"),
            partial(tilted, 0),
            fails=True,
        ),
    ),
    card=Card(
        idea=tr(
            "A distance turns differences into one number. It is a metric if it is 0 only for equal points, symmetric, "
            "and never shortened by a detour."
        ),
        strengths=tr(
            "A metric lets a search skip far points unseen. Mahalanobis does not depend on units, and cosine does not "
            "depend on length."
        ),
        limits=tr(
            "Minkowski distances are ruled by the column with the largest unit. Mahalanobis needs an invertible "
            "covariance. Cosine, Dice and Tanimoto depend on where the origin is."
        ),
        cost=tr("O(d) a pair in d dimensions; O(d²) for Mahalanobis, once the covariance is inverted."),
        origin=tr("Minkowski (1896); the axioms, Fréchet (1906); Mahalanobis (1936)."),
    ),
    scores=(),
    data=tilted,
    max_rows=1_000_000,
    takes="pair",
    shared_source=("mllab.maths.distances", "mllab.maths.similarities"),
    exercise=Exercise(
        ("distance",),
        values=lambda rng: {
            "tour": False,
            "metric": str(rng.choice(["euclidean", "manhattan", "chebyshev", "minkowski", "cosine"])),
            "points": drills.lattice_points(rng, 3).tolist(),
        },
        pictured=False,
    ),
)
