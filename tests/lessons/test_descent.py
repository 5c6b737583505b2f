import numpy as np
import pytest
from hypothesis import given
from scipy.optimize import rosen_der

from mllab.lessons.optimisation.gradient_descent.algorithm import gradient
from mllab.lessons.optimisation.landscape import KNOWN
from mllab.text import say
from tests.helpers import final, points, run, seeds

LESSON = "gradient-descent"
BOWL, HESSIAN = "2x^2 + xy + y^2", np.array([[4.0, 1], [1, 2]])


def start(seed):
    return np.random.default_rng(seed).uniform(-4, 4, 2)


def last(x, **values):
    return final(LESSON, formula=BOWL, start=[x], rate=0.1, iterations=12, compare=False, **values)["last"]


@given(seeds)
def test_plain_descent_and_momentum_follow_their_closed_forms_on_a_quadratic(seed):
    x, one = start(seed), np.eye(2)
    assert last(x) == pytest.approx(np.linalg.matrix_power(one - 0.1 * HESSIAN, 12) @ x, abs=1e-8)
    # Polyak's form: x' = x - ηHx + β(x - the x before).
    step = np.block([[1.6 * one - 0.1 * HESSIAN, -0.6 * one], [one, 0 * one]])
    expected = (np.linalg.matrix_power(step, 12) @ [*x, *x])[:2]
    assert last(x, optimiser="momentum", beta=0.6) == pytest.approx(expected, abs=1e-8)


def test_adam_agrees_with_scikit_learns():
    from sklearn.neural_network._stochastic_optimizers import AdamOptimizer

    x = start(0)
    adam = AdamOptimizer([x], 0.1, beta_1=0.9)
    for _ in range(12):
        adam.update_params([x], [HESSIAN @ x])
    assert last(start(0), optimiser="adam", beta=0.9) == pytest.approx(x, abs=1e-5)


@given(seeds)
def test_the_gradient_is_rosenbrocks(seed):
    assert gradient(KNOWN["rosenbrock"].f, start(seed), 4) == pytest.approx(rosen_der(start(seed)), abs=1e-5)


@pytest.mark.parametrize(("optimiser", "bound"), [("sgd", 0.01), ("momentum", 0.018)])
def test_it_diverges_just_above_the_rate_that_theory_allows(optimiser, bound):
    below, above = (run(LESSON, optimiser=optimiser, rate=share * bound, iterations=900) for share in (0.97, 1.03))
    assert (below.ending.name, above.ending.name) == ("converged", "diverged")
    assert f"below {bound}" in say(above.explain(-1).caption)


@pytest.mark.parametrize("objective", [*KNOWN, "formula", "painted"])
def test_the_automatic_rates_go_downhill(objective):
    for moves in run(LESSON, objective=objective).lesson.moves.values():
        assert len(moves) == 101 and moves[-1].value < moves[0].value


def test_a_tiny_rate_is_not_convergence():
    assert run(LESSON, rate=1e-12).ending.name == "limit"


def test_evaluations_are_counted(monkeypatch):
    calls, sphere = [], KNOWN["sphere"].function
    monkeypatch.setitem(vars(KNOWN["sphere"]), "function", lambda X: calls.append(len(X)) or sphere(X))
    assert final(LESSON, objective="sphere", compare=False)["evaluations"] == sum(calls)


def test_dragging_the_start_keeps_the_number_of_steps():
    assert len({len(run(LESSON, start=[place])) for place in [(0, 0), (4, -4), (-9, 2)]}) == 1


def test_a_painted_well_is_found():
    well = np.random.default_rng(0).normal((-1, 1), 0.2, (40, 2))
    assert final(LESSON, points(well), optimiser="adam")["best"] == pytest.approx((-1, 1), abs=0.2)


def test_undefined_ground_gets_a_message():
    outside = run(LESSON, formula="sqrt(x) + y^2", start="-1,1")
    assert outside.ending.name == "unsuitable" and outside.frame(0).plots
    stepped = run(LESSON, formula="sqrt(x) + y^2", **outside.ending.remedies[0].values)
    assert stepped.ending.name == "diverged" and "undefined" in say(stepped.ending.message)
    assert stepped.result()["best"][0] >= 0
    assert "no minimum" in say(run(LESSON, formula="-x^2").explain(-1).caption)


@pytest.mark.parametrize("lesson", ["ga", "pso", "cmaes"])
def test_searches_find_the_minimum_of_a_partly_undefined_objective(lesson):
    assert final(lesson, formula="x - log(x) + y^2")["best"] == pytest.approx((1, 0), abs=0.1)


@pytest.mark.parametrize("lesson", ["ga", "pso", "cmaes", LESSON])
@pytest.mark.parametrize("text", ["-sqrt(0.02 - (x-4)^2 - (y-4)^2)", "log(xy)", "1/(x^2 + y^2)", "0", "exp(x^9)"])
def test_every_step_on_a_wild_objective_can_be_told(lesson, text):
    recording = run(lesson, formula=text)
    assert recording.ending.name in ("done", "converged", "limit", "diverged")
    for index in range(len(recording)):
        told = recording.explain(index)
        assert "?" not in say(told.caption) + "".join(told.filled)
    assert all(np.isfinite(plot.bounds).all() for plot in recording.frame(-1).plots.values())


def test_presets():
    moves = run(LESSON, preset="momentum").lesson.moves
    assert moves["momentum"][0].rule.rate == moves["sgd"][0].rule.rate
    assert moves["momentum"][-1].value < 1e-4 * moves["sgd"][-1].value
    trail = np.array(list(run(LESSON, preset="adam").states[-1].trail))
    assert trail[:, 0] == pytest.approx(-trail[:, 1], abs=1e-4)
    diverged = run(LESSON, preset="diverge")
    heights = np.array(list(diverged.states[-1].trail)) @ (-np.sin(np.pi / 6), np.cos(np.pi / 6))
    assert diverged.ending.name == "diverged" and heights[1:] / heights[:-1] == pytest.approx(-1.3)
    trapped, saddle = run(LESSON, preset="trapped"), run(LESSON, preset="saddle")
    assert trapped.result()["value"] > 5 and "trapped" in say(trapped.explain(-1).caption)
    assert saddle.result()["best"] == pytest.approx((0, 0), abs=1e-4) and "saddle" in say(saddle.explain(-1).caption)
    assert final(LESSON, preset="saddle", start="-4,0.05")["value"] < 1e-3
