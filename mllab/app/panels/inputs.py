"""Editors for the inputs that are not points: a series, a matrix, a drawing and a text."""

import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import ClassVar, cast

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QFocusEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QShowEvent
from PySide6.QtWidgets import QGridLayout, QLineEdit, QPlainTextEdit, QPushButton, QSizePolicy, QWidget

from mllab.app.appearance import Appearance
from mllab.app.files import dialogs
from mllab.app.icons import icon
from mllab.app.panels.editors import Editor, LineEditor
from mllab.app.panels.widgets import stack, tab_after
from mllab.data.reading.options import Options
from mllab.lessonkit.opened import read_input
from mllab.lessonkit.parameters import NONE, Corpus, Grid, Lists, Pad, Page, Rows, Series, Sizes
from mllab.scene.marks import Role
from mllab.text import InputError, Text, join, tr

OPEN = tr("Open…")
AT_ONCE = 12  # boxes made before the window gets a turn
CELL_FRAME = 6  # pixels that a box needs beside its number


class OpenButton(QPushButton):
    """Fills an editor from a file."""

    def __init__(self, editor: Editor, files: tuple[Text, str] = dialogs.TABLES, terse: bool = False) -> None:
        super().__init__(autoDefault=False)
        self._editor, self._files = editor, files
        self.setObjectName("small")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        editor.appearance.word(self, text="" if terse else OPEN, toolTip=OPEN, accessibleName=OPEN)
        self.clicked.connect(self._ask)
        if terse:
            editor.appearance.changed.connect(self._show_icon)
            self._show_icon()

    def _show_icon(self) -> None:
        style = self._editor.appearance.style
        self.setIcon(icon("open", style.theme))
        self.setIconSize(QSize(1, 1) * round(style.px(14)))

    def _ask(self) -> None:
        dialogs.ask_to_open(self._editor, self._editor.appearance, Path.home(), self.read, self._files)

    def read(self, path: Path) -> None:
        editor = self._editor
        try:
            value, warnings = read_input(editor.parameter, path, Options())
            editor.offer(value)
            if warnings and editor.problem.isHidden():
                editor.complain(join(*warnings[:3]))
        except InputError as error:
            editor.complain(error.message)


class SeriesEditor(LineEditor):
    def __init__(self, parameter: Series, appearance: Appearance) -> None:
        super().__init__(parameter, appearance)
        self.open = OpenButton(self)
        self.grid.addWidget(self.open, 0, 2)
        self.grid.setVerticalSpacing(2)

    def arrange(self, beside: bool) -> None:
        self.grid.addWidget(self.entry, 1, 0, 1, 3)


