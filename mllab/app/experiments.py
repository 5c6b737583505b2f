"""What can be done with a run besides watching it: sweep it, change it on its way, hand it on, and script it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from uuid import uuid4

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QApplication

from mllab.app.files.background import SMALL, BackgroundTask
from mllab.app.panels.fields import extent, fields
from mllab.app.session import Message, Session
from mllab.disk import file_errors
from mllab.documents.experiment import Experiment
from mllab.documents.saved import LAST, SUFFIX, save
from mllab.documents.sweep import Sweep, Varied, can_vary, is_supervised, usual_values
from mllab.lessonkit.parameters import Number
from mllab.runs.chaining import output_of
from mllab.runs.scripts import Script
from mllab.text import InputError, Words, listed, tr

SEEDS, SOME_SEEDS, HOLDOUT = 20, 5, 0.3


def sweepable(experiment: Experiment) -> dict[str, Words]:
    found = fields(experiment).items()
    return {key: f.parameter.label for key, f in found if f.applies and not f.within and can_vary(f.parameter)}


class Experiments(QObject):
    continuing_changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session, self._document = session, session.document
        self.task = BackgroundTask(self)
        self._last_place, self._shown_after = 0, -1
        self.folder: Path | None = None  # for the files that copied scripts read
        self._document.changed.connect(self._follow)

    # Sweeps

    def usual(self, name: str) -> Varied:
        now = self._session.experiment
        parameter = now.about.parameter(name)
        return Varied(
            name, usual_values(parameter, extent(now) if isinstance(parameter, Number) and parameter.length else 1)
        )

    def sweep(self, name: str = "") -> None:
        """By default, the lesson's first parameter."""
        if name := name or next(iter(sweepable(self._session.experiment)), ""):
            decisions = self._session.runs.runner.decisions
            random = bool(decisions and decisions.random) or is_supervised(self._session.experiment.base.about)
            self.show(Sweep((self.usual(name),), SOME_SEEDS if random else 1))

    def try_seeds(self) -> None:
        self.show(Sweep(seeds=SEEDS))

    def importance(self) -> None:
        self.show(Sweep(importance=True))

    def show(self, sweep: Sweep | None) -> None:
        """A lesson that predicts gets some rows to be tested on, if it has none."""
        now = self._session.experiment
        if (
            sweep
            and not now.sweep
            and is_supervised(now.about)
            and not now.values["holdout"]
            and now.data.split is None
        ):
            now = now.with_values({"holdout": HOLDOUT})
        try:
            self._document.apply(now.with_sweep(sweep), refit=True)
        except InputError as error:
            self._session.report(error)

    # Going on from a step

    @property
    def continuing(self) -> bool:
        return self._document.place is not None

    def continue_here(self, on: bool) -> None:
        now = self._session.experiment
        live = [p.label for p in now.about.parameters.values() if p.live and not now.sweep]
        self._document.place = self._place if on and live else None
        self._session.player.pause()
        self._shown_after = -1
        if on and live:
            words = tr(
                "A change now takes effect after the step on screen. These can change: {names}.", names=listed(live)
            )
            self._session.tell(Message(words, calm=True, brief=True))
        elif on:
            self._session.tell(
                Message(tr("No parameter here can change in the middle of a run."), calm=True, brief=True)
            )
        self.continuing_changed.emit()

    def _place(self) -> int:
        """A change shows the step after it. Until the user goes elsewhere, further changes amend that one."""
        runs, runner = self._session.runs, self._session.runs.runner
        if self._shown_after != runs.wanted and runner.outline:
            self._last_place, self._shown_after = runner.outline[runner.step].place, runs.step + 1
        return self._last_place

    def drop_changes(self) -> None:
        self._document.apply(replace(self._session.experiment, changes=()))

    def _follow(self, before: Experiment, refit: bool) -> None:
        if self.continuing and (refit or before.subject != self._session.experiment.subject):
            self.continue_here(False)
        elif self.continuing and self._document.making and before.changes != self._session.experiment.changes:
            self._session.runs.seek(self._shown_after)

    # Handing on

    def use_as_data(self) -> None:
        now, runner = self._session.experiment, self._session.runs.runner
        self.task.start(
            partial(output_of, now.base, LAST if now.sweep else runner.step),
            False,
            self._document.load,
            self._session.report,
        )

    def copy(self, form: Callable[[Script], str]) -> None:
        if any(pane.program for pane in self._session.experiment.panes):
            self._session.tell(Message(tr("To script your own code, use mllab run FILE.py."), calm=True, brief=True))
            return
        runs = self._session.runs
        view = replace(self._session.snapshot(), step=LAST if runs.at_end else runs.step)
        script = Script(view, (self.folder or Path.home()) / f"{view.experiment.lesson}-{uuid4().hex[:8]}{SUFFIX}")

        def done(result: object = None) -> None:
            QApplication.clipboard().setText(form(script))
            note = tr("Copied. It reads {path}, which holds this view.", path=str(script.file))
            self._session.tell(Message(note if script.needs_file else tr("Copied."), calm=True, brief=True))

        if script.needs_file:
            with file_errors(script.file.parent):
                script.file.parent.mkdir(parents=True, exist_ok=True)
            self.task.start(partial(save, script.file, view), view.cells < SMALL, done, self._session.report)
        else:
            done()
