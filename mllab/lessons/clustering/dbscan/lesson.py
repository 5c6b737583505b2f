from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mllab.arrays import Ints, Rng
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Step
from mllab.lessonkit.metric_use import chosen_metric
from mllab.lessons.clustering.base import Clustering, membership, noise_keys, outcome, sizes_table
from mllab.lessons.clustering.dbscan import questions
from mllab.lessons.clustering.dbscan.algorithm import Wave, dbscan
from mllab.lessons.clustering.density import balls, knee_radius
from mllab.maths.distances import blocks
from mllab.maths.history import checkpoints
from mllab.maths.labels import NOISE, UNSEEN
from mllab.maths.neighbours import Neighbours
from mllab.scene.frame import PLANE, Axis, Explanation, Key, Plot, Pointer, Probe, Question, Row, Table
from mllab.scene.marks import Role
from mllab.scene.profiles import length_rule, profile, profile_bounds, profile_dot, profile_index
from mllab.text import join, tex, tr

MOST_WAVES = 70  # that get a step
CORE = r"|N_\varepsilon(p)|\geq m,\quad N_\varepsilon(p)=\{q:d(p,q)\leq\varepsilon\}"


@dataclass(frozen=True)
class State:
    phase: str  # radius, core, seed, spread or noise
    waves: int = 0
    wave: Wave | None = None


