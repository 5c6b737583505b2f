"""The links in a file's rows."""

import re
from collections.abc import Sequence

from mllab.data.lists import folded
from mllab.data.reading.layout import TITLES, Row
from mllab.data.reading.options import Options, Report
from mllab.data.reading.titles import COMMENT, without_titles
from mllab.text import InputError, listed, quoted, tr

FROM = re.compile(r"(from|source|src)[ _]?(node|page)?[ _]?(id)?|起点|源|源[节结]点")
TO = re.compile(r"(to|target|dst|dest|destination)[ _]?(node|page)?[ _]?(id)?|终点|目标|目标[节结]点")
ARROW, NEIGHBOURS = re.compile(r"-+>|=>|→"), re.compile(r"([^:：]+)(?::(?: |$)|：)(.*)")


def names_edges(names: Sequence[str]) -> bool:
    return 2 <= len(names) <= 3 and ends_in(names) is not None


def ends_in(names: Sequence[str]) -> tuple[int, int] | None:
    start, end = (
        [i for i, name in enumerate(names) if word.fullmatch(folded(name).strip("# "))] for word in (FROM, TO)
    )
    return (start[0], end[0]) if start and end else None


def edges_in(rows: list[Row], options: Options, report: Report) -> list[list[str]]:
    if all(NEIGHBOURS.fullmatch(row.cells[0]) for row in rows):
        return [link for row in rows for link in _links_from(row)]
    rows = list(map(_parted, rows))
    header = next((i for i, row in enumerate(rows[:TITLES]) if ends_in(row.cells)), None)
    return _links(without_titles(rows, header, report), options, report)


def _links_from(row: Row) -> list[list[str]]:
    """Of a line such as A: B, C."""
    start, first = re.split("[:：]", row.cells[0], maxsplit=1)
    ends = [name for cell in (first, *row.cells[1:]) for part in re.split("[,，、]", cell) if (name := part.strip())]
    return [[start.strip(), end] for end in ends] or [[start.strip()]]


def _parted(row: Row) -> Row:
    """At an arrow, or at a comma of the other width."""
    if row.width == 1:
        return Row(row.line, [name.strip() for name in re.split(f"{ARROW.pattern}|[,，]", row.cells[0])])
    return Row(row.line, [cell for cell in row.cells if not ARROW.fullmatch(cell)]) if row.width == 3 else row


def _links(rows: list[Row], options: Options, report: Report) -> list[list[str]]:
    top = rows[0].cells[bool(COMMENT.fullmatch(rows[0].cells[0])) :]
    ends = ends_in(top) if options.header is not False else None
    report.header = bool(ends or options.header)
    body = [row for row in rows[report.header :] if not (report.header and row.cells == rows[0].cells)]
    if ends is None and any(row.width > 2 for row in body):
        wide = next(row for row in body if row.width > 2)
        raise InputError(
            tr("Row {row} has more than two names. Give the columns the names from and to.", row=wide.line)
        )
    if ends and (others := [quoted(name) for i, name in enumerate(top) if name and i not in ends]):
        report.warnings.append(tr("Every link counts the same, so {names} is left out.", names=listed(others)))
    if wide_rows := [row for row in body if ends and row.width > len(top)]:
        raise InputError(tr("Row {row} has more cells than the header.", row=wide_rows[0].line))
    if options.header is None and not ends and len(body) > 3:
        later = {cell for row in body[1:] for cell in row.filled}
        if not later & set(body[0].filled):
            report.warnings.append(tr("Row {row} is read as a link. If it is a header, say so.", row=body[0].line))
    return [names for row in body if (names := [name for name in row.at(ends or (0, 1)) if name])]
