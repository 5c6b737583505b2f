"""What the DENCLUE lesson says at each step."""

from dataclasses import dataclass
from typing import assert_never

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Step
from mllab.lessonkit.telling import Phases, Telling, compared
from mllab.lessons.clustering.base import outcome, sizes_table, tinted
from mllab.lessons.clustering.denclue.about import Code
from mllab.lessons.clustering.denclue.algorithm import Density, Landscape, Phase, State
from mllab.maths.labels import NOISE
from mllab.scene.formula import Work, exp, term, total
from mllab.scene.frame import Row, Table
from mllab.scene.ties import Tie
from mllab.text import join, tex, tr

PHASES: Phases = {
    Phase.DENSITY: (tr("The density"), Code.DENSITY),
    Phase.CLIMB: (tr("Climb uphill"), Code.CLIMB),
    Phase.ATTRACTORS: (tr("Density attractors"), Code.GROUP),
    Phase.NOISE: (tr("The noise level"), Code.NOISE),
    Phase.JOIN: (tr("Join two hills"), Code.JOIN),
    Phase.FINISH: (tr("The clusters"), Code.JOIN),
}
BUMP = r"w_i=\exp(-d(x,x_i)^2/2\sigma^2)"
DENSITY = r"f(x)=\sum_i w_i"
PATH = r"\min_{x\in\text{path}}f(x)\geq\xi\cdot\max f"


