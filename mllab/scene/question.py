"""The parts of a question, and how a step looks while its question is open, and once it is answered."""

from dataclasses import replace

import numpy as np

from mllab.arrays import Floats
from mllab.scene.frame import Blank, Explanation, Frame, Place, Plot, Question
from mllab.text import Text, Words, join, tr
from mllab.text.messages import Joined

REACH = 0.045  # of a picture's span: how near a click must come to a place


def blank(name: Words, value: float, by_hand: float, old: float | None = None) -> Blank:
    """An update asks for enough digits that the `old` value will not do."""
    size, change = abs(by_hand), 0 if old is None else abs(by_hand - old)
    digits = int(np.clip(np.ceil(np.log10(size / change)) + 1, 2, 12)) if size and change > 1e-12 * size else 2
    return Blank(name, float(value), float(by_hand), digits)


def lines(*parts: Words) -> Text:
    return join(Joined(tuple(filter(None, parts)), ("\n", "\n")))


def place_in(plot: Plot, xy: Floats, start: Floats | None = None) -> Place:
    return Place(xy, REACH * np.array([plot.bounds.width, plot.bounds.height]), start)


def posed(frame: Frame, question: Question) -> Frame:
    """The step while its question is open: nothing that it computed is left in it."""
    caption = tr("Answer the question above the picture, or skip it. The worked step follows.")
    told = Explanation(tr("Your turn"), caption, frame.explanation.line, frame.explanation.symbols, question.filled)
    return Frame(
        frame.step, question.marked(question.plots), told, notes=frame.notes, question=question, phase=frame.phase
    )


def worked(frame: Frame, question: Question) -> Frame:
    return replace(frame, plots=question.marked(frame.plots), question=None)
