"""Questions about files. None blocks: each calls back with the answer."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from mllab.app.appearance import Appearance
from mllab.text import Words, tr

DATA = (
    tr("Data and experiments"),
    "*.mllab *.csv *.tsv *.tab *.txt *.dat *.data *.xlsx *.xlsm *.xlsb *.xls *.ods *.arff *.libsvm *.svm *.svmlight "
    "*.json *.jsonl *.ndjson *.tsp *.npy *.mat *.py",
)
PYTHON = (tr("Python files"), "*.py")
TABLES = (tr("Tables"), "*.csv *.tsv *.txt *.dat *.data *.xlsx *.xls *.ods *.arff")
PROSE = (tr("Text"), "*.txt *.md")


def ask_to_open(
    parent: QWidget,
    appearance: Appearance,
    folder: Path,
    chosen: Callable[[Path], object],
    kind: tuple[Words, str] = DATA,
    title: Words = "",
) -> None:
    kinds = f"{appearance.say(kind[0])} ({kind[1]});;{appearance.say(tr('All files'))} (*)"
    dialog = QFileDialog(parent, appearance.say(title or tr("Open")), str(folder), kinds)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    _ask(dialog, chosen)


def ask_for_folder(
    parent: QWidget,
    appearance: Appearance,
    title: Words,
    start: Path,
    chosen: Callable[[Path], object],
    new: bool = False,
) -> None:
    dialog = QFileDialog(parent, appearance.say(title), str(start))
    if new:
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)  # nothing is replaced
    else:
        dialog.setFileMode(QFileDialog.FileMode.Directory)
    _ask(dialog, chosen)


def ask_to_write(
    parent: QWidget, appearance: Appearance, title: Words, proposal: Path, chosen: Callable[[Path], object]
) -> None:
    suffix = proposal.suffix
    dialog = QFileDialog(parent, appearance.say(title), str(proposal), f"*{suffix}")
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suffix[1:])
    # "week 3.2" has no suffix in the user's eyes, and another kind of file must never be overwritten.
    _ask(dialog, lambda path: chosen(path if path.suffix.lower() == suffix else _beside(path, suffix)))


def _beside(path: Path, suffix: str) -> Path:
    """The dialog did not ask about replacing a file of this longer name, so none is replaced."""
    names = (path.with_name(path.name + (f" ({n})" if n > 1 else "") + suffix) for n in range(1, 1000))
    return next(name for name in names if not name.exists())


def _ask(dialog: QFileDialog, chosen: Callable[[Path], object]) -> None:
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.fileSelected.connect(lambda name: chosen(Path(name)))
    dialog.open()


def ask_before_losing(
    parent: QWidget, appearance: Appearance, save: Callable[[], object], discard: Callable[[], object]
) -> None:
    box = QMessageBox(parent)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setText(
        appearance.say(tr("Your work could not be saved automatically. Save it somewhere else before closing?"))
    )
    role = QMessageBox.ButtonRole
    box.addButton(appearance.say(tr("Save as…")), role.AcceptRole).clicked.connect(lambda: save())
    box.addButton(appearance.say(tr("Close without saving")), role.DestructiveRole).clicked.connect(lambda: discard())
    box.addButton(appearance.say(tr("Cancel")), role.RejectRole)
    box.open()
