"""Typed starts, number lines and TSPLIB files in the window."""

import pytest

from tests.helpers import points


def test_centres_are_typed_and_dragged_on_a_number_line(start):
    user = start(lesson="kmeans")
    user.window.session.document.load(points([[v] for v in (0, 1, 2, 10, 11, 20)]))
    user.window.session.document.set_values({"k": 2, "start": "manual"})
    user.wait()
    user.enter("centres", "1;11")
    user.wait()
    assert user.experiment.values["centres"] == ((1,), (11,))
    user.drag(tuple(user.mark("centres").xy[1]), (14, 0.5), (16, 1))
    user.wait()
    assert user.experiment.values["centres"] == ((1,), (pytest.approx(16, abs=0.2),))


def test_a_tsplib_file_is_toured_by_its_own_weights(start, tmp_path):
    path = tmp_path / "five.tsp"
    cities = "".join(f"{i} {100 * i} {70 * (i * i % 5)}\n" for i in range(1, 6))
    path.write_text(f"TYPE: TSP\nDIMENSION: 5\nEDGE_WEIGHT_TYPE: CEIL_2D\nNODE_COORD_SECTION\n{cities}")
    user = start(path, "aco")
    user.until(lambda: len(user.data) == 5)
    assert user.experiment.values["metric"] == "file"
    for lesson in ("kmeans", "aco"):
        user.window.session.open_lesson(lesson)
    assert user.experiment.values["metric"] == "file"
