from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from mllab.arrays import Ints, Rng
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Step
from mllab.lessonkit.memo import Memo
from mllab.lessonkit.metric_use import chosen_metric
from mllab.lessons.clustering.base import Clustering, noise_keys, outcome, sizes_table
from mllab.lessons.clustering.density import balls, knee_radius
from mllab.lessons.clustering.optics.algorithm import Queue, Visit, cut, optics
from mllab.lessons.clustering.optics.valleys import innermost, valleys
from mllab.maths.labels import UNSEEN
from mllab.maths.neighbours import Neighbours
from mllab.scene.frame import PLANE, Axis, Explanation, Key, Plot, Pointer, Probe, Row, Table
from mllab.scene.marks import Mark, Role, Segments
from mllab.scene.profiles import length_rule, profile, profile_bounds, profile_dot, profile_index
from mllab.text import join, percent, tex, tr

NARRATED, LATER, UNLIMITED = 5, 40, 10_000  # visits told in two steps, further steps, and points that need no ε
REACH = r"r(q)=\min_p\ \max(\text{core}(p),\,d(p,q))"


class Waiting(NamedTuple):
    point: int
    reach: float
    source: int


@dataclass(frozen=True)
class State:
    phase: str  # start, visit, update or extract
    visited: int = 0
    queue: tuple[Waiting, ...] = ()  # its head


_walks: Memo[tuple[Visit, tuple[Waiting, ...]]] = Memo()


