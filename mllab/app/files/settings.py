"""The file of settings. One that cannot be read never stops the app from starting."""

import math
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings

DAMAGED = "settings-damaged.ini"
TEXTS = ("language", "theme", "screen", "lecture_open")
NUMBERS = ("text_scale", "lecture_item", "lecture_step")


def open_settings(path: Path) -> tuple[QSettings, bool]:
    """Also whether a damaged file was set aside."""
    settings = QSettings(str(path), QSettings.Format.IniFormat)
    if _sound(settings):
        return settings, False
    with suppress(OSError):
        path.replace(path.with_name(DAMAGED))
    settings = QSettings(str(path), QSettings.Format.IniFormat)
    settings.clear()  # where the file could not be moved
    return settings, True


def _sound(settings: QSettings) -> bool:
    try:
        found = {key: settings.value(key) for key in settings.allKeys()}
        recent = found.get("recent") or []
        return (
            settings.status() != QSettings.Status.FormatError
            and isinstance(found.get("geometry", QByteArray()), QByteArray)
            and all(isinstance(name, str) for name in recent)
            and all(isinstance(found.get(key, ""), str | bool) for key in TEXTS)
            and all(math.isfinite(float(found.get(key, 1))) for key in NUMBERS)
        )
    except (ValueError, TypeError, RuntimeError, EOFError):
        return False
