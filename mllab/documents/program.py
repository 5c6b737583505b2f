"""A Python file that the user chose. It is only read here: `runs/own` runs it, and no .mllab file ever holds it."""

import re
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from mllab import catalogue
from mllab.disk import checked_file, file_errors
from mllab.lessonkit.about import About, Card, Exercise
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.scene.frame import PLANE, Panel
from mllab.text import InputError, listed, tr

SUFFIX, MOST_BYTES, MOST_ROWS = ".py", 2**20, 100_000
# A new algorithm borrows a lesson's default data and scores.
TASKS = {"clustering": "kmeans", "classification": "knn", "regression": "linear-regression"}
HEADING = re.compile(rb"""^(?:\xef\xbb\xbf)?(LESSON|TASK)[ \t]*(?::[ \t]*str[ \t]*)?=[ \t]*["']([^"'\r\n]*)""", re.M)
WITHOUT_CODE = tr("A .mllab file never holds code, so your own is left out of it.")


@dataclass(frozen=True)
class Program:
    path: Path
    source: bytes = field(repr=False)
    lesson: str
    task: str = ""  # of a new algorithm. Without one, it is the lesson's starter
    saved_at: int = 0  # so that every save reruns it


def is_program(name: str | Path) -> bool:
    return str(name).lower().endswith(SUFFIX)


def read_program(path: Path) -> Program:
    """Its kind is found by a pattern, so that a file with a syntax error still opens, and can be mended."""
    with file_errors(path):
        checked_file(path, MOST_BYTES)
        saved_at, source = path.stat().st_mtime_ns, path.read_bytes()
    if not (found := HEADING.search(source)):
        message = tr(
            '“{name}” must say what it is, in UTF-8: a starter has a line such as LESSON = "kmeans", and a new '
            'algorithm one such as TASK = "clustering".',
            name=path.name,
        )
        raise InputError(message)
    name = found[2].decode(errors="replace").strip().lower()
    if found[1] == b"LESSON":
        return Program(path.absolute(), source, catalogue.entry(name).id, "", saved_at)
    if name not in TASKS:
        raise InputError(tr("TASK is “{name}”, but must be one of: {names}.", name=name, names=listed(TASKS)))
    return Program(path.absolute(), source, TASKS[name], name, saved_at)


class Code(Pseudocode):
    EACH = 0, tr("for each step that your code yields")
    SHOW = 1, tr("draw it, and score it")


@cache
def invented(host: About) -> About:
    """A new algorithm as the window sees it."""
    theirs = tr("That is for you to find out.")
    return replace(
        host,
        settings=LessonSettings,
        pseudocode=Code.lines(),
        panels=(Panel(PLANE, aspect="free" if host.takes == "values" else "near"),),
        presets=(),
        card=Card(tr("An algorithm from a Python file of your own."), theirs, theirs, theirs, tr("Your code")),
        max_rows=MOST_ROWS,
        takes_distances=False,
        suggests=lambda data: {},
        exercise=Exercise(),
        rare=(),
    )
