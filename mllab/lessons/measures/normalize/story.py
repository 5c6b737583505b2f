"""The captions of normalisation."""

from dataclasses import dataclass, replace

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.lessonkit.job import Job
from mllab.lessonkit.metric_use import DISTANCE_FORMULAS
from mllab.lessons.measures.normalize.about import METHODS
from mllab.lessons.measures.normalize.algorithm import State, influence
from mllab.scene.frame import Explanation, Row, Table
from mllab.text import Words, join, number, percent, tex, tr, vector
from mllab.text.numbers import fraction

LISTED = 5
SQUASHES = {
    "sigmoid": (
        r"x'=\frac{1}{1+e^{-az}}",
        tr(
            "The sigmoid is nearly straight near the mean, and flattens far from it. Values keep their order, and none "
            "leaves the range from 0 to 1."
        ),
    ),
    "gaussian": (
        r"x'=\Phi(az)",
        tr(
            "Φ gives the share of a Gaussian below z. Values keep their order, the crowded middle spreads out, and the "
            "tails close up."
        ),
    ),
    "bell": (
        r"x'=e^{-(az)^2/2}",
        tr(
            "The bell is 1 at the mean and falls to 0 on both sides. It says how typical a value is, and forgets which "
            "side it was on."
        ),
    ),
}


@dataclass(frozen=True)
class Near:
    """The followed point's neighbours under one scaling."""

    rows: Ints
    distances: Floats


