from dataclasses import replace

from mllab.data import textbooks
from mllab.data.builtin import TABLES
from mllab.data.generators import Recipe
from mllab.lessonkit import drills
from mllab.lessonkit.about import About, Card, Exercise, Preset
from mllab.lessonkit.parameters import Choice, Flag, Integer
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.lessons.classification.trees import choices
from mllab.text import tr

_PRUNED = {"prune": (True,)}


class Settings(LessonSettings):
    measure = Choice(
        "measure",
        tr("Measure"),
        tr("How attributes are compared."),
        "ratio",
        {"ratio": tr("Gain ratio"), "gain": tr("Information gain")},
    )
    convention = Choice(
        "convention",
        tr("Convention"),
        tr("Release 8 cuts at a value of the table, and charges for the choice. Textbooks cut midway, for free."),
        "weka",
        {"weka": tr("Release 8 (Weka)"), "textbook": tr("Textbook")},
    )
    min_leaf = Integer(
        "min_leaf",
        tr("Smallest leaf"),
        tr("At least two branches must get this many rows."),
        2,
        1,
        100_000,
        (1, 30),
    )
    prune = Flag("prune", tr("Prune"), tr("Cut back the subtrees that are not expected to help on new rows."), True)
    confidence = replace(choices.CONFIDENCE, when=_PRUNED)
    raising = Flag(
        "raising", tr("Raise subtrees"), tr("A node may be replaced by its largest branch."), True, when=_PRUNED
    )


class Code(Pseudocode):
    START, EACH, LEAF = choices.START, choices.EACH, choices.LEAF
    CHOOSE = 1, tr("find the test of best gain ratio")
    SPLIT = choices.SPLIT
    PRUNE = 0, tr("prune, from the leaves up")
    ANSWER = choices.ANSWER


ABOUT = About(
    settings=Settings,
    rare=("convention", "raising"),
    pseudocode=Code.lines(),
    panels=choices.PANELS,
    presets=(
        Preset(
            "id",
            tr("An id column fools plain gain"),
            tr(
                "Plain gain picks the day's name, which predicts nothing new. Set the smallest leaf to 2, and C4.5 "
                "refuses it."
            ),
            {"measure": "gain", "min_leaf": 1, "prune": False},
            choices.weather_with_days,
            fails=True,
        ),
        Preset(
            "missing",
            tr("Missing values, in fractions"),
            tr("Two rows lack a value. Each goes down every branch, in proportion to the branch's size."),
            {"prune": False},
            choices.weather_with_gaps,
        ),
        Preset(
            "noise",
            tr("Thresholds, then pruning"),
            tr(
                "On noisy points the tree grows small leaves. Their pessimistic error estimates are high, so some "
                "are cut."
            ),
            {"confidence": 0.1},
            Recipe("moons", 600, 1.0, seed=1).make,
        ),
        Preset(
            "zhou",
            tr("Zhou 4.4: continuous values"),
            tr(
                "Each numeric attribute tries the midpoints between its values, and then competes "
                "with the nominal ones by plain gain."
            ),
            {"convention": "textbook", "measure": "gain", "prune": False, "min_leaf": 1},
            textbooks.WATERMELON_3,
            book=textbooks.ZHOU,
        ),
    ),
    card=Card(
        idea=tr("ID3 for real data: gain ratio, thresholds on numbers, fractional rows for gaps, and pruning."),
        strengths=tr("It takes mixed tables with missing values, and prunes without setting rows aside."),
        limits=tr("It is greedy, and its error estimate is a rule of thumb that often leaves trees too large."),
        cost=tr("O(d·n log n) for each level of the tree."),
        origin=tr("Quinlan (1993); release 8, Quinlan (1996)."),
    ),
    scores=choices.SCORES,
    data=TABLES["weather"].make,
    max_rows=50_000,
    takes="table",
    shared_source=("mllab.maths.trees.pruning", *choices.SOURCE),
    exercise=Exercise(
        ("search", "start"),
        lambda rng: drills.nominal_table(rng, int(rng.integers(11, 14))),
        pictured=False,
        performed=Exercise(
            data=lambda rng: drills.nominal_table(rng, 10),
            values=lambda rng: {"convention": "textbook", "min_leaf": 1, "prune": False},
        ),
    ),
)
