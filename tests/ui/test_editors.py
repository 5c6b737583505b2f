"""Each kind of parameter is edited with what suits it, in a narrow column."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QFontMetrics
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QLabel, QLineEdit, QStyle, QStyleOptionFrame, QWidget

from mllab import catalogue
from mllab.app.panels.controls import EDITORS
from mllab.app.panels.wrapping import WrappingCombo, WrappingEntry, wrapped
from mllab.data.builtin import built_in
from mllab.data.dataset import Column, Dataset
from mllab.lessonkit.about import load_about
from mllab.lessonkit.parameters import Grid, Positions
from mllab.text import say
from tests.helpers import table

ODD = 'size,"R&D, <b>=1",类别\nsmall,1,"a, b"\n"big, very",2,是\n"say ""hi""",3,"a, b"\nsmall,4,是\n"big, very",5,x=1\n'


def controls(user):
    return user.window.controls


def editor(user, key):
    return controls(user).editors[key]


def change(user, data=None, **values):
    document = user.window.session.document
    if data is not None:
        document.load(data)
    document.set_values(values)
    user.wait()


def titles(combo):
    return [combo.itemText(i) for i in range(combo.count())]


def pick(user, combo, title):
    """With the arrow keys, one entry at a time."""
    user.focus(combo)
    while (distance := titles(combo).index(title) - combo.currentIndex()) != 0:
        QTest.keyClick(combo, Qt.Key.Key_Down if distance > 0 else Qt.Key.Key_Up)
    user.wait()
    assert combo.hasFocus()


def laid_out(user):
    """Each level of layouts, and each batch of a matrix's boxes, takes a turn of the event loop."""
    for _ in range(12):
        user.qtbot.wait(1)


def undo(user):
    user.window.session.document.history.undo()
    user.wait()


def test_every_parameter_has_an_editor_or_a_handle():
    kinds = {type(p) for entry in catalogue.ENTRIES for p in load_about(entry).parameters.values()}
    assert kinds == {*EDITORS, Positions}


def test_a_list_of_columns_follows_the_data_and_keeps_a_name_that_it_lacks(start):
    user = start(lesson="describe")
    combo = editor(user, "column").combo
    change(user, table(ODD))
    assert titles(combo) == ["auto (size)", "size", "R&D, <b>=1", "类别"]
    pick(user, combo, "R&D, <b>=1")
    assert user.experiment.values["column"] == "R&D, <b>=1" and not user.message
    assert editor(user, "scale").combo.currentText() == "guess (ratio)"
    change(user, built_in("iris"))
    assert combo.currentText() == "R&D, <b>=1 (not in the data)" and user.experiment.values["column"] == "R&D, <b>=1"
    change(user, column="2")
    assert combo.currentText() == user.data.columns[1].name and user.experiment.values["column"] == "2"


def test_classes_are_picked_by_name_whether_they_are_stored_by_name_or_by_number(start):
    user = start(lesson="metrics")
    change(user, table(ODD), classifier="cart")
    assert editor(user, "positive").combo.currentText() == "auto (x=1)"
    pick(user, editor(user, "positive").combo, "a, b")
    assert user.experiment.values["positive"] == "a, b" and not user.message
    user.open_lesson("wasserstein")
    change(user, built_in("iris"), target=7)
    assert editor(user, "target").combo.currentText() == "7 (not in the data)"
    pick(user, editor(user, "target").combo, user.data.classes[2])
    assert user.experiment.values["target"] == 3


def test_a_classifiers_settings_are_its_own_controls_and_are_stored_as_text(start):
    user = start(lesson="validation")
    pick(user, editor(user, "classifier").combo, say(catalogue.entry("knn").title))
    assert "settings.max_depth" not in controls(user).editors and not editor(user, "settings.r").isVisible()
    user.enter("settings.k", "3")
    pick(user, editor(user, "settings.metric").combo, "Minkowski")
    assert user.experiment.values["settings"] == "k=3 metric=minkowski" and editor(user, "settings.r").isVisible()
    user.enter("settings.k", "7")
    assert user.experiment.values["settings"] == "metric=minkowski"
    undo(user)
    assert editor(user, "settings.k").entry.text() == "3"
    change(user, settings="k＝2, nonsense=1")
    assert editor(user, "settings.k").entry.text() == "2" and "nonsense=1" in editor(user, "settings").problem.text()
    user.enter("settings.k", "4")
    assert user.experiment.values["settings"] == "k=4 nonsense=1"
    user.click(editor(user, "settings").reset)
    assert user.experiment.values["settings"] == ""


