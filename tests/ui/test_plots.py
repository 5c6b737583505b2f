"""The pyqtgraph scene: its items, its axes, and the room that its panels get."""

import numpy as np
import pyqtgraph as pg
import pytest
from PySide6.QtCore import QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from mllab import catalogue
from mllab.app.canvas.stage import Stage
from mllab.app.canvas.viewer import MAIN_SHARE
from mllab.documents.experiment import Experiment
from mllab.export.media import image_of, svg_of
from mllab.export.stills import Replay
from mllab.plots.board import paint_panels, unseen_board
from mllab.plots.layout import Content, lay_out
from mllab.plots.panel import Showing
from mllab.plots.style import Style, em_for
from mllab.plots.surface import Lens
from mllab.plots.ticks import reading, ticks, ticks_across, ticks_up
from mllab.scene.frame import PLANE, Axis, Key, Panel, Plot, View
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Bars, Cloud, Drag, Paths, Points, Raster, Rule
from tests.helpers import points
from tests.lessons.test_conformance import demonstrations
from tests.ui.conftest import LEFT
from tests.ui.test_hall import pixels_of

STYLE, UNIT = Style(), Bounds(0, 1, 0, 1)
# The size of a window, and of the canvas in it at the least.
SCREENS = {(1366, 768): (840, 656), (1920, 1080): (1230, 960)}


def painting(plot, data=None, camera=None):
    """What paints a plot alone, and its slot."""
    slots = lay_out([Panel(PLANE)], QRectF(3, 5, 601, 601), STYLE, Content({PLANE: plot}, {PLANE: camera}))

    def paint(painter):
        painter.fillRect(QRectF(0, 0, 611, 611), "white")
        paint_panels(painter, STYLE, slots, {PLANE: Showing(plot, data or points([[0, 0]], [0]), camera)})

    return paint, slots[PLANE]


def blue(picture):
    """The rows and columns that have the first class's colour."""
    return np.nonzero(picture[..., 0] - picture[..., 2] > 100)


@pytest.mark.parametrize("ratio", [1, 1.25, 1.5, 2])
@pytest.mark.parametrize("copies", [1, 7000])  # stamped shapes, and pixels
def test_a_point_lies_over_its_tick_at_any_scaling(qapp, ratio, copies):
    data = points([[0.6, 0.4]] * copies, [0] * copies)
    paint, slot = painting(Plot([Cloud(colour=0)], UNIT, Axis("x"), Axis("y")), data)
    picture = pixels_of(image_of(paint, (610, 610), ratio))
    y, x = blue(picture)
    below = round((slot.picture.bottom() + 2) * ratio)  # outside the data
    strip = picture[below, round(x.mean()) - 9 : round(x.mean()) + 10].sum(axis=1)
    assert strip.min() < strip.max() and abs(strip.argmin() - 9) <= 1
    assert (x.mean() + 0.5, y.mean() + 0.5) == pytest.approx(ratio * slot.lens(UNIT).to_pixels(data.xy[0]), abs=1)


@pytest.mark.parametrize(("origin", "unit"), [(0, 1), (0, 1e-12), (0, 1e12), (1e12, 1), (-1e-9, 1e-15)])
@pytest.mark.parametrize("zoom", [1, 8, 3000])
def test_stock_items_land_where_they_belong_at_any_magnitude(qapp, origin, unit, zoom):
    fitted = Bounds(origin, origin + unit * zoom, origin, origin + unit * zoom)
    camera, (a, b) = Bounds(origin, origin + unit, origin, origin + unit), origin + unit * np.array([0.25, 0.5])
    marks = [
        Paths(key="curve", lines=[np.array([[a, a], [b, b]])], colour=0, width=3),
        Bars(key="bar", x=np.array([(a + b) / 2]), height=np.array([b - a]), width=b - a, base=a, colour=0),
        Raster(key="image", values=np.ones((2, 2)), bounds=Bounds(a, b, a, b), shading="signed"),
        Points(key="handles", xy=np.array([[a, a], [b, b]]), size=3, colour=0, drag=Drag("start")),
    ]
    for mark in marks:
        paint, slot = painting(Plot([mark], fitted, Axis("x"), Axis("y")), camera=camera)
        y, x = blue(pixels_of(image_of(paint, (610, 610))))
        box = slot.picture
        expected = np.array([0.25, 0.5]) * box.width() + box.left(), box.bottom() - np.array([0.5, 0.25]) * box.height()
        np.testing.assert_allclose([(x.min(), x.max() + 1), (y.min(), y.max() + 1)], expected, atol=2.1)


