"""The lists of recent files and of autosaved work."""

from datetime import datetime
from functools import partial

from PySide6.QtWidgets import QMenu

from mllab.app.appearance import Appearance
from mllab.app.files.filing import Files
from mllab.text import join, tr


def list_recent(menu: QMenu, files: Files, appearance: Appearance) -> None:
    menu.clear()
    for path in files.recent():
        appearance.word(menu.addAction(""), text=f"{path.name}  –  {path.parent}").triggered.connect(
            partial(files.open, path, None)
        )
    _note_if_empty(menu, appearance)


def list_earlier(menu: QMenu, files: Files, appearance: Appearance) -> None:
    menu.clear()
    for path in files.earlier():
        title = f"{datetime.fromtimestamp(path.stat().st_mtime):%Y-%m-%d %H:%M}  {path.stem.partition(' ')[2]}"
        text = join(title, "·", tr("Lecture")) if path.parent.name == "lectures" else title
        appearance.word(menu.addAction(""), text=text).triggered.connect(partial(files.recover, path, None))
    _note_if_empty(menu, appearance)


def _note_if_empty(menu: QMenu, appearance: Appearance) -> None:
    if menu.isEmpty():
        appearance.word(menu.addAction(""), text=tr("None")).setEnabled(False)
