"""The open experiment and lecture. Every change goes through here, so every change can be undone."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from mllab.data.dataset import Dataset
from mllab.documents.experiment import Experiment
from mllab.documents.handiwork import Handiwork, builds_on
from mllab.documents.lecture import Lecture
from mllab.lessonkit.parameters import Values

UNDO_LIMIT = 300


class Document(QObject):
    changed = Signal(object, bool)  # the experiment before, and whether the plane is a new one
    lecture_changed = Signal()

    def __init__(self, experiment: Experiment, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.experiment = experiment
        self.mine: Dataset | None = experiment.data if experiment.own_data else None  # last drawn or opened
        self.lecture: Lecture | None = None
        self.made = Handiwork()
        self.gesture: object = None  # the one behind the change being announced
        self.making = False  # that change works on what was there, and does not replace it
        self.place: Callable[[], int] | None = None  # if set, parameters change from that place in the run on
        self.history = QUndoStack(self)
        self.history.setUndoLimit(UNDO_LIMIT)

    def apply(self, experiment: Experiment, refit: bool = False, gesture: object = None, making: bool = False) -> None:
        """Changes that share a gesture (one stroke, one drag of a slider) are undone together."""
        if (experiment := experiment.paired()) != self.experiment:
            self.gesture = gesture
            self._change(partial(self.become, refit=refit, making=making), self.experiment, experiment, gesture)
            self.gesture = None

    def set_lecture(self, lecture: Lecture | None, gesture: object = None) -> None:
        if lecture != self.lecture:
            self._change(self._take_lecture, self.lecture, lecture, gesture)

    def _change(self, become: Callable[[Any], None], before: object, after: object, gesture: object) -> None:
        """Qt could merge the changes of a gesture, but PySide never frees a command that was merged away."""
        latest = None if self.history.canRedo() else self.history.command(self.history.index() - 1)
        if gesture is not None and isinstance(latest, _Change) and latest.gesture is gesture:
            latest.after = after
            become(after)
        else:
            self.history.push(_Change(become, before, after, gesture))

    def _take_lecture(self, lecture: Lecture | None) -> None:
        self.lecture = lecture
        self.lecture_changed.emit()

    def set_values(self, values: Values, gesture: object = None) -> None:
        current = self.experiment
        if self.place and values:
            self.apply(current.with_changes(self.place(), values), False, gesture, making=True)
            return
        changed = current.with_values(values)
        if changed.values != current.values:
            self.made.note(changed, values)
            making = all(builds_on(current.values[name], changed.values[name]) for name in values)
            self.apply(changed, any(current.about.parameter(name).refits for name in values), gesture, making)

    def edit(self, data: Dataset, gesture: object = None, keep: bool = True) -> None:
        self.mine = data if keep else self.mine
        self.made.data.add(data)
        self.apply(self.experiment.with_edit(data), False, gesture, builds_on(self.experiment.data, data))

    def recast(self, data: Dataset) -> None:
        """The same table, with other columns drawn or predicted."""
        self.mine = data
        if self.experiment.data in self.made.data:
            self.made.data.add(data)
        self.apply(self.experiment.with_data(data), refit=True, making=True)

    def load(self, data: Dataset, gesture: object = None, mine: bool = True) -> None:
        self.mine = data if mine else self.mine
        self.apply(self.experiment.with_data(data).as_suggested(), True, gesture)

    def activate(self, pane: int) -> None:
        """Only where the user is working changes, so there is nothing to undo."""
        if pane != self.experiment.pane:
            self.become(self.experiment.with_active(pane), False)

    def become(self, experiment: Experiment, refit: bool, making: bool = False) -> None:
        before, self.experiment, self.making = self.experiment, experiment, making
        self.changed.emit(before, refit)


class _Change(QUndoCommand):
    def __init__(self, become: Callable[[Any], None], before: object, after: object, gesture: object) -> None:
        super().__init__()
        self._become, self._before, self.after, self.gesture = become, before, after, gesture

    def redo(self) -> None:
        self._become(self.after)

    def undo(self) -> None:
        self._become(self._before)
