"""Legends that several pictures share."""

from collections.abc import Sequence

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.data.dataset import Dataset
from mllab.scene.frame import Key
from mllab.scene.marks import Labels, Mark

MOST_NAMED = 20


def class_keys(data: Dataset) -> list[Key]:
    """The classes that have points."""
    present = np.flatnonzero(np.bincount(data.labels + 1)[1:])
    return [Key(data.classes[c], c) for c in present[:1000].tolist()]


def class_names(data: Dataset, xy: Floats, classes: Ints) -> list[Mark]:
    """In place of a legend, where there are few enough."""
    return [names_at_medians(xy, classes, data.classes)] if 0 < len(data.classes) <= MOST_NAMED else []


def names_at_medians(xy: Floats, classes: Ints, names: Sequence[str]) -> Labels:
    present = np.unique(classes[classes >= 0])
    places = np.reshape([np.median(xy[classes == c], axis=0) for c in present], (-1, 2))
    text = [names[c][:16] for c in present]
    return Labels(key="classes", xy=places, text=text, colour=present, size=18, bold=True, boxed=True)
