"""What the user may override about a file, and what reading it gives back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from mllab.arrays import Floats
from mllab.data.dataset import MAX_CELLS, MAX_COLUMNS, MAX_ROWS, Dataset
from mllab.text import InputError, Words, tr

Kind = Literal["table", "distances", "baskets", "edges"]  # the last two are held as tables of names
LISTS = ("baskets", "edges")
SEPARATORS = {
    "\t": tr("Tab"),
    ";": tr("Semicolon"),
    ",": tr("Comma"),
    "|": tr("Vertical bar"),
    "，": tr("Full-width comma"),
    " ": tr("Spaces"),
}
ENCODINGS = {"utf_8": "UTF-8", "utf_16": "UTF-16", "gb18030": "GBK / GB18030", "cp1252": "Windows-1252"}


@dataclass(frozen=True)
class Options:
    """None leaves the choice to the reader."""

    separator: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    header: bool | None = None
    decimal: str | None = None
    kinds: Mapping[str, str] = field(default_factory=dict)  # by column name: numeric or nominal
    kind: Kind | None = None


@dataclass
class Report:
    """How a file was read. The readers fill it in as they go."""

    separator: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    header: bool | None = None
    decimal: str | None = None
    kind: Kind | None = None
    sheets: Sequence[str] = ()
    warnings: list[Words] = field(default_factory=list)


@dataclass(frozen=True)
class Reading:
    data: Dataset
    report: Report


@dataclass
class Grid:
    """A table's cells by column, before their kinds are known. A column may be numbers already."""

    names: list[str]
    columns: Sequence[Sequence[str] | Floats]
    lines: Sequence[int]  # where each row is in the file, from 1
    typed: bool = False  # it comes from arrays or records, not from rows of text
    # What the format itself declares, by column number
    kinds: Mapping[int, str] = field(default_factory=dict)
    ids: Sequence[int] = ()
    outcome: int | None = None


def check_size(rows: int, columns: int) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise InputError(
            tr(
                "The table has {rows} rows and {columns} columns. ML Lab reads up to {most_rows} rows, "
                "{most_columns} columns and {most_cells} cells.",
                rows=rows,
                columns=columns,
                most_rows=MAX_ROWS,
                most_columns=MAX_COLUMNS,
                most_cells=MAX_CELLS,
            )
        )
