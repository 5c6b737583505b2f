"""An experiment made ready for a lesson: the usable rows, sampled, split and normalised as asked."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from mllab.arrays import Bools, Floats, Ints, Rng
from mllab.data.dataset import Dataset
from mllab.engine.endings import LESSON_DATA, Remedy, Unsuitable
from mllab.engine.experiment import Experiment
from mllab.scene.frame import Axis, Key, Plot
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Cloud, Colour, Mark, Role
from mllab.text import Words, tr, trn

LARGEST, SMALLEST = 1e100, 1e-100  # beyond these, squares overflow or vanish
MAX_CLASSES = 100


@dataclass(frozen=True, eq=False)
class Part:
    rows: Ints  # their numbers in the data set
    X: Floats
    y: Ints  # class indices; -1 where there is none


class Job:
    def __init__(self, experiment: Experiment) -> None:
        self.data = data = experiment.data
        self.values = experiment.values
        self.notes: list[Words] = []
        self.takes = experiment.about.takes
        features = _any_features if self.takes == "table" else _numeric_features
        self.columns = features(data, self.notes) if experiment.uses_data else ()
        self.levels = tuple(data.columns[i].levels for i in self.columns)  # None for a numeric column
        self._all = np.column_stack([data.columns[i].values for i in self.columns] or [np.full((len(data), 2), np.nan)])
        train = test = np.empty(0, int)
        if experiment.uses_data:
            train, test = self._choose_rows(experiment)
        self._offset, self._scale = _normalisation(self._all[train], self.values["normalise"], self.levels)
        self.train, self.test = self._part(train), self._part(test)
        self.X, self.y = self.train.X, self.train.y

    def _choose_rows(self, experiment: Experiment) -> tuple[Ints, Ints]:
        supervised = self.takes != "points"
        rows = _usable_rows(self.data, self._complete, supervised, self.notes)
        # A ticket a row, so that drawing one more point does not reshuffle the sample or the split.
        tickets = np.random.default_rng([experiment.seed, 1]).random
        if 0 < self.values["sample"] < len(rows):
            self.notes.append(tr("A sample of {size} of {rows} rows.", size=self.values["sample"], rows=len(rows)))
            rows = np.sort(rows[np.argsort(tickets(len(self.data))[rows])[: self.values["sample"]]])
        held = _held_out(self.data, rows, self.values["holdout"], np.random.default_rng([experiment.seed, 2]))
        _check_size(int((~held).sum()), experiment.about.max_rows)
        _check_range(self._all[rows])
        if supervised:
            _check_classes(self.data, rows[~held])
        return rows[~held], rows[held]

    @cached_property
    def _complete(self) -> Bools:
        """The rows that the lesson can answer for."""
        return np.logical_or(self.takes == "table", ~np.isnan(self._all).any(axis=1))

    @property
    def has_gaps(self) -> bool:
        return bool(np.isnan(self._all).any())

    def _part(self, rows: Ints) -> Part:
        X = (self._all[rows] - self._offset) / self._scale
        X.flags.writeable = False
        return Part(rows, X, self.data.labels[rows])

    @property
    def names(self) -> list[str]:
        return [self.data.columns[i].name for i in self.columns]

    @property
    def target_name(self) -> str:
        return "" if self.data.label is None else self.data.columns[self.data.label].name

    def target(self, row: int) -> str:
        """A training row's class."""
        return self.data.classes[self.y[row]]

    @property
    def xy(self) -> Floats:
        """Where the training rows are on the plane."""
        return self.X[:, :2]

    @property
    def planar(self) -> bool:
        """Whether the two drawn columns are all that the lesson sees, so that regions can be drawn."""
        return self.X.shape[1] == 2 and not self.tabular

    @property
    def tabular(self) -> bool:
        """Whether the rows must take the plane's place."""
        return len(self.levels) == 1 or any(levels is not None for levels in self.levels)

    @cached_property
    def bounds(self) -> Bounds:
        if not self.data.drawn:
            return Bounds.around(np.empty((0, 2)))
        return Bounds.around((self._all[:, :2] - self._offset[:2]) / self._scale[:2])

    @cached_property
    def digits(self) -> int:
        """Significant digits that tell positions apart, even far from the origin."""
        b = self.bounds
        ratio = max(max(abs(b.x0), abs(b.x1)) / b.width, max(abs(b.y0), abs(b.y1)) / b.height)
        return int(np.clip(3 + np.log10(max(ratio, 1)), 3, 15))

    def cloud(self, colour: Colour, test_colour: Colour = Role.NONE, dimmed: Bools | None = None) -> Cloud:
        """The data's points, from a colour for each training row. Rows left out are faint."""
        colours = np.full(len(self.data), Role.FAINT, np.int16)
        colours[self._training] = colour
        colours[self.test.rows] = test_colour
        hollow = self._mask(self.test.rows) if len(self.test.rows) else None
        (x, y), (width, height) = self._offset[:2].tolist(), self._scale[:2].tolist()
        faded = None if dimmed is None else self._mask(self.train.rows[dimmed])
        return Cloud(colour=colours, hollow=hollow, dimmed=faded, offset=(x, y), scale=(width, height))

    @cached_property
    def _training(self) -> Ints | slice:
        return slice(None) if len(self.train.rows) == len(self.data) else self.train.rows

    def _mask(self, rows: Ints) -> Bools:
        mask = np.zeros(len(self.data), bool)
        mask[rows] = True
        return mask

    def plane(self, marks: Sequence[Mark], legend: Sequence[Key] = (), bounds: Bounds | None = None) -> Plot:
        held_out = [Key(tr("held out"), Role.MUTED, "circle", hollow=True)] if len(self.test.rows) else []
        x, y = self.names[:2] or ("x", "y")
        return Plot(marks, bounds or self.bounds, Axis(x), Axis(y), [*legend, *held_out])

    def per_row(self, values: Sequence[Any], rows: Ints | None = None) -> list[Any]:
        """Values for the training rows, spread over the whole data set with None for the rest."""
        spread = np.full(len(self.data), None)
        spread[self.train.rows if rows is None else rows] = values
        return list(spread)

    def predictions(self, predict: Callable[[Floats], Ints]) -> list[str | None]:
        """The predicted class of every row that has all its features, trained on or not."""
        part = self._part(np.flatnonzero(self._complete))
        return self.per_row([self.data.classes[c] for c in predict(part.X).tolist()], part.rows)


