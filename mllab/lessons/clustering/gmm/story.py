"""What the Gaussian mixture's lesson says at each step."""

from typing import assert_never

import numpy as np

from mllab.arrays import Floats
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Step
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessons.clustering.gmm.about import Code, Settings
from mllab.lessons.clustering.gmm.algorithm import Mixture, Phase, State, column_variances, expect, thinness
from mllab.lessons.clustering.gmm.readings import Reading, Readings
from mllab.scene.formula import PI, Work, exp, ln, others, sqrt, term, total
from mllab.scene.frame import Row, Table
from mllab.scene.ties import Tie
from mllab.text import Words, number, percent, tex, tr, vector

PHASES: Phases = {
    Phase.START: (tr("A first guess"), Code.GUESS),
    Phase.EXPECT: (tr("E step"), Code.EXPECT),
    Phase.MAXIMISE: (tr("M step"), Code.MAXIMISE),
    Phase.CONVERGED: (tr("Converged"), Code.UNTIL),
    Phase.LIMIT: (tr("Stopped at the limit"), Code.UNTIL),
    Phase.DIVERGED: (tr("A component collapses"), Code.UNTIL),
}
MOST_LOG = 200  # densities beyond e to this power, either way, are worked as logarithms
LIKELIHOOD = r"\ell=\frac{1}{n}\sum_x\ln\sum_j\pi_j\,N(x\mid\mu_j,\Sigma_j)"
SHARE = r"\gamma_j(x)=\frac{\pi_j\,N(x\mid\mu_j,\Sigma_j)}{\Sigma_i\,\pi_i\,N(x\mid\mu_i,\Sigma_i)}"
FIT = (
    r"N_j=\sum_x\gamma_j,\quad\mu_j=\frac{1}{N_j}\sum_x\gamma_j\,x",
    r"\Sigma_j=\frac{1}{N_j}\sum_x\gamma_j(x-\mu_j)(x-\mu_j)^T",
)


