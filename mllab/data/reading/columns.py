"""Decides whether each column is numeric or nominal, and converts its cells."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np

from mllab.arrays import Floats
from mllab.data.dataset import Column
from mllab.data.reading.cells import DASHES, ERRORS, MISSING, Amount, amount, is_blank, tidy
from mllab.data.reading.coded import Coded
from mllab.data.reading.options import Grid, Options, Report
from mllab.progress import reached
from mllab.text import Text, Words, tr

NAMED = 3  # bad cells named in a column; the rest are counted
_CODE = re.compile(r"[A-Z][A-Za-z\d./ -]*\d[A-Z]*")
_ANSWERS = {"no", "ok", "on", "up"}  # short, but words
_NO_NUMBER = tr("Row {row}, column “{column}”: “{text}” is not a number, and is read as missing.")
_AN_ERROR = tr("Row {row}, column “{column}”: “{text}” is a spreadsheet's error, and is read as missing.")


def make_columns(grid: Grid, options: Options, report: Report) -> list[Column]:
    sample = (cell for cells in grid.columns if not isinstance(cells, np.ndarray) for cell in cells[:200])
    evidence = options.decimal or decimal_mark(filter(None, map(amount, sample)))
    report.decimal = evidence or "."
    texts = (cells[:200] for cells in grid.columns if not isinstance(cells, np.ndarray))
    writes_na = any("NA" in cells and any(map(amount, cells)) for cells in texts)
    made: list[Column] = []
    for name, cells in zip(unique_names(grid.names, report), grid.columns, strict=True):
        reached(0.75 + 0.25 * len(made) / len(grid.names))
        kind = options.kinds.get(name) or grid.kinds.get(len(made))
        if isinstance(cells, np.ndarray):
            column = Column(name, np.array(cells, float))
            made.append(column.nominal if kind == "nominal" else column)
        else:
            made.append(Converter(name, cells, grid.lines, report, evidence, options.decimal, writes_na).convert(kind))
    return made


def unique_names(names: Sequence[str], report: Report) -> list[str]:
    unique: dict[str, None] = {}
    for i, given in enumerate(names):
        stem = given or f"column {i + 1}"
        tries = (stem if n == 1 else f"{stem} ({n})" for n in count(1))
        name = next(name for name in tries if name not in unique)
        if name != stem:
            report.warnings.append(tr("Two columns are named “{name}”; the later is now “{new}”.", name=stem, new=name))
        unique[name] = None
    return list(unique)


def decimal_mark(amounts: Iterable[Amount]) -> str | None:
    """The mark used by most of the numbers that can be read only one way."""
    marks = Counter("," if a.point is None else "." for a in amounts if a.point is None or a.comma is None)
    return marks.most_common(1)[0][0] if marks else None


def _are_serials(numbers: Collection[str], words: Collection[str]) -> bool:
    """Long runs of digits, some with letters before them, as tickets have: 24160 and PC 17599."""
    lettered = sum(bool(_CODE.fullmatch(cell.strip())) for cell in words)
    long = 2 * sum(len(cell.strip()) >= 4 for cell in numbers) >= len(numbers)
    return lettered >= max(2, 0.8 * len(words)) and long and all(cell.strip().isdecimal() for cell in numbers)


@dataclass
class Converter:
    name: str
    cells: Sequence[str]
    lines: Sequence[int]
    report: Report
    file_decimal: str | None = None
    chosen_decimal: str | None = None
    writes_na: bool = False  # the file has NA for a missing number

    def convert(self, kind: str | None) -> Column:
        self.cells = Coded.of(self.cells)
        if kind != "nominal" and (values := self._plain_numbers()) is not None:
            return Column(self.name, values)
        counts = self.cells.counts()
        self._name_cells({cell for cell in counts if cell[:1] == "#" and cell.casefold() in ERRORS}, _AN_ERROR)
        if kind == "nominal" or (kind is None and not self._some_numbers(counts)):
            return self._nominal(counts)
        amounts = {cell: amount(cell) for cell in counts if not is_blank(cell)}
        units: Counter[str] = Counter()
        for cell, found in amounts.items():
            if found:
                units[found.unit] += counts[cell]
        unit = units.most_common(1)[0][0] if units else ""
        good = {cell: found for cell, found in amounts.items() if found and found.unit in ("", unit)}
        bad = {cell: counts[cell] for cell in amounts if cell not in good}
        if kind is None and bad and self._are_categories(good, bad, counts):
            return self._nominal(counts)
        if unit:
            self._warn(
                tr("Column “{column}”: the unit “{unit}” beside the numbers is left off.", column=self.name, unit=unit)
            )
        self._name_cells(bad, _NO_NUMBER)
        decimal = self._decimal(good)
        return Column(self.name, self._spread({cell: found.value(decimal) for cell, found in good.items()}))

    def _plain_numbers(self) -> Floats | None:
        """The quick way, for a column that float() reads as a person would."""
        coded, comma = Coded.of(self.cells), self.file_decimal == ","
        text = "".join(coded.distinct)
        doubtful_point = "." in text and (comma or (self.file_decimal is None and self.report.separator == ";"))
        if doubtful_point or "_" in text:
            return None
        cells = (cell.replace(",", ".") for cell in coded.distinct) if comma else coded.distinct
        try:
            values = np.array([float(cell) if cell not in ("", "NA", "?") else np.nan for cell in cells])
        except ValueError:
            return None
        return None if np.isinf(values).any() else values[coded.codes]

    def _some_numbers(self, counts: Counter[str]) -> bool:
        present = [cell for cell, _ in zip(counts, range(500), strict=False) if not is_blank(cell)]
        return not present or 4 * sum(amount(cell) is not None for cell in present) >= len(present)

    def _are_categories(self, good: dict[str, Amount], bad: dict[str, int], counts: Counter[str]) -> bool:
        """Mostly words, or a few codes beside a word that recurs, such as 0, 1, 2 and noise; or serial numbers."""
        numbers, words = sum(counts[cell] for cell in good), sum(bad.values())
        codes = len(good) <= 30 and 2 * len(good) <= numbers and all(a.value(".").is_integer() for a in good.values())
        if 10 * words >= numbers and _are_serials(good, bad):
            return True
        if numbers >= words and not (codes and min(bad.values()) > 1):
            return False
        if good:
            word = next(iter(bad))
            message = tr(
                "Column “{column}” mixes numbers and text (“{text}” in row {row}), and is read as nominal.",
                column=self.name,
                text=word.strip()[:40],
                row=self.lines[self.cells.index(word)],
            )
            self._warn(message)
        return True

    def _name_cells(self, bad: Collection[str], message: Text) -> None:
        found = [i for i, cell in enumerate(self.cells) if cell in bad] if bad else []
        for i in found[:NAMED]:
            self._warn(message.with_values(row=self.lines[i], column=self.name, text=self.cells[i].strip()[:40]))
        if len(found) > NAMED:
            self._warn(tr("Column “{column}” has {count} such cells in all.", column=self.name, count=len(found)))

    def _decimal(self, good: dict[str, Amount]) -> str:
        """Only a cell such as 1,234 or 1.234 needs to know."""
        own = self.chosen_decimal or decimal_mark(good.values())
        doubtful = next((cell for cell, found in good.items() if found.ambiguous), None)
        if own or doubtful is None:
            return own or "."
        written = "," if "," in unicodedata.normalize("NFKC", doubtful) else "."
        decimal = self.file_decimal or (written if self.report.separator == ";" else ".")
        if not self.file_decimal or decimal != written:
            message = tr(
                "Row {row}, column “{column}”: “{text}” is read as {value}. If that is wrong, change the decimal mark.",
                row=self.lines[self.cells.index(doubtful)],
                column=self.name,
                text=doubtful.strip(),
                value=f"{good[doubtful].value(decimal):.12g}",
            )
            self._warn(message)
        return decimal

    def _nominal(self, counts: Counter[str]) -> Column:
        spellings = {cell: tidy(cell) for cell in counts}
        gaps = self._gaps(set(spellings.values()))
        spellings = {cell: text for cell, text in spellings.items() if text not in gaps}
        merged = self._merge_spellings(spellings, counts)
        levels = {level: i for i, level in enumerate(dict.fromkeys(merged.values()))}
        return Column(self.name, self._spread({cell: levels[text] for cell, text in merged.items()}), tuple(levels))

    def _gaps(self, texts: set[str]) -> set[str]:
        """The texts that mean no value. Some are values in the right company."""
        gaps = {text for text in texts if text.casefold() in MISSING}
        if not gaps and not texts & DASHES:
            return gaps
        values = texts - gaps - DASHES
        if len(values) > 1 and not any(set(value) <= set("+＋±/-") for value in values):
            gaps |= texts & DASHES
        for mark, code in (("NA", "[A-Z]{2,5}"), ("Na", "[A-Z][a-z]?")):  # North America or Namibia; sodium
            if mark in gaps and not self.writes_na and all(re.fullmatch(code, value) for value in values):
                kin = (
                    v for v in sorted(values) if (len(v) == 2 and v.lower() not in _ANSWERS) or v in ("EMEA", "APAC")
                )
                if like := next(kin, None):
                    gaps.remove(mark)
                    message = tr(
                        "Column “{column}”: “{text}” is read as a value like “{like}”, not as missing.",
                        column=self.name,
                        text=mark,
                        like=like,
                    )
                    self._warn(message)
        return gaps

    def _merge_spellings(self, spellings: dict[str, str], counts: Counter[str]) -> dict[str, str]:
        """Yes, yes and YES are one value. A and a, or the genotypes Aa and aa, are not."""
        groups: dict[str, Counter[str]] = {}
        for cell, text in spellings.items():
            groups.setdefault(unicodedata.normalize("NFKC", text).casefold().rstrip(".。"), Counter())[text] += counts[
                cell
            ]
        preferred: dict[str, str] = {}
        for key, group in groups.items():
            if len(group) > 1:
                (first, _), (second, _) = group.most_common(2)
                values = {"column": self.name, "one": first[:40], "other": second[:40]}
                if (len(key) <= 8 and key[::2] == key[1::2]) or len(key) < 2:
                    self._warn(tr("Column “{column}”: “{one}” and “{other}” are kept as different values.", **values))
                else:
                    self._warn(tr("Column “{column}”: “{other}” is read as “{one}”.", **values))
                    preferred.update(dict.fromkeys(group, first))
        return {cell: preferred.get(text, text) for cell, text in spellings.items()}

    def _spread(self, meanings: dict[str, float] | dict[str, int]) -> Floats:
        return Coded.of(self.cells).spread(meanings)

    def _warn(self, message: Words) -> None:
        if len(self.report.warnings) < 200:
            self.report.warnings.append(message)
