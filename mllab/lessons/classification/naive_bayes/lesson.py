from collections.abc import Iterator
from typing import Any

import numpy as np

from mllab.arrays import Floats, Rng
from mllab.lessonkit.classifier import Bulk, Classifier, query_mark
from mllab.lessonkit.endings import Unsuitable
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessonkit.pacing import Keep, Pace
from mllab.lessonkit.parameters import Case
from mllab.lessonkit.rows import Rows
from mllab.lessonkit.supervised import class_shares, labelled
from mllab.lessonkit.telling import Telling
from mllab.lessonkit.typed import shown_as_case, typed_case
from mllab.lessons.classification.naive_bayes import questions
from mllab.lessons.classification.naive_bayes.about import Settings
from mllab.lessons.classification.naive_bayes.algorithm import Conventions, Counts, Gaussian, Phase, State, fit, steps
from mllab.lessons.classification.naive_bayes.story import PHASES, Story
from mllab.scene.charts import SHARE, bars
from mllab.scene.frame import NO_PLOT, PLANE, Axis, Key, Plot, Pointer, Probe, Question
from mllab.scene.geometry import Bounds
from mllab.scene.legends import class_keys
from mllab.scene.marks import Bars, Contours, Ellipses, Labels, Mark, Paths, Role, Rule
from mllab.text import join, tr


