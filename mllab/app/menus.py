"""Most of the menus. File and Teach are with their own work, in files/ and teaching/."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QMenu

from mllab.app import help as help_pages
from mllab.app.canvas.tools import TOOLS
from mllab.app.columns import Columns
from mllab.app.commands import Commands
from mllab.app.document import Document
from mllab.app.experiments import SEEDS, Experiments, sweepable
from mllab.app.panels.data_menu import DataMenu
from mllab.app.panels.lessons import GALLERY_KEY, SEARCH_KEY, LessonList
from mllab.app.panels.swatches import Swatches
from mllab.app.panels.widgets import Slider
from mllab.app.panes.panes import Panes
from mllab.app.preferences import Preferences
from mllab.app.session import Session
from mllab.app.table.panel import TablePanel
from mllab.app.teaching.lectures import Lectures
from mllab.documents.sweep import is_supervised
from mllab.plots.style import DARK, has_chinese
from mllab.runs.scripts import Script
from mllab.text import LANGUAGES, tr


class DrawingMenus(QObject):
    """Edit, Data and Tools. Most of their commands are off in a lesson that takes no points."""

    def __init__(
        self, commands: Commands, panes: Panes, swatches: Swatches, data_menu: DataMenu, paste: Callable[[], None]
    ) -> None:
        super().__init__(commands.bar)
        self._commands, self._panes, self._swatches, self._data_menu = commands, panes, swatches, data_menu
        self._document: Document = panes.tool_state.document
        self.brush = commands.appearance.word(Slider(), toolTip=tr("Brush size"), accessibleName=tr("Brush size"))
        self._edit_menu(paste)
        commands.bar.addMenu(data_menu)
        self._tools_menu()
        swatches.picked.connect(self._ready_to_draw)
        self._document.changed.connect(self.enable)

    def _edit_menu(self, paste: Callable[[], None]) -> None:
        menu, add, history = self._commands.menu(tr("Edit")), self._commands.add, self._document.history
        undo = add("undo", tr("Undo"), history.undo, "Ctrl+Z")
        redo = add("redo", tr("Redo"), history.redo, "Ctrl+Shift+Z", "Ctrl+Y")
        for action, possible in ((undo, history.canUndoChanged), (redo, history.canRedoChanged)):
            action.setEnabled(False)
            possible.connect(action.setEnabled)
        menu.addSeparator()
        add("paste", tr("Paste cells as data"), paste, "Ctrl+V")
        add("select-all", tr("Select all points"), lambda: self._panes.canvas.select_all(), "Ctrl+A")
        add("delete", tr("Delete the selection"), self._panes.tool_state.delete_selection, "Del", "Backspace")
        add("clear", tr("Clear"), self._start_drawing, "Ctrl+L")

    def _tools_menu(self) -> None:
        menu, add, appearance = self._commands.menu(tr("Tools")), self._commands.add, self._commands.appearance
        panes, brush, group = self._panes, self.brush, QActionGroup(self)
        for name, tool in TOOLS.items():
            action = add(name, tool.title, partial(panes.set_tool, name), tool.key, checked=name == "move")
            group.addAction(appearance.word(action, toolTip=tr("{help} Key: {key}", help=tool.help, key=tool.key)))
        menu.addSeparator()
        brush.setRange(6, 96)
        brush.setValue(round(panes.tool_state.brush))
        brush.valueChanged.connect(lambda radius: panes.canvas.set_brush(radius))
        add("larger", tr("Larger brush"), lambda: brush.setValue(brush.value() + 6), "]")
        add("smaller", tr("Smaller brush"), lambda: brush.setValue(brush.value() - 6), "[")
        add("new-class", tr("New class"), self._swatches.pick_unused, "N")
        for digit in range(10):  # 1 to 9 pick a class, and 0 none
            appearance.action(panes.window(), "", str(digit)).triggered.connect(partial(self._swatches.pick, digit - 1))

    def enable(self) -> None:
        actions, data_menu = self._commands.actions, self._data_menu
        abouts = [pane.base.about for pane in self._document.experiment.panes]
        rows, drawing = any(about.takes != "nothing" for about in abouts), any(about.has_plane for about in abouts)
        if not rows and actions["table"].isChecked():
            actions["table"].trigger()
        for name in (*TOOLS, "select-all", "delete", "clear", "new-class"):
            actions[name].setEnabled(drawing)
        for part in (actions["data"], actions["table"], data_menu.menuAction(), data_menu.settings, data_menu.button):
            part.setEnabled(rows)
        self._swatches.setEnabled(drawing)
        self.brush.setEnabled(drawing)

    def _start_drawing(self) -> None:
        self._data_menu.clear_points()
        self._panes.canvas.select(self._document.experiment.data.ids)
        self._ready_to_draw()

    def _ready_to_draw(self) -> None:
        """Picking a class relabels the selection, or else takes up a tool that uses the class."""
        tool_state = self._panes.tool_state
        if tool_state.tool == "move" and len(tool_state.selection) > 1:
            tool_state.relabel_selection()
        elif tool_state.tool in ("move", "probe", "erase"):
            self._commands.actions["spray"].trigger()


def run_menu(commands: Commands, session: Session, lectures: Lectures, shuffle: Callable[[], None]) -> None:
    menu, add, player = commands.menu(tr("Run")), commands.add, session.player
    add("play", tr("Play or pause"), player.toggle, "Space", "A")
    add("forward", tr("Step forward"), lectures.forward, "Right", "PgDown")
    add("back", tr("Step back"), lectures.back, "Left", "PgUp")
    add("next-round", tr("Next round"), player.next_round, ">")
    add("previous-round", tr("Previous round"), player.previous_round, "<")
    add("first", tr("First step"), player.first, "Home")
    add("last", tr("Last step"), player.last, "End")
    add("faster", tr("Faster"), partial(player.change_speed, 1), ".")
    add("slower", tr("Slower"), partial(player.change_speed, -1), ",")
    menu.addSeparator()
    add("open-skipped", tr("Open the skipped steps"), session.open_skipped, "G")
    add("close-opened", tr("Close the opened steps"), session.close_opened, "Shift+G")
    menu.addSeparator()
    add("shuffle", tr("Shuffle"), shuffle, "Ctrl+R")
    add("cancel", tr("Cancel the recording"), session.runs.cancel, "Ctrl+.")


def experiment_menu(commands: Commands, session: Session, experiments: Experiments) -> QMenu:
    menu, add, word = commands.menu(tr("Experiment")), commands.add, commands.appearance.word
    parameters = commands.submenu(tr("Sweep"))
    add("sweep", tr("Sweep the first parameter"), experiments.sweep, "W")
    add("seeds", tr("Try {n} seeds", n=SEEDS), experiments.try_seeds, "Shift+W")
    curve = add("learning-curve", tr("Learning curve"), partial(experiments.sweep, "train_share"))
    importance = add("importance", tr("Permutation importance"), experiments.importance)
    menu.addSeparator()
    continuing = commands.add_switch("continue", tr("Continue from here"), experiments.continue_here, "T", on=False)
    drop = add("drop-changes", tr("Drop the changes to this run"), experiments.drop_changes)
    menu.addSeparator()
    add("use-as-data", tr("Use as data"), experiments.use_as_data, "Ctrl+Shift+U")
    add("copy-python", tr("Copy as Python"), partial(experiments.copy, Script.python))
    add("copy-command", tr("Copy as command"), partial(experiments.copy, Script.command))

    def prepare() -> None:
        now = session.experiment
        for action in (curve, importance):
            action.setEnabled(is_supervised(now.base.about))
        drop.setEnabled(bool(now.changes))
        parameters.clear()
        for name, label in sweepable(now).items():
            word(parameters.addAction(""), text=label).triggered.connect(
                lambda _=False, name=name: experiments.sweep(name)
            )

    menu.aboutToShow.connect(prepare)
    experiments.continuing_changed.connect(lambda: continuing.setChecked(experiments.continuing))
    return menu


def lesson_commands(commands: Commands, columns: Columns, lessons: LessonList) -> None:
    def find() -> None:
        if not columns.left.isVisible():
            commands.actions["lessons"].trigger()
        columns.show_lessons()
        lessons.start_search()

    commands.add("search", tr("Find a lesson"), find, SEARCH_KEY)
    commands.add("gallery", tr("Gallery of lessons"), lessons.open_gallery, GALLERY_KEY)


def view_menu(
    commands: Commands, panes: Panes, columns: Columns, table: TablePanel, open_source: Callable[[], None]
) -> None:
    menu, add, window = commands.menu(tr("View")), commands.add, commands.bar.window()

    def show_table(shown: bool) -> None:
        columns.show_table(shown)
        (table.grid if shown else panes.canvas).setFocus()

    def toggle_full_screen() -> None:
        window.setWindowState(window.windowState() ^ Qt.WindowState.WindowFullScreen)

    add("fit", tr("Fit"), lambda: panes.canvas.fit(), "F")
    add("zoom-in", tr("Zoom in"), lambda: panes.canvas.zoom(0.8), "+", "=")
    add("zoom-out", tr("Zoom out"), lambda: panes.canvas.zoom(1.25), "-")
    add("enlarge", tr("Enlarge the next panel"), lambda: panes.canvas.enlarge_next(), "M")
    add("side-charts", tr("Open or fold the side charts"), lambda: panes.canvas.toggle_side_charts(), "H")
    menu.addSeparator()
    commands.add_switch("lessons", tr("Lessons and parameters"), columns.left.setVisible, "F9", on=True)
    commands.add_switch("explanation", tr("Explanation"), columns.right.setVisible, "F10", on=True)
    commands.add_switch("table", tr("Table"), show_table, "Ctrl+T", on=False)
    add("columns", tr("Columns…"), panes.usage.open_chooser, "Ctrl+Shift+T")
    add("source", tr("Source code"), open_source, "Ctrl+U")
    add("full-screen", tr("Full screen"), toggle_full_screen, "F11")
    menu.addSeparator()


def preference_commands(commands: Commands, preferences: Preferences, session: Session) -> None:
    add, appearance = commands.add, preferences.appearance

    def other_language() -> str:
        return next(code for code in LANGUAGES if code != appearance.style.language)

    def follow() -> None:
        theme.setChecked(appearance.style.theme is DARK)
        other = other_language()
        appearance.word(language, text=LANGUAGES[other] if other == "en" or has_chinese() else "Chinese")

    add("text-larger", tr("Larger text"), partial(preferences.scale_text, 1.1), "Ctrl++", "Ctrl+=")
    add("text-smaller", tr("Smaller text"), partial(preferences.scale_text, 1 / 1.1), "Ctrl+-")
    commands.add_switch("motion", tr("Animate steps"), partial(setattr, session.player, "animated"), on=True)
    theme = add("theme", tr("Dark theme"), preferences.toggle_theme, "Ctrl+D", checked=False)
    language = add("language", "", lambda: preferences.speak(other_language()), "Ctrl+Shift+L")
    appearance.changed.connect(follow)
    follow()


def help_menu(commands: Commands) -> None:
    window, appearance = commands.bar.window(), commands.appearance
    commands.menu(tr("Help"))
    commands.add("keys", tr("Mouse and keys"), partial(help_pages.show_keys, window, appearance), "F1")
    commands.add("about", tr("About ML Lab"), partial(help_pages.show_about, window, appearance))
