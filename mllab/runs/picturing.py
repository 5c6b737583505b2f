"""What the engine adds to any lesson's plane: the rows' names, or a scatter matrix in its place."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from mllab.lessonkit.job import Job
from mllab.scene.frame import PLANE, Plot
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Cloud, Labels, Mark, Points, Regions, Role, each
from mllab.text import number, tr

NAMED = 40  # rows that are few enough to wear their names
MOST_COLUMNS, MOST_DOTS = 5, 8000  # in a scatter matrix
GAP = 0.04  # of a cell


def pictured(job: Job, plots: Mapping[str, Plot]) -> Mapping[str, Plot]:
    plane = plots.get(PLANE)
    cloud = next((mark for mark in plane.marks if isinstance(mark, Cloud)), None) if plane else None
    if plane is None or cloud is None:
        return plots
    if job.data.picture == "matrix" and sum(each.measured for each in job.inputs) > 2:
        return {**plots, PLANE: _scatter_matrix(job, plane, cloud)}
    named = len(job.data) <= NAMED and any(column.is_id for column in job.data.columns)
    if named and not any(mark.key == "names" for mark in plane.marks):
        return {**plots, PLANE: replace(plane, marks=[*plane.marks, _names(job)])}
    return plots


def _names(job: Job) -> Mark:
    xy = job.places()
    rows = np.flatnonzero(~np.isnan(xy).any(axis=1))
    text = [name[:24] for name in job.data.row_names(rows.tolist())]
    return Labels(key="names", xy=xy[rows], text=text, anchor="above", colour=Role.MUTED)


def _scatter_matrix(job: Job, plane: Plot, cloud: Cloud) -> Plot:
    """Every pair of the first few columns, with the training rows in the colours that the step gives them."""
    measured = [i for i, each in enumerate(job.inputs) if each.measured]
    shown = measured[:MOST_COLUMNS]
    n = len(shown)
    stride = 1 + len(job.X) * n * (n - 1) // MOST_DOTS
    X, colours = job.X[::stride, shown], each(cloud.colour, len(job.data))[job.train.rows[::stride]]
    low, high = np.nan_to_num(np.fmin.reduce(job.X[:, shown])), np.nan_to_num(np.fmax.reduce(job.X[:, shown]))
    within = 2 * GAP + (1 - 4 * GAP) * np.where(high > low, (X - low) / np.where(high > low, high - low, 1), 0.5)
    cells = [(x, y) for y in range(n) for x in range(n) if x != y]
    xy = np.vstack([within[:, [x, y]] + (x, -y - 1) for x, y in cells])
    known = ~np.isnan(xy).any(axis=1)
    frames = [Bounds(x + GAP / 2, x + 1 - GAP / 2, -y - 1 + GAP / 2, -y - GAP / 2).corners() for x, y in cells]
    middles = np.column_stack([np.arange(n) + 0.5, -np.arange(n) - 0.5])
    spans = [tr("{low} to {high}", low=number(a), high=number(b)) for a, b in zip(low, high, strict=True)]
    marks = [
        Regions(key="cells", polygons=frames, colour=Role.FAINT, fill=0, outline=1.2),
        Points(key="pairs", xy=xy[known], colour=np.tile(colours, len(cells))[known], size=6, shape="class"),
        Labels(
            key="columns", xy=middles + np.array([0, 0.1]), text=[job.names[i][:20] for i in shown], bold=True, size=15
        ),
        Labels(key="spans", xy=middles - (0, 0.14), text=spans, colour=Role.MUTED, size=13),
    ]
    title = tr(
        "{columns} of {all} columns, and {rows} of {n} rows", columns=n, all=len(measured), rows=len(X), n=len(job.X)
    )
    partial = n < len(measured) or stride > 1
    return Plot(
        marks, Bounds(0, n, -n, 0), legend=plane.legend, title=title if partial else "", drawable=False, stretched=True
    )
