"""What the CURE lesson says at each step."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import assert_never

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Step
from mllab.lessonkit.metric_use import brief_distance
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessons.clustering.base import outcome, sizes_table
from mllab.lessons.clustering.cure.about import Code
from mllab.lessons.clustering.cure.algorithm import Cluster, Merge, Phase, Plan, State
from mllab.maths.distances import Metric
from mllab.scene.formula import Work, floor, maximum, minimum, term, total
from mllab.scene.frame import LOWEST, Row, Table
from mllab.scene.ties import Tie
from mllab.text import join, percent, tr

PHASES: Phases = {
    Phase.SAMPLE: (tr("Draw a sample"), Code.SAMPLE),
    Phase.PARTITION: (tr("Partition"), Code.PARTITION),
    Phase.PARTIAL: (tr("Merge within the parts"), Code.PARTITION),
    Phase.MERGE: (tr("Merge the closest two"), Code.MERGE),
    Phase.SHRINK: (tr("New representatives"), Code.SHRINK),
    Phase.THIN: (tr("Remove outliers"), Code.DROP),
    Phase.SWEEP: (tr("Remove small groups"), Code.DROP),
    Phase.LABEL: (tr("Label all the points"), Code.LABEL),
}
DISTANCE = r"D(A,B)=\min_{a\in R_A,\,b\in R_B}\ d(a,b)"


def closest(merge: Merge, metric: Metric) -> Floats:
    """The two representatives that decide a merge."""
    A, B = merge.a.representatives, merge.b.representatives
    i, j = divmod(int(metric.between(A, B).argmin()), len(B))
    return np.array([A[i], B[j]])


@dataclass(frozen=True)
class Story:
    job: Job
    plan: Plan
    size: int  # of the sample
    colour: Callable[[Cluster], int]
    step: Step[State]

    def tell(self) -> Telling:
        state = self.step.state
        match state.phase:
            case Phase.SAMPLE:
                return self._sample()
            case Phase.PARTITION:
                return self._partition(state.parts)
            case Phase.PARTIAL:
                return self._partial(state)
            case Phase.MERGE:
                return self._merge(state.merges[-1], state.left)
            case Phase.SHRINK:
                return self._shrink(state.merges[-1].merged)
            case Phase.THIN | Phase.SWEEP:
                return self._drop(state)
            case Phase.LABEL:
                assert state.labels is not None
                return self._label(state.clusters, state.labels)
            case _:
                assert_never(state.phase)

    def _sample(self) -> Telling:
        size, n = self.size, len(self.job.X)
        caption = tr(
            "Merging is slow, so only a random {size} of the {count} points take part. A large cluster is almost sure "
            "to be among them.",
            size=size,
            count=n,
        )
        if size == n:
            caption = tr(
                "These {count} points are few enough to use them all. Of a large data set, only a random sample "
                "would be merged.",
                count=size,
            )
        work = Work("", term(size, tie=self.job.tie(self.step.state.parts[0])) * (size - 1) / 2, math.comb(size, 2))
        caption = join(caption, tr("Pairs to compare: {count}.", count=work.equals))
        return Telling(tr("Draw a sample"), caption, ["s(s-1)/2"], [work])

    def _partition(self, parts: Sequence[Ints]) -> Telling:
        pairs = sum(math.comb(len(part), 2) for part in parts)
        caption = join(
            tr(
                "The sample is dealt at random into parts of about {size}, shown by colour. Each is merged on its own.",
                size=self.size // len(parts),
            ),
            tr("Pairs to compare: {count}.", count=pairs),
        )
        work = Work(
            "", total((term(len(part), tie=self.job.tie(part)) * (len(part) - 1) / 2 for part in parts), 3), pairs
        )
        return Telling(tr("Partition"), caption, [r"\sum_p s_p(s_p-1)/2"], [work])

    def _partial(self, state: State) -> Telling:
        k, sizes = self.plan.k, [len(part) for part in state.parts]
        caption = tr(
            "Within each part, the closest clusters merged until a third were left, or k if that is more. These "
            "{count} clusters now go on together.",
            count=state.left,
        )
        left = total((floor(term(size) / 3) if size >= 3 * k else min(size, k) for size in sizes), 3)
        symbols = [DISTANCE, r"\sum_p\max(\lfloor s_p/3\rfloor,\,k)"]
        return Telling(tr("Merge within the parts"), caption, symbols, [Work("", left, state.left, tie=Tie("hulls"))])

    def _merge(self, merge: Merge, left: int) -> Telling:
        caption = tr(
            "Clusters of {p} and {q} points have the closest representatives, {d} apart, so they merge.",
            p=len(merge.a.members),
            q=len(merge.b.members),
            d=merge.distance,
        )
        pairs = [(merge.a, merge.b, merge.distance), *merge.rivals]
        rows = [Row([len(a.members), len(b.members), d], self.colour(a), i == 0) for i, (a, b, d) in enumerate(pairs)]
        table = Table(tr("Close pairs"), ["|A|", "|B|", "D(A, B)"], rows, LOWEST)
        (x, z), ends = closest(merge, self.plan.metric), enumerate((merge.a, merge.b))
        gap = brief_distance(
            self.plan.metric, x, z, *(Tie("ends", i, colour=self.colour(cluster)) for i, cluster in ends)
        )
        work = Work("D", gap, merge.distance, tie=Tie("link"))
        return Telling(tr("Merge · {left} left", left=left), caption, [DISTANCE], [work], table)

    def _shrink(self, cluster: Cluster) -> Telling:
        caption = tr(
            "The new cluster picks its scattered points, each as far as can be from those before. All {c} move "
            "{share} of the way to its mean, so those on the fringe move most.",
            c=len(cluster.scattered),
            share=percent(self.plan.alpha),
        )
        i, mean = self.step.picked("scattered", 0, len(cluster.scattered)), self.job.X[cluster.members].mean(axis=0)
        start, arrow, members, work = Tie("scattered", i, True), Tie("shrink", i), self.job.tie(cluster.members), []
        for axis in range(min(2, len(mean))):
            p = term(cluster.scattered[i, axis], tie=start)
            moved = p + self.plan.alpha * (term(mean[axis], tie=members) - p)
            work.append(Work(f"r_{axis + 1}", moved, cluster.representatives[i, axis], "", arrow, self.job.digits))
        return Telling(tr("New representatives"), caption, [r"r=p+\alpha\,(\mu-p)"], work)

    def _drop(self, state: State) -> Telling:
        caption = tr(
            "Outliers are far from everything, so their clusters grow slowly. Those of fewer than {least} points are "
            "removed, while enough remain. Clusters removed: {clusters}; points: {points}.",
            least=state.least,
            clusters=len(state.dropped),
            points=sum(len(c.members) for c in state.dropped),
        )
        sizes = np.array([len(c.members) for c in (*state.start, *state.dropped)])
        keep = min(len(sizes), self.plan.k * (2 if state.phase is Phase.THIN else 1))
        small = term((sizes < state.least).sum(), tie=Tie("dropped") if state.dropped else None)
        work = [Work("c'", maximum(len(sizes) - small, keep), state.left)]
        if state.phase is Phase.SWEEP:
            work.insert(0, Work("m", minimum(6, maximum(2, floor(self.size / (10 * term(self.plan.k))))), state.least))
        symbols = r"c'=\max(c-c_{|C|<2},\ 2k)" if state.phase is Phase.THIN else r"c'=\max(c-c_{|C|<m},\ k)"
        return Telling(PHASES[state.phase][0], caption, [symbols], work)

    def _label(self, clusters: Sequence[Cluster], labels: Ints) -> Telling:
        caption = join(
            tr(
                "Every point joins the cluster of its nearest representative, unless its nearest sampled point "
                "was an outlier."
            ),
            tr("One that was removed but lies in a crowd is taken back.")
            if self.plan.wary and self.plan.outliers
            else None,
            outcome(labels),
        )
        point, metric = self.step.picked_row(self.job, int((labels >= 0).argmax()), labels >= 0), self.plan.metric
        x, own = self.job.X[point], clusters[labels[point]].representatives
        nearest = own[metric.between(x[None], own).argmin()]
        (found,) = metric.nearest(x[None], np.vstack([c.representatives for c in clusters]))[1]
        gap = brief_distance(metric, x, nearest, self.job.tie(point, pick=True))
        work = Work(f"d_{{{labels[point] + 1}}}", gap, found)
        symbols = [r"c(x)=\arg\min_j\ \min_{r\in R_j}\ d(x,r)"]
        return Telling(tr("Label all the points"), caption, symbols, [work], sizes_table(labels))
