"""The Help menu's two pages."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QGridLayout, QWidget

from mllab import __version__
from mllab.app.appearance import Appearance
from mllab.app.keys import held
from mllab.text import Words, tr


def show_keys(parent: QWidget, appearance: Appearance) -> None:
    keys = (
        (tr("Space"), tr("Play or pause")),
        ("←  →  Home  End", tr("Step back, forward, to the first, to the last")),
        ("<  >", tr("Go to the previous or the next round")),
        ("G", tr("Open the skipped steps")),
        (tr("Wheel, + and −"), tr("Zoom the panel under the cursor")),
        (tr("Right button, {key}arrows", key=held("Alt")), tr("Pan")),
        ("M", tr("Enlarge the next panel")),
        ("H", tr("Open or fold the side charts")),
        ("V D S L C E R P", tr("Choose a tool")),
        ("1 … 9, 0, N", tr("Choose a class, no class, or a new one")),
        (tr("{key}arrows", key=held("Shift")), tr("Move a cursor on the canvas")),
        (tr("Enter"), tr("Use the tool at that cursor; press again to end a drag")),
        ("Tab", tr("Go to the next control")),
    )
    _page(parent, appearance, tr("Mouse and keys"), keys)


def show_about(parent: QWidget, appearance: Appearance) -> None:
    facts = (
        (tr("Version"), __version__),
        (tr("Built with"), "Qt for Python, PyQtGraph, NumPy, SciPy, ContourPy, Ziamath, PyAV"),
        (tr("Iris data"), "R. A. Fisher (1936); UCI Machine Learning Repository, CC BY 4.0"),
        (tr("Digits"), "E. Alpaydin, C. Kaynak (1998); UCI Machine Learning Repository, CC BY 4.0"),
        (tr("Weather data"), "J. R. Quinlan (1986)"),
    )
    _page(parent, appearance, tr("About ML Lab"), facts)


def _page(parent: QWidget, appearance: Appearance, title: Words, rows: tuple[tuple[Words, Words], ...]) -> None:
    dialog = appearance.word(QDialog(parent), windowTitle=title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    grid = QGridLayout(dialog)
    grid.setHorizontalSpacing(2 * appearance.style.em)
    for i, (name, meaning) in enumerate(rows):
        grid.addWidget(appearance.label(name, "section"), i, 0)
        grid.addWidget(appearance.label(meaning), i, 1)
    dialog.show()