def _numeric_features(data: Dataset, notes: list[Words]) -> tuple[int, ...]:
    if not data.drawn:
        raise Unsuitable(tr("This lesson needs at least two numeric columns."), LESSON_DATA)
    numeric = tuple(i for i in data.features if data.columns[i].levels is None)
    if nominal := len(data.features) - len(numeric):
        notes.append(trn("{n} nominal column is not used.", "{n} nominal columns are not used.", nominal))
    if len(numeric) > 2:
        notes.append(tr("{count} columns are used; two are drawn.", count=len(numeric)))
    return numeric


def _any_features(data: Dataset, notes: list[Words]) -> tuple[int, ...]:
    if not data.features:
        raise Unsuitable(tr("There is no column to learn from."), LESSON_DATA)
    if len(data.features) > 2 and all(data.columns[i].levels is None for i in data.features):
        return _numeric_features(data, notes)
    return data.features


def _usable_rows(data: Dataset, usable: Bools, supervised: bool, notes: list[Words]) -> Ints:
    if not len(data):
        raise Unsuitable(tr("There are no points yet. Draw some, or load data."), LESSON_DATA)
    if not usable.any():
        raise Unsuitable(tr("Every row lacks a value in one of the chosen columns."), LESSON_DATA)
    if missing := int((~usable).sum()):
        notes.append(
            trn("{n} row with a missing value is left out.", "{n} rows with missing values are left out.", missing)
        )
    if supervised:
        if unlabelled := int((usable & (data.labels < 0)).sum()):
            notes.append(
                trn("{n} row without a class is left out.", "{n} rows without a class are left out.", unlabelled)
            )
        usable = usable & (data.labels >= 0)
    return np.flatnonzero(usable)


def _held_out(data: Dataset, rows: Ints, share: float, rng: Rng) -> Bools:
    """The same share of each class, which always keeps at least one row to learn from."""
    held = np.zeros(len(rows), bool)
    if share > 0:
        labels = data.labels[rows]
        order = np.lexsort((rng.random(len(data))[rows], labels))
        for members in np.split(order, np.flatnonzero(np.diff(labels[order])) + 1):
            held[members[: min(round(share * len(members)), len(members) - 1)]] = True
    return held


def _check_size(rows: int, most: int) -> None:
    if rows > most:
        size = min(most, 2000)
        message = tr("This lesson takes at most {most} points, and the data has {rows}.", most=most, rows=rows)
        raise Unsuitable(message, Remedy(tr("Take a sample of {size}", size=size), {"sample": size}))


def _check_range(X: Floats) -> None:
    sizes = [float(np.fmax.reduce(np.abs(column), initial=0)) for column in X.T]
    if any(size > LARGEST or 0 < size < SMALLEST for size in sizes):
        message = tr(
            "A column's values are above 1e100 or all below 1e−100, too extreme to compute with. Change its unit."
        )
        raise Unsuitable(message, LESSON_DATA)


def _check_classes(data: Dataset, rows: Ints) -> None:
    add_class = Remedy(tr("Draw another class"), action="new-class")
    present = np.unique(data.labels[rows])
    if not len(present):
        message = tr("This lesson learns classes, and no point has one. Choose a label column, or relabel points.")
        raise Unsuitable(message, LESSON_DATA)
    if len(present) == 1:
        message = tr(
            "Every point is of class {name}, so there is nothing to tell apart.", name=data.classes[present[0]]
        )
        raise Unsuitable(message, add_class, LESSON_DATA)
    if len(data.classes) > MAX_CLASSES:
        message = tr(
            "The label column has {count} different values; this lesson takes at most {most} classes.",
            count=len(data.classes),
            most=MAX_CLASSES,
        )
        raise Unsuitable(message, LESSON_DATA)


def _normalisation(X: Floats, method: str, levels: Sequence[object]) -> tuple[Floats, Floats]:
    """The offset and scale of each column, learnt from the training rows alone."""
    offset, scale = np.zeros(X.shape[1]), np.ones(X.shape[1])
    for i in range(len(levels)) if method != "none" else ():
        values = X[~np.isnan(X[:, i]), i]
        if levels[i] is None and len(values):
            offset[i], spread = (values.min(), np.ptp(values)) if method == "minmax" else (values.mean(), values.std())
            scale[i] = spread if np.ptp(values) > 0 else 1
    return offset, scale