@dataclass(frozen=True)
class Story:
    job: Job
    density: Density
    site: Ints  # of each point
    xi: float
    step: Step[State]

    def tell(self, clusters: Ints | None) -> Telling:
        """`clusters` gives each attractor's, once there are any."""
        state = self.step.state
        match state.phase:
            case Phase.DENSITY:
                return self._start()
            case Phase.CLIMB:
                return self._climb(state.trail[-2], state.trail[-1])
            case Phase.ATTRACTORS | Phase.NOISE:
                assert state.land and clusters is not None
                return self._summits(state.land, clusters)
            case Phase.JOIN | Phase.FINISH:
                assert state.land and clusters is not None
                return self._passes(state.land, clusters)
            case _:
                assert_never(state.phase)

    def _bumps(self, x: Floats) -> tuple[Work, Floats]:
        """All the influences on x, and the arithmetic of one: that of the site about σ away."""
        sites, counts, sigma = self.density.sites, self.density.counts, self.density.sigma
        d = np.linalg.norm(sites - x, axis=1)
        i, w = int(np.abs(d - 1.2 * sigma).argmin()), self.density.influences(x[None])[0]
        bump = exp(-(term(d[i], tie=self.job.tie(self.site == i)) ** 2) / (2 * term(sigma) ** 2))
        return Work("w_i", bump if counts[i] == 1 else counts[i] * bump, w[i]), w

    def _height(self, x: Floats, found: float, tie: Tie | None) -> list[Work]:
        bump, w = self._bumps(x)
        return [bump, Work("f", total(np.sort(w)[::-1], 3), found, tie=tie)]

    def _start(self) -> Telling:
        cubes, point = len(self.density.sites), self.step.picked_row(self.job, 0)
        caption = join(
            tr(
                "Every point spreads a Gaussian bump of width {sigma}. Their sum is the density, which is high "
                "where points crowd.",
                sigma=self.density.sigma,
            ),
            None if self.job.values["bandwidth"] else tr("Auto looks for clusters that hold steady as σ grows."),
            tr("The points are gathered into {count} small cubes, for speed.", count=cubes)
            if cubes < len(self.site)
            else None,
        )
        x = self.job.X[point]
        work = self._height(x, self.density.at(x[None]).item(), self.job.tie(point, pick=True))
        return Telling(tr("The density"), caption, [BUMP, DENSITY], work)

    def _climb(self, earlier: Floats, places: Floats) -> Telling:
        moves = np.linalg.norm(places - earlier, axis=1)
        j = self.step.picked("climbers", int(moves.argmax()), len(moves))
        j = j if moves[j] else int(moves.argmax())  # one that has stopped has nothing to work
        caption = tr(
            "Each climber moves to the mean of the points, weighted by their influence on it, which is uphill. The "
            "longest move in this round is {d}.",
            d=moves.max(),
        )
        (bump, w), climber = self._bumps(earlier[j]), Tie("climbers", j, pick=True)
        mean = term(w @ self.density.sites[:, 0]) / w.sum()
        old, new = self.density.at(np.array([earlier[j], places[j]]))
        work: list[Work | str] = [
            bump,
            Work("x_1", mean, places[j, 0], tie=climber, digits=self.job.digits + 1),
            rf"f:\ {tex(old, 4)}\to {tex(new, 4)}",
        ]
        symbols = [BUMP, r"x\leftarrow\Sigma_i\,w_i\,x_i\ /\ \Sigma_i\,w_i"]
        return Telling(tr("Climb · round {t}", t=self.step.state.round[0]), caption, symbols, work)

    def _level(self, land: Landscape) -> Work:
        level = term(self.xi, tie=Tie("xi")) * term(land.heights.max(), tie=Tie("bars", 0))
        return Work(r"\xi\cdot\max f", level, self.step.state.level)

    def _against(self, x: Floats, height: float, tie: Tie | None) -> Work:
        level = self.step.state.level
        return compared(self._height(x, height, tie)[-1], r"\ge" if height >= level else "<", level)

    def _summits(self, land: Landscape, clusters: Ints) -> Telling:
        sizes, tints, state = np.bincount(land.hill[self.site]), tinted(clusters), self.step.state
        rows = [Row([j + 1, land.heights[j], sizes[j]], int(tints[j])) for j in range(len(sizes))]
        table = Table(tr("Attractors"), ["", tr("Density"), tr("Points")], rows)
        j = self.step.picked("bars", int((clusters == NOISE).argmax()), len(clusters))
        summit, height, bar = land.summits[j], land.heights[j], Tie("bars", j, pick=True)
        if state.phase is Phase.ATTRACTORS:
            caption = tr(
                "The climbers have stopped on the summits, the density attractors. Points that reached the same one "
                "belong together. Attractors: {count}.",
                count=len(land.heights),
            )
            symbols = [r"\nabla f(x^{*})=0", DENSITY]
            return Telling(tr("Density attractors"), caption, symbols, self._height(summit, height, bar), table)
        caption = tr(
            "Attractors lower than {level} are noise, with all the points that climbed to them. "
            "Such attractors: {count}.",
            level=state.level,
            count=int((clusters == NOISE).sum()),
        )
        work = [self._level(land), self._against(summit, height, bar)]
        return Telling(tr("The noise level"), caption, [r"f(x^{*})\geq\xi\cdot\max f"], work, table)

    def _passes(self, land: Landscape, clusters: Ints) -> Telling:
        state, level = self.step.state, self._level(land)
        later = [way for way in land.passes if NOISE != clusters[way.a] != clusters[way.b] != NOISE][:4]
        if way := state.way:
            caption = tr(
                "A path between these two hills never drops below {height}. That is above the level {level}, so they "
                "are one cluster.",
                height=way.height,
                level=state.level,
            )
            rows = [Row([f"{w.a + 1} – {w.b + 1}", w.height], chosen=w is way) for w in (way, *later)]
            table = Table(tr("The highest passes"), [tr("Attractors"), tr("Density")], rows)
            lowest = self._against(way.at, way.height, Tie("pass"))
            return Telling(tr("Join two hills"), caption, [PATH], [level, lowest], table)
        labels = clusters[land.hill[self.site]]
        caption = join(
            tr(
                "No pass found between two clusters reaches the level, so no more hills join. "
                "Drag ξ to flood or drain the landscape."
            ),
            outcome(labels),
        )
        best = [self._against(way.at, way.height, None) for way in later[:1]]
        return Telling(tr("The clusters"), caption, [PATH], [level, *best], sizes_table(labels))
