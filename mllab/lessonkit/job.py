"""An experiment made ready for a lesson: the usable rows, sampled, split and normalised as asked."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol, TypeVar

import numpy as np

from mllab.arrays import Bools, Floats, Ints
from mllab.data.dataset import Dataset
from mllab.lessonkit import preparation
from mllab.lessonkit.about import PREPARATION, About, Preparation
from mllab.lessonkit.decisions import Chance
from mllab.lessonkit.parameters import Parameter, Values
from mllab.scene.frame import Axis, Key, Plot
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Cloud, Colour, Mark, Role
from mllab.scene.ties import Tie
from mllab.text import Words, tr

T = TypeVar("T")


class Task(Protocol):
    """What a job needs of an experiment."""

    @property
    def about(self) -> About: ...
    @property
    def data(self) -> Dataset: ...
    @property
    def values(self) -> Values: ...
    @property
    def seed(self) -> int: ...
    @property
    def uses_data(self) -> bool: ...
    @property
    def opened(self) -> tuple[object, ...]: ...


@dataclass(frozen=True, eq=False)
class Part:
    rows: Ints  # their numbers in the data set
    X: Floats
    y: Ints  # class indices, with -1 where there is none; in regression, the target values


class Job:
    def __init__(self, experiment: Task, split: tuple[Ints, Ints] | None = None) -> None:
        """`split` names the training and test rows, for a lesson that runs another."""
        self.experiment, self.data, self.values = experiment, experiment.data, experiment.values
        self.preparation = Preparation({**{p.name: p.default for p in PREPARATION}, **self.values})
        self.notes: list[Words] = []
        self.chance = Chance()
        self.chosen: dict[str, Any] = {}
        self.offered: dict[str, tuple[Any, ...]] = {}
        self.takes = experiment.about.takes
        self.columns, self._target = self._choose_columns() if experiment.uses_data else ((), None)
        columns = [self.data.columns[i] for i in self.columns]
        self.levels = tuple(column.levels for column in columns)  # None for a numeric column
        self._all = np.column_stack([c.values for c in columns] or [np.full((len(self.data), 2), np.nan)])
        self._y = self.data.labels if self._target is None else self.data.columns[self._target].values
        train = test = np.empty(0, int)
        if split:
            train, test = (rows[self._complete[rows]] for rows in split)
            preparation.check_size(len(train), experiment.about.max_rows)
        elif experiment.uses_data:
            train, test = self._choose_rows(experiment)
        self.offset, self.scale = preparation.normalisation(self._all[train], self.preparation.normalise, self.levels)
        self.train, self.test = self._part(train), self._part(test)
        self.X, self.y = self.train.X, self.train.y

    def value(self, parameter: Parameter[T]) -> T:
        """For a helper that several lessons share, each with settings of its own."""
        value: T = self.values[parameter.name]
        return value

    def chose(self, name: str, value: T) -> T:
        """Notes the value in force for a parameter that may be left to the lesson, for its editor to show."""
        self.chosen[name] = value.item() if isinstance(value, np.generic) else value
        return value

    def offer(self, name: str, options: Iterable[Any]) -> None:
        """Fills a parameter's list. Do it before judging the value, so that a wrong one can be put right."""
        self.offered[name] = tuple(options)

    def _choose_columns(self) -> tuple[tuple[int, ...], int | None]:
        if self.takes == "values":
            return preparation.inputs_and_target(self.data, self.notes)
        if self.takes == "pair":
            return preparation.drawn_pair(self.data, self.notes), None
        if self.takes == "anything":
            return tuple(dict.fromkeys((*self.data.drawn, *range(len(self.data.columns))))), None
        choose = preparation.any_features if self.takes == "table" else preparation.numeric_features
        return choose(self.data, self.notes), None

    def _choose_rows(self, experiment: Task) -> tuple[Ints, Ints]:
        data, classified, regression = self.data, self.takes in ("classes", "table"), self.takes == "values"
        usable = self._complete & ~np.isnan(self._y) if regression else self._complete
        rows = preparation.usable_rows(data, usable, classified, self.notes)

        def tickets(purpose: int) -> Floats:
            """One a row, so that drawing one more point does not reshuffle the sample or the split."""
            return np.random.default_rng([experiment.seed, purpose]).random(len(data))[rows]

        if 0 < self.preparation.sample < len(rows):
            self.notes.append(tr("A sample of {size} of {rows} rows.", size=self.preparation.sample, rows=len(rows)))
            rows = np.sort(rows[np.argsort(tickets(1))[: self.preparation.sample]])
            self.chance.certain = True
        strata = 0 * rows if regression else data.labels[rows]
        held = preparation.held_out(strata, tickets(2), self.preparation.holdout)
        self.chance.certain |= bool(held.any())
        preparation.check_size(int((~held).sum()), experiment.about.max_rows)
        preparation.check_range(np.column_stack([self._all[rows], self._y[rows]]) if regression else self._all[rows])
        if classified:
            preparation.check_classes(data, rows[~held])
        return rows[~held], rows[held]

    @cached_property
    def _complete(self) -> Bools:
        """The rows that the lesson can answer for."""
        return np.logical_or(self.takes in ("table", "anything"), ~np.isnan(self._all).any(axis=1))

    @property
    def has_gaps(self) -> bool:
        return bool(np.isnan(self._all).any())

    def _part(self, rows: Ints) -> Part:
        X = (self._all[rows] - self.offset) / self.scale
        X.flags.writeable = False
        return Part(rows, X, self._y[rows])

    @property
    def names(self) -> list[str]:
        return [self.data.columns[i].name for i in self.columns]

    @property
    def target_name(self) -> str:
        target = self.data.label if self._target is None else self._target
        return "" if target is None else self.data.columns[target].name

    @property
    def curve(self) -> bool:
        """Whether the plane shows a target against its one input."""
        return self.takes == "values" and len(self.columns) == 1

    @property
    def xy(self) -> Floats:
        """Where the training rows are on the plane."""
        return np.column_stack([self.X, self.y]) if self.curve else self.X[:, :2]

    @cached_property
    def _plane_units(self) -> tuple[tuple[float, float], tuple[float, float]]:
        """The offset and scale of the two axes. A target is never normalised."""
        (x, y), (width, height) = [*self.offset.tolist(), 0.0][:2], [*self.scale.tolist(), 1.0][:2]
        return (x, y), (width, height)

    @property
    def planar(self) -> bool:
        """Whether the two drawn columns are all that the lesson sees, so that regions can be drawn."""
        return self.X.shape[1] == 2 and not self.tabular

    @property
    def tabular(self) -> bool:
        """Whether the rows must take the plane's place."""
        return (len(self.levels) == 1 and not self.curve) or any(levels is not None for levels in self.levels)

    @cached_property
    def bounds(self) -> Bounds:
        offset, scale = self._plane_units
        return Bounds.around((self.data.xy - offset) / scale)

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
        offset, scale = self._plane_units
        faded = None if dimmed is None else self._mask(self.train.rows[dimmed])
        return Cloud(colour=colours, hollow=hollow, dimmed=faded, offset=offset, scale=scale)

    @cached_property
    def _training(self) -> Ints | slice:
        return slice(None) if len(self.train.rows) == len(self.data) else self.train.rows

    def _mask(self, rows: Ints) -> Bools:
        mask = np.zeros(len(self.data), bool)
        mask[rows] = True
        return mask

    def plane(self, marks: Sequence[Mark], legend: Sequence[Key] = (), bounds: Bounds | None = None) -> Plot:
        held_out = [Key(tr("held out"), Role.MUTED, "circle", hollow=True)] if len(self.test.rows) else []
        x, y = [*self.names, self.target_name][:2] if self.columns else ("x", "y")
        return Plot(marks, bounds or self.bounds, Axis(x), Axis(y), [*legend, *held_out])

    def tie(self, rows: int | Ints | Bools, pick: bool = False) -> Tie:
        """To some of the training rows, as points of the cloud."""
        return Tie("data", self.train.rows[rows], pick)

    def per_row(self, values: Sequence[Any] | Floats | Ints, rows: Ints | None = None) -> list[Any]:
        """Values for the training rows, spread over the whole data set with None for the rest."""
        spread = np.full(len(self.data), None)
        spread[self.train.rows if rows is None else rows] = values
        return spread.tolist()

    def predictions(self, predict: Callable[[Floats], Ints]) -> list[Any]:
        """The predicted class or value of every row that has all its features, trained on or not."""
        part = self._part(np.flatnonzero(self._complete))
        found = predict(part.X)
        return self.per_row(found if self.takes == "values" else np.array(self.data.classes, object)[found], part.rows)
