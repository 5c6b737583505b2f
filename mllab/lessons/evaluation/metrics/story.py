"""What the metrics lesson says at each step."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mllab.arrays import Bools, Floats, Ints
from mllab.lessonkit.lesson import Step
from mllab.lessons.evaluation.metrics.algorithm import Confusion, Sweep
from mllab.scene.frame import Explanation, Row, Table
from mllab.text import Words, join, number, percent, tex, tr

RATES = r"P=\frac{TP}{TP+FP},\quad R=\frac{TP}{TP+FN}"


@dataclass(frozen=True)
class State:
    phase: str  # score, sweep, choose or average
    threshold: float


@dataclass(frozen=True, eq=False)
class Scored:
    positive: int
    scores: Floats
    actual: Bools
    sweep: Sweep
    y: Ints
    predicted: Ints  # the likeliest class

    def confusion(self, threshold: float) -> Confusion:
        return Confusion.of(self.scores >= threshold, self.actual)

    def by_class(self) -> dict[int, Confusion]:
        return {c: Confusion.of(self.predicted == c, self.y == c) for c in np.union1d(self.y, self.predicted).tolist()}


def _share(value: float) -> Words:
    return tr("undefined") if np.isnan(value) else percent(value)


def explain(step: Step[State], scored: Scored, names: Sequence[str], beta: float) -> Explanation:
    state = step.state
    if state.phase == "average":
        return _average(step, scored, names, beta)
    tp, fp, fn, tn = confusion = scored.confusion(state.threshold)
    if state.phase == "score":
        caption = tr(
            "The classifier gives each row a score for class {name}, the positive class. There are {p} positives and "
            "{n} negatives.",
            name=names[scored.positive],
            p=tp + fn,
            n=fp + tn,
        )
        return Explanation(tr("Scores"), caption, 1, [RATES], [rf"TP+FN={tp + fn},\quad FP+TN={fp + tn}"])
    rates = confusion.rates(beta)
    worked: dict[str, tuple[Words, str]] = {
        "accuracy": (tr("Accuracy"), f"{tp + tn}/{sum(confusion)}"),
        "precision": (tr("Precision"), f"{tp}/{tp + fp}"),
        "recall": (tr("Recall"), f"{tp}/{tp + fn}"),
        "specificity": (tr("Specificity"), f"{tn}/{tn + fp}"),
        "fpr": (tr("FPR = 1 − specificity"), f"{fp}/{tn + fp}"),
        "f": (f"F (β = {number(beta)})", ""),
    }
    table = Table(
        tr("At this threshold"),
        ["", tr("Count"), tr("Rate")],
        [Row([*cells, _share(rates[name])]) for name, cells in worked.items()],
    )
    heading = tr("Threshold {t}", t=state.threshold)
    found = tr("It finds {tp} of the {p} positives, at the price of {fp} false alarms.", tp=tp, p=tp + fn, fp=fp)
    if state.phase == "sweep":
        caption = join(tr("Every row with at least this score is called positive."), found)
        return Explanation(
            heading, caption, 3, [RATES], [rf"P=\frac{{{tp}}}{{{tp}+{fp}}},\quad R=\frac{{{tp}}}{{{tp}+{fn}}}"], table
        )
    area = tr(
        "Whatever the threshold, a random positive outscores a random negative with chance {auc}: the area under ROC.",
        auc=scored.sweep.auc,
    )
    p, r, square = tex(np.nan_to_num(rates["precision"])), tex(rates["recall"]), tex(beta**2)
    filled = (
        rf"\frac{{(1+{square})\times {p}\times {r}}}{{{square}\times {p}+{r}}}={tex(rates['f'])}"
        if tp
        else r"F_\beta=0"
    )
    return Explanation(heading, join(found, area), 4, [r"F_\beta=\frac{(1+\beta^2)PR}{\beta^2P+R}"], [filled], table)


def _average(step: Step[State], scored: Scored, names: Sequence[str], beta: float) -> Explanation:
    m, each, kinds = step.measures, scored.by_class(), ("precision", "recall", "f")
    caption = tr(
        "Now each row takes its likeliest class, and each class is the positive in turn. Macro recall, {macro}, "
        "counts every class alike; "
        "micro recall, {micro}, counts every row alike.",
        macro=percent(m["macro_recall"]),
        micro=percent(m["micro_recall"]),
    )
    rows = [
        Row([title, *(percent(m[f"{kind}_{name}"]) for name in kinds)], chosen=True)
        for kind, title in (("macro", tr("macro")), ("micro", tr("micro")))
    ]
    rows += [
        Row([names[c], *(_share(confusion.rates(beta)[name]) for name in kinds)], c) for c, confusion in each.items()
    ]
    right = sum(confusion.tp for confusion in each.values())
    filled = (
        rf"\frac{{{tex(m['macro_recall'] * len(each))}}}{{{len(each)}}}="
        rf"{tex(m['macro_recall'])},\quad\frac{{{right}}}{{{len(scored.y)}}}={tex(m['micro_recall'])}"
    )
    symbols = r"\frac{1}{K}\sum_cR_c,\quad\frac{\Sigma_c\,TP_c}{\Sigma_c(TP_c+FN_c)}"
    return Explanation(
        tr("Macro and micro averages"),
        caption,
        5,
        [symbols],
        [filled],
        Table(tr("By class"), ["", tr("Precision"), tr("Recall"), "F"], rows),
    )
