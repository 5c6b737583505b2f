"""What one cell's text means."""

import math
import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from mllab.data.dataset import exact

ERRORS = frozenset({"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#spill!", "#calc!"})
MISSING = ERRORS | {"", "?", "na", "n/a", "nan", "null", "<na>"}
DASHES = frozenset({"-", "--", "—", "–", "~"})
# These mean "no value" among numbers, but can be real categories.
MISSING_NUMBER = MISSING | DASHES | {".", "none", "nil", "n.a.", "missing"}


def _pattern(mark: str, groups: str) -> re.Pattern[str]:
    whole = rf"(?:[1-9]\d{{0,2}}(?:[{groups}]\d{{3}})+|\d+)"
    return re.compile(rf"[+-]?(?:{whole}(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][+-]?\d+)?", re.ASCII)


_WITH_POINT, _WITH_COMMA = _pattern(".", ", '’"), _pattern(",", ". '’")
_SIMPLE = re.compile(r"-?\d{1,20}([.,])(?:\d\d?|\d{4,})", re.ASCII)  # its mark cannot be grouping thousands
_UNIT = re.compile(r"([+-]?)([$€£¥₹]?) ?([+\-(]?[\d.,' ]*\d(?:[eE][+-]?\d+)?[)-]?) ?([^\d\s.,+\-][^\d,]{0,9}[23]?)?")


class Amount(NamedTuple):
    """A cell's value if the decimal mark is a point, and if it is a comma."""

    point: float | None
    comma: float | None
    unit: str = ""

    @property
    def ambiguous(self) -> bool:
        return None not in (self.point, self.comma) and self.point != self.comma

    def value(self, decimal: str) -> float:
        first, second = (self.comma, self.point) if decimal == "," else (self.point, self.comma)
        return first if first is not None else second if second is not None else math.nan


def tidy(cell: str) -> str:
    return unicodedata.normalize("NFC", cell.replace("\0", "").strip().strip("\ufeff\u200b"))


def stored_text(cell: object) -> str:
    if not isinstance(cell, float):
        return str(cell)
    text = exact(cell)
    # A stored 1.234 is not a typed one, which might mean 1234: a fourth decimal settles it.
    return text + "0" if text[-4:-3] == "." and "e" not in text else text


def array_cells(column: np.ndarray) -> list[str] | np.ndarray:
    if column.dtype.kind == "S":
        return [cell.decode("utf-8", "replace") for cell in column.tolist()]
    # As text, an infinity is named like any other bad cell.
    return list(map(stored_text, column.tolist())) if column.dtype.kind == "U" or np.isinf(column).any() else column


def is_blank(cell: str) -> bool:
    return cell.strip().casefold() in MISSING_NUMBER


@lru_cache(maxsize=4096)
def amount(cell: str) -> Amount | None:
    """None unless the cell is a finite number, in any usual spelling and perhaps with a unit."""
    if len(cell) > 400:
        return None
    if found := _SIMPLE.fullmatch(cell):
        return Amount(float(cell), None) if found[1] == "." else Amount(None, float(cell.replace(",", ".")))
    text = unicodedata.normalize("NFKC", cell).strip().replace("−", "-").replace("–", "-")
    if plain := _plain(text):
        return plain
    match = _UNIT.fullmatch(text)
    if match and (match[2] or match[4]) and (bare := _plain(match[1] + match[3].strip())):
        return bare._replace(unit=match[2] + (match[4] or ""))
    return None


def _plain(text: str) -> Amount | None:
    if text.startswith("(") and text.endswith(")"):  # accountants' negatives
        text = "-" + text[1:-1]
    elif text.endswith("-"):
        text = "-" + text[:-1]
    point = float(re.sub("[, '’]", "", text)) if _WITH_POINT.fullmatch(text) else None
    comma = float(re.sub("[. '’]", "", text).replace(",", ".")) if _WITH_COMMA.fullmatch(text) else None
    found = Amount(point, comma)
    return found if math.isfinite(found.value(".")) else None


def is_number(cell: str) -> bool:
    return amount(cell) is not None


def is_word(cell: str) -> bool:
    return not is_blank(cell) and not is_number(cell)
