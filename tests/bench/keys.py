"""From a key press to changed pixels on a 1920 by 1080 X server of its own, timed from outside the program.

It needs Xvfb and xdotool. The baseline is a stock scatter plot that recolours the same number of points.
"""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median

import numpy as np

WIDTH, HEIGHT, POINTS = 1920, 1080, 100_000
LOADS = (0, 1, 4)  # busy processes for each core
# Each prints a line when it is ready for keys.
OURS = f"""
from tests.bench.frames import Experiment, Recipe, application, open_settled
app, data = application(), Recipe("uniform", {POINTS}).make()
window, _ = open_settled(Experiment.start("kmeans").with_data(data).with_values({{"k": 4, "max_rounds": 12}}))
window.setGeometry(0, 0, {WIDTH}, {HEIGHT})
window.canvas.setFocus()
print(int(window.winId()), flush=True)
app.exec()
"""
STOCK = f"""
from PySide6.QtCore import QSize
from tests.bench.frames import Recipe, application, stock
app = application()
plot, recolour = stock(Recipe("uniform", {POINTS}).make(), QSize({WIDTH}, {HEIGHT}))
plot.keyPressEvent = recolour
print(int(plot.winId()), flush=True)
app.exec()
"""


@contextmanager
def running(*command, **options):
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def press_ms(keyboard, watched, key):
    before, started = watched.copy(), time.perf_counter()
    print("key --delay 0", key, file=keyboard.stdin, flush=True)
    while np.array_equal(before, watched):
        assert time.perf_counter() < started + 60, "the picture never changed"
        time.sleep(0.0005)
    return 1000 * (time.perf_counter() - started)


def under_load(load, keyboard, watched, presses):
    with ExitStack() as hogs:
        for _ in range(load * len(os.sched_getaffinity(0))):
            hogs.enter_context(running(sys.executable, "-c", "while True: pass"))
        times = []
        for key in ["Right"] * presses + ["Home"]:
            time.sleep(0.3)
            times.append(press_ms(keyboard, watched, key))
    return median(times)


def timed(program, presses, loads, watched, env):
    with (
        running(sys.executable, "-c", program, env=env) as process,
        running("xdotool", "-", stdin=subprocess.PIPE, env=env) as keyboard,
    ):
        print("windowfocus", int(process.stdout.readline()), file=keyboard.stdin, flush=True)
        time.sleep(4)  # the idle worker imports the other lessons
        return [under_load(load, keyboard, watched, presses) for load in loads]


def measure():
    with (
        tempfile.TemporaryDirectory() as folder,
        running("Xvfb", "-displayfd", "1", "-screen", "0", f"{WIDTH}x{HEIGHT}x24", "-fbdir", folder) as server,
    ):
        env = os.environ | {"DISPLAY": f":{int(server.stdout.readline())}", "QT_QPA_PLATFORM": "xcb"}
        screen = np.memmap(Path(folder, "Xvfb_screen0"), np.uint8, "r")[-4 * WIDTH * HEIGHT :]
        watched = screen.view(np.uint32).reshape(HEIGHT, WIDTH)[150:650:4, 500:1300:2]  # within the points
        ours = timed(OURS, 10, LOADS, watched, env)
        (theirs,) = timed(STOCK, 4, LOADS[:1], watched, env)
    return [
        {
            "busy_per_core": load,
            "key_ms": ms,
            "against_idle": ms / ours[0],
            "idle_stock_ms": theirs,
            "ratio": ms / theirs,
        }
        for load, ms in zip(LOADS, ours, strict=True)
    ]
