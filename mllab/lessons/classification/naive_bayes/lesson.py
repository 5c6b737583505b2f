from collections.abc import Iterator
from typing import Any

import numpy as np

from mllab.arrays import Floats, Rng
from mllab.data.reading.cells import amount, is_blank
from mllab.lessonkit.classifier import Classifier, query_mark
from mllab.lessonkit.endings import Remedy, Unsuitable
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessonkit.pacing import Keep, Pace
from mllab.lessonkit.parameters import Case
from mllab.lessonkit.rows import Rows
from mllab.lessonkit.supervised import class_shares, labelled
from mllab.lessonkit.telling import Telling
from mllab.lessons.classification.naive_bayes import questions
from mllab.lessons.classification.naive_bayes.about import Settings
from mllab.lessons.classification.naive_bayes.algorithm import Counts, Gaussian, Phase, State, fit, steps
from mllab.lessons.classification.naive_bayes.story import PHASES, Story
from mllab.scene.charts import SHARE, bars
from mllab.scene.frame import PLANE, Axis, Key, Plot, Pointer, Probe, Question
from mllab.scene.geometry import Bounds
from mllab.scene.legends import class_keys
from mllab.scene.marks import Bars, Contours, Ellipses, Labels, Mark, Paths, Role, Rule
from mllab.text import listed, tr

CLEAR_CASE = Remedy(tr("Clear the case"), {"case": ""})


class NaiveBayes(Classifier[State]):
    settings: Settings
    phases = PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        levels = [0 if names is None else max(len(names), 1) for names in job.levels]
        self.model = fit(job.X, job.y, len(job.data.classes), levels, self.settings.m)
        self.with_prior = self.settings.decision == "map"
        self.x = self._case() if job.tabular else self.query()
        self.story = Story(self, self.model, self.x, self.with_prior)

    def _case(self) -> Floats:
        job, typed = self.job, self.settings.case
        columns = list(zip(job.names, job.levels, strict=True))
        job.offer("case", columns)
        if not typed.strip():
            part = job.test if len(job.test.X) else job.train
            job.chose("case", Case.written([job.data.columns[i].cell(part.rows[0]) or "?" for i in job.columns]))
            return part.X[0]
        cells = Case.cells(typed, columns)
        if len(cells) != len(job.names):
            raise Unsuitable(
                tr("The case needs one value for each of: {names}.", names=listed(job.names[:20])), CLEAR_CASE
            )
        return (np.array([self._value(a, cell) for a, cell in enumerate(cells)]) - job.offset) / job.scale

    def _value(self, attribute: int, cell: str) -> float:
        levels, name = self.job.levels[attribute] or (), self.job.data.columns[self.job.columns[attribute]].name
        matches = [i for i, level in enumerate(levels) if level == cell] or [
            i for i, level in enumerate(levels) if level.casefold() == cell.casefold()
        ]
        if matches or is_blank(cell):
            return matches[0] if matches else np.nan
        if levels:
            self.job.notes.append(
                tr("“{value}” never occurs in {column}, so that attribute is skipped.", value=cell, column=name)
            )
            return np.nan
        if (found := amount(cell)) is None or abs(found.value(".")) > 1e100:
            raise Unsuitable(tr("“{value}” is not a number, as {column} needs.", value=cell, column=name), CLEAR_CASE)
        return found.value(".")

    def run(self, rng: Rng) -> Iterator[State]:
        return steps(self.model)

    def pace(self) -> Pace:
        return {Phase.FIT: Keep(first=8)}

    def shares(self, state: State, X: Floats) -> Floats:
        return self.model.posterior(X, self.with_prior)

    def measure(self, state: State) -> Measures:
        return self.accuracies(state) if state.phase is Phase.DONE else {}

    def result(self, state: State) -> dict[str, Any]:
        posterior = dict(zip(self.job.data.classes, self.model.posterior(self.x[None])[0].tolist(), strict=True))
        return {**super().result(state), "posterior": posterior}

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
            "attribute": Plot([], Bounds(0, 1, 0, 1))
            if state.phase is Phase.PRIOR
            else self._attribute(state.attribute, shown),
            "belief": bars([names[c] for c in shown], belief[shown], shown, SHARE, title),
        }

    def _plane(self, state: State) -> Plot:
        job, legend, shown = self.job, class_keys(self.job.data), self.story.present
        marks = self.regions(state) if state.phase is Phase.DONE else []
        if marks:
            marks.append(
                Contours(
                    key="other",
                    at=lambda xy: self.model.posterior(xy, not self.with_prior),
                    colour=Role.WARNING,
                    dashed=True,
                )
            )
            legend.append(Key("ML" if self.with_prior else "MAP", Role.WARNING, "dashes"))
        marks.append(labelled(job))
        bells = [bell for bell in self.model.attributes[:2] if isinstance(bell, Gaussian)]
        if state.phase is not Phase.PRIOR:
            spreads = np.sqrt([bell.variance[shown] for bell in bells]).T * (1, state != State(Phase.FIT))
            centres = np.array([bell.mean[shown] for bell in bells]).T
            marks.append(
                Ellipses(
                    key="bells", centres=centres, axes=2 * spreads[:, None, :] * np.eye(2), colour=shown, width=2.6
                )
            )
        answer = (
            int(self.predict(state, self.x[None])[0]) if state.phase in (Phase.POSTERIOR, Phase.DONE) else Role.PAPER
        )
        return job.plane([*marks, query_mark(self.x, answer)], legend)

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
