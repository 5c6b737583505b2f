"""A walk through a lecture, which makes a page of each slide and of each item's chosen steps."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

from mllab import progress
from mllab.documents.lecture import Item
from mllab.export.pages import page_style
from mllab.export.request import MOST_STEPS, LectureRequest, in_brief
from mllab.export.stills import Replay, spread
from mllab.lessonkit.endings import failure
from mllab.plots.slide import DAMAGED, picture_in
from mllab.text import InputError, Words, join, tr

T = TypeVar("T")


@dataclass(frozen=True)
class Page:
    number: int  # of its item, from 1
    item: Item
    show: Replay | None = None  # None for a slide
    step: int = 0
    first: bool = True  # of its item


class Walk:
    """One item's run is held at a time. An item that fails is named in `problems`, and the walk goes on."""

    def __init__(self, request: LectureRequest) -> None:
        self.request, self.style = request, page_style(request.theme, request.language)
        self.title = self.style.say(request.lecture.name)
        self.problems: list[Words] = []

    def pages(self, make: Callable[[Page], T]) -> Iterator[tuple[Page, T]]:
        items, empty = self.request.lecture.items, True
        for number, item in enumerate(items, 1):
            made = []
            try:
                with _quiet():
                    made = [(page, make(page)) for page in self._of_item(number, item)]
            except Exception as error:
                cause = (error if isinstance(error, InputError) else failure(error)).message
                self._report(tr("Item {number}, “{title}”, is left out.", number=number, title=item.title), cause)
            for done, page in enumerate(made, 1):
                yield page
                progress.reached((number - 1 + done / len(made)) / len(items))
                empty = False
        if empty:
            raise InputError(join(tr("The lecture has no item that can be exported."), in_brief(self.problems)))

    def notes_for_class(self, page: Page) -> str:
        return self.style.say(page.item.notes).strip() if self.request.notes and page.first else ""

    def _of_item(self, number: int, item: Item) -> list[Page]:
        lacking = tr("Item {number}, “{title}”, is incomplete.", number=number, title=item.title)
        if item.slide is not None:
            if item.slide.picture and picture_in(item.slide.picture).isNull():
                self._report(lacking, DAMAGED)
            return [Page(number, item)]
        if (work := item.view) is None:
            raise InputError(item.problem)
        show = Replay(work.experiment, work.viewpoint).record()
        steps = item.chosen_steps(show.steps)
        for title, recording in zip(show.titles, show.recordings, strict=True):
            if (ending := recording.ending) and ending.name == "unsuitable":
                self._report(lacking, tr("{name}: {value}", name=title, value=ending.message))
        if len(steps) > MOST_STEPS:
            self._report(lacking, tr("It shows {shown} of {steps} steps.", shown=MOST_STEPS, steps=len(steps)))
            steps = [steps[i] for i in spread(range(len(steps)), MOST_STEPS)]
        return [Page(number, item, show, step, step == steps[0]) for step in steps]

    def _report(self, what: Words, why: Words) -> None:
        self.problems.append(join(what, why))


@contextmanager
def _quiet() -> Iterator[None]:
    """A run would report its own progress as the whole export's."""
    token = progress.listener.set(lambda share: None)
    try:
        yield
    finally:
        progress.listener.reset(token)
