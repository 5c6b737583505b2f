from collections.abc import Iterator
from typing import Any

import numpy as np

from mllab.arrays import Ints, Rng
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures, Step, collected
from mllab.lessonkit.pacing import Keep, Pace
from mllab.lessonkit.telling import Telling
from mllab.lessons.clustering.base import Clustering
from mllab.lessons.clustering.centres import nearest_probe, nearest_regions, numbered_centres
from mllab.lessons.clustering.common import require_distinct
from mllab.lessons.clustering.kmeans.algorithm import choose_centres
from mllab.lessons.measures.mapreduce.about import MODES, Settings
from mllab.lessons.measures.mapreduce.algorithm import WINDOWS, Phase, State, mapreduce
from mllab.lessons.measures.mapreduce.diagram import machines
from mllab.lessons.measures.mapreduce.story import PHASES, Story
from mllab.maths.distances import Metric
from mllab.maths.labels import from_members
from mllab.progress import followed
from mllab.scene.charts import Curve, chart
from mllab.scene.frame import PLANE, Key, Plot, Pointer, Probe
from mllab.scene.marks import Mark, Role
from mllab.text import tr


class MapReduce(Clustering[State]):
    settings: Settings
    phases = PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        require_distinct(job.X, self.settings.k)

    def run(self, rng: Rng) -> Iterator[State | None]:
        X, s = self.job.X, self.settings
        centres = choose_centres(X, s.k, X[:0], False, Metric(), rng)
        self.parts = np.array_split(rng.permutation(len(X)), min(s.machines, len(X)))
        self.others: dict[str, Ints] = {}  # the other styles' traffic, for comparison

        def style(mode: str, place: int) -> Iterator[State]:
            rounds = WINDOWS if mode == "streaming" else s.max_rounds
            states = mapreduce(X, self.parts, centres, mode, s.combine, s.fail, s.max_rounds)
            return followed(states, lambda state: (place + state.done.number / rounds) / len(MODES))

        for place, mode in enumerate(mode for mode in MODES if mode != s.mode):
            self.others[mode] = (yield from collected(style(mode, place)))[-1].traffic
        yield from style(s.mode, len(MODES) - 1)

    def pace(self) -> Pace:
        return dict.fromkeys((Phase.MAP, Phase.COMBINE, Phase.SHUFFLE), Keep(first=2))

    def labels(self, state: State) -> Ints | None:
        return state.labels

    def measure(self, state: State) -> Measures:
        return {"traffic": int(state.traffic[-1]), **super().measure(state)}

    def _traffic(self, state: State) -> dict[str, Ints]:
        """Each style's, up to this round. The last step has all of it."""
        own, over = state.traffic, state.reduced and not state.round
        return {mode: self.others.get(mode, own)[: None if over else len(own)] for mode in MODES}

    def tell(self, step: Step[State]) -> Telling:
        return Story(self.job, self.settings, self.parts).tell(step, self._traffic(step.state))

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state, colours, centres = step.state, self.colours(step.state), step.state.centres
        if state.phase is Phase.PARTITION:
            marks: list[Mark] = [self.job.cloud(from_members(len(colours), enumerate(self.parts)))]
            legend = [Key(tr("machine {i}", i=i + 1), i) for i in range(len(self.parts))]
        else:
            colours = np.where(colours == Role.NONE, Role.FAINT, colours)
            if state.phase is Phase.FAIL:
                colours[self.parts[-1]] = Role.NONE
            marks, legend = (
                [
                    *nearest_regions(self.job, centres, Metric()),
                    self.job.cloud(colours),
                    numbered_centres(self.job.place(centres)),
                ],
                [],
            )
        curves = [
            Curve(MODES[mode], np.array(list(enumerate(moved)), float), 4 + i, mode in self.others)
            for i, (mode, moved) in enumerate(self._traffic(state).items())
        ]
        diagram = machines(state.phase, state.done, np.array(list(map(len, self.parts))))
        return {PLANE: self.job.plane(marks, legend), "traffic": chart(curves, tr("round"), 6), "machines": diagram}

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        return nearest_probe(self.job, step.state.centres, Metric(), pointer)

    def result(self, state: State) -> dict[str, Any]:
        moved = {mode: int(totals[-1]) for mode, totals in self._traffic(state).items()}
        return {**super().result(state), "centres": state.centres.tolist(), "moved": moved}


LESSON = MapReduce
