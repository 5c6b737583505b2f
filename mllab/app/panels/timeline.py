"""Play, step, scrub and speed, with the progress of a run that is still being recorded."""

from collections.abc import Callable

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QProgressBar, QPushButton

from mllab.app.appearance import Appearance
from mllab.app.icons import icon
from mllab.app.panels.track import Track
from mllab.app.panels.widgets import Card, Combo, stack
from mllab.app.player import SPEEDS
from mllab.app.runs import QUICK
from mllab.app.session import Session
from mllab.lessonkit.endings import ENDINGS
from mllab.text import Text, Words, number, tr


class Timeline(Card):
    MARGINS = (5, 1, 5, 2)

    def __init__(self, session: Session, appearance: Appearance) -> None:
        super().__init__(appearance, across=True)
        runs, player = self._runs, self._player = session.runs, session.player
        self._session = session
        self.buttons: dict[str, QPushButton] = {}
        self._add("first", tr("First step"), player.first)
        self._add("back", tr("Step back"), player.back)
        self.play = appearance.button(tr("Play"), "primary")
        self.play.clicked.connect(player.toggle)
        self.box.addWidget(self.play)
        self._add("forward", tr("Step forward"), player.forward)
        self._add("last", tr("Last step"), player.last)
        self.slider = appearance.word(Track(appearance), accessibleName=tr("Step"))
        self.slider.valueChanged.connect(self._scrub)
        self.slider.opened.connect(session.open_skipped)
        self.position = appearance.label("")
        self.position.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.ending = appearance.label("", "ending")
        self.ending.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.bar = QProgressBar(textVisible=False)
        self.cancel = appearance.button(tr("Cancel"))
        self.cancel.clicked.connect(runs.cancel)
        self.left = appearance.label("", "muted")
        self.recording = stack(self.bar, self.left, self.cancel, across=True)
        self.speed = appearance.word(Combo(), toolTip=tr("Speed"), accessibleName=tr("Speed"))
        self.speed.addItems([f"{number(speed)}×" for speed in SPEEDS])
        self.speed.activated.connect(self._set_speed)
        self.box.addSpacing(6)
        self.box.addWidget(self.slider, 1)
        self._add("skipped", tr("Open the skipped steps"), session.open_skipped)
        self._place = stack(self.position, self.ending, spacing=0)
        for widget in (self._place, self.recording, self.speed):
            self.box.addWidget(widget)
        self.recording.hide()
        self.ending.hide()
        self._slow = QTimer(self, interval=round(1000 * QUICK), singleShot=True)
        self._slow.timeout.connect(self._show_recording)
        self._said: tuple[Words, Words] = ("", "")
        runs.progressed.connect(self._follow)
        player.changed.connect(self._show_player)
        appearance.changed.connect(self._restyle)
        self._restyle()
        self._show_player()

    def _add(self, name: str, title: Text, slot: Callable[[], None]) -> None:
        button = self.appearance.word(self.appearance.button(""), toolTip=title, accessibleName=title)
        button.clicked.connect(lambda: slot())
        self.box.addWidget(button)
        self.buttons[name] = button

    def _restyle(self) -> None:
        style = self.appearance.style
        for name, button in self.buttons.items():
            button.setIcon(icon(name, style.theme))
            button.setIconSize(QSize(style.em, style.em))
        # Fixed widths keep the slider still under the hand while the texts change.
        for widget, width in (
            (self.play, 74),
            (self.bar, 42),
            (self.speed, 76),
        ):
            widget.setFixedWidth(round(style.px(width)))
        self._place.setFixedSize(round(style.px(134)), round(style.px(34)))  # or each text would lay the window out
        self.slider.setFixedHeight(round(style.px(34)))
        self.setMinimumWidth(round(style.px(470)))
        self._fit()

    def _fit(self) -> None:
        """With large text in a small window, the slider keeps its room, and lesser parts give way."""
        px = self.appearance.style.px
        for name in ("first", "last"):
            self.buttons[name].setVisible(self.width() > px(590))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _follow(self) -> None:
        runs = self._runs
        if runs.ending:
            self._slow.stop()
            self.recording.hide()
        elif not self.recording.isVisible():
            if not self._slow.isActive():
                self._slow.start()
            if not runs.caught_up or self.slider.maximum() >= runs.steps:
                return  # a quick rerun: leave things as they are until it ends
        self._show_position()

    def _show_position(self) -> None:
        runs = self._runs
        self.slider.blockSignals(True)
        self.slider.setRange(0, max(0, runs.steps - 1))
        self.slider.setValue(runs.step)
        self.slider.blockSignals(False)
        self.slider.show_outline(() if runs.performing else runs.outline, with_gaps=not runs.lined_up)
        own = runs.runner.outline
        self.buttons["skipped"].setVisible(bool(own) and own[-1].place >= len(own))
        self.buttons["skipped"].setEnabled(self._session.gap is not None)
        position = tr("Step {step} of {steps}", step=runs.step + 1, steps=runs.steps) if runs.steps else ""
        over = runs.ending and (runs.step >= runs.steps - 1 or runs.ending.name not in ("done", "converged", "limit"))
        said = (position, ENDINGS[runs.ending.name] if runs.ending and over and not runs.performing else "")
        if said != self._said:
            self._said = said
            self.appearance.word(self.position, text=said[0])
            self.appearance.word(self.ending, text=said[1]).setVisible(bool(said[1]))
        if self.recording.isVisible():
            self.bar.setRange(0, 0 if runs.share is None else 100)
            self.appearance.word(self.left, text=runs.time_left)
            self.bar.setValue(round(100 * (runs.share or 0)))

    def _show_recording(self) -> None:
        if self._runs.ending is None:
            self.recording.show()
            self._show_position()

    def _show_player(self) -> None:
        self.appearance.word(self.play, text=tr("Pause") if self._player.playing else tr("Play"))
        self.speed.setCurrentIndex(SPEEDS.index(self._player.speed))

    def _scrub(self, step: int) -> None:
        self._player.go(step, scrubbing=True)

    def _set_speed(self, index: int) -> None:
        self._player.set_speed(SPEEDS[index])
