"""Rectangles, the panel in which points slide to their ranks, and the joint histogram."""

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.lessons.measures.correlation.algorithm import Phase, State
from mllab.lessons.measures.correlation.findings import Findings
from mllab.scene.diagram import sign_colours
from mllab.scene.frame import Axis, Key, Plot
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Bars, Labels, Mark, Matrix, Paths, Points, Regions, Role, Segments
from mllab.text import number, tr
from mllab.text.numbers import fixed

MOST_RECTANGLES, MOST_POINTS, MOST_BARS = 120, 2000, 60
SQUARE = Bounds(-0.2, 1.08, -0.14, 1.08)
SIGNS = [Key("+", 0, "square"), Key("−", 1, "square")]


def spaced(n: int, most: int) -> Ints:
    """Some of n rows, evenly spread."""
    return np.linspace(0, n - 1, min(n, most)).astype(int)


def rectangles(xy: Floats, centre: Floats, strong: bool = False) -> Regions:
    xy = xy[spaced(len(xy), MOST_RECTANGLES)]
    boxes = [Bounds(centre[0], x, centre[1], y).corners() for x, y in xy.tolist()]
    fill = 2.2 if strong else min(1.2, 3.2 / np.sqrt(max(len(xy), 1)))
    colours = sign_colours((xy - centre).prod(axis=1))
    outline = 2.5 if strong else 1.0 if len(xy) <= 30 else 0
    return Regions(key="current" if strong else "areas", polygons=boxes, colour=colours, fill=fill, outline=outline)


def cross(centre: Floats, box: Bounds) -> Segments:
    start, end = [[centre[0], box.y0], [box.x0, centre[1]]], [[centre[0], box.y1], [box.x1, centre[1]]]
    return Segments(key="means", start=np.array(start), end=np.array(end), colour=Role.INK, dashed=True)


def in_square(values: Floats) -> Floats:
    """Each column from 0 to 1. Values and ranks share this frame, so that the points slide from one to the other."""
    return (values - values.min(axis=0)) / np.ptp(values, axis=0)


def slid(found: Findings, state: State) -> Floats:
    """The points, in the units of this step."""
    if state.method == "pearson":
        return found.offsets / (found.X.std(axis=0, ddof=1) if state.phase is Phase.PEARSON else 1)
    by_rank = [state.phase is not Phase.VALUES, state.phase in (Phase.RANK_Y, Phase.SPEARMAN)]
    return np.where(by_rank, found.ranks, found.X)


def sliding(found: Findings, state: State, digits: int) -> Plot:
    values = slid(found, state)
    xy = in_square(values)
    centre, rows = xy.mean(axis=0), spaced(found.n, MOST_POINTS)
    marks: list[Mark] = []
    if state.phase in (Phase.COVARIANCE, Phase.SPEARMAN):
        marks.append(rectangles(xy, centre))
    if state.phase is Phase.RECTANGLE:
        marks.append(rectangles(xy[[state.count - 1]], centre, strong=True))
    if state.method == "pearson" or state.phase is Phase.SPEARMAN:
        marks.append(cross(centre, Bounds(-0.04, 1.04, -0.04, 1.04)))
    if state.phase is Phase.PEARSON:
        slope = found.values["pearson"] * xy[:, 1].std() / xy[:, 0].std()
        line = np.array([[x, centre[1] + slope * (x - centre[0])] for x in (0, 1)])
        marks.append(Segments(key="line", start=line[:1], end=line[1:], colour=Role.ACCENT, width=3, motion="grow"))
    marks.append(Points(key="points", xy=xy[rows], colour=Role.MUTED, size=12 if found.n <= 200 else 6))
    if state.phase is Phase.RECTANGLE:
        point, (dx, dy) = xy[state.count - 1], found.offsets[state.count - 1]
        across, up = (point + centre) / 2
        marks += [
            Points(key="now", xy=point[None], shape="ring", size=22),
            Labels(
                key="dx",
                xy=np.array([[across, point[1]]]),
                text=[f"Δx = {number(dx)}"],
                size=15,
                bold=True,
                anchor="above" if dy > 0 else "below",
                motion="cut",
            ),
            Labels(
                key="dy",
                xy=np.array([[point[0], up]]),
                text=[f"Δy = {number(dy)}"],
                size=15,
                bold=True,
                anchor="right" if dx > 0 else "left",
                motion="cut",
            ),
        ]
    marks += _axes(values, digits)
    if found.n <= MOST_BARS:  # equal points hide each other
        places, counts = np.unique(xy, axis=0, return_counts=True)
        text = [f"×{count}" for count in counts[counts > 1]]
        marks.append(Labels(key="equal", xy=places[counts > 1], text=text, anchor="below", motion="fade"))
    titles = {
        Phase.PEARSON: tr("In standard deviations: the slope is r"),
        Phase.VALUES: tr("y against x"),
        Phase.RANK_X: tr("y against the rank of x"),
        **dict.fromkeys((Phase.RANK_Y, Phase.SPEARMAN), tr("Rank against rank")),
    }
    return Plot(marks, SQUARE, title=titles.get(state.phase, ""))


