"""What the lessons' questions share: rounded numbers, tables of points, and ties."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from mllab.arrays import Bools, Floats, Ints
from mllab.lessonkit.job import Job
from mllab.lessonkit.metric_choice import METRICS
from mllab.lessonkit.metric_use import distance
from mllab.maths.distances import Metric
from mllab.scene.formula import Work
from mllab.scene.frame import Option, Plot
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Labels, Mark, Points, Role
from mllab.scene.question import lines
from mllab.scene.spelling import solution
from mllab.text import Words, number, tr, vector
from mllab.text.messages import Joined

MOST_COLUMNS, MOST_POINTS = 4, 12  # more is no longer work for a hand
TIE = 0.005  # scores that differ by a smaller share are as good as each other

FORMULAS = {
    "euclidean": "√(Σ(aᵢ − bᵢ)²)",
    "manhattan": "Σ|aᵢ − bᵢ|",
    "chebyshev": "max |aᵢ − bᵢ|",
    "minkowski": "(Σ|aᵢ − bᵢ|ʳ)^(1/r), r = {r}",
    "mahalanobis": "√((a − b)ᵀ M (a − b)), M = ({rows})",
    "cosine": "1 − a·b / (|a| |b|)",
    "dice": "1 − 2 a·b / (|a|² + |b|²)",
    "tanimoto": "1 − a·b / (|a|² + |b|² − a·b)",
}


def shown(values: ArrayLike, digits: int = 3) -> Floats:
    """The numbers as a student reads them."""
    exact = np.asarray(values, float)
    read = [number(value, digits).replace("−", "-").replace("∞", "inf").replace("?", "nan") for value in exact.ravel()]
    return np.array(read, float).reshape(exact.shape)


def term(value: float, digits: int = 3) -> str:
    return f"({number(value, digits)})" if value < 0 else number(value, digits)


def products(a: Floats, b: Floats, digits: int = 3) -> str:
    return " + ".join(f"{term(u, digits)} × {term(v, digits)}" for u, v in zip(a, b, strict=True))


def tidy(value: float, *terms: ArrayLike) -> float:
    """What is left when terms cancel is 0, and not the machine's rounding error."""
    return 0.0 if abs(value) <= 1e-13 * sum(np.abs(t).sum() for t in terms) else float(value)


def highest(scores: Floats) -> Bools:
    return scores >= scores.max() - TIE * abs(scores.max())


def use(metric: Metric) -> Words:
    rows = ", ".join(vector(row, 4) for row in (() if metric.precision is None else metric.precision))
    formula = re.sub("(?<!,) ", "\u00a0", FORMULAS[metric.name]).format(r=number(metric.r), rows=rows)
    return tr("Use {name} distance, {formula}.", name=METRICS.get(metric.name, metric.name.title()), formula=formula)


def by_hand(job: Job) -> bool:
    return job.X.shape[1] <= MOST_COLUMNS and job.distances is None


def digits_for(points: Floats, gap: float) -> int:
    """Enough that rounding moves no point by more than a fiftieth of the gap that matters."""
    return next((d for d in range(3, 15) if not gap or np.abs(shown(points, d) - points).max() <= gap / 50), 15)


def coordinates(job: Job, names: Sequence[Words], points: Floats, digits: int) -> list[list[Words]]:
    """A column for each point."""
    rows: list[list[Words]] = [
        [name, *(number(v, digits) for v in values)] for name, values in zip(job.names, points.T, strict=True)
    ]
    return [["", *names], *rows]


def row_names(job: Job, points: Sequence[int] | Ints) -> list[str]:
    return [f"#{job.train.rows[point] + 1}" for point in points]


def pairs(names: Sequence[Words], values: Sequence[float] | Floats, digits: int = 3) -> Words:
    return Joined(
        tuple(Joined((n, number(v, digits)), (": ", "：")) for n, v in zip(names, values, strict=True)), ("; ", "；")
    )


def distances_are(names: Sequence[Words], values: Floats) -> Words:
    return tr("The distances are {list}.", list=pairs(names, values))


def measured(metric: Metric, name: Words, a: Floats, b: Floats) -> Words:
    """One distance, written out."""
    work = Work("d", distance(metric, a, b, None, None), metric.between(a[None], b[None]).item())
    return Joined((name, found), (": ", "：")) if (found := solution(work)) else ""


def tags(xy: Floats, names: Sequence[Words]) -> list[Mark]:
    """Rings and names round the points that a question lists."""
    return [
        Points(key="listed", xy=xy[:, :2], shape="ring", size=21, colour=Role.ACCENT, motion="cut"),
        Labels(
            key="tags", xy=xy[:, :2], text=[f"  {n} " for n in names], anchor="right", size=16, bold=True, motion="cut"
        ),
    ]


def subject(x: Floats) -> Mark:
    return Points(key="subject", xy=x[None, :2], colour=Role.PAPER, size=24, outlined=True, text=["?"], motion="cut")


def closer(plot: Plot, xy: Floats) -> Plot:
    """The plot, zoomed in on these points if they fill only a small part of it."""
    box = Bounds.around(xy[:, :2], 0.3)
    small = max(box.width / plot.bounds.width, box.height / plot.bounds.height) < 0.6
    return replace(plot, bounds=box) if small else plot


def nearest(
    job: Job, metric: Metric, x: Floats, sites: Floats, names: Sequence[Words]
) -> tuple[list[Option], list[list[Words]], Words]:
    """Which site is nearest to x: the options, the facts and the working."""
    exact = metric.between(x[None], sites)[0]
    points = np.vstack([x, sites])
    digits = digits_for(points, float(np.abs(sites - x).max(axis=1).mean()))
    read = metric.between(shown(x[None], digits), shown(sites, digits))[0]
    right = highest(-exact) | highest(-read)
    best = int(read.argmin())
    written = measured(metric, names[best], shown(x, digits), shown(sites[best], digits))
    options = [
        Option(name, bool(ok), job.place(site[None])) for name, ok, site in zip(names, right, sites, strict=True)
    ]
    return options, coordinates(job, ["?", *names], points, digits), lines(distances_are(names, read), written)
