"""What the linear regression lesson says at each step."""

from typing import Protocol, assert_never

import numpy as np

from mllab.arrays import Floats
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Step
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessons.regression import common
from mllab.lessons.regression.linear_regression.about import Code, Settings
from mllab.lessons.regression.linear_regression.algorithm import Features, Phase, State
from mllab.maths.scaling import denoised
from mllab.scene.formula import Work, dot, others, sqrt, term
from mllab.scene.frame import Row, Table
from mllab.scene.ties import Tie
from mllab.text import apart, join, number, tr

PHASES: Phases = {
    Phase.START: (tr("Start"), Code.START),
    Phase.STEP: (tr("Gradient step"), Code.STEP),
    Phase.DIVERGED: (tr("Diverged"), Code.STEP),
    Phase.SOLVE: (tr("The exact solution"), Code.SOLVE),
}


class Run(Protocol):
    """What the story needs to know of the lesson. F and y are rescaled, unless that is turned off."""

    job: Job
    settings: Settings
    features: Features
    rescaled: Features
    F: Floats
    y: Floats
    mean: float
    unit: float

    def predict(self, state: State, X: Floats) -> Floats: ...

    def coefficients(self, state: State) -> tuple[float, dict[str, float]]: ...


class Story:
    def __init__(self, run: Run) -> None:
        self.run, self.job, self.raw = run, run.job, not run.settings.standardise
        self.rank = np.linalg.matrix_rank(run.rescaled.of(run.job.X) if self.raw else run.F)
        self.usual = int(run.F[:, 1].argsort()[3 * len(run.F) // 4])  # the point that is worked

    def tell(self, step: Step[State]) -> Telling:
        match step.state.phase:
            case Phase.START:
                return self._start(step)
            case Phase.STEP | Phase.DIVERGED:
                return self._step(step)
            case Phase.SOLVE:
                return self._solve(step)
            case _:
                assert_never(step.state.phase)

    def _start(self, step: Step[State]) -> Telling:
        run, job, features, i = self.run, self.job, self.run.features, step.picked_row(self.job, self.usual)
        caption = tr(
            "A residual is how far a point lies from the model. Each choice of weights is one place on the loss "
            "surface; this one gives {mse}.",
            mse=step.measures["train_mse"],
        )
        point, count = job.tie(i, pick=True), run.F.shape[1] - 1
        if self.raw:
            w = step.state.w
            fitted = Work(r"\hat y", w[0] + dot(w[1:], run.F[i, 1:], 2), run.F[i] @ w, tie=point)
            symbols = [r"\hat y=w_0+w\cdot x", common.MSE]
            return Telling(tr("A first guess"), caption, symbols, [fitted, self._error(step)], self._table(step.state))
        u, span = (term(job.X[i, 0], tie=point) - features.low[0]) / features.span[0], r"\frac{x-\min}{\max-\min}"
        work = [
            Work("u", u if count == 1 else u / sqrt(count), run.F[i, 1], tie=point),
            Work(
                "t",
                (term(job.y[i], tie=point) - denoised(np.array(run.mean), run.unit).item()) / run.unit,
                run.y[i],
                tie=point,
            ),
            self._error(step),
        ]
        rescaled = f"u={span}" + rf"/\sqrt{{{count}}}" * (count > 1) + r",\quad t=\frac{y-\bar y}{\sigma_y}"
        return Telling(tr("A first guess"), caption, [rescaled, common.MSE], work, self._table(step.state))

    def _step(self, step: Step[State]) -> Telling:
        state, run, i = step.state, self.run, step.picked_row(self.job, self.usual)
        (was, g, w), residuals = (
            denoised(np.array([state.before, state.gradient, state.w])),
            run.F @ state.before - run.y,
        )
        point, pulls = self.job.tie(i, pick=True), residuals * run.F[:, 1]
        own = term(residuals[i], tie=point) * term(run.F[i, 1], tie=point)
        work = [
            Work("r", was[0] + dot(was[1:], run.F[i, 1:], 2) - term(run.y[i], tie=point), residuals[i], tie=point),
            Work("g_1", (own + others(np.delete(pulls, i))) / len(pulls), g[1]),
            *(Work(f"w_{j}", was[j] - term(run.settings.rate) * g[j], w[j], tie=Tie("now")) for j in (1, 0)),
        ]
        before, now = step.history[step.index - 1]["train_mse"], step.measures["train_mse"]
        caption = tr("The weights move straight downhill, across the contours. The error goes from {old} to {new}.")
        if now > before * (1 + 1e-9):
            caption = tr("The step jumps right across the valley and lands higher. The error goes from {old} to {new}.")
        old, new = apart(before, now)
        symbols = [r"r=w_0+w\cdot u-t,\quad g_0=\bar r", r"g_j=\Sigma_i\,r_iu_{ij}/n,\quad w\leftarrow w-\eta\,g"]
        if self.raw:
            symbols = [r"r=w_0+w\cdot x-y,\quad g_0=\bar r", symbols[1].replace("u_{ij}", "x_{ij}")]
        heading = tr("Gradient step {n}", n=state.t)
        return Telling(heading, caption.with_values(old=old, new=new), symbols, work, self._table(state))

    def _solve(self, step: Step[State]) -> Telling:
        state, job, fixed = step.state, self.job, self.rank == len(step.state.w)
        caption = join(
            tr("The gradient is zero at the bottom of the bowl, and solving for that goes straight there."),
            None if fixed else tr("The points do not fix every weight, so the smallest that fit are taken."),
            common.verdict(step.measures),
        )
        symbols, work = [r"X^{T}X\,w=X^{T}y"], [self._error(step)]
        if fixed and self.rank == 2:  # a line, whose two equations can be solved by hand
            x, (a, (b,)) = job.X[:, 0] * job.scale[0] + job.offset[0], self._coefficients(state)
            gaps, mean = x - x.mean(), denoised(np.array([x.mean(), job.y.mean()]), np.array([x.std(), job.y.std()]))
            slope = term(gaps @ (job.y - job.y.mean()) if b else 0) / (gaps @ gaps)
            symbols.append(r"b=\frac{\Sigma(x-\bar x)(y-\bar y)}{\Sigma(x-\bar x)^2},\ \ a=\bar y-b\,\bar x")
            line = Tie("fit")
            work[:0] = Work("b", slope, b, tie=line), Work("a", mean[1] - term(b) * mean[0], a, tie=line)
        return Telling(tr("The exact solution"), caption, symbols, work, self._table(state))

    def _error(self, step: Step[State]) -> Work:
        squares = common.squares(self.job, self.run.predict(step.state, self.job.X) - self.job.y)
        mean = term(squares.sum(), tie=Tie("residuals")) / len(squares)
        return Work(r"\text{MSE}", mean, step.measures["train_mse"])

    def _coefficients(self, state: State) -> tuple[float, list[float]]:
        """Those that change no answer by more than rounding are 0."""
        job, (intercept, terms) = self.job, self.run.coefficients(state)
        reach = np.abs(job.X * job.scale + job.offset).max(axis=0)[:, None] ** np.arange(
            1, self.run.features.degree + 1
        )
        found = denoised(
            np.array([intercept, *terms.values()]), (self.job.y.std() or self.run.unit) / np.append(1, reach)
        ).tolist()
        return found[0], found[1:]

    def _table(self, state: State) -> Table:
        (intercept, values), names = self._coefficients(state), self.run.coefficients(state)[1]
        rows = [
            Row([name, number(c, self.job.digits + 1)])
            for name, c in zip(["1", *names], [intercept, *values], strict=True)
        ]
        return Table(tr("In the data's own units"), [tr("Term"), tr("Coefficient")], rows)
