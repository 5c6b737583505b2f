"""What a student is asked before a step is shown. Its text and picture hold all that the answer needs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from mllab.arrays import Floats
from mllab.scene.frame import PLANE, Explanation, Frame, Plot, Pointer
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Labels, Mark, Role
from mllab.text import Words, listed, number, say, tr
from mllab.text.messages import Joined

Facts = Sequence[Sequence[Words]]  # rows of cells, whose first row and column are headings


@dataclass(frozen=True, eq=False)
class Option:
    text: Words
    right: bool  # several are, in a tie
    places: Floats | None = None  # a click on the plane near any of them picks it


@dataclass(frozen=True)
class Blank:
    """A number to type. Both of its values are accepted."""

    name: Words
    value: float  # the algorithm's
    by_hand: float  # from the rounded numbers in the question
    digits: int = 2  # the fewest significant digits that it may be rounded to

    @property
    def solved(self) -> Words:
        return Joined((self.name, number(self.by_hand, self.digits + 1)), (" = ", " = "))


@dataclass(frozen=True, eq=False)
class Question:
    """It has either options or blanks."""

    prompt: Words
    working: Words  # how the answer is reached
    plots: Mapping[str, Plot]  # shown in place of the step's own; the other panels are put away
    options: Sequence[Option] = ()
    blanks: Sequence[Blank] = ()
    facts: Facts = ()
    marks: Sequence[Mark] = ()  # on the plane, and still there in the worked step

    @property
    def answer(self) -> Words:
        right = tuple(option.text for option in self.options if option.right)
        return Joined(right, (" or ", " 或 ")) if right else listed(blank.solved for blank in self.blanks)

    @property
    def precision(self) -> Words:
        digits = max(blank.digits for blank in self.blanks)
        return tr("If you round, keep {n} significant digits or more.", n=digits)

    @property
    def wording(self) -> str:
        """What tells it from another question."""
        return say(listed([self.prompt, self.working, *(cell for row in self.facts for cell in row)]))

    def option_at(self, pointer: Pointer) -> int | None:
        placed = [(i, xy) for i, o in enumerate(self.options) if o.places is not None for xy in o.places]
        if pointer.panel != PLANE or not placed:
            return None
        nearest = pointer.nearest(np.array([xy for _, xy in placed]))
        return None if nearest is None else placed[nearest][0]

    def marked(self, plots: Mapping[str, Plot]) -> dict[str, Plot]:
        return {k: replace(p, marks=[*p.marks, *self.marks]) if k == PLANE else p for k, p in plots.items()}


def cover(words: Words) -> Plot:
    note = Labels(key="cover", xy=np.zeros((1, 2)), text=[words], colour=Role.MUTED, motion="cut")
    return Plot([note], Bounds(-1, 1, -1, 1), drawable=False)


def posed(frame: Frame, question: Question) -> Frame:
    """The step while its question is open: nothing that it computed is left in it."""
    caption = tr("Answer the question above the picture, or skip it. The worked step follows.")
    told = Explanation(tr("Your turn"), caption, frame.explanation.line, frame.explanation.symbols)
    return Frame(frame.step, question.marked(question.plots), told, notes=frame.notes, question=question)


def worked(frame: Frame, question: Question) -> Frame:
    return replace(frame, plots=question.marked(frame.plots), question=None)
