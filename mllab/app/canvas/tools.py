"""The tools on the toolbar."""

from dataclasses import dataclass

from mllab.app.canvas import gestures
from mllab.text import Text, tr


@dataclass(frozen=True)
class Tool:
    title: Text
    key: str
    help: Text
    gesture: type[gestures.Gesture] | None  # None: dragging pans
    brush: bool = False


TOOLS = {
    "move": Tool(
        tr("Move"), "V", tr("Drag a point or a handle, or drag a box to select. The right button pans."), gestures.Move
    ),
    "point": Tool(tr("Point"), "D", tr("Click to add one point."), gestures.Dot),
    "spray": Tool(tr("Spray"), "S", tr("Hold the button to spray a cloud of points."), gestures.Spray, brush=True),
    "line": Tool(tr("Line"), "L", tr("Drag to lay points along a straight line."), gestures.Line),
    "curve": Tool(tr("Curve"), "C", tr("Draw a stroke to lay points along it."), gestures.Curve),
    "erase": Tool(tr("Erase"), "E", tr("Rub points out."), gestures.Erase, brush=True),
    "relabel": Tool(tr("Relabel"), "R", tr("Brush points into the chosen class."), gestures.Relabel, brush=True),
    "probe": Tool(tr("Probe"), "P", tr("Point anywhere to see the model's answer there, and why."), None),
}
