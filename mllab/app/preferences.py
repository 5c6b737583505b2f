"""The user's language, theme and size of text, and the two appearances that follow from them."""

from dataclasses import replace

from PySide6.QtCore import QObject, QSettings, Signal

from mllab.app.appearance import Appearance
from mllab.plots.style import DARK, LIGHT, Style, em_for, has_chinese


def compact_em(em: float) -> int:
    """The controls are for the lecturer, who stands near: on a large screen they leave the room to the picture."""
    return round(min(em, max(14, 0.8 * em)))


class Preferences(QObject):
    font_missing = Signal()

    def __init__(self, style: Style, settings: QSettings | None, parent: QObject) -> None:
        super().__init__(parent)
        self.settings = settings
        self.text_scale = 1.0
        self.appearance = Appearance(style, self)  # of what the class reads
        self.compact = Appearance(replace(style, em=compact_em(style.em)), self)  # of the controls
        self._usual_em = style.em
        self.appearance.changed.connect(self._follow)

    def speak(self, language: str) -> None:
        """Without a font for Chinese, English is more use than empty boxes."""
        if language == "zh" and not has_chinese():
            language = "en"
            self.font_missing.emit()
        self.appearance.change(language=language)

    def toggle_theme(self) -> None:
        self.appearance.change(theme=LIGHT if self.appearance.style.theme is DARK else DARK)

    def scale_text(self, factor: float) -> None:
        self.text_scale = min(max(self.text_scale * factor, 0.68), 1.47)
        self.appearance.change(em=round(self._usual_em * self.text_scale))

    def fit_text(self, width: int, height: int) -> None:
        self._usual_em = em_for(width, height)
        self.scale_text(1)

    def store(self) -> None:
        if self.settings:
            self.settings.setValue("language", self.appearance.style.language)
            self.settings.setValue("theme", self.appearance.style.theme.name)
            self.settings.setValue("text_scale", self.text_scale)

    def _follow(self) -> None:
        em = round(compact_em(self._usual_em) * self.text_scale)
        self.compact.change(**vars(replace(self.appearance.style, em=em)))
