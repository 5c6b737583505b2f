"""An experiment made ready for a lesson: the usable rows, sampled, split, filled, coded and normalised as asked."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Protocol, TypeVar, cast

import numpy as np

from mllab.arrays import Bools, Floats, Ints
from mllab.data.dataset import Dataset
from mllab.data.roles import TEST, TRAIN, VALIDATION
from mllab.lessonkit import coding, given, preparation
from mllab.lessonkit.about import PREPARATION, About, Preparation
from mllab.lessonkit.decisions import Chance, Used
from mllab.lessonkit.endings import LESSON_DATA, Unsuitable
from mllab.lessonkit.parameters import Parameter, Values
from mllab.lessonkit.projection import Projection, project
from mllab.lessonkit.schedule import Change, Live, in_force
from mllab.maths.optimisers import Descent
from mllab.scene.frame import Axis, Key, Plot
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Cloud, Colour, Field, Mark, Role, Rule
from mllab.scene.places import Places
from mllab.scene.ties import Tie
from mllab.text import Words, quoted, tr

T = TypeVar("T")
D = TypeVar("D", bound=Descent)
FEW_ROWS, MOST_SLICED = 30, 12  # rows that can be read as a table; columns through which a slice still says something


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
    @property
    def changes(self) -> tuple[Change, ...]: ...


@dataclass(frozen=True, eq=False)
class Part:
    rows: Ints  # their numbers in the data set
    X: Floats
    y: Ints  # class indices, with -1 where there is none; in regression, the target values


class Job:
    def __init__(self, experiment: Task, split: tuple[Ints, Ints] | None = None) -> None:
        """`split` names the training and test rows, for a lesson that runs another."""
        self.experiment, self.data, self.values = experiment, experiment.data, dict(experiment.values)
        self._tuned: list[Descent] = []
        self.changed: set[str] = set()  # the parameters that the user changed just before the state being made
        self.preparation = Preparation({**{p.name: p.default for p in PREPARATION}, **self.values})
        self.notes: list[Words] = []
        self.chance = Chance()
        self.chosen: dict[str, Any] = {}
        self.offered: dict[str, tuple[Any, ...]] = {}
        self.takes = experiment.about.takes
        self.distances: Floats | None = None  # between all the data's rows, if it is a matrix of them
        chosen, self._target = self._choose_columns() if experiment.uses_data else ((), None)
        self._all = np.column_stack(
            [self.data.columns[i].values for i in chosen] or [np.full((len(self.data), 2), np.nan)]
        )
        if self.distances is not None:
            self._all = np.arange(len(self.data), dtype=float)[:, None]
        self._y = self.data.labels if self._target is None else self.data.columns[self._target].values
        self._filling = self.preparation.missing == "fill" and self.takes != "anything"
        # The rows that the lesson can answer for.
        self._complete = np.ones(len(self._all), bool)
        if self.has_gaps and not (self._filling or self.takes in ("table", "anything")):
            self._complete = ~np.isnan(self._all).any(axis=1)
        train = validation = test = np.empty(0, int)
        if split:
            train, test = (rows[self._complete[rows]] for rows in split)
            preparation.check_size(len(train), experiment.about.max_rows)
        elif experiment.uses_data:
            train, validation, test = self._choose_rows(experiment)
        if self._filling:
            self._all = coding.filled(self._all, train, [self.data.columns[i] for i in chosen], self.notes)
        self.inputs = coding.inputs(self.data, chosen, self.takes, self.notes)
        self._all = coding.coded(self._all, chosen, self.inputs)
        self.columns = tuple(each.column for each in self.inputs)  # of the data; an indicator's is its nominal column
        self.levels = tuple(each.levels for each in self.inputs)  # None for a column of numbers
        rescaling = self.preparation.normalise if self.distances is None else "none"
        self.offset, self.scale = preparation.normalisation(self._all.take(train, axis=0), rescaling, self.inputs)
        self.train, self.validation, self.test = map(self._part, (train, validation, test))
        self.X, self.y = self.train.X, self.train.y
        if experiment.about.by_column and self.data.picture == "components":
            self.notes.append(tr("This lesson works column by column, so it draws columns and not components."))
        supervised = self.takes in ("classes", "table")
        features = tuple(i for i in dict.fromkeys((*self.data.features, *chosen)) if i in chosen)
        label = self.data.label if supervised else self._target
        self.used = Used(features, label, len(train), self.tabular) if experiment.uses_data else None

    def value(self, parameter: Parameter[T]) -> T:
        """For a helper that several lessons share, each with settings of its own."""
        value: T = self.values[parameter.name]
        return value

    def live(self, make: Callable[[], T]) -> T:
        """A record of rules that follows the live parameters which it is made from."""
        return cast(T, Live(make)) if self.experiment.changes else make()

    def tuned(self, optimiser: D) -> D:
        """An optimiser whose rate follows the live parameter `rate`."""
        self._tuned.append(optimiser)
        return optimiser

    def go_on_to(self, place: int) -> None:
        """Before the algorithm makes the state at this place."""
        self.stand_at(place)
        for optimiser in self._tuned if "rate" in self.changed else ():
            optimiser.rate = self.values["rate"]

    def stand_at(self, place: int) -> None:
        """Puts the values in force for the state at this place, to make it or to tell of it."""
        if changes := self.experiment.changes:
            self.values.update(in_force(self.experiment.values, changes, place))
            self.changed = {change.name for change in changes if change.place == place - 1}

    def chose(self, name: str, value: T) -> T:
        """Notes the value in force for a parameter that may be left to the lesson, for its editor to show."""
        self.chosen[name] = value.item() if isinstance(value, np.generic) else value
        return value

    def offer(self, name: str, options: Iterable[Any]) -> None:
        """Fills a parameter's list. Do it before judging the value, so that a wrong one can be put right."""
        self.offered[name] = tuple(options)

    def _choose_columns(self) -> tuple[tuple[int, ...], int | None]:
        data, coded = self.data, self.preparation.coding == "indicators"
        if data.kind == "distances" and self.takes != "anything":
            if not self.experiment.about.takes_distances:
                raise given.refusal()
            self.distances = given.matrix_of(data)
            return data.features[:1], None
        if self.takes == "values":
            return preparation.inputs_and_target(data, coded, self.notes)
        if self.takes == "pair":
            return preparation.drawn_pair(data, self.notes), None
        if self.takes == "anything":
            return tuple(dict.fromkeys((*data.drawn, *range(len(data.columns))))), None
        if self.takes == "table":
            return preparation.any_features(data), None
        chosen = preparation.numeric_features(data, data.features, coded, self.notes)
        if len(coding.inputs(data, chosen, self.takes, [])) < self.experiment.about.least_columns:
            raise Unsuitable(tr("This lesson needs at least two numeric columns."), LESSON_DATA)
        return chosen, None

    def _choose_rows(self, experiment: Task) -> tuple[Ints, Ints, Ints]:
        data, classified, regression = self.data, self.takes in ("classes", "table"), self.takes == "values"
        usable = self._complete & ~np.isnan(self._y) if regression else self._complete
        rows = preparation.usable_rows(data, usable, classified, self.notes)
        # Points placed by hand are always trained on, unless there are no others to hold out.
        self._kept = data.by_hand if data.placed and not data.by_hand[rows].all() else np.zeros(len(data), bool)

        def tickets(purpose: int) -> Floats:
            """One a row, so that drawing one more point does not reshuffle the sample or the split."""
            return np.random.default_rng([experiment.seed, purpose]).random(len(data))[rows]

        if 0 < self.preparation.sample < len(rows):
            self.notes.append(tr("A sample of {size} of {rows} rows.", size=self.preparation.sample, rows=len(rows)))
            rows = np.sort(rows[np.argsort(tickets(1) - self._kept[rows])[: self.preparation.sample]])
            self.chance.certain = True
        if data.split is None:
            strata = 0 * rows if regression else data.labels[rows]
            held = preparation.held_out(strata, tickets(2), self.preparation.holdout, self._kept[rows])
            parts = np.where(held, TEST, TRAIN)
            self.chance.certain |= bool(parts.any())
        else:
            parts = np.where(self._kept[rows], TRAIN, preparation.given_parts(data, rows, self.notes))
        train, validation, test = (rows[parts == part] for part in (TRAIN, VALIDATION, TEST))
        train = self._thinned(train)
        preparation.check_size(len(train), experiment.about.max_rows)
        used = self._all.take(rows, axis=0)
        preparation.check_range(np.column_stack([used, self._y[rows]]) if regression else used)
        if classified:
            preparation.check_classes(data, train)
        return train, validation, test if len(test) else validation

    def _thinned(self, train: Ints) -> Ints:
        """A smaller share is part of every larger one, and keeps a row of each class."""
        if (share := self.preparation.train_share) == 1:
            return train
        self.chance.certain = True
        strata = self.data.labels[train] * (self.takes in ("classes", "table"))
        tickets = np.random.default_rng([self.experiment.seed, 6]).random(len(self.data))[train]
        return train[~preparation.held_out(strata, tickets, 1 - share, self._kept[train])]

    def set_aside(self, share: float) -> Bools:
        """Of the training rows, those that a hold-out of this share takes in any lesson that learns classes."""
        self.chance.certain = True
        tickets = np.random.default_rng([self.experiment.seed, 2]).random(len(self.data))[self.train.rows]
        return preparation.held_out(self.y, tickets, share, self.kept)

    @property
    def kept(self) -> Bools:
        """The training rows that a lesson must not set aside."""
        placed = self.data.by_hand[self.train.rows]
        return placed & (not placed.all())

    @property
    def has_gaps(self) -> bool:
        return bool(np.isnan(self._all).any())

    def _part(self, rows: Ints) -> Part:
        X = self._all.take(rows, axis=0)
        if self.offset.any() or (self.scale != 1).any():
            X = (X - self.offset) / self.scale
        X.flags.writeable = False
        return Part(rows, X, self._y[rows])

    def inputs_from(self, raw: Floats, columns: Sequence[int]) -> Floats:
        """Rows that have values for these columns of the data, coded and normalised as X is."""
        ours = list(dict.fromkeys(self.columns))
        return (coding.coded(raw[:, [columns.index(i) for i in ours]], ours, self.inputs) - self.offset) / self.scale

    @property
    def names(self) -> list[str]:
        return [each.name for each in self.inputs]

    @property
    def target_name(self) -> str:
        target = self.data.label if self._target is None else self._target
        return "" if target is None else self.data.columns[target].name

    @cached_property
    def variance(self) -> float:
        """Of the training rows' targets, in regression."""
        return float(self.y.var())

    @property
    def curve(self) -> bool:
        """Whether the plane shows a target against its one input."""
        return self.takes == "values" and len(self.columns) == 1

    @property
    def planar(self) -> bool:
        """Whether the two drawn columns are all that the lesson sees."""
        return self.levels == (None, None) and not self.tabular if self.columns else True

    @cached_property
    def tabular(self) -> bool:
        """Whether the rows take the plane's place: when asked, or where nominal values say more than a picture."""
        numeric, picture = self.levels.count(None), self.data.picture
        if self.takes != "table":
            return numeric < len(self.levels)
        small = numeric < len(self.levels) and (numeric < 2 or len(self.data) <= FEW_ROWS)
        return picture == "rows" or not numeric or (picture == "auto" and small)

    @cached_property
    def projection(self) -> Projection:
        if not self.columns:
            return Projection.of_columns(np.zeros(2), (0, 1), ("x", "y"))
        if self.distances is not None:
            return given.Map.of(self.data, self.distances)
        return project(self.X, self.inputs, "columns" if self.experiment.about.by_column else self.data.picture)

    def place(self, X: Floats) -> Floats:
        """Where rows of inputs, or one row, are on the plane."""
        return self.projection.place(X)

    def lift(self, xy: Floats) -> Floats:
        """The rows of inputs that places on the plane stand for: with more than two columns, a slice."""
        return self.projection.lift(xy)

    @cached_property
    def xy(self) -> Floats:
        """Where the training rows are on the plane."""
        return np.column_stack([self.X, self.y]) if self.curve else self.place(self.X)

    @cached_property
    def _cloud(self) -> Cloud:
        """Where the plane is the data's drawn pair, the window has the positions, and the tools can change them."""
        if not self.columns:
            return Cloud()
        pair = list(self.projection.pair)
        drawn = (*self.columns, self._target) if self.curve else tuple(self.columns[i] for i in pair)
        whole = not (self._filling and any(self.data.columns[i].missing for i in self.data.drawn))
        if len(drawn) == 2 and drawn == self.data.drawn and whole:
            (x, y), (width, height) = [*self.offset[pair].tolist(), 0.0][:2], [*self.scale[pair].tolist(), 1.0][:2]
            return Cloud(offset=(x, y), scale=(width, height))  # a target is never normalised
        X = (self._all - self.offset) / self.scale
        return Cloud(places=Places.of(np.column_stack([X, self._y]) if self.curve else self.place(X)))

    def places(self, rows: Ints | slice = slice(None)) -> Floats:
        """Where any of the data's rows are on the plane."""
        cloud = self._cloud
        return ((cloud.places or self.data).xy[rows] - cloud.offset) / cloud.scale

    @property
    def line(self) -> bool:
        """Whether the plane is a number line."""
        return len(self.projection.pair) == 1 and not self.curve

    @property
    def faithful(self) -> bool:
        """Whether the plane or line hides nothing, so that any place on it is a whole row."""
        return self.planar or (self.line and len(self.columns) == 1)

    @cached_property
    def bounds(self) -> Bounds:
        box = Bounds.around(self.places())
        return Bounds(box.x0, box.x1, -box.width / 8, box.width / 8) if self.line else box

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
        faded = None if dimmed is None else self._mask(self.train.rows[dimmed])
        return replace(self._cloud, colour=colours, hollow=hollow, dimmed=faded)

    @cached_property
    def _training(self) -> Ints | slice:
        return slice(None) if len(self.train.rows) == len(self.data) else self.train.rows

    def _mask(self, rows: Ints) -> Bools:
        mask = np.zeros(len(self.data), bool)
        mask[rows] = True
        return mask

    def plane(
        self, marks: Sequence[Mark], legend: Sequence[Key] = (), bounds: Bounds | None = None, sliced: bool = False
    ) -> Plot:
        """`sliced` says that some mark, other than a Field, shows a function of the inputs."""
        held_out = [Key(tr("held out"), Role.MUTED, "circle", hollow=True)] if len(self.test.rows) else []
        if self.distances is not None:
            return Plot(marks, bounds or self.bounds, None, None, [*legend, *held_out], given.ONLY_A_MAP, False)
        x, y = (self.names[0], self.target_name) if self.curve else self.projection.names
        sliced = not self.faithful and (sliced or any(isinstance(mark, Field) for mark in marks))
        return Plot(
            [Rule(key="number line", at=0, vertical=False, colour=Role.FAINT), *marks] if self.line else marks,
            bounds or self.bounds,
            Axis(x),
            None if self.line else Axis(y),
            [*legend, *held_out],
            self.projection.slice if sliced else "",
            drawable=self._cloud.places is None,
        )

    @property
    def sliceable(self) -> bool:
        """Whether a function of the inputs is worth drawing over the plane."""
        return len(self.columns) <= MOST_SLICED and not self.tabular and not self.curve and self.distances is None

    def row_number(self, point: int) -> int:
        """The number that a training row has in the data table."""
        return int(self.train.rows[point]) + 1

    def quoted_class(self, label: int | np.integer) -> str:
        return quoted(self.data.classes[label])

    def point_names(self, points: Sequence[int] | Ints) -> list[str]:
        """Of some of the training rows."""
        return self.data.row_names(self.train.rows[list(points)].tolist())

    def tie(self, rows: int | Ints | Bools, pick: bool = False) -> Tie:
        """To some of the training rows, as points of the cloud."""
        return Tie("data", self.train.rows[rows], pick)

    def per_row(self, values: Sequence[Any] | Floats | Ints, rows: Ints | None = None) -> list[Any]:
        """Values for the training rows, spread over the whole data set with None for the rest."""
        rows = self.train.rows if rows is None else rows
        if isinstance(values, np.ndarray) and np.array_equal(rows, np.arange(len(self.data))):
            return values.tolist()
        spread = np.full(len(self.data), None)
        spread[rows] = values
        return spread.tolist()

    def predictions(self, predict: Callable[[Floats], Ints]) -> list[Any]:
        """The predicted class or value of every row that has all its features, trained on or not."""
        part = self._part(np.flatnonzero(self._complete))
        found = predict(part.X)
        return self.per_row(found if self.takes == "values" else np.array(self.data.classes, object)[found], part.rows)