@dataclass
class Story:
    job: Job
    row: int
    raw: Near
    scaled: dict[str, Near]  # by method

    def explain(self, state: State) -> Explanation:
        tell = {
            "raw": self._raw,
            "fit": self._fit,
            "shift": self._shift,
            "scale": self._scale,
            "squash": self._squash,
            "neighbours": self._neighbours,
            "done": self._done,
        }
        return tell[state.phase](state)

    def changed(self, method: str) -> int:
        return len(np.setdiff1d(self.scaled[method].rows, self.raw.rows))

    def alike(self, near: Near) -> int | None:
        """How many share the followed point's class, if it has one."""
        y = self.job.y
        return int((y[near.rows] == y[self.row]).sum()) if y[self.row] >= 0 else None

    def _table(self, near: Near) -> Table:
        job = self.job
        rows = [
            Row([job.train.rows[i] + 1, vector(job.X[i, :2], job.digits), d], int(job.y[i]), i not in self.raw.rows)
            for i, d in zip(near.rows[:LISTED], near.distances, strict=False)
        ]
        title = tr("The nearest") if near is self.raw else tr("The nearest; new ones are marked")
        return Table(title, [tr("Row"), tr("Values"), "d"], rows)

    def _distance(self, near: Near) -> tuple[list[str], list[str]]:
        return [DISTANCE_FORMULAS[self.job.values["metric"]]], [rf"d_{{\min}}={tex(near.distances[0])}"]

    def _raw(self, state: State) -> Explanation:
        shares = influence(self.job.X)
        top = int(shares.argmax())
        numbers = {"name": self.job.names[top], "share": percent(shares[top])}
        if self.job.values["metric"] == "mahalanobis":
            caption = tr(
                "Mahalanobis distance already allows for each column's spread, so shifting and scaling will not change "
                "these neighbours."
            )
        elif shares[top] > 0.8:
            caption = tr(
                "To scale, the cloud is thin: {name} makes up {share} of a typical squared distance, so it all but "
                "picks the ringed point's neighbours alone.",
                **numbers,
            )
        else:
            caption = tr(
                "No column rules here: {name} has the most say, with {share} of a typical squared distance. These are "
                "the ringed point's neighbours.",
                **numbers,
            )
        return Explanation(tr("The raw data"), caption, 1, *self._distance(self.raw), self._table(self.raw))

    def _constant(self) -> Words | None:
        flat = np.flatnonzero(np.ptp(self.job.X, axis=0) == 0)
        return (
            tr("{name} is constant, so it has no spread to divide by, and is left at 0.", name=self.job.names[flat[0]])
            if len(flat)
            else None
        )

    def _fit(self, state: State) -> Explanation:
        job = self.job
        spread = state.scale * (np.ptp(job.X, axis=0) > 0)
        rows = [
            Row([name, number(offset, job.digits), size])
            for name, offset, size in zip(job.names[:LISTED], state.offset, spread, strict=False)
        ]
        offset, size = tex(state.offset[0], job.digits), tex(spread[0])
        if state.method == "minmax":
            caption = tr("Each column gets its own least value and range, drawn as the box. Just two rows decide them.")
            header, symbols, filled = ["min", "r"], [r"r=\max x-\min x"], rf"\min x={offset},\ r={size}"
        else:
            caption = tr(
                "Each column gets its own mean and standard deviation. The box reaches one deviation each way from the "
                "mean."
            )
            header, filled = ["μ", "σ"], rf"\mu={offset},\ \sigma={size}"
            symbols = [r"\mu=\frac{1}{n}\,\Sigma_i\,x_i", r"\sigma^2=\frac{1}{n}\,\Sigma_i\,(x_i-\mu)^2"]
        table = Table(tr("The columns"), [tr("Column"), *header], rows)
        return Explanation(tr("Measure each column"), join(caption, self._constant()), 3, symbols, [filled], table)

    def _shift(self, state: State) -> Explanation:
        x, digits = self.job.X[self.row], self.job.digits
        caption = tr(
            "Subtracting {offset} moves every point alike, so the gaps between them stay as they were. The ringed "
            "point is now at {new}.",
            offset=vector(state.offset, digits),
            new=vector(state.apply(x)),
        )
        filled = f"{tex(x[0], digits)}-({tex(state.offset[0], digits)})={tex(state.apply(x)[0])}"
        return Explanation(tr("Shift"), caption, 4, [r"x-\min x" if state.method == "minmax" else r"x-\mu"], [filled])

    def _scale(self, state: State) -> Explanation:
        x, scale = self.job.X[self.row], vector(state.scale)
        if state.method == "minmax":
            caption, symbols = (
                tr(
                    "Dividing by the ranges, {scale}, makes every column run from 0 to 1, whatever its unit was.",
                    scale=scale,
                ),
                r"x'=\frac{x-\min x}{\max x-\min x}",
            )
        else:
            caption, symbols = (
                tr(
                    "Dividing by the deviations, {scale}, gives every column mean 0 and deviation 1, whatever its unit "
                    "was.",
                    scale=scale,
                ),
                r"z=\frac{x-\mu}{\sigma}",
            )
        filled = [f"{fraction(x[j] - state.offset[j], state.scale[j])}={tex(state.apply(x)[j])}" for j in (0, 1)]
        return Explanation(tr("Scale"), join(caption, self._constant()), 5, [symbols], [r",\quad ".join(filled)])

    def _squash(self, state: State) -> Explanation:
        x, (symbols, caption) = self.job.X[self.row], SQUASHES[state.method]
        z = replace(state, phase="scale").apply(x)
        moved = tr("The ringed point goes to {new}.", new=vector(state.apply(x)))
        return Explanation(
            tr("Squash"), join(caption, moved), 6, [symbols], [rf"z={tex(z[0])}\ \to\ x'={tex(state.apply(x)[0])}"]
        )

    def _neighbours(self, state: State) -> Explanation:
        near = self.scaled[state.method]
        caption = join(
            tr(
                "Measured in the new units, {changed} of the {k} nearest neighbours are different.",
                changed=self.changed(state.method),
                k=len(near.rows),
            ),
            None
            if self.alike(near) is None
            else tr(
                "Those of the ringed point's class go from {before} to {now}.",
                now=self.alike(near),
                before=self.alike(self.raw),
            ),
            tr("Drag the ring to try another point."),
        )
        return Explanation(tr("The new neighbours"), caption, 7, *self._distance(near), self._table(near))

    def _done(self, state: State) -> Explanation:
        shares, labelled = influence(state.apply(self.job.X)), self.alike(self.raw) is not None
        top = int(shares.argmax())
        if shares[top] < 1.1 / len(shares):
            balance = tr("The columns now count about equally in a distance.")
        else:
            balance = tr(
                "{name} now counts most, with {share} of the squared distance.",
                share=percent(shares[top]),
                name=self.job.names[top],
            )
        caption = join(
            balance if shares[top] else None,
            tr("Each method has its own idea of near, so choosing one is part of the model."),
        )
        cells: list[tuple[Words, int, Near]] = [
            (tr("Raw"), 0, self.raw),
            *((METHODS[m], self.changed(m), near) for m, near in self.scaled.items()),
        ]
        rows = [
            Row([name, changed, self.alike(near) or 0][: 2 + labelled], chosen=name == METHODS[state.method])
            for name, changed, near in cells
        ]
        table = Table(
            tr("The neighbours by each method"), [tr("Method"), tr("Changed"), tr("Same class")][: 2 + labelled], rows
        )
        return Explanation(
            tr("The result"), caption, 7, [r"\text{share}_j=\sigma_j^2\,/\,\Sigma_l\,\sigma_l^2"], [tex(shares)], table
        )
