"""Packages that have no wheel for some systems. The app installs without them there, and says what is absent."""

from importlib.util import find_spec

from mllab.text import InputError, tr

ABSENT = {
    "av": tr("Films need PyAV, which is not installed. On Apple silicon it needs macOS 14 or later."),
    "python_calamine": tr("Spreadsheets need python-calamine, which is not installed. Save the sheet as CSV."),
    "rjieba": tr("Chinese is cut into characters, because rjieba, which finds its words, is not installed."),
}


def installed(package: str) -> bool:
    return find_spec(package) is not None


def require(package: str) -> None:
    if not installed(package):
        raise InputError(ABSENT[package])
