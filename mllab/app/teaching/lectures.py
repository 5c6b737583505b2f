"""The open lecture: its items, the walk through them, and its file."""

from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, cast

from PySide6.QtCore import QObject, QSettings, QTimer, Signal

from mllab import catalogue
from mllab.app.appearance import Appearance
from mllab.app.files.autosave import Autosave
from mllab.app.session import Session
from mllab.documents.examples import example
from mllab.documents.experiment import Experiment
from mllab.documents.lecture import Item, Lecture, Slide
from mllab.documents.saved import LAST, Saved
from mllab.text import InputError, Words, listed, tr

OPEN, ITEM, STEP = "lecture_open", "lecture_item", "lecture_step"  # settings


class Place(NamedTuple):
    item: int
    step: int  # −1 if something else was on screen


class Lectures(QObject):
    """Each item is found as it was left. That is kept apart from the document, so that undo has edits alone."""

    changed = Signal()

    def __init__(self, session: Session, appearance: Appearance, settings: QSettings | None) -> None:
        super().__init__(session)
        self._session, self._document = session, session.document
        self._appearance, self._settings = appearance, settings
        self._key: object = None  # of the item last shown
        self._on = False
        self.notes_hidden = False  # since the class may see this window
        self.path: Path | None = None
        self.on_disk: Lecture | None = None
        self.autosave: Autosave | None = None
        self._left: dict[object, Saved] = {}  # by the item's key
        self._turning = False
        self._followed = session.experiment  # a frame can be shown before the change behind it is heard of here
        self._last: Lecture | None = None
        self._document.lecture_changed.connect(self._follow)
        self._document.changed.connect(self._follow_experiment)
        session.viewed.connect(self._note_place)
        session.slide_changed.connect(self._note_place)
        session.pinned.connect(self._note_pins)
        self._soon = QTimer(self, interval=250, singleShot=True)  # after this item has had its turn
        self._soon.timeout.connect(self._prepare_next)

    @property
    def lecture(self) -> Lecture | None:
        return self._document.lecture

    @property
    def items(self) -> tuple[Item, ...]:
        return self.lecture.items if self.lecture else ()

    @property
    def index(self) -> int:
        return next((i for i, item in enumerate(self.items) if item.key is self._key), -1)

    @property
    def item(self) -> Item | None:
        return self.items[self.index] if self.index >= 0 else None

    @property
    def on_item(self) -> bool:
        """Whether it is on screen, changed or not. Once another lesson is picked, it no longer is."""
        if (item := self.item) is None:
            return False
        return item.slide is not None if self._session.slide else self._on and item.work is not None

    def changes(self, item: Item) -> Experiment | None:
        left = self._left.get(item.key)
        return left.experiment if left and item.work and not left.experiment.runs_like(item.work.experiment) else None

    @property
    def whole(self) -> Lecture | None:
        """With the changes to its items."""
        return self._with_changes(self.lecture)

    def _with_changes(self, lecture: Lecture | None) -> Lecture | None:
        if lecture is None:
            return None
        return replace(lecture, items=tuple(replace(item, changed=self.changes(item)) for item in lecture.items))

    @property
    def unsaved(self) -> bool:
        return self.lecture is not None and self.whole != self.on_disk

    def snapshot(self) -> Lecture:
        """Its words are written in the language on screen."""
        return (self.whole or Lecture("")).in_language(self._appearance.style.language)

    # Opening and closing

    def open(self, lecture: Lecture, path: Path | None = None, show: bool = True) -> None:
        self.close()
        self._key = None
        self._left |= {item.key: view for item in lecture.items if item.changed and (view := item.view)}
        self._document.set_lecture(lecture)
        self.saved_as(path, self.whole)
        if show:
            self.go(next((i for i, item in enumerate(lecture.items) if item.whole), 0))

    def open_example(self, family: str) -> None:
        self.open(example(family))

    def saved_as(self, path: Path | None, lecture: Lecture | None) -> None:
        self.path, self.on_disk = path, lecture
        self.changed.emit()

    def close(self) -> None:
        self._session.finish_typing()
        self._document.set_lecture(None)

    def stored_place(self) -> Place | None:
        """Where the app was last closed or crashed, if it had a lecture open."""
        if not (self._settings and self._settings.value(OPEN, False, bool)):
            return None
        return Place(*(int(cast(float, self._settings.value(name, -1.0, float))) for name in (ITEM, STEP)))

    def resume(self, place: Place) -> bool:
        """Whether it shows an item."""
        self._key = self.items[place.item].key if 0 <= place.item < len(self.items) else None
        if place.step >= 0 and self.item:
            self.go(self.index)
            if self.item.work:
                self._session.runs.seek(place.step)
        self.changed.emit()
        return place.step >= 0 and self.on_item

    # Editing

    def add(self) -> None:
        """The current view, after the current item. What was changed in that one goes into the new one."""
        self._session.finish_typing()
        work = self._session.snapshot().without_programs()
        experiment = work.experiment
        title: Words = listed(dict.fromkeys(catalogue.entry(pane.lesson).title for pane in experiment.panes))
        if experiment.preset and not experiment.others:
            title = experiment.about.preset(experiment.preset).title
        if self.item and self.on_item:
            self._left.pop(self.item.key, None)
        self._insert(Item(title, "", work))

    def add_slide(self) -> None:
        self._insert(Item(tr("Title"), "", slide=Slide()))
        self.go(self.index)

    def _insert(self, item: Item) -> None:
        lecture = self.lecture or Lecture(tr("My lecture"))
        at = self.index + 1 if self.item else len(lecture.items)
        longer = lecture.spliced(at, at, item)
        self._key, self._on = item.key, True
        self._document.set_lecture(longer)

    def update(self) -> None:
        self._session.finish_typing()
        if (item := self.item) and not self._session.slide:
            self._on = True
            self._replace(
                Item(
                    item.title, item.notes, self._session.snapshot().without_programs(), steps=item.steps, key=item.key
                )
            )

    def revert(self) -> None:
        """Back to the item as it was put in. Undo brings the changes back."""
        if self.item:
            self._show(self.index, self.item.work)

    def reword(self, gesture: object, **fields: Any) -> None:
        if self.item and self.item.whole:
            self._replace(replace(self.item, **fields), gesture)

    def rename(self, name: str, gesture: object) -> None:
        if self.lecture:
            self._document.set_lecture(replace(self.lecture, name=name), gesture)

    def move(self, source: int, to: int) -> None:
        order = list(range(len(self.items)))
        if self.lecture and source in order and to in order:
            order.insert(to, order.pop(source))
            moved = self.lecture.spliced(0, len(order), *(self.items[i] for i in order))
            self._document.set_lecture(moved)

    def remove(self) -> None:
        if self.lecture and self.item:
            self._document.set_lecture(self.lecture.spliced(self.index, self.index + 1))

    def _replace(self, item: Item, gesture: object = None) -> None:
        if self.lecture:
            self._document.set_lecture(self.lecture.spliced(self.index, self.index + 1, item), gesture)

    def hide_notes(self, hidden: bool) -> None:
        self.notes_hidden = hidden
        self.changed.emit()

    # Walking

    def go(self, index: int, back: bool = False) -> None:
        if 0 <= index < len(self.items):
            self._show(index, self._as_left(self.items[index], back))

    def _as_left(self, item: Item, back: bool = False) -> Saved | None:
        """One that was played to its end begins again, unless the lecturer has stepped back into it."""
        if item.work is None or (left := self._left.get(item.key)) is None:
            return item.work
        return replace(left, pins=item.work.pins, step=item.work.step if left.step == LAST and not back else left.step)

    def _show(self, index: int, work: Saved | None) -> None:
        self._session.finish_typing()
        self._note_place()
        item = self.items[index]
        self._key, self._on, self._turning = item.key, work is not None, True
        try:
            if work:
                self._left[item.key] = work
                self._session.restore(work)
            elif item.slide is not None:
                self._session.show_slide((item.title, item.slide))
            else:
                self._session.report(InputError(item.problem))
        finally:
            self._turning = False
        self._note_place()
        self._touch()
        self._soon.start()

    def neighbour(self, way: int) -> int | None:
        """Broken items are passed over."""
        onward = range(self.index + way, len(self.items) if way > 0 else -1, way)
        return next((i for i in onward if self.items[i].whole), None)

    def turn(self, way: int) -> bool:
        if (index := self.neighbour(way)) is not None:
            self.go(index, back=way < 0)
        return index is not None

    def forward(self) -> None:
        """The clicker's button: the next step, and after the last one, the next item."""
        session = self._session
        if session.slide:
            self.turn(1)
        elif session.player.held() or not (session.runs.at_end and self.turn(1)):
            session.player.forward()

    def back(self) -> None:
        if self._session.slide:
            self.turn(-1)
        elif not (self._session.runs.wanted == 0 and self.turn(-1)):
            self._session.player.back()

    def _prepare_next(self) -> None:
        onward = (work for item in self.items[self.index + 1 :] if (work := self._as_left(item)))
        if work := next(onward, None):
            self._session.runs.prepare(work)
        elif self.lecture is None:
            self._session.runs.end_spares()

    # Keeping track

    def _follow_experiment(self, before: Experiment, refit: bool) -> None:
        now, item = self._session.experiment, self.item
        self._followed = now
        if self._turning or not self.lecture:
            return
        views = ((i, self._left.get(each.key, each.work)) for i, each in enumerate(self.items))
        if found := [i for i, view in views if view and view.experiment is now]:  # as when a turn is undone
            self._key, self._on = self.items[min(found, key=lambda i: abs(i - self.index))].key, True
        elif item and item.work:
            lessons = [{pane.lesson for pane in each.panes} for each in (item.work.experiment, now)]
            elsewhere = self._session.restoring or any(pane.program for pane in now.panes)
            self._on = self._on and not elsewhere and bool(lessons[0] & lessons[1])
        self._note_place()
        self._touch()

    def _note_place(self) -> None:
        if self._turning or not self.lecture or self._followed is not self._session.experiment:
            return
        if (item := self.item) and item.work and self.on_item:
            self._left[item.key] = self._session.snapshot().without_programs()
        if self._settings:  # so that it comes back after a crash too
            self._settings.setValue(ITEM, self.index)
            self._settings.setValue(STEP, min(self._session.runs.wanted, LAST - 1) if self.on_item else -1)

    def _note_pins(self) -> None:
        if self.item and self.item.work and self.on_item:
            self.reword(None, work=replace(self.item.work, pins=self._session.pins))

    def _touch(self) -> None:
        if self.autosave and self.lecture:
            self.autosave.touch()
        self.changed.emit()

    def _follow(self) -> None:
        was, self._last = self._last, self.lecture
        if self.lecture is None:  # closed, or its opening undone: Save must not write another lecture over its file
            if self.autosave and (whole := self._with_changes(was)):
                self.autosave.shelve(whole.in_language(self._appearance.style.language), made=whole != self.on_disk)
            self.path = self.on_disk = None
        if self._session.slide:
            item = self.item
            self._session.show_slide((item.title, item.slide) if item and item.slide is not None else None)
        if self._settings:
            self._settings.setValue(OPEN, self.lecture is not None)
        self._note_place()
        self._soon.start()
        self._touch()

    def stop(self) -> bool:
        """Whether the lecture is safely on disk. It comes back at the next start."""
        self._soon.stop()
        if self.autosave is None:
            return True
        return (self.autosave.close() or not self.unsaved) if self.lecture else self.autosave.wait()
