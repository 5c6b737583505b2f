"""Files of baskets and of edges. Each becomes a table of names, with a row for each basket or edge."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import islice

import numpy as np

from mllab.data.dataset import Column, Dataset
from mllab.data.lists import folded
from mllab.data.reading.cells import is_number, tidy
from mllab.data.reading.layout import SAMPLE, TITLES, Row, skipped
from mllab.data.reading.options import SEPARATORS, Options, Report, check_size
from mllab.text import InputError, listed, quoted, tr

FROM = re.compile(r"(from|source|src)[ _]?(node|page)?[ _]?(id)?|起点|源|源[节结]点")
TO = re.compile(r"(to|target|dst|dest|destination)[ _]?(node|page)?[ _]?(id)?|终点|目标|目标[节结]点")
ID = re.compile(
    r"t?id|(trans|transaction|basket|order|invoice|receipt|customer)[ _]?(id|no\.?|number)?"
    r"|编号|序号|(事务|交易|订单)(id|号|编号)?"
)
ITEM = re.compile(
    r"(items?|products?|goods|baskets?|(list of )?item[ _]?(ids?|names?|set)|items bought"
    r"|商品|物品|项集?)(列表|名称)?[ _]?\d*"
)
ABSENT, PRESENT = {"", "0", "0.0", "false", "f", "no", "n", "?", "否"}, {"1", "1.0", "true", "t", "yes", "y", "x", "是"}
COMMENT = re.compile(r"\s*((#|%|//)(\s|$)|```)")


def separator_of(lines: Sequence[str]) -> str:
    """Rows differ in length, so it is the one on most lines. Spaces count only where next to none has another."""
    filled = (re.sub(r'"[^"]*"', "q", line) for line in lines if line.strip() and not COMMENT.match(line))
    sample = list(islice(filled, SAMPLE))
    counts = {s: sum(s in line for line in sample) for s in (*SEPARATORS, "、") if s != " "}
    best = max(counts, key=counts.__getitem__)
    return best if 8 * counts[best] > sum(" " in line.strip() for line in sample) else " "


def names_edges(names: Sequence[str]) -> bool:
    return 2 <= len(names) <= 3 and _ends(names) is not None


def _ends(names: Sequence[str]) -> tuple[int, int] | None:
    start, end = (
        [i for i, name in enumerate(names) if word.fullmatch(folded(name).strip("# "))] for word in (FROM, TO)
    )
    return (start[0], end[0]) if start and end else None


def looks_like_baskets(rows: Sequence[Row]) -> bool:
    """Rows of many lengths, in which a name has no column of its own and does not come twice."""
    body = [row for row in _tidied(rows[:SAMPLE]) if not COMMENT.match(row.cells[0])]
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


def read_lists(rows: Sequence[Row], options: Options, report: Report, kind: str) -> Dataset:
    rows = _tidied(rows)
    rows = _without_titles([r for r in rows if not COMMENT.match(r.cells[0]) or _ends(r.cells[1:])], report, kind)
    found = (_edges if kind == "edges" else _baskets)(rows, options, report) if rows else []
    if not any(found):
        raise InputError(tr("The file holds no data."))
    width = max(map(len, found))
    check_size(len(found), width)
    titles = ["from", "to"] if kind == "edges" else [f"item {i + 1}" for i in range(width)]
    columns = []
    for i, title in enumerate(titles):
        codes: dict[str, int] = {}
        values = [codes.setdefault(row[i], len(codes)) if i < len(row) else np.nan for row in found]
        columns.append(Column(title, np.array(values, float), tuple(codes)))
    return Dataset("", tuple(columns), tuple(range(len(columns))))


def _tidied(rows: Sequence[Row]) -> list[Row]:
    return [Row(row.line, [" ".join(tidy(cell).split()) for cell in row.cells]) for row in rows if row.filled]


def _without_titles(rows: list[Row], report: Report, kind: str) -> list[Row]:
    """Those above a header; or a phrase that never comes again, at the top or the bottom."""
    heads = (i for i, row in enumerate(rows[:TITLES]) if (_ends(row.cells) if kind == "edges" else _is_header(row)))
    start, counts = next(heads, None), Counter(cell for row in rows for cell in row.filled)

    def phrase(row: Row) -> bool:
        text = " ".join(row.filled)
        alone = len(row.filled) == 1 or report.separator == " "
        return (
            alone
            and all(counts[c] == 1 for c in row.filled)
            and (len(text.split()) > 2 or bool(re.search("[:：]", text)))
        )

    if start is None:
        start = next((i for i, row in enumerate(rows[:TITLES]) if not phrase(row)), 0)
        if len(rows) > 2 and len(rows[0].filled) == 1 == counts[rows[0].filled[0]] and rows[1].line > rows[0].line + 1:
            start = max(start, int(rows[2].line == rows[1].line + 1))  # set off by an empty line
    end = len(rows) - (len(rows) > start + 2 and len(rows[-1].filled) == 1 and phrase(rows[-1]))
    for row in (*rows[:start], *rows[end:]):
        skipped(row, report)
    return rows[start:end]


def _is_header(row: Row) -> bool:
    names = [folded(name) for name in row.filled]
    return all(map(ITEM.fullmatch, names[bool(ID.fullmatch(names[0])) and len(names) > 1 :])) and not (
        len(names) == 1 and names[0][-1].isdecimal()
    )


def _edges(rows: list[Row], options: Options, report: Report) -> list[list[str]]:
    top = rows[0].cells[bool(COMMENT.fullmatch(rows[0].cells[0])) :]
    ends = _ends(top) if options.header is not False else None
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


def _baskets(rows: list[Row], options: Options, report: Report) -> list[list[str]]:
    top, later = rows[0], {cell for row in rows[1:] for cell in row.filled}
    fresh = len(rows) > 2 and not later & set(top.filled)  # a header's names do not come up again
    full = len(top.filled) > 1 and all(len(row.cells) == len(top.cells) for row in rows)
    guess = (_is_header(top) and not later & set(top.filled)) or (fresh and full)
    header = report.header = guess if options.header is None else options.header
    body, titles = [row.cells for row in rows[header:]], top.cells if header else []
    firsts = [row[0] for row in body]
    if ids := bool(body) and (bool(ID.fullmatch(folded(titles[0])) or not titles[0]) if titles else _are_ids(body)):
        ids = max(map(len, body)) > 1
    body, titles = [row[ids:] for row in body], titles[ids:]
    if len(titles) > 1 and not _is_header(Row(0, titles)):  # a column for each item, or for each attribute
        if {folded(cell) for row in body for cell in row} <= ABSENT | PRESENT:
            baskets = [
                [name for name, cell in zip(titles, row, strict=False) if folded(cell) in PRESENT] for row in body
            ]
        elif ids and len(set(firsts)) < len(firsts):
            column = next((i for i, name in enumerate(titles) if ITEM.fullmatch(folded(name))), None)
            if column is None:
                raise InputError(tr("The baskets' ids repeat, but no column is named item."))
            baskets = [[cell for cell in row[column : column + 1] if cell] for row in body]
        else:
            baskets = [[f"{n}={cell}" for n, cell in zip(titles, row, strict=False) if cell not in "?"] for row in body]
            report.warnings.append(tr("Row {row} is read as column names, so an item is column=value.", row=top.line))
    else:
        one_column = all(len(row) <= 1 for row in body) and (ids or header)
        baskets = [re.split("[,，、;；]", row[0]) if one_column and row else row for row in body]
        baskets = [[name for cell in basket if (name := cell.strip(" {}[]'"))] for basket in baskets]
    if ids:  # rows with one id are one basket
        together: dict[str, list[str]] = defaultdict(list)
        for first, basket in zip(firsts, baskets, strict=True):
            together[first] += basket
        baskets = list(together.values())
    if empty := sum(not basket for basket in baskets):
        report.warnings.append(tr("Baskets with no item are left out: {count}.", count=empty))
    return [list(dict.fromkeys(basket)) for basket in baskets if basket]


def _are_ids(body: list[list[str]]) -> bool:
    """Without a header: every row starts with a new name such as T100, which is never an item."""
    firsts, rest = [row[0] for row in body], {cell for row in body for cell in row[1:]}
    alike = len({re.sub(r"\d+", "0", first) for first in firsts}) == 1 and any(map(str.isdecimal, firsts[0]))
    return len(set(firsts)) == len(firsts) > 2 and alike and not rest & set(firsts)
