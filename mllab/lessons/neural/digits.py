"""Handwritten digits of 8 by 8 pixels: the built-in ones, and those that the user draws."""

from functools import cache

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.lessonkit.parameters import Pad, Strokes
from mllab.paths import RESOURCES
from mllab.text import tr

FINE, PEN = 32, 3.1  # the side of the bitmap, and the pen's radius on it
DRAWING = Pad(
    "drawing",
    tr("Draw a digit"),
    tr("It is scaled to fill the picture, like the built-in digits. Their writers mostly cross their sevens."),
    (),
)


@cache
def handwritten() -> tuple[Floats, Ints]:
    """The pictures, with ink from 0 to 1, and their classes. resources/data/README.md has the credit."""
    lines = [line.split() for line in (RESOURCES / "data" / "digits.txt").read_text(encoding="utf-8").splitlines()]
    letters = np.frombuffer("".join(pixels for _, pixels in lines).encode(), np.uint8)
    ink = np.searchsorted(list(b"0123456789abcdefg"), letters)  # one letter a pixel, in base 17
    return ink.reshape(-1, 8, 8) / 16, np.array([int(digit) for digit, _ in lines])


def drawn(strokes: Strokes) -> Floats:
    """As the built-in digits were made: a bitmap of full height, with the ink counted in blocks of 4 by 4."""
    places = np.concatenate(strokes)
    low, high = places.min(axis=0), places.max(axis=0)
    scale = np.full(2, (FINE - 2 * PEN) / max(*(high - low), 1))
    scale[0] = min(scale[0], (0.68 * FINE - 2 * PEN) / max(high[0] - low[0], 1))  # none of them is wider
    pixels, inked = np.indices((FINE, FINE))[::-1].reshape(2, -1).T + 0.5, np.zeros(FINE * FINE, bool)
    for stroke in strokes:
        path = (np.array(stroke) - (low + high) / 2) * scale + FINE / 2
        for start, move in zip(path, np.diff(path, axis=0, append=path[-1:]), strict=True):
            along = np.clip((pixels - start) @ move / max(move @ move, 1e-9), 0, 1)
            inked |= np.hypot(*(pixels - start - along[:, None] * move).T) <= PEN
    return inked.reshape(8, 4, 8, 4).mean(axis=(1, 3))
