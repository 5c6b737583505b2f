"""Reads a table as the window opens it: with every column in use."""

from collections.abc import Callable
from dataclasses import replace

from mllab.data.reading.options import Options, Reading
from mllab.data.roles import with_all_features


def read_whole(read: Callable[[Options], Reading], options: Options) -> Reading:
    reading = read(options)
    return replace(reading, data=with_all_features(reading.data))