def test_a_case_has_a_field_for_each_column(start):
    user = start(lesson="naive-bayes")
    case = editor(user, "case")
    assert case.isVisible() and len(case.fields) == 2  # on a plane, the place of the dragged point
    change(user, table(ODD))
    assert case.fields[1].combo.currentText() == "small" and case.fields[0].entry.text() == "1"
    pick(user, case.fields[1].combo, "big, very")
    user.focus(case.fields[0].entry)
    case.fields[0].entry.selectAll()
    user.type("2,5\n")
    user.wait()
    assert user.experiment.values["case"] == '"2.5", "big, very"' and not user.message
    undo(user)
    assert case.fields[0].entry.text() == "1"
    change(user, built_in("weather"))
    assert "big, very" in case.problem.text() and len(case.fields) == 4


def test_a_wide_table_gets_a_page_of_fields_at_a_time(start):
    user = start(lesson="naive-bayes")
    columns = tuple(Column(f"c{i}", np.array([0.0, 1, 0, 1]), ("p", "q")) for i in range(2000))
    change(user, Dataset("wide", columns, tuple(range(1999)), 1999))
    case = editor(user, "case")
    assert len(case.findChildren(QWidget)) < 200
    case.pages.activated.emit(case.pages.count() - 1)
    pick(user, case.fields[1998].combo, "q")
    assert user.experiment.values["case"].split(", ") == ["p"] * 1998 + ["q"] and not user.message


def test_values_are_put_in_order_by_moving_them(start):
    user = start(lesson="describe")
    change(user, table(ODD), scale="ordinal")
    order = editor(user, "order")
    first, second, third = order.order
    user.click(order.down)
    user.click(order.down)
    user.wait()
    assert order.order == list(user.runner.decisions.offered["order"]) == [second, third, first] and not user.message
    undo(user)
    assert order.order == [second, first, third]


def test_a_word_is_typed_or_picked_from_the_text(start):
    user = start(lesson="cooccurrence")
    word = editor(user, "word")
    assert word.entry.placeholderText() == "auto (dog)" and "garden" in titles(word.combo)
    change(user, corpus="red fish swim. blue fish sleep.", word="dog")
    assert titles(word.combo) == ["blue", "fish", "red", "sleep", "swim"] and "dog" in word.problem.text()
    pick(user, word.combo, "fish")
    assert user.experiment.values["word"] == "fish" and not word.problem.isVisible()


def test_layers_are_added_and_dropped(start):
    user = start(lesson="mlp")
    change(user, epochs=1)
    layers = editor(user, "layers")
    user.click(layers.resizers[0, 1])
    user.focus(layers.cells[0, 2])
    layers.cells[0, 2].selectAll()
    user.type("3\n")
    assert user.experiment.values["layers"] == (10, 10, 3)
    for _ in range(4):
        user.click(layers.resizers[0, -1])
    assert user.experiment.values["layers"] == ()


def test_zero_reads_as_what_it_means_and_auto_as_what_it_chose(start):
    user = start(lesson="cart")
    user.enter("max_depth", "2")
    user.enter("max_depth", "None")
    assert user.experiment.values["max_depth"] == 0 and editor(user, "max_depth").entry.text() == "none"
    user.open_lesson("dbscan")
    entry, chosen = editor(user, "eps").entry, user.runner.decisions.chosen["eps"]
    assert entry.text() == f"auto ({chosen:g})"
    user.enter("eps", "0")
    assert entry.text() == f"auto ({chosen:g})"
    user.focus(entry)
    entry.selectAll()
    user.type("0.1")
    change(user, min_points=20)  # its new choice does not overwrite what is being typed
    assert entry.text() == "0.1" and user.runner.decisions.chosen["eps"] != chosen


