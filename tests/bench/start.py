"""From starting the process to the first painted lesson, beside a bare pyqtgraph window. Memory is Linux's."""

import compileall
import os
import subprocess
import sys
import tempfile
import time
from statistics import median

import psutil

import mllab

ROUNDS = 9
# Each prints a line once it has painted, and then waits to be ended.
WATCH = """
def watch(cls, ready):
    paint = cls.paintEvent
    def painted(self, event):
        paint(self, event)
        if ready(self):
            print(flush=True)
    cls.paintEvent = painted
"""
BARE = """
import pyqtgraph as pg
watch(pg.GraphicsView, lambda view: True)
app, plot = pg.mkQApp(), pg.PlotWidget()
plot.resize(app.primaryScreen().availableSize() * 0.92)
plot.show()
app.exec()
"""
OURS = """
import builtins
from mllab.cli import main
define = builtins.__build_class__
def defined(*parts, **options):
    made = define(*parts, **options)
    if getattr(made, "__module__", "") == "mllab.app.canvas.canvas":
        watch(made, lambda canvas: canvas.stage.frame)
        builtins.__build_class__ = define
    return made
builtins.__build_class__ = defined
main([])
"""


def launch(program, rest=0):
    """Milliseconds to the first picture; then, after a rest, the memory of all its processes in MB."""
    with tempfile.TemporaryDirectory() as home:
        started = time.perf_counter()
        command = [sys.executable, "-c", WATCH + program]
        with psutil.Popen(command, stdout=subprocess.PIPE, env=os.environ | {"MLLAB_HOME": home}) as process:
            assert process.stdout.readline(), "it ended without painting"
            took = 1000 * (time.perf_counter() - started)
            time.sleep(rest)
            sizes = [p.memory_full_info() for p in (process, *process.children(recursive=True))]
            process.terminate()
    return took, sum(size.rss for size in sizes) / 2**20, sum(size.pss for size in sizes) / 2**20


def measure():
    compileall.compile_dir(mllab.__path__[0], quiet=1)  # as installing does
    programs = {"ML Lab": OURS, "bare pyqtgraph": BARE}
    times = [[launch(program)[0] for program in programs.values()] for _ in range(ROUNDS)]
    medians = [median(column) for column in zip(*times, strict=True)]
    return [
        {
            "program": name,
            "ms": ms,
            "ratio": ms / medians[1],
            **dict(zip(("rss_mb", "pss_mb"), launch(program, 6)[1:], strict=True)),
        }
        for (name, program), ms in zip(programs.items(), medians, strict=True)
    ]
