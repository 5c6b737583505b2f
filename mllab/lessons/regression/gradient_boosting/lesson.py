from collections.abc import Iterator
from typing import Any, assert_never

import numpy as np

from mllab.arrays import Floats, Rng
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Lesson, Measures, Step
from mllab.lessonkit.pacing import Keep, Pace
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessons.classification.trees.wording import Wording
from mllab.lessons.regression import common
from mllab.lessons.regression.gradient_boosting.about import Code, Settings
from mllab.lessons.regression.gradient_boosting.algorithm import Phase, State, boost, gains, predict
from mllab.maths.scaling import denoised
from mllab.maths.trees.nodes import Cases, outputs, route
from mllab.maths.trees.tests import Intervals
from mllab.scene.charts import SHARE, bars, chart
from mllab.scene.formula import Work, percentage, term
from mllab.scene.frame import HIGHEST, PLANE, Axis, Key, Plot, Pointer, Probe, Row, Table
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Field, Mark, Paths, Points, Role, Rule, Segments
from mllab.scene.ties import Tie
from mllab.text import Words, apart, join, number, percent, quoted, tr, trn

PHASES: Phases = {
    Phase.START: (tr("The mean"), Code.START),
    Phase.RESIDUALS: (tr("Residuals"), Code.RESIDUALS),
    Phase.FIT: (tr("Fit a tree"), Code.FIT),
    Phase.ADD: (tr("Add it"), Code.ADD),
    Phase.DONE: (tr("The finished sum"), Code.ANSWER),
}
MOST_DRAWN, MOST_BARS = 500, 8


