from dataclasses import replace

import numpy as np

from mllab.data.dataset import Column, Dataset
from mllab.lessonkit import drills
from mllab.lessonkit.about import About, Card, Exercise, Preset, Score
from mllab.lessonkit.metric_choice import EXPONENT, METRIC
from mllab.lessonkit.parameters import Integer, Number
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.lessons.neural.digits import handwritten
from mllab.scene.frame import PLANE, Panel
from mllab.text import percent, tr


def digits() -> Dataset:
    pictures, classes = (part[:300] for part in handwritten())
    data = Dataset.of_points(tr("Handwritten digits"), pictures.reshape(-1, 64))
    label = Column("digit", classes.astype(float), tuple("0123456789"))
    inked = tuple(i for i in data.features if not data.columns[i].constant)
    return replace(data, columns=(*data.columns, label), features=inked, label=64, picture="components")


def unequal_groups() -> Dataset:
    labels = np.repeat([0, 1, 2], 50)
    centres, spreads = np.array([[0, 0], [2.5, 0], [22, 0]]), np.array([[0.25], [0.25], [2.5]])
    xy = centres[labels] + spreads[labels] * np.random.default_rng(1).normal(size=(150, 2))
    return Dataset.of_points(tr("Unequal sizes"), xy, labels)


def one_bell() -> Dataset:
    return Dataset.of_points(tr("Noise"), np.random.default_rng(0).normal(size=(150, 2)))


class Settings(LessonSettings):
    perplexity = Number(
        "perplexity",
        tr("Perplexity"),
        tr("About how many neighbours each point attends to."),
        20.0,
        1.5,
        500,
        (2, 100),
        log=True,
    )
    iterations = Integer("iterations", tr("Iterations"), tr("How many steps the map takes."), 300, 1, 2000, (20, 1000))
    exaggeration = Number(
        "exaggeration",
        tr("Early exaggeration"),
        tr("In the first quarter of the run, the pulls are so many times as strong."),
        4.0,
        1,
        50,
        (1, 12),
    )
    metric, r = METRIC, EXPONENT


class Code(Pseudocode):
    SEARCH = 0, tr("fit each point's bandwidth σ")
    JOINT = 0, tr("turn distances into chances P")
    START = 0, tr("scatter the map at random")
    REPEAT = 0, tr("repeat")
    FORCES = 1, tr("pull where P > Q, push where P < Q")
    MOVE = 1, tr("move every point")


ABOUT = About(
    settings=Settings,
    pseudocode=Code.lines(),
    panels=(
        Panel(PLANE, aspect="equal", height=3),
        Panel(
            "neighbours", tr("The marked point's neighbours, from near to far"), row=1, leads=("search", "bandwidth")
        ),
        Panel("matrices", tr("Chances of being neighbours"), row=1, height=4, aspect="equal", leads=("joint", "start")),
        Panel("cost", "KL(P ‖ Q)", row=1),
    ),
    presets=(
        Preset(
            "sizes",
            tr("Sizes and gaps mean nothing"),
            tr(
                "C is ten times as wide as A and B, and far from both. Compare the first step with the last: on the "
                "map all three are alike, since each point's σ adapts to its surroundings."
            ),
            data=unequal_groups,
            fails=True,
        ),
        Preset(
            "noise",
            tr("Clumps out of noise"),
            tr(
                "The data is one round cloud. At a perplexity of 3, chance neighbours huddle into clumps that are not "
                "there."
            ),
            {"perplexity": 3},
            one_bell,
            fails=True,
        ),
    ),
    card=Card(
        idea=tr("Move points on a map until each has the same likely neighbours there as in the data."),
        strengths=tr("It shows groups in many dimensions that no flat projection can part."),
        limits=tr("Sizes, gaps and axes mean nothing. Each seed gives another map, and it cannot place a new point."),
        cost=tr("O(n²) an iteration, as here; O(n·log n) with the Barnes-Hut approximation."),
        origin=tr("Hinton and Roweis (2002); van der Maaten and Hinton (2008)."),
    ),
    scores=(Score("kl", "KL(P ‖ Q)"), Score("kept", tr("Neighbours kept"), percent)),
    data=digits,
    max_rows=2000,
    least_columns=2,
    exercise=Exercise(data=lambda rng: drills.scattered(rng, 7), values=lambda rng: {"perplexity": 3, "iterations": 8}),
)
