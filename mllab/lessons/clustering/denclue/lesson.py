from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mllab.arrays import Floats, Ints, Rng
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Step
from mllab.lessonkit.memo import Memo
from mllab.lessons.clustering.base import Clustering, noise_keys, outcome, sizes_table, tinted
from mllab.lessons.clustering.denclue.algorithm import Pass, attractors, climb, link, passes, summarise, usual_bandwidth
from mllab.maths.distances import Metric
from mllab.maths.history import checkpoints, thinning
from mllab.maths.labels import NOISE, survivors_first
from mllab.scene.charts import SHARE
from mllab.scene.frame import PLANE, Explanation, Key, Plot, Pointer, Probe, Row, Table
from mllab.scene.marks import Contours, Drag, Field, Mark, Paths, Points, Role, Rule, Segments
from mllab.scene.profiles import profile, profile_bounds, profile_dot, profile_index
from mllab.text import join, percent, tex, tr

DENSITY = r"f(x)=\sum_i e^{-d(x,x_i)^2/2\sigma^2}"
MOST_TRAILS, JOINS = 400, 14

_climbs: Memo[Any] = Memo()


@dataclass(frozen=True)
class State:
    phase: str  # density, climb, attractors, noise, join or finish
    round: int = 0  # of those shown
    cluster: Ints | None = None  # of each attractor
    way: Pass | None = None


