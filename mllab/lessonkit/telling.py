"""What a lesson says about a step, and the pseudocode that it points at by name."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from typing import Self

from mllab.scene.formula import Work
from mllab.scene.frame import Table
from mllab.text import Text, Words, number, tex


class Pseudocode(Enum):
    """Its members are the lines, in order: `ASSIGN = 1, tr("give each point …")`, with the indentation first."""

    number: int  # from 1
    line: tuple[int, Text]

    def __new__(cls, indent: int, text: Text) -> Self:
        member = object.__new__(cls)
        member._value_ = member.number = len(cls.__members__) + 1
        member.line = (indent, text)
        return member

    @classmethod
    def lines(cls) -> tuple[tuple[int, Text], ...]:
        return tuple(member.line for member in cls)


Phases = Mapping[str, tuple[Words, Pseudocode]]  # each phase's short title for the timeline, and its line


@dataclass(frozen=True)
class Telling:
    heading: Words
    caption: Words
    symbols: Sequence[str]  # the formula, in LaTeX, with nothing of this step in it
    work: Sequence[Work | str] = ()  # this step's arithmetic. A line of LaTeX may state values, but works nothing out
    table: Table | None = None
    line: Pseudocode | None = None  # in place of the phase's


def compared(work: Work, sign: str, bound: float) -> Work:
    """With the digits that tell its result from the bound: never 0.52 > 0.52."""
    digits = next((d for d in range(3, 10) if number(work.equals, d) != number(bound, d)), 3)
    return replace(work, tail=f"{sign} {tex(bound, digits)}", digits=digits)
