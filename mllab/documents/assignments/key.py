"""The lecturer's key: all that marking needs, so that no problem is ever made a second time."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import msgspec

from mllab.documents.assignments.stored import DAMAGED, Said, listing
from mllab.documents.saved import KEY, SUFFIX, damage_named, format_of, read
from mllab.text import tr

VERSION, MAX_BYTES = 1, 200 * 2**20
ENDING = f".key{SUFFIX}"


class Wanted(msgspec.Struct, frozen=True, omit_defaults=True):
    """In one blank. Either value is accepted."""

    value: float
    by_hand: float
    digits: Annotated[int, msgspec.Meta(ge=1, le=17)]
    percent: bool = False
    slips: tuple[tuple[float, Said], ...] = ()  # wrong answers that common mistakes lead to


class Solved(msgspec.Struct, frozen=True, omit_defaults=True):
    check: str  # of the problem in the student's file
    step: Annotated[int, msgspec.Meta(ge=0)]  # among the key's steps
    prompt: Said
    answer: Said
    working: Said
    options: tuple[Said, ...] = ()
    right: tuple[int, ...] = ()
    blanks: tuple[Wanted, ...] = ()


class Step(msgspec.Struct, frozen=True):
    """A kind of step of an algorithm, which problems ask about."""

    lesson: str
    phase: str
    lesson_title: Said
    title: Said


class Entry(msgspec.Struct, frozen=True):
    student: str
    name: str
    details: tuple[str, ...]
    file: str
    problems: tuple[Solved, ...]


class Key(msgspec.Struct, frozen=True):
    assignment: str
    title: str
    columns: tuple[str, ...]  # of the students' details
    steps: tuple[Step, ...]
    students: Annotated[tuple[Entry, ...], msgspec.Meta(min_length=1)]


def beside(folder: Path) -> Path:
    """Where a folder's key is put."""
    whole = folder if folder.name not in ("", "..") else folder.resolve()
    return whole.parent / (whole.name + ENDING)


def lines(key: Key) -> Iterator[bytes]:
    return listing(KEY, VERSION, key)


def load(path: Path) -> Key:
    raw = read(path, MAX_BYTES)
    with damage_named(path.name, DAMAGED):
        format_of(raw, path.name, {KEY: VERSION}, tr("“{name}” is not an assignment's key."))
        key = msgspec.json.decode(raw, type=Key)
        shapes = {(len(entry.problems), len(entry.details)) for entry in key.students}
        if shapes != {(len(key.students[0].problems) or 1, len(key.columns))}:
            raise ValueError("the students differ in their number of problems or details")
        if any(solved.step >= len(key.steps) for entry in key.students for solved in entry.problems):
            raise ValueError("a problem names a step that is not there")
    return key
