"""What the particle swarm's lesson says at each step."""

from typing import assert_never

import numpy as np

from mllab.lessonkit.lesson import Step
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessons.optimisation.landscape import Landscape
from mllab.lessons.optimisation.pso.about import Code
from mllab.lessons.optimisation.pso.algorithm import Phase, Rules, State, Steering
from mllab.lessons.optimisation.working import AXES, Narrator, held, improvement, spread
from mllab.scene.formula import Work, term
from mllab.scene.frame import Row, Table
from mllab.scene.ties import Tie
from mllab.text import join, tex, tr, trn, vector

PHASES: Phases = {
    Phase.START: (tr("Scatter the swarm"), Code.SCATTER),
    Phase.STEER: (tr("Three pulls"), Code.STEER),
    Phase.MOVE: (tr("Take a step"), Code.MOVE),
    Phase.DONE: (tr("The result"), Code.RETURN),
}
PULLS = ((tr("inertia"), 3), (tr("own best"), 2), (tr("swarm's best"), 5))
VELOCITY, POSITION = r"v\leftarrow wv+c_1r_1(p-x)+c_2r_2(g-x)", r"x\leftarrow x+v"


def clearest(s: Steering) -> int:
    """The particle whose three arrows are all easiest to see."""
    lengths = np.hypot(s.pulls[..., 0], s.pulls[..., 1])
    return int((lengths + 1e-3 * lengths.max()).prod(axis=0).argmax())


def followed(step: Step[State], s: Steering) -> int:
    return step.picked("particles", clearest(s), len(s.x))


def worked_axis(state: State) -> int:
    """x and y by turns."""
    return (state.round[0] - 1) % 2


class Story(Narrator):
    def __init__(self, land: Landscape, digits: int, rules: Rules) -> None:
        super().__init__(land, digits)
        self.rules = rules

    def tell(self, step: Step[State]) -> Telling:
        state = step.state
        match state.phase:
            case Phase.START:
                return self._start(step)
            case Phase.STEER | Phase.MOVE:
                assert state.steering
                tell = self._steer if state.phase is Phase.STEER else self._move
                return tell(step, state.steering, followed(step, state.steering))
            case Phase.DONE:
                return self.verdict(state.tally, tr("The swarm's spread ends at {spread}.", spread=spread(state.X)))
            case _:
                assert_never(state.phase)

    def _start(self, step: Step[State]) -> Telling:
        state = step.state
        caption = tr(
            "{count} particles start at random places, with random velocities. The best place so far has value "
            "{value}.",
            count=len(state.X),
            value=state.tally.value,
        )
        i = step.picked("particles", int(state.values.argmin()), len(state.X))
        work = self.evaluated(state.X[i], state.values[i], Tie("particles", i, pick=True))
        symbols = [*self.land.symbols, r"p=x,\quad g=\arg\min_p f(p)"]
        best = f"g={tex(state.tally.best, self.digits)}"
        return Telling(tr("Scatter the swarm"), join(self.objective(), caption), symbols, [*work, best])

    def _steer(self, step: Step[State], s: Steering, i: int) -> Telling:
        t, (first, last) = step.state.round[0], self.rules.inertia
        caption = tr(
            "Each particle keeps {w} of its velocity, and is pulled towards its own best and the swarm's, by random "
            "amounts. For the ringed one, the strongest is {pull}.",
            w=s.w,
            pull=PULLS[np.hypot(*s.pulls[:, i].T).argmax()][0],
        )
        work = self._velocity(s, i, worked_axis(step.state))
        if t > 1 and first != last:
            work.insert(0, Work("w", first + (term(last) - first) * (term(t - 1) / (self.rules.iterations - 1)), s.w))
        return Telling(tr("Iteration {t} · three pulls", t=t), caption, [VELOCITY], work, _pulls(s, i))

    def _move(self, step: Step[State], s: Steering, i: int) -> Telling:
        state, axis = step.state, worked_axis(step.state)
        caption = join(
            tr("The particles move, with inertia {w}, as far as the speed limit and the walls allow.", w=s.w),
            trn("{n} particle beats its own best.", "{n} particles beat their own bests.", state.improved),
            improvement(step.before.tally.value, state.tally.value),
        )
        if step.before.round == state.round:  # its velocity has just been worked
            symbols, work = [POSITION, *self.land.symbols], [self._position(state, s, i, a) for a in (0, 1)]
            rest = self.evaluated(state.X[i], state.values[i], Tie("particles", i))
        else:
            symbols, work, rest = (
                [VELOCITY, POSITION],
                [],
                [*self._velocity(s, i, axis), self._position(state, s, i, axis)],
            )
        return Telling(tr("Iteration {t} · move", t=state.round[0]), caption, symbols, [*work, *rest], _pulls(s, i))

    def _velocity(self, s: Steering, i: int, a: int) -> list[Work | str]:
        r1, r2 = (term(s.r[k, i, a], tie=Tie("pulls", k + 1)) for k in (0, 1))
        x, p, g = s.x[i, a], term(s.p[i, a], tie=Tie("pulls", 1)), term(s.g[a], tie=Tie("pulls", 2))
        v = (
            s.w * term(s.v[i, a], tie=Tie("pulls", 0))
            + self.rules.own * r1 * (p - x)
            + self.rules.social * r2 * (g - x)
        )
        draws = rf"r_1={tex(s.r[0, i])},\ r_2={tex(s.r[1, i])}"
        return [draws, Work(f"v_{AXES[a]}", v, s.pulls[:, i, a].sum(), tie=Tie("particles", i, pick=True))]

    def _position(self, state: State, s: Steering, i: int, a: int) -> Work:
        low, high = self.land.low[a], self.land.high[a]
        fastest = self.rules.speed_limit * (high - low)
        moved = s.x[i, a] + held(term(s.pulls[:, i, a].sum()), -fastest, fastest)
        return Work(AXES[a], held(moved, low, high), state.X[i, a], "", Tie("particles", i, pick=True), self.digits)


def _pulls(s: Steering, i: int) -> Table:
    pulls = s.pulls[:, i]
    lengths = np.hypot(*pulls.T)
    rows = [
        Row([name, vector(pulls[j]), lengths[j]], colour, j == lengths.argmax())
        for j, (name, colour) in enumerate(PULLS)
    ]
    return Table(tr("The pulls on particle {i}", i=i + 1), [tr("Pull"), tr("Vector"), tr("Length")], rows)
