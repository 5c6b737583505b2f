"""Grey pictures as a table: a row for each, with a column for each pixel and one for the person."""

from collections.abc import Sequence

import numpy as np

from mllab.arrays import Floats
from mllab.data.dataset import Column, Dataset
from mllab.text import Words

SIDE = 32  # pixels


def picture_table(name: Words, pictures: Floats, people: Sequence[str]) -> Dataset:
    """The pictures are n × SIDE × SIDE, from 0 for black to 255."""
    pixels = np.array(pictures.reshape(len(pictures), -1).T, float, order="C")
    columns = [Column(f"r{i // SIDE + 1}c{i % SIDE + 1}", values) for i, values in enumerate(pixels)]
    levels = tuple(dict.fromkeys(people))
    label = Column("person", np.array([levels.index(person) for person in people], float), levels)
    return Dataset(name, (*columns, label), tuple(range(len(columns))), len(columns), picture="components")
