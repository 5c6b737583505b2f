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
from mllab.data.reading.cells import amount, is_blank, is_number
from mllab.data.reading.coded import Coded, numbering
from mllab.data.reading.columns import decimal_mark
from mllab.data.reading.distances import find_distances, may_be_matrix
from mllab.data.reading.layout import COMMENT, SAMPLE, TITLES, Row, is_footer, numeric_columns, tabulate, usual
from mllab.data.reading.lists import separator_of
from mllab.data.reading.options import SEPARATORS, Grid, Options, Report, check_size
from mllab.data.reading.orange import orange_header, with_flags
from mllab.data.reading.triangles import may_cross_diagonal
from mllab.progress import reached
from mllab.text import InputError, tr

BLOCK = 20_000  # lines between reports of progress
_OTHER_SEPARATOR = re.compile("[\t;,|，]")
_QUOTED = re.compile(r'(?<![^\t\n ;,|，])"[^"]*(?:""[^"]*)*"')
_SINGLE_QUOTED = re.compile(r"(?<!\S)'([^']*)'(?!\S)")


def read_delimited(text: str, options: Options, report: Report) -> Grid | Dataset:
    lines, told = _lines(text)
    # Orange's row of roles is mostly empty, which hides its tabs from the search.
    top = lines[: TITLES + 2]
    orange = any("\t" in line for line in top) and orange_header([Row(i, s.split("\t")) for i, s in enumerate(top, 1)])
    separator = report.separator = options.separator or told or ("\t" if orange else _find_separator(lines))
    head = list(islice(_rows(lines, separator), SAMPLE + 1))
    if header := orange_header(head) if options.header is not False else None:
        for number in header.lines:
            lines[number - 1] = ""
        head, options = list(islice(_rows(lines, separator), SAMPLE + 1)), replace(options, header=True)
    if head:
        rows = len(lines) - lines.count("")
        check_size(max(rows - 1, 1), usual([row.width for row in head]))
        if matrix := _matrix(lines, head, rows, options, report):
            return matrix
    grid = _read_quickly(lines, head, options, report) if len(head) > SAMPLE else None
    return with_flags(grid or tabulate(list(_rows(_counted(lines), separator)), options.header, report), header)


def rows_of_words(text: str, options: Options) -> list[Row]:
    """Of a table of names and the like, in which a space never parts two cells."""
    lines, told = _lines(text)
    return list(_rows(lines, options.separator or told or _find_separator(lines, (s for s in SEPARATORS if s != " "))))


def ragged_rows(text: str, options: Options, report: Report) -> list[Row]:
    """Of names, where rows differ in length."""
    lines, told = _lines(text)
    report.separator = options.separator or told or separator_of(lines)
    return list(_rows(lines, report.separator))


def _lines(text: str) -> tuple[list[str], str | None]:
    """And the separator, if a first line that Excel understands names it."""
    lines = text.split("\n")
    if told := re.fullmatch(r'"?sep=(.)"?\s*', lines[0], re.IGNORECASE):
        lines[0] = ""
    return lines, told[1] if told else None


def _matrix(lines: list[str], head: list[Row], rows: int, options: Options, report: Report) -> Dataset | None:
    if len(head) <= SAMPLE:
        return find_distances(head, options, report) or _matrix_otherwise(lines, options, report)
    # A long one is as wide as the file is long, or has each row one longer than the last.
    widths = [len(row.filled) for row in head[-3:]]
    rising = widths[2] - widths[1] == widths[1] - widths[0] == 1
    width = max(row.width for row in head[:20])
    if may_be_matrix(rows, rows if rising else width) and (rising or may_cross_diagonal(head[-1], SAMPLE, width)):
        return find_distances(list(_rows(_counted(lines), str(report.separator))), options, report)
    return None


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


def _counted(lines: list[str], first: int = 0) -> Iterator[str]:
    def block(start: int) -> list[str]:
        reached(0.1 + 0.6 * start / len(lines))
        return lines[start : start + BLOCK]

    return chain.from_iterable(map(block, range(first, len(lines), BLOCK)))


def _spaced(line: str) -> str:
    """Tabs separate as spaces do, and single quotes serve as double ones."""
    line = line.replace("\t", " ").replace("\u3000", " ").strip(" ")
    return _SINGLE_QUOTED.sub(r'"\1"', line) if "'" in line and '"' not in line else line


def _rows(lines: Iterable[str], separator: str) -> Iterator[Row]:
    ended, start = False, 1

    def fed() -> Iterator[str]:
        nonlocal ended
        for line in map(_spaced, lines) if separator == " " else lines:
            yield line + "\n"
        ended = True

    reader = csv.reader(fed(), delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            if ended or (reader.line_num > start and _swallowed_rows(cells, separator)):
                raise csv.Error
            if cells:
                yield Row(start, cells)
            start = reader.line_num + 1
    except csv.Error:
        raise InputError(
            tr("Row {row} has a quote that is never closed, or a cell that is far too long.", row=start)
        ) from None


def _swallowed_rows(cells: list[str], separator: str) -> bool:
    """A cell may span lines. But if each line is a row like the first, two stray quotes have joined them."""
    first, *later = (line.split(separator) for line in separator.join(cells).split("\n"))
    alike = [row for row in later if len(row) == len(first) >= max(2, len(cells))]
    numeric = [i for i, cell in enumerate(first) if is_number(cell)]
    if numeric:
        alike = [row for row in alike if all(is_number(row[i]) or is_blank(row[i]) for i in numeric)]
    # A quote that was meant to open a cell has closed this one: it is a ditto mark, or its partner is left over.
    stray = any("\n" in cell and (cell.rstrip(" ").endswith(separator) or cell.endswith('"')) for cell in cells)
    return 2 * len(alike) > len(later) >= (1 if stray else 3)


def _is_clean(cell: str) -> bool:
    """It holds no other separator, and is not several numbers side by side."""
    words = cell.split()
    several = len(words) > 1 and all(is_number(word) or word == "?" for word in words)
    return not (several or _OTHER_SEPARATOR.search(cell)) or is_number(cell)


def _find_separator(lines: list[str], among: Iterable[str] = SEPARATORS) -> str:
    """The one that cuts most lines into equally many clean cells."""
    present = (line[:100_000] for line in lines if line.strip() and not COMMENT.match(line))
    sample = _QUOTED.sub('"quoted"', "\n".join(islice(present, 150))).split("\n")[-60:]
    sample = sample[: max(5, 200_000 // (1 + len(sample[-1])))] if sample else []

    def merit(separator: str) -> float:
        spaced = [_spaced(line) for line in sample] if separator == " " else sample
        rows = [next(csv.reader([line], delimiter=separator, skipinitialspace=True)) for line in spaced]
        width = usual([len(row) for row in rows] or [0])
        cells = [cell for row in rows if len(row) == width for cell in row[:20]]
        clean = sum(map(_is_clean, cells))
        regular = sum(len(row) == width for row in rows) / max(len(rows), 1)
        return (0.5 + regular) * (0.25 + clean / len(cells)) if width > 1 else 0.0

    return max(among, key=merit)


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
    quotes |= separator == " " and any(word[:1] == "'" for codes in words.values() for word in codes)
    if quotes or table.shape[1] != len(plain) or np.isinf(table).any():
        return None
    return [Coded(list(words[i]), column.astype(int)) if i in words else column for i, column in enumerate(table.T)]


def _all_floats(cells: Iterable[str | float]) -> bool:
    try:
        return all(float(cell) is not None and "_" not in str(cell) for cell in cells)
    except ValueError:
        return False
