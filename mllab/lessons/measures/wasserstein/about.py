from typing import Any

import numpy as np

from mllab.arrays import Floats
from mllab.data.dataset import Dataset
from mllab.lessonkit.about import About, Card, Preset, Score
from mllab.lessonkit.metric_choice import EXPONENT, METRIC
from mllab.lessonkit.parameters import Integer, Numbered
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.scene.frame import PLANE, Panel
from mllab.text import tr


def two_sets(first: Any, second: Any) -> Dataset:
    return Dataset.of_points(tr("Two sets"), np.vstack([first, second]), np.repeat([0, 1], [len(first), len(second)]))


def _cloud(size: int, seed: int) -> Floats:
    return np.random.default_rng(seed).normal(size=(size, 2)).round(2)


def _sunflower(size: int) -> Floats:
    """Points spread evenly over a disc."""
    k = np.arange(size) + 0.5
    return (np.sqrt(k / size) * np.array([np.cos(2.4 * k), np.sin(2.4 * k)])).T


def piles() -> Dataset:
    first = [(-5, 2), (-4.5, -1.5), (-3, 0.5), (-2, -2.5), (-1, 2.5), (0.5, -0.5)]
    return two_sets(
        first, [(-1.5, -0.5), (0.5, 1.5), (1, -2.5), (2.5, 2.5), (3, 0), (4, -2), (5, 1.5), (-3, 3), (5.5, -0.5)]
    )


def trap() -> Dataset:
    x = np.arange(-5.0, 5, 2)
    return two_sets(np.column_stack([x, 2 - 0.15 * x**2]), np.column_stack([x + 1.3, 2 - 0.15 * (x + 1.3) ** 2]))


def shifted() -> Dataset:
    cloud = (_sunflower(12) * (1.6, 2) - (2, 1.5)).round(2)
    return two_sets(cloud, cloud + np.array([4, 3]))


def stray() -> Dataset:
    cloud = (3.5 * _sunflower(20)).round(2)
    return two_sets(cloud, np.vstack([np.delete(cloud, 18, axis=0) + 0.15 * _cloud(19, 3), (18, 1)]))


def ring() -> Dataset:
    turn = np.linspace(0, 2 * np.pi, 300, endpoint=False)
    return two_sets(
        0.7 * _cloud(240, 4), 4 * np.column_stack([1.5 * np.cos(turn), np.sin(turn)]) + 0.15 * _cloud(300, 5)
    )


class Settings(LessonSettings):
    p = Integer(
        "p",
        tr("Order p"),
        tr("A move costs its length to this power. The plan for this order is the one drawn."),
        1,
        1,
        2,
    )
    source = Numbered(
        "source", tr("From class"), tr("The class whose points hold the mass, counting from 1."), 1, 1, 100, (1, 6)
    )
    target = Numbered(
        "target", tr("To class"), tr("The class whose points receive the mass, counting from 1."), 2, 1, 100, (1, 6)
    )
    shown = Integer("shown", tr("Cycles shown"), tr("How many improvements get steps of their own."), 3, 0, 50, (0, 20))
    metric, r = METRIC, EXPONENT


class Code(Pseudocode):
    MASSES = 0, tr("give each set a mass of 1")
    GREEDY = 0, tr("fill the cheapest routes first")
    WHILE = 0, tr("while a cycle of routes saves work")
    SHIFT = 1, tr("shift mass round it")
    MOVE = 0, tr("move the mass by the plan")
    ROOT = 0, tr("W is the p-th root of the work")


ABOUT = About(
    settings=Settings,
    rare=("shown", "metric", "r"),
    pseudocode=Code.lines(),
    panels=(
        Panel(PLANE, aspect="equal", height=2),
        Panel("greedy", tr("The greedy plan"), row=1, aspect="equal", needs=200),
        Panel("values", tr("Optimal and greedy"), row=1),
    ),
    presets=(
        Preset(
            "trap",
            tr("Greed does not pay"),
            tr(
                "Greedy pairs each point with the near one behind it, which leaves the first a long way from the last. "
                "The optimal plan moves every point a little further."
            ),
            {"p": 2},
            trap,
        ),
        Preset(
            "shift",
            tr("A shifted copy"),
            tr(
                "The second set is the first, moved by (4, 3), so W₁ = W₂ = 5. The sets do not overlap, and KL "
                "divergence would be infinite at any shift."
            ),
            {"p": 2},
            shifted,
        ),
        Preset(
            "ring",
            tr("A blob spreads into a ring"),
            tr("240 points share their mass among 300. The routes fan out, and the plan is still exact."),
            {"p": 2, "shown": 1},
            ring,
        ),
        Preset(
            "outlier",
            tr("One outlier dominates"),
            tr(
                "The sets nearly coincide, but all the mass must be delivered. One stray point makes most of the "
                "distance, and squaring makes W₂ far larger than W₁."
            ),
            {"p": 2},
            stray,
            fails=True,
        ),
    ),
    card=Card(
        idea=tr(
            "Take two distributions as piles of earth. Their distance is the least work that turns one into the other."
        ),
        strengths=tr("It is a true metric, and still says how far apart distributions are when they do not overlap."),
        limits=tr("It is costly, outliers sway it, and in many dimensions it needs very large samples."),
        cost=tr("A linear program in n·m unknowns: about O(n³) in practice."),
        origin=tr("Monge (1781); Kantorovich (1942); Wasserstein (1969). The simplex method for it: Dantzig (1951)."),
    ),
    scores=(Score("w1", "W₁"), Score("w2", "W₂"), Score("work", tr("Work"))),
    data=piles,
    max_rows=1000,
    takes="classes",
    shared_source=("mllab.lessons.measures.wasserstein.tree", "mllab.maths.distances"),
)
