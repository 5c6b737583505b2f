"""Themes, fonts and the language: all that decides how a frame looks."""

from dataclasses import dataclass
from functools import cache, lru_cache

from PySide6.QtGui import QColor, QFont, QFontMetricsF

from mllab.scene.marks import Role
from mllab.text import say

FAMILIES = ["Noto Sans", "Segoe UI", "Helvetica Neue", "Noto Sans CJK SC", "Microsoft YaHei UI", "PingFang SC"]
FAMILIES += ["DejaVu Sans"]  # or a bare Linux might pick a serif
NO_CHINESE = (  # never translated, since it could not be read
    "This computer has no Chinese font. Install Noto Sans CJK SC (the package fonts-noto-cjk on Debian and Ubuntu), "
    "and start ML Lab again."
)
# From little to much, in even steps of lightness.
AMOUNTS = ("#3b2a8c", "#3a4fa3", "#2f72ab", "#2391a3", "#2cab8f", "#5fc070", "#9bcd4c", "#d3d23a", "#f7cf2e")


@dataclass(frozen=True, eq=False)
class Theme:
    name: str
    desk: str
    paper: str
    well: str
    line: str
    ink: str
    muted: str
    faint: str
    none: str
    accent: str
    accent_wash: str
    warning: str
    warning_wash: str
    classes: tuple[str, ...]
    heat: tuple[str, ...]
    tint: float  # the opacity of a class's region

    @property
    def noise(self) -> str:
        return self.muted

    def hex(self, colour: int) -> str:
        if colour >= 0:
            return self.classes[colour % len(self.classes)]
        if colour < -len(Role):
            return AMOUNTS[-len(Role) - 1 - colour]
        return str(getattr(self, Role(colour).name.lower()))


# The classes are Okabe and Ito's colour-blind-safe set, then three of Paul Tol's muted set.
LIGHT = Theme(
    "light",
    desk="#f3f4f6",
    paper="#ffffff",
    well="#f5f7fa",
    line="#dde1e7",
    ink="#1a2130",
    muted="#566175",
    faint="#ccd2db",
    none="#8791a1",
    accent="#2155d6",
    accent_wash="#e5ecfd",
    warning="#c2330f",
    warning_wash="#fdeee7",
    classes=(
        "#0072b2",
        "#e69f00",
        "#009e73",
        "#cc79a7",
        "#56b4e9",
        "#d55e00",
        "#332288",
        "#999933",
        "#882255",
        "#d6c81e",
    ),
    heat=("#86b6d6", "#c4dfe6", "#eef4ec", "#fffaf0"),
    tint=0.13,
)
DARK = Theme(
    "dark",
    desk="#10141b",
    paper="#1a202b",
    well="#232a37",
    line="#333c4c",
    ink="#eef1f6",
    muted="#a5b0c2",
    faint="#465063",
    none="#8e99ab",
    accent="#86adff",
    accent_wash="#25365c",
    warning="#ff9673",
    warning_wash="#43281f",
    classes=(
        "#3d9be0",
        "#f0ad1f",
        "#1fc093",
        "#e08fbd",
        "#9ad8f7",
        "#f2762b",
        "#9b8cf0",
        "#b8b84d",
        "#d1528f",
        "#f0e442",
    ),
    heat=("#3f7391", "#2c4c66", "#213045", "#1a202b"),
    tint=0.2,
)
THEMES = {theme.name: theme for theme in (LIGHT, DARK)}


@dataclass(frozen=True)
class Style:
    theme: Theme = LIGHT
    em: int = 16  # the height of ordinary text in pixels; everything else is in proportion
    language: str = "en"

    def px(self, size: float) -> float:
        """A size given for 16-pixel text, at this style's scale."""
        return size * self.em / 16

    def say(self, words: object) -> str:
        return say(words, self.language)

    def colour(self, colour: int, opacity: float = 1.0) -> QColor:
        return _colour(self.theme, colour, opacity)

    def tinted_paper(self, colour: int) -> QColor:
        paper, tint, share = self.colour(Role.PAPER), self.colour(colour), self.theme.tint
        channels = ((paper.redF(), tint.redF()), (paper.greenF(), tint.greenF()), (paper.blueF(), tint.blueF()))
        return QColor.fromRgbF(*(under + share * (over - under) for under, over in channels))

    def font(self, size: float = 16, bold: bool = False) -> QFont:
        return _font(max(6, round(self.px(size))), bold, self.language)

    def metrics(self, size: float = 16, bold: bool = False) -> QFontMetricsF:
        return _metrics(max(6, round(self.px(size))), bold, self.language)


@lru_cache(maxsize=1024)
def _colour(theme: Theme, colour: int, opacity: float) -> QColor:
    made = QColor(theme.hex(colour))
    made.setAlphaF(min(1.0, opacity))
    return made


@cache
def _font(pixels: int, bold: bool, language: str) -> QFont:
    font = QFont()
    font.setFamilies(FAMILIES)
    font.setPixelSize(pixels)
    font.setBold(bool(bold))
    font.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)  # colour fringes show on a projector
    font.setFeature(QFont.Tag.fromString("locl"), 0)  # a Chinese font's Latin digits cannot be found in a PDF
    if language != "zh":  # where only a Chinese font is installed, its quotes and dots would be as wide as characters
        font.setFeature(QFont.Tag.fromString("pwid"), 1)
    return font


@cache
def _metrics(pixels: int, bold: bool, language: str) -> QFontMetricsF:
    return QFontMetricsF(_font(pixels, bold, language))


def has_chinese() -> bool:
    return Style().metrics().inFontUcs4(ord("学"))


def em_for(width: float, height: float) -> int:
    """Text in proportion to the picture, so that it fills a projector the same way at any resolution."""
    return max(9, round(min(width / 96, height / 53)))
