"""The picture has the room, and nothing round it is cut off."""

import pytest
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QAbstractButton, QLabel, QScrollArea, QToolButton, QWidget

from mllab import catalogue
from mllab.app.panels.widgets import MoreBelow
from mllab.plots import text
from mllab.plots.sheet import Sheet
from mllab.plots.style import Style
from mllab.scene.frame import Row, Table

SIZES = {(1366, 768): 0.53, (1920, 1080): 0.57}
each_size = pytest.mark.parametrize("size", SIZES, ids=str)
each_language = pytest.mark.parametrize("language", ["en", "zh"])


def arrange(user, size, language="en"):
    window = user.window
    window.preferences.speak(language)
    window.setFixedSize(*size)
    window.fit_text()
    window.columns.share_out(size[0])
    before = None
    while before != (before := [widget.geometry() for widget in window.findChildren(QWidget)]):
        user.qtbot.wait(50)  # one change of layout sets off the next
        user.wait()
    return window


def clipped(window):
    """Widgets that stick out of their parents, or have less room than their words need."""
    found = []
    for widget in window.findChildren(QWidget):
        if not widget.isVisible() or widget.window() is not window or window.panes.isAncestorOf(widget):
            continue
        parent, needs = widget.parentWidget(), widget.sizeHint()
        room = parent.rect()
        if isinstance(parent.parentWidget(), QScrollArea) and parent is parent.parentWidget().viewport():
            room.setTop(widget.y())
            room.setHeight(widget.height())
        if isinstance(widget, QLabel) and widget.wordWrap():
            short = widget.heightForWidth(widget.width()) > widget.height() + 1
        elif isinstance(widget, QLabel | QAbstractButton) and widget.text() and not widget.hasHeightForWidth():
            short = needs.width() > widget.width() + 1
        else:
            short = False
        if short or not (widget.size().isEmpty() or room.contains(widget.geometry())):
            found.append((type(widget).__name__, widget.property("text"), widget.geometry(), needs))
    for area in window.findChildren(QScrollArea):
        if area.isVisible() and area.verticalScrollBar().maximum() > area.verticalScrollBar().value():
            assert area.findChild(MoreBelow).isVisible() and area.verticalScrollBar().isVisible()
    return found


@pytest.fixture
def shortened(monkeypatch):
    """Collects the text that is painted with an ellipsis."""
    found, squeezed = [], text._squeezed

    def watch(style, words, *rest):
        line = squeezed(style, words, *rest)
        found.extend([words] * (line.text.text() != words))
        return line

    monkeypatch.setattr(text, "_squeezed", watch)
    return found


@each_size
@each_language
def test_the_picture_has_the_room_and_nothing_is_clipped(user, size, language):
    window = arrange(user, size, language)
    tree, outline = window.lessons.tree, window.outline.list
    assert tree.viewport().height() // tree.sizeHintForRow(0) >= 13
    assert tree.sizeHintForColumn(0) <= tree.viewport().width()
    worded = [
        b for b in window.toolbar.buttons.values() if b.toolButtonStyle() != Qt.ToolButtonStyle.ToolButtonIconOnly
    ]
    assert len(worded) == 12 and not any(button.icon().isNull() for button in window.toolbar.buttons.values())
    for lecture in (None, "classification"):
        if lecture:
            window.lectures.open_example(lecture)
            user.wait()
            user.qtbot.wait(50)
            assert outline.visualItemRect(outline.item(5)).bottom() <= outline.viewport().height()
            assert outline.horizontalScrollBar().maximum() == 0
        assert window.panes.width() * window.panes.height() >= SIZES[size] * size[0] * size[1]
        assert not window.toolbar.findChild(QToolButton, "qt_toolbar_ext_button").isVisible()
        assert not clipped(window)


@pytest.mark.sweep(one_in=12)
@pytest.mark.parametrize("lesson", [entry.id for entry in catalogue.ENTRIES])
def test_no_lesson_is_clipped(start, lesson, shortened):
    user = start(lesson=lesson)
    user.press("End")
    for size, language in zip([*SIZES] * 2, ("en", "zh", "zh", "en"), strict=True):
        window = arrange(user, size, language)
        shortened.clear()
        window.explanation.sheet.grab()
        assert not shortened
        assert not clipped(window)
        assert window.panes.width() * window.panes.height() >= SIZES[size] * size[0] * size[1]


def test_with_large_text_the_toolbar_keeps_every_button(user):
    window = arrange(user, (1366, 768))
    user.press("Ctrl+=", "Ctrl+=", "Ctrl+=")
    user.until(lambda: all(button.isVisible() for button in window.toolbar.buttons.values()))
    user.until(lambda: window.toolbar.buttons["table"].toolButtonStyle() == Qt.ToolButtonStyle.ToolButtonIconOnly)
    assert window.timeline.slider.width() > 60
    assert window.lessons.tree.sizeHintForColumn(0) <= window.lessons.tree.viewport().width()
    user.press("Ctrl+-", "Ctrl+-", "Ctrl+-")
    user.until(lambda: window.toolbar.buttons["table"].toolButtonStyle() != Qt.ToolButtonStyle.ToolButtonIconOnly)


def test_long_names_in_a_table_are_wrapped_and_not_shortened(qapp, shortened):
    names = ("Mean radius of the nucleus, in micrometres", "细胞核的平均半径（以微米计）的标准误差与最大值")
    table = Table(
        f"The tests at {names[0]} ≤ 14.5", ["Attribute", "Gain", "Ratio"], [Row([n, 0.25, 0.5]) for n in names]
    )
    block, image = Sheet(Style(em=14), 280).table(table, wrap=True), QImage(280, 400, QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        block.paint(painter, QRectF(0, 0, 280, block.height))
    assert not shortened and block.height > Sheet(Style(em=14), 280).table(table).height
