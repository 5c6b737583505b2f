import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QMenu, QMessageBox

from mllab.documents.saved import load
from tests.lessons.test_faces import folder_of_faces


@pytest.fixture
def csv(tmp_path):
    def write(text="a,b,c,kind\n1,2,7,u\n3,4,8,v\n5,1,9,u\n2,2,6,v\n9,3,5,v\n", name="data.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


def choose(user, combo, text):
    combo.setCurrentIndex(combo.findText(text))
    combo.activated.emit(combo.currentIndex())


def answer_dialog(user, path):
    dialog = next(d for d in user.window.findChildren(QFileDialog) if d.isVisible())
    dialog.focusWidget().setText(str(path))
    dialog.accept()
    user.focus(user.canvas)
    user.wait()


def test_a_clear_file_just_opens_when_dropped(user, csv):
    mime, drag = QMimeData(), (Qt.DropAction.CopyAction, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier)
    mime.setUrls([QUrl.fromLocalFile(str(csv()))])
    QApplication.sendEvent(user.window, QDragEnterEvent(QPoint(), drag[0], mime, *drag[1:]))
    QApplication.sendEvent(user.window, QDropEvent(QPointF(), drag[0], mime, *drag[1:]))
    assert len(user.data) == 5 and user.window.files.preview is None
    assert user.window.files.recent() == [csv()]


def test_a_folder_of_pictures_opens_in_the_lesson_that_takes_it(user, tmp_path):
    folder_of_faces(folder := tmp_path / "class")
    user.window.files.open_pictures(folder)
    user.until(lambda: user.data.classes == ("Ann", "Bo", "李"))
    assert user.window.session.experiment.lesson == "face-recognition"
    bar, actions = user.window.panes.usage, user.window.commands.actions
    user.until(lambda: "9 pictures" in bar.text.text())
    assert bar.picture.isHidden() and actions["table"].isEnabled() and not actions["spray"].isEnabled()
    (folder / "Bo").rename(folder / "Cy")
    user.window.files.open(folder)
    user.until(lambda: "Cy" in user.data.classes)


def test_pasted_cells_open_as_data(user):
    QApplication.clipboard().setText("height\tweight\n1,7\t60\n1,8\t72\n")
    user.press("Ctrl+V")
    assert user.data.xy.tolist() == [[1.7, 60], [1.8, 72]]


def test_a_doubtful_file_is_previewed_and_can_be_read_another_way(user, csv):
    before = user.data
    user.press("Ctrl+O")
    answer_dialog(user, csv("a,b,c\n1,2,1\n3,oops,2\n5,1.5,3\n4,2.5,4\n"))
    preview = user.window.files.preview
    assert "Row 3, column “b”" in preview.notes.toPlainText() and user.data is before
    choose(user, preview.column, "b")
    choose(user, preview.kind, "nominal")
    choose(user, preview.roles.combos["x"], "c")
    user.click(preview.open_button)
    assert user.data.columns[1].kind == "nominal" and user.data.drawn == (2, 0)


def test_the_preview_overrules_a_matrix_of_distances(user, tmp_path):
    (tmp_path / "d.csv").write_text("By road\n,a,b,c\na,0,2,6\nb,2,0,5\nc,6,5,0\n")
    user.window.files.open(tmp_path / "d.csv")
    preview = user.window.files.preview
    assert preview.combos["kind"].currentData() == "distances" and not preview.roles.isVisible()
    choose(user, preview.combos["kind"], "A table")
    user.click(preview.open_button)
    assert (user.data.kind, len(user.data)) == ("table", 3)


def test_a_bad_file_leaves_the_work_alone_and_offers_the_preview(user, csv):
    before = user.experiment
    user.window.files.open(csv("a,b\n1,2\n3,4,5\n6,7\n"))
    assert "Row 3" in user.message and user.experiment is before
    user.click(user.window.banner.buttons[0])
    assert not user.window.files.preview.open_button.isEnabled()


def test_a_large_file_is_read_in_the_background_and_can_be_cancelled(user, csv):
    path, files, before = (
        csv("x,y\n" + "".join(f"{i}.5,{i % 97}\n" for i in range(50_000))),
        user.window.files,
        user.data,
    )
    files.open(path)
    user.click(files.reading_strip.cancel)
    assert not files.reading.busy and user.data is before
    shares = []
    files.reading.progressed.connect(shares.append)
    files.open(path)
    user.wait()
    assert len(user.data) == 50_000 and shares


def test_rows_left_out_are_counted_on_screen(user, csv):
    user.window.files.open(csv("x,y\n1,2\n,3\n4,NA\n5,6\n7,8\n9,9\n"))
    user.wait()
    assert "2 rows with missing values" in user.window.appearance.say(user.canvas.stage.frame.notes[0])


def test_columns_in_unlike_units_bring_an_offer_to_normalise(user, csv):
    user.window.files.open(csv("age,income\n20,1000\n30,5000\n40,2000\n50,9000\n60,3000\n"))
    user.wait()
    assert "“income”" in user.message
    user.click(user.window.banner.buttons[0])
    user.wait()
    assert (user.experiment.values["normalise"], user.message) == ("zscore", "")


def test_an_exam_question_is_typed_into_the_table(user):
    table = user.window.table
    user.press("Ctrl+T")
    user.click(table.new_table)
    user.type("1\t1\tyes\n2\t-1.5\tyes\n4\t3\tno\n5\t4\tno\n")
    assert user.data.xy.tolist() == [[1, 1], [2, -1.5], [4, 3], [5, 4]]
    assert (user.data.classes, user.data.labels.tolist()) == (("yes", "no"), [0, 0, 1, 1])
    user.type("seven\n")
    assert "Row 5, column “x”" in table.problem.text() and len(user.data) == 4
    user.press("Ctrl+Z")
    assert user.data.labels.tolist() == [0, 0, 1, -1]


def test_table_and_canvas_share_their_selection(start, csv):
    user = start(csv(), "cart")
    table = user.window.table
    user.press("Ctrl+T")
    user.wait()
    user.drag((5, 1))
    assert table.grid.selected_rows().tolist() == [2]
    user.focus(table.grid)
    table.grid.selectRow(0)
    assert user.canvas.tool_state.selected_rows().tolist() == [0]
    user.press("Del")
    assert user.data.xy[0].tolist() == [3, 4]
    choose(user, table.roles.combos["y"], "c")
    assert user.data.features == (0, 2, 1)
    table.roles.use_all.click()
    assert user.data.features == (0, 2)


def test_a_saved_experiment_reopens_to_the_same_picture(start, tmp_path):
    user = start(lesson="cart")
    user.press("D")
    user.drag((0, 2))
    user.enter("max_depth", "3")
    user.press("Home", "Right", "Right", "+", "Ctrl+S")
    answer_dialog(user, tmp_path / "week 3")
    picture = user.canvas.picture()
    other = start(tmp_path / "week 3.mllab")
    assert other.runner.step == 2 and other.window.windowTitle().startswith("week 3.mllab –")
    assert other.canvas.picture() == picture


def test_work_comes_back_after_closing(start):
    user = start()
    user.press("D")
    user.drag((0, 0))
    user.press("End")
    user.window.close()
    again = start()
    assert np.array_equal(again.data.xy, user.data.xy)
    assert again.runner.step == again.runner.steps - 1


def test_work_is_on_disk_before_any_close_and_each_window_has_its_own(start, home):
    user = start()
    user.press("D")
    user.drag((0, 0))
    user.until(lambda: [path for path in home.glob("autosave/*.mllab") if len(load(path).experiment.data) == 321])
    assert len(start().data) == 320


@pytest.mark.parametrize("replace", ["open", "preset", "clear"])
def test_work_that_is_replaced_can_be_recovered(user, csv, replace):
    user.press("D")
    user.drag((0, 0))
    files = user.window.files
    {
        "open": lambda: files.open(csv()),
        "preset": user.window.controls.presets["rings"].click,
        "clear": lambda: user.press("Ctrl+L"),
    }[replace]()
    assert len(user.data) != 321
    menu = next(menu for menu in user.window.findChildren(QMenu) if menu.title() == "Earlier work")
    menu.aboutToShow.emit()
    menu.actions()[0].trigger()
    assert len(user.data) == 321


def test_when_autosave_is_impossible_closing_asks_first(start, home):
    home.mkdir()
    (home / "autosave").touch()
    user = start()
    user.press("D")
    user.drag((0, 0))
    assert not user.window.close()
    assert "not being saved" in user.message and user.window.findChild(QMessageBox).isVisible()


def test_exports(user, tmp_path):
    user.press("End")
    user.window.exports.export_table("results", tmp_path / "results.csv")
    user.wait()
    assert (tmp_path / "results.csv").read_text(encoding="utf-8-sig").startswith("x,y,class,cluster\n")
    user.window.files.save_as(tmp_path / "absent" / "work.mllab")
    assert "no such file or folder" in user.message
