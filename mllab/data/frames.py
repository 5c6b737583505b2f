"""A data set from a program's arrays, or from a data frame of any library that has `columns` and `to_list`."""

from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from mllab.data.dataset import Column, Dataset
from mllab.data.edits import unused_name
from mllab.data.reading.options import check_size
from mllab.data.reading.roles import assign_roles
from mllab.data.roles import with_all_features, with_label
from mllab.text import InputError, quoted, tr

NAME = tr("My points")


def dataset_of(X: Any, y: Any, regression: bool) -> Dataset:
    """A frame's roles are guessed as a file's are. An array's columns are all features."""
    data = X if isinstance(X, Dataset) else _table(X)
    if y is None:
        return data
    if isinstance(y, str):
        label = data.find(y)
    else:
        column = _column(unused_name(data, str(getattr(y, "name", None) or ("target" if regression else "class"))), y)
        if len(column.values) != len(data):
            raise InputError(tr("X has {rows} rows, and y has {labels}.", rows=len(data), labels=len(column.values)))
        data, label = replace(data, columns=(*data.columns, column)), len(data.columns)
    freed = () if data.label is None or (isinstance(X, Dataset) and isinstance(y, str)) else (data.label,)
    return with_label(replace(data, features=tuple(sorted({*data.features, *freed}))), label)


def _table(X: Any) -> Dataset:
    if hasattr(X, "columns"):
        check_size(len(X), len(X.columns))
        if len(set(map(str, X.columns))) < len(X.columns) or not len(X.columns):
            raise InputError(tr("A column needs a name that no other column has."))
        return with_all_features(replace(assign_roles([_column(str(name), X[name]) for name in X.columns]), name=NAME))
    try:
        table = X if isinstance(X, np.ndarray) else np.array(X, object)
        table = np.asarray(table[:, None] if table.ndim == 1 else table)
        rows, width = table.shape
    except ValueError:
        rows = width = 0
    if not width:
        raise InputError(
            tr("X must be a table: an array of one or two dimensions, a data frame, a path or a built-in name.")
        )
    check_size(rows, width)
    names = ["x", "y"][:width] if width <= 2 else [f"x{i + 1}" for i in range(width)]
    return Dataset(NAME, tuple(map(_column, names, table.T)), tuple(range(width)))


def _column(name: str, values: Any) -> Column:
    found = (
        values
        if isinstance(values, np.ndarray)
        else np.array(values.to_list() if hasattr(values, "to_list") else list(values), object)
    )
    found = found[:, 0] if found.shape[1:] == (1,) else found
    if found.ndim != 1 or any(isinstance(cell, list | tuple | np.ndarray | complex) for cell in found[:1].tolist()):
        raise InputError(tr("{column} must have one number or word in each row.", column=quoted(name)))
    if found.dtype.kind not in "iuf":
        cells = [None if _missing(cell) else cell for cell in found.tolist()]
        if not all(cell is None or (isinstance(cell, Real) and not isinstance(cell, bool)) for cell in cells):
            codes = {word: i for i, word in enumerate(dict.fromkeys(str(cell) for cell in cells if cell is not None))}
            return Column(
                name, np.array([np.nan if cell is None else codes[str(cell)] for cell in cells], float), tuple(codes)
            )
        found = np.array(cells, float)
    if np.isinf(found).any():
        raise InputError(tr("{column} has an infinite value.", column=quoted(name)))
    return Column(name, np.array(found, float))


def _missing(cell: object) -> bool:
    """None, NaN, and pandas' NA and NaT."""
    return cell is None or (not isinstance(cell, str) and str(cell) in ("nan", "<NA>", "NaT"))
