import numpy as np

from mllab.data.dataset import Dataset
from mllab.data.generators import Recipe
from mllab.lessonkit.about import About, Card, Preset
from mllab.lessonkit.parameters import Choice, Integer
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.scene.frame import PLANE, Panel
from mllab.text import Words, tr

NAMES: dict[str, Words] = {
    "pearson": tr("Pearson's r"),
    "spearman": tr("Spearman's ρ"),
    "information": tr("Mutual information"),
}


def rising() -> Dataset:
    rng = np.random.default_rng(23632)
    x = 0.5 + 9 * rng.random(26) ** 1.6
    return Dataset.of_points(tr("Rising trend"), np.column_stack([x, 2 + 0.5 * x + rng.normal(0, 1.2, 26)]).round(2))


def growth() -> Dataset:
    x = np.random.default_rng(1).permutation(20) / 2.0
    return Dataset.of_points(tr("Exponential growth"), np.column_stack([x, np.exp(x).round(1)]))


def one_far_point() -> Dataset:
    xy = np.vstack([[14, 13], np.random.default_rng(3).normal(2, 0.8, (24, 2))])
    return Dataset.of_points(tr("Noise and an outlier"), xy.round(2))


def ratings() -> Dataset:
    rng = np.random.default_rng(2)
    x = rng.integers(1, 6, 16)
    return Dataset.of_points(
        tr("Ratings from 1 to 5"), np.column_stack([x, np.clip(x + rng.integers(-1, 4, 16), 1, 5)])
    )


class Settings(LessonSettings):
    measure = Choice(
        "measure",
        tr("Work through"),
        tr("Which measure to add up term by term."),
        "all",
        {"all": tr("All in turn"), **NAMES},
    )
    bins = Integer(
        "bins",
        tr("Bins on each axis"),
        tr("Mutual information is estimated from a grid of this many bins a side."),
        3,
        2,
        20,
        (2, 12),
    )


class Code(Pseudocode):
    MEANS = 0, tr("find the mean of x and of y")
    RECTANGLES = 0, tr("add each point's signed rectangle")
    PEARSON = 0, tr("r: divide by both deviations")
    RANK = 0, tr("replace each value by its rank")
    SPEARMAN = 0, tr("ρ: the r of the ranks")
    COUNT = 0, tr("count the points in a grid")
    COMPARE = 0, tr("I: compare with independence")


ABOUT = About(
    settings=Settings,
    pseudocode=Code.lines(),
    panels=(
        Panel(PLANE, height=2.1),
        Panel("work", tr("Measured from the means"), leads=True),
        Panel("terms", tr("Terms"), row=1),
        Panel("values", tr("Three answers"), row=1),
    ),
    presets=(
        Preset(
            "parabola",
            tr("Uncorrelated, yet dependent"),
            tr(
                "y follows x closely, but the rectangles of the two arms cancel. Both correlations are near 0, and "
                "only mutual information sees the link."
            ),
            {"bins": 5},
            Recipe("parabola", 120, 0.2, seed=2).make,
            fails=True,
        ),
        Preset(
            "outlier",
            tr("One outlier fakes a trend"),
            tr(
                "The cloud is pure noise, but one far point has a rectangle larger than all the rest together. As a "
                "rank it is merely the last, so ρ stays low."
            ),
            data=one_far_point,
            fails=True,
        ),
        Preset(
            "growth",
            tr("Ranks straighten a curve"),
            tr(
                "y always rises with x, but not along a line, so r falls well short of 1. The ranks lie on a line "
                "exactly, so ρ = 1."
            ),
            {"measure": "spearman"},
            growth,
        ),
        Preset(
            "ties",
            tr("Tied ranks"),
            tr(
                "Equal ratings share the mean of their ranks. The short formula with 6Σd² is then wrong, but Pearson's "
                "r of the ranks is right."
            ),
            {"measure": "spearman"},
            ratings,
        ),
        Preset(
            "bins",
            tr("Too many bins"),
            tr(
                "x and y are independent, but with more cells than points each point seems to be a pattern. Shuffling "
                "y gives as much information."
            ),
            {"measure": "information", "bins": 10},
            Recipe("uniform", 40).make,
            fails=True,
        ),
    ),
    card=Card(
        idea=tr(
            "Pearson asks how well a line fits, Spearman whether y rises with x, and mutual information whether x says "
            "anything at all about y."
        ),
        strengths=tr(
            "None depends on the units. Ranks resist outliers and suit ordinal data. Mutual information finds links of "
            "any shape."
        ),
        limits=tr(
            "A correlation of 0 is not independence, and none of these shows a cause. Mutual information depends on "
            "the bins, and small samples inflate it."
        ),
        cost=tr("O(n) for n points; O(n log n) to rank them."),
        origin=tr("Pearson (1895); Spearman (1904); Shannon (1948)."),
    ),
    scores=(),
    data=rising,
    max_rows=200_000,
    takes="pair",
    shared_source=("mllab.maths.divergences", "mllab.maths.histograms"),
)
