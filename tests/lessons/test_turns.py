"""You be the algorithm: the turns of every lesson that can be performed."""

from itertools import combinations

import numpy as np
import pytest
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import cdist, pdist, squareform

from mllab import catalogue
from mllab.data.reading.files import read_text
from mllab.lessonkit.about import load_about
from mllab.lessonkit.parameters import Choice
from mllab.runs.drilling import performable, performed_lessons, to_perform
from mllab.runs.recorder import Recording
from mllab.runs.replies import by_choosing, by_placing, by_typing
from mllab.scene.frame import PLANE, View
from mllab.text import LANGUAGES, say
from tests.helpers import experiment, points, run
from tests.lessons.test_conformance import AWKWARD

PERFORMED = [entry.id for entry in performed_lessons()]
VIEW = View(fine=False, practice=True)


def small(lesson, seed):
    return to_perform(experiment(lesson), np.random.default_rng(seed), fresh=True)


def turns_of(made):
    recording = Recording(to_perform(made, None) if performable(made) else made).finish(80)
    assert recording.ending is None or recording.ending.name != "failed", recording.ending.details
    return [turn for i in range(len(recording)) for turn in recording.turns(i, VIEW)]


def check(turn):
    assert all(say(words, language) for language in LANGUAGES for words in (turn.prompt, turn.answer))
    assert len({mark.key for mark in turn.plots[PLANE].marks}) == len(turn.plots[PLANE].marks)
    if turn.options:
        assert all(by_choosing(turn, right).verdict == "right" for right in turn.sets)
    else:
        assert by_typing(turn, [repr(blank.by_hand) for blank in turn.blanks]).verdict == "right"
    if turn.place:
        assert by_placing(turn, turn.place.xy + np.array([0, 0.9]) * turn.place.reach[1]).verdict == "right"
        assert by_placing(turn, turn.place.xy + np.array([0, 1.1]) * turn.place.reach[1]).verdict == "wrong"


def test_the_course_is_covered():
    wanted = "id3 c45 cart regression-tree knn kmeans kmedoids agglomerative divisive dbscan optics perceptron"
    assert set(PERFORMED) >= set(wanted.split())


@pytest.mark.parametrize("lesson", PERFORMED)
def test_a_random_input_makes_a_short_run_of_turns(lesson):
    for seed in range(6):
        turns = turns_of(small(lesson, seed))
        assert 3 <= len(turns) <= 30, seed
        for turn in turns:
            check(turn)
            assert say(turn.working) and (turn.place or turn.options)
        choices = [turn for turn in turns if turn.picks == 1 and turn.options]
        assert sum(len(turn.sets) == len(turn.options) for turn in choices) <= len(choices) / 2


@pytest.mark.sweep(one_in=6)
@pytest.mark.parametrize("lesson", PERFORMED)
def test_turns_survive_every_choice_and_awkward_input(lesson):
    start = small(lesson, 1)
    choices = [p for p in start.about.parameters.values() if isinstance(p, Choice)]
    runs = [start.with_values({p.name: value}) for p in choices for value in p.options]
    runs += [start.with_values({"holdout": 0.3}), *(start.with_data(data) for data in AWKWARD.values())]
    runs += [experiment(lesson, preset=preset.id) for preset in start.about.presets]
    for made in filter(performable, runs):
        for turn in turns_of(made):
            check(turn)


@pytest.mark.parametrize("method", ["single", "complete", "average", "ward"])
def test_the_merges_to_click_are_scipys(method):
    X = np.random.default_rng(3).normal(size=(7, 2))
    members = [{str(i + 1)} for i in range(7)]
    for turn, (a, b, *_) in zip(
        turns_of(experiment("agglomerative", points(X), linkage=method)), linkage(X, method), strict=True
    ):
        members.append(members[int(a)] | members[int(b)])
        assert {name for i in turn.sets[0] for name in turn.options[i].text.split("+")} == members[-1]


def test_every_tied_pair_is_right_and_no_other():
    square = [[0, 0], [0, 1], [1, 0], [1, 1]]
    turn = turns_of(experiment("agglomerative", points(square), k=1))[0]
    for a, b in combinations(range(4), 2):
        reply = by_choosing(turn, frozenset((a, b)))
        assert (reply.verdict == "right") == (a + b != 3)
        assert bool(reply.remark) == (a + b != 3 and {a, b} != turn.sets[0])


def test_a_point_midway_between_centres_may_join_either():
    made = experiment("kmeans", points([[0, 0], [2, 0], [4, 0], [5, 1]]), k=2, centres=[[0, 0], [4, 0]])
    turn = turns_of(made)[0]
    assert [turn.accepts(frozenset(rows)) for rows in ([0], [0, 1], [0, 2], [1])] == [True, True, False, False]


def test_core_points_and_neighbours_are_those_of_the_definition():
    made = small("dbscan", 2)
    inside = cdist(made.data.xy, made.data.xy) <= 1.5
    assert turns_of(made)[0].sets[0] == set(np.flatnonzero(inside.sum(axis=1) >= 3))
    made = small("knn", 2)
    d = cdist(made.values["query"], made.data.xy)[0]
    clicked = [ord(turn.options[min(turn.sets[0])].text) - ord("P") for turn in turns_of(made)[:3]]
    assert d[clicked] == pytest.approx(np.sort(d)[:3])


@pytest.mark.parametrize("n", [6, 25])
@pytest.mark.parametrize("lesson", [e.id for e in catalogue.ENTRIES if load_about(e).takes_distances])
def test_practice_asks_on_a_distance_matrix(lesson, n):
    D, names = squareform(pdist(np.random.default_rng(0).uniform(0, 50, (n, 2)))).round(1), [f"p{i}" for i in range(n)]
    text = "\n".join(
        [",".join(["", *names]), *(",".join([a, *map(str, row)]) for a, row in zip(names, D, strict=True))]
    )
    data = read_text("test", text).data
    recording = run(lesson, data, **({"min_points": 3} if lesson in ("dbscan", "optics") else {}))
    assert data.kind == "distances" and any(recording.ask(i, VIEW) for i in range(len(recording)))
