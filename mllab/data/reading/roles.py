"""Guesses, as a person would, which columns are ids, which is the label, and which two to draw."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mllab.arrays import Floats
from mllab.data.dataset import Column, Dataset
from mllab.data.roles import is_split, named_like_target

_ID = re.compile(
    r"(?i:(.*[\W_])?id|id[\W_].*|#|nr\.?|no\.?|idx|index|row ?(names?|number)?|unnamed: 0|"
    r".*(编号|序号|学号))|.*[a-z]I[dD]"
)
_ADDRESS = re.compile(
    r"(?i)(.*[\W_])?(zip|(zip|post(al)?)[\W_]?code|plz|(tele)?phone([\W_]?(no\.?|number))?)|邮编|邮政编码"
)
_SERIAL = re.compile(
    r"(?i)\w*id|.*(\b|_)(no\.?|nr\.?|num|number|code|key|#)|.*(?-i:[a-z](No|Number|Code))|ticket|serial|.*号"
)
_NAME = re.compile(r"(?i)(.*[\W_])?name|ticket|姓名|名称")
_COUNTER = re.compile(
    r"(?i)column 1|n|num(ber)?|day|obs\w*|case|instance|example|sample|subject|item|point|record|样本"
)
_CLASS = re.compile(r"(?i)(.*[\W_])?(class|label)(es|s)?|类别|标签|分类|类")
_LABELS = (  # the surest names first
    re.compile(rf"{_CLASS.pattern}|(.*[\W_])?targets?"),
    re.compile(r"(?i)species|variety|cluster|category|outcome|diagnosis|survived|quality|play\w*|好瓜|品种|种类"),
)
_MAYBE_LABEL = re.compile(
    r"(?i)group|type|kind|cultivar|status|churn|exited|attrition|default|purchased|admit(ted)?|组别"
)
MOST_CLASSES = 100


def assign_roles(columns: Sequence[Column], outcome: int | None = None) -> Dataset:
    """The outcome is the column to predict, if the format says which that is."""
    split = next((i for i, c in enumerate(columns) if i != outcome and len(columns) > 1 and is_split(c)), None)
    named = _label_by_name(columns, split) if outcome is None else outcome
    columns = [replace(c, is_id=i != named and (c.is_id or _is_id(c, columns))) for i, c in enumerate(columns)]
    label = _label_by_place(columns, split) if named is None else named
    guessed = ("label",) if label != named else ()
    data = Dataset("", tuple(columns), (), label, split=split, guessed=guessed).with_default_features()
    if outcome is not None and columns[outcome].levels is None and not _holds_classes(columns[outcome], MOST_CLASSES):
        return replace(data, label=None, target=outcome)
    return data


def _whole(column: Column) -> Floats | None:
    """Its values, if they are all whole numbers."""
    if column.levels is not None or (column.values[:100] % 1 > 0).any():
        return None
    present = column.values[~np.isnan(column.values)]
    return present if len(present) and (present == np.round(present)).all() else None


def _is_id(column: Column, columns: Sequence[Column]) -> bool:
    name, n = column.name, len(column.values)
    if len(columns) == 1:
        return False
    if column.levels is not None:
        distinct, present = len(column.levels), n - column.missing
        if _ID.fullmatch(name) or _ADDRESS.fullmatch(name) or (_NAME.fullmatch(name) and distinct == n > 1):
            return True
        return distinct >= max(0.9 * n, 5) or distinct >= max(0.6 * present, 15)
    by_name = any(pattern.fullmatch(name) for pattern in (_ID, _ADDRESS, _SERIAL, _COUNTER))
    if not by_name or (values := _whole(column)) is None:
        return False
    share = len(np.unique(values)) / len(values)
    if _ADDRESS.fullmatch(name) or _ID.fullmatch(name):  # "index" and "NO" can also be measurements
        return bool(_ADDRESS.fullmatch(name)) or "id" in name.lower() or share == 1
    steps = np.diff(values)
    counts = n >= 3 and bool((steps == 1).all())
    others = [c for c in columns if c is not column]
    # Codes are long, seldom repeat, and are not round as prices are.
    codes = share >= 0.8 and values.min() > 0 and (values % 10 == 0).mean() < 0.5
    if _SERIAL.fullmatch(name):  # but "lipid" and "atomic number" are measurements
        return counts if len(others) > 1 and counts else bool(codes and np.median(values) >= 1e4)
    if codes and np.median(values) >= 1e5 and len(others) > 2 and n >= 5:
        return all(c.levels is not None or not (np.abs(c.values) >= 1e5).any() for c in others)
    # 1, 2, 3, … beside a single other column is more likely its x.
    enough = len(others) > 2 or (len(others) == 2 and not _holds_classes(others[-1]))
    return counts and values[0] in (0, 1) and enough


def _holds_classes(column: Column, most: int = 20) -> bool:
    """Text, or a few whole numbers that recur."""
    if column.levels is not None:
        return 0 < len(column.levels) <= MOST_CLASSES
    if (values := _whole(column)) is None:
        return False
    distinct = np.unique(values)
    return len(distinct) <= most and (2 * len(distinct) <= len(values) or distinct.tolist() in ([0, 1], [-1, 1]))


def _label_by_name(columns: Sequence[Column], split: int | None) -> int | None:
    usable = [i for i in reversed(range(len(columns))) if i != split and not columns[i].is_id and len(columns) > 1]
    found = [i for pattern in _LABELS for i in usable if pattern.fullmatch(columns[i].name)]
    # Beside "survived", a class is the passenger's.
    for i in sorted(found, key=lambda i: columns[i].name.lower() != "survived"):
        column, values = columns[i], _whole(columns[i])
        if column.levels is None and values is None:
            continue
        count = len(column.levels or ()) if values is None else len(np.unique(values))
        # With too many classes it is still the label, so that a lesson can say what is wrong.
        if 0 < count <= MOST_CLASSES or (count and i == usable[0] and (column.levels or _CLASS.fullmatch(column.name))):
            return i
    return None


def _label_by_place(columns: Sequence[Column], split: int | None) -> int | None:
    """The last column or the first. A table that ends in a measurement is otherwise one for regression."""
    present = [i for i, c in enumerate(columns) if not c.is_id and i != split and c.missing < len(c.values)]
    usable = [i for i in present if not columns[i].constant]
    if len(present) < 2 or not usable:
        return None
    first, *others = (columns[i] for i in usable)
    last = columns[usable[-1]]
    if last.levels is not None and _holds_classes(last):
        return usable[-1]
    if others and _leads(first, others):
        return usable[0]
    if _holds_classes(last) and others:
        values = np.unique(last.values[~np.isnan(last.values)]).tolist()
        if len(present) > 2 and (len(values) == 2 or not named_like_target(first)):
            return usable[-1]
        if len(present) == 2 and (values == [-1, 1] or (values == [0, 1] and not _is_coordinate(last))):
            return usable[-1]
    return next((i for i in usable if _MAYBE_LABEL.fullmatch(columns[i].name) and _holds_classes(columns[i])), None)


def _is_coordinate(column: Column) -> bool:
    return column.name.lower() in ("y", "x2", "column 2")


def _leads(first: Column, others: Sequence[Column]) -> bool:
    """Whether the first column is a class, and the others are what was measured."""
    last, nameless = others[-1], first.name.startswith("column ")
    if any(c.levels is not None for c in others) or named_like_target(last) or not _holds_classes(first):
        return False
    if first.levels is not None:
        wholes = [_whole(c) is not None for c in others]
        if _holds_classes(last):  # one score among others like it, or else the label
            return nameless and len(others) > 2 and all(wholes) and len(last.nominal.levels or ()) > 2
        return not (len(others) > 2 and wholes[-1] and not any(wholes[:-1]))  # a count after sizes is the target
    values = first.values[~np.isnan(first.values)]
    distinct, runs = np.unique(values), 1 + np.count_nonzero(np.diff(values))
    numbered = distinct.tolist() == [-1, 1] or (distinct[0] in (0, 1) and (np.diff(distinct) == 1).all())
    if not numbered or len(distinct) > 10 or len(others) < 3 or _holds_classes(last):
        return False
    return runs == len(distinct) or (nameless and not any(map(_holds_classes, others)))
