from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from mllab.arrays import Floats, Rng
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Step
from mllab.lessons.optimisation.pso import questions
from mllab.lessons.optimisation.pso.algorithm import Settings, State, swarm
from mllab.lessons.optimisation.search import Search, improvement, spread
from mllab.scene.frame import PLANE, Explanation, Key, Plot, Question, Row, Table
from mllab.scene.marks import Mark, Paths, Points, Role, Segments
from mllab.text import join, tex, tr, trn, vector

TRAIL = 4  # moves
PULLS = ((tr("inertia"), 3), (tr("own best"), 2), (tr("swarm's best"), 5))
VELOCITY = r"v\leftarrow wv+c_1r_1(p-x)+c_2r_2(g-x)"


class ParticleSwarm(Search[State]):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        v = self.values
        self.rounds = v["iterations"]
        inertia = (v["inertia"], v["last_inertia"])
        self.settings = Settings(v["particles"], self.rounds, inertia, v["c1"], v["c2"], v["speed_limit"])

    def run(self, rng: Rng) -> Iterator[State | None]:
        land = self.landscape
        return self.abridged(swarm(land.f, land.low, land.high, self.settings, rng), "move", narrated=5)

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state = step.state
        recent = np.array(state.trail[-TRAIL - 1 :]).swapaxes(0, 1)
        marks: list[Mark] = [
            self.fence(),
            Paths(key="trails", lines=list(recent[:, :-1]), colour=Role.ACCENT, opacity=0.22),
            Points(key="own", xy=state.own_best, colour=2, hollow=True, size=9),
        ]
        if state.phase == "move":
            marks.append(
                Segments(key="moves", start=recent[:, -2], end=state.X, colour=Role.ACCENT, opacity=0.5, motion="grow")
            )
        if state.phase in ("steer", "move"):
            marks += self._arrows(state, everyone=state.phase == "steer")
        marks += [Points(key="particles", xy=state.X, colour=Role.ACCENT, size=13), *self.best_mark(state)]
        legend = [Key(name, colour, "line") for name, colour in PULLS]
        return {PLANE: self.map(marks, legend), "progress": self.chart(step, (self.rounds + 1) * len(state.X))}

    def ask(self, step: Step[State]) -> Question | None:
        state, land = step.state, self.landscape
        steering = step.before if state.phase == "move" else state
        if steering.phase != "steer":
            return None
        i, plane = _followed(state.pulls), self.draw(replace(step, state=replace(steering, phase="start")))[PLANE]
        ring = Points(key="followed", xy=steering.X[[i]], shape="ring", size=26, motion="cut")
        plots = {PLANE: replace(plane, marks=[*plane.marks, ring])}
        if state.phase == "steer":
            return questions.velocity(state, i, self.settings, self.job.digits, plots)
        return questions.position(state, i, self.settings, np.array([land.low, land.high]), self.job.digits, plots)

    def _arrows(self, state: State, everyone: bool) -> list[Mark]:
        """The three pulls, tip to tail, from where each particle was when it felt them."""
        origin = state.X if state.phase == "steer" else state.trail[-2]
        tips, i = origin + state.pulls.cumsum(axis=0), _followed(state.pulls)
        tails, colours = tips - state.pulls, np.array([colour for _, colour in PULLS])
        marks: list[Mark] = [
            Segments(
                key="pulls", start=tails[:, i], end=tips[:, i], colour=colours, width=4, arrow=True, motion="grow"
            ),
            Points(key="followed", xy=origin[[i]], shape="ring", size=26, motion="cut"),
        ]
        if everyone and len(origin) <= 60:
            start, end, colour = tails.reshape(-1, 2), tips.reshape(-1, 2), colours.repeat(len(origin))
            marks.insert(
                0, Segments(key="all", start=start, end=end, colour=colour, opacity=0.6, arrow=True, motion="grow")
            )
        return marks

    def explain(self, step: Step[State]) -> Explanation:
        state = step.state
        if state.phase == "done":
            return self.verdict(state, tr("The swarm's spread ends at {spread}.", spread=spread(state.X)), 5)
        if state.phase == "start":
            caption = tr(
                "{count} particles start at random places, with random velocities. The best place so far has value "
                "{value}.",
                count=len(state.X),
                value=state.tally.value,
            )
            filled = rf"g={tex(state.tally.best, self.job.digits)}"
            return Explanation(tr("Scatter the swarm"), caption, 1, [r"p=x,\quad g=\arg\min_p f(p)"], [filled])
        i = _followed(state.pulls)
        pulls = state.pulls[:, i]
        strongest = int(np.hypot(*pulls.T).argmax())
        rows = [
            Row([name, vector(pulls[j]), np.hypot(*pulls[j])], colour, j == strongest)
            for j, (name, colour) in enumerate(PULLS)
        ]
        table = Table(tr("The pulls on particle {i}", i=i + 1), [tr("Pull"), tr("Vector"), tr("Length")], rows)
        if state.phase == "steer":
            caption = tr(
                "Each particle keeps {w} of its velocity, and is pulled towards its own best and the swarm's, by "
                "random "
                "amounts. For the ringed one, the strongest is {pull}.",
                w=state.inertia,
                pull=PULLS[strongest][0],
            )
            filled = rf"w={tex(state.inertia)},\ v={tex(pulls.sum(axis=0))}"
            return Explanation(tr("Iteration {t} · three pulls", t=state.t), caption, 3, [VELOCITY], [filled], table)
        caption = join(
            tr("The particles move, with inertia {w}, as far as the speed limit and the walls allow.", w=state.inertia),
            trn("{n} particle beats its own best.", "{n} particles beat their own bests.", state.improved),
            improvement(step.before.tally, state.tally),
        )
        old, new, digits = state.trail[-2][i], state.X[i], self.job.digits
        moved = [f"{tex(old, digits)}+{tex(new - old)}", f"={tex(new, digits)}"]
        return Explanation(tr("Iteration {t} · move", t=state.t), caption, 4, [r"x\leftarrow x+v"], moved, table)


def _followed(pulls: Floats) -> int:
    """The particle whose three arrows are all easiest to see."""
    lengths = np.hypot(pulls[..., 0], pulls[..., 1])
    return int((lengths + 1e-3 * lengths.max()).prod(axis=0).argmax())


LESSON = ParticleSwarm
