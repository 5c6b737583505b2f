"""Baskets and edges as typed text: one on each line, with commas between the names."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from mllab.data.dataset import Dataset
from mllab.text import Words, quoted, tr

_QUOTED = r'"(?:[^"\n]|"")*"'
_BETWEEN = ",，、\t→"


def typed_rows(text: str) -> list[list[str]]:
    """A semicolon ends a line too. In a text with no commas, spaces part the names."""
    between = _BETWEEN if re.search(f"[{_BETWEEN}]", re.sub(_QUOTED, "", text)) else _BETWEEN + " \u3000"
    rows: list[list[str]] = [[]]
    for end, in_quotes, bare in re.findall(rf"([\r\n;；])| *({_QUOTED})|([^\r\n;；{between}]+)", text):
        if end:
            rows.append([])
        elif name := (in_quotes[1:-1].replace('""', '"') if in_quotes else bare).strip():
            rows[-1].append(name)
    return [row for row in rows if row]


def written(rows: Iterable[Sequence[str]]) -> str:
    """The text that `typed_rows` reads back as these."""

    def cell(name: str, alone: bool) -> str:
        plain = not re.search(f'[{_BETWEEN};；"]', name) and not (alone and len(name.split()) > 1)
        return name if plain else '"{}"'.format(name.replace('"', '""'))

    return "\n".join(", ".join(cell(name, len(row) == 1) for name in row) for row in rows)


def text_of(data: Dataset) -> str:
    """Of a table that was read as baskets or edges."""
    rows = zip(
        *([(c.levels or ())[int(v)] if v == v else "" for v in c.values.tolist()] for c in data.columns), strict=True
    )
    return written([name for name in row if name] for row in rows)


def folded(name: str) -> str:
    """Names that differ only in letter case or width are one."""
    return unicodedata.normalize("NFKC", name).casefold()


class Numbering(NamedTuple):
    names: list[str]  # in the order of a dictionary, with I2 before I10
    rows: list[list[int]]
    notes: list[Words]


def numbered(rows: Sequence[Sequence[str]]) -> Numbering:
    def order(name: str) -> list[tuple[int, str]]:
        return [(len(part) * (i % 2), part) for i, part in enumerate(re.split(r"(\d+)", name))]

    spellings = {name: folded(name) for row in rows for name in row}
    first = {key: name for name, key in reversed(spellings.items())}
    numbers = {key: i for i, key in enumerate(sorted(first, key=order))}
    notes: list[Words] = [
        tr("{other} is taken for {name}.", other=quoted(name), name=quoted(first[key]))
        for name, key in spellings.items()
        if name != first[key]
    ]
    return Numbering([first[key] for key in numbers], [[numbers[spellings[n]] for n in row] for row in rows], notes[:2])
