"""The score of every candidate split at a node."""

from collections.abc import Mapping, Sequence

import numpy as np

from mllab.arrays import Floats
from mllab.lessons.classification.trees.wording import Wording
from mllab.maths.trees.growth import Candidate
from mllab.maths.trees.tests import Intervals, Test
from mllab.scene.charts import bars
from mllab.scene.frame import Axis, Key, Plot
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Labels, Mark, Paths, Points, Role
from mllab.text import Words, tr

MOST_BARS = 8


def candidates(words: Wording, ranked: Sequence[Candidate], name: Words) -> Plot:
    best = ranked[0]
    shown = ranked[:MOST_BARS]
    colours = np.array([Role.ACCENT if c is best else Role.NONE if c.eligible else Role.FAINT for c in shown])
    names = [_short(words.subject(c.test), 96 // max(len(shown), 4)) for c in shown]
    title = tr("{score} of each attribute's best test", score=name)
    return bars(names, np.array([c.score for c in shown]), colours, title=title)


def thresholds(words: Wording, best: Test, curves: Mapping[int, Floats], name: Words) -> Plot:
    """Attributes have different units, so each runs from its lowest threshold at the left to its highest."""
    assert isinstance(best, Intervals)
    marks: list[Mark] = []
    legend = []
    top = max(float(curve[:, 1].max()) for curve in curves.values()) or 1.0
    for attribute, curve in curves.items():
        span = np.ptp(curve[:, 0])
        xy = np.column_stack([(curve[:, 0] - curve[0, 0]) / span if span else [0.5], curve[:, 1]])
        won = attribute == best.attribute
        colour, thinned = Role.ACCENT if won else Role.NONE, xy[:: 1 + len(xy) // 700]
        marks.append(Paths(key=f"curve{attribute}", lines=[thinned], colour=colour, width=2.2))
        if len(xy) <= 60:
            marks.append(Points(key=f"cuts{attribute}", xy=xy, colour=colour, size=7, motion="cut"))
        if won:
            peak = xy[[np.abs(curve[:, 0] - best.thresholds[0]).argmin()]]
            label = Labels(
                key="best", xy=peak, text=[words.question(best)], anchor="above", colour=colour, bold=True, motion="cut"
            )
            marks += [Points(key="peak", xy=peak, colour=colour, size=13, motion="cut"), label]
        legend.append(Key(words.names[attribute], colour, "line"))
    title = tr("{score} of every threshold, from low to high", score=name)
    return Plot(marks, Bounds(-0.03, 1.03, -0.06 * top, 1.45 * top), None, Axis(positive=True), legend, title)


def _short(name: str, most: int) -> str:
    return name if len(name) <= most else name[: most - 1] + "…"
