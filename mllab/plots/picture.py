"""Paints a problem's stored picture."""

from dataclasses import replace

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from mllab.data.dataset import no_points
from mllab.documents.assignments.pictures import Picture
from mllab.plots.board import paint_panels
from mllab.plots.layout import Content, Slot, lay_out
from mllab.plots.panel import Showing
from mllab.plots.style import Style

BOARD = -1  # one that no pane of an export has


def paint_picture(painter: QPainter, style: Style, picture: Picture, area: QRectF) -> Slot:
    """In the shape that it was made for, since its fields were sampled and its diagram laid out for that alone."""
    panel, (width, height) = picture.panel, picture.size

    def slot_in(card: QRectF) -> Slot:
        return lay_out([panel], card, style, Content({panel.key: picture.plot}))[panel.key]

    if panel.tailored:
        style = replace(style, em=max(8, min(style.em, int(15 * min(area.width() / width, area.height() / height)))))
    room = slot_in(area).picture
    scale = min(room.width() / width, room.height() / height)
    slot = slot_in(area.adjusted(0, 0, round(scale * width - room.width()), round(scale * height - room.height())))
    paint_panels(painter, style, {panel.key: slot}, {panel.key: Showing(picture.plot, no_points())}, BOARD)
    return slot
