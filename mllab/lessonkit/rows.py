"""The rows of a table, shown in the plane's place."""

from collections.abc import Sequence

import numpy as np

from mllab.arrays import Bools, Ints
from mllab.lessonkit.job import Job
from mllab.scene.frame import Plot, Pointer, Port
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Mark, Matrix, Regions, Role
from mllab.scene.ties import Tie
from mllab.text import number

MOST_ROWS, ROW, COLUMN = 200, 25, 66  # and the least pixels for a row and a column


class Rows:
    """The training rows that matter now come first; the user pans down to the rest."""

    def __init__(
        self, job: Job, port: Port, active: Bools | None = None, attributes: Sequence[int] = (), marked: bool = False
    ) -> None:
        """`attributes` get the room first, and the first of them is shaded if `marked`."""
        self.job, self._marked = job, attributes[:marked]
        self._height = port.height / port.scale
        self._active = np.ones(len(job.X), bool) if active is None else active
        all_fit = (len(job.X) + 1) * ROW <= self._height
        self.rows = (np.arange(len(job.X)) if all_fit else np.argsort(~self._active, kind="stable"))[:MOST_ROWS]
        room = max(2, int((port.width / port.scale - 30) / COLUMN) - 1)
        self.columns = sorted(list(dict.fromkeys([*attributes, *range(len(job.columns))]))[:room])

    def _cell(self, row: int, column: int) -> str:
        value, levels = self.job.X[row, column], self.job.levels[column]
        return "?" if np.isnan(value) else number(value, self.job.digits + 1) if levels is None else levels[int(value)]

    def plot(self) -> Plot:
        job, rows = self.job, self.rows
        header = ["#", *(job.names[c] for c in self.columns), job.target_name]
        cells = [
            [str(job.train.rows[r] + 1), *(self._cell(r, c) for c in self.columns), job.data.classes[job.y[r]]]
            for r in rows
        ]
        widths = [min(12, max(3, *map(len, column))) + 2.0 for column in zip(header, *cells[:30], strict=True)]
        widths[-1] *= 1.4  # the class matters most
        colours = np.full((len(rows) + 1, len(header)), Role.PAPER)
        colours[1:, -1] = job.y[rows]
        colours[:, [self.columns.index(c) + 1 for c in self._marked]] = Role.FAINT
        edges = (np.cumsum([0, *widths]) / sum(widths)).tolist()
        faint = np.concatenate([[False], ~self._active[rows]])
        table = Matrix(
            key="rows", cells=[header, *cells], edges=edges, colour=colours, header=True, faint=faint, size=15
        )
        shown = np.clip(len(rows) + 1.2, self._height / (1.5 * ROW), self._height / ROW)
        return Plot([table], Bounds(-0.015, 1.015, -shown, 1.0), drawable=False)

    def at(self, pointer: Pointer) -> int | None:
        line = int(np.floor(-pointer.y)) - 1
        return int(self.rows[line]) if 0 <= line < len(self.rows) else None

    def tie(self, rows: Ints) -> Tie:
        """To their classes."""
        return Tie("rows", (np.flatnonzero(np.isin(self.rows, rows)) + 1, -1))

    def lit(self, rows: Ints) -> list[Mark]:
        boxes = [
            Bounds(0, 1, -line - 2, -line - 1).corners() for line in np.flatnonzero(np.isin(self.rows, rows)).tolist()
        ]
        return [Regions(key="lit", polygons=boxes, colour=Role.ACCENT, outline=1.8)]
