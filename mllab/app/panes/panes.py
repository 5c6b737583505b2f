"""Keeps a pane for each of the document's, with their views linked. The side panels work on the active one."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QRectF, Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from mllab.app.appearance import Appearance
from mllab.app.canvas.canvas import Canvas
from mllab.app.canvas.gestures import ToolState
from mllab.app.canvas.stage import Stage
from mllab.app.experiments import Experiments
from mllab.app.panes.pane import Pane
from mllab.app.panes.scoreboard import Scoreboard
from mllab.app.panes.sweep_bar import SweepBar
from mllab.app.panes.usage import UsageBar
from mllab.app.runner import Runner
from mllab.app.session import Session
from mllab.documents.experiment import Experiment
from mllab.documents.saved import Saved
from mllab.lessonkit.endings import ENDINGS
from mllab.plots.style import Style
from mllab.runs import comparison
from mllab.scene.frame import Frame, Viewpoint


class Panes(QWidget):
    shown = Signal(object)  # the active pane's frame
    fetched = Signal(object)

    def __init__(self, session: Session, experiments: Experiments, appearance: Appearance) -> None:
        super().__init__()
        self._session, self._document, self._runs = session, session.document, session.runs
        self.appearance, self.tool_state = appearance, ToolState(session.document)
        self._canvas_appearance = Appearance(appearance.style, self)
        self.scoreboard = Scoreboard(appearance)
        self.screen_frame: Callable[[Pane, Frame], Frame] = lambda pane, frame: frame  # practice may hold one back
        self.panes: list[Pane] = []
        self._footer: QWidget | None = None
        self.usage = UsageBar(session, appearance)
        self.sweep = SweepBar(session, experiments, appearance)
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        appearance.changed.connect(self._arrange)
        session.viewpoint = self._viewpoint
        session.restored.connect(self._look_at)
        session.lit.connect(self._light)
        self.shown.connect(session.viewed)
        self._runs.assigned.connect(self._follow)
        self._runs.preparing.connect(self._size_spares)
        self._follow(refit=True)

    @property
    def active(self) -> Pane:
        return self.panes[min(self._document.experiment.pane, len(self.panes) - 1)]

    @property
    def canvases(self) -> list[Canvas]:
        return [pane.canvas for pane in self.panes]

    @property
    def canvas(self) -> Canvas:
        return self.active.canvas

    def _viewpoint(self) -> Viewpoint:
        return self.canvas.stage.viewpoint

    def _look_at(self, viewpoint: Viewpoint) -> None:
        self.canvas.look_at(viewpoint)

    def _follow(self, refit: bool) -> None:
        runs, count = self._runs, len(self.panes)
        regrouped = count != len(runs.runners)
        while len(self.panes) > len(runs.runners):
            self._drop(self.panes.pop())
        for i, (experiment, runner) in enumerate(zip(runs.experiments, runs.runners, strict=True)):
            if i >= count:
                self.panes.append(self._new_pane(i, experiment, runner))
            self._update(self.panes[i], experiment, runner, refit, regrouped)
        if regrouped:
            self._arrange()
            self._link(self.panes[0], always=True)
        self._describe()

    def _update(self, pane: Pane, experiment: Experiment, runner: Runner, refit: bool, regrouped: bool) -> None:
        canvas = pane.canvas
        relaid = regrouped or canvas.experiment.subject != experiment.subject
        if canvas.experiment != experiment or refit:
            canvas.follow(experiment, refit)
        if relaid and self._document.experiment.others:  # a pane has room for the main picture alone
            canvas.look_at(Viewpoint(canvas.stage.cameras, experiment.about.panels[0].key))
        elif regrouped and canvas.stage.enlarged:
            canvas.look_at(Viewpoint(canvas.stage.cameras))
        if runner is not pane.runner:
            pane.take(runner)
            runner.look_through(canvas.stage.view())
            self._show(pane, runner.frame, stepped=False)

    def _size_spares(self, saved: Saved) -> None:
        """What is recorded out of sight is drawn for the room that it will have."""
        wanted = saved.experiment.panes
        columns, rows = min(len(wanted), 2), 1 + (len(wanted) > 2)
        for spare, experiment in zip(self._runs.spares, wanted, strict=False):
            stage = Stage(experiment)
            stage.enlarged = experiment.about.panels[0].key if len(wanted) > 1 else saved.viewpoint.enlarged
            stage.arrange(QRectF(0, 0, self.width() / columns, self.height() / rows), self._style_for(len(wanted)))
            spare.look_through(stage.view())

    def _new_pane(self, index: int, experiment: Experiment, runner: Runner) -> Pane:
        pane = Pane(runner, self.tool_state, experiment, self.appearance, self._canvas_appearance, index)
        pane.shown.connect(partial(self._show, pane))
        pane.fetched.connect(partial(self._fetched, pane))
        pane.canvas.rewound.connect(self._session.player.first)
        pane.canvas.looked.connect(lambda: self._link(pane))
        pane.canvas.ties_pointed.connect(partial(self._pointed, pane))
        pane.canvas.selected.connect(partial(self._share_selection, pane))
        for signal in (pane.canvas.pressed, pane.header.pressed):
            signal.connect(partial(self._document.activate, index))
        pane.header.widened.connect(self._level_headers)
        pane.header.close_button.clicked.connect(partial(self.close_pane, index))
        if pane.runner.frame:
            pane.canvas.show_frame(pane.runner.frame, experiment)
        return pane

    def _drop(self, pane: Pane) -> None:
        pane.hide()
        self._grid.removeWidget(pane)
        pane.deleteLater()

    def add_footer(self, widget: QWidget) -> None:
        self._footer = widget
        self._arrange()

    def close_pane(self, index: int) -> None:
        self._document.apply(self._document.experiment.without_pane(index))

    def _style_for(self, panes: int) -> Style:
        """Smaller legends and marks, in panes that have a quarter of the room."""
        return replace(self.appearance.style, em=round(self.appearance.style.em * (0.8 if panes > 2 else 1)))

    def _arrange(self) -> None:
        many = len(self.panes) > 1
        self._canvas_appearance.change(**vars(self._style_for(len(self.panes))))
        self._grid.setSpacing(round(self.appearance.style.px(8)))
        for pane in self.panes:
            self._grid.addWidget(pane, 2 + pane.index // 2, pane.index % 2)
            pane.header.setVisible(many)
            pane.show()
        self._grid.addWidget(self.usage, 0, 0, 1, 1 + many)
        self._grid.addWidget(self.sweep, 1, 0, 1, 1 + many)
        self.usage.follow()
        self.sweep.follow()
        self._grid.addWidget(self.scoreboard, 4, 0, 1, 1 + many)
        self.scoreboard.setVisible(many)
        if self._footer:
            self._grid.addWidget(self._footer, 5, 0, 1, 1 + many)
        self._grid.setColumnStretch(0, 1)
        self._grid.setColumnStretch(1, int(many))
        self._describe()

    def show_again(self) -> None:
        for pane in self.panes:
            if pane.runner.frame:
                self._show(pane, pane.runner.frame, stepped=True)

    def _show(self, pane: Pane, frame: Frame | None, stepped: bool) -> None:
        of = pane.runner.experiment
        if of is not None and of.subject == pane.canvas.experiment.subject:
            frame = frame and self.screen_frame(pane, frame)
            pane.canvas.show_frame(frame, of, self._session.player.motion_ms if stepped else 0)
            self._describe()
            if pane is self.active:
                self.shown.emit(frame)

    def _pointed(self, pane: Pane, ties: frozenset[int]) -> None:
        if pane is self.active:
            self._session.lit.emit(ties)

    def _light(self, ties: frozenset[int]) -> None:
        for pane in self.panes:
            pane.canvas.light(ties if pane is self.active else frozenset())

    def _fetched(self, pane: Pane, frame: Frame) -> None:
        if pane is self.active:
            self.fetched.emit(frame)

    def _describe(self) -> None:
        if len(self.panes) < 2:
            return
        experiments, frames = [c.experiment for c in self.canvases], [c.stage.frame for c in self.canvases]
        for pane, title, frame in zip(self.panes, comparison.titles(experiments), frames, strict=True):
            header, ending = pane.header, pane.runner.ending
            header.title, header.active = title, pane is self.active
            header.status = frame.explanation.heading if frame else ENDINGS[ending.name] if ending else ""
            header.update()
        self._level_headers()
        self.scoreboard.show_frames(experiments, frames)

    def _level_headers(self) -> None:
        """All are as high as the highest, so that the pictures stay the same size."""
        height = max(pane.header.needed_height() for pane in self.panes)
        for pane in self.panes:
            pane.header.setFixedHeight(height)

    def _link(self, source: Pane, always: bool = False) -> None:
        self._session.viewed.emit()
        cameras, before = dict(source.canvas.stage.cameras), {} if always else source.cameras
        source.cameras = cameras
        moved = {key for key in cameras | before if cameras.get(key) != before.get(key)}
        for pane in (pane for pane in self.panes if pane is not source and moved):
            mine, theirs = source.canvas.experiment, pane.canvas.experiment
            linked = {key for key in moved if comparison.units(mine, key) == comparison.units(theirs, key)}
            stage = pane.canvas.stage
            pane.cameras = {key: b for key, b in stage.cameras.items() if key not in linked}
            pane.cameras |= {key: cameras[key] for key in linked if key in cameras}
            pane.canvas.look_at(replace(stage.viewpoint, cameras=pane.cameras))

    def _share_selection(self, source: Pane) -> None:
        """The table listens to the first canvas."""
        for pane in self.panes:
            pane.canvas.update()
        if source.index:
            self.panes[0].canvas.selected.emit()

    def set_tool(self, name: str) -> None:
        for canvas in self.canvases:
            canvas.set_tool(name)
