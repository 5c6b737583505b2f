"""The window's store of typeset formulas, filled by the typesetter's process."""

import logging
from collections.abc import Sequence

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from mllab.workers.child import Child

KEPT = 400
RESTARTS = 5
PAUSE = 40  # milliseconds: steps that pass faster than this are not worth typesetting

log = logging.getLogger(__name__)


class Formulas(QObject):
    arrived = Signal()
    _news = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._news.connect(self._poll, Qt.ConnectionType.QueuedConnection)
        self.child: Child | None = None
        self._svg: dict[str, str] = {}  # empty for a line that cannot be typeset
        self._wanted: list[str] = []
        self._restarts = 0
        self._closed = False
        self._pause = QTimer(self, interval=PAUSE, singleShot=True)
        self._pause.timeout.connect(self._send)

    def get(self, latex: str) -> str | None:
        return self._svg.get(latex)

    def want(self, lines: Sequence[str]) -> None:
        """The lines to have ready, most urgent first."""
        missing = [line for line in dict.fromkeys(lines) if line not in self._svg]
        if missing and missing != self._wanted and self._restarts <= RESTARTS and not self._closed:
            self._wanted = missing
            self._pause.start()

    def _send(self) -> None:
        # Started on first need, so that it does not compete with the worker for the first frame.
        self.child = self.child or Child("mllab.workers.typesetter", self._news.emit)
        self.child.send(self._wanted)

    def close(self) -> None:
        """For good: a frame that comes after the window has closed must not start another process."""
        self._closed = True
        self._stop()

    def _stop(self) -> None:
        self._pause.stop()
        if self.child:
            self.child.stop()
        self.child, self._wanted = None, []

    def _poll(self) -> None:
        if self.child is None:
            return
        for latex, svg in self.child.receive():
            if isinstance(svg, Exception):
                log.error("Cannot typeset %s: %r", latex, svg)
            self._svg[latex] = svg if isinstance(svg, str) else ""
            self._wanted = [line for line in self._wanted if line != latex]
            self._restarts = 0
        while len(self._svg) > KEPT:
            del self._svg[next(iter(self._svg))]
        if not self.child.alive:
            self._restarts += 1
            self._stop()
        self.arrived.emit()
