"""A digest of what each lesson and preset gives. `python -m tests.lessons.released FILE [ID …]` writes them."""

import json
import os
import platform
import subprocess
import sys
from hashlib import sha256
from itertools import groupby
from pathlib import Path

import numpy as np
import pytest

from mllab import catalogue
from tests.helpers import experiment, run

# The last bit of a sum or of tanh decides a tie in SMO, an eigenvector's sign, and where a plain RNN's training ends.
CHANCY = ("svm", "cooccurrence", "lstm")
AVX2 = {"OPENBLAS_CORETYPE": "Haswell", "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR AVX512F AVX512_SKX"}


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


def digests_with_avx2(lesson, file):
    """In the arithmetic that the stored digests were made with, which is chosen when numpy loads."""
    if (sys.platform, platform.machine()) != ("linux", "x86_64"):
        pytest.skip("the stored digests have the rounding of Linux on x86-64")
    command = [sys.executable, "-m", __name__, file, lesson]
    subprocess.run(command, env=os.environ | AVX2, cwd=Path(__file__).parents[2], check=True)
    return json.loads(file.read_text(encoding="utf-8"))


if __name__ == "__main__":
    lines = [
        f"{json.dumps(f'{entry.id}/{preset}')}: {json.dumps(digest(run(entry.id, preset=preset)), ensure_ascii=False)}"
        for entry in catalogue.ENTRIES
        if entry.id in (sys.argv[2:] or [entry.id])
        for preset in ("", *(p.id for p in experiment(entry.id).about.presets))
    ]
    Path(sys.argv[1]).write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
