"""Applies a style, with its language, to ordinary Qt widgets."""

import re
from dataclasses import asdict
from string import Template

from PySide6.QtCore import QCoreApplication, QLibraryInfo, QTranslator
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QWidget

from mllab.paths import RESOURCES
from mllab.plots.style import FAMILIES, Style


def dress(widget: QWidget, style: Style, compact: Style) -> None:
    """What the class reads has the first style's size, and the controls the second's."""
    theme, role = style.theme, QPalette.ColorRole
    palette = QPalette(QColor(theme.paper), QColor(theme.desk))
    colours = {
        theme.ink: (role.WindowText, role.Text, role.ButtonText, role.ToolTipText),
        theme.paper: (role.Base, role.ToolTipBase),
        theme.well: (role.AlternateBase,),
        theme.muted: (role.PlaceholderText,),
        theme.accent_wash: (role.Highlight,),
        theme.accent: (role.HighlightedText, role.Link, role.Accent),
    }
    for colour, roles in colours.items():
        for each in roles:
            palette.setColor(each, QColor(colour))
    widget.setPalette(palette)
    template = Template((RESOURCES / "style.qss").read_text(encoding="utf-8"))
    families = ", ".join(f'"{family}"' for family in FAMILIES)
    sheet = template.substitute(asdict(theme), icons=(RESOURCES / "icons").as_posix(), families=families)
    px = {"u": compact.px, "U": style.px}
    widget.setStyleSheet(
        re.sub(r"(\d+(?:\.\d+)?)([uU])\b", lambda m: f"{max(1, round(px[m[2]](float(m[1]))))}px", sheet)
    )


def translate_qt(language: str) -> None:
    """The words of Qt's own file dialogs and editing menus."""
    app = QCoreApplication.instance()
    for old in app.findChildren(QTranslator) if app else ():
        QCoreApplication.removeTranslator(old)
        old.deleteLater()
    if language == "zh":
        translator = QTranslator(app)
        translator.load("qtbase_zh_CN", QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath))
        QCoreApplication.installTranslator(translator)
