"""What the windows of an assignment share."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QDialog, QHBoxLayout, QLabel, QVBoxLayout, QWidget

from mllab.app.appearance import Appearance
from mllab.text import Words


class SideWindow(QDialog):
    """It stands beside the main window, which stays usable, and follows its language, theme and text size."""

    def __init__(self, appearance: Appearance, parent: QWidget, share: float) -> None:
        super().__init__(parent)
        self.appearance = appearance
        self.setWindowFlag(Qt.WindowType.WindowMaximizeButtonHint)
        self.resize(parent.size() * share)
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(*[round(appearance.style.px(12))] * 4)
        self.column.setSpacing(round(appearance.style.px(8)))


def row(*parts: QWidget | None, wide: int | None = None) -> QBoxLayout:
    """None is a gap that stretches, as does the part whose place is `wide`."""
    layout = QHBoxLayout()
    for i, part in enumerate(parts):
        if part is None:
            layout.addStretch()
        else:
            layout.addWidget(part, int(i == wide))
    return layout


def tell(appearance: Appearance, label: QLabel, words: Words) -> None:
    """With nothing to say, it takes no room."""
    appearance.word(label, text=words).setVisible(bool(words))
