from collections.abc import Iterator
from dataclasses import replace
from typing import Any, assert_never

import numpy as np

from mllab.arrays import Floats, Rng
from mllab.lessonkit.classifier import Bulk, Classifier
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessonkit.pacing import Keep, Pace
from mllab.lessonkit.room import require_room
from mllab.lessonkit.supervised import curve_pair, labelled, verdict
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessons.classification.adaboost.about import Code, Settings
from mllab.lessons.classification.adaboost.algorithm import Phase, State, Stump, boost, margins, votes
from mllab.lessons.classification.trees.wording import Wording
from mllab.maths.activations import softmax
from mllab.maths.trees.tests import Intervals
from mllab.scene.charts import SHARE, chart, histograms
from mllab.scene.formula import Work, exp, ln, sqrt, term, total
from mllab.scene.frame import HIGHEST, LOWEST, NO_PLOT, PLANE, Key, Plot, Pointer, Probe, Row, Table
from mllab.scene.legends import class_keys
from mllab.scene.marks import Field, Mark, Points, Role, Rule
from mllab.text import Words, join, percent, tr, trn

PHASES: Phases = {
    Phase.START: (tr("Equal weights"), Code.START),
    Phase.STUMP: (tr("Choose a stump"), Code.STUMP),
    Phase.REWEIGHT: (tr("Reweight"), Code.REWEIGHT),
    Phase.VOTE: (tr("The vote"), Code.VOTE),
    Phase.DONE: (tr("The final vote"), Code.ANSWER),
}
ONE_STUMP = (Phase.STUMP, Phase.REWEIGHT)
MOST_SWOLLEN = 500  # the heaviest rows, which are drawn to size


