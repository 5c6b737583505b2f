"""A picture of the whole window, for the command line."""

import time

from PySide6.QtCore import QEventLoop
from PySide6.QtGui import QImage

from mllab.app.start import application
from mllab.app.window import Window
from mllab.export.media import start_qt
from mllab.export.request import Request
from mllab.plots.style import THEMES, Style, em_for

PATIENCE = 600  # seconds


def window_picture(request: Request) -> QImage:
    start_qt(request.language)
    app = application()
    window = Window(request.work.experiment, Style(THEMES[request.theme], em_for(*request.size), request.language))
    try:
        window.setFixedSize(*request.size)
        window.show()
        window.session.restore(request.work)
        deadline = time.monotonic() + PATIENCE
        while not window.settled:
            if time.monotonic() > deadline:
                raise TimeoutError("the window did not settle")
            app.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        app.processEvents()
        return window.grab().toImage()
    finally:
        window.close()
