"""Edits made in the table view: typing into cells, and changing columns and their roles."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from mllab.data import edits
from mllab.data.dataset import MAX_COLUMNS, Column, Dataset
from mllab.data.reading.cells import MISSING, amount, is_blank, tidy
from mllab.text import InputError, tr


def type_in(data: Dataset, row: int, column: int, block: Sequence[Sequence[str]]) -> Dataset:
    """Fill cells from this one on, adding rows as needed. One cell that does not fit refuses them all."""
    width = max(map(len, block))
    if column + width > len(data.columns):
        raise InputError(tr("The cells are {count} columns wide, and do not fit here.", count=width))
    if (extra := row + len(block) - len(data)) > 0:
        data = edits.add_rows(data, extra)
    for i in range(width):
        texts = {row + r: tidy(cells[i]) for r, cells in enumerate(block) if i < len(cells)}
        data = _keeping_roles(data, column + i, _filled(data.columns[column + i], texts), edits.with_cells)
    return data


def _filled(column: Column, texts: dict[int, str]) -> Column:
    values = column.values.copy()
    words = any(not is_blank(text) and amount(text) is None for text in texts.values())
    if column.levels is None and not (words and column.missing == len(values)):
        values[list(texts)] = [_number(text, row, column) for row, text in texts.items()]
        return replace(column, values=values)
    codes = {level: i for i, level in enumerate(column.levels or ())}
    for row, text in texts.items():
        values[row] = np.nan if text.casefold() in MISSING else codes.setdefault(text, len(codes))
    return replace(column, values=values, levels=tuple(codes))


def _number(text: str, row: int, column: Column) -> float:
    if is_blank(text):
        return np.nan
    found, place = amount(text), {"row": row + 1, "column": column.name, "text": text[:40]}
    if found is None or found.unit:
        raise InputError(tr("Row {row}, column “{column}”: “{text}” is not a number.", **place))
    if found.ambiguous and "," in text:
        raise InputError(
            tr("Row {row}, column “{column}”: “{text}” can be read two ways. Leave the comma out.", **place)
        )
    return found.value(".")


def _keeping_roles(
    data: Dataset, index: int, column: Column, put: Callable[[Dataset, int, Column], Dataset] = edits.with_column
) -> Dataset:
    """A column that changes its kind may no longer be drawn, or may now be."""
    changed = put(data, index, column)
    same_kind = column.kind == data.columns[index].kind
    changed = changed if same_kind or index != data.target else replace(changed, target=None)
    return changed if same_kind or (data.drawn and index not in data.drawn) else changed.with_default_features()


def switch_kind(data: Dataset, index: int) -> Dataset:
    column = data.columns[index]
    if column.levels is None:
        return _keeping_roles(data, index, column.nominal)
    present = np.flatnonzero(~np.isnan(column.values))
    codes, first = np.unique(column.values[present].astype(int), return_index=True)
    numbers = np.full(len(column.levels) + 1, np.nan)  # the last is for missing values
    numbers[codes] = [_number(column.levels[c], int(present[i]), column) for c, i in zip(codes, first, strict=True)]
    values = numbers[np.nan_to_num(column.values, nan=-1).astype(int)]
    return _keeping_roles(data, index, replace(column, values=values, levels=None))


def rename(data: Dataset, index: int, name: str) -> Dataset:
    name = tidy(name)
    if not name or any(c.name == name for i, c in enumerate(data.columns) if i != index):
        raise InputError(tr("A column needs a name that no other column has."))
    return edits.with_column(data, index, replace(data.columns[index], name=name))


def add_column(data: Dataset) -> Dataset:
    if len(data.columns) >= MAX_COLUMNS:
        raise InputError(tr("A data set holds at most {most} columns.", most=MAX_COLUMNS))
    column = Column(edits.unused_name(data, "column"), np.full(len(data), np.nan))
    wider = replace(data, columns=(*data.columns, column))
    return wider if data.drawn else wider.with_default_features()


def remove_column(data: Dataset, index: int) -> Dataset:
    if len(data.columns) == 1:
        raise InputError(tr("A table needs at least one column."))
    features = tuple(i - (i > index) for i in data.features if i != index)
    label, target, split = (
        None if i in (None, index) else i and i - (i > index) for i in (data.label, data.target, data.split)
    )
    columns = data.columns[:index] + data.columns[index + 1 :]
    narrower = replace(data, columns=columns, features=features, label=label, target=target, split=split)
    return narrower if narrower.drawn else narrower.with_default_features()
