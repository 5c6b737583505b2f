"""Under the panes: how the user's code has fared, and what it printed."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QHBoxLayout, QPlainTextEdit, QSizePolicy

from mllab.app.appearance import Appearance
from mllab.app.panels.widgets import Card
from mllab.lessonkit.endings import ENDINGS, Ending
from mllab.text import Words, tr
from mllab.workers.protocol import Progress

LINES = 4  # of output


class CodeBar(Card):
    def __init__(self, appearance: Appearance) -> None:
        super().__init__(appearance)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Maximum)
        self.verdict, self.file = appearance.label("", wrap=True), appearance.label("", "muted")
        self.verdict.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.file.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.stop = appearance.button(tr("Close the file"), "small")
        self.output = appearance.word(QPlainTextEdit(readOnly=True), accessibleName=tr("What your code printed"))
        self.output.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.output.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.output.hide()
        row = QHBoxLayout()
        row.addWidget(self.file, 1)
        row.addWidget(self.stop)
        self.box.addWidget(self.verdict)
        self.box.addWidget(self.output)
        self.box.addLayout(row)
        self._told: object = None
        self._printed = ""

    def tell(self, path: Path, progress: Progress, ending: Ending | None, unreadable: Words) -> None:
        style = self.appearance.style
        if (told := (path, progress.printed, ending, unreadable, style)) == self._told:
            return
        self._told = told
        wrong = bool(unreadable) or (ending is not None and ending.name in ("differs", "error", "failed"))
        outcome = (progress.verdict or ending.message or ENDINGS[ending.name]) if ending else tr("Running…")
        self.appearance.word(self.verdict, text=unreadable or outcome)
        self.verdict.setStyleSheet(f"font-weight: 600; color: {style.theme.warning if wrong else style.theme.ink}")
        hint = tr("Edit {name} in any editor. Each save runs it again.", name=path.name)
        self.appearance.word(self.file, text=hint, toolTip=str(path))
        family = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()
        self.output.setStyleSheet(f'font-family: "{family}"; font-size: {round(style.px(14))}px')
        if progress.printed != self._printed and (ending or progress.printed):  # in a rerun, the old text waits
            self._printed = progress.printed
            self.output.setPlainText(progress.printed.removesuffix("\n"))
            self.output.verticalScrollBar().setValue(self.output.verticalScrollBar().maximum())
            self.output.setVisible(bool(progress.printed))
        self.output.setFixedHeight(round(style.px(14) * 1.35 * min(self.output.blockCount() + 1, LINES) + 12))