def test_the_seed_comes_and_goes_with_chance_and_not_with_each_rerun(start):
    user = start(lesson="cart")
    seed, seen = controls(user).seed, []
    assert not seed.isVisible()
    controls(user).preparation.button.click()
    laid_out(user)
    place = editor(user, "holdout").mapTo(controls(user)._content, QPoint())
    change(user, holdout=0.3)
    assert seed.isVisible() and editor(user, "holdout").mapTo(controls(user)._content, QPoint()) == place
    user.window.session.runs.progressed.connect(lambda: seen.append(seed.isVisible()))
    for depth in (1, 2, 3):
        change(user, max_depth=depth)
    assert seen and all(seen)
    change(user, holdout=0)
    assert not seed.isVisible()


def test_another_pane_brings_what_its_own_run_chose(start):
    user = start(lesson="dbscan")
    chosen, session = editor(user, "eps").entry.text(), user.window.session
    session.document.apply(user.experiment.with_another_pane())
    session.open_lesson("kmeans")
    user.wait()
    assert controls(user).seed.isVisible()
    session.document.activate(0)
    assert editor(user, "eps").entry.text() == chosen != "auto" and not controls(user).seed.isVisible()


def test_a_rare_parameter_is_folded_away_until_it_is_set(user):
    more = controls(user).more
    assert not editor(user, "max_rounds").isVisible() and more.button.text().endswith("More")
    change(user, max_rounds=2)
    assert editor(user, "max_rounds").isVisible()
    user.click(more.button)
    change(user, k=5)
    assert not editor(user, "max_rounds").isVisible() and more.button.text().endswith("More (1 set)")


@given(st.text("ab -_猫，(", max_size=30), st.integers(40, 200))
def test_wrapping_keeps_to_the_width_and_loses_nothing_in_silence(qapp, text, width):
    metrics = QFontMetrics(qapp.font())
    lines = wrapped(text, metrics, width).split("\n")
    assert all(metrics.horizontalAdvance(line) <= width + 1 for line in lines)
    assert "".join(lines).replace(" ", "") == text.replace(" ", "") or lines[-1].endswith("…")


def clipped(root):
    for widget in root.findChildren(QWidget):
        if not widget.isVisible():
            continue
        if isinstance(widget, WrappingCombo):
            text, whole = widget.shown, "…" not in widget.shown and widget.height() >= widget.sizeHint().height()
        elif isinstance(widget, WrappingEntry):
            text, whole = widget.text(), widget.document().size().height() <= widget.viewport().height()
        elif isinstance(widget, QLineEdit):
            text = widget.text() or widget.placeholderText()
            widget.initStyleOption(option := QStyleOptionFrame())
            room = widget.style().subElementRect(QStyle.SubElement.SE_LineEditContents, option, widget).width() - 4
            whole = widget.fontMetrics().horizontalAdvance(text) <= room
        elif isinstance(widget, QLabel | QAbstractButton) and not widget.property("wordWrap"):
            text, hint = widget.text(), widget.sizeHint()
            whole = (
                hint.width() <= widget.width() + 1
                and hint.height() <= widget.height()
                and "…" not in text.replace("Open…", "").replace("打开…", "")
            )
        else:
            continue
        if not whole or widget.mapTo(root, widget.rect().topRight()).x() >= root.width():
            yield text


@pytest.mark.parametrize("language", ["en", "zh"])
def test_nothing_is_clipped_in_a_column_of_200_pixels(user, language):
    panel, session, found = controls(user), user.window.session, {}
    user.window.resize(1366, 768)
    user.window.preferences.speak(language)
    panel.setFixedWidth(200)
    assert panel.appearance.style.em == 14
    for entry in catalogue.ENTRIES:
        session.open_lesson(entry.id)
        user.until(lambda: user.runner.experiment is user.runner.latest and user.runner.steps)
        laid_out(user)
        if panel._own.height() > 300 and not any(isinstance(p, Grid) for p in load_about(entry).own_parameters):
            found[entry.id, "height"] = panel._own.height()
        for fold in (panel.more, panel.preparation):
            fold.button.setChecked(True)
        for each in panel.editors.values():
            each.setVisible(each.wanted)  # those of other settings too
        laid_out(user)
        if texts := list(clipped(panel)):
            found[entry.id] = texts
    assert not found
