from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from mllab.arrays import Ints, Rng
from mllab.lessonkit.endings import Ending, Remedy
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessons.clustering.base import Clustering
from mllab.lessons.clustering.centres import numbered_centres, placed_centres
from mllab.lessons.clustering.common import require_distinct
from mllab.lessons.clustering.gmm.algorithm import (
    Mixture,
    State,
    column_variances,
    em,
    expect,
    first_guess,
    log_joint,
    thinness,
)
from mllab.lessons.clustering.kmeans.algorithm import choose_centres
from mllab.maths.distances import Metric
from mllab.maths.history import thinning
from mllab.scene.charts import Curve, chart
from mllab.scene.frame import PLANE, Explanation, Key, Plot, Pointer, Probe, Row, Table
from mllab.scene.marks import Drag, Ellipses, Role
from mllab.text import percent, tex, tr, vector

NARRATED = 6  # rounds shown as two steps; later ones take one, and thin out
LIKELIHOOD = r"\ell=\frac{1}{n}\sum_x\ln\sum_j\pi_j\,N(x\mid\mu_j,\Sigma_j)"
MOST_BLENDED = 2_000_000  # points × components


class GaussianMixture(Clustering[State]):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.k = self.values["k"]
        require_distinct(job.X, self.k)
        self._shares = lru_cache(maxsize=2)(self._find_shares)

    def run(self, rng: Rng) -> Iterator[State | None]:
        X, v = self.job.X, self.values
        means = choose_centres(X, self.k, placed_centres(self.job, self.k), v["start"] != "random", Metric(), rng)
        shown = thinning(20, 1.12, v["max_rounds"])
        self.first = first_guess(X, means, v["covariance"])
        for state in em(X, self.first, v["covariance"], v["floor"], v["tolerance"], v["max_rounds"]):
            hidden = {"expect": state.round > NARRATED, "maximise": state.round not in shown}.get(state.phase)
            yield None if hidden else state

    def labels(self, state: State) -> Ints | None:
        return state.labels

    def measure(self, state: State) -> Measures:
        found = {} if state.labels is None else {"rounds": state.round, "log_likelihood": state.likelihood}
        return {**found, **super().measure(state)}

    def ending(self, state: State) -> Ending:
        if state.phase != "diverged":
            return super().ending(state)
        message = tr("A component has collapsed, and its covariance is singular.")
        return Ending("diverged", message, (Remedy(tr("Set a variance floor"), {"floor": 1e-3}),))

    def _find_shares(self, mixture: Mixture) -> Ints:
        return np.rint(255 * expect(self.job.X, mixture)[0].T).astype(np.uint8)

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state, job, mixture = step.state, self.job, step.state.mixture
        cloud = job.cloud(self.colours(state))
        if state.labels is not None and len(job.data) * self.k <= MOST_BLENDED:
            blend = np.zeros((len(job.data), self.k), np.uint8)
            blend[job.train.rows] = self._shares(state.earlier or mixture)
            cloud = replace(cloud, blend=blend)
        variances, directions = np.linalg.eigh(mixture.covariances[:, :2, :2])
        # The symmetric root has no preferred order of axes, so an ellipse never flips as it glides.
        root = directions * np.sqrt(np.maximum(variances, 0))[:, None] @ directions.swapaxes(1, 2)
        inner = Ellipses(key="inner", centres=mixture.means[:, :2], axes=root, colour=np.arange(self.k), width=3)
        outer = replace(inner, key="outer", axes=2 * root, width=1.6, fill=0.7, dashed=True)
        marks = [cloud, outer, inner, numbered_centres(mixture.means, Drag("centres", rewind=True))]
        if state.phase == "expect":
            marks.append(self.rings("torn", [self._torn(state)], Role.INK, 26))
        legend = [Key("1σ", Role.INK, "line"), Key("2σ", Role.INK, "dashes")]
        curve = Curve("", step.curve("rounds", "log_likelihood"))
        return {PLANE: job.plane(marks, legend), "likelihood": chart([curve], tr("round"), 8, from_zero=False)}

    def _torn(self, state: State) -> int:
        """The point that the components share most evenly, of the first thousand."""
        return int(expect(self.job.X[:1000], state.mixture)[0].max(axis=0).argmin())

    def explain(self, step: Step[State]) -> Explanation:
        state, mixture = step.state, step.state.mixture
        if state.phase == "start":
            caption = tr(
                "{k} Gaussians begin with equal weights and the same wide shape. Drag a mean to start elsewhere.",
                k=self.k,
            )
            symbols = r"p(x)=\sum_j\pi_j\,N(x\mid\mu_j,\Sigma_j)"
            return Explanation(tr("A first guess"), caption, 1, [symbols], [rf"\pi_j=1/{self.k}"], self._table(mixture))
        if state.phase == "expect":
            return self._expect(state)
        if state.earlier and state.phase == "maximise":
            return self._maximise(state, state.earlier)
        chosen = None
        if state.phase == "diverged":
            chosen = int(thinness(mixture, column_variances(self.job.X)).argmin())
            heading = tr("Component {j} collapses", j=chosen + 1)
            caption = tr(
                "Its points lie on one spot or line, so its variance there has shrunk to nothing. The likelihood "
                "would be infinite, and means nothing."
            )
        elif state.phase == "converged":
            heading = tr("Round {t} · the likelihood rests", t=state.round)
            caption = tr(
                "The last round gained only {gain}, so it stops at {value}: a local maximum. Mixed colours mark the "
                "points that could belong to either side.",
                gain=state.gain,
                value=state.likelihood,
            )
        else:
            heading = tr("Stopped at the limit")
            caption = tr(
                "Round {t} was the last allowed, and it still gained {gain}.", t=state.round - 1, gain=state.gain
            )
        filled = rf"\ell={tex(state.likelihood, 4)}"
        return Explanation(heading, caption, 5, [LIKELIHOOD], [filled], self._table(mixture, chosen))

    def _expect(self, state: State) -> Explanation:
        point = self._torn(state)
        x = self.job.X[[point]]
        shares, joint = expect(x, state.mixture)[0][:, 0], np.exp(log_joint(x, state.mixture)[:, 0])
        j = int(shares.argmax())
        caption = tr(
            "Each point is shared among the components, in proportion to weight × density, and its colour is mixed to "
            "match. The ringed one is the most torn: component {j} gets {share} of it.",
            j=j + 1,
            share=percent(shares[j]),
        )
        rows = [Row([i + 1, joint[i], percent(shares[i])], i, i == j) for i in range(self.k)]
        table = Table(tr("The point at {x}", x=vector(x[0], self.job.digits)), [tr("Component"), "π · N", "γ"], rows)
        symbols = r"\gamma_j(x)=\frac{\pi_j\,N(x\mid\mu_j,\Sigma_j)}{\Sigma_i\,\pi_i\,N(x\mid\mu_i,\Sigma_i)}"
        filled = rf"\gamma_{{{j + 1}}}=\frac{{{tex(joint[j])}}}{{{tex(joint.sum())}}}={tex(shares[j])}"
        return Explanation(tr("Round {t} · E step", t=state.round), caption, 3, [symbols], [filled], table)

    def _maximise(self, state: State, earlier: Mixture) -> Explanation:
        mixture = state.mixture
        moves = np.linalg.norm(mixture.means - earlier.means, axis=1)
        j = int(moves.argmax())
        size = mixture.weights[j] * len(self.job.X)
        caption = tr(
            "Each Gaussian takes the mean and covariance of the points, weighted by its shares. Component {j} owns "
            "{size} points' worth, and moves furthest, by {d}.",
            j=j + 1,
            size=size,
            d=moves[j],
        )
        symbols = [
            r"N_j=\sum_x\gamma_j,\quad\mu_j=\frac{1}{N_j}\sum_x\gamma_j\,x",
            r"\Sigma_j=\frac{1}{N_j}\sum_x\gamma_j(x-\mu_j)(x-\mu_j)^T",
        ]
        filled = rf"N_{{{j + 1}}}={tex(size)},\ \mu_{{{j + 1}}}={tex(mixture.means[j], self.job.digits)}"
        return Explanation(
            tr("Round {t} · M step", t=state.round), caption, 4, symbols, [filled], self._table(mixture, j)
        )

    def _table(self, mixture: Mixture, chosen: int | None = None) -> Table:
        deviations = np.sqrt(np.maximum(np.linalg.eigvalsh(mixture.covariances), 0))[:, ::-1]
        rows = [
            Row(
                [percent(mixture.weights[j]), vector(mixture.means[j], self.job.digits), vector(deviations[j], 2)],
                j,
                j == chosen,
            )
            for j in range(self.k)
        ]
        return Table(tr("Components"), ["π", "μ", tr("σ on its axes")], rows)

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        if pointer.panel != PLANE or not self.job.planar or step.state.phase == "diverged":
            return None
        shares = expect(pointer.xy, step.state.mixture)[0][:, 0]
        likeliest = np.argsort(-shares, kind="stable")[:4].tolist()
        return Probe([tr("Component {j}: {share}", j=j + 1, share=percent(shares[j])) for j in likeliest])

    def result(self, state: State) -> dict[str, Any]:
        fitted = {name: values.tolist() for name, values in vars(state.mixture).items()}
        return {**super().result(state), **fitted, "start": self.first.means.tolist()}


LESSON = GaussianMixture
