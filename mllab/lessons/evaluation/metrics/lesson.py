from collections.abc import Iterator
from typing import Any

import numpy as np

from mllab.arrays import Floats, Rng
from mllab.lessonkit.endings import LESSON_DATA, Remedy, Unsuitable
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Lesson, Measures, Step
from mllab.lessonkit.pacing import Keep, Pace
from mllab.lessonkit.rows import Rows
from mllab.lessonkit.supervised import labelled, signed
from mllab.lessonkit.telling import Telling
from mllab.lessons.evaluation.fitting import chosen_classifier, fit
from mllab.lessons.evaluation.metrics import questions
from mllab.lessons.evaluation.metrics.about import Settings
from mllab.lessons.evaluation.metrics.algorithm import Phase, State, Sweep, averages, judge
from mllab.lessons.evaluation.metrics.given import column_scores, ranking
from mllab.lessons.evaluation.metrics.story import PHASES, Story
from mllab.maths.thresholds import slack
from mllab.maths.trees.nodes import best_class
from mllab.scene.charts import SHARE
from mllab.scene.frame import PLANE, Axis, Key, Plot, Pointer, Probe, Question
from mllab.scene.geometry import Bounds
from mllab.scene.legends import class_keys
from mllab.scene.marks import Bars, Drag, Field, Mark, Matrix, Paths, Points, Role, Rule
from mllab.text import Words, listed, number, tr

SWEPT = 24
UNIT = Bounds(-0.04, 1.04, -0.04, 1.06)
NOTCHES = tuple(i / 100 for i in range(101))


