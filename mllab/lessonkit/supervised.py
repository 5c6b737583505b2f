"""What the lessons that learn classes share."""

from collections.abc import Callable
from typing import Any

import numpy as np

from mllab.arrays import Bools, Floats, Ints
from mllab.lessonkit.about import Score
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessonkit.parameters import Case, Choice, Flag, Number, Positions, Values
from mllab.scene.charts import SHARE, Curve, chart
from mllab.scene.frame import Plot
from mllab.scene.marks import Cloud, Role
from mllab.text import Words, join, percent, quoted, tr

SCORES = (
    Score("train_accuracy", tr("Training accuracy"), percent),
    Score("test_accuracy", tr("Test accuracy"), percent),
)
RIGHT = 2  # the colour of a right answer
ACCURACY = r"A=\frac{1}{n}\,|\{i:\hat y_i=y_i\}|"


def accuracies(job: Job, predict: Callable[[Floats], Ints]) -> Measures:
    parts = {"train_accuracy": job.train, "test_accuracy": job.test}
    return {name: float((predict(part.X) == part.y).mean()) for name, part in parts.items() if len(part.y)}


def curve_pair(step: Step[Any], x: str, measure: str) -> list[Curve]:
    """Of train_MEASURE and test_MEASURE."""
    return [Curve(tr("training"), step.curve(x, f"train_{measure}")), held_out_curve(step, x, measure)]


def held_out_curve(step: Step[Any], x: str, measure: str) -> Curve:
    return Curve(tr("test"), step.curve(x, f"test_{measure}"), Role.WARNING, dashed=True)


def accuracy_chart(step: Step[Any], x: str, x_name: Words, x_end: float) -> Plot:
    return chart(
        [curve for curve in curve_pair(step, x, "accuracy") if len(curve.xy)], x_name, x_end, tr("Accuracy"), SHARE
    )


def labelled(job: Job, dimmed: Bools | None = None) -> Cloud:
    return job.cloud(job.y, job.test.y, dimmed)


def verdict(measures: Measures) -> Words:
    train = tr("It gets {share} of the training rows right.", share=percent(measures["train_accuracy"]))
    if "test_accuracy" not in measures:
        return join(train, tr("Hold some out to see how it does on new ones."))
    return join(train, tr("Of the held-out rows it gets {share}.", share=percent(measures["test_accuracy"])))


def class_shares(job: Job, shares: Floats) -> list[Words]:
    """A probe's answer: the winner, then the likeliest classes."""
    order = np.argsort(-shares, kind="stable")[:4].tolist()
    names = [quoted(name) for name in job.data.classes]
    return [
        tr("Predicted: {name}", name=names[order[0]]),
        *(f"{names[c]}: {percent(shares[c])}" for c in order if shares[c]),
    ]


QUERY = Positions(
    "query", tr("Query point"), tr("The point to classify. Drag it on the plane."), (), implies={"case": ""}
)
CASE = Case("case", tr("Case to classify"), tr("A value for each column, with commas between."), "")
STANDARDISE = Flag(
    "standardise",
    tr("Standardise inputs"),
    tr("Without it, the weights and the rate are in the data's own units, as in an exercise."),
    True,
    implies={"start": ()},
)


def signed(job: Job) -> tuple[int, int] | None:
    """The positive class and the negative, where the labels say which is which: 1 and −1, 1 and 0, or + and −."""
    present = np.unique(job.y).tolist()
    names = {job.data.classes[c].replace("−", "-").replace("+1", "1"): c for c in present}
    pairs = (pair for pair in (("1", "-1"), ("1", "0"), ("+", "-")) if names.keys() == set(pair) and len(present) == 2)
    return next(((names[plus], names[minus]) for plus, minus in pairs), None)


def penalty_parameters(strength: float) -> tuple[Choice, Number]:
    return (
        Choice(
            "penalty",
            tr("Regularisation"),
            tr("A cost on large weights: L2 shrinks them all, and L1 drives some to zero."),
            "none",
            {"none": tr("None"), "l1": "L1", "l2": "L2"},
        ),
        Number(
            "strength",
            tr("Strength λ"),
            tr("The weight of the penalty."),
            strength,
            1e-9,
            100,
            (1e-5, 1),
            log=True,
            when={"penalty": ("l1", "l2")},
        ),
    )


def penalties(values: Values) -> tuple[float, float]:
    """The strengths of L1 and L2."""
    return values["strength"] * (values["penalty"] == "l1"), values["strength"] * (values["penalty"] == "l2")
