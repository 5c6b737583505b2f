"""Shortcuts, written as on Windows, in the form of the system that runs the app. Qt turns Ctrl into ⌘ on macOS."""

import sys

from PySide6.QtGui import QKeySequence

# macOS keeps F11 for the desktop and ⌘M for minimising. Qt calls its Control key Meta.
ON_MAC = {"F11": "Meta+Ctrl+F", "Ctrl+M": "Ctrl+I", "Ctrl+Shift+M": "Ctrl+Shift+I"}


def shortcut(key: str) -> QKeySequence:
    return QKeySequence(ON_MAC.get(key, key) if sys.platform == "darwin" else key)


def key_name(key: str) -> str:
    return shortcut(key).toString(QKeySequence.SequenceFormat.NativeText)


def held(modifier: str) -> str:
    """What stands before another key's name: "Shift+", or "⇧"."""
    return key_name(f"{modifier}+A").removesuffix("A")
