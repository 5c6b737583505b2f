"""Dragging bars and points that are bound to parameters."""

import numpy as np
from hypothesis import given
from pytest import approx

from mllab.app.canvas.handles import shared_out
from tests.helpers import seeds


def test_a_dragged_probability_pushes_the_others_aside_and_stops_at_zero(start):
    user = start(lesson="divergences")
    user.press("End")
    before, x = user.experiment.values["distributions"], user.mark("Q", "bars").x[0]
    user.drag((x, 0.2), (x, 0.4), (x + 2, 0.6), panel="bars")
    assert user.experiment.values["distributions"] == (before[0], approx((0.6, 0.125, 0.05, 0.225), abs=0.011))
    user.drag((x, 0.6), (x, -0.5), panel="bars")
    assert user.mark("Q", "bars").height[0] == 0 and "∞" in user.mark("values", "sums").text
    assert user.runner.step == user.runner.steps - 1
    user.press("Ctrl+Z", "Ctrl+Z")
    assert user.experiment.values["distributions"] == before


def test_a_click_flips_a_binary_attribute_and_a_drag_sets_a_count(start):
    user = start(lesson="similarity")
    for expected in (0, 1):
        user.drag((0.5, 0.5), (0.5, 0.6), (0.5, 0.4), panel="vectors")
        assert user.experiment.values["vectors"][1][0] == expected
    user.click(user.window.controls.presets["documents"])
    user.wait()
    user.drag((0.5, 1), (0.5, 4.2), panel="vectors")
    assert [row[:2] for row in user.experiment.values["vectors"]] == [(6, 2), (4, 3)]


def test_a_point_stays_in_range_and_on_a_curve_sets_one_coordinate(start):
    user = start(lesson="bregman")
    user.drag((0.85, 0.35), (3, -2), panel="balls")
    assert user.experiment.values["points"] == ((1, 0.02), (0.3, 0.6))
    user.drag((0.3, 0.09), (0.5, 0.9), panel="graph")
    assert user.experiment.values["points"] == ((1, 0.02), (approx(0.5, abs=0.011), 0.6))


@given(seeds)
def test_shares_sum_to_one_and_only_the_dragged_one_becomes_or_stops_being_zero(seed):
    rng = np.random.default_rng(seed)
    shares, share = rng.dirichlet([0.3] * 6) * [1, 1, 0, 1, 1, 1], int(rng.integers(0, 96)) / 100
    found = shared_out(shares, 0, share, 0.01)
    assert found[0] == share and sum(found) == approx(1)
    assert [value > 0 for value in found[1:]] == [True, False, True, True, True]


def test_a_share_dragged_down_from_one_is_spread_evenly():
    assert shared_out(np.array([0, 1.0, 0]), 1, 0.5, 0.01) == [0.25, 0.5, 0.25]
    assert shared_out(np.array([0.2, 0.5, 0.3]), 1, 1.0, 0.01) == [0, 1, 0]