class NaiveBayes(Classifier[State]):
    settings: Settings
    phases = PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        levels = [0 if names is None else max(len(names), 1) for names in job.levels]
        s = self.settings
        m = s.m * (s.smoothing != "none")
        how = Conventions(m, s.smoothing == "laplace", s.smooth_prior, s.variance == "n-1", s.guess, s.p)
        self.model = fit(job.X, job.y, len(job.data.classes), levels, how)
        self.with_prior, self.x = s.decision == "map", self._case()
        self.story = Story(self, self.model, self.x, self.with_prior, how)

    def _case(self) -> Floats:
        """The one that was typed, or else the dragged point, or else a row of the table."""
        job = self.job
        try:
            if (typed := typed_case(job, self.settings.case)) is not None:
                return typed
        except Unsuitable as error:
            if not job.planar:
                raise
            job.notes.append(join(error.message, tr("The point marked ? is used instead.")))  # it was for other data
        if not job.tabular and (self.settings.query or (len(job.columns) > 1 and not any(job.levels))):
            return shown_as_case(job, self.query())
        part = job.test if len(job.test.X) else job.train
        job.chose("case", Case.written([job.data.columns[i].cell(part.rows[0]) or "?" for i in job.columns]))
        return part.X[0]

    def run(self, rng: Rng) -> Iterator[State]:
        return steps(self.model)

    def pace(self) -> Pace:
        return {Phase.FIT: Keep(first=8)}

    def shares(self, state: State, X: Floats) -> Floats:
        return self.model.posterior(X, self.with_prior)

    def bulk(self, state: State) -> Bulk:
        """For each class, a prior, and then for each attribute a chance for each value, or μ and σ."""
        K, levels = len(self.story.present), self.job.levels
        return Bulk(K * (1 + sum(len(v) if v else 2 for v in levels)), K * (1 + sum(1 if v else 2 for v in levels)))

    def measure(self, state: State) -> Measures:
        return self.accuracies(state) if state.phase is Phase.DONE else {}

    def result(self, state: State) -> dict[str, Any]:
        posterior = dict(zip(self.job.data.classes, self.model.posterior(self.x[None])[0].tolist(), strict=True))
        products = self.model.prior * np.exp(self.story.log_likelihood)
        joint = dict(zip(self.job.data.classes, products.tolist(), strict=True))
        return {**super().result(state), "posterior": posterior, "joint": joint}

    def tell(self, step: Step[State]) -> Telling:
        return self.story.tell(step)

    def ask(self, step: Step[State]) -> Question | None:
        plane = self._rows(step).plot() if self.job.tabular else self._plane(State(Phase.PRIOR))
        return questions.ask(self.story, step.state, self.with_prior, {PLANE: plane})

    def _rows(self, step: Step[State]) -> Rows:
        a, fitting = step.state.attribute, step.state.phase is Phase.FIT
        matching = self.job.X[:, a] == self.x[a] if fitting and self.job.levels[a] else None
        return Rows(self.job, step.view.port(PLANE), matching, [a], marked=fitting)

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state, shown, names = step.state, self.story.shown, self.job.data.classes
        title, belief = tr("Prior"), self.model.prior
        if state.phase in (Phase.LIKELIHOOD, Phase.POSTERIOR, Phase.DONE):
            with_prior = state.phase is not Phase.LIKELIHOOD
            title, belief = (
                tr("Posterior") if with_prior else tr("Likelihood, scaled"),
                self.model.posterior(self.x[None], with_prior)[0],
            )
        return {
            PLANE: self._rows(step).plot() if self.job.tabular else self._plane(state),
            "attribute": NO_PLOT if state.phase is Phase.PRIOR else self._attribute(state.attribute, shown),
            "belief": bars([names[c] for c in shown], belief[shown], shown, SHARE, title),
        }

    def _plane(self, state: State) -> Plot:
        job, legend = self.job, class_keys(self.job.data)
        marks = self.regions(state) if state.phase is Phase.DONE else []
        if marks:
            marks.append(
                Contours(
                    key="other",
                    at=lambda xy: self.model.posterior(job.lift(xy), not self.with_prior),
                    colour=Role.WARNING,
                    dashed=True,
                )
            )
            legend.append(Key("ML" if self.with_prior else "MAP", Role.WARNING, "dashes"))
        marks.append(labelled(job))
        if state.phase is not Phase.PRIOR:
            marks.append(self._bells(state))
        answer = (
            int(self.predict(state, self.x[None])[0]) if state.phase in (Phase.POSTERIOR, Phase.DONE) else Role.PAPER
        )
        place = job.place(self.x)
        return job.plane(marks + [query_mark(place, answer)] * bool(np.isfinite(place).all()), legend)

    def _bells(self, state: State) -> Mark:
        """Two deviations round each class's mean, in the attributes that have been fitted, as the plane shows them."""
        shown, plane = self.story.present, self.job.projection
        means, variances = np.tile(plane.centre, (len(shown), 1)), np.zeros((len(shown), len(plane.centre)))
        for a, bell in enumerate(self.model.attributes):
            if isinstance(bell, Gaussian):
                means[:, a] = bell.mean[shown]
                variances[:, a] = bell.variance[shown] * (state.phase is not Phase.FIT or a <= state.attribute)
        covariances = np.einsum("ai,ca,aj->cij", plane.axes, variances, plane.axes)
        if plane.pair:
            axes = np.sqrt(covariances)
        else:
            values, vectors = np.linalg.eigh(covariances)
            axes = vectors * np.sqrt(values.clip(0))[:, None] @ vectors.swapaxes(1, 2)
        return Ellipses(key="bells", centres=plane.place(means), axes=2 * axes, colour=shown, width=2.6)

    def _attribute(self, a: int, shown: Floats) -> Plot:
        fitted, title = self.model.attributes[a], tr("P({name} | class)", name=self.job.names[a])
        if isinstance(fitted, Counts):
            chances = fitted.chances[:10, shown]
            value, c = np.indices(chances.shape).reshape(2, -1)
            places, width = np.column_stack([np.arange(len(chances)), np.zeros(len(chances))]), 0.8 / len(shown)
            marks: list[Mark] = [
                Bars(
                    key="chances",
                    x=value - 0.4 + (c + 0.5) * width,
                    height=chances.ravel(),
                    colour=shown[c],
                    width=width,
                    motion="cut",
                ),
                Labels(key="names", xy=places, text=(self.job.levels[a] or ("",))[:10], anchor="below", motion="cut"),
            ]
            return Plot(marks, Bounds(-0.6, len(chances) - 0.4, -0.3, 1.05), None, SHARE, title=title)
        mean, spread = fitted.mean[shown], np.sqrt(fitted.variance[shown])
        xs = np.sort((mean + spread * np.linspace(-4, 4, 41)[:, None]).ravel())
        density = np.exp(fitted.log_likelihood(xs)[:, shown])
        marks = [Paths(key="bells", lines=[np.column_stack([xs, d]) for d in density.T], colour=shown, width=2.6)]
        if not np.isnan(self.x[a]):
            marks.append(Rule(key="case", at=self.x[a], vertical=True, text="?", motion="cut"))
        box = Bounds.around(np.column_stack([xs, xs]), 0.02)._replace(y0=0, y1=1.15 * float(density.max()) or 1)
        return Plot(marks, box, Axis(self.job.names[a]), Axis(), title=title)

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        if not self.job.tabular or pointer.panel != PLANE:
            return super().probe(step, pointer)
        row = self._rows(step).at(pointer)
        return None if row is None else Probe(class_shares(self.job, self.shares(step.state, self.job.X[[row]])[0]))


LESSON = NaiveBayes
