"""The two lower panels: the covariance, and the variance by column, direction or axis."""

from dataclasses import replace

import numpy as np

from mllab.arrays import Floats
from mllab.lessonkit.job import Job
from mllab.lessons.measures.pca.about import Settings
from mllab.lessons.measures.pca.algorithm import Phase, State, variance_along
from mllab.scene.charts import bars
from mllab.scene.diagram import Box, Diagram
from mllab.scene.frame import Axis, Plot
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Labels, Paths, Points, Role
from mllab.text import Words, number, tr

AXES, TRIAL = (6, 3, 7, 8), Role.ACCENT  # colours
TURNED = (Phase.ROTATE, Phase.PROJECT, Phase.RECONSTRUCT, Phase.DONE)  # the phases in the new coordinates


def covariance_matrix(state: State, job: Job, settings: Settings) -> Diagram:
    d, turned = min(len(state.mean), 8), state.phase in TURNED
    names = [f"PC{j + 1}" for j in range(d)] if turned else [name[:14] for name in job.names[:d]]
    S = np.diag(state.variances[:d]) if turned else state.covariance[:d, :d]
    title: Words = tr("Covariance on the new axes") if turned else ""
    if state.phase in TURNED[1:]:
        S = (np.sign(S) if settings.whiten else S) * (np.arange(d) < settings.k)
    if d < len(state.mean):
        title = tr("Covariance: the first {d} columns", d=d)
    picture = Diagram(360, 180, title)
    known = np.full(S.shape, state.phase not in (Phase.DATA, Phase.CENTRE))
    least = np.min(np.diag(S), where=np.diag(S) > 0, initial=S.max())
    places = int(np.clip(1 + (d < 4) - np.floor(np.log10(least or 1)), 0, 300))  # so that no variance reads as 0
    box = picture.numbers(Box(115, 10, min(235, 85 * d), min(160, 62 * d)), S, "S", places, known=known)
    picture.spot("S", box)
    picture.texts([box.row(j).at(0) for j in range(d)], names, 14, Role.MUTED, anchor="left")
    return picture


def variance_chart(state: State, job: Job, k: int, trial: Floats) -> Plot:
    variances = state.variances[: min(state.found, 10)]
    if state.phase is not Phase.TRY and not (state.phase is Phase.AXIS and len(state.mean) == 2):
        if not state.found:
            own = np.diag(state.covariance)[:10]
            chart = bars([name[:14] for name in job.names[:10]], own, Role.NONE, title=tr("Variance of each column"))
            names = [mark for mark in chart.marks if mark.key == "names"]
            return chart if state.phase is Phase.COVARIANCE else replace(chart, marks=names)
        lit = np.arange(len(variances)) < (k if state.phase in TURNED[1:] else state.found)
        colours = np.where(lit, np.resize(AXES, len(variances)), Role.FAINT)
        return bars(
            [f"PC{j + 1}" for j in range(len(variances))], variances, colours, title=tr("Variance along each axis")
        )
    return _by_direction(state, trial, job.projection.axes)


def _by_direction(state: State, trial: Floats, flat: Floats) -> Plot:
    S, degrees = flat.T @ state.covariance @ flat, np.linspace(0, 180, 91)
    curve = np.array(
        [
            (a, variance_along(np.array([np.cos(t), np.sin(t)]), S))
            for a, t in zip(degrees, np.radians(degrees), strict=True)
        ]
    )
    ways = trial[None] @ flat if state.phase is Phase.TRY else state.axes[: state.found]
    xy = np.array([(np.degrees(np.arctan2(u[1], u[0])) % 180, variance_along(u, S)) for u in ways])
    colour = TRIAL if state.phase is Phase.TRY else np.array(AXES[: state.found])
    marks = [
        Paths(key="curve", lines=[curve], colour=Role.MUTED, width=2.4),
        Points(key="tried", xy=xy, colour=colour, size=16, outlined=True),
        Labels(key="tried values", xy=xy, text=[number(v) for v in xy[:, 1]], anchor="above"),
    ]
    top = float(curve[:, 1].max()) or 1.0
    return Plot(
        marks,
        Bounds(-6, 186, -0.08 * top, 1.35 * top),
        Axis(tr("degrees")),
        Axis(positive=True),
        title=tr("Variance in each direction"),
    )