def test_an_axis_prints_the_real_numbers_in_full(qapp):
    plot = Plot([Cloud()], Bounds(1e12, 1e12 + 8, 1e-12, 9e-12), Axis("far"), Axis("near"))
    svg = svg_of(painting(plot)[0], (610, 610), "").decode()
    assert [text for text in ("1000000000004", "4e−12", "far", "near") if f">{text}<" not in svg] == []


def test_titles_and_keys_stay_text(qapp):
    name = "<b>a</b> & <img src=x>"
    plot = Plot([Cloud()], UNIT, Axis(name), Axis(name), [Key(name, 0)])
    image_of(painting(plot)[0], (610, 610))
    panel = unseen_board(0).panels[PLANE]
    labels = [panel.getAxis("left").label, panel.getAxis("bottom").label, panel.keys.items[0][1].item]
    assert [label.toPlainText() for label in labels] == [name] * 3


def test_a_cut_crosses_the_whole_view(qapp):
    paint, slot = painting(Plot([Rule(key="cut", at=0.3, colour=0)], UNIT))
    y, x = blue(pixels_of(image_of(paint, (610, 610))))
    assert y.mean() + 0.5 == pytest.approx(slot.picture.bottom() - 0.3 * slot.picture.height(), abs=1)
    assert np.ptp(x) > 0.97 * slot.picture.width()


def test_a_narrow_axis_still_has_a_scale(qapp):
    assert [text for _, text in ticks_across(-0.5, 16, 190, 120, Axis(whole=True), STYLE)] == ["0", "5"]
    assert [text for _, text in ticks_up(-4.5, 4.5, 75, Axis(), STYLE)] == ["−4", "−2", "0", "2", "4"]


def test_numbers_read_as_they_would_be_written():
    assert [text for _, text in ticks(0.45, 0.85, 5, Axis("x"))] == ["0.5", "0.6", "0.7", "0.8"]
    assert [reading(value, 0.012, Axis()) for value in (3.14159, -0.004, 1e12 + 0.25)] == [
        "3.14",
        "0",
        "1000000000000.25",
    ]
    assert (reading(2, 0.01, Axis(log=True)), reading(3.21e-12, 2e-14, Axis())) == ("100", "3.21e−12")


@pytest.mark.parametrize("unit", [1e-12, 1.0, 1e12])
def test_one_point_lands_where_it_would_among_many(unit):
    lens = Lens(Bounds(-unit, 3 * unit, 2 * unit, 5 * unit), 10, 20, 400, 300)
    xy = unit * np.array([[0, 2], [3, 5], [1e200, -np.inf], [np.nan, 3.3]])
    np.testing.assert_allclose([lens.to_pixel(x, y) for x, y in xy], lens.to_pixels(xy))


def test_pyqtgraph_lays_out_and_ranges_each_panel_as_the_worker_expects(qapp):
    """One board takes lessons of other shapes in turn, as the window's does."""
    for lesson in ("kmeans", "divergences", "agglomerative", "cooccurrence", "pca", "kmeans"):
        still = Replay(Experiment.start(lesson)).record(3).still(3, QRectF(10, 10, 800, 600), STYLE)
        image_of(still.paint, (820, 620))
        for key, slot in still.panes[0].slots.items():
            panel, bounds = unseen_board(0).panels[key], still.panes[0].plots[key].bounds
            assert panel.vb.sceneBoundingRect().getRect() == pytest.approx(slot.picture.getRect())
            assert panel.sight.real(panel.vb.viewRect()) == pytest.approx(slot.lens(bounds).bounds)


def shown_items(user):
    user.canvas.grab()
    return [item for item in user.canvas.scene().items() if item.isVisible()]


def test_the_window_is_made_of_pyqtgraphs_items_and_keeps_them(user):
    kinds = {
        "kmeans": (pg.PlotItem, pg.ViewBox, pg.AxisItem, pg.LegendItem, pg.TargetItem, pg.PlotCurveItem),
        "dbscan": (pg.BarGraphItem, pg.InfiniteLine),
        "mlp": (pg.ImageItem,),
    }
    assert isinstance(user.canvas, pg.GraphicsLayoutWidget)
    for lesson, wanted in kinds.items():
        user.window.session.open_lesson(lesson)
        user.wait()
        user.press("Right")
        user.wait()
        user.press("H")
        seen = shown_items(user)
        user.press("Right", "Right")
        user.wait()
        seen += shown_items(user)
        assert [kind for kind in wanted if not any(isinstance(item, kind) for item in seen)] == []
        count = len(user.canvas.scene().items())
        for key in ("Left", "Left", "Right", "Right"):
            user.press(key)
            user.wait()
            shown_items(user)
        assert len(user.canvas.scene().items()) == count


