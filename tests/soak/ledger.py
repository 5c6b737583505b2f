"""What the random user has made, and whether it can still be got back from the window or the disk."""

from functools import lru_cache

from mllab.documents.lecture import Lecture, open_file
from mllab.lessonkit.parameters import Grid, Pad, Page


def parts_of(work):
    """Of an experiment or a lecture: its points, texts, matrices and drawings; notes, slides and changed items."""
    if isinstance(work, Lecture):
        words = {("notes", item.notes) for item in work.items} | {("slide", item.slide) for item in work.items}
        changes = {("item", i.changed.lesson, _typed(i.changed)) for i in work.items if i.changed}
        return words.union(changes, *map(parts_of, work.experiments))
    typed = {
        (name, str(value))
        for pane in work.panes
        for name, value in pane.values.items()
        if isinstance(parameter := pane.about.parameter(name), Grid | Pad | Page) and value != parameter.default
    }
    return typed | ({("points", work.data.xy.tobytes())} if len(work.data) else set())


def _typed(experiment):
    """A file gives 1.0 back for 1, and that is no loss."""
    return str({name: experiment.about.parameter(name).check(value) for name, value in experiment.values.items()})


@lru_cache(maxsize=500)
def _parts_in(path, changed):
    found = open_file(path)
    return parts_of(found if isinstance(found, Lecture) else found.experiment)


class Ledger:
    def __init__(self, window, folder):
        self._window, self._folder, self.made = window, folder, set()

    def in_window(self):
        lecture = self._window.lectures.whole
        return parts_of(self._window.session.experiment) | (parts_of(lecture) if lecture else set())

    def look(self):
        self._item = self._window.lectures.item and self._window.lectures.item.key
        return self.in_window()

    def note(self, before):
        self.made |= self.in_window() - before

    def lost(self, before):
        """What was made, was in the window, and is now nowhere."""
        gone, lectures = (before & self.made) - self.in_window(), self._window.lectures
        if lectures.on_item and lectures.item.key is self._item:  # a further change to an item replaces the last
            gone = {part for part in gone if part[0] != "item"}
        if gone:
            self._window.files.autosave.wait()
            self._window.lectures.autosave.wait()
            for path in (*self._window.files.earlier(), *self._folder.glob("*.mllab")):
                gone -= _parts_in(path, path.stat().st_mtime_ns)
        return [str(part)[:600] for part in gone]
