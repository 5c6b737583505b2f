from collections.abc import Iterator
from typing import Any, assert_never

import numpy as np

from mllab.arrays import Floats, Rng
from mllab.lessonkit.classifier import Bulk, Classifier
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessonkit.room import require_room
from mllab.lessonkit.supervised import labelled, verdict
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessons.classification.lda.about import Code, Settings
from mllab.lessons.classification.lda.algorithm import Phase, State, class_means, discriminate, scatter
from mllab.maths.activations import softmax
from mllab.maths.scaling import denoised
from mllab.scene.charts import histograms
from mllab.scene.formula import Work, ln, others, term, total
from mllab.scene.frame import HIGHEST, NO_PLOT, PLANE, Axis, Key, Plot, Pointer, Probe, Row, Table
from mllab.scene.geometry import Bounds
from mllab.scene.legends import class_keys
from mllab.scene.marks import Drag, Ellipses, Mark, Paths, Points, Role, Segments
from mllab.scene.ties import Tie
from mllab.text import Words, join, tr

PHASES: Phases = {
    Phase.TRY: (tr("Your direction"), Code.TRY),
    Phase.WITHIN: (tr("Scatter within"), Code.WITHIN),
    Phase.BETWEEN: (tr("Scatter between"), Code.BETWEEN),
    Phase.PCA: (tr("PCA's direction"), Code.TRY),
    Phase.FISHER: (tr("Fisher's direction"), Code.SOLVE),
    Phase.CLASSIFY: (tr("The borders"), Code.CLASSIFY),
}
TRIED: tuple[tuple[Words, Role], ...] = ((tr("yours"), Role.INK), ("PCA", Role.WARNING), (tr("Fisher"), Role.ACCENT))
RATIO = r"J=\frac{s_B}{s_W}=\frac{w^TS_B\,w}{w^TS_W\,w}"
MOST_DRAWN = 400  # rows with a line of their own


