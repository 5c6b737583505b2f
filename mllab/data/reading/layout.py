"""Finds the table among a file's rows: its header, and the titles, units, comments and totals around it."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from mllab.data.reading.cells import amount, is_blank, is_number, is_word, tidy
from mllab.data.reading.options import Grid, Report, check_size
from mllab.text import InputError, tr

SAMPLE = 300  # rows that decide the layout
PREAMBLE = 100  # the header is among this many
TITLES = 6  # rows that may stand above a matrix, or above Orange's header
COMMENT = re.compile(r"\s*(#+|%+|//|```)")
SUMMARY = re.compile(r"(grand |sub)?totals?|sum|mean|average|avg|合计|总计|平均值?|总和|小计", re.IGNORECASE)


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return [cell.strip() for cell in self.cells if cell.strip()]

    @property
    def width(self) -> int:
        """Without the empty cells at its end."""
        width = len(self.cells)
        while width and not self.cells[width - 1].strip():
            width -= 1
        return width

    def at(self, columns: Sequence[int]) -> list[str]:
        return [self.cells[i] for i in columns if i < len(self.cells)]


def tabulate(rows: list[Row], header: bool | None, report: Report) -> Grid:
    rows = [row for row in rows if any(map(str.strip, row.cells))]
    rows, remark = _without_comments(rows, report.separator)
    if not rows:
        raise InputError(tr("The file holds no data."))
    numeric = numeric_columns(rows[:SAMPLE])
    at = _find_header(rows[:SAMPLE], numeric, header)
    start = _first_data(rows[:SAMPLE], numeric, at)
    names = rows[at] if at is not None else remark if header is not False else None
    for row in rows[:start]:
        if row is not names:
            skipped(row, report)
    body = _without_footers(rows[start:], numeric, names, report)
    if not body:
        raise InputError(tr("The file has a header, but no rows of data."))
    report.header = names is not None
    return _grid(names, body, report)


def skipped(row: Row, report: Report) -> None:
    if len(report.warnings) < 20:
        text = " ".join(row.filled)[:60]
        report.warnings.append(tr("Row {row} (“{text}”) is not data, and was skipped.", row=row.line, text=text))


def usual(values: Sequence[int]) -> int:
    """The commonest value; of equals, the largest."""
    return max(Counter(values).items(), key=lambda item: item[::-1])[0]


def numeric_columns(rows: list[Row]) -> list[int]:
    """Judged on the later rows, which are the likeliest to be data."""
    later = rows[len(rows) // 2 :][-30:] if len(rows) > 3 else rows[-2:]
    width = max(len(row.cells) for row in later)
    check_size(1, min(width, max(row.width for row in later)))
    columns = (
        [row.cells[i] for row in later if i < len(row.cells) and not is_blank(row.cells[i])] for i in range(width)
    )
    return [i for i, cells in enumerate(columns) if cells and 2 * sum(map(is_number, cells)) >= len(cells)]


def _without_comments(rows: list[Row], separator: str | None) -> tuple[list[Row], Row | None]:
    """Also returns the comment just above the table if it could name the columns, as numpy writes it."""
    marked = [row for row in rows if COMMENT.match(row.cells[0])]
    if not marked:
        return rows, None
    plain = [row for row in rows if not COMMENT.match(row.cells[0])]
    sample = (plain if len(plain) > 1 else rows)[:SAMPLE]
    width, numeric = usual([len(row.cells) for row in sample]), numeric_columns(sample)

    def is_data(row: Row) -> bool:
        first = row.cells[0].strip()
        error_value = re.fullmatch(r"#[A-Z/0]+[!?]|#N/A", first)
        category = 0 not in numeric and re.match(r"[#%]\S", first) and not any(map(is_word, row.at(numeric)))
        return len(row.cells) == width and bool(error_value or category) and len(row.filled) > 1

    comments = {row.line: row for row in marked if not is_data(row)}
    kept = [row for row in rows if row.line not in comments]
    above = [row for line, row in comments.items() if kept and line < kept[0].line and "```" not in row.cells[0]]
    if not above:
        return kept, None
    line, (first, *rest) = above[-1]
    bare = COMMENT.sub("", first, count=1).strip()
    names = [bare or first, *rest] if bare or len(rest) < width else rest
    fits = len(names) == width and all(is_word(name) or name == first for name in names)
    if fits and bare and separator != " " and (separator is None or _mark_is_named(first.strip(), rest, kept[:SAMPLE])):
        names[0] = first
    return kept, Row(line, names) if fits else None


def _mark_is_named(first: str, rest: list[str], below: list[Row]) -> bool:
    """In "# of rooms", "#rooms" above counts and "% fat", the mark is part of the name. In numpy's "# x" it is not."""
    if first[0] not in "#%" or first[1] == first[0]:
        return False
    if first[0] == "%" or first[1:].lower().split()[0] == "of" or any(name.strip()[:1] == "#" for name in rest):
        return True
    counts = all(row.cells[0].strip().isdecimal() or is_blank(row.cells[0]) for row in below)
    return counts and bool(re.search(r"(?i)([^su]s|children|people)\b", first))


def _is_data(row: Row, numeric: list[int]) -> bool:
    cells = row.at(numeric)
    return sum(map(is_number, cells)) >= max(1, sum(map(is_word, cells)))


