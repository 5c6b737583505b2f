"""Carries out a request. Each writer is imported on need, which keeps them all off the window's start-up path."""

from pathlib import Path

from mllab.disk import writing
from mllab.export.media import start_qt
from mllab.export.request import LectureRequest, Request
from mllab.export.stills import Replay
from mllab.optional import require
from mllab.plots.style import THEMES, Style, em_for
from mllab.runs.worksheet import Worksheet
from mllab.text import Words


def export(path: Path, request: Request, show: Replay | None = None) -> None:
    """`show` is the request's run, if it has been recorded already."""
    request.check()
    if request.kind == "film":
        require("av")
    start_qt(request.language)
    with writing(path) as file:  # first, so that a bad path is refused before any work
        if request.kind == "picture":
            file.write(picture_file(request, path.suffix.lower(), show))
            return
        show = _recorded(request, request.last, show)
        steps = range(min(request.first, show.steps - 1), min(request.last + 1, show.steps))
        if request.kind == "film":
            from mllab.export.film import write_film

            write_film(file, path.suffix.lower(), show, steps, request)
        else:
            from mllab.export.handout import write_handout

            write_handout(file, path.suffix.lower(), show, steps, request)


def picture_file(request: Request, suffix: str = ".png", show: Replay | None = None) -> bytes:
    from mllab.export.picture import compose

    start_qt(request.language)
    show = _recorded(request, request.work.step, show)
    style = Style(THEMES[request.theme], em_for(*request.size), request.language)
    picture = compose(show, min(request.work.step, show.steps - 1), request.size, style, request.bare)
    return picture.as_file(suffix, style.say(show.title))


def lecture_file(path: Path, request: LectureRequest) -> list[Words]:
    """Returns what went wrong with its items."""
    from mllab.export.lecture import Walk

    if path.suffix.lower() == ".pptx":
        from mllab.export.powerpoint import write_lecture
    elif path.suffix.lower() == ".pdf":
        from mllab.export.deck import write_lecture
    else:
        from mllab.export.website import write_lecture
    with writing(path) as file:
        write_lecture(file, walk := Walk(request))
    return walk.problems


def worksheet_file(path: Path, sheet: Worksheet) -> None:
    from mllab.export.worksheet import write_worksheet

    write_worksheet(path, sheet)


def _recorded(request: Request, last: int, show: Replay | None) -> Replay:
    return show or Replay(request.work.experiment, request.work.viewpoint).record(last)
