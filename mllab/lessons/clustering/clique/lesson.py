import heapq
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mllab.arrays import Floats, Ints, Rng
from mllab.lessonkit.endings import Remedy, Unsuitable
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Step
from mllab.lessons.clustering.base import Clustering, noise_keys, outcome
from mllab.lessons.clustering.clique.algorithm import (
    Box,
    Level,
    Unit,
    clusters,
    coverage,
    dense_units,
    describe,
    intervals,
    subspace,
)
from mllab.lessons.clustering.subspace import Columns
from mllab.maths.labels import NOISE, cluster_sizes
from mllab.scene.frame import PLANE, Explanation, Key, Plot, Pointer, Probe, Row, Table
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Mark, Paths, Points, Regions, Role
from mllab.text import join, listed, number, tex, tr, trn

MOST_CANDIDATES, DESCRIBED, MOST_DRAWN = 150_000, 8, 300
DENSE = r"\text{count}(u)>\tau\cdot n"


@dataclass(frozen=True)
class State:
    phase: str  # grid, join, count, connect, describe or finish
    level: int = 0  # its dimensions
    cluster: int = 0


class Clique(Clustering[State]):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.columns, self.xi, self.n = Columns(job), self.values["intervals"], len(job.X)
        self.tau = job.chose("tau", self.values["tau"] or (min(1 / self.xi**2, 0.5) if job.planar else 0.8 / self.xi))
        self.cells = intervals(job.X, self.xi)
        self.counts = np.array([np.bincount(column, minlength=self.xi) for column in self.cells.T])
        self.levels: list[Level] = []

    def run(self, rng: Rng) -> Iterator[State | None]:
        for tried, level in enumerate(dense_units(self.cells, self.xi, self.tau * self.n, self.values["mdl"])):
            if tried > MOST_CANDIDATES:
                message = tr("So many units are dense that there are over {most} candidates.", most=MOST_CANDIDATES)
                raise Unsuitable(message, Remedy(tr("Double τ"), {"tau": min(1, 2 * self.tau)}))
            self.levels += [level] if level else []
            if tried % 500 == 0:
                yield None
        self.clusters = clusters(self.levels)
        self.found = np.full(self.n, NOISE)
        for j, cluster in reversed(list(enumerate(self.clusters))):  # a point in several takes the first
            self.found[self._members(cluster)] = j
            yield None
        yield from (State("grid"), State("count", 1))
        for k in range(2, len(self.levels) + 1):
            yield State("join", k)
            yield State("count", k) if self.levels[k - 1].candidates else None
        if self.clusters:
            yield State("connect")
        yield from (State("describe", cluster=j) for j in range(min(len(self.clusters), DESCRIBED)))
        yield State("finish")

    def _members(self, cluster: Sequence[Unit]) -> Ints:
        rows, places = np.arange(self.n), np.array([[i for _, i in unit] for unit in cluster])
        columns = subspace(cluster[0])
        for column, used in zip(columns, places.T, strict=True):
            rows = rows[np.isin(self.cells[rows, column], used)]
        inside = set(map(tuple, places.tolist()))
        return rows[[tuple(cell) in inside for cell in self.cells[rows][:, columns].tolist()]]

    def labels(self, state: State) -> Ints | None:
        return self.found if state.phase in ("connect", "describe", "finish") else None

    def _units(self, state: State) -> dict[Unit, int]:
        """What the step shows, with each unit's colour."""
        if state.level:
            level = self.levels[state.level - 1]
            return (
                dict.fromkeys(level.candidates, Role.MUTED)
                if state.phase == "join"
                else dict.fromkeys(level.kept, Role.ACCENT)
            )
        shown = {"grid": [], "describe": [state.cluster]}.get(state.phase, range(len(self.clusters)))
        return {unit: j for j in shown for unit in self.clusters[j]}

    def _pair(self, state: State) -> tuple[int, int]:
        if state.level > 1:
            best = coverage(self.levels[state.level - 1].kept or self.levels[state.level - 2].kept).most_common(1)
            return self.columns.pair(best[0][0] if best else ())
        return self.columns.pair(
            subspace(self.clusters[state.cluster][0]) if self.labels(state) is not None and self.clusters else ()
        )

    def _edge(self, column: int, i: int) -> float:
        return float(self.columns.low[column] + self.columns.span[column] * i / self.xi)

    def _rectangle(self, pair: tuple[int, int], sides: Mapping[int, range]) -> Floats:
        across, up = (sides.get(c, range(self.xi)) for c in pair)
        return Bounds(
            *(self._edge(c, i) for c, side in zip(pair, (across, up), strict=True) for i in (side.start, side.stop))
        ).corners()

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state, pair = step.state, self._pair(step.state)
        units, colours = self._units(state), self.colours(state)
        if state.phase == "describe":
            colours = np.where(colours == state.cluster, colours, Role.NONE)
        seen = {
            tuple((c, i) for c, i in unit if c in pair): tint
            for unit, tint in units.items()
            if len(set(subspace(unit)) & set(pair)) == min(2, len(unit))
        }
        cells = [self._rectangle(pair, {c: range(i, i + 1) for c, i in unit}) for unit in seen]
        bands = [self._rectangle(pair, {c: range(i, i + 1)}) for c in pair for i in range(self.xi)]
        under: list[Mark] = [
            Regions(key="grid", polygons=bands, colour=Role.FAINT, fill=0, outline=1),
            Regions(
                key="units",
                polygons=cells,
                colour=np.array(list(seen.values()), int),
                fill=1 if state.level == 1 else 2,
            ),
        ]
        over: list[Mark] = []
        if state.phase == "describe":
            own = self.clusters[state.cluster]
            boxes = [self._rectangle(pair, dict(zip(subspace(own[0]), box, strict=True))) for box in describe(own)]
            over.append(Regions(key="boxes", polygons=boxes, fill=0, outline=2.5))
        key = (
            Key(tr("candidate"), Role.MUTED, "square")
            if state.phase == "join"
            else Key(tr("dense"), Role.ACCENT, "square")
        )
        legend = [key] if state.level else noise_keys(colours)
        return {PLANE: self.columns.plane(pair, colours, under, over, legend), "columns": self._intervals(state, units)}

    def _intervals(self, state: State, units: dict[Unit, int]) -> Plot:
        """A histogram on every axis, and each unit as a line through its intervals."""
        lengths, dense = 0.6 * self.counts / self.counts.max(), self.counts > self.tau * self.n
        bars = [
            Bounds(c, c + lengths[c, i], (i + 0.08) / self.xi, (i + 0.92) / self.xi).corners()
            for c, i in np.ndindex(lengths.shape)
        ]
        tints = np.where(dense.ravel() & (state.phase != "grid"), Role.ACCENT, Role.NONE)
        marks: list[Mark] = [Regions(key="bars", polygons=bars, colour=tints, fill=4 if state.level == 1 else 2)]
        drawn = [unit for unit in units if len(unit) > 1]
        if drawn := drawn[:: len(drawn) // MOST_DRAWN + 1]:
            lines = [np.array([[c, (i + 0.5) / self.xi] for c, i in unit]) for unit in drawn]
            tints = np.array([units[unit] for unit in drawn])
            marks.append(Paths(key="units", lines=lines, colour=tints, width=2.2 if len(lines) < 40 else 0))
            marks.append(
                Points(key="stops", xy=np.vstack(lines), colour=tints.repeat(list(map(len, lines))), motion="cut")
            )
        return self.columns.parallel(marks)

    def explain(self, step: Step[State]) -> Explanation:
        state, least = step.state, self.tau * self.n
        threshold = rf"\tau\cdot n={tex(self.tau)}\times {self.n}={tex(least)}"
        if state.phase == "grid":
            caption = tr(
                "Each of the {d} columns is cut into {xi} equal intervals. A unit is one interval from each of some "
                "columns.",
                d=self.columns.d,
                xi=self.xi,
            )
            return Explanation(tr("Lay a grid"), caption, 1, [DENSE], [threshold])
        if state.level:
            return self._level(state, threshold)
        if state.phase == "describe":
            return self._description(state.cluster)
        rows = [
            Row([j + 1, self.columns.named(subspace(c[0])), len(c), size], j)
            for j, (c, size) in enumerate(
                zip(self.clusters[:200], cluster_sizes(self.found, len(self.clusters)), strict=False)
            )
        ]
        table = Table(tr("Clusters"), [tr("Cluster"), tr("Subspace"), tr("Dense units"), tr("Points")], rows)
        if state.phase == "connect":
            caption = tr(
                "Dense units that share a face, in the same columns, form a cluster. One that is only the shadow of a "
                "higher cluster is left out. Clusters: {count}.",
                count=len(self.clusters),
            )
            return Explanation(tr("Connect the units"), caption, 6, [r"u\sim v\iff\sum_j|u_j-v_j|=1"], [], table)
        reason = tr("A point in no cluster's units is noise.") if self.clusters else tr("No unit is dense: lower τ.")
        return Explanation(tr("The clusters"), join(reason, outcome(self.found)), 7, [DENSE], [threshold], table)

    def _level(self, state: State, threshold: str) -> Explanation:
        k, level = state.level, self.levels[state.level - 1]
        left = len(level.candidates)
        if state.phase == "join":
            caption = tr(
                "Dense units that agree in all but their last column are joined, which makes {joined}. Of those, "
                "{pruned} have a sparse projection and cannot be dense, so {left} need counting.",
                joined=level.joined,
                pruned=level.joined - left,
                left=left,
            )
            filled = rf"{tex(left)}\ /\ {tex(math.comb(self.columns.d, k) * self.xi**k)}"
            return Explanation(
                tr("Candidates in {k} dimensions", k=k),
                caption,
                4,
                [rf"|C_{{{k}}}|\ /\ \binom{{d}}{{{k}}}\,\xi^{{{k}}}"],
                [filled],
            )
        dropped = len(level.dense) - len(level.kept)
        caption = join(
            tr(
                "The points in each candidate are counted. {dense} of the {left} hold more than {least}, and are "
                "dense.",
                dense=len(level.dense),
                left=left,
                least=self.tau * self.n,
            ),
            tr("Pruning drops {count} of them, in subspaces that cover few points.", count=dropped)
            if dropped
            else None,
        )
        best = heapq.nlargest(8, level.candidates, key=level.candidates.__getitem__)
        rows = [
            Row(
                [listed(f"{self.job.names[c]}:{i + 1}" for c, i in unit), level.candidates[unit]],
                chosen=unit in level.kept,
            )
            for unit in best
        ]
        table = Table(tr("The fullest units"), [tr("Column : interval"), tr("Points")], rows)
        heading = trn("Dense units in {n} dimension", "Dense units in {n} dimensions", k)
        return Explanation(heading, caption, 2 if k == 1 else 5, [DENSE], [threshold], table)

    def _ranges(self, cluster: Sequence[Unit], box: Box) -> dict[int, tuple[float, float]]:
        return {
            c: (self._edge(c, side.start), self._edge(c, side.stop))
            for c, side in zip(subspace(cluster[0]), box, strict=True)
        }

    def _description(self, j: int) -> Explanation:
        cluster, digits = self.clusters[j], self.job.digits
        boxes = describe(cluster)
        caption = tr(
            "This cluster lies in the columns {columns}. Boxes are grown as far as they go, and spare ones dropped. "
            "Units: {units}; boxes: {boxes}.",
            columns=self.columns.named(subspace(cluster[0])),
            units=len(cluster),
            boxes=len(boxes),
        )
        rows = [
            Row([b + 1, f"{number(low, digits)} ≤ {self.job.names[c]} < {number(high, digits)}"], j)
            for b, box in enumerate(boxes)
            for c, (low, high) in self._ranges(cluster, box).items()
        ]
        table = Table(tr("In any one box"), [tr("Box"), tr("Range")], rows)
        symbols = r"C=\bigvee_b\ \bigwedge_j\ (l_{bj}\leq x_j<h_{bj})"
        return Explanation(tr("Describe cluster {j}", j=j + 1), caption, 7, [symbols], [], table)

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        return self.columns.probe(pointer, self._pair(step.state), self.labels(step.state))

    def result(self, state: State) -> dict[str, Any]:
        names = self.job.names
        described = [
            [{names[c]: ends for c, ends in self._ranges(cluster, box).items()} for box in describe(cluster)]
            for cluster in self.clusters
        ]
        return {
            **super().result(state),
            "subspaces": [[names[c] for c in subspace(cluster[0])] for cluster in self.clusters],
            "boxes": described,
        }


LESSON = Clique
