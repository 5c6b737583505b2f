from dataclasses import replace

import numpy as np

from mllab.data import edits
from mllab.data.dataset import Column, Dataset
from mllab.lessonkit.about import About, Card, Preset, Score
from mllab.lessonkit.metric_choice import EXPONENT, METRIC
from mllab.lessonkit.parameters import Choice, Integer, Number, Positions
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.scene.frame import PLANE, Panel
from mllab.text import Words, tr

METHODS: dict[str, Words] = {
    "minmax": tr("Min-max"),
    "zscore": tr("Z-score"),
    "sigmoid": "Sigmoid",
    "gaussian": tr("Gaussian Φ"),
    "bell": tr("Gaussian bell"),
}


def people() -> Dataset:
    """Height in metres parts the classes, and weight in kilograms drowns it."""
    (a, b), labels = np.random.default_rng(3).normal(size=(2, 60)), np.arange(60) % 2
    xy = np.column_stack([(68 + 3 * labels + 11 * a).round(1), (1.58 + 0.22 * labels + 0.035 * b).round(3)])
    data = Dataset.of_points(tr("Made-up weights and heights"), xy, labels)
    return replace(data, columns=(Column("kg", xy[:, 0].copy()), Column("m", xy[:, 1].copy()), data.columns[2]))


def mistyped() -> Dataset:
    """One height is in centimetres."""
    data = people()
    return edits.add_points(data, np.array([[70.0, 178.0]]), 1)


def thin_noise() -> Dataset:
    (a, b), labels = np.random.default_rng(2).normal(size=(2, 32)), np.arange(32) % 4
    return Dataset.of_points(tr("Four groups"), np.column_stack([4 * labels + 0.5 * a, 0.05 * b]).round(3), labels)


class Settings(LessonSettings):
    method = Choice(
        "method",
        tr("Method"),
        tr("How each column is rescaled. The last three squash its z-score into the range from 0 to 1."),
        "zscore",
        METHODS,
    )
    gain = Number(
        "gain",
        tr("Steepness a"),
        tr("The z-score is multiplied by this before it is squashed."),
        1.0,
        0.01,
        100,
        (0.1, 10),
        log=True,
        when={"method": ("sigmoid", "gaussian", "bell")},
    )
    k = Integer("k", tr("Neighbours k"), tr("How many nearest neighbours to mark."), 6, 1, 100, (1, 20))
    query = Positions(
        "query",
        tr("Point followed"),
        tr("The point nearest to this place is followed. Drag the ring to another."),
        (),
    )
    metric, r = METRIC, EXPONENT


class Code(Pseudocode):
    RAW = 0, tr("find a point's nearest neighbours")
    EACH = 0, tr("for each column")
    FIT = 1, tr("measure its offset and spread")
    SHIFT = 1, tr("subtract the offset")
    SCALE = 1, tr("divide by the spread")
    SQUASH = 1, tr("squash, if the method does")
    AGAIN = 0, tr("find the neighbours again")


ABOUT = About(
    settings=Settings,
    rare=("metric", "r"),
    pseudocode=Code.lines(),
    panels=(
        Panel(PLANE, height=2),
        Panel("true", tr("To scale, as distance sees it"), aspect="equal", height=2, leads=True),
        Panel("x", tr("Old and new values"), row=1),
        Panel("y", tr("Old and new values"), row=1),
        Panel("influence", tr("Share of distance²"), row=1),
    ),
    presets=(
        Preset(
            "minmax",
            tr("Into the unit square"),
            tr(
                "Min-max sends each column's least value to 0 and its greatest to 1, so weight no longer drowns height."
            ),
            {"method": "minmax"},
        ),
        Preset(
            "squash",
            tr("Squashing spreads the middle"),
            tr(
                "Φ is steep near the mean and flat far from it. It spreads bell-shaped values evenly from 0 to 1, and "
                "keeps their order."
            ),
            {"method": "gaussian"},
            lambda: Dataset.of_points(
                tr("One blob"), np.random.default_rng(0).normal((50, 3), (10, 0.5), (300, 2)).round(2)
            ),
        ),
        Preset(
            "outlier",
            tr("One typo crushes a column"),
            tr(
                "One height was typed in centimetres. It sets the range, so min-max squeezes all the other heights to "
                "nearly 0, and weight still picks the neighbours."
            ),
            {"method": "minmax"},
            mistyped,
            fails=True,
        ),
        Preset(
            "noise",
            tr("Noise is blown up too"),
            tr(
                "Here y is faint noise, and x alone parts the classes. Normalising makes the noise count as much as "
                "the signal, and the neighbours get worse."
            ),
            {"query": ((8.0, 0.04),)},
            thin_noise,
            fails=True,
        ),
        Preset(
            "bell",
            tr("The bell folds the data"),
            tr("The bell gives the same value on both sides of the mean, so short and tall people land on each other."),
            {"method": "bell"},
            fails=True,
        ),
    ),
    card=Card(
        idea=tr(
            "A distance adds up columns, so the one with the largest numbers rules it. Rescaling gives each a fair say."
        ),
        strengths=tr(
            "The result no longer depends on units. Nearest neighbours, clustering and gradient descent all need it."
        ),
        limits=tr(
            "Outliers distort the range and the deviation, and noise gets a fair say too. Learn the numbers from "
            "training rows alone."
        ),
        cost=tr("O(n·d), for n points in d dimensions."),
        origin=tr(
            "The standard deviation: Pearson (1894). Scalings compared for clustering: Milligan and Cooper (1988)."
        ),
    ),
    scores=(Score("changed", tr("Neighbours changed")),),
    data=people,
    max_rows=100_000,
    by_column=True,
    shared_source=("mllab.maths.scaling", "mllab.maths.distances"),
)
