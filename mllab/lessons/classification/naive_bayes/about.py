import numpy as np

from mllab.data import edits
from mllab.data.builtin import TABLES
from mllab.data.dataset import Dataset
from mllab.data.generators import Recipe
from mllab.lessonkit import drills, supervised
from mllab.lessonkit.about import About, Card, Exercise, Preset
from mllab.lessonkit.parameters import Case, Choice, Number
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.scene.frame import PLANE, Panel
from mllab.text import tr


def _one_rare_class() -> Dataset:
    data = Recipe("blobs", 400, 1.0, groups=2).make()
    return edits.remove(
        edits.move(data, np.arange(400), data.xy - np.outer(data.labels, (0, -1.2))), np.arange(230, 400)
    )


class Settings(LessonSettings):
    decision = Choice(
        "decision",
        tr("Decision"),
        tr("MAP weighs each class by its prior; ML does not."),
        "map",
        {"map": "MAP", "ml": "ML"},
    )
    m = Number(
        "m",
        tr("m-estimate"),
        tr(
            "For nominal attributes: how many imaginary rows smooth the counts. "
            "One for each value is Laplace smoothing."
        ),
        1.0,
        0,
        1000,
        (0, 10),
    )
    case = Case(
        "case",
        tr("Case to classify"),
        tr("For tables: a value for each column, with commas between; ? if unknown."),
        "",
    )
    query = supervised.QUERY


class Code(Pseudocode):
    PRIOR = 0, tr("count the classes: the prior")
    FIT = 0, tr("fit each attribute within each class")
    MULTIPLY = 0, tr("multiply a case's likelihoods")
    WEIGH = 0, tr("weigh by the prior: the posterior")
    ANSWER = 0, tr("answer with the likeliest class")


ABOUT = About(
    settings=Settings,
    pseudocode=Code.lines(),
    panels=(
        Panel(PLANE, height=2.6, tailored=True),
        Panel("attribute", tr("Likelihood"), row=1, width=1.6, leads=("fit", "likelihood")),
        Panel("belief", tr("Prior"), row=1, leads=("prior", "posterior", "done")),
    ),
    presets=(
        Preset(
            "weather",
            tr("Play tennis?"),
            tr("The textbook case: a sunny, cool, humid and windy day. Every chance is a count that you can check."),
            {"m": 0, "case": "sunny, cool, high, true"},
            TABLES["weather"].make,
        ),
        Preset(
            "zero",
            tr("One zero vetoes a class"),
            tr("No overcast day was a no, so that class gets exactly 0, whatever else is true. Raise m to mend it."),
            {"m": 0, "case": "overcast, hot, high, true"},
            TABLES["weather"].make,
            fails=True,
        ),
        Preset(
            "rare",
            tr("A rare class: MAP and ML"),
            tr("The prior pushes the MAP border towards the rare class. The dashed ML border ignores how rare it is."),
            data=_one_rare_class,
        ),
        Preset(
            "xor",
            tr("XOR defeats it"),
            tr(
                "Each attribute alone looks the same in both classes. The answer is in how they go together, which "
                "it ignores."
            ),
            data=Recipe("xor", 400).make,
            fails=True,
        ),
    ),
    card=Card(
        idea=tr("Bayes' rule, with the naive assumption that the attributes are independent within each class."),
        strengths=tr("Very fast, needs little data, and simply skips missing values."),
        limits=tr("It cannot see how attributes interact, and its probabilities are too sure."),
        cost=tr("O(n·d) to fit."),
        origin=tr("Maron (1961); Duda and Hart (1973). The m-estimate: Cestnik (1990)."),
    ),
    scores=supervised.SCORES,
    data=Recipe("densities", 180, 1.0).make,
    max_rows=1_000_000,
    takes="table",
    exercise=Exercise(("likelihood", "fit", "posterior"), lambda rng: drills.nominal_table(rng, 10), pictured=False),
)
