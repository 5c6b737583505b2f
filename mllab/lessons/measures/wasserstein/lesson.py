from collections.abc import Iterator
from typing import Any

import numpy as np

from mllab.arrays import Ints, Rng
from mllab.lessonkit.endings import Remedy, Unsuitable
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Lesson, Measures, Step
from mllab.lessonkit.metric_use import chosen_metric
from mllab.lessonkit.pacing import Keep, Pace
from mllab.lessonkit.telling import Telling
from mllab.lessons.measures.meters import meters
from mllab.lessons.measures.wasserstein.about import Settings
from mllab.lessons.measures.wasserstein.algorithm import Cycle, Phase, Plan, State, transport
from mllab.lessons.measures.wasserstein.story import PHASES, Story
from mllab.scene.frame import PLANE, Key, Plot, Pointer, Probe
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Labels, Mark, Points, Role, Segments
from mllab.text import Words, number, quoted, tr

DISTANCES = ("w1", "greedy_w1", "w2", "greedy_w2")
FEW = 40  # points, which are then numbered


class Wasserstein(Lesson[State]):
    settings: Settings
    phases = PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        present, chosen = np.unique(job.y), [self.settings.source, self.settings.target]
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
            first, second = (quoted(job.data.classes[c]) for c in self.classes)
            job.notes.append(tr("Only {first} and {second} are compared.", first=first, second=second))
        self.story = Story(job, self.sources, self.targets, self.D, self.settings.p)

    def run(self, rng: Rng) -> Iterator[State | None]:
        return transport(self.D, self.settings.p)

    def pace(self) -> Pace:
        return {Phase.PICK: Keep(first=3), **dict.fromkeys((Phase.CYCLE, Phase.SHIFT), Keep(self.settings.shown))}

    def measure(self, state: State) -> Measures:
        return {**self.story.distances(state), "work": state.plan.work(self.D, self.settings.p)}

    def tell(self, step: Step[State]) -> Telling:
        return self.story.tell(step)

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state, job, story = step.state, self.job, self.story
        marks = [self._routes(state.plan, 0.3 if state.cycle or state.phase is Phase.MOVE else 0.8)]
        legend = [Key(job.data.classes[c], c) for c in dict.fromkeys(self.classes)]
        if state.phase is Phase.PICK:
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
            marks += self._cycle(state.cycle, state.phase is Phase.SHIFT)
            legend += [Key(tr("more"), 2, "line"), Key(tr("less"), Role.WARNING, "dashes")]
        marks.append(job.cloud(job.y, dimmed=~np.isin(job.y, self.classes[state.phase is Phase.MOVE :])))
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
            "values": self._values(step.measures),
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
        if state.phase not in (Phase.OPTIMAL, Phase.MOVE, Phase.DONE):
            return []
        xy = plan.parcels(self.start, self.end, state.moved)
        size = 16 * np.sqrt(plan.mass * max(self.D.shape)) if len(xy) <= 100 else 6.0
        zoom *= 0.6 if state.phase is Phase.DONE else 1  # so that the targets still show
        return [Points(key="parcels", xy=xy, colour=self.classes[0], size=zoom * size)]

    def _greedy(self, state: State) -> Plot:
        plan = state.greedy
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

    def _values(self, found: Measures) -> Plot:
        names: list[Words] = ["W₁", tr("greedy"), "W₂", tr("greedy")]
        values = [found.get(name) for name in DISTANCES]
        return meters(names, values, [Role.ACCENT, Role.NONE] * 2)

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        story, n = self.story, len(self.start)
        if pointer.panel == "values" or (near := pointer.nearest(np.vstack([self.start, self.end]))) is None:
            return None
        marks, text = {}, []
        for panel, plan in ((PLANE, step.state.plan), ("greedy", step.state.greedy)):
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
            **dict.fromkeys(DISTANCES),
            **self.story.distances(state),
            "plan": [{"source": i, "target": j, "mass": mass} for i, j, mass in sorted(routes)],
        }


LESSON = Wasserstein
