from dataclasses import replace

import numpy as np

from mllab.data.dataset import Column, Dataset
from mllab.lessonkit.about import About, Card, Preset, Score
from mllab.lessonkit.parameters import NONE, Choice, Integer, Name
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.scene.frame import PLANE, Panel
from mllab.text import tr

TRUTH = "truth"  # the column that is taken for the true function, unless another is named


def _wave(known: bool = True) -> Dataset:
    """Each error comes once either way, so that the noise is unrelated to any fit, as in endless data."""
    x = np.linspace(-4.5, 4.5, 600)
    noise, truth = np.outer(np.random.default_rng(0).normal(0, 0.9, 300), (1, -1)).ravel(), 2.5 * np.sin(x)
    data = Dataset.of_points(tr("Noisy sine"), np.column_stack([x, truth + noise]))
    return replace(data, columns=(*data.columns, Column(TRUTH, truth)), target=1) if known else data


class Settings(LessonSettings):
    model = Choice(
        "model",
        tr("Model"),
        tr("What grows more complex."),
        "polynomial",
        {"polynomial": tr("A higher degree"), "tree": tr("A deeper tree")},
    )
    complexity = Integer("complexity", tr("Up to"), tr("The highest degree, or the greatest depth."), 8, 1, 12)
    size = Integer("size", tr("Rows a sample"), tr("At most half of the rows are taken."), 40, 1, 2000, (5, 200))
    samples = Integer("samples", tr("Samples"), tr("How many are drawn. Each gets a fit of its own."), 40, 2, 200)
    bags = Integer(
        "bags",
        tr("Bagging"),
        tr("At the end, average this many of the most complex model, each fitted to a bootstrap of the one sample."),
        0,
        0,
        50,
        zero=NONE,
    )
    truth = Name(
        "truth", tr("True values"), tr("A column with each target as it would be without noise, if one is known."), ""
    )


class Code(Pseudocode):
    SAMPLE = 0, tr("fit a model to each sample")
    POINT = 0, tr("compare the fits at one point")
    SPLIT = 0, tr("split the error into its parts")
    BAG = 0, tr("if bagging, average the fits")
    CHOOSE = 0, tr("pick the least total error")


ABOUT = About(
    settings=Settings,
    rare=("samples", "truth"),
    pseudocode=Code.lines(),
    panels=(
        Panel(PLANE, height=2),
        Panel("fits", tr("The fits along the dashed line"), leads=True),
        Panel("parts", row=1, leads=True),
    ),
    presets=(
        Preset(
            "bagging",
            tr("Bagging cuts the variance"),
            tr(
                "Deep trees have little bias and much variance. Averaging ten of them keeps the one and cuts the other."
            ),
            {"model": "tree", "complexity": 6, "bags": 10, "samples": 20},
        ),
        Preset(
            "stiff",
            tr("Bagging cannot cure bias"),
            tr("A line is too stiff for this wave, and an average of lines is still a line. The error stays."),
            {"complexity": 1, "bags": 10},
            fails=True,
        ),
        Preset(
            "plenty",
            tr("More rows, less variance"),
            tr("With five times as many rows in a sample, the fits agree, and a high degree is safe."),
            {"size": 200},
        ),
        Preset(
            "unknown",
            tr("When the truth is unknown"),
            tr("Real data has no column of true values. Variance can be measured; bias and noise only as a sum."),
            data=lambda: _wave(known=False),
        ),
    ),
    card=Card(
        idea=tr("A model errs by being wrong on average, by changing from sample to sample, and by noise."),
        strengths=tr("It says which remedy fits: more capacity for bias, and more data or averaging for variance."),
        limits=tr("Bias and noise can be told apart only in a simulation, and samples from one table overlap."),
        cost=tr("One training for each sample and complexity."),
        origin=tr("Geman, Bienenstock and Doursat (1992). Bagging: Breiman (1996)."),
    ),
    scores=(Score("error", tr("Measured error")), Score("variance", tr("Variance"))),
    data=_wave,
    max_rows=10_000,
    takes="values",
)
