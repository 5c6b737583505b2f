"""The captions of principal component analysis."""

from dataclasses import dataclass

import numpy as np

from mllab.arrays import Floats
from mllab.lessonkit.job import Job
from mllab.lessons.measures.pca.algorithm import State, project, reconstruct, variance_along
from mllab.scene.frame import Explanation, Row, Table
from mllab.text import join, percent, tex, tr, vector
from mllab.text.numbers import fraction

LISTED = 6


@dataclass
class Story:
    job: Job
    k: int
    example: int  # the row that is worked through

    def explain(self, state: State, trial: Floats, error: float) -> Explanation:
        match state.phase:
            case "try":
                return self._try(state, trial)
            case "reconstruct":
                return self._reconstruct(state, error)
        tell = {
            "data": self._data,
            "centre": self._centre,
            "covariance": self._covariance,
            "axis": self._axis,
            "rotate": self._rotate,
            "project": self._project,
            "done": self._done,
        }
        return tell[state.phase](state)

    def _data(self, state: State) -> Explanation:
        (n, d), digits = self.job.X.shape, self.job.digits
        caption = tr(
            "Each of the {n} points has {d} coordinates, and we will keep {k}, losing as little as we can. Spread is "
            "measured from the mean, {mean}.",
            n=n,
            d=d,
            k=self.k,
            mean=vector(state.mean, digits),
        )
        return Explanation(
            tr("The mean"), caption, 1, [r"\mu=\frac{1}{n}\,\Sigma_i\,x_i"], [rf"\mu={tex(state.mean, digits)}"]
        )

    def _centre(self, state: State) -> Explanation:
        x, digits = self.job.X[self.example], self.job.digits
        caption = tr(
            "Subtracting the mean slides the cloud to the origin, and keeps its shape. The ringed point goes from "
            "{old} to {new}.",
            old=vector(x, digits),
            new=vector(x - state.mean),
        )
        return Explanation(
            tr("Centre the data"), caption, 1, [r"\tilde{x}=x-\mu"], [rf"\tilde{{x}}={tex(x - state.mean)}"]
        )

    def _covariance(self, state: State) -> Explanation:
        S, n, names = state.covariance, len(self.job.X), self.job.names
        r = S[0, 1] / np.sqrt(S[0, 0]) / np.sqrt(S[1, 1])
        if flat := np.flatnonzero(np.diag(S) == 0).tolist():
            remark = tr("{name} is constant, so its row and column are 0.", name=names[flat[0]])
        elif abs(r) < 0.15:
            remark = tr("It is small, so the cloud hardly tilts.")
        else:
            remark = (
                tr("They rise together, so the cloud tilts up.")
                if r > 0
                else tr("One falls as the other rises, so the cloud tilts down.")
            )
        caption = tr(
            "The diagonal of S holds each column's variance. The covariance of {a} and {b} is {value}.",
            a=names[0],
            b=names[1],
            value=S[0, 1],
        )
        filled = rf"S_{{12}}={fraction(S[0, 1] * (n - 1), n - 1)}={tex(S[0, 1])}"
        return Explanation(
            tr("The covariance"),
            join(caption, remark),
            2,
            [r"S=\frac{1}{n-1}\,\Sigma_i\,\tilde{x}_i\,\tilde{x}_i^{T}"],
            [filled],
        )

    def _try(self, state: State, u: Floats) -> Explanation:
        along, total = variance_along(u, state.covariance), np.trace(state.covariance)
        caption = tr(
            "Projected onto this line, the points keep variance {kept} and lose {lost}. The sum is fixed, so keeping "
            "the most means losing the least. Drag the handle to find the best line.",
            kept=along,
            lost=max(total - along, 0),
        )
        return Explanation(
            tr("Try a direction"),
            caption,
            3,
            [r"\text{var}(u\cdot x)=u^{T}Su"],
            [rf"u={tex(u)}", rf"u^{{T}}Su={tex(along)}"],
        )

    def _axis(self, state: State) -> Explanation:
        j, variances = state.found - 1, state.variances
        numbers = {"value": variances[j], "share": percent(variances[j] / variances.sum())}
        if not j:
            caption = tr(
                "The variance peaks along S's first eigenvector. Its eigenvalue, {value}, is that variance: {share} of "
                "the total.",
                **numbers,
            )
        elif variances[j]:
            caption = tr(
                "Of the directions at right angles to the axes so far, this one has the most variance: {value}, or "
                "{share} of the total.",
                **numbers,
            )
        else:
            caption = tr("No variance is left: S is singular, and the earlier axes hold the points exactly.")
        tied = j + 1 < len(variances) and variances[j + 1] > 0.8 * variances[j]
        remark = tr("The next has nearly as much, so a small change could swap them.") if tied else None
        rows = [
            Row([f"PC{i + 1}", variances[i], percent(variances[i] / variances.sum())], chosen=i == j)
            for i in range(min(len(variances), LISTED))
        ]
        table = Table(tr("The eigenvalues"), [tr("Axis"), "λ", tr("Share")], rows)
        filled = [rf"u_{j + 1}={tex(state.axes[j], 2)}", rf"\lambda_{j + 1}={tex(variances[j])}"]
        return Explanation(
            tr("Principal axis {j}", j=j + 1), join(caption, remark), 4, [r"S\,u=\lambda\,u"], filled, table
        )

    def _rotate(self, state: State) -> Explanation:
        z = project(self.job.X[self.example], state.mean, state.axes)
        caption = tr(
            "Measured along the new axes, the cloud lies level and its covariance is diagonal: the new coordinates are "
            "uncorrelated. Nothing is lost yet."
        )
        return Explanation(tr("Change the axes"), caption, 4, [r"z_j=u_j\cdot(x-\mu)"], [f"z={tex(z)}"])

    def _project(self, state: State) -> Explanation:
        k, variances = self.k, state.variances
        z = project(self.job.X[self.example], state.mean, state.axes[:k])
        caption = tr(
            "Each point keeps {k} of its {d} new coordinates, and with them {share} of the variance.",
            k=k,
            d=len(variances),
            share=percent(variances[:k].sum() / variances.sum()),
        )
        symbols = r"z=U_k^{T}(x-\mu)"
        if self.job.values["whiten"]:
            caption = join(caption, tr("Whitening divides each by its deviation."))
            symbols, z = r"z_j=u_j\cdot(x-\mu)/\sqrt{\lambda_j}", z / deviations(state)[:k]
        return Explanation(tr("Project"), caption, 5, [symbols], [f"z={tex(z)}"])

    def _reconstruct(self, state: State, error: float) -> Explanation:
        x, axes, digits = self.job.X[self.example], state.axes[: self.k], self.job.digits
        back = reconstruct(project(x, state.mean, axes), state.mean, axes)
        caption = tr(
            "Mapped back, the points lie flat on the axes kept; the ringed one is {d} from where it was. The mean "
            "squared error, {error}, is the sum of the eigenvalues dropped.",
            d=np.linalg.norm(x - back),
            error=error,
        )
        if not error:
            caption = tr("The axes kept hold all the variance, so every point comes back to where it was.")
        symbols = [
            r"\hat{x}=\mu+\Sigma_{j\le k}\,(u_j\cdot\tilde{x})\,u_j",
            r"E=\frac{1}{n-1}\,\Sigma_i\,\Vert x_i-\hat{x}_i\Vert^2",
        ]
        return Explanation(
            tr("Reconstruct"), caption, 6, symbols, [rf"\hat{{x}}={tex(back, digits)}", f"E={tex(error)}"]
        )

    def _done(self, state: State) -> Explanation:
        k, variances = self.k, state.variances
        kept = variances.cumsum() / variances.sum()
        enough = int(np.argmax(kept >= 0.95)) + 1
        caption = tr(
            "With k = {k}, {share} of the variance is kept. A common rule takes the least k that keeps 95%, which here "
            "is {enough}.",
            k=k,
            share=percent(_share(variances, k)),
            enough=enough,
        )
        listed = sorted({*range(1, min(len(kept), 4) + 1), k, enough})
        rows = [Row([j, percent(_share(variances, j)), variances[j:].sum()], chosen=j == k) for j in listed]
        table = Table(tr("Choosing k"), ["k", tr("Variance kept"), "E"], rows)
        filled = f"{fraction(variances[:k].sum(), variances.sum())}={tex(kept[k - 1])}"
        return Explanation(
            tr("The result"),
            caption,
            6,
            [r"\frac{\lambda_1+\cdots+\lambda_k}{\lambda_1+\cdots+\lambda_d}"],
            [filled],
            table,
        )


def _share(variances: Floats, k: int) -> float:
    return float(1 - variances[k:].sum() / variances.sum())


def deviations(state: State) -> Floats:
    """What whitening divides by. An axis without variance is left alone."""
    return np.sqrt(np.where(state.variances > 0, state.variances, 1))
