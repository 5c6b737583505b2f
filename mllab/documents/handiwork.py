"""What the user has made with their own hands, as against what they have only picked or opened."""

from weakref import WeakSet

from mllab.data.dataset import Dataset
from mllab.documents.experiment import Experiment
from mllab.lessonkit.parameters import Grid, Line, Name, Pad, Values

SHORT = 40  # characters: a text no longer than this is retyped rather than replaced


class Handiwork:
    def __init__(self) -> None:
        self.data: WeakSet[Dataset] = WeakSet()
        self._inputs: set[int] = set()  # hashes, since a drag makes hundreds

    def note(self, experiment: Experiment, values: Values) -> None:
        self._inputs |= {_mark(name, value) for name, value in _inputs(experiment).items() if name in values}

    def adopt(self, experiment: Experiment) -> None:
        """Work that was made in an earlier sitting."""
        if experiment.own_data:
            self.data.add(experiment.data)
        for pane in experiment.panes:
            self.note(pane, {} if pane.preset else pane.values)

    def inputs(self, experiment: Experiment) -> Values:
        """The active pane's texts, matrices and drawings that were made."""
        return {name: value for name, value in _inputs(experiment).items() if _mark(name, value) in self._inputs}

    def within(self, experiment: Experiment) -> set[object]:
        found: set[object] = {_mark(*entry) for pane in experiment.panes for entry in self.inputs(pane).items()}
        return found | {experiment.data} if experiment.data in self.data and len(experiment.data) else found


def _mark(name: str, value: object) -> int:
    return hash((name, repr(value)))  # as numbers, -1 and -2 have the same hash


def _inputs(experiment: Experiment) -> Values:
    own = (p for p in experiment.about.own_parameters if isinstance(p, Grid | Pad | Line) and not isinstance(p, Name))
    return {p.name: value for p in own if (value := experiment.values[p.name]) and value != p.default}


def builds_on(old: object, new: object) -> bool:
    """An edit that does away with more than half of the rows or the text replaces the work."""
    if isinstance(old, Dataset) and isinstance(new, Dataset):
        return 2 * len(new) >= len(old)
    if isinstance(old, str) and isinstance(new, str) and len(old) > SHORT:
        return 2 * (_same_start(old, new) + _same_start(old[::-1], new[::-1])) >= len(old)
    return True


def _same_start(a: str, b: str) -> int:
    return next((i for i, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))
