"""LaTeX to SVG. A line takes about as long as six frames, so the window gives this a process of its own."""

import os
import sys

import ziamath

from mllab.workers.child import Pipe

SIZE = 20  # the font size that the SVG's units refer to

ziamath.config.svg2 = False  # Qt's SVG renderer lacks <symbol>


def typeset(latex: str) -> str:
    """Black on nothing; the window recolours it."""
    return str(ziamath.Latex(latex, size=SIZE).svg())


def serve(pipe: Pipe) -> None:
    """Each request lists the lines wanted now, and replaces the list before it."""
    if sys.platform != "win32":
        os.nice(5)  # pictures come first, but on a busy machine a lower priority would bring no formula at all
    wanted: list[str] = []
    while True:
        while not wanted or pipe.poll():
            wanted = list(pipe.recv())
        latex = wanted.pop(0)
        try:
            pipe.send((latex, typeset(latex)))
        except Exception as error:
            pipe.send((latex, error))
