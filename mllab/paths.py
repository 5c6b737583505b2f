"""Where the app's own files are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries the resources inside the package; a checkout keeps them beside it.
RESOURCES = (_PACKAGE if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent) / "resources"
THUMBNAILS = RESOURCES / "thumbnails"  # a picture of each lesson, written by `make gallery`


def source_of(module: str) -> str:
    """Read without importing it, so the window stays free of scipy. The built app carries these files too."""
    return _PACKAGE.joinpath(*module.split(".")[1:]).with_suffix(".py").read_text(encoding="utf-8")
