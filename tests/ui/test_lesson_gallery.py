"""The gallery of lessons, by mouse and by keys."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest

from mllab import catalogue
from mllab.paths import THUMBNAILS


def shown(gallery):
    return [lesson for lesson, item in gallery.items.items() if not item.isHidden()]


def press(gallery, *keys):
    for key in keys:
        QTest.keyClick(gallery.focusWidget(), key)


def test_every_lesson_has_a_thumbnail_that_qt_reads(qapp):
    assert {path.stem for path in THUMBNAILS.iterdir()} == {entry.id for entry in catalogue.ENTRIES}
    assert not any(QImage(path).isNull() for path in THUMBNAILS.iterdir())


def test_one_click_opens_it_and_another_a_lesson(user):
    lessons = user.window.lessons
    assert lessons.gallery is None and user.experiment.lesson == "kmeans"
    user.click(lessons.gallery_button)
    gallery = lessons.gallery
    tiles = gallery.tiles
    assert gallery.isVisible() and len(shown(gallery)) == len(catalogue.ENTRIES)
    tile = tiles.visualItemRect(gallery.items["gmm"])
    picture = tiles.viewport().grab(tile).toImage()
    assert len({picture.pixel(x, y) for x in range(0, tile.width(), 4) for y in range(0, tile.height() // 2, 4)}) > 100
    QTest.mouseClick(tiles.viewport(), Qt.MouseButton.LeftButton, pos=tile.center())
    assert user.experiment.lesson == "gmm" and not gallery.isVisible()
    assert lessons.tree.currentItem() is lessons.items["gmm"]


def test_it_is_searched_in_either_language_and_walked_with_the_arrows(user):
    user.press("Ctrl+Shift+K")
    gallery = user.window.lessons.gallery
    press(gallery, Qt.Key.Key_Up)  # over the family's heading
    assert gallery.tiles.currentItem() is gallery.items["likelihood"]
    press(gallery, *"zzz", Qt.Key.Key_Return)
    assert (shown(gallery), gallery.idea.text(), gallery.isVisible()) == ([], "No lesson matches.", True)
    gallery.search.setText("密度")
    assert shown(gallery) == ["dbscan", "optics", "denclue"]
    assert [family for family, heading in gallery.headings.items() if not heading.isHidden()] == ["clustering"]
    press(gallery, Qt.Key.Key_Down, Qt.Key.Key_Right, Qt.Key.Key_Return)
    assert user.experiment.lesson == "optics"
    user.window.lessons.open_gallery()
    press(gallery, Qt.Key.Key_Escape)
    assert not gallery.isVisible() and user.experiment.lesson == "optics"


def test_a_card_links_to_the_lessons_before_and_after_it(user):
    panel, course = user.window.explanation, [entry.id for entry in catalogue.ENTRIES]
    previous, following = panel.links
    user.click(panel.card.button)
    user.click(following)
    assert user.experiment.lesson == course[course.index("kmeans") + 1]
    assert previous.text() == "Previous: k-means"
    user.click(previous)
    assert user.experiment.lesson == "kmeans"
    user.window.session.open_lesson(course[0])
    assert previous.isHidden() and not following.isHidden()
