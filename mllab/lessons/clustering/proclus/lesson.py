from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from mllab.arrays import Ints, Rng
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessonkit.pacing import Keep, Pace
from mllab.lessonkit.telling import Telling
from mllab.lessons.clustering.base import Clustering, noise_keys
from mllab.lessons.clustering.centres import numbered_centres
from mllab.lessons.clustering.common import require_distinct
from mllab.lessons.clustering.proclus.about import Settings
from mllab.lessons.clustering.proclus.algorithm import Phase, State, Trial, proclus
from mllab.lessons.clustering.proclus.story import PHASES, Story
from mllab.lessons.clustering.subspace import Columns
from mllab.scene.frame import NO_PLOT, PLANE, Key, Plot, Pointer, Probe
from mllab.scene.marks import Mark, Matrix, Points, Role
from mllab.text import tr


class Proclus(Clustering[State]):
    settings: Settings
    phases = PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.k, self.columns = self.settings.k, Columns(job)
        require_distinct(job.X, self.k)

    def run(self, rng: Rng) -> Iterator[State]:
        return proclus(self.job.X, self.k, self.settings.dimensions, self.settings.patience, rng)

    def pace(self) -> Pace:
        return dict.fromkeys((Phase.MEDOIDS, Phase.COLUMNS, Phase.ASSIGN), Keep(first=3))

    def notable(self, state: State) -> bool:
        return bool(state.phase is Phase.ASSIGN and state.trial and state.best and state.trial.cost < state.best.cost)

    def _shown(self, state: State) -> Trial | None:
        """The trial whose clusters are on the picture."""
        return state.best if state.phase in (Phase.MEDOIDS, Phase.COLUMNS) else state.trial

    def labels(self, state: State) -> Ints | None:
        return trial.labels if (trial := self._shown(state)) else None

    def measure(self, state: State) -> Measures:
        return {"cost": trial.cost, **super().measure(state)} if (trial := self._shown(state)) else {}

    def _pair(self, state: State) -> tuple[int, int]:
        trial = state.trial if not state.round else None
        return self.columns.pair(sorted(trial.z[state.focus].argsort()[:2].tolist()) if trial else ())

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state, trial, X = step.state, step.state.trial, self.job.X
        pair, colours = self._pair(state), self.colours(state)
        if state.phase is Phase.CLUSTER:
            colours = np.where(colours == state.focus, colours, Role.FAINT)
        over: list[Mark] = []
        lines = [self.columns.lines("rows", X, colours, 1, 0.7 if state.phase is Phase.CLUSTER else 0.35)]
        legend = noise_keys(colours)
        if state.phase in (Phase.CANDIDATES, Phase.MEDOIDS):
            over.append(Points(key="candidates", xy=X[state.candidates][:, pair], shape="ring", size=20, motion="fade"))
            legend.append(Key(tr("candidate medoid"), Role.INK, "ring"))
        if not trial:
            lines.append(
                self.columns.lines("medoids", X[state.candidates], np.full(len(state.candidates), Role.INK), 1.5, 1)
            )
        else:
            over.append(numbered_centres(X[trial.medoids][:, pair]))
            lines.append(self.columns.lines("medoids", X[trial.medoids], np.arange(self.k), 3, 1))
            j, column = np.nonzero(trial.columns & (state.phase is not Phase.MEDOIDS))
            own = np.column_stack([column, self.columns.heights(X[trial.medoids])[j, column]])
            lines.append(
                Points(key="own", xy=own, colour=j, size=22, outlined=True, text=[str(i + 1) for i in j], motion="fade")
            )
        plane = self.columns.plane(pair, colours, [], over, legend)
        return {
            PLANE: plane,
            "scores": self._scores(None if state.phase is Phase.MEDOIDS else trial),
            "columns": self.columns.parallel(lines),
        }

    def _scores(self, trial: Trial | None) -> Plot:
        """A row for each column, with each medoid's chosen ones in its colour."""
        if trial is None:
            return NO_PLOT
        z = [[f"{value:.2f}".replace("-", "−") for value in row] for row in trial.z.T]
        cells = [
            ["", *(str(j + 1) for j in range(self.k))],
            *([name, *row] for name, row in zip(self.job.names, z, strict=True)),
        ]
        tints = np.full((self.columns.d + 1, self.k + 1), Role.PAPER)
        tints[1:, 1:] = np.where(trial.columns.T, np.arange(self.k), Role.PAPER)
        matrix = Matrix(key="z", cells=cells, edges=list(range(self.k + 2)), colour=tints, header=True)
        return Plot([matrix], matrix.bounds)

    def tell(self, step: Step[State]) -> Telling:
        worked = partial(self.columns.worked, step, self._pair(step.state), self.colours(step.state))
        return Story(self.columns, step, worked).tell()

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        return (
            None
            if pointer.panel == "scores"
            else self.columns.probe(pointer, self._pair(step.state), self.labels(step.state))
        )

    def result(self, state: State) -> dict[str, Any]:
        if not (trial := state.trial):
            return super().result(state)
        subspaces = [[self.job.names[c] for c in np.flatnonzero(own)] for own in trial.columns]
        return {**super().result(state), "medoids": self.job.train.rows[trial.medoids].tolist(), "subspaces": subspaces}


LESSON = Proclus
