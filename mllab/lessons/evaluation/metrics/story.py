"""What the metrics lesson says at each step. It counts the rows afresh, as a student would."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import assert_never

import numpy as np

from mllab.arrays import Bools, Floats, Ints
from mllab.lessonkit.lesson import Step
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessons.evaluation.metrics.about import Code
from mllab.lessons.evaluation.metrics.algorithm import Confusion, Phase, State, by_class
from mllab.scene.formula import Expression, Work, in_percent, percentage, term, total
from mllab.scene.frame import Row, Table
from mllab.scene.ties import Tie
from mllab.text import Words, join, number, percent, quoted, tr, trn

PHASES: Phases = {
    Phase.SCORE: (tr("Scores"), Code.SCORE),
    Phase.SWEEP: (tr("Lower the threshold"), Code.COUNT),
    Phase.CHOOSE: (tr("Choose a threshold"), Code.CHOOSE),
    Phase.AVERAGE: (tr("Macro and micro averages"), Code.AVERAGE),
}


def _share(value: float) -> Words:
    return tr("undefined") if np.isnan(value) else percent(value)


@dataclass(frozen=True, eq=False)
class Story:
    names: Sequence[str]
    beta: float
    positive: int
    scores: Floats
    y: Ints
    predicted: Ints  # the likeliest class
    given: bool = False  # the scores are a column of the table

    @cached_property
    def actual(self) -> Bools:
        return self.y == self.positive

    @cached_property
    def each(self) -> dict[int, Confusion]:
        return by_class(self.predicted, self.y)

    def tell(self, step: Step[State]) -> Telling:
        match step.state.phase:
            case Phase.SCORE:
                return self._score(step)
            case Phase.SWEEP:
                return self._sweep(step)
            case Phase.CHOOSE:
                return self._choose(step)
            case Phase.AVERAGE:
                return self._average(step)
            case _:
                assert_never(step.state.phase)

    def _cells(self, state: State) -> list[Expression]:
        """TP, FP, FN and TN, each tied to its cell of the matrix."""
        counts, cells = Confusion.of(self.scores >= state.threshold, self.actual), ((1, 1), (2, 1), (1, 2), (2, 2))
        return [term(count, tie=Tie("counts", cell)) for count, cell in zip(counts, cells, strict=True)]

    def _score(self, step: Step[State]) -> Telling:
        (tp, _, _, tn), accuracy = self._cells(step.state), step.measures["accuracy"]
        scored = tr(
            "The classifier gives each row a score for class {name}, the positive class. There are {p} positives "
            "and {n} negatives."
        )
        if self.given:
            scored = tr(
                "Each row has a score for class {name}, the positive class. There are {p} positives and {n} negatives."
            )
        caption = join(
            scored.with_values(name=quoted(self.names[self.positive]), p=self.actual.sum(), n=(~self.actual).sum()),
            tr("Calling none of them positive already has an accuracy of {share}.", share=percent(accuracy)),
        )
        work = Work("A", percentage(tp + tn, len(self.y)), accuracy)
        return Telling(tr("Scores"), caption, [r"A=\frac{TP+TN}{n}"], [work])

    def _at_threshold(self, state: State, caption: Words, symbols: list[str], work: list[Work]) -> Telling:
        (tp, fp, fn, tn), rates = state.confusion, state.confusion.rates(self.beta)
        counted: dict[str, tuple[Words, str]] = {
            "accuracy": (tr("Accuracy"), f"{tp + tn}/{len(self.y)}"),
            "precision": (tr("Precision"), f"{tp}/{tp + fp}"),
            "recall": (tr("Recall = sensitivity"), f"{tp}/{tp + fn}"),
            "specificity": (tr("Specificity"), f"{tn}/{tn + fp}"),
            "fpr": (tr("FPR = 1 − specificity"), f"{fp}/{tn + fp}"),
            "f": (f"F (β = {number(self.beta)})", ""),
        }
        rows = [Row([*cells, _share(rates[name])]) for name, cells in counted.items()]
        found = tr("It finds {tp} of the {p} positives, at the price of {fp} false alarms.", tp=tp, p=tp + fn, fp=fp)
        table = Table(tr("At this threshold"), ["", tr("Count"), tr("Rate")], rows)
        return Telling(tr("Threshold {t}", t=state.threshold), join(found, caption), symbols, work, table)

    def _sweep(self, step: Step[State]) -> Telling:
        (tp, fp, fn, tn), m, level = self._cells(step.state), step.measures, self.scores == step.state.threshold
        mixed = self.actual[level].any() and not self.actual[level].all()
        caption = join(
            tr("Every row with at least this score is called positive."),
            tr("Positives and negatives tie at this score, so ROC takes a slanting step.") if mixed else None,
        )
        work = [
            Work("P", percentage(tp, tp + fp), m["precision"], tie=Tie("now", panel="pr")),
            Work("R", percentage(tp, tp + fn), m["recall"], tie=Tie("now", panel="roc")),
            Work(r"\text{FPR}", percentage(fp, fp + tn), m["fpr"], tie=Tie("now", panel="roc")),
        ]
        symbols = [r"P=\frac{TP}{TP+FP},\quad R=\frac{TP}{TP+FN}", r"\text{FPR}=FP/(FP+TN)"]
        return self._at_threshold(step.state, caption, symbols, work)

    def _choose(self, step: Step[State]) -> Telling:
        m, up, down = step.measures, self.scores[self.actual], np.sort(self.scores[~self.actual])
        wins, at_least = (int(np.searchsorted(down, up, side).sum()) for side in ("left", "right"))
        ties = at_least - wins
        caption = join(
            tr(
                "AUC, the area under ROC, is the share of positive–negative pairs that the positive wins: W = {n}.",
                n=wins,
            ),
            trn("T = {n} pair is tied, and counts as half.", "T = {n} pairs are tied, and count as half.", ties)
            if ties
            else None,
        )
        pairs = term(len(up), tie=Tie("positives")) * term(len(down), tie=Tie("others"))
        area = (wins + term(ties) / 2 if ties else term(wins)) / pairs
        f, square = term(0), term(self.beta) ** 2
        if m["tp"]:
            p, r = in_percent(m["precision"]), in_percent(m["recall"])
            f = 2 * p * r / (p + r) if self.beta == 1 else (1 + square) * p * r / (square * p + r)
        work = [Work(r"F_\beta", f, m["f"]), Work(r"\text{AUC}", area, m["auc"], tie=Tie("curve", panel="roc"))]
        symbols = r"F_\beta=\frac{(1+\beta^2)PR}{\beta^2P+R},\ \ \text{AUC}=\frac{W" + "+T/2" * bool(ties) + "}{n_+n_-}"
        return self._at_threshold(step.state, caption, [symbols], work)

    def _average(self, step: Step[State]) -> Telling:
        m, kinds = step.measures, ("precision", "recall", "f")
        caption = tr(
            "Now each row takes its likeliest class, and each class is the positive in turn. Macro recall, {macro}, "
            "counts every class alike; micro recall, {micro}, counts every row alike.",
            macro=percent(m["macro_recall"]),
            micro=percent(m["micro_recall"]),
        )
        rates = {c: confusion.rates(self.beta) for c, confusion in self.each.items()}
        rows = [
            Row([title, *(percent(m[f"{kind}_{name}"]) for name in kinds)], chosen=True)
            for kind, title in (("macro", tr("macro")), ("micro", tr("micro")))
        ]
        rows += [Row([self.names[c], *(_share(own[name]) for name in kinds)], c) for c, own in rates.items()]
        if np.isnan([[own[name] for name in kinds] for own in rates.values()]).any():
            caption = join(caption, tr("An undefined rate counts as 0."))
        recalls = [
            in_percent(np.nan_to_num(own["recall"]), Tie("counts", (i, None)))
            for i, own in enumerate(rates.values(), 1)
        ]
        hits = [term(own.tp, tie=Tie("counts", (i, i))) for i, own in enumerate(self.each.values(), 1)]
        work = [
            Work(r"\bar R", total(recalls, 3) / len(rates), m["macro_recall"]),
            Work(r"R_\Sigma", percentage(total(hits, 3), len(self.y)), m["micro_recall"]),
        ]
        symbols = r"\bar R=\frac{\Sigma_cR_c}{K},\quad R_\Sigma=\frac{\Sigma_c\,TP_c}{n}"
        table = Table(tr("By class"), ["", tr("Precision"), tr("Recall"), "F"], rows)
        return Telling(tr("Macro and micro averages"), caption, [symbols], work, table)
