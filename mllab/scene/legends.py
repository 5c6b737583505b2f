"""Legends that several pictures share."""

import numpy as np

from mllab.data.dataset import Dataset
from mllab.scene.frame import Key


def class_keys(data: Dataset) -> list[Key]:
    """The classes that have points."""
    present = np.flatnonzero(np.bincount(data.labels + 1)[1:])
    return [Key(data.classes[c], c) for c in present[:1000].tolist()]
