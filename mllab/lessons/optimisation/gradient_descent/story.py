"""What gradient descent's lesson says at each step."""

from typing import assert_never

import numpy as np

from mllab.arrays import Floats
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessons.optimisation.gradient_descent.about import Code
from mllab.lessons.optimisation.gradient_descent.algorithm import Phase, State, either_side
from mllab.lessons.optimisation.gradient_descent.choosing import curvatures, stable_rate
from mllab.lessons.optimisation.landscape import Landscape
from mllab.lessons.optimisation.working import AXES, Narrator
from mllab.maths.optimisers import Adam, Descent, Momentum
from mllab.scene.formula import Expression, Work, sqrt, term
from mllab.scene.ties import Tie
from mllab.text import Words, apart, join, percent, tex, tr, vector

PHASES: Phases = {
    Phase.START: (tr("The start"), Code.START),
    Phase.SLOPE: (tr("The gradient"), Code.SLOPE),
    Phase.MOVE: (tr("Take a step"), Code.MOVE),
    Phase.CONVERGED: (tr("Converged"), Code.RETURN),
    Phase.LIMIT: (tr("Stopped at the limit"), Code.RETURN),
    Phase.DIVERGED: (tr("Diverged"), Code.MOVE),
    Phase.UNDEFINED: (tr("No gradient"), Code.SLOPE),
}
ADAM = (
    r"m\leftarrow\beta m+(1-\beta)g,\quad\hat m=m/(1-\beta^t)",
    r"v\leftarrow 0.999v+0.001g^2,\quad\hat v=v/(1-0.999^t)",
    r"x\leftarrow x-\eta\,\hat m/(\sqrt{\hat v}+\epsilon)",
)


