"""The commands and their flags."""

import re
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from mllab import __version__
from mllab.text import LANGUAGES

COMMANDS = {
    "list": "list the lessons",
    "info": "show how a data file is read",
    "run": "run a lesson and print its result",
    "sweep": "run a lesson for each of some values and seeds",
    "export": "write a picture, a film, a handout, a table or a whole lecture",
    "starter": "write a lesson's key functions as a Python file to fill in",
    "check": "run such a file, with your rights, and compare it with the lesson",
    "worksheet": "write problems to work by hand, with their answer key",
    "assign": "write a file of problems for each student, and the key",
    "answer": "show the problems in a student's file, and enter answers",
    "grade": "mark a folder of students' files",
}
SMALLEST, LARGEST = 200, 8000  # pixels on a side
SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


class Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}\n")


def parse(arguments: list[str]) -> Namespace:
    if not arguments or arguments[0] not in COMMANDS:
        return _window().parse_args(arguments)
    command = arguments[0]
    parser = Parser(f"mllab {command}", description=COMMANDS[command], allow_abbrev=False)
    parser.set_defaults(command=command)
    parser.add_argument("--lang", choices=LANGUAGES, default="en")
    if command in ("starter", "check"):
        return (_starter if command == "starter" else _check)(parser).parse_args(arguments[1:])
    if command == "worksheet":
        return _worksheet(parser).parse_intermixed_args(arguments[1:])
    if command != "export":
        parser.add_argument("--json", action="store_true", help="print JSON")
    if add := {"assign": _add_assign, "answer": _add_answer, "grade": _add_grade}.get(command):
        add(parser)
        return parser.parse_intermixed_args(arguments[1:])
    if command == "info":
        parser.add_argument("file", type=Path, metavar="FILE")
    if command in ("run", "sweep", "export"):
        _add_experiment(parser)
        parser.add_argument("--grain", choices=("usual", "fine"), help="fine keeps every step of the algorithm")
    if command in ("run", "export"):
        parser.add_argument("--change", action="append", default=[], type=_change, metavar="STEP:NAME=VALUE")
    if command == "sweep":
        _add_sweep(parser)
    if command != "list":
        _add_reading(parser)
    if command == "run":
        parser.add_argument(
            "--trace", action="store_true", help="also print each step: its caption, and in JSON its formula"
        )
        parser.add_argument("--save", type=Path, metavar="FILE.mllab", help="save the experiment")
    if command == "export":
        _add_export(parser)
    return parser.parse_args(arguments[1:])


def _window() -> Parser:
    others = "; ".join(f"mllab {name}: {meaning}" for name, meaning in COMMANDS.items())
    parser = Parser("mllab", description="Open the ML Lab window.", epilog=f"Other commands. {others}.")
    parser.set_defaults(command="window")
    parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help="data, an experiment or a lecture")
    parser.add_argument("--lesson", metavar="ID")
    parser.add_argument("--lang", choices=LANGUAGES)
    parser.add_argument("--draw", type=Path, help=SUPPRESS)  # for mllab.draw()
    parser.add_argument("--version", action="version", version=f"ML Lab {__version__}")
    return parser


def _add_experiment(parser: Parser) -> None:
    parser.add_argument(
        "source", metavar="SOURCE", help="a lesson id, a .mllab file, or a .py file to run with your rights"
    )
    parser.add_argument("--item", type=int, metavar="N", help="which item of a lecture, from 1")
    parser.add_argument("--data", metavar="FILE|NAME", help="a file, or a built-in data set")
    parser.add_argument("--features", metavar="A,B|all|auto", help="the columns to learn from; the first two are drawn")
    parser.add_argument("--label", metavar="COLUMN|none")
    parser.add_argument("--split", metavar="COLUMN|none", help="a column of train, validation and test")
    parser.add_argument(
        "--picture", choices=("columns", "components", "matrix", "rows"), help="how many columns are drawn"
    )
    parser.add_argument("--preset", metavar="ID")
    parser.add_argument("--set", action="append", default=[], type=_setting, metavar="NAME=VALUE")
    parser.add_argument("--seed", metavar="N")


def _add_reading(parser: Parser, numbers: bool = True) -> None:
    group = parser.add_argument_group("how the data file is read; each is detected unless given")
    group.add_argument("--separator", type=_separator, metavar="CHARACTER|tab|space")
    group.add_argument("--encoding", type=str.lower, choices=("utf-8", "utf-16", "gbk", "windows-1252"))
    group.add_argument("--sheet", metavar="NAME")
    group.add_argument("--header", choices=("yes", "no"))
    if not numbers:
        return
    group.add_argument("--kind", choices=("table", "distances", "baskets", "edges"))
    group.add_argument("--decimal", choices=(".", ","), metavar=".|,")
    group.add_argument("--numeric", action="append", default=[], metavar="COLUMN")
    group.add_argument("--nominal", action="append", default=[], metavar="COLUMN")


def _add_sweep(parser: Parser) -> None:
    parser.add_argument("--vary", action="append", default=[], type=_setting, metavar="NAME=A,B,C|FROM:TO:COUNT[:log]")
    parser.add_argument("--seeds", type=int, metavar="N", help="counted up from --seed")
    parser.add_argument(
        "--cv", type=int, default=0, metavar="FOLDS", help="also score by cross-validation, and name the best"
    )
    parser.add_argument("--score", default="", metavar="NAME", help="the one to chart")
    parser.add_argument(
        "--importance", action="store_true", help="each column's permutation importance, in place of a sweep"
    )
    parser.add_argument(
        "--out", type=Path, metavar="FILE", help="the chart as .png, .svg or .pdf, or the table as .csv"
    )
    parser.add_argument("--save", type=Path, metavar="FILE.mllab", help="save the sweep")


