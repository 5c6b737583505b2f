"""Files of baskets and of edges. Each becomes a table of names, with a row for each basket or edge."""

import re
from collections.abc import Sequence
from itertools import islice

import numpy as np

from mllab.data.dataset import Column, Dataset
from mllab.data.reading.baskets import baskets_in, looks_like_baskets
from mllab.data.reading.cells import tidy
from mllab.data.reading.edges import edges_in, ends_in
from mllab.data.reading.layout import SAMPLE, Row
from mllab.data.reading.options import SEPARATORS, Options, Report, check_size
from mllab.data.reading.titles import COMMENT
from mllab.text import InputError, tr


def separator_of(lines: Sequence[str]) -> str:
    """Rows differ in length, so it is the one on most lines. Spaces count only where next to none has another."""
    filled = (re.sub(r'"[^"]*"', "q", line) for line in lines if line.strip() and not COMMENT.match(line))
    sample = list(islice(filled, SAMPLE))
    counts = {s: sum(s in line for line in sample) for s in (*SEPARATORS, "、") if s != " "}
    best = max(counts, key=counts.__getitem__)
    return best if 8 * counts[best] > sum(" " in line.strip() for line in sample) else " "


def has_baskets(rows: Sequence[Row]) -> bool:
    return looks_like_baskets(_tidied(rows[:SAMPLE]))


def read_lists(rows: Sequence[Row], options: Options, report: Report, kind: str) -> Dataset:
    rows = [row for row in _tidied(rows) if not COMMENT.match(row.cells[0]) or ends_in(row.cells[1:])]
    found = (edges_in if kind == "edges" else baskets_in)(rows, options, report) if rows else []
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
    tidied = (Row(row.line, [" ".join(tidy(cell).split()) for cell in row.cells]) for row in rows)
    return [row for row in tidied if row.filled]
