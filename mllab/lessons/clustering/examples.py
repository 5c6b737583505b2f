"""Data that several clustering lessons demonstrate on."""

import numpy as np

from mllab.data import edits
from mllab.data.dataset import Dataset
from mllab.data.generators import Recipe
from mllab.text import tr


def one_outlier() -> Dataset:
    return edits.add_points(Recipe("blobs", 14, 0.2, seed=1, groups=2).make(), np.array([[1.0, 16.0]]), -1)


def moons_in_noise() -> Dataset:
    strays = np.random.default_rng(5).uniform(-1, 1, (14, 2)) * [5.5, 3.6]
    return edits.add_points(Recipe("moons", 220, 0.18, seed=1).make(), strays, -1)


def two_scales() -> Dataset:
    """Two dense clusters, closer to each other than the points of a sparse third are."""
    labels = np.repeat([0, 1, 2], 70)
    centres, spreads = np.array([[-4, 0.6], [-4, -0.6], [2, 0]]), np.array([[0.18], [0.18], [1.5]])
    xy = centres[labels] + spreads[labels] * np.random.default_rng(2).normal(size=(210, 2))
    return Dataset.of_points(tr("Two scales"), xy, labels)
