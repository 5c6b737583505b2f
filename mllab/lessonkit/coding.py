"""From a table's columns to a lesson's inputs: gaps filled, and nominal values as 0 and 1."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.data.dataset import MAX_CELLS, MAX_COLUMNS, Column, Dataset
from mllab.lessonkit.endings import LESSON_DATA, Remedy, Unsuitable
from mllab.text import Words, few, number, quoted, tr, trn


@dataclass(frozen=True)
class Input:
    """One column of a lesson's X."""

    column: int  # of the data
    name: str
    levels: tuple[str, ...] | None = None  # of a nominal column that the lesson takes as it is
    indicates: int | None = None  # the level of a nominal column at which it is 1

    @property
    def measured(self) -> bool:
        return self.levels is None and self.indicates is None


def inputs(data: Dataset, chosen: Sequence[int], takes: str, notes: list[Words]) -> list[Input]:
    found: list[Input] = []
    for i in chosen:
        column = data.columns[i]
        if column.levels is None or takes in ("table", "anything"):
            found.append(Input(i, column.name, column.levels))
        else:
            # One of two values says it all. In a regression the intercept stands for the first of any number.
            first = int(len(column.levels) == 2 or takes == "values")
            found += [Input(i, f"{column.name}={level}", None, j) for j, level in enumerate(column.levels)][first:]
    if indicators := [each.name for each in found if each.indicates is not None]:
        if len(found) > MAX_COLUMNS or len(found) * len(data) > MAX_CELLS:
            message = tr("With a column for each nominal value, the table would be too large.")
            raise Unsuitable(message, Remedy(tr("Leave the nominal columns out"), {"coding": "none"}))
        notes.append(tr("Coded as 1 for yes and 0 for no: {names}.", names=few(indicators)))
    return found


def coded(raw: Floats, chosen: Sequence[int], wanted: Sequence[Input]) -> Floats:
    if all(each.indicates is None for each in wanted):
        return raw
    columns = ((raw[:, chosen.index(each.column)], each.indicates) for each in wanted)
    return np.column_stack([x if level is None else np.where(np.isnan(x), np.nan, x == level) for x, level in columns])


def usual(values: Floats, nominal: bool) -> float:
    """The mean, or the commonest level."""
    known = values[~np.isnan(values)]
    if not len(known):
        return np.nan
    return float(np.bincount(known.astype(int)).argmax() if nominal else known.mean())


def filled(raw: Floats, train: Ints, columns: Sequence[Column], notes: list[Words]) -> Floats:
    """From the training rows alone, so that the test rows tell the lesson nothing."""
    told = []
    for i, column in enumerate(columns):
        if column.missing:
            value = usual(raw[train, i], column.levels is not None)
            if np.isnan(value):
                message = tr(
                    "No training row has a value of {column} to fill its gaps with.", column=quoted(column.name)
                )
                raise Unsuitable(message, LESSON_DATA)
            raw[np.isnan(raw[:, i]), i] = value
            told.append(f"{column.name} = {number(value) if column.levels is None else column.levels[int(value)]}")
    if gaps := sum(column.missing for column in columns):
        notes.append(trn("{n} gap is filled: {values}.", "{n} gaps are filled: {values}.", gaps, values=few(told)))
    return raw
