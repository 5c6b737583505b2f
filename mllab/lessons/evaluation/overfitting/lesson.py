from collections.abc import Generator, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from mllab.arrays import Ints, Rng
from mllab.lessonkit.endings import LESSON_DATA, TOO_FEW_TO_TEST, Remedy, Unsuitable
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Lesson, Measures, Step
from mllab.lessonkit.preparation import held_out
from mllab.lessonkit.rows import Rows
from mllab.lessonkit.supervised import class_shares, labelled
from mllab.lessonkit.telling import Telling
from mllab.lessons.evaluation.fitting import Fitted, configured, fit, require_room_for
from mllab.lessons.evaluation.overfitting.about import Settings
from mllab.lessons.evaluation.overfitting.algorithm import FOLDS, Phase, best, growing_samples, study
from mllab.lessons.evaluation.overfitting.story import COLOURS, PARTS, PHASES, State, Story
from mllab.lessons.evaluation.validation.algorithm import Split
from mllab.progress import part
from mllab.scene.charts import SHARE, Curve, chart
from mllab.scene.frame import PLANE, Key, Plot, Pointer, Probe
from mllab.scene.legends import class_keys
from mllab.scene.marks import Role, Rule
from mllab.text import Words, tr

USE_TREE = Remedy(tr("Use a decision tree"), {"model": "tree"})
# The lesson that is trained, the parameter that changes, its name, and its values from simple to complex.
SAMPLES = 9  # of growing size
FAMILIES: dict[str, tuple[str, str, Words, tuple[int, ...]]] = {
    "tree": ("cart", "max_depth", tr("depth"), (1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 14)),
    "knn": ("knn", "k", "k", (150, 100, 60, 35, 21, 13, 9, 5, 3, 1)),
    "polynomial": ("logistic-regression", "degree", tr("degree"), (1, 2, 3, 4, 5, 6, 7, 8)),
}


class Overfitting(Lesson[State]):
    settings: Settings
    phases = PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.lesson, self.parameter, self.name, self.range = FAMILIES[self.settings.model]
        self.by_rank = self.parameter == "k"
        require_room_for(job, len(self.range) + SAMPLES)

    def run(self, rng: Rng) -> Iterator[State | None]:
        job = self.job
        aside = held_out(job.y, rng.random(len(job.y)), self.settings.share, job.kept)
        self.train, self.test = job.train.rows[~aside], np.union1d(job.test.rows, job.train.rows[aside])
        self.tried = [setting for setting in self.range if not self.by_rank or setting < len(self.train)]
        self.story, middling = Story(job, self.name, self.tried), self.range[len(self.range) // 2]
        samples = [
            (self._within(middling, some), np.sort(self.train[some]))
            for some in growing_samples(job.y[~aside], 14, SAMPLES, rng)
        ]
        # Progress goes by the rows trained on. The folds of one setting hold each row FOLDS - 1 times.
        self._rows_done = 0
        self._rows_due = len(self.train) * (1 + FOLDS * len(self.tried)) + sum(len(rows) for _, rows in samples)
        return study(partial(self._fit, rng), Split(self.train, self.test), self.tried, samples, rng)

    def _within(self, setting: int, rows: Ints) -> int:
        """No more neighbours can vote than there are rows."""
        return min(setting, len(rows)) if self.by_rank else setting

    def _fit(self, rng: Rng, setting: int, train: Ints, test: Ints) -> Generator[None, None, Fitted]:
        experiment = configured(self.job, self.lesson, {self.parameter: max(self._within(setting, train), 1)})
        start, self._rows_done = self._rows_done / self._rows_due, self._rows_done + len(train)
        training = fit(experiment, train, test, rng, USE_TREE)
        model: Fitted = yield from part(start, self._rows_done / self._rows_due, training)
        if not len(model.job.test.y):
            raise Unsuitable(TOO_FEW_TO_TEST, LESSON_DATA)
        return model

    def _place(self, setting: int) -> int:
        """Along the axis of complexity."""
        return self.tried.index(setting) + 1 if self.by_rank else setting

    def measure(self, state: State) -> Measures:
        if state.phase is Phase.SPLIT:
            return {}
        found = {f"{part}_error": error for part, error in state.errors.items()} | {"setting": state.setting}
        if state.phase is Phase.COMPLEXITY:
            found["complexity"] = self._place(state.setting)
        return found | ({"rows": len(state.model.job.y)} if state.phase is Phase.DATA else {})

    def result(self, state: State) -> dict[str, Any]:
        curve = [{self.parameter: s, **errors._asdict()} for s, errors in zip(self.tried, state.curve, strict=False)]
        return {"predictions": state.model.predictions(), "curve": curve, "test_rows": self.test.tolist()}

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        def errors(x: str, *parts: str) -> list[Curve]:
            return [Curve(PARTS[p], step.curve(x, f"{p}_error"), COLOURS[p], dashed=p == "test") for p in parts]

        name = tr("complexity") if self.by_rank else self.name
        complexity = chart(errors("complexity", *PARTS), name, self._place(self.tried[-1]), y=SHARE)
        if step.state.phase in (Phase.CHOOSE, Phase.DATA, Phase.DONE):
            at = self._place(self.tried[best(step.state.curve)])
            rule = Rule(key="best", at=at, vertical=True, text=tr("best"), colour=COLOURS["validation"])
            complexity = replace(complexity, marks=[*complexity.marks, rule])
        data = chart(errors("rows", "train", "test"), tr("rows"), len(self.train), y=SHARE)
        return {PLANE: self._plane(step), "complexity": complexity, "data": data}

    def _plane(self, step: Step[State]) -> Plot:
        job, model = self.job, step.state.model
        used = np.isin(job.train.rows, model.job.train.rows)
        if job.tabular:
            return Rows(job, step.view.port(PLANE), used).plot()
        cloud = replace(
            labelled(job, ~used if step.state.phase is Phase.DATA else None),
            hollow=np.isin(np.arange(len(job.data)), self.test),
        )
        marks = [*(model.regions(job) if step.state.phase is not Phase.SPLIT else []), cloud]
        aside = [] if len(job.test.rows) else [Key(tr("test"), Role.MUTED, "circle", hollow=True)]
        return job.plane(marks, [*class_keys(job.data), *aside])

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        if pointer.panel != PLANE or not self.job.sliceable or step.state.phase is Phase.SPLIT:
            return None
        return Probe(class_shares(self.job, step.state.model.shares_on(self.job, pointer.xy)[0]))

    def tell(self, step: Step[State]) -> Telling:
        return self.story.tell(step.state)


LESSON = Overfitting
