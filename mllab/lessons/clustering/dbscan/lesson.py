from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from mllab.arrays import Ints, Rng
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Step, collected
from mllab.lessonkit.metric_use import chosen_metric
from mllab.lessonkit.pacing import Keep, Pace
from mllab.lessonkit.telling import Telling
from mllab.lessons.clustering.base import Clustering, membership, noise_keys
from mllab.lessons.clustering.dbscan import questions
from mllab.lessons.clustering.dbscan.about import Settings
from mllab.lessons.clustering.dbscan.algorithm import Phase, State, dbscan
from mllab.lessons.clustering.dbscan.story import PHASES, Story
from mllab.lessons.clustering.dbscan.turns import turns
from mllab.lessons.clustering.density import balls
from mllab.lessons.clustering.matrix import given_matrix
from mllab.maths.labels import NOISE, UNSEEN
from mllab.maths.neighbours import Neighbours, knee_radius
from mllab.scene.frame import PLANE, Axis, Key, Plot, Pointer, Probe, Question
from mllab.scene.marks import Role
from mllab.scene.profiles import length_rule, profile, profile_bounds, profile_dot, profile_index
from mllab.text import tr


class Dbscan(Clustering[State]):
    settings: Settings
    phases = PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.n, self.m, self.metric = len(job.X), self.settings.min_points, chosen_metric(job)
        self.index = Neighbours(job.X, self.metric)

    def run(self, rng: Rng) -> Iterator[State | None]:
        states = dbscan(self.job.X, self.settings.eps, self.m, self.index)
        while (first := next(states)) is None:
            yield None
        self.kth, self.eps, self.core = first.scan.kth, self.job.chose("eps", first.scan.eps), first.scan.core
        self.order = np.argsort(self.kth, kind="stable")
        # A crowded point, a middling one and a lonely one.
        self.examples: list[int] = list(dict.fromkeys(self.order[[self.n // 10, self.n * 3 // 4, -1]].tolist()))
        finite = self.kth[np.isfinite(self.kth)]
        self.top = (min(finite.max(), 4 * knee_radius(self.kth)) if len(finite) else 0) or self.eps
        yield first
        rest = yield from collected(states)  # the next step's question must tell border from noise
        self.final, self.when = np.full(self.n, NOISE), np.full(self.n, np.inf)
        for state in rest:
            if state.wave:
                self.final[state.wave.found], self.when[state.wave.found] = state.wave.cluster, state.waves
        self._kept = Keep(of=rest[-1].waves, spread=70 if self.n <= 3000 else 23)
        yield from rest

    def pace(self) -> Pace:
        return {Phase.SEED: Keep(first=10), Phase.SPREAD: Keep()}

    def notable(self, state: State) -> bool:
        return state.waves in self._kept

    def labels(self, state: State) -> Ints | None:
        if state.phase is Phase.NOISE:
            return self.final
        return np.where(self.when <= state.waves, self.final, UNSEEN) if state.waves else None

    def turns(self, step: Step[State]) -> list[Question]:
        return turns(self, step.state)

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state, job, colours = step.state, self.job, self.colours(step.state)
        if state.wave:
            marks = balls("balls", job, self.metric, job.X[state.wave.sources], self.eps, state.wave.cluster)
        else:
            examples = self.examples if state.phase is not Phase.NOISE else []
            marks = balls("balls", job, self.metric, job.X[examples], self.eps, Role.ACCENT)
        cloud, legend = job.cloud(colours), []
        if state.phase is not Phase.RADIUS:
            hollow = np.zeros(len(job.data), bool) if cloud.hollow is None else cloud.hollow
            hollow[job.train.rows] = ~self.core & (colours != Role.NOISE)
            cloud = replace(cloud, hollow=hollow)
            outer = tr("border") if state.phase is Phase.NOISE else tr("not core")
            legend = [Key(tr("core"), Role.NONE), Key(outer, Role.NONE, hollow=True), *noise_keys(colours)]
        marks.append(cloud)
        if state.wave and self.n <= 3000:
            marks.append(self.rings("frontier", state.wave.found[self.core[state.wave.found]], Role.INK, 19))
            legend.append(Key(tr("frontier"), Role.INK, "ring"))
        bars = profile("bars", np.minimum(self.kth, 1.2 * self.top)[self.order], colours[self.order])
        bars.append(length_rule("eps", "ε", self.eps, self.top))
        return {
            PLANE: job.plane(marks, legend),
            "matrix": given_matrix(job, self.metric, state.wave.sources if state.wave else range(self.n), self.eps),
            "distances": Plot(bars, profile_bounds(self.n, self.top), None, Axis(positive=True)),
        }

    def ask(self, step: Step[State]) -> Question | None:
        return questions.ask(self, step.state)

    def tell(self, step: Step[State]) -> Telling:
        return Story(self.job, self.index, self.m, self.examples, step).tell(self.labels(step.state))

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        rank = profile_index(pointer, self.n) if pointer.panel != PLANE else None
        point = self.pointed(pointer) if rank is None else int(self.order[rank])
        if point is None and not (pointer.panel == PLANE and self.job.faithful):
            return None
        x = self.job.lift(pointer.xy) if point is None else self.job.X[[point]]
        count = self.index.count_within(x, self.eps)[0]
        text = [tr("Points within ε: {count}. A core point needs {m}.", count=count, m=self.m)]
        marks = {PLANE: balls("ball", self.job, self.metric, x, self.eps, Role.ACCENT)}
        if point is None:
            return Probe(text, marks)
        labels = self.labels(step.state)
        marks[PLANE].append(self.rings("lit", [point]))
        marks["distances"] = [profile_dot(int((self.order == point).argmax()), min(self.kth[point], self.top))]
        return Probe([membership(self.row(point), UNSEEN if labels is None else labels[point]), *text], marks)

    def result(self, state: State) -> dict[str, Any]:
        return {**super().result(state), "eps": self.eps, "core": self.job.per_row(self.core.tolist())}


LESSON = Dbscan
