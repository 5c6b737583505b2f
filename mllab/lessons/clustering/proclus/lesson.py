from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from mllab.arrays import Ints, Rng
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessons.clustering.base import Clustering, noise_keys, outcome
from mllab.lessons.clustering.centres import numbered_centres
from mllab.lessons.clustering.common import require_distinct
from mllab.lessons.clustering.proclus import algorithm
from mllab.lessons.clustering.proclus.algorithm import Trial, proclus, segmental
from mllab.lessons.clustering.subspace import Columns
from mllab.maths.labels import cluster_sizes
from mllab.scene.frame import PLANE, Explanation, Key, Plot, Pointer, Probe, Row, Table
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Mark, Matrix, Points, Role
from mllab.text import Words, apart, join, tex, tr

NARRATED = 3  # trials told in three steps; later ones are shown only if they are better
Z = r"Z_{ij}=\frac{X_{ij}-\bar X_i}{\sigma_i}"
SEGMENTAL = r"d_D(x,m)=\frac{1}{|D|}\sum_{j\in D}|x_j-m_j|"


@dataclass(frozen=True)
class State:
    phase: str  # candidates, medoids, columns, assign, refine, cluster or outliers
    of: algorithm.State
    focus: int = 0  # the cluster whose columns the plane shows


class Proclus(Clustering[State]):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.k, self.columns = self.values["k"], Columns(job)
        require_distinct(job.X, self.k)

    def run(self, rng: Rng) -> Iterator[State | None]:
        for state in proclus(self.job.X, self.k, self.values["dimensions"], self.values["patience"], rng):
            if state.phase == "outliers" and not self.job.planar:
                yield from (State("cluster", state, j) for j in range(self.k))
            if state.phase != "trial":
                yield State(state.phase, state)
            elif state.number <= NARRATED:
                yield from (State(phase, state) for phase in ("medoids", "columns", "assign"))
            else:
                yield (
                    State("assign", state)
                    if state.trial and state.best and state.trial.cost < state.best.cost
                    else None
                )

    def _shown(self, state: State) -> Trial | None:
        """The trial whose clusters are on the picture."""
        return state.of.best if state.phase in ("medoids", "columns", "cluster") else state.of.trial

    def labels(self, state: State) -> Ints | None:
        return trial.labels if (trial := self._shown(state)) else None

    def measure(self, state: State) -> Measures:
        return {"cost": trial.cost, **super().measure(state)} if (trial := self._shown(state)) else {}

    def _pair(self, state: State) -> tuple[int, int]:
        trial = state.of.trial if state.phase in ("refine", "cluster", "outliers") else None
        return self.columns.pair(sorted(trial.z[state.focus].argsort()[:2].tolist()) if trial else ())

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state, trial, X = step.state, step.state.of.trial, self.job.X
        pair, colours = self._pair(state), self.colours(state)
        if state.phase == "cluster":
            colours = np.where(colours == state.focus, colours, Role.FAINT)
        over: list[Mark] = []
        lines = [self.columns.lines("rows", X, colours, 1, 0.7 if state.phase == "cluster" else 0.35)]
        legend = noise_keys(colours)
        if state.phase in ("candidates", "medoids"):
            over.append(
                Points(key="candidates", xy=X[state.of.candidates][:, pair], shape="ring", size=20, motion="fade")
            )
            legend.append(Key(tr("candidate medoid"), Role.INK, "ring"))
        if not trial:
            lines.append(
                self.columns.lines(
                    "medoids", X[state.of.candidates], np.full(len(state.of.candidates), Role.INK), 1.5, 1
                )
            )
        else:
            over.append(numbered_centres(X[trial.medoids][:, pair]))
            lines.append(self.columns.lines("medoids", X[trial.medoids], np.arange(self.k), 3, 1))
            j, column = np.nonzero(trial.columns & (state.phase != "medoids"))
            own = np.column_stack([column, self.columns.heights(X[trial.medoids])[j, column]])
            lines.append(
                Points(key="own", xy=own, colour=j, size=22, outlined=True, text=[str(i + 1) for i in j], motion="fade")
            )
        plane = self.columns.plane(pair, colours, [], over, legend)
        return {
            PLANE: plane,
            "scores": self._scores(None if state.phase == "medoids" else trial),
            "columns": self.columns.parallel(lines),
        }

    def _scores(self, trial: Trial | None) -> Plot:
        """A row for each column, with each medoid's chosen ones in its colour."""
        if trial is None:
            return Plot([], Bounds(0, 1, 0, 1))
        z = [[f"{value:.2f}".replace("-", "−") for value in row] for row in trial.z.T]
        cells = [
            ["", *(str(j + 1) for j in range(self.k))],
            *([name, *row] for name, row in zip(self.job.names, z, strict=True)),
        ]
        tints = np.full((self.columns.d + 1, self.k + 1), Role.PAPER)
        tints[1:, 1:] = np.where(trial.columns.T, np.arange(self.k), Role.PAPER)
        matrix = Matrix(key="z", cells=cells, edges=list(range(self.k + 2)), colour=tints, header=True)
        return Plot([matrix], matrix.bounds)

    def _explain_medoids(self, heading: Words, trial: Trial, best: Trial | None) -> Explanation:
        few, rule = algorithm.BAD * len(self.job.X) / self.k, [rf"|C_i|<{algorithm.BAD}\cdot n/k"]
        bound = rf"{algorithm.BAD}\times {len(self.job.X)}/{self.k}={tex(few)}"
        if best is None:
            caption = tr("{k} of the candidates are drawn as the first medoids.", k=self.k)
            return Explanation(heading, caption, 3, rule, [bound])
        replaced = np.flatnonzero(trial.medoids != best.medoids)
        count, j = min((int((best.labels == j).sum()), int(j) + 1) for j in replaced)
        why = (
            tr("A medoid that wins few points may be an outlier, or share a cluster.")
            if count < few
            else tr("No medoid wins too few points, so one is changed in case that helps.")
        )
        what = tr("Medoid {j} won {count} in the best trial so far, and is replaced.", j=j, count=count)
        sign = "<" if count < few else r"\ge"
        return Explanation(heading, join(why, what), 3, rule, [f"|C_{{{j}}}|={count}{sign} {bound}"])

    def explain(self, step: Step[State]) -> Explanation:
        state, of, trial = step.state, step.state.of, step.state.of.trial
        if not trial:
            caption = tr(
                "From a random sample, {count} candidates are picked one by one, each as far as can be from those "
                "before. Every cluster is then likely to hold one.",
                count=len(of.candidates),
            )
            return Explanation(
                tr("Candidate medoids"),
                caption,
                1,
                [r"\arg\max_x\ \min_{m\in M}\ d(x,m)"],
                [f"|M|={len(of.candidates)}"],
            )
        heading, sizes = tr("Trial {t}", t=of.number), cluster_sizes(trial.labels, self.k)
        rows = [
            Row(
                [self.row(m), self.columns.named(np.flatnonzero(trial.columns[j])), sizes[j]],
                j,
                state.phase == "cluster" and j == state.focus,
            )
            for j, m in enumerate(trial.medoids)
        ]
        table = Table(tr("Clusters"), [tr("Medoid"), tr("Subspace"), tr("Points")], rows)
        column = int(trial.z[state.focus].argmin())
        lowest = f"Z_{{{state.focus + 1},{column + 1}}}={tex(trial.z[state.focus, column])}"
        if state.phase == "medoids":
            return self._explain_medoids(heading, trial, of.best)
        if state.phase == "columns":
            caption = tr(
                "X is the mean distance from a medoid to its neighbours, in one column. A low Z means that column is "
                "unusually tight. The lowest {count} are chosen, at least two for each medoid.",
                count=int(trial.columns.sum()),
            )
            return Explanation(heading, caption, 4, [Z], [lowest], table)
        if state.phase == "assign":
            verdict = None
            if of.best:
                old = apart(of.best.cost, trial.cost)[0]
                verdict = (
                    tr("That beats {old}, so these medoids are kept.", old=old)
                    if trial.cost < of.best.cost
                    else tr("That is no better than {old}, so the trial is dropped.", old=old)
                )
            caption = join(
                tr(
                    "Each point joins the medoid that is nearest in that medoid's own columns. The cost is {cost}.",
                    cost=trial.cost,
                ),
                verdict,
            )
            distances = segmental(self.job.X[:1], self.job.X[trial.medoids], trial.columns)[:, 0]
            return Explanation(heading, caption, 5, [SEGMENTAL], [rf"d(x_{{{self.row(0)}}},m)={tex(distances)}"], table)
        if state.phase == "refine":
            caption = tr(
                "The search is over. The columns are chosen again, now from each cluster's own points, and the points "
                "are assigned again. The cost is {cost}.",
                cost=trial.cost,
            )
            return Explanation(tr("Refine"), caption, 6, [Z], [lowest], table)
        if state.phase == "cluster":
            caption = tr(
                "This cluster is tight in {columns}: its lines pinch together on those axes, and spread over all the "
                "others.",
                columns=rows[state.focus].cells[1],
            )
            return Explanation(tr("Cluster {j} in its subspace", j=state.focus + 1), caption, 6, [Z], [lowest], table)
        caption = join(
            tr(
                "A point is an outlier if it is farther from every medoid than the next medoid is, in that medoid's "
                "columns."
            ),
            outcome(trial.labels),
        )
        return Explanation(
            tr("Outliers"), caption, 7, [r"\forall i:\ d_{D_i}(x,m_i)>\min_{j\neq i}\ d_{D_i}(m_j,m_i)"], [], table
        )

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        return (
            None
            if pointer.panel == "scores"
            else self.columns.probe(pointer, self._pair(step.state), self.labels(step.state))
        )

    def result(self, state: State) -> dict[str, Any]:
        if not (trial := state.of.trial):
            return super().result(state)
        subspaces = [[self.job.names[c] for c in np.flatnonzero(own)] for own in trial.columns]
        return {**super().result(state), "medoids": self.job.train.rows[trial.medoids].tolist(), "subspaces": subspaces}


LESSON = Proclus
