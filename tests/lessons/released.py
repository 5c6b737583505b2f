"""A digest of what each lesson and preset gives. `python -m tests.lessons.released FILE` writes them all."""

import json
import sys
from hashlib import sha256
from itertools import groupby
from pathlib import Path

import numpy as np

from mllab import catalogue
from tests.helpers import experiment, run


def leaves(value):
    if isinstance(value, dict):
        value = [value[key] for key in sorted(value, key=str)]
    if isinstance(value, list | tuple | np.ndarray):
        return [leaf for item in value for leaf in leaves(item)]
    return [value]


def fingerprint(value):
    """Sums that move if any number does, or changes places; and a hash of all that is not a number."""
    found = leaves(value)
    words = [str(leaf) for leaf in found if isinstance(leaf, str | None) or not np.isfinite(leaf)]
    numbers = np.array([leaf for leaf in found if not isinstance(leaf, str | None) and np.isfinite(leaf)], float)
    sums = np.abs(numbers).sum(), numbers @ np.linspace(1, 2, len(numbers))
    return [len(found), sha256("\n".join(words).encode()).hexdigest()[:8], *(float(f"{s:.9g}") for s in sums)]


def digest(recording):
    phases = groupby(str(state.phase) for state in recording.states)
    return {
        "ending": recording.ending.name,
        "phases": " ".join(f"{phase}×{len(list(steps))}".removesuffix("×1") for phase, steps in phases),
        "metrics": {name: fingerprint(value)[2:] for name, value in recording.measures[-1].items()},
        "result": {name: fingerprint(value) for name, value in recording.result().items()},
    }


if __name__ == "__main__":
    lines = [
        f"{json.dumps(f'{entry.id}/{preset}')}: {json.dumps(digest(run(entry.id, preset=preset)), ensure_ascii=False)}"
        for entry in catalogue.ENTRIES
        for preset in ("", *(p.id for p in experiment(entry.id).about.presets))
    ]
    Path(sys.argv[1]).write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
