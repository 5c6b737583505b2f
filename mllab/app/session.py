"""What the user is working on, apart from any widget: the document, its runs, and the place in them."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from PySide6.QtCore import QObject, Signal

from mllab.app.document import Document
from mllab.app.player import Player
from mllab.app.runs import Runs
from mllab.documents.experiment import Experiment
from mllab.documents.lecture import Slide
from mllab.documents.saved import LAST, Saved
from mllab.lessonkit.endings import Ending, Remedy
from mllab.lessonkit.parameters import Values
from mllab.runs.advice import advice
from mllab.runs.outline import skipped_before, stretch_before
from mllab.scene.frame import Viewpoint
from mllab.text import InputError, Words

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Message:
    """Something to tell the user."""

    words: Words
    remedies: Sequence[Remedy] = ()
    calm: bool = False  # nothing went wrong
    brief: bool = False  # it leaves by itself


class Session(QObject):
    """Panels change it and observe it. It knows none of them."""

    told = Signal(object)  # a message, or None when the last one no longer holds
    lesson_picked = Signal()
    restored = Signal(object)  # the viewpoint to take up
    viewed = Signal()  # another step is on screen, or the user has panned or zoomed
    typing_ends = Signal()  # whatever is half typed is to be taken up now
    pinned = Signal()
    slide_changed = Signal()
    lit = Signal(object)  # the numbers of the ties that are pointed at, in the formula or in the picture

    def __init__(self, experiment: Experiment, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.runs = Runs(experiment.panes, self)
        self.runs.active = experiment.pane
        self.document = Document(experiment, self)
        self.player = Player(self.runs, self)
        self.viewpoint: Callable[[], Viewpoint] = Viewpoint  # whatever shows the runs replaces this
        self.presenting = False
        self.slide: tuple[Words, Slide] | None = None  # with its title; it covers the panes
        self._pins: dict[str, tuple[str, ...] | None] = {}  # by lesson
        self._entered: dict[str, Values] = {}  # by lesson: its values as it was left, if the user had made an input
        self._text: str | None = None  # the corpus that was last left, if the user had made it
        self._steered = False  # the user has used the timeline since this lesson or preset was opened
        self._ending_told: Ending | None = None
        self.restoring: Saved | None = None
        self.document.changed.connect(self._follow)  # before any panel, so that the worker starts meanwhile
        self.player.steered.connect(self._note_steering)
        self.runs.progressed.connect(self._tell_ending)
        self.runs.faulted.connect(self.report)

    @property
    def experiment(self) -> Experiment:
        return self.document.experiment

    def open_lesson(self, lesson: str, preset: str | None = None) -> None:
        self.finish_typing()
        self.show_slide(None)
        if preset:
            self._note_inputs()
            self.document.apply(self.experiment.with_lesson(lesson).with_preset(preset), refit=True)
        elif lesson != self.experiment.lesson or self.experiment.invention:
            self._note_inputs()
            self.document.apply(self._with_inputs(self.experiment.with_lesson(lesson).as_suggested()), refit=True)
        self.lesson_picked.emit()

    def _note_inputs(self) -> None:
        now, made = self.experiment, self.document.made.inputs(self.experiment)
        if corpus := now.about.corpus:
            self._text = made.get(corpus.name)
        elif made and now.about.takes == "nothing":
            self._entered[now.lesson] = now.values
        else:
            self._entered.pop(now.lesson, None)

    def _with_inputs(self, fresh: Experiment) -> Experiment:
        """A typed text or matrix is still there when its lesson is opened again, as drawn points are."""
        corpus = fresh.about.corpus
        if corpus and self._text and fresh.values[corpus.name] == corpus.default and not fresh.others:
            return fresh.with_values({corpus.name: self._text})
        return fresh if fresh.others else replace(fresh, values=self._entered.get(fresh.lesson, fresh.values))

    def try_preset(self, preset: str) -> None:
        self.finish_typing()
        self.document.apply(self.experiment.with_preset(preset), refit=True)

    def finish_typing(self) -> None:
        self.typing_ends.emit()

    def show_slide(self, slide: tuple[Words, Slide] | None) -> None:
        if slide != self.slide:
            self.slide = slide
            if slide:
                self.player.pause()
                self.dismiss()
            self.slide_changed.emit()

    @property
    def pins(self) -> tuple[str, ...] | None:
        """None until the user has chosen some for this lesson."""
        return self._pins.get(self.experiment.lesson)

    def pin(self, pins: tuple[str, ...] | None) -> None:
        self._pins[self.experiment.lesson] = pins
        self.pinned.emit()

    def snapshot(self) -> Saved:
        viewpoint = replace(self.viewpoint(), by_round=self.runs.lined_up)
        return Saved(self.experiment, self.runs.wanted, viewpoint, self.pins)

    @property
    def gap(self) -> int | None:
        """The active pane's step before which some are skipped: the next one, or else this one."""
        runner = self.runs.runner
        return next((step for step in (runner.step + 1, runner.step) if skipped_before(runner.outline, step)), None)

    def open_skipped(self, before: int | None = None) -> None:
        """Reruns with the steps before this one kept, and goes to the first of them."""
        if (step := self.gap if before is None else before) is not None:
            stretch = stretch_before(self.runs.runner.outline, step)
            at = self.runs.step + step - self.runs.runner.step
            self.document.apply(self.experiment.with_opened(stretch))
            self.player.go(at)

    def close_opened(self) -> None:
        """Goes to the last of the usual steps that is not after this one."""
        opened, runner = [range(*stretch) for stretch in self.experiment.opened], self.runs.runner
        if opened:
            extra = sum(any(stop.place in own for own in opened) for stop in runner.outline[: runner.step + 1])
            at = self.runs.step - extra
            self.document.apply(replace(self.experiment, opened=()))
            self.player.go(at)

    def restore(self, saved: Saved) -> None:
        experiment = saved.experiment
        self.document.mine = experiment.data if experiment.own_data else self.document.mine
        self.player.pause()
        self.show_slide(None)
        self._pins[experiment.lesson] = saved.pins
        self.restoring, self.runs.by_round = saved, saved.viewpoint.by_round
        self.document.apply(experiment, refit=True)
        self.restoring = None
        self.runs.seek(saved.step)
        main = experiment.about.panels[0].key if experiment.others else None
        self.restored.emit(replace(saved.viewpoint, enlarged=saved.viewpoint.enlarged or main))

    def close(self) -> None:
        self.player.pause()
        self.runs.close()

    def tell(self, message: Message) -> None:
        self._ending_told = None
        self.told.emit(message)

    def report(self, problem: Ending | InputError, remedy: Remedy | None = None) -> None:
        if isinstance(problem, Ending) and problem.details:
            log.error("%s", problem.details)
        self.tell(Message(problem.message, [remedy] if remedy else []))

    def dismiss(self) -> None:
        self.told.emit(None)

    def _follow(self, before: Experiment, refit: bool) -> None:
        now = self.experiment
        self.show_slide(None)
        if now.lesson != before.lesson or (now.preset is not None and refit):
            self.player.pause()
            self.dismiss()
            self._steered = False
        if refit and now.preset is None and (tip := advice(now)):
            self.tell(Message(tip[0], [tip[1]], calm=True))
        elif refit and not self._ending_told:
            self.dismiss()
        result = now.sweep or (before.sweep and now.lesson == before.lesson) or self._shows_result(before, refit)
        step = self.restoring.step if self.restoring else LAST if result else None
        self.runs.active = now.pane
        self.runs.follow(now.panes, refit, step)

    def _shows_result(self, before: Experiment, refit: bool) -> bool:
        """Points drawn into a run that nobody has stepped through take it to its end, where they have an effect.

        Whoever went to the first step on purpose, or has a class or a question before them, is left there.
        """
        data = self.experiment.data
        flat = len(data.features) <= 2  # of more columns, the last step may show another pair
        drawn = flat and self.document.gesture is not None and not refit and len(data) > len(before.data)
        teaching = self.presenting or self.runs.practising or self.document.lecture is not None
        return drawn and self.runs.wanted == 0 and not self._steered and not teaching

    def _note_steering(self) -> None:
        self._steered = True

    def _tell_ending(self) -> None:
        """A message comes with the run's last step, and stays until a run no longer has it."""
        runner = self.runs.runner
        if (ending := runner.ending) is None:
            return
        own = ending.name in ("differs", "error")  # the bar under the panes says it
        due = ending.message and not own and (runner.step >= runner.steps - 1 or ending.name != "diverged")
        if due and ending is not self._ending_told:
            if ending.details:
                log.error("%s", ending.details)
            self.tell(Message(ending.message, ending.remedies, calm=ending.name in ("unsuitable", "limit")))
        elif not due and self._ending_told:
            self.dismiss()
        self._ending_told = ending if due else None
