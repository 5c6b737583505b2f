"""What the self-organising map's lesson says at each step."""

from dataclasses import dataclass
from typing import assert_never

import numpy as np

from mllab.arrays import Floats
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Step
from mllab.lessonkit.metric_use import distance
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessons.clustering.som.about import Code
from mllab.lessons.clustering.som.algorithm import Decay, Phase, State, mexican_hat
from mllab.maths.distances import Metric
from mllab.scene.formula import Work, exp, others, term
from mllab.scene.frame import Row, Table
from mllab.scene.ties import Tie
from mllab.text import Words, join, percent, tr

PHASES: Phases = {
    Phase.START: (tr("Place the units"), Code.PLACE),
    Phase.COMPETE: (tr("Find the winner"), Code.COMPETE),
    Phase.ADAPT: (tr("Pull the neighbourhood"), Code.ADAPT),
    Phase.DIVERGED: (tr("The map bursts"), Code.ADAPT),
    Phase.DONE: (tr("The finished map"), Code.LABEL),
}
UPDATE = r"w_j\leftarrow w_j+\eta\,h_j\,(x-w_j)"
NEIGHBOURHOOD = r"h_j=\exp(-r_j^2/2\sigma^2)"
HAT = r"h_j=(1-\lambda r_j^2/\sigma^2)\exp(-r_j^2/2\sigma^2)"
DECAY = r"\eta=\eta_0\,(\eta_T/\eta_0)^{(t-1)/T}"
QUANTISATION = r"E_q=\frac{1}{n}\sum_x d(x,w_{c(x)})"


@dataclass(frozen=True)
class Story:
    job: Job
    metric: Metric
    apart: Floats
    rate: Decay
    radius: Decay
    iterations: int
    inhibition: float

    def tell(self, step: Step[State]) -> Telling:
        match step.state.phase:
            case Phase.START:
                caption = tr(
                    "The {count} units start crumpled near the middle, in no order. The lines join neighbours on the "
                    "map, and never change.",
                    count=len(self.apart),
                )
                return self._error(step, caption)
            case Phase.COMPETE:
                return self._compete(step)
            case Phase.ADAPT:
                return self._adapt(step)
            case Phase.DIVERGED:
                caption = tr(
                    "A pushed unit moves in proportion to its distance, so each push makes the next one larger. After "
                    "{t} points, one is a hundred times the data's width away.",
                    t=step.state.t,
                )
                return Telling(tr("The map bursts"), caption, [UPDATE, HAT], self._pull(step)[2:])
            case Phase.DONE:
                caption = tr(
                    "A point is now {error} from its winner on average. Where the map folds, a point's two nearest "
                    "units are not neighbours: that is so for {torn} of the points.",
                    error=step.measures["quantisation_error"],
                    torn=percent(step.measures["topographic_error"]),
                )
                return self._error(step, caption)
            case _:
                assert_never(step.state.phase)

    def _error(self, step: Step[State], caption: Words) -> Telling:
        X, weights, i = self.job.X, step.state.weights, step.picked_row(self.job, 0)
        (winners, d), point = self.metric.nearest(X, weights), self.job.tie(i, pick=True)
        mean = (term(d[i], tie=point) + others(np.delete(d, i))) / len(X)
        work = [
            Work("d", distance(self.metric, X[i], weights[winners[i]], point, Tie("units", winners[i])), d[i]),
            Work("E_q", mean, step.measures["quantisation_error"]),
        ]
        return Telling(PHASES[step.state.phase][0], caption, [QUANTISATION], work)

    def _compete(self, step: Step[State]) -> Telling:
        state, x = step.state, self.job.X[step.state.sample]
        d, j = self.metric.between(x[None], state.weights)[0], step.picked("units", state.winner, len(self.apart))
        caption = tr(
            "A point is picked at random. Unit {unit} wins it, because it is the nearest, at distance {d}.",
            unit=state.winner + 1,
            d=d[state.winner],
        )
        gap = distance(self.metric, x, state.weights[j], Tie("sample"), Tie("units", j, pick=True))
        rows = [Row([i + 1, d[i]], chosen=i == state.winner) for i in np.argsort(d, kind="stable")[:5]]
        table = Table(tr("The nearest units"), [tr("Unit"), tr("Distance")], rows)
        heading = tr("Iteration {t} · find the winner", t=state.t)
        return Telling(heading, caption, [r"c=\arg\min_j\ d(x,w_j)"], [Work(f"d_{{{j + 1}}}", gap, d[j])], table)

    def _adapt(self, step: Step[State]) -> Telling:
        state, apart = step.state, self.apart[step.state.winner]
        sigma, eta, passed = state.radius, state.rate, state.t - step.before.t
        if passed <= 1:
            caption = join(
                tr("The winner moves {share} of the way to the point.", share=percent(eta)),
                tr("Its neighbours on the map follow, less the farther they are, and so the net sorts itself."),
            )
        else:
            wide = tr(
                "The neighbourhood is still wide (σ = {sigma}), so whole regions move together and fall into order."
            )
            narrow = tr("The neighbourhood is now narrow (σ = {sigma}), so each unit settles among its own points.")
            caption = join(
                tr("{count} more points have pulled on the map.", count=passed),
                (wide if sigma > 1.2 else narrow).with_values(sigma=sigma),
            )
        r = np.unique(apart[apart % 1 == 0])[:4]
        if self.inhibition:
            edge = sigma / np.sqrt(self.inhibition)
            caption = join(caption, tr("Units beyond r = {r} are inhibited: they move away.", r=edge))
            r = np.unique(np.array([0, 1, edge // 2, edge // 1 + 1, edge // 1 + 2]))
        pulls = zip(r, mexican_hat(r, sigma, self.inhibition), strict=True)
        rows = [Row([int(d), h, percent(eta * h)], chosen=d == 0) for d, h in pulls]
        table = Table(tr("By distance on the map"), ["r", "h", tr("Moves")], rows)
        heading = tr("Iteration {t} · pull the neighbourhood", t=state.t)
        symbols = [UPDATE, HAT if self.inhibition else NEIGHBOURHOOD, DECAY]
        return Telling(heading, caption, symbols, self._pull(step), table)

    def _pull(self, step: Step[State]) -> list[Work]:
        """The schedule, and the move of one unit: about σ from the winner, unless another was clicked."""
        state, apart, share = step.state, self.apart[step.state.winner], (step.state.t - 1) / self.iterations
        j = step.picked("units", int(np.abs(apart - max(state.radius, 1)).argmin()), len(apart))
        unit, h = Tie("units", j, pick=True), mexican_hat(apart, state.radius, self.inhibition)[j]
        r, sigma = term(apart[j], tie=unit), term(state.radius)
        bell = exp(-(r**2) / (2 * sigma**2))
        w = term((state.weights if state.earlier is None else state.earlier)[j, 0], tie=unit)
        moved = w + term(state.rate) * h * (term(self.job.X[state.sample, 0], tie=Tie("sample")) - w)
        return [
            Work(r"\eta", self.rate.first * term(self.rate.last / self.rate.first) ** share, state.rate),
            Work(r"\sigma", self.radius.first * term(self.radius.last / self.radius.first) ** share, state.radius),
            Work("h", (1 - self.inhibition * r**2 / sigma**2) * bell if self.inhibition else bell, h),
            Work("w_1", moved, state.weights[j, 0], tie=unit, digits=self.job.digits),
        ]