def _find_header(rows: list[Row], numeric: list[int], header: bool | None) -> int | None:
    if header is False:
        return None
    full = usual([len(row.filled) for row in rows[len(rows) // 2 :]])
    top = rows[:PREAMBLE]
    if numeric:  # the header is above the first row that is beyond doubt data
        sure = (
            i
            for i, r in enumerate(top)
            if len(r.filled) >= full and _is_data(r, numeric) and not any(map(is_word, r.at(numeric)))
        )
        first = next(sure, len(top))
        candidates = [
            i for i in range(first) if any(map(is_word, top[i].at(numeric))) and not _is_data(top[i], numeric)
        ]
        candidates = [
            i
            for i in candidates
            if len(top[i].filled) >= max(min(2, full), full / 2)
            or (full == 2 and len(top[i].cells) == 2 and not top[i].cells[0])
        ]
        if candidates:
            return max(candidates, key=lambda i: (len(set(top[i].filled)), -i))
    else:
        first = next((i for i, row in enumerate(top) if len(row.filled) >= full), 0)
    at = min(first, len(top) - 1)
    if header and numeric and at and len(top[at - 1].filled) + (not top[at - 1].cells[0].strip()) >= full:
        return at - 1
    return at if header or _looks_like_names(rows[at], rows[at + 1 :], numeric) else None


def _looks_like_names(row: Row, below: list[Row], numeric: list[int]) -> bool:
    if not numeric:  # names do not come up again as values
        again = sum(any(other.at([i]) == [cell] for other in below) for i, cell in enumerate(row.cells) if cell.strip())
        return 3 * again <= len(row.filled) - 1
    # Consecutive whole numbers above fractions: years, or the 0, 1, 2 that pandas writes.
    named = [i for i in numeric if i < len(row.cells) and row.cells[i].strip()]
    cells = [cell.strip() for cell in row.at(named)]
    if len(cells) < 2 or len(below) < 4 or not all(cell.isdecimal() and len(cell) <= 4 for cell in cells):
        return False
    first = int(cells[0])
    counting = [int(cell) for cell in cells] == list(range(first, first + len(cells))) and (first == 0 or first > 1800)
    values = [a.value(".") for other in below[:20] for cell in other.at(named) if (a := amount(cell))]
    return counting and 2 * sum(not value.is_integer() for value in values) > len(values)


def _first_data(rows: list[Row], numeric: list[int], header: int | None) -> int:
    """Past the titles if there is no header, and past a row of units if there is."""
    if header is None:
        wide = usual([len(row.filled) for row in rows[len(rows) // 2 :]]) > 1
        titles = (len(row.filled) == 1 and is_word(row.filled[0]) and wide for row in rows)
        return next((i for i, is_title in enumerate(titles) if not is_title), 0)
    start = header + 1
    for row in rows[start : start + 2]:
        cells = row.at(numeric)
        ruled = all(set(cell) <= set("-=:") for cell in row.filled)
        if not (ruled or (any(map(is_word, cells)) and not any(map(is_number, cells)))):
            break
        start += 1
    return start


def is_footer(row: Row, above: Sequence[Row], numeric: list[int]) -> bool:
    words = [(i, cell.strip()) for i, cell in enumerate(row.cells) if is_word(cell)]
    if not words or not above or (len(words) > 1 and not SUMMARY.fullmatch(words[0][1].rstrip(":："))):
        return False
    i, word = words[0]
    if any(other.at([i]) == row.at([i]) for other in above):
        return False
    note = len(row.filled) == 1 and (i == 0 or i in numeric) and len(above[0].filled) > (1 if i in numeric else 2)
    return note or (bool(numeric) and word == row.filled[0] and bool(SUMMARY.fullmatch(word.rstrip(":："))))


def _without_footers(body: list[Row], numeric: list[int], names: Row | None, report: Report) -> list[Row]:
    end = len(body)
    while end > max(1, len(body) - 20) and is_footer(body[end - 1], body[: min(end - 1, SAMPLE)], numeric):
        end -= 1
    again = [row for row in body[:end] if names and row.cells == names.cells]  # files joined end to end
    for row in (*again, *body[end:]):
        skipped(row, report)
    return [row for row in body[:end] if names and row.cells != names.cells] if again else body[:end]


def _grid(names: Row | None, body: list[Row], report: Report) -> Grid:
    sample = body[:SAMPLE]
    titles = [" ".join(tidy(cell).split()) for cell in names.cells] if names else []
    if names and all(len(row.cells) == row.width == len(titles) + 1 for row in sample):
        first = [row.cells[0] for row in sample]
        counting = first == [str(i + 1) for i in range(len(first))]
        if counting or (len(set(first)) == len(first) and all(map(is_word, first))):
            titles.insert(0, "")  # R gives its column of row names no name
    width = len(titles) or usual([len(row.cells) for row in sample])
    check_size(len(body), min(width, max(row.width for row in sample)))
    short = [row for row in body if len(row.cells) != width and _check_width(row, width, report.separator == " ")]
    for row in short:
        row.cells.extend([""] * (width - len(row.cells)))
    needed = names.width if names else width
    if short := [row for row in short if row.width < needed]:
        message = tr(
            "Rows with too few cells: {count}, starting at row {row}. The rest of each is read as missing.",
            count=len(short),
            row=short[0].line,
        )
        report.warnings.append(message)
    titles = titles or [""] * width
    columns = [[row.cells[i] for row in body] for i in range(width)]
    kept = [i for i in range(width) if titles[i] or any(map(str.strip, columns[i]))]
    return Grid([titles[i] for i in kept], [columns[i] for i in kept], [row.line for row in body])


def _check_width(row: Row, width: int, by_spaces: bool) -> bool:
    """Whether the row is short. Between spaces there is no telling which cell it lacks."""
    if row.width > width or by_spaces:
        message = tr(
            "Row {row} has {found} cells where the table has {width} columns. Check its separators and quotes.",
            row=row.line,
            found=row.width,
            width=width,
        )
        raise InputError(message)
    return len(row.cells) < width
