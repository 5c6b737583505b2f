"""What to export, and how. It crosses to the process that does the work."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from mllab.documents.lecture import Lecture
from mllab.documents.saved import LAST, Saved
from mllab.scene.tween import MOTION_MS, STEP_MS
from mllab.text import InputError, Words, join, tr

Kind = Literal["picture", "film", "handout"]
SUFFIXES: dict[Kind, tuple[str, ...]] = {
    "picture": (".png", ".svg", ".pdf"),
    "film": (".gif", ".mp4"),
    "handout": (".html", ".pdf"),
}
LECTURE_SUFFIXES = (".pptx", ".pdf", ".html")
SMALLEST, LARGEST, LARGEST_FILM = 200, 8000, 4096  # pixels on a side
USUAL_STEPS, MOST_STEPS = {".html": 40, ".pdf": 16}, 500  # in a handout; in print, each takes a page
RATE = 25  # frames a second; a GIF counts in hundredths of one
LETTERS, CHARACTERS = 17, 7  # read in a second, as subtitles allow: in English, and in Chinese


@dataclass(frozen=True)
class Request:
    kind: Kind
    work: Saved  # its step is the one that a picture shows
    size: tuple[int, int] = (1600, 900)
    theme: str = "light"
    language: str = "en"
    bare: bool = False  # the panels alone
    first: int = 0  # of a film or handout
    last: int = LAST
    speed: float | None = None  # without one, each step stays until its caption is read
    most: int | None = None

    def check(self) -> None:
        if self.kind == "film" and max(self.size) > LARGEST_FILM:
            raise InputError(tr("A film is at most {most} pixels on a side.", most=LARGEST_FILM))


@dataclass(frozen=True)
class LectureRequest:
    lecture: Lecture
    theme: str = "light"
    language: str = "en"
    notes: bool = False  # in PDF and HTML, which go to the class


def frames_a_step(speed: float | None, caption: str = "") -> int:
    """`caption` is what is new to read. The eye follows the motion first."""
    if speed:
        return max(1, round(STEP_MS / speed * RATE / 1000))
    reading = sum(1 / (CHARACTERS if sign > "\u2e80" else LETTERS) for sign in caption)
    return round(RATE * max(STEP_MS / 1000, MOTION_MS / 1000 + reading))


def kind_of(path: Path, handout: bool) -> Kind:
    """A PDF is a picture unless a handout is asked for."""
    kinds: list[Kind] = ["handout"] if handout else list(SUFFIXES)
    for kind in kinds:
        if path.suffix.lower() in SUFFIXES[kind]:
            return kind
    suffixes = dict.fromkeys(suffix for kind in kinds for suffix in SUFFIXES[kind])
    raise misnamed(path, [*suffixes, *[".csv"] * (not handout)])


def in_brief(problems: Sequence[Words], most: int = 4) -> Words | None:
    more = tr("{count} more", count=len(problems) - most) if len(problems) > most else None
    return join(*problems[:most], more) if problems else None


def misnamed(path: Path, suffixes: Sequence[str]) -> InputError:
    names = ", ".join(suffixes)
    return InputError(tr("Cannot export “{name}”: the name must end in one of {names}.", name=path.name, names=names))
