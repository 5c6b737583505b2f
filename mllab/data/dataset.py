"""An immutable table of numeric and nominal columns, and the part that each column plays."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np

from mllab.arrays import Bools, Floats, Ints
from mllab.text import InputError, Words, listed, tr

MAX_ROWS = 2_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 30_000_000
MY_POINTS = tr("My points")

Kind = Literal["table", "distances"]
Picture = Literal["auto", "columns", "components", "matrix", "rows"]


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    values: Floats  # NaN where missing; in a nominal column, indices into `levels`
    levels: tuple[str, ...] | None = None
    is_id: bool = False

    def __post_init__(self) -> None:
        self.values.flags.writeable = False

    def __getstate__(self) -> dict[str, Any]:
        """The window may cache a value while another thread is sending the column to the worker."""
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    @property
    def kind(self) -> str:
        return "numeric" if self.levels is None else "nominal"

    @cached_property
    def span(self) -> float:
        return max(
            float(np.fmax.reduce(self.values, initial=-np.inf)) - float(np.fmin.reduce(self.values, initial=np.inf)), 0
        )

    @property
    def constant(self) -> bool:
        """It has one value, or none."""
        return not self.span > 0

    @cached_property
    def missing(self) -> int:
        return int(np.isnan(self.values).sum())

    def summary(self) -> dict[str, object]:
        """Enough to see at a glance that the column was read rightly."""
        present = self.values[~np.isnan(self.values)]
        if self.levels is not None:
            return {"distinct": len(self.levels), "levels": list(self.levels[:10])}
        return {"min": float(present.min()), "max": float(present.max())} if len(present) else {}

    def cell(self, row: int) -> str:
        """The value as the user would type it; empty where it is missing."""
        value = float(self.values[row])
        if np.isnan(value):
            return ""
        return exact(value) if self.levels is None else self.levels[int(value)]

    @cached_property
    def nominal(self) -> "Column":
        """This column with each distinct value as a level."""
        if self.levels is not None:
            return self
        present = ~np.isnan(self.values)
        distinct, codes = np.unique(self.values[present], return_inverse=True)
        values = np.full(len(self.values), np.nan)
        values[present] = codes
        return replace(self, values=values, levels=tuple(exact(v) for v in distinct.tolist()))


def exact(value: float) -> str:
    """The shortest text that reads back as the same number."""
    return repr(value).removesuffix(".0")


@dataclass(frozen=True, eq=False)
class Dataset:
    name: Words
    columns: tuple[Column, ...]
    features: tuple[int, ...]  # the columns that lessons learn from; the first two are drawn
    label: int | None = None
    # Rising numbers that follow rows through edits, so a point keeps its colour during a rerun.
    ids: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    target: int | None = None  # what a regression predicts, in place of a numeric label; others may learn from it
    split: int | None = None  # the column that says which rows train, validate and test
    guessed: tuple[str, ...] = ()  # of "label" and "target", those that nobody has confirmed
    kind: Kind = "table"  # of distances, the features are a square matrix, and two further numeric columns a map
    edges: str = ""  # TSPLIB's name for the way in which the file measures a distance
    picture: Picture = "auto"  # how more than two columns are shown
    placed: frozenset[int] = frozenset()  # the ids of points that were placed by hand, and so are always trained on
    moved: bool = False  # an input has been edited, so a column that no lesson reads may no longer fit its row

    def __post_init__(self) -> None:
        if len(self.ids) != len(self):
            object.__setattr__(self, "ids", np.arange(len(self)))

    def __len__(self) -> int:
        return len(self.columns[0].values)

    def __getstate__(self) -> dict[str, Any]:
        """Cached arrays stay behind when the data set crosses to the worker."""
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    @classmethod
    def of_points(cls, name: Words, xy: Floats, labels: Ints | None = None) -> Self:
        X = np.asarray(xy, float)
        X = X if X.ndim == 2 else X.reshape(-1, 2)
        features = tuple(range(X.shape[1]))
        columns = [Column("xy"[i] if len(features) == 2 else f"x{i + 1}", X[:, i].copy()) for i in features]
        if labels is None:
            return cls(name, tuple(columns), features)
        levels = tuple(class_name(i) for i in range(int(np.max(labels, initial=-1)) + 1))
        columns.append(Column("class", np.where(labels < 0, np.nan, labels), levels))
        return cls(name, tuple(columns), features, len(features))

    @cached_property
    def drawn(self) -> tuple[int, ...]:
        """The two columns on the plane: features, or one feature and a numeric label. None if there are no two."""
        if self.kind == "distances":
            return ()
        columns = (*self.features, self.label) if len(self.features) == 1 else self.features
        numeric = [i for i in columns if i is not None and self.columns[i].levels is None]
        return tuple(numeric[:2]) if len(numeric) >= 2 else ()

    @cached_property
    def xy(self) -> Floats:
        """Each row's place on the plane; NaN where it has none."""
        if not self.drawn:
            return np.full((len(self), 2), np.nan)
        return np.column_stack([self.columns[i].values for i in self.drawn])

    @property
    def by_hand(self) -> Bools:
        return np.isin(self.ids, list(self.placed))

    @cached_property
    def labels(self) -> Ints:
        """Each row's index into `classes`; -1 where it has no class."""
        if self.label is None:
            return np.full(len(self), -1, np.int32)
        return np.nan_to_num(self.columns[self.label].nominal.values, nan=-1).astype(np.int32)

    @property
    def classes(self) -> tuple[str, ...]:
        return () if self.label is None else self.columns[self.label].nominal.levels or ()

    def find(self, name: str) -> int:
        """The column with this name (in any letter case), or with this number from 1."""
        names = [column.name for column in self.columns]
        if name in names:
            return names.index(name)
        alike = [i for i, n in enumerate(names) if n.casefold() == name.strip().casefold()]
        if len(alike) == 1:
            return alike[0]
        if name.isdecimal() and 1 <= int(name) <= len(names):
            return int(name) - 1
        message = tr("There is no column “{name}”. The columns are: {names}.", name=name, names=listed(names[:30]))
        raise InputError(message)

    def name_of(self, column: int | None) -> str | None:
        return None if column is None else self.columns[column].name

    @property
    def cells(self) -> int:
        return len(self) * len(self.columns)

    def candidates(self) -> list[int]:
        """The columns that may be features by default: all but ids, the label and the split."""
        return [i for i, c in enumerate(self.columns) if not c.is_id and i not in (self.label, self.split)]

    def row_names(self, rows: Iterable[int]) -> list[str]:
        """From the column that names the rows, or else their numbers."""
        ids = min((c for c in self.columns if c.is_id), key=lambda c: c.levels is None, default=None)
        return [(ids.cell(row) if ids else "") or str(row + 1) for row in rows]

    def with_default_features(self) -> Self:
        """The first two numeric columns; in a table without two, every column."""
        if self.kind == "distances":
            return self
        numeric = [i for i in self.candidates() if self.columns[i].levels is None]
        numeric.sort(key=lambda i: (self.columns[i].constant, 0 < self.columns[i].missing == len(self)))  # come last
        return replace(self, features=tuple(numeric[:2] if len(numeric) >= 2 else self.candidates()))


def class_name(index: int) -> str:
    """A, B, … Z, AA, AB, …"""
    higher, letter = divmod(index, 26)
    return (class_name(higher - 1) if higher else "") + chr(ord("A") + letter)


def no_points() -> Dataset:
    return Dataset.of_points(MY_POINTS, np.empty((0, 2)))
