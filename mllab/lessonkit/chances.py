"""Checks tables of probabilities, whose rows each sum to 1."""

from collections.abc import Mapping

import numpy as np

from mllab.lessonkit.endings import Remedy, Unsuitable
from mllab.lessonkit.job import Job
from mllab.lessonkit.parameters import Grid, Rows, Values
from mllab.text import number, tr

SLACK = 1e-6


def require_chances(job: Job, shapes: Mapping[Grid, tuple[int, int]], also: Values) -> None:
    """Names the first table of another shape, or row with another sum. The remedy mends them all, and sets `also`."""
    mended: dict[str, object] = {
        grid.name: _summing_to_one(grid.resized(job.value(grid), *shape)) for grid, shape in shapes.items()
    }
    mended |= also
    for grid, (rows, columns) in shapes.items():
        if np.shape(job.value(grid)) != (rows, columns):
            message = tr("To fit the other tables, “{name}” must be {size}.", name=grid.label, size=f"{rows}×{columns}")
            raise Unsuitable(message, Remedy(tr("Resize the tables"), mended))
    for grid in shapes:
        for i, row in enumerate(job.value(grid), 1):
            if abs(sum(row) - 1) > SLACK:
                message = tr(
                    "Row {row} of “{name}” sums to {sum}, not 1.", row=i, name=grid.label, sum=number(sum(row), 7)
                )
                raise Unsuitable(message, Remedy(tr("Scale the rows to 1"), mended))


def _summing_to_one(rows: Rows) -> list[list[float]]:
    found = []
    for row in np.array(rows):
        if abs(row.sum() - 1) > SLACK:
            row = np.round(row / row.sum() if row.any() else row + 1 / len(row), 3)
            row[row.argmax()] = round(row.max() + 1 - row.sum(), 3)
        found.append(row.tolist())
    return found
