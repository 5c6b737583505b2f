"""What a user types to follow an exercise: a case to classify, and the weights to start from."""

import numpy as np

from mllab.arrays import Floats
from mllab.data.dataset import Column, exact
from mllab.data.reading.cells import amount, is_blank
from mllab.lessonkit.endings import Remedy, Unsuitable
from mllab.lessonkit.job import Job
from mllab.lessonkit.parameters import Case, Rows
from mllab.text import few, listed, tr

CLEAR_CASE = Remedy(tr("Clear the case"), {"case": ""})
CLEAR_START = Remedy(tr("Clear the start"), {"start": ()})


def typed_case(job: Job, text: str) -> Floats | None:
    """As a row of the lesson's inputs, with NaN for what is unknown. It also offers the columns to the editor."""
    assert job.used
    columns = {i: job.data.columns[i] for i in job.used.features}
    offered = [(column.name, column.levels) for column in columns.values()]
    job.offer("case", offered)
    if not text.strip():
        return None
    cells = Case.cells(text, offered)
    if len(cells) != len(columns):
        names = listed([name for name, _ in offered[:20]])
        raise Unsuitable(tr("The case needs one value for each of: {names}.", names=names), CLEAR_CASE)
    values = [_value(job, column, cell) for column, cell in zip(columns.values(), cells, strict=True)]
    return job.inputs_from(np.array([values]), list(columns))[0]


def shown_as_case(job: Job, x: Floats) -> Floats:
    """Puts a row of inputs that was not typed into the editor's fields, and returns it."""
    assert job.used
    cells = {i: (job.data.columns[i].levels or "?")[0] for i in job.used.features}  # the level that has no indicator
    for each, value in zip(job.inputs, (x * job.scale + job.offset).tolist(), strict=True):
        levels = job.data.columns[each.column].levels
        if levels is None:
            cells[each.column] = exact(float(f"{value:.{job.digits + 3}g}"))
        elif each.indicates is None or value > 0.5:
            cells[each.column] = levels[int(value) if each.indicates is None else each.indicates]
    job.chose("case", Case.written(list(cells.values())))
    return x


def _value(job: Job, column: Column, cell: str) -> float:
    levels, name = column.levels or (), column.name
    matches = [i for i, level in enumerate(levels) if level == cell] or [
        i for i, level in enumerate(levels) if level.casefold() == cell.casefold()
    ]
    if matches:
        return matches[0]
    skips = job.takes == "table"
    if skips and is_blank(cell):
        return np.nan
    if levels and skips:
        job.notes.append(
            tr("“{value}” never occurs in {column}, so that attribute is skipped.", value=cell, column=name)
        )
        return np.nan
    if levels:
        message = tr(
            "“{value}” never occurs in {column}, which has: {names}.", value=cell, column=name, names=few(levels)
        )
        raise Unsuitable(message, CLEAR_CASE)
    if (found := amount(cell)) is None or abs(found.value(".")) > 1e100:
        raise Unsuitable(tr("“{value}” is not a number, as {column} needs.", value=cell, column=name), CLEAR_CASE)
    return found.value(".")


def typed_weights(start: Rows, names: list[str], units: int = 1) -> Floats:
    """A row for each unit, with a weight for each name. One row serves them all."""
    if len(start[0]) != len(names):
        message = tr("The start needs {count} numbers, in this order: {names}.", count=len(names), names=few(names, 12))
        raise Unsuitable(message, CLEAR_START)
    if len(start) not in (1, units):
        message = tr("The start has {count} sets of weights, and the model has {units}.", count=len(start), units=units)
        raise Unsuitable(message, CLEAR_START)
    return np.broadcast_to(start, (units, len(names))).astype(float)
