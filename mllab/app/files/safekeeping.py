"""The one rule for work: whatever the user made can be got back, and browsing never pushes it out."""

from collections import defaultdict
from pathlib import Path
from weakref import WeakSet

from PySide6.QtCore import QObject

from mllab.app.files.autosave import Autosave
from mllab.app.session import Message, Session
from mllab.app.teaching.lectures import Lectures
from mllab.data.dataset import Dataset
from mllab.documents.experiment import Experiment
from mllab.documents.saved import Saved
from mllab.lessonkit.endings import Remedy
from mllab.text import tr


class Safekeeping(QObject):
    """Shelves the work on screen when it is about to lose something made that no file and no lecture holds."""

    def __init__(self, session: Session, lectures: Lectures) -> None:
        super().__init__(session)
        self._session, self._document, self._lectures = session, session.document, lectures
        self.autosave: Autosave | None = None
        # By the user's file that holds them, or under None on the shelf.
        self._stored_data: defaultdict[Path | None, WeakSet[Dataset]] = defaultdict(WeakSet)
        self._stored_inputs: defaultdict[Path | None, set[object]] = defaultdict(set)
        self._document.changed.connect(self._follow)

    def at_risk(self, experiment: Experiment) -> set[object]:
        made, lecture = self._document.made, self._lectures.whole
        found = made.within(experiment).difference(*self._stored_inputs.values(), *self._stored_data.values())
        return found.difference(*map(made.within, lecture.experiments if found and lecture else ()))

    def stored(self, experiment: Experiment, path: Path | None = None) -> None:
        """It is in a file that autosave will not write over. A file of the user's holds nothing else now."""
        if path:
            self._stored_data[path].clear()
            self._stored_inputs[path].clear()
        self._stored_data[path].add(experiment.data)
        self._stored_inputs[path] |= self._document.made.within(experiment) - {experiment.data}

    def recovered(self, experiment: Experiment) -> None:
        """Autosave goes on in its file, so it is at risk again."""
        self._document.made.adopt(experiment)
        self._stored_inputs[None] -= self._document.made.within(experiment)

    def shelve(self, work: Saved) -> None:
        if self.autosave:
            self.autosave.shelve(work, made := bool(self.at_risk(work.experiment)))
            if made:  # or else its file is among the browsed ones, which do not last
                self.stored(work.experiment)

    def _follow(self, before: Experiment, refit: bool) -> None:
        now, made = self._document.experiment, self._document.made
        if self._document.making or not self.at_risk(before) - made.within(now):
            return
        self.shelve(Saved(before))
        typed = made.inputs(before)
        if typed and now.preset and now.lesson == before.lesson:
            back = Remedy(tr("Bring it back"), typed)
            words = tr("What you entered is kept under File ▸ Earlier work.")
            self._session.tell(Message(words, [back], calm=True, brief=True))
