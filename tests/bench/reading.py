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
        return [compare(kind, path, paths["numbers"]) for kind, path in paths.items()]


def compare(kind, path, plain):
    """loadtxt reads only plain numbers, so that file is the baseline for every kind. The two take turns."""
    jobs = (lambda _: read_file(path), lambda _: np.loadtxt(plain, delimiter=",", skiprows=1))
    ours, theirs = np.median([[median_ms(job, 1) for job in jobs] for _ in range(5)], axis=0).tolist()
    return {"third column": kind, "read_ms": ours, "loadtxt_ms": theirs, "ratio": ours / theirs}
