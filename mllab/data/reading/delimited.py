"""Text in columns: CSV, TSV, semicolons or spaces."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice

import numpy as np

from mllab.arrays import Floats
from mllab.data.dataset import Dataset
from mllab.data.reading.cells import amount, is_number
from mllab.data.reading.coded import Coded, numbering
from mllab.data.reading.columns import decimal_mark
from mllab.data.reading.distances import find_distances, may_be_matrix
from mllab.data.reading.layout import COMMENT, SAMPLE, Row, is_footer, numeric_columns, tabulate, usual
from mllab.data.reading.options import SEPARATORS, Grid, Options, Report, check_size
from mllab.progress import reached
from mllab.text import InputError, tr

BLOCK = 20_000  # lines between reports of progress
_OTHER_SEPARATOR = re.compile("[\t;,|，]")


def read_delimited(text: str, options: Options, report: Report) -> Grid | Dataset:
    lines = text.split("\n")
    if told := re.fullmatch(r'"?sep=(.)"?\s*', lines[0], re.IGNORECASE):  # a line that Excel understands
        lines[0] = ""
    separator = report.separator = options.separator or (told[1] if told else _find_separator(lines))
    head = list(islice(_rows(lines, separator), SAMPLE + 1))
    if head:
        rows = len(lines) - lines.count("")
        check_size(max(rows - 1, 1), usual([row.width for row in head]))
        if len(head) <= SAMPLE:
            matrix = find_distances(head, options, report) or _matrix_otherwise(lines, options, report)
        else:
            matrix = None
            if _starts_matrix(head, rows):
                matrix = find_distances(list(_rows(_counted(lines), separator)), options, report)
        if matrix:
            return matrix
    if len(head) > SAMPLE and (grid := _read_quickly(lines, head, options, report)):
        return grid
    return tabulate(list(_rows(_counted(lines), separator)), options.header, report)


def _matrix_otherwise(lines: list[str], options: Options, report: Report) -> Dataset | None:
    """A triangle's rows differ in length, so they mislead the search for the separator."""
    for separator in () if options.separator else SEPARATORS:
        if separator != report.separator and 2 * sum(separator in line for line in lines) > sum(map(bool, lines)):
            trial = replace(report, separator=separator, warnings=[])
            with suppress(InputError):
                if matrix := find_distances(list(_rows(lines, separator)), options, trial):
                    report.separator, report.header, report.decimal = separator, trial.header, trial.decimal
                    report.warnings += trial.warnings
                    return matrix
    return None


def _starts_matrix(head: list[Row], rows: int) -> bool:
    """The first rows are as wide as the file is long, or each is one longer than the last."""
    widths = [len(row.filled) for row in head[-3:]]
    rising = widths[2] - widths[1] == widths[1] - widths[0] == 1
    return may_be_matrix(rows, rows if rising else max(row.width for row in head[:20]))


def _counted(lines: list[str], first: int = 0) -> Iterator[str]:
    def block(start: int) -> list[str]:
        reached(0.1 + 0.6 * start / len(lines))
        return lines[start : start + BLOCK]

    return chain.from_iterable(map(block, range(first, len(lines), BLOCK)))


def _rows(lines: Iterable[str], separator: str) -> Iterator[Row]:
    if separator == " ":
        lines = (line.replace("\t", " ").replace("\u3000", " ").strip(" ") for line in lines)
    reader = csv.reader((line + "\n" for line in lines), delimiter=separator, skipinitialspace=True)
    start = 1
    try:
        for cells in reader:
            # A stray quote swallows the rows after it; a line break within a real cell does not look like rows.
            if reader.line_num > start and any(_holds_rows(cell, separator) for cell in cells):
                raise csv.Error
            if cells:
                yield Row(start, cells)
            start = reader.line_num + 1
    except csv.Error:
        raise InputError(
            tr("Row {row} has a quote that is never closed, or a cell that is far too long.", row=start)
        ) from None


