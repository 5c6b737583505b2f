"""What goes wrong with such tools in front of a class."""

import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QCoreApplication, QPoint, QRectF, QTimer
from PySide6.QtGui import QFileOpenEvent, QImage, QPainter
from PySide6.QtTest import QTest

from mllab.app.start import Requests
from mllab.export.media import image_of
from mllab.plots import axes
from mllab.plots.axes import ticks
from mllab.plots.board import lay_out, paint_panel
from mllab.plots.style import Style
from mllab.plots.surface import Lens, Surface
from mllab.scene.frame import PLANE, Axis, Panel, Plot
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Cloud
from mllab.scene.tween import same
from tests.helpers import points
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
        QTest.mouseClick(user.canvas, LEFT, pos=QPoint(100 + 40 * x, 100))
        user.wait()
    assert user.experiment.values["k"] == len(user.mark("centres").xy) == k > 1


def test_spraying_stops_on_release(user):
    user.press("S")
    before = len(user.data)
    user.drag((0, 0))
    after = len(user.data)
    QTest.mouseMove(user.canvas, user.at(1, 1))
    user.qtbot.wait(200)
    assert before < after == len(user.data)


@pytest.mark.parametrize("ratio", [1, 1.25, 1.5, 2])
@pytest.mark.parametrize("copies", [1, 7000])  # stamped shapes, and pixels
def test_a_point_lies_over_its_tick_at_any_scaling(qapp, ratio, copies):
    style, data = Style(), points([[0.6, 0.4]] * copies, [0] * copies)
    slot = lay_out([Panel(PLANE, "", gutters=False)], QRectF(3, 5, 601, 601), style)[PLANE]
    plot = Plot([Cloud(colour=0)], Bounds(0, 1, 0, 1), Axis("x"), Axis("y"))

    def paint(painter):
        painter.fillRect(QRectF(0, 0, 611, 611), "white")
        paint_panel(painter, style, slot, plot, data)

    picture = pixels_of(image_of(paint, (610, 610), ratio))
    y, x = np.nonzero(picture[..., 0] - picture[..., 2] > 100)  # the blue of the first class
    strip = picture[round(603.5 * ratio), round(x.mean()) - 9 : round(x.mean()) + 10].sum(axis=1)
    assert strip.min() < strip.max() and abs(strip.argmin() - 9) <= 1
    assert (x.mean() + 0.5, y.mean() + 0.5) == pytest.approx(
        ratio * slot.lens(plot.bounds).to_pixels(data.xy[0]), abs=1
    )


def test_a_narrow_axis_still_has_a_scale(qapp, monkeypatch):
    written, image = [], QImage(200, 200, QImage.Format.Format_RGB32)
    monkeypatch.setattr(axes, "write", lambda painter, style, box, text, *appearance: written.append(text))
    with QPainter(image) as painter:
        surface = Surface(painter, Lens(Bounds(-0.5, 16, 0, 1), 0, 0, 190, 150), Style(), None)
        axes.paint_x_axis(surface, Axis("updates", whole=True), outside=True)
        assert written[:3] == ["updates", "0", "5"]
        written.clear()
        axes.paint_y_axis(replace(surface, lens=Lens(Bounds(0, 1, -4.5, 4.5), 0, 0, 190, 190)), Axis("y"), False)
    assert written == ["y", "−2", "0", "2"]


def test_the_mark_before_a_number_points_at_its_height_and_is_no_dash(qapp):
    image = QImage(200, 200, QImage.Format.Format_RGB32)
    image.fill("white")
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        axes.paint_y_axis(Surface(painter, Lens(Bounds(0, 1, 1, 3), 0, 0, 200, 200), Style(), None), Axis("y"), False)
    rows, columns = np.nonzero(pixels_of(image)[:, :8].max(axis=2) < 200)
    assert rows.mean() + 0.5 == pytest.approx(100, abs=0.5)
    assert np.ptp(rows) > np.ptp(columns)


@pytest.mark.parametrize("unit", [1e-12, 1.0, 1e12])
def test_one_point_lands_where_it_would_among_many(unit):
    lens = Lens(Bounds(-unit, 3 * unit, 2 * unit, 5 * unit), 10, 20, 400, 300)
    xy = unit * np.array([[0, 2], [3, 5], [1e200, -np.inf], [np.nan, 3.3]])
    np.testing.assert_allclose([lens.to_pixel(x, y) for x, y in xy], lens.to_pixels(xy))


def test_ticks_read_as_they_would_be_written():
    assert [text for _, text in ticks(0.45, 0.85, 5, Axis("x"))] == ["0.5", "0.6", "0.7", "0.8"]


@pytest.mark.parametrize("lesson", ["kmeans", "mlp", "backprop"])
def test_a_motion_ends_on_the_picture_of_its_step(start, monkeypatch, lesson):
    user = start(lesson=lesson)
    stage, pictures = user.canvas.stage, []
    first = stage.frame
    user.press("Right")
    user.until(lambda: user.window.settled and stage.frame.step == 1)
    for frame in (first, stage.frame):
        stage.show(frame, stage.data, moving=True)
    monkeypatch.setattr("mllab.plots.layers.SLOW", 0)
    for stage.motion in (0.5, 0.5, 1 - 1e-9, 1):
        assert any(map(stage.layers, stage.slots))
        pictures.append(pixels_of(user.canvas.grab().toImage()))
    stage.show(replace(stage.frame), stage.data, moving=False)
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
