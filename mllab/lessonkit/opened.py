"""A file as the value of the parameter that holds a lesson's input."""

from dataclasses import replace
from pathlib import Path

from mllab.data.lists import text_of
from mllab.data.reading.files import read_file, read_prose
from mllab.data.reading.options import Options
from mllab.lessonkit.parameters import Lists, Parameter
from mllab.text import Words


def read_input(parameter: Parameter, path: Path, options: Options) -> tuple[str, list[Words]]:
    """Its text, and any warnings."""
    if not isinstance(parameter, Lists):
        return read_prose(path, options), []
    reading = read_file(path, replace(options, kind=parameter.reads))
    return text_of(reading.data), reading.report.warnings
