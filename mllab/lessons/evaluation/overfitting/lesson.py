from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mllab.arrays import Ints, Rng
from mllab.lessonkit.endings import LESSON_DATA, Remedy, Unsuitable
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Lesson, Measures, Step
from mllab.lessonkit.preparation import held_out
from mllab.lessonkit.rows import Rows
from mllab.lessonkit.supervised import class_shares, labelled
from mllab.lessons.evaluation.fitting import Fitted, configured, fit
from mllab.lessons.evaluation.overfitting.algorithm import Errors, best, diagnosis, growing_samples
from mllab.maths.trees.nodes import best_class
from mllab.scene.charts import SHARE, Curve, chart
from mllab.scene.frame import PLANE, Explanation, Key, Plot, Pointer, Probe, Row, Table
from mllab.scene.legends import class_keys
from mllab.scene.marks import Role, Rule
from mllab.text import Words, join, percent, tex, tr

USE_TREE = Remedy(tr("Use a decision tree"), {"model": "tree"})
# The lesson that is trained, the parameter that changes, its name, and its values from simple to complex.
FAMILIES: dict[str, tuple[str, str, Words, tuple[int, ...]]] = {
    "tree": ("cart", "max_depth", tr("depth"), (1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 14)),
    "knn": ("knn", "k", "k", (150, 100, 60, 35, 21, 13, 9, 5, 3, 1)),
    "polynomial": ("logistic-regression", "degree", tr("degree"), (1, 2, 3, 4, 5, 6, 7, 8)),
}
DIAGNOSES = {
    "under": (
        tr("Underfitting"),
        tr("It is too simple even for the training rows. The remedy is a more flexible model, or better features."),
    ),
    "good": (tr("A good fit"), tr("No model of this family does clearly better on the test rows.")),
    "over": (tr("Overfitting"), tr("It has learnt noise. The remedy is a simpler model, a penalty, or more data.")),
}
RISKS = r"R_{\text{emp}}=\frac{1}{n}\sum_iL(y_i,f(x_i)),\quad R=E[L]"


@dataclass(frozen=True)
class State:
    phase: str  # split, complexity, choose, data or done
    setting: int
    model: Fitted
    errors: Errors


