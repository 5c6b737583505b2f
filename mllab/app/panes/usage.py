"""The line above the picture that says what the lesson learns from and predicts, and the way to change that."""

from dataclasses import replace

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy

from mllab.app.appearance import Appearance
from mllab.app.panels.widgets import Card, Combo
from mllab.app.session import Session
from mllab.app.table.chooser import ColumnChooser
from mllab.data.dataset import Dataset, Picture
from mllab.documents.experiment import Experiment
from mllab.lessonkit.decisions import Used
from mllab.runs.usage import MOST_NAMED, usage
from mllab.text import Text, Words, tr

PICTURES: dict[Picture, Words] = {
    "columns": tr("Two columns"),
    "components": tr("Two principal components"),
    "matrix": tr("Scatter matrix"),
    "rows": tr("The rows"),
}


class UsageBar(Card):
    MARGINS = (10, 1, 3, 1)

    def __init__(self, session: Session, appearance: Appearance) -> None:
        super().__init__(appearance, across=True)
        self._session = session
        self._known: tuple[Experiment, Used] | None = None
        self.chooser: ColumnChooser | None = None
        self.text = appearance.label("")
        self.text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.picture = appearance.word(Combo(), accessibleName=tr("Picture"), toolTip=tr("How the columns are drawn"))
        self.picture.setSizeAdjustPolicy(Combo.SizeAdjustPolicy.AdjustToContents)
        self.change = appearance.button(tr("Columns…"), "small")
        self.box.addWidget(self.text, 1)
        self.box.addWidget(self.change)
        self.box.addWidget(self.picture)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.change.clicked.connect(self.open_chooser)
        self.picture.activated.connect(self._choose_picture)
        self._shown: object = None
        for signal in (session.document.changed, session.runs.progressed, appearance.changed):
            signal.connect(self.follow)

    def follow(self, *change: object) -> None:
        now, runner = self._session.experiment, self._session.runs.runner
        if runner.experiment and runner.decisions:  # during a rerun, the last run's words stay
            self._known = (runner.experiment, used) if (used := runner.decisions.used) else None
        if (shown := (now.lesson, now.data, now.uses_data, self._known, self.appearance.style)) != self._shown:
            self._shown = shown
            self.setVisible(now.uses_data and not _plain(now.data))
            if not self.isHidden():
                self._word()
                self._list_pictures(now)

    def _word(self) -> None:
        """With as many names as there is room for."""
        known, metrics = self._known, self.text.fontMetrics()
        wordings = [usage(*known, most) for most in range(MOST_NAMED, -1, -1)] if known else [""]
        fitting = (w for w in wordings if metrics.horizontalAdvance(self.appearance.say(w)) <= self.text.width())
        said = self.appearance.say(next(fitting, wordings[-1]))
        text = metrics.elidedText(said, Qt.TextElideMode.ElideRight, self.text.width())
        self.appearance.word(self.text, text=text, toolTip=usage(*known, 60) if known else "")

    def _list_pictures(self, now: Experiment) -> None:
        data, takes = now.data, now.about.takes
        numeric = sum(data.columns[i].levels is None for i in data.features if i != data.target or takes != "values")
        many = data.kind == "table" and takes not in ("pair", "anything") and numeric > 2
        offered = {"columns": bool(numeric), "components": many, "matrix": many, "rows": takes == "table"}
        self.picture.clear()
        for name in (name for name in PICTURES if offered[name] and now.base.about.has_plane):
            self.picture.addItem(self.appearance.say(PICTURES[name]), name)
        tabular = self._known is not None and self._known[1].tabular
        self.picture.setCurrentIndex(max(self.picture.findData("rows" if tabular else data.picture), 0))
        self.picture.setVisible(self.picture.count() > 1)

    def _choose_picture(self) -> None:
        self._session.document.recast(replace(self._session.experiment.data, picture=self.picture.currentData()))

    def open_chooser(self) -> None:
        if self.isVisible():
            self.chooser = chooser = ColumnChooser(self._session.document, self.appearance, self)
            chooser.move(self.mapToGlobal(QPoint(max(self.width() - chooser.sizeHint().width(), 0), self.height())))
            chooser.show()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.open_chooser()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._word()


def _plain(data: Dataset) -> bool:
    """Drawn or generated points, whose axes say it all."""
    return isinstance(data.name, Text) and {column.name for column in data.columns} <= {"x", "y", "class"}
