"""A run's steps as a timeline sees them: their phases and rounds, what was skipped, and how several runs line up."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from mllab.lessonkit.pacing import Stretch
from mllab.maths.history import Round
from mllab.text import Words

MOST_OPENED = 200  # steps at one go. A longer stretch is opened evenly, and what is left can be opened in turn


class Stop(NamedTuple):
    phase: str
    title: Words
    round: Round
    place: int  # among all that the algorithm yields
    changed: Words = ""  # what the user changed right after it


Outline = Sequence[Stop]


def round_starts(outline: Outline) -> list[int]:
    """The first step of each outermost round. Outside any loop, each phase counts as one."""
    keys = [stop.round[:1] or stop.phase for stop in outline]
    return [step for step, key in enumerate(keys) if not step or key != keys[step - 1]]


def skipped_before(outline: Outline, step: int) -> int:
    if not 0 <= step < len(outline):
        return 0
    return outline[step].place - (outline[step - 1].place if step else -1) - 1


def stretch_before(outline: Outline, step: int) -> Stretch:
    skipped, stop = skipped_before(outline, step), outline[step].place
    return Stretch(stop - skipped, stop, -(-skipped // MOST_OPENED))


def lined_up(outlines: Sequence[Outline]) -> list[tuple[int, ...]]:
    """A joint timeline: each run's step at each moment. One that has finished a round waits for the others."""
    rounds = [_by_round(outline) for outline in outlines]
    now, moments = [0] * len(outlines), []
    for key in sorted({key for own in rounds for key in own}):
        for i in range(max(len(own[key]) for own in rounds)):
            now = [own[key][i] if i < len(own[key]) else step for own, step in zip(rounds, now, strict=True)]
            moments.append(tuple(now))
    return moments


def _by_round(outline: Outline) -> defaultdict[tuple[int, int, bool], list[int]]:
    """The keys sort in time: which loop, which round of it, and whether the step comes after that round."""
    steps, loop, number = defaultdict(list), 0, 0
    for step, stop in enumerate(outline):
        key = (loop, number, True)
        if stop.round:
            again = stop.round[0] < number or (stop.round[0] == number and key in steps)
            loop, number = loop + again, stop.round[0]
            key = (loop, number, False)
        steps[key].append(step)
    return steps


def joint_outline(outlines: Sequence[Outline], moments: Sequence[tuple[int, ...]]) -> list[Stop]:
    """At each moment, the step of a run that has just moved."""
    stops: list[Stop] = []
    for before, now in zip([(-1,) * len(outlines), *moments], moments, strict=False):
        moved = (own[step] for own, was, step in zip(outlines, before, now, strict=True) if own and step != was)
        stops.append(next(moved, None) or stops[-1])
    return stops
