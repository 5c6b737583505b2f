import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from mllab.data import textbooks
from mllab.lessonkit.book_search import book_examples


@pytest.mark.parametrize(
    "query", ["Zhou", "周志华", "西瓜书", "《机器学习》", "zhou id3", "watermelon gain", "textbook"]
)
def test_an_example_is_found_by_its_book_in_either_language(query):
    assert ("id3", "zhou") in [(entry.id, preset.id) for entry, preset in book_examples(query)]


def test_a_search_finds_no_other_book():
    assert not book_examples("") and not book_examples("tree") and not book_examples("zhou lstm")
    assert all(preset.book is textbooks.HAN for _, preset in book_examples("Han"))


def test_the_search_box_opens_the_example(user):
    lessons = user.window.lessons
    lessons.search.setText("西瓜书 id3")
    assert lessons.nothing.isHidden()
    QTest.keyClick(lessons.search, Qt.Key.Key_Return)
    assert (user.experiment.lesson, user.experiment.preset) == ("id3", "zhou") and lessons.examples.isHidden()


def test_the_gallery_opens_the_example(user):
    user.window.lessons.open_gallery()
    gallery = user.window.lessons.gallery
    for query in ("zhou", "zhou id3"):
        gallery.search.setText(query)
    assert len(gallery.examples) == 2
    QTest.keyClick(gallery.search, Qt.Key.Key_Return)
    assert (user.experiment.lesson, user.experiment.preset) == ("id3", "zhou")


def test_a_lesson_s_examples_share_one_button(user):
    controls = user.window.controls
    user.window.lessons._session.open_lesson("id3")
    assert "zhou" not in controls.presets and not controls.books.isChecked()
    user.click(controls.books)
    controls.books.examples.actions()[0].trigger()
    controls.books.examples.close()
    assert user.experiment.preset == "zhou" and controls.books.isChecked()
    user.window.lessons._session.open_lesson("lstm")
    assert controls.books.isHidden()
