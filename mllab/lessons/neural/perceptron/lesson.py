from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from typing import Any

import numpy as np

from mllab.arrays import Floats, Ints, Rng
from mllab.lessonkit.classifier import Bulk, Classifier
from mllab.lessonkit.endings import Ending, Remedy, Unsuitable
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessonkit.pacing import Keep, Pace
from mllab.lessonkit.supervised import accuracy_chart, labelled, signed
from mllab.lessonkit.telling import Telling
from mllab.lessonkit.typed import typed_weights
from mllab.lessons.neural.perceptron import diagram, questions, story
from mllab.lessons.neural.perceptron.about import Settings
from mllab.lessons.neural.perceptron.algorithm import Fencing, Phase, Rule, State, fence_off, learn, weighted_sums
from mllab.lessons.neural.perceptron.turns import turns
from mllab.maths.activations import softmax
from mllab.maths.scaling import standard_units
from mllab.scene.diagram import Diagram
from mllab.scene.frame import PLANE, Plot, Pointer, Probe, Question
from mllab.scene.geometry import Bounds
from mllab.scene.legends import class_keys
from mllab.scene.marks import Field, Labels, Mark, Points, Regions, Role, Segments
from mllab.text import tr


class Perceptron(Classifier[State | Fencing]):
    settings: Settings
    phases = story.PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.single, self.off = self.settings.network == "single", -(self.settings.activation == "sign")
        if not (self.single or job.planar):
            raise Unsuitable(tr("Fences need exactly two columns."), Remedy(tr("Use one unit"), {"network": "single"}))
        classes = np.unique(job.y)
        self.offset, self.scale = standard_units(job.X)
        # The class that needs no unit: of two, the first; with fences, the one that is spread widest.
        widest = max(classes, key=lambda c: np.ptp(job.X[job.y == c] / self.scale, axis=0).sum())
        self.rest = -1 if self.single and len(classes) > 2 else int(classes[0] if self.single else widest)
        typed, pair = self.single and bool(self.settings.start), signed(job)
        self.rest = pair[1] if typed and pair else self.rest
        self.labels = classes[classes != self.rest]
        self.start = self._typed_start() if typed else None
        usual = "mistake" if typed and pair and job.data.classes[pair[1]] != "0" else "off"
        strict = job.chose("border", usual if self.settings.border == "auto" else self.settings.border) == "mistake"
        self.rule = job.live(lambda: Rule(self.settings.rate, self.off, strict, typed))
        if self.single and strict:
            job.notes.append(tr("A point on the border counts as a mistake."))

    def _typed_start(self) -> Floats:
        """It is typed in the data's units, and the lesson may see normalised columns."""
        job = self.job
        W = typed_weights(self.settings.start, [*job.names, "b"], len(self.labels))
        return np.column_stack([W[:, :-1] * job.scale, W[:, -1] + W[:, :-1] @ job.offset])

    def run(self, rng: Rng) -> Iterator[State | Fencing]:
        s, X, y = self.settings, self.job.X, self.job.y
        if self.single:
            T = np.where(y[:, None] == self.labels, 1, self.off)
            W = np.round(rng.normal(0, 2, (T.shape[1], X.shape[1] + 1)), 1) if self.start is None else self.start
            orders = (rng.permutation(len(X)) if s.order == "shuffled" else np.arange(len(X)) for _ in count())
            return learn(X, T, W, self.rule, orders, s.epochs)
        return fence_off((X - self.offset) / self.scale, y, self.labels, s.regions if s.network == "any" else None)

    def pace(self) -> Pace:
        return {
            Phase.MISTAKE: Keep(first=12, counted=True),
            Phase.UPDATE: Keep(first=40, counted=True),
            Phase.EPOCH: Keep(of=self.settings.epochs, spread=30),
        }

    def progress(self, state: State | Fencing) -> float:
        if isinstance(state, Fencing):
            return (
                len(state.fences) / len(self.labels) / (self.settings.regions if self.settings.network == "any" else 1)
            )
        epoch, mistakes = (*state.round, 0, 0)[:2]
        return max(epoch - 1 + mistakes / len(self.job.X), 0) / self.settings.epochs

    def scores(self, state: State | Fencing, X: Floats) -> Floats:
        scores = np.full((len(X), len(self.job.data.classes)), -1e300)
        if self.rest >= 0:
            scores[:, self.rest] = 0
        if isinstance(state, State):
            scores[:, self.labels] = weighted_sums(state.W, X, self.rule.decimal)
        for fence in () if isinstance(state, State) else state.fences:
            scores[:, fence.label] = np.maximum(scores[:, fence.label], fence.depth((X - self.offset) / self.scale))
        return scores

    def shares(self, state: State | Fencing, X: Floats) -> Floats:
        return softmax(self.scores(state, X))

    def predict(self, state: State | Fencing, X: Floats) -> Ints:
        return self.scores(state, X).argmax(axis=1)

    def bulk(self, state: State | Fencing) -> Bulk:
        size = state.W.size if isinstance(state, State) else sum(fence.W.size for fence in state.fences)
        return Bulk(size, size)

    def measure(self, state: State | Fencing) -> Measures:
        if isinstance(state, State):
            return {"updates": state.updates, **self.accuracies(state)}
        return {"units": sum(len(fence.W) for fence in state.fences), **self.accuracies(state)}

    def ending(self, state: State | Fencing) -> Ending:
        if state.phase is not Phase.LIMIT:
            return super().ending(state)
        remedies = [Remedy(tr("Add hidden units"), {"network": "any"})] * self.job.planar
        remedies += [Remedy(tr("Normalise"), {"normalise": "zscore"})] * (self.job.preparation.normalise == "none")
        message = tr("It has not settled. Either no line parts the classes, or the gap is narrow for the data's scale.")
        return Ending("limit", message, tuple(remedies))

    def _in_data_units(self, W: Floats) -> Floats:
        w = W[:, :-1] / self.scale
        return np.column_stack([w, W[:, -1] - w @ self.offset])

    def tell(self, step: Step[Any]) -> Telling:
        if self.single:
            return story.learning(step, self.job, self.settings, self.off)
        X, fences = (self.job.X - self.offset) / self.scale, step.state.fences
        line = self._in_data_units(fences[-1].W)[-1] if fences else None
        return story.fencing(step, self.job, X, self.settings.network == "any", self.rest, line)

    def turns(self, step: Step[Any]) -> list[Question]:
        if not self.single or len(self.labels) > 1:
            return []
        T = np.where(self.job.y == self.labels[0], 1, self.off)
        return turns(self.job, self.rule, T, self.settings.order == "file", step.state, step.before)

    def ask(self, step: Step[Any]) -> Question | None:
        mistake = step.before if step.state.phase is Phase.UPDATE else step.state
        if mistake.phase is not Phase.MISTAKE:
            return None
        plots = {PLANE: self.draw(replace(step, state=mistake))[PLANE]}
        return questions.ask(self.job, self.off, self.settings.rate, step.state, plots)

    def _lines(self, key: str, W: Floats, **look: Any) -> Mark:
        """Where each unit's sum is 0."""
        plane = self.job.projection
        W = np.column_stack([W[:, :-1] @ plane.axes, weighted_sums(W, plane.origin)])
        crosses = W[:, :2].any(axis=1)  # a unit whose weights are 0 has no border
        W, look["colour"] = W[crosses], np.broadcast_to(look["colour"], len(W))[crosses]
        length, b = np.hypot(*W[:, :2].T)[:, None], self.job.bounds
        normal, centre = W[:, :2] / length, b.grid(1, 1)
        foot = centre - weighted_sums(W, centre).T / length * normal
        along = 2 * (b.width + b.height) * normal[:, ::-1] * (1, -1)
        return Segments(key=key, start=foot - along, end=foot + along, **look)

    def _vectors(self, state: State) -> list[Mark]:
        """w and, tip to tail, the w before and what was added. Where they would not fit, all shrink alike."""
        b, k = self.job.bounds, story.taught(state)
        origin = np.zeros((1, 2)) if b.x0 < 0 < b.x1 and b.y0 < 0 < b.y1 else b.grid(1, 1)
        w = state.W[[k], :-1] @ self.job.projection.axes
        old = state.old[[k], :-1] @ self.job.projection.axes if state.phase is Phase.UPDATE else w
        shrink = min(1, 0.45 * max(b.width, b.height) / max(np.hypot(*w[0]), np.hypot(*old[0]), 1e-300))
        tip, old_tip = origin + shrink * w, origin + shrink * old
        marks: list[Mark] = [
            Segments(key="w", start=origin, end=tip, width=4.5, arrow=True),
            Labels(key="name", xy=tip, text=["w"], anchor="above", size=18, bold=True),
        ]
        if state.phase is Phase.UPDATE:
            marks[:0] = [
                Segments(key="old", start=origin, end=old_tip, colour=Role.MUTED, width=2, dashed=True, arrow=True),
                Segments(key="added", start=old_tip, end=tip, colour=Role.WARNING, width=3, arrow=True, motion="grow"),
            ]
        return marks

    def draw(self, step: Step[State | Fencing]) -> dict[str, Plot]:
        state, job = step.state, self.job
        marks: list[Mark] = (
            [Field(key="classes", at=lambda xy: self.scores(state, job.lift(xy)))] if job.sliceable else []
        )
        x = job.X[state.row] if isinstance(state, State) and state.phase in (Phase.MISTAKE, Phase.UPDATE) else None
        if isinstance(state, Fencing):
            if state.phase in (Phase.SIDE, Phase.REGION):
                W, label = self._in_data_units(state.fences[-1].W), state.fences[-1].label
                marks.append(self._lines("sides", W, colour=label, dashed=True, motion="cut"))
                marks += [self._lines("side", W[-1:], colour=label, width=4, motion="grow")] * (
                    state.phase is Phase.SIDE
                )
            marks.append(labelled(job))
        else:
            colour = self.labels if len(self.labels) > 1 else Role.INK
            marks += [self._lines("borders", state.W, colour=colour, width=2.4)] if job.sliceable else []
            marks += [labelled(job), *(self._vectors(state) if job.faithful else ())]
        if x is not None:
            marks.append(Points(key="mistake", xy=job.place(x[None]), shape="ring", size=30, colour=Role.WARNING))
        measure, name = ("updates", tr("updates")) if self.single else ("units", tr("hidden units"))
        return {
            PLANE: job.plane(marks, class_keys(job.data)),
            "network": self._network(state, x).plot(),
            "accuracy": accuracy_chart(step, measure, name, 8),
        }

    def _network(self, state: State | Fencing, x: Floats | None) -> Diagram:
        if isinstance(state, Fencing):
            standard = None if x is None else (x - self.offset) / self.scale
            return diagram.fenced(state.fences, self.settings.network == "any", standard)
        k = story.taught(state)
        return diagram.unit(state.W[k], self.job.names, int(self.labels[k]), x, self.rule)

    def probe(self, step: Step[State | Fencing], pointer: Pointer) -> Probe | None:
        if (x := self.point_at(pointer)) is None:
            return None
        answer = tr("Predicted: {name}", name=self.job.data.classes[self.predict(step.state, x)[0]])
        blank = Regions(key="blank", polygons=[Bounds(-999, 999, -999, 999).corners()], colour=Role.PAPER, fill=10)
        return Probe([answer], {"network": [blank, *self._network(step.state, x[0]).plot().marks]})

    def result(self, state: State | Fencing) -> dict[str, Any]:
        found, job = super().result(state), self.job
        if isinstance(state, State):
            found["weights"] = state.W.tolist()
            if len(state.W) == 1:
                w = state.W[0, :-1] / job.scale
                found["coefficients"] = dict(zip(job.names, w.tolist(), strict=True))
                found |= {"bias": float(state.W[0, -1] - w @ job.offset), "positive": job.data.classes[self.labels[0]]}
        return found


LESSON = Perceptron
