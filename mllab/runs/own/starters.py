"""Cuts a starter file from the source of a lesson's key functions. The file needs nothing but numpy."""

import ast
import math
import re
import textwrap
from collections.abc import Callable, Iterator
from importlib import import_module
from inspect import isfunction, unwrap
from pathlib import Path
from typing import Any

from mllab import catalogue
from mllab.disk import writing
from mllab.documents.program import is_program
from mllab.maths.keys import Key, key_of
from mllab.paths import source_of
from mllab.text import InputError, say, tr

TYPES = {"Floats": "np.ndarray", "Ints": "np.ndarray", "Bools": "np.ndarray", "Unit": "tuple"}
INSTRUCTIONS = tr(
    "Write each function below, in any editor. Keep its name and its arguments, and the line LESSON. Arrays are "
    "numpy's, and count from 0. Plain loops are fine, and so is returning a list. The functions may call each other "
    "and any helpers of your own, and print shows what they are given."
)
WATCH, CHECK = tr("To watch it run, open this file in ML Lab. Each save runs it again."), tr("To check it:")


def keys_of(lesson: str) -> tuple[Key, ...]:
    return tuple(map(key_of, import_module(f"{catalogue.entry(lesson).package}.algorithm").KEYS))


def write_starter(path: Path, lesson: str, solved: bool = False, language: str = "en") -> None:
    if not is_program(path):
        raise InputError(tr("The name of a Python file must end in .py."))
    text = starter(lesson, solved, language)
    with writing(path) as file:
        file.write(text.encode())


def starter(lesson: str, solved: bool = False, language: str = "en") -> str:
    entry, functions = catalogue.entry(lesson), [key.function for key in keys_of(lesson)]
    imports = ["import math"]
    for function in functions if solved else ():  # the list grows, by the helpers that the solutions call
        for name, value in _used_by(function):
            if isfunction(value) and value not in functions:
                functions.append(value)
            elif getattr(math, name, None) is value:
                imports.append(f"from math import {name}")
    title, instructions, watch, check = (say(words, language) for words in (entry.title, INSTRUCTIONS, WATCH, CHECK))
    width = 58 if language == "zh" else 112
    head = [
        f'"""{title}\n\n{textwrap.fill(instructions, width)}\n\n{watch}\n{check} mllab check FILE.py\n"""',
        "\n".join(dict.fromkeys(imports)),
        "import numpy as np",
        f'LESSON = "{entry.id}"',
    ]
    return "\n\n\n".join(["\n\n".join(head), *(_cut(function, solved) for function in functions)]) + "\n"


def _definition(function: Callable[..., Any]) -> tuple[ast.FunctionDef, list[str]]:
    source = source_of(function.__module__)
    found = (n for n in ast.parse(source).body if isinstance(n, ast.FunctionDef) and n.name == function.__name__)
    return next(found), source.split("\n")


def _used_by(function: Callable[..., Any]) -> Iterator[tuple[str, Any]]:
    """What its body takes from its module."""
    known = unwrap(function).__globals__
    nodes = [node for line in _definition(function)[0].body for node in ast.walk(line) if isinstance(node, ast.Name)]
    names = {node.id for node in nodes if isinstance(node.ctx, ast.Load)} - set(unwrap(function).__code__.co_varnames)
    for name in sorted(names & known.keys()):
        yield name, key_of(value).function if hasattr(value := known[name], "key") else value


def _cut(function: Callable[..., Any], solved: bool) -> str:
    node, lines = _definition(function)
    body = node.body[0].lineno - 1
    signature = re.sub(r"\w+", lambda word: TYPES.get(word[0], word[0]), "\n".join(lines[node.lineno - 1 : body]))
    if solved:
        return "\n".join([signature, *lines[body : node.end_lineno]])
    return "\n".join(
        [signature, *lines[body : node.body[0].end_lineno], f'    raise NotImplementedError("{node.name}")']
    )
