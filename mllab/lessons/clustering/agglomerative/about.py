from functools import partial

import numpy as np

from mllab.data import edits, textbooks
from mllab.data.dataset import Dataset
from mllab.data.generators import Recipe
from mllab.lessonkit import drills
from mllab.lessonkit.about import About, Card, Exercise, Preset
from mllab.lessonkit.metric_choice import EXPONENT, METRIC
from mllab.lessonkit.parameters import Choice
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.lessons.clustering.common import CLUSTERS, CUT, MATRIX, SCORES
from mllab.scene.frame import PLANE, Panel
from mllab.text import tr

_SIX = np.array([[1, 1], [2, 1], [2, 3], [6, 2], [7.5, 2], [7.5, 6]])


def _bridged() -> Dataset:
    """Two blobs, a thin trail of points between them, and one stray."""
    blobs = Recipe("blobs", 70, 0.25, seed=1, groups=2).make()
    ends = [blobs.xy[blobs.labels == c].mean(axis=0) for c in (0, 1)]
    return edits.add_points(blobs, np.vstack([np.linspace(ends[0], ends[1], 16)[1:-1], [[3.5, 0.0]]]), -1)


class Settings(LessonSettings):
    linkage = Choice(
        "linkage",
        tr("Linkage"),
        tr("How the distance between two clusters follows from the distances between their points."),
        "average",
        {"single": tr("Single"), "complete": tr("Complete"), "average": tr("Average"), "ward": tr("Ward")},
    )
    k = CUT
    metric, r = METRIC, EXPONENT


class Code(Pseudocode):
    START = 0, tr("make each point a cluster")
    WHILE = 0, tr("while more than one is left")
    MERGE = 1, tr("merge the two closest clusters")
    CUT = 0, tr("cut the tree into k clusters")


ABOUT = About(
    settings=Settings,
    pseudocode=Code.lines(),
    panels=(
        Panel(PLANE, aspect="equal", height=3),
        Panel("tree", tr("Dendrogram"), row=1, height=2, leads=True),
        MATRIX,
    ),
    presets=(
        Preset(
            "by-hand",
            tr("Six points, by hand"),
            tr("Few enough points to check every distance with a calculator. Switch the linkage and compare."),
            {"k": 2, "linkage": "single"},
            partial(Dataset.of_points, tr("Six points"), _SIX),
        ),
        Preset(
            "moons",
            tr("Single linkage follows shapes"),
            tr("One close pair is enough to join two clusters, so each grows along its moon. Try the other linkages."),
            {"k": 2, "linkage": "single"},
            Recipe("moons", 160, 0.15).make,
        ),
        Preset(
            "chain",
            tr("A bridge chains two blobs"),
            tr(
                "A thin trail of points joins the two blobs, and the cut only parts a stray from the rest. "
                "This is single linkage's chaining. Ward's linkage is not fooled."
            ),
            {"k": 2, "linkage": "single"},
            _bridged,
            fails=True,
        ),
        Preset(
            "tan",
            tr("Tan: complete link on six points"),
            tr("Only the distances are given. Each merge keeps the larger of two, and the matrix loses a row."),
            {"k": 2, "linkage": "complete"},
            textbooks.BookTable(tr("Six points' distances (Tan)"), "six-points.csv"),
            book=textbooks.TAN,
        ),
    ),
    card=Card(
        idea=tr("Merge the two closest clusters again and again. The tree of merges holds a clustering for every k."),
        strengths=tr("No random start, any distance, and k can be chosen after seeing the tree."),
        limits=tr("A merge is never undone. Single linkage chains through noise; the others favour round clusters."),
        cost=tr("O(n²) memory; O(n²) time as a rule, and O(n³) at worst."),
        origin=tr("Sneath (1957); Sokal and Michener (1958); Ward (1963); Lance and Williams (1967)."),
    ),
    scores=(CLUSTERS, *SCORES),
    data=Recipe("blobs", 30, 0.45, seed=2, groups=3).make,
    max_rows=10_000,
    takes_distances=True,
    shared_source=("mllab.lessons.clustering.agglomerative.table", "mllab.lessons.clustering.agglomerative.spanning"),
    exercise=Exercise(
        ("merge",),
        lambda rng: drills.scattered(rng, 6),
        lambda rng: {"linkage": str(rng.choice(["single", "complete", "average"])), "metric": "manhattan"},
        performed=Exercise(
            data=lambda rng: drills.scattered(rng, 6),
            values=lambda rng: {"k": 2, "linkage": str(rng.choice(["single", "complete", "average"]))},
        ),
    ),
)
