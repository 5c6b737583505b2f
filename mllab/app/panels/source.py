"""The algorithm's own source, as it runs."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QTextBrowser, QVBoxLayout, QWidget

from mllab.app.appearance import Appearance
from mllab.app.panels.widgets import Combo
from mllab.catalogue import Entry
from mllab.documents.program import Program
from mllab.lessonkit.about import load_about
from mllab.paths import source_of
from mllab.text import tr


class SourceDialog(QDialog):
    def __init__(self, entry: Entry, appearance: Appearance, parent: QWidget, own: Program | None = None) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._appearance, self._own = appearance, own
        appearance.word(self, windowTitle=tr("Source code: {lesson}", lesson=own.path.name if own else entry.title))
        self.modules = Combo()
        self.modules.addItems(
            [own.path.name] if own else [f"{entry.package}.algorithm", *load_about(entry).shared_source]
        )
        self.modules.currentTextChanged.connect(self._show)
        self.text = QTextBrowser()
        self.text.setLineWrapMode(QTextBrowser.LineWrapMode.NoWrap)
        layout = QVBoxLayout(self)
        layout.addWidget(self.modules)
        layout.addWidget(self.text)
        self.resize(parent.size() * 0.85)
        appearance.changed.connect(self._show)
        self._show()
        self.text.setFocus()

    def _show(self) -> None:
        from pygments import highlight  # slow to import, and seldom needed
        from pygments.formatters.html import HtmlFormatter
        from pygments.lexers.python import PythonLexer

        style = self._appearance.style
        font = f"font-family: 'DejaVu Sans Mono', Consolas, Menlo, monospace; font-size: {style.em}px"
        colours = "github-dark" if style.theme.name == "dark" else "xcode"
        formatter = HtmlFormatter(noclasses=True, nobackground=True, style=colours, prestyles=font)
        source = self._own.source.decode(errors="replace") if self._own else source_of(self.modules.currentText())
        self.text.setHtml(highlight(source, PythonLexer(), formatter))
