"""A parameter is declared once. Its widget, flag, validation and help all come from that."""

import math
import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Literal, Self, TypeVar, overload

from mllab.data.lists import written
from mllab.text import LANGUAGES, InputError, Text, Words, listed, say, tr

Values = Mapping[str, Any]
AUTO, NONE = tr("auto"), tr("none")


T = TypeVar("T")


class Record:
    """What parameters are the fields of."""

    _values: Values


@dataclass(frozen=True, eq=False)
class Parameter(ABC, Generic[T]):
    kind: ClassVar[str] = ""  # its type in `mllab list`, if that is not the name of its class
    name: str
    label: Words
    help: Text
    default: Any
    _: KW_ONLY
    when: Mapping[str, tuple[Any, ...]] = field(default_factory=dict)  # it matters only with these values
    implies: Values = field(default_factory=dict)  # setting it sets these too
    refits: bool = False  # it changes the plane's coordinates, so any zoom is dropped
    shared: bool = False  # it poses the problem, as data does, so the panes of a comparison share it
    for_coordinates: bool = False  # it means nothing where the data is a matrix of distances
    live: bool = False  # it can change in the middle of a run, since the algorithm reads it afresh: see Job.live

    @overload
    def __get__(self, record: Record, owner: Any = None) -> T: ...
    @overload
    def __get__(self, record: object, owner: Any = None) -> Self: ...
    def __get__(self, record: object, owner: Any = None) -> Any:
        return record._values[self.name] if isinstance(record, Record) else self

    def check(self, value: object) -> Any:
        """The value in its own type, whether it was typed, stored or passed by a program."""
        try:
            return self._convert(value)
        except (ValueError, TypeError, OverflowError):
            message = tr(
                "{label} ({name}) must be {expected}, not “{value}”.",
                label=self.label,
                name=self.name,
                expected=self.expected(),
                value=str(value)[:60],
            )
            raise InputError(message) from None

    def implied(self, value: Any, values: Values) -> Values:
        """What else changes when it takes this value, among these."""
        return self.implies

    def applies(self, values: Values) -> bool:
        return all(values[name] in allowed for name, allowed in self.when.items())

    def describe(self, language: str) -> dict[str, Any]:
        kind = self.kind or type(self).__name__.lower()
        return {
            "name": self.name,
            "default": self.default,
            "type": kind,
            "help": say(self.help, language),
            "live": self.live,
        }

    def typed(self, value: Any) -> str:
        """The text that `check` reads back as this value."""
        return str(value)

    def shown(self, value: Any, longest: int = 40) -> Words:
        """The value as a reader should see it: in their language, and on one short line."""
        typed = " ".join(self.typed(value).split())
        return typed[:longest] + "…" * (len(typed) > longest)

    @abstractmethod
    def expected(self) -> Words: ...

    @abstractmethod
    def _convert(self, value: Any) -> Any: ...


def _real(value: Any) -> float:
    if isinstance(value, str):
        # Full-width digits come from Chinese keyboards. A comma is a decimal mark unless it could group thousands.
        value = unicodedata.normalize("NFKC", value).strip().replace("−", "-").replace("。", ".")
        if not re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", value):
            value = value.replace(",", ".")
    if isinstance(value, bool) or not math.isfinite(float(value)):
        raise ValueError
    return float(value)


@dataclass(frozen=True, eq=False)
class Number(Parameter[float]):
    low: float
    high: float
    slider: tuple[float, float] | None = None  # the useful part of the range, if not all of it
    log: bool = False
    auto: bool = False  # 0, typed as "auto", lets the lesson choose from the data
    length: bool = False  # it is in the data's unit, so the slider's ends are shares of the data's extent
    zero: Text | None = None  # what 0 reads, and may be typed as, where it is no amount: a limit of "none"

    @property
    def word(self) -> Text | None:
        """For 0."""
        return AUTO if self.auto else self.zero

    def expected(self) -> Words:
        numbers = self._numbers()
        return tr("{word}, or {numbers}", word=self.word, numbers=numbers) if self.word else numbers

    def _numbers(self) -> Words:
        return tr("a number from {low} to {high}", low=self.low, high=self.high)

    def describe(self, language: str) -> dict[str, Any]:
        return {**super().describe(language), "min": self.low, "max": self.high}

    def typed(self, value: Any) -> str:
        return "auto" if self.auto and not value else repr(value).removesuffix(".0")

    def shown(self, value: Any, longest: int = 40) -> Words:
        return self.word if self.word and not value else self.typed(value)

    def _convert(self, value: Any) -> float:
        words = (
            ["", *(say(self.word, language) for language in LANGUAGES)] if self.word and isinstance(value, str) else []
        )
        real = 0.0 if str(value).strip().lower() in words else _real(value)
        if not self.low <= real <= self.high:
            raise ValueError
        return real