class GradientBoosting(Lesson[State]):
    settings: Settings
    phases = PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.mean, self.words = float(job.y.mean()), Wording(job)
        self.some = slice(None, None, 1 + len(job.y) // MOST_DRAWN)
        self._tested = (0, np.full(len(job.test.y), self.mean))

    def run(self, rng: Rng) -> Iterator[State | None]:
        s = self.settings
        return boost(self.job.X, self.job.y, s.rounds, s.rate, s.max_depth, s.min_leaf)

    def pace(self) -> Pace:
        later = Keep(first=3, of=self.settings.rounds, spread=25)
        return {Phase.RESIDUALS: Keep(first=3), Phase.FIT: Keep(first=3), Phase.ADD: later}

    def progress(self, state: State) -> float:
        return len(state.trees) / self.settings.rounds

    def predict(self, state: State, X: Floats) -> Floats:
        return predict(self.mean, state.trees, self.settings.rate, X)

    def measure(self, state: State) -> Measures:
        """States come in order, so the earlier trees' answers for the test rows are kept."""
        job, (counted, tested) = self.job, self._tested
        for tree in state.trees[counted:] if len(tested) else ():
            tested = tested + self.settings.rate * outputs(tree, job.test.X)[:, 0]
        self._tested = (len(state.trees), tested)
        return {"trees": len(state.trees), **common.errors(job, lambda X: state.sums if X is job.X else tested)}

    def _importances(self, state: State) -> Floats:
        removed = gains(state.trees, self.job.X.shape[1])
        return removed / (removed.sum() or 1)

    def result(self, state: State) -> dict[str, Any]:
        return {
            "predictions": self.job.predictions(lambda X: self.predict(state, X)),
            "losses": list(state.losses),
            "importances": dict(zip(self.job.names, self._importances(state).tolist(), strict=True)),
        }

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state, job = step.state, self.job
        cloud, legend = common.target_cloud(job)
        marks: list[Mark] = [cloud]
        if job.curve:
            xs = np.linspace(*job.bounds.scaled(1.1, 1)[:2], 240)
            line, points = np.column_stack([xs, self.predict(state, xs[:, None])]), job.xy[self.some]
            ends, shown = np.column_stack([points[:, 0], state.sums[self.some]]), state.phase is not Phase.DONE
            gaps = Segments(key="residuals", start=points, end=ends, colour=Role.WARNING, opacity=0.6 * shown)
            marks = [gaps, cloud, Segments(key="sum", start=line[:-1], end=line[1:], colour=Role.ACCENT, width=3.5)]
        elif job.sliceable and state.trees:
            levels = np.linspace(job.y.min(), job.y.max(), 9)
            marks.insert(0, Field(key="sum", at=lambda xy: self.predict(state, job.lift(xy)), levels=levels))
        shares = self._importances(state) if not job.curve and state.trees else np.empty(0)
        top = np.argsort(-shares, kind="stable")[:MOST_BARS]
        loss = chart(common.error_curves(step, "trees"), tr("trees"), self.settings.rounds)
        return {
            PLANE: job.plane(marks, legend),
            "residuals": self._residuals(state),
            "loss": Plot([], loss.bounds) if len(top) and state.phase is Phase.DONE else loss,  # it gives way
            "importance": bars([job.names[j] for j in top], shares[top], Role.ACCENT, SHARE),
        }

    def _residuals(self, state: State) -> Plot:
        """Against the column that the latest tree asks about first."""
        job, tree = self.job, state.tree
        j = tree.test.attribute if tree and isinstance(tree.test, Intervals) else 0
        X, left = job.X[self.some], (job.y - state.sums)[self.some]
        marks: list[Mark] = [
            Rule(key="zero", at=0, colour=Role.MUTED),
            Points(key="left", xy=np.column_stack([X[:, j], left]), colour=Role.WARNING, size=8),
        ]
        legend = []
        if tree and state.phase is Phase.FIT:
            X = np.linspace(job.X.min(), job.X.max(), 600)[:, None] if job.curve else X
            xy, legend = np.column_stack([X[:, j], outputs(tree, X)]), [Key(tr("the tree"), Role.INK, "line")]
            marks.append(Paths(key="tree", lines=[xy], width=3.5) if job.curve else Points(key="tree", xy=xy, size=7))
        reach = 1.15 * np.abs(job.y - self.mean).max()
        box = Bounds.around(np.array([[job.X[:, j].min(), -reach], [job.X[:, j].max(), reach]]))
        return Plot(marks, box, Axis(job.names[j]), Axis(), legend)

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        return common.probe(self.job, pointer, lambda X: self.predict(step.state, X))

    def tell(self, step: Step[State]) -> Telling:
        state, job = step.state, self.job
        i = step.picked_row(job, int(np.abs(job.y - state.before).argmax()))
        point, t = job.tie(i, pick=True), len(state.trees)
        was, now = (float(denoised(F[i], job.y.std())) for F in (state.before, state.sums))
        match state.phase:
            case Phase.START:
                caption = tr(
                    "No constant has a smaller squared error than the mean, {mean}, so the sum starts there.", mean=now
                )
                mean = Work("F_0", term(denoised(job.y.sum(), job.y.std())) / len(job.y), now, digits=job.digits)
                return Telling(tr("The mean"), caption, [r"F_0=\bar y", common.MSE], [mean, self._error(step)])
            case Phase.RESIDUALS:
                caption = tr(
                    "A residual is what the sum still misses. It is also minus the gradient of the squared error, so "
                    "following it leads downhill. The error is now {mse}.",
                    mse=step.measures["train_mse"],
                )
                work = Work("r_i", term(job.y[i], tie=point) - was, job.y[i] - state.sums[i], tie=point)
                symbols = [r"r_i=y_i-F(x_i)=-\frac{\partial L}{\partial F}", r"L=\frac{1}{2}(y_i-F)^2"]
                return Telling(tr("Round {n} · residuals", n=t + 1), caption, symbols, [work, self._error(step)])
            case Phase.FIT:
                return self._fit(state, i)
            case Phase.ADD:
                assert state.tree
                h = float(denoised(outputs(state.tree, job.X[[i]])[0, 0], job.y.std()))
                first = common.squares(job, job.y - state.before).mean()
                old, new = apart(first, step.measures["train_mse"])
                caption = tr(
                    "The sum takes {share} of the tree's answer, and the residuals shrink. The error goes from {old} "
                    "to {new}.",
                    share=percent(self.settings.rate),
                    old=old,
                    new=new,
                )
                work = Work("F(x_i)", term(was, tie=point) + term(self.settings.rate) * h, now, tie=point)
                heading, symbols = tr("Round {n} · add", n=t), [r"F\leftarrow F+\eta\,h"]
                return Telling(heading, join(caption, self._turn(step)), symbols, [work, self._error(step)])
            case Phase.DONE:
                return self._done(step)
            case _:
                assert_never(state.phase)

    def _error(self, step: Step[State]) -> Work:
        return common.error_work(self.job, step.state.sums, step.measures)

    def _fit(self, state: State, i: int) -> Telling:
        job, tree = self.job, state.tree
        assert tree
        leaves = [(node, rows) for _, node, (rows, _) in route(tree, job.X, Cases.all(len(job.y))) if not node.test]
        leaf, rows = next(each for each in leaves if i in each[1])
        size, left = job.y.std(), denoised(job.y - state.sums, job.y.std())
        mean = term(denoised(left[rows].sum(), size), tie=job.tie(rows)) / len(rows)
        work = Work("h(x_i)", mean, float(denoised(leaf.output[0], size)), tie=job.tie(i, pick=True))
        caption = trn(
            "A tree with {n} leaf is fitted to the residuals, and not to the targets. It answers with their mean.",
            "A tree with {n} leaves is fitted to the residuals, and not to the targets. Each answers with their mean.",
            tree.leaves,
        )
        if len(state.candidates) > 1:
            best = sorted(state.candidates, key=lambda candidate: -candidate.gain)[:6]
            tried = [Row([self.words.condition(c.test, 0), c.gain], chosen=c.test is tree.test) for c in best]
            table = Table(tr("Tried at the root"), [tr("Question"), tr("Gain")], tried, HIGHEST)
        else:
            spans = [
                Row([self._span(job.X[own, 0]), len(own), node.output[0]], chosen=node is leaf)
                for node, own in leaves[:8]
            ]
            table = Table(tr("Leaves"), [job.names[0], "n", "h"], spans)
        symbols = [r"h(x)=\frac{1}{|R|}\,\Sigma_{i\in R}\,r_i,\quad x\in R"]
        return Telling(tr("Round {n} · tree", n=state.round[0]), caption, symbols, [work], table)

    def _span(self, x: Floats) -> str:
        return " … ".join(number(end, self.job.digits) for end in np.unique([x.min(), x.max()]))

    def _turn(self, step: Step[State]) -> Words | None:
        curve = step.curve("trees", "test_mse")
        if not len(curve) or curve[-1, 1] <= 1.02 * curve[:, 1].min():
            return None
        trees, least = curve[curve[:, 1].argmin()]
        return tr("The test error has turned up since round {n}, when it was {mse}.", n=int(trees), mse=least)

    def _done(self, step: Step[State]) -> Telling:
        job, removed = self.job, gains(step.state.trees, self.job.X.shape[1])
        symbols, work, most = [r"F=F_0+\eta\,\Sigma_t\,h_t"], [self._error(step)], None
        if not job.curve and removed.any():
            order, shares = np.argsort(-removed, kind="stable")[:MOST_BARS], self._importances(step.state)
            j = order[bar := step.picked("bars", 0, len(order))]
            tie = Tie("bars", bar, pick=True)
            work.append(Work("I_j", percentage(term(removed[j], tie=tie), removed.sum()), shares[j], tie=tie))
            symbols.append(r"I_j=G_j\,/\,\Sigma_k G_k")
            most = tr(
                "Of the error G that splits removed, {share} is due to {name}.",
                share=percent(shares[j]),
                name=quoted(job.names[j]),
            )
        caption = join(common.verdict(step.measures), self._turn(step), most)
        return Telling(tr("The finished sum"), caption, symbols, work)


LESSON = GradientBoosting
