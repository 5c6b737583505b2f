from dataclasses import replace

import numpy as np

from mllab.data.dataset import Dataset
from mllab.data.generators import Recipe, few_that_matter
from mllab.lessonkit.about import About, Card, Preset, Score
from mllab.lessonkit.parameters import Choice, Flag, Integer, Number, Values
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.lessons.regression.common import SCORES
from mllab.scene.frame import PLANE, Panel
from mllab.text import tr


def _six() -> Dataset:
    return few_that_matter(40, (3, 1.2, -2, 0, 0, 0), -0.5)


def _small_unit() -> Dataset:
    first, *rest = (data := _six()).columns
    return replace(data, columns=(replace(first, values=(first.values / 100).round(4)), *rest))


def _to_scale(data: Dataset) -> Values:
    """The lasso's λ is in the target's units. A quarter of its deviation keeps only the strong columns."""
    target = data.label if data.target is None else data.target
    if target is None or data.columns[target].levels is not None:
        target = data.drawn[1] if data.drawn else None
    if target is None or not 0 < data.columns[target].span < 1e100:
        return {}
    return {"penalty": "l1", "strength": float(f"{np.nanstd(data.columns[target].values) / 4:.1g}")}


class Settings(LessonSettings):
    penalty = Choice(
        "penalty",
        tr("Penalty"),
        tr("A cost on large weights: L2 shrinks them all, and L1 drives some to zero."),
        "l1",
        {"l1": tr("Lasso (L1)"), "l2": tr("Ridge (L2)")},
    )
    strength = Number("strength", tr("Strength λ"), tr("The weight of the penalty."), 0.8, 0, 1e100, (0, 4))
    tune = Flag("tune", tr("End at the best λ"), tr("The last step takes the λ that cross-validation prefers."), False)
    degree = Integer("degree", tr("Degree"), tr("The highest power."), 1, 1, 12)
    standardise = Flag(
        "standardise",
        tr("Standardise inputs"),
        tr("Without it, the penalty falls hardest on columns whose values are small."),
        True,
    )
    folds = Integer("folds", tr("Folds"), tr("How many parts cross-validation cuts the rows into."), 5, 2, 20)
    sweeps = Integer(
        "sweeps", tr("Most passes"), tr("Stop after this many passes over the weights."), 2000, 1, 100_000, log=True
    )


class Code(Pseudocode):
    START = 0, tr("start with all weights at 0")
    REPEAT = 0, tr("repeat")
    STEP = 1, tr("solve for one weight")
    UNTIL = 0, tr("until the weights stop moving")
    PATH = 0, tr("solve again for each λ")
    VALIDATE = 0, tr("judge each λ by cross-validation")
    ANSWER = 0, tr("answer with the shrunken weights")


ABOUT = About(
    settings=Settings,
    rare=("folds", "sweeps"),
    pseudocode=Code.lines(),
    panels=(
        Panel("bowl", tr("Loss and penalty"), aspect="equal", width=1.3, leads=("start", "step", "solved", "path")),
        Panel(PLANE, leads=("start", "converged")),
        Panel("weights", tr("Weights"), leads=("step", "solved", "converged")),
        Panel("path", tr("The path"), width=1.2, leads=("path", "validate")),
        Panel("errors", tr("Cross-validation"), leads=("validate",)),
    ),
    presets=(
        Preset(
            "ridge",
            tr("Ridge never reaches zero"),
            tr("A circle has no corners, so the ellipse meets it off the axes. Every weight shrinks, and all stay."),
            {"penalty": "l2"},
        ),
        Preset(
            "tamed",
            tr("Taming degree 12"),
            tr(
                "Thirteen weights would swing wildly between 16 points. Cross-validation finds a λ that keeps the "
                "curve calm, and the test error small."
            ),
            {"penalty": "l2", "degree": 12, "holdout": 0.5, "tune": True, "strength": 0.01},
            Recipe("sine", 32, 0.4).make,
        ),
        Preset(
            "twins",
            tr("The lasso drops a twin"),
            tr(
                "x1 and x2 are almost the same, and matter equally. The lasso gives one of them everything, so a "
                "weight of 0 does not mean that a column is useless. Compare ridge."
            ),
            {"strength": 0.5},
            lambda: few_that_matter(40, (2, 2, -2, 0, 0, 0), 0.995),
            fails=True,
        ),
        Preset(
            "units",
            tr("Units decide what is dropped"),
            tr(
                "x1 matters most, but its values are a hundred times smaller, so it needs a huge weight. Without "
                "standardising, the lasso drops it."
            ),
            {"standardise": False},
            _small_unit,
            fails=True,
        ),
    ),
    card=Card(
        idea=tr("Add a cost for large weights to the squared error, so that a weight must earn its size."),
        strengths=tr("Steady with many or similar columns. The lasso also chooses among them."),
        limits=tr("Every weight is biased towards 0, and the lasso chooses among similar columns by chance."),
        cost=tr("O(n·d²) once, then O(d²) for each pass."),
        origin=tr("Ridge: Hoerl and Kennard (1970). Lasso: Tibshirani (1996)."),
    ),
    scores=(Score("nonzero", tr("Weights in use")), *SCORES),
    data=_six,
    max_rows=200_000,
    takes="values",
    suggests=_to_scale,
)
