"""Grid worlds, against a linear programme."""

import numpy as np
import pytest
from hypothesis import given, settings
from pytest import approx
from scipy.optimize import linprog

from mllab.text import InputError, say
from tests.helpers import experiment, final, run, seeds

WAYS = {"up": (-1, 0), "right": (0, 1), "down": (1, 0), "left": (0, -1)}


def by_programme(grid, discount, slip, reward):
    """The least values that no move can beat, and each move's value."""
    cells = [cell for cell, tile in np.ndenumerate(grid) if tile != "#"]
    rows = {}
    for r, c in (cell for cell in cells if grid[cell] == "."):
        for name, (dr, dc) in WAYS.items():
            row = rows[(r, c), name] = np.zeros(len(cells))
            for to, p in (((r + dr, c + dc), 1 - slip), ((r + dc, c + dr), slip / 2), ((r - dc, c - dr), slip / 2)):
                row[cells.index(to if to in cells else (r, c))] += discount * p
    A = [row - np.eye(len(cells))[cells.index(cell)] for (cell, _), row in rows.items()]
    bounds = [(None, None) if grid[cell] == "." else (float(grid[cell]),) * 2 for cell in cells]
    U = linprog(np.ones(len(cells)), A, np.full(len(A), -reward), bounds=bounds).x
    return dict(zip(cells, U, strict=True)), {key: reward + row @ U for key, row in rows.items()}


def random_grid(rng):
    return rng.permutation(["."] * 8 + ["#", "#", str(rng.integers(1, 5)), "-2"]).reshape(3, 4)


@pytest.mark.parametrize("method", ["value", "policy"])
@given(seeds)
@settings(max_examples=10)
def test_planning_equals_the_linear_programme(method, seed):
    rng = np.random.default_rng(seed)
    grid, (discount, slip, reward) = random_grid(rng), rng.uniform((0.3, 0, -0.5), (0.95, 0.6, 0.1))
    found = final("value-iteration", grid=grid, discount=discount, slip=slip, step_reward=reward, method=method)
    U, Q = by_programme(grid, discount, slip, reward)
    for (r, c), tile in np.ndenumerate(grid):
        value, move = found["values"][r][c], found["policy"][r][c]
        assert (value, move) == (None, None) if tile == "#" else value == approx(U[r, c], abs=1e-5)
        assert tile != "." or Q[(r, c), move] == approx(U[r, c], abs=1e-5)


@pytest.mark.parametrize("seed", range(3))
def test_q_learning_finds_every_move_s_value_on_a_firm_floor(seed):
    grid = np.array([list("..#."), list("...."), [".", "-1", ".", "3"]])[:: 1 - 2 * (seed % 2)]
    found, (_, Q) = final("q-learning", grid=grid, exploration=1, seed=seed), by_programme(grid, 0.9, 0, -0.04)
    assert {((r, c), way): found["q"][r][c][list(WAYS).index(way)] for (r, c), way in Q} == approx(Q, abs=1e-3)


@pytest.mark.slow
def test_q_learning_reaches_value_iteration_s_policy_on_a_slippery_floor():
    world = {"grid": ".,.,2;.,#,-3;.,.,.", "slip": 0.3, "discount": 0.9}
    learnt, solved = final("q-learning", **world), final("value-iteration", **world)
    assert learnt["policy"] == solved["policy"] and learnt["optimal"] == 1
    assert np.array(learnt["values"], float) == approx(np.array(solved["values"], float), abs=0.1, nan_ok=True)


def test_value_iteration_presets():
    usual, by_policy = final("value-iteration"), final("value-iteration", preset="policy")
    assert by_policy["policy"] == usual["policy"] and by_policy["iteration"] <= 5 < usual["iteration"]
    costly = final("value-iteration", preset="costly")["policy"]
    assert (costly[1][3], costly[2][4]) == ("right", "up")
    book = final("value-iteration", preset="book")
    assert book["policy"][2] == ["up", "left", "left", "left"] and book["values"][2][0] == approx(0.705, abs=1e-3)


def test_q_learning_presets():
    def route(policy):
        cells = [(3, 0)]
        while (move := policy[cells[-1][0]][cells[-1][1]]) != "exit" and len(cells) < 50:
            cells.append(tuple(np.add(cells[-1], WAYS[move])))
        assert cells[-1] == (3, 11)
        return len(cells) - 1

    cliff = final("q-learning", preset="book")
    assert route(cliff["policy"]) == 13 < route(cliff["sarsa"]["policy"]) and cliff["sarsa_reward"] > cliff["reward"]
    assert max(run("q-learning", preset="greedy").states[-1].returns) == 1
    assert final("q-learning", preset="greedy", exploration=0.8)["policy"][0][1] != "left"
    assert final("q-learning", preset="slippery")["optimal"] >= 7 / 9


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"grid": ".,.;.,#"}, "no exit"),
        ({"grid": "S,S,1"}, "row 1, column 2 is another"),
        ({"grid": "1,.,#,.", "discount": 1}, "from row 1, column 4"),
        ({"step_reward": 0.1, "discount": 1}, "without limit"),
    ],
)
def test_a_mistake_is_named_and_its_remedy_works(values, cause):
    ending = run("value-iteration", **values).ending
    assert ending.name == "unsuitable" and cause in say(ending.message)
    assert run("value-iteration", **values | dict(ending.remedies[0].values)).ending.name == "converged"


@pytest.mark.parametrize("text", ["s,.,+1;.,#,-1;", "S . 1\r\n\r\n. # −1\n", "S;;1\n;#;-1", "Ｓ，。，1；.，#，-1"])
def test_a_grid_may_be_typed_in_many_ways(text):
    assert experiment("q-learning", grid=text).values["grid"] == (("S", ".", 1), (".", "#", -1))


def test_a_ragged_grid_is_refused():
    with pytest.raises(InputError, match="equal length"):
        experiment("q-learning", grid=".,1;.")


def test_a_painted_world_follows_to_the_other_lesson():
    values = experiment("value-iteration", grid=".,#,5", discount=0.5).with_lesson("q-learning").values
    assert (values["grid"], values["discount"]) == (((".", "#", 5),), 0.5)
