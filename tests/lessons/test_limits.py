"""Large input is refused at once or fits in memory, and a long run says how far it has come."""

import sys

import pytest

from mllab import catalogue, progress
from mllab.lessonkit.about import load_about
from mllab.lessonkit.parameters import Number, Numbered, Sizes
from mllab.runs.recorder import Recording
from tests.helpers import experiment, noisy_classes

if sys.platform != "linux":
    pytest.skip("only Linux enforces a cap on memory", allow_module_level=True)

from tests.limits import Shape, Trial, attempt

WIDEST = 1999  # with the label, a table's limit


@pytest.mark.parametrize(
    ("trial", "remedy"),
    [
        (Trial("linear-regression", Shape(12, WIDEST), {"degree": 12}), "degree"),
        (Trial("gmm", Shape(500, WIDEST), {"k": 20}), "k"),
        (Trial("chameleon", Shape(100_000), {"neighbours": 100}), "neighbours"),
        (Trial("knn", Shape(200_000), {"k": 200, "holdout": 0.8}), "k"),
        (Trial("svm", Shape(1000, WIDEST, 100)), "sample"),
        (Trial("denclue", Shape(500, WIDEST)), "sample"),
        (Trial("overfitting", Shape(1500, WIDEST)), "sample"),
        (Trial("validation", Shape(1000, WIDEST), {"folds": 100}), "sample"),
        (Trial("logistic-regression", Shape(30_000, 250), {"degree": 8}), "degree"),
    ],
    ids=str,
)
def test_what_would_not_fit_is_refused_before_any_step_with_a_remedy(trial, remedy, request):
    outcome = attempt(trial, 5)
    assert outcome.ending == "unsuitable"
    assert "GB of memory" in outcome.message
    assert outcome.megabytes < 400
    (button,) = outcome.remedies
    assert list(button.values) == [remedy]
    if request.config.getoption("thorough"):
        mended = attempt(Trial(trial.lesson, trial.shape, trial.values | button.values), 5)
        assert mended.ending not in ("unsuitable", "failed", "stuck"), mended.message


def test_the_remedy_is_the_largest_value_that_fits():
    def ending(k):
        return Recording(Trial("gmm", Shape(30, 1000), {"k": k}).experiment()).finish(0).ending

    k = ending(20).remedies[0].values["k"]
    assert ending(k) is None
    assert ending(k + 1).name == "unsuitable"


def trials():
    """Wide and long data and many classes, and each number at its greatest: alone, and with such data."""
    for entry in catalogue.ENTRIES:
        about = load_about(entry)
        wide, long = Shape(min(500, about.max_rows), WIDEST), Shape(about.max_rows)
        shapes = [wide, long] if about.max_rows else []
        yield from (Trial(entry.id, shape) for shape in shapes)
        if about.max_rows > 12:
            yield Trial(entry.id, wide._replace(rows=12))
        if about.takes in ("classes", "table"):
            yield from (Trial(entry.id, shape._replace(classes=100)) for shape in shapes)
        for p in about.own_parameters:
            if isinstance(p, Number | Sizes) and not isinstance(p, Numbered):
                most = (p.largest,) * p.most_items if isinstance(p, Sizes) else p.high
                values = {name: allowed[0] for name, allowed in p.when.items()} | {p.name: most}
                counts = isinstance(most, tuple) or (isinstance(p.default, int) and most <= 1000)
                yield from (Trial(entry.id, shape, values) for shape in [None, *shapes * counts])


@pytest.mark.sweep(one_in=256)
@pytest.mark.parametrize("trial", list(trials()), ids=str)
def test_no_input_within_the_limits_exhausts_memory(trial):
    outcome = attempt(trial, 0.5)
    assert outcome.ending not in ("failed", "stuck"), outcome.message


@pytest.mark.slow
def test_many_rows_of_many_classes_are_predicted_within_the_cap():
    assert attempt(Trial("naive-bayes", Shape(1_000_000, 2, 100)), 60).ending == "done"


SLOW_AT_THEIR_LIMIT = """metrics validation overfitting knn id3 c45 cart pruning rules oblique-tree random-forest svm
logistic-regression kernel-trick linear-regression regression-tree kmeans kmedoids gmm agglomerative divisive cure
chameleon dbscan optics denclue proclus som perceptron mlp resnet nnlm word2vec"""


@pytest.mark.sweep(one_in=8)
@pytest.mark.parametrize("lesson", SLOW_AT_THEIR_LIMIT.split())
def test_progress_rises_and_is_not_complete_from_the_start(lesson):
    shares, data = [], noisy_classes(0, 40_000) if lesson == "knn" else None  # a few points are searched in one go
    recording = Recording(experiment(lesson, data, seed=81), on_progress=lambda: shares.append(recording.progress()))
    while recording.ending is None and len(set(shares)) < 20:
        recording.advance()
    assert shares == sorted(shares)
    assert any(0 < share < 1 for share in shares)


@pytest.mark.parametrize(("lesson", "values"), [("word2vec", {"epochs": 1}), ("som", {}), ("optics", {})])
def test_progress_moves_between_the_steps_that_are_kept(lesson, values):
    recording, seen = Recording(experiment(lesson, seed=82, **values)), set()
    while recording.ending is None:
        recording.advance()
        seen.add((len(recording), recording.progress()))
    assert len({share for _, share in seen}) > 1.5 * len({steps for steps, _ in seen})


def test_a_lesson_that_trains_another_counts_its_progress_as_a_part_of_its_own():
    recording = Recording(experiment("validation", classifier="mlp", settings="epochs=4", folds=4)).finish(0)
    shares = set()
    while len(recording) < 2:
        recording.advance()
        shares.add(recording.progress())
    assert len(shares - {None}) >= 4
    assert max(shares - {None}) == 1 / 4


def test_a_run_keeps_its_progress_from_the_listener_of_an_export():
    shares = []
    token = progress.listener.set(shares.append)
    Recording(experiment("agglomerative", seed=83)).finish().frame(-1)
    progress.reached(0.5)
    progress.listener.reset(token)
    assert shares == [0.5]
