from collections.abc import Iterator
from dataclasses import replace
from typing import Any, assert_never

import numpy as np

from mllab.arrays import Floats, Ints, Rng
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessonkit.metric_use import DISTANCE_FORMULAS, chosen_metric, neighbours_within_reach
from mllab.lessonkit.pacing import Keep, Pace
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessons.clustering.base import Clustering, membership, point_distance, sizes_table
from mllab.lessons.clustering.common import require_distinct
from mllab.lessons.clustering.spectral.about import Code, Settings
from mllab.lessons.clustering.spectral.algorithm import Phase, State, spectral
from mllab.scene.charts import bars
from mllab.scene.diagram import Box, Diagram
from mllab.scene.formula import Work, percentage, term, total
from mllab.scene.frame import HIGHEST, PLANE, Axis, Key, Plot, Pointer, Probe, Row, Table
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Mark, Points, Role, Segments, shade
from mllab.scene.ties import Tie
from mllab.text import Words, join, number, tr, trn, vector

PHASES: Phases = {
    Phase.NEIGHBOURS: (tr("The nearest points"), Code.JOIN),
    Phase.GRAPH: (tr("The graph"), Code.JOIN),
    Phase.LAPLACIAN: (tr("The Laplacian"), Code.LAPLACIAN),
    Phase.EIGENVECTOR: (tr("Eigenvector"), Code.SOLVE),
    Phase.GAP: (tr("The gap"), Code.SOLVE),
    Phase.EMBED: (tr("New coordinates"), Code.EMBED),
    Phase.ASSIGN: (tr("Assign"), Code.MEANS),
    Phase.MOVE: (tr("Move"), Code.MEANS),
    Phase.DONE: (tr("The result"), Code.BACK),
}
EMBEDDED = (Phase.EMBED, Phase.ASSIGN, Phase.MOVE)
MOST_EDGES, MOST_ROWS = 4000, 9  # that are drawn


