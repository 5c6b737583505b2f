"""A sweep of k-means over k = 2…10 with 10 seeds on 2,000 points, beside scikit-learn's loop."""

from sklearn.cluster import KMeans

from mllab.data.generators import Recipe
from mllab.documents.sweep import Sweep, Varied
from mllab.runs.recorder import Recording
from tests.bench.timing import median_ms
from tests.helpers import experiment

KS, SEEDS = tuple(range(2, 11)), 10


def measure():
    data = Recipe("blobs", 2000).make()
    sweep = experiment("kmeans", data).with_sweep(Sweep((Varied("k", KS),), SEEDS))

    def loop(_):
        return [KMeans(k, init="random", n_init=1, random_state=seed).fit(data.xy) for k in KS for seed in range(SEEDS)]

    ours, theirs = median_ms(lambda _: Recording(sweep).finish().frame(-1), 5), median_ms(loop, 5)
    return [{"runs": len(KS) * SEEDS, "sweep_ms": ours, "baseline_ms": theirs, "ratio": ours / theirs}]
