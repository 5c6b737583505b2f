from collections.abc import Generator, Iterator
from copy import deepcopy
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from mllab.arrays import Ints, Rng
from mllab.data.edits import with_column, with_values
from mllab.lessonkit.endings import Remedy, Unsuitable
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Lesson, Measures, Step
from mllab.lessonkit.pacing import Keep, Pace
from mllab.lessonkit.rows import Rows
from mllab.lessonkit.supervised import class_shares, labelled
from mllab.lessonkit.telling import Telling
from mllab.lessons.evaluation.fitting import Fitted, chosen_classifier, fit, require_room_for
from mllab.lessons.evaluation.validation import algorithm, criteria, story
from mllab.lessons.evaluation.validation.about import Settings
from mllab.lessons.evaluation.validation.algorithm import Phase, Split, judge, validate
from mllab.lessons.evaluation.validation.story import LISTED, State
from mllab.progress import part
from mllab.scene.charts import SHARE, bars
from mllab.scene.frame import PLANE, Key, Plot, Pointer, Probe
from mllab.scene.geometry import Bounds
from mllab.scene.legends import class_keys
from mllab.scene.marks import Mark, Points, Raster, Role, Rule
from mllab.text import percent, tr


class Validation(Lesson[State]):
    settings: Settings
    phases = story.PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        s, n = self.settings, len(job.X)
        self.method, self.classifier = s.method, chosen_classifier(job, s.classifier, s.settings)
        self.count = {"holdout": 1, "kfold": s.folds, "loo": n}.get(s.method, s.repeats)
        if s.method == "kfold" and s.folds > n:
            message = tr("There are only {count} rows, too few for {k} folds.", count=n, k=s.folds)
            raise Unsuitable(message, Remedy(tr("Use {k} folds", k=n), {"folds": n}))
        require_room_for(job, 2 * s.judge + sum(t in self.pace()[Phase.TEST] for t in range(1, self.count + 1)))

    def _splits(self, rng: Rng) -> Iterator[Split]:
        strata = self.job.y * self.settings.stratify
        if self.method in ("holdout", "repeated"):
            return algorithm.random_splits(strata, self.settings.share, self.count, rng)
        if self.method == "kfold":
            return algorithm.k_fold(strata, self.count, rng)
        if self.method == "loo":
            return algorithm.leave_one_out(len(strata))
        return algorithm.bootstrap(len(strata), self.count, rng)

    def run(self, rng: Rng) -> Iterator[State | None]:
        splitter, trainer, spoiler = map(self.job.chance.watch, rng.spawn(3))  # every classifier meets the same splits
        data, rows, unused = self.job.data, self.job.train.rows, deepcopy(splitter)
        stretches = pairwise(np.linspace(0, 1, self.count * (3 if self.settings.judge else 1) + 1))

        def trained(split: Split, labels: Ints | None = None) -> Generator[None, None, Fitted]:
            given = data
            if labels is not None and (i := data.label) is not None:
                given = with_values(with_column(data, i, data.columns[i].nominal), i, rows, labels)
            experiment = replace(self.classifier, data=given)
            return part(*next(stretches), fit(experiment, rows[split.train], rows[split.test], trainer))

        for state in validate(self._splits(splitter), trained):
            if state and state.phase is Phase.DONE and not len(state.accuracies):
                message = tr("Every row lacks a value in one of the chosen columns.")
                raise Unsuitable(message, Remedy(tr("Use a decision tree"), {"classifier": "cart"}))
            if state and state.phase is Phase.DONE and self.settings.judge:
                state = yield from judge(state, lambda: self._splits(deepcopy(unused)), trained, self.job.y, spoiler)
            yield state

    def pace(self) -> Pace:
        return {Phase.SPLIT: Keep(first=5), Phase.TEST: Keep(first=5, of=self.count, spread=30)}

    def measure(self, state: State) -> Measures:
        scores = state.accuracies
        if not len(scores):
            return {}
        found = {
            "accuracy": scores.mean(),
            "train_accuracy": float(np.mean([trial.train_accuracy for trial in state.trials])),
        }
        found |= {"deviation": scores.std(ddof=1)} if len(scores) > 1 else {}
        found |= criteria.measures(state)
        return found | (
            {"accuracy_632": algorithm.point_632(found["accuracy"], found["train_accuracy"])}
            if self.method == "bootstrap"
            else {}
        )

    def result(self, state: State) -> dict[str, Any]:
        predictions = np.full(len(self.job.data), None)
        for trial in state.trials:
            predictions[trial.test.rows] = [self.job.data.classes[c] for c in trial.test.predicted]
        return {
            "predictions": list(predictions),
            "scores": state.accuracies.tolist(),
            "folds": [t.test.rows.tolist() for t in state.trials],
        }

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state, scores = step.state, step.state.accuracies[-LISTED:]
        if state.phase in criteria.PHASES:
            return criteria.draw(step, self.job)
        numbers = range(len(state.trials) - len(scores) + 1, len(state.trials) + 1)
        chart = bars(list(map(str, numbers)), scores, Role.ACCENT, SHARE)
        if state.phase is Phase.DONE:
            mean = step.measures["accuracy"]
            chart = replace(
                chart, marks=[*chart.marks, Rule(key="mean", at=mean, text=percent(mean), colour=Role.WARNING)]
            )
        return {PLANE: self._plane(step), "splits": self._ledger(state), "scores": chart}

    def _plane(self, step: Step[State]) -> Plot:
        state, job = step.state, self.job
        tested = np.isin(np.arange(len(job.X)), state.split.test)
        if job.tabular:
            return Rows(job, step.view.port(PLANE), tested if state.phase is not Phase.DONE else None).plot()
        judged = state.trials[-1:] if state.phase is Phase.TEST else state.trials if state.phase is Phase.DONE else ()
        wrong = np.isin(
            job.train.rows, np.concatenate([np.empty(0, int), *(t.test.rows[~t.test.right] for t in judged)])
        )
        hollow = np.isin(np.arange(len(job.data)), job.train.rows[tested]) if state.phase is not Phase.DONE else None
        marks: list[Mark] = state.model.regions(job) if state.model and state.phase is Phase.TEST else []
        marks += [
            replace(labelled(job), hollow=hollow),
            Points(key="wrong", xy=job.xy[wrong], shape="ring", size=24, colour=Role.WARNING, motion="fade"),
        ]
        legend = [Key(tr("test"), Role.MUTED, "circle", hollow=True), Key(tr("wrong"), Role.WARNING, "ring")]
        return job.plane(marks, [*class_keys(job.data), *legend])

    def _ledger(self, state: State) -> Plot:
        """A line for each split and a column for each row, with the rows in the order of their first test."""
        rows = self.job.train.rows
        tests = [trial.test.rows for trial in state.trials[-LISTED:]] + (
            [rows[state.split.test]] if state.phase is Phase.SPLIT else []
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
        if model is None or pointer.panel != PLANE or not self.job.sliceable:
            return None
        return Probe(class_shares(self.job, model.shares_on(self.job, pointer.xy)[0]))

    def tell(self, step: Step[State]) -> Telling:
        return story.tell(step, self.job, self.count, self.method == "bootstrap")


LESSON = Validation
