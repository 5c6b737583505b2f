import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from scipy.stats import kstest, norm
from sklearn.decomposition import PCA
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from mllab.lessonkit.job import Job
from mllab.runs.tables import result_columns
from mllab.text import say
from tests.helpers import experiment, final, points, run, seeds


def cloud(seed, n=30, d=3):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(n, d)) @ rng.normal(size=(d, d)) * rng.uniform(0.1, 10, d) + rng.normal(0, 9, d)


def transformed(found):
    return np.array(list(found["transformed"].values()), float).T


def captions(recording):
    return " ".join(say(recording.explain(i).caption) for i in range(len(recording)))


SCALINGS = {
    "minmax": lambda X: MinMaxScaler().fit_transform(X),
    "zscore": lambda X: StandardScaler().fit_transform(X),
    "sigmoid": lambda X: expit(2 * StandardScaler().fit_transform(X)),
    "gaussian": lambda X: norm.cdf(X, X.mean(axis=0), X.std(axis=0) / 2),
    "bell": lambda X: norm.pdf(2 * StandardScaler().fit_transform(X)) / norm.pdf(0),
}


@given(seeds, st.sampled_from(list(SCALINGS)))
def test_normalising_and_its_neighbours_agree_with_scikit_learn(seed, method):
    X = cloud(seed)
    found, Z = final("normalize", points(X), method=method, gain=2, k=4, query=[X[7, :2]]), SCALINGS[method](X)
    assert found["row"] == 7 and transformed(found) == pytest.approx(Z)
    for name, rows in (("neighbours_before", X), ("neighbours_after", Z)):
        assert found[name] == NearestNeighbors(n_neighbors=4).fit(rows).kneighbors()[1][7].tolist()


@pytest.mark.parametrize("method", ["minmax", "zscore"])
def test_it_is_the_normalisation_that_other_lessons_get(method):
    data = points(cloud(0))
    job = Job(experiment("kmeans", data, seed=0, normalise=method, holdout=0.3))
    Z = transformed(final("normalize", data, method=method, holdout=0.3))
    assert (Z[job.train.rows] == job.X).all() and (Z[job.test.rows] == job.test.X).all()


@pytest.mark.parametrize(("method", "value"), [("minmax", 0), ("zscore", 0), ("sigmoid", 0.5)])
def test_a_constant_column_is_not_divided(method, value):
    recording = run("normalize", points([[i, 0.1] for i in range(7)]), method=method)
    assert recording.result()["transformed"]["y"] == [value] * 7
    assert "“y” is constant" in captions(recording)


def test_mahalanobis_neighbours_do_not_depend_on_units():
    assert final("normalize", metric="mahalanobis")["changed"] == 0 < final("normalize")["changed"]


def test_the_results_table_has_the_new_columns():
    assert [column.name for column in result_columns(run("pca", k=2))] == ["x", "y", "PC1", "PC2"]
    assert result_columns(run("normalize"))[-1].values.std() == pytest.approx(1)


def test_normalize_presets():
    def same_class(preset):
        recording = run("normalize", preset=preset)
        labels, found = recording.experiment.data.labels, recording.result()
        return [(labels[found[f"neighbours_{when}"]] == labels[found["row"]]).sum() for when in ("before", "after")]

    square = transformed(final("normalize", preset="minmax"))
    assert square.min(axis=0).tolist() == [0, 0] and square.max(axis=0).tolist() == [1, 1]
    assert same_class("minmax")[0] < same_class("minmax")[1] == 6
    assert all(kstest(column, "uniform").pvalue > 0.1 for column in transformed(final("normalize", preset="squash")).T)
    typo = final("normalize", preset="outlier")
    assert np.sort(transformed(typo)[:, 1])[-2] < 0.01 and typo["changed"] == 0
    assert same_class("noise")[0] > same_class("noise")[1]
    assert same_class("bell")[1] < same_class(None)[1]


@given(seeds, st.integers(2, 6), st.integers(1, 6), st.booleans())
def test_pca_agrees_with_scikit_learn(seed, d, k, whiten):
    X, k = cloud(seed, d=d), min(k, d)
    found, model = final("pca", points(X), k=k, whiten=whiten), PCA(k, whiten=whiten, svd_solver="full").fit(X)
    assert np.array(found["components"]) == pytest.approx(model.components_, abs=1e-6)
    assert found["variances"][:k] == pytest.approx(model.explained_variance_, rel=1e-4)
    assert found["kept"] == pytest.approx(model.explained_variance_ratio_.sum())
    assert transformed(found) == pytest.approx(model.transform(X), abs=1e-4)
    lost = ((X - model.inverse_transform(model.transform(X))) ** 2).sum() / 29
    assert found["error"] == pytest.approx(lost, abs=1e-9) == pytest.approx(sum(found["variances"][k:]), abs=1e-9)


def test_the_dragged_direction_gets_the_variance_along_it():
    X = cloud(1, d=2)
    recording = run("pca", points(X), direction=[X.mean(axis=0) + np.array([3, 4])])
    step = [state.phase for state in recording.states].index("try")
    assert dict(recording.explain(step).caption.values)["kept"] == pytest.approx((X @ (0.6, 0.8)).var(ddof=1))


@pytest.mark.parametrize(("slope", "cause"), [(0.3, "S is singular"), (0, "“y” is constant")])
def test_a_singular_covariance_is_explained(slope, cause):
    recording = run("pca", points([[0.1 * i, 0.1 * i * slope + 0.7] for i in range(11)]), k=2, whiten=True)
    found = recording.result()
    assert found["variances"][1] == found["error"] == 0 and np.abs(found["transformed"]["PC2"]).max() < 1e-12
    assert cause in captions(recording)


def test_a_small_variance_beside_a_huge_one_is_kept():
    X = np.random.default_rng(0).normal(size=(500, 2)) * (1e9, 1e-3)
    assert final("pca", points(X))["variances"][1] == pytest.approx(1e-6, rel=0.2)


def test_more_columns_than_rows():
    found = final("pca", points(cloud(0, n=4, d=9)), k=3)
    assert np.count_nonzero(found["variances"]) == 3 and found["kept"] == 1


def test_pca_presets():
    assert final("pca", preset="iris")["kept"] == pytest.approx(0.978, abs=5e-4)
    assert np.cov(transformed(final("pca", preset="whiten")).T) == pytest.approx(np.eye(2))
    Z = transformed(final("pca", preset="classes", k=2))
    gaps = np.abs(Z[::2].mean(axis=0) - Z[1::2].mean(axis=0)) / Z[::2].std(axis=0)
    assert gaps[0] < 0.5 and gaps[1] > 5
    assert abs(np.dot(final("pca", preset="outlier")["components"][0], final("pca")["components"][0])) < 0.5
    assert final("pca", preset="ring")["kept"] < 0.6
