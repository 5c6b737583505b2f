"""Scores that come from a column of the table, in place of a classifier."""

import numpy as np

from mllab.arrays import Bools, Floats
from mllab.lessonkit.endings import Remedy, Unsuitable
from mllab.lessonkit.job import Job, Part
from mllab.lessonkit.preparation import check_range
from mllab.lessonkit.rows import MOST_ROWS, ROW
from mllab.scene.frame import Plot, Port
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Matrix, Role
from mllab.text import InputError, Words, number, quoted, tr, trn

USE_MODEL = Remedy(tr("Use a classifier's scores"), {"scores": ""})


def column_scores(job: Job, name: str) -> tuple[Part, Floats]:
    """The rows that are judged, and their scores."""
    try:
        index = job.data.find(name)
    except InputError as error:
        raise Unsuitable(error.message, USE_MODEL) from None
    column, part = job.data.columns[index], job.test if len(job.test.rows) else job.train
    if column.levels is not None or index == job.data.label:
        raise Unsuitable(tr("The scores must be a column of numbers, other than the class."), USE_MODEL)
    scores = column.values[part.rows]
    check_range(scores[:, None])
    job.notes.append(tr("The scores are those of column {name}.", name=quoted(column.name)))
    known = ~np.isnan(scores)
    if gaps := int((~known).sum()):
        job.notes.append(
            trn("{n} row with a missing value is left out.", "{n} rows with missing values are left out.", gaps)
        )
    return Part(part.rows[known], part.X[known], part.y[known]), scores[known]


def ranking(job: Job, part: Part, scores: Floats, actual: Bools, threshold: float, port: Port) -> Plot:
    """The rows from the highest score down, around the threshold. Those that it has not reached are faint."""
    height, order, called = port.height / port.scale, np.argsort(-scores, kind="stable"), scores >= threshold
    shown = float(np.clip(len(order) + 1.2, height / (1.5 * ROW), height / ROW))
    first = int(np.clip(called.sum() - shown / 2, 0, max(len(order) + 2 - shown, 0) * (len(order) + 1 > shown)))
    order = order[first : first + MOST_ROWS]
    outcomes = np.array([["TN", "FN"], ["FP", "TP"]])[called[order].astype(int), actual[order].astype(int)]
    cells: list[list[Words]] = [["#", tr("Score"), job.target_name, ""]]
    for i, name, outcome in zip(order, job.data.row_names(part.rows[order].tolist()), outcomes, strict=True):
        cells.append([name, number(scores[i], 5), job.data.classes[part.y[i]], str(outcome)])
    colours = np.full((len(cells), 4), Role.PAPER)
    colours[1:, 2] = part.y[order]
    faint = np.append(False, ~called[order] & called.any())
    table = Matrix(
        key="rows", cells=cells, edges=(0, 0.2, 0.5, 0.8, 1), colour=colours, header=True, faint=faint, size=15
    )
    return Plot([table], Bounds(-0.015, 1.015, -max(shown, 2), 1.0), drawable=False)