@dataclass(frozen=True, eq=False)
class Integer(Number):
    if TYPE_CHECKING:

        @overload
        def __get__(self, record: Record, owner: Any = None) -> int: ...
        @overload
        def __get__(self, record: object, owner: Any = None) -> Self: ...
        def __get__(self, record: object, owner: Any = None) -> Any: ...

    def _numbers(self) -> Words:
        return tr("a whole number from {low} to {high}", low=self.low, high=self.high)

    def _convert(self, value: Any) -> int:
        real = super()._convert(value)
        if not real.is_integer():
            raise ValueError
        return int(real)


@dataclass(frozen=True, eq=False)
class Numbered(Integer):
    """One of the names that the run offers, such as a class, by its number from 1."""

    kind = "integer"


@dataclass(frozen=True, eq=False)
class Choice(Parameter[str]):
    options: Mapping[str, Words]

    def expected(self) -> Words:
        return tr("one of {options}", options=listed(self.options))

    def describe(self, language: str) -> dict[str, Any]:
        return {**super().describe(language), "choices": list(self.options)}

    def shown(self, value: Any, longest: int = 40) -> Words:
        return self.options[value]

    def _convert(self, value: Any) -> str:
        option = str(value).strip().lower()
        if option not in self.options:
            raise ValueError
        return option


@dataclass(frozen=True, eq=False)
class Flag(Parameter[bool]):
    def expected(self) -> Words:
        return tr("true or false")

    def shown(self, value: Any, longest: int = 40) -> Words:
        return tr("Yes") if value else tr("No")

    def _convert(self, value: Any) -> bool:
        return ["false", "true", "no", "yes", "off", "on", "0", "1"].index(str(value).strip().lower()) % 2 == 1


@dataclass(frozen=True, eq=False)
class Line(Parameter[str]):
    """A line of text, such as a formula. The lesson judges its meaning, so a mistake stays editable."""

    longest: int = 200
    auto: bool = False  # left empty, it lets the lesson choose

    def expected(self) -> Words:
        return tr("text of at most {most} characters", most=self.longest)

    def _convert(self, value: Any) -> str:
        if not isinstance(value, str) or len(value) > self.longest:
            raise ValueError
        return value


@dataclass(frozen=True, eq=False)
class Series(Line):
    """Observations in a line, which a file's one row or column can fill."""

    kind = "line"
    word: str = field(
        default="", kw_only=True
    )  # a pattern for one that is no number, so that none is taken for a header


@dataclass(frozen=True, eq=False)
class Name(Line):
    """One of the names that the run offers, such as a column. Left empty, it lets the lesson choose."""

    kind = "line"
    longest: int = 10_000
    auto: bool = True


@dataclass(frozen=True, eq=False)
class Word(Name):
    """A name among so many that it is more often typed than picked."""


_QUOTED = r'"((?:[^"]|"")*)"'


@dataclass(frozen=True, eq=False)
class Cells(Line):
    """Values from a table, with commas between. Where that would be ambiguous, all are in double quotes."""

    kind = "line"
    longest: int = 200_000
    auto: bool = True

    @staticmethod
    def written(cells: Sequence[str], quoted: bool = False) -> str:
        if quoted or re.search(r'[,;、\t\n<"]', unicodedata.normalize("NFKC", "".join(cells))):
            cells = ['"{}"'.format(cell.replace('"', '""')) for cell in cells]
        return ", ".join(cells)

    @staticmethod
    def unquoted(text: str) -> list[str]:
        """Empty unless every value is in quotes."""
        if not re.fullmatch(rf"\s*{_QUOTED}(?:\s*,\s*{_QUOTED})*\s*", text):
            return []
        return [cell.replace('""', '"') for cell in re.findall(_QUOTED, text)]


@dataclass(frozen=True, eq=False)
class Order(Cells):
    """A column's values from least to greatest. The run offers them, in the order that is in force."""

    @staticmethod
    def written(cells: Sequence[str], quoted: bool = False) -> str:
        """Without quotes, values that differ only in letter case or width are taken for one."""
        plain = {unicodedata.normalize("NFKC", cell).strip().casefold() for cell in cells}
        return Cells.written(cells, quoted or len(plain) < len(cells))


