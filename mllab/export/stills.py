"""The runs of an experiment's panes on one timeline, and the panels that they show at one step."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from mllab import progress
from mllab.documents.experiment import Experiment
from mllab.documents.saved import LAST
from mllab.lessonkit.endings import ENDINGS, Ending
from mllab.plots.board import paint_panels
from mllab.plots.layout import GAP, HEADER, Content, Slot, lay_out
from mllab.plots.panel import Showing
from mllab.plots.scores import paint_pane_header, paint_scores, pane_header_height, scoreboard_height, scoreboard_panels
from mllab.plots.style import Style
from mllab.runs import comparison
from mllab.runs.outline import Outline, joint_outline, lined_up
from mllab.runs.recorder import Recording
from mllab.runs.recordings import recording_of
from mllab.scene.frame import Frame, Plot, View, Viewpoint
from mllab.scene.geometry import Bounds
from mllab.text import InputError, Words, dotted, listed, tr

RECORDING = 0.1  # its share of an export's progress
Slots = Mapping[str, Slot]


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
    def full_heading(self) -> Words:
        """In a comparison, after the pane's name."""
        return self.heading if self.header.isNull() else dotted(self.title, self.heading)

    @property
    def caption(self) -> Words:
        return self.frame.explanation.caption if self.frame else self.ending.message

    def paint(self, painter: QPainter, style: Style, board: int) -> None:
        notes = self.frame.notes if self.frame else (self.caption,)
        showing = {
            key: Showing(self.plots.get(key), self.experiment.data, self.cameras.get(key), () if i else notes)
            for i, key in enumerate(self.slots)
        }
        paint_panels(painter, style, self.slots, showing, board)


def fitted(
    recording: Recording, step: int, view: View, cameras: Mapping[str, Bounds], slots_for: Callable[[Content], Slots]
) -> tuple[Slots, Frame]:
    """The layout depends on what the panels hold, and some frames depend on the layout."""

    def frame_in(slots: Slots, view: View) -> Frame:
        return recording.frame(step, replace(view, ports={k: s.port(cameras.get(k)) for k, s in slots.items()}))

    draft = frame_in(slots_for(Content()), replace(view, fine=False))
    plots = {**draft.plots, **(draft.question.plots if draft.question else {})}
    slots = slots_for(Content(plots, cameras, notes=() if view.practice else draft.notes))
    return slots, frame_in(slots, view) if draft.sampled or view.practice else draft


@dataclass(frozen=True)
class Still:
    style: Style
    area: QRectF
    panes: Sequence[Pane]
    scoreboard: QRectF

    def paint(self, painter: QPainter) -> None:
        painter.fillRect(self.area, QColor(self.style.theme.desk))
        for i, pane in enumerate(self.panes):
            pane.paint(painter, self.style, board=i)
        if len(self.panes) > 1:
            for i, pane in enumerate(self.panes):
                paint_pane_header(painter, self.style, pane.header, i, pane.title, pane.heading)
            frames, racing = [p.frame for p in self.panes], comparison.is_race([p.experiment for p in self.panes])
            cells = comparison.score_table([pane.title for pane in self.panes], frames)
            slots, showing = scoreboard_panels(self.style, self.scoreboard, comparison.race(frames), racing)
            paint_panels(painter, self.style, slots, showing, board=len(self.panes))
            paint_scores(painter, self.style, slots["scores"], cells)


