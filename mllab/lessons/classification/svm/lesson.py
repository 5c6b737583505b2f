from collections.abc import Iterator
from functools import cached_property

import numpy as np

from mllab.arrays import Floats, Rng
from mllab.lessonkit.classifier import Classifier
from mllab.lessonkit.endings import Ending, Remedy, Unsuitable
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessonkit.supervised import labelled
from mllab.lessons.classification.svm import story
from mllab.lessons.classification.svm.algorithm import dual_objective, votes
from mllab.lessons.classification.svm.training import State, shares_of, train
from mllab.maths.kernels import Kernel
from mllab.scene.charts import Curve, bars, chart
from mllab.scene.frame import PLANE, Explanation, Key, Plot, Pointer, Probe
from mllab.scene.legends import class_keys
from mllab.scene.marks import Contours, Mark, Points, Role, Segments
from mllab.text import Words, tr

NORMALISE = Remedy(tr("Normalise"), {"normalise": "zscore"})


class SupportVectorMachine(Classifier[State]):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        v, X = self.values, job.X
        gamma = job.chose("gamma", v["gamma"] or 1 / (X.shape[1] * (X.var() or 1)))
        self.kernel = Kernel(v["kernel"], gamma, v["degree"], v["coef0"])
        # Moving the origin changes nothing for a linear machine but its bias, and saves precision.
        self.origin = X.mean(axis=0) * (v["kernel"] == "linear")
        self.X = X - self.origin
        if not np.abs(self.kernel.diagonal(self.X)).max() < 1e100:
            raise Unsuitable(tr("The kernel's values are too large to compute with."), NORMALISE)

    def run(self, rng: Rng) -> Iterator[State | None]:
        return train(self.X, self.job.y, self.kernel, self.values["C"], self.values["max_pairs"])

    def ending(self, state: State) -> Ending:
        if state.phase == "converged":
            return Ending("converged")
        more = Remedy(tr("Allow ten times as many"), {"max_pairs": min(10 * self.values["max_pairs"], 2_000_000)})
        return Ending(
            "limit",
            tr("SMO was stopped before the optimum. A large C, or large values, make it slow."),
            (more, NORMALISE),
        )

    def shares(self, state: State, X: Floats) -> Floats:
        return shares_of(state, X - self.origin, self.kernel, len(self.job.data.classes))

    def measure(self, state: State) -> Measures:
        now = state.now
        found = {"support_vectors": len(state.support), "dual_objective": state.dual}
        if not state.voting or len(state.solved) == 1:
            square = float(now.beta @ (state.y - now.wanted))  # ‖w‖²
            found |= {"margin": 2 / np.sqrt(square)} if square > 0 else {}
        if state.phase in ("start", "pair"):
            found |= {"pairs": now.t, "first_dual": dual_objective(now, state.y)}
        return {**found, **self.accuracies(state)} if state.voting else found

    def explain(self, step: Step[State]) -> Explanation:
        return story.explain(step, self.job, self.kernel, self.origin)

    @cached_property
    def gram(self) -> Plot:
        """Of a sample: one negative eigenvalue there proves that the whole matrix has one too."""
        some = self.X[:: 1 + len(self.X) // 150]
        values = np.linalg.eigvalsh(self.kernel(some, some))[::-1]
        values[np.abs(values) < 1e-9 * np.abs(values).max()] = 0
        ranks = sorted({*range(min(4, len(values))), len(values) - 2, len(values) - 1})
        title = tr("Gram eigenvalues: not Mercer") if values[-1] < 0 else tr("Gram eigenvalues: none negative")
        return bars(
            [f"λ{rank + 1}" for rank in ranks],
            values[ranks],
            np.where(values[ranks] < 0, Role.WARNING, Role.ACCENT),
            title=title,
        )

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state, job = step.state, self.job
        alone = not state.voting or len(state.solved) == 1
        marks = self.regions(state, soft=False) if state.phase != "start" else []
        legend = [*class_keys(job.data), Key(tr("support vector"), Role.INK, "ring")]
        if alone and marks:
            marks += self._margins(state)
            legend.append(Key(tr("slack"), Role.WARNING, "line"))
        marks.append(labelled(job, ~np.isin(job.y, state.machine.classes) if alone else None))
        support = state.rows[state.now.beta != 0] if alone else state.support
        marks.append(
            Points(key="support", xy=job.xy[support], shape="ring", size=22 if len(support) < 150 else 13, motion="cut")
        )
        if state.phase == "pair":
            ends = job.xy[state.rows[list(state.now.pair)]]
            marks.append(Segments(key="pair", start=ends[:1], end=ends[1:], colour=Role.ACCENT, width=3, motion="grow"))
            marks.append(Points(key="moved", xy=ends, shape="ring", size=33, colour=Role.ACCENT, motion="cut"))
        dual = chart([Curve("", step.curve("pairs", "first_dual"))], tr("pairs"), 10)
        return {PLANE: job.plane(marks, legend), "dual": dual, "gram": self.gram}

    def _margins(self, state: State) -> list[Mark]:
        machine = state.machine

        def decision(xy: Floats) -> Floats:
            return machine.decision(xy - self.origin, self.kernel)

        margins = Contours(key="margins", at=decision, levels=np.array([-1.0, 1.0]), colour=Role.MUTED, dashed=True)
        slack = story.slack(state)
        xy, y, slack = self.job.xy[state.rows[slack > 0]], state.y[slack > 0], slack[slack > 0]
        w = machine.beta @ machine.vectors
        if self.kernel.name != "linear" or len(xy) > 200 or not w.any():
            return [
                margins,
                Points(
                    key="slack",
                    xy=xy,
                    shape="ring",
                    size=28 if len(xy) < 150 else 16,
                    colour=Role.WARNING,
                    motion="cut",
                ),
            ]
        end = xy + np.outer(y * slack, w / (w @ w))
        return [margins, Segments(key="slack", start=xy, end=end, colour=Role.WARNING, width=2, motion="cut")]

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        if (x := self.point_at(pointer)) is None:
            return None
        state, names = step.state, self.job.data.classes
        text: list[Words] = [tr("Predicted: {name}", name=names[self.predict(state, x)[0]])]
        if state.voting and len(state.solved) > 1:
            tally = votes(state.solved, x - self.origin, self.kernel, len(names))[0]
            return Probe(
                [
                    *text,
                    *(tr("Votes for {name}: {count}", name=names[c], count=tally[c]) for c in np.argsort(-tally)[:3]),
                ]
            )
        text.append(
            tr("f(x) = {value}; the margins are at ±1", value=state.machine.decision(x - self.origin, self.kernel)[0])
        )
        if (i := pointer.nearest(self.job.xy[state.rows], 12)) is not None:
            text.append(
                tr(
                    "This point has α = {alpha} and slack {slack}.",
                    alpha=abs(state.now.beta[i]),
                    slack=story.slack(state)[i],
                )
            )
        return Probe(text)


LESSON = SupportVectorMachine
