"""Holds a step back until its question is answered or skipped, and keeps the score.

In "You be the algorithm", a step has turns in place of a question, and the run goes on by itself after each.
"""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QApplication

from mllab.app.panes.pane import Pane
from mllab.app.panes.panes import Panes
from mllab.app.practice.box import QuestionBox
from mllab.app.practice.pointing import Pointing
from mllab.app.session import Session
from mllab.arrays import Floats
from mllab.runs import drilling
from mllab.runs.replies import SKIPPED, Reply, by_choosing, by_placing, by_typing, feedback
from mllab.scene.frame import Frame, Question
from mllab.scene.question import attempt_marks, correction_marks, posed, worked
from mllab.text import Words, join, listed, tr

VERDICTS = {"right": tr("✓ Right"), "wrong": tr("✗ Not quite"), "skipped": tr("Skipped")}
PERFORM = tr("You be the algorithm")
LINGER = 1200  # milliseconds for which a performed step is seen, before the run goes on


class Asked(NamedTuple):
    """A question is new when its numbers are, whatever else has changed."""

    lesson: str
    step: int
    content: str


class Practice(QObject):
    switched = Signal()

    def __init__(self, session: Session, panes: Panes) -> None:
        super().__init__(panes)
        self._panes, self._player, self._runs, self._document = panes, session.player, session.runs, session.document
        player = session.player
        self.box = box = QuestionBox(panes, panes.appearance)
        self._pointing = pointing = Pointing(panes, lambda: self.question)
        self.replies: dict[Asked, Reply] = {}
        self._correcting: Asked | None = None  # the turn whose slip is on show
        self._attempt = SKIPPED  # what has been clicked or dragged so far
        self._told: object = None
        self._place: tuple[str, Asked | None] | None = None
        self._linger = QTimer(self, interval=LINGER, singleShot=True)
        self._linger.timeout.connect(self._play)
        panes.screen_frame, player.held = self._screen, lambda: self._posed is not None
        player.urged.connect(self.skip)
        player.steered.connect(self._linger.stop)
        for signal in (player.changed, panes.shown, session.runs.progressed):
            signal.connect(self._follow)
        session.lesson_picked.connect(self.focus)
        session.document.changed.connect(self._forget)
        for picked in (box.picked, pointing.picked):
            picked.connect(self.pick)
        pointing.dragged.connect(lambda xy: self._try(replace(SKIPPED, xy=xy)))
        pointing.dropped.connect(self.place)
        box.typed.connect(self.fill_in)
        box.checked.connect(self.check)
        box.skipped.connect(self.skip)
        box.continued.connect(self._go_on)

    @property
    def performing(self) -> bool:
        return self._runs.performing

    @property
    def _posed(self) -> Question | None:
        frame = self._panes.canvas.stage.frame
        return frame.question if frame else None

    @property
    def question(self) -> Question | None:
        """The one that is open in the active pane."""
        return None if self._correcting else self._posed

    @property
    def score(self) -> Counter[str]:
        return Counter(reply.verdict for reply in self.replies.values())

    def switch(self, on: bool) -> None:
        self._begin(on, performing=False)

    def perform(self, on: bool, fresh: bool = False) -> None:
        """On the user's input if it is small, and otherwise on a random one."""
        now = self._document.experiment
        if on and now.about.exercise.performed:
            small = drilling.to_perform(now, self._panes.tool_state.rng, fresh)
            self._document.apply(small, refit=small.data is not now.data)
        self._begin(on, performing=on)

    def _begin(self, on: bool, performing: bool) -> None:
        """At the first step, with no score."""
        self.replies, self._told, self._place, self._runs.performing = {}, None, None, performing
        self._correcting, self._attempt = None, SKIPPED
        self._linger.stop()
        if on:
            self._player.first()
        self._runs.practise(on)
        self._panes.show_again()
        self._follow()
        self._runs.progressed.emit()
        self.switched.emit()
        if performing and drilling.performable(self._document.experiment):
            self._linger.start()
        if not on:
            self.focus()
            self.box.put_away()

    def _forget(self) -> None:
        """A tally is of one run."""
        self._correcting, self._attempt = None, SKIPPED
        if self.performing:
            self.replies, self._told = {}, None

    def focus(self) -> None:
        """Gives the keys to the picture, or in practice to the box above it."""
        if self._runs.practising:
            self.box.take_focus()
        else:
            self._panes.canvas.setFocus()

    # Answering

    def pick(self, index: int) -> None:
        """Where an answer is several options, a second click takes one back. One with no place stands alone."""
        if question := self.question:
            alone = question.picks == 1 or (question.picks > 1 and question.options[index].places is None)
            chosen = frozenset([index]) if alone else self._attempt.chosen ^ {index}
            if alone or (chosen and len(chosen) == question.picks):
                self._settle(by_choosing(question, chosen))
            else:
                self._try(replace(SKIPPED, chosen=chosen))

    def check(self) -> None:
        if question := self.question:
            self._settle(by_choosing(question, self._attempt.chosen))

    def place(self, xy: Floats) -> None:
        if question := self.question:
            self._settle(by_placing(question, xy))

    def fill_in(self, typed: list[str]) -> None:
        if question := self.question:
            self._settle(by_typing(question, typed))

    def skip(self) -> None:
        if self._correcting:
            self._go_on()
        else:
            self._settle(SKIPPED)

    def _try(self, attempt: Reply) -> None:
        self._attempt = attempt
        self.box.show_chosen(attempt.chosen)
        self._panes.show_again()

    def _settle(self, reply: Reply) -> None:
        pane = self._panes.active
        if (frame := pane.canvas.stage.frame) and frame.question:
            asked = _asked(pane, frame, frame.question)
            self.replies[asked], self._attempt = reply, SKIPPED
            self._correcting = asked if self.performing and (reply.verdict != "right" or reply.remark) else None
            if pane.canvas.stage.picked:  # so that the step works the item that was asked about
                pane.canvas.stage.picked = None
                pane.canvas.looked.emit(pane.canvas.stage.view())
            self._reveal()

    def _reveal(self) -> None:
        self._panes.show_again()
        self._follow()
        self.box.take_focus()
        if self.performing and not self._posed:
            self._linger.start()

    def _go_on(self) -> None:
        now = self._document.experiment
        if self._correcting:
            self._correcting = None
            self._reveal()
        elif self.performing and (self._runs.at_end or not drilling.performable(now)):
            self.perform(True, fresh=not (now.own_data or now.preset))
        elif self._runs.at_end:
            self.switch(True)
        else:
            self._play()

    def _play(self) -> None:
        if not (self._player.playing or self._runs.at_end):
            self._player.toggle()

    # Showing

    def _current(self, pane: Pane, frame: Frame) -> tuple[Asked, Question] | None:
        """The step's first that is still open or being corrected, and otherwise its last."""
        questions = frame.turns if self.performing else [frame.question] if frame.question else []
        found = [(_asked(pane, frame, question), question) for question in questions]
        waiting = (each for each in found if each[0] == self._correcting or each[0] not in self.replies)
        return next(waiting, found[-1] if found else None)

    def _screen(self, pane: Pane, frame: Frame) -> Frame:
        current = self._current(pane, frame) if self._runs.practising else None
        asked, active = current and current[0], pane is self._panes.active
        if active and asked != (self._place and self._place[1]):  # the user has gone to another step
            self._correcting, self._attempt = None, SKIPPED
        if current is None:
            return frame if frame.question is None else replace(frame, question=None)
        asked, question = current
        pane.canvas.viewport().installEventFilter(self._pointing)
        if (reply := self.replies.get(asked)) is None:
            attempt = self._attempt if active else SKIPPED
            return posed(frame, question, attempt_marks(question, attempt.chosen, attempt.xy))
        marks = correction_marks(question, reply.chosen, reply.xy)
        if asked == self._correcting:
            return posed(frame, question, marks, VERDICTS[reply.verdict])
        return worked(frame, question, marks if question.place and not self.performing else ())

    def _follow(self) -> None:
        if not self._runs.practising:
            return
        pane = self._panes.active
        lesson, frame = pane.canvas.experiment.lesson, pane.runner.frame
        if frame is None and pane.canvas.stage.frame and not pane.runner.ending:
            return  # a rerun is on its way
        asked, question = (frame and self._current(pane, frame)) or (None, None)
        if self._posed:
            self._player.pause()
        told = (lesson, asked, asked in self.replies, self._runs.at_end, self._player.playing, frame is None)
        if self._posed:
            told = (
                lesson,
                asked,
                False,
                False,
                False,
                bool(self._correcting),
            )  # nothing else may clear what is half typed
        if told == self._told:
            return
        self._told, before, self._place = told, self._place, (lesson, asked)
        self._tell(question, self.replies.get(asked) if asked else None)
        if before is None or before[0] != lesson:
            self.box.refit()
        self.box.follow_in_tab_order(pane.canvas)
        focus = self.box.window().focusWidget()
        free = focus is None or self._panes.isAncestorOf(focus)  # not in a parameter, nor on the timeline
        if before != self._place and free and self.question and not QApplication.mouseButtons():
            self.box.take_focus()

    def _tell(self, question: Question | None, reply: Reply | None) -> None:
        box, score, over = self.box, self.score, self._runs.at_end and not self._correcting
        counts = tr(
            "Right {right} · Wrong {wrong} · Skipped {skipped}",
            **{verdict: score[verdict] for verdict in VERDICTS},
        )
        self._panes.appearance.word(box.score, text=counts)
        onward = tr("Start again") if over else "" if self._player.playing else tr("Continue")
        if question and not reply:
            last = [*self.replies.values()][-1:] if self.performing else []
            box.ask(question, after_right=any(each.verdict == "right" for each in last))
        elif self.performing and not drilling.performable(self._panes.canvas.experiment):
            self._cannot_perform()
        elif self.performing and over:
            box.tell(PERFORM, self._tally(), button=onward)
        elif question and reply:
            box.tell(VERDICTS[reply.verdict], feedback(question, reply), reply.verdict, onward, question.facts)
        elif over:
            box.tell(tr("Practice"), self._summing_up(), button=onward)
        elif self.performing:
            box.tell(PERFORM, tr("The run stops whenever there is something for you to do."), button=onward)
        else:
            box.tell(tr("Practice"), tr("Play or step on. The run stops at the next question."), button=onward)

    def _cannot_perform(self) -> None:
        if self._panes.canvas.experiment.about.exercise.performed:
            text = tr("A run is performed on at most {most} rows.", most=drilling.FEW)
            self.box.tell(PERFORM, text, button=tr("Take a small input"))
        else:
            titles = listed(entry.title for entry in drilling.performed_lessons())
            self.box.tell(
                PERFORM,
                tr("This lesson has questions under Practice. These can be performed: {lessons}.", lessons=titles),
            )

    def _tally(self) -> Words:
        """In all, and for each kind of step."""
        outline, right, made = self._panes.active.runner.outline, Counter[Words](), Counter[Words]()
        for asked, reply in self.replies.items():
            if asked.step < len(outline):
                made[outline[asked.step].title] += 1
                right[outline[asked.step].title] += reply.verdict == "right"
        parts = (tr("{kind}: {right} of {made}.", kind=kind, right=right[kind], made=made[kind]) for kind in made)
        return join(
            tr("The run is over. Moves right: {right} of {made}.", right=right.total(), made=made.total()), *parts
        )

    def _summing_up(self) -> Words:
        if any(asked.lesson == self._panes.canvas.experiment.lesson for asked in self.replies):
            return tr("The run is over. Change the data or a parameter for new questions.")
        return tr(
            "The run is over, and no question was answered. Only steps that are small enough to work by hand have one."
        )


def _asked(pane: Pane, frame: Frame, question: Question) -> Asked:
    return Asked(pane.canvas.experiment.lesson, frame.step, question.wording)
