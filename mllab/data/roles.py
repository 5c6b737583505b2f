"""The parts that a table's columns play: features, label, target and split."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mllab.arrays import Ints
from mllab.data.dataset import Column, Dataset
from mllab.text import InputError, quoted, tr

TRAIN, VALIDATION, TEST = range(3)
_PARTS = (r"train(ing)?|训练", r"val(id(at(e|ion))?)?|dev|验证", r"test(ing)?|测试")
_TIME = re.compile(r"(?i)(model )?year|month|day|date|年份?|月份?")
_TARGET = re.compile(r"(?i)y|target|response|output|目标值?|因变量")
_OFTEN_PREDICTED = re.compile(r"(?i)(sale[\W_]?)?price|sales|mpg|medv|价格|房价|销量")
_QUANTITY = re.compile(
    r"(?i)(.*[\W_])?(price|sales|profit|revenue|salary|charges|cost|value|score|marks|rings|yield|demand|quantity|sold)"
    r"([\W_].*)?"
)


def with_all_features(data: Dataset) -> Dataset:
    """Every column that has something to say, and a target for a regression."""
    if data.kind == "distances":
        return data
    useful = [i for i in data.candidates() if not data.columns[i].constant]
    data = replace(data, features=tuple(useful or data.features))
    target = guess_target(data)
    if target is None or target in (data.label, data.target):
        return data
    named = _TARGET.fullmatch(data.columns[target].name)
    return replace(data, target=target, guessed=data.guessed if named else (*data.guessed, "target"))


def guess_target(data: Dataset) -> int | None:
    """The one declared, or a numeric label; or else one named like a target, or the last number that is no date."""
    if data.target is not None:
        return data.target
    if data.label is not None and data.columns[data.label].levels is None:
        return data.label
    useful = [i for i in data.candidates() if not data.columns[i].constant]
    numeric = [i for i in useful if data.columns[i].levels is None]
    if data.kind != "table" or len(useful) < 2 or not numeric:
        return None
    numeric = [i for i in numeric if not _TIME.fullmatch(data.columns[i].name)] or numeric
    coordinate = any(data.columns[i].name.lower() == "z" for i in numeric)
    named = [i for i in numeric if _TARGET.fullmatch(data.columns[i].name) and not coordinate]
    if len(numeric) > 3 and not named_like_target(data.columns[numeric[-1]]):
        named += [i for i in numeric if _OFTEN_PREDICTED.fullmatch(data.columns[i].name)]
    return named[0] if named else numeric[-1]


def named_like_target(column: Column) -> bool:
    return column.levels is None and any(name.fullmatch(column.name) for name in (_OFTEN_PREDICTED, _QUANTITY))


def with_label(data: Dataset, label: int | None) -> Dataset:
    """The label is never a feature. One that is numeric is what a regression predicts."""
    numeric = label is not None and data.columns[label].levels is None
    return replace(
        data,
        label=label,
        features=tuple(i for i in data.features if i != label),
        target=None if numeric else data.target,
        split=None if data.split == label else data.split,
        guessed=() if numeric else tuple(role for role in data.guessed if role != "label"),
    )


def with_target(data: Dataset, target: int | None) -> Dataset:
    return replace(data, target=target, guessed=tuple(role for role in data.guessed if role != "target"))


def with_split(data: Dataset, split: int | None) -> Dataset:
    data = replace(data, split=split, features=tuple(i for i in data.features if i != split))
    if split is not None:
        split_parts(data)
    return replace(data, label=None) if data.label == split else data


def with_drawn(data: Dataset, drawn: Sequence[int]) -> Dataset:
    """These come first among the features. Where only the drawn pair was in use, they take its place."""
    alone = set(data.features) == set(data.drawn) and len(data.candidates()) > 2
    return replace(data, features=tuple(dict.fromkeys((*drawn, *(() if alone else data.features)))))


def with_roles(data: Dataset, drawn: Sequence[int], label: int | None, use_all: bool) -> Dataset:
    """If the label was drawn, the next numeric column takes its place."""
    data = data if label == data.label else with_label(data, label)
    if data.kind == "distances":
        return data
    numeric = [i for i in data.candidates() if data.columns[i].levels is None]
    drawn = list(dict.fromkeys(i for i in (*drawn, *numeric) if i != label))[:2]
    rest = data.candidates() if use_all or len(drawn) < 2 else []
    return replace(data, features=tuple(dict.fromkeys((*drawn, *rest))))


def _part(word: str) -> int | None:
    return next((i for i, part in enumerate(_PARTS) if re.fullmatch(rf"(?i)({part})([ _]?(set|data)|集)?", word)), None)


def is_split(column: Column) -> bool:
    parts = {_part(level) for level in column.levels[:20]} if column.levels else {None}
    return None not in parts and TRAIN in parts and len(parts) > 1


def split_parts(data: Dataset) -> Ints:
    """Each row's part; −1 where it has none."""
    column = data.columns[data.split or 0].nominal
    codes = np.nan_to_num(column.values, nan=-1).astype(int)
    parts = np.full(len(column.levels or ()) + 1, -1)
    for code in np.flatnonzero(np.bincount(codes + 1)[1:]).tolist():
        if (part := _part(word := (column.levels or ())[code])) is None:
            message = tr(
                "A split column holds train, validation and test, and {column} has {word}.",
                column=quoted(column.name),
                word=quoted(word[:40]),
            )
            raise InputError(message)
        parts[code] = part
    return parts[codes]
