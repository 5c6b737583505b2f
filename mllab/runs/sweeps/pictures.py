"""A sweep's chart: curves for one parameter, a heat map for two, and bars for the endings of many seeds."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mllab.arrays import Floats
from mllab.documents.sweep import PICTURES, Varied
from mllab.lessonkit.endings import ENDINGS
from mllab.lessonkit.parameters import Number
from mllab.runs.sweeps.outcomes import Outcome
from mllab.runs.sweeps.scores import Scores
from mllab.scene.charts import bars
from mllab.scene.frame import NO_PLOT, Axis, Key, Link, Plot
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Labels, Mark, Paths, Points, Regions, Role, Rule, Segments, shade
from mllab.text import Words, dotted, tr, trn

COLOURS = {"cv": 2, "validation": 2, "test": Role.WARNING}
MOST_DOTS, MOST_NUMBERS, MOST_BARS = 600, 400, 40


def chart(scores: Scores) -> Plot:
    return (_endings, _curves, _heat_map)[len(scores.sweep.vary)](scores)


def _link(area: Bounds, outcome: Outcome) -> Link:
    return Link(area, outcome.values, outcome.seed)


def _places(scores: Scores, varied: Varied) -> tuple[Floats, Axis | None]:
    """Numbers stand on an axis; choices, and numbers with a word among them, side by side."""
    parameter = scores.about.parameter(varied.name)
    if not isinstance(parameter, Number) or (parameter.word and 0 in varied.values) or len(varied.values) < 2:
        return np.arange(len(varied.values), dtype=float), None
    x = np.array(varied.values, float)
    log = bool(x.min() > 0 and x.max() > 30 * x.min() and np.median(x) < x.mean() / 2)
    return np.log10(x) if log else x, Axis(parameter.label, log=log, whole=not log and bool((x % 1 == 0).all()))


def _curves(scores: Scores) -> Plot:
    (varied,), seeds = scores.sweep.vary, scores.sweep.seeds
    x, axis = _places(scores, varied)
    order, marks, legend = np.argsort(x), list[Mark](), list[Key]()
    every = np.concatenate([np.empty(0), *(scores.table(name).ravel() for name in scores.parts)])
    every = every[np.isfinite(every)] if np.isfinite(every).any() else np.array([0.0, 1.0])
    log = bool(not scores.is_share and every.min() > 0 and every.max() > 300 * every.min())
    height = np.log10 if log else np.asarray
    for name, part in scores.parts.items():
        colour, dashed = COLOURS.get(name.split("_")[0], Role.ACCENT), name.startswith("test_")
        marks += _curve(
            name, x[order], height(scores.table(name)[order]), height(scores.means(name)[order]), colour, dashed, axis
        )
        legend.append(Key(part, colour, "dashes" if dashed else "line"))
    low, high = height(np.array([every.min(), every.max()])).tolist()
    span, gap = (high - low) or abs(high) or 1.0, np.diff(x[order]).mean() if len(x) > 1 else 1.0
    bounds = Bounds(x.min() - gap / 2, x.max() + gap / 2, low - (0.1 if axis else 0.22) * span, high + 0.16 * span)
    if scores.parts:
        means = scores.means(scores.main)
        known = np.flatnonzero(np.isfinite(means))[:MOST_NUMBERS]
        text = [scores.written(value) for value in means[known]]
        xy = np.column_stack([x, height(means)])[known]
        marks.append(Labels(key="means", xy=xy, text=text, anchor="above", motion="cut"))
    if axis is None:
        xy = np.column_stack([x, np.full(len(x), low - 0.1 * span)])
        names = [scores.value(varied.name, value) for value in varied.values]
        marks.append(Labels(key="names", xy=xy, text=names, anchor="below", size=15, motion="cut"))
    if scores.best is not None:
        marks.insert(0, Rule(key="best", at=x[scores.best], vertical=True, colour=2, text=tr("best"), motion="cut"))
    edges = np.concatenate([[bounds.x0], (x[order][1:] + x[order][:-1]) / 2, [bounds.x1]])
    links = [
        _link(Bounds(edges[i], edges[i + 1], bounds.y0, bounds.y1), scores.outcomes[cell * seeds])
        for i, cell in enumerate(order.tolist())
        if cell * seeds < len(scores.outcomes)
    ]
    y = Axis(log=log, percent=scores.is_share)
    return Plot(
        marks,
        bounds,
        axis,
        y,
        legend if len(legend) > 1 else (),
        scores.main_label if len(legend) < 2 else scores.label,
        links=links,
    )


def _curve(
    name: str, x: Floats, table: Floats, means: Floats, colour: int, dashed: bool, axis: Axis | None
) -> list[Mark]:
    """The mean over the seeds, and their spread."""
    known = np.isfinite(means)
    x, table, xy = x[known], table[known], np.column_stack([x, means])[known]
    low, high = (np.column_stack([x, end.reduce(table, axis=1)]) for end in (np.fmin, np.fmax))
    marks: list[Mark] = []
    if table.shape[1] > 1 and len(x):
        band = Regions(key=f"{name} spread", polygons=[np.vstack([low, high[::-1]])], colour=colour, motion="cut")
        whiskers = Segments(key=f"{name} spread", start=low, end=high, colour=colour, width=3, motion="cut")
        dots = np.column_stack([np.repeat(x, table.shape[1]), table.ravel()])[np.isfinite(table.ravel())]
        marks += [band if axis else whiskers]
        marks += [Points(key=f"{name} seeds", xy=dots, colour=colour, size=6, opacity=0.45, motion="cut")] * (
            len(dots) <= MOST_DOTS
        )
    marks += [Paths(key=name, lines=[xy], colour=colour, width=2.6, dashed=dashed)] * bool(axis and len(x))
    return [*marks, Points(key=f"{name} means", xy=xy, colour=colour, size=10 if len(x) < 60 else 4, motion="cut")]


def _heat_map(scores: Scores) -> Plot:
    across, up = scores.sweep.vary
    width, height, means = len(across.values), len(up.values), scores.means(scores.main)
    done = len(scores.outcomes) // scores.sweep.seeds
    boxes = [Bounds(i, i + 1, j, j + 1) for i in range(width) for j in range(height)][:done]
    middles, known = np.array([[b.x0 + 0.5, b.y0 + 0.5] for b in boxes]).reshape(-1, 2), np.isfinite(means[:done])
    low, high = (end.reduce(means) for end in (np.fmin, np.fmax))
    colours = np.where(known, shade(np.nan_to_num((means[:done] - low) / ((high - low) or 1))), Role.FAINT)
    marks: list[Mark] = [
        Regions(key="cells", polygons=[b.corners() for b in boxes], colour=colours, fill=4.2, motion="cut")
    ]
    if len(means) <= MOST_NUMBERS:
        marks.append(Labels(key="means", xy=middles, text=[scores.written(v) for v in means[:done]], motion="cut"))
    if scores.best is not None:
        marks.append(Regions(key="best", polygons=[boxes[scores.best].corners()], fill=0, outline=4, motion="cut"))
    for varied, axis in ((across, 0), (up, 1)):
        xy, names = np.zeros((len(varied.values), 2)), [scores.value(varied.name, value) for value in varied.values]
        xy[:, axis] = np.arange(len(names)) + 0.5
        marks.append(
            Labels(
                key=varied.name + " names",
                xy=xy,
                text=names,
                anchor="left" if axis else "below",
                colour=Role.MUTED,
                motion="cut",
            )
        )
    labels = [scores.about.parameter(varied.name).label for varied in (across, up)]
    titles = np.array([[width / 2, -0.1 * height], [-0.13 * width, 1.045 * height]])
    marks.append(Labels(key="titles", xy=titles[:1], text=labels[:1], bold=True, colour=Role.MUTED))
    marks.append(Labels(key="title up", xy=titles[1:], text=labels[1:], bold=True, colour=Role.MUTED, anchor="right"))
    legend = [
        Key(scores.written(low + share * (high - low)), int(shade(np.array(share))), "square") for share in (0, 0.5, 1)
    ]
    links = [_link(box, scores.outcomes[i * scores.sweep.seeds]) for i, box in enumerate(boxes)]
    bounds = Bounds(-0.14 * width, 1.02 * width, -0.14 * height, 1.09 * height)
    return Plot(marks, bounds, legend=legend if known.any() else (), title=scores.main_label, links=links)


def ending_name(scores: Scores, group: Sequence[Outcome]) -> Words:
    score = scores.written(group[0].metrics.get(scores.main, np.nan))
    mixed = len({each.ending for each in scores.outcomes}) > 1
    return dotted(score, ENDINGS[group[0].ending]) if mixed else score


def _endings(scores: Scores) -> Plot:
    groups = _commonest(scores, MOST_BARS)
    counts = np.array([len(group) for group in groups], float)
    title = tr("How many seeds end at each value of {score}", score=scores.main_label)
    plot = bars([ending_name(scores, group) for group in groups], counts, Role.ACCENT, Axis(whole=True), title)
    b = plot.bounds
    return replace(plot, links=[_link(Bounds(i - 0.5, i + 0.5, b.y0, b.y1), g[0]) for i, g in enumerate(groups)])


def _commonest(scores: Scores, most: int) -> list[list[Outcome]]:
    kept = sorted(range(len(scores.endings)), key=lambda i: -len(scores.endings[i]))[:most]
    return [scores.endings[i] for i in sorted(kept)]


def small_pictures(scores: Scores) -> dict[str, Plot]:
    shown: list[tuple[Outcome, Words]] = []
    if scores.sweep.vary:
        pictured = (each for each in scores.outcomes if each.picture)
        shown = [(each, dotted(*(scores.value(*pair) for pair in each.values.items()))) for each in pictured]
    for group in () if scores.sweep.vary else _commonest(scores, len(PICTURES)):
        count = trn("{n} seed", "{n} seeds", len(group))
        shown += [(each, dotted(ending_name(scores, group), count)) for each in group if each.picture][:1]
    plots = dict.fromkeys(PICTURES, NO_PLOT)
    for key, (outcome, title) in zip(PICTURES, shown, strict=False):
        if plot := outcome.picture:
            plots[key] = replace(plot, title=title, links=[_link(plot.bounds.scaled(50, 50), outcome)])
    return plots
