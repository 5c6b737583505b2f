"""Decides whether a table is a matrix of distances, and makes one whole and symmetric."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mllab.arrays import Floats
from mllab.data.dataset import MAX_COLUMNS, Column, Dataset, exact
from mllab.data.reading.cells import amount, is_number
from mllab.data.reading.columns import make_columns, unique_names
from mllab.data.reading.layout import COMMENT, SUMMARY, TITLES, Row, skipped
from mllab.data.reading.options import Grid, Options, Report, check_size
from mllab.data.reading.triangles import Square, squares
from mllab.text import InputError, Words, join, quoted, tr

SLACK = TITLES + 4  # by which the counts of a matrix's rows and cells may differ
NOT_A_MATRIX = tr(
    "This is no matrix of distances. That is a square or a triangle of numbers, with zeros or nothing on its diagonal."
)


def may_be_matrix(rows: int, width: int) -> bool:
    return rows <= MAX_COLUMNS + SLACK and abs(rows - width) <= SLACK


def find_distances(rows: list[Row], options: Options, report: Report) -> Dataset | None:
    """None for an ordinary table."""
    if options.kind == "table" or len(rows) > 3 * MAX_COLUMNS:
        return None
    rows = [row for row in rows if row.width and not _is_comment(row)]
    if not rows or not may_be_matrix(len(rows), max(row.width for row in rows)):
        return None
    notes: list[Row] = []
    while len(rows) > 3 and len(notes) < 3 and _is_note(rows[-1], rows):
        notes.insert(0, rows.pop())
    chosen, doubt = options.kind == "distances", None
    for square in squares(rows, options.header, report.separator == " "):
        if not (square.agreed or _all_numbers(square)):
            continue
        trial = Report(separator=report.separator)
        given = _numbers(square, options, trial)
        if not (chosen or _looks_like_distances(square, given)):
            continue
        if problem := fault(square.names, given):
            if chosen or square.ragged:
                raise InputError(problem)
            doubt = doubt or (problem if square.agreed or len(given) > 3 else None)
            continue
        for row in (*square.titles, *notes):
            if row.filled != [str(len(given))]:  # PHYLIP starts with the count
                skipped(row, report)
        report.header, report.decimal = square.header, trial.decimal
        report.warnings += trial.warnings[:3]
        return distance_table(square.names, given)
    if doubt := doubt or _mismatch(rows):
        report.warnings.append(join(doubt, tr("So the file is read as an ordinary table, not as distances.")))
    return None


def distances_in(columns: Sequence[Column], options: Options, report: Report) -> Dataset | None:
    """For the formats that come as columns, not as rows of text."""
    n = len(columns[0].values)
    if len(columns) - n not in (0, 1) or any(column.levels is not None for column in columns[-n:]):
        return None
    rows = [Row(i + 1, [column.cell(i) for column in columns]) for i in range(n)]
    top = [Row(0, [column.name for column in columns])] if report.header else []
    return find_distances(top + rows, replace(options, header=bool(top), decimal="."), report)


def _is_comment(row: Row) -> bool:
    return bool(COMMENT.match(row.cells[0])) and row.cells[0].strip() != "#"


def _is_note(row: Row, rows: list[Row]) -> bool:
    """A total, or a remark below a matrix: but a triangle's last row may hold only a name."""
    first = row.filled[0]
    if any(first in other.filled for other in rows[: min(TITLES + 1, len(rows) - 1)]) or is_number(first):
        return False
    above = [found.value(".") for found in map(amount, rows[-2].filled) if found]
    tip = len(above) == 1 and above[0] != 0
    return bool(SUMMARY.fullmatch(first)) or not (tip or any(map(is_number, row.filled)))


def _mismatch(rows: list[Row]) -> Words | None:
    """Each row has a zero in the column of its own name, and yet they make no matrix."""
    names = rows[0].filled[: len(rows) - 1]
    if len(names) > 2 and names == [row.filled[-1] for row in rows[1:]] and not is_number(names[0]):
        return tr("The rows are named as the columns are, but in the last column, and a matrix has its names first.")
    places = {cell.strip(): i for i, cell in enumerate(rows[0].cells)}
    own = [row.at([places[name]]) if (name := row.cells[0].strip()) in places else [] for row in rows[1:]]
    zeros = len(own) > 2 and all(cell and (found := amount(cell[0])) and found.value(".") == 0 for cell in own)
    if zeros and rows[0].filled[-len(own) :] != [row.cells[0].strip() for row in rows[1:]]:
        return tr("The columns are named as the rows are, but in another order or with others among them.")
    return None


def _all_numbers(square: Square) -> bool:
    return all(map(is_number, set().union(*square.cells) - {""}))


def _numbers(square: Square, options: Options, report: Report) -> Floats:
    names = unique_names(square.names, report)
    grid = Grid(names, list(zip(*square.cells, strict=True)), square.lines)
    columns = make_columns(grid, replace(options, kinds=dict.fromkeys(names, "numeric")), report)
    given = np.column_stack([column.values for column in columns])
    for half in (np.triu_indices(len(given), 1), np.tril_indices(len(given), -1)):
        if not given[half].any() and given.T[half].all():  # zeros stand for the half that is left out
            given[half] = np.nan
    return given


def _looks_like_distances(square: Square, given: Floats) -> bool:
    """Not a graph's links, which are ones or often zero, nor a small table that happens to have gaps."""
    apart = given[~np.eye(len(given), dtype=bool) & ~np.isnan(given)]
    if np.isin(apart, (0, 1)).all() or 3 * (apart == 0).sum() > len(apart):
        return False
    if square.agreed:
        return True
    mirrored = len(apart) == len(given) * (len(given) - 1) and bool((given == given.T)[~np.isnan(given)].all())
    if mirrored or (square.zeros and square.ragged):
        return len(given) >= 3
    return len(given) >= 4 and bool(apart.all()) and (square.zeros or (square.named and square.ragged))


def fault(names: Sequence[str], given: Floats) -> Words | None:
    """The first cell that keeps these from being distances. Each may be given on either side of the diagonal."""
    checks = (
        (given < 0, tr("The distance from {one} to {other} is {there}, and none can be negative.")),
        (~np.isfinite(np.fmax(given, given.T)), tr("The distance from {one} to {other} is missing.")),
        (
            ~np.isclose(given, given.T, rtol=1e-6, atol=0) & ~np.isnan(given) & ~np.isnan(given.T),
            tr("The distance from {one} to {other} is {there}, but {back} the other way."),
        ),
    )
    for wrong, message in checks:
        np.fill_diagonal(wrong, False)
        if wrong.any():
            i, j = divmod(int(wrong.argmax()), len(given))
            there, back = exact(float(given[i, j])), exact(float(given[j, i]))
            return message.with_values(one=quoted(names[i][:40]), other=quoted(names[j][:40]), there=there, back=back)
    return None


def distance_table(names: Sequence[str], given: Floats, places: Sequence[Floats] = ()) -> Dataset:
    """A column of names, the whole matrix, and perhaps x and y to draw it by."""
    n = len(names)
    check_size(n, 1 + n + len(places))
    whole = np.fmax(given, given.T)
    np.fill_diagonal(whole, 0)
    titles = unique_names([*names, "name", "x", "y"], Report())
    columns = [Column(titles[n], np.arange(n, dtype=float), tuple(titles[:n]), is_id=True)]
    columns += map(Column, titles[:n] + titles[n + 1 :], [*whole, *places])
    return Dataset("", tuple(columns), tuple(range(1, n + 1)), kind="distances")
