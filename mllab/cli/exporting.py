"""`mllab export`. Qt is imported only for what is drawn."""

import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from mllab import progress
from mllab.cli import sources
from mllab.disk import writing
from mllab.documents.lecture import Lecture, open_file
from mllab.documents.saved import SUFFIX, Saved
from mllab.export.request import LECTURE_SUFFIXES, LectureRequest, Request, kind_of, misnamed
from mllab.lessonkit.endings import Ending
from mllab.runs.outline import lined_up
from mllab.runs.recordings import recording_of
from mllab.runs.tables import export_table
from mllab.text import InputError, Words, say, tr

NOT_FOR_LECTURES = ("item", "step", "steps", "data", "features", "label", "preset", "set", "seed", "grain", "most")


def export(options: Namespace) -> int:
    if options.all:
        _lecture(options)
        return 0
    if options.notes or options.out.suffix.lower() == ".pptx":
        raise InputError(tr("PowerPoint files and --notes are for a whole lecture: add --all."))
    if options.out.suffix.lower() == ".csv" and not options.handout:
        return _tables(options)
    kind = kind_of(options.out, options.handout)
    if options.window and options.out.suffix.lower() != ".png":
        raise InputError(tr("--window writes only .png files."))
    if options.step and kind != "picture":
        raise InputError(tr("A film or handout takes --steps A:B, not --step."))
    saved, warnings = sources.chosen_work(options)
    request = Request(
        kind, saved, options.size, options.theme, options.lang, options.bare, speed=options.speed, most=options.most
    )
    request.check()
    with progress_shown():
        return _draw(options, request, warnings)


def _lecture(options: Namespace) -> None:
    if flag := next((name for name in NOT_FOR_LECTURES if getattr(options, name) not in (None, [])), None):
        raise InputError(tr("--all exports the items as they were saved, and takes no --{flag}.", flag=flag))
    if options.out.suffix.lower() not in LECTURE_SUFFIXES:
        raise misnamed(options.out, LECTURE_SUFFIXES)
    lecture = open_file(Path(options.source)) if options.source.lower().endswith(SUFFIX) else None
    if not isinstance(lecture, Lecture):
        raise InputError(tr("--all needs a lecture, and “{name}” is not one.", name=options.source))
    from mllab.export.jobs import lecture_file

    with progress_shown():
        problems = lecture_file(options.out, LectureRequest(lecture, options.theme, options.lang, options.notes))
    for problem in problems:
        print(f"mllab: {say(problem, options.lang)}", file=sys.stderr)


def _tables(options: Namespace) -> int:
    saved, warnings = sources.chosen_work(options)
    if options.table == "data":
        export_table(options.out, "data", saved.experiment, 0)
        return 0
    recording, _ = sources.record(saved.experiment, warnings, options.lang)
    own: Sequence[int] = range(len(recording))
    if saved.viewpoint.by_round:
        moments = lined_up([recording_of(pane).finish().outline() for pane in saved.experiment.panes])
        own = [steps[saved.experiment.pane] for steps in moments]
    for path, step in _files(options, saved, len(own)):
        export_table(path, options.table, saved.experiment, own[step])
    return sources.status_of(recording)


def _draw(options: Namespace, request: Request, warnings: list[Words]) -> int:
    from mllab.export import jobs
    from mllab.export.stills import Replay

    saved = request.work
    recording, _ = sources.record(saved.experiment, warnings, options.lang)
    show = Replay(saved.experiment, saved.viewpoint, recording).record()
    if status := sources.status_of(recording):  # the reference stops where the user's code did
        saved = replace(saved, step=len(recording) - 1)
    if request.kind != "picture":
        steps = _range(options.steps or ":", show.steps)
        jobs.export(options.out, replace(request, first=steps[0], last=steps[-1]), show)
        return status
    files = _files(options, saved, show.steps)
    for done, (path, step) in enumerate(files, 1):
        one = replace(request, work=replace(saved, step=step))
        if options.window:
            _window(path, one)
        else:
            jobs.export(path, one, show)
        progress.reached(done / len(files))
    return status


def _window(path: Path, request: Request) -> None:
    from mllab.app.portrait import window_picture
    from mllab.export.media import encoded

    with writing(path) as file:
        picture = window_picture(request)
        if isinstance(picture, Ending):
            raise SystemExit(f"{picture.details}mllab: {say(picture.message, request.language)}")
        file.write(encoded(picture))


def _files(options: Namespace, saved: Saved, steps: int) -> list[tuple[Path, int]]:
    out = options.out
    if options.steps is None:
        return [(out, min(saved.step, steps - 1) if options.step is None else _index(options.step, steps))]
    return [(out.with_stem(f"{out.stem}-{i + 1:0{len(str(steps))}}"), i) for i in _range(options.steps, steps)]


def _index(text: str, steps: int) -> int:
    if text.lower() != "last" and not (text.isdecimal() and len(text) < 10 and 1 <= int(text) <= steps):
        raise InputError(tr("There is no step “{step}”: this run has steps 1 to {steps}.", step=text, steps=steps))
    return steps - 1 if text.lower() == "last" else int(text) - 1


def _range(text: str, steps: int) -> range:
    first, colon, last = text.partition(":")
    chosen = range(_index(first or "1", steps), _index(last or "last", steps) + 1)
    if not colon or not chosen:
        raise InputError(tr("Write the steps as A:B, with A no greater than B."))
    return chosen


@contextmanager
def progress_shown() -> Iterator[None]:
    """On a terminal only, so that a script reads nothing but messages."""

    def show(text: str) -> None:
        if sys.stderr and sys.stderr.isatty():
            print(f"{text:<6}", end="\r", file=sys.stderr, flush=True)

    token = progress.listener.set(lambda share: show(f"{share:.0%}"))
    try:
        yield
    finally:
        progress.listener.reset(token)
        show("")
