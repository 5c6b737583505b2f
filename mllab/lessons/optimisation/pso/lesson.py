from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from mllab.arrays import Rng
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Step
from mllab.lessonkit.pacing import Pace
from mllab.lessonkit.telling import Telling
from mllab.lessons.optimisation.pso import questions
from mllab.lessons.optimisation.pso.about import Settings
from mllab.lessons.optimisation.pso.algorithm import Phase, Rules, State, Steering, swarm
from mllab.lessons.optimisation.pso.story import PHASES, PULLS, Story, clearest, followed, worked_axis
from mllab.lessons.optimisation.search import Search
from mllab.scene.frame import PLANE, Key, Plot, Question
from mllab.scene.marks import Mark, Paths, Points, Role, Segments

TRAIL = 4  # moves


class ParticleSwarm(Search[State]):
    settings: Settings
    phases = PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        s = self.settings
        self.rounds = s.iterations
        self.rules = job.live(
            lambda: Rules(s.particles, s.iterations, (s.inertia, s.last_inertia), s.c1, s.c2, s.speed_limit)
        )
        self.story = Story(self.landscape, job.digits, self.rules)

    def run(self, rng: Rng) -> Iterator[State]:
        land = self.landscape
        return swarm(land.f, land.low, land.high, self.rules, rng)

    def pace(self) -> Pace:
        return self.abridged(Phase.STEER, Phase.MOVE, narrated=5)

    def tell(self, step: Step[State]) -> Telling:
        return self.story.tell(step)

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state = step.state
        recent = np.array(state.trail[-TRAIL - 1 :]).swapaxes(0, 1)
        marks: list[Mark] = [
            self.fence(),
            Paths(key="trails", lines=list(recent[:, :-1]), colour=Role.ACCENT, opacity=0.22),
            Points(key="own", xy=state.own_best, colour=2, hollow=True, size=9),
        ]
        if state.phase is Phase.MOVE:
            marks.append(
                Segments(key="moves", start=recent[:, -2], end=state.X, colour=Role.ACCENT, opacity=0.5, motion="grow")
            )
        if state.steering and state.phase in (Phase.STEER, Phase.MOVE):
            marks += self._arrows(state.steering, followed(step, state.steering), everyone=state.phase is Phase.STEER)
        marks += [Points(key="particles", xy=state.X, colour=Role.ACCENT, size=13), *self.best_mark(state)]
        legend = [Key(name, colour, "line") for name, colour in PULLS]
        return {PLANE: self.map(marks, legend), "progress": self.chart(step, (self.rounds + 1) * len(state.X))}

    def ask(self, step: Step[State]) -> Question | None:
        state, land, digits = step.state, self.landscape, self.job.digits
        unmoved = step.before if state.phase is Phase.MOVE else state
        if unmoved.phase is not Phase.STEER or unmoved.round != state.round or not (s := state.steering):
            return None
        i, plane = clearest(s), self.draw(replace(step, state=replace(unmoved, phase=Phase.START)))[PLANE]
        ring = Points(key="followed", xy=s.x[[i]], shape="ring", size=26, motion="cut")
        plots = {PLANE: replace(plane, marks=[*plane.marks, ring])}
        if state.phase is Phase.STEER:
            return questions.velocity(s, i, worked_axis(state), self.rules, digits, plots)
        return questions.position(s, i, state.X[i], self.rules, np.array([land.low, land.high]), digits, plots)

    def _arrows(self, steering: Steering, i: int, everyone: bool) -> list[Mark]:
        """The three pulls, tip to tail, from where each particle was when it felt them."""
        origin, tips = steering.x, steering.x + steering.pulls.cumsum(axis=0)
        tails, colours = tips - steering.pulls, np.array([colour for _, colour in PULLS])
        marks: list[Mark] = [
            Segments(key="pulls", start=tails[:, i], end=tips[:, i], colour=colours, width=4, arrow=True, motion="grow")
        ]
        if everyone and len(origin) <= 60:
            start, end, colour = tails.reshape(-1, 2), tips.reshape(-1, 2), colours.repeat(len(origin))
            marks.insert(
                0, Segments(key="all", start=start, end=end, colour=colour, opacity=0.6, arrow=True, motion="grow")
            )
        return marks


LESSON = ParticleSwarm
