"""What the OPTICS lesson says at each step."""

from collections.abc import Sequence

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Step
from mllab.lessonkit.telling import Phases, Telling, compared
from mllab.lessons.clustering.base import outcome, point_distance, point_name, sizes_table
from mllab.lessons.clustering.optics.about import Code, Settings
from mllab.lessons.clustering.optics.algorithm import Head, Phase, State, Visit, core_distance
from mllab.lessons.clustering.optics.valleys import steepness
from mllab.maths.distances import Metric
from mllab.maths.thresholds import at_most, size_of
from mllab.scene.formula import Work, maximum, term
from mllab.scene.frame import Row, Table
from mllab.scene.ties import Tie
from mllab.text import join, percent, tex, tr

PHASES: Phases = {
    Phase.START: (tr("Before the walk"), Code.START),
    Phase.VISIT: (tr("Visit a point"), Code.VISIT),
    Phase.UPDATE: (tr("Update the queue"), Code.UPDATE),
    Phase.EXTRACT: (tr("Read the valleys"), Code.EXTRACT),
}
REACH = r"r(q)=\min_p\ \max(\text{core}(p),\,d(p,q))"


class Story:
    visits: list[Visit]  # from the first of them on

    def __init__(self, job: Job, settings: Settings, metric: Metric, eps: float) -> None:
        self.job, self.m, self.xi, self.metric, self.eps = job, settings.min_points, settings.xi, metric, eps

    def start(self, step: Step[State]) -> Telling:
        caption = tr(
            "A point's core distance is the radius that holds {m} points, itself included. No point can be "
            "reached from it in less than that.",
            m=self.m,
        )
        point = step.picked_row(self.job, 0)
        d = self._from(point)
        core = self._core(
            point, core_distance(d[at_most(d, self.eps, size_of(self.job.X))], self.m), self.job.tie(point, pick=True)
        )
        return Telling(tr("Before the walk"), caption, [REACH], [rf"r=\infty,\ \varepsilon={tex(self.eps)}", core])

    def visit(self, state: State) -> Telling:
        point, core, reach, source = self.visits[state.visited - 1]
        caption = tr(
            "Point {row} heads the queue, with reachability {reach}, and that becomes its bar. Bars stay low inside a "
            "cluster, and jump on leaving it.",
            row=point_name(self.job, point),
            reach=reach,
        )
        if reach == np.inf:
            caption = tr(
                "The queue is empty, so the walk starts afresh at point {row}. Its reachability is undefined, and its "
                "bar has no top.",
                row=point_name(self.job, point),
            )
        work: Sequence[Work | str] = (
            self._reach(point, reach, source) if reach < np.inf else [r"r=\infty", self._core(point, core)]
        )
        heading = tr("Visit {t} of {total}", t=state.visited, total=len(self.visits))
        return Telling(heading, caption, [REACH], work, self._queue(state.head))

    def update(self, step: Step[State]) -> Telling:
        (point, core, *_), head = self.visits[step.state.visited - 1], step.state.head
        caption = tr(
            "Point {row} has core distance {core}. It offers each waiting neighbour the larger of that and their "
            "distance, and each keeps its best offer.",
            row=point_name(self.job, point),
            core=core,
        )
        if core == np.inf:
            caption = tr(
                "Point {row} has fewer than {m} points within ε, so nothing can be reached from it.",
                row=point_name(self.job, point),
                m=self.m,
            )
        work = [self._core(point, core)]
        if len(head.points):  # the last that took this offer, if any did
            listed = np.isin(np.arange(len(self.job.X)), head.points)
            q = step.picked_row(self.job, int(head.points[::-1][(head.sources[::-1] == point).argmax()]), listed)
            i = (head.points == q).argmax()
            work.append(self._reach(q, head.reach[i], head.sources[i], pick=True)[-1])
        return Telling(tr("Update the queue"), caption, [REACH], work, self._queue(head))

    def cut(self, step: Step[State], level: float, found: Ints) -> Telling:
        how = tr(
            "Each valley under the cut at {level} is a cluster. DBSCAN with that ε groups the core points alike, but "
            "may also keep border points that are noise here. Drag the cut.",
            level=level,
        )
        closest_call = min(self.visits, key=lambda visit: abs(visit.reach - level)).point
        point = step.picked_row(self.job, closest_call)
        _, core, reach, source = next(visit for visit in self.visits if visit.point == point)
        work = [self._core(point, core)]
        if reach < np.inf:
            d, r = self._reach(point, reach, source, pick=True)
            work = [d, compared(r, r"\le" if at_most(reach, level, size_of(self.job.X)) else ">", level)]
        symbols = [r"r(q)\leq\varepsilon'"]
        return Telling(tr("Read the valleys"), join(how, outcome(found)), symbols, work, sizes_table(found))

    def steep(self, reach: Floats, valleys: Sequence[tuple[int, int]], found: Ints) -> Telling:
        how = tr(
            "A valley runs from a fall of {share} or more to a climb as steep. Valleys found: {count}. The "
            "innermost are the clusters.",
            share=percent(self.xi),
            count=len(valleys),
        )
        ratios, work = steepness(reach), list[Work | str]()
        if len(finite := np.flatnonzero(np.isfinite(ratios) & (ratios > 0))):  # the steepest fall
            i = int(finite[ratios[finite].argmax()])
            high, low = (term(reach[place], tie=self.job.tie(self.visits[place].point)) for place in (i, i + 1))
            fall = Work(f"r_{{{i + 2}}}/r_{{{i + 1}}}", low / high, 1 / ratios[i])
            work.append(compared(fall, r"\le" if at_most(fall.equals, 1 - self.xi) else ">", 1 - self.xi))
        symbols = [r"r_{i+1}/r_i\leq 1-\xi"]
        return Telling(tr("Read the valleys"), join(how, outcome(found)), symbols, work, sizes_table(found))

    def _from(self, point: int) -> Floats:
        return self.metric.between(self.job.X[[point]], self.job.X)[0]

    def _core(self, point: int, core: float, tie: Tie | None = None) -> Work | str:
        if core == np.inf:
            return r"\text{core}=\infty"
        kth = int(np.argpartition(self._from(point), self.m - 1)[self.m - 1])
        return point_distance(self.job, self.metric, r"\text{core}", point, kth, core, tie=tie)

    def _reach(self, point: int, reach: float, source: int, pick: bool = False) -> list[Work]:
        d, own = self._from(source), self.job.tie(point, pick)
        larger = maximum(term(core_distance(d, self.m), tie=self.job.tie(source)), term(d[point], tie=own))
        name = f"r(q_{{{self.job.row_number(point)}}})"
        return [point_distance(self.job, self.metric, "d", source, point), Work(name, larger, reach)]

    def _queue(self, head: Head) -> Table | None:
        rows = [
            Row([point_name(self.job, point), reach, point_name(self.job, source)], chosen=i == 0)
            for i, (point, reach, source) in enumerate(zip(*head, strict=True))
        ]
        return Table(tr("The priority queue"), [tr("Point"), tr("Reachability"), tr("From")], rows) if rows else None
