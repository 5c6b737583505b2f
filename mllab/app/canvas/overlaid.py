"""The viewer with what the hand adds to the picture: the selection, the brush, the probe and lit marks."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from mllab.app.appearance import Appearance
from mllab.app.canvas import overlays
from mllab.app.canvas.gestures import Gesture, ToolState
from mllab.app.canvas.tools import TOOLS
from mllab.app.canvas.viewer import Viewer
from mllab.documents.experiment import Experiment
from mllab.plots.surface import Lens
from mllab.scene.frame import PLANE, Probe
from mllab.scene.marks import Mark
from mllab.workers.protocol import Answer


class Overlaid(Viewer):
    def __init__(self, tool_state: ToolState, experiment: Experiment, appearance: Appearance) -> None:
        super().__init__(experiment, appearance)
        self.tool_state = tool_state
        self.probe: Probe | None = None
        self._gesture: Gesture | None = None
        self._passed: Qt.MouseButton | None = None  # the button whose press went on to the scene
        self._cursor: QPointF | None = None
        self.lit: frozenset[int] = frozenset()
        self._by_keys = False

    def show_answer(self, answer: Answer) -> None:
        asking = self.stage.asked  # a probe would give the answer away
        if self._cursor is not None and not self._gesture and not asking and answer.probe is not self.probe:
            self.probe = answer.probe
            self.update()

    def light(self, ties: frozenset[int]) -> None:
        if ties != self.lit:
            self.lit = ties
            self.update()

    @property
    def _handled(self) -> bool:
        return bool(self._gesture or self._passed)

    def _overlays(self, key: str) -> list[tuple[Lens, Sequence[Mark]]]:
        stage, found = self.stage, list[tuple[Lens | None, Sequence[Mark]]]()
        if key == PLANE:
            found.append((stage.data_lens(), overlays.selection_marks(self.tool_state)))
        if self._gesture and key == (stage.panel_at(QPointF(*self._gesture.origin)) or PLANE):
            found.append((self._gesture.lens, self._gesture.marks()))
        if self.probe and self._cursor is not None and not (key == PLANE and self._quiet(self._cursor)):
            found.append((stage.lens(key), self.probe.marks.get(key, ())))
        found += [
            (stage.lens(key), tie.marks) for i, tie in enumerate(stage.ties) if i in self.lit and tie.panel == key
        ]
        return [(lens, marks) for lens, marks in found if lens and marks]

    def _quiet(self, cursor: QPointF) -> bool:
        """With the Move tool, pointing at the plane only lights up the linked panels."""
        return self.stage.panel_at(cursor) == PLANE and self.tool_state.tool != "probe"

    @property
    def reading(self) -> list[str]:
        """What stands beside the cursor: the lesson's answer, and the coordinates."""
        stage, style, at = self.stage, self._appearance.style, self._cursor
        if at is None or self._quiet(at) or self._gesture or self._passed or not (key := stage.panel_at(at)):
            return []
        lines = [style.say(line) for line in self.probe.text] if self.probe else []
        place = overlays.coordinates(style, stage.plot(key), stage.lens(key), at)
        return [*lines, place] if place and self.tool_state.tool == "probe" else lines

    def drawForeground(self, painter: QPainter, rect: Any) -> None:
        stage, style, tool_state = self.stage, self._appearance.style, self.tool_state
        if self._cursor is not None:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            brush = stage.panel_at(self._cursor) == PLANE and TOOLS[tool_state.tool].brush
            overlays.paint_cursor(painter, style, self._cursor, tool_state.radius if brush else 0, self._by_keys)
            if lines := self.reading:
                overlays.paint_answer(painter, style, lines, self._cursor, QRectF(self.rect()))
