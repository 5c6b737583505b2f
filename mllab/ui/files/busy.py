"""A strip over the canvas that shows how far a job on a file has come."""

from PySide6.QtWidgets import QFrame, QHBoxLayout, QProgressBar, QWidget

from mllab.text import Words, tr
from mllab.ui.files.errand import Errand
from mllab.ui.look import Look


class Busy(QFrame):
    def __init__(self, errand: Errand, look: Look, over: QWidget) -> None:
        super().__init__(over)
        self._errand, self._look, self._over = errand, look, over
        self.setObjectName("banner")
        self.setProperty("calm", True)
        self.text = look.label("")
        self.bar = QProgressBar(textVisible=False)
        self.cancel = look.button(tr("Cancel"))
        self.cancel.clicked.connect(errand.cancel)
        layout = QHBoxLayout(self)
        layout.addWidget(self.text)
        layout.addWidget(self.bar, 1)
        layout.addWidget(self.cancel)
        errand.progressed.connect(self._advance)
        errand.ended.connect(self.hide)
        self.hide()

    def announce(self, doing: Words, cancellable: bool = True) -> None:
        if self._errand.busy:
            self._look.word(self.text, text=doing)
            self.cancel.setVisible(cancellable)
            self.bar.setRange(0, 0)
            width = min(self._over.width(), round(self._look.style.px(560)))
            self.setGeometry(
                (self._over.width() - width) // 2, 3 * self._look.style.em, width, self.sizeHint().height()
            )
            self.show()
            self.raise_()

    def _advance(self, share: float) -> None:
        self.bar.setRange(0, 100)
        self.bar.setValue(max(self.bar.value(), round(100 * share)))
