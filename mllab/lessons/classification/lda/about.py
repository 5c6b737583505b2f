from dataclasses import replace

import numpy as np

from mllab.data.builtin import TABLES
from mllab.data.dataset import Dataset
from mllab.data.generators import Recipe
from mllab.data.textbooks import WATERMELON_3, ZHOU
from mllab.lessonkit import supervised
from mllab.lessonkit.about import About, Card, Preset, Score
from mllab.lessonkit.parameters import Choice, Positions
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.scene.frame import PLANE, Panel
from mllab.text import tr


def _slanted() -> Dataset:
    """Two long clouds, which neither axis parts, nor the line between their means."""
    labels = np.arange(100) // 50
    xy = np.random.default_rng(3).normal(size=(100, 2)) @ [[1.9, 1.1], [-0.25, 0.43]]
    return Dataset.of_points(tr("Stretched"), xy + np.array([[0.7, 1.6], [-0.7, -1.6]])[labels], labels)


class Settings(LessonSettings):
    covariance = Choice(
        "covariance",
        tr("Covariance"),
        tr("One covariance for all classes gives straight borders. One for each gives curved ones."),
        "shared",
        {"shared": tr("Shared (LDA)"), "separate": tr("Separate (QDA)")},
    )
    priors = Choice(
        "priors",
        tr("Priors"),
        tr("How likely each class is before a point is seen."),
        "counted",
        {"counted": tr("As counted"), "equal": tr("All equal")},
    )
    towards = Positions("towards", tr("Your direction"), tr("A place that it points to. Drag it on the plane."), ())


class Code(Pseudocode):
    TRY = 0, tr("project the classes on a direction")
    WITHIN = 0, tr("sum the scatter within the classes")
    BETWEEN = 0, tr("sum the scatter between their means")
    SOLVE = 0, tr("find the direction of greatest J")
    CLASSIFY = 0, tr("answer with the likeliest Gaussian")


ABOUT = About(
    settings=Settings,
    pseudocode=Code.lines(),
    panels=(
        Panel(PLANE, aspect="near", height=3),
        Panel("projected", tr("Along the direction"), width=0.55, leads=("try", "pca", "fisher")),
        Panel("angles", tr("J at each angle"), row=1),
    ),
    presets=(
        Preset(
            "quadratic",
            tr("Curved borders (QDA)"),
            tr("These classes differ in spread. With a covariance each, the borders close round the tight ones."),
            {"covariance": "separate"},
            Recipe("densities", 180, 0.8).make,
        ),
        Preset(
            "iris",
            tr("Fisher's own irises"),
            tr("Four columns, seen on two principal components. One direction nearly parts the three species."),
            data=lambda: replace(TABLES["iris"].make(), features=(0, 1, 2, 3), picture="components"),
        ),
        Preset(
            "rings",
            tr("Equal means leave nothing"),
            tr(
                "The rings share their mean, so J is near 0 in every direction, and a straight border can only guess. "
                "Try separate covariances."
            ),
            data=Recipe("rings", 200, 0.4).make,
            fails=True,
        ),
        Preset(
            "book",
            tr("Zhou ex. 3.5: watermelons"),
            tr("Fisher's direction follows the sugar content far more than the density. The classes still overlap."),
            data=replace(WATERMELON_3, features=("密度", "含糖率")),
            book=ZHOU,
        ),
    ),
    card=Card(
        idea=tr("Project on the direction in which the class means lie far apart and each class stays tight."),
        strengths=tr("An exact answer from few rows. It classifies, and it reduces dimensions with the classes' help."),
        limits=tr("It sees only means and covariances, and k classes give at most k − 1 directions."),
        cost=tr("O(n·d² + d³)."),
        origin=tr("Fisher (1936); many classes: Rao (1948)."),
    ),
    scores=(Score("ratio", "J"), *supervised.SCORES),
    data=_slanted,
    max_rows=200_000,
    takes="classes",
)