class GridEditor(Editor):
    """A box for each number, and buttons that add or drop the last row or column."""

    RESIZERS: ClassVar[dict[tuple[int, int], tuple[str, Text]]] = {
        (-1, 0): ("↕−", tr("One row fewer")),
        (1, 0): ("↕+", tr("One more row")),
        (0, -1): ("↔−", tr("One column fewer")),
        (0, 1): ("↔+", tr("One more column")),
    }

    def __init__(self, parameter: Grid | Sizes, appearance: Appearance) -> None:
        super().__init__(parameter, appearance)
        self.matrix = matrix = parameter if isinstance(parameter, Grid) else parameter.row
        self._cell = parameter.cell
        self.cells: dict[tuple[int, int], QLineEdit] = {}
        self._placed: object = None
        self._later = QTimer(self, interval=1, singleShot=True)
        self._later.timeout.connect(self._fill)
        self._table = QGridLayout()
        self._table.setSpacing(1)
        self.resizers = {
            change: self.small_button(sign, meaning)
            for change, (sign, meaning) in self.RESIZERS.items()
            if any(step and low < high for step, low, high in zip(change, matrix.least, matrix.most, strict=True))
        }
        for change, button in self.resizers.items():
            button.clicked.connect(partial(self._resize, change))
        self.heading()
        self.open = OpenButton(self, terse=True) if isinstance(parameter, Grid) else None
        self._buttons: list[QWidget] = [*self.resizers.values(), *([self.open] if self.open else [])]
        self.grid.addWidget(stack(*self._buttons, across=True, spacing=1), 0, 1, Qt.AlignmentFlag.AlignBottom)
        self.grid.addLayout(self._table, 1, 0, 1, 2)
        self.grid.setVerticalSpacing(2)

    @property
    def rows(self) -> Rows:
        return cast(Rows, self.value)

    def _pass_on(self, rows: Sequence[Sequence[float]]) -> None:
        self.edited.emit(rows, None)

    @property
    def unfinished(self) -> bool:
        return any(cell.isModified() for cell in self.cells.values())

    def showEvent(self, event: QShowEvent) -> None:
        self._later.start()

    def _fill(self) -> None:
        """Boxes are slow to make, so each waits until it is to be seen."""
        rows = self.rows
        places = [(r, c) for r in range(len(rows)) for c in range(len(rows[0]))]
        if missing := [place for place in places if place not in self.cells]:
            self.cells |= {place: self._make_cell(*place) for place in missing[:AT_ONCE]}
            tab_after([self, *self._buttons][-1], *(self.cells[place] for place in sorted(self.cells)))
        if len(missing) > AT_ONCE:
            self._later.start()
        self.fit()
        for (r, c), cell in self.cells.items():
            cell.setText(self._cell.typed(rows[r][c]) if (r, c) in places else "")
            cell.setCursorPosition(0)
            cell.setVisible((r, c) in places)

    def fit(self) -> None:
        """Columns that have no room go on in a band below, as a wide matrix does in print."""
        rows, columns = len(self.rows), len(self.rows[0])
        if not (self.cells and columns):
            return
        (first := self.cells[0, 0]).ensurePolished()
        texts = {self._cell.typed(number) for row in self.rows for number in row}
        widest = max(map(first.fontMetrics().horizontalAdvance, texts)) + CELL_FRAME
        bands = math.ceil(columns / max((self.width() + 1) // (widest + 1), 1))
        across = math.ceil(columns / bands)
        if self._placed != (placed := (rows, across, bands, len(self.cells))):
            self._placed = placed
            for (r, c), cell in self.cells.items():
                self._table.addWidget(cell, c // across * (rows + 1) + r, c % across)
            for row in range(self._table.rowCount()):
                self._table.setRowMinimumHeight(
                    row, 4 * (row % (rows + 1) == rows > 1 and row < bands * (rows + 1) - 1)
                )

    def _make_cell(self, row: int, column: int) -> QLineEdit:
        cell = QLineEdit(self, alignment=Qt.AlignmentFlag.AlignCenter)
        cell.setObjectName("cell")
        name = tr("{name}, row {row}, column {column}", name=self.parameter.label, row=row + 1, column=column + 1)
        cell.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        cell.editingFinished.connect(partial(self._typed, row, column))
        return self.appearance.word(cell, accessibleName=name)

    def refresh(self) -> None:
        if self.cells or self.isVisible():
            self._fill()
        for change, button in self.resizers.items():
            button.setEnabled(self.matrix.allows(*self._shape(change)))

    def _shape(self, change: tuple[int, int]) -> tuple[int, int]:
        return len(self.rows) + change[0], len(self.rows[0]) + change[1]

    def _resize(self, change: tuple[int, int]) -> None:
        self._pass_on(self.matrix.resized(self.rows, *self._shape(change)))

    def _typed(self, row: int, column: int) -> None:
        cell, rows = self.cells[row, column], [list(row) for row in self.rows]
        if not cell.isModified():
            return
        cell.setModified(False)
        try:
            rows[row][column] = self._cell.check(cell.text())
        except InputError:
            self.refresh()  # every box keeps showing the number in use
            self.complain(tr("Enter {expected}.", expected=self._cell.expected()))
        else:
            self.complain("")
            self._pass_on(rows)


class SizesEditor(GridEditor):
    """A box for each count. A new one starts like the last."""

    RESIZERS: ClassVar = {(0, -1): (" − ", tr("One fewer")), (0, 1): (" + ", tr("One more"))}

    def __init__(self, parameter: Sizes, appearance: Appearance) -> None:
        super().__init__(parameter, appearance)
        self._empty = appearance.label(NONE, "muted")
        self.grid.addWidget(self._empty, 2, 0)

    @property
    def rows(self) -> Rows:
        return (self.value,)

    def _pass_on(self, rows: Sequence[Sequence[float]]) -> None:
        self.edited.emit(rows[0], None)

    def refresh(self) -> None:
        super().refresh()
        self._empty.setVisible(not self.value)

    def _resize(self, change: tuple[int, int]) -> None:
        last = (self.value or self.parameter.default or (1,))[-1]
        self._pass_on([(*self.value, last)[: len(self.value) + change[1]]])


class DrawingPad(QWidget):
    """A square to draw on. Places run from 0 to 100, from the top left."""

    drawn = Signal(object, object)

    def __init__(self, appearance: Appearance) -> None:
        super().__init__()
        self._appearance, self._gesture = appearance, object()
        self.strokes: list[list[tuple[int, int]]] = []
        self.setCursor(Qt.CursorShape.CrossCursor)
        appearance.changed.connect(self._fit)
        self._fit()

    def _fit(self) -> None:
        self.setFixedSize(side := round(self._appearance.style.px(140)), side)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._gesture = object()
        self._extend([*self.strokes, []], event.position())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._extend(self.strokes or [[]], event.position())

    def _extend(self, strokes: list[list[tuple[int, int]]], at: QPointF) -> None:
        x, y = (min(max(round(100 * v / self.width()), 0), 100) for v in (at.x(), at.y()))
        if all(abs(x - u) + abs(y - v) > 2 for u, v in strokes[-1][-1:]):
            self.drawn.emit([*strokes[:-1], [*strokes[-1], (x, y)]], self._gesture)

    def paintEvent(self, event: QPaintEvent) -> None:
        style = self._appearance.style
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.scale(self.width() / 100, self.height() / 100)
            painter.setPen(QPen(style.colour(Role.NONE), 0))
            painter.setBrush(style.colour(Role.FAINT, 0.2))
            painter.drawRoundedRect(QRectF(0.5, 0.5, 99, 99), 4, 4)
            painter.setPen(QPen(style.colour(Role.INK), 9, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin))
            for stroke in self.strokes:
                painter.drawPoint(QPointF(*stroke[0]))
                painter.drawPolyline([QPointF(*place) for place in stroke])


class PadEditor(Editor):
    def __init__(self, parameter: Pad, appearance: Appearance) -> None:
        super().__init__(parameter, appearance)
        self.pad = appearance.word(DrawingPad(appearance), accessibleName=parameter.label)
        self.pad.drawn.connect(self.offer)
        self.clear = self.small_button(tr("Clear"))
        self.clear.clicked.connect(self._wipe)
        self.heading()
        self.grid.addWidget(self.clear, 0, 1)
        self.grid.addWidget(self.pad, 1, 0, 1, 2, Qt.AlignmentFlag.AlignHCenter)
        self.grid.setVerticalSpacing(2)

    def _wipe(self) -> None:
        self.offer(())

    def refresh(self) -> None:
        self.pad.strokes = [list(stroke) for stroke in self.value]
        self.pad.update()


class _Page(QPlainTextEdit):
    left = Signal()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.left.emit()


class PageEditor(Editor):
    """The text is taken up at a pause in the typing."""

    def __init__(self, parameter: Page, appearance: Appearance) -> None:
        super().__init__(parameter, appearance)
        self.page = appearance.word(_Page(tabChangesFocus=True), accessibleName=parameter.label)
        if not isinstance(parameter, Corpus):  # each line is one thing
            self.page.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self._pause = QTimer(self, interval=600, singleShot=True)
        self._pause.timeout.connect(self._take)
        self.page.textChanged.connect(self._pause.start)
        self.page.left.connect(self._take)
        self.open = OpenButton(self, dialogs.TABLES if isinstance(parameter, Lists) else dialogs.PROSE)
        self.heading()
        self.grid.addWidget(self.open, 0, 1, Qt.AlignmentFlag.AlignRight)
        self.grid.addWidget(self.page, 1, 0, 1, 2)
        self.grid.setVerticalSpacing(2)

    @property
    def unfinished(self) -> bool:
        return self.page.document().isModified() or not self.problem.isHidden()

    def refresh(self) -> None:
        if self.value != self.page.toPlainText():
            self.page.setPlainText(self.value)
        self._pause.stop()
        self.page.document().setModified(False)

    def _take(self) -> None:
        if self.page.document().isModified():
            self.page.document().setModified(False)
            self.offer(self.page.toPlainText())
