"""What the validation lesson says at each step."""

from typing import assert_never

import numpy as np

from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Step
from mllab.lessonkit.supervised import ACCURACY
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessons.evaluation.fitting import Fitted
from mllab.lessons.evaluation.validation import algorithm, criteria
from mllab.lessons.evaluation.validation.about import Code
from mllab.lessons.evaluation.validation.algorithm import Phase
from mllab.scene.formula import Work, in_percent, percentage, term, total
from mllab.scene.frame import Row, Table
from mllab.scene.ties import Tie
from mllab.text import Words, join, percent, tr

PHASES: Phases = {
    Phase.SPLIT: (tr("Set rows aside"), Code.SPLIT),
    Phase.TEST: (tr("Train and test"), Code.TEST),
    **criteria.PHASES,
    Phase.DONE: (tr("The estimate"), Code.AVERAGE),
}
LISTED = 24  # the latest splits, which are drawn
State = algorithm.State[Fitted]


def tell(step: Step[State], job: Job, count: int, bootstrap: bool) -> Telling:
    state = step.state
    heading = tr("Split {n} of {total}", n=max(state.round, default=count), total=count)
    match state.phase:
        case Phase.SPLIT:
            return _split(state, job, heading, bootstrap)
        case Phase.TEST:
            return _test(state, heading)
        case Phase.ROBUST | Phase.ADAPT:
            return criteria.tell_stress(step)
        case Phase.SIMPLE | Phase.READABLE:
            return criteria.tell_size(step, job)
        case Phase.DONE:
            return _estimate(step, bootstrap)
        case _:
            assert_never(state.phase)


def _split(state: State, job: Job, heading: Words, bootstrap: bool) -> Telling:
    train, test = np.unique(state.split.train), state.split.test
    caption = join(
        tr(
            "Rows set aside for the test: {test}. The model will learn from the other {train}.",
            test=len(test),
            train=len(train),
        ),
        tr("Those were drawn with replacement, so some count more than once.") if bootstrap else None,
    )
    work = Work(r"n_{\text{train}}", len(job.X) - term(len(test), tie=job.tie(test)), len(train), tie=job.tie(train))
    return Telling(heading, caption, [r"D=D_{\text{train}}\cup D_{\text{test}}"], [work])


def _test(state: State, heading: Words) -> Telling:
    test, train_accuracy = state.trials[-1]
    wrong, size = test.rows[test.predicted != test.actual], len(test.rows)
    caption = tr(
        "A fresh model gets {train} of its training rows right, and {right} of the {size} that it has never "
        "seen. Only that score counts.",
        train=percent(train_accuracy),
        right=size - len(wrong),
        size=size,
    )
    n, bar = term(size, tie=Tie("data", test.rows)), Tie("bars", -1)
    work = [Work("A", percentage(n - term(len(wrong), tie=Tie("wrong")), size), test.accuracy, tie=bar)] if size else []
    return Telling(heading, caption, [ACCURACY], work, _table(state))


def _estimate(step: Step[State], bootstrap: bool) -> Telling:
    m, scores = step.measures, step.state.accuracies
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
    terms = [in_percent(score, Tie("bars", i) if len(scores) <= LISTED else None) for i, score in enumerate(scores)]
    mean = total(terms, 5 if len(terms) == 5 else 3) / len(terms)
    symbols, work = [r"\bar A=\frac{1}{k}\sum_iA_i"], [Work(r"\bar A", mean, m["accuracy"], tie=Tie("mean"))]
    if bootstrap:
        symbols.append(r"A_{.632}=0.632\,\bar A+0.368\,\bar A_{\text{train}}")
        blend = 0.632 * in_percent(m["accuracy"]) + 0.368 * in_percent(m["train_accuracy"])
        work.append(Work("A_{.632}", blend, m["accuracy_632"]))
    table = criteria.table(step) if step.state.stressed else _table(step.state)
    return Telling(tr("The estimate"), caption, symbols, work, table)


def _table(state: State) -> Table:
    first = max(0, len(state.trials) - 8)
    rows = [
        Row([i, percent(train), f"{test.right.sum()}/{len(test.rows)}"], chosen=state.round == (i,))
        for i, (test, train) in enumerate(state.trials[first:], first + 1)
    ]
    return Table(tr("Splits"), ["#", tr("training"), tr("test")], rows)