def test_the_wheel_zooms_about_the_cursor_and_stops_at_a_limit(user):
    at, stage = QPointF(user.at(2, 1)), user.canvas.stage
    before = stage.lens(PLANE)

    def turn(notches):
        for _ in range(abs(notches)):
            by, still = QPoint(0, 120 * np.sign(notches)), Qt.ScrollPhase.NoScrollPhase
            event = QWheelEvent(at, user.canvas.mapToGlobal(at), QPoint(), by, Qt.NoButton, Qt.NoModifier, still, False)
            QApplication.sendEvent(user.canvas.viewport(), event)
        return stage.lens(PLANE)

    after, under = turn(3), np.array([at.x(), at.y()])
    assert after.bounds.width < 0.7 * before.bounds.width and after.pixel[0] == pytest.approx(after.pixel[1])
    assert after.to_units(under) == pytest.approx(before.to_units(under), abs=2 * after.pixel[0])
    assert 1e-4 < turn(80).bounds.width / before.bounds.width < 2e-4
    assert 25 < turn(-120).bounds.width / before.bounds.width < 60


def test_the_probe_shows_coordinates(user):
    user.canvas.set_tool("probe")
    user.hover(2, 1)
    x, y = (float(part.split("=")[1]) for part in user.canvas.reading[-1].split(","))
    assert (x, y) == pytest.approx((2, 1), abs=0.03) and len(user.canvas.reading) > 1


def test_a_folded_chart_opens_on_a_click_and_is_saved_so(user):
    user.press("End")
    user.wait()
    stage, viewport = user.canvas.stage, user.canvas.viewport()
    assert list(stage.slots) == [PLANE]
    QTest.mouseClick(viewport, LEFT, pos=stage.layout.tabs["cost"].box.center().toPoint())
    assert stage.slots["cost"].card.height() >= user.window.appearance.style.px(150) and not stage.layout.tabs
    saved = user.window.session.snapshot()
    QTest.mouseClick(viewport, LEFT, pos=stage.slots["cost"].button(1).center().toPoint())
    assert list(stage.layout.tabs) == ["cost"]
    user.window.session.restore(saved)
    user.wait()
    assert "cost" in user.canvas.stage.slots


@pytest.mark.parametrize("size", SCREENS)
def test_the_canvas_has_the_room_that_lessons_are_checked_in(user, size):
    user.window.setFixedSize(*size)
    user.window.fit_text()
    user.until(lambda: user.canvas.width() >= SCREENS[size][0] and user.canvas.height() >= SCREENS[size][1])


@pytest.mark.parametrize("lesson", [entry.id for entry in catalogue.ENTRIES])
def test_the_main_picture_has_its_share_and_the_rest_are_readable_or_folded(qapp, lesson):
    recording = demonstrations(lesson)[0]
    firsts = {state.phase: i for i, state in reversed(list(enumerate(recording.states)))}
    named = {phase for p in recording.experiment.about.panels if isinstance(p.leads, tuple) for phase in p.leads}
    assert named <= {state.phase for other in demonstrations(lesson) for state in other.states}
    for frame in (recording.frame(i, View(fine=False)) for i in firsts.values()):
        for (width, height), room in SCREENS.items():
            stage, style = Stage(recording.experiment), Style(em=em_for(width, height))
            stage.show(frame, stage.data, moving=False)
            stage.arrange(QRectF(0, 0, *room), style, MAIN_SHARE * width * height)
            main = [slot.card for slot in stage.slots.values() if not slot.side]
            assert sum(card.width() * card.height() for card in main) >= 0.45 * width * height
            assert len([card for card in main if card.height() > style.px(130)]) <= 2  # but for a line of text
            for key, slot in stage.slots.items():
                assert frame.plots[key].marks
                assert not slot.side or (slot.card.height() >= style.px(149) and slot.card.width() >= style.px(230))
            assert {*stage.slots, *stage.layout.tabs} == {key for key, plot in frame.plots.items() if plot.marks}
