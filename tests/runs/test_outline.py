from hypothesis import given
from hypothesis import strategies as st

from mllab.runs.outline import MOST_OPENED, Stop, joint_outline, lined_up, round_starts, stretch_before


def outline(*rounds):
    return [Stop("step" if number else "other", "", (number,) if number else (), i) for i, number in enumerate(rounds)]


def test_runs_wait_for_each_other_in_every_round():
    two_a_round, thinned = outline(0, 1, 1, 2, 2, 3, 3, 0), outline(0, 0, 1, 3, 5, 0)
    moments = lined_up([two_a_round, thinned])
    assert moments == [(0, 0), (0, 1), (1, 2), (2, 2), (3, 2), (4, 2), (5, 3), (6, 3), (7, 3), (7, 4), (7, 5)]
    assert round_starts(joint_outline([two_a_round, thinned], moments)) == [0, 2, 4, 6, 8, 9, 10]


@given(st.lists(st.lists(st.integers(0, 4), max_size=12), min_size=2, max_size=4))
def test_lining_up_shows_every_step_of_every_run_in_order(runs):
    outlines = [outline(*rounds) for rounds in runs]
    moments = lined_up(outlines)
    assert len(joint_outline(outlines, moments)) == len(moments)
    for i, rounds in enumerate(runs):
        steps = [moment[i] for moment in moments]
        assert steps == sorted(steps) and (not rounds or set(steps) == set(range(len(rounds))))


@given(st.integers(1, 10**7))
def test_a_stretch_opens_evenly_and_never_with_too_many_steps(skipped):
    opened = range(*stretch_before([Stop("", "", (), 4), Stop("", "", (), 5 + skipped)], 1))
    assert (opened.start, opened.stop) == (5, 5 + skipped)
    assert len(opened) == skipped if skipped <= MOST_OPENED else MOST_OPENED / 2 <= len(opened) <= MOST_OPENED
