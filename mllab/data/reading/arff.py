"""Weka's ARFF. The header declares each column's kind, so nothing is guessed."""

import re
from collections.abc import Sequence

import numpy as np

from mllab.data.dataset import Column
from mllab.data.reading.columns import Converter, unique_names
from mllab.data.reading.options import Options, Report, check_size
from mllab.text import InputError, tr

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_TOKEN = re.compile(rf"{_QUOTED}|%.*|[^,\s%{{}}]+|[,{{}}]")
_ESCAPE = re.compile(r"\\(u[0-9A-Ca-c][0-9A-Fa-f]{3}|[0-3][0-7]{2}|.)")
# What a bare ? and the braces become, so that quoted ones are values like any other.
_GAP, _OPEN, _CLOSE = "\0?", "\0{", "\0}"
_MARKS = {"?": _GAP, "{": _OPEN, "}": _CLOSE}


def is_arff(text: str) -> bool:
    start = next((line for line in text[:100_000].split("\n") if line.strip() and line.lstrip()[0] != "%"), "")
    return start.lstrip().lower().startswith("@relation")


def read_arff(text: str, options: Options, report: Report) -> list[Column]:
    lines = [(i, line) for i, raw in enumerate(text.split("\n"), 1) if (line := raw.strip()) and line[0] != "%"]
    start = next((i for i, (_, line) in enumerate(lines) if line.lower().startswith("@data")), len(lines))
    attributes = [_attribute(number, line) for number, line in lines[:start] if line.lower().startswith("@attribute")]
    body = lines[start + 1 :]
    if not attributes or not body:
        raise InputError(tr("This ARFF file lacks its @attribute lines or its @data rows. It may be cut short."))
    check_size(len(body), len(attributes))
    zeros = [kind[0] if isinstance(kind, list) and kind else "0" for _, kind in attributes]
    rows, weights = [], set()
    for number, line in body:
        tokens = _tokens(line)
        if tokens[-3::2] == [_OPEN, _CLOSE] and len(tokens) > 3:
            weights.add(tokens[-2])
            del tokens[-3:]
        rows.append(_row(number, tokens, zeros))
    if weights - {"1", "1.0"}:
        report.warnings.append(tr("The rows' weights are left off: every row counts once."))
    places, names = [number for number, _ in body], unique_names([name for name, _ in attributes], report)
    columns = []
    for name, (_, kind), cells in zip(names, attributes, zip(*rows, strict=True), strict=True):
        if kind != "numeric" and options.kinds.get(name) != "numeric":
            levels = kind if isinstance(kind, list) else [cell for cell in dict.fromkeys(cells) if cell != _GAP]
            columns.append(_declared(name, levels, cells, places))
        else:
            texts = ["?" if cell == _GAP else cell for cell in cells]
            columns.append(Converter(name, texts, places, report, ".", ".").convert(options.kinds.get(name, "numeric")))
    return columns


def _tokens(text: str) -> list[str]:
    """Values between commas or spaces, unquoted. Nothing between two commas is a missing value."""
    values, after_comma = [], True
    for token in _TOKEN.findall(text):
        if token[0] == "%":
            break
        if token != ",":
            values.append(_MARKS.get(token) or _unquoted(token))
        elif after_comma:
            values.append(_GAP)
        after_comma = token == ","
    return values


def _unquoted(token: str) -> str:
    return _ESCAPE.sub(_unescaped, token[1:-1]) if token[0] in "'\"" and token[-1] == token[0] else token


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1]
    if len(code) > 1:
        return chr(int(code[1:], 16) if code[0] == "u" else int(code, 8))
    return {"t": "\t", "n": "\n", "r": "\r"}.get(code, code)


def _attribute(number: int, line: str) -> tuple[str, str | list[str]]:
    match = _ATTRIBUTE.fullmatch(line)
    name, kind = (_unquoted(match[1]), match[2].lower()) if match else ("", "")
    if match and kind.startswith("{") and _CLOSE in (values := _tokens(match[2])):
        return name, list(dict.fromkeys(value for value in values[1 : values.index(_CLOSE)] if value != _GAP))
    if kind.startswith(("numeric", "real", "integer")):
        return name, "numeric"
    if kind.startswith(("string", "date")):
        return name, "nominal"
    raise InputError(tr("Row {row} declares an attribute of a kind that ML Lab cannot read.", row=number))


def _row(number: int, cells: list[str], zeros: list[str]) -> list[str]:
    if cells[0] == _OPEN and cells[-1] == _CLOSE:  # sparse: pairs of index and value, and everything else is zero
        cells = cells[1:-1]
        given = dict(zip(cells[::2], cells[1::2], strict=False))
        if len(cells) % 2 == 0 and all(index.isdecimal() and int(index) < len(zeros) for index in given):
            return [given.get(str(i), zero) for i, zero in enumerate(zeros)]
    elif len(cells) == len(zeros) and _OPEN not in cells:
        return cells
    message = tr("Row {row} has {found} values for {width} attributes.", row=number, found=len(cells), width=len(zeros))
    raise InputError(message)


def _declared(name: str, levels: list[str], cells: Sequence[str], places: list[int]) -> Column:
    codes = {_GAP: np.nan, **{level: float(i) for i, level in enumerate(levels)}}
    for cell, number in zip(cells, places, strict=True):
        if cell not in codes:
            message = tr(
                "Row {row}, column “{column}”: “{text}” is not among the values that the header declares.",
                row=number,
                column=name,
                text=cell[:40],
            )
            raise InputError(message)
    return Column(name, np.array([codes[cell] for cell in cells]), tuple(levels))
