"""What the agglomerative lesson says at each step."""

from dataclasses import dataclass

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.lessonkit.job import Job
from mllab.lessons.clustering.agglomerative.algorithm import Merge
from mllab.lessons.clustering.dendrogram import Dendrogram
from mllab.lessons.clustering.hierarchy import Hierarchy
from mllab.maths.distances import Metric, blocks
from mllab.scene.frame import Explanation, Row, Table
from mllab.text import Words, join, tex, tr, trn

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


@dataclass(frozen=True)
class State:
    phase: str  # start, merge or cut
    merges: int
    merge: Merge | None = None


class Story:
    def __init__(self, job: Job, metric: Metric) -> None:
        self.job, self.metric, self.linkage, self.n = job, metric, job.values["linkage"], len(job.X)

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

    def start(self) -> Explanation:
        pairs = self.n * (self.n - 1) // 2
        caption = tr(
            "Every point begins as a cluster of its own. Clusters: {count}. Distances between them: {pairs}.",
            count=self.n,
            pairs=pairs,
        )
        filled = rf"\frac{{n(n-1)}}{{2}}=\frac{{{self.n}\times {self.n - 1}}}{{2}}={pairs}"
        return Explanation(tr("One cluster for each point"), caption, 1, [FORMULAS[self.linkage]], [filled])

    def merge(self, tree: Hierarchy, merge: Merge, number: int, before: int) -> Explanation:
        a, b, d = merge.pair
        passed = number - before - 1
        caption = join(
            trn("{n} merge goes by.", "{n} merges go by.", passed) if passed else None,
            tr(
                "The closest pair is {a} and {b}: {reason}. They merge at that height.",
                a=self._name(tree, a),
                b=self._name(tree, b),
                reason=REASONS[self.linkage].with_values(d=d),
            ),
        )
        pairs = (merge.pair, *merge.rivals)
        rows = [Row([self._name(tree, p.a), self._name(tree, p.b), p.distance], chosen=p is merge.pair) for p in pairs]
        table = Table(tr("Close pairs"), ["A", "B", "D(A, B)"], rows)
        heading = tr("Merge {m} of {total}", m=number, total=self.n - 1)
        return Explanation(heading, caption, 3, [FORMULAS[self.linkage]], [self._filled(tree, a, b, d)], table)

    def _filled(self, tree: Hierarchy, a: int, b: int, d: float) -> str:
        p, q = int(tree.size[a]), int(tree.size[b])
        if self.linkage == "average":
            return rf"D=\frac{{{tex(d * p * q, 4)}}}{{{p}\times {q}}}={tex(d)}"
        if self.linkage == "ward":
            between = tex(d / np.sqrt(2 * p * q / (p + q)))
            return rf"D=\sqrt{{\frac{{2\times {p}\times {q}}}{{{p}+{q}}}}}\times {between}={tex(d)}"
        ends = self.measured_between(tree.members(a), tree.members(b))
        return rf"D=d({','.join(tex(end[0], self.job.digits) for end in ends)})={tex(d)}"

    def _name(self, tree: Hierarchy, node: int) -> Words:
        members = np.sort(tree.members(node))
        numbers = Dendrogram(self.job).numbers(members[:3])
        if len(members) <= 3:
            return "{" + ", ".join(numbers) + "}"
        return tr("{{{first} and {more} more}}", first=numbers[0], more=len(members) - 1)
