from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from mllab.arrays import Ints, Rng
from mllab.lessonkit.endings import Remedy, Unsuitable
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Lesson, Measures, Step
from mllab.lessonkit.metric_use import chosen_metric
from mllab.lessons.measures.wasserstein.algorithm import Cycle, Plan, as_plan, greedy, improve
from mllab.lessons.measures.wasserstein.story import State, Story
from mllab.scene.charts import bars
from mllab.scene.frame import PLANE, Explanation, Key, Plot, Pointer, Probe
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Labels, Mark, Points, Role, Segments
from mllab.text import Words, number, tr

PICKS, STAGES = 3, (0.25, 0.5, 0.75)
PAUSE = 100  # cycles between answers to the window
FEW = 40  # points, which are then numbered


class Wasserstein(Lesson[State]):
    story: Story

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        present, chosen = np.unique(job.y), [self.values["source"], self.values["target"]]
        for name in ("source", "target"):
            job.offer(name, (job.data.classes[c] for c in present))
        if max(chosen) > len(present):
            message = tr(
                "There is no class number {k}: the data has {count} classes.", k=max(chosen), count=len(present)
            )
            raise Unsuitable(message, Remedy(tr("Use the first two"), {"source": 1, "target": 2}))
        self.classes = [int(present[k - 1]) for k in chosen]
        self.sources, self.targets = (np.flatnonzero(job.y == c) for c in self.classes)
        self.start, self.end = job.xy[self.sources], job.xy[self.targets]
        self.D = chosen_metric(job).between(job.X[self.sources], job.X[self.targets])
        if len(present) > 2:
            first, second = (job.data.classes[c] for c in self.classes)
            job.notes.append(tr("Only {first} and {second} are compared.", first=first, second=second))

    def run(self, rng: Rng) -> Iterator[State | None]:
        """Both distances are found first, so that every step shows them while a point is dragged."""
        p, shape, routes = self.values["p"], self.D.shape, greedy(self.D)
        plan = first = as_plan(routes, *shape)
        cycles: list[State] = []
        count = 0
        for turn, cycle in enumerate(improve(routes, self.D**p)):
            count += cycle.mass > 0  # the others only trade one empty route for another
            if cycle.mass and count <= self.values["shown"]:
                cycles.append(State("cycle", plan, cycle, count - 1))
                cycles.append(State("shift", plan := as_plan(routes, *shape), cycle, count))
            if turn % PAUSE == 0:
                yield None
        plan = as_plan(routes, *shape)
        yield from (None for _ in islice(improve(routes, self.D ** (3 - p)), 0, None, PAUSE))
        names = [[str(row + 1) for row in self.job.train.rows[side].tolist()] for side in (self.sources, self.targets)]
        self.story = Story((names[0], names[1]), self.D, p, first, {p: plan, 3 - p: as_plan(routes, *shape)})

        for k in range(min(PICKS, len(first.mass)) + 1):
            yield State("pick" if k else "masses", Plan(first.source[:k], first.target[:k], first.mass[:k]))
        yield State("greedy", first)
        yield from cycles
        yield State("optimal", plan, count=count)
        yield from (State("move", plan, moved=share) for share in STAGES)
        yield State("done", plan, moved=1.0)

    def measure(self, state: State) -> Measures:
        return {**self.story.distances, "work": state.plan.work(self.story.cost)}

    def explain(self, step: Step[State]) -> Explanation:
        return self.story.explain(step.state, step.before)

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state, job, story = step.state, self.job, self.story
        marks = [self._routes(state.plan, 0.3 if state.cycle or state.phase == "move" else 0.8)]
        legend = [Key(job.data.classes[c], c) for c in dict.fromkeys(self.classes)]
        if state.phase == "pick":
            marks.append(
                self._lines(
                    "picked",
                    state.plan.source[-1:],
                    state.plan.target[-1:],
                    colour=Role.ACCENT,
                    width=5,
                    arrow=True,
                    motion="grow",
                )
            )
        if state.cycle:
            marks += self._cycle(state.cycle, state.phase == "shift")
            legend += [Key(tr("more"), 2, "line"), Key(tr("less"), Role.WARNING, "dashes")]
        marks.append(job.cloud(job.y, dimmed=~np.isin(job.y, self.classes[state.phase == "move" :])))
        marks += self._parcels(state.plan, state, 1.0)
        if len(self.start) + len(self.end) <= FEW:
            marks.append(
                Labels(
                    key="names",
                    xy=np.vstack([self.start, self.end]),
                    text=[*story.names[0], *story.names[1]],
                    anchor="below",
                    colour=Role.MUTED,
                )
            )
        return {
            PLANE: job.plane(marks, legend, job.bounds.scaled(1, 1.08)),
            "greedy": self._greedy(state),
            "values": self._values(),
        }

    def _lines(self, key: str, source: Ints, target: Ints, **look: Any) -> Segments:
        return Segments(key=key, start=self.start[source], end=self.end[target], **look)

    def _routes(self, plan: Plan, opacity: float, zoom: float = 1.0) -> Mark:
        """A route is as wide as its mass."""
        fullest = 1 / max(self.D.shape)
        width = zoom * np.clip(22 / np.sqrt(sum(self.D.shape)), 1.5, 6) * plan.mass / fullest
        return self._lines(
            "routes",
            plan.source,
            plan.target,
            colour=Role.MUTED,
            width=np.maximum(width, 0.8),
            opacity=opacity,
            motion="fade",
        )

    def _cycle(self, cycle: Cycle, shifted: bool) -> list[Mark]:
        source, target = cycle.source, cycle.target
        return [
            self._lines(
                "less",
                source[1::2],
                target[1::2],
                colour=Role.WARNING,
                width=1.5 if shifted else 4,
                dashed=True,
                motion="fade",
            ),
            self._lines(
                "more",
                source[::2],
                target[::2],
                colour=2,
                width=5 if shifted else 2.5,
                arrow=True,
                motion="fade" if shifted else "grow",
            ),
        ]

    def _parcels(self, plan: Plan, state: State, zoom: float) -> list[Mark]:
        """A parcel's area is its mass, while there are few."""
        if state.phase not in ("optimal", "move", "done"):
            return []
        xy = (1 - state.moved) * self.start[plan.source] + state.moved * self.end[plan.target]
        size = 16 * np.sqrt(plan.mass * max(self.D.shape)) if len(xy) <= 100 else 6.0
        zoom *= 0.6 if state.phase == "done" else 1  # so that the targets still show
        return [Points(key="parcels", xy=xy, colour=self.classes[0], size=zoom * size)]

    def _greedy(self, state: State) -> Plot:
        plan = state.plan if state.phase in ("masses", "pick") else self.story.greedy
        xy, colours = np.vstack([self.start, self.end]), np.repeat(self.classes, self.D.shape)
        dots = Points(
            key="points",
            xy=xy,
            colour=colours,
            shape="class",
            size=10 if len(xy) <= 100 else 5,
            opacity=0.45 if state.moved else 1,
        )
        return Plot([self._routes(plan, 0.6, 0.6), dots, *self._parcels(plan, state, 0.75)], Bounds.around(xy))

    def _values(self) -> Plot:
        names: list[Words] = ["W₁", tr("greedy"), "W₂", tr("greedy")]
        return bars(names, np.array(list(self.story.distances.values())), np.array([Role.ACCENT, Role.NONE] * 2))

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        story, n = self.story, len(self.start)
        if pointer.panel == "values" or (near := pointer.nearest(np.vstack([self.start, self.end]))) is None:
            return None
        rough = step.state.plan if step.state.phase in ("masses", "pick") else story.greedy
        marks, text = {}, []
        for panel, plan in ((PLANE, step.state.plan), ("greedy", rough)):
            own = np.flatnonzero(plan.source == near if near < n else plan.target == near - n)
            marks[panel] = [
                self._lines("own", plan.source[own], plan.target[own], colour=Role.ACCENT, width=3, arrow=True)
            ]
            for i, j, mass in (
                zip(plan.source[own[:6]], plan.target[own], plan.mass[own], strict=False)
                if panel == pointer.panel
                else ()
            ):
                text.append(f"{story.route(i, j)}:  γ = {story.share(mass)},  d = {number(self.D[i, j])}")
        return Probe(text or [tr("No route uses this point yet.")], marks)

    def result(self, state: State) -> dict[str, Any]:
        plan, rows = state.plan, self.job.train.rows
        routes = zip(
            rows[self.sources[plan.source]].tolist(),
            rows[self.targets[plan.target]].tolist(),
            plan.mass.tolist(),
            strict=True,
        )
        return {
            **self.story.distances,
            "plan": [{"source": i, "target": j, "mass": mass} for i, j, mass in sorted(routes)],
        }


LESSON = Wasserstein
