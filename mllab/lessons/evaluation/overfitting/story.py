"""What the overfitting lesson says at each step."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import assert_never

import numpy as np

from mllab.lessonkit.job import Job
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessons.evaluation.fitting import Fitted
from mllab.lessons.evaluation.overfitting import algorithm
from mllab.lessons.evaluation.overfitting.about import Code
from mllab.lessons.evaluation.overfitting.algorithm import FOLDS, Phase, best, diagnosis
from mllab.scene.formula import Work, percentage, term
from mllab.scene.frame import Contest, Row, Table
from mllab.scene.marks import Role
from mllab.scene.ties import Tie
from mllab.text import Words, join, percent, tr

PHASES: Phases = {
    Phase.SPLIT: (tr("Set rows aside"), Code.SPLIT),
    Phase.COMPLEXITY: (tr("By complexity"), Code.TRAIN),
    Phase.CHOOSE: (tr("Choose by validation error"), Code.CHOOSE),
    Phase.DATA: (tr("By data"), Code.GROW),
    Phase.DONE: (tr("Empirical and expected risk"), Code.COMPARE),
}
DIAGNOSES = {
    "under": (
        tr("Underfitting"),
        tr("It is too simple even for the training rows. The remedy is a more flexible model, or better features."),
    ),
    "good": (tr("A good fit"), tr("No model of this family has a clearly lower validation error.")),
    "over": (tr("Overfitting"), tr("It has learnt noise. The remedy is a simpler model, a penalty, or more data.")),
}
PARTS = {"train": tr("training"), "validation": tr("validation"), "test": tr("test")}
COLOURS = {"train": Role.ACCENT, "validation": 2, "test": Role.WARNING}
NAMES = {"train": r"R_{\text{emp}}", "validation": r"R_{\text{val}}", "test": r"R_{\text{test}}"}
RISKS = [r"R_{\text{emp}}=\Sigma_iL(y_i,f(x_i))\,/\,n", r"R=E[L]\approx R_{\text{test}}"]
State = algorithm.State[Fitted]


@dataclass(frozen=True)
class Story:
    job: Job
    name: Words  # of the parameter that changes
    tried: Sequence[int]

    def tell(self, state: State) -> Telling:
        shares, named = (
            {part: percent(e) for part, e in state.errors.items()},
            {"name": self.name, "value": state.setting},
        )
        both = tr("Training error is {train} and test error {test}.", train=shares["train"], test=shares["test"])
        n = len(state.answers["train"].rows)
        match state.phase:
            case Phase.SPLIT:
                return self._split(state)
            case Phase.COMPLEXITY:
                title, advice = DIAGNOSES[diagnosis(state.curve, state.round[1] - 1, n)]
                errors = tr(
                    "Training error is {train} and validation error {other}.",
                    train=shares["train"],
                    other=shares["validation"],
                )
                heading = tr("{name} = {value} · {verdict}", verdict=title, **named)
                return Telling(heading, join(errors, advice), RISKS, self._work(state, *PARTS))
            case Phase.CHOOSE:
                least = state.errors["validation"]
                caption = join(
                    tr("Validation error is least, {error}, at {name} = {value}.", error=percent(least), **named),
                    tr("It is a tie, which goes to the simplest.")
                    if [e.validation for e in state.curve].count(least) > 1
                    else None,
                    tr("Training error would favour the most complex."),
                    tr("Never choose by test error: it would then flatter."),
                )
                work = self._work(state, "validation")
                return Telling(tr("Choose by validation error"), caption, RISKS, work, self._table(state))
            case Phase.DATA:
                why = tr("With more rows, one model can no longer fit their noise, so the two errors tend to close in.")
                heading = tr("{name} = {value}, on {n} rows", n=n, **named)
                return Telling(heading, join(both, why), RISKS, self._work(state, "train", "test"))
            case Phase.DONE:
                risks = tr(
                    "Empirical risk is the error on the rows we have; expected risk is the error on all rows to come."
                )
                work = self._work(state, "train", "test")
                return Telling(tr("Empirical and expected risk"), join(risks, both), RISKS, work, self._table(state))
            case _:
                assert_never(state.phase)

    def _split(self, state: State) -> Telling:
        train, test, held = state.answers["train"].rows, state.answers["test"].rows, len(self.job.test.rows)
        caption = join(
            tr(
                "Models will learn from {n} rows. The {m} hollow ones stand in for all the rows that they will meet "
                "later.",
                n=len(train),
                m=len(test),
            ),
            tr("They are the {held} that were held out, and the test share of the rest.", held=held) if held else None,
            tr("Validation error will come from {k} folds of the training rows alone.", k=min(FOLDS, len(train))),
        )
        rest = len(np.union1d(train, test)) - term(len(test), tie=Tie("data", test, colour=COLOURS["test"]))
        return Telling(tr("Set rows aside"), caption, RISKS, [Work("n", rest, len(train), tie=Tie("data", train))])

    def _work(self, state: State, *parts: str) -> list[Work]:
        """Each count of mistakes lights its rows, in its curve's colour."""
        work = []
        for part in parts:
            rows, predicted, actual = state.answers[part]
            wrong = rows[predicted != actual]
            count = term(len(wrong), tie=Tie("data", wrong, colour=COLOURS[part]))
            work.append(Work(NAMES[part], percentage(count, len(rows)), state.errors[part]))
        return work

    def _table(self, state: State) -> Table:
        """Only the chosen model's test error is listed, and only once it is chosen."""
        first, done = max(0, min(best(state.curve) - 3, len(self.tried) - 8)), state.phase is Phase.DONE
        rows = []
        for setting, (train, validation, test) in zip(self.tried, state.curve, strict=True):
            chosen = setting == state.setting
            rows.append(
                Row([setting, percent(train), percent(validation), percent(test) * (chosen and done)], chosen=chosen)
            )
        return Table(tr("Candidates"), [self.name, *PARTS.values()], rows[first : first + 8], Contest(2, highest=False))
