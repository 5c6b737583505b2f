"""Spreadsheets and numpy arrays."""

from pathlib import Path

import numpy as np
from python_calamine import CalamineError, CalamineWorkbook

from mllab.data.dataset import Dataset, exact
from mllab.data.reading.distances import find_distances
from mllab.data.reading.layout import Row, tabulate
from mllab.data.reading.options import Grid, Options, Report, check_size
from mllab.text import InputError, listed, tr


def read_workbook(path: Path, options: Options, report: Report) -> Grid | Dataset:
    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            report.sheets = book.sheet_names
            if options.sheet is not None and options.sheet not in book.sheet_names:
                names = listed(book.sheet_names)
                raise InputError(
                    tr("There is no sheet “{name}”. The sheets are: {names}.", name=options.sheet, names=names)
                )
            sheets = [book.get_sheet_by_name(name) for name in book.sheet_names if options.sheet in (None, name)]
    except CalamineError as error:
        message = tr("This spreadsheet cannot be read: it is damaged, cut short or locked ({error}).", error=str(error))
        raise InputError(message) from None
    tables = [sheet for sheet in sheets if sheet.height > 2 and sheet.width > 1]
    sheet = max(tables or sheets, key=lambda sheet: sheet.height * sheet.width)
    if len(tables) > 1:
        report.warnings.append(tr("Several sheets hold tables; the largest, “{name}”, was read.", name=sheet.name))
    report.sheet = sheet.name
    check_size(sheet.height - 1, sheet.width)
    first = sheet.start[0] + 1 if sheet.start else 1
    rows = [Row(line, [_text(cell) for cell in cells]) for line, cells in enumerate(sheet.to_python(), first)]
    return find_distances(rows, options, report) or tabulate(rows, options.header, report)


def _text(cell: object) -> str:
    if not isinstance(cell, float):
        return str(cell)
    text = exact(cell)
    # A stored 1.234 is not a typed one, which might mean 1234: a fourth decimal settles it.
    return text + "0" if text[-4:-3] == "." and "e" not in text else text


def read_npy(path: Path, report: Report) -> Grid:
    try:
        # Mapping the file checks its length, and reads nothing before the size has been checked.
        array = np.load(path, mmap_mode="r", allow_pickle=False)
    except (ValueError, EOFError) as error:
        raise InputError(
            tr("This .npy file is cut short, or holds Python objects ({error}).", error=str(error))
        ) from None
    named = array.dtype.names
    if array.ndim not in ((1,) if named else (1, 2)) or not array.size:
        raise InputError(tr("This array has shape {shape}; a table needs rows and columns.", shape=str(array.shape)))
    check_size(len(array), len(named) if named else array.size // len(array))
    columns = [array[name] for name in named] if named else list(array.reshape(len(array), -1).T)
    if any(column.dtype.kind not in "biufUS" or column.ndim > 1 for column in columns):
        raise InputError(tr("This array holds {kind}, which is neither real numbers nor text.", kind=str(array.dtype)))
    report.header = bool(named)
    names = list(named or [""] * len(columns))
    return Grid(names, [_cells(column) for column in columns], range(1, len(array) + 1), typed=True)


def _cells(column: np.ndarray) -> list[str] | np.ndarray:
    if column.dtype.kind == "S":
        return [cell.decode("utf-8", "replace") for cell in column.tolist()]
    # As text, an infinity is named like any other bad cell.
    return list(map(str, column.tolist())) if column.dtype.kind == "U" or np.isinf(column).any() else column
