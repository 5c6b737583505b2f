"""What goes wrong with such tools in front of a class."""

import os
import subprocess
import sys

import numpy as np
import pytest
from PySide6.QtCore import QCoreApplication, QPoint, QTimer
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtTest import QTest

from mllab.app.start import Requests
from mllab.scene.tween import same
from tests.ui.conftest import LEFT


def pixels_of(image):
    return np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), image.width(), 4)[..., :3].astype(int)


def test_ten_plays_and_pauses_leave_the_speed_alone(user):
    def pace():
        return [timer.interval() for timer in user.window.session.player.findChildren(QTimer) if timer.isActive()]

    user.enter("k", "9")
    user.press("Space")
    first = pace()
    user.press(*["Space"] * 20)
    assert pace() == first == [1200]


@pytest.mark.slow
def test_a_random_run_replays_exactly_after_another_lesson_and_a_restart(start):
    def last_frame(user):
        user.press("End")
        user.wait()
        return user.runner.frame.explanation

    user = start(lesson="pso")
    first = last_frame(user)
    user.open_lesson("ga")
    user.open_lesson("pso")
    assert same(first, last_frame(user))
    assert same(first, last_frame(start(lesson="pso")))


def test_one_point_does_not_leave_k_at_one_and_clear_reaches_beyond_the_view(user):
    k = user.experiment.values["k"]
    user.press("+", "+", "+", "+", "+", "Ctrl+L", "D")
    assert len(user.data) == 0
    for x in range(k):
        QTest.mouseClick(user.canvas.viewport(), LEFT, pos=QPoint(100 + 40 * x, 100))
        user.wait()
    assert user.experiment.values["k"] == len(user.mark("centres").xy) == k > 1


def test_spraying_stops_on_release(user):
    user.press("S")
    before = len(user.data)
    user.drag((0, 0))
    after = len(user.data)
    QTest.mouseMove(user.canvas.viewport(), user.at(1, 1))
    user.qtbot.wait(200)
    assert before < after == len(user.data)


@pytest.mark.parametrize("lesson", ["kmeans", "mlp", "backprop"])
def test_a_motion_ends_on_the_picture_of_its_step(start, monkeypatch, lesson):
    user = start(lesson=lesson)
    stage, pictures = user.canvas.stage, []
    first = stage.frame
    user.press("Right")
    user.until(lambda: user.window.settled and stage.frame.step == 1)
    for frame in (first, stage.frame):
        stage.show(frame, stage.data, moving=True)
    monkeypatch.setattr("mllab.plots.layers.MANY", 0)
    for stage.motion in (0.5, 0.5, 1 - 1e-9):
        assert any(map(stage.layers, stage.slots))
        pictures.append(pixels_of(user.canvas.grab().toImage()))
    stage.motion = 1
    assert not any(map(stage.layers, stage.slots))
    plain = pixels_of(user.canvas.grab().toImage())
    assert all((np.abs(picture - plain) > 40).mean() < 0.0005 for picture in pictures[2:])


def test_a_file_that_the_system_hands_over_is_opened(user, tmp_path):
    (path := tmp_path / "a.csv").write_text("x,y\n1,2\n3,4\n5,7\n")
    Requests(user.window).eventFilter(user.window, QFileOpenEvent(str(path)))
    user.wait()
    assert len(user.data) == 3


def test_without_a_chinese_font_the_window_stays_english_and_names_one(user, monkeypatch):
    monkeypatch.setattr("mllab.app.preferences.has_chinese", lambda: False)
    user.press("Ctrl+Shift+L")
    assert user.window.appearance.style.language == "en" and "Noto Sans CJK" in user.message


@pytest.mark.skipif(sys.platform != "linux", reason="it hides the fonts through fontconfig")
def test_without_a_chinese_font_export_names_one(tmp_path):
    (fonts := tmp_path / "fonts.conf").write_text(f"<fontconfig><cachedir>{tmp_path}</cachedir></fontconfig>")
    command = [sys.executable, "-m", "mllab", "export", "kmeans", "--lang", "zh", "--out", tmp_path / "a.png"]
    done = subprocess.run(command, env=os.environ | {"FONTCONFIG_FILE": str(fonts)}, capture_output=True, text=True)
    assert done.returncode == 2 and "Noto Sans CJK" in done.stderr


def test_qts_own_dialogs_follow_the_language(user):
    for expected in ("取消", "Cancel"):
        user.press("Ctrl+Shift+L")
        assert QCoreApplication.translate("QPlatformTheme", "Cancel") == expected