@dataclass(frozen=True, eq=False)
class Case(Cells):
    """A value for each column. The run offers each column's name with its levels, which are None for numbers."""

    @classmethod
    def cells(cls, text: str, columns: Sequence[tuple[str, Sequence[str] | None]]) -> list[str]:
        bare = [cell.strip() for cell in re.split("[,;，、\t]", text)]
        quotes_are_theirs = any(
            cell in (levels or ()) for cell, (_, levels) in zip(bare, columns, strict=False) if cell[:1] == '"'
        )
        return bare if quotes_are_theirs and len(bare) == len(columns) else cls.unquoted(text) or bare


@dataclass(frozen=True, eq=False)
class Settings(Line):
    """The parameters of another lesson, as name=value with spaces between."""

    kind = "line"
    longest: int = 2000
    of: str = field(kw_only=True)  # the parameter that names that lesson
    without: tuple[str, ...] = field(default=(), kw_only=True)  # its parameters that the outer lesson sets

    @staticmethod
    def pairs(text: str) -> dict[str, str]:
        first, *parts = re.split(r"(\w+)\s*=", text.replace("＝", "="))
        if first.strip():
            raise InputError(tr("Write each setting as name=value."))
        return {name: value.strip(" ,;，；") for name, value in zip(parts[::2], parts[1::2], strict=True)}

    @staticmethod
    def written(pairs: Mapping[str, str]) -> str:
        return " ".join(f"{name}={value}" for name, value in pairs.items())


def _items(value: Any, separators: str) -> list[Any]:
    if isinstance(value, str):
        return [part for part in re.split(separators, unicodedata.normalize("NFKC", value).strip("[]() ")) if part]
    return list(value)


def _rows(value: Any) -> list[list[Any]]:
    return [_items(row, r"[\s,]+") for row in _items(value, r"\s*(?:;|\n|[\])]\s*,)\s*")]


@dataclass(frozen=True, eq=False)
class Sizes(Parameter[tuple[int, ...]]):
    """A short list of counts, such as the widths of a network's layers."""

    most_items: int
    largest: int

    @property
    def cell(self) -> Number:
        return Integer(self.name, self.label, self.help, 1, 1, self.largest)

    @property
    def row(self) -> "Grid":
        """The same, as a matrix of one row."""
        return Grid(self.name, self.label, self.help, (self.default,), (1, 0), (1, self.most_items), 1, self.largest)

    def expected(self) -> Words:
        return tr("up to {items} whole numbers from 1 to {high}, such as 4,3", items=self.most_items, high=self.largest)

    def typed(self, value: Any) -> str:
        return ", ".join(map(str, value))

    def shown(self, value: Any, longest: int = 40) -> Words:
        return super().shown(value, longest) or tr("none")

    def _convert(self, value: Any) -> tuple[int, ...]:
        sizes = [_real(item) for item in _items(value, r"[\s,;、]+")]
        if len(sizes) > self.most_items or not all(s.is_integer() and 1 <= s <= self.largest for s in sizes):
            raise ValueError
        return tuple(map(int, sizes))


@dataclass(frozen=True, eq=False)
class Positions(Parameter[tuple[tuple[float, float], ...]]):
    """Places on the plane. They have no widget: the user drags the marks that are bound to them."""

    def expected(self) -> Words:
        return tr("pairs of numbers, such as 1,2;3,4")

    def typed(self, value: Any) -> str:
        return ";".join(f"{x!r},{y!r}" for x, y in value)

    def _convert(self, value: Any) -> tuple[tuple[float, float], ...]:
        places = tuple((_real(x), _real(y)) for x, y in _rows(value))
        if len(places) > 1000 or any(abs(v) > 1e100 for place in places for v in place):
            raise ValueError
        return places


@dataclass(frozen=True, eq=False)
class TypedPositions(Positions):
    """They have a box too, where each may have any one number of coordinates."""

    kind = "positions"

    def expected(self) -> Words:
        return tr("places with equally many numbers, such as 1,2;3,4 or 1;8")

    def typed(self, value: Any) -> str:
        return ";".join(",".join(repr(v).removesuffix(".0") for v in place) for place in value)

    def _convert(self, value: Any) -> Any:
        if not isinstance(value, str):
            value = [[place] if isinstance(place, int | float) else place for place in value]
        places = tuple(tuple(map(_real, row)) for row in _rows(value))
        widths = set(map(len, places))
        if len(places) > 1000 or len(widths) > 1 or 0 in widths or any(abs(v) > 1e100 for p in places for v in p):
            raise ValueError
        return places


