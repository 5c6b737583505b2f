import numpy as np

from mllab.data.dataset import Dataset
from mllab.data.generators import Recipe
from mllab.lessonkit import drills
from mllab.lessonkit.about import About, Card, Exercise, Preset, Score
from mllab.lessonkit.metric_choice import EXPONENT, METRIC
from mllab.lessonkit.parameters import Flag, Integer
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.lessons.clustering.common import CLUSTERS, SCORES
from mllab.scene.frame import PLANE, Panel
from mllab.text import tr


def nested() -> Dataset:
    """A small ring in a large one, and an arc beside them."""
    labels = np.repeat([0, 1, 2], [50, 110, 90])
    angle = np.concatenate([np.linspace(0, 2 * np.pi, 50), np.linspace(0, 2 * np.pi, 110), np.linspace(-1.1, 1.1, 90)])
    radius = np.array([0.7, 2.4, 4.1])[labels] + np.random.default_rng(10).normal(0, 0.25, len(labels))
    return Dataset.of_points(tr("Rings"), radius[:, None] * np.column_stack([np.cos(angle), np.sin(angle)]), labels)


class Settings(LessonSettings):
    k = Integer("k", tr("Clusters k"), tr("How many clusters to find."), 3, 1, 30, (1, 12))
    neighbours = Integer(
        "neighbours", tr("Neighbours"), tr("Each point is joined to so many of its nearest."), 8, 1, 100, (1, 40)
    )
    normalised = Flag(
        "normalised",
        tr("Normalised cut"),
        tr("Solve Lu = λDu, which weighs each point by its degree. Without it, Lu = λu gives the ratio cut."),
        True,
    )
    metric, r = METRIC, EXPONENT


class Code(Pseudocode):
    JOIN = 0, tr("join each point to its neighbours")
    LAPLACIAN = 0, tr("form the Laplacian L = D − W")
    SOLVE = 0, tr("find its k smoothest eigenvectors")
    EMBED = 0, tr("use them as coordinates")
    MEANS = 0, tr("run k-means there")
    BACK = 0, tr("carry the clusters back")


ABOUT = About(
    settings=Settings,
    pseudocode=Code.lines(),
    panels=(
        Panel(PLANE, aspect="near", height=3),
        Panel("matrix", tr("L, at the point and its neighbours"), aspect="equal", leads=("laplacian",)),
        Panel("values", tr("Smallest eigenvalues"), row=1, leads=("gap",)),
    ),
    presets=(
        Preset(
            "rings",
            tr("Separate parts give zeros"),
            tr("No edge joins the two rings, so two eigenvalues are 0, and each ring shrinks to a single place."),
            {"k": 2, "neighbours": 10},
            Recipe("rings", 240, 0.2).make,
        ),
        Preset(
            "bridges",
            tr("Too many neighbours"),
            tr(
                "With 40 neighbours, edges jump between the rings. The cheapest cut now runs across them, as in "
                "k-means."
            ),
            {"neighbours": 40},
            fails=True,
        ),
        Preset(
            "shattered",
            tr("Too few neighbours"),
            tr(
                "With 2 neighbours the graph falls into many parts. All their eigenvalues are 0, so none is a better "
                "cut."
            ),
            {"neighbours": 2},
            fails=True,
        ),
    ),
    card=Card(
        idea=tr("Cut a graph of neighbours where few edges cross. The Laplacian's smoothest eigenvectors show where."),
        strengths=tr("It finds clusters of any shape, and the gap in the eigenvalues hints at k."),
        limits=tr("All rests on the graph: a few stray edges or too few neighbours change the answer."),
        cost=tr("O(n³) with a dense solver, and far less on a sparse graph."),
        origin=tr("Fiedler (1973); Shi and Malik (2000); Ng, Jordan and Weiss (2002)."),
    ),
    scores=(CLUSTERS, Score("cut", tr("Edges cut")), SCORES[1]),
    data=nested,
    max_rows=5000,
    exercise=Exercise(data=lambda rng: drills.scattered(rng, 9), values=lambda rng: {"k": 2, "neighbours": 3}),
)
