from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from mllab.arrays import Bools, Floats, Ints, Rng
from mllab.lessonkit.endings import Remedy, Unsuitable
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Lesson, Measures, Step
from mllab.lessonkit.rows import Rows
from mllab.lessonkit.supervised import class_shares, labelled
from mllab.lessons.evaluation.fitting import Fitted, chosen_classifier, fit
from mllab.lessons.evaluation.validation import algorithm
from mllab.lessons.evaluation.validation.algorithm import Split
from mllab.maths.history import Log, checkpoints, so_far
from mllab.maths.trees.nodes import best_class
from mllab.scene.charts import SHARE, bars
from mllab.scene.frame import PLANE, Explanation, Key, Plot, Pointer, Probe, Row, Table
from mllab.scene.geometry import Bounds
from mllab.scene.legends import class_keys
from mllab.scene.marks import Mark, Points, Raster, Role, Rule
from mllab.text import join, percent, tex, tr

NARRATED, SHOWN, LISTED = 5, 30, 24


class Trial(NamedTuple):
    test: Ints  # rows of the data set
    predicted: Ints
    right: Bools
    train_accuracy: float


@dataclass(frozen=True)
class State:
    phase: str  # split, test or done
    split: Split
    trials: Log[Trial]
    model: Fitted | None = None


