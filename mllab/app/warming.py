"""Loads in idle moments what would hold up the window when it is first wanted."""

from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module

from PySide6.QtCore import QObject, QTimer

from mllab import catalogue
from mllab.app.session import Session
from mllab.lessonkit.about import load_about
from mllab.text.messages import catalogues, translations_in

QUIET, BETWEEN = 1500, 10  # milliseconds after the picture last changed, and from one small job to the next


def _jobs() -> Iterator[Callable[[], object]]:
    yield from (partial(load_about, entry) for entry in catalogue.ENTRIES)
    for module in ("numpy.ma", "babel.messages.pofile", "pygments.formatters.html", "pygments.lexers.python"):
        yield partial(import_module, module)
    yield from (partial(translations_in, path) for path in catalogues("zh"))
    yield lambda: import_module("pygments.lexers.python").PythonLexer()


class Warming(QObject):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._jobs, self._timer = _jobs(), QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._work)
        session.viewed.connect(self._wait)

    def _wait(self) -> None:
        self._timer.start(QUIET)

    def _work(self) -> None:
        if job := next(self._jobs, None):
            job()
            self._timer.start(BETWEEN)
        else:
            self.deleteLater()
