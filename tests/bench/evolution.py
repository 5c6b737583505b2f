"""CMA-ES to a value of 1e-8, beside the cma package from the same start and step size."""

import cma
import numpy as np

from mllab.lessons.optimisation.landscape import KNOWN
from tests.bench.timing import median_ms
from tests.helpers import run


def trial(objective, seed):
    land, done = KNOWN[objective], []
    ours = median_ms(lambda _: done.append(run("cmaes", seed=seed, objective=objective)), 1)

    def search(_):
        options = {"seed": seed, "verbose": -9, "ftarget": 1e-8}
        strategy = cma.CMAEvolutionStrategy(done[0].lesson.start, 0.1 * land.box.width, options)
        while not strategy.stop():
            places = strategy.ask()
            strategy.tell(places, land.f(np.array(places)).tolist())
        done.append(strategy)

    theirs = median_ms(search, 1)
    return done[0].result()["evaluations"], done[1].countevals, ours, theirs


def compare(objective):
    count, their_count, ours, theirs = np.median([trial(objective, seed) for seed in range(1, 32)], axis=0).tolist()
    counts = {"evaluations": int(count), "cma_evaluations": int(their_count), "evaluations_ratio": count / their_count}
    return {"objective": objective, **counts, "lesson_ms": ours, "cma_ms": theirs, "ratio": ours / theirs}


def measure():
    return [compare(objective) for objective in ("sphere", "valley", "rosenbrock", "himmelblau")]
