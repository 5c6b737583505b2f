"""Spreadsheets."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, MergedCellsNotSupported, SheetVisibleEnum

from mllab.data.dataset import Dataset
from mllab.data.reading.cells import stored_text
from mllab.data.reading.distances import find_distances
from mllab.data.reading.layout import SAMPLE, Row, tabulate
from mllab.data.reading.options import Grid, Options, Report, check_size
from mllab.data.reading.orange import orange_header, with_flags
from mllab.text import InputError, listed, tr

_ERROR_CELL = re.compile(rb"""<(?:\w+:)?c\s(?=[^>]*\bt=["']e["'])[^>]*?\br=["']([A-Z]{1,3})(\d{1,7})["'][^>]*(?<!/)>""")
_ERROR_VALUE = re.compile(rb"(?:<(?:\w+:)?f\b[^>]*>(?:[^<]*</(?:\w+:)?f>)?|\s)*<(?:\w+:)?v>(#[^<]{1,20})<")


def read_workbook(path: Path, options: Options, report: Report) -> Grid | Dataset:
    rows = sheet_rows(path, options, report)
    if header := orange_header(rows[:SAMPLE]):
        return with_flags(tabulate([row for row in rows if row.line not in header.lines], True, report), header)
    return find_distances(rows, options, report) or with_flags(tabulate(rows, options.header, report), None)


def sheet_rows(path: Path, options: Options, report: Report) -> list[Row]:
    sheet = _chosen_sheet(path, options, report)
    report.sheet = sheet.name
    check_size(sheet.height - 1, sheet.width)
    top, left = sheet.start or (0, 0)
    cells = [list(map(stored_text, row)) for row in sheet.to_python()]
    if any("" in row for row in cells):
        for i, j, error in _errors(path, sheet.name):
            if 0 <= i - top < len(cells) and 0 <= j - left < len(cells[0]):
                cells[i - top][j - left] = error
        for (i, j), (last_i, last_j) in sheet.merged_cell_ranges or ():
            if i >= top and j >= left:
                _unmerge(cells[i - top : last_i - top + 1], slice(j - left, last_j - left + 1))
    return [Row(line, row) for line, row in enumerate(cells, top + 1)]


def _chosen_sheet(path: Path, options: Options, report: Report) -> CalamineSheet:
    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            names = report.sheets = book.sheet_names
            if options.sheet is not None and options.sheet not in names:
                message = tr(
                    "There is no sheet “{name}”. The sheets are: {names}.", name=options.sheet, names=listed(names)
                )
                raise InputError(message)
            visible = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
            sheets = [_sheet(book, name) for name in ((visible or names) if options.sheet is None else [options.sheet])]
    except CalamineError as error:
        message = tr("This spreadsheet cannot be read: it is damaged, cut short or locked ({error}).", error=str(error))
        raise InputError(message) from None
    tables = [sheet for sheet in sheets if sheet.height > 2 and sheet.width > 1]
    sheet = max(tables or sheets, key=lambda sheet: sheet.height * sheet.width)
    if len(tables) > 1:
        report.warnings.append(tr("Several sheets hold tables; the largest, “{name}”, was read.", name=sheet.name))
    return sheet


def _sheet(book: CalamineWorkbook, name: str) -> CalamineSheet:
    try:
        return book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:  # .ods
        return book.get_sheet_by_name(name, load_merged_cells=False)


def _unmerge(rows: list[list[str]], columns: slice) -> None:
    """Every cell that is covered gets the value, except those of a title, which is alone in its row."""
    covered = rows[0][columns] if rows else []
    if len(covered) == 1 or (covered and any(rows[0][: columns.start] + rows[0][columns.stop :])):
        for row in rows:
            row[columns] = covered[:1] * len(covered)


def _errors(path: Path, sheet: str) -> Iterator[tuple[int, int, str]]:
    """The row, column and text of each error in an .xlsx sheet. The library gives these cells as empty."""
    try:
        with ZipFile(path) as book:
            sheets, links = (
                ElementTree.fromstring(book.read(part)) for part in ("xl/workbook.xml", "xl/_rels/workbook.xml.rels")
            )
            entry = next(entry for entry in sheets.iterfind(".//{*}sheet") if entry.get("name") == sheet)
            link = next(value for key, value in entry.items() if key.endswith("}id"))
            target = {each.get("Id"): each.attrib["Target"] for each in links}[link]
            xml = book.read(target[1:] if target.startswith("/") else f"xl/{target}")
    except (BadZipFile, KeyError, StopIteration, ElementTree.ParseError):  # another kind of workbook
        return
    for cell in _ERROR_CELL.finditer(xml) if b't="e"' in xml or b"t='e'" in xml else ():
        column = sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(cell[1])))
        if value := _ERROR_VALUE.match(xml, cell.end()):
            yield int(cell[2]) - 1, column - 1, value[1].decode("utf-8", "replace")
