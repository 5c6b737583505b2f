"""From moving one of 300 points to the painted regions, in the real window.

A lesson may first show a draft of them, so the wait for the run's own last frame is timed too.
"""

from statistics import median

import numpy as np

from mllab.app.start import application
from mllab.data import edits
from mllab.data.generators import Recipe
from mllab.documents.experiment import Experiment
from tests.bench.frames import open_settled, wait_until
from tests.bench.timing import median_ms

LESSONS = ("knn", "cart", "naive-bayes", "svm")


def drag(lesson):
    window, painted = open_settled(Experiment.start(lesson).with_data(Recipe("moons", 300, 0.6).make()))
    window.session.player.last()
    wait_until(lambda: window.settled)

    def nudge(_):
        data, before = window.session.document.experiment.data, painted.frame
        window.session.document.edit(edits.move(data, np.array([0]), data.xy[:1] + 0.05))
        wait_until(
            lambda: (
                painted.frame is not before and window.canvas.stage.plotted is window.session.document.experiment.data
            )
        )

    def nudge_and_rest(_):
        nudge(_)
        runner = window.panes.active.runner
        wait_until(lambda: runner.caught_up and painted.frame is runner.frame)

    took, exact = (median(median_ms(job, 5) for _ in range(5)) for job in (nudge, nudge_and_rest))
    window.close()
    return {"lesson": lesson, "update_ms": took, "frames_at_60_hz": took * 60 / 1000, "last_frame_ms": exact}


def measure():
    application()
    return [drag(lesson) for lesson in LESSONS]
