"""The open lecture: its items, the walk through them, and its file."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QSettings, QTimer, Signal

from mllab import catalogue
from mllab.app.appearance import Appearance
from mllab.app.files.autosave import Autosave
from mllab.app.session import Session
from mllab.documents.examples import example
from mllab.documents.lecture import Item, Lecture
from mllab.text import InputError, Words, listed, tr

OPEN = "lecture_open"  # a setting


class Lectures(QObject):
    changed = Signal()

    def __init__(self, session: Session, appearance: Appearance, settings: QSettings | None) -> None:
        super().__init__(session)
        self._session, self._document, self._appearance, self._settings = (
            session,
            session.document,
            appearance,
            settings,
        )
        self.index = -1  # the item last shown
        self.path: Path | None = None
        self.on_disk: Lecture | None = None
        self.autosave: Autosave | None = None
        self._last: Lecture | None = None
        self._document.lecture_changed.connect(self._follow)
        self._soon = QTimer(self, interval=250, singleShot=True)  # after this item has had its turn
        self._soon.timeout.connect(self._prepare_next)

    @property
    def lecture(self) -> Lecture | None:
        return self._document.lecture

    @property
    def items(self) -> tuple[Item, ...]:
        return self.lecture.items if self.lecture else ()

    @property
    def item(self) -> Item | None:
        return self.items[self.index] if 0 <= self.index < len(self.items) else None

    @property
    def unsaved(self) -> bool:
        return self.lecture is not None and self.lecture != self.on_disk

    def snapshot(self) -> Lecture:
        """Its words are written in the language on screen."""
        return (self.lecture or Lecture("")).in_language(self._appearance.style.language)

    # Opening and closing

    def open(self, lecture: Lecture, path: Path | None = None, show: bool = True) -> None:
        self.close()
        self._document.set_lecture(lecture)
        self.saved_as(path, lecture)
        if show:
            self.go(next((i for i, item in enumerate(lecture.items) if item.work), 0))

    def open_example(self, family: str) -> None:
        self.open(example(family))

    def saved_as(self, path: Path | None, lecture: Lecture | None) -> None:
        self.path, self.on_disk = path, lecture
        self.changed.emit()

    def close(self) -> None:
        self._document.set_lecture(None)

    # Editing

    def add(self) -> None:
        """The current view, after the current item."""
        work, lecture = self._session.snapshot(), self.lecture or Lecture(tr("My lecture"))
        experiment = work.experiment
        title: Words = listed(dict.fromkeys(catalogue.entry(pane.lesson).title for pane in experiment.panes))
        if experiment.preset and not experiment.others:
            title = experiment.about.preset(experiment.preset).title
        at = self.index + 1 if self.item else len(lecture.items)
        self._edit(lecture.spliced(at, at, Item(title, "", work)), at)

    def update(self) -> None:
        if self.item:
            self._replace(Item(self.item.title, self.item.notes, self._session.snapshot()))

    def reword(self, gesture: object, **words: Any) -> None:
        if self.item and self.item.work:
            self._replace(replace(self.item, **words), gesture)

    def rename(self, name: str, gesture: object) -> None:
        if self.lecture:
            self._document.set_lecture(replace(self.lecture, name=name), gesture)

    def move(self, source: int, to: int) -> None:
        order = list(range(len(self.items)))
        if self.lecture and source in order and to in order:
            order.insert(to, order.pop(source))
            moved = self.lecture.spliced(0, len(order), *(self.items[i] for i in order))
            self._edit(moved, order.index(self.index) if self.item else -1)

    def remove(self) -> None:
        if self.lecture and self.item:
            self._edit(self.lecture.spliced(self.index, self.index + 1), -1)

    def _replace(self, item: Item, gesture: object = None) -> None:
        if self.lecture:
            self._document.set_lecture(self.lecture.spliced(self.index, self.index + 1, item), gesture)

    def _edit(self, lecture: Lecture, index: int) -> None:
        self.index = index
        self._document.set_lecture(lecture)

    # Walking

    def go(self, index: int) -> None:
        if not 0 <= index < len(self.items):
            return
        self.index, item = index, self.items[index]
        if item.work:
            self._session.restore(item.work)
        else:
            self._session.report(InputError(item.problem))
        self.changed.emit()
        self._soon.start()

    def _neighbour(self, way: int) -> int | None:
        """Broken items are passed over."""
        onward = range(self.index + way, len(self.items) if way > 0 else -1, way)
        return next((i for i in onward if self.items[i].work), None)

    def turn(self, way: int) -> bool:
        if (index := self._neighbour(way)) is not None:
            self.go(index)
        return index is not None

    def forward(self) -> None:
        """The clicker's button: the next step, and after the last one, the next item."""
        if self._session.player.held() or not (self._session.runs.at_end and self.turn(1)):
            self._session.player.forward()

    def back(self) -> None:
        if not (self._session.runs.wanted == 0 and self.turn(-1)):
            self._session.player.back()

    def _prepare_next(self) -> None:
        index = self._neighbour(1)
        if index is not None and (work := self.items[index].work):
            self._session.runs.prepare(work)
        elif self.lecture is None:
            self._session.runs.end_spares()

    def _follow(self) -> None:
        was, self._last = self._last, self.lecture
        self.index = min(self.index, len(self.items) - 1)
        if self.lecture is None:  # closed, or its opening undone: Save must not write another lecture over its file
            self.path = self.on_disk = None
            if self.autosave and was:
                self.autosave.shelve(was.in_language(self._appearance.style.language))
        if self.autosave and self.lecture:
            self.autosave.touch()
        if self._settings:  # at once, so that it comes back after a crash too
            self._settings.setValue(OPEN, self.lecture is not None)
        self._soon.start()
        self.changed.emit()

    def stop(self) -> bool:
        """Whether the lecture is safely on disk. It comes back at the next start."""
        self._soon.stop()
        return not (self.autosave and self.lecture) or self.autosave.close() or not self.unsaved
