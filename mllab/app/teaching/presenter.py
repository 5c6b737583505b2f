"""The picture and its caption, alone on a screen. The main window stays, with the controls and the notes."""

from typing import cast

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QCloseEvent, QGuiApplication, QKeyEvent, QResizeEvent, QScreen
from PySide6.QtWidgets import QBoxLayout, QSplitter, QVBoxLayout, QWidget

from mllab.app.appearance import Appearance
from mllab.app.formulas import Formulas
from mllab.app.panels.explanation import StepSheet
from mllab.app.panels.widgets import Card, stack
from mllab.app.panes.panes import Panes
from mllab.app.preferences import Preferences
from mllab.app.session import Session
from mllab.app.stylesheet import dress
from mllab.app.teaching.desk import Desk
from mllab.app.teaching.lectures import Lectures
from mllab.app.teaching.overlay import Overlay
from mllab.app.teaching.overview import Dial, Overview
from mllab.app.teaching.strip import Strip
from mllab.documents.experiment import Experiment
from mllab.plots.style import Style, em_for
from mllab.scene.frame import Frame

# Against the main window's text on the same screen. With these, a canvas keeps the room that lessons are drawn for.
PICTURE, WORDS = 1.15, 1.45
FORWARD, BACK = (Qt.Key.Key_Space, Qt.Key.Key_Down), (Qt.Key.Key_Up,)  # clickers send these too


