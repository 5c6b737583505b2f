"""`python -m tests.bench.orange COMMAND…` times a k-means frame beside Orange's repaint, and compares their memory.

COMMAND, given a number of points, must time Orange's interactive k-means on three Gaussian blobs at 1280 × 800,
and print JSON with `frame_ms` and `peak_rss_mb`. Orange is too large to be among our dependencies.
"""

import json
import subprocess
import sys

import numpy as np
from PySide6.QtTest import QTest

from mllab.app.start import application
from mllab.data.dataset import Dataset
from mllab.documents.experiment import Experiment
from tests.bench.frames import open_settled, stepper
from tests.bench.timing import median_ms


def compare(command, points):
    theirs = json.loads(subprocess.run([*command, str(points)], capture_output=True, check=True).stdout)
    rng = np.random.default_rng(0)
    xy = np.array([[0, 0], [5, 0], [2.5, 4]])[np.arange(points) % 3] + rng.normal(size=(points, 2))
    experiment = Experiment.start("kmeans").with_data(Dataset.of_points("blobs", xy)).with_values({"k": 3})
    window, painted = open_settled(experiment)
    window.resize(1280, 800)
    QTest.qWait(1000)
    ours = median_ms(stepper(window, painted), 41)
    window.close()
    return {
        "points": points,
        "frame_ms": ours,
        "orange_ms": theirs["frame_ms"],
        "times_as_fast": theirs["frame_ms"] / ours,
        "orange_mb": theirs["peak_rss_mb"],
    }


if __name__ == "__main__":
    application()
    for size in (1000, 10_000, 100_000):
        print(json.dumps(compare(sys.argv[1:], size)), flush=True)
