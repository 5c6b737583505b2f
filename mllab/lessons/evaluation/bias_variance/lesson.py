from collections.abc import Iterator
from dataclasses import replace
from typing import Any, assert_never

import numpy as np

from mllab.arrays import Floats, Rng
from mllab.lessonkit.endings import LESSON_DATA, TOO_FEW_TO_TEST, Remedy, Unsuitable
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Lesson, Measures, Step
from mllab.lessonkit.pacing import Keep, Pace
from mllab.lessonkit.room import require_room, require_width
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessons.evaluation.bias_variance.about import TRUTH, Code, Settings
from mllab.lessons.evaluation.bias_variance.algorithm import Parts, Phase, State, polynomials, study, trees, unseen_by
from mllab.lessons.regression import common
from mllab.scene.formula import Work, term
from mllab.scene.frame import LOWEST, NO_PLOT, PLANE, Axis, Key, Plot, Pointer, Probe, Row, Table
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Bars, Labels, Mark, Paths, Points, Regions, Role, Segments
from mllab.scene.ties import Tie
from mllab.text import Words, apart, join, number, quoted, tr

PHASES: Phases = {
    Phase.SAMPLE: (tr("Draw a sample"), Code.SAMPLE),
    Phase.POINT: (tr("At one point"), Code.POINT),
    Phase.SPLIT: (tr("Split the error"), Code.SPLIT),
    Phase.BAG: (tr("Bagging"), Code.BAG),
    Phase.CHOOSE: (tr("The trade-off"), Code.CHOOSE),
}
BIAS, VARIANCE, NOISE = Role.WARNING, Role.ACCENT, Role.MUTED
ALONG, MOST_INPUTS, MOST_DRAWN = 200, 100, 40  # places on a curve; columns; curves
VARIANCE_IS, BIAS_IS = r"V=\Sigma_s(\hat y_s-\bar y)^2/m", r"B^2=(\bar y-f)^2"


