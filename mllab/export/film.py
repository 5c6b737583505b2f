"""A run as a film, tweened as in the window. One frame is held at a time."""

from collections.abc import Iterator
from dataclasses import replace
from typing import BinaryIO

from PySide6.QtCore import QEasingCurve, QRectF
from PySide6.QtGui import QImage, QPainter

from mllab.export.blocks import stacked
from mllab.export.encoders import write_gif, write_mp4
from mllab.export.media import Size, image_of
from mllab.export.picture import MARGIN, Picture, compose, page
from mllab.export.request import RATE, Request, frames_a_step
from mllab.export.stills import Replay, reporting, spread
from mllab.plots.layout import GAP
from mllab.plots.sheet import Block, Sheet
from mllab.plots.style import THEMES, Style, em_for
from mllab.plots.text import Align, laid, write
from mllab.scene.marks import Role
from mllab.scene.tween import MOTION_MS, STEP_MS, Tween
from mllab.text import Words, dotted
from mllab.text.messages import Joined

LINGER = RATE  # more frames of the last step, before a player starts again
SAMPLES = 8  # steps whose colours make a GIF's palette
CAPTION = 20


def write_film(file: BinaryIO, suffix: str, show: Replay, steps: range, request: Request) -> None:
    width, height = request.size
    size = (width, height) if suffix == ".gif" else (width - width % 2, height - height % 2)  # as H.264 needs
    film = Film(show, steps, size, Style(THEMES[request.theme], em_for(*size), request.language), request.bare)
    if suffix == ".gif":
        samples = (image_of(film.picture(step).paint, size) for step in spread(steps, SAMPLES))
        write_gif(file, size, film.shots(request.speed), samples)
    else:
        write_mp4(file, size, film.shots(request.speed))


class Film:
    def __init__(self, show: Replay, steps: range, size: Size, style: Style, bare: bool) -> None:
        self._show, self._steps, self._size, self._style, self._bare = show, steps, size, style, bare
        show.steady(steps)
        self._page = page(size, style)
        self._sheet = Sheet(style, self._page.width() - 2 * style.px(MARGIN))
        self._strip = 0 if bare or show.experiment.others else self._strip_height()

    def _strip_height(self) -> int:
        """One height for all steps, so that the panels never jump."""
        told = (self._show.recordings[0].explain(step) for step in spread(self._steps, 100))
        tallest = max(self._subtitle("", each.caption, "").height for each in told)
        return round(min(tallest + 2 * self._style.px(MARGIN), self._page.height() / 3))

    def _subtitle(self, heading: Words, caption: Words, aside: Words) -> Block:
        style = self._style

        def paint(painter: QPainter, rect: QRectF) -> None:
            width = min(laid(style, style.say(aside), 16).width, 0.65 * rect.width())
            write(
                painter, style, rect.adjusted(0, 0, -width - style.px(12), 0), style.say(heading), 17, Role.ACCENT, True
            )
            write(
                painter,
                style,
                rect.adjusted(rect.width() - width, 0, 0, 0),
                style.say(aside),
                16,
                Role.MUTED,
                align=Align.AlignRight,
            )

        return stacked([Block("heading", style.px(26), paint), self._sheet.words("caption", caption, CAPTION, gap=0)])

    def picture(self, step: int) -> Picture:
        """One pane has its caption underneath; a comparison has all of them at the side."""
        show, style, whole = self._show, self._style, self._page
        if not self._strip:
            return compose(show, step, self._size, style, self._bare, formulas=False)
        still = show.still(step, whole.adjusted(0, 0, 0, -self._strip - round(style.px(GAP))), style)
        pane = still.panes[0]
        scores = [Joined(score, (" ", " ")) for score in pane.frame.scores] if pane.frame else []
        words = self._subtitle(dotted(show.title, pane.heading), pane.caption, dotted(*scores, show.place(step)))
        return Picture(self._size, still, whole.adjusted(0, whole.height() - self._strip, 0, 0), words)

    def shots(self, speed: float | None) -> Iterator[tuple[QImage, int]]:
        """Each picture, and for how many frames it stays."""
        ease = QEasingCurve(QEasingCurve.Type.InOutCubic)
        before: Picture | None = None
        for step in reporting(self._steps):
            now = self.picture(step)
            frames = frames_a_step(speed, self._unread(before, now))
            moving = int(frames_a_step(speed) * MOTION_MS / STEP_MS) if before else 0
            if before:
                for moment in _between(
                    before, now, [ease.valueForProgress((i + 1) / (moving + 1)) for i in range(moving)]
                ):
                    yield image_of(moment.paint, self._size), 1
            yield image_of(now.paint, self._size), frames - moving + LINGER * (step == self._steps[-1])
            before = now

    def _unread(self, before: Picture | None, now: Picture) -> str:
        """The captions that have changed. One that panes share is read once."""
        read = self._captions(before) if before else set()
        return "".join(self._captions(now) - read)

    def _captions(self, picture: Picture) -> set[str]:
        return {self._style.say(pane.caption) for pane in picture.still.panes if not self._bare}


def _between(old: Picture, new: Picture, times: list[float]) -> Iterator[Picture]:
    tweens = [
        {key: Tween(was.plots.get(key, plot), plot) for key, plot in pane.plots.items()}
        if was.frame and pane.frame and was.frame.step != pane.frame.step  # a run that has ended stays still
        else {}
        for was, pane in zip(old.still.panes, new.still.panes, strict=True)
    ]
    for t in times:
        panes = [
            replace(pane, plots={**pane.plots, **{key: tween.at(t) for key, tween in own.items()}})
            for pane, own in zip(new.still.panes, tweens, strict=True)
        ]
        yield replace(new, still=replace(new.still, panes=panes))
