"""In the hall: the strip, the notes, slides, jumps, and a run that is not over."""

import numpy as np
import pytest
from PySide6.QtCore import QRect
from PySide6.QtGui import QColor, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QPlainTextEdit

from mllab.documents.examples import example
from mllab.documents.lecture import Lecture, open_file
from mllab.documents.saved import Saved
from mllab.plots.slide import picture_in
from mllab.text import say
from tests.helpers import experiment
from tests.ui.test_hall import pixels_of

SECRET = "the exam is on this"


def present(user):
    user.press("F5")
    user.until(user.window.presenter.isActiveWindow)
    return user.window.presenter


def press(user, *keys):
    for key in keys:
        QTest.keySequence(QApplication.focusWidget() or QApplication.activeWindow(), key)
    user.wait()


def words_on(window):
    labels = [label.text() for label in window.findChildren(QLabel) if label.isVisible()]
    return " ".join(labels + [page.toPlainText() for page in window.findChildren(QPlainTextEdit) if page.isVisible()])


def test_what_if_k_were_five(user):
    presenter = present(user)
    press(user, "K", "5", "Return")
    assert len(user.mark("centres").xy) == 5 and presenter.isVisible()
    press(user, "PgDown", "Esc")
    assert user.runner.step == 1 and presenter.isVisible() and not presenter.strip.isVisible()


def test_pins_belong_to_the_item_and_are_saved(user, tmp_path):
    user.press("Ctrl+M")
    presenter = present(user)
    press(user, "K")
    menu = presenter.strip.pin.menu()
    for title in ("Start", "Distance", "Rings defeat it"):
        menu.aboutToShow.emit()
        next(action for action in menu.actions() if action.text() == title).trigger()
    assert (list(presenter.strip.editors), list(presenter.strip.presets)) == (["k"], ["rings"])
    user.click(presenter.strip.presets["rings"])
    assert user.experiment.preset == "rings"
    user.window.files.save_lecture(tmp_path / "a.mllab")
    assert open_file(tmp_path / "a.mllab").items[0].work.pins == ("k", "preset:rings")


def test_notes_stay_off_the_classs_screen_even_after_the_presentation(user):
    user.press("Ctrl+M")
    user.window.lectures.reword(None, notes=SECRET)
    assert SECRET in words_on(user.window)
    present(user)
    assert SECRET not in words_on(user.window)
    press(user, "Esc")
    assert SECRET not in words_on(user.window)
    user.click(user.window.outline.reveal)
    assert SECRET in words_on(user.window)


def test_the_lecturers_own_screen_has_the_notes_the_next_item_and_a_clock(user, monkeypatch):
    window = user.window
    window.lectures.open_example("clustering")
    window.lectures.reword(None, notes=SECRET)
    monkeypatch.setattr(window, "screen", object)
    monkeypatch.setattr(window, "geometry", lambda: QRect(-9000, 0, 800, 600))
    desk = present(user).desk
    assert desk.isVisible() and desk.window() is window and ":" in desk.clock.text()
    assert desk.notes.text() == SECRET and say(window.lectures.items[1].title) in desk.next.text()
    assert SECRET not in words_on(window.presenter)


def test_digits_and_the_overview_jump_to_any_item(user):
    lectures = user.window.lectures
    lectures.open(Lecture("Twice", example("clustering").items + example("clustering").items))
    presenter = present(user)
    press(user, "3")
    assert lectures.index == 2
    press(user, "1", "2")
    assert lectures.index == 11
    press(user, "J")
    assert presenter.overview.tiles.count() == len(lectures.items)
    QTest.keySequence(presenter.overview.tiles, "Left")
    QTest.keySequence(presenter.overview.tiles, "Return")
    assert lectures.index == 10 and not presenter.overview.isVisible()


def test_slides_are_written_walked_and_saved(user, tmp_path):
    window, editor = user.window, user.window.slide_editor
    user.press("Ctrl+M", "Ctrl+Shift+M")
    blank = window.slide.grab().toImage()
    editor.text.setFocus()
    user.type(r"<b>Mean</b> $\frac{1}{n}$ or $\nonsense{$")
    user.until(lambda: window.slide.complete)
    assert window.slide.isVisible() and window.slide.grab().toImage() != blank and not window.explanation.isVisible()
    (red := QImage(4000, 100, QImage.Format.Format_RGB32)).fill(QColor("red"))
    red.save(str(tmp_path / "red.bmp"))
    editor.read(tmp_path / "red.bmp")
    assert (pixels_of(window.slide.grab().toImage()) == (0, 0, 255)).all(axis=2).any()
    (tmp_path / "no.png").write_text("no")
    editor.read(tmp_path / "no.png")
    assert "no.png" in editor.problem.text()
    window.files.save_lecture(tmp_path / "a.mllab")
    slide = open_file(tmp_path / "a.mllab").items[1].slide
    assert slide.text == editor.text.toPlainText() and picture_in(slide.picture).width() == 2560
    user.canvas.setFocus()
    user.press("PgUp")
    assert not window.slide.isVisible() and window.explanation.isVisible()
    user.press("End")
    user.wait()
    user.press("PgDown")
    assert window.slide.isVisible() and not present(user).card.isVisible()


def test_a_run_that_is_still_recording_says_so(user):
    presenter = present(user)
    user.window.session.restore(Saved(experiment("mlp", epochs=1000, batch=1)))
    user.until(lambda: presenter.recording.isVisible() and "left" in presenter.recording.text())
    assert presenter.position.text().endswith("…")
    user.window.session.runs.cancel()
    user.wait()
    assert not presenter.recording.isVisible()


@pytest.mark.parametrize("panes", [1, 2])
def test_changing_the_theme_while_presenting_changes_all_of_it(user, panes):
    user.press(*["Ctrl+N"] * (panes - 1))
    presenter = present(user)
    press(user, "Right", "K", "Ctrl+D")
    user.until(lambda: user.window.settled)
    for window in (presenter, user.window):
        assert (
            pixels_of(window.grab().toImage()).min(axis=2) > 240
        ).mean() < 0.001  # lighter than the dark theme's ink
    assert np.median(pixels_of(presenter.grab().toImage())) < 60
