"""The parts of a question, and how a step looks while its question is open, and once it is answered."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mllab.arrays import Floats
from mllab.scene.frame import Blank, Explanation, Frame, Place, Plot, Question
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Mark, Points, Regions, Role, Segments, Shape
from mllab.text import Text, Words, join, tr
from mllab.text.messages import Joined

MOST_RINGS = 14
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


def posed(frame: Frame, question: Question, marks: Sequence[Mark] = (), verdict: Words = "") -> Frame:
    """The step while its question is open, or its answer is being corrected: nothing that it computed is left in it."""
    caption = tr("Answer the question above the picture, or skip it. The worked step follows.")
    caption = tr("The right move is ringed. The run goes on from it.") if verdict else caption
    told = Explanation(verdict or tr("Your turn"), caption, 0, filled=question.filled)
    if not question.sets:  # in a turn, "nothing changes" may be the answer, and the step's line would say so
        told = replace(told, line=frame.explanation.line, symbols=frame.explanation.symbols)
    plots = question.marked(question.plots, marks)
    return Frame(frame.step, plots, told, notes=frame.notes, question=question, phase=frame.phase)


def worked(frame: Frame, question: Question, marks: Sequence[Mark] = ()) -> Frame:
    return replace(frame, plots=question.marked(frame.plots, marks), question=None)


def attempt_marks(question: Question, chosen: frozenset[int], xy: Floats | None) -> list[Mark]:
    """What the student has clicked or is dragging."""
    marks = _on_options("chosen", question, chosen, Role.ACCENT)
    if xy is not None and question.place:
        if (start := question.place.start) is not None:
            marks.append(Segments(key="dragged", start=start[None], end=xy[None], width=2, dashed=True, motion="cut"))
        marks.append(Points(key="held", xy=xy[None], colour=Role.ACCENT, size=24, outlined=True, motion="cut"))
    return marks


def correction_marks(question: Question, chosen: frozenset[int], xy: Floats | None) -> list[Mark]:
    """The run's own move, and where the student's differs from it."""
    if place := question.place:
        marks: list[Mark] = [
            Points(key="right", xy=place.xy[None], shape="ring", size=34, colour=Role.ACCENT, motion="cut")
        ]
        if xy is not None and not place.holds(xy):
            marks.append(
                Segments(
                    key="off",
                    start=xy[None],
                    end=place.xy[None],
                    colour=Role.WARNING,
                    width=2.5,
                    arrow=True,
                    motion="cut",
                )
            )
            marks.append(
                Points(key="wrong move", xy=xy[None], shape="cross", size=22, colour=Role.WARNING, motion="cut")
            )
        return marks
    right = question.sets[0] if question.sets else frozenset()
    wrong = frozenset() if question.accepts(chosen) else chosen - right - question.either
    return _on_options("right", question, right, Role.ACCENT) + _on_options("wrong move", question, wrong, Role.WARNING)


def _on_options(key: str, question: Question, options: frozenset[int], colour: Role) -> list[Mark]:
    """Rings or crosses. An option with very many places is a line or a column, and gets a band."""
    places = [xy for i in sorted(options) if (xy := question.options[i].places) is not None and len(xy)]
    marks: list[Mark] = []
    if few := [xy for xy in places if len(xy) <= MOST_RINGS]:
        shape: Shape = "cross" if colour is Role.WARNING else "ring"
        marks.append(
            Points(
                key=key,
                xy=np.vstack(few),
                shape=shape,
                size=24 if shape == "cross" else 34,
                colour=colour,
                motion="cut",
            )
        )
    if many := [np.array([xy.min(axis=0), xy.max(axis=0)]) for xy in places if len(xy) > MOST_RINGS]:
        boxes = [Bounds(*ends[:, 0], *ends[:, 1]).corners() for ends in many]
        marks.append(Regions(key=f"{key} band", polygons=boxes, colour=colour, outline=5, motion="cut"))
    return marks
