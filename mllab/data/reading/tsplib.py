"""The coordinates of a TSPLIB instance."""

import re

from mllab.data.reading.options import Grid, Report, check_size
from mllab.text import InputError, tr

_SECTION = re.compile(r"^\s*(NODE_COORD_SECTION|DISPLAY_DATA_SECTION)", re.MULTILINE | re.IGNORECASE)


def _field(text: str, name: str) -> str:
    found = re.search(rf"^[ \t]*{name}[ \t]*:[ \t]*(\S+)", text[:10_000], re.MULTILINE | re.IGNORECASE)
    return found[1].upper() if found else ""


def is_tsplib(text: str) -> bool:
    return _field(text, "DIMENSION").isdecimal() and bool(_field(text, "TYPE") or _field(text, "EDGE_WEIGHT_TYPE"))


def read_tsplib(text: str, report: Report) -> Grid:
    section, cities = _SECTION.search(text), int(_field(text, "DIMENSION")[:12])
    if section is None:
        raise InputError(tr("This TSPLIB file has no coordinates (no NODE_COORD_SECTION)."))
    check_size(cities, 3)
    start = text.count("\n", 0, section.end()) + 1
    rows = {}
    for number, line in enumerate(text.split("\n")[start:], start + 1):
        if line.strip()[:1].isalpha():  # EOF, or another section
            break
        if line.strip():
            rows[number] = line.split()
    widths = {len(row) for row in rows.values()}
    if len(rows) != cities or widths not in ({3}, {4}):
        complete = sum(len(row) >= 3 for row in rows.values())
        raise InputError(
            tr("This TSPLIB file declares {declared} cities, and lists {found}.", declared=cities, found=complete)
        )
    if (kind := _field(text, "EDGE_WEIGHT_TYPE")) not in ("", "EUC_2D", "EUC_3D", "CEIL_2D"):
        report.warnings.append(
            tr("The file measures distance as {kind}; ML Lab takes its cities as points on a plane.", kind=kind)
        )
    return Grid(["id", "x", "y", "z"][: widths.pop()], list(zip(*rows.values(), strict=True)), list(rows))
