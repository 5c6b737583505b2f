"""Starts the application, and keeps it open when something unexpected goes wrong."""

import logging
import os
import signal
import sys
from collections.abc import Callable
from functools import partial
from logging.handlers import RotatingFileHandler
from pathlib import Path
from types import TracebackType
from typing import cast

from PySide6.QtCore import QByteArray, QEvent, QLocale, QObject, QStandardPaths, QTimer
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication

from mllab import catalogue
from mllab.app.files.settings import DAMAGED, open_settings
from mllab.app.session import Message
from mllab.app.window import Window
from mllab.documents.experiment import Experiment
from mllab.documents.saved import save
from mllab.lessonkit.endings import failure
from mllab.paths import RESOURCES
from mllab.plots.style import LIGHT, THEMES, Style, em_for
from mllab.text import LANGUAGES, InputError, tr


def application() -> QApplication:
    app = cast(QApplication, QApplication.instance() or QApplication(["mllab"]))
    app.setApplicationName("mllab")
    app.setStyle("Fusion")
    return app


def home_folder() -> Path:
    """Where the settings, the log and the autosaved work are kept."""
    usual = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation)
    return Path(os.environ.get("MLLAB_HOME") or usual)


def open_window(file: Path | None, lesson: str | None, language: str | None) -> Window:
    experiment, home = Experiment.start(lesson or catalogue.FIRST_LESSON), home_folder()
    settings, damaged = open_settings(home / "settings.ini")
    usual = "zh" if QLocale.system().language() == QLocale.Language.Chinese else "en"
    language = language or str(settings.value("language", usual))
    size = QApplication.primaryScreen().availableSize() * 0.92
    theme = THEMES.get(str(settings.value("theme")), LIGHT)
    style = Style(theme, em_for(size.width(), size.height()), language if language in LANGUAGES else usual)
    window = Window(experiment, style, settings)
    window.setWindowIcon(QIcon(str(RESOURCES / "icons" / "app.svg")))
    window.resize(size)
    window.restoreGeometry(cast(QByteArray, settings.value("geometry", QByteArray(), QByteArray)))
    window.preferences.scale_text(cast(float, settings.value("text_scale", 1.0, float)))
    window.fit_text()
    window.show()
    window.preferences.speak(style.language)
    window.experiments.folder = home / "copies"
    window.files.begin(home, file, lesson)
    if damaged:
        words = tr("The settings could not be read, so they are set aside as {name}. Your work is safe.", name=DAMAGED)
        window.session.tell(Message(words, calm=True))
    return window


def catch(window: Window, kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    """The hook for exceptions that reach Qt's event loop."""
    window.session.report(error if isinstance(error, InputError) else failure(error))


def start_log(folder: Path) -> None:
    handlers: list[logging.Handler] = [logging.StreamHandler()] if sys.stderr else []
    try:
        folder.mkdir(parents=True, exist_ok=True)
        handlers.append(RotatingFileHandler(folder / "mllab.log", maxBytes=2**20, backupCount=1, encoding="utf-8"))
    except OSError:
        pass  # a read-only home is no reason not to teach
    logging.basicConfig(handlers=handlers, format="%(asctime)s %(levelname)s %(name)s: %(message)s")


class Requests(QObject):
    """macOS hands over a double-clicked file as an event, where other systems start the program with it."""

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):
            cast(Window, self.parent()).files.open(Path(event.file()))
        return False


def launch(file: Path | None, lesson: str | None, language: str | None, drawn: Path | None = None) -> Callable[[], int]:
    """Opens the window, and returns the event loop. With `drawn`, on an empty canvas that is saved there at the end."""
    displays = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform == "linux" and not any(map(os.environ.get, displays)):
        raise InputError(tr("There is no display for the window. The commands list, info, run and export need none."))
    app = application()
    app.setDesktopFileName("mllab")
    start_log(home_folder())
    window = open_window(file, catalogue.FIRST_LESSON if drawn else lesson, language)
    if drawn:
        window.commands.actions["clear"].trigger()
        window.session.tell(Message(tr("Draw your points, then close the window to hand them to Python."), calm=True))
        app.aboutToQuit.connect(lambda: save(drawn, window.session.snapshot()))
    if sys.platform == "darwin":  # a filter of the whole application sees every event, so only where it is needed
        app.installEventFilter(Requests(window))
    sys.excepthook = partial(catch, window)
    for ending in (signal.SIGINT, signal.SIGTERM):
        # Python runs a handler between any two of its lines, such as in the middle of painting.
        signal.signal(ending, lambda *_: QTimer.singleShot(0, window.close))
    return app.exec
