"""What a student answered, how it is marked, and what is said of it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mllab.arrays import Floats
from mllab.runs.marking import accepts, slip
from mllab.scene.frame import Question
from mllab.scene.question import lines
from mllab.text import Words, join, listed, tr, vector


@dataclass(frozen=True, eq=False)
class Reply:
    verdict: str  # right, wrong or skipped
    said: Words = ""
    remark: Words = ""  # the slip that it shows, or the tie that it is in
    chosen: frozenset[int] = frozenset()
    xy: Floats | None = None


SKIPPED = Reply("skipped")


def by_choosing(question: Question, chosen: frozenset[int]) -> Reply:
    right = question.accepts(chosen)
    if right and question.sets and chosen != question.sets[0]:
        return Reply(
            "right",
            question.named(chosen),
            tr("That is a tie, and the run goes on with {answer}.", answer=question.named(question.sets[0])),
            chosen,
        )
    return Reply("right" if right else "wrong", question.named(chosen), chosen=chosen)


def by_typing(question: Question, typed: Sequence[str]) -> Reply:
    right = all(map(accepts, question.blanks, typed))
    slips = dict.fromkeys(map(slip, question.blanks, typed))
    return Reply(
        "right" if right else "wrong", listed(text.strip() for text in typed), join(*slips) if any(slips) else ""
    )


def by_placing(question: Question, xy: Floats) -> Reply:
    assert question.place
    said = vector(xy[np.isfinite(question.place.reach)], 2 + max(blank.digits - 1 for blank in question.blanks))
    return Reply("right" if question.place.holds(xy) else "wrong", said, xy=xy)


def feedback(question: Question, reply: Reply) -> Words:
    said = tr("You said {answer}.", answer=reply.said) if reply.said else None
    return lines(join(said, reply.remark, tr("Answer: {answer}.", answer=question.answer)), question.working)
