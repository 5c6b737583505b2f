"""How a step looks while its question is open, and once it is answered."""

from dataclasses import replace

from mllab.scene.frame import Explanation, Frame, Question
from mllab.text import tr


def posed(frame: Frame, question: Question) -> Frame:
    """The step while its question is open: nothing that it computed is left in it."""
    caption = tr("Answer the question above the picture, or skip it. The worked step follows.")
    told = Explanation(tr("Your turn"), caption, frame.explanation.line, frame.explanation.symbols)
    return Frame(
        frame.step, question.marked(question.plots), told, notes=frame.notes, question=question, phase=frame.phase
    )


def worked(frame: Frame, question: Question) -> Frame:
    return replace(frame, plots=question.marked(frame.plots), question=None)