class Replay:
    """A shorter run waits at its last step, or, lined up, in each round: as in the window."""

    def __init__(
        self, experiment: Experiment, viewpoint: Viewpoint | None = None, ready: Recording | None = None
    ) -> None:
        """`ready` is the active pane's recording, if there is one already."""
        self.experiment, self.viewpoint = experiment, viewpoint or Viewpoint()
        self.recordings = [recording_of(pane) for pane in experiment.panes]
        if ready is not None:
            self.recordings[experiment.pane] = ready
        self.titles = comparison.titles(experiment.panes)
        self._moments: list[tuple[int, ...]] = []  # of panes that are lined up
        self._steady: dict[int, dict[str, Plot]] = {}

    def record(self, last: int = LAST) -> "Replay":
        """As far as a step."""
        by_round = self.viewpoint.by_round and len(self.recordings) > 1
        last = LAST if by_round else last
        for i, recording in enumerate(self.recordings):
            while recording.ending is None and len(recording) <= last + 1:  # one more, to see if the run ends there
                recording.finish(len(recording))
                if len(recording) % 10 == 1 and (done := recording.progress()):
                    progress.reached(RECORDING * (i + done) / len(self.recordings))
            if (ending := recording.ending) and ending.name == "failed":
                raise RuntimeError(ending.details)
        if by_round:
            self._moments = lined_up([recording.outline() for recording in self.recordings])
        if not self.steps and (ending := self.recordings[self.experiment.pane].ending):
            raise InputError(ending.message)
        return self

    @property
    def steps(self) -> int:
        return len(self._moments) or max(map(len, self.recordings))

    @property
    def outline(self) -> Outline:
        outlines = [recording.outline() for recording in self.recordings]
        return joint_outline(outlines, self._moments) or max(outlines, key=len)

    def own_step(self, pane: int, step: int) -> int:
        if self._moments:
            return self._moments[min(step, self.steps - 1)][pane]
        return min(step, len(self.recordings[pane]) - 1)

    @property
    def title(self) -> Words:
        return listed(dict.fromkeys(pane.title for pane in self.experiment.panes))

    def place(self, step: int) -> Words:
        if all(recording.ending for recording in self.recordings):
            return tr("Step {step} of {steps}", step=step + 1, steps=self.steps)
        return tr("Step {step}", step=step + 1)

    def steady(self, steps: range) -> None:
        """Lays every step out alike, with each panel that has something to show in these, so that none jumps."""
        for index, recording in enumerate(self.recordings):
            held = [self.own_step(index, step) for step in spread(steps, 5)] if len(recording) else []
            frames = (recording.frame(step, View(fine=False)) for step in held)
            self._steady[index] = {key: plot for frame in frames for key, plot in frame.plots.items() if plot.marks}

    def still(self, step: int, area: QRectF, style: Style, fine: bool = True) -> Still:
        count = len(self.recordings)
        if count == 1:
            return Still(style, area, [self._pane(0, step, QRectF(), area, style, fine)], QRectF())
        gap = round(style.px(GAP))
        scores = min(scoreboard_height(style, count, comparison.is_race(self.experiment.panes)), area.height() // 2.5)
        columns = count if count == 3 and area.width() > 1.5 * area.height() else 2
        rows = -(-count // columns)
        width, height = (area.width() + gap) // columns, (area.height() - scores) // rows
        header = max(round(style.px(HEADER)), *(pane_header_height(style, width - gap, title) for title in self.titles))
        panes = []
        for i in range(count):
            left, top = area.left() + i % columns * width, area.top() + i // columns * height
            body = QRectF(left, top + header + gap // 3, width - gap, height - gap - header - gap // 3)
            panes.append(self._pane(i, step, QRectF(left, top, width - gap, header), body, style, fine))
        return Still(style, area, panes, area.adjusted(0, area.height() - scores, 0, 0))

    def _pane(self, index: int, step: int, header: QRectF, body: QRectF, style: Style, fine: bool) -> Pane:
        recording, viewpoint = self.recordings[index], self._viewpoint(index)
        panels = recording.experiment.about.panels

        def slots_for(content: Content) -> Slots:
            """A page cannot be clicked, so only what the user has folded away is left out."""
            content = replace(content, plots=self._steady.get(index, content.plots))
            shown = [p for p in content.filled(panels) if p is panels[0] or viewpoint.opened.get(p.key, True)]
            return lay_out([p for p in panels if p.key == viewpoint.enlarged] or shown or panels, body, style, content)

        view, step = View(fine=fine, folds=viewpoint.nodes, picked=viewpoint.picked), self.own_step(index, step)
        slots, frame = slots_for(Content({})), None
        if len(recording):
            slots, frame = fitted(recording, step, view, viewpoint.cameras, slots_for)
        plots, ending = frame.plots if frame else {}, recording.ending or Ending("done")
        return Pane(recording.experiment, self.titles[index], header, slots, viewpoint.cameras, frame, plots, ending)

    def _viewpoint(self, index: int) -> Viewpoint:
        """In a comparison each pane shows its main panel, and follows the active pane's pan and zoom."""
        active, pane = self.experiment, self.recordings[index].experiment
        if not active.others:
            return self.viewpoint
        main = pane.about.panels[0].key
        if index == active.pane:
            return replace(self.viewpoint, enlarged=self.viewpoint.enlarged or main)
        cameras = self.viewpoint.cameras.items()
        return Viewpoint({k: b for k, b in cameras if comparison.units(active, k) == comparison.units(pane, k)}, main)
