import shutil

import numpy as np
from PySide6.QtCore import QMimeData, QPoint, Qt, QUrl
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QMessageBox

from mllab.documents.assignments import paper as papers
from tests.assignments.helpers import answer, answer_rightly, handed_out
from tests.ui.conftest import LEFT


def opened(user, path):
    user.window.files.open(path)
    sheet = user.window.office.sheets[path]
    sheet.activateWindow()
    user.until(lambda: sheet.isActiveWindow() and sheet.picture.slot)
    return sheet


def test_a_student_answers_goes_back_and_loses_nothing(user, tmp_path):
    path = handed_out(tmp_path / "a").folder / "Ann.mllab"
    fresh, sheet = path.read_bytes(), opened(user, path)
    lens = sheet.picture.slot.lens(sheet.picture.picture.plot.bounds)
    place = lens.to_pixels(np.array(sheet.form.problem.options[1].places[0]))
    QTest.mouseClick(sheet.picture, LEFT, pos=QPoint(*place.round().astype(int).tolist()))
    user.until(lambda: papers.load(path).answers == (1, None))
    user.click(sheet.onward)
    QTest.keyClicks(sheet.focusWidget(), "1/4")
    QTest.keyClick(sheet.focusWidget(), Qt.Key.Key_Return)
    QTest.keyClicks(sheet.focusWidget(), "7")
    user.click(sheet.back)
    assert [button.isChecked() for button in sheet.form.options] == [False, True, False]
    user.click(sheet.form.options[2])
    sheet.close()
    assert papers.load(path).answers == (2, ("1/4", "7"))

    path.write_bytes(fresh)  # downloaded again
    sheet = opened(user, path)
    assert sheet.recover.isVisible() and papers.load(path).answers == (None, None)
    user.click(sheet.recover)
    assert user.window.close() and papers.load(path).answers == (2, ("1/4", "7"))


def test_the_window_stays_open_while_answers_cannot_be_saved(user, tmp_path):
    folder = handed_out(tmp_path / "a").folder
    sheet, other = opened(user, folder / "Ann.mllab"), shutil.copy(folder / "Bo.mllab", tmp_path / "Bo.mllab")
    user.click(sheet.form.options[0])
    shutil.rmtree(folder)
    assert not user.window.close() and "not saved" in sheet.trouble.text()
    sheet.findChild(QMessageBox).close()
    sheet.answers.save_as(other)
    assert papers.load(other).name == "Bo" and "other work" in sheet.trouble.text()
    sheet.answers.save_as(tmp_path / "mine.mllab")
    assert sheet.close() and papers.load(tmp_path / "mine.mllab").answers == (0, None)


def test_a_lecturer_sets_cancels_sets_again_and_marks(user, tmp_path):
    office, folder = user.window.office, tmp_path / "week"
    (tmp_path / "c.csv").write_text("Wer\nAnn\n<b>Bo\nCy\n")
    user.window.commands.actions["assign"].trigger()
    dialog = office.dialog
    assert dialog.ticked == (user.experiment.lesson,) and not dialog.make.isEnabled()
    dialog.read(tmp_path / "c.csv")
    dialog.header.click()
    assert dialog.students.count() == 3 and dialog.make.isEnabled()
    dialog.start(folder)
    user.click(dialog.leave)
    assert dialog.isVisible() and not dialog.task.busy and not folder.exists()
    dialog.start(folder)
    user.until(lambda: dialog.made)
    dialog.start(folder)
    assert "earlier assignment" in dialog.trouble.text()
    dialog.close()

    answer_rightly(folder)
    answer(folder / "Ann.mllab", {1: ("99", "99")})
    (folder / "Cy.mllab").write_text("?")
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(folder)])
    user.window.files.take(dropped)
    user.until(lambda: office.marks)
    marks = office.marks
    assert marks.steps.rows.index(0, 1).data() == "50%" and marks.answers.rows.index(0, 3).data() == "99, 99"
    assert "Cy.mllab" in marks.files.rows.index(0, 1).data()
    marks.write(tmp_path / "g.csv")
    assert "<b>Bo,2,2" in (tmp_path / "g.csv").read_text(encoding="utf-8")

    user.window.files.open(folder.rename(tmp_path / "returned"))
    assert "returned" in user.window.findChild(QFileDialog).windowTitle()
