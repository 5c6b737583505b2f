"""What the PROCLUS lesson says at each step."""

from collections.abc import Callable, Sequence
from typing import assert_never

import numpy as np

from mllab.arrays import Bools, Ints
from mllab.lessonkit.lesson import Step
from mllab.lessonkit.metric_use import distance
from mllab.lessonkit.telling import Phases, Telling, compared
from mllab.lessons.clustering.base import outcome
from mllab.lessons.clustering.proclus.about import Code
from mllab.lessons.clustering.proclus.algorithm import (
    BAD,
    MANHATTAN,
    Phase,
    State,
    Trial,
    localities,
    nearest_other,
    segmental,
)
from mllab.lessons.clustering.subspace import Columns
from mllab.maths.labels import NOISE, cluster_sizes
from mllab.maths.thresholds import at_least
from mllab.scene.formula import Work, term, total
from mllab.scene.frame import Row, Table
from mllab.scene.ties import Tie
from mllab.text import Words, apart, join, tex, tr

PHASES: Phases = {
    Phase.CANDIDATES: (tr("Candidate medoids"), Code.CANDIDATES),
    Phase.MEDOIDS: (tr("Pick the medoids"), Code.MEDOIDS),
    Phase.COLUMNS: (tr("Find the tight columns"), Code.COLUMNS),
    Phase.ASSIGN: (tr("Assign"), Code.ASSIGN),
    Phase.REFINE: (tr("Refine"), Code.REFINE),
    Phase.CLUSTER: (tr("A cluster in its subspace"), Code.REFINE),
    Phase.OUTLIERS: (tr("Outliers"), Code.OUTLIERS),
}
Z = r"Z_{ij}=\frac{X_{ij}-\bar X_i}{\sigma_i}"
SEGMENTAL = r"d_D(x,m)=\frac{1}{|D|}\sum_{j\in D}|x_j-m_j|"


