"""Sweeps, changes in the middle of a run, and a step's output as data: in every lesson that has them."""

import multiprocessing
from dataclasses import replace

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import LeaveOneOut, cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from mllab import catalogue
from mllab.data.builtin import built_in
from mllab.data.dataset import Dataset
from mllab.data.roles import with_all_features
from mllab.documents.saved import LAST, Saved, load, save
from mllab.documents.sweep import Sweep, Varied, can_vary, is_supervised, usual_values, varied
from mllab.lessonkit.job import Job
from mllab.lessonkit.parameters import Number
from mllab.runs.chaining import output_of
from mllab.runs.continuing import changed_at_steps
from mllab.runs.recorder import Recording
from mllab.runs.sweeps.outcomes import Trial, one_by_one
from mllab.scene.frame import Pointer
from mllab.scene.marks import Cloud
from mllab.scene.tween import same
from mllab.text import InputError, say
from mllab.workers.crew import shared_out
from tests.helpers import experiment, noisy_classes, run, table
from tests.lessons.calculator import check_step
from tests.lessons.test_conformance import about, demonstrations, look_at

LESSONS = [entry.id for entry in catalogue.ENTRIES]
IRIS = with_all_features(built_in("iris"))
LIVE = [
    (lesson, p.name)
    for lesson in LESSONS
    for p in about(lesson).parameters.values()
    if p.live and isinstance(p, Number)
]


def swept(base, *vary, **rest):
    recording = Recording(base.with_sweep(Sweep(tuple(Varied(*each) for each in vary), **rest))).finish()
    assert recording.ending.name == "done", (say(recording.ending.message), recording.ending.details)
    return recording


@pytest.mark.sweep(one_in=3)
@pytest.mark.parametrize("lesson", LESSONS)
def test_each_run_of_a_sweep_is_the_run_itself_and_it_can_be_shown(lesson, qapp):
    first = next(p for p in about(lesson).parameters.values() if can_vary(p))
    recording, usual = swept(experiment(lesson), (first.name, (first.default,))), demonstrations(lesson)[0]
    (only,) = recording.result()["runs"]
    assert only["ending"] == usual.ending.name and same(only["metrics"], usual.measures[-1])
    look_at(recording)
    assert all(len(usual_values(p)) > 1 for p in about(lesson).parameters.values() if can_vary(p))


@pytest.mark.parametrize(
    "vary",
    [(), (("sample", (2, 30, 400)),), (("start", ("random", "kmeans++")),), (("k", (2, 5)), ("refill", (True, False)))],
)
def test_every_chart_links_to_its_runs_and_survives_saving(vary, qapp, tmp_path):
    recording = swept(experiment("kmeans", seed=5), *vary, seeds=3)
    look_at(recording)
    runs, plot = recording.result()["runs"], recording.frame(-1).plots["sweep"]
    assert [each["seed"] for each in runs[:3]] == [5, 6, 7] and plot.links
    for link in plot.links:
        (x, y), each = (
            link.area.corners().mean(axis=0),
            next(r for r in runs if (r["parameters"], r["seed"]) == (link.values, link.seed)),
        )
        assert plot.link_at(Pointer("sweep", x, y)) is link
        alone = run("kmeans", seed=link.seed, **link.values)
        assert each["ending"] == alone.ending.name and [each["metrics"]] == (alone.measures[-1:] or [{}])
    save(tmp_path / "a.mllab", Saved(recording.experiment, LAST))
    assert load(tmp_path / "a.mllab").experiment.sweep == recording.experiment.sweep


def test_seeds_are_counted_by_their_endings():
    costs = [round(run("kmeans", seed=seed).measures[-1]["sse"]) for seed in range(20)]
    bars = swept(experiment("kmeans", seed=0), seeds=20).frame(-1).plots["sweep"].marks[0]
    assert bars.height.sum() == 20 and len(bars.height) > 1 and bars.height[0] == costs.count(min(costs))