@dataclass(frozen=True, eq=False)
class Amounts(Parameter[tuple[float, ...]]):
    """A short list of positive numbers or fractions. Left empty, it lets the lesson choose."""

    def expected(self) -> Words:
        return tr("positive numbers, such as 0.5,1/4,1/4")

    def typed(self, value: Any) -> str:
        return ", ".join(repr(v).removesuffix(".0") for v in value)

    def _convert(self, value: Any) -> tuple[float, ...]:
        items = [value] if isinstance(value, int | float) else _items("" if value == "auto" else value, r"[\s,;、]+")
        parts = [str(item).partition("/") for item in items]
        amounts = tuple(_real(top) / (_real(bottom if bar else 1) or math.inf) for top, bar, bottom in parts)
        if len(amounts) > 1000 or not all(1e-100 <= amount <= 1e100 for amount in amounts):
            raise ValueError
        return amounts


Rows = tuple[tuple[float, ...], ...]


@dataclass(frozen=True, eq=False)
class Grid(Parameter[Rows]):
    """An editable matrix, or with one row, a vector. The lesson judges whether it fits its other inputs."""

    least: tuple[int, int]  # rows and columns
    most: tuple[int, int]
    low: float = -1000
    high: float = 1000

    @property
    def cell(self) -> Number:
        return Number(self.name, self.label, self.help, min(max(0.0, self.low), self.high), self.low, self.high)

    def allows(self, rows: int, columns: int) -> bool:
        return self.least[0] <= rows <= self.most[0] and self.least[1] <= columns <= self.most[1]

    def resized(self, value: Rows, rows: int, columns: int) -> Rows:
        """Cut short, or filled out with zeros."""
        blank = self.cell.default
        return tuple((*row, *[blank] * columns)[:columns] for row in (*value, *[()] * rows)[:rows])

    def expected(self) -> Words:
        return tr(
            "a matrix from {least} to {most} in size, of numbers from {low} to {high}, such as 1,2;3,4",
            least="{}×{}".format(*self.least),
            most="{}×{}".format(*self.most),
            low=self.low,
            high=self.high,
        )

    def typed(self, value: Any) -> str:
        return ";".join(",".join(map(self.cell.typed, row)) for row in value)

    def _convert(self, value: Any) -> Rows:
        rows = tuple(tuple(map(self.cell._convert, row)) for row in _rows(value))
        if len(set(map(len, rows))) != 1 or not self.allows(len(rows), len(rows[0])):
            raise ValueError
        return rows


Strokes = tuple[tuple[tuple[float, float], ...], ...]


@dataclass(frozen=True, eq=False)
class Pad(Parameter[Strokes]):
    """Strokes drawn on a square, whose places run from 0 to 100 from the top left."""

    most_points: int = 2000

    def expected(self) -> Words:
        return tr(
            "strokes of at most {most} places from 0 to 100, such as 50,10 50,90;30,90 70,90", most=self.most_points
        )

    def typed(self, value: Any) -> str:
        return ";".join(" ".join(f"{x:g},{y:g}" for x, y in stroke) for stroke in value)

    def _convert(self, value: Any) -> Strokes:
        if isinstance(value, str):
            value = [zip(row[::2], row[1::2], strict=True) for row in _rows(value)]
        strokes = tuple(tuple((_real(x), _real(y)) for x, y in stroke) for stroke in value)
        numbers = [v for stroke in strokes for place in stroke for v in place]
        if not all(strokes) or len(numbers) > 2 * self.most_points or not all(0 <= v <= 100 for v in numbers):
            raise ValueError
        return strokes


@dataclass(frozen=True, eq=False)
class Page(Line):
    """A text of many lines, which is typed, pasted or opened."""

    longest: int = 200_000


@dataclass(frozen=True, eq=False)
class Corpus(Page):
    """Prose, which stays when another lesson on language is opened."""


@dataclass(frozen=True, eq=False)
class Lists(Page):
    """Rows of names: see data/lists.py. A file of them is read as a table is."""

    reads: ClassVar[Literal["baskets", "edges"]]
    longest: int = 600_000

    def _convert(self, value: Any) -> str:
        if isinstance(value, list | tuple) and not any(isinstance(row, str) for row in value):
            value = written([" ".join(str(name).split()) for name in row] for row in value)
        return super()._convert(value)


@dataclass(frozen=True, eq=False)
class Baskets(Lists):
    reads = "baskets"
