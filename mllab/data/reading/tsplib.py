"""A TSPLIB instance: its cities' coordinates, or the distances between them."""

import re
from dataclasses import replace

import numpy as np

from mllab.arrays import Floats
from mllab.data.dataset import Dataset
from mllab.data.reading.columns import make_columns
from mllab.data.reading.distances import distance_table, fault
from mllab.data.reading.options import Grid, Options, Report, check_size
from mllab.text import InputError, tr

_TRIANGLE = re.compile(r"(UPPER|LOWER)(_DIAG)?_(ROW|COL)")


def _field(text: str, name: str) -> str:
    found = re.search(rf"^[ \t]*{name}[ \t]*:[ \t]*(\S+)", text[:10_000], re.MULTILINE | re.IGNORECASE)
    return found[1].upper() if found else ""


def is_tsplib(text: str) -> bool:
    return _field(text, "DIMENSION").isdecimal() and bool(_field(text, "TYPE") or _field(text, "EDGE_WEIGHT_TYPE"))


def read_tsplib(text: str, options: Options, report: Report) -> Dataset:
    cities, edges = int(_field(text, "DIMENSION")[:12]), _field(text, "EDGE_WEIGHT_TYPE")
    check_size(cities, 3)
    places = _section(text, "NODE_COORD_SECTION") or _section(text, "DISPLAY_DATA_SECTION")
    columns = make_columns(_coordinates(places, cities), options, report) if places else []
    weights = _section(text, "EDGE_WEIGHT_SECTION")
    if edges == "EXPLICIT" or (weights and not edges):
        names, given = [str(i + 1) for i in range(cities)], _matrix(weights, cities, _field(text, "EDGE_WEIGHT_FORMAT"))
        if problem := fault(names, given):
            raise InputError(problem)
        xy = [column.values[np.argsort(columns[0].values)] for column in columns[1:3]]
        data = replace(distance_table(names, given, xy), edges="EXPLICIT")
        return replace(data, kind="table", edges="").with_default_features() if options.kind == "table" else data
    if not columns:
        raise InputError(tr("This TSPLIB file has no coordinates (no NODE_COORD_SECTION)."))
    if edges not in ("", "EUC_2D", "EUC_3D", "CEIL_2D"):
        message = tr(
            "The file measures distance as {kind}. A lesson that is not set to do so takes the cities as points on "
            "a plane.",
            kind=edges,
        )
        report.warnings.append(message)
    return Dataset("", (replace(columns[0], is_id=True), *columns[1:]), (), edges=edges).with_default_features()


def _section(text: str, name: str) -> dict[int, list[str]]:
    """The words of each of its lines, by line number."""
    found = re.search(rf"^[ \t]*{name}[ \t:]*", text, re.MULTILINE | re.IGNORECASE)
    rows = {}
    if found:
        for number, line in enumerate(text[found.end() :].split("\n"), text.count("\n", 0, found.end()) + 1):
            if line.strip()[:1].isalpha():  # EOF, or another section
                break
            if line.strip():
                rows[number] = line.split()
    return rows


def _coordinates(rows: dict[int, list[str]], cities: int) -> Grid:
    widths = {len(row) for row in rows.values()}
    if len(rows) != cities or widths not in ({3}, {4}):
        complete = sum(len(row) >= 3 for row in rows.values())
        raise InputError(
            tr("This TSPLIB file declares {declared} cities, and lists {found}.", declared=cities, found=complete)
        )
    return Grid(["id", "x", "y", "z"][: widths.pop()], list(zip(*rows.values(), strict=True)), list(rows))


def _matrix(rows: dict[int, list[str]], n: int, form: str) -> Floats:
    """The weights are one stream of numbers, wrapped at any width."""
    check_size(n, n + 1)
    form, filled = form or "FULL_MATRIX", np.ones((n, n), bool)
    if triangle := _TRIANGLE.fullmatch(form):
        # One triangle by columns is the other by rows.
        filled = np.tri(n, k=0 if triangle[2] else -1, dtype=bool)
        filled = filled.T if (triangle[1] == "UPPER") == (triangle[3] == "ROW") else filled
    elif form != "FULL_MATRIX":
        raise InputError(tr("TSPLIB has no EDGE_WEIGHT_FORMAT “{form}” for listed weights.", form=form[:40]))
    weights: list[float] = []
    for number, words in rows.items():
        try:
            weights += map(float, words)
        except ValueError:
            raise InputError(tr("Row {row} has a weight that is not a number.", row=number)) from None
    if not weights or len(weights) != filled.sum():
        message = tr(
            "{form} for {cities} cities takes {needed} weights, and this TSPLIB file lists {found}.",
            form=form,
            cities=n,
            needed=int(filled.sum()),
            found=len(weights),
        )
        raise InputError(message)
    given = np.full((n, n), np.nan)
    given[filled] = weights
    return given
