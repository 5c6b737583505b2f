"""The lines around baskets or edges that are none. Such rows have no columns to tell them by."""

import re
from collections import Counter

from mllab.data.reading.layout import TITLES, Row, skipped
from mllab.data.reading.options import Report

COMMENT = re.compile(r"\s*((#|%|//)(\s|$)|```)")


def without_titles(rows: list[Row], start: int | None, report: Report) -> list[Row]:
    """Those above the header at `start`; or a phrase that never comes again, at the top or the bottom."""
    counts = Counter(cell for row in rows for cell in row.filled)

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