class Dbscan(Clustering[State]):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.n, self.m, self.metric = len(job.X), self.values["min_points"], chosen_metric(job)
        self.index = Neighbours(job.X, self.metric)

    def run(self, rng: Rng) -> Iterator[State | None]:
        X = self.job.X
        self.kth = np.empty(self.n)
        for block in blocks(self.n, 200):
            self.kth[block] = self.index.kth_distance(X[block], self.m)
            yield None
        self.eps = self.job.chose("eps", self.values["eps"] or knee_radius(self.kth))
        self.core = self.index.has_within(X, self.eps, self.m, self.kth)
        self.order = np.argsort(self.kth, kind="stable")
        finite = self.kth[np.isfinite(self.kth)]
        self.top = (min(finite.max(), 4 * knee_radius(self.kth)) if len(finite) else 0) or self.eps
        yield State("radius")
        waves, self.final, self.when = [], np.full(self.n, NOISE), np.full(self.n, np.inf)
        for wave in dbscan(X, self.core, self.eps, self.index):
            waves.append(wave)
            self.final[wave.found], self.when[wave.found] = wave.cluster, len(waves)
            yield None
        yield State("core")  # only now, since its question must tell border from noise
        shown = checkpoints(len(waves), MOST_WAVES if self.n <= 3000 else MOST_WAVES // 3)
        for t, wave in enumerate(waves, 1):
            if t in shown or (wave.first and wave.cluster < 10):
                yield State("seed" if wave.first else "spread", t, wave)
        yield State("noise", len(waves))

    def labels(self, state: State) -> Ints | None:
        if state.phase == "noise":
            return self.final
        return np.where(self.when <= state.waves, self.final, UNSEEN) if state.waves else None

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state, job, colours = step.state, self.job, self.colours(step.state)
        if state.wave:
            marks = balls("balls", job, self.metric, job.X[state.wave.sources], self.eps, state.wave.cluster)
        else:
            examples = self.examples() if state.phase != "noise" else []
            marks = balls("balls", job, self.metric, job.X[examples], self.eps, Role.ACCENT)
        cloud, legend = job.cloud(colours), []
        if state.phase != "radius":
            hollow = np.zeros(len(job.data), bool) if cloud.hollow is None else cloud.hollow
            hollow[job.train.rows] = ~self.core & (colours != Role.NOISE)
            cloud = replace(cloud, hollow=hollow)
            outer = tr("border") if state.phase == "noise" else tr("not core")
            legend = [Key(tr("core"), Role.NONE), Key(outer, Role.NONE, hollow=True), *noise_keys(colours)]
        marks.append(cloud)
        if state.wave and self.n <= 3000:
            marks.append(self.rings("frontier", state.wave.found[self.core[state.wave.found]], Role.INK, 19))
            legend.append(Key(tr("frontier"), Role.INK, "ring"))
        bars = profile("bars", np.minimum(self.kth, 1.2 * self.top)[self.order], colours[self.order])
        bars.append(length_rule("eps", "ε", self.eps, self.top))
        return {
            PLANE: job.plane(marks, legend),
            "distances": Plot(bars, profile_bounds(self.n, self.top), None, Axis(positive=True)),
        }

    def ask(self, step: Step[State]) -> Question | None:
        return questions.ask(self, step.state.phase, step.state.waves, step.state.wave)

    def examples(self) -> list[int]:
        """A crowded point, a middling one and a lonely one."""
        return list(dict.fromkeys(self.order[[self.n // 10, self.n * 3 // 4, -1]].tolist()))

    def _counts(self, points: Sequence[int]) -> Table:
        counts = self.index.count_within(self.job.X[points], self.eps)
        rows = [
            Row([self.row(p), count, tr("core") if self.core[p] else tr("not core")])
            for p, count in zip(points, counts, strict=True)
        ]
        return Table(tr("Neighbourhoods"), [tr("Point"), tr("Within ε"), ""], rows)

    def explain(self, step: Step[State]) -> Explanation:
        state, cores = step.state, int(self.core.sum())
        if state.phase == "radius":
            caption = join(
                tr(
                    "The plot shows how far each point must reach to hold {m} points, itself included. Clusters lie "
                    "in its flat part, and noise in the steep end.",
                    m=self.m,
                ),
                tr("ε is {eps}: drag it.", eps=self.eps),
            )
            return Explanation(
                tr("Choose ε"),
                caption,
                1,
                [r"d_m(p)\leq\varepsilon"],
                [rf"m={self.m},\ \varepsilon={tex(self.eps)}"],
                self._counts(self.examples()),
            )
        if state.phase == "core":
            caption = tr(
                "{cores} of the {count} points have at least {m} points within {eps}. These are the core points: only "
                "they can spread a cluster.",
                cores=cores,
                count=self.n,
                m=self.m,
                eps=self.eps,
            )
            return Explanation(
                tr("Find the core points"),
                caption,
                2,
                [CORE],
                [self._filled(self.examples()[0])],
                self._counts(self.examples()),
            )
        if wave := state.wave:
            source, j, new_cores = int(wave.sources[0]), wave.cluster + 1, int(self.core[wave.found].sum())
            if wave.first:
                heading = tr("Cluster {j} begins", j=j)
                caption = tr(
                    "Point {row} is a core point that no cluster has reached. It starts a new one, and takes the free "
                    "points in its neighbourhood: {count}.",
                    row=self.row(source),
                    count=len(wave.found),
                )
            else:
                heading = tr("Cluster {j} spreads", j=j)
                caption = tr(
                    "The frontier's neighbourhoods bring in {count} more. Core points among them, {cores}, are the "
                    "next frontier. The others are border points, and pass nothing on.",
                    count=len(wave.found),
                    cores=new_cores,
                )
            return Explanation(
                heading,
                caption,
                4 if wave.first else 5,
                [CORE],
                [self._filled(source)],
                self._counts(wave.found[:6].tolist()),
            )
        noise = int((self.final == NOISE).sum())
        advice = tr("No core point is within reach of what is left.") if noise else None
        if not cores:
            advice = tr("No point is a core point: raise ε, or ask for fewer points.")
        elif 2 * noise > self.n:
            advice = tr("Most points are noise: raise ε, or ask for fewer points.")
        elif self.final.max() == 0:
            advice = tr("ε is wide enough to join all the core points: lower it to look for more clusters.")
        filled = f"{self.n}={cores}+{self.n - cores - noise}+{noise}"
        symbols = r"n=n_{\text{core}}+n_{\text{border}}+n_{\text{noise}}"
        return Explanation(
            tr("The clusters"), join(outcome(self.final), advice), 6, [symbols], [filled], sizes_table(self.final)
        )

    def _filled(self, point: int) -> str:
        count = self.index.count_within(self.job.X[[point]], self.eps)[0]
        sign = r"\geq" if count >= self.m else "<"
        return rf"|N_\varepsilon(p_{{{self.row(point)}}})|={count}{sign} {self.m}"

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        rank = profile_index(pointer, self.n) if pointer.panel != PLANE else None
        point = self.pointed(pointer) if rank is None else int(self.order[rank])
        if point is None and not (pointer.panel == PLANE and self.job.planar):
            return None
        x = pointer.xy if point is None else self.job.X[[point]]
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
