"""The runs of an experiment's panes on one timeline, and the panels that they show at one step."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from mllab import catalogue, progress
from mllab.engine import comparison
from mllab.engine.endings import ENDINGS, Ending
from mllab.engine.experiment import Experiment
from mllab.engine.protocol import LAST
from mllab.engine.recorder import Recording
from mllab.plots.board import GAP, HEADER, Slot, lay_out, paint_panel
from mllab.plots.scores import paint_pane_header, paint_scoreboard, scoreboard_height
from mllab.plots.style import Style
from mllab.scene.frame import Frame, Plot, View, Viewpoint
from mllab.scene.geometry import Bounds
from mllab.text import InputError, Words, listed, tr

RECORDING = 0.1  # its share of an export's progress


def reporting(steps: Sequence[int]) -> Iterator[int]:
    for done, step in enumerate(steps, 1):
        yield step
        progress.reached(RECORDING + (1 - RECORDING) * done / len(steps))


def spread(steps: range, most: int) -> list[int]:
    """Evenly, from the first to the last."""
    return sorted({steps[i * (len(steps) - 1) // (most - 1)] for i in range(most)})


@dataclass(frozen=True)
class Pane:
    experiment: Experiment
    title: Words
    header: QRectF
    slots: Mapping[str, Slot]
    cameras: Mapping[str, Bounds]
    frame: Frame | None  # None where the lesson cannot run
    plots: Mapping[str, Plot]  # the frame's, or those of a moment on the way to it
    ending: Ending

    @property
    def heading(self) -> Words:
        return self.frame.explanation.heading if self.frame else ENDINGS[self.ending.name]

    @property
    def caption(self) -> Words:
        return self.frame.explanation.caption if self.frame else self.ending.message

    def paint(self, painter: QPainter, style: Style) -> None:
        for i, (key, slot) in enumerate(self.slots.items()):
            notes = () if i else self.frame.notes if self.frame else (self.caption,)
            paint_panel(painter, style, slot, self.plots.get(key), self.experiment.data, self.cameras.get(key), notes)


@dataclass(frozen=True)
class Still:
    style: Style
    area: QRectF
    panes: Sequence[Pane]
    scoreboard: QRectF

    def paint(self, painter: QPainter) -> None:
        painter.fillRect(self.area, QColor(self.style.theme.desk))
        for pane in self.panes:
            pane.paint(painter, self.style)
        if len(self.panes) > 1:
            for i, pane in enumerate(self.panes):
                paint_pane_header(painter, self.style, pane.header, i, pane.title, pane.heading)
            frames, racing = [p.frame for p in self.panes], comparison.is_race([p.experiment for p in self.panes])
            cells = comparison.score_table([pane.title for pane in self.panes], frames)
            paint_scoreboard(painter, self.style, self.scoreboard, cells, comparison.race(frames), racing)


class Replay:
    """A shorter run waits at its last step, as in the window."""

    def __init__(
        self, experiment: Experiment, viewpoint: Viewpoint | None = None, ready: Recording | None = None
    ) -> None:
        """`ready` is the active pane's recording, if there is one already."""
        self.experiment, self.viewpoint = experiment, viewpoint or Viewpoint()
        self.recordings = [Recording(pane) for pane in experiment.panes]
        if ready is not None:
            self.recordings[experiment.pane] = ready
        self.titles = comparison.titles(experiment.panes)

    def record(self, last: int = LAST) -> "Replay":
        """As far as a step."""
        for i, recording in enumerate(self.recordings):
            while recording.ending is None and len(recording) <= last + 1:  # one more, to see if the run ends there
                recording.finish(len(recording))
                if len(recording) % 10 == 1 and (done := recording.progress()):
                    progress.reached(RECORDING * (i + done) / len(self.recordings))
            if (ending := recording.ending) and ending.name == "failed":
                raise RuntimeError(ending.details)
        if not self.steps and (ending := self.recordings[self.experiment.pane].ending):
            raise InputError(ending.message)
        return self

    @property
    def steps(self) -> int:
        return max(map(len, self.recordings))

    @property
    def title(self) -> Words:
        return listed(dict.fromkeys(catalogue.entry(pane.lesson).title for pane in self.experiment.panes))

    def place(self, step: int) -> Words:
        if all(recording.ending for recording in self.recordings):
            return tr("Step {step} of {steps}", step=step + 1, steps=self.steps)
        return tr("Step {step}", step=step + 1)

    def still(self, step: int, area: QRectF, style: Style, fine: bool = True) -> Still:
        count = len(self.recordings)
        if count == 1:
            return Still(style, area, [self._pane(0, step, QRectF(), area, style, fine)], QRectF())
        gap, header = round(style.px(GAP)), round(style.px(HEADER))
        scores = min(scoreboard_height(style, count, comparison.is_race(self.experiment.panes)), area.height() // 2.5)
        columns = count if count == 3 and area.width() > 1.5 * area.height() else 2
        rows = -(-count // columns)
        width, height = (area.width() + gap) // columns, (area.height() - scores) // rows
        panes = []
        for i in range(count):
            left, top = area.left() + i % columns * width, area.top() + i // columns * height
            body = QRectF(left, top + header + gap // 3, width - gap, height - gap - header - gap // 3)
            panes.append(self._pane(i, step, QRectF(left, top, width - gap, header), body, style, fine))
        return Still(style, area, panes, area.adjusted(0, area.height() - scores, 0, 0))

    def _pane(self, index: int, step: int, header: QRectF, body: QRectF, style: Style, fine: bool) -> Pane:
        recording, viewpoint = self.recordings[index], self._outlook(index)
        panels = recording.experiment.about.panels
        slots = lay_out([p for p in panels if p.key == viewpoint.enlarged] or panels, body, style)
        view = View({key: slot.port(viewpoint.cameras.get(key)) for key, slot in slots.items()}, fine, viewpoint.folds)
        frame = recording.frame(min(step, len(recording) - 1), view) if len(recording) else None
        plots, ending = frame.plots if frame else {}, recording.ending or Ending("done")
        return Pane(recording.experiment, self.titles[index], header, slots, viewpoint.cameras, frame, plots, ending)

    def _outlook(self, index: int) -> Viewpoint:
        """In a comparison each pane shows its main panel, and follows the active pane's pan and zoom."""
        active, pane = self.experiment, self.recordings[index].experiment
        if not active.others:
            return self.viewpoint
        main = pane.about.panels[0].key
        if index == active.pane:
            return replace(self.viewpoint, enlarged=self.viewpoint.enlarged or main)
        cameras = self.viewpoint.cameras.items()
        return Viewpoint({k: b for k, b in cameras if comparison.units(active, k) == comparison.units(pane, k)}, main)
