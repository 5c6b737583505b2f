from dataclasses import replace

import numpy as np

from mllab.data import edits, textbooks
from mllab.data.builtin import TABLES
from mllab.data.dataset import Dataset
from mllab.data.generators import Recipe
from mllab.lessonkit import drills, supervised
from mllab.lessonkit.about import About, Card, Exercise, Preset
from mllab.lessonkit.parameters import Choice, Flag, Number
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
    smoothing = Choice(
        "smoothing",
        tr("Smoothing"),
        tr("What is added to the counts of a nominal attribute, so that no chance is 0."),
        "m-estimate",
        {"m-estimate": tr("m-estimate"), "laplace": tr("Laplace"), "none": tr("None")},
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
        when={"smoothing": ("m-estimate",)},
    )
    guess = Choice(
        "guess",
        tr("Its prior p"),
        tr("The chance that the m-estimate assumes for a value before it has seen a row. Books differ."),
        "uniform",
        {"uniform": "1/V", "overall": tr("The value's share"), "class": tr("The class's share"), "typed": tr("Typed")},
        when={"smoothing": ("m-estimate",)},
    )
    p = Number(
        "p",
        "p",
        tr("One prior for every value, as an exercise gives it."),
        0.5,
        0,
        1,
        when={"smoothing": ("m-estimate",), "guess": ("typed",)},
    )
    smooth_prior = Flag("smooth_prior", tr("Smooth the prior"), tr("Add 1 to the count of each class."), False)
    variance = Choice(
        "variance",
        tr("Variance"),
        tr("What a class's sum of squares is divided by."),
        "n",
        {"n": "÷ n", "n-1": "÷ (n − 1)"},
    )
    case = replace(supervised.CASE, help=tr("A value for each column, with commas between; ? if unknown."))
    query = supervised.QUERY


class Code(Pseudocode):
    PRIOR = 0, tr("count the classes: the prior")
    FIT = 0, tr("fit each attribute within each class")
    MULTIPLY = 0, tr("multiply a case's likelihoods")
    WEIGH = 0, tr("weigh by the prior: the posterior")
    ANSWER = 0, tr("answer with the likeliest class")


ABOUT = About(
    settings=Settings,
    rare=("smooth_prior", "variance"),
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
            "guess",
            tr("The m-estimate's own prior"),
            tr(
                "Each chance is a blend of the counts and a prior guess p, here the value's share of all days. Raise "
                "m, and the classes come to look alike."
            ),
            {"m": 3, "guess": "overall", "case": "overcast, hot, high, true"},
            TABLES["weather"].make,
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
        Preset(
            "zhou",
            tr("Zhou 7.3: is it a good melon?"),
            tr(
                "Counts are not smoothed, and variances are divided by n − 1. The table gives P(凹陷 | "
                "是) = 5/8, which some printings miscount."
            ),
            {"smoothing": "none", "variance": "n-1", "case": "青绿, 蜷缩, 浊响, 清晰, 凹陷, 硬滑, 0.697, 0.460"},
            textbooks.WATERMELON_3,
            book=textbooks.ZHOU,
        ),
        Preset(
            "li",
            tr("Li 4.2: Laplace smoothing"),
            tr("Every count gets 1 more, and so does each class in the prior."),
            {"smoothing": "laplace", "smooth_prior": True, "case": "2, S"},
            textbooks.FIFTEEN_CASES,
            book=textbooks.LI,
        ),
        Preset(
            "han",
            tr("Han 8.4: who buys a computer"),
            tr("A young student with a medium income and fair credit. Every chance is a plain count."),
            {"smoothing": "none", "case": "youth, medium, yes, fair"},
            textbooks.COMPUTER_BUYERS,
            book=textbooks.HAN,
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