def _change(text: str) -> tuple[int, str, str]:
    if not (found := re.fullmatch(r"\s*(\d{1,9})\s*:([^=]+)=(.*)", text, re.DOTALL)):
        raise ArgumentTypeError(f"write STEP:NAME=VALUE, not “{text}”")
    return int(found[1]), found[2].strip(), found[3]


def _add_export(parser: Parser) -> None:
    parser.add_argument(
        "--out", type=Path, required=True, metavar="FILE", help=".png .svg .pdf .gif .mp4 .html .csv .pptx"
    )
    parser.add_argument("--all", action="store_true", help="a whole lecture, as .pptx, .pdf or .html")
    parser.add_argument("--notes", action="store_true", help="put a lecture's private notes in its PDF or HTML")
    steps = parser.add_mutually_exclusive_group()
    steps.add_argument("--step", metavar="N|last", help="from 1; by default the saved step, or the last")
    steps.add_argument("--steps", metavar="A:B", help="those of a film or handout, or one numbered picture for each")
    parser.add_argument("--size", type=_size, default=(1600, 900), metavar="WxH")
    parser.add_argument("--theme", choices=("light", "dark"), default="light")
    parser.add_argument("--window", action="store_true", help="picture the whole window")
    parser.add_argument("--bare", action="store_true", help="the panels alone, without the explanation")
    parser.add_argument(
        "--speed", type=_within(float, 0.25, 32), metavar="X", help="of a film; by default, that of reading"
    )
    parser.add_argument("--handout", action="store_true", help="make the PDF a handout, and not one step")
    parser.add_argument("--most", type=_within(int, 2, 500), metavar="N", help="steps in a handout")
    parser.add_argument("--table", choices=("results", "steps", "data"), default="results", help="what a CSV holds")


def _starter(parser: Parser) -> Parser:
    parser.add_argument("lesson", metavar="ID")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE.py")
    parser.add_argument("--solved", action="store_true", help="with the functions filled in")
    parser.add_argument("--force", action="store_true", help="replace a file that may hold your work")
    return parser


def _check(parser: Parser) -> Parser:
    parser.add_argument("file", type=Path, metavar="FILE.py")
    parser.add_argument("--json", action="store_true", help="print JSON")
    return parser


def _worksheet(parser: Parser) -> Parser:
    parser.add_argument("lessons", nargs="*", metavar="ID", help="by default, every lesson that has questions")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help=".pdf .html")
    parser.add_argument("--seed", default="0", metavar="N")
    parser.add_argument("--problems", type=_within(int, 1, 12), default=2, metavar="N", help="for each lesson")
    parser.add_argument("--title", default="", metavar="TEXT")
    parser.add_argument("--part", choices=("all", "problems", "key"), default="all")
    return parser


def _add_assign(parser: Parser) -> None:
    parser.add_argument("lessons", nargs="+", metavar="ID")
    parser.add_argument("--students", type=Path, required=True, metavar="FILE", help="its first column names them")
    parser.add_argument("--out", type=Path, required=True, metavar="FOLDER", help="the key goes beside it")
    parser.add_argument("--seed", type=_within(int, 0, 2**128), metavar="N", help="by default, one nobody can guess")
    parser.add_argument("--problems", type=_within(int, 1, 12), default=2, metavar="N", help="for each lesson")
    parser.add_argument("--title", default="", metavar="TEXT", help="by default, the folder's name")
    _add_reading(parser, numbers=False)


def _add_answer(parser: Parser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE.mllab")
    how = parser.add_mutually_exclusive_group()
    how.add_argument("--set", action="append", default=[], type=_setting, metavar="N=ANSWER", help="as [2] or 0.5;1/4")
    how.add_argument("--ask", action="store_true", help="ask each problem that has no answer yet")
    parser.add_argument("--pictures", type=Path, metavar="FOLDER", help="write each problem's picture as PNG")


def _add_grade(parser: Parser) -> None:
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--key", type=Path, metavar="FILE", help="by default, FOLDER.key.mllab")
    parser.add_argument("--out", type=Path, metavar="FILE.csv")


def _setting(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise ArgumentTypeError(f"write NAME=VALUE, not “{text}”")
    return name.strip(), value


def _separator(text: str) -> str:
    separator = SEPARATOR_NAMES.get(text.lower(), text)
    if len(separator) != 1 or separator in '"\r\n':
        raise ArgumentTypeError("give one character, or tab or space")
    return separator


def _within(kind: Callable[[str], float], low: float, high: float) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not low <= kind(text) <= high:
            raise ArgumentTypeError(f"give a number from {low} to {high}")
        return kind(text)

    return number


def _size(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"(\d{1,5})[xX×](\d{1,5})", text)
    if not found or not all(SMALLEST <= int(side) <= LARGEST for side in found.groups()):
        raise ArgumentTypeError(f"write WIDTHxHEIGHT, each from {SMALLEST} to {LARGEST}")
    return int(found[1]), int(found[2])
