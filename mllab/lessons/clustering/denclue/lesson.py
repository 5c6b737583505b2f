from collections.abc import Iterator
from typing import Any

import numpy as np

from mllab.arrays import Floats, Ints, Rng
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Step
from mllab.lessonkit.memo import Memo
from mllab.lessonkit.pacing import Keep, Pace
from mllab.lessonkit.room import require_room
from mllab.lessonkit.telling import Telling
from mllab.lessons.clustering.base import Clustering, noise_keys, tinted
from mllab.lessons.clustering.denclue.about import Settings
from mllab.lessons.clustering.denclue.algorithm import (
    MOST_CUBES,
    MOST_ROUNDS,
    Phase,
    State,
    ascend,
    climb,
    flood,
    summarise,
)
from mllab.lessons.clustering.denclue.bandwidth import steady_bandwidth
from mllab.lessons.clustering.denclue.story import PHASES, Story
from mllab.maths.distances import Metric
from mllab.maths.history import checkpoints
from mllab.maths.labels import NOISE, survivors_first
from mllab.progress import counted
from mllab.scene.charts import SHARE
from mllab.scene.frame import PLANE, Key, Plot, Pointer, Probe
from mllab.scene.marks import Contours, Drag, Field, Mark, Paths, Points, Role, Rule, Segments
from mllab.scene.profiles import profile, profile_bounds, profile_dot, profile_index
from mllab.text import percent, tr

MOST_TRAILS = 400
CLIMBS = Keep(first=5, growth=1.6, of=1000)

_climbs: Memo[State] = Memo()
_widths: Memo[float] = Memo()


def _automatic(job: Job) -> float:
    """It is chosen for the default ξ, so that dragging ξ floods one landscape."""
    found = _widths.replay(job, (), (steady_bandwidth(X, Settings.xi.default) for X in [job.X]))
    return next(filter(None, found))


