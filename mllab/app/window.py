"""The main window: puts the panels together, and connects the document to the run."""

import logging
from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QEvent, QSettings, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QComboBox,
    QMainWindow,
    QSizePolicy,
    QSplitter,
    QTabWidget,
)

from mllab.app.appearance import Appearance
from mllab.app.canvas.banner import Banner
from mllab.app.canvas.canvas import Canvas
from mllab.app.commands import Commands
from mllab.app.document import Document
from mllab.app.files.exporting import Exports
from mllab.app.files.filing import Files
from mllab.app.formulas import Formulas
from mllab.app.panels.controls import Controls
from mllab.app.panels.data_menu import DataMenu
from mllab.app.panels.explanation import ExplanationPanel
from mllab.app.panels.lessons import LessonList
from mllab.app.panels.swatches import Swatches
from mllab.app.panels.timeline import Timeline
from mllab.app.panels.widgets import stack
from mllab.app.panes.panes import Panes
from mllab.app.player import Player
from mllab.app.practice.practice import Practice
from mllab.app.runner import Runner
from mllab.app.stylesheet import dress, translate_qt
from mllab.app.table.panel import TablePanel
from mllab.app.teaching.lectures import Lectures
from mllab.app.teaching.outline import Outline
from mllab.app.teaching.presenter import Presenter
from mllab.engine.advice import advice
from mllab.engine.endings import Ending, Remedy
from mllab.engine.experiment import Experiment
from mllab.engine.saved import Saved
from mllab.plots.style import NO_CHINESE, Style, em_for, has_chinese
from mllab.scene.frame import Viewpoint
from mllab.text import InputError, tr

log = logging.getLogger(__name__)

# A focused control of these kinds keeps the keys that would otherwise drive the timeline.
OWN_KEYS = (
    (QAbstractButton, {Qt.Key.Key_Space}),
    (
        QAbstractSlider | QAbstractItemView | QComboBox,
        {Qt.Key.Key_Left, Qt.Key.Key_Right, Qt.Key.Key_Home, Qt.Key.Key_End, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown},
    ),
    (QAbstractItemView | QComboBox, {Qt.Key.Key_Space}),
)


def compact_em(em: float) -> int:
    """The controls are for the lecturer, who stands near: on a large screen they leave the room to the picture."""
    return round(min(em, max(14, 0.8 * em)))