class Story:
    def __init__(self, columns: Columns, step: Step[State], worked: Callable[[int], tuple[int, Tie]]) -> None:
        """`worked` turns the usual point into the one that is worked."""
        self.columns, self.job, self.X = columns, columns.job, columns.job.X
        self.step, self.state, self.worked = step, step.state, worked

    def tell(self) -> Telling:
        state, trial = self.state, self.state.trial
        if state.phase is Phase.CANDIDATES:
            return self._candidates(state.candidates)
        assert trial
        heading = tr("Trial {t}", t=state.round[0]) if state.round else PHASES[state.phase][0]
        match state.phase:
            case Phase.MEDOIDS:
                return self._medoids(heading, trial, state.best)
            case Phase.COLUMNS:
                caption = tr(
                    "X is the mean distance from a medoid to its neighbours, in one column. A low Z means that column "
                    "is unusually tight. The lowest {count} are chosen, at least two for each medoid.",
                    count=int(trial.columns.sum()),
                )
                work = self._z(trial, localities(self.X, trial.medoids))
            case Phase.ASSIGN:
                return self._assign(heading, trial, state.best)
            case Phase.REFINE:
                caption = tr(
                    "The search is over. The columns are chosen again, now from each cluster's own points, and the "
                    "points are assigned again. The cost is {cost}.",
                    cost=trial.cost,
                )
                work = self._z(trial, [(state.best or trial).labels == j for j in range(len(trial.medoids))])
            case Phase.CLUSTER:
                heading = tr("Cluster {j} in its subspace", j=state.focus + 1)
                caption = tr(
                    "This cluster's columns are {columns}. The lower a column's Z, the closer its lines keep to the "
                    "medoid on that axis.",
                    columns=self.columns.named(np.flatnonzero(trial.columns[state.focus])),
                )
                work = self._z(trial, [])
            case Phase.OUTLIERS:
                return self._outliers(heading, trial)
            case _:
                assert_never(state.phase)
        return Telling(heading, caption, [Z], work, self._table(trial))

    def _candidates(self, candidates: Ints) -> Telling:
        caption = tr(
            "From a random sample, {count} candidates are picked one by one, each as far as can be from those "
            "before. Every cluster is then likely to hold one.",
            count=len(candidates),
        )
        work, places = [], self.X[candidates]
        if i := max(self.step.picked("candidates", 1, len(candidates)), 1) * (len(candidates) > 1):
            (j,), (gap,) = MANHATTAN.nearest(places[[i]], places[:i])
            sum_ = distance(MANHATTAN, places[i], places[j], Tie("candidates", i, pick=True), Tie("candidates", j))
            work.append(Work("d", sum_, gap))
        return Telling(tr("Candidate medoids"), caption, [r"\arg\max_x\ \min_{m\in M}\ d(x,m)"], work)

    def _medoids(self, heading: Words, trial: Trial, best: Trial | None) -> Telling:
        places, k, work = self.X[trial.medoids], len(trial.medoids), list[Work | str]()
        caption: Words = tr("{k} of the candidates are drawn as the first medoids.", k=k)
        symbols, i = [r"\delta_i=\min_{j\neq i}\ d(m_i,m_j)"], 0
        if best:
            few = BAD * len(self.X) / k
            count, i = min(
                (int((best.labels == j).sum()), int(j)) for j in np.flatnonzero(trial.medoids != best.medoids)
            )
            why = (
                tr("A medoid that wins few points may be an outlier, or share a cluster.")
                if not at_least(count, few)
                else tr("No medoid wins too few points, so one is changed in case that helps.")
            )
            caption = join(
                why, tr("Medoid {j} won {count} in the best trial so far, and is replaced.", j=i + 1, count=count)
            )
            sign = r"\ge" if at_least(count, few) else "<"
            symbols.insert(0, rf"|C_i|<{BAD}\cdot n/k")
            work += [f"|C_{{{i + 1}}}|={count}{sign} {tex(few)}", Work("", BAD * term(len(self.X)) / k, few)]
        if k > 1:
            i, between = self.step.picked("centres", i, k), MANHATTAN.between(places, places)
            j = int(np.where(np.arange(k) == i, np.inf, between[i]).argmin())
            reach = distance(MANHATTAN, places[i], places[j], Tie("centres", i, pick=True), Tie("centres", j))
            work.append(Work(rf"\delta_{{{i + 1}}}", reach, nearest_other(between)[i]))
            caption = join(caption, tr("A medoid's neighbours are the points within δ, its distance to the next one."))
        return Telling(heading, caption, symbols, work)

    def _z(self, trial: Trial, groups: Sequence[Bools]) -> list[Work]:
        """The lowest score of the medoid in focus, or the cell that was clicked."""
        k, focus = len(trial.medoids), self.state.focus
        row, column = divmod(self.step.picked("z", 0, (self.columns.d + 1) * (k + 1)), k + 1)
        i, j = (column - 1, row - 1) if row and column else (focus, int(trial.z[focus].argmin()))
        spread, cell, work = trial.spread[i], Tie("z", (j + 1, i + 1), pick=True), []
        if groups and groups[i].any():
            gaps = np.abs(self.X[groups[i], j] - self.X[trial.medoids[i], j])
            work.append(Work(f"X_{{{i + 1},{j + 1}}}", term(gaps.sum(), tie=Tie("centres", i)) / len(gaps), spread[j]))
        z = (term(spread[j], tie=Tie("centres", i)) - spread.mean()) / (spread.std(ddof=1) or 1)
        return [*work, Work(f"Z_{{{i + 1},{j + 1}}}", z, trial.z[i, j], tie=cell)]

    def _segmental(self, trial: Trial, i: int, point: int, tie: Tie, found: float) -> Work:
        x, m = self.X[[point, trial.medoids[i]]][:, trial.columns[i]]
        gaps = (
            distance(MANHATTAN, x, m, tie, Tie("centres", i))
            if len(x) == 2
            else total(term(gap, tie=tie) for gap in np.abs(x - m))
        )
        return Work(f"d_{{{i + 1}}}", gaps / len(x), found)

    def _assign(self, heading: Words, trial: Trial, best: Trial | None) -> Telling:
        old, new = apart((best or trial).cost, trial.cost)
        verdict = None
        if best:
            kept = tr("That beats {old}, so these medoids are kept.", old=old)
            verdict = (
                kept
                if trial.cost < best.cost
                else tr("That is no better than {old}, so the trial is dropped.", old=old)
            )
        joins = tr(
            "Each point joins the medoid that is nearest in that medoid's own columns. The cost is {cost}.", cost=new
        )
        point, tie = self.worked(0)
        d, i = segmental(self.X[[point]], self.X[trial.medoids], trial.columns)[:, 0], int(trial.labels[point])
        clusters = [(j, self.X[trial.labels == j][:, trial.columns[j]]) for j in np.unique(trial.labels).tolist()]
        sums = (term(np.abs(c - c.mean(axis=0)).sum() / c.shape[1], tie=Tie("centres", j)) for j, c in clusters)
        work: list[Work | str] = [
            self._segmental(trial, i, point, tie, d.min()),
            f"d={tex(d)}",
            Work("J", total(sums) / len(self.X), trial.cost),
        ]
        symbols = [SEGMENTAL, r"J=\frac{1}{n}\sum_x d_D(x,\mu_{c(x)})"]
        return Telling(heading, join(joins, verdict), symbols, work, self._table(trial))

    def _outliers(self, heading: Words, trial: Trial) -> Telling:
        caption = join(
            tr(
                "A point is an outlier if it is farther from every medoid than the next medoid is, in that medoid's "
                "columns."
            ),
            outcome(trial.labels),
        )
        point, tie = self.worked(int((trial.labels == NOISE).argmax()))
        d = segmental(self.X[[*trial.medoids, point]], self.X[trial.medoids], trial.columns)
        reach = nearest_other(d[:, :-1])
        i = int((d[:, -1] - reach).argmin())  # the medoid that comes nearest to holding it
        sign = ">" if trial.labels[point] == NOISE else r"\le"
        work = compared(self._segmental(trial, i, point, tie, d[i, -1]), sign, reach[i])
        symbols = [r"\forall i:\ d_{D_i}(x,m_i)>\min_{j\neq i}\ d_{D_i}(m_j,m_i)"]
        return Telling(heading, caption, symbols, [work], self._table(trial))

    def _table(self, trial: Trial) -> Table:
        """The sizes are known only once the points are assigned."""
        sizes, shown = cluster_sizes(trial.labels, len(trial.medoids)), 2 if self.state.phase is Phase.COLUMNS else 3
        rows = []
        for j, medoid in enumerate(trial.medoids):
            cells = [self.job.row_number(medoid), self.columns.named(np.flatnonzero(trial.columns[j])), sizes[j]]
            rows.append(Row(cells[:shown], j, self.state.phase is Phase.CLUSTER and j == self.state.focus))
        return Table(tr("Clusters"), [tr("Medoid"), tr("Subspace"), tr("Points")][:shown], rows)