class Optics(Clustering[State]):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.n, self.m, self.metric = len(job.X), self.values["min_points"], chosen_metric(job)
        self.by_cut = self.values["extract"] == "cut"
        self.eps = self.values["eps"] or np.inf
        if self.n > UNLIMITED and self.eps == np.inf:
            self.eps = 2 * knee_radius(Neighbours(job.X, self.metric).kth_distance(job.X, self.m))
        job.chose("eps", self.eps)
        later = np.linspace(1, self.n, LATER).round().astype(int).tolist()
        self.shown = {*range(1, NARRATED + 1), *later}

    def _walk(self) -> Iterator[tuple[Visit, tuple[Waiting, ...]]]:
        """Each visit, with the head of the queue after it where a step will show that."""
        queue = Queue(self.n)
        for t, visit in enumerate(optics(self.job.X, self.eps, self.m, self.metric, queue), 1):
            head = np.argsort(queue.reach, kind="stable")[:6].tolist() if t + 1 in self.shown or t <= NARRATED else []
            yield visit, tuple(Waiting(p, queue.reach[p], queue.source[p]) for p in head if queue.reach[p] < np.inf)

    def run(self, rng: Rng) -> Iterator[State | None]:
        yield State("start")
        walk = yield from _walks.items(self.job, ("min_points", "eps", "metric", "r"), self._walk())
        self.order, self.core, self.reach, self.predecessor = map(np.array, zip(*(v for v, _ in walk), strict=True))
        self.place = np.argsort(self.order)
        self.level = self.job.chose("cut", min(self.values["cut"] or knee_radius(self.core), self.eps))
        finite = self.reach[np.isfinite(self.reach)]
        self.top = (min(finite.max(), 5 * knee_radius(self.core)) if len(finite) else 0) or self.level
        if self.by_cut:
            self.found = cut(self.reach, self.core, self.level)
        else:
            came_from = np.where(self.predecessor < 0, -1, self.place[self.predecessor])
            self.valleys = valleys(
                self.reach, came_from, self.values["xi"], self.m, int(self.values["smallest"] * self.n)
            )
            self.found = innermost(self.n, self.valleys)
        for t in sorted(t for t in self.shown if t <= self.n):
            yield State("visit", t, walk[t - 2][1] if t > 1 else ())
            if t <= NARRATED:
                yield State("update", t, walk[t - 1][1])
        yield State("extract", self.n)

    def labels(self, state: State) -> Ints | None:
        if state.phase == "start" or not (self.by_cut or state.phase == "extract"):
            return None
        return np.where(self.place < state.visited, self.found[self.place], UNSEEN)

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state, job, t, colours = step.state, self.job, step.state.visited, self.colours(step.state)
        if not t:
            return {PLANE: job.plane([job.cloud(colours)]), "reach": Plot([], profile_bounds(self.n, 1))}
        if self.labels(state) is None:
            colours[self.order[:t]] = Role.ACCENT
        marks: list[Mark] = []
        if self.n <= 3000:
            joined = np.flatnonzero(self.predecessor[:t] >= 0)
            start, end = job.xy[self.predecessor[joined]], job.xy[self.order[joined]]
            marks.append(
                Segments(key="tree", start=start, end=end, colour=Role.MUTED, width=1.2, opacity=0.6, motion="cut")
            )
        marks.append(job.cloud(colours))
        legend, heights = noise_keys(colours), np.minimum(self.reach[:t], 1.2 * self.top)
        bars = profile("bars", heights, colours[self.order[:t]], self.n)
        if state.phase != "extract":
            point = self.order[t - 1]
            marks = [*balls("core", job, self.metric, job.X[[point]], self.core[t - 1], Role.ACCENT), *marks]
            marks += [
                self.rings("queue", [w.point for w in state.queue], Role.WARNING, 19),
                self.rings("now", [point], Role.INK, 28),
            ]
            legend += [Key(tr("visiting"), Role.INK, "ring"), Key(tr("head of the queue"), Role.WARNING, "ring")]
            bars.append(profile_dot(t - 1, min(heights[-1], self.top)))
        if self.by_cut:
            bars.append(length_rule("cut", "ε′", self.level, self.top))
        elif state.phase == "extract":
            bars.append(self._brackets())
        return {
            PLANE: job.plane(marks, legend),
            "reach": Plot(bars, profile_bounds(self.n, self.top), None, Axis(positive=True)),
        }

    def _brackets(self) -> Mark:
        """A lid on each valley, at its lower rim."""
        first, last = np.array(self.valleys, int).reshape(-1, 2).T
        rims = np.minimum(np.append(self.reach, np.inf), 1.08 * self.top)
        height = np.minimum(rims[first], rims[last + 1])
        return Segments(
            key="valleys",
            start=np.column_stack([first, height]),
            end=np.column_stack([last, height]),
            width=3,
            motion="grow",
        )

    def explain(self, step: Step[State]) -> Explanation:
        state, t = step.state, step.state.visited
        if not t:
            caption = tr(
                "A point's core distance is the radius that holds {m} points, itself included. No point can be "
                "reached from it in less than that.",
                m=self.m,
            )
            return Explanation(tr("Before the walk"), caption, 1, [REACH], [rf"r=\infty,\ \varepsilon={tex(self.eps)}"])
        if state.phase == "extract":
            return self._extract()
        row, core, reach = self.row(self.order[t - 1]), self.core[t - 1], self.reach[t - 1]
        rows = [Row([self.row(w.point), w.reach, self.row(w.source)], chosen=i == 0) for i, w in enumerate(state.queue)]
        table = Table(tr("The priority queue"), [tr("Point"), tr("Reachability"), tr("From")], rows) if rows else None
        if state.phase == "update":
            caption = tr(
                "Point {row} has core distance {core}. It offers each waiting neighbour the larger of that and their "
                "distance, and each keeps its best offer.",
                row=row,
                core=core,
            )
            if core == np.inf:
                caption = tr(
                    "Point {row} has fewer than {m} points within ε, so nothing can be reached from it.",
                    row=row,
                    m=self.m,
                )
            filled = self._filled(*state.queue[0]) if state.queue else r"r=\infty"
            return Explanation(tr("Update the queue"), caption, 4, [REACH], [filled], table)
        caption = tr(
            "Point {row} heads the queue, with reachability {reach}, and that becomes its bar. Bars stay low inside a "
            "cluster, and jump on leaving it.",
            row=row,
            reach=reach,
        )
        filled = r"r=\infty"
        if reach == np.inf:
            caption = tr(
                "The queue is empty, so the walk starts afresh at point {row}. Its reachability is undefined, and its "
                "bar has no top.",
                row=row,
            )
        else:
            filled = self._filled(self.order[t - 1], reach, self.predecessor[t - 1])
        return Explanation(tr("Visit {t} of {total}", t=t, total=self.n), caption, 3, [REACH], [filled], table)

    def _filled(self, point: int, reach: float, source: int) -> str:
        distance = self.metric.between(self.job.X[[source]], self.job.X[[point]]).item()
        return rf"r(q_{{{self.row(point)}}})=\max({tex(self.core[self.place[source]])},\,{tex(distance)})={tex(reach)}"

    def _extract(self) -> Explanation:
        if self.by_cut:
            how = tr(
                "Each valley under the cut at {level} is a cluster, as DBSCAN would find with that ε. Drag the cut.",
                level=self.level,
            )
            symbols, filled = r"r(q)\leq\varepsilon'", rf"\varepsilon'={tex(self.level)}"
        else:
            xi = self.values["xi"]
            how = tr(
                "A valley runs from a fall of {share} or more to a climb as steep. Valleys found: {count}. The "
                "innermost are the clusters.",
                share=percent(xi),
                count=len(self.valleys),
            )
            symbols, filled = r"r_{i+1}\leq(1-\xi)\,r_i", rf"1-\xi={tex(1 - xi)}"
        return Explanation(
            tr("Read the valleys"), join(how, outcome(self.found)), 5, [symbols], [filled], sizes_table(self.found)
        )

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        t = step.state.visited
        if not t:
            return None
        place = pointer.nearest(self.job.xy[self.order[:t]]) if pointer.panel == PLANE else profile_index(pointer, t)
        if place is None:
            return None
        point, core, reach = self.order[place], self.core[place], self.reach[place]
        text = tr(
            "Point {row}: visit {t}, reachability {reach}, core distance {core}.",
            row=self.row(point),
            t=place + 1,
            reach=reach,
            core=core,
        )
        ball = balls("ball", self.job, self.metric, self.job.X[[point]], core, Role.ACCENT)
        return Probe(
            [text], {PLANE: [*ball, self.rings("lit", [point])], "reach": [profile_dot(place, min(reach, self.top))]}
        )

    def result(self, state: State) -> dict[str, Any]:
        if not state.visited:
            return super().result(state)
        reach, core = (
            self.job.per_row([d if d < np.inf else None for d in values[self.place].tolist()])
            for values in (self.reach, self.core)
        )
        order = self.job.train.rows[self.order].tolist()
        return {**super().result(state), "order": order, "reachability": reach, "core_distance": core}


LESSON = Optics
