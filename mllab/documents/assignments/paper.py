"""A student's file: the problems as they are shown, and what the student has answered."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any

import msgspec

from mllab.disk import writing
from mllab.documents.assignments.stored import DAMAGED, Said, listing
from mllab.documents.saved import PAPER, damage_named, format_of, read
from mllab.text import InputError, Words, tr

VERSION = 1
MOST_PROBLEMS, MOST_PARTS, LONGEST_ANSWER = 200, 60, 40  # in a file; options or blanks in a problem; characters
MAX_BYTES = 50 * 2**20

Typed = Annotated[str, msgspec.Meta(max_length=LONGEST_ANSWER)]
Answer = int | tuple[Typed, ...] | None  # an option from 0, or the text of each blank


class Choice(msgspec.Struct, frozen=True, omit_defaults=True):
    text: Said
    places: tuple[tuple[float, float], ...] = ()  # a click in the picture near one of them picks it


class Posed(msgspec.Struct, frozen=True, omit_defaults=True):
    """One problem. It has options or blanks."""

    title: Said  # the lesson's
    prompt: Said
    facts: Annotated[tuple[tuple[Said, ...], ...], msgspec.Meta(max_length=200)] = ()
    options: Annotated[tuple[Choice, ...], msgspec.Meta(max_length=MOST_PARTS)] = ()
    blanks: Annotated[tuple[Said, ...], msgspec.Meta(max_length=MOST_PARTS)] = ()
    hint: Said = ""
    formula: Annotated[tuple[Annotated[str, msgspec.Meta(max_length=2000)], ...], msgspec.Meta(max_length=20)] = ()
    picture: Any = None

    def takes(self, answer: Answer) -> bool:
        return fits(answer, len(self.options), len(self.blanks))


class Paper(msgspec.Struct, frozen=True):
    assignment: str  # these two tell whose file it is, whatever it is called
    student: str
    title: str
    name: str
    answers: tuple[Answer, ...]
    checks: tuple[str, ...]  # warn the student of damage; marking goes by the key's own
    problems: Annotated[tuple[msgspec.Raw, ...], msgspec.Meta(min_length=1, max_length=MOST_PROBLEMS)]

    def problem(self, index: int) -> Posed:
        try:
            if check(self.problems[index]) == self.checks[index]:
                return msgspec.json.decode(self.problems[index], type=Posed)
        except (msgspec.DecodeError, RecursionError):
            pass
        raise InputError(tr("Problem {n} is not as it was set. Ask for a fresh copy of this file.", n=index + 1))

    def answered(self, answers: Mapping[int, Answer]) -> "Paper":
        return msgspec.structs.replace(self, answers=tuple(answers.get(i, a) for i, a in enumerate(self.answers)))

    @property
    def progress(self) -> Words:
        return tr("Answered: {count} of {all}", count=sum(map(is_given, self.answers)), all=len(self.answers))


def is_given(answer: Answer) -> bool:
    return any(map(str.strip, answer)) if isinstance(answer, tuple) else answer is not None


def fits(answer: Answer, options: int, blanks: int) -> bool:
    return answer is None or (0 <= answer < options if isinstance(answer, int) else len(answer) == blanks)


def check(problem: msgspec.Raw) -> str:
    """The same however an editor has spaced or ordered the JSON, or written its whole numbers."""
    try:
        content = json.loads(bytes(problem), parse_int=float)
    except (ValueError, RecursionError):
        return ""
    return hashlib.sha256(json.dumps(content, sort_keys=True, separators=(",", ":")).encode()).hexdigest()[:24]


def lines(paper: Paper) -> Iterator[bytes]:
    """Whose it is comes first, so that a file which is cut short still says so."""
    return listing(PAPER, VERSION, paper)


def load(path: Path) -> Paper:
    raw = read(path, MAX_BYTES)
    with damage_named(path.name, DAMAGED):
        format_of(raw, path.name, {PAPER: VERSION}, tr("“{name}” is not a student's assignment."))
        paper = msgspec.json.decode(raw, type=Paper)
        if not len(paper.problems) == len(paper.answers) == len(paper.checks):
            raise ValueError("problems, checks and answers differ in number")
    return paper


def store(path: Path, paper: Paper) -> None:
    with writing(path) as file:
        file.writelines(lines(paper))


def store_answers(path: Path, paper: Paper, answers: Mapping[int, Answer]) -> Paper:
    """Changes only these in the file as it is now, since another window or a command may have answered others."""
    found = load(path) if path.exists() else paper
    if (found.student, found.checks) != (paper.student, paper.checks):
        raise InputError(tr("“{name}” is now another assignment, and was left as it is.", name=path.name))
    store(path, found := found.answered(answers))
    return found
