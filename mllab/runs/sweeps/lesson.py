"""A sweep as a lesson whose steps are its results coming in. So it is recorded, saved and exported like any run."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Any

import numpy as np

from mllab.arrays import Rng
from mllab.documents.experiment import Experiment
from mllab.documents.sweep import CHART, PICTURES, Code, Sweep
from mllab.lessonkit.about import SEED
from mllab.lessonkit.endings import Unsuitable
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Lesson, Measures, Step
from mllab.lessonkit.pacing import Keep, Pace
from mllab.lessonkit.telling import Telling
from mllab.maths.history import Log, Round
from mllab.progress import reached
from mllab.runs.sweeps import pictures
from mllab.runs.sweeps.outcomes import Outcome, RunAll, Trial
from mllab.runs.sweeps.scores import Scores
from mllab.scene.formula import Work, total
from mllab.scene.frame import Plot, Pointer, Probe, Row, Table
from mllab.text import Words, join, tr, trn

PICTURED_SEEDS = 40
OPEN = tr("Click to open this run.")


class Phase(StrEnum):
    RUN = auto()
    DONE = auto()


@dataclass(frozen=True)
class State:
    phase: Phase
    round: Round
    outcomes: Log[Outcome]


class SweepLesson(Lesson[State]):
    phases = {Phase.RUN: (tr("Run"), Code.RUN), Phase.DONE: (tr("Compare"), Code.COMPARE)}  # noqa: RUF012

    def __init__(self, job: Job, experiment: Experiment, sweep: Sweep, run_all: RunAll) -> None:
        super().__init__(job)
        self.base, self.sweep, self._run_all = experiment.base, sweep, run_all
        self.cells = sweep.cells
        job.chance.certain = True

    def trials(self) -> list[Trial]:
        sweep, spread = self.sweep, np.linspace(0, len(self.cells) - 1, len(PICTURES)).round().tolist()
        return [
            Trial(
                values,
                (self.base.seed + n) % (int(SEED.high) + 1),
                sweep.folds,
                pictured=(i in spread and n == 0 and len(sweep.vary) == 1) if sweep.vary else n < PICTURED_SEEDS,
            )
            for i, values in enumerate(self.cells)
            for n in range(sweep.seeds)
        ]

    def run(self, rng: Rng) -> Iterator[State | None]:
        trials, found, batch = self.trials(), list[Outcome](), self.sweep.seeds if self.sweep.vary else 1
        for outcome in self._run_all(self.base, trials):
            if outcome is None:
                yield None
                continue
            found.append(outcome)
            reached(len(found) / len(trials))
            whole = len(found) % batch == 0 and len(found) < len(trials)
            yield State(Phase.RUN, (len(found) // batch,), Log(found, len(found))) if whole else None
        if all(each.ending == "unsuitable" for each in found):
            raise Unsuitable(found[0].message)
        yield State(Phase.DONE, (), Log(found, len(found)))

    def pace(self) -> Pace:
        return {Phase.RUN: Keep(first=40, of=len(self.cells) if self.sweep.vary else self.sweep.seeds, spread=200)}

    def measure(self, state: State) -> Measures:
        return {"runs": len(state.outcomes)}

    def result(self, state: State) -> dict[str, Any]:
        scores = self._scores(state)
        runs = [
            {"parameters": o.values, "seed": o.seed, "ending": o.ending, "metrics": o.metrics} for o in scores.outcomes
        ]
        return {"runs": runs, **({} if scores.best is None else {"best": self.cells[scores.best]})}

    def _scores(self, state: State) -> Scores:
        return Scores(self.base.about, self.sweep, list(state.outcomes))

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        scores = self._scores(step.state)
        return {CHART: pictures.chart(scores), **pictures.small_pictures(scores)}

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        scores = self._scores(step.state)
        link = self.draw(step)[pointer.panel].link_at(pointer)
        found = (o for o in scores.outcomes if link and (o.values, o.seed) == (link.values, link.seed))
        if (outcome := next(found, None)) is None:
            return None
        named = [(SEED.label, str(outcome.seed))]
        named += [(part, scores.written(outcome.metrics.get(name, np.nan))) for name, part in scores.parts.items()]
        lines = [tr("{name}: {value}", name=name, value=value) for name, value in named]
        return Probe([*[scores.setting(outcome.values)] * bool(outcome.values), *lines, outcome.message or OPEN])

    def tell(self, step: Step[State]) -> Telling:
        scores, done = self._scores(step.state), step.state.phase is Phase.DONE
        cell = scores.best if done and scores.best is not None else (len(scores.outcomes) - 1) // self.sweep.seeds
        count = tr("{done} of {all} runs", done=len(scores.outcomes), all=len(self.cells) * self.sweep.seeds)
        caption = self._caption(scores, cell, done) if self.sweep.vary else self._on_seeds(scores)
        unsuited = [each for each in scores.outcomes if each.ending == "unsuitable"]
        left = unsuited and join(
            trn("{n} run could not start.", "{n} runs could not start.", len(unsuited)), unsuited[0].message
        )
        symbols = [r"\bar s=\frac{1}{n}\,\Sigma_i\,s_i"]
        return Telling(count, join(caption, left or None), symbols, _mean(scores, cell), self._table(scores, cell))

    def _caption(self, scores: Scores, cell: int, done: bool) -> Words:
        facts: dict[str, Any] = {"setting": scores.setting(self.cells[cell]), "score": scores.main_label}
        facts["value"] = scores.written(scores.means(scores.main)[cell])
        if not done:
            return tr("With {setting}, {score} is {value}.").with_values(**facts)
        spread = self.sweep.seeds > 1 and tr("Each value is the mean over {n} seeds.", n=self.sweep.seeds)
        if scores.best is not None:
            verdict = tr(
                "Cross-validation within the training rows prefers {setting}, at {value}. The test rows have no say."
            )
            return join(verdict.with_values(**facts), spread or None)
        tested = f"test_{scores.stem}" in scores.parts
        warning = tested and tr(
            "To choose among these, use cross-validation: choosing by the test rows would flatter the winner."
        )
        return join(tr("Click a place in the chart to open its run."), spread or None, warning or None)

    def _on_seeds(self, scores: Scores) -> Words:
        commonest = max(scores.endings, key=len)
        if len(scores.endings) == 1:
            return tr("Every seed so far ends alike, at {value}.", value=pictures.ending_name(scores, commonest))
        return tr(
            "The seeds end in {ways} different ways. The commonest, at {value}, comes {count} times in {n}.",
            ways=len(scores.endings),
            value=pictures.ending_name(scores, commonest),
            count=len(commonest),
            n=len(scores.outcomes),
        )

    def _table(self, scores: Scores, chosen: int) -> Table:
        if not self.sweep.vary:
            rows = [Row([pictures.ending_name(scores, g), len(g), str(g[0].seed)]) for g in scores.endings]
            return Table(tr("Endings"), [scores.label, tr("Seeds"), tr("Such as")], rows)
        means = [scores.means(name) for name in scores.parts]
        rows = [
            Row(
                [*(scores.value(*pair) for pair in values.items()), *(scores.written(m[i]) for m in means)],
                None,
                i == chosen,
            )
            for i, values in enumerate(self.cells[: len(scores.outcomes) // self.sweep.seeds])
        ]
        return Table(scores.label, [*(each.name for each in self.sweep.vary), *scores.parts.values()], rows)


def _mean(scores: Scores, cell: int) -> list[Work]:
    own, scale = scores.table(scores.main)[cell], 100 if scores.is_share else 1
    own, mean = scale * own[np.isfinite(own)], scale * scores.means(scores.main)[cell]
    return [Work(r"\bar s", total(own.tolist()) / len(own), mean, r"\%" * scores.is_share)] if len(own) > 1 else []