class Metrics(Lesson[State]):
    settings: Settings
    phases = PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        names, typed = job.data.classes, self.settings.positive.strip()
        present, sizes = np.unique(job.y, return_counts=True)
        job.offer("positive", (names[c] for c in present))
        named = [c for c in present if names[c] == typed] or [
            c for c in present if names[c].casefold() == typed.casefold()
        ]
        if typed and not named:
            message = tr(
                "There is no class “{name}”. The classes are: {names}.",
                name=typed,
                names=listed(names[c] for c in present[:20]),
            )
            raise Unsuitable(message, Remedy(tr("Use the rarest class"), {"positive": ""}))
        column = self.settings.scores.strip()
        usual = pair[0] if column and (pair := signed(job)) else present[::-1][sizes[::-1].argmin()]
        self.positive = int(named[0] if named else usual)
        job.chose("positive", names[self.positive])
        numeric = (job.data.columns[i] for i in job.data.candidates())
        job.offer("scores", (each.name for each in numeric if each.levels is None))
        self.given = column_scores(job, column) if column else None
        if not self.given:
            self.classifier = chosen_classifier(job, self.settings.classifier, self.settings.settings)
            if not len(job.test.rows):
                job.notes.append(tr("Scored on the training rows, which flatters."))

    def run(self, rng: Rng) -> Iterator[State | None]:
        job, threshold = self.job, self.settings.threshold
        if self.given:
            self.part, scores = self.given
            predicted = self.part.y  # one column cannot choose among the classes, so nothing is averaged
        else:
            self.model = model = yield from fit(self.classifier, job.train.rows, job.test.rows, rng)
            job.chose("settings", model.job.chosen)
            self.part = model.job.test if len(job.test.rows) else model.job.train
            shares = model.shares(self.part.X)
            scores, predicted = shares[:, self.positive], best_class(shares)
        scores = np.where(np.abs(scores - threshold) <= slack(threshold), threshold, scores)  # as by hand
        actual = self.part.y == self.positive
        if actual.all() or not actual.any():
            message = tr("The scored rows must include the positive class and another.")
            raise Unsuitable(message, Remedy(tr("Hold nothing out"), {"holdout": 0}), LESSON_DATA)
        self.story = Story(
            self.job.data.classes, self.settings.beta, self.positive, scores, self.part.y, predicted, bool(self.given)
        )
        self.sweep = Sweep.of(scores, actual)
        self.swept = set(np.linspace(0, len(self.sweep.thresholds) - 1, SWEPT).astype(int) + 1)
        yield from judge(scores, actual, self.sweep, threshold, not self.given)

    def pace(self) -> Pace:
        return {Phase.SWEEP: Keep()}

    def notable(self, state: State) -> bool:
        """Thresholds evenly spread, since the late ones matter as much as the early."""
        return state.phase is Phase.SWEEP and state.round[0] in self.swept

    def measure(self, state: State) -> Measures:
        beta = self.settings.beta
        found = {"threshold": state.threshold, **state.confusion._asdict(), **state.confusion.rates(beta)}
        if state.phase in (Phase.CHOOSE, Phase.AVERAGE):
            found |= {"auc": self.sweep.auc, "average_precision": self.sweep.average_precision}
        if state.phase is Phase.AVERAGE:
            for kind, rates in zip(("macro", "micro"), averages(list(self.story.each.values()), beta), strict=True):
                found |= {f"{kind}_{name}": rates[name] for name in ("precision", "recall", "f")}
        return {name: value for name, value in found.items() if np.isfinite(value)}

    def result(self, state: State) -> dict[str, Any]:
        return {
            "predictions": self._called() if self.given else self.model.predictions(),
            "positive": self.job.data.classes[self.positive],
            "scores": self.job.per_row(self.story.scores, self.part.rows),
            "roc": self.sweep.roc.tolist(),
        }

    def _called(self) -> list[Any]:
        """Below the threshold a row has the other class, if there is only one other."""
        names, others = self.job.data.classes, np.unique(self.part.y[~self.story.actual])
        answers = np.array([names[others[0]] if len(others) == 1 else None, names[self.positive]], object)
        return self.job.per_row(answers[(self.story.scores >= self.settings.threshold).astype(int)], self.part.rows)

    def tell(self, step: Step[State]) -> Telling:
        return self.story.tell(step)

    def ask(self, step: Step[State]) -> Question | None:
        plots = {PLANE: self._plane(step), "confusion": self._matrix(step.state), "scores": self._histogram(step.state)}
        return questions.ask(step, self.story, plots)

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state, sweep = step.state, self.sweep
        passed = int((sweep.thresholds >= state.threshold).sum())
        seen = len(sweep.thresholds) if state.phase in (Phase.CHOOSE, Phase.AVERAGE) else passed
        chance = Paths(key="chance", lines=[np.array([[0.0, 0], [1, 1]])], colour=Role.NONE, dashed=True)
        roc = [chance, *_curve(sweep.roc[: seen + 1], sweep.roc[[passed]])]
        return {
            PLANE: self._plane(step),
            "confusion": self._matrix(state),
            "scores": self._histogram(state),
            "roc": Plot(roc, UNIT, Axis("FPR", percent=True), SHARE, title=tr("ROC: recall by FPR")),
            "pr": Plot(_curve(sweep.pr[:seen], sweep.pr[:passed][-1:]), UNIT, Axis(tr("recall"), percent=True), SHARE),
        }

    def _plane(self, step: Step[State]) -> Plot:
        state, job, story = step.state, self.job, self.story
        if self.given:
            return ranking(job, self.part, story.scores, story.actual, state.threshold, step.view.port(PLANE))
        called = story.scores >= state.threshold
        wrong = self.part.rows[story.y != story.predicted if state.phase is Phase.AVERAGE else called != story.actual]
        if job.tabular:
            return Rows(
                job, step.view.port(PLANE), np.isin(job.train.rows, wrong) if not len(job.test.rows) else None
            ).plot()

        def side(xy: Floats) -> Floats:
            """The positive class wins where its score reaches the threshold; elsewhere the best of the rest."""
            shares = self.model.shares_on(job, xy)
            lead, shares[:, self.positive] = shares[:, self.positive] - state.threshold + 1e-12, -1
            shares -= shares.max(axis=1, keepdims=True)
            shares[:, self.positive] = lead
            return shares

        marks = self.model.regions(job) if state.phase is Phase.AVERAGE else []
        if job.sliceable and state.phase in (Phase.SWEEP, Phase.CHOOSE):
            marks.append(Field(key="classes", at=side))
        xy = job.places(wrong[: 0 if state.phase is Phase.SCORE else 2000])
        marks += [labelled(job), Points(key="wrong", xy=xy, shape="ring", size=20, colour=Role.WARNING, motion="cut")]
        return job.plane(marks, [*class_keys(job.data), Key(tr("wrong"), Role.WARNING, "ring")])

    def _matrix(self, state: State) -> Plot:
        names, story = self.job.data.classes, self.story
        tp, fp, fn, tn = state.confusion
        cells: list[list[Words]] = [
            ["", tr("called +"), tr("called −")],
            [f"+ {names[self.positive]}", f"TP {tp}", f"FN {fn}"],
            [tr("− others"), f"FP {fp}", f"TN {tn}"],
        ]
        if state.phase is Phase.AVERAGE:
            classes = list(story.each)[:12]
            counts: list[list[Words]] = [
                [str(((story.y == a) & (story.predicted == b)).sum()) for b in classes] for a in classes
            ]
            cells = [
                ["", *(f"→ {names[c]}" for c in classes)],
                *([names[c], *row] for c, row in zip(classes, counts, strict=True)),
            ]
        colours = np.pad(
            np.where(np.eye(len(cells) - 1), 2, Role.WARNING), ((1, 0), (1, 0)), constant_values=Role.PAPER
        )
        table = Matrix(
            key="counts",
            cells=cells,
            edges=np.linspace(0, 1, len(cells) + 1).tolist(),
            colour=colours,
            header=True,
            size=21,
        )
        return Plot([table], table.bounds.scaled(1.03, 1.1))

    def _histogram(self, state: State) -> Plot:
        """Positives above the line, and the others below."""
        story, low, high = self.story, 0.0, 1.0
        if self.given and not 0 <= story.scores.min() <= story.scores.max() <= 1:
            low, high = Bounds.around(np.column_stack([story.scores] * 2), 0)[:2]
        span = high - low
        middles, notches = low + span * (np.arange(20) / 20 + 0.025), [float(f"{low + span * n:.12g}") for n in NOTCHES]
        up, down = (
            np.histogram(((story.scores[side] - low) / span).clip(0, 1), 20, (0, 1))[0]
            for side in (story.actual, ~story.actual)
        )
        marks: list[Mark] = [
            Bars(key="positives", x=middles, height=up / up.max(), colour=self.positive, width=0.045 * span),
            Bars(key="others", x=middles, height=-down / down.max(), colour=Role.NONE, width=0.045 * span),
        ]
        if state.phase is not Phase.SCORE:
            drag = (
                None
                if state.phase is Phase.SWEEP
                else Drag("threshold", edges=tuple(n + 0.005 * span for n in notches[:-1]), values=tuple(notches))
            )
            marks.append(
                Rule(
                    key="threshold",
                    at=state.threshold,
                    vertical=True,
                    text=number(state.threshold, 4 if self.given else 2),
                    colour=Role.ACCENT,
                    drag=drag,
                )
            )
        return Plot(
            marks,
            Bounds(low - 0.04 * span, high + 0.04 * span, -1.1, 1.45),
            Axis(),
            title=tr("Scores: + above, − below"),
        )

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        sweep = self.sweep
        if pointer.panel == PLANE and self.job.sliceable and not self.given:
            return Probe([tr("Score: {score}", score=self.model.shares_on(self.job, pointer.xy)[0, self.positive])])
        i = (
            pointer.nearest(sweep.roc[1:] if pointer.panel == "roc" else sweep.pr)
            if pointer.panel in ("roc", "pr")
            else None
        )
        if i is None:
            return None
        places = {"roc": sweep.roc[[i + 1]], "pr": sweep.pr[[i]]}
        rings = {key: [Points(key="ring", xy=xy, shape="ring", size=20)] for key, xy in places.items()}
        return Probe(
            [tr("Threshold {t}: TP {tp}, FP {fp}", t=sweep.thresholds[i], tp=sweep.tp[i], fp=sweep.fp[i])], rings
        )


def _curve(xy: Floats, now: Floats) -> list[Mark]:
    return [
        Paths(key="curve", lines=[xy], colour=Role.ACCENT, width=2.6),
        Points(key="now", xy=now, colour=Role.WARNING, size=14),
    ]


LESSON = Metrics
