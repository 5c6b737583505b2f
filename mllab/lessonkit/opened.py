"""A file as the value of a parameter that holds a lesson's input."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from mllab.data.dataset import Column
from mllab.data.lists import folded, text_of
from mllab.data.reading.cells import is_word
from mllab.data.reading.files import MAX_PROSE_BYTES, WORKBOOKS, read_cells, read_file, read_prose
from mllab.data.reading.options import Options, Report
from mllab.disk import checked_file, file_errors
from mllab.lessonkit.parameters import Grid, Lists, Parameter, Series
from mllab.lessonkit.structures import World
from mllab.text import InputError, Words, few, quoted, tr

Opened = tuple[object, list[Words]]  # the value, and any warnings


def read_input(parameter: Parameter, path: Path, options: Options) -> Opened:
    if isinstance(parameter, Lists):
        reading = read_file(path, replace(options, kind=parameter.reads))
        return text_of(reading.data), reading.report.warnings
    if isinstance(parameter, World) and path.suffix.lower() in WORKBOOKS:
        return [row.cells for row in read_cells(path, options, Report(), MAX_PROSE_BYTES)], []
    if isinstance(parameter, Series):
        return _series(parameter, path, options)
    if isinstance(parameter, Grid) and not isinstance(parameter, World):
        return _matrix(parameter, path, options)
    return read_prose(path, options), []


def _columns(path: Path, options: Options) -> tuple[list[Column], list[Words]]:
    """Without one that names the rows."""
    with file_errors(path):
        checked_file(path, MAX_PROSE_BYTES)
    reading = read_file(path, replace(options, kind="table"))
    corner, *top = (float(column.values[0]) for column in reading.data.columns)
    if (
        options.header is None
        and np.isnan(corner)
        and top[:1] in ([0], [1])
        and len(top) > 1
        and (np.diff(top) == 1).all()
    ):
        reading = read_file(path, replace(options, kind="table", header=True))  # rows and columns are numbered
    first, *rest = columns = list(reading.data.columns)
    words = len(first.levels or ()) == len(first.values) and all(map(is_word, first.levels or ()))
    naming = words or (first.is_id and reading.report.header)
    return rest if rest and naming else columns, reading.report.warnings


def _require_whole(columns: list[Column], numbers: bool) -> None:
    for j, column in enumerate(columns, 1):
        if column.missing:
            row = int(np.isnan(column.values).argmax()) + 1
            raise InputError(tr("Row {row}, column {column} of the values holds no number.", row=row, column=j))
        if numbers and (words := list(filter(is_word, column.levels or ()))):
            raise InputError(
                tr("Column {column} holds {text}, which is no number.", column=j, text=quoted(words[0][:30]))
            )


def _matrix(parameter: Grid, path: Path, options: Options) -> Opened:
    columns, warnings = _columns(path, options)
    _require_whole(columns, numbers=True)
    rows = [[column.cell(i) for column in columns] for i in range(len(columns[0].values))]
    if parameter.most[0] == len(columns) == 1:
        rows = [[cell for (cell,) in rows]]
    if not parameter.allows(len(rows), len(rows[0])):
        message = tr("The file's table is {size}, and “{name}” must be {expected}.", size=f"{len(rows)}×{len(rows[0])}")
        raise InputError(message.with_values(name=parameter.label, expected=parameter.expected()))
    return rows, warnings


def _series(parameter: Series, path: Path, options: Options) -> Opened:
    if parameter.word:
        cells = [cell for row in read_cells(path, options, Report(), MAX_PROSE_BYTES) for cell in row.filled]
        if cells and not any(re.sub(rf"{parameter.word}|[\s、]", "", folded(cell)) for cell in cells):
            return " ".join(cells), []
    columns, warnings = _columns(path, options)
    if len(columns) > 1 and len(columns[0].values) > 1:
        message = tr("The file has the columns {names}. Keep only the one with the observations.")
        raise InputError(message.with_values(names=few([quoted(column.name) for column in columns])))
    _require_whole(columns, numbers=not parameter.word)
    return " ".join(column.cell(i) for column in columns for i in range(len(column.values))), warnings
