"""What the agglomerative lesson says at each step."""

from typing import assert_never

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Step
from mllab.lessonkit.metric_use import DISTANCE_FORMULAS, distance
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessons.clustering.agglomerative.about import Code, Settings
from mllab.lessons.clustering.agglomerative.algorithm import Pair, Phase, State, lance_williams
from mllab.lessons.clustering.dendrogram import tell_cut
from mllab.lessons.clustering.hierarchy import Hierarchy
from mllab.lessons.clustering.matrix import TABLED, PointDistances, matrix_plot, names, shaded_matrix
from mllab.maths.distances import Metric, blocks
from mllab.scene.formula import Expression, Work, maximum, minimum, sqrt, term, total
from mllab.scene.frame import LOWEST, Plot, Row, Table
from mllab.scene.marks import Role
from mllab.scene.ties import Tie
from mllab.text import Words, join, tr, trn

PHASES: Phases = {
    Phase.START: (tr("One cluster for each point"), Code.START),
    Phase.MERGE: (tr("Merge the closest two"), Code.MERGE),
    Phase.CUT: (tr("Cut the tree"), Code.CUT),
}
FORMULAS = {
    "single": r"D(A,B)=\min_{a\in A,\,b\in B}\ d(a,b)",
    "complete": r"D(A,B)=\max_{a\in A,\,b\in B}\ d(a,b)",
    "average": r"D(A,B)=\frac{1}{|A||B|}\sum_{a,b}d(a,b)",
    "ward": r"D(A,B)=\sqrt{\frac{2|A||B|}{|A|+|B|}}\ d(\mu_A,\mu_B)",
}
REASONS = {
    "single": tr("their nearest points are {d} apart"),
    "complete": tr("their farthest points are {d} apart"),
    "average": tr("their points are {d} apart on average"),
    "ward": tr("joining them adds least to the squared error (Ward distance {d})"),
}


def ward_factor(p: int, q: int) -> float:
    return float(np.sqrt(2 * p * q / (p + q)))


