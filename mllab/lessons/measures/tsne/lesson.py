from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any, assert_never

import numpy as np
from scipy.special import entr, xlogy

from mllab.arrays import Floats, Ints, Rng
from mllab.lessonkit.endings import LESSON_DATA, Unsuitable
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Lesson, Measures, Step
from mllab.lessonkit.metric_use import chosen_metric
from mllab.lessonkit.pacing import Keep, Pace
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessons.measures.tsne import algorithm
from mllab.lessons.measures.tsne.about import Code, Settings
from mllab.lessons.measures.tsne.algorithm import Phase, State
from mllab.maths.distances import Metric
from mllab.maths.neighbours import nearest_others
from mllab.scene.charts import Curve, chart
from mllab.scene.diagram import Box, Diagram
from mllab.scene.formula import Work, exp, term, total
from mllab.scene.frame import PLANE, Axis, Key, Plot, Pointer, Probe
from mllab.scene.geometry import Bounds
from mllab.scene.legends import class_keys, class_names
from mllab.scene.marks import Bars, Mark, Points, Role, Segments
from mllab.scene.ties import Tie
from mllab.text import Words, join, percent, tr

PHASES: Phases = {
    Phase.SEARCH: (tr("Try a bandwidth"), Code.SEARCH),
    Phase.BANDWIDTH: (tr("Each point's bandwidth"), Code.SEARCH),
    Phase.JOINT: (tr("P, in the data"), Code.JOINT),
    Phase.START: (tr("Q, on the map"), Code.START),
    Phase.FORCES: (tr("The forces"), Code.FORCES),
    Phase.MOVE: (tr("Move"), Code.MOVE),
    Phase.DONE: (tr("The result"), Code.MOVE),
}
SEARCHING = (Phase.SEARCH, Phase.BANDWIDTH)
NEAREST, MOST_BARS, MOST_CELLS = 10, 80, 100