def _holds_rows(cell: str, separator: str) -> bool:
    later = cell.split("\n")[1:]
    return separator != " " and any(separator in line and any(map(is_number, line.split(separator))) for line in later)


def _find_separator(lines: list[str]) -> str:
    """The one that cuts most lines into equally many clean cells."""
    present = (line[:100_000] for line in lines if line.strip() and not COMMENT.match(line))
    sample = list(islice(present, 150))[-60:]
    sample = sample[: max(5, 200_000 // (1 + len(sample[-1])))] if sample else []

    def merit(separator: str) -> float:
        spaced = [" ".join(line.split()) for line in sample] if separator == " " else sample
        rows = [next(csv.reader([line], delimiter=separator, skipinitialspace=True)) for line in spaced]
        width = usual([len(row) for row in rows] or [0])
        cells = [cell for row in rows if len(row) == width for cell in row[:20]]
        clean = sum(not _OTHER_SEPARATOR.search(cell) or is_number(cell) for cell in cells)
        regular = sum(len(row) == width for row in rows) / max(len(rows), 1)
        return (0.5 + regular) * (0.25 + clean / len(cells)) if width > 1 else 0.0

    return max(SEPARATORS, key=merit)


def _read_quickly(lines: list[str], head: list[Row], options: Options, report: Report) -> Grid | None:
    """A long, regular table goes through numpy's parser. None if its rows need a closer look."""
    trial, separator, tail = Report(separator=report.separator), str(report.separator), lines[-20:]
    numeric = numeric_columns(head)
    if any(line.count('"') % 2 for line in tail) or any(
        is_footer(row, head, numeric) for row in _rows(tail, separator)
    ):
        return None
    top = tabulate(head, options.header, trial)
    mark = options.decimal or decimal_mark(
        filter(None, (amount(cell) for row in head[-50:] for cell in row.cells[:50]))
    )
    as_python_writes = not options.kinds and (mark == "." or (mark is None and separator != ";"))
    plain = [as_python_writes and _all_floats(cells) for cells in top.columns]
    first = top.lines[0] - 1
    # If a later cell is not a plain number after all, every column is taken as text and judged cell by cell.
    columns = _load(lines, first, separator, plain) or (
        any(plain) and _load(lines, first, separator, [False] * len(plain))
    )
    if (
        not columns
        or not numeric
        or any(lines[first + len(columns[0]) :])
        or not all(lines[first : first + len(columns[0])])
    ):
        return None
    if isinstance(start := columns[0], Coded) and (
        top.names[0] in start.distinct or any(map(COMMENT.match, start.distinct))
    ):
        return None
    if all(isinstance(column, Coded) and "" in column.distinct for column in columns):  # a row may be all empty
        return None
    report.header = trial.header
    report.warnings += trial.warnings
    return Grid(top.names, columns, range(first + 1, first + 1 + len(columns[0])))


def _load(lines: list[str], first: int, separator: str, plain: list[bool]) -> list[Sequence[str] | Floats] | None:
    words = {i: numbering() for i, is_plain in enumerate(plain) if not is_plain}
    try:
        table = np.loadtxt(
            _counted(lines, first),
            converters={i: codes.__getitem__ for i, codes in words.items()},
            ndmin=2,
            delimiter=None if separator == " " else separator,
            quotechar='"',
            comments=None,
        )
    except ValueError:
        return None
    quotes = any('"' in "".join(codes) for codes in words.values())  # numpy misses one that follows a space
    if quotes or table.shape[1] != len(plain) or np.isinf(table).any():
        return None
    return [Coded(list(words[i]), column.astype(int)) if i in words else column for i, column in enumerate(table.T)]


def _all_floats(cells: Iterable[str | float]) -> bool:
    try:
        return all(float(cell) is not None and "_" not in str(cell) for cell in cells)
    except ValueError:
        return False