class AdaBoost(Classifier[State]):
    settings: Settings
    phases = PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        require_room(job, lambda n, _: n * (2 * job.X.shape[1] + 5 * len(job.data.classes)))
        self.k, self.words = len(np.unique(job.y)), Wording(job)

    def run(self, rng: Rng) -> Iterator[State]:
        return boost(self.job.X, self.job.y, self.settings.rounds)

    def pace(self) -> Pace:
        return {
            **dict.fromkeys(ONE_STUMP, Keep(first=4)),
            Phase.VOTE: Keep(first=4, of=self.settings.rounds, spread=20),
        }

    def progress(self, state: State) -> float:
        return len(state.stumps) / self.settings.rounds

    def _votes(self, state: State, X: Floats) -> Floats:
        return votes(state.stumps, X, len(self.job.data.classes))

    def shares(self, state: State, X: Floats) -> Floats:
        """The probabilities that the votes estimate (Friedman, Hastie and Tibshirani, 2000)."""
        present = np.bincount(self.job.y, minlength=len(self.job.data.classes)) > 0
        return softmax(np.where(present, 2 * self._votes(state, X), -1e9))

    def bulk(self, state: State) -> Bulk:
        """A stump has a column, a threshold, a vote and two answers, of which one is read."""
        return Bulk(5 * len(state.stumps), 4 * len(state.stumps))

    def measure(self, state: State) -> Measures:
        if state.phase not in (Phase.VOTE, Phase.DONE):
            return {}
        found = self.accuracies(state)
        errors = {name.replace("accuracy", "error"): 1 - value for name, value in found.items()}
        return {"stumps": len(state.stumps), **found, **errors}

    def result(self, state: State) -> dict[str, Any]:
        job, stumps = self.job, state.stumps
        names, classes = job.names, job.data.classes
        return super().result(state) | {
            "alphas": [s.alpha for s in stumps],
            "errors": [s.error for s in stumps],
            "stumps": [
                {
                    "column": names[s.column],
                    "threshold": s.threshold,
                    "left": classes[s.left],
                    "right": classes[s.right],
                }
                for s in stumps
            ],
            "weights": job.per_row(state.weights),
            "margins": job.per_row(margins(self._votes(state, job.X), job.y) if stumps else 0 * state.weights),
        }

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state, job, legend = step.state, self.job, class_keys(self.job.data)
        heavy = np.sort(np.argsort(-state.weights, kind="stable")[:MOST_SWOLLEN])
        size = (np.clip(130 / np.sqrt(len(job.y)), 5, 20) * np.sqrt(len(job.y) * state.weights[heavy])).clip(3, 48)
        marks: list[Mark] = self.regions(state) if state.stumps and state.phase not in ONE_STUMP else []
        missed = np.zeros(len(heavy), bool)
        if state.phase in ONE_STUMP:
            stump, one_hot = state.candidates[0], np.eye(len(job.data.classes))
            missed = stump.answers(job.X[heavy]) != job.y[heavy]
            marks = [Field(key="classes", at=lambda xy: one_hot[stump.answers(job.lift(xy))])] if job.sliceable else []
            legend.append(Key(tr("missed"), Role.WARNING, "circle", hollow=True))
        xy, wide = job.xy[heavy], size[missed] + 9
        marks += [
            replace(labelled(job), shrink=0.6),
            Points(key="weights", xy=xy, colour=job.y[heavy], shape="class", size=size, motion="fade"),
            Points(key="missed", xy=xy[missed], colour=Role.WARNING, shape="ring", size=wide, motion="fade"),
        ]
        errors = chart(curve_pair(step, "stumps", "error"), tr("stumps"), self.settings.rounds, y=SHARE)
        return {PLANE: job.plane(marks, legend), "errors": errors, "margins": self._margins(state)}

    def _margins(self, state: State) -> Plot:
        if not state.stumps:
            return NO_PLOT
        found = margins(self._votes(state, self.job.X), self.job.y)
        plot = histograms(found, np.where(found > 0, Role.ACCENT, Role.WARNING), tr("margin"), (-1, 1))
        return replace(plot, marks=[*plot.marks, Rule(key="even", at=0, vertical=True, colour=Role.MUTED)])

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        state, job = step.state, self.job
        if (x := self.point_at(pointer)) is None:
            return None
        text: list[Words] = []
        if state.phase in ONE_STUMP:
            text.append(tr("This stump says {name}.", name=job.quoted_class(state.candidates[0].answers(x)[0])))
        elif state.stumps and (voted := super().probe(step, pointer)):
            text += voted.text
        if (i := pointer.nearest(job.xy, 14)) is not None:
            text.append(tr("Row {row} has the weight {w}.", row=job.row_number(i), w=state.weights[i]))
        return Probe(text) if text else None

    def _question(self, stump: Stump) -> str:
        return self.words.condition(Intervals(stump.column, (stump.threshold,)), 0)

    def tell(self, step: Step[State]) -> Telling:
        state, n = step.state, len(self.job.y)
        match state.phase:
            case Phase.START:
                caption = tr(
                    "A stump asks one question about one column, so it is a weak rule. All {n} points start with the "
                    "same weight, which is drawn as their size.",
                    n=n,
                )
                return Telling(tr("Equal weights"), caption, ["w_i=1/n"], [Work("w_i", 1 / term(n), state.weights[0])])
            case Phase.STUMP:
                return self._stump(state)
            case Phase.REWEIGHT:
                return self._reweight(step)
            case Phase.VOTE:
                caption = trn(
                    "With {n} stump in the vote, {share} of the training rows are right.",
                    "With {n} stumps in the vote, {share} of the training rows are right.",
                    len(state.stumps),
                    share=percent(step.measures["train_accuracy"]),
                )
                return self._vote(step, tr("Round {n} · vote", n=len(state.stumps)), caption)
            case Phase.DONE:
                early = None
                if state.stumps and not state.stumps[-1].error:
                    early = tr("One stump gets every row right, so there is nothing to boost.")
                elif len(state.stumps) < self.settings.rounds:
                    early = tr("No stump beats guessing on these weights, so it stops.")
                return self._vote(step, tr("The final vote"), join(early, verdict(step.measures)))
            case _:
                assert_never(state.phase)

    def _stump(self, state: State) -> Telling:
        job, stump = self.job, state.candidates[0]
        missed = np.flatnonzero(stump.answers(job.X) != job.y)
        caption = tr(
            "The best stump says {left} if {question}, and otherwise {right}. The points that it misses weigh e = {e} "
            "in all. The less that is, the larger its vote α.",
            question=self._question(stump),
            left=job.quoted_class(stump.left),
            right=job.quoted_class(stump.right),
            e=stump.error,
        )
        heaviest = missed[np.argsort(-state.weights[missed], kind="stable")]
        parts = [term(state.weights[i], tie=job.tie(i) if place < 3 else None) for place, i in enumerate(heaviest)]
        odds, many = ln((1 - term(stump.error)) / stump.error), self.k > 2
        alpha = Work(r"\alpha", 0.5 * (odds + ln(self.k - 1) if many else odds), stump.alpha)
        work: list[Work | str] = [Work("e", total(parts, 3), stump.error), alpha if stump.error else r"\alpha=1"]
        formula = r"\alpha=\frac{1}{2}(\ln\frac{1-e}{e}+\ln(K-1))" if many else r"\alpha=\frac{1}{2}\ln\frac{1-e}{e}"
        rows = [Row([self._question(each), each.error], chosen=each is stump) for each in state.candidates]
        table = Table(tr("The best stump on each column"), [tr("Question"), "e"], rows, LOWEST)
        symbols = [r"e=\Sigma_{h(x_i)\ne y_i}\,w_i", formula]
        return Telling(tr("Round {n} · stump", n=state.round[0]), caption, symbols, work, table)

    def _reweight(self, step: Step[State]) -> Telling:
        state, job, stump = step.state, self.job, step.state.candidates[0]
        missed, alpha, e = stump.answers(job.X) != job.y, term(stump.alpha), term(stump.error)
        i = step.picked_row(job, int((state.before * missed).argmax()))
        point, factor = job.tie(i, pick=True), exp(alpha if missed[i] else -alpha)
        Z = state.before @ np.exp(np.where(missed, stump.alpha, -stump.alpha))
        work = [
            Work("Z", e * exp(alpha) + (1 - e) * exp(-alpha) if self.k > 2 else 2 * sqrt(e * (1 - e)), Z),
            Work("w_i", term(state.before[i], tie=point) * factor / Z, state.weights[i], tie=point),
        ]
        caption = tr(
            "The missed points swell and the others shrink. The missed now hold {share} of the weight, so this stump "
            "would only be guessing, and the next must differ.",
            share=percent(state.weights[missed].sum()),
        )
        Z_is = r"Z=\Sigma_i\,w_i\exp({\pm}\alpha)" + r"=2\sqrt{e(1-e)}" * (self.k == 2)
        symbols = [r"w_i\leftarrow w_i\exp({\pm}\alpha)\,/\,Z", Z_is]
        return Telling(tr("Round {n} · reweight", n=state.round[0]), caption, symbols, work)

    def _vote(self, step: Step[State], heading: Words, caption: Words) -> Telling:
        state, job = step.state, self.job
        symbols = [r"V_c=\Sigma_{h_t(x)=c}\,\alpha_t", r"m=(V_{y}-\max_{c\ne y}V_c)\,/\,\Sigma_t\alpha_t"]
        if not state.stumps:
            return Telling(heading, caption, symbols, [self.accuracy_work(step)])
        i = step.picked_row(job, int(state.weights.argmax()))
        x, c, point = job.X[[i]], job.y[i], job.tie(i, pick=True)
        (V,) = self._votes(state, x)
        own = total([stump.alpha for stump in state.stumps if stump.answers(x)[0] == c], 3)
        lead, margin = term(V[c], tie=point) - np.delete(V, c).max(), margins(V[None], job.y[[i]])[0]
        work = [Work("V_y", own, V[c], tie=point), Work("m", lead / V.sum(), margin, tie=point)]
        row = tr(
            "Row {row} has the margin m = {m}: its own class's lead in the vote.",
            row=job.row_number(i),
            m=margin,
        )
        order = np.argsort(-V, kind="stable")[: min(self.k, 6)].tolist()
        rows = [Row([job.data.classes[b], V[b]], b, b == order[0]) for b in order]
        table = Table(tr("Row {row}", row=job.row_number(i)), [tr("Class"), "V"], rows, HIGHEST)
        return Telling(heading, join(caption, row), symbols, work, table)


LESSON = AdaBoost
