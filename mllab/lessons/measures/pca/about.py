from dataclasses import replace

import numpy as np

from mllab.arrays import Floats
from mllab.data.builtin import built_in
from mllab.data.dataset import Dataset
from mllab.data.generators import Recipe
from mllab.lessonkit.about import About, Card, Preset, Score
from mllab.lessonkit.parameters import Flag, Integer, Positions
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.scene.frame import PLANE, Panel
from mllab.text import percent, tr

MAX_COLUMNS = 1000


def _tilted(along: Floats, across: Floats) -> Floats:
    return (np.outer(along, (0.85, 0.53)) + np.outer(across, (-0.53, 0.85))).round(2)


def tilted() -> Dataset:
    along, across = np.random.default_rng(5).normal(size=(2, 50))
    return Dataset.of_points(tr("Tilted cloud"), _tilted(1.9 * along, 0.7 * across) + np.array([3, 2]))


def stripes() -> Dataset:
    (along, across), labels = np.random.default_rng(1).normal(size=(2, 100)), np.arange(100) % 2
    return Dataset.of_points(tr("Two stripes"), _tilted(2 * along, 0.18 * across + 1.6 * labels - 0.8), labels)


def stray() -> Dataset:
    return Dataset.of_points(tr("Tilted cloud"), np.vstack([tilted().xy, (-6, 18)]))


def iris() -> Dataset:
    return replace(built_in("iris"), features=(0, 1, 2, 3))


class Settings(LessonSettings):
    k = Integer("k", tr("Components kept k"), tr("How many axes to keep."), 1, 1, MAX_COLUMNS, (1, 6))
    whiten = Flag("whiten", tr("Whiten"), tr("Scale each new coordinate to variance 1."), False)
    direction = Positions(
        "direction",
        tr("Trial direction"),
        tr("A place that the trial line passes through. Drag it on the plane."),
        (),
    )


class Code(Pseudocode):
    CENTRE = 0, tr("subtract the mean")
    COVARIANCE = 0, tr("compute the covariance S")
    SEEK = 0, tr("seek the direction of most variance")
    AXES = 0, tr("take S's eigenvectors as axes")
    PROJECT = 0, tr("project onto the first k")
    RECONSTRUCT = 0, tr("map back, and measure the error")


ABOUT = About(
    settings=Settings,
    pseudocode=Code.lines(),
    panels=(
        Panel(PLANE, aspect="equal", height=2, width=1.25),
        Panel(
            "new",
            tr("The new coordinates"),
            aspect="equal",
            height=2,
            leads=("data", "centre", "rotate", "project", "reconstruct", "done"),
            needs=240,
        ),
        Panel("covariance", tr("Covariance S"), row=1, aspect="equal", leads=("covariance",)),
        Panel("variance", tr("Variance"), row=1, width=1.25, leads=("try", "axis")),
    ),
    presets=(
        Preset(
            "iris",
            tr("Four columns in two"),
            tr(
                "Two components keep 97.8% of the variance of the four measurements, and part the species better than "
                "the two columns drawn."
            ),
            {"k": 2},
            iris,
        ),
        Preset(
            "whiten",
            tr("Whitening makes it round"),
            tr("Dividing each new coordinate by its deviation leaves the same variance in every direction."),
            {"k": 2, "whiten": True},
        ),
        Preset(
            "classes",
            tr("It drops what parts the classes"),
            tr(
                "PCA never looks at the classes. They differ only across the stripes, where the variance is small, so "
                "one component mixes them up."
            ),
            data=stripes,
            fails=True,
        ),
        Preset(
            "outlier",
            tr("One outlier turns the axis"),
            tr(
                "Variance squares distances, so one far point outweighs the other fifty, and the first axis points at "
                "it."
            ),
            data=stray,
            fails=True,
        ),
        Preset(
            "ring",
            tr("No line fits a ring"),
            tr(
                "One number, the angle, would place each point. But PCA's axes are straight, so one component loses "
                "nearly half the variance."
            ),
            data=Recipe("rings", 120, 0.2, groups=1).make,
            fails=True,
        ),
    ),
    card=Card(
        idea=tr(
            "Turn the axes to follow the data's spread, and keep the first few. No other flat projection loses less."
        ),
        strengths=tr("It is exact and quick, needs no labels, and gives uncorrelated features."),
        limits=tr(
            "It finds only straight structure, ignores classes, and is swayed by outliers and by the columns' units."
        ),
        cost=tr("O(n·d² + d³), for n points in up to 1,000 dimensions d."),
        origin=tr("Pearson (1901); Hotelling (1933)."),
    ),
    scores=(Score("kept", tr("Variance kept"), percent), Score("error", tr("Reconstruction error"))),
    data=tilted,
    max_rows=1_000_000,
    least_columns=2,
)
