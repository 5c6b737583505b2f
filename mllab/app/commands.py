"""Every command of the window, with its keys, in the menus and on the toolbar."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QMenu, QWidget

from mllab.app import help as help_pages
from mllab.app.canvas.tools import TOOLS
from mllab.app.files.menus import list_earlier, list_recent
from mllab.app.panels.widgets import Slider
from mllab.app.teaching.menus import TeachMenu, list_examples
from mllab.app.toolbar import Toolbar
from mllab.plots.style import DARK, LIGHT, has_chinese
from mllab.text import LANGUAGES, Words, tr

if TYPE_CHECKING:
    from mllab.app.window import Window


class Commands(QObject):
    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self._window, self._appearance = window, window.appearance
        self.actions: dict[str, QAction] = {}
        self._file_menu()
        self._edit_menu()
        window.menuBar().addMenu(window.data_menu)
        self._tools_menu()
        self._run_menu()
        self._view_menu()
        self.teach = TeachMenu(self._menu(tr("Teach")), self._add, window)
        self._help_menu()
        self.toolbar = Toolbar(self.actions, window.data_menu.button, window.swatches, self.brush, window.compact)
        window.addToolBar(self.toolbar)
        self._appearance.changed.connect(self._restyle)
        self._restyle()
        window.document.changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        window = self._window
        panes = window.document.experiment.panes
        drawing = any(pane.about.takes != "nothing" for pane in panes)
        for name in (*TOOLS, "select-all", "delete", "clear", "new-class", "data"):
            self.actions[name].setEnabled(drawing)
        for part in (window.data_menu.menuAction(), window.data_menu.settings, window.data_menu.button):
            part.setEnabled(drawing)
        for widget in (window.swatches, self.brush):
            widget.setEnabled(drawing)
        if not drawing and self.actions["table"].isChecked():
            self.actions["table"].trigger()
        self.actions["table"].setEnabled(drawing)

    def _menu(self, title: Words) -> QMenu:
        self._current = self._appearance.word(self._window.menuBar().addMenu(""), title=title)
        return self._current

    def _add(
        self, name: str, text: Words, slot: Callable[[], object], *keys: str, checked: bool | None = None
    ) -> QAction:
        action = self.actions[name] = self._appearance.action(self._window, text, *keys)
        action.setCheckable(checked is not None)
        action.setChecked(bool(checked))
        action.triggered.connect(lambda: slot())
        self._current.addAction(action)
        return action

    def _file_menu(self) -> None:
        menu, files = self._menu(tr("File")), self._window.files
        self._add("open", tr("Open…"), files.ask_open, "Ctrl+O")
        self.recent = self._appearance.word(menu.addMenu(""), title=tr("Recent files"))
        self.recent.aboutToShow.connect(partial(list_recent, self.recent, files, self._appearance))
        self.earlier = self._appearance.word(menu.addMenu(""), title=tr("Earlier work"))
        self.earlier.aboutToShow.connect(partial(list_earlier, self.earlier, files, self._appearance))
        list_examples(self._appearance.word(menu.addMenu(""), title=tr("Example lectures")), self._window)
        reread = self._add("reread", tr("Change how the file is read…"), files.reread)
        menu.aboutToShow.connect(lambda: reread.setEnabled(files.source is not None))
        menu.addSeparator()
        self._add("save", tr("Save"), files.save, "Ctrl+S")
        self._add("save-as", tr("Save as…"), files.ask_save, "Ctrl+Shift+S")
        alone = self._add("save-view", tr("Save this view alone…"), files.ask_save_view)
        menu.aboutToShow.connect(lambda: alone.setVisible(self._window.lectures.lecture is not None))
        menu.addSeparator()
        exports = self._window.exports
        self._add("export", tr("Export a picture, film or handout…"), exports.ask, "Ctrl+E")
        self._add("copy-picture", tr("Copy the picture"), exports.copy, "Ctrl+Shift+C")
        self._add("data", tr("Export the data as CSV…"), partial(exports.ask_table, "data"))
        self._add("results", tr("Export this step's results as CSV…"), partial(exports.ask_table, "results"))
        self._add("steps", tr("Export each step's measures as CSV…"), partial(exports.ask_table, "steps"))
        menu.addSeparator()
        self._add("quit", tr("Quit"), self._window.close, "Ctrl+Q")

    def _edit_menu(self) -> None:
        menu, window = self._menu(tr("Edit")), self._window
        history = window.document.history
        history.canUndoChanged.connect(self._add("undo", tr("Undo"), history.undo, "Ctrl+Z").setEnabled)
        history.canRedoChanged.connect(self._add("redo", tr("Redo"), history.redo, "Ctrl+Shift+Z", "Ctrl+Y").setEnabled)
        self.actions["undo"].setEnabled(False)
        self.actions["redo"].setEnabled(False)
        menu.addSeparator()
        self._add("paste", tr("Paste cells as data"), window.files.paste, "Ctrl+V")
        self._add("select-all", tr("Select all points"), lambda: window.canvas.select_all(), "Ctrl+A")
        self._add("delete", tr("Delete the selection"), window.panes.tool_state.delete_selection, "Del", "Backspace")
        self._add("clear", tr("Clear"), window.start_drawing, "Ctrl+L")

    def _tools_menu(self) -> None:
        menu, window, group = self._menu(tr("Tools")), self._window, QActionGroup(self)
        for name, tool in TOOLS.items():
            action = self._add(name, tool.title, partial(window.panes.set_tool, name), tool.key, checked=name == "move")
            group.addAction(
                self._appearance.word(action, toolTip=tr("{help} Key: {key}", help=tool.help, key=tool.key))
            )
        menu.addSeparator()
        self.brush = self._appearance.word(Slider(), toolTip=tr("Brush size"), accessibleName=tr("Brush size"))
        self.brush.setRange(6, 96)
        self.brush.setValue(round(window.panes.tool_state.brush))
        self.brush.valueChanged.connect(lambda radius: window.canvas.set_brush(radius))
        self._add("larger", tr("Larger brush"), lambda: self.brush.setValue(self.brush.value() + 6), "]")
        self._add("smaller", tr("Smaller brush"), lambda: self.brush.setValue(self.brush.value() - 6), "[")
        self._add("new-class", tr("New class"), window.swatches.pick_unused, "N")
        for digit in range(10):  # 1 to 9 pick a class, and 0 none
            self._appearance.action(window, "", str(digit)).triggered.connect(partial(window.swatches.pick, digit - 1))

    def _run_menu(self) -> None:
        menu, window, player = self._menu(tr("Run")), self._window, self._window.player
        self._add("play", tr("Play or pause"), player.toggle, "Space", "A")
        self._add("forward", tr("Step forward"), window.lectures.forward, "Right", "PgDown")
        self._add("back", tr("Step back"), window.lectures.back, "Left", "PgUp")
        self._add("first", tr("First step"), player.first, "Home")
        self._add("last", tr("Last step"), player.last, "End")
        self._add("faster", tr("Faster"), partial(player.change_speed, 1), ".")
        self._add("slower", tr("Slower"), partial(player.change_speed, -1), ",")
        menu.addSeparator()
        self._add("shuffle", tr("Shuffle"), window.controls.shuffle, "Ctrl+R")
        self._add("cancel", tr("Cancel the recording"), window.runs.cancel, "Ctrl+.")
        self._add("search", tr("Find a lesson"), window.find_lesson, "Ctrl+K")

    def _view_menu(self) -> None:
        menu, window = self._menu(tr("View")), self._window
        self._add("fit", tr("Fit"), lambda: window.canvas.fit(), "F")
        self._add("zoom-in", tr("Zoom in"), lambda: window.canvas.zoom(0.8), "+", "=")
        self._add("zoom-out", tr("Zoom out"), lambda: window.canvas.zoom(1.25), "-")
        self._add("enlarge", tr("Enlarge the next panel"), lambda: window.canvas.enlarge_next(), "M")
        menu.addSeparator()
        self._add("lessons", tr("Lessons and parameters"), partial(_toggle, window.left), "F9", checked=True)
        self._add("explanation", tr("Explanation"), partial(_toggle, window.explanation), "F10", checked=True)
        self._add("table", tr("Table"), window.toggle_table, "Ctrl+T", checked=False)
        self._add("source", tr("Source code"), window.explanation.open_source, "Ctrl+U")
        self._add("full-screen", tr("Full screen"), window.toggle_full_screen, "F11")
        menu.addSeparator()
        self._add("text-larger", tr("Larger text"), partial(window.scale_text, 1.1), "Ctrl++", "Ctrl+=")
        self._add("text-smaller", tr("Smaller text"), partial(window.scale_text, 1 / 1.1), "Ctrl+-")
        self._add("motion", tr("Animate steps"), self._toggle_motion, checked=True)
        self._add("theme", tr("Dark theme"), self._toggle_theme, "Ctrl+D", checked=False)
        self._add("language", "", self._toggle_language, "Ctrl+Shift+L")

    def _help_menu(self) -> None:
        self._menu(tr("Help"))
        self._add("keys", tr("Mouse and keys"), partial(help_pages.show_keys, self._window, self._appearance), "F1")
        self._add("about", tr("About ML Lab"), partial(help_pages.show_about, self._window, self._appearance))

    def _other_language(self) -> str:
        return next(code for code in LANGUAGES if code != self._appearance.style.language)

    def _toggle_language(self) -> None:
        self._window.speak(self._other_language())

    def _toggle_theme(self) -> None:
        self._appearance.change(theme=LIGHT if self._appearance.style.theme is DARK else DARK)

    def _toggle_motion(self) -> None:
        self._window.player.animated = self.actions["motion"].isChecked()

    def _restyle(self) -> None:
        style = self._appearance.style
        self.actions["theme"].setChecked(style.theme is DARK)
        other = self._other_language()
        self._appearance.word(
            self.actions["language"], text=LANGUAGES[other] if other == "en" or has_chinese() else "Chinese"
        )


def _toggle(widget: QWidget) -> None:
    widget.setVisible(not widget.isVisible())
