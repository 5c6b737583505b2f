"""What the DBSCAN lesson says at each step."""

from collections.abc import Sequence
from typing import assert_never

from mllab.arrays import Ints
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Step
from mllab.lessonkit.telling import Phases, Telling, compared
from mllab.lessons.clustering.base import outcome, point_distance, point_name, row_number, sizes_table
from mllab.lessons.clustering.dbscan.about import Code
from mllab.lessons.clustering.dbscan.algorithm import Phase, State, Wave
from mllab.maths.labels import NOISE
from mllab.maths.neighbours import Neighbours
from mllab.scene.formula import Work, term, total
from mllab.scene.frame import Row, Table
from mllab.text import Words, join, tr

PHASES: Phases = {
    Phase.RADIUS: (tr("Choose ε"), Code.RADIUS),
    Phase.CORE: (tr("Find the core points"), Code.CORE),
    Phase.SEED: (tr("A cluster begins"), Code.SEED),
    Phase.SPREAD: (tr("The cluster spreads"), Code.SPREAD),
    Phase.NOISE: (tr("The clusters"), Code.NOISE),
}
CORE = (r"N_\varepsilon(p)=\{q:d(p,q)\leq\varepsilon\}", r"|N_\varepsilon(p)|\geq\text{MinPts}")


class Story:
    def __init__(self, job: Job, index: Neighbours, min_points: int, examples: list[int], step: Step[State]) -> None:
        self.job, self.index, self.m, self.examples = job, index, min_points, examples
        self.step, self.scan = step, step.state.scan

    def tell(self, labels: Ints | None) -> Telling:
        state, eps = self.step.state, self.scan.eps
        match state.phase:
            case Phase.RADIUS:
                caption = join(
                    tr(
                        "The plot shows how far each point must reach to hold {m} points, itself included. Clusters "
                        "lie in its flat part, and noise in the steep end.",
                        m=self.m,
                    ),
                    tr("ε is {eps}: drag it.", eps=eps),
                    None if self.job.values["eps"] else tr("Auto looks for clusters that hold steady as ε grows."),
                )
                work = self._reach(self.step.picked_row(self.job, self.examples[len(self.examples) // 2]))
                symbols = [r"d_k(p)\leq\varepsilon,\quad k=\text{MinPts}"]
                return Telling(tr("Choose ε"), caption, symbols, work, self._counts(self.examples))
            case Phase.CORE:
                caption = tr(
                    "{cores} of the {count} points have at least {m} points within {eps}. These are the core points: "
                    "only they can spread a cluster.",
                    cores=int(self.scan.core.sum()),
                    count=len(self.job.X),
                    m=self.m,
                    eps=eps,
                )
                point = self.step.picked_row(self.job, self.examples[0])
                work = [*self._reach(point), self._count(point)]
                return Telling(tr("Find the core points"), caption, CORE, work, self._counts(self.examples))
            case Phase.SEED | Phase.SPREAD:
                assert state.wave
                return self._wave(state.wave)
            case Phase.NOISE:
                assert labels is not None
                return self._end(labels)
            case _:
                assert_never(state.phase)

    def _reach(self, point: int) -> list[Work | str]:
        if self.m > len(self.job.X):
            return [r"d_k=\infty"]
        kth, tie = self.index.nearest(self.job.X[[point]], self.m)[1][0, -1], self.job.tie(point, pick=True)
        work = point_distance(
            self.job, self.index.metric, f"d_{{{self.m}}}", point, kth, self.scan.kth[point], tie, brief=True
        )
        return [compared(work, r"\le" if self.scan.core[point] else ">", self.scan.eps)]

    def _count(self, point: int) -> str:
        count = self.index.count_within(self.job.X[[point]], self.scan.eps)[0]
        sign = r"\geq" if self.scan.core[point] else "<"
        return rf"|N_\varepsilon(p_{{{row_number(self.job, point)}}})|={count}{sign} {self.m}"

    def _counts(self, points: Sequence[int]) -> Table:
        counts = self.index.count_within(self.job.X[points], self.scan.eps)
        shown = 2 if self.step.state.phase is Phase.RADIUS else 3  # the verdict comes in the next step
        rows = [
            Row([point_name(self.job, p), count, tr("core") if self.scan.core[p] else tr("not core")][:shown])
            for p, count in zip(points, counts, strict=True)
        ]
        header: list[Words] = [tr("Point"), tr("Within ε"), ""]
        return Table(tr("Neighbourhoods"), header[:shown], rows)

    def _wave(self, wave: Wave) -> Telling:
        job, j, metric = self.job, wave.cluster + 1, self.index.metric
        if self.step.state.phase is Phase.SEED:
            heading = tr("Cluster {j} begins", j=j)
            caption = tr(
                "Point {row} is a core point that no cluster has reached. It starts a new one with the free points "
                "within ε, which are directly density-reachable from it: {count}.",
                row=point_name(job, wave.sources[0]),
                count=len(wave.found),
            )
        else:
            heading = tr("Cluster {j} spreads", j=j)
            caption = tr(
                "The frontier brings in {count} more, all density-reachable from the cluster's first point. Core "
                "points among them, {cores}, are the next frontier. Any others are border points, and pass nothing on.",
                count=len(wave.found),
                cores=int(self.scan.core[wave.found].sum()),
            )
        closest_call = metric.nearest(job.X[wave.found[:20]], job.X[wave.sources])[1].argmax()
        point = self.step.picked_row(job, int(wave.found[closest_call]))
        (source,), (d,) = metric.nearest(job.X[[point]], job.X[wave.sources])
        reach = point_distance(job, metric, "d", wave.sources[source], point, d, job.tie(point, pick=True), brief=True)
        reach = compared(
            reach, r"\le" if point in wave.found or d <= self.index.rim(self.scan.eps) else ">", self.scan.eps
        )
        return Telling(heading, caption, CORE, [reach, self._count(point)], self._counts(wave.found[:6].tolist()))

    def _end(self, labels: Ints) -> Telling:
        core, noise = self.scan.core, labels == NOISE
        advice = tr("No core point is within reach of what is left.") if noise.any() else None
        if not core.any():
            advice = tr("No point is a core point: raise ε, or ask for fewer points.")
        elif noise.mean() > 0.5:
            advice = tr("Most points are noise: raise ε, or ask for fewer points.")
        elif labels.max() == 0:
            advice = tr("ε is wide enough to join all the core points: lower it to look for more clusters.")
        kinds = (term(kind.sum(), tie=self.job.tie(kind)) for kind in (core, ~core & (labels >= 0), noise))
        symbols, work = r"n=n_{\text{core}}+n_{\text{border}}+n_{\text{noise}}", Work("n", total(kinds), len(labels))
        return Telling(tr("The clusters"), join(outcome(labels), advice), [symbols], [work], sizes_table(labels))