class Spectral(Clustering[State]):
    settings: Settings
    phases = PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.count = neighbours_within_reach(job, self.settings.neighbours)
        require_distinct(job.X, self.settings.k)
        self.metric = chosen_metric(job)

    def run(self, rng: Rng) -> Iterator[State | None]:
        return spectral(self.job.X, self.settings.k, self.count, self.metric, self.settings.normalised, rng)

    def pace(self) -> Pace:
        return {Phase.EIGENVECTOR: Keep(first=6), Phase.ASSIGN: Keep(first=3), Phase.MOVE: Keep(first=3)}

    def labels(self, state: State) -> Ints | None:
        return state.means.labels if state.means else None

    def measure(self, state: State) -> Measures:
        labels, (a, b) = self.labels(state), state.graph.edges.T
        return {} if labels is None else {**super().measure(state), "cut": int((labels[a] != labels[b]).sum())}

    def result(self, state: State) -> dict[str, Any]:
        return {**super().result(state), "eigenvalues": state.values.tolist()}

    def _point(self, step: Step[State]) -> int:
        return step.picked_row(self.job, int(step.state.graph.distances[:, -1].argmax()))

    def _flat(self, U: Floats) -> Floats:
        """u₂ and u₃, since u₁ is constant. An axis that k-means does not see stays at 0."""
        seen = U[:, 1 : min(self.settings.k, 2 if self.job.line else 3)]
        return np.pad(seen, ((0, 0), (0, 2 - seen.shape[1])))

    def _places(self, state: State) -> Floats:
        return self._flat(state.U) if state.phase in EMBEDDED else self.job.xy

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state, job, i = step.state, self.job, self._point(step)
        graph, xy, colours, legend = state.graph, self._places(state), self.colours(state), []
        if state.phase in (Phase.EIGENVECTOR, Phase.GAP, Phase.EMBED):
            j = state.round[0] - 1 if state.round else min(1, self.settings.k - 1)
            u = state.U[:, j]
            colours = shade((u - u.min()) / np.ptp(u) if np.ptp(u) else 0 * u + 1)
            legend = [Key(f"u{j + 1} = {number(u[at])}", int(colours[at]), "circle") for at in {u.argmin(), u.argmax()}]
        a, b = graph.edges[:: 1 + len(graph.edges) // MOST_EDGES].T
        marks: list[Mark] = [Segments(key="edges", start=xy[a], end=xy[b], colour=Role.MUTED, width=1, opacity=0.55)]
        if state.phase in (Phase.NEIGHBOURS, Phase.GRAPH, Phase.LAPLACIAN):
            first = state.phase is Phase.NEIGHBOURS
            ends = graph.neighbours[i] if first else self._joined(state, i)
            own = Segments(key="own", start=xy[i], end=xy[ends], colour=Role.ACCENT, width=2.6, motion="grow")
            marks = [own] if first else [*marks, own]
        if state.phase is Phase.DONE:
            a, b = graph.edges[colours[graph.edges[:, 0]] != colours[graph.edges[:, 1]]][:MOST_EDGES].T
            width = 3 if len(a) < 60 else 1  # many would hide the points
            marks.append(Segments(key="cut", start=xy[a], end=xy[b], colour=Role.INK, width=width, motion="fade"))
            legend = [Key(tr("cut edge"), Role.INK, "line")] * bool(len(a))
        if state.phase in (Phase.GAP, *EMBEDDED):  # copies, which can travel
            marks.append(Points(key="copies", xy=xy, colour=colours, size=10 if len(xy) < 1000 else 5))
        else:
            marks.append(job.cloud(colours))
        if state.means and state.phase in EMBEDDED:
            centres, names = self._flat(state.means.centres), [str(j + 1) for j in range(self.settings.k)]
            marks.append(
                Points(key="centres", xy=centres, colour=np.arange(len(names)), size=26, outlined=True, text=names)
            )
        plane = job.plane(marks, legend)
        if state.phase in EMBEDDED:
            up = Axis("u₃") if self.settings.k > 2 and not job.line else None
            plane = Plot(marks, Bounds.around(xy, 0.12), Axis("u₂"), up, legend, drawable=False)
        shown = state.values[: state.round[0]] if state.phase is Phase.EIGENVECTOR else state.values
        tints = np.where(np.arange(len(shown)) < self.settings.k, Role.ACCENT, Role.MUTED)
        values = bars([f"λ{j + 1}" for j in range(len(shown))], shown, tints)
        return {PLANE: plane, "matrix": self._matrix(state, i).plot(), "values": values}

    def _joined(self, state: State, i: int) -> Ints:
        edges = state.graph.edges
        return edges[(edges == i).any(axis=1)].sum(axis=1) - i

    def _matrix(self, state: State, i: int) -> Diagram:
        d, n = Diagram(420, 420), len(self.job.X)
        if state.phase is Phase.LAPLACIAN:
            rows = np.arange(n) if n <= MOST_ROWS else np.array([i, *self._joined(state, i)][:MOST_ROWS])
            box = d.numbers(Box(50, 40, 360, 360), state.graph.L[rows][:, rows].toarray(), "L", places=0, top=4)
            names = [name[:4] for name in self.job.point_names(rows)]
            d.texts([box.cells(0, j).at(0.5, 0, dy=-14) for j in range(len(rows))], names, 14, Role.MUTED)
            d.texts([box.row(j).at(0) for j in range(len(rows))], names, 14, Role.MUTED, anchor="left")
        return d

    def tell(self, step: Step[State]) -> Telling:
        state, job, i, k = step.state, self.job, self._point(step), self.settings.k
        graph, heading, me = state.graph, PHASES[state.phase][0], job.tie(i, pick=True)
        problem = r"Lu=\lambda Du" if self.settings.normalised else r"Lu=\lambda u"
        caption: Words
        match state.phase:
            case Phase.NEIGHBOURS:
                last, reach = int(graph.neighbours[i, -1]), graph.distances[i, -1]
                caption = tr(
                    "Point {row} is joined to its {n} nearest, of which the last is {d} away. Only these joins will "
                    "count from now on, and not the distances.",
                    row=self.row(i),
                    n=self.count,
                    d=reach,
                )
                work = [point_distance(job, self.metric, "d", i, last, tie=me)]
                return Telling(heading, caption, [DISTANCE_FORMULAS[self.metric.name]], work)
            case Phase.GRAPH:
                caption = join(
                    tr("Every point does the same, which makes {n} edges.", n=len(graph.edges)),
                    trn("The graph is in {n} part.", "The graph is in {n} parts.", int(graph.parts.max()) + 1),
                    tr("A point's degree counts the neighbours that it chose, and the others that chose it."),
                )
                theirs = np.setdiff1d(np.flatnonzero((graph.neighbours == i).any(axis=1)), graph.neighbours[i])
                degree = term(self.count, tie=job.tie(graph.neighbours[i])) + len(theirs)
                return Telling(
                    heading, caption, [r"d_i=\Sigma_j w_{ij}"], [Work("d_i", degree, graph.degrees[i], tie=me)]
                )
            case Phase.LAPLACIAN:
                caption = tr(
                    "L has each degree on its diagonal, and −1 for each edge. So every whole row sums to 0, and uᵀLu "
                    "measures how much a vector u differs along the edges."
                )
                row = Work(
                    r"\Sigma_j L_{ij}", term(graph.degrees[i], tie=me) - len(self._joined(state, i)), graph.L[[i]].sum()
                )
                return Telling(heading, caption, ["L=D-W", r"u^TLu=\Sigma_{i\sim j}(u_i-u_j)^2"], [row])
            case Phase.EIGENVECTOR:
                j = state.round[0]
                u, value = state.U[:, j - 1], state.values[j - 1]
                caption = tr("This vector is constant on a connected part. It differs along no edge, so λ is 0.")
                if value > 0:
                    caption = tr(
                        "The smoothest vector left has λ = {value}. It changes little within well-joined groups, and "
                        "most where few edges cross.",
                        value=value,
                    )
                size, below = (graph.degrees @ u**2, "u^TDu") if self.settings.normalised else (u @ u, "u^Tu")
                work = [Work(rf"\lambda_{{{j}}}", term(state.roughness) / size, value, tie=Tie("bars", j - 1))]
                return Telling(tr("Eigenvector {n}", n=j), caption, [problem, rf"\lambda=u^TLu/{below}"], work)
            case Phase.GAP:
                return self._tell_gap(state)
            case Phase.EMBED:
                i = step.picked("copies", i, len(job.X))
                caption = tr(
                    "Each point moves to its values in the first {k} eigenvectors. A value is nearly the mean of its "
                    "neighbours', so joined points land together.",
                    k=k,
                )
                j, ends = min(1, k - 1), self._joined(state, i)
                value, d = state.values[j], term(graph.degrees[i])
                under, formula = (
                    (d * (1 - term(value)), r"d_i(1-\lambda)")
                    if self.settings.normalised
                    else (d - value, r"d_i-\lambda")
                )
                mean = term(state.U[ends, j].sum(), tie=Tie("copies", ends)) / under
                sound = min(abs(under.evaluate()), abs(state.U[i, j])) > 1e-6
                work = [Work("u_i", mean, state.U[i, j], tie=Tie("copies", i, pick=True))] * bool(sound)
                return Telling(heading, caption, [rf"u_i=\frac{{\Sigma_{{j\sim i}}u_j}}{{{formula}}}"], work)
            case Phase.ASSIGN | Phase.MOVE:
                return self._tell_means(step, step.picked("copies", i, len(job.X)))
            case Phase.DONE:
                cut, every = int(step.measures["cut"]), len(graph.edges)
                caption = tr(
                    "Back in the data, each point keeps its cluster. The borders cut {cut} of the {n} edges, whatever "
                    "the clusters' shapes.",
                    cut=cut,
                    n=every,
                )
                work = [Work(r"\text{cut}/m", percentage(term(cut, tie=Tie("cut")), every), cut / every)]
                symbols = [r"\text{cut}=|\{i\sim j:c_i\ne c_j\}|"]
                return Telling(heading, caption, symbols, work, sizes_table(self.colours(state)))
            case _:
                assert_never(state.phase)

    def _tell_gap(self, state: State) -> Telling:
        """A gap counts against the eigenvalue above it, since a long cluster's own eigenvalues rise ever faster."""
        values, symbols = state.values, [r"g_k=(\lambda_{k+1}-\lambda_k)/\lambda_{k+1}"]
        gaps = np.diff(values[1:]) / np.where(values[2:] > 0, values[2:], 1)
        if not gaps.any():
            return Telling(tr("The gap"), tr("These eigenvalues have no gap, so they give no hint at k."), symbols)
        j = 2 + int(gaps.argmax())
        caption = tr(
            "Each eigenvalue near 0 stands for a group that is nearly cut off. The widest gap here comes after number "
            "{j}, which hints at so many clusters; k is {k}.",
            j=j,
            k=self.settings.k,
        )
        below, above = (term(values[n], tie=Tie("bars", n)) for n in (j - 1, j))
        rows = [Row([n, values[n - 1], g], chosen=n == j) for n, g in enumerate(gaps.tolist(), 2)]
        work = [Work(f"g_{{{j}}}", (above - below) / above, gaps[j - 2])]
        return Telling(tr("The gap"), caption, symbols, work, Table(tr("The gap"), ["k", "λ", "g"], rows, HIGHEST))

    def _tell_means(self, step: Step[State], i: int) -> Telling:
        state, k = step.state, self.settings.k
        assert state.means
        labels, centres, axis = self.colours(state), state.means.centres, min(1, k - 1)
        j, heading = int(labels[i]), PHASES[state.phase][0]
        if state.phase is Phase.MOVE:
            members = labels == j
            mean = term(state.U[members, axis].sum(), tie=Tie("copies", members)) / members.sum()
            caption = tr(
                "Each centre moves to the mean of its points. Centre {j} has {n}.", j=j + 1, n=int(members.sum())
            )
            work = Work(r"\mu", mean, centres[j, axis], tie=Tie("centres", j))
            return Telling(heading, caption, [r"\mu_j=\Sigma_{i\in C_j}u_i/|C_j|"], [work])
        caption = tr(
            "Here the groups are compact, so k-means can part them. Point {row} joins centre {j}, the nearest.",
            row=self.row(i),
            j=j + 1,
        )
        squares = total(((term(a) - b) ** 2 for a, b in zip(state.U[i, :k], centres[j], strict=True)), 3)
        work = Work("d^2", squares, ((state.U[i, :k] - centres[j]) ** 2).sum(), tie=Tie("copies", i, pick=True))
        return Telling(heading, caption, [r"c_i=\arg\min_j\Vert u_i-\mu_j\Vert^2"], [work])

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        state, xy = step.state, self._places(step.state)
        if pointer.panel == "matrix":
            return self._matrix(state, self._point(step)).probe(pointer)
        if pointer.panel != PLANE or (i := pointer.nearest(xy)) is None:
            return None
        ends, lines = (
            self._joined(state, i),
            [membership(self.row(i), int(self.colours(state)[i]) if state.means else -2)],
        )
        lines += [
            tr("Degree {d}", d=len(ends)),
            *([f"u = {vector(state.U[i, : self.settings.k])}"] * bool(state.U.size)),
        ]
        rays = Segments(key="probed", start=xy[i], end=xy[ends], colour=Role.ACCENT, width=2.4)
        return Probe(lines, {PLANE: [replace(rays, motion="cut")]})


LESSON = Spectral
