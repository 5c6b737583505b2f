"""LIBSVM and SVMlight: on each line a class or a target, then index:value pairs. An absent index is zero."""

import re
from itertools import islice

import numpy as np

from mllab.data.reading.options import Grid, check_size
from mllab.progress import reached
from mllab.text import InputError, tr

_NUMBER = r"[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?"
_START = re.compile(rf"\s*[+-]?[\d.][\d.,eE+-]*\s+(qid:\d+\s+)?\d+:{_NUMBER}(\s+\d+:|\s*$)", re.ASCII)
_LINE = re.compile(rf"({_NUMBER})(?:\s+qid:\d+)?((?:\s+\d{{1,9}}:{_NUMBER})*)", re.ASCII)
_CLOCK = re.compile(r"\S+(\s+\d\d?:[0-5]\d){1,2}")


def _bare(line: str) -> str:
    return line.partition("#")[0].strip()


def is_libsvm(text: str) -> bool:
    """A number and a time of day, such as 12:30, is a table."""
    lines = list(islice(filter(None, map(_bare, text[:100_000].split("\n"))), 30))
    paired = [line for line in lines if len(line.split(maxsplit=1)) > 1]
    return 2 * sum(bool(_START.match(line)) for line in paired) > len(paired) and not all(map(_CLOCK.fullmatch, paired))


def read_libsvm(text: str) -> Grid:
    lines = {number: line for number, raw in enumerate(text.split("\n"), 1) if (line := _bare(raw))}
    check_size(len(lines), 2)
    y: list[float] = []
    counts, pairs = [], []
    for number, line in lines.items():
        if number % 20_000 == 0:
            reached(0.7 * len(y) / len(lines))
        if not (match := _LINE.fullmatch(line)):
            raise _bad(number)
        y.append(float(match[1]))
        counts.append(match[2].count(":"))
        pairs.append(match[2].replace(":", " "))
    indices, values = np.fromstring(" ".join(pairs), sep=" ").reshape(-1, 2).T
    first, last = int(indices.min(initial=1)), int(indices.max(initial=1))  # some programs count from 0
    check_size(len(y), last - first + 2)
    rows, columns = np.repeat(np.arange(len(y)), counts), indices.astype(int) - first
    X = np.zeros((last - first + 1, len(y)))
    X[columns, rows] = values
    wrong = [*rows[np.isinf(values) | (X[columns, rows] != values)], *np.flatnonzero(np.isinf(y))]
    if wrong:
        raise _bad(list(lines)[min(wrong)])
    names = ["y", *(f"x{i}" for i in range(first, last + 1))]
    return Grid(names, [np.array(y), *X], list(lines), outcome=0)


def _bad(row: int) -> InputError:
    return InputError(tr("Row {row} of this LIBSVM file is not one number followed by index:value pairs.", row=row))