class Validation(Lesson[State]):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        v, n = self.values, len(job.X)
        self.method, self.classifier = v["method"], chosen_classifier(job)
        self.count: int = {"holdout": 1, "kfold": v["folds"], "loo": n}.get(self.method) or v["repeats"]
        if self.method == "kfold" and v["folds"] > n:
            message = tr("There are only {count} rows, too few for {k} folds.", count=n, k=v["folds"])
            raise Unsuitable(message, Remedy(tr("Use {k} folds", k=n), {"folds": n}))

    def _splits(self, rng: Rng) -> Iterator[Split]:
        strata = self.job.y * self.values["stratify"]
        if self.method in ("holdout", "repeated"):
            return algorithm.random_splits(strata, self.values["share"], self.count, rng)
        if self.method == "kfold":
            return algorithm.k_fold(strata, self.count, rng)
        return (
            algorithm.leave_one_out(len(strata))
            if self.method == "loo"
            else algorithm.bootstrap(len(strata), self.count, rng)
        )

    def run(self, rng: Rng) -> Iterator[State | None]:
        trials: list[Trial] = []
        shown, rows = checkpoints(self.count, SHOWN), self.job.train.rows
        splitter, trainer = map(self.job.chance.watch, rng.spawn(2))  # so that every classifier meets the same splits
        for number, split in enumerate(self._splits(splitter), 1):
            if number <= NARRATED:
                yield State("split", split, so_far(trials))
            model = yield from fit(self.classifier, rows[split.train], rows[split.test], trainer)
            test = model.job.test
            predicted = best_class(model.shares(test.X))
            trials.append(Trial(test.rows, predicted, predicted == test.y, float(model.right(test=False).mean())))
            state = State("test", split, so_far(trials), model)
            yield state if number <= NARRATED or number in shown else None
        if not len(_accuracies(state)):
            raise Unsuitable(
                tr("Every row lacks a value in one of the chosen columns."),
                Remedy(tr("Use a decision tree"), {"classifier": "cart"}),
            )
        yield replace(state, phase="done")

    def progress(self, state: State) -> float:
        return len(state.trials) / self.count

    def measure(self, state: State) -> Measures:
        scores = _accuracies(state)
        if not len(scores):
            return {}
        found = {
            "accuracy": scores.mean(),
            "train_accuracy": float(np.mean([trial.train_accuracy for trial in state.trials])),
        }
        found |= {"deviation": scores.std(ddof=1)} if len(scores) > 1 else {}
        return found | (
            {"accuracy_632": algorithm.point_632(found["accuracy"], found["train_accuracy"])}
            if self.method == "bootstrap"
            else {}
        )

    def result(self, state: State) -> dict[str, Any]:
        predictions = np.full(len(self.job.data), None)
        for trial in state.trials:
            predictions[trial.test] = [self.job.data.classes[c] for c in trial.predicted]
        return {
            "predictions": list(predictions),
            "scores": _accuracies(state).tolist(),
            "folds": [t.test.tolist() for t in state.trials],
        }

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state, scores = step.state, _accuracies(step.state)[-LISTED:]
        numbers = range(len(state.trials) - len(scores) + 1, len(state.trials) + 1)
        chart = bars(list(map(str, numbers)), scores, Role.ACCENT, SHARE)
        if state.phase == "done":
            mean = step.measures["accuracy"]
            chart = replace(
                chart, marks=[*chart.marks, Rule(key="mean", at=mean, text=percent(mean), colour=Role.WARNING)]
            )
        return {PLANE: self._plane(step), "splits": self._ledger(state), "scores": chart}

    def _plane(self, step: Step[State]) -> Plot:
        state, job = step.state, self.job
        tested = np.isin(np.arange(len(job.X)), state.split.test)
        if job.tabular:
            return Rows(job, step.view.port(PLANE), tested if state.phase != "done" else None).plot()
        judged = state.trials[-1:] if state.phase == "test" else state.trials if state.phase == "done" else ()
        wrong = np.isin(job.train.rows, np.concatenate([np.empty(0, int), *(t.test[~t.right] for t in judged)]))
        hollow = np.isin(np.arange(len(job.data)), job.train.rows[tested]) if state.phase != "done" else None
        marks: list[Mark] = state.model.regions(job) if state.model and state.phase == "test" else []
        marks += [
            replace(labelled(job), hollow=hollow),
            Points(key="wrong", xy=job.xy[wrong], shape="ring", size=24, colour=Role.WARNING, motion="fade"),
        ]
        legend = [Key(tr("test"), Role.MUTED, "circle", hollow=True), Key(tr("wrong"), Role.WARNING, "ring")]
        return job.plane(marks, [*class_keys(job.data), *legend])

    def _ledger(self, state: State) -> Plot:
        """A line for each split and a column for each row, with the rows in the order of their first test."""
        rows = self.job.train.rows
        tests = [trial.test for trial in state.trials[-LISTED:]] + (
            [rows[state.split.test]] if state.phase == "split" else []
        )
        tested = np.array([np.isin(rows, test) for test in tests])
        order = np.argsort(np.where(tested.any(axis=0), tested.argmax(axis=0), len(tested)), kind="stable")
        cells = tested[::-1, order[:: 1 + len(order) // 400]]
        lines = max(len(tests), min(self.count, LISTED), 3)
        box = Bounds(0, 1, -len(tests), 0)
        grid = Raster(
            key="rows",
            values=0.25 + 0.75 * cells,
            bounds=box,
            colour=np.where(cells, Role.WARNING, Role.ACCENT),
            shading="classes",
            smooth=False,
            framed=True,
        )
        legend = [Key(tr("training"), Role.ACCENT, "square", hollow=True), Key(tr("test"), Role.WARNING, "square")]
        return Plot([grid], Bounds(-0.03, 1.03, -1.06 * lines, 0.02 * lines), legend=legend)

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        model = step.state.model
        if model is None or pointer.panel != PLANE or not self.job.planar:
            return None
        return Probe(class_shares(self.job, model.shares_on(self.job, pointer.xy)[0]))

    def explain(self, step: Step[State]) -> Explanation:
        state, m, (train, test) = step.state, step.measures, step.state.split
        if state.phase == "split":
            caption = join(
                tr(
                    "Rows set aside for the test: {test}. The model will learn from the other {train}.",
                    test=len(test),
                    train=len(np.unique(train)),
                ),
                tr("Those were drawn with replacement, so some count more than once.")
                if self.method == "bootstrap"
                else None,
            )
            heading = tr("Split {n} of {total}", n=len(state.trials) + 1, total=self.count)
            return Explanation(
                heading,
                caption,
                2,
                [r"D=D_{\text{train}}\cup D_{\text{test}}"],
                [f"{len(self.job.X)}={len(np.unique(train))}+{len(test)}"],
            )
        first = max(0, len(state.trials) - 8)
        rows = [
            Row(
                [i, percent(t.train_accuracy), f"{t.right.sum()}/{len(t.right)}"],
                chosen=state.phase == "test" and i == len(state.trials),
            )
            for i, t in enumerate(state.trials[first:], first + 1)
        ]
        table = Table(tr("Splits"), ["#", tr("training"), tr("test")], rows)
        if state.phase == "test":
            trial = state.trials[-1]
            right, size = int(trial.right.sum()), len(trial.right)
            caption = tr(
                "A fresh model gets {train} of its training rows right, and {right} of the {size} that it has never "
                "seen. Only that score counts.",
                train=percent(trial.train_accuracy),
                right=right,
                size=size,
            )
            filled = [f"A={right}/{size}={tex(right / size)}"] if size else []
            heading = tr("Split {n} of {total}", n=len(state.trials), total=self.count)
            return Explanation(heading, caption, 3, [r"A=\frac{1}{n}\,|\{i:\hat y_i=y_i\}|"], filled, table)
        scores = _accuracies(state)
        caption = join(
            tr(
                "The estimate for new rows is {test}, where the training rows would have promised {train}.",
                test=percent(m["accuracy"]),
                train=percent(m["train_accuracy"]),
            ),
            tr("Single splits range from {low} to {high}.", low=percent(scores.min()), high=percent(scores.max()))
            if len(scores) > 1
            else None,
        )
        filled = [rf"\bar A={tex(scores.sum(), 4)}/{len(scores)}={tex(m['accuracy'])}"]
        if self.method == "bootstrap":
            filled.append(
                rf"0.632\times {tex(m['accuracy'])}+0.368\times {tex(m['train_accuracy'])}={tex(m['accuracy_632'])}"
            )
        return Explanation(tr("The estimate"), caption, 4, [r"\bar A=\frac{1}{k}\sum_iA_i"], filled, table)


def _accuracies(state: State) -> Floats:
    return np.array([trial.right.mean() for trial in state.trials if len(trial.right)])


LESSON = Validation