class Presenter(QWidget):
    changed = Signal()
    moved = Signal()  # the panes have gone to the screen, or come back

    def __init__(
        self, session: Session, panes: Panes, lectures: Lectures, formulas: Formulas, preferences: Preferences
    ) -> None:
        """While it presents, it borrows the panes from the splitter that they stand in."""
        super().__init__(panes.window(), Qt.WindowType.Window)
        self._session, self._panes, self._lectures, self._preferences = session, panes, lectures, preferences
        self._top, self._home = panes.window(), cast(QSplitter, panes.parentWidget())
        self.place: QScreen | None = None  # while presenting
        self.extras = {"formula"}
        self._dressed: Style | None = None
        self.appearance = Appearance(preferences.appearance.style, self)
        self.title, self.position = self.appearance.label("", "title", wrap=True), self.appearance.label("", "muted")
        self.sheet = StepSheet(self.appearance, formulas, session.experiment, fitted=True)
        self.card = Card(self.appearance)
        heading = stack(self.title, self.position, across=True)
        cast(QBoxLayout, heading.layout()).setStretch(0, 1)
        self.card.box.addWidget(heading)
        self.recording = self.appearance.label("", "recording", wrap=True)
        self.card.box.addWidget(self.recording)
        self.card.box.addWidget(self.sheet, 1)
        self.strip, self.dial = Strip(session, panes.appearance), Dial(lectures)
        self._whole, self._layout = QVBoxLayout(self), QBoxLayout(QBoxLayout.Direction.LeftToRight)
        self._whole.addLayout(self._layout, 1)
        self._whole.addWidget(self.strip)
        self._layout.addWidget(self.card)
        self.overlay = Overlay(self._panes.appearance, self)
        self.desk = Desk(lectures, preferences.appearance)  # it stands in for the panes
        self.desk.setParent(self._top)
        self.desk.hide()
        self._top.installEventFilter(self)
        self.setObjectName("hall")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.setWindowTitle("ML Lab")
        self._panes.shown.connect(self._show)
        self._panes.fetched.connect(self.sheet.expect)
        session.document.changed.connect(self._follow)
        session.slide_changed.connect(self._follow_slide)
        lectures.changed.connect(self._name)
        session.runs.progressed.connect(self._name)
        preferences.appearance.changed.connect(self._restyle)
        cast(QGuiApplication, QGuiApplication.instance()).screenRemoved.connect(self.lose)

    def toggle(self) -> None:
        if self.place:
            self.end()
        else:
            self.begin(self._usual_screen())

    def _usual_screen(self) -> QScreen:
        """The one last picked; else any but the lecturer's own."""
        settings, own = self._preferences.settings, self._top.screen()
        picked = settings.value("screen") if settings else None
        return max(QGuiApplication.screens(), key=lambda screen: (screen.name() == picked, screen is not own))

    def pick(self, screen: QScreen) -> None:
        if self._preferences.settings:
            self._preferences.settings.setValue("screen", screen.name())
        self.begin(screen)

    def begin(self, screen: QScreen) -> None:
        self.end()
        self.place, self._session.presenting = screen, True
        self._guard_notes()
        self._home.replaceWidget(self._home.indexOf(self._panes), self.desk)
        self.desk.show()
        self._layout.insertWidget(0, self._panes, 1)
        self._panes.show()
        self.addActions(self._top.actions())
        self.setScreen(screen)
        self.setGeometry(screen.geometry())
        self.sheet.start(self._session.experiment)
        self._restyle()
        self._follow_slide()
        self.showFullScreen()
        self._show(self._panes.canvas.stage.frame)
        self.activateWindow()
        self.moved.emit()
        self.changed.emit()

    def end(self) -> None:
        if self.place is None:
            return
        self.place, self._session.presenting = None, False
        self.overlay.strokes = []
        self.overlay.set_mode("")
        self.strip.hide()
        self._home.replaceWidget(self._home.indexOf(self.desk), self._panes)
        self.desk.setParent(self._top)
        self._panes.show()
        self.hide()
        self.destroy()  # on macOS, a full-screen window that is only hidden leaves its space behind, black
        self._restyle()
        self._top.activateWindow()
        self.moved.emit()
        self.changed.emit()

    def _guard_notes(self) -> None:
        """A window on the class's screen shows no notes until the lecturer asks, even after the presentation."""
        seen = self.place and (
            self.place is self._top.screen() or self.place.geometry().intersects(self._top.geometry())
        )
        if seen and not self._lectures.notes_hidden:
            self._lectures.hide_notes(True)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Move:
            self._guard_notes()
        return False

    def toggle_strip(self) -> None:
        if self.strip.isVisible() or self._session.slide:
            self._session.finish_typing()
            self.strip.hide()
            self._panes.canvas.setFocus()
        else:
            self.activateWindow()
            self.strip.open()
        self._restyle()
        self.changed.emit()

    def open_overview(self) -> None:
        """On the lecturer's own screen, if there is one."""
        alone = self.place is not None and self.place is self._top.screen()
        appearance, over = (self._panes.appearance, self) if alone else (self._preferences.compact, self._top)
        self.overview = Overview(self._lectures, self.dial, appearance, over)
        self.overview.open()

    def _follow_slide(self) -> None:
        self.card.setVisible(not self._session.slide)
        if self._session.slide and self.strip.isVisible():
            self.toggle_strip()
        if self.place:
            self.overlay.wipe()

    def lose(self, screen: QScreen) -> None:
        """A screen was unplugged. Nothing may be left where it was."""
        window = self._top
        if screen is self.place:
            self.end()
        rest = [other for other in QGuiApplication.screens() if other is not screen]
        if rest and not any(other.geometry().contains(window.geometry().center()) for other in rest):
            room = rest[0].availableGeometry()
            window.showNormal()
            window.resize(window.size().boundedTo(room.size()))
            window.move(room.topLeft())

    def set_extra(self, name: str, shown: bool) -> None:
        self.extras = self.extras | {name} if shown else self.extras - {name}
        self._restyle()

    def switch(self, mode: str) -> None:
        self.overlay.set_mode("" if self.overlay.mode == mode else mode)
        self.changed.emit()

    def _restyle(self) -> None:
        base, scale = self._preferences.appearance.style, self._preferences.text_scale
        if self.place is None:
            self._panes.appearance.change(**vars(base))
            return
        em = em_for(self.width(), self.height()) * scale
        self._panes.appearance.change(theme=base.theme, language=base.language, em=round(em * PICTURE))
        self.appearance.change(theme=base.theme, language=base.language, em=round(em * WORDS))
        if (style := self._panes.appearance.style) != self._dressed:
            self._dressed = style
            dress(self, style, style)
        gap, beside = round(self._panes.appearance.style.px(8)), bool(self.extras)
        self._whole.setContentsMargins(gap, gap, gap, gap)
        self._whole.setSpacing(gap)
        self._layout.setSpacing(gap)
        self._layout.setDirection(QBoxLayout.Direction.LeftToRight if beside else QBoxLayout.Direction.TopToBottom)
        width, height = self.width() - 2 * gap, self.height() - 2 * gap
        self.card.setMinimumSize(*((round(0.31 * width), 0) if beside else (0, round(0.21 * height))))
        self.card.setMaximumSize(*((round(0.31 * width), height) if beside else (width, round(0.21 * height))))
        self.sheet.keep({"heading", "caption", *(("scores", *self.extras) if beside else ())})
        self.appearance.retranslate(self)

    def _follow(self, before: Experiment, refit: bool) -> None:
        now = self._session.experiment
        if self.place and (now.subject != before.subject or now.pane != before.pane):
            self.sheet.start(now)
            self._show(self._panes.canvas.stage.frame)
        if refit:
            self.overlay.wipe()

    def _show(self, frame: Frame | None) -> None:
        if self.place:
            if self.overlay.mode == "blank" and frame and self.sheet.frame and frame.step != self.sheet.frame.step:
                self.switch("blank")
            self.sheet.show_frame(frame)
            self._name()

    def _name(self) -> None:
        if self.place is None:
            return
        runs, item = self._session.runs, self._lectures.item
        lesson = self._session.experiment.title
        self.appearance.word(self.title, text=item.title if item and self._lectures.on_item else lesson)
        position = f"{runs.step + 1} / {runs.steps}{'' if runs.ending else '…'}" if runs.steps else ""
        self.appearance.word(self.position, text=position)
        self.appearance.word(self.recording, text=runs.outlook).setVisible(runs.slow)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.overlay.setGeometry(self.rect())
        self._restyle()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent) and self._takes(event):
            event.accept()
            return True
        return super().event(event)

    def _takes(self, event: QKeyEvent) -> bool:
        return event.key() in FORWARD or self._dials(event)

    def _dials(self, event: QKeyEvent) -> bool:
        """With a drawing tool in hand, digits still pick classes."""
        pointing = self._panes.tool_state.tool in ("move", "probe")
        return event.text().isdecimal() and pointing and self._lectures.lecture is not None

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in FORWARD:
            self._lectures.forward()
        elif event.key() in BACK:
            self._lectures.back()
        elif self._dials(event):
            self.dial.press(int(event.text()))
        elif event.key() == Qt.Key.Key_Escape:
            if self.strip.isVisible():
                self.toggle_strip()
            elif self.overlay.mode:
                self.switch(self.overlay.mode)
            else:
                self.end()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.end()
