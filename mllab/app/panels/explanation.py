"""The right-hand panel: what this step does and why, the lesson's card, and its source."""

from dataclasses import replace
from functools import partial
from itertools import accumulate, zip_longest

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QResizeEvent, QShowEvent, QTransform
from PySide6.QtWidgets import QApplication, QSizePolicy, QWidget

from mllab import catalogue
from mllab.app.appearance import Appearance
from mllab.app.formulas import Formulas
from mllab.app.panels.source import SourceDialog
from mllab.app.panels.widgets import Card, Fold, scrolling, stack, with_arrow
from mllab.documents.experiment import Experiment
from mllab.documents.program import Program
from mllab.plots.sheet import Block, FormulaLine, Sheet
from mllab.scene.frame import Frame
from mllab.scene.marks import Role
from mllab.text import tr

STEADY = ("heading", "caption", "scores", "formula", "hint")  # these keep their height within a lesson, so little jumps
SLACK = 56  # but with no more room to spare than this
PICK = tr("Click another in the picture to work that one.")
NEIGHBOURS = tr("Previous: {title}"), tr("Next: {title}")


class StepSheet(QWidget):
    pointed = Signal(object)  # the number of the tie whose term is under the cursor, in a set
    grown = Signal()  # or shrunk

    def __init__(
        self, appearance: Appearance, formulas: Formulas, experiment: Experiment, fitted: bool = False
    ) -> None:
        """A fitted sheet shrinks its text to the room that it has. Otherwise it asks for the room that it needs."""
        super().__init__()
        self._appearance, self._formulas, self._fitted = appearance, formulas, fitted
        self._kept: set[str] | None = None
        self.frame: Frame | None = None
        self.lines: list[FormulaLine] = []
        self._about = experiment.about
        self._ahead: dict[int, list[str]] = {}
        self._tallest: dict[str, float] = {}
        self._blocks: list[tuple[Block, float]] = []
        self.lit: frozenset[int] = frozenset()
        self._cursor: QPointF | None = None
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMouseTracking(True)
        formulas.arrived.connect(self._set)
        appearance.changed.connect(self._reset)

    @property
    def complete(self) -> bool:
        return all(self._formulas.get(line) is not None for line in _latex(self.frame))

    def start(self, experiment: Experiment) -> None:
        self._about, self.frame, self.lines, self._ahead = experiment.about, None, [], {}
        self._reset()

    def keep(self, blocks: set[str]) -> None:
        self._kept = blocks
        self._reset()

    def show_frame(self, frame: Frame | None) -> None:
        self.frame = frame
        self._set()

    def expect(self, frame: Frame) -> None:
        """A frame that may be shown soon: have its formula typeset in good time."""
        now = self.frame.step if self.frame else 0
        self._ahead = {step: lines for step, lines in self._ahead.items() if abs(step - now) <= 2}
        self._ahead[frame.step] = _latex(frame)
        self._request()

    def _request(self) -> None:
        if self.frame and self.isVisible():
            soon = [line for d in (1, 2, -1) for line in self._ahead.get(self.frame.step + d, ())]
            self._formulas.want([*_latex(self.frame), *soon])

    def _reset(self) -> None:
        self._tallest.clear()
        self._set()

    def _set(self) -> None:
        self._request()
        wanted, lines = _latex(self.frame), []
        colours = [tie.colour for tie in self.frame.explanation.ties] if self.frame else []
        for latex, old in zip_longest(wanted, self.lines[: len(wanted)]):
            svg = self._formulas.get(latex)
            if svg or (old and svg is None):
                lines.append(FormulaLine(svg, colours=colours) if svg else replace(old, stale=True))
        self.lines = lines
        sheet = Sheet(self._appearance.style, max(self.width(), 60), self.devicePixelRatioF())
        self._blocks = []
        blocks = sheet.blocks(self.frame, self._about.pseudocode, lines)
        if self.frame:
            offered = any(tie.pick for tie in self.frame.explanation.ties)
            hint = sheet.words("hint", PICK, 13, Role.MUTED, gap=0) if offered else Block("hint", 0, lambda *_: None)
            blocks.insert([block.name for block in blocks].index("formula") + 1, hint)
        for block in blocks:
            if self._kept is not None and block.name not in self._kept:
                continue
            if block.name in STEADY:
                self._tallest[block.name] = max(block.height, self._tallest.get(block.name, 0))
            steady = min(self._tallest.get(block.name, block.height), block.height + sheet.style.px(SLACK))
            self._blocks.append((block, steady))
        height = round(sum(height for _, height in self._blocks))
        if height != self.minimumHeight() and not self._fitted:
            self.setFixedHeight(height)
            self.grown.emit()
        self.setAccessibleDescription(self._appearance.say(self.frame.explanation.caption) if self.frame else "")
        if self._cursor:
            self._point()
        self.update()

    def light(self, ties: frozenset[int]) -> None:
        if ties != self.lit:
            self.lit = ties
            self.update()

    def terms(self) -> list[tuple[int, QRectF]]:
        """Each tied term's tie, and its box."""
        margin, scale = self._appearance.style.px(3), QTransform.fromScale(self._shrink, self._shrink)
        found = (term for block, rect in self._placed() for term in block.terms(rect))
        return [(tie, scale.mapRect(box.adjusted(-margin, -margin, margin, margin))) for tie, box in found]

    def _point(self) -> None:
        self.pointed.emit(frozenset(tie for tie, box in self.terms() if self._cursor and box.contains(self._cursor)))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._cursor = event.position()
        self._point()

    def leaveEvent(self, event: QEvent) -> None:
        self._cursor = None
        self.pointed.emit(frozenset())

    def showEvent(self, event: QShowEvent) -> None:
        self._request()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._reset()

    @property
    def _shrink(self) -> float:
        needed = sum(height for _, height in self._blocks)
        return self.height() / needed if self._fitted and needed > self.height() else 1.0

    def _placed(self) -> list[tuple[Block, QRectF]]:
        tops = accumulate((height for _, height in self._blocks), initial=0.0)
        return [(block, QRectF(0, next(tops), self.width(), height)) for block, height in self._blocks]

    def paintEvent(self, event: QPaintEvent) -> None:
        style = self._appearance.style
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), QColor(style.theme.paper))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.scale(self._shrink, self._shrink)
            for block, rect in self._placed():
                if rect.top() * self._shrink <= event.rect().bottom():
                    block.paint(painter, rect)
            painter.resetTransform()
            painter.setPen(QPen(style.colour(Role.ACCENT), style.px(2)))
            painter.setBrush(style.colour(Role.ACCENT, 0.1))
            for box in (box for tie, box in (self.terms() if self.lit else ()) if tie in self.lit):
                painter.drawRoundedRect(box, style.px(4), style.px(4))


