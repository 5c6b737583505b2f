"""What the metrics lesson asks: one rate at some of the thresholds."""

import numpy as np

from mllab.lessonkit.asking import MOST_POINTS, shown
from mllab.lessonkit.lesson import Step
from mllab.lessons.evaluation.metrics.algorithm import Phase, State
from mllab.lessons.evaluation.metrics.story import Story
from mllab.scene.frame import Plot, Question
from mllab.scene.question import blank
from mllab.text import Words, join, number, tr

EVERY = 3  # steps
RATES = {
    "recall": tr("What is the recall?"),
    "precision": tr("What is the precision?"),
    "accuracy": tr("What is the accuracy?"),
    "specificity": tr("What is the specificity?"),
    "fpr": tr("What is the false positive rate?"),
}


def ask(step: Step[State], story: Story, plots: dict[str, Plot]) -> Question | None:
    state, beta = step.state, story.beta
    if state.phase is not Phase.CHOOSE and (state.phase is not Phase.SWEEP or step.index % EVERY):
        return None
    rate = "f" if state.phase is Phase.CHOOSE else list(RATES)[(step.index // EVERY - 1) % len(RATES)]
    tp, fp, fn, tn = confusion = state.confusion
    value, square = confusion.rates(beta)[rate], float(shown(beta)) ** 2
    if np.isnan(value):
        return None
    above, below = {
        "precision": (tp, tp + fp),
        "recall": (tp, tp + fn),
        "accuracy": (tp + tn, tp + fp + fn + tn),
        "specificity": (tn, tn + fp),
        "fpr": (fp, tn + fp),
        "f": ((1 + square) * tp, (1 + square) * tp + square * fn + fp),
    }[rate]
    wanted = RATES.get(rate) or tr(
        "What is F = (1 + β²) P R / (β² P + R), from precision P and recall R, with β = {beta}?", beta=beta
    )
    counts = tr("TP = {tp}, FP = {fp}, FN = {fn} and TN = {tn}.", **confusion._asdict())
    working, facts = f"{number(above)}/{number(below)}", _scores(story, state.threshold)
    if facts:  # few enough for the student to count
        rule = tr("A row is called positive when its score is at least {t}.", t=state.threshold)
        prompt, plots = join(rule, wanted), {key: plot for key, plot in plots.items() if key != "confusion"}
    else:
        prompt = join(tr("At threshold {t}:", t=state.threshold), counts, wanted)
    return Question(prompt, join(counts, working), plots, blanks=[blank(tr("Rate"), value, above / below)], facts=facts)


def _scores(story: Story, threshold: float) -> list[list[Words]]:
    scores = story.scores
    if len(scores) > MOST_POINTS or ((shown(scores) >= shown(threshold)) != (scores >= threshold)).any():
        return []
    return [
        [tr("Truly"), *("+" if actual else "−" for actual in story.actual)],
        [tr("Score"), *map(number, scores)],
    ]