class TSNE(Lesson[State]):
    settings: Settings
    phases = PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        if (n := len(job.X)) < 4:
            raise Unsuitable(tr("This lesson needs at least four points."), LESSON_DATA)
        self.perplexity = min(self.settings.perplexity, (n - 1) / 2)
        if self.perplexity < self.settings.perplexity:
            job.notes.append(tr("With so few points, the perplexity is lowered to {value}.", value=self.perplexity))
        self.D = chosen_metric(job).between(job.X, job.X)
        self.near = np.argsort(self.D + np.diag(np.full(n, np.inf)), kind="stable")[:, : min(MOST_BARS, n - 1)].copy()

    def run(self, rng: Rng) -> Iterator[State]:
        return algorithm.tsne(self.D, self.perplexity, self.settings.iterations, self.settings.exaggeration, rng)

    def pace(self) -> Pace:
        n = self.settings.iterations
        return {
            Phase.SEARCH: Keep(first=3),
            Phase.FORCES: Keep(first=1, of=n, spread=3),
            Phase.MOVE: Keep(of=n, spread=26),
        }

    def progress(self, state: State) -> float | None:
        return state.round[0] / self.settings.iterations if state.phase is Phase.MOVE else None

    def measure(self, state: State) -> Measures:
        if not len(state.Y):
            return {}
        k = min(NEAREST, (len(state.Y) - 1) // 2)
        kept = (nearest_others(state.Y, k, Metric())[1][:, :, None] == self.near[:, None, :k]).any(axis=2).mean()
        done = self.settings.iterations if state.phase is Phase.DONE else max(state.round, default=0)
        return {
            "iteration": done - (state.phase is Phase.FORCES),
            "kl": algorithm.divergence(state.P, state.Y),
            "kept": kept,
        }

    def result(self, state: State) -> dict[str, Any]:
        found = {"bandwidths": self.job.per_row(state.sigmas)}
        columns = {
            f"tsne{axis + 1}": self.job.per_row(column) for axis, column in enumerate(state.Y.T if len(state.Y) else ())
        }
        return {**found, "transformed": columns}

    def _point(self, step: Step[State]) -> int:
        return step.picked("map", step.picked_row(self.job, 0), len(self.D))

    def _chances(self, state: State, i: int) -> Floats:
        """p(j|i), for every j."""
        squares = np.where(np.arange(len(self.D)) == i, np.inf, self.D[i] ** 2)
        return algorithm.neighbour_chances(squares[None], state.sigmas[[i]])[0]

    def _forces(self, state: State, i: int) -> tuple[Floats, Floats]:
        """The pull on point i and the push. Together they are minus the gradient."""
        W = algorithm.student_weights(state.Y)
        towards = 4 * W[i, :, None] * (state.Y - state.Y[i])
        return state.exaggeration * state.P[i] @ towards, -W[i] / W.sum() @ towards

    @cached_property
    def _some(self) -> Ints:
        """The rows of the two matrices, class by class."""
        return np.argsort(self.job.y, kind="stable")[:: -(-len(self.D) // MOST_CELLS)]

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state, job, i = step.state, self.job, self._point(step)
        xy, ends = state.Y if len(state.Y) else job.xy, self.near[i, : int(np.ceil(self.perplexity))]
        rays = Segments(key="rays", start=xy[i], end=xy[ends], colour=Role.MUTED, width=1.2)
        if not len(state.Y):
            p = self._chances(state, i)
            marks: list[Mark] = [replace(rays, width=0.6 + 5 * p[ends] / p.max(), colour=Role.INK), job.cloud(job.y)]
            plane = job.plane([*marks, *class_names(job.data, xy, job.y)])
        else:
            bounds, legend = Bounds.around(xy), []
            marks = [
                Points(key="map", xy=xy, colour=job.y, shape="class", size=float(np.clip(90 / len(xy) ** 0.4, 4, 13)))
            ]
            if state.phase is Phase.FORCES:
                forces = np.array(self._forces(state, i))
                tips = xy[i] + forces * 0.2 * bounds.width / (np.abs(forces).max() or 1)
                colours = np.array([Role.INK, Role.WARNING])
                marks = [
                    rays,
                    *marks,
                    Segments(
                        key="forces", start=xy[[i, i]], end=tips, colour=colours, width=4, arrow=True, motion="grow"
                    ),
                ]
                legend = [Key(tr("pull"), Role.INK, "line"), Key(tr("push"), Role.WARNING, "line")]
            names = class_names(job.data, xy, job.y) if step.measures["kept"] > 0.3 else []
            plane = Plot(
                [*marks, *names],
                bounds,
                Axis(),
                Axis(),
                legend or ([] if names else class_keys(job.data)[:12]),
                drawable=False,
            )
        cost = chart([Curve("", step.curve("iteration", "kl"))], tr("iteration"), self.settings.iterations)
        return {
            PLANE: plane,
            "neighbours": self._neighbours(state, i),
            "matrices": self._matrices(state).plot(),
            "cost": cost if state.round or state.phase is Phase.DONE else replace(cost, marks=[]),
        }

    def _neighbours(self, state: State, i: int) -> Plot:
        p = self._chances(state, i)[self.near[i]]
        marks = [Bars(key="chances", x=np.arange(len(p)) + 1.0, height=p, colour=self.job.y[self.near[i]])]
        bounds = Bounds(0, len(p) + 1, 0, 1.1 * p.max())
        return Plot(marks if state.phase in SEARCHING else [], bounds, Axis(whole=True), Axis("p(j|i)"))

    def _matrices(self, state: State) -> Diagram:
        d, cells = Diagram(480, 230), np.ix_(self._some, self._some)
        if len(state.P):
            top = np.quantile(state.P[cells], 0.98) ** 0.5 or 1.0
            both = {"P": state.P} | ({"Q": algorithm.map_chances(state.Y)} if len(state.Y) else {})
            for left, (name, chances) in zip((25, 255), both.items(), strict=False):
                d.image(
                    box := Box(left + 115 * (len(both) == 1), 26, 200, 200), np.sqrt(chances[cells]), f"√{name}", top
                )
                d.name(box, name, Role.INK)
        return d

    def tell(self, step: Step[State]) -> Telling:
        state, job, i = step.state, self.job, self._point(step)
        j, row, heading = int(self.near[i, 0]), job.point_names([i])[0], PHASES[state.phase][0]
        me = Tie("map", i, pick=True) if len(state.Y) else job.tie(i, pick=True)
        caption: Words
        match state.phase:
            case Phase.SEARCH | Phase.BANDWIDTH:
                p, sigma, found = self._chances(state, i), state.sigmas[i], state.perplexities[i]
                caption = tr(
                    "A bell of width σ = {sigma} gives each neighbour of point {row} a chance. They are spread as if "
                    "over {found} points, and we want {wanted}.",
                    sigma=sigma,
                    row=row,
                    found=found,
                    wanted=self.perplexity,
                )
                then = tr("So σ must shrink.") if found > self.perplexity else tr("So σ must grow.")
                if state.phase is Phase.BANDWIDTH:
                    low, high = state.sigmas.min(), state.sigmas.max()
                    then = tr("Other points get from {low}, in a crowd, to {high}.", low=low, high=high)
                bells = np.exp(-(np.delete(self.D[i], i) ** 2) / (2 * sigma**2)).sum()
                chance = exp(-(term(self.D[i, j], tie=job.tie(j)) ** 2) / (2 * term(sigma) ** 2)) / bells
                work = [Work("p_{j|i}", chance, p[j])] if bells > 1e-99 else []
                work.append(Work("2^H", 2 ** term(entr(p).sum() / np.log(2)), found, tie=me))
                symbols = [r"p_{j|i}\propto e^{-d_{ij}^2/2\sigma_i^2}", r"H=-\Sigma_j\,p_{j|i}\log_2p_{j|i}"]
                return Telling(heading, join(caption, then), symbols, work)
            case Phase.JOINT:
                caption = tr(
                    "Each pair's two chances are averaged into P, which is all that the map will know of the data. Its "
                    "rows are sorted by class, so a class that keeps together shows as a block."
                )
                both = term(self._chances(state, i)[j], tie=job.tie(j)) + self._chances(state, j)[i]
                work = [Work("p_{ij}", both / (2 * term(len(self.D))), state.P[i, j], tie=me)]
                return Telling(heading, caption, [r"p_{ij}=(p_{j|i}+p_{i|j})/2n"], work)
            case Phase.START:
                W = algorithm.student_weights(state.Y)
                caption = tr(
                    "The map starts as a tiny random cloud. Its own chances Q come from a heavy-tailed curve, and are "
                    "nearly all alike. The aim is to make Q look like P."
                )
                gap = term(np.linalg.norm(state.Y[i] - state.Y[j]), tie=Tie("map", j))
                work = [Work("q_{ij}", 1 / (1 + gap**2) / W.sum(), algorithm.map_chances(state.Y)[i, j], tie=me)]
                return Telling(
                    heading, caption, [r"w_{ij}=1/(1+\Vert y_i-y_j\Vert^2)", r"q_{ij}=w_{ij}/\Sigma w"], work
                )
            case Phase.FORCES:
                pull, push = self._forces(state, i)
                caption = tr(
                    "The neighbours of point {row} in the data pull it, with {pull} in all. Every point near it on the "
                    "map pushes, with {push}. It will rest where the two balance.",
                    row=row,
                    pull=np.linalg.norm(pull),
                    push=np.linalg.norm(push),
                )
                axis = int(np.abs(state.gradient[i]).argmax())
                both = total(term(force[axis], tie=Tie("forces", n)) for n, force in enumerate((pull, push)))
                work = [Work(f"F_{'xy'[axis]}", both, -state.gradient[i, axis], tie=me)]
                return Telling(heading, caption, [r"F_i=4\,\Sigma_j(p_{ij}-q_{ij})\,w_{ij}(y_j-y_i)"], work)
            case Phase.MOVE:
                caption = tr(
                    "Q is now {kl} away from P. With plain pulls, the groups spread out and settle.",
                    kl=step.measures["kl"],
                )
                if state.exaggeration > 1:
                    caption = tr(
                        "Q is now {kl} away from P. The pulls are still {times} times as strong, so groups gather "
                        "tightly and can pass each other.",
                        kl=step.measures["kl"],
                        times=state.exaggeration,
                    )
                speed = algorithm.MOMENTUM * term(state.earlier[i, 0]) + state.rate * term(-state.gradient[i, 0])
                work = [Work("v_x", speed, state.velocity[i, 0], tie=me)]
                rule = r"v\leftarrow 0.8v+\eta F,\quad y\leftarrow y+v"
                return Telling(tr("Iteration {n}", n=state.round[0]), caption, [rule], work)
            case Phase.DONE:
                caption = tr(
                    "Of each point's nearest neighbours in the data, {share} are among its nearest on the map. Read "
                    "only who is beside whom: the sizes of groups and the gaps between them mean nothing.",
                    share=percent(step.measures["kept"]),
                )
                Q = algorithm.map_chances(state.Y)
                costs = term(xlogy(state.P, state.P).sum()) - xlogy(state.P, Q).sum()
                work = [Work(r"\text{KL}", costs, step.measures["kl"], tie=me)]
                return Telling(heading, caption, [r"\text{KL}=\Sigma\,p\ln p-\Sigma\,p\ln q"], work)
            case _:
                assert_never(state.phase)

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        state = step.state
        xy = state.Y if len(state.Y) else self.job.xy
        if pointer.panel == "matrices":
            return self._matrices(state).probe(pointer)
        if pointer.panel != PLANE or (i := pointer.nearest(xy)) is None:
            return None
        ends = self.near[i, :NEAREST]
        words = tr("Point {row}, with σ = {sigma}", row=self.job.point_names([i])[0], sigma=state.sigmas[i])
        rays = Segments(key="probed", start=xy[i], end=xy[ends], colour=Role.INK, width=2)
        return Probe([words, tr("The lines go to its nearest neighbours in the data.")], {PLANE: [rays]})


LESSON = TSNE