def _axes(values: Floats, digits: int) -> list[Mark]:
    """The two axes of the square, with the least and greatest value on each."""
    at, side = np.array([0.0, 1.0]), np.full(2, -0.05)
    x, y = ([number(column.min(), digits), number(column.max(), digits)] for column in values.T)
    return [
        Paths(key="axes", lines=[np.array([[-0.05, 1.04], [-0.05, -0.05], [1.04, -0.05]])], colour=Role.NONE),
        Labels(key="x", xy=np.column_stack([at, side]), text=x, anchor="below", colour=Role.MUTED, motion="cut"),
        Labels(key="y", xy=np.column_stack([side, at]), text=y, anchor="left", colour=Role.MUTED, motion="cut"),
    ]


def outline(box: Bounds) -> Segments:
    return Segments(key="cell", start=box.corners(), end=np.roll(box.corners(), 1, 0), colour=Role.INK, width=3)


def histogram(found: Findings, state: State) -> Plot:
    """The grid as it lies on the plane, with the totals of its rows and columns."""
    bins, summing = found.bins, state.phase in (Phase.TERMS, Phase.INFORMATION)
    values = found.terms if summing else found.expected if state.phase is Phase.INDEPENDENT else found.counts
    known = np.arange(bins)[:, None] < (state.count if summing else bins)
    grid = np.full((bins + 1, bins + 1), np.nan)
    grid[:bins, :bins] = np.where(known & ((found.counts > 0) | (state.phase is Phase.INDEPENDENT)), values, np.nan)
    grid[:bins, bins] = np.where(known[:, 0], values.sum(axis=1), np.nan)
    grid[bins] = [*values.sum(axis=0), values.sum()] if not summing else [*[np.nan] * bins, state.total]
    grid = grid.T[::-1]  # the first row is now the margin on top
    places = 2 if summing else 1 if bins < 9 else 0
    cells = [["" if np.isnan(v) else fixed(v, places) for v in row] for row in grid.tolist()]
    top = np.abs(found.terms).max() if summing else found.counts.max()
    colours, strength = np.where(grid < 0, 1, 0), 2.2 * np.minimum(np.nan_to_num(np.abs(grid)) / (top or 1), 1)
    colours[0], colours[:, -1], strength[0], strength[:, -1] = Role.NONE, Role.NONE, 0.7, 0.7
    share = min(0.6, 1.45 / max(len(cell) for row in cells for cell in row))
    marks: list[Mark] = [
        Matrix(
            key="cells",
            cells=cells,
            edges=range(bins + 2),
            top=bins + 1,
            colour=colours,
            strength=strength,
            size=19,
            text_share=share,
        )
    ]
    titles = {
        Phase.HISTOGRAM: tr("Counts, with totals in grey"),
        Phase.INDEPENDENT: tr("Counts to expect by independence"),
    }
    bounds = Bounds(0, bins + 1, 0, bins + 1).scaled(1.07, 1.07)
    return Plot(marks, bounds, title=titles.get(state.phase, tr("Each cell's term, in bits")))


def terms(found: Findings, state: State) -> Plot:
    """What is being summed, from left to right as on the plane."""
    if state.method == "information":
        heights, title = found.terms.sum(axis=1), tr("Bits from each column")
        added = heights * (np.arange(found.bins) < state.count)
    else:
        order = np.argsort(found.X[:, 0], kind="stable")
        each = (found.rank_areas if state.method == "spearman" else found.areas)[order]
        starts = np.linspace(0, found.n, min(found.n, MOST_BARS), endpoint=False).round().astype(int)
        heights, added = np.add.reduceat(each, starts), np.add.reduceat(each * (order < state.count), starts)
        title = tr("Signed areas, from left to right") if found.n <= MOST_BARS else tr("Signed areas, summed in strips")
    low, high = min(heights.min(), added.min(), 0), max(heights.max(), added.max(), 0)
    pad = 0.08 * (high - low) or 1
    bars = Bars(key="terms", x=np.arange(len(added), dtype=float), height=added, colour=sign_colours(added))
    return Plot([bars], Bounds(-0.7, len(added) - 0.3, low - pad, high + pad), None, Axis(), title=title)