class Denclue(Clustering[State]):
    settings: Settings
    phases = PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        # The passes are sought at 9 places on the way from each site to 10 others.
        require_room(job, lambda n, _: 2 * 9 * 10 * min(n, MOST_CUBES) * job.X.shape[1])
        self.sigma = job.chose("bandwidth", self.settings.bandwidth or _automatic(job))
        self.density, self.site = summarise(job.X, self.sigma)
        self.highest = float(self.density.at(self.density.sites).max())
        # The palette darkens downwards, so the density is turned over.
        self.ground = Field(
            key="ground", at=lambda xy: -self._on_grid(xy), levels=np.linspace(-1.1 * self.highest, 0, 9)
        )

    def _on_grid(self, xy: Floats) -> Floats:
        """A Gaussian is a product of factors for x, for y and for the rest, so a grid takes one matrix product."""
        job, sites = self.job, self.density.sites
        places = job.place(sites)
        (xs, column), (ys, row) = (np.unique(values, return_inverse=True) for values in (xy * (1, not job.line)).T)
        across, up = (np.exp(-(((at[:, None] - places[:, i]) / self.sigma) ** 2) / 2) for i, at in enumerate((xs, ys)))
        off_plane = np.exp(-(((sites - job.lift(places)) / self.sigma) ** 2).sum(axis=1) / 2)
        return ((up * (self.density.counts * off_plane)) @ across.T)[row, column]

    def run(self, rng: Rng) -> Iterator[State | None]:
        ascent = ascend(self.density)
        yield next(ascent)
        climbs = yield from _climbs.items(self.job, ("bandwidth",), counted(ascent, MOST_ROUNDS))
        land = climbs[-1].land
        assert land
        self.summits, self.heights, self.hill = land.summits, land.heights, land.hill[self.site]
        # Colours can be chosen to last only when the joins are known.
        *joins, last = flood(climbs[-1], land, self.settings.xi)
        assert last.cluster is not None
        self.colour = survivors_first(len(last.cluster), np.unique(last.cluster[last.cluster >= 0]).tolist(), [])
        self.shore = Contours(
            key="shore", at=self._on_grid, levels=np.array([last.level]), colour=Role.ACCENT, width=2.5
        )
        self._kept = [joins[j].way for j in checkpoints(len(joins) - 1, 14)]
        yield from (*climbs, *joins, last)

    def pace(self) -> Pace:
        return {Phase.CLIMB: CLIMBS, Phase.JOIN: Keep()}

    def notable(self, state: State) -> bool:
        return any(state.way is way for way in self._kept)

    def _clusters(self, state: State) -> Ints | None:
        """Of each attractor."""
        return None if state.cluster is None else np.where(state.cluster >= 0, self.colour[state.cluster], NOISE)

    def labels(self, state: State) -> Ints | None:
        return None if (clusters := self._clusters(state)) is None else clusters[self.hill]

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state, job, colours = step.state, self.job, self.colours(step.state)
        marks: list[Mark] = [self.ground] * job.sliceable
        legend = noise_keys(colours)
        if state.phase in (Phase.CLIMB, Phase.ATTRACTORS):
            stops = [places for t, places in enumerate(state.trail) if t in CLIMBS or t == len(state.trail) - 1]
            trails = np.array([job.place(places[:: len(places) // MOST_TRAILS + 1]) for places in stops])
            marks.append(Paths(key="trails", lines=list(trails.swapaxes(0, 1)), colour=Role.MUTED, width=0))
        marks.append(job.cloud(colours, dimmed=np.full(len(colours), state.phase is Phase.CLIMB)))
        if (clusters := self._clusters(state)) is None:
            begun = bool(state.round)
            marks.append(
                Points(key="climbers", xy=job.place(state.trail[-1]), colour=Role.WARNING, size=8, opacity=begun * 1.0)
            )
            legend += [Key(tr("climber"), Role.WARNING, "circle")] * begun
            return {PLANE: job.plane(marks, legend), "summits": Plot([], profile_bounds(8, 1), None, SHARE)}
        tints = tinted(clusters)
        high = tints != Role.NOISE
        if state.phase is not Phase.ATTRACTORS and job.sliceable:
            marks.append(self.shore)
            legend.append(Key("f = ξ · max f", Role.ACCENT, "line"))
        marks.append(
            Points(
                key="summits",
                xy=job.place(self.summits[high]),
                colour=tints[high],
                shape="star",
                size=24,
                outlined=True,
                motion="fade",
            )
        )
        legend.append(Key(tr("attractor"), Role.INK, "star"))
        if way := state.way:
            start, end = job.place(self.summits[[way.a, way.b]]), np.tile(job.place(way.at), (2, 1))
            marks += [
                Segments(key="way", start=start, end=end, width=3, motion="grow"),
                Points(key="pass", xy=end[:1], shape="diamond", size=15, motion="fade"),
            ]
            legend.append(Key(tr("pass"), Role.INK, "diamond"))
        shares = np.arange(101) / 100
        drag = Drag("xi", edges=tuple(shares[1:]), values=tuple(shares.tolist()))
        bars = profile("bars", self.heights / self.heights.max(), tints)
        bars.append(
            Rule(
                key="xi", at=self.settings.xi, text=f"↕ ξ = {percent(self.settings.xi)}", colour=Role.ACCENT, drag=drag
            )
        )
        return {
            PLANE: job.plane(marks, legend),
            "summits": Plot(bars, profile_bounds(max(8, len(tints)), 1), None, SHARE),
        }

    def tell(self, step: Step[State]) -> Telling:
        return Story(self.job, self.density, self.site, self.settings.xi, step).tell(self._clusters(step.state))

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        if pointer.panel != PLANE:
            j = None if step.state.cluster is None else profile_index(pointer, len(self.heights))
            if j is None:
                return None
            text = tr("Attractor {j} has density {f}.", j=j + 1, f=self.heights[j])
            return Probe([text], {PLANE: [self.rings("hill", np.flatnonzero(self.hill == j))]})
        if not self.job.faithful:
            return None
        x = self.job.lift(pointer.xy)
        trail = np.vstack([x, *climb(self.density, x, 100)])
        path = self.job.place(trail)
        here, there = self.density.at(trail[[0, -1]])
        text = tr("The density here is {f}. A climb leads up to {top}.", f=here, top=there)
        marks: dict[str, list[Mark]] = {
            PLANE: [Paths(key="climb", lines=[path], width=3), Points(key="top", xy=path[-1:], shape="ring", size=26)]
        }
        if step.state.cluster is not None:
            j = int(Metric().nearest(trail[-1:], self.summits)[0][0])
            marks["summits"] = [profile_dot(j, self.heights[j] / self.heights.max())]
        return Probe([text], marks)

    def result(self, state: State) -> dict[str, Any]:
        summits = [] if state.cluster is None else self.summits.tolist()
        return {**super().result(state), "bandwidth": self.sigma, "attractors": summits}


LESSON = Denclue
