from itertools import combinations

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QLabel

from mllab.runs.drilling import performed_lessons
from mllab.text import say
from tests.helpers import table
from tests.lessons.student import WAYS, plain, solve


def question(user):
    user.wait()
    return user.window.practice.question


def practising(start, lesson):
    user = start(lesson=lesson)
    user.press("F7")
    user.until(lambda: user.runner.frame and user.runner.settled and user.window.practice.box.isVisible())
    return user


def play_to_question(user):
    user.window.session.player.set_speed(32)
    if not user.window.practice.question:
        user.press("Space")
    user.until(lambda: user.window.practice.question)
    return question(user)


def answer_by_keys(user):
    asked = play_to_question(user)
    found = solve(user.experiment.lesson, asked)
    if asked.options:
        user.press(*["Right"] * (1 + [plain(option.text) for option in asked.options].index(found)), "Return")
    else:
        user.type("".join(f"{x:.5g}\n" for x in found))


def test_every_lesson_can_be_answered_with_keys_alone(start):
    user = practising(start, "id3")
    for n, lesson in enumerate(WAYS, 1):
        user.window.session.open_lesson(lesson)
        user.wait()
        answer_by_keys(user)
        assert user.window.practice.score == {"right": n}, lesson
        assert (
            question(user) is None
            and user.canvas.stage.frame.explanation.heading == user.runner.frame.explanation.heading
        )


def test_the_step_waits_for_a_click_in_the_picture(start):
    user = practising(start, "kmeans")
    asked, box = play_to_question(user), user.window.practice.box
    assert (user.runner.step, user.window.session.player.playing) == (1, False)
    assert say(user.window.explanation.sheet.frame.explanation.heading) == "Your turn"
    assert box.geometry().bottom() < user.canvas.mapTo(user.window.panes, QPoint()).y()
    user.press("Space", "P")
    assert question(user) and user.runner.step == 1
    rows, wrong = len(user.data), [option for option in asked.options if not option.right][-1]
    user.drag(wrong.places[0])
    assert len(user.data) == rows
    assert box.score.text() == "Right 0 · Wrong 1 · Skipped 0"
    assert f"You said {say(wrong.text)}. Answer: {say(asked.answer)}." in box.text.text()
    assert user.mark("cells") and user.mark("subject")
    user.press("Left", "Right")
    assert question(user) is None, "a question counts once"


def test_pointing_gives_nothing_away(start):
    user = practising(start, "knn")
    asked = play_to_question(user)
    user.window.commands.actions["probe"].trigger()
    with user.qtbot.waitSignal(user.runner.answered):
        QTest.mouseMove(user.canvas.viewport(), user.at(*user.mark("query").xy[0]))
    assert user.canvas.probe is None and set(user.canvas.stage.slots) == set(asked.plots)


def test_typing_skipping_and_starting_again(start):
    user = practising(start, "id3")
    play_to_question(user)
    practice, box = user.window.practice, user.window.practice.box
    user.type("lots\n")
    assert "Type a number" in box.hint.text() and not practice.score
    user.press("Ctrl+Shift+L", "Ctrl+D")
    user.until(lambda: box.heading.text() == "轮到你了")
    assert box.fields[0].text() == "lots"
    user.press("Ctrl+Shift+L", "PgDown")
    assert (practice.score, user.runner.step) == ({"skipped": 1}, 0)
    user.click(box.onward)
    user.until(lambda: practice.question)
    user.click(box.options[0])
    assert practice.score == {"skipped": 1, "right": 1}
    user.press("End")
    user.until(lambda: box.onward.text() == "Start again")
    user.click(box.onward)
    user.until(lambda: practice.question)
    assert not practice.score
    user.press("F7")
    user.until(lambda: user.canvas.stage.frame.scores)
    assert box.isHidden() and user.canvas.height() == user.window.panes.active.height()


def test_names_stay_literal(start):
    user = practising(start, "id3")
    data = table("<b>a</b>,&b{x},class\np,r,<i>\np,s,<i>\nq,r,=1+1\nq,s,=1+1\n")
    user.window.session.document.apply(user.experiment.with_data(data), refit=True)
    user.wait()
    user.window.session.player.go(1)
    box = user.window.practice.box
    user.until(lambda: box.options)
    assert [button.text() for button in box.options] == ["<b>a</b>", "&&b{x}"]
    assert {label.textFormat().name for label in box.findChildren(QLabel)} == {"PlainText"}


