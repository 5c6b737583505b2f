"""From a file or pasted text to a data set."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from types import ModuleType

from mllab.data.dataset import Dataset
from mllab.data.reading.arff import is_arff, read_arff
from mllab.data.reading.columns import make_columns
from mllab.data.reading.delimited import ragged_rows, read_delimited, rows_of_words
from mllab.data.reading.distances import NOT_A_MATRIX, distances_in
from mllab.data.reading.edges import names_edges
from mllab.data.reading.folders import read_pictures
from mllab.data.reading.layout import Row
from mllab.data.reading.libsvm import is_libsvm, read_libsvm
from mllab.data.reading.lists import has_baskets, read_lists
from mllab.data.reading.matlab import read_matlab
from mllab.data.reading.npy import read_npy
from mllab.data.reading.options import ENCODINGS, LISTS, Grid, Options, Reading, Report
from mllab.data.reading.records import is_json, read_json
from mllab.data.reading.roles import assign_roles
from mllab.data.reading.tsplib import is_tsplib, read_tsplib
from mllab.disk import checked_file, file_errors
from mllab.optional import require
from mllab.text import InputError, Words, tr

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
COMPRESSED = (*WORKBOOKS, ".mat")  # their size says little of the time that they take
PROSE = (".txt", ".md")
GLANCE = 20_000  # characters, which say whether a file holds baskets
MAX_BYTES, MAX_WORKBOOK_BYTES, MAX_PROSE_BYTES = 600 * 2**20, 100 * 2**20, 2**20
# How PNG, JPEG, GIF, BMP, TIFF, WebP, HEIF and AVIF, and SVG start
_PICTURE = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|BM.{4}\0{4}|II\*\0|MM\0\*|RIFF.{4}WEBP|.{4}ftyp(hei[cx]|mif1|avif)|(<[?!][^>]*>\s*)*<svg",
    re.DOTALL,
)


def read_file(path: Path, options: Options | None = None) -> Reading:
    options, report, suffix = options or Options(), Report(), path.suffix.lower()
    with file_errors(path):
        if path.is_dir() and options.kind in (None, "table"):
            return read_pictures(path)
        checked_file(path, MAX_WORKBOOK_BYTES if suffix in WORKBOOKS else MAX_BYTES)
        with path.open("rb") as file:
            start = file.read(1000)
        if _PICTURE.match(start):
            raise InputError(tr("This file is a picture, not a table of data."))
        if suffix == ".mat" and b"\0" in start:  # save -ascii writes text
            return _reading(path.name, read_matlab(path, report), options, report)
        if suffix in WORKBOOKS and options.kind in LISTS:
            return _lists(path.name, _workbooks().sheet_rows(path, options, report), options, report)
        if suffix in WORKBOOKS:
            return _reading(path.name, _workbooks().read_workbook(path, options, report), options, report)
        if suffix == ".npy":
            return _reading(path.name, read_npy(path, report), options, report)
        text = _decode(path.read_bytes(), options, report)
    return read_text(path.name, text, options, report)


def read_prose(path: Path, options: Options | None = None) -> str:
    """A corpus, with its lines ended as a text box ends them."""
    with file_errors(path):
        checked_file(path, MAX_PROSE_BYTES)
        return "\n".join(_decode(path.read_bytes(), options or Options(), Report()).lstrip("\ufeff").splitlines())


def read_cells(path: Path, options: Options, report: Report, most_bytes: int) -> list[Row]:
    """A table of words as it was typed: nothing in it is taken for a number, a gap or a header."""
    with file_errors(path):
        checked_file(path, most_bytes)
        if path.suffix.lower() in WORKBOOKS:
            return _workbooks().sheet_rows(path, options, report)
        text = _plain(_decode(path.read_bytes(), options, report))
    if is_json(text) or is_arff(text):
        raise InputError(tr("“{name}” is neither a text table nor a workbook. Save it as CSV.", name=path.name))
    return rows_of_words(text, options)


def _decode(raw: bytes, options: Options, report: Report) -> str:
    from charset_normalizer import from_bytes  # kept off the window's start-up path

    allowed = [options.encoding] if options.encoding else list(ENCODINGS)
    matches = from_bytes(raw, cp_isolation=allowed, threshold=1.0 if options.encoding else 0.6)
    # Other text is almost never valid UTF-8 by accident, so that match outranks the library's scores.
    match = min(matches, key=lambda found: found.encoding != "utf_8", default=None)
    if match is None:
        raise InputError(
            tr("This is not a text file in {encodings}.", encodings=", ".join(ENCODINGS[e] for e in allowed))
        )
    report.encoding = match.encoding
    if match.encoding != "utf_8" and sum(other.chaos < match.chaos + 0.05 for other in matches) > 1:
        message = tr(
            "The text is read as {encoding}. If it looks wrong, change the encoding.",
            encoding=ENCODINGS[match.encoding],
        )
        report.warnings.append(message)
    return str(match)


def _plain(text: str) -> str:
    text = (text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text).lstrip("\ufeff")
    start = text[:4000]
    if sum(character < " " and character not in "\n\t\x1b" for character in start) > 2 + len(start) / 25:
        raise InputError(tr("This is a binary file, not a table."))
    if start.lstrip()[:2].lower() in ("<?", "<!", "<h"):
        raise InputError(tr("This is XML or HTML, not a table. Save it as CSV."))
    return text


def read_text(name: Words, text: str, options: Options | None = None, report: Report | None = None) -> Reading:
    options, report = options or Options(), report or Report()
    text = _plain(text)
    if text.startswith("# Created by Octave") and text.count("\n# name: ") > 1:
        raise InputError(tr("This is Octave's text format, with several variables. Save it again with -v7."))
    found: Grid | Dataset
    if is_json(text):
        found = read_json(text, options, report)
    elif is_arff(text):
        found = assign_roles(read_arff(text, options, report))
    elif is_libsvm(text) and options.separator is None:
        found = read_libsvm(text)
    elif is_tsplib(text):
        found = read_tsplib(text, options, report)
    elif options.kind in LISTS or (options.kind is None and _reads_as_baskets(text, options)):
        return _lists(name, ragged_rows(text, options, report), options, report)
    else:
        found = read_delimited(text, options, report)
    return _reading(name, found, options, report)


def _reads_as_baskets(text: str, options: Options) -> bool:
    """A triangle of distances has rows of many lengths too."""
    with suppress(InputError):
        if not has_baskets(
            ragged_rows(text[:GLANCE].rpartition("\n")[0] if text[GLANCE:] else text, options, Report())
        ):
            return False
        with suppress(InputError):
            found = read_delimited(text, options, Report())
            return not (isinstance(found, Dataset) and found.kind == "distances")
        return True
    return False


def _lists(name: Words, rows: list[Row], options: Options, report: Report) -> Reading:
    report.kind = options.kind or "baskets"
    return Reading(replace(read_lists(rows, options, report, report.kind), name=name), report)


def _reading(name: Words, found: Grid | Dataset, options: Options, report: Report) -> Reading:
    data = _from_grid(found, options, report) if isinstance(found, Grid) else found
    if options.kind == "distances" and data.kind != "distances":
        raise InputError(NOT_A_MATRIX)
    if options.kind in LISTS:  # from a format that has columns
        cells = [[c.name for c in data.columns], *([c.cell(i) for c in data.columns] for i in range(len(data)))]
        return _lists(name, [Row(*row) for row in enumerate(cells, 1)], replace(options, header=True), report)
    linked = options.kind is None and data.kind == "table" and names_edges([c.name for c in data.columns])
    report.kind = "edges" if linked else data.kind
    return Reading(replace(data, name=name), report)


def _from_grid(grid: Grid, options: Options, report: Report) -> Dataset:
    columns = make_columns(grid, options, report)
    if grid.typed and (matrix := distances_in(columns, options, report)):
        return matrix
    row_names = report.header and not grid.names[0] and len(columns) > 1  # as R and pandas write them
    for i in (*grid.ids, 0) if row_names else grid.ids:
        columns[i] = replace(columns[i], is_id=True)
    return assign_roles(columns, grid.outcome)


def _workbooks() -> ModuleType:
    require("python_calamine")
    from mllab.data.reading import workbooks

    return workbooks
