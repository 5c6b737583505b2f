"""Goes through a folder as it came back, and finds out whose each file is."""

import os
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from mllab import progress
from mllab.disk import file_errors
from mllab.documents.assignments import paper as papers
from mllab.documents.assignments.key import Entry, Key
from mllab.documents.assignments.paper import Answer, Paper, fits
from mllab.documents.assignments.stored import worded
from mllab.documents.saved import KEY, PAPER, SUFFIX, claimed
from mllab.runs.assignments.naming import folded
from mllab.text import LANGUAGES, InputError, Words, few, say, tr

MOST_FILES = 20_000
LITTER = re.compile(r"\..*|~\$.*|thumbs\.db|desktop\.ini|__macosx", re.IGNORECASE)  # that systems leave in folders
ARCHIVES = (".zip", ".rar", ".7z", ".tar", ".gz", ".tgz")


@dataclass(frozen=True)
class Handed:
    file: str  # its path within the folder
    owner: Entry | None  # by what it holds; or, if that is of no use, by what it is called
    answers: tuple[Answer, ...] = ()
    fault: Words = ""
    namesake: Entry | None = None  # the student whose file it is called after


def collect(folder: Path, key: Key, ignored: Collection[Path] = ()) -> list[Handed]:
    by_token = {entry.student: entry for entry in key.students}
    by_name = {folded(entry.file): entry for entry in key.students}
    own, found = {path.resolve() for path in ignored}, []
    paths = sorted(_walk(folder))
    for path in progress.counted(paths, len(paths)):
        kind, file = claimed(path, "format"), _legible(path.relative_to(folder).as_posix())
        if kind == KEY or Path(os.path.realpath(path)) in own:
            continue
        namesake = _called_after(path.name, by_name)
        try:
            owner, answers = _opened(path, kind, key, by_token)
            found.append(Handed(file, owner, answers, namesake=namesake))
        except InputError as error:
            fault = worded({language: _legible(say(error.message, language)) for language in LANGUAGES})
            suspect = by_token.get(claimed(path, "student") or "", namesake)
            found.append(Handed(file, suspect, fault=fault, namesake=namesake))
    return found


def _walk(folder: Path) -> Iterator[Path]:
    """Its files, and any folder in it that cannot be entered or is only a link."""
    if folder.is_file():
        message = tr("“{name}” is a file, not a folder. If it is an archive, unpack it first.", name=folder.name)
        raise InputError(message)
    with file_errors(folder):
        next(folder.iterdir(), None)
    seen, closed = 0, list[OSError]()
    for place, folders, files in os.walk(folder, onerror=closed.append):
        folders[:] = [name for name in folders if not LITTER.fullmatch(name)]
        if (seen := seen + len(folders) + len(files)) > MOST_FILES:
            raise InputError(tr("“{name}” holds more than {most} files.", name=folder.name, most=MOST_FILES))
        yield from (Path(place, name) for name in files if not LITTER.fullmatch(name))
        yield from (path for name in folders if (path := Path(place, name)).is_symlink())
    yield from (Path(error.filename) for error in closed)


def _legible(text: str) -> str:
    """An archive from another system can leave file names that are no text."""
    return text.encode(errors="replace").decode()


def _called_after(name: str, by_name: dict[str, Entry]) -> Entry | None:
    """Past what a browser puts after the name, and what a course site puts before it."""
    stem = Path(name).stem.removesuffix(SUFFIX)
    stems = (stem, re.sub(r"(?i)\s*(\(\d+\)|(- )?(copy|副本))$", "", stem))
    tails = (each[at.start() :] for each in stems for at in re.finditer("^|(?<=_)", each))
    return next((by_name[name] for tail in tails if (name := folded(tail + SUFFIX)) in by_name), None)


def _opened(path: Path, kind: str | None, key: Key, by_token: dict[str, Entry]) -> tuple[Entry, tuple[Answer, ...]]:
    name = path.name
    with file_errors(path):
        is_folder = path.is_dir()
    if is_folder:
        raise InputError(tr("The folder “{name}” cannot be entered, or is only a link.", name=name))
    if kind != PAPER and path.suffix.lower() in ARCHIVES:
        raise InputError(tr("“{name}” is an archive. Unpack it, and mark again.", name=name))
    if kind != PAPER and path.suffix.lower() != SUFFIX:
        raise InputError(tr("“{name}” is not a student's assignment.", name=name))
    paper = papers.load(path)
    if paper.assignment != key.assignment:
        raise InputError(tr("“{name}” belongs to another assignment, “{title}”.", name=name, title=paper.title[:120]))
    if (owner := by_token.get(paper.student)) is None:
        raise InputError(
            tr("“{name}” is for “{student}”, who is not in this key.", name=name, student=paper.name[:200])
        )
    if changed := _changed(paper, owner):
        raise InputError(
            tr("“{name}” has been edited. Problems that differ: {numbers}.", name=name, numbers=few(changed))
        )
    return owner, paper.answers


def _changed(paper: Paper, owner: Entry) -> list[str]:
    """The numbers of the problems that are not as they were set, or whose answers the app cannot have written."""

    def intact(i: int) -> bool:
        if i >= min(len(paper.problems), len(owner.problems)):
            return False
        solved = owner.problems[i]
        return papers.check(paper.problems[i]) == solved.check and fits(
            paper.answers[i], len(solved.options), len(solved.blanks)
        )

    return [str(i + 1) for i in range(max(len(paper.problems), len(owner.problems))) if not intact(i)]
