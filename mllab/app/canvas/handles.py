"""Dragging the marks that are bound to parameters."""

from bisect import bisect

import numpy as np

from mllab.app.canvas.gestures import Gesture, ToolState, rounded
from mllab.arrays import Floats
from mllab.lessonkit.parameters import Grid, Number
from mllab.plots.surface import Lens
from mllab.scene.marks import Bars, Drag, Mark, Points, Rule


class Handle(Gesture):
    def __init__(
        self, tool_state: ToolState, lens: Lens, at: Floats, mark: Points | Rule | Bars, binding: Drag, item: int
    ) -> None:
        super().__init__(tool_state, lens, at)
        self.binding, self._mark, self._item = binding, mark, item

    def drag(self, at: Floats) -> None:
        """To where pyqtgraph has moved a point or a cut; a bar goes to the cursor."""
        mark, self.last = self._mark, at
        if isinstance(mark, Bars):
            value: object = self._bars(mark, at)
        else:
            value = self._level(mark, at) if isinstance(mark, Rule) else self._places(mark, at)
        self.tool_state.document.set_values({self.binding.parameter: value}, self)

    def _level(self, mark: Rule, at: Floats) -> float:
        binding, level = self.binding, float(self.lens.to_units(at)[0 if mark.vertical else 1])
        return self._allowed(binding.values[bisect(binding.edges, level)] if binding.values else level)

    def _places(self, mark: Points, at: Floats) -> list[list[float]]:
        place = [self._allowed(v) for v in rounded(self.lens.to_units(at[None]), self.lens)[0].tolist()]
        if self.binding.column is None:
            rows = mark.xy.tolist()
            rows[self._item] = place
        else:
            rows = self._grid()
            rows[self._item][self.binding.column] = place[0]
        return [row[:1] for row in rows] if self.binding.along_line else rows

    def _bars(self, mark: Bars, at: Floats) -> list[list[float]]:
        binding, item, rows = self.binding, self._item, self._grid()
        height = self._allowed(float(rounded(self.lens.to_units(at[None]), self.lens)[0, 1]) - mark.base)
        if binding.notch == binding.within[1]:
            height = 0.0 if mark.height[item] else binding.notch
        if binding.shares:
            rows[binding.row] = shared_out(mark.height, item, height, binding.notch)
        else:
            rows[binding.row][item] = height
        return rows

    def _grid(self) -> list[list[float]]:
        return [list(row) for row in self.tool_state.document.experiment.values[self.binding.parameter]]

    def _allowed(self, value: float) -> float:
        binding = self.binding
        value = float(f"{round(value / binding.notch) * binding.notch:.15g}") if binding.notch else value
        value = min(max(value, binding.within[0]), binding.within[1])
        parameter = self.tool_state.document.experiment.about.parameter(binding.parameter)
        return min(max(value, parameter.low), parameter.high) if isinstance(parameter, Number | Grid) else value


def shared_out(shares: Floats, item: int, share: float, notch: float) -> list[float]:
    """One share is set, and the others split the rest in their old proportions, in whole notches."""
    others, notches = np.delete(shares, item), round((1 - share) / notch)
    others = others if others.any() else np.ones(len(others))
    # While there is enough to go round, rounding never turns a small share into an impossibility.
    kept = (others > 0) * (notches >= np.count_nonzero(others))
    wanted = np.maximum(others / others.sum() * notches - kept, 0)
    edges = np.rint(np.cumsum(wanted) / max(wanted.sum(), 1e-9) * (notches - kept.sum()))
    return np.insert((kept + np.diff(edges, prepend=0)) * notch, item, share).round(12).tolist()


def bar_at(tool_state: ToolState, lens: Lens, at: Floats, marks: list[Mark]) -> Handle | None:
    (x, y), slack = lens.to_units(at), 6 * tool_state.scale * lens.pixel[1]
    for mark in reversed(marks):
        if isinstance(mark, Bars) and mark.drag and -slack <= y - mark.base <= mark.drag.within[1] + slack:
            for item in np.flatnonzero(np.abs(mark.x - x) <= mark.width / 2).tolist():
                return Handle(tool_state, lens, at, mark, mark.drag, item)
    return None
