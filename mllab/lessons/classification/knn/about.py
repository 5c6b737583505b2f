from dataclasses import replace

from mllab.data import edits, textbooks
from mllab.data.dataset import Dataset
from mllab.data.generators import Recipe
from mllab.lessonkit import drills, supervised
from mllab.lessonkit.about import About, Card, Exercise, Preset, Score
from mllab.lessonkit.metric_choice import EXPONENT, METRIC
from mllab.lessonkit.parameters import Choice, Integer
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.scene.frame import PLANE, Panel
from mllab.text import percent, tr

_NOISY = Recipe("moons", 500, 1.0, seed=1).make


def _stretched_x() -> Dataset:
    data = Recipe("moons", 160, 0.2).make()
    x = data.columns[0]
    return edits.with_column(data, 0, replace(x, values=x.values * 30))


class Settings(LessonSettings):
    k = Integer("k", tr("Neighbours k"), tr("How many neighbours vote."), 7, 1, 200, (1, 50))
    weights = Choice(
        "weights",
        tr("Votes"),
        tr("Whether nearer neighbours count for more."),
        "uniform",
        {"uniform": tr("One each"), "distance": tr("1 / distance")},
    )
    metric, r = METRIC, EXPONENT
    case = supervised.CASE
    query = supervised.QUERY


class Code(Pseudocode):
    MEASURE = 0, tr("measure the distance to every point")
    TAKE = 0, tr("take the k nearest")
    VOTE = 0, tr("count their votes")
    SWEEP = 0, tr("do the same at every place")


ABOUT = About(
    settings=Settings,
    rare=("case",),
    pseudocode=Code.lines(),
    panels=(
        Panel(PLANE, aspect="equal", height=3),
        Panel("votes", tr("The vote"), row=1, leads=("vote",)),
        Panel("sweep", tr("Accuracy"), row=1, width=1.7, leads=("sweep",)),
    ),
    presets=(
        Preset(
            "one",
            tr("k = 1 trusts every point"),
            tr(
                "Each point is its own nearest neighbour, so training accuracy is 100%, and every noisy point gets "
                "an island."
            ),
            {"k": 1, "holdout": 0.5},
            _NOISY,
            fails=True,
        ),
        Preset(
            "sweep",
            tr("A larger k smooths"),
            tr("As k grows the islands vanish, and accuracy on held-out points rises."),
            {"k": 25, "holdout": 0.5},
            _NOISY,
        ),
        Preset(
            "units",
            tr("One unit drowns the other"),
            tr(
                "x is in units thirty times smaller, so the neighbours are chosen by x alone. Normalise the data to "
                "mend it."
            ),
            {},
            _stretched_x,
            fails=True,
        ),
        Preset(
            "tan",
            tr("Tan: ten values on a line"),
            tr("Classify x = 5 with k = 1, 3, 5 and 9: the answer keeps changing. Then weigh the votes by distance."),
            {"k": 3, "case": "5.0"},
            textbooks.TEN_NEIGHBOURS,
            book=textbooks.TAN,
        ),
    ),
    card=Card(
        idea=tr("A new point takes the class that is commonest among the k training points nearest to it."),
        strengths=tr("No training, any shape of border, and easy to explain."),
        limits=tr("It keeps all the data, depends on units, and fails when many attributes are irrelevant."),
        cost=tr("O(n·d) for each answer; about O(log n) with an index in few dimensions."),
        origin=tr("Fix and Hodges (1951); Cover and Hart (1967)."),
    ),
    scores=(*supervised.SCORES, Score("loo_accuracy", tr("Leave-one-out"), percent)),
    data=Recipe("blobs", 90, 1.0, seed=1, groups=3).make,
    shared_source=("mllab.maths.neighbours",),
    max_rows=50_000,
    takes="classes",
    exercise=Exercise(
        ("measure",),
        lambda rng: drills.two_classes(rng, 8, 4),
        lambda rng: {
            "k": 3,
            "metric": str(rng.choice(["euclidean", "manhattan"])),
            "query": [rng.integers(3, 8, 2).tolist()],
        },
        performed=Exercise(
            data=lambda rng: drills.two_classes(rng, 8, 4),
            values=lambda rng: {"k": 3, "query": [[int(rng.integers(3, 7)) + 0.5, int(rng.integers(3, 8))]]},
        ),
    ),
)
