"""Positions for a cloud that the window cannot take from the data's own columns."""

import hashlib
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from mllab.arrays import Floats

_known: WeakValueDictionary[bytes, "Places"] = WeakValueDictionary()


@dataclass(frozen=True)
class Places:
    """Every frame of a run carries the same ones, and the window keeps a single copy."""

    digest: bytes
    xy: Floats = field(compare=False)

    @classmethod
    def of(cls, xy: Floats) -> "Places":
        xy = np.ascontiguousarray(xy)
        return cls(hashlib.sha256(xy.data).digest(), xy)

    def __reduce__(self) -> tuple[Any, ...]:
        return _received, (self.digest, self.xy)


def _received(digest: bytes, xy: Floats) -> Places:
    return _known.setdefault(digest, Places(digest, xy))
