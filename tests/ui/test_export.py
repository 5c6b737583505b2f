import os
import signal

from pptx import Presentation
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QAbstractButton, QApplication, QFileDialog, QLabel

from mllab import disk
from mllab.app.files.export_dialog import FORMATS
from mllab.documents.lecture import Item, Lecture
from mllab.export.request import USUAL_STEPS, Request
from mllab.runs.recorder import Recording
from mllab.text import say

MARKED = "&amp;.png" if os.name == "nt" else "<b>.png"  # Windows allows no < in a name


def test_the_dialog_exports_what_was_chosen(user, tmp_path):
    user.press("Right")
    user.wait()
    user.press("Ctrl+E")
    dialog = user.window.exports.dialog
    dialog.theme.setCurrentIndex(1)
    dialog.wide.setValue(700)
    assert not dialog.speed.isVisible() and dialog.summary.text() == "Step 2"
    user.click(dialog.export_button)
    asking = user.window.findChild(QFileDialog)
    assert asking.selectedFiles()[0].endswith("kmeans-2.png")
    asking.fileSelected.emit(str(tmp_path / MARKED))
    asking.close()
    user.wait()
    image = QImage(str(tmp_path / MARKED))
    assert image.size().toTuple() == (700, 900) and image.pixelColor(1, 1).lightness() < 50
    assert MARKED in user.message

    user.window.exports.ask()
    user.click(user.window.exports.dialog.copy_button)  # with the same choices
    user.wait()
    assert QApplication.clipboard().image() == image


def test_the_picture_is_copied_at_once(user):
    user.press("Ctrl+N")
    user.wait()
    user.press("Ctrl+Shift+C")
    assert QApplication.clipboard().image().size() == 2 * user.window.panes.size()
    QApplication.clipboard().clear()


def test_a_cancelled_or_killed_export_changes_nothing(user, tmp_path):
    (folder := tmp_path / "out").mkdir()
    (film := folder / "a.mp4").write_text("old")
    exports = user.window.exports
    for stop in (lambda: user.click(exports.strip.cancel), lambda: os.kill(exports.task.child.pid, signal.SIGTERM)):
        exports.export(Request("film", user.window.session.snapshot(), (640, 360), speed=0.25), film)
        user.until(lambda: exports.strip.bar.maximum() and exports.strip.bar.value() > 15)
        (folder / f"{disk._draft_prefix(film)}0.part").touch()  # as if it ended while putting the file in place
        stop()
        user.wait()
        assert list(folder.iterdir()) == [film] and film.read_text() == "old" and not exports.strip.isVisible()
    assert "export stopped" in user.message


def test_exports_queue_and_each_can_be_cancelled(user, tmp_path):
    (folder := tmp_path / "out").mkdir()
    exports, work = user.window.exports, user.window.session.snapshot()
    exports.export(Request("film", work, speed=0.25), folder / "film.mp4")
    for name in ("gone/lost.png", "unwanted.png", "wanted.png"):
        exports.export(Request("picture", work, (400, 300)), folder / name)

    def listed():
        return [label.text() for label in exports.queue.list.findChildren(QLabel) if label.isVisible()]

    assert "film.mp4" in exports.strip.text.text() and not user.message
    assert listed() == [f"Waiting: “{name}.png”" for name in ("lost", "unwanted", "wanted")]
    user.click(exports.queue.list.findChildren(QAbstractButton)[1])
    assert listed() == [f"Waiting: “{name}.png”" for name in ("lost", "wanted")]
    user.click(exports.strip.cancel)
    user.wait()
    assert [path.name for path in folder.iterdir()] == ["wanted.png"]
    assert "no such file or folder" in user.message and "Exported “wanted.png”" in user.message
    assert exports.queue.list is None and not exports.strip.isVisible()


def test_closing_finishes_the_tables_that_wait(user, tmp_path):
    (folder := tmp_path / "out").mkdir()
    exports, work = user.window.exports, user.window.session.snapshot()
    for name in "ab":
        exports.export(Request("film", work), folder / f"{name}.mp4")
    exports.export_table("steps", folder / "steps.csv")
    exports.close()
    assert [path.name for path in folder.iterdir()] == ["steps.csv"]


def test_the_dialog_starts_from_the_usual_pace_and_length(user):
    user.press("Ctrl+E")
    dialog, formats = user.window.exports.dialog, list(FORMATS)
    dialog.format.setCurrentIndex(formats.index(("film", ".mp4")))
    assert dialog.request().speed is None and "about" in dialog.summary.text()
    for suffix, usual in USUAL_STEPS.items():
        dialog.format.setCurrentIndex(formats.index(("handout", suffix)))
        assert dialog.most.value() == usual
    dialog.most.setValue(7)
    dialog.format.setCurrentIndex(formats.index(("handout", ".html")))
    assert dialog.request().most == 7
    dialog.reject()


def test_the_file_menu_exports_the_lecture_as_it_stands(user, tmp_path):
    window = user.window
    window.commands.actions["export-lecture"].trigger()
    assert "no lecture" in user.message
    torn = Item("Torn", "", problem="It is damaged.", raw=b"{}")
    window.lectures.open(Lecture("Week", (Item("First", "Say this", window.session.snapshot(), steps="2"), torn)))
    user.wait()
    user.enter("k", "2")
    window.commands.actions["export-lecture"].trigger()
    dialog = window.exports.lecture_dialog
    assert not dialog.notes.isChecked() and "speaker notes" in dialog.summary.text()
    user.click(dialog.export_button)
    asking = window.findChild(QFileDialog)
    assert asking.selectedFiles()[0].endswith("lecture.pptx")
    asking.fileSelected.emit(str(tmp_path / "week.pptx"))
    asking.close()
    user.wait()
    (slide,) = Presentation(tmp_path / "week.pptx").slides
    assert (slide.shapes.title.text, slide.notes_slide.notes_text_frame.text) == ("First", "Say this")
    caption = say(Recording(user.experiment).finish().explain(1).caption)
    assert user.experiment.values["k"] == 2 and caption in [s.text for s in slide.shapes if s.has_text_frame]
    assert "Exported “week.pptx”" in user.message and "“Torn”, is left out. It is damaged." in user.message
