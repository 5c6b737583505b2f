"""The captions of principal component analysis."""

from typing import assert_never

import numpy as np

from mllab.arrays import Floats
from mllab.lessonkit.asking import tidy
from mllab.lessonkit.job import Job
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessons.measures.pca.about import Code, Settings
from mllab.lessons.measures.pca.algorithm import Phase, State, project, reconstruct, scores, share_kept, variance_along
from mllab.lessons.measures.pca.charts import AXES
from mllab.lessons.measures.wording import in_percent
from mllab.scene.formula import Expression, Work, dot, others, product, sqrt, term, total
from mllab.scene.frame import PLANE, Row, Table
from mllab.scene.ties import Tie
from mllab.text import join, percent, quoted, tex, tr, vector

LISTED = 6
PHASES: Phases = {
    Phase.DATA: (tr("The mean"), Code.CENTRE),
    Phase.CENTRE: (tr("Centre the data"), Code.CENTRE),
    Phase.COVARIANCE: (tr("The covariance"), Code.COVARIANCE),
    Phase.TRY: (tr("Try a direction"), Code.SEEK),
    Phase.AXIS: (tr("The eigenvalues"), Code.AXES),
    Phase.ROTATE: (tr("Change the axes"), Code.AXES),
    Phase.PROJECT: (tr("Project"), Code.PROJECT),
    Phase.RECONSTRUCT: (tr("Reconstruct"), Code.RECONSTRUCT),
    Phase.DONE: (tr("The result"), Code.RECONSTRUCT),
}
KEPT = r"\frac{\lambda_1+\cdots+\lambda_k}{\lambda_1+\cdots+\lambda_d}"
MEAN, MOVED = Tie("mean"), Tie("example")


def _axis(j: int) -> Tie:
    return Tie("axes", j, panel=PLANE, colour=AXES[j % len(AXES)])


def _eigenvalues(state: State, start: int, stop: int | None = None) -> Expression:
    return total((term(state.variances[j], tie=_axis(j)) for j in range(len(state.variances))[start:stop]), 3)


def _quadratic(u: Floats, S: Floats, tie: Tie) -> Expression:
    """uᵀSu."""
    if u[2:].any():
        return dot(u, S @ u)
    a, b = (term(v, tie=tie) for v in u[:2])
    aa, ab, bb = (term(S[at], tie=Tie("S", at)) for at in ((0, 0), (0, 1), (1, 1)))
    return a**2 * aa + 2 * a * b * ab + b**2 * bb


