"""The baskets in a file's rows: one on each, one item on each, or a column for each item."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

from mllab.data.lists import folded
from mllab.data.reading.cells import is_blank, is_number
from mllab.data.reading.layout import TITLES, Row, skipped
from mllab.data.reading.options import Options, Report
from mllab.data.reading.titles import COMMENT, without_titles
from mllab.text import InputError, quoted, tr

ID = re.compile(
    r"t?id|(trans|transaction|basket|order|invoice|receipt|customer)[ _]?(id|no\.?|number)?"
    r"|编号|序号|(事务|交易|订单)(id|号|编号)?"
)
ITEM = re.compile(
    r"(items?|products?|goods|baskets?|(list of )?item[ _]?(ids?|names?|set)|items bought"
    r"|商品|物品|项集?)(列表|名称)?[ _]?\d*"
)
ABSENT, PRESENT = {"", "0", "0.0", "false", "f", "no", "n", "?", "否"}, {"1", "1.0", "true", "t", "yes", "y", "x", "是"}
# These stand for a basket and an item only in a file that is known to hold baskets.
BUYER = re.compile(r"(member|user|client|bill|session|cart)[ _]?(id|no\.?|number)?|(用户|会员|顾客)(id|号|编号)?")
DESCRIPTION = re.compile(r"(item|product)?[ _]?description|product[ _]?(name|id)")
LEADING_ID = re.compile(r"([^\W\d]*\d+)(?:\s*[:：]\s*|\s+)(.+)")
COMMAS = ",，、"

Cells = list[list[str]]


def looks_like_baskets(rows: Sequence[Row]) -> bool:
    """Rows of many lengths, in which a name has no column of its own and does not come twice."""
    body = [Row(row.line, _unpadded(row.cells)) for row in rows if not COMMENT.match(row.cells[0])]
    if any(len(row.filled) <= 2 and row.filled and ITEM.fullmatch(folded(row.filled[-1])) for row in body[:TITLES]):
        head = next(row for row in body if ITEM.fullmatch(folded(row.filled[-1])))
        if len(head.filled) == 1 or ID.fullmatch(folded(head.filled[0])):
            return all(row.width <= 2 for row in body) or any(row.width > 2 for row in body[len(body) // 2 :])
    if len(body) < 4:
        return False
    top, *body = body  # it may be a header or a title
    if top.width >= max(row.width for row in body) and not _is_header(top):
        shared = {cell for row in body for cell in row.filled} & set(top.filled)
        if not shared:  # the names of a table's columns
            return False
    columns = defaultdict(set)
    for row in body:
        for i, cell in enumerate(row.cells[: row.width]):
            columns[cell].add(i)
    counts, widths = Counter(cell for row in body for cell in row.filled), Counter(row.width for row in body)
    again = [cell for cell, count in counts.items() if count > 1]
    return (
        max(widths.values()) <= 0.75 * len(body)
        and "" not in columns
        and not any(is_number(cell) and not cell.isdecimal() for cell in counts)
        and 10 * sum(len(set(row.filled)) < row.width for row in body) <= len(body)
        and 3 * sum(len(columns[cell]) > 1 for cell in again) >= len(again) > 1
    )


def baskets_in(rows: list[Row], options: Options, report: Report) -> Cells:
    rows = _ids_apart(_untitled(rows, options, report))
    header = report.header = _has_header(rows) if options.header is None else options.header
    body, titles = [row.cells for row in rows[header:]], rows[0].cells if header else []
    if not body:
        return []
    if not header and options.header is None and _stands_out(rows[0], rows[1:]):
        message = tr("Row {row} is read as a basket. If it is a title or a header, say so.", row=rows[0].line)
        report.warnings.append(message)
    at, ids = _id_column(titles, body), list(map(str, range(len(body))))
    if at is not None:
        ids = [folded("".join(row[at : at + 1])) for row in body]
        if unnamed := [row.line for row, name in zip(rows[header:], ids, strict=True) if is_blank(name)]:
            raise InputError(tr("Row {row} has no id, so its basket is not known.", row=unnamed[0]))
        titles, *body = (row[:at] + row[at + 1 :] for row in (titles, *body))
    repeated = len(set(ids)) < len(ids)
    if len(titles) > 1 and not _is_header(Row(0, titles)) and not _only_places(titles, body):
        found = _by_column(Row(rows[0].line, titles), body, repeated, report)
    else:
        found = _by_row(body, header or at is not None, repeated, report)
    together: dict[str, list[str]] = defaultdict(list)
    for name, items in zip(ids, found, strict=True):
        together[name] += items
    if empty := sum(not basket for basket in together.values()):
        report.warnings.append(tr("Baskets with no item are left out: {count}.", count=empty))
    return [list(dict.fromkeys(basket)) for basket in together.values() if basket]


def _untitled(rows: list[Row], options: Options, report: Report) -> list[Row]:
    """A lone name at the top that never comes again is taken for a title, unless the user says that there is none."""
    header = next((i for i, row in enumerate(rows[:TITLES]) if _is_header(row)), None)
    rows = without_titles(rows, header, report)
    for _ in range(TITLES if header is None and options.header is None else 0):
        if not (len(rows[0].filled) == 1 and _stands_out(rows[0], rows[1:])):
            break
        skipped(rows[0], report)
        rows = rows[1:]
    return rows


def _stands_out(top: Row, below: Sequence[Row]) -> bool:
    """None of its names comes again, while most rows share one with another."""

    def names(row: Row) -> set[str]:
        return set(re.split(f"[{COMMAS}] ?", ",".join(row.filled)))

    counts = Counter(name for row in below for name in names(row))
    sharing = sum(any(counts[name] > 1 for name in names(row)) for row in below)
    alike = _numbered([row.cells[0] for row in (top, *below[:2])])
    return len(below) > 2 and not alike and not any(counts[name] for name in names(top)) and 2 * sharing > len(below)


def _ids_apart(rows: list[Row]) -> list[Row]:
    """Where every basket starts as T1: bread, or T1 bread."""
    start = int(_is_header(rows[0]))
    parts = [match.groups() for row in rows[start:] if (match := LEADING_ID.fullmatch(row.cells[0]))]
    if not len(rows) - start == len({name for name, _ in parts}) > 2 or not _numbered([name for name, _ in parts]):
        return rows
    head = [Row(rows[0].line, ["id", "items"])] * start
    return head + [Row(row.line, [*part, *row.cells[1:]]) for row, part in zip(rows[start:], parts, strict=True)]


def _is_header(row: Row) -> bool:
    names = [folded(name) for name in row.filled]
    return all(map(ITEM.fullmatch, names[bool(ID.fullmatch(names[0])) and len(names) > 1 :])) and not (
        len(names) == 1 and names[0][-1].isdecimal()
    )


def _has_header(rows: list[Row]) -> bool:
    top, later = rows[0], {cell for row in rows[1:] for cell in row.filled}
    if not top.cells[0] and _counting(top.cells[1:]):  # as pandas writes it
        return True
    if later & set(top.filled):  # a header's names do not come up again
        return False
    full = len(rows) > 2 and len(top.filled) > 1 and all(len(row.cells) == len(top.cells) for row in rows)
    return _is_header(top) or (full and not _numbered([row.cells[0] for row in rows]))


def _numbered(names: Sequence[str]) -> bool:
    """They differ only in a number, as T100 and T200 do."""
    return len({re.sub(r"\d+", "0", name) for name in names}) == 1 and any(map(str.isdecimal, names[0]))


def _counting(names: Sequence[str]) -> bool:
    numbers = [int(re.sub(r"\D", "", name)[:9]) for name in names] if _numbered(names) else []
    return len(numbers) > 1 and all(b == a + 1 for a, b in pairwise(numbers))


def _only_places(titles: list[str], body: Cells) -> bool:
    """V1, V2 and so on, above rows of many lengths."""
    return _counting(titles) and not _are_ticks(body) and len({len(_unpadded(row)) for row in body}) > 1


def _are_ticks(body: Cells) -> bool:
    return {folded(cell) for row in body for cell in row} <= ABSENT | PRESENT


def _unpadded(cells: list[str]) -> list[str]:
    """Without the NA and the like that fill a short row out."""
    end = len(cells)
    while end > 1 and is_blank(cells[end - 1]):
        end -= 1
    return cells[:end]


def _id_column(titles: list[str], body: Cells) -> int | None:
    firsts, widest = [row[0] for row in body], max(map(len, body))
    distinct = len(set(firsts)) == len(firsts)
    if widest == 1:
        return None
    if not titles:  # names such as T100, which are never items: one for each row, or for each run of rows
        runs = 1 + sum(a != b for a, b in pairwise(firsts))
        grouped = distinct or (widest == 2 and runs == len(set(firsts)))
        rest = {cell for row in body for cell in row[1:]}
        return 0 if grouped and len(body) > 2 and _numbered(firsts) and not rest & set(firsts) else None
    if _item_column(titles) is not None:
        for i in (i for word in (ID, BUYER) for i, name in enumerate(titles) if word.fullmatch(folded(name))):
            if len({"".join(row[i : i + 1]) for row in body}) < len(body):
                return i
    names_ticks = distinct and len(body) > 2 and not _are_ticks([firsts]) and _are_ticks([row[1:] for row in body])
    return 0 if ID.fullmatch(folded(titles[0])) or not titles[0] or (names_ticks and widest > 2) else None


def _item_column(titles: list[str]) -> int | None:
    return next((i for w in (ITEM, DESCRIPTION) for i, name in enumerate(titles) if w.fullmatch(folded(name))), None)


def _by_column(header: Row, body: Cells, repeated: bool, report: Report) -> Cells:
    """A column for each item, or for each attribute."""
    titles = header.cells
    if _are_ticks(body):
        return [[name for name, cell in zip(titles, row, strict=False) if folded(cell) in PRESENT] for row in body]
    if repeated:
        if (column := _item_column(titles)) is None:
            raise InputError(tr("The baskets' ids repeat, but no column is named item."))
        return [[cell for cell in row[column : column + 1] if cell] for row in body]
    report.warnings.append(tr("Row {row} is read as column names, so an item is column=value.", row=header.line))
    return [[f"{n}={cell}" for n, cell in zip(titles, row, strict=False) if cell not in "?"] for row in body]


def _by_row(body: Cells, headed: bool, repeated: bool, report: Report) -> Cells:
    """`headed` is by a row of names or a column of ids: then one cell may hold a whole basket."""
    cells = {cell for row in body for cell in row}
    if cells <= {"0", "1"} and len(set(map(len, body))) == 1 and len(body[0]) > 2:
        raise InputError(tr("A table of 0 and 1 needs a first row that names the items."))
    separator = report.separator or "\t"
    between = COMMAS.replace(separator, "") if separator in COMMAS else "\n"  # a typist's other commas
    if repeated:
        between = "\n"
    elif headed and all(len(row) <= 1 for row in body):
        between = COMMAS + ";；"
        if not any(re.search(f"[{between}]", cell) for cell in cells) and any(" " in cell for cell in cells):
            between = " "
            report.warnings.append(tr("No basket has a comma, so spaces part the items."))
    elif not headed and len(body) > 3 and all(len(row) == 2 and row[1] for row in body):
        message = tr("Every row has two items. If {name} is a basket's id, name the columns id and item.")
        report.warnings.append(message.with_values(name=quoted(body[0][0])))
    parts = ((part for cell in _unpadded(row) for part in re.split(f"[{between}]", cell)) for row in body)
    return [[name for part in row if (name := part.strip(" {}[]'"))] for row in parts]
