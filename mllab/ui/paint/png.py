"""Pictures on disk."""

from pathlib import Path

from PySide6.QtCore import QBuffer
from PySide6.QtGui import QImage, QImageWriter

from mllab.disk import writing


def write_png(path: Path, image: QImage) -> None:
    buffer = QBuffer()
    QImageWriter(buffer, b"png").write(image)
    with writing(path) as file:
        file.write(buffer.data().data())
