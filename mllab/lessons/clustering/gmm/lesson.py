from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from mllab.arrays import Ints, Rng
from mllab.lessonkit.endings import Ending, Remedy, Unsuitable
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessonkit.pacing import Keep, Pace
from mllab.lessonkit.room import require_room
from mllab.lessonkit.telling import Telling
from mllab.lessons.clustering.base import Clustering
from mllab.lessons.clustering.centres import dragged_centres, placed_centres
from mllab.lessons.clustering.common import require_distinct
from mllab.lessons.clustering.gmm.about import Settings
from mllab.lessons.clustering.gmm.algorithm import Mixture, Phase, State, em, expect, first_guess
from mllab.lessons.clustering.gmm.story import PHASES, Story
from mllab.lessons.clustering.kmeans.algorithm import choose_centres
from mllab.maths.distances import Metric
from mllab.scene.charts import Curve, chart
from mllab.scene.frame import NO_PLOT, PLANE, Key, Plot, Pointer, Probe
from mllab.scene.marks import Ellipses, Field, Mark, Paths, Points, Role
from mllab.text import percent, tr

MOST_HARD, SURE = 2000, 0.8  # points in the second picture; the share below which one is ringed


class GaussianMixture(Clustering[State]):
    settings: Settings
    phases = PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.k = self.settings.k
        d = job.X.shape[1]
        require_room(job, lambda n, k: k * (8 * d * d + 4 * n), Settings.k)  # covariances, and responsibilities
        require_distinct(job.X, self.k)
        for parameter in (Settings.start_weights, Settings.start_variances):
            if (count := len(job.value(parameter))) not in (0, 1, self.k):
                message = tr(
                    "{name}: there are {count}, for {k} components.", name=parameter.label, count=count, k=self.k
                )
                fitting = [Remedy(tr("Set k to {k}", k=count), {"k": count})] if count <= Settings.k.high else []
                raise Unsuitable(message, Remedy(tr("Choose them automatically"), {parameter.name: ()}), *fitting)
        self.story = Story(job, self.settings)

    def run(self, rng: Rng) -> Iterator[State]:
        X, s = self.job.X, self.settings
        means = choose_centres(X, s.k, placed_centres(self.job, s.k), s.start != "random", Metric(), rng, share=0.005)
        self.first = first_guess(X, means, s.covariance, s.start_weights, s.start_variances)
        for state in em(X, self.first, s.covariance, s.floor, s.tolerance, s.max_rounds):
            if self.story.readings.lasting and state.phase in (Phase.EXPECT, Phase.CONVERGED, Phase.LIMIT):
                self.story.readings.of(state.mixture)  # now, so that no frame has to wait for it
            yield state

    def pace(self) -> Pace:
        return {Phase.EXPECT: Keep(first=6), Phase.MAXIMISE: Keep(first=20, growth=1.12, of=self.settings.max_rounds)}

    def progress(self, state: State) -> float:
        return max(state.round, default=0) / (self.settings.max_rounds + 1)

    def labels(self, state: State) -> Ints | None:
        return state.labels

    def measure(self, state: State) -> Measures:
        found = {} if state.labels is None else {"rounds": state.round[0], "log_likelihood": state.likelihood}
        return {**found, **super().measure(state)}

    def ending(self, state: State) -> Ending:
        if state.phase is not Phase.DIVERGED:
            return super().ending(state)
        message = tr("A component has collapsed, and its covariance is singular.")
        return Ending("diverged", message, (Remedy(tr("Set a variance floor"), {"floor": 1e-3}),))

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state, job, mixture = step.state, self.job, step.state.mixture
        cloud = job.cloud(self.colours(state))
        if state.labels is not None and self.story.affordable:
            blend = np.zeros((len(job.data), self.k), np.uint8)
            blend[job.train.rows] = np.rint(255 * self.story.readings.of(state.earlier or mixture).shares.T)
            cloud = replace(cloud, blend=blend)
        shapes, legend = self._bells(mixture) if job.line else self._ellipses(mixture)
        marks = [cloud, *shapes, dragged_centres(job, mixture.means)]
        curve = Curve("", step.curve("rounds", "log_likelihood"))
        plots = {PLANE: job.plane(marks, legend), "likelihood": chart([curve], tr("round"), 8, from_zero=False)}
        if self.settings.hard:
            plots |= {PLANE: replace(plots[PLANE], title=tr("Soft clustering: shared")), "hard": self._hard(state)}
        return {"hard": NO_PLOT} | plots

    def _hard(self, state: State) -> Plot:
        job, mixture, colours = self.job, state.earlier or state.mixture, self.colours(state)
        rows = np.arange(0, len(job.X), 1 + len(job.X) // MOST_HARD)
        marks: list[Mark] = [Points(key="given", xy=job.xy[rows], colour=colours[rows], shape="class", motion="cut")]
        if state.labels is None or state.phase is Phase.DIVERGED:
            return job.plane(marks)
        doubtful = rows[expect(job.X[rows], mixture)[0].max(axis=0) < SURE]
        border = Field(key="border", at=lambda xy: expect(job.lift(xy), mixture)[0].T)
        marks = [*[border] * job.sliceable, *marks, self.rings("doubtful", doubtful, Role.WARNING, 18)]
        return job.plane(marks, [Key(f"γ < {SURE}", Role.WARNING, "ring")])

    def _ellipses(self, mixture: Mixture) -> tuple[list[Mark], list[Key]]:
        """Of each Gaussian's shadow on the plane."""
        flat, centres = self.job.projection.axes, self.job.place(mixture.means)
        variances, directions = np.linalg.eigh(flat.T @ mixture.covariances @ flat)
        # The symmetric root has no preferred order of axes, so an ellipse never flips as it glides.
        root = directions * np.sqrt(np.maximum(variances, 0))[:, None] @ directions.swapaxes(1, 2)
        inner = Ellipses(key="inner", centres=centres, axes=root, colour=np.arange(self.k), width=3)
        outer = replace(inner, key="outer", axes=2 * root, width=1.6, fill=0.7, dashed=True)
        return [outer, inner], [Key("1σ", Role.INK, "line"), Key("2σ", Role.INK, "dashes")]

    def _bells(self, mixture: Mixture) -> tuple[list[Mark], list[Key]]:
        """Each weight × density above the number line, all to one scale."""
        z, deviations = np.linspace(-3.5, 3.5, 71), np.sqrt(mixture.covariances[:, 0, 0])
        peaks = mixture.weights / np.maximum(deviations, 1e-9 * self.job.bounds.width)
        tops = 0.95 * self.job.bounds.y1 * peaks / peaks.max()
        lines = [
            np.column_stack([mean + deviation * z, top * np.exp(-(z**2) / 2)])
            for mean, deviation, top in zip(mixture.means[:, 0], deviations, tops, strict=True)
        ]
        return [Paths(key="inner", lines=lines, colour=np.arange(self.k), width=3)], [Key("π · N", Role.INK, "line")]

    def tell(self, step: Step[State]) -> Telling:
        return self.story.tell(step)

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        if pointer.panel != PLANE or not self.job.faithful or step.state.phase is Phase.DIVERGED:
            return None
        shares = expect(self.job.lift(pointer.xy), step.state.mixture)[0][:, 0]
        likeliest = np.argsort(-shares, kind="stable")[:4].tolist()
        return Probe([tr("Component {j}: {share}", j=j + 1, share=percent(shares[j])) for j in likeliest])

    def result(self, state: State) -> dict[str, Any]:
        fitted = {name: values.tolist() for name, values in vars(state.mixture).items()}
        return {**super().result(state), **fitted, "start": self.first.means.tolist()}


LESSON = GaussianMixture
