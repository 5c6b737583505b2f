"""Finds a square or a triangle of cells, and its names, among a file's rows."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mllab.data.reading.cells import amount, is_blank, is_number, tidy
from mllab.data.reading.layout import TITLES, Row


class Square(NamedTuple):
    names: list[str]
    cells: list[list[str]]  # n by n, and empty where the file gives none
    lines: list[int]
    header: bool
    named: bool  # the file gives the names
    agreed: bool  # the rows and the columns are named alike
    zeros: bool  # the diagonal is written out, as zeros
    ragged: bool
    titles: Sequence[Row] = ()


def squares(rows: list[Row], header: bool | None, by_spaces: bool) -> Iterator[Square]:
    """Each way to read the rows as a matrix with nothing but zeros on its diagonal, the likeliest first."""
    for start in range(min(TITLES + 1, len(rows) - 1)):
        for has_header in (True, False) if header is None else (header,):
            top, body = [tidy(cell) for cell in rows[start].filled] if has_header else [], rows[start + has_header :]
            for side in ([tidy(row.filled[0]) for row in body], []):
                square = _square(top, side, body)
                # A corner is no name, or a triangle of correlations would be one of distances with a row left out.
                cornered = top and side and not by_spaces and len(top) > len(side) and rows[start].cells[0].strip()
                if square and not (cornered and square.names[0] == top[0]):
                    yield square._replace(titles=rows[:start])
        if len(rows[start].filled) > 1 and all(map(is_number, rows[start].filled[1:])):
            return


def _is_gap(cell: str) -> bool:
    return is_blank(cell) or cell.strip() in ("x", "X", "×", "*", "\\")


def _is_zero(cell: str) -> bool:
    found = amount(cell)
    return found is not None and found.value(".") == 0


def may_cross_diagonal(row: Row, index: int, width: int) -> bool:
    """A quick test, which spares a large square table a second reading."""
    near = row.cells[max(0, index - TITLES - 1) : index + 2]
    return len(row.cells) < width - 1 or any(_is_gap(cell) or _is_zero(cell) for cell in near)


def _square(top: list[str], side: list[str], body: list[Row]) -> Square | None:
    after_name = [row.cells[row.cells.index(next(filter(str.strip, row.cells))) + 1 :] for row in body]
    written = after_name if side else [row.cells for row in body]
    gaps = set(filter(_is_gap, set().union(*written)))
    given = [[cell for cell in cells if cell not in gaps] for cells in written]
    m, counts, lines = len(body), [len(cells) for cells in given], [row.line for row in body]
    rising, falling = list(range(1, m + 1)), list(range(m, 0, -1))
    ragged, short = True, 0  # short: the row of the first (-1) or last (1) name is left out, since it would be empty
    if counts == [m] * m:
        cells, ragged = given, False
    elif counts == [m - 1] * m and all(len(row) <= i or row[i] in gaps for i, row in enumerate(written)):
        cells, ragged = [[*row[:i], "", *row[i:]] for i, row in enumerate(given)], False
    elif counts == [count - 1 for count in rising] or (counts == rising and _ends_in_zeros(given, -1)):
        cells = given
    elif counts == [count - 1 for count in falling] or (counts == falling and _ends_in_zeros(given, 0)):
        cells = _to_the_right(given)
    elif counts == rising:
        cells, lines, short = [[], *given], [lines[0], *lines], -1
    elif counts == falling:
        cells, lines, short = _to_the_right([*given, []]), [*lines, lines[-1]], 1
    elif side and _alike(top[-m:], side) and not any(set(row[m:]) - gaps for row in written):  # with holes in it
        cells, ragged = [["" if cell in gaps else cell for cell in row[:m]] for row in written], False
    else:
        return None
    n = len(cells)
    cells = [row + [""] * (n - len(row)) for row in cells]
    diagonal = [row[i] for i, row in enumerate(cells)]
    names, agreed = _names(top, side, n, short)
    if n < 2 or len(names) != n or any(cell and not _is_zero(cell) for cell in diagonal):
        return None
    if top and side and not agreed and not all(diagonal) and ragged:
        return None
    return Square(names, cells, lines, bool(top), bool(top or side), agreed, all(diagonal), ragged)


def _ends_in_zeros(rows: list[list[str]], end: int) -> bool:
    """Most do: a slip on the diagonal must not turn it into a row of distances."""
    return 2 * sum(_is_zero(row[end]) for row in rows) > len(rows)


def _to_the_right(rows: list[list[str]]) -> list[list[str]]:
    return [[""] * (len(rows) - len(row)) + row for row in rows]


def _alike(one: list[str], other: list[str]) -> bool:
    return [name.casefold() for name in one] == [name.casefold() for name in other]


def _could_name(cells: list[str]) -> bool:
    counting = any(cells == [str(first + i) for i in range(len(cells))] for first in (0, 1))
    return counting or (len(set(cells)) == len(cells) and not any(map(is_number, cells)))


def _names(top: list[str], side: list[str], n: int, short: int) -> tuple[list[str], bool]:
    """The n names, and whether both edges give them. The top may start with a corner, and lack an empty column."""
    if not top and not side:
        return [str(i + 1) for i in range(n)], False
    for across in (top[-n:], top[1 - n :]) if top and side else ():
        names = [across[0], *side] if short < 0 else [*side, across[-1]] if short else side
        # In a square of bare numbers the first row is like the first column, but its corner is a number too.
        fits = len(across) >= max(2, n - 1) and len(set(names)) == n and not any(map(is_number, top[: -len(across)]))
        if fits and any(_alike(across, part) for part in (names, names[:-1], names[1:])):
            return names, True
    fits = not top or len(top) == n or (bool(side) and len(top) > n)
    return (side or top) if fits and _could_name(side) and _could_name(top[-n:]) else [], False
