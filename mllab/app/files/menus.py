"""The File menu, with its lists of recent files and of autosaved work."""

from datetime import datetime
from functools import partial
from itertools import groupby

from PySide6.QtWidgets import QMenu

from mllab import catalogue
from mllab.app.appearance import Appearance
from mllab.app.commands import Commands
from mllab.app.files.autosave import BROWSED, KEPT
from mllab.app.files.exporting import Exports
from mllab.app.files.filing import LECTURES, Files
from mllab.app.teaching.lectures import Lectures
from mllab.text import join, tr

LISTED = 25  # pieces of earlier work


def file_menu(commands: Commands, files: Files, exports: Exports, lectures: Lectures) -> None:
    menu, add, appearance = commands.menu(tr("File")), commands.add, commands.appearance
    add("open", tr("Open…"), files.ask_open, "Ctrl+O")
    add("open-pictures", tr("Open a folder of pictures…"), files.ask_open_pictures)
    for title, fill in ((tr("Recent files"), list_recent), (tr("Earlier work"), list_earlier)):
        submenu = commands.submenu(title)
        submenu.aboutToShow.connect(partial(fill, submenu, files, appearance))
    examples = commands.submenu(tr("Example lectures"))
    for family, title in catalogue.FAMILIES.items():
        appearance.word(examples.addAction(""), text=title).triggered.connect(partial(lectures.open_example, family))
    reread = add("reread", tr("Change how the file is read…"), files.reread)
    menu.aboutToShow.connect(lambda: reread.setEnabled(files.source is not None))
    menu.addSeparator()
    add("starter", tr("Write it yourself…"), lambda: files.own_code.ask_starter(files.folder()))
    add("open-code", tr("Open your own code…"), files.ask_open_code)
    menu.addSeparator()
    add("save", tr("Save"), files.save, "Ctrl+S")
    add("save-as", tr("Save as…"), files.ask_save, "Ctrl+Shift+S")
    alone = add("save-view", tr("Save this view alone…"), files.ask_save_view)
    menu.aboutToShow.connect(lambda: alone.setVisible(lectures.lecture is not None))
    menu.addSeparator()
    add("export", tr("Export a picture, film or handout…"), exports.ask, "Ctrl+E")
    add("export-lecture", tr("Export the whole lecture…"), partial(exports.ask_lecture, lectures))
    add("copy-picture", tr("Copy the picture"), exports.copy, "Ctrl+Shift+C")
    add("data", tr("Export the data as CSV…"), partial(exports.ask_table, "data"))
    add("results", tr("Export this step's results as CSV…"), partial(exports.ask_table, "results"))
    add("steps", tr("Export each step's measures as CSV…"), partial(exports.ask_table, "steps"))
    menu.addSeparator()
    add("quit", tr("Quit"), commands.bar.window().close, "Ctrl+Q")


def list_recent(menu: QMenu, files: Files, appearance: Appearance) -> None:
    menu.clear()
    for path in files.recent():
        appearance.word(menu.addAction(""), text=f"{path.name}  –  {path.parent}").triggered.connect(
            partial(files.open, path, None)
        )
    _note_if_empty(menu, appearance)


def list_earlier(menu: QMenu, files: Files, appearance: Appearance) -> None:
    menu.clear()
    for browsed, group in groupby(files.earlier(), key=lambda path: path.parent.name == BROWSED):
        if browsed:
            menu.addSeparator()
        for path in (paths := list(group))[: KEPT if browsed else LISTED]:
            title = f"{datetime.fromtimestamp(path.stat().st_mtime):%Y-%m-%d %H:%M}  {path.stem.partition(' ')[2]}"
            text = join(title, "·", tr("Lecture")) if path.parents[browsed].name == LECTURES else title
            appearance.word(menu.addAction(""), text=text).triggered.connect(partial(files.recover, path, None))
        if len(paths) > LISTED and not browsed:
            appearance.word(menu.addAction(""), text=tr("Older…")).triggered.connect(files.ask_earlier)
    _note_if_empty(menu, appearance)


def _note_if_empty(menu: QMenu, appearance: Appearance) -> None:
    if menu.isEmpty():
        appearance.word(menu.addAction(""), text=tr("None")).setEnabled(False)
