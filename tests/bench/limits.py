"""Each lesson at its most rows or longest text. The baseline is the same lesson on its own data.

A run is cut off after CUT seconds of the processor, and its time is then what the window would foretell.
"""

import os
import time

from mllab import catalogue
from tests.helpers import run
from tests.limits import at_limit, attempt

CUT = 10


def lesson_row(lesson):
    trial = at_limit(lesson)
    outcome = attempt(trial, CUT)
    started = time.process_time()
    run(lesson)
    baseline = time.process_time() - started
    foretold = outcome.ending == "cut" and outcome.share
    seconds = outcome.seconds / outcome.share if foretold else outcome.seconds
    return {
        "lesson": lesson,
        "input": str(trial.shape or "own"),
        "ending": outcome.ending,
        "seconds": seconds,
        "ratio": seconds / baseline,
        "progress": outcome.share is not None,
        "standstill_s": outcome.standstill,
        "megabytes": outcome.megabytes,
    }


def measure():
    return [lesson_row(lesson) for lesson in os.environ.get("LESSONS", "").split() or [e.id for e in catalogue.ENTRIES]]
