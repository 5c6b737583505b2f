"""Marks from the answers and the key alone. It makes no problem, and runs no algorithm."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from mllab.data.reading.class_list import Student
from mllab.documents.assignments import key as keys
from mllab.documents.assignments.key import Entry, Solved, Step
from mllab.documents.assignments.paper import Answer, is_given
from mllab.documents.assignments.stored import worded
from mllab.runs.assignments.collecting import Handed, collect
from mllab.runs.assignments.naming import folded, told_apart
from mllab.runs.marking import accepts, slip
from mllab.scene.frame import Blank, Slip
from mllab.text import Words, dotted, join, listed, quoted, tr

OUTCOMES = ("right", "partly", "wrong", "blank")


@dataclass(frozen=True)
class Marked:
    """One problem, which is worth 1."""

    solved: Solved
    answer: Answer
    credit: float
    slip: Words = ""  # the common mistake that leads to this answer

    @property
    def outcome(self) -> str:
        return {1.0: "right", 0.0: "wrong"}.get(self.credit, "partly") if is_given(self.answer) else "blank"

    @property
    def given(self) -> Words:
        if isinstance(self.answer, int):
            return worded(self.solved.options[self.answer])
        return listed(text.strip() or "–" for text in self.answer or ("",))


@dataclass(frozen=True)
class Result:
    name: str
    known_as: str  # the name, told from a namesake's
    details: tuple[str, ...]
    out_of: int
    file: str = ""
    marks: Sequence[Marked] = ()
    problem: Words = ""  # why there are no marks
    note: Words = ""  # what was odd about a file that was marked all the same

    @property
    def score(self) -> float | None:
        return _total(self.marks) if self.marks else None


@dataclass(frozen=True)
class StepResult:
    step: Step
    marks: Sequence[tuple[str, int, Marked]]  # with the student, and the problem's number in that student's file

    @property
    def title(self) -> Words:
        return dotted(worded(self.step.lesson_title), worded(self.step.title))

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(marked.outcome for _, _, marked in self.marks)

    @cached_property
    def slip(self) -> Words:
        """The commonest, and how often it was made."""
        found = Counter(marked.slip for _, _, marked in self.marks if marked.slip).most_common(1)
        return dotted(f"{found[0][1]}×", found[0][0]) if found else ""

    @cached_property
    def share(self) -> float:
        return sum(marked.credit for _, _, marked in self.marks) / len(self.marks)


@dataclass(frozen=True)
class Grades:
    title: str
    columns: tuple[str, ...]
    students: Sequence[Result]
    steps: Sequence[StepResult]  # the worst first
    strays: Sequence[tuple[str, Words]]  # files that are no student's, and why

    @property
    def remarks(self) -> list[tuple[str, Words]]:
        """By student or file: first those without marks, then stray files, then the rest."""
        unmarked = [(result.known_as, result.problem) for result in self.students if result.problem]
        return [*unmarked, *self.strays, *((result.known_as, result.note) for result in self.students if result.note)]

    @property
    def summary(self) -> Words:
        scores = [result.score for result in self.students if result.score is not None]
        marked = tr("Marked: {count} of {all}.", count=len(scores), all=len(self.students))
        mean = tr("The mean is {mean} out of {most}.", most=self.students[0].out_of)
        return join(marked, mean.with_values(mean=sum(scores) / len(scores)) if scores else None)


def grade(folder: Path, key_file: Path, ignored: Collection[Path] = ()) -> Grades:
    key = keys.load(key_file)
    handed = collect(folder, key, ignored)
    own, borrowed = defaultdict(list), {}
    for each in handed:
        own[each.owner and each.owner.student].append(each)
        if each.namesake and each.owner and each.namesake is not each.owner:
            borrowed[each.namesake.student] = tr(
                "“{file}” is the file that was set for {name}.", file=each.file, name=each.owner.name
            )
    names = told_apart([Student(entry.name, entry.details) for entry in key.students])
    results = [
        _result(entry, name, own[entry.student], borrowed.get(entry.student))
        for entry, name in zip(key.students, names, strict=True)
    ]
    strays = [(each.file, each.fault) for each in own[None]]
    return Grades(key.title, key.columns, results, _by_step(key.steps, results), strays)


def _marked(solved: Solved, answer: Answer) -> Marked:
    """The blanks of a problem share its mark."""
    if not isinstance(answer, tuple):
        return Marked(solved, answer, float(answer in solved.right))
    blanks = [
        Blank("", w.value, w.by_hand, w.digits, w.percent, [Slip(value, worded(words)) for value, words in w.slips])
        for w in solved.blanks
    ]
    credit = sum(map(accepts, blanks, answer)) / max(len(blanks), 1)
    return Marked(solved, answer, credit, next(filter(None, map(slip, blanks, answer)), ""))


def _marks(entry: Entry, handed: Handed) -> list[Marked]:
    return list(map(_marked, entry.problems, handed.answers))


def _total(marks: Sequence[Marked]) -> float:
    return round(sum(marked.credit for marked in marks), 4)


def _result(entry: Entry, name: str, handed: Sequence[Handed], borrowed: Words | None) -> Result:
    def result(file: str = "", marks: Sequence[Marked] = (), problem: Words = "", note: Words = "") -> Result:
        return Result(entry.name, name, entry.details, len(entry.problems), file, marks, problem, note)

    sound, faults = [each for each in handed if not each.fault], [each.fault for each in handed if each.fault]
    if not handed:
        return result(problem=join(tr("“{name}” is missing.", name=entry.file), borrowed))
    sound.sort(key=lambda each: (-len(_entered(each)), _is_renamed(each, entry)))
    # A blank copy beside a broken one is the file as it was handed out, and not this student's work.
    if not sound or (faults and not _entered(sound[0]) and any(_is_paper(each) for each in handed if each.fault)):
        return result(problem=join(*faults))
    best = sound[0]
    if any(not _entered(each) <= _entered(best) for each in sound):
        scores = listed(f"{quoted(each.file)} ({_total(_marks(entry, each)):g})" for each in sound)
        return result(
            problem=tr("Several files, with different answers and these marks: {files}. Keep one.", files=scores)
        )
    notes = [
        len(sound) > 1
        and tr(
            "Handed in more than once: {files}. The first has every answer, and was marked.",
            files=listed(quoted(each.file) for each in sound),
        ),
        _is_renamed(best, entry) and tr("Renamed to “{file}”.", file=best.file),
        not _entered(best) and tr("“{file}” has no answers.", file=best.file),
        borrowed,
        *faults,
    ]
    told = [note for note in notes if note]
    return result(best.file, _marks(entry, best), note=join(*told) if told else "")


def _entered(handed: Handed) -> set[tuple[int, int, object]]:
    """Each pick, and each blank that is filled."""
    parts = ((i, answer if isinstance(answer, tuple) else (answer,)) for i, answer in enumerate(handed.answers))
    found = ((i, j, part.strip() if isinstance(part, str) else part) for i, row in parts for j, part in enumerate(row))
    return {each for each in found if each[2] not in (None, "")}


def _is_renamed(handed: Handed, entry: Entry) -> bool:
    return folded(PurePosixPath(handed.file).name) != folded(entry.file)


def _is_paper(handed: Handed) -> bool:
    return ".mllab" in handed.file.lower()


def _by_step(steps: Sequence[Step], results: Sequence[Result]) -> list[StepResult]:
    """A file with no answers at all says nothing about any step."""
    found = defaultdict(list)
    for result in results:
        if any(is_given(marked.answer) for marked in result.marks):
            for number, marked in enumerate(result.marks, 1):
                found[marked.solved.step].append((result.known_as, number, marked))
    return sorted((StepResult(steps[i], marks) for i, marks in sorted(found.items())), key=lambda each: each.share)
