"""Paints frames with a QPainter, on screen or into a file. No widgets here."""
