"""The window."""

import os

# pyqtgraph would prefer PyQt6 where both bindings are installed.
os.environ["PYQTGRAPH_QT_LIB"] = "PySide6"
