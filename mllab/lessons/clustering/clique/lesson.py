from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np

from mllab.arrays import Floats, Ints, Rng
from mllab.lessonkit.endings import Remedy, Unsuitable
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Step, collected
from mllab.lessonkit.pacing import Keep, Pace
from mllab.lessonkit.telling import Telling
from mllab.lessons.clustering.base import Clustering, noise_keys
from mllab.lessons.clustering.clique.about import Settings
from mllab.lessons.clustering.clique.algorithm import (
    MOST_CANDIDATES,
    Phase,
    State,
    TooManyCandidatesError,
    Unit,
    clique,
    coverage,
    describe,
    intervals,
    subspace,
)
from mllab.lessons.clustering.clique.story import PHASES, Story
from mllab.lessons.clustering.subspace import Columns
from mllab.maths.thresholds import whole_part
from mllab.scene.frame import PLANE, Key, Plot, Pointer, Probe
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Mark, Paths, Points, Regions, Role
from mllab.text import tr

MOST_DRAWN = 300


class Clique(Clustering[State]):
    settings: Settings
    phases = PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.columns, self.xi, self.n = Columns(job), self.settings.intervals, len(job.X)
        self.tau = job.chose("tau", self.settings.tau or (min(1 / self.xi**2, 0.5) if job.planar else 0.8 / self.xi))
        self.cells = intervals(job.X, self.xi)
        self.counts = np.array([np.bincount(column, minlength=self.xi) for column in self.cells.T])
        self.story = Story(self.columns, self.cells, self.xi, self.tau)

    def run(self, rng: Rng) -> Iterator[State | None]:
        try:  # a refusal must come before the first step
            most = float(whole_part(self.tau * self.n))  # points in a unit that is not dense
            states = yield from collected(clique(self.cells, self.xi, most, self.settings.mdl))
        except TooManyCandidatesError:
            message = tr("So many units are dense that there are over {most} candidates.", most=MOST_CANDIDATES)
            raise Unsuitable(message, Remedy(tr("Double τ"), {"tau": min(1, 2 * self.tau)})) from None
        yield from states

    def pace(self) -> Pace:
        return {Phase.DESCRIBE: Keep(first=8)}

    def labels(self, state: State) -> Ints | None:
        return state.labels

    def _units(self, state: State) -> dict[Unit, int]:
        """What the step shows, with each unit's colour."""
        if state.phase is Phase.JOIN:
            return dict.fromkeys(state.levels[-1].candidates, Role.MUTED)
        if state.phase is Phase.COUNT:
            return dict.fromkeys(state.levels[-1].kept, Role.ACCENT)
        shown = [state.cluster] if state.phase is Phase.DESCRIBE else range(len(state.clusters))
        return {unit: j for j in shown for unit in state.clusters[j]}

    def _pair(self, state: State) -> tuple[int, int]:
        if state.round > (1,):
            best = coverage(state.levels[-1].kept or state.levels[-2].kept).most_common(1)
            return self.columns.pair(best[0][0] if best else ())
        return self.columns.pair(subspace(state.clusters[state.cluster][0]) if state.clusters else ())

    def _colours(self, state: State) -> Ints:
        colours = self.colours(state)
        return np.where(colours == state.cluster, colours, Role.NONE) if state.phase is Phase.DESCRIBE else colours

    def _rectangle(self, pair: tuple[int, int], sides: Mapping[int, range]) -> Floats:
        across, up = (sides.get(c, range(self.xi)) for c in pair)
        return Bounds(
            *(
                self.story.edge(c, i)
                for c, side in zip(pair, (across, up), strict=True)
                for i in (side.start, side.stop)
            )
        ).corners()

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state, pair = step.state, self._pair(step.state)
        units, colours = self._units(state), self._colours(state)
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
                fill=1 if state.round == (1,) else 2,
            ),
        ]
        over: list[Mark] = []
        if state.phase is Phase.DESCRIBE:
            own = state.clusters[state.cluster]
            boxes = [self._rectangle(pair, dict(zip(subspace(own[0]), box, strict=True))) for box in describe(own)]
            over.append(Regions(key="boxes", polygons=boxes, fill=0, outline=2.5))
        key = (
            Key(tr("candidate"), Role.MUTED, "square")
            if state.phase is Phase.JOIN
            else Key(tr("dense"), Role.ACCENT, "square")
        )
        legend = [key] if state.round else noise_keys(colours)
        return {PLANE: self.columns.plane(pair, colours, under, over, legend), "columns": self._intervals(state, units)}

    def _intervals(self, state: State, units: dict[Unit, int]) -> Plot:
        """A histogram on every axis, and each unit as a line through its intervals."""
        lengths, dense = 0.6 * self.counts / self.counts.max(), self.counts > self.tau * self.n
        bars = [
            Bounds(c, c + lengths[c, i], (i + 0.08) / self.xi, (i + 0.92) / self.xi).corners()
            for c, i in np.ndindex(lengths.shape)
        ]
        tints = np.where(dense.ravel() & (state.phase is not Phase.GRID), Role.ACCENT, Role.NONE)
        marks: list[Mark] = [Regions(key="bars", polygons=bars, colour=tints, fill=4 if state.round == (1,) else 2)]
        drawn = [unit for unit in units if len(unit) > 1]
        if drawn := drawn[:: len(drawn) // MOST_DRAWN + 1]:
            lines = [np.array([[c, (i + 0.5) / self.xi] for c, i in unit]) for unit in drawn]
            tints = np.array([units[unit] for unit in drawn])
            marks.append(Paths(key="units", lines=lines, colour=tints, width=2.2 if len(lines) < 40 else 0))
            marks.append(
                Points(key="stops", xy=np.vstack(lines), colour=tints.repeat(list(map(len, lines))), motion="cut")
            )
        return self.columns.parallel(marks)

    def tell(self, step: Step[State]) -> Telling:
        worked = partial(self.columns.worked, step, self._pair(step.state), self._colours(step.state))
        return self.story.tell(step.state, worked)

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        return self.columns.probe(pointer, self._pair(step.state), self.labels(step.state))

    def result(self, state: State) -> dict[str, Any]:
        names = self.job.names
        described = [
            [{names[c]: ends for c, ends in self.story.ranges(cluster, box).items()} for box in describe(cluster)]
            for cluster in state.clusters
        ]
        return {
            **super().result(state),
            "subspaces": [[names[c] for c in subspace(cluster[0])] for cluster in state.clusters],
            "boxes": described,
        }


LESSON = Clique
