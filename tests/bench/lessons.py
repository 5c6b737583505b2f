"""A whole lesson, recorded and with its predictions, beside scikit-learn's fit and predict."""

import numpy as np
from sklearn.base import is_regressor
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.ensemble import AdaBoostClassifier, GradientBoostingRegressor
from sklearn.linear_model import Lasso, LassoCV, Ridge, RidgeCV
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from mllab.data.generators import Recipe, few_that_matter
from tests.bench.timing import median_ms
from tests.helpers import run

CASES = (
    ("cart", 10_000, {}, DecisionTreeClassifier()),
    ("knn", 10_000, {}, KNeighborsClassifier(7)),
    ("naive-bayes", 10_000, {}, GaussianNB()),
    ("svm", 2000, {"kernel": "linear"}, SVC(kernel="linear")),
    ("svm", 2000, {"kernel": "rbf"}, SVC()),
    ("lda", 10_000, {"covariance": "shared"}, LinearDiscriminantAnalysis()),
    ("lda", 10_000, {"covariance": "separate"}, QuadraticDiscriminantAnalysis()),
    ("adaboost", 10_000, {}, AdaBoostClassifier(n_estimators=30)),
    ("gradient-boosting", 10_000, {}, GradientBoostingRegressor(n_estimators=30, learning_rate=0.3, max_depth=2)),
    # The lesson always solves for 25 strengths on 5 folds, so it stands beside that as well as one plain fit.
    ("ridge-lasso", 10_000, {"penalty": "l1"}, Lasso(0.8)),
    ("ridge-lasso", 10_000, {"penalty": "l1"}, LassoCV(alphas=25, cv=5)),
    ("ridge-lasso", 10_000, {"penalty": "l2"}, Ridge(8000)),
    ("ridge-lasso", 10_000, {"penalty": "l2"}, RidgeCV(np.logspace(-2, 6, 25))),
)


def compare(lesson, points, values, model):
    data = few_that_matter(points) if is_regressor(model) else Recipe("moons", points, 0.8).make()
    X = np.column_stack([data.columns[i].values for i in data.features])
    y = data.columns[data.label].values if is_regressor(model) else data.labels
    jobs = (lambda _: run(lesson, data, **values).result(), lambda _: model.fit(X, y).predict(X))
    ours, theirs = np.median([[median_ms(job, 1) for job in jobs] for _ in range(7)], axis=0).tolist()
    case = {"lesson": " ".join([lesson, *values.values()]), "beside": type(model).__name__, "points": points}
    return case | {"lesson_ms": ours, "sklearn_ms": theirs, "ratio": ours / theirs}


def measure():
    return [compare(*case) for case in CASES]
