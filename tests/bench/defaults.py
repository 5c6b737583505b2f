"""What the defaults of four clustering lessons find in generated and published sets. It takes some ten minutes.

`ari` leaves out the planted noise, and `with_noise` counts it as a class. `plain` is the lesson without our additions,
or with the first guess of its scale; `tuned` is the best of a ladder of scales. The defaults were chosen on seeds below
200, and never on `rings` or `ovals`.
"""

import json

import numpy as np

from mllab.lessons.clustering.denclue.bandwidth import usual_bandwidth
from mllab.maths.distances import Metric
from mllab.maths.neighbours import Neighbours, knee_radius
from tests.helpers import REFERENCE, final, reference_data
from tests.lessons.planted import planted, scores, truth

KINDS = {
    "chameleon": ("letters", "unlike", "doodles", "rings"),
    "cure": ("discs", "ovals"),
    "dbscan": ("bells", "doodles", "ovals"),
    "denclue": ("bells", "doodles", "ovals"),
}
PLAIN = {
    "chameleon": lambda xy: {"beta": 0, "tightest": False},
    "cure": lambda xy: {"wary": False},
    "dbscan": lambda xy: {"eps": knee_radius(Neighbours(xy, Metric()).kth_distance(xy, 5))},
    "denclue": lambda xy: {"bandwidth": usual_bandwidth(xy)},
}
LADDERS = {"dbscan": ("eps", 1.05 ** np.arange(-14, 15)), "denclue": ("bandwidth", 1.25 ** np.array([-2, -1, 1, 2]))}


def trial(lesson, data):
    classes = truth(data)
    given = {} if lesson in LADDERS else {"k": len(set(classes) - {-1})}
    found, plain = (final(lesson, data, **given, **values) for values in ({}, PLAIN[lesson](data.xy)))
    row = [*scores(classes, found["labels"]), *scores(classes, plain["labels"])]
    if given:
        return [*row, np.nan]
    name, ladder = LADDERS[lesson]
    tried = [scores(classes, final(lesson, data, **{name: found[name] * step})["labels"])[0] for step in ladder]
    return [*row, max(row[0], row[2], *tried)]


def summary(lesson, name, sets):
    ari, with_noise, plain, plain_with_noise, tuned = np.array([trial(lesson, data) for data in sets]).T
    return {
        "lesson": lesson,
        "sets": f"{len(ari)} {name}",
        "ari": ari.mean(),
        "worst": ari.min(),
        "share_0.85": (ari >= 0.85).mean(),
        "with_noise": with_noise.mean(),
        "plain": plain.mean(),
        "plain_worst": plain.min(),
        "plain_share": (plain >= 0.85).mean(),
        "plain_with_noise": plain_with_noise.mean(),
        "tuned": tuned.mean(),
    }


def generated(lesson):
    for kind in KINDS[lesson]:
        yield summary(lesson, kind, [planted(kind, 300 + seed) for seed in range(4 if lesson in LADDERS else 12)])


def published(lesson):
    expected = REFERENCE / "expected.json"
    for record in json.loads(expected.read_text(encoding="utf-8"))["clustering"] if expected.exists() else []:
        yield summary(lesson, record["file"].split("/")[-1].removesuffix(".arff"), [reference_data(record)])


def measure():
    return [row for lesson in KINDS for rows in (generated, published) for row in rows(lesson)]
