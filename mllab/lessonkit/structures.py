"""Parameters that are edited in their picture: graphs, and a world of cells."""

import re
import unicodedata
from abc import abstractmethod
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from mllab.data import lists, networks
from mllab.data.dataset import class_name
from mllab.lessonkit.parameters import Grid, Lists, Number, Page, Values
from mllab.text import InputError, Words, tr

FLOOR, WALL, START = ".", "#", "S"


@dataclass(frozen=True, eq=False)
class Graph(Page):
    @abstractmethod
    def linked(self, value: str, start: str, end: str | None) -> str:
        """With that link added, or removed if it is there. With no `end`, it goes to a new node."""


def mentions(text: str) -> list[str]:
    return [part.strip() for part in re.split("[,;、]", unicodedata.normalize("NFKC", text)) if part.strip()]


def _new_name(taken: Collection[str]) -> str:
    used = set(map(lists.folded, taken))
    return next(name for name in map(class_name, count()) if lists.folded(name) not in used)


@dataclass(frozen=True, eq=False)
class Edges(Lists, Graph):
    """A link on each line. A name alone is a node that may have no link."""

    reads = "edges"
    longest: int = 200_000  # its lines are short, and a text box is slow to take very many

    def linked(self, value: str, start: str, end: str | None) -> str:
        rows = lists.typed_rows(value)
        link = [start, end or _new_name({name for row in rows for name in row})]
        wanted = list(map(lists.folded, link))
        others = [row for row in rows if list(map(lists.folded, row)) != wanted]
        return lists.written(others if len(others) < len(rows) else [*rows, link])


@dataclass(frozen=True, eq=False)
class Network(Graph):
    """A Bayesian network with its tables: see data/networks.py."""

    longest: int = 5000
    named_in: tuple[str, ...] = field(default=(), kw_only=True)  # parameters that list variables, as in Wet=T, Rain

    def implied(self, value: Any, values: Values) -> Values:
        """What was asked or seen of a variable goes with it."""
        try:
            known = {lists.folded(node.name) for node in networks.read_network(value)}
        except InputError:  # it is half typed
            return {}
        changed = {}
        for name in self.named_in:
            parts = mentions(values[name])
            kept = [part for part in parts if lists.folded(part.partition("=")[0]).strip() in known]
            if kept != parts:
                changed[name] = ", ".join(kept)
        return changed

    def linked(self, value: str, start: str, end: str | None) -> str:
        nodes = networks.read_network(value)
        return networks.written(networks.with_link(nodes, start, end or _new_name([node.name for node in nodes])))


@dataclass(frozen=True, eq=False)
class Tile(Number):
    """One cell of a world."""

    def expected(self) -> Words:
        return tr(
            ". for floor, # for a wall, S for the start, or an exit's reward from {low} to {high}",
            low=self.low,
            high=self.high,
        )

    def typed(self, value: Any) -> str:
        return value if isinstance(value, str) else super().typed(value)

    def _convert(self, value: Any) -> Any:
        text = unicodedata.normalize("NFKC", str(value)).strip().upper().replace("。", FLOOR) or FLOOR
        return text if text in (FLOOR, WALL, START) else super()._convert(value)


@dataclass(frozen=True, eq=False)
class World(Grid):
    """Rows of tiles, top first: floor, walls, a start, and exits, which are their rewards."""

    @property
    def cell(self) -> Tile:
        return Tile(self.name, self.label, self.help, FLOOR, self.low, self.high)

    def painted(self, value: Any, row: int, column: int, tile: str) -> list[list[object]]:
        """The start moves, since there is only one."""
        rows = [[FLOOR if old == tile == START else old for old in each] for each in value]
        if row < len(rows) and column < len(rows[0]):
            rows[row][column] = tile
        return rows

    def expected(self) -> Words:
        return tr(
            "up to {most} cells in rows of equal length, such as S,.,1;.,#,-1: {tiles}",
            most="{}×{}".format(*self.most),
            tiles=self.cell.expected(),
        )

    def _convert(self, value: Any) -> Any:
        if isinstance(value, str):
            value = [_tiles(line) for line in _lines(unicodedata.normalize("NFKC", value))]
        return super()._convert(value)


def _lines(text: str) -> list[str]:
    """Semicolons part the rows, unless line ends do."""
    lines = [line for line in text.splitlines() if line.strip()]
    return lines if len(lines) > 1 else [line for line in text.split(";") if line.strip()]


def _tiles(line: str) -> list[str]:
    """Between commas, as a spreadsheet saves it, an empty cell is floor."""
    line = line.strip(" \r\n").removesuffix(";") if "," in line else line
    return [cell.strip(' "') for cell in re.split("[,;\t]", line)] if re.search("[,;\t]", line) else line.split()
