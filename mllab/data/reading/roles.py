"""Guesses which columns are ids, which is the label, and which two to draw."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mllab.data.dataset import Column, Dataset

_ID = re.compile(
    r"(?i:(.*[\W_])?id|id[\W_].*|#|nr\.?|no\.?|idx|index|row ?(names?|number)?|unnamed: 0|"
    r".*(编号|序号|学号))|.*[a-z]I[dD]"
)
_COUNTER = re.compile(
    r"(?i)column 1|n|num(ber)?|day|obs\w*|case|instance|example|sample|subject|item|point|record|样本"
)
_LABELS = (  # the surest names first
    re.compile(r"(?i)(.*[\W_])?(class|label|target)(es|s)?|类别|标签|分类|类"),
    re.compile(r"(?i)species|variety|cluster|category|outcome|diagnosis|survived|quality|play\w*|好瓜|品种|种类"),
)
MOST_CLASSES = 100


def assign_roles(columns: Sequence[Column]) -> Dataset:
    named = _label_by_name(columns)
    columns = [replace(c, is_id=c.is_id or (i != named and _is_id(c, columns))) for i, c in enumerate(columns)]
    label = _label_by_place(columns) if named is None else named
    return Dataset("", tuple(columns), (), label).with_default_features()


def _is_id(column: Column, columns: Sequence[Column]) -> bool:
    values, n = column.values, len(column.values)
    if len(columns) == 1:
        return False
    if column.levels is not None:
        return bool(_ID.fullmatch(column.name)) or (n >= 5 and len(column.levels) >= max(0.9 * n, 5))
    present = values[~np.isnan(values)]
    if _ID.fullmatch(column.name):  # "index" and "NO" can also be measurements
        whole = bool((present == np.round(present)).all())
        return whole and ("id" in column.name.lower() or len(np.unique(present)) == len(present))
    # 1, 2, 3, … beside a single other column is more likely its x.
    counts = n >= 3 and values[0] in (0, 1) and bool((np.diff(values) == 1).all())
    others = [c for c in columns if c is not column]
    enough = len(others) > 2 or (len(others) == 2 and not _could_be_label(others[-1]))
    return bool(counts and enough and _COUNTER.fullmatch(column.name))


def _could_be_label(column: Column, most: int = 20) -> bool:
    if column.levels is not None:
        return 0 < len(column.levels) <= MOST_CLASSES
    present = column.values[~np.isnan(column.values)]
    if not len(present) or (present != np.round(present)).any():
        return False
    distinct = len(np.unique(present))
    return distinct <= most and (2 * distinct <= len(present) or most == MOST_CLASSES)


def _label_by_name(columns: Sequence[Column]) -> int | None:
    for pattern in _LABELS:
        for i in reversed(range(len(columns))):
            if len(columns) > 1 and pattern.fullmatch(columns[i].name) and _could_be_label(columns[i], MOST_CLASSES):
                return i
    return None


def _label_by_place(columns: Sequence[Column]) -> int | None:
    """The last column if it could be one; otherwise the last nominal column."""
    usable = [i for i, c in enumerate(columns) if not c.is_id and c.missing < len(c.values)]
    if len(usable) < 2:
        return None
    if len(usable) > 2 and _could_be_label(columns[usable[-1]]):
        return usable[-1]
    return next((i for i in reversed(usable) if columns[i].levels is not None and _could_be_label(columns[i])), None)