class Story(Narrator):
    def __init__(self, land: Landscape, digits: int, name: str, moves: list[State]) -> None:
        super().__init__(land, digits)
        self.moves, self.point, self.places = moves, Tie(name), f"{name} places"

    def tell(self, state: State) -> Telling:
        match state.phase:
            case Phase.START:
                return self._start(state) if state.value < np.inf else self._undefined(state)
            case Phase.SLOPE:
                return self._slope(state)
            case Phase.MOVE:
                return self._move(state, self.moves[state.round[0] - 1])
            case Phase.CONVERGED | Phase.LIMIT:
                tie = self.point if state.value == state.tally.value else Tie("landscape")
                return self.verdict(state.tally, self._why_it_stopped(state), tie)
            case Phase.DIVERGED:
                return self._diverged(state)
            case Phase.UNDEFINED:
                return self._undefined(state)
            case _:
                assert_never(state.phase)

    def _start(self, state: State) -> Telling:
        caption = tr(
            "The descent starts at {where}, where f is {value}, with learning rate {rate}. It cannot see the map, only "
            "the slope underfoot. Drag the start to move it.",
            where=vector(state.x, self.digits),
            value=state.value,
            rate=state.rule.rate,
        )
        symbols, work = self.land.symbols or [r"x\leftarrow x_0"], self.evaluated(state.x, state.value, self.point)
        return Telling(tr("The start"), join(self.objective(), caption), symbols, work)

    def _slope(self, state: State) -> Telling:
        g, f = state.gradient, self.land.f
        caption = tr(
            "The gradient points straight uphill, across the contours, with slope {slope}. So −g is the steepest way "
            "down, but need not aim at the minimum.",
            slope=np.hypot(*g),
        )
        if not g.any():
            caption = tr("The ground is level here, so the gradient points nowhere.")
        (ahead, behind), arrow = either_side(state.x, self.land.box.width), Tie("arrows", 0) if g.any() else None
        rises = [term(up) - down for up, down in zip(f(ahead), f(behind), strict=True)]
        work = [Work(f"g_{AXES[a]}", rises[a] / (ahead - behind)[a, a], g[a], tie=arrow) for a in (0, 1)]
        symbols = [*self.land.symbols, r"g_x=\frac{\partial f}{\partial x}\approx\frac{f(x+h,y)-f(x-h,y)}{2h}"]
        return Telling(tr("Iteration {t} · the gradient", t=state.round[0]), caption, symbols, work)

    def _move(self, state: State, last: State) -> Telling:
        rule, t, length = state.rule, state.round[0], np.hypot(*(state.x - last.x))
        axes, symbols = [0, 1], [r"x\leftarrow x-\eta\,g"]
        how = tr("The point steps against the gradient, by the rate times the slope: {length}.", length=length)
        if isinstance(rule, Adam):
            axes, symbols = [(t - 1) % 2], list(ADAM)  # x and y by turns: there is room for one
            how = tr(
                "Adam divides the mean gradient by its usual size on each axis, so each coordinate moves by about "
                "{rate} at most, however steep the ground.",
                rate=rule.rate,
            )
        elif isinstance(rule, Momentum):
            symbols = [r"v\leftarrow\beta v+g,\quad x\leftarrow x-\eta v"]
            how = tr(
                "The point repeats {share} of its last step, and adds one against the gradient. Together they carry it "
                "{length}.",
                share=percent(rule.beta),
                length=length,
            )
        work = []
        for a in axes:
            memory, direction = _direction(last.rule, rule, term(state.gradient[a]), a)
            moved = term(last.x[a], tie=Tie(self.places, -1)) - rule.rate * direction
            work += [*memory, Work(AXES[a], moved, state.x[a], tie=self.point, digits=self.digits)]
        return Telling(tr("Iteration {t} · move", t=t), join(how, _outcome(state, last.value)), symbols, work)

    def _undefined(self, state: State) -> Telling:
        caption = tr(
            "f is undefined at or right beside {where}, so there is no gradient to follow.",
            where=vector(state.x, self.digits),
        )
        return Telling(tr("No gradient"), caption, [r"g=\nabla f(x)"], line=Code.SLOPE)

    def _diverged(self, state: State) -> Telling:
        rule, bend, heading = state.rule, curvatures(self.land, state.trail[0][None])[0, 1], tr("Diverged")
        if state.value < np.inf and state.value == state.tally.value:
            caption = tr("The point has run far off the map and f is still falling, so f may have no minimum.")
            return Telling(heading, caption, [r"f\to-\infty"], self.evaluated(state.x, state.value, self.point))
        caption = tr(
            "With rate {rate}, the steps overshoot by more and more. After {t} of them the point is far off the map.",
            rate=rule.rate,
            t=state.round[0],
        )
        if isinstance(rule, Adam) or not bend > 0:
            return Telling(heading, caption, [r"\Vert x\Vert\to\infty"], [f"x={tex(state.x)}"])
        most, room, symbols = stable_rate(rule, bend), term(2), [r"\eta<2/\lambda"]
        if isinstance(rule, Momentum):
            room, symbols = 2 * (1 + term(rule.beta)), [r"\eta<2(1+\beta)/\lambda"]
        if rule.rate < most:  # it went wrong on sharper ground further on
            return Telling(heading, caption, symbols, [rf"\eta={tex(rule.rate)}"])
        bound = tr("The curvature λ at the start is {bend}, which allows a rate below {most}.", bend=bend, most=most)
        work = Work(r"\eta_{\max}", room / term(bend, tie=Tie("start")), most, rf"\leq{tex(rule.rate)}")
        return Telling(heading, join(caption, bound), symbols, [work])

    def _why_it_stopped(self, state: State) -> Words:
        land = self.land
        if state.phase is Phase.LIMIT:
            return tr("The iterations ran out with the slope at {slope}.", slope=np.hypot(*state.gradient))
        least, most = curvatures(land, state.x[None])[0]
        if least < -1e-3 * abs(most):
            return tr("The ground is level here, but falls away to one side: this is a saddle or a peak.")
        if len(land.heights) and state.value > land.heights.min() + 1e-3 * (
            np.median(land.heights) - land.heights.min()
        ):
            return tr("The ground is level here, but lower elsewhere: the descent is trapped.")
        return tr("The ground is level here, so the descent has come to rest.")


def _direction(old: Descent, new: Descent, g: Expression, a: int) -> tuple[list[Work], Expression]:
    """What a rule remembers on one axis, and what it multiplies the rate by."""

    def on_axis(memory: Floats | float) -> float:
        return float(np.broadcast_to(memory, 2)[a])

    if isinstance(old, Momentum) and isinstance(new, Momentum):
        v = on_axis(new.velocity)
        return [Work(f"v_{AXES[a]}", term(old.beta) * on_axis(old.velocity) + g, v)], term(v)
    if isinstance(old, Adam) and isinstance(new, Adam):
        (m, v), b1, b2 = map(on_axis, new.unbiased()), term(old.beta1), term(old.beta2)
        return [
            Work(r"\hat m", (b1 * on_axis(old.m) + (1 - old.beta1) * g) / (1 - b1**new.t), m),
            Work(r"\hat v", (b2 * on_axis(old.v) + (1 - old.beta2) * g**2) / (1 - b2**new.t), v),
        ], m / (sqrt(v) + 1e-8)
    return [], g


def _outcome(state: State, before: float) -> Words:
    if state.value == np.inf:
        return tr("f is undefined here.")
    old, new = apart(before, state.value)
    if old == new:
        return tr("f stays at {value}.", value=new)
    if state.value < before:
        return tr("f falls from {old} to {new}.", old=old, new=new)
    return tr("It overshoots, and f rises from {old} to {new}.", old=old, new=new)
