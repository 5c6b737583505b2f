"""Makes a file of problems for each student, and the key."""

import hashlib
import hmac
import secrets
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile

import msgspec

from mllab import catalogue, progress
from mllab.data.reading.class_list import ClassList
from mllab.disk import file_errors
from mllab.documents.assignments import key as keys
from mllab.documents.assignments import paper as papers
from mllab.documents.assignments.key import Entry, Key, Step
from mllab.documents.assignments.paper import MOST_PROBLEMS, Paper
from mllab.runs.assignments.naming import file_names, told_apart
from mllab.runs.assignments.posing import posed, solved, step_of
from mllab.runs.worksheet import LONGEST_TITLE, USUAL, Problem, Worksheet, problems
from mllab.text import InputError, Words, join, listed, tr, trn

MOST_IN_ALL = 40_000  # problems for the whole class
DRAWS = 4  # tries at problems that no classmate has
WRITING = 0.99  # from this share of the work on, files appear
GUESSABLE = tr("Whoever guesses the seed can make the key. Without one, a seed is chosen that nobody can guess.")


@dataclass(frozen=True)
class Assignment:
    lessons: tuple[str, ...]
    class_list: ClassList
    each: int = USUAL
    title: str = ""
    seed: int | None = None


@dataclass(frozen=True)
class Made:
    folder: Path
    key: Path
    files: Sequence[tuple[str, str]]  # each student's name and file
    problems: int  # for each
    warnings: Sequence[Words]

    @property
    def summary(self) -> Words:
        files = trn(
            "{n} file is in “{folder}”.", "{n} files are in “{folder}”.", len(self.files), folder=str(self.folder)
        )
        return join(files, tr("Keep the key, “{key}”, and do not hand it out.", key=str(self.key)))


def check_size(students: int, each: int) -> None:
    if each > MOST_PROBLEMS or students * each > MOST_IN_ALL:
        message = tr(
            "That is {each} problems for each student and {all} in all; the limits are {most} and {most_in_all}.",
            each=each,
            all=students * each,
            most=MOST_PROBLEMS,
            most_in_all=MOST_IN_ALL,
        )
        raise InputError(message)


def check_place(folder: Path) -> None:
    """Nothing is ever replaced: without its key, an earlier assignment could not be marked."""
    with file_errors(folder):
        if (key := keys.beside(folder)).exists() or key.is_symlink():
            raise InputError(tr("“{name}” is an earlier assignment's key. Choose another folder.", name=str(key)))
        if folder.exists() and not (folder.is_dir() and all(path.name[0] == "." for path in folder.iterdir())):
            raise InputError(tr("“{name}” is there already. Choose a new or empty folder.", name=str(folder)))


def assign(assignment: Assignment, folder: Path) -> Made:
    """The files wait in one without a name until all are made, so a cancelled job leaves nothing."""
    setter, key = Setter(assignment, keys.beside(folder).name.removesuffix(keys.ENDING)), keys.beside(folder)
    check_place(folder)
    with file_errors(folder):
        key.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryFile(dir=key.parent) as spool:
            made = progress.counted(setter.papers(), len(setter.names), (0, WRITING))
            sizes = [spool.write(b"".join(papers.lines(paper))) for paper in made]
            spool.seek(0)
            check_place(folder)
            contents = (
                (folder / entry.file, spool.read(size)) for entry, size in zip(setter.entries, sizes, strict=True)
            )
            _write_all(folder, (key, b"".join(keys.lines(setter.key()))), contents)
    files = [(entry.name, entry.file) for entry in setter.entries]
    return Made(folder, key, files, len(setter.entries[0].problems), setter.warnings())


def _write_all(folder: Path, key: tuple[Path, bytes], others: Iterable[tuple[Path, bytes]]) -> None:
    """All or none, and the key first."""
    written: list[Path] = []

    def write(path: Path, content: bytes) -> None:
        with path.open("xb") as file:
            written.append(path)
            file.write(content)

    try:
        write(*key)
        folder.mkdir(exist_ok=True)
        for other in others:
            write(*other)
    except BaseException:
        for path in written:
            with suppress(OSError):
                path.unlink()
        raise