class Discriminant(Classifier[State]):
    settings: Settings
    phases = PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.classes, self.y, self.sizes = np.unique(job.y, return_inverse=True, return_counts=True)
        d, k, self.shared = job.X.shape[1], len(self.classes), self.settings.covariance == "shared"
        require_room(job, lambda n, _: n * (4 * d + 4 * k) + d * d * (10 if self.shared else 10 + 2 * k))
        self.centre = job.X.mean(axis=0)
        self.gaps, self.middle = job.X - self.centre, job.place(self.centre)
        self.offsets = class_means(self.gaps, self.y)  # of the class means, from the centre
        self.some = slice(None, None, 1 + len(job.X) // MOST_DRAWN)
        aim = np.subtract(self.settings.towards[0], self.middle) if self.settings.towards else np.zeros(2)
        self.aim = aim if aim.any() and not job.line else np.array([0.35 * job.bounds.width, 0])
        if len(job.X) - k < d or (not self.shared and self.sizes.min() <= d):
            job.notes.append(tr("There are too few rows to fix a covariance, so the fit will not hold for new ones."))

    def run(self, rng: Rng) -> Iterator[State]:
        counts = self.sizes if self.settings.priors == "counted" else np.ones(len(self.sizes))
        guess = self.job.projection.axes @ (self.aim / np.hypot(*self.aim))
        return discriminate(self.job.X, self.y, guess, counts / counts.sum(), self.shared)

    def shares(self, state: State, X: Floats) -> Floats:
        shares = np.zeros((len(X), len(self.job.data.classes)))
        shares[:, self.classes] = softmax(state.model.scores(X)) if state.model else self.sizes / len(self.y)
        return shares

    def bulk(self, state: State) -> Bulk:
        """A shared covariance leaves each class a weighted sum. Otherwise each has its prior, mean and covariance."""
        k, d = self.offsets.shape
        numbers = k * (1 + d + (0 if self.shared else d * (d + 1) // 2))
        return Bulk(numbers, numbers)

    def measure(self, state: State) -> Measures:
        return {"ratio": state.ratio(state.w), **(self.accuracies(state) if state.model else {})}

    def result(self, state: State) -> dict[str, Any]:
        names = [self.job.data.classes[c] for c in self.classes]
        return super().result(state) | {
            "direction": state.w.tolist(),
            "directions": [] if state.directions is None else state.directions.T.tolist(),
            "means": dict(zip(names, (self.centre + self.offsets).tolist(), strict=True)),
            "within": state.within.tolist(),
            "between": state.between.tolist(),
        }

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state, job = step.state, self.job
        means, legend = job.place(self.centre + self.offsets), class_keys(job.data)
        marks: list[Mark]
        if state.phase is Phase.WITHIN:
            ends, colour = (means[self.y[self.some]], job.xy[self.some]), job.y[self.some]
            marks = [Segments(key="gaps", start=ends[0], end=ends[1], colour=colour, opacity=0.6, motion="grow")]
        elif state.phase is Phase.BETWEEN:
            marks = [Segments(key="apart", start=self.middle, end=means, colour=self.classes, width=6, motion="grow")]
        elif state.phase is Phase.CLASSIFY:
            marks = [*self.regions(state), *([] if job.line else [self._ellipses(state, means)])]
        else:
            marks = self._projection(state)
            legend += [Key(name, colour, "line") for name, colour in TRIED[: len(state.tried)]]
        marks.append(labelled(job, np.full(len(self.y), state.phase is Phase.BETWEEN)))
        marks.append(Points(key="means", xy=means, colour=self.classes, shape="class", size=22, outlined=True))
        if state.phase in (Phase.TRY, Phase.PCA, Phase.FISHER) and not job.line:
            handle = (self.middle + self.aim)[None]
            marks.append(Points(key="handle", xy=handle, size=24, hollow=True, drag=Drag("towards")))
        projected = histograms(self.gaps @ state.w, job.y, "z")
        return {PLANE: job.plane(marks, legend), "projected": projected, "angles": self._angles(state)}

    def _projection(self, state: State) -> list[Mark]:
        job, z, colours = self.job, self.gaps[self.some] @ state.w, np.array([colour for _, colour in TRIED])
        feet, box = job.place(self.centre + np.outer(z, state.w)), job.bounds
        along = np.array(state.tried) @ job.projection.axes
        along *= 0.7 / (np.abs(along) / (box.width, box.height)).max(axis=1, keepdims=True).clip(1e-200)
        start, end, last = self.middle - along, self.middle + along, len(along) - 1
        return [
            Segments(key="earlier", start=start[:-1], end=end[:-1], colour=colours[:last], dashed=True, motion="cut"),
            Segments(key="drops", start=job.xy[self.some], end=feet, colour=job.y[self.some], opacity=0.3, width=1),
            Segments(key="line", start=start[-1:], end=end[-1:], colour=colours[last:][:1], width=2),
            Points(key="feet", xy=feet, colour=job.y[self.some], size=8),
        ]

    def _ellipses(self, state: State, means: Floats) -> Mark:
        """Two deviations out."""
        A, spare = self.job.projection.axes, max(len(self.y) - len(means), 1)
        own = (scatter(self.gaps[self.y == c] @ A) / max(n - 1, 1) for c, n in enumerate(self.sizes))
        variances, axes = np.linalg.eigh([A.T @ state.within @ A / spare] * len(means) if self.shared else list(own))
        axes = 2 * axes * np.sqrt(variances.clip(0))[:, None]
        return Ellipses(key="spreads", centres=means, axes=axes, colour=self.classes, motion="fade")

    def _angles(self, state: State) -> Plot:
        """Only where the plane holds every direction."""
        if not self.job.planar:
            return NO_PLOT
        degrees = np.concatenate([np.arange(181.0), [np.degrees(np.arctan2(w[1], w[0])) % 180 for w in state.tried]])
        W = np.column_stack([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])
        xy = np.column_stack([degrees, (W @ state.between * W).sum(axis=1) / (W @ state.within * W).sum(axis=1)])
        colours, top = np.array([colour for _, colour in TRIED[: len(state.tried)]]), max(xy[:, 1].max(), 1e-9)
        marks = [
            Paths(key="curve", lines=[xy[:181]], colour=Role.MUTED, width=2.4),
            Points(key="tried", xy=xy[181:], colour=colours, size=13, motion="cut"),
        ]
        return Plot(marks, Bounds(-6, 186, -0.1 * top, 1.6 * top), Axis(tr("degrees")), Axis(positive=True))

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        if step.state.model or (x := self.point_at(pointer)) is None:
            return super().probe(step, pointer)
        z = float((x[0] - self.centre) @ step.state.w)
        foot = self.job.place(self.centre + z * step.state.w)[None]
        drop = Segments(key="probe", start=self.job.place(x), end=foot, dashed=True)
        return Probe([tr("It projects to z = {z}.", z=z)], {PLANE: [drop]})

    def tell(self, step: Step[State]) -> Telling:
        state, ratio = step.state, step.measures["ratio"]
        match state.phase:
            case Phase.TRY:
                caption = tr(
                    "Each point drops onto the line. J = {j} is the scatter between the classes there, over the "
                    "scatter within them. Drag the ring to raise it.",
                    j=ratio,
                )
                return self._ratio(step, caption, [r"z=w\cdot(x-\mu)", RATIO])
            case Phase.WITHIN:
                return self._within(step)
            case Phase.BETWEEN:
                caption = tr(
                    "Each class mean is measured from the mean of all, and counts once for each of its rows. A good "
                    "direction keeps much of this scatter."
                )
                gaps = denoised(self.offsets[:, 0], self.gaps[:, 0].std())
                parts = [n * term(gaps[c], tie=Tie("apart", c)) ** 2 for c, n in enumerate(self.sizes)]
                work = [Work(r"S_{B,11}", total(parts, 3), state.between[0, 0])] if gaps.any() else []
                symbols = [r"S_B=\Sigma_c\,n_c(\mu_c-\mu)(\mu_c-\mu)^T"]
                return Telling(PHASES[state.phase][0], caption, symbols, work, self._matrix(state.between))
            case Phase.PCA:
                caption = tr(
                    "PCA takes the direction of most scatter, within and between alike, since it never sees the "
                    "classes. Here that gives J = {j}.",
                    j=ratio,
                )
                return self._ratio(step, caption, [r"\max_w\ s_B+s_W", RATIO])
            case Phase.FISHER:
                caption = tr(
                    "Fisher's direction discounts the ways in which the classes are wide. No direction has a greater J "
                    "than its {j}; PCA's has {pca}.",
                    j=ratio,
                    pca=state.ratio(state.tried[1]),
                )
                two = r"w\propto S_W^{-1}(\mu_1-\mu_2)"
                return self._ratio(step, caption, [two if len(self.classes) == 2 else r"S_B\,w=J\,S_W\,w", RATIO])
            case Phase.CLASSIFY:
                return self._classify(step)
            case _:
                assert_never(state.phase)

    def _ratio(self, step: Step[State], caption: Words, symbols: list[str]) -> Telling:
        state, w, job = step.state, step.state.w, self.job
        between, within = w @ state.between @ w, w @ state.within @ w
        means, work = self.offsets @ w, []
        own = np.bincount(self.y, (self.gaps @ w - means[self.y]) ** 2)
        if np.isclose(self.sizes @ means**2, between, rtol=1e-6, atol=0) and between > 1e-20 * within:
            parts = [n * term(means[c], tie=Tie("means", c)) ** 2 for c, n in enumerate(self.sizes)]
            work.append(Work("s_B", total(parts, 3), between))
        if np.isclose(own.sum(), within, rtol=1e-5, atol=0):  # not where the classes are flat
            work.append(Work("s_W", total((term(s, tie=job.tie(self.y == c)) for c, s in enumerate(own)), 3), within))
        work.append(Work("J", term(between) / within, step.measures["ratio"], tie=Tie("line")))
        rows = [
            Row([name, *denoised(v[:2]), state.ratio(v)], colour, chosen=colour == Role.ACCENT)
            for (name, colour), v in zip(TRIED, state.tried, strict=False)
        ]
        header: list[Words] = [tr("Direction"), *["w₁", "w₂"][: len(w)], "J"]
        table = Table(tr("Directions tried"), header, rows, HIGHEST if state.phase is Phase.FISHER else None)
        return Telling(PHASES[state.phase][0], caption, symbols, work, table)

    def _within(self, step: Step[State]) -> Telling:
        job, within = self.job, step.state.within
        caption = tr(
            "Each of the {n} points is measured from the mean of its own class. A good direction keeps little of this "
            "scatter, so that each class stays tight.",
            n=len(self.y),
        )
        gaps = self.gaps[:, 0] - self.offsets[self.y, 0]
        i = step.picked_row(job, int(np.abs(gaps).argmax()))
        parts = term(gaps[i], tie=job.tie(i, pick=True)) ** 2 + others(np.delete(gaps, i) ** 2)
        flat = not np.isclose(gaps @ gaps, within[0, 0], rtol=1e-5, atol=0)
        work = [] if flat else [Work(r"S_{W,11}", parts, within[0, 0])]
        symbols = [r"S_W=\Sigma_i\,(x_i-\mu_{y_i})(x_i-\mu_{y_i})^T"]
        return Telling(tr("Scatter within"), caption, symbols, work, self._matrix(within))

    def _matrix(self, S: Floats) -> Table:
        names, S = self.job.names[:3], denoised(S[:3, :3], np.abs(S).max())
        title = tr("The scatter matrix") if len(self.centre) < 4 else tr("A corner of the scatter matrix")
        return Table(title, ["", *names], [Row([name, *row]) for name, row in zip(names, S, strict=True)])

    def _classify(self, step: Step[State]) -> Telling:
        job, model = self.job, step.state.model
        assert model
        usual = np.sort(model.scores(job.X[self.some]))  # a close call is worked
        i = step.picked_row(job, int((usual[:, -1] - usual[:, -2]).argsort()[len(usual) // 8]) * self.some.step)
        point, sizes = job.tie(i, pick=True), model.log_determinants
        (squares,), (scores,) = model.distances(job.X[[i]]), model.scores(job.X[[i]])
        order = np.argsort(-scores, kind="stable")[:8].tolist()
        work = [
            Work(rf"\delta_{n}", ln(model.priors[c]) - (sizes[c] + term(squares[c], tie=point)) / 2, scores[c])
            for n, c in enumerate(order[:2], 1)
        ]
        rows = [
            Row([job.data.classes[self.classes[c]], squares[c], scores[c]], int(self.classes[c]), c == order[0])
            for c in order
        ]
        title = tr("Row {row}", row=job.row_number(i))
        shape = tr("The classes share one covariance, so their ellipses are alike and the borders are straight.")
        if not self.shared:
            shape = tr("Each class has its own covariance, so the borders are quadratic curves.")
        symbols = [r"\delta_c=\ln\pi_c-(\ln|\Sigma_c|+d_c^2)/2", r"d_c^2=(x-\mu_c)^T\Sigma_c^{-1}(x-\mu_c)"]
        table = Table(title, [tr("Class"), "d²", "δ"], rows, HIGHEST)
        return Telling(tr("The borders"), join(shape, verdict(step.measures)), symbols, work, table)


LESSON = Discriminant
