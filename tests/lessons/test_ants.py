from dataclasses import replace
from itertools import pairwise, permutations

import numpy as np
import pytest
from hypothesis import given
from scipy.spatial.distance import cdist

from mllab.data.generators import Recipe
from mllab.lessons.optimisation.aco.algorithm import Rules, colony, two_opt, walk
from mllab.text import say
from tests.helpers import final, points, reference, reference_data, run, seeds
from tests.lessons.tours import optimum

SETTINGS = Rules(True, ants=5, iterations=6, alpha=1, beta=2, rho=0.3, Q=7, patience=0, two_opt=False)


def edges(tour):
    return list(pairwise([*tour, tour[0]]))


def length(xy, tour):
    return sum(np.linalg.norm(xy[i] - xy[j]) for i, j in edges(tour))


def scattered(seed, n=8):
    return np.random.default_rng(seed).random((n, 2))


@pytest.mark.parametrize("record", reference("tsp"))
@pytest.mark.slow
def test_the_defaults_come_within_three_percent_of_the_published_optimum(record):
    data = reference_data(record)
    for seed in range(2):
        found = final("aco", data, seed=seed)
        assert sorted(found["tour"]) == list(range(record["n"]))
        assert found["length"] == pytest.approx(length(data.xy, found["tour"]))
        assert found["length"] <= 1.03 * record["optimum"]


@pytest.mark.parametrize("generator", ["uniform", "densities"])
def test_the_defaults_come_within_three_percent_of_a_proved_optimum(generator):
    data = Recipe(generator, 45, 0.6).make()
    assert 1 - 1e-9 <= final("aco", data)["length"] / optimum(data.xy) <= 1.03


def test_the_proof_agrees_with_brute_force():
    xy = scattered(1, 7)
    assert optimum(xy) == pytest.approx(min(length(xy, (0, *rest)) for rest in permutations(range(1, 7))))


def test_ants_choose_with_the_chances_shown():
    recording = run("aco", points(scattered(0, 6)), iterations=15, alpha=2, beta=1.5)
    move, D = [s for s in recording.states if s.phase == "choose" and len(s.path) == 2][-1], recording.lesson.D
    weights = move.tau**2 * (D + np.eye(6)) ** -1.5 * (1 - np.eye(6))
    here = move.path[0]
    chances = weights[here] / weights[here].sum()
    assert recording.lesson.story.chances(move.tau, move.path[:1]) == pytest.approx(chances)
    tours = walk(weights, 60_000, np.random.default_rng(0))
    second = tours[tours[:, 0] == here, 1]
    assert np.bincount(second, minlength=6) / len(second) == pytest.approx(chances, abs=0.015)


@pytest.mark.parametrize("max_min", [False, True])
@given(seeds)
def test_pheromone_evaporates_and_then_gains_q_over_l(max_min, seed):
    xy = scattered(seed)
    states = [
        s
        for s in colony(cdist(xy, xy), replace(SETTINGS, max_min=max_min), np.random.default_rng(seed))
        if s.phase != "choose"
    ]
    for built, laid in zip(states[1:-1:3], states[3::3], strict=True):
        tours, expected = sorted(built.tours.tolist(), key=lambda tour: length(xy, tour)), 0.7 * built.tau
        assert all(sorted(tour) == list(range(8)) for tour in tours)
        for tour in tours[:1] if max_min else tours:
            for i, j in edges(tour):
                expected[[i, j], [j, i]] += 7 / length(xy, tour)
        if max_min:  # Stützle and Hoos's limits
            high, root = 7 / (0.3 * laid.best_length), 0.05 ** (1 / 8)
            expected = np.clip(expected, high * (1 - root) / (3 * root), high)
        assert laid.tau == pytest.approx(expected)


@given(seeds)
def test_after_two_opt_no_reversal_helps(seed):
    xy = scattered(seed)
    tour = two_opt(np.arange(8), cdist(xy, xy)).tolist()
    others = [length(xy, tour[:i] + tour[i:j][::-1] + tour[j:]) for i in range(8) for j in range(i + 2, 9)]
    assert sorted(tour) == list(range(8)) and length(xy, tour) <= min(others) + 1e-9


def test_local_search_is_off_unless_asked_for():
    assert "polish" not in {state.phase for state in run("aco", iterations=3).states}


def test_duplicate_cities_are_visited_together():
    xy = scattered(2, 9)
    recording = run("aco", points(np.vstack([xy, xy[:4], xy[:1]])), iterations=60)
    assert sorted(recording.result()["tour"]) == list(range(14))
    assert recording.result()["length"] == pytest.approx(optimum(xy))
    assert "5 cities share" in say(recording.explain(0).caption)


@pytest.mark.parametrize(("xy", "cause"), [([[0, 0], [1, 1]], "at least three"), ([[1, 1]] * 4, "one place")])
def test_too_few_cities_get_a_message(xy, cause):
    assert cause in say(run("aco", points(xy)).ending.message)


def test_the_tour_is_in_the_files_row_numbers():
    found = final("aco", points([[0, 0], [np.nan, 1], [3, 0], [3, 4]]), iterations=2)
    assert sorted(found["tour"]) == [0, 2, 3] and found["length"] == pytest.approx(12)


def test_presets():
    def distinct(recording):
        return len(set(recording.states[-1].lengths.round(6)))

    assert distinct(run("aco", preset="ant-system")) > 20
    stuck = run("aco", preset="stagnation")
    assert distinct(stuck) <= 3 and stuck.result()["length"] > 2 * stuck.lesson.story.greedy
    means = run("aco", preset="no-memory").lesson.lengths[:, 2]
    assert means[-20:].mean() == pytest.approx(means[:20].mean(), rel=0.02)
    assert final("aco", preset="two-opt")["length"] < 0.98 * final("aco", preset="two-opt", two_opt=False)["length"]
    hundred = run("aco", preset="hundred")
    assert len(hundred.result()["tour"]) == 100 and hundred.result()["length"] < 0.85 * hundred.lesson.story.greedy


def test_tours_are_not_scored_while_the_ants_still_walk():
    recording = run("aco", iterations=15)
    last = max(i for i, state in enumerate(recording.states) if state.phase == "choose")
    assert recording.states[last].round == (15,) and recording.measures[last] == recording.measures[last - 2]


def test_a_triangle_has_one_tour_and_nothing_to_untangle():
    recording = run("aco", points([[0, 0], [3, 0], [3, 4]]), iterations=1, two_opt=True)
    said = {state.phase: say(recording.explain(i).caption) for i, state in enumerate(recording.states)}
    assert "Every tour is 12 long" in said["build"] and "No swap" in said["polish"]