class Story:
    def __init__(self, job: Job, settings: Settings) -> None:
        self.job, self.k, self.whiten = job, settings.k, settings.whiten

    def tell(self, state: State, row: int, trial: Floats) -> Telling:
        """`row` is the one that is worked through."""
        x, point = self.job.X[row], self.job.tie(row, pick=True)
        match state.phase:
            case Phase.DATA:
                return self._data(state)
            case Phase.CENTRE:
                return self._centre(state, x, point)
            case Phase.COVARIANCE:
                return self._covariance(state, row, point)
            case Phase.TRY:
                return self._try(state, trial)
            case Phase.AXIS:
                return self._axis(state)
            case Phase.ROTATE:
                return self._rotate(state, x, point)
            case Phase.PROJECT:
                return self._project(state, x, point)
            case Phase.RECONSTRUCT:
                return self._reconstruct(state, x, point)
            case Phase.DONE:
                return self._done(state)
            case _:
                assert_never(state.phase)

    def _along(self, state: State, x: Floats, j: int, point: Tie) -> Expression:
        """A row's coordinate on axis j."""
        pairs = zip(state.axes[j], x - state.mean, strict=True)
        return total((term(u, tie=_axis(j)) * term(v, tie=point) for u, v in pairs), 3)

    def _kept(self, state: State) -> Work:
        return in_percent("", _eigenvalues(state, 0, self.k) / _eigenvalues(state, 0), state.kept or 0)

    def _data(self, state: State) -> Telling:
        (n, d), digits = self.job.X.shape, self.job.digits
        caption = tr(
            "Each of the {n} points has {d} coordinates, and we will keep {k}, losing as little as we can. Spread is "
            "measured from the mean, {mean}.",
            n=n,
            d=d,
            k=self.k,
            mean=vector(state.mean, digits),
        )
        work = [
            Work(rf"\mu_{j + 1}", term(tidy(x.sum(), x)) / n, tidy(state.mean[j], x / n), "", MEAN, digits)
            for j, x in enumerate(self.job.X.T[:2])
        ]
        return Telling(tr("The mean"), caption, [r"\mu=\frac{1}{n}\,\Sigma_i\,x_i"], work)

    def _centre(self, state: State, x: Floats, point: Tie) -> Telling:
        digits, new = self.job.digits, project(x, state.mean, np.eye(2, len(x)))
        caption = tr(
            "Subtracting the mean slides the cloud to the origin, and keeps its shape. The ringed point goes from "
            "{old} to {new}.",
            old=vector(x, digits),
            new=vector(x - state.mean),
        )
        work = [
            Work(rf"\tilde{{x}}_{j + 1}", term(x[j], tie=point) - term(state.mean[j], tie=MEAN), new[j], tie=MOVED)
            for j in (0, 1)
        ]
        return Telling(tr("Centre the data"), caption, [r"\tilde{x}=x-\mu"], work)

    def _covariance(self, state: State, row: int, point: Tie) -> Telling:
        S, n, names = state.covariance, len(self.job.X), list(map(quoted, self.job.names))
        r = S[0, 1] / np.sqrt(S[0, 0] or 1) / np.sqrt(S[1, 1] or 1)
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
        centred = self.job.X[:, :2] - state.mean[:2]
        own, rest = (term(v, tie=point) for v in centred[row]), others(np.delete(centred.prod(axis=1), row))
        work = Work("S_{12}", (product(own) + rest) / (term(n) - 1), S[0, 1], tie=Tie("S", (0, 1)))
        symbols = r"S=\frac{1}{n-1}\,\Sigma_i\,\tilde{x}_i\,\tilde{x}_i^{T}"
        return Telling(tr("The covariance"), join(caption, remark), [symbols], [work])

    def _try(self, state: State, u: Floats) -> Telling:
        along, whole = variance_along(u, state.covariance), np.trace(state.covariance)
        caption = tr(
            "Projected onto this line, the points keep variance {kept} and lose {lost}. The sum is fixed, so keeping "
            "the most means losing the least. Drag the handle to find the best line.",
            kept=along,
            lost=max(whole - along, 0),
        )
        work = Work("u^{T}Su", _quadratic(u, state.covariance, Tie("handle")), along, tie=Tie("tried"))
        return Telling(tr("Try a direction"), caption, [r"\text{var}(u\cdot x)=u^{T}Su"], [f"u={tex(u)}", work])

    def _axis(self, state: State) -> Telling:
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
            for i in range(j + 1)[-LISTED:]
        ]
        table = Table(tr("The eigenvalues"), [tr("Axis"), "λ", tr("Share")], rows)
        work: list[Work | str] = [
            f"u_{{{j + 1}}}={tex(state.axes[j])}",
            Work(rf"\lambda_{{{j + 1}}}", _quadratic(state.axes[j], state.covariance, _axis(j)), variances[j]),
        ]
        symbols = r"S\,u=\lambda\,u,\quad\lambda=u^{T}Su"
        return Telling(tr("Principal axis {j}", j=j + 1), join(caption, remark), [symbols], work, table)

    def _rotate(self, state: State, x: Floats, point: Tie) -> Telling:
        z = project(x, state.mean, state.axes[:2])
        caption = tr(
            "Measured along the new axes, the cloud lies level and its covariance is diagonal: the new coordinates are "
            "uncorrelated. Nothing is lost yet."
        )
        work = [Work(f"z_{j + 1}", self._along(state, x, j, point), z[j], tie=MOVED) for j in (0, 1)]
        return Telling(tr("Change the axes"), caption, [r"z_j=u_j\cdot(x-\mu)"], work)

    def _project(self, state: State, x: Floats, point: Tie) -> Telling:
        caption = tr(
            "Each point keeps {k} of its {d} new coordinates, and with them {share} of the variance.",
            k=self.k,
            d=len(x),
            share=percent(state.kept or 0),
        )
        symbols, along = r"z=U_k^{T}(x-\mu)", self._along(state, x, 0, point)
        z = scores(x, state, self.k, self.whiten)
        if self.whiten:
            caption = join(caption, tr("Whitening divides each by its deviation."))
            symbols, along = r"z_j=u_j\cdot(x-\mu)/\sqrt{\lambda_j}", along / sqrt(_eigenvalues(state, 0, 1))
        work: list[Work | str] = [
            Work("z_1", along, z[0], tie=MOVED),
            *[f"z={tex(z)}"] * (self.k > 1),
            self._kept(state),
        ]
        return Telling(tr("Project"), caption, [symbols, KEPT], work)

    def _reconstruct(self, state: State, x: Floats, point: Tie) -> Telling:
        axes, error = state.axes[: self.k], state.error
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
        z = project(x, state.mean, axes)
        work = []
        for i in (0, 1):
            steps = (term(z[j], tie=point) * term(axes[j, i], tie=_axis(j)) for j in range(self.k))
            there = term(state.mean[i], tie=MEAN) + total(steps, 2)
            work.append(Work(rf"\hat{{x}}_{i + 1}", there, back[i], digits=self.job.digits))
        lost = np.trace(state.covariance) - _eigenvalues(state, 0, self.k) if error else term(0)
        work.append(Work("E", _eigenvalues(state, self.k) if len(x) > self.k + 1 else lost, error, tie=Tie("lost")))
        return Telling(tr("Reconstruct"), caption, symbols, work)

    def _done(self, state: State) -> Telling:
        k, variances = self.k, state.variances
        enough = next(j for j in range(1, len(variances) + 1) if share_kept(variances, j) >= 0.95)
        caption = tr(
            "With k = {k}, {share} of the variance is kept. A common rule takes the least k that keeps 95%, which here "
            "is {enough}.",
            k=k,
            share=percent(state.kept or 0),
            enough=enough,
        )
        listed = sorted({*range(1, min(len(variances), 4) + 1), k, enough})
        rows = [Row([j, percent(share_kept(variances, j)), variances[j:].sum()], chosen=j == k) for j in listed]
        table = Table(tr("Choosing k"), ["k", tr("Variance kept"), "E"], rows)
        return Telling(tr("The result"), caption, [KEPT], [self._kept(state)], table)
