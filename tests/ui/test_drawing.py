import gc
import weakref

import numpy as np
import pytest
from PySide6.QtCore import Qt

from mllab.data.edits import add_points
from mllab.scene.marks import Cloud
from mllab.text import say


def test_each_tool_draws_and_each_stroke_is_one_undo(user):
    user.press("Ctrl+L")
    user.wait()
    assert "no points" in user.message
    sizes = []
    for tool, stroke in {"D": [(0, 3)], "S": [(-3, 2)], "L": [(-3, 0), (3, 0)], "C": [(0, 1), (1, 2), (2, 1)]}.items():
        sizes.append(len(user.data))
        user.press(tool)
        user.drag(*stroke)
        assert len(user.data) > sizes[-1]
    assert user.data.xy[0] == pytest.approx((0, 3), abs=0.05)
    assert user.runner.ending.name == "converged" and not user.message
    drawn = user.data
    for size in reversed(sizes):
        user.press("Ctrl+Z")
        assert len(user.data) == size
    user.press(*["Ctrl+Shift+Z"] * 4)
    assert user.data is drawn


def test_erase_relabel_select_move_and_delete(user):
    user.press("Ctrl+L", "D")
    for x in (-3, -1, 1, 3):
        user.drag((x, 2))
    user.press("E")
    user.drag((-3, 3), (-3, 1))
    user.press("R", "7")
    user.drag((1, 2))
    assert [user.data.classes[c] for c in user.data.labels] == ["A", "G", "A"]
    user.press("V")
    user.drag((0, 3), (3.8, 1))
    user.drag((1, 2), (1, 0))
    assert user.data.xy == pytest.approx(np.array([[-1, 2], [1, 0], [3, 0]]), abs=0.06)
    user.press("Del")
    assert len(user.data) == 1


def test_drawing_by_keyboard(user):
    user.press("Ctrl+L", "D", "Return", "Shift+Right", "Shift+Up", "Return")
    assert len(user.data) == 2
    assert (user.data.xy[1] > user.data.xy[0]).all()


def test_the_users_points_stay_when_the_lesson_changes(user):
    user.open_lesson("som")
    assert len(user.data) == 480  # its own, since nothing has been drawn
    user.press("D")
    user.drag((0, 0))
    mine = user.data
    for lesson in ("cart", "pso", "mlp"):
        user.open_lesson(lesson)
        assert user.experiment.lesson == lesson and user.data is mine


def test_dragging_a_point_drags_the_tree_and_stays_on_the_last_step(user):
    user.open_lesson("cart")
    user.press("Ctrl+L", "D")
    user.drag((-2, 1))
    assert "nothing to tell apart" in user.message
    user.click(user.window.banner.buttons[0])
    user.drag((2, 1))
    user.press("End", "V")
    user.wait()
    user.drag((2, 1), (3, 1), (4, 1))
    assert user.runner.step == user.runner.steps - 1
    assert user.mark("cuts").start[0, 0] == pytest.approx(1, abs=0.05)


def test_handles_set_their_parameters(user):
    user.drag(user.mark("centres").xy[0], (0, 0), (0, 1))
    assert user.experiment.values["start"] == "manual"
    assert user.mark("centres").xy[0] == pytest.approx((0, 1), abs=0.06)
    user.open_lesson("agglomerative")
    user.press("End")
    user.wait()
    user.drag((5, user.mark("cut", "tree").at), (5, 5.5), panel="tree")
    assert user.experiment.values["k"] == 2


def test_painting_makes_the_landscape_the_users(user):
    user.open_lesson("pso")
    user.press("Ctrl+L", "S")
    user.wait()
    user.drag((3, 3))
    user.press("End")
    user.wait()
    assert user.experiment.values["objective"] == "painted"
    assert user.mark("best").xy[0] == pytest.approx((3, 3), abs=0.7)


def test_pan_zoom_and_fit_keep_the_axes_equal(user):
    fitted = user.canvas.stage.lens("plane")
    user.press("+")
    user.drag((0, 0), (1, 1), button=Qt.MouseButton.RightButton)
    moved = user.canvas.stage.lens("plane")
    assert moved.bounds.width == pytest.approx(0.8 * fitted.bounds.width)
    assert moved.pixel[0] == pytest.approx(moved.pixel[1])
    user.press("F")
    assert user.canvas.stage.lens("plane") == fitted


def test_the_probe_explains_and_the_tree_folds(user):
    user.open_lesson("cart")
    user.press("End", "P")
    user.wait()
    probe = user.hover(-3, 2)
    assert "Predicted: “A”" in [say(line) for line in probe.text]
    assert probe.marks["tree"]
    user.drag((0, 0), panel="tree")
    assert len(user.mark("nodes", "tree").xy) == 1


def test_generators_follow_their_settings(user):
    menu = user.window.data_menu
    menu.choices["spirals"].trigger()
    menu.generator.change("size", 50)
    menu.generator.change("groups", 5)
    assert (len(user.data), len(user.data.classes)) == (50, 5)


def test_a_new_point_shows_in_every_panel_of_the_data_before_its_run_is_back(start):
    user = start(lesson="oblique-tree")
    user.window.session.document.edit(add_points(user.data, np.zeros((1, 2)), 0))
    clouds = [m for key in ("plane", "cart") for m in user.canvas.stage.plot(key).marks if isinstance(m, Cloud)]
    assert [len(cloud.colour) for cloud in clouds] == [len(user.data)] * 2


def test_undo_holds_only_the_data_that_it_can_bring_back(user):
    document, made = user.window.session.document, []
    document.changed.connect(lambda: made.append(weakref.ref(document.experiment.data)))
    for _ in range(3):
        gesture = object()
        for x in range(5):
            document.edit(add_points(user.data, np.array([[x, 0.0]]), 0), gesture)
    assert document.history.count() == 3
    document.history.undo()
    document.edit(add_points(user.data, np.array([[9, 9.0]]), 0))
    user.wait()
    gc.collect()
    assert len({id(data) for ref in made if (data := ref()) is not None}) == 3