def _latex(frame: Frame | None) -> list[str]:
    return [*frame.explanation.symbols, *frame.explanation.filled] if frame else []


class ExplanationPanel(Card):
    MARGINS = (9, 5, 1, 5)  # the scroll bar is the right margin
    lesson_wanted = Signal(str)

    def __init__(self, appearance: Appearance, formulas: Formulas, experiment: Experiment) -> None:
        super().__init__(appearance)
        self.setProperty("large", True)
        self._lesson = ""
        self._subject: object = None
        self._program: Program | None = None
        self.title = appearance.label("", "title", wrap=True)
        self.why = appearance.label("", "why", wrap=True)
        self.sheet = StepSheet(appearance, formulas, experiment)
        headings = {
            "idea": tr("The idea"),
            "strengths": tr("Strengths"),
            "limits": tr("Limits"),
            "cost": tr("Running time"),
            "size": tr("Size limit"),
            "origin": tr("Origin"),
        }
        self._facts = {name: appearance.label("", wrap=True) for name in headings}
        parts = [w for name, title in headings.items() for w in (appearance.label(title, "section"), self._facts[name])]
        self.links = [appearance.button("", "link") for _ in NEIGHBOURS]
        for side, link in enumerate(self.links):
            link.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            link.clicked.connect(partial(self._follow_link, side))
        parts.append(appearance.label(tr("In the course"), "section"))
        self.card = Fold(appearance, tr("Strengths and limits"), stack(*parts, *self.links, spacing=2))
        self.card.button.clicked.connect(self._reveal_card, Qt.ConnectionType.QueuedConnection)
        self.source_button = appearance.button(with_arrow(tr("Source code")), "fold")
        self.source_button.clicked.connect(self.open_source)
        filler = QWidget()
        filler.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)
        self._area = scrolling(stack(self.why, self.sheet, filler, self.card, self.source_button))
        # A bar that comes and goes would rewrap the caption from step to step.
        self._area.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self._area.verticalScrollBar().rangeChanged.connect(self._hide_idle_bar)
        self._hide_idle_bar(0, 0)
        self.sheet.grown.connect(self._make_room)
        self.box.addWidget(self.title)
        self.box.addWidget(self._area)
        self.follow(experiment)

    def follow(self, experiment: Experiment) -> None:
        about, self._program = experiment.about, experiment.program
        self.why.setVisible(experiment.preset is not None)
        if experiment.preset:
            self.appearance.word(self.why, text=about.preset(experiment.preset).note)
        if experiment.subject != self._subject:
            self._lesson, self._subject = experiment.lesson, experiment.subject
            self.appearance.word(self.title, text=experiment.title)
            facts = {**vars(about.card), "size": tr("At most {most} points.", most=about.max_rows)}
            if about.takes == "nothing":
                facts["size"] = tr("Each parameter has its own limit.")
            for name, label in self._facts.items():
                self.appearance.word(label, text=facts[name])
            for link, words, entry in zip(self.links, NEIGHBOURS, catalogue.neighbours(self._lesson), strict=True):
                link.setVisible(entry is not None)
                self.appearance.word(link, text=words.with_values(title=entry.title) if entry else "")
            self.sheet.start(experiment)
            self._area.verticalScrollBar().setValue(0)

    def _follow_link(self, side: int) -> None:
        if entry := catalogue.neighbours(self._lesson)[side]:
            self.lesson_wanted.emit(entry.id)

    def open_source(self) -> None:
        SourceDialog(catalogue.entry(self._lesson), self.appearance, self.window(), self._program).show()

    def _make_room(self) -> None:
        """At once: Qt takes two turns of its loop, and a picture between them has the sheet under what follows it."""
        QApplication.sendEvent(self._area, QEvent(QEvent.Type.LayoutRequest))

    def _reveal_card(self) -> None:
        if self.card.button.isChecked():
            self._area.verticalScrollBar().setValue(self.card.y())

    def _hide_idle_bar(self, low: int, high: int) -> None:
        self._area.verticalScrollBar().setEnabled(high > low)
