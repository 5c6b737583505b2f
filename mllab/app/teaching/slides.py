"""A slide on screen, and the panel in which it is written."""

from pathlib import Path

from msgspec.structs import replace as amended
from PySide6.QtCore import QEvent, QObject, QRectF, QSize, Qt
from PySide6.QtGui import QImage, QImageReader, QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication, QPlainTextEdit, QWidget

from mllab.app.appearance import Appearance
from mllab.app.files import dialogs
from mllab.app.formulas import Formulas
from mllab.app.panels.widgets import Card, stack
from mllab.app.session import Session
from mllab.app.teaching.lectures import Lectures
from mllab.documents.lecture import LONGEST_SLIDE, Slide
from mllab.export.media import encoded
from mllab.plots.slide import formulas_of, paint_slide
from mllab.text import Words, tr

PICTURES = (tr("Pictures"), "*.png *.jpg *.jpeg *.webp *.gif *.bmp *.svg")
LARGEST = QSize(2560, 1440)  # a larger picture is scaled down
MOST_FORMULAS = 100


class SlideView(QWidget):
    """It covers the panes, and so goes to the class's screen with them."""

    def __init__(self, session: Session, formulas: Formulas, panes: QWidget, appearance: Appearance) -> None:
        super().__init__(panes)
        self._session, self._formulas, self._panes, self._appearance = session, formulas, panes, appearance
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        session.slide_changed.connect(self._follow)
        formulas.arrived.connect(self.update)
        appearance.changed.connect(self.update)
        panes.installEventFilter(self)
        self.hide()

    @property
    def _wanted(self) -> list[str]:
        shown = self._session.slide
        return formulas_of(self._appearance.say(shown[0]), shown[1])[:MOST_FORMULAS] if shown else []

    @property
    def complete(self) -> bool:
        return all(self._formulas.get(latex) is not None for latex in self._wanted)

    def _follow(self) -> None:
        self.setGeometry(self._panes.rect())
        self.setVisible(self._session.slide is not None)
        self.raise_()
        self.update()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self.setGeometry(self._panes.rect())
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        if shown := self._session.slide:
            self._formulas.want(self._wanted)
            with QPainter(self) as painter:
                paint_slide(painter, self._appearance.style, QRectF(self.rect()), *shown, self._formulas.get)


class SlideEditor(Card):
    def __init__(self, lectures: Lectures, appearance: Appearance) -> None:
        super().__init__(appearance)
        self._lectures, self._typing = lectures, (object(), object())
        self.text = appearance.word(QPlainTextEdit(tabChangesFocus=True), accessibleName=tr("Text"))
        self.text.setObjectName("notes")
        self.problem = appearance.label("", "problem", wrap=True)
        self.choose, self.paste, self.drop = (
            appearance.button(text, "small") for text in (tr("Picture…"), tr("Paste a picture"), tr("No picture"))
        )
        hint = tr(
            "Write formulas in LaTeX, between dollar signs: $x^2$. A line that begins with - is a point in a list."
        )
        buttons = stack(self.choose, self.paste, self.drop, across=True)
        for widget in (appearance.label(tr("Slide"), "section"), self.text, self.problem, buttons):
            self.box.addWidget(widget, int(widget is self.text))
        self.box.addWidget(appearance.label(hint, "muted", wrap=True))
        self.text.textChanged.connect(self._typed)
        self.choose.clicked.connect(lambda: dialogs.ask_to_open(self, appearance, Path.home(), self.read, PICTURES))
        self.paste.clicked.connect(lambda: self.take(QApplication.clipboard().image(), tr("the clipboard")))
        self.drop.clicked.connect(lambda: self._change(None, picture=b""))
        lectures.changed.connect(self._follow)

    @property
    def _slide(self) -> Slide | None:
        return self._lectures.item.slide if self._lectures.item else None

    def read(self, path: Path) -> None:
        reader = QImageReader(str(path))
        reader.setAutoTransform(True)
        if reader.format() == b"svg":
            reader.setScaledSize(reader.size().scaled(LARGEST, Qt.AspectRatioMode.KeepAspectRatio))
        self.take(reader.read(), path.name, photograph=reader.format() == b"jpeg")

    def take(self, picture: QImage, source: Words, photograph: bool = False) -> None:
        if picture.isNull():
            self._complain(tr("There is no picture that can be read in {source}.", source=source))
            return
        if picture.size().boundedTo(LARGEST) != picture.size():
            picture = picture.scaled(
                LARGEST, Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
            )
        self._change(None, picture=encoded(picture, "jpeg", 92) if photograph else encoded(picture))

    def _typed(self) -> None:
        if len(text := self.text.toPlainText()) > LONGEST_SLIDE:
            self._complain(tr("A slide holds at most {most} characters.", most=LONGEST_SLIDE))
        else:
            self._change(self._typing, text=text)

    def _change(self, gesture: object, **parts: object) -> None:
        self._complain("")
        if self._slide is not None:
            self._lectures.reword(gesture, slide=amended(self._slide, **parts))

    def _complain(self, problem: Words) -> None:
        self.appearance.word(self.problem, text=problem).setVisible(bool(problem))

    def _follow(self) -> None:
        if (item := self._lectures.item) is None or (slide := item.slide) is None:
            return
        if self._typing[0] is not item.key:
            self._typing = (item.key, object())
            self._complain("")
        if slide.text != self.text.toPlainText() and self.problem.isHidden():
            self.text.blockSignals(True)
            self.text.setPlainText(slide.text)
            self.text.blockSignals(False)
        self.drop.setEnabled(bool(slide.picture))
