"""Orange's headers: rows of kinds and roles below the names, or prefixes such as cD#name."""

import re
from dataclasses import replace
from itertools import zip_longest
from typing import NamedTuple

from mllab.data.reading.cells import is_word, tidy
from mllab.data.reading.layout import TITLES, Row
from mllab.data.reading.options import Grid

_KINDS = {"continuous": "C", "numeric": "C", "c": "C", "n": "C", "discrete": "D", "categorical": "D", "d": "D"}
_KINDS |= {"string": "S", "text": "S", "s": "S", "time": "T", "t": "T"}
_ROLE = re.compile(r"class|meta|ignore|weight|[cmiw]")
_PREFIXED = re.compile(r"([cmiw][CDST]?|[CDST][cmiw]?)#(.+)")


class Header(NamedTuple):
    lines: list[int]  # of the kinds and the roles
    flags: dict[str, str]  # by column name, written as a prefix would be


def orange_header(rows: list[Row]) -> Header | None:
    """It may stand below a title or comments."""
    return next(filter(None, (_header(rows[start:]) for start in range(min(TITLES, len(rows) - 2)))), None)


def _header(rows: list[Row]) -> Header | None:
    """The row of roles may be blank, and so absent from these rows."""
    names, kinds = rows[0], [cell.strip() for cell in rows[1].cells]
    if not 0 < rows[1].width <= names.width or not all(map(is_word, names.filled)):
        return None
    if not all(not kind or kind in _KINDS or " " in kind for kind in kinds):  # with spaces, it lists the values
        return None
    below = rows[2].line == rows[1].line + 1 or any(
        cell.strip() in ("class", "meta", "ignore") for cell in rows[2].cells
    )
    roles = [re.split(r"(?<!\\) +", cell.strip()) for cell in rows[2].cells] if below else []
    if not all(not word or "=" in word or _ROLE.fullmatch(word) for words in roles for word in words):
        return None
    # Data can look like lists of values, and like single letters, so more is asked of those.
    spelt = any(kind in ("continuous", "discrete", "categorical", "numeric", "string") for kind in kinds)
    marked = any(len(word) > 1 and _ROLE.fullmatch(word) for words in roles for word in words)
    sparse = not roles or len(rows[2].filled) < len(names.filled)
    lettered = sparse and len(kinds) > 1 and all(kind in _KINDS for kind in kinds)
    again = all(any(row.at([i]) == [kind] for row in rows[2:]) for i, kind in enumerate(kinds))
    if not (spelt or (marked and (sparse or not again)) or (lettered and not again)):
        return None
    flags = {}
    for name, kind, words in zip_longest(names.cells, kinds, roles, fillvalue=""):
        role = "".join(word[0] for word in words if _ROLE.fullmatch(word))
        flags[" ".join(tidy(name).split())] = role + _KINDS.get(kind, "D" if kind else "")
    return Header([rows[1].line, rows[2].line if below else rows[1].line + 1], flags)


def with_flags(grid: Grid, header: Header | None) -> Grid:
    """Text, and the columns that are meta, ignored or weights, are kept, but as ids."""
    if header:
        names, flags = grid.names, [header.flags.get(name, "") for name in grid.names]
    else:
        found = [_PREFIXED.fullmatch(name) for name in grid.names]
        names = [match[2] if match else name for match, name in zip(found, grid.names, strict=True)]
        flags = [match[1] if match else "" for match in found]
    if not any(flags):
        return grid
    kinds = {i: "numeric" if "C" in flag else "nominal" for i, flag in enumerate(flags) if set(flag) & set("CDS")}
    ids = [i for i, flag in enumerate(flags) if set(flag) & set("miwS")]
    outcome = next((i for i, flag in enumerate(flags) if "c" in flag and i not in ids), None)
    return replace(grid, names=names, kinds=kinds, ids=ids, outcome=outcome)
