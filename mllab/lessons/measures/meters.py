"""Named values as bars that lie on their sides, so that long names fit."""

from collections.abc import Sequence

import numpy as np

from mllab.arrays import Floats
from mllab.lessons.measures.wording import shown
from mllab.scene.frame import Plot
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Labels, Role, Segments
from mllab.text import Words


def meters(
    names: Sequence[Words],
    values: Sequence[float | None],
    colours: Sequence[int],
    top: float | Floats = 0,
    title: Words = "",
) -> Plot:
    """A bar of `top`, or else the longest, fills its track; or each has its own top. Signs are not drawn.

    A value of None is still to be worked out, and leaves its track empty.
    """
    texts = ["" if value is None else shown(value) for value in values]
    sizes = np.abs(np.array(values, float))
    if not isinstance(top, np.ndarray):
        top = max(top, np.max(sizes, where=np.isfinite(sizes), initial=0)) or 1
    y, lengths = -np.arange(len(names), dtype=float), np.nan_to_num(sizes / top, posinf=1)

    def at(x: float | Floats) -> Floats:
        return np.column_stack([x + 0 * y, y])

    fill = np.where(np.isinf(sizes), Role.WARNING, colours)
    ends = np.where(lengths > 0, lengths, np.nan)
    marks = [
        Segments(key="tracks", start=at(0), end=at(1), colour=Role.FAINT, opacity=0.35, width=13),
        Segments(key="meters", start=at(0), end=at(ends), colour=fill, width=13),
        Labels(key="names", xy=at(-0.03), text=names, anchor="left", size=15, motion="cut"),
        Labels(key="values", xy=at(1.03), text=texts, anchor="right", size=15, bold=True, motion="cut"),
    ]
    return Plot(marks, Bounds(-1.1, 1.62, 0.3 - len(names), 0.6), title=title)
