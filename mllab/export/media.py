"""One painting as pixels, as SVG or as a PDF page."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from PySide6.QtCore import QBuffer, QMarginsF, QRect, QSize, QSizeF
from PySide6.QtGui import QImage, QImageWriter, QPageSize, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication

from mllab.plots.style import FAMILIES, NO_CHINESE, has_chinese
from mllab.text import InputError

Size = tuple[int, int]
Painting = Callable[[QPainter], None]
FONTS = ", ".join([*(f"'{family}'" for family in FAMILIES), "sans-serif"])  # as CSS
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def start_qt(language: str = "en") -> None:
    """Call it before measuring any text. It needs no display."""
    if QApplication.instance() is None:
        # On Windows the offscreen platform has no fonts, and the usual one is always there.
        QApplication(["mllab"] if sys.platform == "win32" else ["mllab", "-platform", "offscreen"])
    if language == "zh" and not has_chinese():
        raise InputError(NO_CHINESE)


def image_of(paint: Painting, size: Size, ratio: float = 1.0) -> QImage:
    image = QImage(QSize(*size) * ratio, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(ratio)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        paint(painter)
    return image


def encoded(image: QImage, kind: str = "png", quality: int = -1) -> bytes:
    buffer = QBuffer()
    writer = QImageWriter(buffer, kind.encode())
    writer.setQuality(quality)
    if not writer.write(image):
        raise RuntimeError(writer.errorString())
    return bytes(buffer.data().data())


def xml_safe(text: str) -> str:
    return _NOT_XML.sub(" ", text)


def svg_of(paint: Painting, size: Size, title: str) -> bytes:
    buffer, svg = QBuffer(), QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the default version cannot clip
    svg.setOutputDevice(buffer)
    svg.setResolution(96)
    svg.setSize(QSize(*size))
    svg.setViewBox(QRect(0, 0, *size))
    svg.setTitle(title)
    svg.setDescription("ML Lab")
    with QPainter(svg) as painter:
        paint(painter)
    # Qt names only our first font, which the reader may lack, and does so on every shape as well as every text.
    text = xml_safe(bytes(buffer.data().data()).decode())
    text = re.sub(r"<(?:g|text) [^>]*>", lambda tag: re.sub(r'\s*font-family="[^"]*"', "", tag[0]), text)
    for _ in range(2):  # it also leaves an empty group for each change of pen, inside another for the clip
        text = re.sub(r"<g [^>]*>\s*</g>\s*", "", text)
    root = '<svg width="{}" height="{}" font-family="{}"'.format(*size, FONTS)
    return re.sub(r'<svg width="[^"]*" height="[^"]*"', root, text, count=1).encode()


def page_size(size: Size, dpi: int) -> QPageSize:
    return QPageSize(QSizeF(*size) * 72 / dpi, QPageSize.Unit.Point, "", QPageSize.SizeMatchPolicy.ExactMatch)


@contextmanager
def pdf_painter(buffer: QBuffer, size: Size, dpi: int, title: str) -> Iterator[tuple[QPainter, QPdfWriter]]:
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    pdf = QPdfWriter(buffer)
    pdf.setResolution(dpi)
    pdf.setPageSize(page_size(size, dpi))
    pdf.setPageMargins(QMarginsF())
    pdf.setTitle(title)
    pdf.setCreator("ML Lab")
    with QPainter(pdf) as painter:
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        yield painter, pdf


def pdf_of(paint: Painting, size: Size, title: str) -> bytes:
    with pdf_painter(buffer := QBuffer(), size, 96, title) as (painter, _):
        paint(painter)
    return bytes(buffer.data().data())
