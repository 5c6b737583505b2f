"""Holds a step back until its question is answered or skipped, and keeps the score."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication

from mllab.app.panes.pane import Pane
from mllab.app.panes.panes import Panes
from mllab.app.practice.box import QuestionBox
from mllab.app.session import Session
from mllab.runs.marking import accepts
from mllab.scene.frame import Frame, Pointer, Question
from mllab.scene.question import posed, worked
from mllab.text import Words, join, listed, tr

VERDICTS = {"right": tr("✓ Right"), "wrong": tr("✗ Not quite"), "skipped": tr("Skipped")}


class Asked(NamedTuple):
    """A question is new when its numbers are, whatever else has changed."""

    lesson: str
    step: int
    content: str


class Reply(NamedTuple):
    verdict: str
    said: Words = ""


class Practice(QObject):
    def __init__(self, session: Session, panes: Panes) -> None:
        super().__init__(panes)
        self._panes, self._player, self._runs = panes, session.player, session.runs
        player = session.player
        self.box = box = QuestionBox(panes, panes.appearance)
        self.replies: dict[Asked, Reply] = {}
        self._told: object = None
        self._place: tuple[str, int, bool] | None = None
        panes.screen_frame, player.held = self._screen, lambda: self.question is not None
        player.urged.connect(self.skip)
        player.changed.connect(self._follow)
        panes.shown.connect(self._follow)
        session.runs.progressed.connect(self._follow)
        session.lesson_picked.connect(self.focus)
        box.picked.connect(self.pick)
        box.typed.connect(self.fill_in)
        box.skipped.connect(self.skip)
        box.continued.connect(self._go_on)

    @property
    def question(self) -> Question | None:
        """The one that is open in the active pane."""
        frame = self._panes.active.canvas.stage.frame
        return frame.question if frame else None

    @property
    def score(self) -> Counter[str]:
        return Counter(reply.verdict for reply in self.replies.values())

    def switch(self, on: bool) -> None:
        """Practice begins at the first step, with no score."""
        self.replies, self._told, self._place = {}, None, None
        if on:
            self._player.first()
        self._runs.practise(on)
        self._follow()
        if not on:
            self.focus()
            self.box.put_away()

    def focus(self) -> None:
        """Gives the keys to the picture, or in practice to the box above it."""
        if self._runs.practising:
            self.box.take_focus()
        else:
            self._panes.active.canvas.setFocus()

    def pick(self, index: int) -> None:
        if question := self.question:
            option = question.options[index]
            self._settle(Reply("right" if option.right else "wrong", option.text))

    def fill_in(self, typed: list[str]) -> None:
        if question := self.question:
            right = all(map(accepts, question.blanks, typed))
            self._settle(Reply("right" if right else "wrong", listed(text.strip() for text in typed)))

    def skip(self) -> None:
        self._settle(Reply("skipped"))

    def _settle(self, reply: Reply) -> None:
        pane = self._panes.active
        if (frame := pane.canvas.stage.frame) and frame.question:
            self.replies[_asked(pane, frame, frame.question)] = reply
            self._panes.show_again()
            self._follow()
            self.box.take_focus()

    def _go_on(self) -> None:
        if self._runs.at_end:
            self.switch(True)
        elif not self._player.playing:
            self._player.toggle()

    def _screen(self, pane: Pane, frame: Frame) -> Frame:
        if (question := frame.question) is None:
            return frame
        if not self._runs.practising:
            return replace(frame, question=None)
        pane.canvas.viewport().installEventFilter(self)
        return (worked if _asked(pane, frame, question) in self.replies else posed)(frame, question)

    def _follow(self) -> None:
        if not self._runs.practising:
            return
        pane = self._panes.active
        lesson, frame = pane.canvas.experiment.lesson, pane.runner.frame
        if frame is None and pane.canvas.stage.frame and not pane.runner.ending:
            return  # a rerun is on its way
        asked = _asked(pane, frame, frame.question) if frame and frame.question else None
        if self.question:
            self._player.pause()
        told = (lesson, asked, asked in self.replies, self._runs.at_end, self._player.playing, frame is None)
        if self.question:
            told = (lesson, asked, False, False, False, False)  # nothing else may clear what is half typed
        if told == self._told:
            return
        self._told, before, self._place = (
            told,
            self._place,
            (lesson, frame.step if frame else -1, self.question is not None),
        )
        self._tell(frame.question if frame else None, self.replies.get(asked) if asked else None)
        if before is None or before[0] != lesson:
            self.box.refit()
        self.box.follow_in_tab_order(pane.canvas)
        focus = self.box.window().focusWidget()
        free = focus is None or self._panes.isAncestorOf(focus)  # not in a parameter, nor on the timeline
        if before != self._place and free and self.question and not QApplication.mouseButtons():
            self.box.take_focus()

    def _tell(self, question: Question | None, reply: Reply | None) -> None:
        box, score, over = self.box, self.score, self._runs.at_end
        counts = tr(
            "Right {right} · Wrong {wrong} · Skipped {skipped}",
            **{verdict: score[verdict] for verdict in VERDICTS},
        )
        self._panes.appearance.word(box.score, text=counts)
        onward = tr("Start again") if over else "" if self._player.playing else tr("Continue")
        if question and reply:
            said = tr("You said {answer}.", answer=reply.said) if reply.said else None
            text = join(said, tr("Answer: {answer}.", answer=question.answer), question.working)
            box.tell(VERDICTS[reply.verdict], text, reply.verdict, onward, question.facts)
        elif question:
            box.ask(question)
        elif over:
            box.tell(tr("Practice"), self._summing_up(), button=onward)
        else:
            box.tell(tr("Practice"), tr("Play or step on. The run stops at the next question."), button=onward)

    def _summing_up(self) -> Words:
        if any(asked.lesson == self._panes.active.canvas.experiment.lesson for asked in self.replies):
            return tr("The run is over. Change the data or a parameter for new questions.")
        return tr(
            "The run is over, and no question was answered. Only steps that are small enough to work by hand have one."
        )

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """A click on an option in the picture picks it, whichever tool is in hand."""
        if event.type() != QEvent.Type.MouseButtonPress or not isinstance(event, QMouseEvent):
            return False
        canvas, question, at = self._panes.active.canvas, self.question, event.position()
        if watched is not canvas.viewport() or not question or event.button() != Qt.MouseButton.LeftButton:
            return False
        if not (key := canvas.stage.panel_at(at)) or not (lens := canvas.stage.lens(key)):
            return False
        x, y = lens.to_units(np.array([at.x(), at.y()])).tolist()
        scale = self._panes.appearance.style.px(1)
        index = question.option_at(Pointer(key, x, y, (lens.pixel[0] * scale, lens.pixel[1] * scale)))
        if index is not None:
            self.pick(index)
        return index is not None


def _asked(pane: Pane, frame: Frame, question: Question) -> Asked:
    return Asked(pane.canvas.experiment.lesson, frame.step, question.wording)
