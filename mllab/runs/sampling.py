"""Turns a lesson's fields into rasters and contour lines for the part of the plane on screen."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import cast

import numpy as np
from contourpy import contour_generator

from mllab.arrays import Floats
from mllab.scene.frame import Panel, Plot, View
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Contours, Field, Paths, Raster

FINE, COARSE, BAND = 60_000, 8_000, 13_000  # cells
GAP = np.full((1, 2), np.nan)


class Sampler:
    def __init__(self, panels: Sequence[Panel], between_bands: Callable[[], None]) -> None:
        """A fine grid can take a second, so it is sampled in bands. `between_bands` may raise to give it up."""
        self._panels, self._between_bands = {panel.key: panel for panel in panels}, between_bands
        self._sample = lru_cache(maxsize=8)(self._sampled)  # a landscape stays the same from step to step

    def resolve(self, plots: Mapping[str, Plot], view: View) -> tuple[dict[str, Plot], bool]:
        """The plots with rasters in place of fields, and whether they depend on the view."""
        resolved = dict(plots)
        with_fields = [key for key, plot in plots.items() if any(isinstance(m, Field) for m in plot.marks)]
        for key in with_fields:
            port, plot = view.port(key), plots[key]
            bounds = self._panels[key].visible(port.bounds or plot.bounds, port.width, port.height)
            cells = min(FINE if view.fine else COARSE, port.width * port.height / (4 if view.fine else 25))
            columns = max(4, round(np.sqrt(cells * port.width / port.height)))
            rows = max(4, round(cells / columns))
            # A cell to spare on each side lets contours run to the panel's edge.
            bounds = bounds.scaled(1 + 2 / columns, 1 + 2 / rows)
            marks = [self._sample(m, bounds, columns, rows) if isinstance(m, Field) else m for m in plot.marks]
            resolved[key] = replace(plot, marks=marks)
        return resolved, bool(with_fields) or any(panel.tailored for panel in self._panels.values())

    def _sampled(self, field: Field, bounds: Bounds, columns: int, rows: int) -> Raster | Paths:
        xy = bounds.grid(columns, rows)
        first, *others = np.array_split(xy, 1 + len(xy) // BAND)
        found = [field.at(first)]
        for band in others:
            self._between_bands()
            found.append(field.at(band))
        raster, lines = _raster(field, bounds, xy, np.concatenate(found), columns)
        if isinstance(field, Contours):
            return Paths(key=field.key, lines=lines, colour=field.colour, width=field.width, dashed=field.dashed)
        # A rugged landscape has hundreds of contours. One array is far quicker to send, compare and free.
        return replace(raster, contours=np.vstack([GAP, *(part for line in lines for part in (line, GAP))]))


def _raster(field: Field, bounds: Bounds, xy: Floats, found: Floats, columns: int) -> tuple[Raster, list[Floats]]:
    """The shading, and its contour lines."""
    rows = len(xy) // columns
    blank = Raster(key=field.key, values=np.empty((0, 0)), bounds=bounds, opacity=field.opacity, motion=field.motion)

    def contours(z: Floats, levels: Sequence[float]) -> list[Floats]:
        tracer = contour_generator(xy[:columns, 0], xy[::columns, 1], z, line_type="Separate")
        return [line for level in levels for line in cast(list[Floats], tracer.lines(level))]

    if field.levels is not None:
        z = np.where(np.isfinite(found), found, np.nan).reshape(rows, columns)
        shade = np.interp(z, field.levels, np.linspace(0, 1, len(field.levels)))
        shade[np.isnan(z)] = np.nan
        levels = field.levels if isinstance(field, Contours) else field.levels[1:-1]
        return replace(blank, values=shade.astype(np.float32)), contours(z, levels.tolist())

    scores = np.nan_to_num(found).reshape(rows, columns, -1)
    winner, best = scores.argmax(axis=2), scores.max(axis=2)
    second = np.partition(scores, -2, axis=2)[..., -2] if scores.shape[2] > 1 else best - 1
    borders = []
    for c in np.unique(winner)[:-1]:  # the last class has no border that another does not share
        borders += contours(scores[..., c] - np.where(winner == c, second, best), [0.0])
    strength = best - second if field.soft else np.full(best.shape, 0.5)
    colour = field.colour[winner] if isinstance(field.colour, np.ndarray) else winner
    raster = replace(blank, values=strength.astype(np.float32), colour=colour.astype(np.int16), shading="classes")
    return raster, borders
