import cma
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import rosen

from mllab.lessons.optimisation.formula import parse
from mllab.lessons.optimisation.ga.algorithm import BitGenes, cross, tournament, tournament_chances, wheel
from mllab.lessons.optimisation.landscape import KNOWN
from mllab.lessons.optimisation.working import improvement
from mllab.text import InputError, say, tex
from tests.helpers import final, points, run, seeds
from tests.lessons.calculator import check_arithmetic
from tests.lessons.test_contract import check_step

SEARCHES = ("ga", "pso", "cmaes")
PLACES = np.random.default_rng(0).uniform(0.5, 2, (5, 2))
x, y = PLACES.T


def test_objectives():
    for landscape in KNOWN.values():
        assert landscape.f(np.array(landscape.minima, float)) == pytest.approx(0, abs=1e-9)
        assert landscape.heights.min() > 0
    assert KNOWN["rosenbrock"].f(PLACES) == pytest.approx(rosen(PLACES.T))
    assert KNOWN["rastrigin"].f(PLACES) == pytest.approx([cma.ff.rastrigin(place) for place in PLACES])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x^2 + y**2", x**2 + y**2),
        ("f(x, y) = 2X² − 3xy", 2 * x**2 - 3 * x * y),
        ("-x^2", -(x**2)),
        ("2 sin(πx)cos(y)", 2 * np.sin(np.pi * x) * np.cos(y)),
        ("（ｘ＋１）(y-1)", (x + 1) * (y - 1)),
        ("1e-1x + max(x, y)/2", 0.1 * x + np.maximum(x, y) / 2),
        ("7", 7 + 0 * x),
    ],
)
def test_formulas_mean_what_people_mean(text, expected):
    assert parse(text)(PLACES) == pytest.approx(expected)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "x +",
        "(x",
        "z",
        "x2",
        "sin x",
        "sin",
        "sin(x, y)",
        "1,5*x",
        "x.real",
        "open('f')",
        "[x]",
        "x if y else 1",
        "2 3",
    ],
)
def test_what_is_not_arithmetic_is_refused(text):
    with pytest.raises(InputError):
        parse(text)
    assert run("pso", formula=text).ending.name == "unsuitable"


@given(st.text("xy0123456789.e+-*/^%(), sinmax", max_size=20))
def test_any_formula_parses_or_is_refused(text):
    try:
        with np.errstate(all="ignore"):
            assert parse(text)(PLACES).shape == (5,)
    except InputError as error:
        assert str(error)


@pytest.mark.parametrize("lesson", SEARCHES)
@pytest.mark.parametrize("text", ["9^9^9^9", "sqrt(-1)", "log(x)", "1/x", "x", "0", "exp(x^9)"])
def test_wild_formulas_end_properly(lesson, text):
    recording = run(lesson, formula=text)
    assert recording.ending.name == "unsuitable" or recording.frame(-1).explanation.caption
    assert (recording.ending.name == "unsuitable") == (text in ("9^9^9^9", "sqrt(-1)"))


@pytest.mark.parametrize("lesson", SEARCHES)
@given(seeds, st.sampled_from(list(KNOWN)))
def test_the_best_is_real_and_never_worsens(lesson, seed, objective):
    recording = run(lesson, seed=seed, objective=objective, **{"iterations" if lesson == "pso" else "generations": 6})
    result = recording.result()
    assert KNOWN[objective].f(np.array([result["best"]]))[0] == result["value"]
    assert (np.diff([m["best"] for m in recording.measures if "best" in m]) <= 0).all()


@pytest.mark.parametrize("lesson", SEARCHES)
def test_evaluations_are_counted(lesson, monkeypatch):
    calls, sphere = [], KNOWN["sphere"].function
    monkeypatch.setitem(vars(KNOWN["sphere"]), "function", lambda X: calls.append(len(X)) or sphere(X))
    assert final(lesson, objective="sphere")["evaluations"] == sum(calls)


@pytest.mark.parametrize("lesson", ["ga", "pso"])
def test_rastrigins_global_basin_is_found_on_nine_seeds_of_ten(lesson):
    assert sum(np.abs(final(lesson, seed=seed)["best"]).max() < 0.5 for seed in range(30)) >= 27


@pytest.mark.parametrize("lesson", SEARCHES)
def test_a_painted_well_is_found(lesson):
    well = np.random.default_rng(0).normal((2, -1), 0.2, (40, 2))
    assert final(lesson, points(well))["best"] == pytest.approx((2, -1), abs=0.2)


@pytest.mark.parametrize("objective", ["sphere", "valley", "rosenbrock"])
def test_cmaes_needs_about_as_many_evaluations_as_the_cma_package(objective):
    land, ours, theirs = KNOWN[objective], [], []
    for seed in range(1, 12):
        recording = run("cmaes", seed=seed, objective=objective)
        assert recording.result()["value"] <= 1e-8
        ours.append(recording.result()["evaluations"])
        options = {"seed": seed, "verbose": -9, "ftarget": 1e-8}
        search = cma.CMAEvolutionStrategy(recording.lesson.start, 0.1 * land.box.width, options)
        theirs.append(search.optimize(lambda place: land.f(np.array([place]))[0]).countevals)
    assert np.median(ours) <= 1.5 * np.median(theirs)


