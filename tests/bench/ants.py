"""The ant colony with its defaults, beside the shortest tour as proved by integer programming."""

import numpy as np

from mllab.data.generators import Recipe
from mllab.data.reading.files import read_file
from mllab.runs.recorder import Recording
from tests.bench.timing import median_ms
from tests.helpers import REFERENCE, experiment, run
from tests.lessons.tours import optimum

SEEDS = 10


def compare(name, data):
    proved, lengths = [], []
    theirs = median_ms(lambda _: proved.append(optimum(data.xy)), 1)
    ours = median_ms(lambda seed: lengths.append(run("aco", data, seed=seed).result()["length"]), SEEDS)
    first = median_ms(lambda seed: Recording(experiment("aco", data, seed=seed)).finish(0).frame(0), SEEDS)
    excess = 100 * (np.array(lengths) / proved[0] - 1)
    found = {"median_excess_%": float(np.median(excess)), "worst_excess_%": float(excess.max())}
    return {
        "cities": name,
        **found,
        "first_step_ms": first,
        "lesson_ms": ours,
        "proof_ms": theirs,
        "ratio": ours / theirs,
    }


def measure():
    published = [(path.stem, read_file(path).data) for path in sorted(REFERENCE.glob("tsp/*.tsp"))]
    made = [
        (f"{kind} {n}", Recipe(kind, n, 0.6, seed=21).make()) for n in (50, 100) for kind in ("uniform", "densities")
    ]
    return [compare(*case) for case in published + made]