class Window(QMainWindow):
    def __init__(self, experiment: Experiment, style: Style, settings: QSettings | None = None) -> None:
        super().__init__()
        runner = Runner(self)  # first, so that the worker starts up while the widgets are built
        self.settings = settings
        self.text_scale = 1.0
        self.appearance = appearance = Appearance(style, self)
        self.compact = compact = Appearance(replace(style, em=compact_em(style.em)), self)  # for the controls
        self.document = Document(experiment, self)
        self.document.changed.connect(self._follow)  # before the side panels, so that the worker starts meanwhile
        self.panes = Panes(self.document, Appearance(style, self), runner)
        self.panes.follow(refit=True)
        self.runs = self.panes.runs
        self.player = Player(self.runs, self)
        self.panes.motion_ms = lambda: self.player.motion_ms
        self.formulas = Formulas(self)
        self.banner = Banner(self.panes, self.panes.appearance)
        self.practice = Practice(self.panes, self.player)
        self.lessons = LessonList(compact)
        self.controls = Controls(self.document, compact)
        self.explanation = ExplanationPanel(appearance, self.formulas, experiment)
        self.timeline = Timeline(self.runs, self.player, compact)
        self.swatches = Swatches(self.panes.tool_state, compact)
        self.data_menu = DataMenu(self.document, compact, self)
        self.table = TablePanel(self.panes.canvases[0], appearance)
        self.lectures = Lectures(self)
        self.outline = Outline(self.lectures, compact)
        self._lay_out()
        self.presenter = Presenter(self)
        self.files = Files(self)
        self.exports = Exports(self)
        self.commands = Commands(self)
        self._told: Ending | None = None
        self._next_step: int | None = None  # of the experiment that is being restored
        self._dressed: Style | None = None
        self._tabs = 1
        self._resized = QTimer(self, interval=120, singleShot=True)
        self._connect()
        self._restyle()
        self.setWindowTitle("ML Lab")
        self.setAcceptDrops(True)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.lessons.show_lesson(experiment.lesson)
        self.canvas.setFocus()

    @property
    def canvas(self) -> Canvas:
        return self.panes.active.canvas

    @property
    def runner(self) -> Runner:
        return self.panes.active.runner

    def _lay_out(self) -> None:
        self.left = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        self.shelf = QTabWidget(tabBarAutoHide=True, documentMode=True)
        self.shelf.tabBar().setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.shelf.addTab(self.lessons, "")
        self.left.addWidget(self.shelf)
        self.left.addWidget(self.controls)
        self.centre = QSplitter(childrenCollapsible=False)
        self.centre.addWidget(self.panes)
        self.centre.addWidget(self.table)
        self.centre.setStretchFactor(0, 1)
        self.table.hide()
        self._middle = stack(self.centre, self.timeline)
        self.centre.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self._columns = QSplitter(childrenCollapsible=False)
        for widget in (self.left, self._middle, self.explanation):
            self._columns.addWidget(widget)
        self._columns.setStretchFactor(1, 1)
        self._desk = stack(self._columns)
        self.setCentralWidget(self._desk)

    def _connect(self) -> None:
        self.appearance.changed.connect(self._restyle)
        self.lessons.picked.connect(self.open_lesson)
        self.panes.rewound.connect(self.player.first)
        self.panes.shown.connect(self.explanation.sheet.show_frame)
        self.panes.fetched.connect(self.explanation.sheet.expect)
        self.panes.faulted.connect(self.report)
        self.runs.progressed.connect(self._tell_ending)
        self.banner.remedied.connect(self._remedy)
        self.swatches.picked.connect(self._ready_to_draw)
        self.document.lecture_changed.connect(self._show_lecture)
        self._resized.timeout.connect(self.fit_text)

    @property
    def settled(self) -> bool:
        """The run has ended, and its wanted step is fully on screen."""
        return (
            self.runs.settled
            and all(c.stage.motion == 1 for c in self.panes.canvases)
            and self.explanation.sheet.complete
        )

    def open_lesson(self, lesson: str) -> None:
        if lesson != self.document.experiment.lesson:
            self.document.apply(self.document.experiment.with_lesson(lesson), refit=True)
        self.practice.focus()

    def find_lesson(self) -> None:
        if not self.left.isVisible():
            self.commands.actions["lessons"].trigger()
        self.shelf.setCurrentWidget(self.lessons)
        self.lessons.start_search()

    def _show_lecture(self) -> None:
        """An open lecture has a tab beside the lessons."""
        if self.document.lecture is None:
            self.shelf.removeTab(1)
        elif self.shelf.count() == 1:
            self.shelf.setCurrentIndex(self.shelf.addTab(self.outline, ""))
        for i, name in enumerate((tr("Lessons"), tr("Lecture"))):
            self.shelf.setTabText(i, self.appearance.say(name))
        if self.shelf.count() != self._tabs:
            self._tabs = self.shelf.count()
            self._share_out()

    def snapshot(self) -> Saved:
        stage = self.canvas.stage
        return Saved(
            self.document.experiment,
            self.runs.wanted,
            Viewpoint(dict(stage.cameras), stage.enlarged, tuple(stage.folds.items())),
        )

    def restore(self, saved: Saved) -> None:
        experiment = saved.experiment
        self.document.mine = experiment.data if experiment.own_data else self.document.mine
        self.player.pause()
        self._next_step = saved.step
        self.document.apply(experiment, refit=True)
        self._next_step = None
        self.runs.seek(saved.step)
        main = experiment.about.panels[0].key if experiment.others else None
        self.canvas.look_at(replace(saved.viewpoint, enlarged=saved.viewpoint.enlarged or main))

    def toggle_table(self) -> None:
        self.table.setVisible(not self.table.isVisible())
        width = round(self.appearance.style.px(370))
        self.centre.setSizes([max(self.centre.width() - width, 1), width])
        (self.table.grid if self.table.isVisible() else self.canvas).setFocus()

    def report(self, problem: Ending | InputError, remedy: Remedy | None = None) -> None:
        if isinstance(problem, Ending) and problem.details:
            log.error("%s", problem.details)
        self._told = None
        self.banner.tell(problem.message, [remedy] if remedy else [])

    def _follow(self, before: Experiment, refit: bool) -> None:
        now = self.document.experiment
        restart = now.lesson != before.lesson or (now.preset is not None and refit)
        if restart:
            self.player.pause()
            self.banner.hide()
            self.lessons.show_lesson(now.lesson)
        if refit and now.preset is None and (tip := advice(now)):
            self._told = None
            self.banner.tell(tip[0], [tip[1]], calm=True)
        elif refit and not self._told:
            self.banner.hide()
        self.explanation.follow(now)
        self.panes.follow(refit, self._next_step)
        if now.pane != before.pane:
            self.explanation.sheet.show_frame(self.canvas.stage.frame)

    def _tell_ending(self) -> None:
        """A message comes with the run's last step, and stays until a run no longer has it."""
        runner, ending = self.runner, self.runner.ending
        if ending is None:
            return
        due = ending.message and (runner.step >= runner.steps - 1 or ending.name != "diverged")
        if due and ending is not self._told:
            if ending.details:
                log.error("%s", ending.details)
            self.banner.tell(ending.message, ending.remedies, calm=ending.name in ("unsuitable", "limit"))
        elif not due and self._told:
            self.banner.hide()
        self._told = ending if due else None

    def _remedy(self, remedy: Remedy) -> None:
        actions: dict[str, Callable[[], None]] = {
            "lesson-data": self.data_menu.lesson_data,
            "new-class": self.swatches.pick_unused,
            "reread": self.files.reread,
        }
        if remedy.action:
            actions[remedy.action]()
        self.document.set_values(remedy.values)

    def start_drawing(self) -> None:
        self.data_menu.clear_points()
        self.canvas.select(self.document.experiment.data.ids)
        self._ready_to_draw()

    def _ready_to_draw(self) -> None:
        """Picking a class relabels the selection, or else takes up a tool that uses the class."""
        tool_state = self.panes.tool_state
        if tool_state.tool == "move" and len(tool_state.selection) > 1:
            tool_state.relabel_selection()
        elif tool_state.tool in ("move", "probe", "erase"):
            self.commands.actions["spray"].trigger()

    def speak(self, language: str) -> None:
        """Without a font for Chinese, English is more use than empty boxes."""
        if language == "zh" and not has_chinese():
            language = "en"
            self.banner.tell(NO_CHINESE, [], calm=True)
        self.appearance.change(language=language)

    def scale_text(self, factor: float) -> None:
        self.text_scale = min(max(self.text_scale * factor, 0.68), 1.47)
        self.fit_text()

    def fit_text(self) -> None:
        self.appearance.change(em=round(em_for(self.width(), self.height()) * self.text_scale))

    def toggle_full_screen(self) -> None:
        self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen)

    def _restyle(self) -> None:
        style, before = self.appearance.style, self._dressed
        self._dressed = style
        compact = replace(style, em=round(compact_em(style.em / self.text_scale) * self.text_scale))
        if before is None or (before.theme, before.em) != (style.theme, style.em):
            dress(self, style, compact)
        self.compact.change(**vars(compact))
        if before is None or before.language != style.language:
            translate_qt(style.language)
        em = self.panes.appearance.style.em if self.presenter.place else style.em
        self.panes.appearance.change(theme=style.theme, language=style.language, em=em)
        self._show_lecture()
        self.appearance.retranslate(self)
        if before is None or before.em != style.em:
            gap = round(compact.px(6))
            for splitter in (self.left, self.centre, self._columns):
                splitter.setHandleWidth(gap)
            self._desk.setContentsMargins(gap, gap, gap, gap)
            if layout := self._middle.layout():
                layout.setSpacing(gap)
            self._share_out()

    def _share_out(self) -> None:
        px = self.compact.style.px
        sides = round(px(232)), round(self.appearance.style.px(344))
        self._columns.setSizes([sides[0], max(self.width() - sum(sides) - 4 * round(px(6)), 1), sides[1]])
        self.left.setSizes([4400, 5600] if self.document.lecture is None else [5200, 4800])

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.oldSize().isValid():
            self._resized.start()
        else:
            self.fit_text()
            self._share_out()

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
        if not self.files.close():
            event.ignore()
            return
        self.player.pause()
        self.presenter.end()
        self.exports.close()
        self.panes.stop()
        self.formulas.close()
        if self.settings:
            self.settings.setValue("language", self.appearance.style.language)
            self.settings.setValue("theme", self.appearance.style.theme.name)
            self.settings.setValue("text_scale", self.text_scale)
            self.settings.setValue("geometry", self.saveGeometry())
