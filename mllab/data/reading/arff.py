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
_TOKEN = re.compile(rf"{_QUOTED}|%.*|[^,\s%]+|,")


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
    rows = [_row(number, line, zeros) for number, line in body]
    places, names = [number for number, _ in body], unique_names([name for name, _ in attributes], report)
    columns = []
    for name, (_, kind), cells in zip(names, attributes, zip(*rows, strict=True), strict=True):
        if isinstance(kind, list) and options.kinds.get(name) != "numeric":
            columns.append(_declared(name, kind, cells, places))
        else:
            wanted = options.kinds.get(name) or str(kind)
            columns.append(Converter(name, cells, places, report, ".", ".").convert(wanted))
    return columns


def _tokens(text: str) -> list[str]:
    """Values between commas or spaces, unquoted. Nothing between two commas is a missing value."""
    values, after_comma = [], True
    for token in _TOKEN.findall(text):
        if token[0] == "%":
            break
        if token != ",":
            values.append(_unquoted(token))
        elif after_comma:
            values.append("?")
        after_comma = token == ","
    return values


def _unquoted(token: str) -> str:
    return re.sub(r"\\(.)", r"\1", token[1:-1]) if token[0] in "'\"" and token[-1] == token[0] else token


def _attribute(number: int, line: str) -> tuple[str, str | list[str]]:
    match = _ATTRIBUTE.fullmatch(line)
    name, kind = (_unquoted(match[1]), match[2].lower()) if match else ("", "")
    if match and kind.startswith("{") and "}" in kind:
        return name, list(dict.fromkeys(_tokens(match[2][1 : match[2].rindex("}")])))
    if kind.startswith(("numeric", "real", "integer")):
        return name, "numeric"
    if kind.startswith(("string", "date")):
        return name, "nominal"
    raise InputError(tr("Row {row} declares an attribute of a kind that ML Lab cannot read.", row=number))


def _row(number: int, line: str, zeros: list[str]) -> list[str]:
    cells = _tokens(line.strip("{}") if line[0] == "{" else line)
    if line[0] == "{":  # sparse: pairs of index and value, and everything else is zero
        given = dict(zip(cells[::2], cells[1::2], strict=False))
        if len(cells) % 2 == 0 and all(index.isdecimal() and int(index) < len(zeros) for index in given):
            return [given.get(str(i), zero) for i, zero in enumerate(zeros)]
    elif len(cells) == len(zeros):
        return cells
    message = tr("Row {row} has {found} values for {width} attributes.", row=number, found=len(cells), width=len(zeros))
    raise InputError(message)


def _declared(name: str, levels: list[str], cells: Sequence[str], places: list[int]) -> Column:
    codes = {"?": np.nan, **{level: float(i) for i, level in enumerate(levels)}}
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
