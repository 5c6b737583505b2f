"""What the logistic regression lesson says at each step."""

from typing import Protocol, assert_never

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Step
from mllab.lessonkit.supervised import verdict
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessons.classification.logistic_regression.about import Code, Settings
from mllab.lessons.classification.logistic_regression.algorithm import Features, Phase, State, errors, scores
from mllab.maths.activations import log_softmax, softmax
from mllab.maths.scaling import denoised
from mllab.scene.formula import Work, dot, exp, ln, maximum, minimum, others, sigmoid, term
from mllab.scene.frame import Row, Table
from mllab.scene.ties import Tie
from mllab.text import Words, apart, join, number, tr, trn

PHASES: Phases = {
    Phase.START: (tr("Start"), Code.START),
    Phase.STEP: (tr("Gradient step"), Code.STEP),
    Phase.CONVERGED: (tr("Converged"), Code.UNTIL),
    Phase.LIMIT: (tr("Stopped at the limit"), Code.UNTIL),
}
SIGMOID, SOFTMAX = (
    r"p=\frac{1}{1+e^{-z}},\ \ z=w\cdot x+b",
    r"p_c=\frac{e^{z_c}}{\Sigma_k e^{z_k}},\ \ z_c=w_c\cdot x+b_c",
)
LOSS = r"L=-\Sigma_i\ln p_i(y_i)\,/\,n"
MOST_BARS = 44


class Run(Protocol):
    """What the story needs to know of the lesson."""

    job: Job
    settings: Settings
    classes: Ints
    features: Features
    names: list[str]
    F: Floats
    T: Floats
    l1: float
    l2: float
    safe: float

    @property
    def rate(self) -> float: ...


