"""One button for all of a lesson's examples from textbooks."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QPushButton, QSizePolicy

from mllab.app.appearance import Appearance
from mllab.app.session import Session
from mllab.lessonkit.about import Preset
from mllab.text import tr

FROM_TEXTBOOKS = tr("From textbooks")


class BookMenu(QPushButton):
    def __init__(self, session: Session, appearance: Appearance) -> None:
        super().__init__(autoDefault=False)
        self._session, self._appearance = session, appearance
        self.setObjectName("preset")
        self.setCheckable(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Ignored)  # as high as the heading beside it
        appearance.word(self, text=tr("Textbooks ▾"), accessibleName=FROM_TEXTBOOKS)
        self.examples = QMenu(self)
        self.clicked.connect(self._open)

    def _presets(self) -> Sequence[Preset]:
        return [preset for preset in self._session.experiment.about.presets if preset.book]

    def follow(self) -> None:
        self.setVisible(bool(self._presets()))
        self.setChecked(any(preset.id == self._session.experiment.preset for preset in self._presets()))

    def _open(self) -> None:
        self.follow()
        self.examples.clear()
        for preset in self._presets():
            action = self.examples.addAction(self._appearance.say(preset.title))
            action.setCheckable(True)
            action.setChecked(preset.id == self._session.experiment.preset)
            action.triggered.connect(partial(self._session.try_preset, preset.id))
        self.examples.popup(self.mapToGlobal(self.rect().bottomLeft()))
