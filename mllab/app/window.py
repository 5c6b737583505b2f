"""The main window: makes the session and the panels, and hands each panel what it uses."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QSettings, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QComboBox,
    QMainWindow,
)

from mllab.app import menus
from mllab.app.appearance import Appearance
from mllab.app.assignments.office import Office
from mllab.app.canvas.banner import Banner
from mllab.app.canvas.canvas import Canvas
from mllab.app.columns import Columns
from mllab.app.commands import Commands
from mllab.app.experiments import Experiments
from mllab.app.files.exporting import Exports
from mllab.app.files.filing import Files
from mllab.app.files.menus import file_menu
from mllab.app.formulas import Formulas
from mllab.app.panels.controls import Controls
from mllab.app.panels.data_menu import DataMenu
from mllab.app.panels.explanation import ExplanationPanel
from mllab.app.panels.lessons import LessonList
from mllab.app.panels.swatches import Swatches
from mllab.app.panels.timeline import Timeline
from mllab.app.panels.widgets import finish_typing, stack
from mllab.app.panes.panes import Panes
from mllab.app.practice.practice import Practice
from mllab.app.preferences import Preferences
from mllab.app.session import Message, Session
from mllab.app.stylesheet import dress, translate_qt
from mllab.app.table.panel import TablePanel
from mllab.app.teaching.lectures import Lectures
from mllab.app.teaching.menus import TeachMenu
from mllab.app.teaching.outline import Outline
from mllab.app.teaching.presenter import Presenter
from mllab.app.teaching.slides import SlideEditor, SlideView
from mllab.app.toolbar import Toolbar
from mllab.app.warming import Warming
from mllab.documents.experiment import Experiment
from mllab.lessonkit.endings import Remedy
from mllab.plots.style import NO_CHINESE, Style

# A focused control of these kinds keeps the keys that would otherwise drive the timeline.
OWN_KEYS = (
    (QAbstractButton, {Qt.Key.Key_Space}),
    (
        QAbstractSlider | QAbstractItemView | QComboBox,
        {Qt.Key.Key_Left, Qt.Key.Key_Right, Qt.Key.Key_Home, Qt.Key.Key_End, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown},
    ),
    (QAbstractItemView | QComboBox, {Qt.Key.Key_Space}),
)


class Window(QMainWindow):
    def __init__(self, experiment: Experiment, style: Style, settings: QSettings | None = None) -> None:
        super().__init__()
        self.session = Session(experiment, self)  # first, so that the worker starts up while the widgets are built
        self.preferences = Preferences(style, settings, self)
        self.appearance = self.preferences.appearance
        self._make_panels()
        self._make_menus()
        self._dressed: Style | None = None
        self._resized = QTimer(self, interval=120, singleShot=True)
        self._connect()
        self._restyle()
        Warming(self.session)
        self.setWindowTitle("ML Lab")
        self.setAcceptDrops(True)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.canvas.setFocus()

    @property
    def canvas(self) -> Canvas:
        return self.panes.canvas

    @property
    def settled(self) -> bool:
        """The run has ended, and its wanted step is fully on screen."""
        return (
            self.session.runs.settled
            and all(c.stage.motion == 1 for c in self.panes.canvases)
            and (self.slide.complete if self.session.slide else self.explanation.sheet.complete)
        )

    def _make_panels(self) -> None:
        session, document, preferences = self.session, self.session.document, self.preferences
        appearance, compact = preferences.appearance, preferences.compact
        self.experiments = Experiments(session)
        self.panes = Panes(
            session, self.experiments, Appearance(appearance.style, self)
        )  # its own, which grows while presenting
        self.formulas = Formulas(self)
        self.banner = Banner(self.panes, self.panes.appearance)
        self.practice = Practice(session, self.panes)
        self.lessons = LessonList(session, compact)
        self.controls = Controls(session, self.experiments, compact)
        self.explanation = ExplanationPanel(appearance, self.formulas, session.experiment)
        self.explanation.lesson_wanted.connect(session.open_lesson)
        self.timeline = Timeline(session, compact)
        self.swatches = Swatches(self.panes.tool_state, compact)
        self.data_menu = DataMenu(document, compact, self)
        self.table = TablePanel(self.panes.canvases[0], appearance)
        self.lectures = Lectures(session, appearance, preferences.settings)
        self.outline = Outline(self.lectures, compact)
        self.slide = SlideView(session, self.formulas, self.panes, self.panes.appearance)
        self.slide_editor = SlideEditor(self.lectures, compact)
        self.slide_editor.hide()
        self.columns = Columns(
            preferences,
            lessons=self.lessons,
            outline=self.outline,
            controls=self.controls,
            panes=self.panes,
            table=self.table,
            timeline=self.timeline,
            explanation=stack(self.explanation, self.slide_editor),
        )
        self.setCentralWidget(self.columns)
        self.presenter = Presenter(session, self.panes, self.lectures, self.formulas, preferences)
        self.files = Files(session, self.lectures, appearance, preferences.settings, self.panes)
        self.exports = Exports(session, self.files, self.panes, appearance)
        self.office = Office(session, self.files, self.formulas, appearance, self.panes)

    def _make_menus(self) -> None:
        self.commands = commands = Commands(self.menuBar(), self.appearance)
        file_menu(commands, self.files, self.exports, self.lectures)
        drawing = menus.DrawingMenus(commands, self.panes, self.swatches, self.data_menu, self.files.paste)
        menus.run_menu(commands, self.session, self.lectures, self.controls.shuffle)
        menus.lesson_commands(commands, self.columns, self.lessons)
        self.controls.try_out.setMenu(menus.experiment_menu(commands, self.session, self.experiments))
        menus.view_menu(commands, self.panes, self.columns, self.table, self.explanation.open_source)
        menus.preference_commands(commands, self.preferences, self.session)
        TeachMenu(
            commands,
            self.session,
            self.panes,
            self.presenter,
            self.lectures,
            self.practice,
            self.exports.ask_worksheet,
            self.office,
        )
        menus.help_menu(commands)
        drawing.enable()
        self.toolbar = Toolbar(
            commands.actions, self.data_menu.button, self.swatches, drawing.brush, self.preferences.compact
        )
        self.addToolBar(self.toolbar)

    def _connect(self) -> None:
        session = self.session
        session.typing_ends.connect(finish_typing)
        session.slide_changed.connect(self._follow_slide)
        session.told.connect(self.banner.show_message)
        session.document.changed.connect(self._explain)
        session.document.lecture_changed.connect(self._show_outline)
        self.appearance.changed.connect(self._restyle)
        self.preferences.font_missing.connect(partial(session.tell, Message(NO_CHINESE, calm=True)))
        self.panes.shown.connect(self.explanation.sheet.show_frame)
        self.panes.fetched.connect(self.explanation.sheet.expect)
        for sheet in (self.explanation.sheet, self.presenter.sheet):
            sheet.pointed.connect(session.lit)
            session.lit.connect(sheet.light)
        self.presenter.moved.connect(self.practice.focus)
        self.banner.remedied.connect(self._remedy)
        self._resized.timeout.connect(self.fit_text)

    def _explain(self, before: Experiment, refit: bool) -> None:
        now = self.session.experiment
        self.explanation.follow(now)
        if (now.subject, now.pane) != (before.subject, before.pane):
            self.explanation.sheet.show_frame(self.canvas.stage.frame)

    def _follow_slide(self) -> None:
        running = self.session.slide is None
        (self.slide_editor if running else self.explanation).hide()
        (self.explanation if running else self.slide_editor).show()
        for panel in (self.controls, self.timeline):
            panel.setEnabled(running)

    def _show_outline(self) -> None:
        self.columns.show_outline(self.session.document.lecture is not None)

    def _remedy(self, remedy: Remedy) -> None:
        actions: dict[str, Callable[[], None]] = {
            "lesson-data": self.data_menu.lesson_data,
            "new-class": self.swatches.pick_unused,
            "reread": self.files.reread,
        }
        if remedy.action:
            actions[remedy.action]()
        self.session.document.set_values(remedy.values)

    def fit_text(self) -> None:
        self.preferences.fit_text(self.width(), self.height())

    def _restyle(self) -> None:
        style, before = self.appearance.style, self._dressed
        self._dressed = style
        if before is None or (before.theme, before.em) != (style.theme, style.em):
            dress(self, style, self.preferences.compact.style)
        if before is None or before.language != style.language:
            translate_qt(style.language)
            self.appearance.retranslate(self)
        if before is None or before.em != style.em:
            self.columns.share_out(self.width())

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.oldSize().isValid():
            self._resized.start()
        else:
            self.fit_text()
            self.columns.share_out(self.width())

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            focus = self.focusWidget()
            if any(isinstance(focus, kind) and event.key() in keys for kind, keys in OWN_KEYS):
                event.accept()
                return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.presenter.end()
            self.banner.hide()
            self.canvas.setFocus()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(self.files.accepts(event.mimeData()))

    def dropEvent(self, event: QDropEvent) -> None:
        self.files.take(event.mimeData())

    def closeEvent(self, event: QCloseEvent) -> None:
        if not (self.office.close() and self.files.close()):
            event.ignore()
            return
        self.presenter.end()
        self.exports.close()
        self.experiments.task.cancel()
        self.session.close()
        self.formulas.close()
        self.preferences.store()
        if settings := self.preferences.settings:
            settings.setValue("geometry", self.saveGeometry())
