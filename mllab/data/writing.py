"""Tables as text that a spreadsheet opens as it stands."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from mllab.data.dataset import Column, exact
from mllab.disk import writing
from mllab.progress import reached

BLOCK = 200_000  # cells turned into text at once
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_SIGNED_NUMBER = re.compile(r"[+-]\d+(\.\d+)?([eE][+-]?\d+)?", re.ASCII)


def inert(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    return "'" + text if _FORMULA.match(text) and not _SIGNED_NUMBER.fullmatch(text) else text


def text_rows(columns: Sequence[Column], rows: range) -> Iterator[Sequence[str]]:
    levels = [c.levels and [inert(level) for level in c.levels] for c in columns]
    size = max(1, BLOCK // len(columns))
    for start in range(rows.start, rows.stop, size):
        reached((start - rows.start) / len(rows))
        block = slice(start, min(start + size, rows.stop))
        yield from zip(*(_texts(c.values[block], names) for c, names in zip(columns, levels, strict=True)), strict=True)


def _texts(values: np.ndarray, levels: Sequence[str] | None) -> list[str]:
    return ["" if v != v else levels[int(v)] if levels else exact(v) for v in values.tolist()]


def tab_separated(rows: Iterable[Sequence[str]]) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(rows)
    return text.getvalue()


def write_csv(path: Path, columns: Sequence[Column]) -> None:
    _write(path, [column.name for column in columns], text_rows(columns, range(len(columns[0].values))))


def write_rows(path: Path, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    _write(path, header, (list(map(inert, row)) for row in rows))


def _write(path: Path, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    with writing(path) as file:
        text = io.TextIOWrapper(file, encoding="utf-8-sig", newline="")  # Excel needs the mark to read UTF-8
        writer = csv.writer(text)
        writer.writerow(map(inert, header))
        writer.writerows(rows)
        text.detach()