class Overfitting(Lesson[State]):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.lesson, self.parameter, self.name, self.settings = FAMILIES[self.values["model"]]
        if job.tabular and self.lesson != "cart":
            raise Unsuitable(tr("This classifier needs two or more columns, all numeric."), USE_TREE)

    def _train(self, phase: str, setting: int, rows: Ints, rng: Rng) -> Generator[None, None, State]:
        model = yield from fit(
            configured(self.job, self.lesson, {self.parameter: setting}), rows, self.test, rng, USE_TREE
        )
        if not len(model.job.test.y):
            raise Unsuitable(tr("There are too few rows to set any aside for a test."), LESSON_DATA)
        return State(phase, setting, model, Errors(1 - model.right(test=False).mean(), 1 - model.right().mean()))

    def run(self, rng: Rng) -> Iterator[State | None]:
        job = self.job
        aside = held_out(job.y, rng.random(len(job.y)), 0 if len(job.test.rows) else self.values["share"])
        train, self.test = job.train.rows[~aside], np.concatenate([job.test.rows, job.train.rows[aside]])
        self.tried = [setting for setting in self.settings if self.parameter != "k" or setting < len(train)]
        self.states = [(yield from self._train("complexity", self.tried[0], train, rng))]
        yield replace(self.states[0], phase="split")
        for setting in self.tried[1:]:  # all before any is shown, since a model is named by how it compares
            self.states.append((yield from self._train("complexity", setting, train, rng)))
        self.curve = [state.errors for state in self.states]
        chosen = self.states[best(self.curve)]
        yield from (*self.states, replace(chosen, phase="choose"))
        middling = self.settings[len(self.settings) // 2]
        for some in growing_samples(job.y[~aside], 14, 9, rng):
            setting = min(middling, len(some)) if self.parameter == "k" else middling
            yield (yield from self._train("data", setting, np.sort(train[some]), rng))
        yield replace(chosen, phase="done")

    def measure(self, state: State) -> Measures:
        if state.phase == "split":
            return {}
        found = {"train_error": state.errors.train, "test_error": state.errors.test, "setting": state.setting}
        if state.phase == "complexity":
            found["complexity"] = self.tried.index(state.setting) + 1 if self.parameter == "k" else state.setting
        return found | ({"rows": len(state.model.job.y)} if state.phase == "data" else {})

    def result(self, state: State) -> dict[str, Any]:
        curve = [{self.parameter: s.setting, **s.errors._asdict()} for s in self.states]
        predictions = state.model.job.predictions(lambda X: best_class(state.model.shares(X)))
        return {"predictions": predictions, "curve": curve, "test_rows": np.sort(self.test).tolist()}

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state = step.state

        def errors(x: str) -> list[Curve]:
            return [
                Curve(tr("training"), step.curve(x, "train_error")),
                Curve(tr("test"), step.curve(x, "test_error"), Role.WARNING, dashed=True),
            ]

        by_rank = self.parameter == "k"
        complexity = chart(
            errors("complexity"),
            tr("complexity") if by_rank else self.name,
            len(self.tried) if by_rank else self.settings[-1],
            y=SHARE,
        )
        if state.phase in ("choose", "data", "done"):
            at = best(self.curve) + 1 if by_rank else self.states[best(self.curve)].setting
            complexity = replace(
                complexity, marks=[*complexity.marks, Rule(key="best", at=at, vertical=True, text=tr("best"), colour=2)]
            )
        data = chart(errors("rows"), tr("rows"), len(self.states[0].model.job.y), y=SHARE)
        return {PLANE: self._plane(step), "complexity": complexity, "data": data}

    def _plane(self, step: Step[State]) -> Plot:
        job, model = self.job, step.state.model
        used = np.isin(job.train.rows, model.job.train.rows)
        if job.tabular:
            return Rows(job, step.view.port(PLANE), used).plot()
        cloud = replace(
            labelled(job, ~used if step.state.phase == "data" else None),
            hollow=np.isin(np.arange(len(job.data)), self.test),
        )
        marks = [*(model.regions(job) if step.state.phase != "split" else []), cloud]
        return job.plane(
            marks,
            [*class_keys(job.data), *[Key(tr("test"), Role.MUTED, "circle", hollow=True)] * (not len(job.test.rows))],
        )

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        if pointer.panel != PLANE or not self.job.planar or step.state.phase == "split":
            return None
        return Probe(class_shares(self.job, step.state.model.shares_on(self.job, pointer.xy)[0]))

    def explain(self, step: Step[State]) -> Explanation:
        state, (train, test) = step.state, step.state.errors
        n, m = len(state.model.job.y), len(state.model.job.test.y)
        if state.phase == "split":
            caption = tr(
                "Models will learn from {n} rows. The {m} hollow ones stand in for all the rows that they will meet "
                "later.",
                n=n,
                m=m,
            )
            return Explanation(tr("Training and test rows"), caption, 1, [RISKS], [f"n={n}"])
        filled = [
            rf"R_{{\text{{emp}}}}=\frac{{{round(train * n)}}}{{{n}}}={tex(train)},\quad "
            rf"R\approx\frac{{{round(test * m)}}}{{{m}}}={tex(test)}"
        ]
        both = tr("Training error is {train} and test error {test}.", train=percent(train), test=percent(test))
        if state.phase == "data":
            caption = join(
                both,
                tr("With more rows, one model can no longer fit their noise, so the two errors tend to close in."),
            )
            return Explanation(
                tr("{name} = {value}, on {n} rows", name=self.name, value=state.setting, n=n),
                caption,
                4,
                [RISKS],
                filled,
            )
        if state.phase == "complexity":
            title, advice = DIAGNOSES[diagnosis(self.curve, self.tried.index(state.setting), m)]
            return Explanation(
                tr("{name} = {value} · {verdict}", name=self.name, value=state.setting, verdict=title),
                join(both, advice),
                2,
                [RISKS],
                filled,
            )
        first = max(0, min(best(self.curve) - 3, len(self.states) - 8))
        rows = [
            Row([s.setting, *map(percent, s.errors)], chosen=s.setting == state.setting)
            for s in self.states[first : first + 8]
        ]
        table = Table(tr("Candidates"), [self.name, tr("training"), tr("test")], rows)
        if state.phase == "choose":
            caption = tr(
                "Test error is least, {test}, at {name} = {value}. Training error alone would always pick the most "
                "complex.",
                test=percent(test),
                name=self.name,
                value=state.setting,
            )
            return Explanation(tr("Choose by test error"), caption, 3, [RISKS], filled, table)
        caption = join(
            tr("Empirical risk is the error on the rows we have; expected risk is the error on all rows to come."), both
        )
        return Explanation(tr("Empirical and expected risk"), caption, 5, [RISKS], filled, table)


LESSON = Overfitting
