"""What the regression lessons share."""

from collections.abc import Callable
from typing import Any

import numpy as np

from mllab.arrays import Bools, Floats, Ints
from mllab.lessonkit.about import Score
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessonkit.supervised import curve_pair
from mllab.maths.scaling import denoised
from mllab.scene.charts import Curve
from mllab.scene.formula import Work, term
from mllab.scene.frame import PLANE, Key, Plot, Pointer, Probe
from mllab.scene.marks import Cloud, Contours, Mark, Role, Segments, shade
from mllab.scene.ties import Tie
from mllab.text import Words, join, number, tr

SCORES = (Score("train_mse", tr("Training MSE")), Score("test_mse", tr("Test MSE")), Score("r2", "R²"))
MSE = r"\text{MSE}=\frac{1}{n}\sum_i(y_i-\hat y_i)^2"


def squares(job: Job, residuals: Floats) -> Floats:
    """An exact fit has an error of 0, and not of rounding's."""
    return denoised(residuals, np.sqrt(job.variance)) ** 2


def errors(job: Job, predict: Callable[[Floats], Floats]) -> Measures:
    parts = {"train_mse": job.train, "test_mse": job.test}
    found = {name: float(squares(job, predict(part.X) - part.y).mean()) for name, part in parts.items() if len(part.y)}
    return found | ({"r2": 1 - found["train_mse"] / job.variance} if np.ptp(job.y) else {})


def error_work(job: Job, fitted: Floats, measures: Measures) -> Work:
    """From the training rows' fitted values."""
    total = term(squares(job, fitted - job.y).sum(), tie=Tie("residuals") if job.curve else None)
    return Work(r"\text{MSE}", total / len(fitted), measures["train_mse"])


def probe(job: Job, pointer: Pointer, predict: Callable[[Floats], Floats]) -> Probe | None:
    """At the cursor, or where more than two columns are used, for the row near it."""
    if pointer.panel != PLANE:
        return None
    row = None if job.faithful or job.curve else pointer.nearest(job.xy)
    if row is None and not (job.sliceable or job.curve):
        return None
    x = job.lift(pointer.xy) if row is None else job.X[[row]]
    return Probe([tr("Predicted: {name}", name=predict(x)[0])])


def error_curves(step: Step[Any], x: str) -> list[Curve]:
    return curve_pair(step, x, "mse")


def verdict(measures: Measures) -> Words:
    train = tr("Its mean squared error on the training rows is {mse}.", mse=measures["train_mse"])
    return join(
        train, tr("On the held-out rows it is {mse}.", mse=measures["test_mse"]) if "test_mse" in measures else None
    )


def shades(job: Job, values: Floats) -> Ints:
    return shade((values - job.y.min()) / (np.ptp(job.y) or 1))


def target_cloud(job: Job, dimmed: Bools | None = None) -> tuple[Cloud, list[Key]]:
    """With two inputs on the plane, colour has to carry the target."""
    if job.curve:
        return job.cloud(Role.MUTED, Role.MUTED, dimmed), []
    levels = np.linspace(job.y.min(), job.y.max(), 3)
    keys = [
        Key(f"{job.target_name} = {number(v)}", c, "circle")
        for v, c in zip(levels, shades(job, levels).tolist(), strict=True)
    ]
    return job.cloud(shades(job, job.y), shades(job, job.test.y), dimmed), keys


def fit_marks(job: Job, predict: Callable[[Floats], Floats], straight: bool = False) -> list[Mark]:
    """For one input: the residuals, and the curve."""
    box, some = job.bounds.scaled(1.5, 1), job.xy[:: 1 + len(job.y) // 500]
    xs = np.linspace(box.x0, box.x1, 2 if straight else 240)
    line, fitted = (np.column_stack([x, predict(x[:, None])]) for x in (xs, some[:, 0]))
    return [
        Segments(key="residuals", start=some, end=fitted, colour=Role.WARNING, opacity=0.7),
        Segments(key="fit", start=line[:-1], end=line[1:], colour=Role.ACCENT, width=3.5),
    ]


def fit_plane(job: Job, predict: Callable[[Floats], Floats], straight: bool = False) -> Plot:
    """A smooth model over the data: a curve for one input, and otherwise contours."""
    (cloud, legend), levels = target_cloud(job), np.linspace(job.y.min(), job.y.max(), 9)
    marks = fit_marks(job, predict, straight) if job.curve else []
    if job.sliceable:
        marks = [Contours(key="fit", at=lambda xy: predict(job.lift(xy)), levels=levels, colour=Role.ACCENT)]
    return job.plane([*marks, cloud], legend, sliced=job.sliceable)
