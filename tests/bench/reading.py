"""Reading a million rows of three columns, beside numpy.loadtxt."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from mllab.data.reading.files import read_file
from tests.bench.timing import median_ms

ROWS = 1_000_000
LAST_COLUMNS = {"numbers": ("0", "1", "2"), "class names": ("red", "green", "blue"), "gaps": ("1", "2", "")}


def measure():
    xy = np.random.default_rng(0).normal(size=(ROWS, 2)).tolist()
    with TemporaryDirectory() as folder:
        paths = {kind: Path(folder) / f"{kind}.csv" for kind in LAST_COLUMNS}
        for kind, last in LAST_COLUMNS.items():
            lines = (f"{x:.6f},{y:.6f},{last[i % 3]}\n" for i, (x, y) in enumerate(xy))
            paths[kind].write_text("x,y,class\n" + "".join(lines))
        # loadtxt reads only the first kind, so that is the baseline for all three.
        baseline = median_ms(lambda _: np.loadtxt(paths["numbers"], delimiter=",", skiprows=1), 5)
        times = {kind: median_ms(lambda _, path=path: read_file(path), 3) for kind, path in paths.items()}
    return [
        {"third column": kind, "read_ms": ms, "loadtxt_ms": baseline, "ratio": ms / baseline}
        for kind, ms in times.items()
    ]