class Story:
    tree: Hierarchy  # from the first merge on

    def __init__(self, job: Job, settings: Settings, metric: Metric) -> None:
        self.job, self.metric, self.linkage, self.k, self.n = job, metric, settings.linkage, settings.k, len(job.X)
        self.distances = PointDistances(job, metric)

    def apart(self, A: Floats, B: Floats) -> float:
        """The distance between two clusters, straight from its definition."""
        if self.linkage == "ward":
            return ward_factor(len(A), len(B)) * self.metric.between(A.mean(axis=0)[None], B.mean(axis=0)[None]).item()
        d = self.metric.between(A, B)
        return float(d.min() if self.linkage == "single" else d.max() if self.linkage == "complete" else d.mean())

    def measured_between(self, a: Ints, b: Ints) -> tuple[Floats, Floats]:
        """The ends of the distances that the linkage looks at; for the average, a spread of them."""
        A, B = self.job.X[a], self.job.X[b]
        if self.linkage == "ward":
            return A.mean(axis=0)[None], B.mean(axis=0)[None]
        if self.linkage == "average":
            i, j = np.divmod(np.unique(np.linspace(0, len(A) * len(B) - 1, 47).astype(int)), len(B))
            return A[i], B[j]
        sign = 1 if self.linkage == "single" else -1
        best = np.concatenate([(sign * self.metric.between(A[part], B)).min(axis=1) for part in blocks(len(A), len(B))])
        start = A[[best.argmin()]]
        return start, B[[(sign * self.metric.between(start, B)).argmin()]]

    def matrix(self, state: State) -> Plot:
        """Between the clusters that a merge chooses from."""
        if not state.pairs or not (self.distances.tabled or self.metric.table is not None):
            return self.distances.plot()
        groups = sorted(map(np.sort, self.tree.clusters(state.merges - 1)), key=lambda group: group[0])
        between, merging = self._between(groups), self.tree.members(self.n + state.merges - 1)
        if len(groups) > TABLED:
            return shaded_matrix(between)
        chosen = np.isin([group[0] for group in groups], merging)
        tints = np.where(np.outer(chosen, chosen) & ~np.eye(len(groups), dtype=bool), Role.ACCENT, Role.PAPER)
        return matrix_plot([self._heading(group) for group in groups], between, tints)

    def _heading(self, group: Ints) -> str:
        listed = names(self.job, group[:TABLED])
        whole = ",".join(listed)
        return whole if len(whole) <= 12 or len(group) == 1 else f"{listed[0][:8]}+{len(group) - 1}"

    def _between(self, groups: list[Ints]) -> Floats:
        X, sizes = self.job.X, np.array(list(map(len, groups)))
        if self.linkage == "ward":
            return np.array([[self.apart(X[a], X[b]) for b in groups] for a in groups])
        X, starts = X[np.concatenate(groups)], np.cumsum(sizes) - sizes
        gather: np.ufunc = {"single": np.minimum, "complete": np.maximum}.get(self.linkage, np.add)
        found = gather.reduceat(gather.reduceat(self.metric.between(X, X), starts, axis=1), starts)
        np.fill_diagonal(found, 0)
        return found / np.outer(sizes, sizes) if self.linkage == "average" else found

    def tell(self, step: Step[State]) -> Telling:
        match step.state.phase:
            case Phase.START:
                return self._start(step)
            case Phase.MERGE:
                return self._merge(step.state, step.state.merges - step.before.merges - 1)
            case Phase.CUT:
                return tell_cut(self.tree, self.k)
            case _:
                assert_never(step.state.phase)

    def _start(self, step: Step[State]) -> Telling:
        n, pairs = self.n, sum(range(self.n))
        caption = tr(
            "Every point begins as a cluster of its own. Clusters: {count}. Distances between them: {pairs}.",
            count=n,
            pairs=pairs,
        )
        work = [Work(r"\frac{n(n-1)}{2}", term(n) * (n - 1) / 2, pairs), *self.distances.one(step)]
        symbols = [FORMULAS[self.linkage], DISTANCE_FORMULAS[self.metric.name]]
        return Telling(tr("One cluster for each point"), caption, symbols, work)

    def _merge(self, state: State, passed: int) -> Telling:
        a, b, d = best = state.pairs[0]
        caption = join(
            trn("{n} merge goes by.", "{n} merges go by.", passed) if passed else None,
            tr(
                "The closest pair is {a} and {b}: {reason}. They merge at that height.",
                a=self._name(a),
                b=self._name(b),
                reason=REASONS[self.linkage].with_values(d=d),
            ),
        )
        work = [Work("D(A,B)", self._linkage(self.tree.members(a), self.tree.members(b)), d, tie=Tie("new"))]
        third = next((node for pair in state.pairs for node in pair[:2] if node not in (a, b)), None)
        if third is not None and self.n <= 2000:  # beyond that, measuring again would keep the class waiting
            work.append(self._update(best, third))
            caption = join(
                caption, tr("Then their distance to each other cluster is updated, as to C = {c}.", c=self._name(third))
            )
        rows = [Row([self._name(p.a), self._name(p.b), p.distance], chosen=p is best) for p in state.pairs]
        table = Table(tr("Close pairs"), ["A", "B", "D(A, B)"], rows, LOWEST)
        heading = tr("Merge {m} of {total}", m=state.merges, total=self.n - 1)
        return Telling(heading, caption, [FORMULAS[self.linkage]], work, table)

    def _linkage(self, a: Ints, b: Ints) -> Expression:
        p, q = term(len(a), tie=self.job.tie(a)), term(len(b), tie=self.job.tie(b))
        if self.linkage == "average" and len(a) * len(b) > 1:
            A, B = self.job.X[a], self.job.X[b]
            if len(a) * len(b) <= 4:
                return total(term(d, tie=Tie("link", i)) for i, d in enumerate(self.metric.between(A, B).flat)) / (
                    p * q
                )
            summed = sum(self.metric.between(A[part], B).sum() for part in blocks(len(A), len(B)))
            return term(summed, tie=Tie("link")) / (p * q)
        if self.metric.table is not None and 1 < len(a) * len(b) <= 6 and self.linkage != "average":
            given = self.metric.between(self.job.X[a], self.job.X[b]).ravel()
            return (minimum if self.linkage == "single" else maximum)(*map(term, given))
        (start,), (end,) = self.measured_between(a, b)
        if self.linkage == "ward" and len(a) * len(b) > 1:
            return sqrt(2 * p * q / (p + q)) * term(self.metric.between(start[None], end[None]).item(), tie=Tie("link"))
        return distance(self.metric, start, end, Tie("ends", 0), Tie("ends", 1))

    def _update(self, pair: Pair, third: int) -> Work:
        """Lance and Williams: the new cluster's distance follows from those of its two parts."""
        A, B, C = map(self.tree.members, (pair.a, pair.b, third))
        X, p, q, r = self.job.X, len(A), len(B), len(C)
        old = np.array([self.apart(X[A], X[C]), self.apart(X[B], X[C])])
        a, b = term(old[0], tie=self.job.tie(A)), term(old[1], tie=self.job.tie(B))
        rules = {
            "single": minimum(a, b),
            "complete": maximum(a, b),
            "average": (p * a + q * b) / (term(p) + q),
            "ward": sqrt(((p + r) * a**2 + (q + r) * b**2 - r * term(pair.distance) ** 2) / (p + q + r)),
        }
        (new,) = lance_williams(self.linkage, old[:1], old[1:], pair.distance, p, q, np.array([r]))
        return Work(r"D(A\cup B,C)", rules[self.linkage], new, tie=self.job.tie(C))

    def _name(self, node: int) -> Words:
        members = np.sort(self.tree.members(node))
        first = names(self.job, members[:3])
        if len(members) <= 3:
            return "{" + ", ".join(first) + "}"
        return tr("{{{first} and {more} more}}", first=first[0], more=len(members) - 1)
