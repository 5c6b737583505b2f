"""A whole lesson, recorded and with its predictions, beside scikit-learn's fit and predict."""

import numpy as np
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from mllab.data.generators import Recipe
from tests.bench.timing import median_ms
from tests.helpers import run

CASES = (
    ("cart", 10_000, {}, DecisionTreeClassifier()),
    ("knn", 10_000, {}, KNeighborsClassifier(7)),
    ("naive-bayes", 10_000, {}, GaussianNB()),
    ("svm", 2000, {"kernel": "linear"}, SVC(kernel="linear")),
    ("svm", 2000, {"kernel": "rbf"}, SVC()),
)


def compare(lesson, points, values, model):
    data = Recipe("moons", points, 0.8).make()
    jobs = (lambda _: run(lesson, data, **values).result(), lambda _: model.fit(data.xy, data.labels).predict(data.xy))
    ours, theirs = np.median([[median_ms(job, 1) for job in jobs] for _ in range(7)], axis=0).tolist()
    name = " ".join([lesson, *values.values()])
    return {"lesson": name, "points": points, "lesson_ms": ours, "sklearn_ms": theirs, "ratio": ours / theirs}


def measure():
    return [compare(*case) for case in CASES]
