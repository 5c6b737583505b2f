"""A step in four panes of 2,000 points each, against a step in one pane that fills the same window."""

from statistics import median

from mllab.app.start import application
from mllab.data.generators import Recipe
from mllab.documents.experiment import Experiment
from tests.bench.frames import ROUNDS, STEPS, Painted, bring_forward, open_settled, wait_until
from tests.bench.timing import median_ms
from tests.helpers import experiment


def stepper(window):
    painted, steps = (
        [Painted(canvas) for canvas in window.panes.canvases],
        min(r.steps for r in window.session.runs.runners),
    )

    def show_next(_):
        window.session.player.go(step := (window.session.runs.step + 1) % (steps - 1))
        wait_until(lambda: all(p.frame and p.frame.step == step for p in painted))

    return show_next


def measure():
    application()
    rows, data = [], Recipe("uniform", 2000).make()
    for lesson in ("kmeans", "gmm", "som"):
        panes = [experiment(lesson, data, seed=seed) for seed in range(4)]
        windows = [open_settled(made)[0] for made in (panes[0], Experiment.comparing(panes))]
        steppers, times = list(map(stepper, windows)), ([], [])
        for _ in range(ROUNDS):
            for window, step, found in zip(windows, steppers, times, strict=True):
                bring_forward(window)
                found.append(median_ms(step, STEPS))
        for window in windows:
            window.close()
        one, four = map(median, times)
        rows.append({"lesson": lesson, "four_ms": four, "one_ms": one, "ratio": four / one})
    return rows
