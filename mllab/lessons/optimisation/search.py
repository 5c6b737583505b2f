"""What the lessons that search a landscape share."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Protocol, TypeVar

import numpy as np

from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Lesson, Measures, Step
from mllab.lessonkit.pacing import Keep, Pace
from mllab.lessons.optimisation.choices import LandscapeSettings
from mllab.lessons.optimisation.landscape import chosen_landscape
from mllab.maths.history import Round
from mllab.maths.tally import Tally
from mllab.scene.charts import LINEAR, LOG, Curve, chart
from mllab.scene.frame import PLANE, Key, Plot, Pointer, Probe
from mllab.scene.marks import Mark, Paths, Points, Role
from mllab.text import tr, vector


class Searching(Protocol):
    @property
    def phase(self) -> str: ...
    @property
    def round(self) -> Round: ...
    @property
    def tally(self) -> Tally: ...


S = TypeVar("S", bound=Searching)


class Search(Lesson[S]):
    settings: LandscapeSettings
    rounds: int  # the most that the run can take

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.landscape = chosen_landscape(job, self.settings)

    def abridged(self, *phases: str, narrated: int = 3) -> Pace:
        """Every phase of the first rounds, then only the last phase, and in a long run not of every round."""
        return dict.fromkeys(phases, Keep(first=narrated)) | {phases[-1]: Keep(first=99, of=self.rounds, spread=100)}

    def progress(self, state: S) -> float:
        return max(state.round, default=0) / self.rounds

    def measure(self, state: S) -> Measures:
        tally = state.tally
        found = {"evaluations": tally.evaluations, "best": tally.value, "mean": tally.mean}
        return {name: value for name, value in found.items() if np.isfinite(value)}

    def result(self, state: S) -> dict[str, Any]:
        tally = state.tally
        return {"best": tally.best.tolist(), "value": tally.value, "evaluations": tally.evaluations}

    def ground(self) -> list[Mark]:
        """The contour map, with what the search is not told: the true minima, or the paint."""
        land = self.landscape
        marks: list[Mark] = [land.field]
        if len(self.job.X):
            marks.append(replace(self.job.cloud(Role.NONE), opacity=0.3))
        if land.minima:
            marks.append(Points(key="minima", xy=np.array(land.minima, float), shape="cross", size=17))
        return marks

    def fence(self) -> Mark:
        return Paths(key="box", lines=[self.landscape.box.corners()[[0, 1, 2, 3, 0]]], colour=Role.MUTED, dashed=True)

    def best_mark(self, state: S) -> list[Mark]:
        xy = state.tally.best[None]
        return [Points(key="best", xy=xy, shape="star", size=22, colour=1, outlined=True)] if state.tally.found else []

    def map(self, marks: Sequence[Mark], legend: Sequence[Key]) -> Plot:
        keys = [*legend, Key(tr("best so far"), 1, "star")]
        keys += [Key(tr("minimum"), Role.INK, "cross")] if self.landscape.minima else []
        return self.job.plane([*self.ground(), *marks], keys, self.landscape.box.scaled(1.04, 1.04))

    def chart(self, step: Step[S], evaluations: float) -> Plot:
        best = Curve(tr("best"), step.curve("evaluations", "best"))
        mean = Curve(tr("mean"), step.curve("evaluations", "mean"), Role.MUTED, dashed=True)
        return chart([best, mean], tr("evaluations"), evaluations, y=LOG if self.landscape.minima else LINEAR)

    def probe(self, step: Step[S], pointer: Pointer) -> Probe | None:
        if pointer.panel != PLANE:
            return None
        value = self.landscape.f(pointer.xy)[0]
        where = vector(pointer.xy[0], self.job.digits)
        text = [tr("f{where} = {value}", where=where, value=value) if value < np.inf else tr("f is undefined here.")]
        if step.state.tally.found:
            text.append(tr("Best so far: {value}", value=step.state.tally.value))
        return Probe(text)