class Story:
    def __init__(self, run: Run) -> None:
        self.run, self.job, self.model = run, run.job, SIGMOID if len(run.classes) == 2 else SOFTMAX

    def tell(self, step: Step[State]) -> Telling:
        match step.state.phase:
            case Phase.START:
                return self._start(step)
            case Phase.STEP:
                return self._step(step)
            case Phase.CONVERGED | Phase.LIMIT:
                return self._fitted(step)
            case _:
                assert_never(step.state.phase)

    def _start(self, step: Step[State]) -> Telling:
        if self.run.settings.start or not self.run.settings.standardise:
            return self._typed_start(step)
        run, job, (mean, unit), i = self.run, self.job, self.run.features.inputs, step.picked_row(self.job, 0)
        caption = tr(
            "With all weights at 0, each of the {count} classes is equally likely. Each column is first standardised. "
            "The learning rate η is s times η₀, the largest that cannot overshoot on these points.",
            count=len(run.classes),
        )
        mean, point = denoised(mean, unit), job.tie(i, pick=True)
        work = [
            Work("x_1", (term(job.X[i, 0], tie=point) - mean[0]) / unit[0], denoised(run.F[i])[1], tie=point),
            Work("L", ln(len(run.classes)), step.measures["train_loss"]),
            Work(r"\eta=s\,\eta_0", term(run.settings.rate) * run.safe, run.rate),
        ]
        rows = [Row([name, number(m, job.digits), u]) for name, m, u in zip(job.names[:50], mean, unit, strict=False)]
        table = Table(tr("Standardised"), [tr("Column"), "μ", "σ"], rows)
        return Telling(
            tr("No opinion yet"), caption, [self.model, LOSS + r",\ \ x\leftarrow(x-\mu)/\sigma"], work, table
        )

    def _typed_start(self, step: Step[State]) -> Telling:
        caption = join(
            tr("The first weights give each row a score z, and so a probability."),
            tr("The learning rate is η = {rate}.", rate=self.run.rate),
        )
        return self._model(step, tr("A first guess"), caption)

    def _step(self, step: Step[State]) -> Telling:
        state, run = step.state, self.run
        pulls = np.abs(state.gradient[1:]).ravel()[:MOST_BARS]
        bar = step.picked("bars", int(pulls.argmax()), len(pulls))
        j, c = divmod(bar + state.W.shape[1], state.W.shape[1])
        last, before, v, g, w = denoised(
            np.array([M[j, c] for M in (*state.past, state.ahead, state.gradient, state.W)])
        )
        weight, moved = Tie("bars", bar, pick=True), term(v) - term(run.rate) * g
        work = [Work("v", last + state.carry * (term(last) - before), v)] if state.carry else []
        work += self._gradient(step, j, c, v, g)
        symbols = [r"g=\Sigma_i(p_i-y_i)\,x_i\,/\,n" + r"+\lambda v" * bool(run.l2)]
        symbols.append((r"v=w+m\,\Delta w" if state.carry else "v=w") + r",\quad w\leftarrow v-\eta\,g")
        if run.l1:
            u, by = float(denoised(v - run.rate * g)), term(run.rate) * run.l1
            work.append(Work("u", moved, u))
            moved = maximum(u - by, 0) if u >= 0 else minimum(u + by, 0)
            symbols[-1] = symbols[-1].replace(r"w\leftarrow ", "u=")
            symbols.append(r"w\leftarrow\text{sign}(u)\max(|u|-\eta\lambda,0)")
        old, new = apart(step.history[step.index - 1]["objective"], step.measures["objective"])
        loss = (
            tr("The loss, penalty included, goes from {old} to {new}.")
            if run.l1 or run.l2
            else tr("The loss goes from {old} to {new}.")
        )
        caption = join(
            tr("Momentum first repeats m = {m} of the last move.", m=state.carry) if state.carry else None,
            tr("Each point pulls on the weights by its error p − y."),
            loss.with_values(old=old, new=new),
            self._sparse(state),
        )
        work.append(Work("w", moved, w, tie=weight))
        return Telling(tr("Gradient step {n}", n=state.t), caption, symbols, work, self._table(state, c, j))

    def _gradient(self, step: Step[State], j: int, c: int, v: float, g: float) -> list[Work]:
        """One point's pull, where there is room, and the mean of all."""
        run, ahead = self.run, step.state.ahead
        own = c - ahead.shape[1]  # with two classes, the one score is the second's
        p, y, x = softmax(scores(run.F, ahead))[:, own], run.T[:, own], run.F[:, j]
        pulls = (p - y) * x
        i = step.picked_row(self.job, int(np.abs(pulls).argmax()))
        point = self.job.tie(i, pick=True)
        pull = (term(p[i], tie=point) - int(y[i])) * term(x[i], tie=point)
        mean = term(denoised(pulls.sum(), len(x)), under=rf"\Sigma\ \text{{×{len(x)}}}") / len(x)
        one = Work("g_i", pull, errors(run.F[[i]], run.T[[i]], ahead)[0, c] * x[i], tie=point)
        return [*([] if run.l1 else [one]), Work("g", mean + term(run.l2) * v if run.l2 else mean, g)]

    def _model(self, step: Step[State], heading: Words, caption: Words) -> Telling:
        """With one row's probability worked."""
        state, run, W = step.state, self.run, denoised(step.state.W)
        Z = scores(run.F, state.W)
        losses = -(run.T * log_softmax(Z)).sum(axis=1)
        i = step.picked_row(self.job, int(losses.argmax()))
        c, point = 1 if W.shape[1] == 1 else int(run.T[i].argmax()), self.job.tie(i, pick=True)
        z = float(denoised(Z[i, c]))
        p = sigmoid(z) if W.shape[1] == 1 else exp(z) / (exp(z) + others(np.exp(np.delete(Z[i], c))))
        work = [
            Work("z", dot(W[1:, c % W.shape[1]], run.F[i, 1:], 2) + W[0, c % W.shape[1]], z, tie=point),
            Work("p", p, softmax(Z[i])[c], tie=point),
            Work("L", others(losses) / len(Z), step.measures["train_loss"]),
        ]
        return Telling(heading, caption, [self.model, LOSS], work, self._table(state, c % W.shape[1]))

    def _fitted(self, step: Step[State]) -> Telling:
        state, W = step.state, denoised(step.state.W)
        settled = tr("The weights have all but stopped moving, so the loss is as low as it gets.")
        moving = tr(
            "After {n} steps the weights are still moving; the largest is {w}.", n=state.t, w=np.abs(W[1:]).max()
        )
        caption = join(
            settled if state.phase is Phase.CONVERGED else moving, self._sparse(state), verdict(step.measures)
        )
        return self._model(step, tr("The fitted model"), caption)

    def _sparse(self, state: State) -> Words | None:
        zeros = int((state.W[1:] == 0).sum()) if self.run.l1 else 0
        return trn("L1 holds {n} weight at exactly 0.", "L1 holds {n} weights at exactly 0.", zeros) if zeros else None

    def _table(self, state: State, c: int, chosen: int | None = None) -> Table:
        names: list[Words] = [tr("bias"), *self.run.names[:49]]
        gradient, W = denoised(state.gradient[:, c]), denoised(state.W[:, c])
        rows = [Row([name, gradient[j], W[j]], chosen=j == chosen) for j, name in enumerate(names)]
        name = self.job.quoted_class(self.run.classes[c - state.W.shape[1]])
        return Table(tr("The score of {name}", name=name), [tr("Feature"), tr("Gradient"), tr("Weight")], rows)
