"""The pictures of a student's problems, as PNG files."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from mllab.disk import file_errors, writing
from mllab.documents.assignments.paper import Paper
from mllab.documents.assignments.pictures import Picture, unpack
from mllab.export.media import encoded, image_of
from mllab.export.pages import page_style
from mllab.plots.picture import paint_picture
from mllab.plots.style import Style

SIZE = (820, 640)


def write_pictures(folder: Path, paper: Paper, language: str) -> None:
    style = page_style("light", language)
    with file_errors(folder):
        folder.mkdir(parents=True, exist_ok=True)
    for index in range(len(paper.problems)):
        if picture := unpack(paper.problem(index).picture):
            with writing(folder / f"problem-{index + 1}.png") as file:
                file.write(encoded(image_of(partial(_paint, style, picture), SIZE, 1.5)))


def _paint(style: Style, picture: Picture, painter: QPainter) -> None:
    painter.fillRect(QRectF(0, 0, *SIZE), QColor(style.theme.paper))
    paint_picture(painter, style, picture, QRectF(0, 0, *SIZE))