class BiasVariance(Lesson[State]):
    settings: Settings
    phases = PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        s, (self.n, d) = self.settings, job.X.shape
        self.truth, self.size = self._truth(), min(s.size, self.n // 2)
        if self.n < 4:
            raise Unsuitable(TOO_FEW_TO_TEST, LESSON_DATA)
        require_width(job, MOST_INPUTS)
        require_room(job, lambda n, most: n * (3 * d * most + s.samples * (most + 6)), Settings.complexity)
        self.xs = np.linspace(job.xy[:, 0].min(), job.xy[:, 0].max(), ALONG)
        self.line = np.column_stack([self.xs, np.full(ALONG, job.xy[:, 1].mean())])
        self.name = tr("degree") if s.model == "polynomial" else tr("depth")
        if self.truth is None:
            job.notes.append(tr("The true function is unknown here, so bias² and noise cannot be told apart."))
        if 4 * self.size > self.n:
            job.notes.append(tr("The samples share many rows, so fresh ones would vary more."))

    def _truth(self) -> Floats | None:
        job, data, named = self.job, self.job.data, self.settings.truth
        spare = (c for i, c in enumerate(data.columns) if i not in job.columns and c.name != job.target_name)
        whole = {c.name: c.values[job.train.rows] for c in spare if c.levels is None and not c.is_id}
        whole = {name: values for name, values in whole.items() if np.isfinite(values).all()}
        job.offer("truth", whole)
        if named and named not in whole:
            message = tr("{name} is no spare column with a number in every row.", name=quoted(named))
            raise Unsuitable(message, Remedy(tr("Do without"), {"truth": ""}))
        if (name := named or TRUTH) not in whole:
            return None
        if data.moved:
            job.notes.append(tr("Points have been moved, so {name} may no longer fit them.", name=quoted(name)))
        return whole[job.chose("truth", name)] if named or not data.moved else None

    def run(self, rng: Rng) -> Iterator[State | None]:
        job, s = self.job, self.settings
        places = np.vstack([job.X, self.xs[:, None] if job.curve else job.lift(self.line)])
        fit = (polynomials if s.model == "polynomial" else trees)(places, job.y, s.complexity)
        return study(fit, job.y, self.truth, s.complexity, s.samples, self.size, s.bags, rng)

    def pace(self) -> Pace:
        return {Phase.SAMPLE: Keep(first=3, growth=3, of=self.settings.samples, last=1, counted=True)}

    def _named(self, parts: Parts) -> dict[str, float]:
        return {name: value for name, value in parts._asdict().items() if value is not None}

    def measure(self, state: State) -> Measures:
        return {"complexity": state.complexity, **(self._named(state.parts) if state.parts else {})}

    def result(self, state: State) -> dict[str, Any]:
        return {
            "predictions": self.job.per_row(state.answers[:, : self.n].mean(axis=0)),
            "curve": [{"complexity": i, **self._named(parts)} for i, parts in enumerate(state.curve, 1)],
            "bagged": state.bagged and self._named(state.bagged),
        }

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state, job = step.state, self.job
        drawn = np.isin(np.arange(self.n), state.samples[-1]) & (state.phase is Phase.SAMPLE)
        cloud, legend = common.target_cloud(job, ~drawn)
        sample = Points(key="sample", xy=job.xy[drawn], size=11, motion="fade")
        curves, keys = self._curves(step)
        if job.curve:
            plane = job.plane([replace(cloud, shrink=0.7), *curves, sample], keys)
            return {PLANE: plane, "fits": Plot([], plane.bounds), "parts": self._bars(state)}
        cut = Segments(key="cut", start=self.line[:1], end=self.line[-1:], dashed=True, width=2.5)
        plane = replace(job.plane([cloud, cut, sample], legend), title=tr("The fits are drawn along this slice"))
        box = Bounds.around(np.column_stack([job.xy[:, 0], job.y]))
        return {
            PLANE: plane,
            "fits": Plot(curves, box, plane.x, Axis(job.target_name), keys),
            "parts": self._bars(state),
        }

    def _curves(self, step: Step[State]) -> tuple[list[Mark], list[Key]]:
        state, job, room = step.state, self.job, 3 * np.ptp(self.job.y)
        along = state.answers[:, self.n :]

        def line(heights: Floats) -> Floats:
            return np.column_stack([self.xs, heights.clip(job.y.min() - room, job.y.max() + room)])

        mean, spread = along.mean(axis=0), along.std(axis=0)
        marks: list[Mark] = [
            Paths(key="fits", lines=list(map(line, along[:MOST_DRAWN])), colour=VARIANCE, opacity=0.35)
        ]
        keys = [Key(tr("fits"), VARIANCE, "line")]
        if state.phase is Phase.SAMPLE:
            marks.append(Paths(key="latest", lines=[line(along[-1])], colour=VARIANCE, width=4))
        else:
            band = np.vstack([line(mean - spread), line(mean + spread)[::-1]])
            marks.insert(0, Regions(key="band", polygons=[band], colour=VARIANCE, fill=1.5))
            marks.append(Paths(key="mean", lines=[line(mean)], colour=BIAS, width=4))
            keys.append(Key(tr("their mean"), BIAS, "line"))
        if self.truth is not None and job.curve:
            xy = np.column_stack([job.X, self.truth])[job.X[:, 0].argsort()[:: 1 + self.n // 1000]]
            marks.append(Paths(key="truth", lines=[xy], width=3, dashed=True))
            keys.append(Key(tr("truth"), Role.INK, "dashes"))
        if state.phase is Phase.POINT and job.curve:
            i, answers = self._point(step)
            marks.append(Points(key="answers", xy=np.column_stack([0 * answers + job.X[i], answers]), colour=VARIANCE))
        return marks, keys

    def _bars(self, state: State) -> Plot:
        """Stacked, by drawing the tallest first. One that would dwarf the rest runs off the top."""
        shown = [*state.curve, *([state.bagged] if state.bagged else [])]
        if not shown:
            return NO_PLOT
        x, error = np.arange(1.0, len(shown) + 1), np.array([parts.error for parts in shown])
        top, known = float(min(error.max(), 1.3 * max(error[0], np.median(error)))) or 1.0, self.truth is not None
        layers = (
            [("noise", tr("noise"), NOISE), ("bias2", tr("bias²"), BIAS)]
            if known
            else [("rest", tr("bias² + noise"), BIAS)]
        )
        layers.append(("variance", tr("variance"), VARIANCE))
        heights = np.cumsum([[getattr(parts, name) for parts in shown] for name, *_ in layers], axis=0).clip(
            0, 1.1 * top
        )
        marks: list[Mark] = [
            Bars(key=name, x=x, height=height, colour=colour, width=0.6)
            for (name, _, colour), height in zip(layers[::-1], heights[::-1], strict=True)
        ]
        names: list[Words] = [*map(str, range(1, len(state.curve) + 1)), *[tr("bagged")] * bool(state.bagged)]
        marks += [
            Labels(key="errors", xy=np.column_stack([x, heights[-1]]), text=list(map(number, error)), anchor="above"),
            Labels(key="names", xy=np.column_stack([x, 0 * x]), text=names, anchor="below", motion="cut"),
        ]
        box = Bounds(0.4, self.settings.complexity + bool(self.settings.bags) + 0.6, -0.25 * top, 1.45 * top)
        legend = [Key(words, colour, "square") for _, words, colour in layers]
        return Plot(marks, box, None, Axis(positive=True), legend, tr("The error, by {name}", name=self.name))

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        if pointer.panel != (PLANE if self.job.curve else "fits"):
            return None
        answers = step.state.answers[:, self.n + int(np.abs(self.xs - pointer.x).argmin())]
        return Probe([tr("Mean {mean}; variance {variance}", mean=answers.mean(), variance=answers.var())])

    def _point(self, step: Step[State]) -> tuple[int, Floats]:
        """The row that is worked, and the answers of the fits that never saw it."""
        unseen = unseen_by(step.state.samples, self.n)
        judged = np.flatnonzero(unseen.any(axis=0))
        i = step.picked_row(self.job, int(judged[2 * len(judged) // 3]), np.isin(np.arange(self.n), judged))
        return i, step.state.answers[unseen[:, i], i]

    def tell(self, step: Step[State]) -> Telling:
        state, job = step.state, self.job
        match state.phase:
            case Phase.SAMPLE:
                caption = tr(
                    "{size} of the {n} rows are drawn, and the simplest model is fitted to them. Each sample gives a "
                    "different fit, which is judged on the rows that it never saw.",
                    size=self.size,
                    n=self.n,
                )
                squares = np.delete(state.answers[-1, : self.n] - job.y, state.samples[-1]) ** 2
                work = Work(r"\text{MSE}", term(squares.sum()) / len(squares), squares.mean())
                return Telling(tr("Sample {n}", n=len(state.samples)), caption, [common.MSE], [work])
            case Phase.POINT:
                return self._at_a_point(step)
            case Phase.SPLIT:
                change: Words = tr("Over all the rows, the error falls into parts that add up.")
                if len(state.curve) > 1:
                    change = self._change(*state.curve[-2:])
                return self._split(state, tr("At {name} {n}", name=self.name, n=state.complexity), change)
            case Phase.BAG:
                assert state.bagged
                caption = tr(
                    "Each fit is now the mean of {bags}, from bootstraps of its sample.", bags=self.settings.bags
                )
                return self._split(state, tr("Bagging"), join(caption, self._change(state.curve[-1], state.bagged)))
            case Phase.CHOOSE:
                caption = tr(
                    "Of the single models, {name} {n} errs least. Simpler ones tend to lose by bias, and more complex "
                    "ones by variance.",
                    name=self.name,
                    n=state.complexity,
                )
                rows = [
                    Row([c, parts.variance, parts.error], chosen=c == state.complexity)
                    for c, parts in enumerate(state.curve, 1)
                ]
                table = Table(tr("By complexity"), [self.name, "V", "E"], rows, LOWEST)
                return replace(self._split(state, tr("The trade-off"), caption), table=table)
            case _:
                assert_never(state.phase)

    def _change(self, was: Parts, now: Parts) -> Words:
        text, biases = tr("Bias² and noise go from {a} to {b}, and the variance from {c} to {d}."), (was.rest, now.rest)
        if was.bias2 is not None and now.bias2 is not None:
            text, biases = tr("Bias² goes from {a} to {b}, and the variance from {c} to {d}."), (was.bias2, now.bias2)
        (a, b), (c, d) = apart(*biases), apart(was.variance, now.variance)
        net = tr("The error in all is lower.") if now.error < was.error else tr("The error in all is no lower.")
        return join(text.with_values(a=a, b=b, c=c, d=d), net)

    def _at_a_point(self, step: Step[State]) -> Telling:
        (i, answers), job = self._point(step), self.job
        point, mean, aim = job.tie(i, pick=True), answers.mean(), job.y[i] if self.truth is None else self.truth[i]
        caption = tr("At row {row}, the fits scatter round their mean: that is variance.", row=job.row_number(i))
        miss, gap = tr("The mean misses the truth f: that is bias."), BIAS_IS
        if self.truth is None:
            miss, gap = tr("The mean misses y, by bias and noise together."), r"R=(\bar y-y)^2"
        work = [
            Work(r"\bar y", term(answers.sum()) / len(answers), mean),
            Work("V", term(((answers - mean) ** 2).sum()) / len(answers), answers.var()),
            Work(gap.partition("=")[0], (mean - term(aim, tie=point)) ** 2, (mean - aim) ** 2, tie=point),
        ]
        return Telling(tr("At one point"), join(caption, miss), [VARIANCE_IS, gap], work)

    def _split(self, state: State, heading: Words, caption: Words) -> Telling:
        parts, bar = state.parts, state.complexity - (state.phase is not Phase.BAG)
        assert parts
        variance = term(parts.variance, tie=Tie("variance", bar))
        if parts.bias2 is None or parts.noise is None:
            work = Work("E", term(parts.rest, tie=Tie("rest", bar)) + variance, parts.error)
            return Telling(heading, caption, [r"E=(B^2+\sigma^2)+V"], [work])
        # With endless rows, bias and noise would be unrelated, and this would vanish.
        chance = parts.rest - parts.bias2 - parts.noise
        three = term(parts.bias2, tie=Tie("bias2", bar)) + variance + term(parts.noise, tie=Tie("noise", bar))
        lines = [Work("S", three, parts.error - chance), Work("E", term(parts.error - chance) + chance, parts.error)]
        caption = join(caption, tr("The sum S differs from the measured error E only by chance, c."))
        return Telling(heading, caption, [r"S=B^2+V+\sigma^2", r"E=S+c,\quad c\approx 0"], lines)


LESSON = BiasVariance
