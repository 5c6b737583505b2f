"""A strip over the canvas that shows how far a job on a file has come."""

from PySide6.QtWidgets import QFrame, QHBoxLayout, QProgressBar, QWidget

from mllab.app.appearance import Appearance
from mllab.app.files.background import BackgroundTask
from mllab.text import Words, tr


class ProgressStrip(QFrame):
    def __init__(self, task: BackgroundTask, appearance: Appearance, over: QWidget) -> None:
        super().__init__(over)
        self._task, self._appearance, self._over = task, appearance, over
        self.setObjectName("banner")
        self.setProperty("calm", True)
        self.text = appearance.label("")
        self.bar = QProgressBar(textVisible=False)
        self.cancel = appearance.button(tr("Cancel"))
        self.cancel.clicked.connect(task.cancel)
        layout = QHBoxLayout(self)
        layout.addWidget(self.text)
        layout.addWidget(self.bar, 1)
        layout.addWidget(self.cancel)
        task.progressed.connect(self._advance)
        task.ended.connect(self.hide)
        self.hide()

    def announce(self, doing: Words, cancellable: bool = True) -> None:
        if self._task.busy:
            self._appearance.word(self.text, text=doing)
            self.cancel.setVisible(cancellable)
            self.bar.setRange(0, 0)
            width = min(self._over.width(), round(self._appearance.style.px(560)))
            self.setGeometry(
                (self._over.width() - width) // 2, 3 * self._appearance.style.em, width, self.sizeHint().height()
            )
            self.show()
            self.raise_()

    def _advance(self, share: float) -> None:
        self.bar.setRange(0, 100)
        self.bar.setValue(max(self.bar.value(), round(100 * share)))
