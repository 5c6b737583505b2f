"""Edits to a data set. Each returns a new one and shares the columns that it leaves alone."""

from dataclasses import replace
from itertools import count

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.data.dataset import MAX_ROWS, Column, Dataset, class_name
from mllab.text import InputError, tr


def with_column(data: Dataset, index: int, column: Column) -> Dataset:
    return replace(data, columns=(*data.columns[:index], column, *data.columns[index + 1 :]))


def with_values(data: Dataset, index: int, rows: Ints, values: Floats | float) -> Dataset:
    changed = data.columns[index].values.copy()
    changed[rows] = values
    return with_cells(data, index, replace(data.columns[index], values=changed))


def with_cells(data: Dataset, index: int, column: Column) -> Dataset:
    """Notes when an input changes under a spare column, which may have been worked out from it."""
    old, spare = data.columns[index].values, set(data.candidates()) - {*data.features, data.target}
    if spare and not data.moved and index in data.features and index != data.target:
        data = replace(data, moved=bool((old != column.values)[~np.isnan(old)].any()))
    return with_column(data, index, column)


def add_rows(data: Dataset, n: int) -> Dataset:
    """Append `n` rows in which everything is missing."""
    if len(data) + n > MAX_ROWS:
        raise InputError(tr("A data set holds at most {most} rows.", most=MAX_ROWS))
    blank = np.full(n, np.nan)
    columns = tuple(replace(c, values=np.concatenate([c.values, blank])) for c in data.columns)
    first = int(data.ids[-1]) + 1 if len(data) else 0
    return replace(data, columns=columns, ids=np.concatenate([data.ids, first + np.arange(n)]))


def add_points(data: Dataset, xy: Floats, label: int) -> Dataset:
    if not data.drawn:
        raise InputError(tr("This table has no two numeric columns to draw on. Clear it to draw points."))
    rows = len(data) + np.arange(len(xy))
    return relabel(move(add_rows(data, len(xy)), rows, xy), rows, label)


def place_point(data: Dataset, xy: Floats, label: int) -> Dataset:
    """Whoever places a point wants to see what it does, so it is never held out."""
    data = add_points(data, xy[None], label)
    return replace(data, placed=data.placed | {int(data.ids[-1])})


def move(data: Dataset, rows: Ints, xy: Floats) -> Dataset:
    for axis, index in enumerate(data.drawn):
        data = with_values(data, index, rows, xy[:, axis])
    return data


def remove(data: Dataset, rows: Ints) -> Dataset:
    columns = tuple(replace(c, values=np.delete(c.values, rows)) for c in data.columns)
    placed = data.placed.difference(data.ids[rows].tolist())  # a later row may get the same id
    return replace(data, columns=columns, ids=np.delete(data.ids, rows), placed=placed)


def relabel(data: Dataset, rows: Ints, label: int) -> Dataset:
    """Give rows a class, making the class if it is new. The label -1 takes their class away."""
    if (label < 0 and data.label is None) or data.label in data.drawn:
        return data
    if data.label is not None and data.columns[data.label].levels is None:
        return with_values(data, data.label, rows, np.nan if label < 0 else _numeric_label(data.classes, label))
    index = len(data.columns) if data.label is None else data.label
    if data.label is None:
        column = Column(unused_name(data, "class"), np.full(len(data), np.nan), ())
    else:
        column = data.columns[index].nominal
    column = replace(column, levels=class_names(data, label + 1))
    data = replace(with_column(data, index, column), label=index)
    return with_values(data, index, rows, np.nan if label < 0 else label)


def _numeric_label(classes: tuple[str, ...], label: int) -> float:
    """A numeric label stays numeric. Among many values, the first five classes run from the least to the greatest."""
    if len(classes) > 20:
        return float(classes[min(label, 4) * (len(classes) - 1) // 4])
    return float(classes[label]) if label < len(classes) else float(("-1", *classes)[-1]) + 1


def class_names(data: Dataset, at_least: int) -> tuple[str, ...]:
    """The data's classes, then the names that further ones would get."""
    names = list(data.classes)
    fresh = (name for name in map(class_name, count(len(names))) if name not in data.classes)
    return (*names, *(next(fresh) for _ in range(at_least - len(names))))


def unused_name(data: Dataset, stem: str) -> str:
    taken = {column.name for column in data.columns}
    names = (stem if i == 1 else f"{stem} {i}" for i in count(1))
    return next(name for name in names if name not in taken)
