"""A column with its scale. The values alone cannot tell the scale, so it is guessed until the user sets it."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.data.dataset import Column, Dataset
from mllab.lessonkit.endings import Remedy, Unsuitable
from mllab.lessonkit.job import Job
from mllab.lessonkit.parameters import Order
from mllab.text import listed, number, tr

# Words whose order is known.
LADDERS = (
    ("very low", "low", "medium", "normal", "high", "very high"),
    ("small", "medium", "large"),
    ("xs", "s", "m", "l", "xl", "xxl"),
    ("cold", "cool", "mild", "warm", "hot"),
    ("bad", "poor", "fair", "good", "very good", "excellent"),
    ("never", "rarely", "sometimes", "often", "always"),
    ("strongly disagree", "disagree", "neutral", "agree", "strongly agree"),
    ("很低", "低", "中", "高", "很高"),
    ("小", "中", "大"),
    ("差", "不及格", "及格", "中", "良", "优"),
)
GUESS = Remedy(tr("Guess the type"), {"scale": "auto", "order": ""})


@dataclass(frozen=True, eq=False)
class Attribute:
    name: str
    scale: str
    guessed: bool
    values: Floats  # one for each of the job's rows; NaN where missing
    categories: tuple[str, ...] | None  # on a nominal or ordinal scale, `values` index these
    digits: int

    @cached_property
    def order(self) -> Ints:
        """The rows that have a value, from the least."""
        return np.argsort(self.values, kind="stable")[: len(self.values) - self.missing]

    @cached_property
    def ordered(self) -> Floats:
        return self.values[self.order]

    @cached_property
    def missing(self) -> int:
        return int(np.isnan(self.values).sum())

    def text(self, value: float) -> str:
        if np.isnan(value) or self.categories is None:
            return number(value, self.digits)
        return self.categories[int(value)]


def attribute(job: Job, index: int, scale: str = "auto", order: str | None = None) -> Attribute:
    """`order` is given only for the column that the user is ordering."""
    column, guessed = job.data.columns[index], scale == "auto"
    scale = _guess(job.data, index) if guessed else scale
    if scale in ("interval", "ratio"):
        if column.levels is not None:
            message = tr(
                "Column “{name}” holds words, which cannot be subtracted. It can be nominal or ordinal.",
                name=column.name,
            )
            raise Unsuitable(message, GUESS)
        values = job.X[:, job.columns.index(index)]
        present = values[~np.isnan(values)]
        spread = np.ptp(present) if len(present) else 0
        digits = int(np.clip(4 + np.log10(np.abs(present).max() / spread), 4, 15)) if spread else 6
        return Attribute(column.name, scale, guessed, values, None, digits)
    levels, codes = column.nominal.levels or (), column.nominal.values[job.train.rows]
    used = np.unique(codes[~np.isnan(codes)]).astype(int).tolist()
    if scale == "ordinal":
        if order is not None:
            job.offer("order", (levels[code] for code in used))
        places = _typed_order(order or "", column, [levels[c] for c in used]) or _ladder(column) or {}
        if not places and column.levels is not None:
            job.notes.append(tr("No order is given, so the values keep the table's order."))
        used.sort(key=lambda code: places.get(levels[code], places.get(_plain(levels[code]), 0)))
        if order is not None:
            job.offer("order", ordered := [levels[code] for code in used])
            job.chose("order", Order.written(ordered))
    place = np.full(len(levels) + 1, np.nan)  # the last is for missing values
    place[used] = np.arange(len(used))
    values = place[np.nan_to_num(codes, nan=-1).astype(int)]
    return Attribute(column.name, scale, guessed, values, tuple(levels[code] for code in used), 4)


def _guess(data: Dataset, index: int) -> str:
    column = data.columns[index]
    if column.levels is not None:
        return "ordinal" if _ladder(column) else "nominal"
    if column.is_id or (index == data.label and len(data.classes) <= 5):
        return "nominal"
    return "interval" if (column.values < 0).any() else "ratio"


def _plain(word: str) -> str:
    return unicodedata.normalize("NFKC", word).strip().casefold()


def _ladder(column: Column) -> dict[str, int] | None:
    words = set(map(_plain, (column.levels or ())[:20]))
    fitting = (ladder for ladder in LADDERS if len(words) > 1 and words <= set(ladder))
    return next(({word: place for place, word in enumerate(ladder)} for ladder in fitting), None)


def _typed_order(order: str, column: Column, levels: list[str]) -> dict[str, int]:
    """Commas part the values, unless "<" does and no value holds one: so a value may hold either. Quotes hold both."""
    quoted = {value: place for place, value in enumerate(Order.unquoted(order))}
    if quoted and all(level in quoted for level in levels):
        return quoted
    text = _plain(order)
    separator = "<" if "<" in text and not any("<" in level for level in levels) else "[,;、]"
    words = [word.strip() for word in re.split(separator, text) if word.strip()]
    places = {word: place for place, word in reversed(list(enumerate(words)))}
    absent = [level for level in levels if _plain(level) not in places]
    if words and absent:
        absent = [level for level in absent if level not in quoted] or absent
        message = tr(
            "The order leaves out these values of “{name}”: {values}.", name=column.name, values=listed(absent[:8])
        )
        raise Unsuitable(message, Remedy(tr("Clear the order"), {"order": ""}))
    return places
