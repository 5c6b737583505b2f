from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from mllab.arrays import Floats, Ints, Rng
from mllab.lessonkit.endings import Ending, Remedy
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Lesson, Measures, Step
from mllab.lessonkit.metric_use import chosen_metric
from mllab.lessonkit.pacing import Keep, Pace
from mllab.lessonkit.telling import Telling
from mllab.lessons.clustering.common import agreement, cluster_count
from mllab.lessons.clustering.som import questions
from mllab.lessons.clustering.som.about import Settings
from mllab.lessons.clustering.som.algorithm import Decay, Phase, State, errors, lattice, mexican_hat, train, u_matrix
from mllab.lessons.clustering.som.story import PHASES, Story
from mllab.maths.scores import sse
from mllab.scene.charts import LOG, Curve, chart
from mllab.scene.frame import NO_PLOT, PLANE, Axis, Key, Plot, Pointer, Probe, Question
from mllab.scene.geometry import Bounds
from mllab.scene.legends import class_keys
from mllab.scene.marks import Mark, Paths, Points, Raster, Regions, Role, Segments
from mllab.text import tr


class SelfOrganisingMap(Lesson[State]):
    settings: Settings
    phases = PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        s = self.settings
        self.shape = (s.rows, s.columns) if s.shape == "grid" else (1, s.units)
        self.apart = lattice(self.shape[0], self.shape[1], ring=s.shape == "ring")
        self.edges = np.argwhere(np.triu(self.apart == 1))
        self.cells = np.column_stack(np.divmod(np.arange(len(self.apart)), self.shape[1])[::-1]) + 0.5
        self.metric, side = chosen_metric(job), max(self.shape)
        self.rate = job.live(lambda: Decay(s.rate, 0.02 * s.rate))
        self.radius = job.live(lambda: Decay(s.radius * side, min(s.radius * side, 0.5)))
        self.story = Story(job, self.metric, self.apart, self.rate, self.radius, s.iterations, s.inhibition)

    def run(self, rng: Rng) -> Iterator[State]:
        s = self.settings
        return train(self.job.X, self.apart, self.rate, self.radius, s.iterations, self.metric, rng, s.inhibition)

    def ending(self, state: State) -> Ending:
        if state.phase is not Phase.DIVERGED:
            return super().ending(state)
        weaker = Remedy(tr("Halve the inhibition"), {"inhibition": self.settings.inhibition / 2})
        return Ending("diverged", tr("The push has outweighed the pull, and the map has burst."), (weaker,))

    def pace(self) -> Pace:
        return {Phase.COMPETE: Keep(first=4), Phase.ADAPT: Keep(first=4, of=self.settings.iterations, spread=50)}

    def notable(self, state: State) -> bool:
        return state.phase is Phase.ADAPT and state.t in (8, 12, 18)  # the crumpled net first opens

    def progress(self, state: State) -> float:
        return state.t / self.settings.iterations

    def _errors(self, state: State) -> tuple[Ints, float, float]:
        return errors(self.job.X, state.weights, self.apart, self.metric)

    def measure(self, state: State) -> Measures:
        winners, quantisation, topographic = self._errors(state)
        found = {"iterations": state.t, "quantisation_error": quantisation, "topographic_error": topographic}
        if state.phase is not Phase.DONE:
            return found
        return {**found, "sse": sse(self.job.X, winners), **agreement(self.job, winners), **cluster_count(winners)}

    def tell(self, step: Step[State]) -> Telling:
        return self.story.tell(step)

    def ask(self, step: Step[State]) -> Question | None:
        if not 0 < step.state.t <= 4:
            return None
        net = self.draw(replace(step, state=replace(step.before, phase=Phase.START)))[PLANE]
        return questions.ask(self.job, self.metric, step.state, step.before, net)

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state, job = step.state, self.job
        xy, learning = job.place(state.weights), bool(state.round)
        h = mexican_hat(self.apart[state.winner], state.radius, self.settings.inhibition) if learning else 0 * xy[:, 0]
        colours = np.select([h > 0.1, h < -0.005], [Role.WARNING, Role.ACCENT], Role.INK)
        size = 8 if len(xy) <= 200 else 5
        marks: list[Mark] = [
            replace(job.cloud(job.y, job.test.y), opacity=0.55),
            Segments(key="net", start=xy[self.edges[:, 0]], end=xy[self.edges[:, 1]], width=1.6),
            Points(key="units", xy=xy, size=size + 9 * np.abs(h), colour=colours),
        ]
        legend = [Key(tr("unit"), Role.INK, "circle")]
        if learning:
            x = job.xy[[state.sample]]
            marks.append(
                Segments(key="pull", start=xy[[state.winner]], end=x, colour=Role.WARNING, width=2.5, arrow=True)
            )
            marks.append(Points(key="sample", xy=x, shape="star", size=26, colour=Role.ACCENT, outlined=True))
            legend += [Key(tr("neighbourhood"), Role.WARNING, "circle"), Key(tr("the point"), Role.ACCENT, "star")]
            legend += [Key(tr("pushed away"), Role.ACCENT, "circle")] * bool(self.settings.inhibition)
        else:
            legend += class_keys(job.data)
        curves = [
            Curve(tr("quantisation"), step.curve("iterations", "quantisation_error")),
            Curve(tr("topographic"), step.curve("iterations", "topographic_error"), Role.WARNING, dashed=True),
        ]
        progress = chart(curves, tr("iteration"), self.settings.iterations, y=LOG)
        hat = self._hat(state) if learning and self.settings.inhibition else NO_PLOT
        return {PLANE: job.plane(marks, legend), "map": self._map(state, h), "errors": progress, "hat": hat}

    def _hat(self, state: State) -> Plot:
        r = np.linspace(-4.5, 4.5, 181) * state.radius
        h = mexican_hat(r, state.radius, self.settings.inhibition)
        sides = [np.column_stack([r, np.clip(h, *limits)]) for limits in ((0, 1), (-1, 0))]
        marks: list[Mark] = [
            Regions(key="sides", polygons=sides, colour=np.array([Role.WARNING, Role.ACCENT]), fill=2.5, motion="cut"),
            Paths(key="hat", lines=[np.column_stack([r, h])], width=2.6),
        ]
        return Plot(marks, Bounds(r[0], r[-1], min(h.min(), 0) - 0.1, 1.1), Axis(tr("distance r on the map")), Axis())

    def _map(self, state: State, h: Floats) -> Plot:
        u = u_matrix(state.weights, self.apart, self.metric).reshape(self.shape)
        bounds = Bounds(0, self.shape[1], 0, self.shape[0])
        marks: list[Mark] = [Raster(key="u", values=1 - u / (u.max() or 1), bounds=bounds, smooth=False, framed=True)]
        if h.any():
            near = h > 0.1
            marks.append(
                Points(key="near", xy=self.cells[near], size=3 + 9 * h[near], colour=Role.WARNING, motion="cut")
            )
        elif state.phase is Phase.DONE and (self.job.y >= 0).any() and len(self.job.data.classes) <= 100:
            marks.append(self._commonest_classes(state))
        return Plot(marks, bounds.scaled(1.06, 1.1))

    def _commonest_classes(self, state: State) -> Mark:
        y, counts = self.job.y, np.zeros((len(self.cells), len(self.job.data.classes)), int)
        np.add.at(counts, (self._errors(state)[0][y >= 0], y[y >= 0]), 1)
        hit = counts.any(axis=1)
        return Points(key="classes", xy=self.cells[hit], colour=counts.argmax(axis=1)[hit], shape="class", size=8)

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        weights = step.state.weights
        if pointer.panel == PLANE and self.job.faithful:
            distances = self.metric.between(self.job.lift(pointer.xy), weights)[0]
            unit = int(distances.argmin())
            text = tr("A point here is won by unit {unit}, at distance {d}.", unit=unit + 1, d=distances[unit])
        elif pointer.panel == "map" and (cell := pointer.nearest(self.cells, 100)) is not None:
            unit, gap = cell, u_matrix(weights, self.apart, self.metric)[cell]
            text = tr("Unit {unit} is {d} from its neighbours on average.", unit=unit + 1, d=gap)
        else:
            return None
        places = {PLANE: self.job.place(weights[[unit]]), "map": self.cells[[unit]]}
        rings = {
            key: [Points(key="ring", xy=xy, shape="ring", size=24, colour=Role.ACCENT)] for key, xy in places.items()
        }
        return Probe([text], rings)

    def result(self, state: State) -> dict[str, Any]:
        return {"labels": self.job.per_row(self._errors(state)[0].tolist()), "weights": state.weights.tolist()}


LESSON = SelfOrganisingMap
