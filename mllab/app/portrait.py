"""A picture of the whole window, for the command line."""

import sys
import time

from PySide6.QtCore import QEventLoop
from PySide6.QtGui import QImage

from mllab.app.start import application
from mllab.app.window import Window
from mllab.export.media import start_qt
from mllab.export.request import Request
from mllab.lessonkit.endings import Ending, failure
from mllab.plots.style import THEMES, Style, em_for

PATIENCE = 600  # seconds


def window_picture(request: Request) -> QImage | Ending:
    """Or the failure that it would show."""
    start_qt(request.language)
    app = application()
    window = Window(request.work.experiment, Style(THEMES[request.theme], em_for(*request.size), request.language))
    runs, faults, hook = window.session.runs, list[Ending](), sys.excepthook
    runs.faulted.connect(faults.append)
    sys.excepthook = lambda kind, error, trace: faults.append(failure(error))  # Qt would carry on
    try:
        window.setFixedSize(*request.size)
        window.show()
        window.session.restore(request.work)
        deadline = time.monotonic() + PATIENCE
        while not (window.settled or faults):
            if time.monotonic() > deadline:
                raise TimeoutError("the window did not settle")
            app.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        app.processEvents()
        picture = window.grab().toImage()
        faults += [runner.ending for runner in runs.runners if runner.ending and runner.ending.name == "failed"]
        return faults[0] if faults else picture
    finally:
        sys.excepthook = hook
        window.close()
