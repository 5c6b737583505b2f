from collections.abc import Iterator
from typing import Any, assert_never

import numpy as np

from mllab.arrays import Ints, Rng
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Step
from mllab.lessonkit.memo import Memo
from mllab.lessonkit.metric_use import chosen_metric
from mllab.lessonkit.pacing import Keep, Pace
from mllab.lessonkit.telling import Telling
from mllab.lessons.clustering.base import Clustering, noise_keys
from mllab.lessons.clustering.density import balls
from mllab.lessons.clustering.matrix import given_matrix
from mllab.lessons.clustering.optics.about import Settings
from mllab.lessons.clustering.optics.algorithm import Phase, State, cut, optics, walk
from mllab.lessons.clustering.optics.story import PHASES, Story
from mllab.lessons.clustering.optics.turns import turns
from mllab.lessons.clustering.optics.valleys import innermost, valleys
from mllab.maths.labels import UNSEEN
from mllab.maths.neighbours import Neighbours, knee_radius
from mllab.maths.thresholds import size_of, slack, whole_part
from mllab.progress import counted
from mllab.scene.frame import PLANE, Axis, Key, Plot, Pointer, Probe, Question
from mllab.scene.marks import Mark, Role, Segments
from mllab.scene.profiles import length_rule, profile, profile_bounds, profile_dot, profile_index
from mllab.text import tr

UNLIMITED = 10_000  # points that need no ε

_walks: Memo[State] = Memo()


class Optics(Clustering[State]):
    settings: Settings
    phases = PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.n, self.m, self.metric = len(job.X), self.settings.min_points, chosen_metric(job)
        self.by_cut, self.eps = self.settings.extract == "cut", self.settings.eps or np.inf
        self._walk_from = 0.0  # the share of the run that comes before the walk
        if self.n > UNLIMITED and self.eps == np.inf:
            self._walk_from = 0.2
            self.eps = 2 * knee_radius(Neighbours(job.X, self.metric).kth_distance(job.X, self.m, (0, self._walk_from)))
        self.story = Story(job, self.settings, self.metric, job.chose("eps", self.eps))
        self._milestones = set(np.linspace(1, self.n, 40).round().tolist())

    def run(self, rng: Rng) -> Iterator[State | None]:
        return optics(self.n, self._walked())

    def _walked(self) -> Iterator[State | None]:
        """The plot's scale and the automatic cut come from the whole walk."""
        s, names = self.settings, ("min_points", "eps", "metric", "r")
        steps = counted(walk(self.job.X, self.eps, self.m, self.metric), 2 * self.n, (self._walk_from, 1))
        states = yield from _walks.items(self.job, names, steps)
        visits = self.story.visits = [state.visit for state in states if state.visit and state.phase is Phase.VISIT]
        self.order, self.core, self.reach, self.predecessor = map(np.array, zip(*visits, strict=True))
        self.place = np.argsort(self.order)
        self.level = self.job.chose("cut", min(s.cut or knee_radius(self.core), self.eps))
        finite = self.reach[np.isfinite(self.reach)]
        self.top = (min(finite.max(), 5 * knee_radius(self.core)) if len(finite) else 0) or self.level
        if self.by_cut:
            self.found = cut(self.reach, self.core, self.level + float(slack(self.level, size_of(self.job.X))))
        else:
            came_from = np.where(self.predecessor < 0, -1, self.place[self.predecessor])
            self.valleys = valleys(self.reach, came_from, s.xi, self.m, int(whole_part(s.smallest * self.n)))
            self.found = innermost(self.n, self.valleys)
        yield from states

    def pace(self) -> Pace:
        return {Phase.VISIT: Keep(first=5), Phase.UPDATE: Keep(first=5)}

    def notable(self, state: State) -> bool:
        return state.phase is Phase.VISIT and state.visited in self._milestones

    def labels(self, state: State) -> Ints | None:
        if state.phase is Phase.START or not (self.by_cut or state.phase is Phase.EXTRACT):
            return None
        return np.where(self.place < state.visited, self.found[self.place], UNSEEN)

    def turns(self, step: Step[State]) -> list[Question]:
        D = self.metric.between(self.job.X, self.job.X)
        return turns(self.job, D, self.eps, self.m, self.story.visits, step.state) if step.state.visit else []

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state, job, t, colours = step.state, self.job, step.state.visited, self.colours(step.state)
        if not t:
            nothing = Plot([], profile_bounds(self.n, 1))
            return {PLANE: job.plane([job.cloud(colours)]), "reach": nothing, "matrix": given_matrix(job, self.metric)}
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
        if state.phase is not Phase.EXTRACT:
            point = self.order[t - 1]
            marks = [*balls("core", job, self.metric, job.X[[point]], self.core[t - 1], Role.ACCENT), *marks]
            marks += [
                self.rings("queue", state.head.points, Role.WARNING, 19),
                self.rings("now", [point], Role.INK, 28),
            ]
            legend += [Key(tr("visiting"), Role.INK, "ring"), Key(tr("head of the queue"), Role.WARNING, "ring")]
            bars.append(profile_dot(t - 1, min(heights[-1], self.top)))
        if self.by_cut:
            bars.append(length_rule("cut", "ε′", self.level, self.top))
        elif state.phase is Phase.EXTRACT:
            bars.append(self._brackets())
        return {
            PLANE: job.plane(marks, legend),
            "matrix": given_matrix(job, self.metric, [state.visit.point] if state.visit else [], self.core[t - 1]),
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

    def tell(self, step: Step[State]) -> Telling:
        match step.state.phase:
            case Phase.START:
                return self.story.start(step)
            case Phase.VISIT:
                return self.story.visit(step.state)
            case Phase.UPDATE:
                return self.story.update(step)
            case Phase.EXTRACT if self.by_cut:
                return self.story.cut(step, self.level, self.found)
            case Phase.EXTRACT:
                return self.story.steep(self.reach, self.valleys, self.found)
            case _:
                assert_never(step.state.phase)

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