def test_it_follows_the_active_pane(start):
    user = practising(start, "id3")
    user.press("Ctrl+N")
    user.window.session.open_lesson("cart")
    box = user.window.practice.box
    user.until(lambda: "Gini" in box.text.text())
    user.press("F6")
    user.until(lambda: "entropy" in box.text.text())
    user.click(box.skip)
    assert [bool(canvas.stage.asked) for canvas in user.window.panes.canvases] == [False, True]


@pytest.mark.parametrize("cancelled", [False, True])
def test_a_worksheet_is_exported_from_the_teach_menu(start, tmp_path, cancelled):
    user, path = start(lesson="perceptron"), tmp_path / "sheet.html"
    path.write_text("old")
    exports = user.window.exports
    user.window.commands.actions["worksheet"].trigger()
    dialog = exports.sheet_dialog
    assert dialog.sheet().lessons == ("perceptron",) and dialog.sheet().seed != 0
    dialog.format.setCurrentIndex(1)
    user.click(dialog.export_button)
    asking = user.window.findChild(QFileDialog)
    asking.fileSelected.emit(str(path))
    asking.close()
    if cancelled:
        exports.task.cancel()
    user.until(lambda: not exports.task.busy)
    assert list(tmp_path.iterdir()) == [path]
    assert ("Answer key" in path.read_text(encoding="utf-8")) != cancelled


def performing(start, lesson):
    user = start(lesson=lesson)
    user.window.panes.tool_state.rng = np.random.default_rng(4)
    user.window.practice._linger.setInterval(0)
    user.window.session.player.set_speed(32)
    user.press("Shift+F7")
    user.until(lambda: user.window.practice.question)
    return user


def make_move(user, turn):
    box = user.window.practice.box
    if turn.place:
        user.drag(turn.place.xy if turn.place.start is None else turn.place.start, turn.place.xy)
    for i in sorted(turn.sets[0]) if turn.options else ():
        places = turn.options[i].places
        if places is None:
            user.click(box.options[i])
        else:
            user.drag(places[len(places) // 2])
    if not turn.picks:
        user.click(box.check)


@pytest.mark.parametrize(
    "lesson",
    [e.id if e.id == "kmeans" else pytest.param(e.id, marks=pytest.mark.sweep(one_in=8)) for e in performed_lessons()],
)
def test_a_whole_run_is_performed_in_the_picture(start, lesson):
    user, made = performing(start, lesson), 0
    practice, data = user.window.practice, user.data
    while turn := question(user):
        make_move(user, turn)
        made += 1
        assert practice.score == {"right": made}
        user.until(lambda: practice.question or practice.box.onward.text() == "Start again")
    assert f"Moves right: {made} of {made}." in practice.box.text.text() and user.data is data
    user.click(practice.box.onward)
    user.until(lambda: practice.question)
    assert not practice.score and user.data is not data


def test_a_slip_is_shown_and_put_right(start):
    user = performing(start, "agglomerative")
    practice, turn = user.window.practice, question(user)
    a, b = next(pair for pair in combinations(range(6), 2) if not turn.accepts(frozenset(pair)))
    user.drag(turn.options[a].places[0], turn.options[b].places[0])
    assert practice.score == {"wrong": 1} and practice.question is None
    assert len(user.mark("right").xy) == 2 and user.mark("wrong move") and user.runner.step == 1
    assert user.window.timeline.slider.tip(user.window.timeline.slider.width() / 2) == ""
    user.press("Return")
    user.until(lambda: practice.question)
    assert user.runner.step == 2
    user.press("F7")
    actions = user.window.commands.actions
    assert (actions["practice"].isChecked(), actions["perform"].isChecked()) == (True, False)


def test_a_placed_point_trains_and_can_be_undone(start):
    user = start(lesson="knn")
    user.window.session.document.apply(user.experiment.with_values({"holdout": 0.9}))
    user.press("D")
    user.wait()
    for x in (0, 1, 2):
        user.drag((x, 0))
    assert not user.mark("data").hollow[-3:].any() and user.data.by_hand.sum() == 3
    user.press("Ctrl+Z")
    assert len(user.data.placed) == 2
