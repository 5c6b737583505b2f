"""Editing a lesson's input in its picture: painting a world, and linking the nodes of a graph."""

import numpy as np

from mllab.app.canvas.gestures import Gesture, ToolState
from mllab.arrays import Floats
from mllab.lessonkit.structures import Graph, World
from mllab.plots.surface import Lens
from mllab.scene.frame import Painting, Wiring
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Mark, Role, Segments


def edit_at(tool_state: ToolState, lens: Lens, at: Floats, editing: Painting | Wiring | None) -> Gesture | None:
    if isinstance(editing, Painting) and _holds(editing.area, lens.to_units(at)):
        return Paint(tool_state, lens, at, editing)
    if isinstance(editing, Wiring) and (node := _node_at(editing, lens.to_units(at))):
        return Wire(tool_state, lens, at, editing, node)
    return None


def _holds(box: Bounds, xy: Floats) -> bool:
    return bool(box.x0 <= xy[0] < box.x1 and box.y0 < xy[1] <= box.y1)


def _node_at(wiring: Wiring, xy: Floats) -> str | None:
    return next((name for name, box in wiring.nodes if _holds(box, xy)), None)


class Paint(Gesture):
    def __init__(self, tool_state: ToolState, lens: Lens, at: Floats, painting: Painting) -> None:
        super().__init__(tool_state, lens, at)
        self._painting = painting

    def drag(self, at: Floats) -> None:
        document, name, area = self.tool_state.document, self._painting.parameter, self._painting.area
        world, value = document.experiment.about.parameter(name), document.experiment.values[name]
        assert isinstance(world, World)
        for xy in self.lens.to_units(np.linspace(self.last, at, 30)):  # a quick stroke skips no cell
            if _holds(area, xy):
                row, column = (
                    (area.y1 - xy[1]) / area.height * len(value),
                    (xy[0] - area.x0) / area.width * len(value[0]),
                )
                value = world.painted(value, int(row), int(column), self._painting.tile)
        self.last = at
        document.set_values({name: value}, self)


class Wire(Gesture):
    """It does nothing unless it leaves its node, so a click stays a click."""

    def __init__(self, tool_state: ToolState, lens: Lens, at: Floats, wiring: Wiring, start: str) -> None:
        super().__init__(tool_state, lens, at)
        self._wiring, self._start, self._left = wiring, start, False

    def drag(self, at: Floats) -> None:
        self.last = at
        self._left |= _node_at(self._wiring, self.lens.to_units(at)) != self._start

    def marks(self) -> list[Mark]:
        start, end = (self.lens.to_units(at[None]) for at in (self.origin, self.last))
        return [Segments(key="wire", start=start, end=end, colour=Role.ACCENT, width=3, arrow=True)] * self._left

    def release(self) -> None:
        if self._left and self.lens.sees(self.last[None], 0)[0]:
            document, name = self.tool_state.document, self._wiring.parameter
            graph, end = (
                document.experiment.about.parameter(name),
                _node_at(self._wiring, self.lens.to_units(self.last)),
            )
            assert isinstance(graph, Graph)
            document.set_values({name: graph.linked(document.experiment.values[name], self._start, end)}, self)