def test_cross_validation_chooses_and_never_sees_the_test_rows():
    base = experiment("knn", noisy_classes(3, 28, 2), holdout=0.3)
    result, job = swept(base, ("k", (1, 3, 7)), folds=20).result(), Job(base)
    theirs = [cross_val_score(KNeighborsClassifier(k), job.X, job.y, cv=LeaveOneOut()).mean() for k in (1, 3, 7)]
    assert [each["metrics"]["cv_accuracy"] for each in result["runs"]] == pytest.approx(theirs)
    assert result["best"] == {"k": (1, 3, 7)[np.argmax(theirs)]}
    assert "best" not in swept(base, ("k", (1, 3, 7))).result()


def test_a_learning_curve_keeps_its_test_rows():
    jobs = [Job(experiment("knn", IRIS, holdout=0.2, train_share=share)) for share in (0.1, 0.5, 1)]
    assert [len(job.X) for job in jobs] == [12, 60, 120] and set(jobs[0].train.rows) < set(jobs[1].train.rows)
    assert np.array_equal(jobs[0].test.rows, jobs[2].test.rows)


@pytest.mark.sweep(one_in=2)
@pytest.mark.parametrize("lesson", [lesson for lesson in LESSONS if is_supervised(about(lesson))])
def test_only_the_column_that_decides_is_important(lesson, qapp):
    a, b = np.random.default_rng(0).uniform(-1, 1, (2, 120)).round(3)
    a = (a + 6 * (a > 0.3)).round(3)  # skewed, since the kernel trick cannot tell one side of the mean from the other
    y = 3 * a if about(lesson).takes == "values" else np.where(a > 2, "p", "q")
    data = with_all_features(
        table("a,b,y\n" + "".join(f"{row[0]},{row[1]},{row[2]}\n" for row in zip(a, b, y, strict=True)))
    )
    recording = swept(experiment(lesson, data, holdout=0.3), importance=True)
    found = recording.result()["importance"]
    assert found["a"] > 0.2 and abs(found["b"]) < found["a"] / 4
    look_at(recording)


@pytest.mark.parametrize(
    ("name", "text", "values"),
    [
        ("k", "2:10:5", (2, 4, 6, 8, 10)),
        ("k", "1：3：9", (1, 2, 3)),
        ("holdout", "0.001:0.1:3:log", (0.001, 0.01, 0.1)),
        ("refill", "yes, no", (True, False)),
    ],
)
def test_values_are_read(name, text, values):
    assert varied(about("kmeans"), name, text).values == values


@pytest.mark.parametrize(
    ("sweep", "cause"),
    [
        (Sweep((Varied("k", range(1, 12)),), 1000), "11,?000 runs"),
        (Sweep((Varied("centres", ("1,2",)),)), "neither a number"),
        (Sweep((Varied("k", (0,)),)), "whole number"),
        (Sweep(seeds=0), "at least one"),
        (Sweep(folds=5), "learn to predict"),
        (Sweep(score="auc"), "There are: cost"),
    ],
)
def test_a_bad_sweep_is_refused(sweep, cause):
    with pytest.raises(InputError, match=cause):
        experiment("kmeans").with_sweep(sweep)


def test_spare_cores_give_the_same_outcomes_even_if_one_dies():
    base, trials = experiment("kmeans"), [Trial({"k": k}, seed) for k in (2, 5) for seed in range(20)]
    found, work = [], shared_out(base, trials, spare=2, after=0)
    next(work)
    multiprocessing.active_children()[0].kill()
    found += filter(None, work)
    assert [o.metrics for o in found] == [o.metrics for o in filter(None, one_by_one(base, trials))]
    assert not multiprocessing.active_children()


@pytest.mark.parametrize(("lesson", "name"), LIVE)
def test_a_change_leaves_the_steps_before_it_and_alters_those_after(lesson, name, tmp_path, qapp):
    parameter = about(lesson).parameter(name)
    short = {"epochs": 3} if "epochs" in about(lesson).parameters else {}
    base = experiment(lesson, **short, **{n: allowed[0] for n, allowed in parameter.when.items()})
    usual, value = Recording(base).finish(), parameter.default / 3 or 0.001
    for step in (2, 3):
        changed = Recording(changed_at_steps(base, [(step, name, value)], Recording)).finish()
        assert same(changed.measures[:step], usual.measures[:step]) and not same(changed.result(), usual.result())
        assert [say(changed.explain(i).caption) for i in range(step)] == [
            say(usual.explain(i).caption) for i in range(step)
        ]
        for index in (*range(min(step + 4, len(changed))), len(changed) - 1):
            check_step(changed, index)
    assert changed.outline()[step - 1].changed and any(
        "old" in m.key for p in changed.frame(-1).plots.values() for m in p.marks
    )
    save(tmp_path / "a.mllab", Saved(changed.experiment))
    assert same(Recording(load(tmp_path / "a.mllab").experiment).finish().result(), changed.result())


