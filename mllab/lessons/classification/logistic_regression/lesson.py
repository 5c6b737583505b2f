from collections.abc import Iterator
from typing import Any

import numpy as np

from mllab.arrays import Floats, Rng
from mllab.lessonkit.classifier import Bulk, Classifier
from mllab.lessonkit.endings import Remedy, Unsuitable
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessonkit.pacing import Keep, Pace
from mllab.lessonkit.preparation import check_powers
from mllab.lessonkit.room import require_room
from mllab.lessonkit.supervised import labelled, penalties, signed
from mllab.lessonkit.telling import Telling
from mllab.lessonkit.typed import typed_weights
from mllab.lessons.classification.logistic_regression.about import Settings
from mllab.lessons.classification.logistic_regression.algorithm import (
    Features,
    Phase,
    State,
    descend,
    safe_rate,
    scores,
)
from mllab.lessons.classification.logistic_regression.story import MOST_BARS, PHASES, Story
from mllab.maths.activations import cross_entropy, softmax
from mllab.maths.scaling import denoised
from mllab.scene.charts import Curve, bars, chart
from mllab.scene.frame import PLANE, Plot
from mllab.scene.legends import class_keys
from mllab.scene.marks import Contours, Role
from mllab.text import join, superscript, tr

MOST_FEATURES = 2000


class LogisticRegression(Classifier[State]):
    settings: Settings
    phases = PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        s, self.classes = self.settings, np.unique(job.y)
        if not s.standardise:
            check_powers(job.X, s.degree)
            self.classes = np.array(pair[::-1]) if (pair := signed(job)) else self.classes
        if job.X.shape[1] * s.degree > MOST_FEATURES:
            message = tr("That degree makes too many features of these columns.")
            raise Unsuitable(message, Remedy(tr("Use degree 1"), {"degree": 1}))
        d = job.X.shape[1]
        require_room(job, lambda n, degree: n * (3 * d * degree + 5 * len(self.classes)), Settings.degree)
        self.features, self.one_hot = (
            Features(job.X, s.degree, s.standardise),
            np.eye(len(job.data.classes))[:, self.classes],
        )
        self.F, self.T, (self.l1, self.l2) = self.features.of(job.X), self.one_hot[job.y], penalties(job.values)
        self.safe = safe_rate(self.F, len(self.classes), self.l2) if s.standardise else 1.0
        self.names = [
            " ".join(n + superscript(p) for n, p in zip(job.names, e, strict=True) if p)
            for e in self.features.exponents
        ]
        again = tr("Powers are taken of those, and standardised in turn.") if s.degree > 1 else None
        standard = join(tr("The weights apply to standardised columns."), again)
        job.notes.append(standard if s.standardise else tr("The weights and η apply to the columns as they are."))
        units, names = 1 if len(self.classes) == 2 else len(self.classes), ["b", *self.names]
        self.start = typed_weights(s.start, names, units).T if s.start else np.zeros((len(names), units))
        self.story = Story(self)

    @property
    def rate(self) -> float:
        return self.settings.rate * self.safe

    def run(self, rng: Rng) -> Iterator[State]:
        return descend(
            self.F, self.T, self.start, lambda: self.rate, self.l1, self.l2, self.settings.momentum, self.settings.steps
        )

    def pace(self) -> Pace:
        return {Phase.STEP: Keep(first=10, growth=1.2, of=self.settings.steps)}

    def progress(self, state: State) -> float:
        return state.t / self.settings.steps

    def shares(self, state: State, X: Floats) -> Floats:
        return softmax(scores(self.features.of(X), state.W)) @ self.one_hot.T

    def bulk(self, state: State) -> Bulk:
        return Bulk(state.W.size, state.W.size)

    def measure(self, state: State) -> Measures:
        loss, weights = cross_entropy(scores(self.F, state.W), self.T)[0], state.W[1:]
        objective = loss + self.l1 * np.abs(weights).sum() + self.l2 / 2 * np.vdot(weights, weights)
        return {"steps": state.t, "train_loss": loss, "objective": objective, **self.accuracies(state)}

    def result(self, state: State) -> dict[str, Any]:
        weights = {"bias": state.W[0].tolist(), "weights": state.W[1:].tolist()}
        return {**super().result(state), "terms": self.names, **weights}

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state, job, W = step.state, self.job, step.state.W[1:]
        marks = self.regions(state) if state.W.any() else []
        if marks:
            sure = np.array([0.75, 0.95])
            marks.append(
                Contours(
                    key="sure",
                    at=lambda xy: self.shares(state, job.lift(xy)).max(axis=1),
                    levels=sure,
                    colour=Role.NONE,
                    width=0,
                )
            )
        term, score = np.indices(W.shape).reshape(2, -1)[:, :MOST_BARS]
        colours = self.classes[score] if W.shape[1] > 1 else self.classes[(W[term, 0] > 0).astype(int)]
        return {
            PLANE: job.plane([*marks, labelled(job)], class_keys(job.data)),
            "weights": bars([self.names[i] for i in term], denoised(W[term, score]), colours),
            "loss": chart([Curve("", step.curve("steps", "objective"))], tr("steps"), 10),
        }

    def tell(self, step: Step[State]) -> Telling:
        return self.story.tell(step)


LESSON = LogisticRegression
