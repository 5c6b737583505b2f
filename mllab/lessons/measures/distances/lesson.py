from collections.abc import Iterator
from typing import Any

import numpy as np

from mllab.arrays import Rng
from mllab.lessonkit.endings import Ending, Remedy, Unsuitable
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Lesson, Measures, Step
from mllab.lessonkit.metric_use import USE_EUCLIDEAN
from mllab.lessonkit.telling import Telling
from mllab.lessons.measures.distances import questions
from mllab.lessons.measures.distances.about import NAMES, Settings
from mllab.lessons.measures.distances.algorithm import (
    A,
    B,
    C,
    Phase,
    State,
    breaks_identity,
    covariance,
    distances,
    explore,
    is_symmetric,
    shortcut,
)
from mllab.lessons.measures.distances.picture import Picture
from mllab.lessons.measures.distances.story import DETOURS, LETTERS, PHASES, SINGULAR, Story, exponent, title
from mllab.lessons.measures.meters import meters
from mllab.lessons.measures.wording import shown
from mllab.maths.distances import Metric, inverse_covariance
from mllab.scene.frame import PLANE, Axis, Plot, Pointer, Probe, Question
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Drag, Labels, Mark, Paths, Points, Role, Segments
from mllab.text import number, tr

# Where A, B and C stand until they are dragged: in deviations from the mean.
PLACES = np.array([[-0.2, -0.3], [-1.4, 1.6], [-1.3, 0.1]])
EXPONENTS = np.geomspace(0.5, 10, 40)


class Distances(Lesson[State]):
    settings: Settings
    phases = PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        X = job.X
        self.covariance = covariance(X)
        self.precision = inverse_covariance(X)
        spread = np.sqrt(self.covariance.max()) or np.abs(X).max() or 1.0
        notch = 10.0 ** np.floor(np.log10(spread / 3))  # round coordinates are easier to follow by hand
        self.points = np.round((X.mean(axis=0) + PLACES * spread) / notch) * notch
        placed = np.reshape(self.settings.points, (-1, 2))[:3]
        self.points[: len(placed)] = placed
        sizes = np.abs(np.vstack([self.points[1:] - self.points[:-1], [spread, spread]]))
        if np.abs(np.log10(sizes[sizes > 0])).max() > 28:
            remedy = Remedy(tr("Normalise the data"), {"normalise": "zscore", "points": ()})
            raise Unsuitable(tr("These values are too extreme to raise to the power r."), remedy)
        self.chosen = self._metric(self.settings.metric)
        self.story = Story(job, self.points, self.covariance)
        self.picture = Picture(job, self.points, self.covariance, Drag("points", notch=float(notch)))

    def _metric(self, name: str) -> Metric:
        return Metric(name, self.settings.r, self.precision)

    def _between(self, metric: Metric) -> float:
        return float(distances(self.points, metric)[A, B])

    def run(self, rng: Rng) -> Iterator[State]:
        return explore(self.points, self.chosen, self.precision, self.settings.tour)

    def ending(self, state: State) -> Ending:
        if np.isnan(self._between(self.chosen)):
            return Ending("done", SINGULAR, (USE_EUCLIDEAN,))
        return Ending("done")

    def measure(self, state: State) -> Measures:
        if state.phase in (Phase.DIFFERENCES, Phase.COVARIANCE) or np.isnan(state.d).any():
            return {}
        return {"distance": float(state.d[A, B]), "detour": state.detour(A, C, B)}

    def tell(self, step: Step[State]) -> Telling:
        return self.story.tell(step)

    def _known(self, state: State, metric: Metric) -> bool:
        """Whether its step has come. Without the tour, the others stand beside the chosen one for comparison."""
        kinds = {exponent(other) or other.name for other in state.measured}
        return (exponent(metric) or metric.name) in kinds if self.settings.tour else bool(kinds)

    def ask(self, step: Step[State]) -> Question | None:
        return questions.ask(self.job, self.points, step.state)

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state = step.state
        return {PLANE: self.picture.plot(state), "values": self._values(state), "sweep": self._sweep(state)}

    def _values(self, state: State) -> Plot:
        d = state.d
        if state.phase in DETOURS:
            i, via, j = shortcut(d) or (A, C, B)
            ways = [tr("direct"), tr("by way of {stop}", stop=LETTERS[via])]
            colours = [Role.INK, Role.WARNING if shortcut(d) else C]
            heading = tr("From {p} to {q}", p=LETTERS[i], q=LETTERS[j])
            return meters(ways, [d[i, j], state.detour(i, via, j)], colours, title=heading)
        usual = ["manhattan", "euclidean", "chebyshev", "mahalanobis", "cosine"]
        metrics = [state.metric if name == state.metric.name else self._metric(name) for name in usual]
        if state.metric.name not in usual:
            metrics.append(state.metric)
        elif self.chosen.name not in usual:
            metrics.append(self.chosen)
        colours = [Role.ACCENT if metric is state.metric else Role.NONE for metric in metrics]
        names = [NAMES[metric.name] if metric.name != "minkowski" else f"r = {number(metric.r)}" for metric in metrics]
        return meters(names, [self._between(m) if self._known(state, m) else None for m in metrics], colours)

    def _sweep(self, state: State) -> Plot:
        r = exponent(state.metric)
        exponents = np.union1d(EXPONENTS, [min(r or 1, 1)])
        curve = np.array([[e, self._between(Metric("minkowski", e))] for e in exponents])
        limit = self._between(Metric("chebyshev"))
        tried = [(min(e, 10.8), self._between(m)) for m in state.measured if (e := exponent(m))]
        marks: list[Mark] = [Points(key="tried", xy=np.reshape(tried, (-1, 2)), size=9, motion="cut")]
        if self._known(state, Metric("chebyshev")):  # the whole curve would give away the exponents still to come
            marks += [
                Paths(key="limit", lines=[np.array([[0, limit], [11, limit]])], colour=Role.MUTED, dashed=True),
                Paths(key="curve", lines=[curve], width=2.4),
            ]
        if r is not None and state.measured:
            at = np.array([[min(r, 10.8), state.d[A, B]]])
            marks += [
                Points(key="now", xy=at, colour=Role.ACCENT, size=15),
                Labels(
                    key="r",
                    xy=np.minimum(at + np.array([0.7, 0]), (10.8, np.inf)),
                    text=[f"r = {number(r)}"],
                    colour=Role.ACCENT,
                    size=15,
                    bold=True,
                    anchor="above",
                ),
            ]
        return Plot(marks, Bounds(-0.2, 11.2, 0, 1.25 * curve[0, 1] or 1), Axis("r"), Axis())

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        if pointer.panel != PLANE or not step.state.measured:
            return None
        metric = step.state.metric
        d = distances(np.vstack([self.points, pointer.xy]), metric)[-1]
        lines = [tr("Distance to {point}: {d}", point=LETTERS[i], d=shown(d[i])) for i in (A, B)]
        ties = Segments(
            key="ties", start=pointer.xy.repeat(2, 0), end=self.points[:2], colour=np.array([A, B]), width=2
        )
        return Probe([title(metric), *lines], {PLANE: [ties]})

    def result(self, state: State) -> dict[str, Any]:
        d = distances(self.points, self.chosen)
        axioms = {
            "identity": not breaks_identity(self.points, d),
            "symmetry": is_symmetric(d),
            "triangle": shortcut(d) is None,
        }
        return {
            "points": self.points.tolist(),
            "distances": {name: self._between(self._metric(name)) for name in NAMES},
            "axioms": dict.fromkeys(axioms) if np.isnan(d).any() else axioms,
        }


LESSON = Distances