class Denclue(Clustering[State]):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.sigma = job.chose("bandwidth", self.values["bandwidth"] or float(f"{usual_bandwidth(job.X):.2g}"))
        self.density, self.site = summarise(job.X, self.sigma)
        self.highest = float(self.density.at(self.density.sites).max())
        # The palette darkens downwards, so the density is turned over.
        self.ground = Field(
            key="ground", at=lambda xy: -self._on_grid(xy), levels=np.linspace(-1.1 * self.highest, 0, 9)
        )

    def _on_grid(self, xy: Floats) -> Floats:
        """A Gaussian is a product of one factor for x and one for y, so a whole grid takes one matrix product."""
        (xs, column), (ys, row) = (np.unique(values, return_inverse=True) for values in xy.T)
        across, up = (
            np.exp(-(((at[:, None] - self.density.sites[:, i]) / self.sigma) ** 2) / 2) for i, at in enumerate((xs, ys))
        )
        return ((up * self.density.counts) @ across.T)[row, column]

    def _survey(self) -> Iterator[Any]:
        """Some rounds of the climb, and last the summits, each site's hill and the passes."""
        shown = thinning(5, 1.6, 1000)
        for t, places in enumerate(climb(self.density, self.density.sites), 1):
            yield (t, places) if t in shown else None
        summits, hill = attractors(self.density, places)
        yield summits, hill, passes(self.density, summits, hill)

    def run(self, rng: Rng) -> Iterator[State | None]:
        yield State("density")
        *rounds, (self.summits, self.hill, self.ways) = yield from _climbs.items(
            self.job, ("bandwidth",), self._survey()
        )
        self.rounds = [(0, self.density.sites), *rounds]
        self.heights = self.density.at(self.summits)
        self.level = self.values["xi"] * self.heights.max()
        self.shore = Contours(
            key="shore", at=self._on_grid, levels=np.array([self.level]), colour=Role.ACCENT, width=2.5
        )
        joins = list(link(self.heights, self.ways, self.level))
        final = joins[-1][1]
        self.colour = survivors_first(len(final), np.unique(final[final >= 0]).tolist(), [])
        for r in range(1, len(self.rounds)):
            yield State("climb", r)
        yield State("attractors", len(rounds), self.colour)
        shown = {0, *checkpoints(len(joins) - 1, JOINS)}
        for j, (way, cluster) in enumerate(joins):
            state = State(
                "join" if way else "noise", len(rounds), np.where(cluster >= 0, self.colour[cluster], NOISE), way
            )
            yield state if j in shown else None
        yield replace(state, phase="finish", way=None)

    def labels(self, state: State) -> Ints | None:
        return None if state.cluster is None else state.cluster[self.hill[self.site]]

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state, job, colours = step.state, self.job, self.colours(step.state)
        marks: list[Mark] = [self.ground] * job.planar
        legend = noise_keys(colours)
        if state.phase in ("climb", "attractors"):
            trails = np.array(
                [places[:: len(places) // MOST_TRAILS + 1, :2] for _, places in self.rounds[: state.round + 1]]
            )
            marks.append(Paths(key="trails", lines=list(trails.swapaxes(0, 1)), colour=Role.MUTED, width=0))
        marks.append(job.cloud(colours, dimmed=np.full(len(colours), state.phase == "climb")))
        if state.cluster is None:
            climbers = self.rounds[state.round][1] if state.round else self.density.sites
            marks.append(
                Points(key="climbers", xy=climbers[:, :2], colour=Role.WARNING, size=8, opacity=float(state.round > 0))
            )
            legend += [Key(tr("climber"), Role.WARNING, "circle")] * (state.round > 0)
            return {PLANE: job.plane(marks, legend), "summits": Plot([], profile_bounds(8, 1), None, SHARE)}
        tints = tinted(state.cluster)
        high = tints != Role.NOISE
        if state.phase != "attractors" and job.planar:
            marks.append(self.shore)
            legend.append(Key("f = ξ", Role.ACCENT, "line"))
        marks.append(
            Points(
                key="summits",
                xy=self.summits[high, :2],
                colour=tints[high],
                shape="star",
                size=24,
                outlined=True,
                motion="fade",
            )
        )
        legend.append(Key(tr("attractor"), Role.INK, "star"))
        if way := state.way:
            start, end = self.summits[[way.a, way.b], :2], np.tile(way.at[:2], (2, 1))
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
                key="xi",
                at=self.values["xi"],
                text=f"↕ ξ = {percent(self.values['xi'])}",
                colour=Role.ACCENT,
                drag=drag,
            )
        )
        return {
            PLANE: job.plane(marks, legend),
            "summits": Plot(bars, profile_bounds(max(8, len(tints)), 1), None, SHARE),
        }

    def explain(self, step: Step[State]) -> Explanation:
        state = step.state
        if state.phase == "density":
            cubes = len(self.density.sites)
            caption = join(
                tr(
                    "Every point spreads a Gaussian bump of width {sigma}. Their sum is the density, which is high "
                    "where points crowd.",
                    sigma=self.sigma,
                ),
                tr("The points are gathered into {count} small cubes, for speed.", count=cubes)
                if cubes < len(self.site)
                else None,
            )
            return Explanation(
                tr("The density"),
                caption,
                1,
                [DENSITY],
                [rf"\sigma={tex(self.sigma)},\ \max_i f(x_i)={tex(self.highest)}"],
            )
        if state.cluster is None:
            return self._climb(state.round)
        labels, top = state.cluster[self.hill[self.site]], self.heights.max()
        level = rf"\xi={tex(self.values['xi'])}\times {tex(top)}={tex(self.level)}"
        if state.phase == "attractors":
            caption = tr(
                "The climbers have stopped on the summits, the density attractors. Points that reached the same one "
                "belong together. Attractors: {count}.",
                count=len(self.heights),
            )
            return Explanation(
                tr("Density attractors"),
                caption,
                3,
                [r"\nabla f(x^{*})=0"],
                [rf"\max f(x^{{*}})={tex(top)}"],
                self._summits(state.cluster),
            )
        if state.phase == "noise":
            caption = tr(
                "Attractors lower than {level} stand on a few stray points, which become noise. Such attractors: "
                "{count}.",
                level=self.level,
                count=int((state.cluster == NOISE).sum()),
            )
            return Explanation(
                tr("The noise level"), caption, 4, [r"f(x^{*})\geq\xi"], [level], self._summits(state.cluster)
            )
        symbols = r"\min_{x\in\text{path}}f(x)\geq\xi"
        if way := state.way:
            caption = tr(
                "A path between these two hills never drops below {height}. That is above the level {level}, so they "
                "are one cluster.",
                height=way.height,
                level=self.level,
            )
            later = [w for w in self.ways if w.height <= way.height and state.cluster[w.a] != state.cluster[w.b]][:4]
            rows = [Row([f"{w.a + 1} – {w.b + 1}", w.height], chosen=w is way) for w in (way, *later)]
            table = Table(tr("The highest passes"), [tr("Attractors"), tr("Density")], rows)
            return Explanation(
                tr("Join two hills"), caption, 5, [symbols], [rf"{tex(way.height)}\geq {tex(self.level)}"], table
            )
        caption = join(
            tr("Every other pass dips below the level, so no more hills join. Drag ξ to flood or drain the landscape."),
            outcome(labels),
        )
        return Explanation(tr("The clusters"), caption, 5, [symbols], [level], sizes_table(labels))

    def _climb(self, shown: int) -> Explanation:
        (t, places), (_, earlier) = self.rounds[shown], self.rounds[shown - 1]
        moves = np.linalg.norm(places - earlier, axis=1)
        old, new = self.density.at(np.array([earlier[moves.argmax()], places[moves.argmax()]]))
        caption = tr(
            "Each climber moves to the mean of the points, weighted by their influence on it, which is uphill. The "
            "longest move since the last step is {d}.",
            d=moves.max(),
        )
        symbols = r"x\leftarrow\frac{\Sigma_i\,w_i\,x_i}{\Sigma_i\,w_i},\quad w_i=e^{-d(x,x_i)^2/2\sigma^2}"
        return Explanation(
            tr("Climb · round {t}", t=t), caption, 2, [symbols], [rf"f:\ {tex(old, 4)}\to {tex(new, 4)}"]
        )

    def _summits(self, cluster: Ints) -> Table:
        sizes, tints = np.bincount(self.hill[self.site]), tinted(cluster)
        rows = [Row([j + 1, self.heights[j], sizes[j]], int(tints[j])) for j in range(len(sizes))]
        return Table(tr("Attractors"), ["", tr("Density"), tr("Points")], rows)

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        if pointer.panel != PLANE:
            j = None if step.state.cluster is None else profile_index(pointer, len(self.heights))
            if j is None:
                return None
            text = tr("Attractor {j} has density {f}.", j=j + 1, f=self.heights[j])
            return Probe([text], {PLANE: [self.rings("hill", np.flatnonzero(self.hill[self.site] == j))]})
        if not self.job.planar:
            return None
        trail = np.vstack([pointer.xy, *climb(self.density, pointer.xy, 100)])
        here, there = self.density.at(trail[[0, -1]])
        text = tr("The density here is {f}. A climb leads up to {top}.", f=here, top=there)
        marks: dict[str, list[Mark]] = {
            PLANE: [Paths(key="climb", lines=[trail], width=3), Points(key="top", xy=trail[-1:], shape="ring", size=26)]
        }
        if step.state.cluster is not None:
            j = int(Metric().nearest(trail[-1:], self.summits)[0][0])
            marks["summits"] = [profile_dot(j, self.heights[j] / self.heights.max())]
        return Probe([text], marks)

    def result(self, state: State) -> dict[str, Any]:
        summits = [] if state.cluster is None else self.summits.tolist()
        return {**super().result(state), "bandwidth": self.sigma, "attractors": summits}


LESSON = Denclue