class Story:
    def __init__(self, job: Job, settings: Settings) -> None:
        self.job, self.settings, self.k = job, settings, settings.k
        self.affordable = len(job.data) * self.k <= 2_000_000  # to share out every point again for each picture
        self.readings = Readings(job.X)
        self.variances = column_variances(job.X)

    def tell(self, step: Step[State]) -> Telling:
        state = step.state
        match state.phase:
            case Phase.START:
                return self._start(state.mixture)
            case Phase.EXPECT:
                return self._expect(step)
            case Phase.MAXIMISE:
                return self._maximise(step)
            case Phase.CONVERGED | Phase.LIMIT:
                return self._stop(state)
            case Phase.DIVERGED:
                j = int(thinness(state.mixture, self.variances).argmin())
                caption = tr(
                    "Its points lie on one spot or line, so its variance there has shrunk to nothing. The likelihood "
                    "would be infinite, and means nothing."
                )
                heading = tr("Component {j} collapses", j=j + 1)
                return Telling(heading, caption, FIT, self._fit(step, j), self._table(state.mixture, j))
            case _:
                assert_never(state.phase)

    def _start(self, mixture: Mixture) -> Telling:
        weights, variances, k = self.settings.start_weights, self.settings.start_variances, self.k
        caption = tr(
            "{k} Gaussians begin with equal weights and the same wide shape. Drag a mean to start elsewhere.", k=k
        )
        symbols = [r"p(x)=\sum_j\pi_j\,N(x\mid\mu_j,\Sigma_j)", r"\pi_j=1/k,\quad\sigma=\sqrt{\text{var}(x)/k}"]
        if weights or variances:
            caption = tr("{k} Gaussians begin as the table says. Drag a mean to start elsewhere.", k=k)
            symbols[1:] = [r"\Sigma_j=\sigma_j^2\,I"] * bool(variances)
        spread = self.variances.mean() if self.settings.covariance == "spherical" else self.variances[0]
        weight = weights[0] / total(weights, 3) if len(weights) > 1 else 1 / term(k, tie=Tie("centres"))
        variance = term(variances[0]) if variances else term(spread, tie=Tie("data")) / k
        work = [
            Work(r"\pi_1" if weights else r"\pi_j", weight, mixture.weights[0]),
            Work(r"\sigma_1", sqrt(variance), np.sqrt(mixture.covariances[0, 0, 0])),
        ]
        return Telling(tr("A first guess"), caption, symbols, work, self._table(mixture))

    def _worked_point(self, step: Step[State], mixture: Mixture) -> int:
        """One that is shared, but unevenly, so that γ is not mistaken for 1 − γ."""
        shares = (
            self.readings.of(mixture).shares[:, :1000] if self.affordable else expect(self.job.X[:1000], mixture)[0]
        )
        return step.picked_row(self.job, int(np.abs(shares.max(axis=0) - 0.7).argmin()))

    def _at(self, point: int, mixture: Mixture) -> tuple[Floats, Floats, Floats]:
        """Each component's ln πN, its share, and the point's Mahalanobis distance from its mean."""
        read, i = (
            (self.readings.of(mixture), point) if self.affordable else (Reading.of(self.job.X[[point]], mixture), 0)
        )
        squares = 2 * (read.peaks + np.log(mixture.weights) - read.joint[:, i])
        return read.joint[:, i], read.shares[:, i], np.sqrt(np.where(squares > 1e-12, squares, 0))

    def _expect(self, step: Step[State]) -> Telling:
        mixture = step.state.mixture
        point = self._worked_point(step, mixture)
        x, (logs, shares, z) = self.job.X[[point]], self._at(point, mixture)
        j = int(shares.argmax())
        joint, name = (np.exp(logs), "π · N") if abs(logs[j]) < MOST_LOG else (logs, "ln(π · N)")
        caption = tr(
            "Each point is shared among the components, in proportion to weight × density, and its colour is mixed to "
            "match. Component {j} gets {share} of the ringed one, which lies {z} of its deviations from its mean.",
            j=j + 1,
            share=percent(shares[j]),
            z=z[j],
        )
        rows = [Row([i + 1, joint[i], percent(shares[i]), int(i == j)], i, i == j) for i in range(self.k)]
        table = Table(
            tr("The point at {x}", x=vector(x[0], self.job.digits)),
            [tr("Component"), name, tr("Soft γ"), tr("Hard")],
            rows,
        )
        symbols = [SHARE, r"N=\exp(\text{−}z^2/2)\,/\,\sqrt{(2\pi)^d\,|\Sigma|}"]
        heading = tr("Round {t} · E step", t=step.state.round[0])
        return Telling(heading, caption, symbols, self._share(point, mixture, j), table)

    def _share(self, point: int, mixture: Mixture, j: int) -> list[Work]:
        (logs, shares, deviations), d = self._at(point, mixture), self.job.X.shape[1]
        own, shape, centre = self.job.tie(point, pick=True), Tie("inner", j), Tie("centres", j)
        z, weight, name = term(deviations[j], tie=own), mixture.weights[j], rf"\gamma_{{{j + 1}}}"
        peak = logs[j] - np.log(weight) + deviations[j] ** 2 / 2
        log_volume = -2 * peak - d * np.log(2 * np.pi)
        if max(abs(logs[j]), abs(log_volume), d) >= MOST_LOG:
            ratios = (exp(term(value - logs.max(), tie=Tie("centres", i))) for i, value in enumerate(logs))
            return [
                Work(r"\ln\pi N", ln(term(weight)) + term(peak, tie=shape) - z**2 / 2, logs[j], tie=centre),
                Work(name, exp(term(logs[j] - logs.max())) / total(ratios, 3), shares[j], tie=own),
            ]
        density = exp(-0.5 * z**2) / sqrt((2 * PI) ** d * term(np.exp(log_volume), tie=shape))
        terms = [term(value, tie=Tie("centres", i)) for i, value in enumerate(np.exp(logs))]
        return [
            Work(r"\pi N", weight * density, np.exp(logs[j]), tie=centre),
            Work(name, terms[j] / total(terms, 3), shares[j], tie=own),
        ]

    def _maximise(self, step: Step[State]) -> Telling:
        state, mixture = step.state, step.state.mixture
        moves = np.linalg.norm(mixture.means - (state.earlier or mixture).means, axis=1)
        j = int(moves.argmax())
        caption = tr(
            "Each Gaussian takes the mean and covariance of the points, weighted by its shares. Component {j} owns "
            "{size} points' worth, and moves furthest, by {d}.",
            j=j + 1,
            size=mixture.weights[j] * len(self.job.X),
            d=moves[j],
        )
        j = step.picked("centres", j, self.k)
        heading = tr("Round {t} · M step", t=state.round[0])
        return Telling(heading, caption, FIT, self._fit(step, j), self._table(mixture, j))

    def _fit(self, step: Step[State], j: int) -> list[Work]:
        """A component's weight, and its mean and deviation in the first column."""
        mixture, earlier, X = step.state.mixture, step.state.earlier or step.state.mixture, self.job.X
        if not self.affordable:
            return self._share(self._worked_point(step, earlier), earlier, j)
        shares, centre = self.readings.of(earlier).shares[j], Tie("centres", j, pick=True)
        size, columns = term(shares.sum(), tie=centre), slice(None if self.settings.covariance == "spherical" else 1)
        variance = term((shares @ (X - mixture.means[j])[:, columns] ** 2).mean()) / size
        if floor := self.settings.floor * self.variances[columns].mean():
            variance += floor
        deviation = np.sqrt(mixture.covariances[j, 0, 0])
        return [
            Work(rf"\pi_{{{j + 1}}}", size / len(X), mixture.weights[j]),
            Work(
                rf"\mu_{{{j + 1},1}}", term(shares @ X[:, 0]) / size, mixture.means[j, 0], "", centre, self.job.digits
            ),
            Work(rf"\sigma_{{{j + 1},1}}", sqrt(variance), deviation, tie=Tie("inner", j)),
        ]

    def _stop(self, state: State) -> Telling:
        t, work = state.round[0], list[Work | str]()
        if state.phase is Phase.CONVERGED:
            heading = tr("Round {t} · the likelihood rests", t=t)
            caption = tr(
                "The last round changed it by only {gain}, less than the tolerance, so it stops at {value}. Another "
                "start might do better. Mixed colours mark the points that could belong to either side.",
                gain=state.gain,
                value=number(state.likelihood, 4),
            )
        else:
            heading = tr("Stopped at the limit")
            caption = tr("Round {t} was the last allowed, and it still gained {gain}.", t=t - 1, gain=state.gain)
        if self.affordable:
            X = self.job.X
            logs, own = self.readings.of(state.mixture).densities, self.job.tie(0)
            first = ln(term(np.exp(logs[0]), tie=own)) if abs(logs[0]) < MOST_LOG else term(logs[0], tie=own)
            mean = (first + others(logs[1:])) / len(X)
            work.append(Work(r"\ell", mean, state.likelihood, digits=4))
        work = work or [rf"\ell={tex(state.likelihood, 4)}"]
        return Telling(heading, caption, [LIKELIHOOD], work, self._table(state.mixture))

    def _table(self, mixture: Mixture, chosen: int | None = None) -> Table:
        """σ is given column by column, like μ."""
        deviations = np.sqrt(mixture.covariances.diagonal(0, 1, 2))
        rows = [
            Row([percent(weight), vector(mean, self.job.digits), vector(deviations[j])], j, j == chosen)
            for j, (weight, mean) in enumerate(zip(mixture.weights, mixture.means, strict=True))
        ]
        header: list[Words] = ["π", "μ", tr("σ by column")]
        return Table(tr("Components"), header, rows)
