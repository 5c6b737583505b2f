"""The captions of normalisation."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import assert_never

import numpy as np

from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Step
from mllab.lessonkit.metric_use import DISTANCE_FORMULAS, distance
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessons.measures.normalize.about import METHODS, Code
from mllab.lessons.measures.normalize.algorithm import Near, Phase, Scaling, State, influence
from mllab.lessons.measures.wording import in_percent
from mllab.scene.formula import Expression, Work, exp, sigmoid, sqrt, term, total
from mllab.scene.frame import PLANE, Row, Table
from mllab.scene.ties import Tie
from mllab.text import Words, join, number, percent, quoted, tex, tr, vector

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


PHASES: Phases = {
    Phase.RAW: (tr("The raw data"), Code.RAW),
    Phase.FIT: (tr("Measure each column"), Code.FIT),
    Phase.SHIFT: (tr("Shift"), Code.SHIFT),
    Phase.SCALE: (tr("Scale"), Code.SCALE),
    Phase.SQUASH: (tr("Squash"), Code.SQUASH),
    Phase.NEIGHBOURS: (tr("The new neighbours"), Code.AGAIN),
    Phase.DONE: (tr("The result"), Code.AGAIN),
}
POINT, MOVED, OFFSET, BOX = Tie("query", panel=PLANE), Tie("query", panel="true"), Tie("offset"), Tie("box")
_TIED = tr("Another row is just as near as the last of them.")


@dataclass
class Story:
    job: Job
    row: int

    def tell(self, step: Step[State]) -> Telling:
        state = step.state
        match state.phase:
            case Phase.RAW:
                return self._raw(step)
            case Phase.FIT:
                return self._fit(state.scaling)
            case Phase.SHIFT:
                return self._shift(state)
            case Phase.SCALE:
                return self._scale(state)
            case Phase.SQUASH:
                return self._squash(state)
            case Phase.NEIGHBOURS:
                return self._neighbours(step)
            case Phase.DONE:
                return self._done(state)
            case _:
                assert_never(state.phase)

    def alike(self, near: Near) -> int | None:
        """How many share the followed point's class, if it has one."""
        y = self.job.y
        return int((y[near.rows] == y[self.row]).sum()) if y[self.row] >= 0 else None

    def _near(self, step: Step[State], near: Near, caption: Words) -> Telling:
        """Lists the neighbours, and works the distance to one of them."""
        job, state = self.job, step.state
        rows = [
            Row([job.train.rows[i] + 1, vector(job.X[i, :2], job.digits), d], int(job.y[i]), i not in state.before.rows)
            for i, d in zip(near.rows[:LISTED], near.distances, strict=False)
        ]
        title = tr("The nearest; new ones are marked") if state.after else tr("The nearest")
        key = "new rings" if state.after else "old rings"
        i = step.picked(key, 0, len(near.rows))
        x, z = state.apply(job.X[[self.row, near.rows[i]]])
        work = Work("d", distance(near.metric, x, z, POINT, Tie(key, i, pick=True)), near.distances[i])
        caption, table = join(caption, _TIED if near.tied else None), Table(title, [tr("Row"), tr("Values"), "d"], rows)
        return Telling(PHASES[state.phase][0], caption, [DISTANCE_FORMULAS[near.metric.name]], [work], table)

    def _raw(self, step: Step[State]) -> Telling:
        shares = influence(self.job.X)
        top = int(shares.argmax())
        numbers = {"name": quoted(self.job.names[top]), "share": percent(shares[top])}
        if self.job.line:
            caption = tr("With one column, shifting and scaling change every distance alike, and so no neighbour.")
        elif step.state.before.metric.name == "mahalanobis":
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
        return self._near(step, step.state.before, caption)

    def _constant(self) -> Words | None:
        flat = np.flatnonzero(np.ptp(self.job.X, axis=0) == 0)
        return (
            tr(
                "{name} is constant, so it has no spread to divide by, and is left at 0.",
                name=quoted(self.job.names[flat[0]]),
            )
            if len(flat)
            else None
        )

    def _fit(self, scaling: Scaling) -> Telling:
        job = self.job
        spread = scaling.scale * (np.ptp(job.X, axis=0) > 0)
        rows = [
            Row([name, number(offset, job.digits), size])
            for name, offset, size in zip(job.names[:LISTED], scaling.offset, spread, strict=False)
        ]
        x, n = job.X[:, 0], len(job.X)
        if scaling.method == "minmax":
            caption = tr("Each column gets its own least value and range, drawn as the box. Just two rows decide them.")
            header, symbols = ["min", "r"], [r"r=\max x-\min x"]
            work = [Work("r_1", x.max() - term(x.min(), tie=OFFSET), spread[0], tie=BOX)]
        else:
            caption = tr(
                "Each column gets its own mean and standard deviation. The box reaches one deviation each way from the "
                "mean."
            )
            header = ["μ", "σ"]
            work = [
                Work(r"\mu_1", term(x.sum()) / n, scaling.offset[0], "", OFFSET, job.digits),
                Work(r"\sigma_1", sqrt(term(((x - scaling.offset[0]) ** 2).sum()) / n), spread[0], tie=BOX),
            ]
            symbols = [r"\mu=\frac{1}{n}\,\Sigma_i\,x_i", r"\sigma^2=\frac{1}{n}\,\Sigma_i\,(x_i-\mu)^2"]
        table = Table(tr("The columns"), [tr("Column"), *header], rows)
        return Telling(tr("Measure each column"), join(caption, self._constant()), symbols, work, table)

    def _shift(self, state: State) -> Telling:
        x, digits = self.job.X[self.row], self.job.digits
        caption = tr(
            "Subtracting {offset} moves every point alike, so the gaps between them stay as they were. The ringed "
            "point is now at {new}.",
            offset=vector(state.scaling.offset, digits),
            new=vector(state.apply(x)),
        )
        work = self._each(state, lambda j: term(x[j], tie=POINT) - term(state.scaling.offset[j], tie=OFFSET))
        return Telling(tr("Shift"), caption, [r"x-\min x" if state.scaling.method == "minmax" else r"x-\mu"], work)

    def _each(self, state: State, expression: Callable[[int], Expression], name: str = "") -> list[Work]:
        """Where the followed point goes, in each of the two drawn columns."""
        new = state.apply(self.job.X[self.row])
        return [Work(name and f"{name}_{j + 1}", expression(j), new[j], tie=MOVED) for j in range(min(2, len(new)))]

    def _scale(self, state: State) -> Telling:
        x, scale = self.job.X[self.row], vector(state.scaling.scale)
        if state.scaling.method == "minmax":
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
        shifted, name = state.scaling.apply(x, Phase.SHIFT), "{x'}" if state.scaling.method == "minmax" else "z"
        work = self._each(state, lambda j: shifted[j] / term(state.scaling.scale[j], tie=BOX), name)
        return Telling(tr("Scale"), join(caption, self._constant()), [symbols], work)

    def _squash(self, state: State) -> Telling:
        x, method = self.job.X[self.row], state.scaling.method
        (symbols, caption), z, new = SQUASHES[method], state.scaling.apply(x, Phase.SCALE), state.apply(x)
        az = [term(state.scaling.gain) * value for value in z[:2]]
        work: Sequence[Work | str] = self._each(
            state, lambda j: sigmoid(az[j]) if method == "sigmoid" else exp(-(az[j] ** 2 / 2)), "{x'}"
        )
        if method == "gaussian":  # Φ is read from a table
            work = [
                Work("az_1", az[0], state.scaling.gain * z[0]),
                rf"{{x'}}_1=\Phi({tex(az[0].evaluate())})={tex(new[0])}",
            ]
        moved = tr("The ringed point goes to {new}.", new=vector(new))
        return Telling(tr("Squash"), join(caption, moved), [symbols], work)

    def _neighbours(self, step: Step[State]) -> Telling:
        state = step.state
        near = state.after[state.scaling.method]
        caption = join(
            tr(
                "Measured in the new units, {changed} of the {k} nearest neighbours are different.",
                changed=state.changed(state.scaling.method),
                k=len(near.rows),
            ),
            None
            if self.alike(near) is None
            else tr(
                "Those of the ringed point's class go from {before} to {now}.",
                now=self.alike(near),
                before=self.alike(state.before),
            ),
            tr("Drag the ring to try another point."),
        )
        return self._near(step, near, caption)

    def _done(self, state: State) -> Telling:
        Z = state.apply(self.job.X)
        shares, labelled = influence(Z), self.alike(state.before) is not None
        top = int(shares.argmax())
        if shares[top] < 1.1 / len(shares):
            balance = tr("The columns now count about equally in a distance.")
        else:
            balance = tr(
                "{name} now counts most, with {share} of the squared distance.",
                share=percent(shares[top]),
                name=quoted(self.job.names[top]),
            )
        caption = join(
            balance if shares[top] and len(shares) > 1 else None,
            tr("Each method has its own idea of near, so choosing one is part of the model."),
        )
        cells: list[tuple[Words, int, Near]] = [
            (tr("Raw"), 0, state.before),
            *((METHODS[m], state.changed(m), near) for m, near in state.after.items()),
        ]
        rows = [
            Row([name, changed, self.alike(near) or 0][: 2 + labelled], chosen=name == METHODS[state.scaling.method])
            for name, changed, near in cells
        ]
        table = Table(
            tr("The neighbours by each method"), [tr("Method"), tr("Changed"), tr("Same class")][: 2 + labelled], rows
        )
        variances = Z.var(axis=0)
        work = [in_percent(rf"\text{{share}}_{{{top + 1}}}", variances[top] / total(variances), shares[top])]
        symbols = r"\text{share}_j=\sigma_j^2\,/\,\Sigma_l\,\sigma_l^2"
        return Telling(tr("The result"), caption, [symbols], work if shares[top] else [], table)
