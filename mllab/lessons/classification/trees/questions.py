"""What a tree asks: the root's impurity, and the best test at each node."""

from typing import Protocol

import numpy as np

from mllab.lessonkit.asking import highest, pairs
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Step
from mllab.lessons.classification.trees.picture import Picture
from mllab.lessons.classification.trees.wording import Wording, count
from mllab.maths.impurity import IMPURITIES
from mllab.maths.trees.growth import Candidate, Growth, Phase, Sample
from mllab.maths.trees.nodes import Node
from mllab.maths.trees.tests import primary
from mllab.scene.frame import PLANE, Option, Plot, Question
from mllab.scene.question import blank
from mllab.text import Words, join, listed, tr

MOST_TESTS, MOST_COUNTS = 4, 18  # and counts in one test's branches
IMPURITY = {
    "entropy": tr("entropy, −Σ p log₂ p"),
    "gini": tr("Gini impurity, 1 − Σ p²"),
    "error": tr("error rate, 1 − max p"),
}


class Grower(Protocol):
    """What the questions need to know of a tree's lesson."""

    job: Job
    sample: Sample
    words: Wording
    criterion: str
    two_way: bool
    picture: type[Picture]

    def choosing(self, state: Growth, candidates: list[Candidate]) -> Words: ...

    def holds(self, node: Node) -> Words: ...


def ask(lesson: Grower, step: Step[Growth]) -> Question | None:
    state = step.state
    if state.phase not in (Phase.START, Phase.SEARCH) or not lesson.sample.classes:
        return None
    picture = lesson.picture(lesson.job, state.tree, step.view, state.path)
    plots = {PLANE: picture.plane(), "tree": picture.diagram.plot()}
    return (_impurity if state.phase is Phase.START else _best_test)(lesson, state, plots)


def _impurity(lesson: Grower, state: Growth, plots: dict[str, Plot]) -> Question | None:
    counts = state.tree.counts
    if np.count_nonzero(counts) > 4:
        return None
    value = float(IMPURITIES[lesson.criterion](counts))
    prompt = join(
        lesson.holds(state.tree),
        tr("What is its {impurity}, where p is a class's share?", impurity=IMPURITY[lesson.criterion]),
    )
    shares = listed(f"{count(c)}/{count(counts.sum())}" for c in counts if c)
    working = tr("The shares are {shares}.", shares=shares)
    return Question(prompt, working, plots, blanks=[blank(tr("Impurity"), value, value)])


def _best_test(lesson: Grower, state: Growth, plots: dict[str, Plot]) -> Question | None:
    words, node, everyone = lesson.words, state.tree.at(state.path), state.decision.candidates
    assert state.decision.test
    chosen, present = primary(state.decision.test), np.flatnonzero(node.counts > 0)
    tables = {c.test: lesson.sample.counts(state.cases, c.test)[:, present] for c in everyone}
    few = [c for c in everyone if tables[c.test].size <= MOST_COUNTS]
    best = sorted(few, key=lambda c: (c.test != chosen, -c.gain))[:MOST_TESTS]
    if len(best) < 2 or best[0].test != chosen:
        return None
    listing = [c for c in few if c in best]  # in the columns' order, which gives nothing away
    names = [words.offered(c.test, lesson.two_way) for c in listing]
    classes = listed(lesson.job.quoted_class(c) for c in present)
    facts: list[list[Words]] = [[tr("Test"), tr("Rows in each branch ({classes})", classes=classes)]]
    for name, c in zip(names, listing, strict=True):
        branches = (
            f"{words.outcome(c.test, b)}: ({', '.join(map(count, row))})"
            for b, row in enumerate(tables[c.test])
            if row.any()
        )
        facts.append([name, "     ".join(branches)])
    gaps = any(node.weight - tables[c.test].sum() > 0.005 for c in listing)
    prompt = join(
        tr("Which test is best at {place}?", place=words.place(state.tree, state.path)),
        tr(
            "Gain is the fall in {impurity}, with the branches weighted by size.",
            impurity=IMPURITY[lesson.criterion],
        ),
        tr(
            "Work it out on the rows listed, and scale it by their share of the node's {n}.",
            n=count(node.weight),
        )
        if gaps
        else None,
        lesson.choosing(state, listing),
    )
    right = highest(np.array([c.score if c.eligible else -1 for c in listing]))
    working = [tr("The gains are {list}.", list=pairs(names, [round(c.gain, 12) for c in listing]))]
    if any(c.score != c.gain for c in listing):
        working.append(tr("The ratios are {list}.", list=pairs(names, [round(c.score, 12) for c in listing])))
    options = [Option(name, bool(ok) or c.test == chosen) for name, ok, c in zip(names, right, listing, strict=True)]
    return Question(prompt, join(*working), plots, options, facts=facts, same_work=True)
