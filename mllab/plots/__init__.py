"""Marks on pyqtgraph, for the window and for export alike."""

import PySide6  # noqa: F401 (pyqtgraph takes the binding that is loaded, and otherwise prefers PyQt6)