class Setter:
    """All chance comes from one secret by a one-way function, so one student's file says nothing of another's."""

    def __init__(self, assignment: Assignment, usual_title: str) -> None:
        self._class, self._each = assignment.class_list, assignment.each
        self._lessons = tuple(dict.fromkeys(catalogue.entry(lesson).id for lesson in assignment.lessons))
        self._title = assignment.title.strip() or usual_title[:LONGEST_TITLE]
        self._secret = secrets.token_bytes(32) if assignment.seed is None else str(assignment.seed).encode()
        self._guessable = assignment.seed is not None and assignment.seed < 2**64
        self.names = told_apart(self._class.students)
        self.entries: list[Entry] = []
        self._steps: dict[tuple[str, str], tuple[int, Step]] = {}
        self._given: set[int] = set()
        self._shared: Counter[str] = Counter()
        if len(self._title) > LONGEST_TITLE:
            raise InputError(tr("A title has at most {most} characters.", most=LONGEST_TITLE))
        check_size(len(self.names), len(self._lessons) * self._each)
        # Neither the title nor the class counts, so that a run with a latecomer added gives the others the same files.
        self._id = self._derived("assignment", self._each, *self._lessons).hex()[:24]

    def _derived(self, *purpose: object) -> bytes:
        return hmac.digest(self._secret, msgspec.json.encode(purpose), hashlib.sha256)

    def papers(self) -> Iterator[Paper]:
        for student, name, file in zip(self._class.students, self.names, file_names(self.names), strict=True):
            token = self._derived("student", self._id, file).hex()[:24]
            found = [problem for lesson in self._lessons for problem in self._own(lesson, file)]
            shown = tuple(msgspec.Raw(msgspec.json.encode(posed(problem))) for problem in found)
            checks = tuple(map(papers.check, shown))
            answers = tuple(solved(p, check, self._step(p)) for p, check in zip(found, checks, strict=True))
            self.entries.append(Entry(token, student.name, student.details, file, answers))
            yield Paper(self._id, token, self._title, name, (None,) * len(found), checks, shown)

    def _own(self, lesson: str, file: str) -> list[Problem]:
        found: list[Problem] = []
        for draw in range(DRAWS):
            try:
                found = self._drawn(lesson, int.from_bytes(self._derived("problems", file, lesson, draw)[:4]))
            except InputError:  # one seed's bad luck must not stop the whole class
                if draw == DRAWS - 1 and not found:
                    raise
                continue
            if (wording := hash((lesson, *(problem.question.wording for problem in found)))) not in self._given:
                self._given.add(wording)
                return found
        self._shared[lesson] += 1
        return found

    def _drawn(self, lesson: str, seed: int) -> list[Problem]:
        unheard = progress.listener.set(lambda share: None)  # progress goes by students
        try:
            return problems(Worksheet((lesson,), seed, self._each))
        finally:
            progress.listener.reset(unheard)

    def _step(self, problem: Problem) -> int:
        step = step_of(problem)
        return self._steps.setdefault((step.lesson, step.phase), (len(self._steps), step))[0]

    def key(self) -> Key:
        steps = tuple(step for _, step in self._steps.values())
        return Key(self._id, self._title, self._class.columns, steps, tuple(self.entries))

    def warnings(self) -> list[Words]:
        found: list[Words] = [GUESSABLE] if self._guessable else []
        if namesakes := [name for name, s in zip(self.names, self._class.students, strict=True) if name != s.name]:
            found.append(tr("Students with one name are told apart as: {names}.", names=listed(namesakes[:20])))
        for lesson, count in self._shared.items():
            message = tr("{lesson} has few different problems. Students with the same as a classmate: {count}.")
            found.append(message.with_values(lesson=catalogue.entry(lesson).title, count=count))
        return found
