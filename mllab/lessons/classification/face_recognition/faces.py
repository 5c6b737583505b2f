"""Drawn faces. A person has fixed features and skin; each picture has its own expression, place and light."""

import numpy as np

from mllab.arrays import Floats, Rng
from mllab.data.dataset import Dataset, class_name
from mllab.data.pictures import SIDE, picture_table
from mllab.text import tr


def drawn_faces(people: int = 8, each: int = 6, lighting: float = 0.15, seed: int = 0) -> Dataset:
    """`lighting` is how unevenly a face may be lit, from 0 to 1."""
    rng, pictures = np.random.default_rng(seed), []
    for _ in range(people):
        features, skin = rng.uniform(-1, 1, 12), rng.normal(size=(SIDE + 2, SIDE + 2))
        skin = np.sum(
            [skin[i : i + SIDE, j : j + SIDE] for i, j in np.ndindex(3, 3)], axis=0
        )  # blotches rather than specks
        pictures += [_lit(_face(features, rng) + 0.008 * skin, lighting, rng) for _ in range(each)]
    names = [class_name(person) for person in range(people) for _ in range(each)]
    return picture_table(tr("Drawn faces"), np.rint(255 * np.clip(pictures, 0, 1)), names)


def _face(features: Floats, rng: Rng) -> Floats:
    width, height, tone, hair, fringe, mane, apart, eye, brow, nose, lips, beard = features
    smile, gape, raised = rng.uniform(-1, 1, 3)
    y, x = (np.indices((SIDE, SIDE)) + 0.5 + rng.normal(0, 0.25, (2, 1, 1))) * 2 / SIDE - 1
    picture = np.full((SIDE, SIDE), 0.5)

    def oval(across: Floats, down: Floats, a: float, b: float) -> Floats:
        """1 inside and 0 outside, with an edge about a pixel wide."""
        return np.clip(0.5 + (1 - np.hypot(across / a, down / b)) * min(a, b) * SIDE / 2, 0, 1)

    def paint(where: Floats, grey: float) -> None:
        picture[:] += where * (grey - picture)

    a, b, dark, side = 0.62 + 0.1 * width, 0.8 + 0.06 * height, 0.22 + 0.16 * hair, np.abs(x) - 0.27 - 0.04 * apart
    paint(oval(x, y + 0.14 - 0.08 * mane, a + 0.13 + 0.04 * mane, 0.8 + 0.08 * mane), dark)
    paint(head := oval(x, y - 0.1, a, b), 0.73 + 0.09 * tone)
    paint(head * oval(x - 0.15 * fringe, y + 0.8, 0.8, 0.32 + 0.12 * fringe), dark)
    paint(head * oval(x, y - 0.85, 0.6, 0.42) * 0.5 * (beard > 0.5), dark)
    paint(oval(side, y + 0.06, 0.15 + 0.02 * eye, 0.085 + 0.015 * gape), 0.95)
    paint(oval(side, y + 0.06, 0.07, 0.07), 0.08)
    paint(oval(side, y + 0.25 + 0.025 * raised + 0.2 * brow * side, 0.17, 0.04 + 0.012 * brow), dark)
    paint(oval(x, y - 0.22 - 0.04 * nose, 0.1 + 0.025 * nose, 0.045), 0.5)
    paint(oval(x, y - 0.52 + (0.5 + 1.1 * smile) * x**2, 0.25 + 0.05 * lips, 0.06 + 0.025 * gape), 0.22)
    return picture


def _lit(picture: Floats, lighting: float, rng: Rng) -> Floats:
    across = np.linspace(-1, 1, SIDE)
    light = 1 - lighting * (0.35 + 0.6 * rng.uniform(-1, 1) * across + 0.25 * rng.uniform(-1, 1))
    return picture * np.maximum(light, 0.05) + rng.normal(0, 0.004, picture.shape)
