from dataclasses import replace

import numpy as np

from mllab.data.dataset import Dataset
from mllab.data.generators import Recipe
from mllab.lessonkit.about import About, Card, Preset, Score
from mllab.lessonkit.metric_choice import EXPONENT, METRIC
from mllab.lessonkit.parameters import Choice, Flag, Integer, Number
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.lessons.clustering.common import MATRIX
from mllab.scene.frame import PLANE, Panel
from mllab.text import number, tr


def cities(count: int = 30) -> Dataset:
    """Random places, less those that crowd an earlier one."""
    xy = (Recipe("uniform", 10 * count, seed=4).make().xy * (1.4, 0.9)).round(1)
    apart = np.hypot(*(xy[:, None] - xy).T) > 3.6 / np.sqrt(count)
    return Dataset.of_points(tr("Cities"), xy[~np.tril(~apart, -1).any(axis=1)][:count])


class Settings(LessonSettings):
    variant = Choice(
        "variant",
        tr("Variant"),
        tr("In Ant System every ant lays pheromone. In MAX-MIN only the best does, within limits."),
        "max-min",
        {"max-min": tr("MAX-MIN"), "ant-system": tr("Ant System")},
    )
    ants = Integer("ants", tr("Ants"), tr("How many tours are built in each iteration."), 40, 1, 500, (1, 100))
    alpha = Number("alpha", tr("Pheromone weight α"), tr("How strongly ants follow pheromone."), 1.0, 0, 5)
    beta = Number("beta", tr("Closeness weight β"), tr("How strongly ants prefer near cities."), 4.0, 0, 10)
    rho = Number("rho", tr("Evaporation ρ"), tr("The share of pheromone lost in each iteration."), 0.2, 0.001, 1)
    q = Number(
        "q",
        tr("Deposit Q"),
        tr("A tour of length L lays Q/L on each edge. Auto is the length of the nearest-neighbour tour."),
        0.0,
        0,
        1e9,
        (0, 200),
        auto=True,
    )
    patience = Integer(
        "patience",
        tr("Restart after"),
        tr("Level the pheromone after this many iterations without gain; 0 is never."),
        50,
        0,
        1000,
        (0, 200),
        zero=tr("never"),
        when={"variant": ("max-min",)},
    )
    two_opt = Flag(
        "two_opt",
        tr("Local search (2-opt)"),
        tr("Untangle each iteration's best tour before it lays pheromone."),
        False,
    )
    iterations = Integer(
        "iterations", tr("Iterations"), tr("Stop after this many iterations."), 600, 1, 5000, (1, 1000)
    )
    metric = replace(METRIC, options={**METRIC.options, "file": tr("The file's own (TSPLIB)")})
    r = EXPONENT


class Code(Pseudocode):
    START = 0, tr("give every edge the same pheromone")
    REPEAT = 0, tr("repeat")
    CHOOSE = 1, tr("each ant picks city after city")
    MEASURE = 1, tr("measure the tours; keep the best")
    POLISH = 1, tr("if asked, untangle it by 2-opt")
    EVAPORATE = 1, tr("evaporate pheromone")
    DEPOSIT = 1, tr("deposit Q/L along tours")
    RESTART = 1, tr("MAX-MIN: if stuck, start afresh")
    RETURN = 0, tr("return the best ever seen")


ABOUT = About(
    settings=Settings,
    rare=("q", "patience", "two_opt", "iterations", "metric", "r"),
    pseudocode=Code.lines(),
    panels=(
        Panel(PLANE, aspect="equal", height=2.7, width=1.5),
        replace(MATRIX, row=0),
        Panel("progress", tr("Tour length"), row=1, width=1.1),
        Panel("edges", tr("Pheromone"), row=1),
    ),
    presets=(
        Preset(
            "ant-system",
            tr("Every ant lays pheromone"),
            tr(
                "In Ant System, poor tours lay pheromone too. Trails form at once, but rival edges stay alive and the "
                "colony never agrees on one tour."
            ),
            {"variant": "ant-system", "iterations": 100},
        ),
        Preset(
            "hundred",
            tr("A hundred cities"),
            tr(
                "There are about 10¹⁵⁶ tours. The colony tries 24,000, and beats the nearest-neighbour tour by a wide "
                "margin."
            ),
            data=lambda: cities(100),
        ),
        Preset(
            "two-opt",
            tr("Local search speeds it up"),
            tr(
                "2-opt takes the crossings out of each iteration's best tour, so good edges get pheromone from the "
                "start."
            ),
            {"two_opt": True, "iterations": 30},
            lambda: cities(60),
        ),
        Preset(
            "stagnation",
            tr("Blind ants lock in a bad tour"),
            tr(
                "These ants ignore distance and follow pheromone slavishly. The first lucky edges attract everyone, "
                "and soon all walk one tangled tour."
            ),
            {"variant": "ant-system", "alpha": 4, "beta": 0, "iterations": 40},
            fails=True,
        ),
        Preset(
            "no-memory",
            tr("Without pheromone, no learning"),
            tr(
                "With α = 0 the ants ignore the trails. The mean tour never gets shorter, and the best improves only "
                "by luck."
            ),
            {"alpha": 0, "iterations": 60, "patience": 0},
            lambda: cities(60),
            fails=True,
        ),
    ),
    card=Card(
        idea=tr(
            "Ants build tours at random, favouring short edges and those with pheromone. Short tours lay more of it, "
            "so good edges are chosen more and more."
        ),
        strengths=tr("It suits any problem whose answer is built choice by choice, and the ants can work in parallel."),
        limits=tr(
            "It proves nothing about its tour, has many parameters, and may settle too soon. Large maps need local "
            "search."
        ),
        cost=tr("O(m·n²) an iteration, for m ants and n cities."),
        origin=tr("Dorigo, Maniezzo and Colorni (1991, 1996). MAX-MIN: Stützle and Hoos (2000)."),
    ),
    scores=(
        Score("best", tr("Best"), lambda length: number(length, 4)),
        Score("mean", tr("Mean"), lambda length: number(length, 4)),
        Score("evaluations", tr("Tours")),
    ),
    data=cities,
    max_rows=500,
    takes_distances=True,
    suggests=lambda data: {"metric": "file"} if data.edges else {},
)
