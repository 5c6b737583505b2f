"""Line charts of a run's progress, made of ordinary marks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.scene.frame import Axis, Key, Plot
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Bars, Colour, Labels, Mark, Paths, Points, Regions, Role
from mllab.text import Words, number, percent

LINEAR, LOG, SHARE = Axis(), Axis(log=True), Axis(percent=True)


@dataclass(frozen=True, eq=False)
class Curve:
    name: Words
    xy: Floats
    colour: int = Role.ACCENT
    dashed: bool = False


def chart(
    curves: Sequence[Curve], x_name: Words, x_end: float, title: Words = "", y: Axis = LINEAR, from_zero: bool = True
) -> Plot:
    """Curves from x = 0 to at least `x_end`, each ending in its latest value."""
    log, heights = y.log, np.concatenate([curve.xy[:, 1] for curve in curves])
    floor = np.min(heights, where=heights > 0, initial=1.0)  # zero has no place on a log axis, so it rests here
    marks: list[Mark] = []
    labels: list[Mark] = []
    drawn: list[Floats] = [np.empty((0, 2))]
    legend = []
    for i, curve in enumerate(curves):
        values = curve.xy[np.abs(curve.xy[:, 1]) < 1e150]
        if not len(values):
            continue
        xy = np.column_stack([values[:, 0], np.log10(np.maximum(values[:, 1], floor))]) if log else values
        few = len(xy) <= 14 and sum(len(c.xy) > 0 for c in curves) == 1
        shown = np.arange(len(xy))[::-1] if few else np.array([-1])  # the latest label has priority
        marks.append(Paths(key=f"curve{i}", lines=[xy], colour=curve.colour, width=2.4, dashed=curve.dashed))
        marks.append(Points(key=f"dots{i}", xy=xy[shown], colour=curve.colour, size=9, motion="cut"))
        text = [percent(v) if y.percent else number(v) for v in values[shown, 1]]
        labels.append(Labels(key=f"values{i}", xy=xy[shown], text=text, anchor="above", motion="cut"))
        drawn.append(xy)
        legend.append(Key(curve.name, curve.colour, "dashes" if curve.dashed else "line"))
    bounds = _bounds(np.concatenate(drawn), x_end, y, from_zero)
    return Plot(marks + labels, bounds, Axis(x_name, whole=True), y, legend if len(legend) > 1 else (), title)


def _bounds(xy: Floats, x_end: float, y: Axis, from_zero: bool) -> Bounds:
    x_end = max(x_end, xy[:, 0].max(initial=1.0))
    low, high = (xy[:, 1].min(), xy[:, 1].max()) if len(xy) else (0.0, 1.0)
    low, high = (
        ((min(low, 0.8), 1.0) if high > 0.6 else (0.0, max(high, 0.1)))
        if y.percent
        else (min(low, high - 1 if y.log else 0.0 if from_zero else low), high)
    )
    span = (high - low) or abs(high) or 1.0
    return Bounds(-0.04 * x_end, 1.05 * x_end, float(low - 0.08 * span), float(low + 1.4 * span))


def bars(names: Sequence[Words], heights: Floats, colours: Colour, y: Axis = LINEAR, title: Words = "") -> Plot:
    """Bars with their values above and their names below, as many as there is room for."""
    x, top, low = np.arange(len(heights), dtype=float), heights.max(initial=0), heights.min(initial=0)
    span = 1.0 if y.percent else float(top - low) or 1.0
    values = [percent(v) if y.percent else number(v) for v in heights.tolist()]
    marks = [
        Bars(key="bars", x=x, height=heights, colour=colours, width=0.62),
        Labels(key="names", xy=np.column_stack([x, low + 0 * x]), text=names, anchor="below", size=13.5, motion="cut"),
        Labels(key="values", xy=np.column_stack([x, np.maximum(heights, 0)]), text=values, anchor="above", size=13.5),
    ]
    bounds = Bounds(-0.6, max(len(x), 2) - 0.4, low - 0.36 * span, low + 1.4 * span)
    return Plot(marks if len(x) else [], bounds, None, replace(y, positive=low >= 0), title=title)


def histograms(values: Floats, colours: Ints, x_name: Words, span: tuple[float, float] | None = None) -> Plot:
    """One for each colour, laid over each other on the same bins."""
    low, high = span or Bounds.around(np.column_stack([values, values]), 0.02)[:2]
    edges, groups = np.linspace(low, high, 25), np.unique(colours)
    counts = np.array([np.histogram(values[colours == c].clip(low, high), edges)[0] for c in groups])
    outlines = [np.column_stack([edges.repeat(2), np.pad(row.repeat(2), 1)]) for row in counts]
    mark = Regions(key="histograms", polygons=outlines, colour=groups, fill=2.5, outline=1.8, motion="cut")
    bounds = Bounds(low, high, -0.05 * counts.max(), 1.6 * counts.max()).scaled(1.04, 1)
    return Plot([mark], bounds, Axis(x_name), Axis(whole=True, positive=True))
