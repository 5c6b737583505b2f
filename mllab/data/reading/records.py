"""JSON: records, in a list or one to a line, and the other forms that pandas writes."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from mllab.arrays import Floats
from mllab.data.reading.cells import stored_text
from mllab.data.reading.layout import Row, tabulate
from mllab.data.reading.options import Grid, Options, Report, check_size
from mllab.text import InputError, quoted, tr

_START = re.compile(r'(\{\s*["}]|\[\s*[\[\]{"]|\[[\d\s.,eE+-]+\]\s*(\[|$))')
_SPACE = re.compile(r"(?:\s+|(?://|#|```).*)*")  # with comments, and the fences around pasted code
_NO_TABLE = tr("This JSON holds no table: neither a list of records nor columns of equal length.")


def is_json(text: str) -> bool:
    return bool(_START.match(text, _past_space(text, 0)))


def _past_space(text: str, at: int) -> int:
    return space.end() if (space := _SPACE.match(text, at)) else at


def read_json(text: str, options: Options, report: Report) -> Grid:
    try:
        values = list(_values(text))
        return _table(values[0] if len(values) == 1 else values, options, report)
    except json.JSONDecodeError as error:
        message = tr(
            "This JSON is broken or cut short at line {line}, character {at}.", line=error.lineno, at=error.colno
        )
        raise InputError(message) from None
    except RecursionError:
        raise InputError(_NO_TABLE) from None


def _values(text: str) -> Iterator[Any]:
    decoder, at = json.JSONDecoder(parse_int=float), 0
    while (at := _past_space(text, at)) < len(text):
        value, at = decoder.raw_decode(text, at)
        yield value


def _all(values: Any, kind: type) -> bool:
    return bool(values) and all(isinstance(value, kind) for value in values)


def _table(value: Any, options: Options, report: Report) -> Grid:
    if isinstance(value, list) and value:
        if _all(value, dict):
            return _of_records(value, report)
        if _all(value, list):
            rows = [Row(line, list(map(_text, row))) for line, row in enumerate(value, 1)]
            return tabulate(rows, options.header, report)
        if not any(isinstance(item, dict | list) for item in value):
            return Grid([""], [_column(value)], range(1, len(value) + 1))
    elif isinstance(value, dict) and value:
        return _of_object(value, options, report)
    raise InputError(_NO_TABLE)


def _of_object(value: dict[str, Any], options: Options, report: Report) -> Grid:
    names, rows, index = value.get("columns", value.get("feature_names")), value.get("data"), value.get("index")
    if isinstance(names, list) and isinstance(rows, list) and _all(rows, list):  # "split", and scikit-learn's
        columns = dict(enumerate(zip(*_alike(rows, len(names)), strict=True)))
        titles = list(map(_text, names))
        if isinstance(value.get("target"), list):
            titles, columns[len(titles)] = [*titles, "target"], value["target"]
        return _grid(titles, list(columns.values()), report, index if isinstance(index, list) else ())
    lists = {key: item for key, item in value.items() if isinstance(item, list)}
    tables = [key for key, item in lists.items() if _all(item, dict) or _all(item, list)]
    if (
        len(lists) == len(value)
        and len(set(map(len, lists.values()))) == 1
        and len(tables) < max(2, len(lists))
        and (len(lists) > 1 or not tables)
    ):
        return _of_records([dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)], report)
    if tables:  # wrapped, as in "table" and most web services' answers
        key = max(tables, key=lambda key: len(lists[key]))
        if len(lists) > 1:
            report.warnings.append(tr("The file holds several lists; only {name} was read.", name=quoted(key[:40])))
        return _table(lists[key], options, report)
    if _all(value.values(), dict):
        return _of_nested(value, report)
    if lists or any(isinstance(item, dict) for item in value.values()):
        raise InputError(_NO_TABLE)
    return _of_records([value], report)


def _of_nested(value: dict[str, dict[str, Any]], report: Report) -> Grid:
    """Columns of rows, or rows of columns. Rows are numbered, or mix numbers and text, or are the more numerous."""
    inner = list(dict.fromkeys(key for item in value.values() for key in item))
    check_size(max(len(inner), len(value)), min(len(inner), len(value)))
    numbered = [all(map(str.isdecimal, keys)) for keys in (value, inner)]
    by_outer = [[item.get(key) for key in inner] for item in value.values()]
    by_inner = list(zip(*by_outer, strict=True))
    mixed = [any(len(set(map(type, line)) - {type(None)}) > 1 for line in lines) for lines in (by_outer, by_inner)]
    if (mixed[0], numbered[0], len(value)) > (mixed[1], numbered[1], len(inner)):
        return _grid(inner, by_inner, report, list(value))
    return _grid(list(value), by_outer, report, inner)


def _of_records(records: list[dict[str, Any]], report: Report) -> Grid:
    if any(type(cell) in (dict, list) for record in records for cell in record.values()):
        records = [dict(_flat(record)) for record in records]
    names = list(dict.fromkeys(key for record in records for key in record))
    check_size(len(records), len(names))
    return _grid(names, [[record.get(name) for record in records] for name in names], report)


def _flat(value: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    """{"size": {"w": 1}, "xy": [2, 3]} has the columns size.w, xy.1 and xy.2."""
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value, 1):
            yield from _flat(item, f"{name}.{key}" if name else str(key))
    else:
        yield name, value


def _alike(lists: Sequence[Sequence[Any]], length: int) -> Sequence[Sequence[Any]]:
    if not length or any(len(items) != length for items in lists):
        raise InputError(_NO_TABLE)
    return lists


def _grid(names: list[str], columns: Sequence[Sequence[Any]], report: Report, index: Sequence[Any] = ()) -> Grid:
    n = len(columns[0]) if columns else 0
    check_size(n, len(names))
    if index and list(map(_text, index)) != list(map(str, range(n))):
        names, columns = ["", *names], [index, *columns]
    report.header = True
    titles = [_text(name).strip() for name in names]
    return Grid(titles, list(map(_column, _alike(columns, n))), range(1, n + 1), typed=True)


def _column(values: Sequence[Any]) -> list[str] | Floats:
    if set(map(type, values)) <= {float, type(None)} and not np.isinf(numbers := np.array(values, float)).any():
        return numbers
    return list(map(_text, values))


def _text(value: object) -> str:
    if isinstance(value, str):  # an escape can spell half a character, which could not be saved
        return value if value.isascii() else value.encode("utf-8", "replace").decode()
    return "" if value is None else stored_text(value) if isinstance(value, float) else json.dumps(value)
