"""What the self-organising map's lesson says at each step."""

import numpy as np

from mllab.arrays import Floats
from mllab.lessonkit.lesson import Step
from mllab.lessons.clustering.som.algorithm import State, neighbourhood
from mllab.maths.distances import Metric
from mllab.scene.frame import Explanation, Row, Table
from mllab.text import join, percent, tex, tr

UPDATE = r"w_j\leftarrow w_j+\eta\,h_j\,(x-w_j)"
NEIGHBOURHOOD = r"h_j=\exp(-r_j^2/2\sigma^2)"
QUANTISATION = r"E_q=\frac{1}{n}\sum_x d(x,w_{c(x)})"


def explain(step: Step[State], X: Floats, apart: Floats, metric: Metric, digits: int) -> Explanation:
    state = step.state
    if state.phase == "compete":
        return _compete(state, metric.between(X[[state.sample]], state.weights)[0], tex(X[state.sample], digits))
    if state.phase == "adapt":
        return _adapt(state, state.t - step.before.t, apart[state.winner])
    error, torn = step.measures["quantisation_error"], percent(step.measures["topographic_error"])
    filled = rf"E_q=\frac{{{tex(error * len(X), 4)}}}{{{len(X)}}}={tex(error)}"
    if state.phase == "start":
        caption = tr(
            "The {count} units start crumpled near the middle, in no order. The lines join neighbours on the map, "
            "and never change.",
            count=len(apart),
        )
        return Explanation(tr("Place the units"), caption, 1, [QUANTISATION], [filled])
    caption = tr(
        "A point is now {error} from its winner on average. Where the map folds, a point's two nearest units are not "
        "neighbours: that is so for {torn} of the points.",
        error=error,
        torn=torn,
    )
    return Explanation(tr("The finished map"), caption, 5, [QUANTISATION], [filled])


def _compete(state: State, distances: Floats, x: str) -> Explanation:
    caption = tr(
        "A point is picked at random. Unit {unit} wins it, because it is the nearest, at distance {d}.",
        unit=state.winner + 1,
        d=distances[state.winner],
    )
    rows = [Row([j + 1, distances[j]], chosen=j == state.winner) for j in np.argsort(distances, kind="stable")[:5]]
    table = Table(tr("The nearest units"), [tr("Unit"), tr("Distance")], rows)
    heading = tr("Iteration {t} · find the winner", t=state.t)
    return Explanation(heading, caption, 3, [r"c=\arg\min_j\ d(x,w_j)"], [rf"x={x},\ c={state.winner + 1}"], table)


def _adapt(state: State, passed: int, apart: Floats) -> Explanation:
    sigma, eta = state.radius, state.rate
    if passed <= 1:
        caption = join(
            tr("The winner moves {share} of the way to the point.", share=percent(eta)),
            tr("Its neighbours on the map follow, less the farther they are, and so the net sorts itself."),
        )
    else:
        wide = tr("The neighbourhood is still wide (σ = {sigma}), so whole regions move together and fall into order.")
        narrow = tr("The neighbourhood is now narrow (σ = {sigma}), so each unit settles among its own points.")
        caption = join(
            tr("{count} more points have pulled on the map.", count=passed),
            (wide if sigma > 1.2 else narrow).with_values(sigma=sigma),
        )
    r = np.unique(apart[apart % 1 == 0])[:4]
    rows = [Row([int(d), h, percent(eta * h)], chosen=d == 0) for d, h in zip(r, neighbourhood(r, sigma), strict=True)]
    table = Table(tr("By distance on the map"), ["r", "h", tr("Moves")], rows)
    filled = rf"\eta={tex(eta)},\ \sigma={tex(sigma)}"
    heading = tr("Iteration {t} · pull the neighbourhood", t=state.t)
    return Explanation(heading, caption, 4, [UPDATE, NEIGHBOURHOOD], [filled], table)
