from collections.abc import Iterator
from typing import Any

import numpy as np

from mllab.arrays import Floats, Rng
from mllab.lessonkit.endings import LESSON_DATA, Remedy, Unsuitable
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Lesson, Measures, Step
from mllab.lessonkit.rows import Rows
from mllab.lessonkit.supervised import labelled
from mllab.lessons.evaluation.fitting import chosen_classifier, fit
from mllab.lessons.evaluation.metrics import questions
from mllab.lessons.evaluation.metrics.algorithm import Sweep, averages
from mllab.lessons.evaluation.metrics.story import Scored, State, explain
from mllab.maths.trees.nodes import best_class
from mllab.scene.charts import SHARE
from mllab.scene.frame import PLANE, Axis, Explanation, Key, Plot, Pointer, Probe, Question
from mllab.scene.geometry import Bounds
from mllab.scene.legends import class_keys
from mllab.scene.marks import Bars, Drag, Field, Mark, Matrix, Paths, Points, Role, Rule
from mllab.text import Words, listed, number, tr

SWEPT = 24
UNIT = Bounds(-0.04, 1.04, -0.04, 1.06)
NOTCHES = tuple(i / 100 for i in range(101))


class Metrics(Lesson[State]):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        names, typed = job.data.classes, self.values["positive"].strip()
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
        self.positive = int(named[0] if named else present[::-1][sizes[::-1].argmin()])
        job.chose("positive", names[self.positive])
        self.classifier = chosen_classifier(job)
        if not len(job.test.rows):
            job.notes.append(tr("Scored on the training rows, which flatters."))

    def run(self, rng: Rng) -> Iterator[State | None]:
        self.model = model = yield from fit(self.classifier, self.job.train.rows, self.job.test.rows, rng)
        self.job.chose("settings", model.job.chosen)
        self.part = part = model.job.test if len(self.job.test.rows) else model.job.train
        shares, actual = model.shares(part.X), part.y == self.positive
        if actual.all() or not actual.any():
            message = tr("The scored rows must include the positive class and another.")
            raise Unsuitable(message, Remedy(tr("Hold nothing out"), {"holdout": 0}), LESSON_DATA)
        scores = shares[:, self.positive]
        self.scored = Scored(self.positive, scores, actual, Sweep.of(scores, actual), part.y, best_class(shares))
        yield State("score", np.inf)
        thresholds = self.scored.sweep.thresholds
        yield from (
            State("sweep", t)
            for t in thresholds[np.unique(np.linspace(0, len(thresholds) - 1, SWEPT).astype(int))].tolist()
        )
        yield from (State(phase, self.values["threshold"]) for phase in ("choose", "average"))

    def measure(self, state: State) -> Measures:
        scored, beta = self.scored, self.values["beta"]
        confusion = scored.confusion(state.threshold)
        found = {"threshold": state.threshold, **confusion._asdict(), **confusion.rates(beta)}
        if state.phase in ("choose", "average"):
            found |= {"auc": scored.sweep.auc, "average_precision": scored.sweep.average_precision}
        if state.phase == "average":
            for kind, rates in zip(("macro", "micro"), averages(list(scored.by_class().values()), beta), strict=True):
                found |= {f"{kind}_{name}": rates[name] for name in ("precision", "recall", "f")}
        return {name: value for name, value in found.items() if np.isfinite(value)}

    def result(self, state: State) -> dict[str, Any]:
        return {
            "predictions": self.model.job.predictions(lambda X: best_class(self.model.shares(X))),
            "positive": self.job.data.classes[self.positive],
            "scores": self.job.per_row(self.scored.scores, self.part.rows),
        }

    def explain(self, step: Step[State]) -> Explanation:
        return explain(step, self.scored, self.job.data.classes, self.values["beta"])

    def ask(self, step: Step[State]) -> Question | None:
        plots = {PLANE: self._plane(step), "confusion": self._matrix(step.state), "scores": self._histogram(step.state)}
        return questions.ask(step, self.scored, self.values["beta"], plots)

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state, sweep = step.state, self.scored.sweep
        passed = int((sweep.thresholds >= state.threshold).sum())
        seen = len(sweep.thresholds) if state.phase in ("choose", "average") else passed
        chance = Paths(key="chance", lines=[np.array([[0.0, 0], [1, 1]])], colour=Role.NONE, dashed=True)
        roc = [chance, *_curve(sweep.roc[: seen + 1], sweep.roc[[passed]])]
        return {
            PLANE: self._plane(step),
            "confusion": self._matrix(state),
            "scores": self._histogram(state),
            "roc": Plot(roc, UNIT, Axis("FPR"), SHARE, title=tr("ROC: recall by FPR")),
            "pr": Plot(_curve(sweep.pr[:seen], sweep.pr[:passed][-1:]), UNIT, Axis(tr("recall")), SHARE),
        }

    def _plane(self, step: Step[State]) -> Plot:
        state, job, scored = step.state, self.job, self.scored
        called = scored.scores >= state.threshold
        wrong = self.part.rows[scored.y != scored.predicted if state.phase == "average" else called != scored.actual]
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

        marks = self.model.regions(job) if state.phase == "average" else []
        if job.planar and state.phase in ("sweep", "choose"):
            marks.append(Field(key="classes", at=side))
        xy = (job.data.xy[wrong[:2000] if state.phase != "score" else []] - job.offset[:2]) / job.scale[:2]
        marks += [labelled(job), Points(key="wrong", xy=xy, shape="ring", size=20, colour=Role.WARNING, motion="cut")]
        return job.plane(marks, [*class_keys(job.data), Key(tr("wrong"), Role.WARNING, "ring")])

    def _matrix(self, state: State) -> Plot:
        names, scored = self.job.data.classes, self.scored
        tp, fp, fn, tn = scored.confusion(state.threshold)
        cells: list[list[Words]] = [
            ["", tr("called +"), tr("called −")],
            [f"+ {names[self.positive]}", f"TP {tp}", f"FN {fn}"],
            [tr("− others"), f"FP {fp}", f"TN {tn}"],
        ]
        if state.phase == "average":
            classes = list(scored.by_class())[:12]
            counts: list[list[Words]] = [
                [str(((scored.y == a) & (scored.predicted == b)).sum()) for b in classes] for a in classes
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
        scored, middles = self.scored, np.arange(20) / 20 + 0.025
        up, down = (
            np.histogram(scored.scores[side].clip(0, 1), 20, (0, 1))[0] for side in (scored.actual, ~scored.actual)
        )
        marks: list[Mark] = [
            Bars(key="positives", x=middles, height=up / up.max(), colour=self.positive, width=0.045),
            Bars(key="others", x=middles, height=-down / down.max(), colour=Role.NONE, width=0.045),
        ]
        if state.phase != "score":
            drag = (
                None
                if state.phase == "sweep"
                else Drag("threshold", edges=tuple(n + 0.005 for n in NOTCHES[:-1]), values=NOTCHES)
            )
            marks.append(
                Rule(
                    key="threshold",
                    at=state.threshold,
                    vertical=True,
                    text=number(state.threshold, 2),
                    colour=Role.ACCENT,
                    drag=drag,
                )
            )
        return Plot(marks, Bounds(-0.04, 1.04, -1.1, 1.45), Axis(), title=tr("Scores: + above, − below"))

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        sweep = self.scored.sweep
        if pointer.panel == PLANE and self.job.planar:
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
