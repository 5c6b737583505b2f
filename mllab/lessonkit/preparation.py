"""Which columns and rows a lesson gets, and whether they suit it."""

from collections.abc import Sequence

import numpy as np

from mllab.arrays import Bools, Floats, Ints
from mllab.data.dataset import Dataset
from mllab.data.roles import TEST, TRAIN, VALIDATION, split_parts
from mllab.lessonkit.coding import Input
from mllab.lessonkit.endings import LESSON_DATA, Remedy, Unsuitable
from mllab.maths.scaling import offset_and_scale
from mllab.text import InputError, Words, few, quoted, tr, trn

LARGEST, SMALLEST = 1e100, 1e-100  # beyond these, squares overflow or vanish
MAX_CLASSES, MOST_LEVELS = 100, 50


def inputs_and_target(data: Dataset, coded: bool, notes: list[Words]) -> tuple[tuple[int, ...], int]:
    """The target is the one chosen, or a numeric label. Without either, y is predicted from x."""
    target = data.label if data.target is None else data.target
    if target is not None and data.columns[target].levels is None and set(data.features) - {target}:
        return numeric_features(data, [i for i in data.features if i != target], coded, notes), target
    if not data.drawn:
        raise Unsuitable(
            tr("This lesson needs a numeric column to predict, and another to predict it from."), LESSON_DATA
        )
    if len(data.features) > 2:
        notes.append(tr("To use more columns, choose a numeric label to predict."))
    return data.drawn[:1], data.drawn[1]


def numeric_features(data: Dataset, features: Sequence[int], coded: bool, notes: list[Words]) -> tuple[int, ...]:
    """For a lesson that needs numbers: the numeric columns, and then the nominal ones that are to be coded."""
    numeric = [i for i in features if data.columns[i].levels is None]
    nominal = [i for i in features if coded and 1 < len(data.columns[i].levels or ()) <= MOST_LEVELS]
    if not numeric + nominal:
        raise Unsuitable(tr("There is no column to learn from."), LESSON_DATA)
    if left_out := [quoted(data.columns[i].name) for i in features if i not in numeric + nominal]:
        why = tr("Not used, with one value or over {most}: {names}.", most=MOST_LEVELS, names=few(left_out))
        notes.append(why if coded else tr("Not used, since nominal: {names}.", names=few(left_out)))
    return (*numeric, *nominal)


def drawn_pair(data: Dataset, notes: list[Words]) -> tuple[int, ...]:
    if not data.drawn:
        raise Unsuitable(tr("This lesson needs at least two numeric columns."), LESSON_DATA)
    if len(data.features) > 2:
        notes.append(tr("Only the two drawn columns are used."))
    return data.drawn


def any_features(data: Dataset) -> tuple[int, ...]:
    if not data.features:
        raise Unsuitable(tr("There is no column to learn from."), LESSON_DATA)
    return data.features


def usable_rows(data: Dataset, usable: Bools, supervised: bool, notes: list[Words]) -> Ints:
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


def held_out(labels: Ints, tickets: Floats, share: float, kept: Bools | None = None) -> Bools:
    """The same share of each class, which always keeps at least one row to learn from. `kept` rows do not count."""
    held = np.zeros(len(labels), bool)
    if kept is not None and kept.any():
        held[~kept] = held_out(labels[~kept], tickets[~kept], share)
    elif share > 0 and len(labels):
        order = np.lexsort((tickets, labels))
        for members in np.split(order, np.flatnonzero(np.diff(labels[order])) + 1):
            held[members[: min(round(share * len(members)), len(members) - 1)]] = True
    return held


def given_parts(data: Dataset, rows: Ints, notes: list[Words]) -> Ints:
    try:
        parts = split_parts(data)[rows]
    except InputError as error:
        raise Unsuitable(error.message, LESSON_DATA) from None
    train, validation, test = (int((parts == part).sum()) for part in (TRAIN, VALIDATION, TEST))
    if not train:
        raise Unsuitable(tr("The split column leaves no row to train on."), LESSON_DATA)
    note = tr(
        "As the split column says: {train} rows train, {validation} validate and {test} test.",
        train=train,
        validation=validation,
        test=test,
    )
    notes.append(note)
    return parts


def check_size(rows: int, most: int) -> None:
    if rows > most:
        size = min(most, 2000)
        message = tr("This lesson takes at most {most} points, and the data has {rows}.", most=most, rows=rows)
        raise Unsuitable(message, Remedy(tr("Take a sample of {size}", size=size), {"sample": size}))


def check_range(X: Floats) -> None:
    sizes = [float(np.fmax.reduce(np.abs(column), initial=0)) for column in X.T]
    if any(size > LARGEST or 0 < size < SMALLEST for size in sizes):
        message = tr(
            "A column's values are above 1e100 or all below 1e−100, too extreme to compute with. Change its unit."
        )
        raise Unsuitable(message, LESSON_DATA)


def check_powers(X: Floats, degree: int) -> None:
    """For a model that is given powers of the columns without their being rescaled."""
    if np.abs(X).max() > 1e40 ** (1 / degree):
        message = tr("These values are too large to use without standardising.")
        raise Unsuitable(message, Remedy(tr("Standardise inputs"), {"standardise": True}))


def check_classes(data: Dataset, rows: Ints) -> None:
    add_class = Remedy(tr("Draw another class"), action="new-class")
    present = np.unique(data.labels[rows])
    if not len(present):
        message = tr("This lesson learns classes, and no point has one. Choose a label column, or relabel points.")
        raise Unsuitable(message, LESSON_DATA)
    if len(present) == 1:
        message = tr(
            "Every point is of class {name}, so there is nothing to tell apart.", name=quoted(data.classes[present[0]])
        )
        raise Unsuitable(message, add_class, LESSON_DATA)
    if len(data.classes) > MAX_CLASSES:
        message = tr(
            "The label column has {count} different values; this lesson takes at most {most} classes.",
            count=len(data.classes),
            most=MAX_CLASSES,
        )
        raise Unsuitable(message, LESSON_DATA)


def normalisation(X: Floats, method: str, inputs: Sequence[Input]) -> tuple[Floats, Floats]:
    """The offset and scale of each column, learnt from the training rows alone."""
    offset, scale = np.zeros(X.shape[1]), np.ones(X.shape[1])
    for i in range(len(inputs)) if method != "none" else ():
        values = X[~np.isnan(X[:, i]), i]
        if inputs[i].measured and len(values):
            offset[i], scale[i] = offset_and_scale(values, method)
    return offset, scale
