"""The steps that judge a classifier by more than its accuracy."""

import numpy as np

from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessonkit.rows import Rows
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessons.evaluation.fitting import Fitted
from mllab.lessons.evaluation.validation import algorithm
from mllab.lessons.evaluation.validation.about import Code
from mllab.lessons.evaluation.validation.algorithm import FEW, WRONG, Phase
from mllab.scene.charts import LINEAR, SHARE, bars
from mllab.scene.formula import Work, in_percent, term, total
from mllab.scene.frame import NO_PLOT, PLANE, Key, Plot, Row, Table
from mllab.scene.legends import class_keys
from mllab.scene.marks import Points, Role
from mllab.scene.ties import Tie
from mllab.text import number, percent, tr

PHASES: Phases = {
    Phase.ROBUST: (tr("Robustness"), Code.STRESS),
    Phase.ADAPT: (tr("Adaptability"), Code.STRESS),
    Phase.SIMPLE: (tr("Simplicity"), Code.COUNT),
    Phase.READABLE: (tr("Interpretability"), Code.COUNT),
}
MEASURES = ("noisy_accuracy", "scarce_accuracy", "numbers_stored", "numbers_read")  # in the order of the phases
State = algorithm.State[Fitted]


def measures(state: State) -> Measures:
    values = [float(scores.mean()) for scores in state.stressed]
    if values and state.model and state.phase not in (Phase.ROBUST, Phase.ADAPT):
        values += state.model.bulk()[: 1 if state.phase is Phase.SIMPLE else 2]
    return dict(zip(MEASURES, values, strict=False))


def draw(step: Step[State], job: Job) -> dict[str, Plot]:
    state, m = step.state, step.measures
    used = np.isin(np.arange(len(job.X)), state.split.train)
    if state.phase in (Phase.ROBUST, Phase.ADAPT):
        heights = [m[name] for name in ("accuracy", *MEASURES[:2]) if name in m]
        names, title, y = [tr("as it is"), tr("wrong labels"), tr("few rows")], tr("Test accuracy"), SHARE
    else:
        heights = [_table_size(state, job), *(m[name] for name in MEASURES[2:] if name in m)]
        names, title, y = [tr("training rows"), tr("model"), tr("one answer")], tr("Size, in numbers"), LINEAR
    colours = np.array([Role.NONE] * (len(heights) - 1) + [Role.ACCENT])
    chart = bars(names[: len(heights)], np.array(heights, float), colours, y, title)
    if job.tabular:
        return {PLANE: Rows(job, step.view.port(PLANE), used).plot(), "splits": chart, "scores": NO_PLOT}
    labels = job.y if state.labels is None else state.labels
    marks = [*(state.model.regions(job) if state.model else []), job.cloud(labels, job.test.y, ~used)]
    marks.append(Points(key="wrong", xy=job.xy[labels != job.y][:2000], shape="ring", size=22, colour=Role.WARNING))
    legend = [Key(tr("wrong label"), Role.WARNING, "ring")] * (state.labels is not None)
    return {PLANE: job.plane(marks, [*class_keys(job.data), *legend]), "splits": chart, "scores": NO_PLOT}


def _table_size(state: State, job: Job) -> int:
    return len(state.split.train) * (job.X.shape[1] + 1)


def table(step: Step[State]) -> Table:
    m = step.measures
    by = (tr("wrong labels"), tr("few rows"), tr("numbers stored"), tr("numbers read"))
    rows = [Row([tr("Accuracy"), tr("as it is"), percent(m["accuracy"])])]
    for (phase, (title, _)), how, name in zip(PHASES.items(), by, MEASURES, strict=True):
        if name in m:
            value = (percent if name in MEASURES[:2] else number)(m[name])
            rows.append(Row([title, how, value], chosen=phase == step.state.phase))
    return Table(tr("Criteria"), ["", tr("Measured by"), ""], rows)


def tell_stress(step: Step[State]) -> Telling:
    state, m = step.state, step.measures
    scores, found = state.stressed[-1], m[MEASURES[len(state.stressed) - 1]]
    if state.phase is Phase.ROBUST:
        caption = tr(
            "Real data has mistakes. Each split is trained again with {share} of its labels made wrong, and the test "
            "accuracy goes from {old} to {new}."
        ).with_values(share=percent(WRONG))
    else:
        caption = tr(
            "A new task often comes with few examples. Each split is trained again on {share} of its rows, and the "
            "test accuracy goes from {old} to {new}."
        ).with_values(share=percent(FEW))
    bar = Tie("bars", len(state.stressed))
    mean = total(map(in_percent, scores), 3) / len(scores)
    work = [Work(r"\bar A^\prime", mean, found, tie=bar)]
    caption = caption.with_values(old=percent(m["accuracy"]), new=percent(found))
    return Telling(PHASES[state.phase][0], caption, [r"\bar A^\prime=\frac{1}{k}\sum_iA_i^\prime"], work, table(step))


def tell_size(step: Step[State], job: Job) -> Telling:
    state, m = step.state, step.measures
    stored, size = term(m["numbers_stored"], tie=Tie("bars", 1)), _table_size(state, job)
    if state.phase is Phase.SIMPLE:
        caption = tr(
            "Of two models as accurate, prefer the smaller. The last one takes {stored} numbers to write down, where "
            "its training rows take {size}.",
            stored=int(stored.value),
            size=size,
        )
        symbols, whole = r"c=\frac{s}{n\,(d+1)}", term(len(state.split.train)) * (term(job.X.shape[1]) + 1)
        work = Work("c", stored / whole, stored.value / size)
    else:
        caption = tr(
            "Someone who must explain an answer has to follow it. On average that means reading {read} of the model's "
            "{stored} numbers.",
            read=m["numbers_read"],
            stored=int(stored.value),
        )
        symbols = r"q=r/s"
        work = Work("q", term(m["numbers_read"], tie=Tie("bars", 2)) / stored, m["numbers_read"] / stored.value)
    return Telling(PHASES[state.phase][0], caption, [symbols], [work], table(step))
