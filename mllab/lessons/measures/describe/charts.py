"""One attribute's histogram and empirical CDF."""

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.lessons.measures.describe.algorithm import QUARTERS, Phase, State, histogram, sturges, summary
from mllab.lessons.measures.describe.attributes import Attribute
from mllab.scene.charts import SHARE
from mllab.scene.frame import Axis, Plot
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Bars, Labels, Mark, Paths, Points, Role, Rule
from mllab.text import Words, number, tr

MOST_CATEGORIES, MOST_STEPS = 40, 600  # that are drawn


class Distribution:
    def __init__(self, of: Attribute, bins: int) -> None:
        self.of, self.n = of, len(of.ordered)
        self.summary = summary(of.ordered, of.scale)
        if of.categories is None:
            self.edges, self.counts = histogram(of.ordered, bins or sturges(self.n))
        else:
            self.counts = np.bincount(of.ordered.astype(int))
            self.edges = np.arange(len(self.counts) + 1) - 0.5

    def bin_name(self, k: int) -> str:
        if self.of.categories is not None:
            return self.of.categories[k]
        low, high = (self.of.text(edge) for edge in self.edges[k : k + 2])
        return f"[{low}, {high}{']' if k == len(self.counts) - 1 else ')'}"

    def inside(self, first: int, last: int) -> Ints:
        """The rows in the bins from `first` up to, but not including, `last`."""
        return self.of.order[self.counts[:first].sum() : self.counts[:last].sum()]

    def _frame(self, marks: list[Mark], top: float, y: Axis, title: Words, end: int | None = None) -> Plot:
        low, high = float(self.edges[0]), float(self.edges[:end][-1])
        bounds = Bounds(
            low - 0.05 * (high - low), high + 0.09 * (high - low), -0.03 * top, (1.08 if y.percent else 1.36) * top
        )
        if self.of.categories is None:
            return Plot(marks, bounds, Axis(), y, title=title)
        names = self.of.categories[:MOST_CATEGORIES]
        xy = np.column_stack([np.arange(len(names)), np.zeros(len(names))])
        labels = Labels(key="names", xy=xy, text=names, anchor="below", size=15, motion="cut")
        return Plot([*marks, labels], bounds._replace(y0=-0.17 * top), None, y, title=title)

    def histogram(self, state: State, before: State) -> Plot:
        of, numeric = self.of, self.of.categories is None
        shown = len(self.counts) if numeric else min(len(self.counts), MOST_CATEGORIES)
        counts, k = self.counts[:shown] * 1.0, np.arange(shown)
        x, width = ((self.edges[:-1] + self.edges[1:]) / 2)[:shown], float(self.edges[1] - self.edges[0])
        width *= 0.96 if numeric else 0.7
        heights, filled = np.where(k < state.bins, counts, 0), k[: state.bins]
        marks: list[Mark] = [
            Bars(
                key="bars", x=x, height=heights, width=width, colour=np.where(k >= before.bins, Role.ACCENT, Role.NONE)
            ),
        ]
        if state.phase is Phase.SUMMARY and numeric:
            marks.append(Rule(key="mean", at=self.summary["mean"], vertical=True, colour=Role.WARNING, text=tr("mean")))
        if shown <= 20:
            text = [number(int(count)) for count in counts[filled]]
            marks.append(
                Labels(
                    key="counts",
                    xy=np.column_stack([x, heights])[filled],
                    text=text,
                    anchor="above",
                    size=15,
                    motion="fade",
                )
            )
        title = tr("Histogram of {name}", name=of.name) if numeric else tr("Counts of {name}", name=of.name)
        if shown < len(self.counts):
            title = tr("The first {shown} of {count} values", shown=shown, count=len(self.counts))
        return self._frame(marks, float(counts.max()), Axis(whole=True), title, shown + 1)

    def ecdf(self, state: State, before: State) -> Plot:
        if self.of.scale == "nominal":
            return remark(tr("Names have no order, so no CDF."))
        ordered, n, k = self.of.ordered, self.n, state.points
        marks: list[Mark] = [Paths(key="stairs", lines=[self._stairs(0, k)], width=2.6)]
        if state.phase is Phase.ECDF:
            at = np.array([[ordered[k - 1], k / n]])
            rise = self._stairs(before.points, k)[1 : -1 if k == n else None]
            marks += [
                Paths(key="rise", lines=[rise], colour=Role.ACCENT, width=4.5),
                Points(key="now", xy=at, colour=Role.ACCENT, size=13),
                Labels(key="share", xy=at, text=[f"{k}/{n}"], colour=Role.ACCENT, size=16, bold=True, anchor="above"),
            ]
        if state.phase is Phase.SUMMARY:
            corners = np.column_stack([[self.summary[name] for name in ("q1", "median", "q3")], QUARTERS])
            lines = [np.array([[self.edges[0], share], [x, share], [x, 0]]) for x, share in corners]
            text = [self.of.text(x) for x in corners[:, 0]]
            marks += [
                Paths(key="quartiles", lines=lines, colour=Role.ACCENT, width=1.8, dashed=True),
                Labels(key="readings", xy=corners, text=text, colour=Role.ACCENT, size=15, boxed=True, anchor="right"),
            ]
        return self._frame(marks, 1.0, SHARE, "")

    def _stairs(self, first: int, last: int) -> Floats:
        """The CDF's path over these of the sorted values. A long one takes several values a step."""
        ordered = self.of.ordered
        counts = np.linspace(first, last, min(last - first, MOST_STEPS) + 1).round().astype(int)
        spare = 0.04 * (self.edges[-1] - self.edges[0])
        x = [self.edges[0] - spare, *ordered[counts[1:] - 1].repeat(2), self.edges[-1] + spare]
        path = np.column_stack([x, counts.repeat(2) / self.n])
        return path if last == self.n else path[:-1]


def remark(text: Words) -> Plot:
    """Words in place of a picture that cannot be drawn."""
    label = Labels(key="remark", xy=np.zeros((1, 2)), text=[text], colour=Role.MUTED, size=15)
    return Plot([label], Bounds(-1, 1, -1, 1), drawable=False)