def test_cmaes_learns_the_valleys_shape():
    variances, axes = np.linalg.eigh(run("cmaes").states[-1].C)
    assert 5 < np.sqrt(variances[1] / variances[0]) < 20
    assert abs(axes[:, 1] @ (np.cos(np.pi / 6), np.sin(np.pi / 6))) > 0.99


def test_selection_chances_are_the_ones_shown():
    values = np.array([3.0, 1, 1, 7, np.inf])
    picks = tournament(values, 200_000, 3, np.random.default_rng(0))
    assert np.bincount(picks) / len(picks) == pytest.approx(tournament_chances(values, 3), abs=0.005)
    assert wheel(values) == pytest.approx([4 / 16, 6 / 16, 6 / 16, 0, 0])


@given(seeds)
def test_bit_crossover_keeps_every_bit_in_the_family(seed):
    rng, coding = np.random.default_rng(seed), BitGenes(np.zeros(2), np.full(2, 15.0), 4)
    parents = coding.random(6, rng)
    children, _ = cross(parents, coding, 0.8, rng)
    assert (children[::2] + children[1::2] == parents[::2] + parents[1::2]).all()
    assert coding.decode(np.array([[0.0, 1, 0, 1, 1, 1, 1, 1]])).tolist() == [[5, 15]]


def test_a_particle_moves_by_the_sum_of_its_arrows():
    _, steer, move, *_ = run("pso", speed_limit=1, objective="sphere").states
    assert pytest.approx(np.clip(steer.X + steer.steering.pulls.sum(axis=0), -5, 5)) == move.X


def test_ga_presets():
    assert final("ga", preset="bits")["value"] < 0.5
    stuck = run("ga", preset="premature").states[-1]
    assert stuck.tally.value > 0.9 and stuck.genes.std(axis=0).max() < 0.05
    noisy = run("ga", preset="noise").measures
    assert noisy[-1]["mean"] > 0.9 * noisy[0]["mean"]


def test_pso_presets():
    assert run("pso", preset="four").states[-1].X.std(axis=0).max() < 0.5
    assert final("pso", preset="herd")["value"] > 0.9
    assert final("pso", preset="restless")["mean"] > 1 > 1e-4 > final("pso", objective="sphere")["mean"]


def test_cmaes_presets():
    assert final("cmaes", preset="banana")["best"] == pytest.approx((1, 1), abs=1e-3)
    assert final("cmaes", preset="circle")["value"] > 1e-4 > final("cmaes", generations=100)["value"]
    trapped = run("cmaes", preset="trapped")
    assert trapped.ending.name == "converged" and trapped.result()["value"] > 5


def told(recording, phase):
    return recording.explain([state.phase for state in recording.states].index(phase))


@pytest.mark.parametrize(
    ("lesson", "values"),
    [
        *(("pso", {"objective": name, "iterations": 2}) for name in (*KNOWN, "painted")),
        ("pso", {"formula": "-x % 3 + max(+y, 1) ln(2 + xy^2) + atan2(x, e)", "iterations": 7, "speed_limit": 0.02}),
        ("ga", {"formula": "x - log(x) + y^2", "selection": "roulette", "population": 5, "generations": 4}),
        ("ga", {"formula": "0", "selection": "roulette", "genes": "bits", "bits": 2, "generations": 2}),
        ("cmaes", {"sigma": 1e-5, "population": 21, "generations": 3}),
        ("gradient-descent", {"optimiser": "momentum", "rate": 0.03}),
        ("aco", {"variant": "ant-system", "rho": 1, "ants": 1, "iterations": 4, "two_opt": True}),
    ],
)
def test_the_arithmetic_holds_on_other_settings(lesson, values):
    recording = run(lesson, **values)
    assert recording.ending.name in ("done", "limit", "diverged")
    for index in range(len(recording)):
        check_step(recording, index)
        check_arithmetic(recording.explain(index))


@pytest.mark.parametrize("lesson", [*SEARCHES, "gradient-descent"])
def test_the_objective_is_shown_at_the_start(lesson):
    assert "f=x^2+y^2" in run(lesson, objective="sphere").explain(0).symbols
    assert "“3x^2 + abs(y)”" in say(run(lesson, formula="3x^2 + abs(y)").explain(0).caption)


def test_the_random_draws_and_the_constants_are_shown():
    swarm = run("pso", particles=1, iterations=1)
    r1, r2 = swarm.states[1].steering.r[:, 0]
    assert rf"r_1={tex(r1)},\ r_2={tex(r2)}" in told(swarm, "steer").filled
    search = run("cmaes", generations=1)
    rates, shown = search.lesson.rates, "".join(search.explain(0).filled)
    assert all(tex(c) in shown for c in (rates.c_sigma, rates.d_sigma, rates.chi, rates.c_c, rates.c_1, rates.c_mu))


def test_what_did_not_happen_is_not_claimed():
    idle = run("ga", genes="bits", crossover=0, mutation=0, generations=1)
    assert "swaps" not in say(told(idle, "crossover").caption)
    assert "brings in" not in say(told(idle, "mutate").caption)
    assert "falls" not in say(improvement(1 + 1e-14, 1))