def test_a_changed_rate_is_the_one_that_the_next_step_takes():
    base = experiment(
        "gradient-descent", formula="x^2+y^2", start="4,2", rate=0.1, compare=False, optimiser="sgd", iterations=4
    )
    changed = Recording(changed_at_steps(base, [(5, "rate", 0.25)], Recording)).finish()
    assert changed.result()["last"] == pytest.approx(np.array([4, 2]) * 0.8**2 * 0.5**2)


def test_a_dragged_centre_goes_on_from_the_end():
    stuck = run("kmeans", preset=about("kmeans").presets[0].id)
    good = min(
        (run("kmeans", stuck.experiment.data, k=len(stuck.result()["centres"]), seed=s) for s in range(8)),
        key=lambda r: r.measures[-1]["sse"],
    )
    freed = Recording(
        changed_at_steps(stuck.experiment, [(len(stuck), "centres", good.result()["centres"])], Recording)
    ).finish()
    assert same(freed.measures[: len(stuck)], stuck.measures)
    assert freed.measures[-1]["sse"] == pytest.approx(good.measures[-1]["sse"]) != stuck.measures[-1]["sse"]
    for index in range(len(freed)):
        check_step(freed, index)
    with pytest.raises(InputError, match="cannot change in the middle"):
        stuck.experiment.with_changes(1, {"k": 2})


def test_outputs_become_data():
    flat = output_of(experiment("pca", IRIS, k=2), LAST)
    assert np.abs(flat.xy) == pytest.approx(np.abs(PCA(2).fit_transform(Job(experiment("pca", IRIS)).X)))
    assert (
        flat.classes == IRIS.classes
        and say(flat.name) == "Coordinates from Principal components on Iris (Fisher, 1936)"
    )
    clustered = output_of(experiment("kmeans", flat, k=3), LAST)
    assert (
        clustered.labels.tolist() == run("kmeans", flat, k=3).result()["labels"] and clustered.features == flat.features
    )
    job, left = Job(experiment("linear-regression", IRIS)), output_of(experiment("linear-regression", IRIS), LAST)
    assert left.columns[left.target].values == pytest.approx(
        job.y - LinearRegression().fit(job.X, job.y).predict(job.X)
    )
    words = output_of(experiment("cooccurrence"), LAST)
    assert run("kmeans", words, k=2).ending.name == "converged" and words.columns[0].is_id
    scaled = output_of(experiment("normalize", replace(IRIS, target=None)), LAST)
    assert len(scaled.features) == 4 and scaled.label is not None
    for lesson, step, cause in (("kmeans", 0, "no such output yet"), ("pso", LAST, "makes nothing")):
        with pytest.raises(InputError, match=cause):
            output_of(experiment(lesson), step)


def test_a_small_picture_of_many_points_is_a_sample_in_its_own_colours():
    xy = np.random.default_rng(0).normal(size=(30_000, 2)) + np.repeat([[-20, 0], [20, 0]], 15_000, axis=0)
    base = experiment("kmeans", Dataset.of_points("two", xy), k=2)
    *_, found = one_by_one(base, [Trial({}, 0, pictured=True)])
    (cloud,) = (mark for mark in found.picture.marks if isinstance(mark, Cloud))
    assert len(cloud.places.xy) == 10_000
    assert np.array_equal(cloud.colour == cloud.colour[0], cloud.places.xy[:, 0] < 0)


def test_a_map_that_has_not_begun_cannot_be_used_as_data():
    with pytest.raises(InputError, match="later step"):
        output_of(experiment("tsne", IRIS), 0)
